"""Makes a map's play area from the floor on foot, and lets findings join it."""

from dataclasses import replace

import numpy as np
from bpy.types import Mesh, Object

from ....core.audit import areas
from ....core.audit.findings import FindingKind, Zone
from ....core.audit.reason import Fix
from ....core.errors import ShadowReachError
from ....core.floor.strides import walking_rules
from ....core.geometry.arrays import Array
from ....core.geometry.constants import UP
from ....core.geometry.placed_meshes import BOX_QUADS
from ....core.jobs import Job, stage
from ....core.settings import declared
from ....scene.evaluated_scene import EvaluatedScene
from ....scene.write import helpers
from ....scene.write.objects import own_data, remove
from ...arc.presets import resolve_teleport
from ...base.objects import require_editable
from ...base.plans import Plan
from ...formats.properties import load
from ...formats.storage import data_of
from ...reach.compute import survey
from ...reach.guide import maps_in
from ...reach.settings import ReachSettings
from ...reach.setup import ReachSetup
from .. import decisions, marks
from ..audit import Audit
from ..audited_maps import current_audit, judge_all_marks, rewrite
from ..finding_list import Choice
from .helper_meshes import helper_for, judged_audit, require_replaceable

_COLOR = (0.1, 0.9, 0.4, 1.0)
_BOX_CORNERS = np.array([(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)], bool)


def add(guide: Object, scene: EvaluatedScene) -> Job[Plan[Object]]:
    """Plan the play area: the floor that is joined to the start on foot. It replaces the last."""
    require_editable(scene)
    audit = yield from stage(current_audit(guide, scene), 0, 0.7)
    making = yield from stage(_from_floor_on_foot(audit), 0.7, 1)

    def apply() -> Object:
        area = making.write()
        rewrite(guide, scene, audit.reach)
        return area

    return Plan(apply)


def change_setting(guide: Object, scene: EvaluatedScene, fix: Fix) -> Job[Plan[None]]:
    """Plan to map again with another value. The map's own play area follows."""
    require_editable(scene)
    stored = data_of(guide).reach
    setting = declared(ReachSettings)[fix.setting]
    value = type(setting.default)(setting.scaled(fix.value, scene.meter))
    given = {**load(stored, ReachSettings), fix.setting: value}
    settings = resolve_teleport(ReachSettings, given, scene.meter)
    setup = replace(ReachSetup.from_guide(guide, scene), settings=settings)
    audit = Audit.of_survey(setup, scene, (yield from stage(survey(setup, scene), 0, 0.8)))
    making = (yield from stage(_from_floor_on_foot(audit), 0.8, 1)) if audit.own_play_area else None

    def apply() -> None:
        setattr(stored, fix.setting, value)
        if making:
            making.write()
        rewrite(guide, scene, audit.reach)

    return Plan(apply)


def accept(guide: Object, scene: EvaluatedScene, choice: Choice | None) -> Job[Plan[Object | None]]:
    """Plan for some findings, or else all that is in reach, to join the play area.

    The plan returns the mesh that records it, or None if there was nothing to accept. A map with no
    play area gets one first, or all else would be a leak.
    """
    audit = yield from stage(judged_audit(guide, scene), 0, 0.7)
    reach = audit.reach
    is_allowed = ~audit.zones.has(Zone.FORBIDDEN)
    has_play_area = audit.zones.has_play_area
    kind = FindingKind.LEAK
    if choice:
        pieces = choice(audit)
        kind = pieces[0].kind
        tiles = np.concatenate([piece.tiles for piece in pieces])
        if not is_allowed[tiles].any():
            raise ShadowReachError("This floor is marked Must Not Reach. Clear that mark first.")
    else:
        tiles = np.flatnonzero(
            audit.is_leak if has_play_area else (reach.hops >= 0) & ~audit.on_foot
        )
    tiles = tiles[is_allowed[tiles]]
    making = None if has_play_area else (yield from stage(_from_floor_on_foot(audit), 0.7, 1))

    def apply() -> Object | None:
        if making:
            making.write()
        accepted = None
        if len(tiles):
            accepted = _marked_boxes(audit, reach.points[tiles], reach.normals[tiles], None)
            accepted.name = f"{audit.setup.start.name} Accepted"
            accepted[decisions.ACCEPTS] = kind.value
            accepted[decisions.AREA] = len(tiles) * (reach.tile_size * scene.meter) ** 2
        rewrite(guide, scene, reach)
        return accepted

    return Plan(apply)


