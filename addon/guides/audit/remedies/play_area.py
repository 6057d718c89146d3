"""Makes a map's play area from the floor on foot."""

from dataclasses import replace

import numpy as np
from bpy.types import Object

from ....core.audit import areas
from ....core.audit.reason import Fix
from ....core.floor.strides import walking_rules
from ....core.geometry.arrays import Array
from ....core.geometry.constants import UP
from ....core.geometry.placed_meshes import BOX_QUADS
from ....core.jobs import Job, stage
from ....core.settings import declared
from ....scene.evaluated_scene import EvaluatedScene
from ....scene.write import helpers
from ...arc.presets import resolve_teleport
from ...base.objects import require_editable
from ...base.plans import Plan
from ...formats.properties import load
from ...formats.storage import data_of
from ...marks import scene_marks
from ...reach.settings import ReachSettings
from ...reach.setup import ReachSetup
from .. import marks
from ..audit import Audit
from ..audited_maps import current, map_afresh, rewrite
from ..decisions import ownership

_COLOR = (0.1, 0.9, 0.4, 1.0)
_BOX_CORNERS = np.array([(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)], bool)


def add(guide: Object, scene: EvaluatedScene) -> Job[Plan[Object]]:
    """Plan the play area: the floor that is joined to the start on foot. It replaces the last."""
    require_editable(scene)
    mapped = yield from stage(current(guide, scene), 0, 0.7)
    making = yield from stage(from_floor_on_foot(mapped.audit), 0.7, 1)

    def apply() -> Object:
        area = making.write()
        rewrite(guide, mapped)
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
    mapped = yield from stage(map_afresh(setup, scene), 0, 0.8)
    audit = mapped.audit
    making = (yield from stage(from_floor_on_foot(audit), 0.8, 1)) if audit.own_play_area else None

    def apply() -> None:
        setattr(stored, fix.setting, value)
        if making:
            making.write()
        rewrite(guide, mapped)

    return Plan(apply)


def from_floor_on_foot(audit: Audit) -> Job[Plan[Object]]:
    reach = audit.reach
    old = audit.own_play_area
    ownership.require_replaceable(old)
    walking = walking_rules(audit.rules, audit.rules.walk_slope)
    slopes, tilts = yield from areas.slopes_beside(audit.world.solid, reach, audit.on_foot, walking)
    hidden = areas.under_props(audit.world.solid, reach, audit.on_foot)
    feet = np.vstack([reach.points[audit.on_foot], slopes, hidden])
    normals = np.vstack([reach.normals[audit.on_foot], tilts, np.tile(UP, (len(hidden), 1))])
    return Plan(lambda: _boxes(audit, feet, normals, old))


def add_hidden(audit: Audit) -> Object:
    """Add a helper with no shape yet, which is marked as play area."""
    scene = audit.scene
    area = ownership.add(audit.setup, scene, helpers.PLAY_AREA, _COLOR)
    area.display_type = "WIRE"
    scene.layer.update()
    area.hide_set(True, view_layer=scene.layer)  # Its wires would hide the map.
    marks.clear_lost_helpers(scene, audit.setup)
    scene_marks.set_mark(area, "PLAY_AREA", scene)
    return area


def _boxes(audit: Audit, feet: Array, normals: Array, old: Object | None) -> Object:
    """Write boxes around the cells of (N, 3) tiles."""
    scene = audit.scene
    low, high = areas.play_boxes(feet.T, normals.T, audit.reach.tile_size, audit.rules)
    points = np.where(_BOX_CORNERS, high.T[:, None], low.T[:, None]).reshape(-1, 3)
    faces = (BOX_QUADS + 8 * np.arange(low.shape[1])[:, None, None]).reshape(-1, 4)
    area = old or add_hidden(audit)
    ownership.claim(area, audit.setup)
    ownership.write_shape(area, scene, points * scene.meter, faces)
    return area
