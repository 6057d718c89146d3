"""The Reach Map panel."""

from bpy.types import Object, UILayout

from ...core.messages import Message, joined
from ...guides.lines import on_screen
from ...guides.live.state import runtime
from ...guides.live.updates import is_dragging
from ...guides.reach import guide as reach_guide
from ...guides.reach import marks, tile_mesh
from ...guides.reach.kind import REACH
from ...guides.reach.settings import ReachSettings
from ...guides.reach.storage import EXPECTATIONS, ReachData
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
        if _is_outdated(guide, context):
            widgets.alert(
                box, context, Message("The level or the settings have changed. Refresh the map.")
            )
        _draw_legend(box, context, group)
        box.operator("shadow_reach.refresh", text="Refresh", icon="FILE_REFRESH")
        layout.operator("shadow_reach.show_route", icon="CURSOR")
        _draw_marks(layout, context, group)
        saved_presets.draw(layout)
        widgets.settings(layout, group, ReachSettings, "reach")
        if body := widgets.section(layout, "reach", "Sources"):
            body.prop(group, "start")


def _is_outdated(guide: Object, context: FullContext) -> bool:
    """The test reads the whole level, so it is made once a change, and waits for motion to end."""
    assert context.view_layer.depsgraph is not None
    scene = EvaluatedScene(context.scene, context.view_layer, context.view_layer.depsgraph)
    session = runtime().session(scene)
    revision, outdated = session.outdated.get(guide.session_uid, (None, False))
    moving = is_dragging() or context.screen.is_animation_playing
    if revision is None or (revision != session.revision and not moving):
        outdated = reach_guide.is_outdated(guide, scene)
        session.outdated[guide.session_uid] = session.revision, outdated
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


def _draw_marks(layout: UILayout, context: FullContext, group: ReachData) -> None:
    header, body = layout.panel("shadow_reach_marks")
    failed = sum(not row.passed for row in group.marks)
    title = Message("Marks: {count} Failed", count=failed) if failed else Message("Marks")
    header.label(text=localized(title), translate=False)
    if body is None:
        return
    body.operator_menu_enum("shadow_reach.mark", "expect", text="Mark Selected", icon="BOOKMARKS")
    titles = {item[0]: item[1] for item in EXPECTATIONS}
    failed_first = sorted(enumerate(group.marks), key=lambda pair: pair[1].passed)
    for index, row in failed_first[:_LISTED_MARKS]:
        column = body.column(align=True)
        column.alert = not row.passed
        name = row.object.name if row.object else localized(Message("Deleted"))
        icon: Icon = "CHECKMARK" if row.passed else "CANCEL"
        widgets.operator(
            column, "shadow_reach.show_route", text=name, icon=icon, translate=False
        ).mark = index
        found = marks.describe(row.hops if row.hops >= 0 else None, row.tile >= 0)
        widgets.paragraph(column, context, joined([Message(titles[row.expect]), found], ": "))
    if (more := len(group.marks) - _LISTED_MARKS) > 0:
        widgets.paragraph(body, context, Message("And {count} more", count=more))


CLASSES = (SHADOW_REACH_PT_reach,)
