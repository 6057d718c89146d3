"""The Reach Map panel."""

from bpy.types import Object, UILayout

from ...core.messages import Message, joined
from ...guides.lines import on_screen
from ...guides.live.state import runtime
from ...guides.live.updates import is_dragging
from ...guides.outdated import notice
from ...guides.reach import marks, tile_mesh
from ...guides.reach.kind import REACH
from ...guides.reach.settings import ReachSettings
from ...guides.reach.storage import ReachData
from ...guides.storage import data_of
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.stub_types import FullContext, Icon
from ...scene.write.objects import Color
from .. import selection
from ..language import localized
from ..operators import presets as saved_presets
from ..operators.add import SHADOW_REACH_OT_add_reach_map
from . import widgets

_LISTED_MARKS = 30


class SHADOW_REACH_PT_reach(widgets.SidebarPanel):
    bl_label = "Reach Map"

    def fill(self, layout: UILayout, context: FullContext) -> None:
        guide = selection.in_focus(context, REACH)
        widgets.add_button(layout, context, SHADOW_REACH_OT_add_reach_map, guide)
        if guide is None or not (box := widgets.guide_box(layout, context, guide, "MESH_GRID")):
            return
        group = data_of(guide).reach
        if outdated := _notice(guide, context):
            widgets.alert(box, context, outdated)
        _draw_legend(box, context, group)
        box.operator("shadow_reach.refresh", text="Refresh", icon="FILE_REFRESH")
        layout.operator("shadow_reach.show_route", icon="CURSOR")
        _draw_marks(layout, context, group, bool(outdated))
        saved_presets.draw(layout, context, group)
        widgets.settings(layout, group, ReachSettings, "reach")
        if body := widgets.section(layout, "reach", "Sources"):
            body.prop(group, "start")


def _notice(guide: Object, context: FullContext) -> str:
    """The test reads the whole level, so it is made once a change, and waits for motion to end."""
    scene = EvaluatedScene.as_drawn(context.scene, context.view_layer)
    session = runtime().session(scene)
    revision, outdated = session.notices.get(guide.session_uid, (None, ""))
    moving = is_dragging() or context.screen.is_animation_playing
    if revision is None or (revision != session.revision and not moving):
        outdated = notice(guide, REACH, scene)
        session.notices[guide.session_uid] = session.revision, outdated
    return outdated


def _draw_legend(layout: UILayout, context: FullContext, group: ReachData) -> None:
    unreachable, no_return, *bands = tile_mesh.legend(group.most_hops)
    column = layout.column(align=True)
    column.scale_y = 0.85
    for label, color in bands:
        _swatch(column, label, color)
    column.separator()
    areas = [
        (joined(["■", Message("In Reach")]), bands[-1][1], group.reachable_area),
        (joined(["▲", no_return[0]]), no_return[1], group.no_return_area),
        (joined(["◆", unreachable[0]]), unreachable[1], group.unreachable_area),
    ]
    for label, color, area in areas:
        row = _swatch(column, label, color).row()
        row.alignment = "RIGHT"
        row.label(text=widgets.length(context, area, 2), translate=False)


def _swatch(layout: UILayout, label: str, color: Color) -> UILayout:
    row = layout.row(align=True)
    row.template_node_socket(color=on_screen(color))
    row.label(text=localized(label), translate=False)
    return row


def _draw_marks(
    layout: UILayout, context: FullContext, group: ReachData, is_outdated: bool
) -> None:
    header, body = layout.panel("shadow_reach_marks")
    failed = sum(not row.passed for row in group.marks)
    title = Message("Marks: {count} Failed", count=failed) if failed else Message("Marks")
    header.label(
        text=localized(Message("Marks: Outdated") if is_outdated and group.marks else title),
        translate=False,
    )
    if body is None:
        return
    body.operator_menu_enum("shadow_reach.mark", "expect", text="Mark Selected", icon="BOOKMARKS")
    if any(mark.is_deleted for mark in marks.marks_in(context.scene)):
        body.operator("shadow_reach.clear_deleted_marks", icon="TRASH")
    failed_first = sorted(enumerate(group.marks), key=lambda pair: pair[1].passed)
    for index, row in failed_first[:_LISTED_MARKS]:
        result, column = marks.result_of(row), body.column(align=True)
        column.alert, column.active = not row.passed, not is_outdated
        icon: Icon = (
            "QUESTION" if is_outdated or result.problem else "CHECKMARK" if row.passed else "CANCEL"
        )
        name = result.name or localized(Message("Deleted"))
        widgets.operator(
            column, "shadow_reach.show_route", text=name, icon=icon, translate=False
        ).mark = index
        widgets.paragraph(column, context, marks.verdict(result))
    if (more := len(group.marks) - _LISTED_MARKS) > 0:
        widgets.paragraph(body, context, Message("And {count} more", count=more))


CLASSES = (SHADOW_REACH_PT_reach,)
