"""The Teleport Arc panel."""

import math

from bpy.types import UILayout

from ...core.messages import Message
from ...core.settings import Section
from ...guides.arc.kind import ARC
from ...guides.arc.settings import ArcSettings
from ...guides.formats.arc import ArcData
from ...guides.formats.properties import stored_message
from ...guides.formats.storage import data_of
from ...scene.stub_types import FullContext
from .. import selection
from ..language import localized
from ..operators import presets as saved_presets
from ..operators.add import SHADOW_REACH_OT_add_teleport_arc
from ..operators.surfaces import draw_ignore
from . import widgets


class SHADOW_REACH_PT_arc(widgets.SidebarPanel):
    bl_label = "Teleport Arc"

    def fill(self, layout: UILayout, context: FullContext) -> None:
        guide = selection.in_focus(context, ARC)
        if guide is None and not any(obj.type == "EMPTY" for obj in selection.selected(context)):
            layout.operator("shadow_reach.add_controller", icon="EMPTY_SINGLE_ARROW")
        widgets.add_button(layout, context, SHADOW_REACH_OT_add_teleport_arc, guide)
        if guide is None or not (box := widgets.guide_box(layout, context, guide, "SPHERECURVE")):
            return
        data = data_of(guide)
        if not data.problem and not data.baked:
            _draw_verdict(box, context, data.arc)
        widgets.live_row(box, data.arc)
        saved_presets.draw(layout, context, data.arc)
        body = widgets.settings(layout, data.arc, ArcSettings, "arc").get(Section.PLAYER)
        if body:
            body.prop(data.arc, "controller")
        widgets.bake_section(layout, context, "arc")


def _draw_verdict(layout: UILayout, context: FullContext, group: ArcData) -> None:
    valid = group.status == "VALID"
    row = layout.row()
    row.alert = not valid
    title = localized(Message(group.status.replace("_", " ").title()))
    row.label(text=title, translate=False, icon="CHECKMARK" if valid else "CANCEL")
    widgets.paragraph(layout, context, stored_message(group, "reason"))
    draw_ignore(layout, group.clutter)
    readings = [
        (Message("Distance"), widgets.length(context, group.distance)),
        (Message("Rise"), widgets.length(context, group.rise)),
        (Message("Time"), f"{group.time:.2f} s"),
    ]
    if group.status not in {"NO_HIT", "BLOCKED"}:
        readings.append((Message("Slope"), f"{math.degrees(group.slope):.1f}°"))
    widgets.readings(layout, readings)


CLASSES = (SHADOW_REACH_PT_arc,)
