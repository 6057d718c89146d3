"""Seals a map's findings. A map has one mesh of seals, which is made anew each time.

That starts from the level without the old seals, and closes what is asked for now together with
what was sealed before and is still a finding. So no lid outlasts the floor that it was for. The
level is mapped with the new seals before they are written, so a failure changes nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import bpy
import numpy as np
from bpy.types import Collection, Mesh, Object

from ....core.audit import seals
from ....core.audit.findings import FindingKind
from ....core.audit.neighbors import are_near
from ....core.audit.seals import Openings
from ....core.errors import ShadowReachError
from ....core.geometry.arrays import Array
from ....core.geometry.faces import BLOCK, NO_OWNER, Faces
from ....core.jobs import Job, stage
from ....core.messages import Message
from ....scene.evaluated_scene import EvaluatedScene
from ....scene.index.obstacles import members
from ....scene.write import helpers
from ....scene.write.objects import is_editable, own_data, remove
from ...arc.guide import arcs_of
from ...base.notices import report
from ...base.objects import home_collection, require_editable
from ...base.plans import Plan
from ...formats.properties import SettingsGroup
from ...formats.storage import data_of
from ...reach.compute import survey
from ...reach.setup import ReachSetup
from .. import decisions
from ..audit import Audit
from ..audited_maps import rewrite
from ..finding_list import Choice
from .helper_meshes import helper_for, judged_audit, require_replaceable

_MOST_ROUNDS = 10
_WELD = 1e-4  # Meters.
_COLOR = (0.02, 0.02, 0.025, 1.0)


@dataclass(frozen=True)
class Scope:
    """Which findings to seal. It goes by (N, 3) points, because each round has other tiles."""

    named: Array  # The floor that was chosen, now or earlier.
    is_all: bool  # Whether every leak and fall is sealed besides.
    spared: Array  # The leaks that are to stay open.

    def openings(self, audit: Audit) -> Openings:
        reach = audit.reach
        size = reach.tile_size
        is_named = are_near(reach.points, self.named, size)
        # A seal can bring out tiles beside those that it covers.
        is_beside = are_near(reach.points, self.named, size, 2) & ~self._spares(reach.points, size)
        counts = self.is_all | is_named | is_beside
        is_other = is_named & (audit.classes[FindingKind.TRAP] | audit.classes[FindingKind.JUMP])
        others = reach.points[is_other]

        def is_off_limits(floor: Array) -> Array:
            is_leak = audit.is_off_limits(floor) & ~self._spares(floor, size)
            found: Array = is_leak | are_near(floor, others, size)
            return found

        # No lid can cover a landing off the level.
        leaks = (audit.is_leak & counts | is_other) & ~reach.off_level
        falls = audit.is_fall & self.is_all | audit.classes[FindingKind.FALL] & is_named
        return Openings(leaks, falls, is_off_limits)

    def _spares(self, points: Array, size: float) -> Array:
        return are_near(points, self.spared, size)


def seal(guide: Object, scene: EvaluatedScene, choice: Choice | None) -> Job[Plan[Object | None]]:
    """Plan to seal some findings, or else every leak and fall.

    The plan returns the seals, or None if the map showed nothing to seal.
    """
    shown = yield from stage(judged_audit(guide, scene), 0, 0.2)
    if shown.is_leak[0]:
        raise ShadowReachError(
            "The start itself is outside the play area. Move it, or mark its floor."
        )
    chosen = _chosen_floor(shown, choice)
    has_work = choice or (shown.is_leak & ~shown.reach.off_level | shown.is_fall).any()
    old = _own_seals(shown.setup)
    bare = (yield from stage(_without(old, shown.setup, scene), 0.2, 0.4)) if old else shown
    size = bare.reach.tile_size
    named = np.vstack([chosen, *(decisions.sealed_floor(each, scene, size)[0] for each in old)])
    leaked = bare.reach.points[bare.is_leak]
    spared = leaked[~are_near(leaked, named, size)] if choice else leaked[:0]
    scope = Scope(named, choice is None, spared)
    first = scope.openings(bare)
    closed = bare.reach.points[first.leaks | first.falls]
    corners, sealed = yield from stage(_until_closed(bare, scope), 0.4, 1)
    points, faces = helpers.indexed(corners * scene.meter)
    arcs = [data_of(arc).arc for arc in arcs_of(bare.setup.start, scene) if is_editable(arc)]
    users = [(each, each.blockers) for each in (data_of(guide).reach, *arcs)]
    is_kept = (bare.reach.hops >= 0) & ~bare.reach.at_or_beside(bare.is_leak | first.leaks)
    kept = bare.reach.points[is_kept & (bare.reach.hosts == np.arange(len(is_kept)))]
    has_lost_floor = not are_near(kept, sealed.reach.points[sealed.reach.hops >= 0], size, 2).all()

    def apply() -> Object | None:
        earlier = _own_seals(ReachSetup.from_guide(guide, scene))
        made = None
        if len(faces):
            made = helper_for(bare, helpers.BLOCKERS, _COLOR, earlier.pop(0) if earlier else None)
            helpers.fill(own_data(made, Mesh), points, faces, _WELD * scene.meter)
            made[decisions.SEALED] = (closed * scene.meter).ravel().tolist()
            made[decisions.AREA] = len(closed) * (size * scene.meter) ** 2
            _add_to_blockers(made, users, scene)
        for each in earlier:
            remove(each)
        rewrite(guide, scene, sealed.reach)
        if has_lost_floor:
            lost = Message("Some floor could be reached only through a leak, and now cannot.")
            report(guide, warning=lost)
        return made if has_work else None

    return Plan(apply)


def unseal(guide: Object, scene: EvaluatedScene) -> Job[Plan[None]]:
    """Plan to delete a map's seals, and to map the level without them."""
    require_editable(scene)
    setup = ReachSetup.from_guide(guide, scene)
    old = _own_seals(setup)
    if not old:
        raise ShadowReachError("This map has no seals.")
    bare = yield from _without(old, setup, scene)

    def apply() -> None:
        for each in _own_seals(ReachSetup.from_guide(guide, scene)):
            remove(each)
        rewrite(guide, scene, bare.reach)

    return Plan(apply)


