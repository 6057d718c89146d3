"""The Reach Map panel."""

from bpy.types import Object, UILayout

from ...core.messages import Message, joined
from ...core.settings import Section
from ...guides.audit import marks
from ...guides.audit.kind import REACH
from ...guides.audit.verdict import playtested
from ...guides.base.lines import on_screen
from ...guides.base.session import runtime
from ...guides.formats.reach import ReachData
from ...guides.formats.storage import data_of
from ...guides.live.updates import is_dragging
from ...guides.outdated import notice
from ...guides.reach import tile_mesh
from ...guides.reach.guide import maps_in
from ...guides.reach.settings import ReachSettings
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.stub_types import FullContext, Icon
from ...scene.write.materials import Color
from ..language import localized
from ..operators import presets as saved_presets
from . import findings, widgets

_LISTED_MARKS = 30


def draw(layout: UILayout, context: FullContext, guide: Object) -> None:
    if not (box := widgets.guide_box(layout, context, guide, "MESH_GRID")):
        return
    group = data_of(guide).reach
    outdated = _notice(guide, context)
    if outdated:
        widgets.alert(box, context, outdated)
    box.prop(group, "preset")
    findings.draw(box, context, guide, bool(outdated))
    _draw_key(box, group)
    row = box.row(align=True)
    row.operator("shadow_reach.refresh", text="Refresh", icon="FILE_REFRESH")
    widgets.slice_button(row, box, context)
    box.operator("shadow_reach.why_not", icon="CURSOR")
    findings.draw_cause(box, context, group.at_cursor, at_cursor=True)
    findings.draw_decisions(layout, context, guide)
    body = widgets.section(layout, "reach", "Hand Over")
    if body:
        body.operator("shadow_reach.save_report", icon="TEXT")
        body.operator("shadow_reach.add_teleport_area", icon="MESH_PLANE")
    body = widgets.section(layout, "reach", "Tiles")
    if body:
        _draw_legend(body, context, group)
        if group.aims_tested:
            widgets.paragraph(body, context, playtested(group.aims_tested))
        body.operator("shadow_reach.show_route", icon="CURSOR")
    _draw_marks(layout, context, group, bool(outdated))
    saved_presets.draw(layout, context, group)
    body = widgets.settings(layout, group, ReachSettings, "reach", ["preset"]).get(Section.PLAYER)
    if body:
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


def _draw_key(layout: UILayout, group: ReachData) -> None:
    """The legend in one line."""
    unreachable, trap, leak, *bands = (color for _, color in tile_mesh.legend(group.most_hops))
    labels = Message("Leak"), Message("Trap"), Message("In"), Message("Out")
    widgets.key(layout, zip(labels, (leak, trap, bands[-1], unreachable), strict=True))


def _draw_legend(layout: UILayout, context: FullContext, group: ReachData) -> None:
    unreachable, no_return, leak, *bands = tile_mesh.legend(group.most_hops)
    column = layout.column(align=True)
    leaked = sum(row.area for row in group.findings if row.kind == "LEAK")
    for switch, shape, (label, color), area in (
        ("show_in_reach", "■", (Message("In Reach"), bands[-1][1]), group.reachable_area),
        ("show_leaks", "✖", leak, leaked),
        ("show_no_return", "▲", no_return, group.no_return_area),
        ("show_unreachable", "◆", unreachable, group.unreachable_area),
    ):
        row = _swatch(column, joined([shape, label]), color)
        row.prop(group, switch, text="")
        right = column.row()
        right.alignment = "RIGHT"
        right.scale_y = 0.7
        right.label(text=widgets.length(context, area, 2), translate=False)
    column = layout.column(align=True)
    column.scale_y = 0.85
    for label, color in bands:
        _swatch(column, label, color)


def _swatch(layout: UILayout, label: str, color: Color) -> UILayout:
    row = layout.row(align=True)
    row.template_node_socket(color=on_screen(color))
    row.label(text=localized(label), translate=False)
    return row


def _draw_marks(
    layout: UILayout, context: FullContext, group: ReachData, is_outdated: bool
) -> None:
    header, body = layout.panel("shadow_reach_marks", default_closed=True)
    failed = sum(not row.passed for row in group.marks)
    title = Message("Marks: {count} Failed", count=failed) if failed else Message("Marks")
    header.label(
        text=localized(Message("Marks: Outdated") if is_outdated and group.marks else title),
        translate=False,
    )
    if body is None:
        return
    widgets.mark_buttons(body, context, of_light=False, has_several=len(maps_in(context.scene)) > 1)
    failed_first = sorted(enumerate(group.marks), key=lambda pair: pair[1].passed)
    for index, row in failed_first[:_LISTED_MARKS]:
        result = marks.result_of(row)
        column = body.column(align=True)
        column.alert = not row.passed
        column.active = not is_outdated
        icon: Icon = (
            "QUESTION" if is_outdated or result.problem else "CHECKMARK" if row.passed else "CANCEL"
        )
        name = result.name or localized(Message("Deleted"))
        widgets.operator(
            column, "shadow_reach.show_route", text=name, icon=icon, translate=False
        ).mark = index
        widgets.paragraph(column, context, marks.expected_and_found(result))
    more = len(group.marks) - _LISTED_MARKS
    if more > 0:
        widgets.paragraph(body, context, Message("And {count} more", count=more))
