"""Lets findings join a map's play area, and takes that back."""

import numpy as np
from bpy.types import Object

from ....core.audit import areas, patches
from ....core.audit.findings import FindingKind, Zone
from ....core.errors import ShadowReachError
from ....core.floor.surface import SAME_FLOOR
from ....core.geometry.arrays import Array
from ....core.jobs import Job, in_turn, stage
from ....scene.evaluated_scene import EvaluatedScene
from ....scene.write.objects import remove
from ...base.objects import require_editable
from ...base.plans import Plan
from ...marks import scene_marks
from ...marks import shapes as mark_shapes
from ..audit import Audit
from ..audited_maps import judge_all_marks, rewrite
from ..decisions import ownership
from ..decisions.decided import Placed
from ..decisions.decision import Decision
from . import choices, play_area
from .choices import Choice

_HALVINGS = 3  # A border is found to 3 cm.
_SPECK = 0.005 * np.array([(-1, -1, 0), (2, -1, 0), (-1, 2, 0)])  # Meters around a tile.


def accept(guide: Object, scene: EvaluatedScene, choice: Choice | None) -> Job[Plan[Object | None]]:
    """Plan for some findings, or else all that is in reach, to join the play area.

    The plan returns the mesh that records it, or None if there was nothing to accept. Findings of
    several kinds get a mesh each. A map with no play area gets one first, or all else would leak.
    """
    mapped = yield from stage(choices.judged(guide, scene), 0, 0.5)
    audit = mapped.audit
    cuts = [_cut(audit, *each) for each in _wanted(audit, choice)]
    new = yield from stage(in_turn(cuts), 0.5, 0.8)
    making = None
    if not audit.zones.has_play_area:
        making = yield from stage(play_area.from_floor_on_foot(audit), 0.8, 1)

    def apply() -> Object | None:
        if making:
            making.write()
        made = None
        for placed in new:
            made = play_area.add_hidden(audit)
            made.name = f"{audit.setup.start.name} Accepted"
            made[ownership.ACCEPTS] = placed.decision.kind
            mapped.decided.fill(made, [placed], audit.setup)
        rewrite(guide, mapped)
        return made

    return Plan(apply)


def take_back(accepted: Object, scene: EvaluatedScene) -> Plan[None]:
    """Plan to delete an acceptance. Its floor is a finding again."""
    require_editable(scene)
    ownership.require_replaceable(accepted)

    def apply() -> None:
        scene_marks.set_mark(accepted, None, scene)
        remove(accepted)
        judge_all_marks(scene)

    return Plan(apply, repeatable=False)


def _wanted(audit: Audit, choice: Choice | None) -> list[tuple[Decision, Array]]:
    """Return a decision with no floor yet for each kind of finding, and its tiles."""
    reach = audit.reach
    is_allowed = ~audit.zones.has(Zone.FORBIDDEN)
    tile_area = reach.tile_size**2
    if choice is None:
        which = audit.is_leak if audit.zones.has_play_area else (reach.hops >= 0) & ~audit.on_foot
        which = which & is_allowed
        return [(Decision(FindingKind.LEAK.value, 0, tile_area), which)] if which.any() else []
    found = []
    pieces = choice(audit)
    for kind in FindingKind:
        own = [piece for piece in pieces if piece.kind is kind]
        which = np.zeros(len(is_allowed), bool)
        for piece in own:
            which[piece.tiles] = is_allowed[piece.tiles]
        if which.any():
            found.append((Decision(kind.value, choices.number_of(own, audit), tile_area), which))
    if not found:
        raise ShadowReachError("This floor is marked Must Not Reach. Clear that mark first.")
    return found


def _cut(audit: Audit, decision: Decision, which: Array) -> Job[Placed]:
    level = audit.world.solid
    points = audit.reach.points[which]
    cutting = areas.held_by(
        level, audit.reach, which, lambda feet: np.ones(len(feet), bool), _HALVINGS
    )
    floor, faces = yield from stage(cutting, 0, 0.9)

    # A tile may be on no floor, as at an anchor, or on a bit that is too small to be cut out.
    bare = points[~mark_shapes.floor(floor, SAME_FLOOR)(points)]
    feet, _, under = level.ground_at(bare.T, SAME_FLOOR)
    floor, faces = np.concatenate([floor, feet.T[:, None] + _SPECK]), np.append(faces, under)
    floors = yield from stage(patches.of_floor(level, floor, faces, merge=False), 0.9, 1)
    found = patches.with_rest(level, floors, patches.NO_PATCH.fences, points)
    decision = decision.with_patches(found, audit.setup.obstacles(audit.scene), audit.scene)
    patch = patches.Patch.joined([*found.values()])
    return Placed(decision, patch, patch.floor)
