"""Tests a guide, and its true shadow, against obstacles at one moment."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from bpy.types import Material, Object

from ....core.errors import InShadeError, NoShadowError
from ....core.geometry import triangles
from ....core.geometry.arrays import Array
from ....core.geometry.boxes import reach_into
from ....core.geometry.placed_meshes import merged
from ....core.shadow.contact import may_touch, prism_planes, touches_guide
from ....core.shadow.fitting import Box
from ....core.shadow.lamp import Lamp
from ....core.shadow.projection import Ground
from ....scene import roles
from ....scene.counters import work
from ....scene.evaluated_scene import EvaluatedScene
from ....scene.index.obstacles import SceneObstacles
from ....scene.read.hierarchies import Hierarchy, read_hierarchies
from ....scene.read.wholes import Brought
from ....scene.write.keyframes import split_scale
from ...base.session import runtime
from ...formats.storage import data_of
from ..casting import Casting
from ..compute import Fit, ShadowSetup, casting_of
from .exact import lands_on


@dataclass(frozen=True)
class ContactTargets:
    """What a shadow is tested against."""

    objects: Sequence[Object]
    brought: Brought  # What each brings if Whole Character is on.
    materials: Sequence[Material]  # If there are any, only the faces that have one count.


@dataclass(frozen=True)
class Keys:
    """The keys of a baked box. Outside their frames, the box is the one that a live guide has."""

    frames: range
    box_now: Callable[[], Box | None]


class ContactTest:
    """A guide's casters and its obstacles, as they are now.

    The results are sets of the obstacles' numbers. `keys` are those that are about to be written,
    in place of the guide's own.
    """

    def __init__(
        self,
        guide: Object,
        setup: ShadowSetup,
        scene: EvaluatedScene,
        obstacles: ContactTargets,
        keys: Keys | None = None,
    ) -> None:
        self._guide = guide
        self._setup = setup
        self._scene = scene
        self._materials = obstacles.materials
        data = data_of(guide)
        if keys is None and data.baked:
            keys = Keys(range(data.frame_start, data.frame_end + 1), self._box_by_keys)
        now = scene.original.frame_current_final
        self._keys = keys if keys and keys.frames[0] <= now <= keys.frames[-1] else None
        # A car's meshes are the same on every frame, and the index has them.
        is_indexed = obstacles.objects and scene.depsgraph.mode == "VIEWPORT"
        self.casters, *self.obstacles = read_hierarchies(
            scene,
            [setup.casters, *([obj] for obj in obstacles.objects)],
            [setup.settings.ground],
            apart=True,
            whole_characters=setup.settings.whole_character,
            brought=[
                setup.brought_by_casters,
                *(obstacles.brought.get(obj, ()) for obj in obstacles.objects),
            ],
            known_mesh=runtime().index(scene).own_mesh if is_indexed else lambda _: None,
        )

    @cached_property
    def lamp(self) -> Lamp:
        return self._setup.lamp.read(self._scene)

    def fit(self) -> Fit:
        if isinstance(self._measured, NoShadowError):
            raise self._measured
        return self._measured

    def is_in_shade(self) -> bool:
        return self.box is None and isinstance(self._measured, InShadeError)

    @cached_property
    def box(self) -> Box | None:
        """The guide's box, or None if there is no shadow."""
        if self._keys:
            return self._keys.box_now()
        return self._measured.box if isinstance(self._measured, Fit) else None

    def by_guide(self) -> set[int]:
        """Return the obstacles that a game's collider would say are touched."""
        if self.box is None:
            return set()
        if self._keys:
            return self._touching(self.box, self.box.footprint)
        if data_of(self._guide).shadow.shape == "EXACT":
            return self._landed_on(self.fit().casting)
        return self._touching(self.box, self.fit().footprint())

    def by_shadow(self) -> set[int]:
        """Return the obstacles on whose own triangles some of the shadow lands."""
        measured = vars(self).get("_measured")
        if isinstance(measured, Fit) and self._setup.settings.source == "GEOMETRY":
            return self._landed_on(measured.casting)
        casting = casting_of(self._setup, self._scene, self.casters)
        return self._landed_on(casting) if casting else set()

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
                is_touched = touches_guide(meshes, box, outline)
            if is_touched:
                touched.add(number)
        return touched

    def _has_material_in(self, obstacle: Hierarchy, planes: Array) -> bool:
        """Test the faces themselves: the hull of a road's faces would hold the pavement too."""
        level = runtime().index(self._scene)
        rows = np.flatnonzero(np.isin(level.rows.owners, _ids(obstacle)))
        faces = SceneObstacles(level, (), None).faces_of(rows, planes)
        is_wanted = level.have_materials(faces.owners, faces.numbers, self._materials)
        wanted = faces.corners[..., is_wanted]
        return len(triangles.within(wanted.transpose(2, 0, 1), planes)[0]) > 0

    def _landed_on(self, casting: Casting) -> set[int]:
        """Test each obstacle alone, so that its contacts do not depend on the others."""
        level = casting.receivers.level
        is_in_light = np.zeros(len(level.rows.owners), bool)
        for beam in casting.casters.beams:
            is_in_light |= reach_into(level.low, level.high, beam)
        in_light = set(level.rows.owners[is_in_light].tolist())
        return {
            number
            for number, ids in enumerate(map(_ids, self.obstacles))
            if not in_light.isdisjoint(ids)
            and lands_on(casting, np.flatnonzero(np.isin(level.rows.owners, ids)), self._materials)
        }


def _ids(hierarchy: Hierarchy) -> list[int]:
    return [part.owner.session_uid for part in hierarchy.parts]
