"""The Light Map panel."""

from contextlib import suppress

from bpy.types import Object, UILayout

from ...core.errors import ShadowReachError
from ...core.messages import Message
from ...guides.formats.light import LightData
from ...guides.formats.properties import stored_message
from ...guides.formats.storage import data_of
from ...guides.light import guide as light_guide
from ...guides.light import report, tile_mesh
from ...guides.light.settings import LightSettings
from ...scene.evaluated_scene import meter_of
from ...scene.stub_types import FullContext
from ..language import localized
from ..operators.light import SHADOW_REACH_OT_show_darkest_route
from . import widgets

_LISTED_MARKS = 30


def draw(layout: UILayout, context: FullContext, guide: Object) -> None:
    if not (box := widgets.guide_box(layout, context, guide, "LIGHT_POINT")):
        return
    data = data_of(guide)
    group = data.light
    if not data.problem:
        dark = Message("Dark {area}", area=widgets.length(context, group.dark_area, 2))
        lit = Message("Lit {area}", area=widgets.length(context, group.lit_area, 2))
        labels = dark, *[""] * (len(tile_mesh.LIT) - 1), lit
        widgets.key(box, zip(labels, (tile_mesh.DARK, *tile_mesh.LIT), strict=True))
    box.prop(group, "threshold")
    with suppress(ShadowReachError):  # A refresh says why a map cannot be read.
        _draw_cursor(box, context, guide)
    row = box.row(align=True)
    row.prop(group, "live", toggle=True, icon="PLAY")
    row.operator("shadow_reach.refresh", text="Refresh", icon="FILE_REFRESH")
    widgets.slice_button(row, box, context)
    _draw_marks(layout, context, group)
    widgets.settings(layout, group, LightSettings, "light")


def _draw_cursor(layout: UILayout, context: FullContext, guide: Object) -> None:
    meter = meter_of(context.scene)
    lit = light_guide.stored_floor(guide, meter)
    found = report.at_point(lit, context.scene.cursor.location[:], meter)
    widgets.paragraph(layout, context, Message("At the 3D cursor: {found}", found=found), "CURSOR")
    widgets.button(layout, context, SHADOW_REACH_OT_show_darkest_route, False, icon="TRACKING")
    if route := tile_mesh.stored_route(guide):
        whole, seen = (
            widgets.length(context, round(each, 1) * meter) for each in lit.lengths(route)
        )
        row = layout.row(align=True)
        text = Message("{length}, of which {lit} is lit", length=whole, lit=seen)
        row.label(text=localized(text), translate=False)
        row.operator("shadow_reach.clear_darkest_route", text="", icon="X")


def _draw_marks(layout: UILayout, context: FullContext, group: LightData) -> None:
    failed = sum(not row.passed for row in group.marks)
    title = Message("Marks: {count} Failed", count=failed) if failed else Message("Marks")
    header, body = layout.panel("shadow_reach_light_marks", default_closed=True)
    header.alert = bool(failed)
    header.label(text=localized(title), translate=False)
    if body is None:
        return
    has_several = len(light_guide.maps_in(context.scene)) > 1
    widgets.mark_buttons(body, context, of_light=True, has_several=has_several)
    for row in sorted(group.marks, key=lambda row: row.passed)[:_LISTED_MARKS]:
        column = body.column(align=True)
        column.alert = not row.passed
        column.label(text=row.name, translate=False, icon="CHECKMARK" if row.passed else "CANCEL")
        widgets.paragraph(column, context, stored_message(row, "outcome"))
    if (more := len(group.marks) - _LISTED_MARKS) > 0:
        widgets.paragraph(body, context, Message("And {count} more", count=more))
    body.operator("shadow_reach.save_light_report", icon="TEXT")
