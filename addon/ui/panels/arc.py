"""The Teleport Arc panel."""

import math

from bpy.types import Object, UILayout

from ...core.messages import Message
from ...core.settings import Section
from ...guides.arc.settings import ArcSettings
from ...guides.formats.arc import ArcData
from ...guides.formats.properties import stored_message
from ...guides.formats.storage import data_of
from ...scene.stub_types import FullContext
from ..language import localized
from ..operators import presets as saved_presets
from ..operators.surfaces import draw_ignore
from . import widgets


def draw(layout: UILayout, context: FullContext, guide: Object) -> None:
    if not (box := widgets.guide_box(layout, context, guide, "SPHERECURVE")):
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
