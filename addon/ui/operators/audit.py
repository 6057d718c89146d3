"""Operators for a map's findings: to see them, to fix them, and to report them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import bpy
import numpy as np
from bpy.props import IntProperty, StringProperty
from bpy.types import Context, Event, Object
from bpy_extras.io_utils import ExportHelper

from ...core.errors import ShadowReachError
from ...core.geometry.arrays import Array
from ...core.jobs import Job, run
from ...core.messages import Message, joined
from ...files import atomic, report_page
from ...guides.audit import audited_maps, finding_list, remedies
from ...guides.audit.report import MapReport
from ...guides.audit.report_section import section_of
from ...guides.audit.verdict import Ruling
from ...guides.base.plans import Plan
from ...guides.formats.storage import scene_data
from ...guides.reach.tile_mesh import stored_map
from ...scene import roles, viewport_slice
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.stub_types import FullContext, Outcome
from .. import selection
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

    def job(self, context: FullContext) -> Job[Plan[None]]:
        space = context.space_data
        plan = yield from audited_maps.choose_finding(*self.guide_and_scene(context), self.index)

        def show(listing: finding_list.Listing) -> None:
            if self.index < 0 or not getattr(space, "region_3d", None):
                return
            audit = listing.audit
            floor = audit.reach.points[finding_list.rows(audit)[self.index].tiles]
            entries = [legs[-1].origin for legs in listing.routes if legs]
            _frame(space, np.vstack([floor, audit.reach.points[entries]]), 4 * audit.rules.meter)
            if viewport_slice.height_in(space) is not None:
                scene_data(context.scene).slice_height = (
                    floor[:, 2].max() + audit.rules.player_height
                )

        return plan.then(show)


def _frame(space: Any, points: Array, least: float) -> None:
    low = points.min(axis=0)
    high = points.max(axis=0)
    view = space.region_3d
    if view.view_perspective == "CAMERA":
        view.view_perspective = "PERSP"
    view.view_location = (low + high) / 2
    view.view_distance = (np.linalg.norm(high - low) + least) * space.lens / 36


class SHADOW_REACH_OT_toggle_slice(OnMap):
    """Hide all that is over head height in this viewport, to see indoors, or show it again"""

    bl_idname = "shadow_reach.toggle_slice"
    bl_label = "Storey Slice"
    bl_options = set()

    @classmethod
    def targets(cls, context: FullContext) -> Object:
        if not getattr(context.space_data, "region_3d", None):
            raise ShadowReachError("Use this in a 3D viewport.")
        return selection.reach_map(context)

    def act(self, context: FullContext) -> None:
        assert context.area is not None
        if viewport_slice.height_in(context.space_data) is not None:
            viewport_slice.stop(context.space_data)
            return
        reach, rules = stored_map(self.targets(context))
        height = scene_data(context.scene).slice_height = reach.points[0, 2] + rules.player_height
        viewport_slice.start(context.area, height)


class SHADOW_REACH_OT_add_play_area(OnMap, JobOperator):
    """Mark the floor that is connected to the start on foot as the play area. The rest is a leak"""

    bl_idname = "shadow_reach.add_play_area"
    bl_label = "Add Play Area"
    bl_options = {"UNDO"}

    def job(self, context: FullContext) -> Job[Plan[None]]:
        plan = yield from remedies.add_play_area(*self.guide_and_scene(context))
        return plan.then(
            lambda area: self.tell("INFO", Message('Added "{name}", hidden', name=area.name))
        )


class SHADOW_REACH_OT_seal_leaks(OnMap, JobOperator):
    """Add blockers that close every leak, and map again to prove it"""

    bl_idname = "shadow_reach.seal_leaks"
    bl_label = "Seal Leaks"
    bl_options = {"UNDO"}

    def job(self, context: FullContext) -> Job[Plan[None]]:
        guide, scene = self.guide_and_scene(context)
        plan = yield from remedies.seal_leaks(guide, scene)

        def show(seals: Object | None) -> None:
            verdict = finding_list.stored_verdict(guide)
            if verdict.ruling in {Ruling.FAILED, Ruling.NOT_PROVEN}:
                self.tell("WARNING", joined([verdict.text, *verdict.doubts], ". "))
                return
            done = Message('Added "{name}". No leak is left', name=seals.name) if seals else None
            self.tell("INFO", done or Message("There is no leak to seal"))

        return plan.then(show)


class SHADOW_REACH_OT_add_teleport_area(OnMap, JobOperator):
    """Add one mesh of the floor that is in reach and in the play area, for an engine"""

    bl_idname = "shadow_reach.add_teleport_area"
    bl_label = "Add Teleport Area"
    bl_options = {"UNDO"}

    def job(self, context: FullContext) -> Job[Plan[None]]:
        plan = yield from remedies.add_teleport_area(*self.guide_and_scene(context))
        return plan.then(lambda made: selection.select_only(context, [made]))


class SHADOW_REACH_OT_save_report(OnMap, ExportHelper):
    """Write the findings and plans of the level as one web page"""

    bl_idname = "shadow_reach.save_report"
    bl_label = "Save Report"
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
            report = run(MapReport.of(run(audited_maps.current_audit(guide, scene))))
            title = Path(bpy.data.filepath).name or scene.original.name
            sections = [section_of(report, guide.name)]
            verdict = report.audit.verdict()
            text = report_page.page(title, verdict.text, verdict.ruling, sections, localized)
            target.write_text(text, encoding="utf-8")
        self.tell("INFO", Message('Saved "{name}"', name=path.name))


CLASSES = (
    SHADOW_REACH_OT_show_finding,
    SHADOW_REACH_OT_toggle_slice,
    SHADOW_REACH_OT_add_play_area,
    SHADOW_REACH_OT_seal_leaks,
    SHADOW_REACH_OT_add_teleport_area,
    SHADOW_REACH_OT_save_report,
)