def _own_seals(setup: ReachSetup) -> list[Object]:
    found = decisions.seals_in(setup)
    return [obj for obj in found if decisions.is_made_for(obj, helpers.BLOCKERS, setup.start)]


def _without(old: list[Object], setup: ReachSetup, scene: EvaluatedScene) -> Job[Audit]:
    for each in old:
        require_replaceable(each)
    setup = replace(setup, left_out=tuple(old))
    return Audit.of_survey(setup, scene, (yield from survey(setup, scene)))


def _chosen_floor(audit: Audit, choice: Choice | None) -> Array:
    pieces = choice(audit) if choice else []
    if any(piece.kind is FindingKind.UNREACHED for piece in pieces):
        raise ShadowReachError("Players do not get here, so there is nothing to seal.")
    return np.vstack([np.empty((0, 3)), *(audit.reach.points[piece.tiles] for piece in pieces)])


def _until_closed(bare: Audit, scope: Scope) -> Job[tuple[Array, Audit]]:
    """Return seals as (N, corner, axis) triangles, and the audit that proves them."""
    audit = bare
    corners = np.empty((0, 3, 3))
    left = np.empty((0, 3))
    for number in range(_MOST_ROUNDS + 1):
        openings = scope.openings(audit)
        before, left = left, audit.reach.points[openings.leaks | openings.falls]
        if not len(left):
            return corners, audit
        if number == _MOST_ROUNDS or (number > 1 and np.array_equal(before, left)):
            break
        begin, middle, end = 1 - np.array([1, 0.9, 0.3]) * 0.3**number
        covering = seals.covering(bare.world, audit.reach, openings, bare.rules.player, number > 0)
        more = yield from stage(covering, begin, middle)
        if not len(more):
            continue
        corners = np.concatenate([corners, more.astype(np.float32)])
        faces = Faces.loose(corners)
        count = len(faces)
        faces = replace(faces, roles=np.full(count, BLOCK), owners=np.full(count, NO_OWNER))
        surveyed = yield from stage(survey(bare.setup, bare.scene, faces), middle, end)
        audit = Audit.of_survey(bare.setup, bare.scene, surveyed)
    raise ShadowReachError(
        "The leak at {place} cannot be sealed, so nothing was added. "
        "If an anchor leads there, remove it or add its floor to the play area.",
        place=", ".join(f"{value:.2f}" for value in left[0] * bare.scene.meter),
    )


def _add_to_blockers(
    made: Object,
    users: Sequence[tuple[SettingsGroup, Collection | Object | None]],
    scene: EvaluatedScene,
) -> None:
    """Add the seals to the blockers of a map, and then of its arcs. Each has its old ones."""
    own = users[0][1]
    root = scene.original.collection
    if made not in members(users[0][0].blockers):
        # They are in scene collections alone, so that deleting them in the viewport ends them.
        is_usable = (
            isinstance(own, Collection) and is_editable(own) and own in root.children_recursive
        )
        home = own if is_usable else bpy.data.collections.new("Blockers")
        assert isinstance(home, Collection)
        if not is_usable:
            home_collection(scene).children.link(home)
        for earlier in made.users_collection:
            earlier.objects.unlink(made)
        home.objects.link(made)
        users[0][0].blockers = _both(own, home)
    blockers = users[0][0].blockers
    for stored, old in users[1:]:
        if made not in members(stored.blockers):
            stored.blockers = blockers if old == own else _both(old, blockers)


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
