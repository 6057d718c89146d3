"""A map's acceptances and seals as they lie on the level now, and the meshes made of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import bpy
import numpy as np
from bpy.types import Collection, Object

from ....core.audit import seals
from ....core.audit.patches import Patch
from ....core.geometry.arrays import Array
from ....core.geometry.faces import BLOCK, NO_OWNER, Faces
from ....core.jobs import Job, in_turn
from ....scene.evaluated_scene import EvaluatedScene
from ....scene.index.obstacles import members
from ....scene.write import helpers
from ....scene.write.objects import is_editable, remove
from ...arc.guide import arcs_of
from ...base.objects import home_collection
from ...formats.properties import SettingsGroup
from ...formats.storage import data_of
from ...marks import scene_marks
from ...reach.setup import ReachSetup
from .. import marks
from . import decision, ownership
from .decision import Decision, Floors

_SEAL_COLOR = (0.02, 0.02, 0.025, 1.0)


@dataclass(frozen=True)
class Placed:
    """A decision, where it lies in the world, and the triangles of its mesh."""

    decision: Decision
    patch: Patch
    corners: Array

    @property
    def area(self) -> float:
        return len(self.patch.points) * self.decision.tile_area


@dataclass(frozen=True)
class Decided:
    """It leaves out the helpers that the user has edited, and those of earlier formats."""

    setup: ReachSetup
    scene: EvaluatedScene
    accepted: dict[Object, Placed | None]  # None if all its floor was deleted.
    seal_mesh: Object | None
    sealed: tuple[Placed, ...]

    @classmethod
    def of(cls, setup: ReachSetup, scene: EvaluatedScene) -> Job["Decided"]:
        ours = [obj for obj in acceptances(setup, scene) if ownership.counts_for(obj, setup)]
        ours = [obj for obj in ours if ownership.is_as_written(obj)]
        mesh = next(filter(ownership.is_as_written, own_seals(setup)), None)
        floors = Floors(setup.obstacles(scene), scene)
        accepted: dict[Object, Placed | None] = dict.fromkeys(ours)
        for obj in ours:
            for each in decision.read(obj, scene):
                patch = each.in_world(floors)
                accepted[obj] = Placed(each, patch, patch.floor)
                yield 0.0
        stored = decision.read(mesh, scene) if mesh else []
        sealed = yield from in_turn([_sealing(each, floors, setup) for each in stored])
        return cls(setup, scene, accepted, mesh, tuple(sealed))

    def with_seal(self, new: Decision) -> Job["Decided"]:
        floors = Floors(self.setup.obstacles(self.scene), self.scene)
        return replace(self, sealed=(*self.sealed, (yield from _sealing(new, floors, self.setup))))

    def seal_faces(self) -> Faces:
        """Return the faces of the seals, just as their mesh will have them."""
        points, faces = self._shape(self.sealed)
        loose = Faces.loose(points[faces].astype(float) / self.scene.meter)
        return replace(
            loose, roles=np.full(len(loose), BLOCK), owners=np.full(len(loose), NO_OWNER)
        )

    @property
    def is_written(self) -> bool:
        """Whether the helpers are already as `write` would leave them."""
        shapes = [(obj, [each] if each else []) for obj, each in self.accepted.items()]
        shapes += [(self.seal_mesh, [*self.sealed])] if self.seal_mesh else []
        return bool(self.seal_mesh or not self.sealed) and all(
            own
            and obj[ownership.MAP] == self.setup.guide
            and [each.area * self.scene.meter**2 for each in own]
            == [area for _, _, area in decision.summaries(obj)]
            and ownership.has_shape(obj, *self._shape(own))
            for obj, own in shapes
        )

    def write(self, guide: Object) -> Object | None:
        """Make the helpers' meshes again, and return that of the seals."""
        setup, scene = replace(self.setup, guide=guide), self.scene
        for obj, each in self.accepted.items():
            if each:
                self.fill(obj, [each], setup)
        for obj in acceptances(setup, scene):
            if obj in self.accepted and not self.accepted[obj]:
                scene_marks.set_mark(obj, None, scene)
                remove(obj)
        mesh = next(filter(ownership.is_as_written, own_seals(setup)), None)
        if not self.sealed:
            if mesh:
                remove(mesh)
            return None
        mesh = mesh or ownership.add(setup, scene, helpers.BLOCKERS, _SEAL_COLOR)
        self.fill(mesh, self.sealed, setup)
        closed = np.vstack([each.patch.points for each in self.sealed])
        mesh[ownership.SEALED] = (closed * scene.meter).ravel().tolist()
        arcs = [data_of(arc).arc for arc in arcs_of(setup.start, scene) if is_editable(arc)]
        _add_to_blockers(mesh, [data_of(guide).reach, *arcs], scene)
        return mesh

    def fill(self, helper: Object, own: Sequence[Placed], setup: ReachSetup) -> None:
        areas = [each.area * self.scene.meter**2 for each in own]
        ownership.claim(helper, setup)
        ownership.write_shape(helper, self.scene, *self._shape(own))
        decision.write(helper, [each.decision for each in own], areas)
        helper[ownership.AREA] = sum(areas)

    def _shape(self, own: Sequence[Placed]) -> tuple[Array, Array]:
        corners = np.concatenate([np.empty((0, 3, 3)), *(each.corners for each in own)])
        return helpers.indexed(corners * self.scene.meter)


