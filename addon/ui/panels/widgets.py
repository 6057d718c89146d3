"""Pieces of layout that the panels and the redo panel share."""

from collections.abc import Iterable, Iterator
from typing import Any

import blf
import bpy
from bpy.types import Context, Object, Panel

from ...core.errors import ShadowReachError
from ...guides.declaration import declared
from ...guides.frames import span
from ...guides.objects import checked
from ...guides.settings import ReachSettings, ShadowSettings
from ...guides.storage import data_of, scene_data
from ..operators.base import BaseOperator
from ..selection import GUIDE

# Settings by sub-panel. Those under no title are the frequent ones, and are always in view.
Sections = dict[str, tuple[str, ...]]
_FLIGHT = ("speed", "gravity", "max_time", "time_limit", "max_pitch")
_PLAYER = ("max_slope", "player_height", "player_radius", "step_height")
SHADOW: Sections = {
    "": ("shape", "fit"),
    "Size": ("source", "thickness", "margin", "max_length"),
    "Ground": ("ground", "ground_height"),
}
ARC: Sections = {
    "": ("preset", "forward"),
    "Flight": (*_FLIGHT, "resolution"),
    "Player": (*_PLAYER, "head"),
    "Surfaces": ("allowed", "ignore"),
}
REACH: Sections = {
    "": ("preset", "tile_size"),
    "Limits": ("region", "max_hops"),
    "Flight": (*_FLIGHT, "hand_height"),
    "Player": _PLAYER,
    "Surfaces": ("allowed", "ignore"),
}


class SidebarPanel(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Shadow & Reach"


def section(layout: Any, owner: str, title: str) -> Any:
    """The body of a closed sub-panel, or None while it is closed."""
    header, body = layout.panel(f"shadow_reach_{owner}_{title}", default_closed=True)
    header.label(text=title)
    return body


def settings(layout: Any, holder: Any, sections: Sections, owner: str) -> None:
    """`holder` is a guide's property group or an operator."""
    known = declared(ShadowSettings) | declared(ReachSettings)
    layout.use_property_split, layout.use_property_decorate = True, False
    for title, names in sections.items():
        if (body := section(layout, owner, title) if title else layout) is None:
            continue
        column = body.column()
        for name in names:
            row = column.row()
            row.active = not (name == "ground_height" and holder.ground)
            if isinstance(holder, bpy.types.Operator) and (kind := known[name].pointer):
                row.prop_search(holder, name, bpy.data, f"{kind.__name__.lower()}s")
            else:
                row.prop(holder, name)


def paragraph(layout: Any, context: Any, text: str, icon: str = "NONE") -> None:
    """A label that wraps. Blender's own would be cut short."""
    scale = context.preferences.system.ui_scale or 1
    margin = 62 + 28 * (icon != "NONE")
    blf.size(0, context.preferences.ui_styles[0].widget.points * scale)
    column = layout.column(align=True)
    column.scale_y = 0.85
    for line in _wrap(text, max(context.region.width - margin * scale, 60)):
        column.label(text=line, icon=icon, translate=False)
        icon = "NONE" if icon == "NONE" else "BLANK1"


def alert(layout: Any, context: Context, text: str) -> None:
    column = layout.column()
    column.alert = True
    paragraph(column, context, text, "ERROR")


def on_screen(color: Iterable[float]) -> list[float]:
    """A material's color, for the interface and the overlay, which take display values."""
    return [max(channel, 0) ** (1 / 2.2) for channel in color]


def _wrap(text: str, width: float) -> Iterator[str]:
    line = ""
    for letter in text:
        line += letter
        if letter != " " and blf.dimensions(0, line)[0] > width and len(line) > 1:
            # Chinese has no spaces, and a long name may have none.
            head, _, line = line.rpartition(" ") if " " in line else (line[:-1], "", letter)
            yield head
    yield line


def button(
    layout: Any, context: Context, operator: type[BaseOperator], hint: bool = True, **look: str
) -> Any:
    """A button, and under it the reason if it is greyed."""
    reason, column = operator.obstacle(context), layout.column()
    column.enabled = not reason
    properties = column.operator(operator.bl_idname, **look)
    if reason and hint:
        paragraph(column, context, reason)
    return properties


def add_button(
    layout: Any, context: Context, operator: type[BaseOperator], guide: Object | None
) -> None:
    """The hint is for getting started, so it makes way once there is a guide to show."""
    button(layout, context, operator, guide is None, text=f"Add {operator.bl_label}", icon="ADD")


def readings(layout: Any, pairs: Iterable[tuple[str, str]]) -> None:
    column = layout.column(align=True)
    column.scale_y = 0.85
    for name, value in pairs:
        row = column.split(factor=0.4)
        left = row.row()
        left.alignment = "RIGHT"
        left.label(text=name)
        row.label(text=value, translate=False)


def length(context: Any, value: float, power: int = 1) -> str:
    """A length, or with a power of 2 an area, in the scene's units."""
    units = context.scene.unit_settings
    if units.system == "NONE":
        return f"{value:.5g}"
    real = round(value * units.scale_length**power, 4)
    if power == 1:
        return bpy.utils.units.to_string(units.system, "LENGTH", real, precision=4)
    # Blender would give a floor in "dam²" or "sq ch".
    area, unit = (real, "m²") if units.system == "METRIC" else (real / 0.3048**2, "ft²")
    return f"{area:,.0f} {unit}" if area >= 100 else f"{area:.3g} {unit}"


def guide_box(layout: Any, context: Context, guide: Object, icon: str) -> Any:
    """A box with the guide's name and messages. None if there can be no more to show."""
    layout.context_pointer_set(GUIDE, guide)
    data, box = data_of(guide), layout.box()
    box.label(text=guide.name, icon=icon, translate=False)
    try:
        checked(guide)
    except ShadowReachError as error:
        paragraph(box, context, str(error), "LOCKED")
        return None
    if data.problem:
        alert(box, context, data.problem)
    if data.baked:
        paragraph(
            box,
            context,
            f"Baked on frames {span(data.frame_start, data.frame_end)}.",
            "KEYFRAME_HLT",
        )
    if data.warning:
        paragraph(box, context, data.warning, "INFO")
    return box


def live_row(layout: Any, group: Any) -> None:
    row = layout.row(align=True)
    row.use_property_split = False
    row.prop(group, "live", toggle=True, icon="PLAY")
    row.operator("shadow_reach.refresh", text="Refresh", icon="FILE_REFRESH")


def frame_range(layout: Any, context: Any) -> None:
    data = scene_data(context.scene)
    column = layout.column(align=True)
    column.use_property_split = False
    column.prop(data, "use_range")
    if data.use_range:
        column.prop(data, "frame_start")
        column.prop(data, "frame_end")


def bake_section(layout: Any, context: Context, owner: str) -> Any:
    """Returns its body, or None while it is closed."""
    if body := section(layout, owner, "Bake"):
        frame_range(body, context)
        with_range(body.operator("shadow_reach.bake", text="Bake", icon="KEYINGSET"), context)
    return body


def with_range(properties: Any, context: Any) -> Any:
    """Give a button the panel's frame range."""
    if (data := scene_data(context.scene)).use_range:
        properties.frame_start, properties.frame_end = data.frame_start, data.frame_end
    return properties