def acceptances(guide: Object, scene: EvaluatedScene) -> list[Object]:
    """Return those that count for a map, the oldest first."""
    own = (mark.object for mark in marks.marks_of(scene.original, guide) if not mark.is_deleted)
    return [obj for obj in own if obj and decisions.is_acceptance(obj)]


def take_back(accepted: Object, scene: EvaluatedScene) -> Plan[None]:
    """Plan to delete an acceptance. Its floor is a finding again."""
    require_editable(scene)
    require_replaceable(accepted)

    def apply() -> None:
        marks.set_mark(accepted, None, scene)
        remove(accepted)
        judge_all_marks(scene)

    return Plan(apply, repeatable=False)


def _from_floor_on_foot(audit: Audit) -> Job[Plan[Object]]:
    reach = audit.reach
    old = audit.own_play_area
    require_replaceable(old)
    slopes, tilts = yield from _slopes_on_foot(audit)
    hidden = areas.under_props(audit.world.solid, reach, audit.on_foot)
    feet = np.vstack([reach.points[audit.on_foot], slopes, hidden])
    normals = np.vstack([reach.normals[audit.on_foot], tilts, np.tile(UP, (len(hidden), 1))])
    return Plan(lambda: _marked_boxes(audit, feet, normals, old))


def _marked_boxes(audit: Audit, feet: Array, normals: Array, old: Object | None) -> Object:
    """Write hidden boxes around the cells of (N, 3) tiles, which are marked as play area."""
    scene = audit.scene
    low, high = areas.play_boxes(feet.T, normals.T, audit.reach.tile_size, audit.rules)
    points = np.where(_BOX_CORNERS, high.T[:, None], low.T[:, None]).reshape(-1, 3)
    faces = (BOX_QUADS + 8 * np.arange(low.shape[1])[:, None, None]).reshape(-1, 4)
    area = helper_for(audit, helpers.PLAY_AREA, _COLOR, old)
    helpers.fill(own_data(area, Mesh), points * scene.meter, faces)
    if not old:
        area.display_type = "WIRE"
        scene.layer.update()
        area.hide_set(True, view_layer=scene.layer)  # Its wires would hide the map.
        marks.clear_lost_helpers(scene, audit.setup.start)
        is_one_of_many = len(maps_in(scene.original)) > 1
        marks.set_mark(area, "PLAY_AREA", scene, audit.setup.guide if is_one_of_many else None)
    return area


def _slopes_on_foot(audit: Audit) -> Job[tuple[Array, Array]]:
    """Return (N, 3) points and normals of the ground on foot that is too steep to land on.

    A map has no tiles there. But a crease in it can take a landing, which must not be a leak.
    """
    rules = audit.rules
    faces = audit.world.solid.faces
    walking = walking_rules(rules, rules.walk_slope)
    if rules.walk or not (walking.is_flat_enough(faces) & ~rules.is_flat_enough(faces)).any():
        return np.empty((0, 3)), np.empty((0, 3))
    no_hops = replace(audit.setup.settings, walk=True, max_time=1e-3, hand_reach=0)
    reach = (yield from survey(replace(audit.setup, settings=no_hops), audit.scene)).reach
    steep = reach.on_foot & ~rules.can_stand(reach.normals[:, 2])
    return reach.points[steep], reach.normals[steep]
