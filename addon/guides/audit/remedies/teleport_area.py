"""Adds the floor that players may land on as one mesh, for an engine."""

from bpy.types import Mesh, Object

from ....core.audit import areas
from ....core.errors import ShadowReachError
from ....core.jobs import Job, stage
from ....scene.evaluated_scene import EvaluatedScene
from ....scene.write import helpers
from ....scene.write.objects import own_data
from ...base.plans import Plan
from .helper_meshes import helper_for, judged_audit

_WELD = 1e-3  # Meters.
_COLOR = (0.1, 0.8, 0.5, 1.0)


def add(guide: Object, scene: EvaluatedScene) -> Job[Plan[Object]]:
    audit = yield from stage(judged_audit(guide, scene), 0, 0.5)
    reach = audit.reach
    is_high_ledge = reach.points[:, 2] > reach.points[reach.hosts, 2] + audit.rules.step_height
    wanted = (reach.hops >= 0) & reach.landable & ~audit.is_leak & ~is_high_ledge
    cutting = areas.teleport_area(audit.world.solid, reach, wanted, audit.is_off_limits)
    corners = yield from stage(cutting, 0.5, 1)
    if not len(corners):
        raise ShadowReachError(
            "No floor of the play area is in reach. Check the marks and the start."
        )
    points, faces = helpers.indexed(corners * scene.meter)

    def apply() -> Object:
        area = helper_for(audit, helpers.TELEPORT_AREA, _COLOR)
        helpers.fill(own_data(area, Mesh), points, faces, _WELD * scene.meter)
        area.show_wire = True
        return area

    return Plan(apply)