def acceptances(setup: ReachSetup, scene: EvaluatedScene) -> list[Object]:
    """Return those that count for a map, the oldest first."""
    own = (mark.object for mark in marks.marks_of(scene.original, setup) if not mark.is_deleted)
    return [obj for obj in own if obj and ownership.is_acceptance(obj)]


def own_seals(setup: ReachSetup) -> list[Object]:
    found = ownership.seals_in(setup)
    return [obj for obj in found if ownership.is_own(obj, helpers.BLOCKERS, setup)]


def _sealing(stored: Decision, floors: Floors, setup: ReachSetup) -> Job[Placed]:
    patch = stored.in_world(floors)
    return Placed(stored, patch, (yield from seals.shape(patch, setup.settings)))


def _add_to_blockers(made: Object, users: Sequence[SettingsGroup], scene: EvaluatedScene) -> None:
    """Add the seals to the blockers of a map, and then of its arcs. Each keeps its own."""
    own = users[0].blockers
    root = scene.original.collection
    if made not in members(own):
        # They are in scene collections alone, so that deleting them in the viewport ends them.
        is_usable = (
            isinstance(own, Collection) and is_editable(own) and own in root.children_recursive
        )
        # A copy of a map shares the original's collection, which must not get its seals.
        is_usable = is_usable and not any(
            each.get(ownership.MAP) not in (None, made[ownership.MAP]) for each in members(own)
        )
        home = own if is_usable else bpy.data.collections.new("Blockers")
        assert isinstance(home, Collection)
        if not is_usable:
            home_collection(scene).children.link(home)
        for earlier in made.users_collection:
            earlier.objects.unlink(made)
        home.objects.link(made)
        users[0].blockers = _both(own, home)
    blockers = users[0].blockers
    for stored in users[1:]:
        if made not in members(stored.blockers):
            stored.blockers = (
                blockers if stored.blockers == own else _both(stored.blockers, blockers)
            )


def _both(first: Collection | Object | None, second: Collection | Object) -> Collection | Object:
    """Return what holds both. It stays out of the scene, where it would show what is hidden."""
    if first is None or first == second:
        return second
    both = bpy.data.collections.new("All Blockers")
    for each in (first, second):
        if isinstance(each, Collection):
            both.children.link(each)
    for obj in {
        obj for each in (first, second) if isinstance(each, Object) for obj in members(each)
    }:
        both.objects.link(obj)
    return both
