"""Tests a guide, and its true shadow, against obstacles at one moment."""

from collections.abc import Iterable, Sequence

import numpy as np
from bpy.types import Object

from ....core.errors import NoShadowError
from ....core.geometry.arrays import Array
from ....core.geometry.placed_meshes import merged
from ....core.shadow.contact import footprint_near, touches
from ....core.shadow.fitting import Box
from ....core.shadow.projection import Ground
from ....scene import roles
from ....scene.counters import work
from ....scene.evaluated_scene import EvaluatedScene
from ....scene.index.receivers import NO_ROWS
from ....scene.read.hierarchies import Hierarchy, read_hierarchies
from ....scene.write.keyframes import split_scale
from ...formats.storage import data_of
from ..casting import Casting
from ..compute import Fit, ShadowSetup, casting_of


class ContactTest:
    """A guide's casters and its obstacles, as they are now."""

    def __init__(
        self, guide: Object, setup: ShadowSetup, scene: EvaluatedScene, obstacles: Sequence[Object]
    ) -> None:
        self._guide = guide
        self._setup = setup
        self._scene = scene
        groups = [setup.casters, *([obstacle] for obstacle in obstacles)]
        self.casters, *self.obstacles = read_hierarchies(
            scene, groups, [setup.settings.ground], apart=True
        )
        self._fit: Fit | None = None

    def fit(self) -> Fit:
        self._fit = self._fit or Fit(self._setup, self._scene, self.casters)
        return self._fit

    def box(self) -> Box | None:
        """Return the guide's box, or None if there is no shadow."""
        if data_of(self._guide).baked:
            # Where its keys put it, because that is what the game gets.
            (pose,), (size,) = split_scale(self._scene.matrix(self._guide, roles.GUIDE)[None])
            return Box(Ground(pose[:3, 3], pose[:3, :3].T), np.abs(size)) if size.any() else None
        try:
            return self.fit().box
        except NoShadowError:
            return None

    def by_guide(self) -> set[int]:
        """Return the obstacles that a game's collider would say are touched."""
        box = self.box()
        if box is None:
            return set()
        if data_of(self._guide).baked:
            return self._touching(box, box.footprint)
        if self._setup.settings.shape == "EXACT":
            return self._landed_on(self.fit().casting)
        return self._touching(box, self.fit().footprint())

    def exactly(self) -> set[int]:
        """Return the obstacles on whose own triangles some of the shadow lands."""
        if self._fit and self._fit.has_cast and self._setup.settings.source == "GEOMETRY":
            return self._landed_on(self._fit.casting)
        casting = casting_of(self._setup, self._scene, self.casters)
        return self._landed_on(casting) if casting else set()

    def _touching(self, box: Box, outline: Array) -> set[int]:
        touched = set()
        for number, hierarchy in enumerate(self.obstacles):
            work["obstacles tested"] += 1
            hierarchy.refuse_broken()
            meshes = merged(part.placed for part in hierarchy.surfaces)
            footprint = footprint_near(meshes, box) if meshes else None
            if footprint is not None and touches(footprint, outline):
                touched.add(number)
        return touched

    def _landed_on(self, casting: Casting) -> set[int]:
        receivers = casting.receivers
        beams = casting.casters.beams
        lit = _in_any(
            receivers.among(np.arange(len(receivers.level.rows.owners)), beam) for beam in beams
        )
        owners = receivers.level.rows.owners[lit]
        near = {
            number: rows
            for number, hierarchy in enumerate(self.obstacles)
            if len(rows := lit[np.isin(owners, _ids(hierarchy))])
        }
        # Obstacles that are part of the level are all tested in one go. Any other is added alone,
        # so that no obstacle's contacts depend on which others are listed.
        level = _in_any(map(receivers.rows_in, beams)) if casting.on_scene and near else NO_ROWS
        together = [number for number, rows in near.items() if np.isin(rows, level).all()]
        touched = set()
        for group in filter(
            None, [together, *([number] for number in near.keys() - set(together))]
        ):
            landed = casting.cast(np.concatenate([near[number] for number in group])).owners
            touched |= {number for number in group if np.isin(near[number], landed).any()}
        return touched


def _ids(hierarchy: Hierarchy) -> list[int]:
    return [part.owner.session_uid for part in hierarchy.parts]


def _in_any(rows: Iterable[Array]) -> Array:
    return np.unique(np.concatenate([NO_ROWS, *rows]))
