"""Seals a map's findings, and takes seals back. A map has one mesh for all of them.

The level is mapped with the new seals before they are written, so a failure changes nothing.
"""

from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object

from ....core.audit import seals
from ....core.audit.findings import FindingKind
from ....core.audit.neighbors import are_near
from ....core.audit.seals import Openings
from ....core.errors import ShadowReachError
from ....core.geometry.arrays import Array
from ....core.jobs import Job, stage
from ....core.messages import Message
from ....scene.evaluated_scene import EvaluatedScene
from ....scene.write.objects import remove
from ...base.notices import report
from ...base.objects import require_editable
from ...base.plans import Plan
from ...reach.setup import ReachSetup
from ..audit import Audit
from ..audited_maps import Mapped, is_map_of, map_level, rewrite
from ..decisions import ownership
from ..decisions.decided import Decided, own_seals
from ..decisions.decision import Decision
from . import choices
from .choices import Choice

# The map that proves a seal has other dice, and may find a needle that the first one missed.
_MOST_ROUNDS = 10


@dataclass(frozen=True)
class Scope:
    """Which findings to seal. It goes by (N, 3) points, because each round has other tiles."""

    named: Array  # The floor that was chosen.
    is_all: bool  # Whether every leak and fall is sealed besides.
    spared: Array  # The leaks that are to stay open.

    def openings(self, audit: Audit) -> Openings:
        reach = audit.reach
        size = reach.tile_size
        is_named = are_near(reach.points, self.named, size)
        is_spared = are_near(reach.points, self.spared, size) & ~is_named
        # A seal can bring out tiles beside those that it covers.
        counts = self.is_all | (are_near(reach.points, self.named, size, 2) & ~is_spared)
        is_other = is_named & (audit.classes[FindingKind.TRAP] | audit.classes[FindingKind.JUMP])

        def is_off_limits(floor: Array) -> Array:
            tiles = audit.holders(floor)
            found: Array = audit.is_off_limits(floor, tiles) & ((tiles < 0) | ~is_spared[tiles])
            return found | np.where(
                tiles < 0, are_near(floor, reach.points[is_other], size), is_other[tiles]
            )

        # No lid can cover a landing off the level.
        leaks = (audit.is_leak & counts | is_other) & ~reach.off_level
        falls = audit.is_fall & self.is_all | audit.classes[FindingKind.FALL] & is_named
        return Openings(leaks, falls, is_off_limits)


def seal(guide: Object, scene: EvaluatedScene, choice: Choice | None) -> Job[Plan[Object | None]]:
    """Plan to seal some findings, or else every leak and fall.

    The plan returns the seals, or None if the map showed nothing to seal.
    """
    shown = yield from stage(choices.judged(guide, scene), 0, 0.2)
    audit = shown.audit
    reach = audit.reach
    if audit.is_leak[0]:
        raise ShadowReachError(
            "The start itself is outside the play area. Move it, or mark its floor."
        )
    pieces = choice(audit) if choice else []
    if any(piece.kind is FindingKind.UNREACHED for piece in pieces):
        raise ShadowReachError("Players do not get here, so there is nothing to seal.")
    is_named = np.zeros(len(reach.hops), bool)
    for piece in pieces:
        is_named[piece.tiles] = True
    is_spared = audit.is_leak & ~is_named & bool(choice)
    scope = Scope(reach.points[is_named], choice is None, reach.points[is_spared])
    kind = pieces[0].kind if pieces else FindingKind.LEAK
    new = Decision(kind.value, choices.number_of(pieces, audit), reach.tile_size**2)
    sealed = yield from stage(_until_closed(shown, scope, new), 0.2, 1)

    is_kept = (reach.hops >= 0) & ~reach.at_or_beside(audit.is_leak | is_named)
    kept = reach.points[is_kept & (reach.hosts == np.arange(len(is_kept)))]
    still = sealed.audit.reach.points[sealed.audit.reach.hops >= 0]
    has_lost_floor = not are_near(kept, still, reach.tile_size, 2).all()

    def apply() -> Object | None:
        made = rewrite(guide, sealed)
        if has_lost_floor:
            lost = Message("Some floor could be reached only through a leak, and now cannot.")
            report(guide, warning=lost)
        return None if sealed is shown else made

    return Plan(apply)


def unseal(guide: Object, scene: EvaluatedScene, row: int | None = None) -> Job[Plan[None]]:
    """Plan to take back one row of a map's seals, or all, and to map the level without it.

    The rows are the decisions of its mesh, and then each mesh that was edited or is older.
    """
    require_editable(scene)
    setup = ReachSetup.from_guide(guide, scene)
    decided = yield from Decided.of(setup, scene)
    rows = [*decided.sealed, *(obj for obj in own_seals(setup) if obj != decided.seal_mesh)]
    if not (rows or decided.seal_mesh) or not 0 <= (row or 0) <= max(len(rows) - 1, 0):
        raise ShadowReachError("This map has no such seals.")
    going = [each for number, each in enumerate(rows) if row in (None, number)]
    meshes = tuple(each for each in going if isinstance(each, Object))
    for mesh in meshes:
        ownership.require_replaceable(mesh)
    kept = tuple(each for number, each in enumerate(decided.sealed) if row not in (None, number))
    decided = replace(decided, setup=replace(setup, left_out=meshes), sealed=kept)
    mapped = yield from map_level(decided, is_refresh=not is_map_of(guide, setup, scene))

    def apply() -> None:
        for mesh in own_seals(ReachSetup.from_guide(guide, scene)):
            if mesh in meshes:
                remove(mesh)
        rewrite(guide, mapped)

    return Plan(apply)


def _until_closed(shown: Mapped, scope: Scope, new: Decision) -> Job[Mapped]:
    """Add floor to a new decision until a map with it proves it, and return that map."""
    mapped = shown
    setup, scene = shown.audit.setup, shown.audit.scene
    for number in range(_MOST_ROUNDS + 1):
        audit = mapped.audit
        openings = scope.openings(audit)
        left = audit.reach.points[openings.leaks | openings.falls]
        if not len(left):
            return mapped
        if number == _MOST_ROUNDS:
            break
        begin, middle, end = 1 - np.array([1, 0.7, 0.1]) * 0.1**number
        closing = seals.closing(audit.world, audit.reach, openings, audit.rules.player)
        patches = yield from stage(closing, begin, middle)
        patches.pop(-1, None)  # No lid lies on nothing.
        new = new.with_patches(patches, setup.obstacles(scene), scene)
        decided = yield from stage(shown.decided.with_seal(new), middle, middle)
        proving = map_level(decided, audit.reach, is_refresh=audit.is_refresh)
        mapped = yield from stage(proving, middle, end)
    raise ShadowReachError(
        "The leak at {place} cannot be sealed, so nothing was added. "
        "If an anchor leads there, remove it or add its floor to the play area.",
        place=", ".join(f"{value:.2f}" for value in left[0] * scene.meter),
    )
