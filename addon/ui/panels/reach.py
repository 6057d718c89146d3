"""The Reach Map panel."""

from typing import Any

from bpy.types import Object

from ...guides.live import updates as live
from ...guides.reach import guide as reach_map
from ...guides.reach import marks, tile_mesh
from ...guides.storage import EXPECTATIONS, data_of
from ...scene.evaluated_scene import EvaluatedScene
from .. import selection
from ..operators import presets as saved_presets
from ..operators.add import SHADOW_REACH_OT_add_reach_map
from . import widgets

_LISTED_MARKS = 30

# For each map: the revision at which it was last tested, and whether it was outdated.
_verdicts: dict[int, tuple[int, bool]] = {}


class SHADOW_REACH_PT_reach(widgets.SidebarPanel):
    bl_label = "Reach Map"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        guide = selection.in_focus(context, "REACH")
        widgets.add_button(layout, context, SHADOW_REACH_OT_add_reach_map, guide)
        if guide is None or not (box := widgets.guide_box(layout, context, guide, "MESH_GRID")):
            return
        group = data_of(guide).reach
        if _is_outdated(guide, context):
            widgets.alert(box, context, "The level or the settings have changed. Refresh the map.")
        _draw_legend(box, context, group)
        box.operator("shadow_reach.refresh", text="Refresh", icon="FILE_REFRESH")
        layout.operator("shadow_reach.show_route", icon="CURSOR")
        _draw_marks(layout, context, group)
        saved_presets.draw(layout)
        widgets.settings(layout, group, widgets.REACH, "reach")
        if body := widgets.section(layout, "reach", "Sources"):
            body.prop(group, "start")


def _is_outdated(guide: Object, context: Any) -> bool:
    """The test reads the whole level, so it is made once a change, and waits for motion to end."""
    revision, outdated = _verdicts.get(guide.session_uid, (None, False))
    moving = live.is_dragging() or context.screen.is_animation_playing
    if revision is None or (revision != live.state.revision and not moving):
        scene = EvaluatedScene(context.scene, context.view_layer, context.view_layer.depsgraph)
        outdated = reach_map.is_outdated(guide, scene)
        _verdicts[guide.session_uid] = live.state.revision, outdated
    return outdated


def _draw_legend(layout: Any, context: Any, group: Any) -> None:
    unreachable, no_return, *bands = tile_mesh.legend(group.most_hops)
    column = layout.column(align=True)
    column.scale_y = 0.85
    for label, color in bands:
        _swatch(column, label, color)
    column.separator()
    areas = [
        ("■ In Reach", bands[-1][1], group.reachable_area),
        (f"▲ {no_return[0]}", no_return[1], group.no_return_area),
        (f"◆ {unreachable[0]}", unreachable[1], group.unreachable_area),
    ]
    for label, color, area in areas:
        row = _swatch(column, label, color).row()
        row.alignment = "RIGHT"
        row.label(text=widgets.length(context, area, 2), translate=False)


def _swatch(layout: Any, label: str, color: Any) -> Any:
    row = layout.row(align=True)
    row.template_node_socket(color=widgets.on_screen(color))
    row.label(text=label)
    return row


def _draw_marks(layout: Any, context: Any, group: Any) -> None:
    header, body = layout.panel("shadow_reach_marks")
    failed = sum(not row.passed for row in group.marks)
    header.label(text=f"Marks: {failed} Failed" if failed else "Marks")
    if body is None:
        return
    body.operator_menu_enum("shadow_reach.mark", "expect", text="Mark Selected", icon="BOOKMARKS")
    titles = {item[0]: item[1] for item in EXPECTATIONS}
    failed_first = sorted(enumerate(group.marks), key=lambda pair: pair[1].passed)
    for index, row in failed_first[:_LISTED_MARKS]:
        column = body.column(align=True)
        column.alert = not row.passed
        name, icon = (
            row.object.name if row.object else "Deleted",
            "CHECKMARK" if row.passed else "CANCEL",
        )
        column.operator(
            "shadow_reach.show_route", text=name, icon=icon, translate=False
        ).mark = index
        found = marks.describe(row.hops if row.hops >= 0 else None, row.tile >= 0)
        widgets.paragraph(column, context, f"{titles[row.expect]}: {found}")
    if (more := len(group.marks) - _LISTED_MARKS) > 0:
        body.label(text=f"And {more} more")


CLASSES = (SHADOW_REACH_PT_reach,)
