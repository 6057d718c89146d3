"""Tests a guide, and its true shadow, against obstacles at one moment."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from bpy.types import Material, Object

from ....core.errors import InShadeError, NoShadowError
from ....core.geometry import triangles
from ....core.geometry.arrays import Array
from ....core.geometry.placed_meshes import merged
from ....core.shadow.contact import convex_footprint, may_touch, prism_planes, touches
from ....core.shadow.cutout import MAX_CUTS
from ....core.shadow.fitting import Box
from ....core.shadow.projection import Ground
from ....scene import roles
from ....scene.counters import work
from ....scene.evaluated_scene import EvaluatedScene
from ....scene.index.obstacles import SceneObstacles
from ....scene.index.receivers import NO_ROWS
from ....scene.read.hierarchies import Hierarchy, read_hierarchies
from ....scene.write.keyframes import split_scale
from ...formats.storage import data_of
from ...live.state import runtime
from ..casting import Casting
from ..compute import Fit, ShadowSetup, casting_of


@dataclass(frozen=True)
class ContactTargets:
    """What a shadow is tested against."""

    objects: Sequence[Object]
    materials: Sequence[Material]  # If there are any, only the faces that have one count.


class ContactTest:
    """A guide's casters and its obstacles, as they are now.

    The results are sets of the obstacles' numbers. `keyed_box` gives the box of keys that are about
    to be written, in place of the guide's own.
    """

    def __init__(
        self,
        guide: Object,
        setup: ShadowSetup,
        scene: EvaluatedScene,
        obstacles: ContactTargets,
        keyed_box: Callable[[], Box | None] | None = None,
    ) -> None:
        self._guide = guide
        self._setup = setup
        self._scene = scene
        self._materials = obstacles.materials
        self._keyed_box = keyed_box or (self._box_by_keys if data_of(guide).baked else None)
        groups = [setup.casters, *([obstacle] for obstacle in obstacles.objects)]
        self.casters, *self.obstacles = read_hierarchies(
            scene,
            groups,
            [setup.settings.ground],
            apart=True,
            whole_characters=setup.settings.whole_character,
        )

    def fit(self) -> Fit:
        if isinstance(self._measured, NoShadowError):
            raise self._measured
        return self._measured

    def is_in_shade(self) -> bool:
        return self.box is None and isinstance(self._measured, InShadeError)

    @cached_property
    def box(self) -> Box | None:
        """The guide's box, or None if there is no shadow."""
        if self._keyed_box:
            return self._keyed_box()
        return self._measured.box if isinstance(self._measured, Fit) else None

    def by_guide(self) -> set[int]:
        """Return the obstacles that a game's collider would say are touched."""
        if self.box is None:
            return set()
        if self._keyed_box:
            return self._touching(self.box, self.box.footprint)
        if self.fit().is_exact:
            return self._landed_on(self.fit().casting, cut_out=True)
        return self._touching(self.box, self.fit().footprint())

    def by_shadow(self, *, cut_out: bool) -> set[int]:
        """Return the obstacles on whose own triangles some of the shadow lands.

        Unless it is to be `cut_out`, the search for the shadow's extremes looks for a point there.
        """
        measured = None if self._keyed_box else self._measured
        if isinstance(measured, Fit) and self._setup.settings.source == "GEOMETRY":
            return self._landed_on(measured.casting, cut_out)
        casting = casting_of(self._setup, self._scene, self.casters)
        return self._landed_on(casting, cut_out) if casting else set()

    @cached_property
    def _measured(self) -> Fit | NoShadowError:
        try:
            return Fit(self._setup, self._scene, self.casters)
        except NoShadowError as error:
            return error

    def _box_by_keys(self) -> Box | None:
        """Return the box where a baked guide's keys put it, because that is what the game gets."""
        (pose,), (size,) = split_scale(self._scene.matrix(self._guide, roles.GUIDE)[None])
        return Box(Ground(pose[:3, 3], pose[:3, :3].T), np.abs(size)) if size.any() else None

    def _touching(self, box: Box, outline: Array) -> set[int]:
        touched = set()
        for number, hierarchy in enumerate(self.obstacles):
            work["obstacles tested"] += 1
            meshes = merged(part.placed for part in hierarchy.surfaces)
            hierarchy.refuse_broken()
            if not meshes or not may_touch(meshes, box):
                continue
            if self._materials:
                is_touched = self._has_material_in(hierarchy, prism_planes(box, outline))
            else:
                is_touched = touches(convex_footprint(meshes, box), outline)
            if is_touched:
                touched.add(number)
        return touched

    def _has_material_in(self, obstacle: Hierarchy, planes: Array) -> bool:
        """Test the faces themselves: the hull of a road's faces would hold the pavement too."""
        level = runtime().index(self._scene)
        rows = np.flatnonzero(np.isin(level.rows.owners, _ids(obstacle)))
        faces = SceneObstacles(level, (), None).faces_of(rows, planes)
        wanted = faces.corners[..., level.have_materials(faces, self._materials)]
        return len(triangles.within(wanted.transpose(2, 0, 1), planes)[0]) > 0

    def _landed_on(self, casting: Casting, cut_out: bool) -> set[int]:
        receivers = casting.receivers
        beams = casting.casters.beams
        everything = np.arange(len(receivers.level.rows.owners))
        lit = _in_any(receivers.among(everything, beam) for beam in beams)
        owners = receivers.level.rows.owners[lit]
        rows_of = (lit[np.isin(owners, _ids(hierarchy))] for hierarchy in self.obstacles)
        near = {number: rows for number, rows in enumerate(rows_of) if len(rows)}

        # One cut-out tests all obstacles that are part of the level. Any other is added alone,
        # so that no obstacle's contacts depend on which others are listed.
        together = []
        if cut_out and casting.on_scene and near:
            level = _in_any(map(receivers.rows_in, beams))
            together = [number for number, rows in near.items() if np.isin(rows, level).all()]
        groups = [[number] for number in near if number not in together]
        touched = set()
        for group in [together, *groups] if together else groups:
            rows = np.concatenate([near[number] for number in group])
            cast = casting.cast(MAX_CUTS if cut_out else None, rows, self._materials)
            landed = cast.owners[cast.is_preferred]
            touched |= {number for number in group if np.isin(near[number], landed).any()}
        return touched


def _ids(hierarchy: Hierarchy) -> list[int]:
    return [part.owner.session_uid for part in hierarchy.parts]


def _in_any(rows: Iterable[Array]) -> Array:
    return np.unique(np.concatenate([NO_ROWS, *rows]))
