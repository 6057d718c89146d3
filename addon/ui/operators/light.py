"""Operators for a light map: its route and its report."""

from pathlib import Path

import bpy
from bpy.types import Object

from ...core.jobs import Job, run
from ...core.messages import Message
from ...files import report_page
from ...guides.base.plans import Plan
from ...guides.base.vectors import as_point
from ...guides.light import guide as light_guide
from ...guides.light import report, tile_mesh
from ...scene import roles
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.stub_types import FullContext
from .. import selection
from ..language import localized
from .audit import SaveReport
from .base import BaseOperator, JobOperator


class SHADOW_REACH_OT_show_darkest_route(JobOperator):
    """Draw the way on foot from the selected object to the 3D cursor that is the least lit"""

    bl_idname = "shadow_reach.show_darkest_route"
    bl_label = "Darkest Route to 3D Cursor"
    bl_options = {"UNDO"}

    @classmethod
    def targets(cls, context: FullContext) -> tuple[Object, Object]:
        hint = Message("Select an object where the route starts.")
        return selection.light_map(context), selection.subject(context, hint)

    def job(self, context: FullContext) -> Job[Plan[None]]:
        guide, start = self.targets(context)
        scene = EvaluatedScene.of(guide, roles.GUIDE)
        cursor = as_point(context.scene.cursor.location[:], scene.meter)
        return light_guide.find_route(guide, scene, scene.matrix(start, roles.START)[:3, 3], cursor)


class SHADOW_REACH_OT_clear_darkest_route(BaseOperator):
    """Stop drawing the route"""

    bl_idname = "shadow_reach.clear_darkest_route"
    bl_label = "Clear Darkest Route"
    bl_options = {"UNDO"}

    @classmethod
    def targets(cls, context: FullContext) -> Object:
        return selection.light_map(context)

    def act(self, context: FullContext) -> None:
        tile_mesh.store_route(self.targets(context), [])


class SHADOW_REACH_OT_save_light_report(SaveReport):
    """Write plans of the light, and the marks, as one web page"""

    bl_idname = "shadow_reach.save_light_report"
    bl_label = "Save Light Report"

    @classmethod
    def targets(cls, context: FullContext) -> Object:
        return selection.light_map(context)

    def page(self, guide: Object, scene: EvaluatedScene) -> str:
        mapped = run(light_guide.remap(guide, scene))
        heading, sections = report.of_one(mapped, Path(bpy.data.filepath).name, scene)
        return report_page.page(heading, sections, localized)


CLASSES = (
    SHADOW_REACH_OT_show_darkest_route,
    SHADOW_REACH_OT_clear_darkest_route,
    SHADOW_REACH_OT_save_light_report,
)
