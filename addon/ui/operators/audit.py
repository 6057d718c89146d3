"""Operators for a map's findings: to see them, and to report them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import bpy
import numpy as np
from bpy.props import BoolProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Object
from bpy_extras.io_utils import ExportHelper

from ...core.errors import ShadowReachError
from ...core.jobs import Job, run
from ...core.messages import Message
from ...files import atomic, report_page
from ...guides import kinds
from ...guides.audit import audited_maps, finding_list
from ...guides.audit.report.map_report import MapReport
from ...guides.audit.report.section import heading_of, section_of
from ...guides.base.plans import Plan
from ...guides.formats.storage import data_of, scene_data
from ...guides.light.guide import stored_floor
from ...guides.light.kind import LIGHT
from ...guides.reach.tile_mesh import stored_map
from ...scene import roles, viewport_slice
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.stub_types import FullContext, Outcome
from .. import finding_view, selection
from ..language import localized
from .base import BaseOperator, JobOperator


class OnMap(BaseOperator):
    @classmethod
    def targets(cls, context: FullContext) -> Object:
        return selection.reach_map(context)

    def guide_and_scene(self, context: FullContext) -> tuple[Object, EvaluatedScene]:
        guide = self.targets(context)
        return guide, EvaluatedScene.of(guide, roles.GUIDE)


class SHADOW_REACH_OT_show_finding(OnMap, JobOperator):
    """Frame this finding, highlight its floor, and draw how players get there"""

    bl_idname = "shadow_reach.show_finding"
    bl_label = "Show Finding"
    bl_options = {"UNDO"}

    index: Annotated[
        int,
        IntProperty(
            description="The finding's place in the list, or -1 for none",
            min=-1,
            options={"HIDDEN", "SKIP_SAVE"},
        ),
    ]

    keeps_view: Annotated[bool, BoolProperty(options={"HIDDEN", "SKIP_SAVE"})]
    tooltip: Annotated[str, StringProperty(options={"HIDDEN", "SKIP_SAVE"})]

    @classmethod
    def description(cls, _context: Context, properties: Any) -> str:
        """A row has room for only the beginning of its cause."""
        return str(properties.tooltip)

    def job(self, context: FullContext) -> Job[Plan[None]]:
        space = None if self.keeps_view else context.space_data
        plan = yield from audited_maps.choose_finding(*self.guide_and_scene(context), self.index)

        def show(listing: finding_list.Listing) -> None:
            if self.index >= 0 and getattr(space, "region_3d", None):
                finding_view.look_at(space, listing)

        return plan.then(show)


class SHADOW_REACH_OT_why_not(OnMap, JobOperator):
    """Say what keeps players from the 3D cursor"""

    bl_idname = "shadow_reach.why_not"
    bl_label = "Why Not at 3D Cursor"
    bl_options = {"UNDO"}

    def job(self, context: FullContext) -> Job[Plan[None]]:
        point = context.scene.cursor.location[:]
        plan = yield from audited_maps.ask_why_not(*self.guide_and_scene(context), point)
        return plan.then(lambda text: self.tell("INFO", text or Message("Players get there")))


class SHADOW_REACH_OT_toggle_slice(OnMap):
    """Hide all that is over head height in this viewport, to see indoors, or show it again"""

    bl_idname = "shadow_reach.toggle_slice"
    bl_label = "Storey Slice"
    bl_options = set()

    @classmethod
    def targets(cls, context: FullContext) -> Object:
        if not getattr(context.space_data, "region_3d", None):
            raise ShadowReachError("Use this in a 3D viewport.")
        return selection.any_map(context)

    def act(self, context: FullContext) -> None:
        assert context.area is not None
        space = context.space_data
        guide, scene = self.guide_and_scene(context)
        if viewport_slice.height_in(space) is not None:
            viewport_slice.stop(space)
        else:
            height = scene_data(context.scene).slice_height = _head_height(guide, scene)
            viewport_slice.start(context.area, height)
        chosen = data_of(guide).reach.chosen_finding
        if chosen >= 0:  # What hides it has changed.
            finding_view.look_at(space, run(audited_maps.listing_of(guide, scene, chosen)))


def _head_height(guide: Object, scene: EvaluatedScene) -> float:
    """Return it over a reach map's start, or over a light map's lowest wide floor."""
    if kinds.kind_among(guide, [LIGHT]):
        lit = stored_floor(guide, scene.meter)
        floor, body = np.quantile(lit.surface.points[2], 0.25), lit.settings.player_height
    else:
        reach, rules = stored_map(guide, scene.meter)
        floor, body = reach.points[0, 2], rules.player_height
    return float(floor + body) * scene.meter


class SaveReport(OnMap, ExportHelper):
    bl_options = set()

    if TYPE_CHECKING:
        filepath: str  # ExportHelper's.
    filename_ext = ".html"
    filter_glob: Annotated[str, StringProperty(default="*.html", options={"HIDDEN"})]

    def invoke(self, context: Context, event: Event) -> Outcome:  # type: ignore[override]
        ExportHelper.invoke(self, context, event)
        return {"RUNNING_MODAL"}

    def act(self, context: FullContext) -> None:
        guide, scene = self.guide_and_scene(context)
        path = Path(bpy.path.ensure_ext(bpy.path.abspath(self.filepath), self.filename_ext))
        with atomic.staged(path) as target:
            target.write_text(self.page(guide, scene), encoding="utf-8")
        self.tell("INFO", Message('Saved "{name}"', name=path.name))

    def page(self, guide: Object, scene: EvaluatedScene) -> str:
        raise NotImplementedError


class SHADOW_REACH_OT_save_report(SaveReport):
    """Write the findings and plans of the level as one web page"""

    bl_idname = "shadow_reach.save_report"
    bl_label = "Save Report"

    def page(self, guide: Object, scene: EvaluatedScene) -> str:
        report = run(MapReport.of(run(audited_maps.current(guide, scene)).audit))
        verdict = report.audit.verdict()
        heading = heading_of(Path(bpy.data.filepath).name, scene, verdict.text, [verdict])
        return report_page.page(heading, [section_of(report, guide.name)], localized)


CLASSES = (
    SHADOW_REACH_OT_show_finding,
    SHADOW_REACH_OT_toggle_slice,
    SHADOW_REACH_OT_why_not,
    SHADOW_REACH_OT_save_report,
)
