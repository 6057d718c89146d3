"""Pieces of layout that the panels and the redo panel share."""

import unicodedata
from collections.abc import Container, Iterable, Iterator
from typing import Any, cast

import blf
import bpy
from bpy.types import Context, Object, Operator, Panel, UILayout

from ...core.errors import ShadowReachError
from ...core.messages import Message
from ...core.settings import Section, declared, sections
from ...guides import kinds
from ...guides.base.frames import span
from ...guides.base.kind import LiveKind
from ...guides.base.lines import on_screen
from ...guides.base.notices import notes_of, notice_of
from ...guides.formats.properties import SettingsGroup, stored_message
from ...guides.formats.reach import EXPECTATIONS, OF_LIGHT
from ...guides.formats.storage import data_of, scene_data
from ...guides.marks.scene_marks import marks_in
from ...scene import viewport_slice
from ...scene.stub_types import FullContext, Icon
from ...scene.write.materials import Color
from ..language import localized
from ..operators.base import BaseOperator
from ..selection import GUIDE


class SidebarPanel(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Shadow & Reach"

    def draw(self, context: Context) -> None:
        self.fill(cast(UILayout, self.layout), cast(FullContext, context))

    def fill(self, layout: UILayout, context: FullContext) -> None:
        raise NotImplementedError


def section(layout: UILayout, owner: str, title: str) -> UILayout | None:
    """Return the body of a closed sub-panel, or None while it is closed."""
    header, body = layout.panel(f"shadow_reach_{owner}_{title}", default_closed=True)
    header.label(text=localized(Message(title)), translate=False)
    return body


def settings(
    layout: UILayout,
    holder: SettingsGroup | Operator,
    group: type,
    owner: str,
    drawn: Container[str] = (),
) -> dict[Section, UILayout]:
    """Draw each setting, unless it is `drawn` already, in its sub-panel. Returns the open ones."""
    layout.use_property_split = True
    layout.use_property_decorate = False
    opened = {}
    for place, names in sections(group).items():
        body = section(layout, owner, place.value) if place.value else layout
        if body is None:
            continue
        column = opened[place] = body.column()
        for name in (name for name in names if name not in drawn):
            setting = declared(group)[name]
            row = column.row()
            row.active = not (setting.unused_with and getattr(holder, setting.unused_with))
            if setting.keys:
                if not isinstance(holder, Operator):
                    _material_roles(row.column(align=True), holder)
            elif setting.or_object:
                _collection_or_object(row.column(align=True), holder, name)
            elif isinstance(holder, Operator) and setting.pointer:
                row.prop_search(holder, name, bpy.data, f"{setting.pointer.__name__.lower()}s")
            else:
                row.prop(holder, name)
    return opened


def _collection_or_object(layout: UILayout, holder: SettingsGroup | Operator, name: str) -> None:
    """Blender searches one list at a time. So there is a field for each, until one is filled."""
    value = getattr(holder, name)
    is_object = isinstance(value, Object) or (
        isinstance(value, str) and value not in bpy.data.collections
    )
    if not value or not is_object:
        layout.prop_search(holder, name, bpy.data, "collections", icon="OUTLINER_COLLECTION")
    if not value or is_object:
        label: dict[str, Any] = {} if value else {"text": "Or Object"}
        layout.prop_search(holder, name, bpy.data, "objects", icon="OBJECT_DATA", **label)


def _material_roles(layout: UILayout, stored: SettingsGroup) -> None:
    layout.use_property_split = False
    layout.operator("shadow_reach.gather_colliders", icon="OUTLINER_COLLECTION")
    layout.separator()
    for index, entry in enumerate(stored.materials):
        row = layout.row(align=True)
        row.prop(entry, "key", text="")
        row.prop(entry, "role", text="")
        operator(row, "shadow_reach.edit_material_roles", text="", icon="X").remove = index
    layout.operator("shadow_reach.edit_material_roles", text="Add Material Role", icon="ADD")


def paragraph(layout: UILayout, context: FullContext, text: str, icon: Icon = "NONE") -> None:
    """A label that wraps. Blender's own would be cut short."""
    column = layout.column(align=True)
    column.scale_y = 0.85
    for line in _wrap(localized(text), _text_width(context, 62 + 28 * (icon != "NONE"))):
        column.label(text=line, icon=icon, translate=False)
        icon = "NONE" if icon == "NONE" else "BLANK1"


def shortened(context: FullContext, text: str) -> str:
    """Return as much of a text as fits a row of a list."""
    width = _text_width(context, 118)
    if blf.dimensions(0, text)[0] <= width:
        return text
    while text and blf.dimensions(0, f"{text}…")[0] > width:
        text = text[:-1]
    return f"{text}…"


def _text_width(context: FullContext, margin: float) -> float:
    """Return the sidebar's pixels, less a margin. Text is then measured in a label's size."""
    scale = context.preferences.system.ui_scale or 1
    blf.size(0, context.preferences.ui_styles[0].widget.points * scale)
    return max(context.region.width - margin * scale, 60)


def alert(layout: UILayout, context: FullContext, text: str) -> None:
    column = layout.column()
    column.alert = True
    paragraph(column, context, text, "ERROR")


def _wrap(text: str, width: float) -> Iterator[str]:
    line = ""
    for letter in text:
        line += letter
        if letter != " " and blf.dimensions(0, line)[0] > width and len(line) > 1:
            # Chinese breaks anywhere but before punctuation, and so must a long name with no space.
            cut = -2 if unicodedata.category(letter) in {"Po", "Pe", "Pf"} else -1
            at_space = " " in line and unicodedata.east_asian_width(letter) not in {"W", "F"}
            head, _, line = line.rpartition(" ") if at_space else (line[:cut], "", line[cut:])
            yield head
    yield line


def operator(layout: UILayout, name: str, **look: Any) -> Any:
    """A button, for setting its operator's properties: the stubs know nothing of those."""
    return layout.operator(name, **look)


def button(
    layout: UILayout,
    context: FullContext,
    operator: type[BaseOperator],
    hint: bool = True,
    **look: Any,
) -> Any:
    """A button, and under it the reason if it is greyed."""
    reason = operator.why_unavailable(context)
    column = layout.column()
    column.enabled = not reason
    properties = column.operator(operator.bl_idname, **look)
    if reason and hint:
        paragraph(column, context, reason)
    return properties


def add_button(
    layout: UILayout, context: FullContext, operator: type[BaseOperator], hint: bool
) -> None:
    """The hint is for getting started, so it makes way once there is a guide to show."""
    text = localized(Message("Add {guide}", guide=Message(operator.bl_label)))
    button(layout, context, operator, hint, text=text, translate=False, icon="ADD")


def key(layout: UILayout, entries: Iterable[tuple[str, Color]]) -> None:
    """A legend in one line."""
    row = layout.row(align=True)
    row.alignment = "LEFT"
    for label, color in entries:
        dot = row.row(align=True)
        dot.scale_x = 0.45
        dot.template_node_socket(color=on_screen(color))
        if label:
            row.label(text=localized(label), translate=False)


def slice_button(row: UILayout, below: UILayout, context: FullContext) -> None:
    is_sliced = viewport_slice.height_in(context.space_data) is not None
    row.operator("shadow_reach.toggle_slice", text="Slice", icon="HIDE_OFF", depress=is_sliced)
    if is_sliced:
        below.prop(scene_data(context.scene), "slice_height")


def mark_buttons(
    layout: UILayout, context: FullContext, *, of_light: bool, has_several: bool
) -> None:
    """Offer the marks that one kind of map judges. With several such maps, also for one alone."""
    own = [(item[0], item[1]) for item in EXPECTATIONS if (item[0] in OF_LIGHT) == of_light]
    column = layout.column(align=True)
    for expect, label in (*own, ("NONE", "Clear Mark")):
        row = column.row(align=True)
        text = localized(Message(label))
        operator(row, "shadow_reach.mark", text=text, translate=False).expect = expect
        if has_several and expect != "NONE":
            alone = operator(row, "shadow_reach.mark", text="This Map Only")
            alone.expect, alone.this_map_only = expect, True
    if any(mark.is_deleted or mark.lost_its_map for mark in marks_in(context.scene)):
        layout.operator("shadow_reach.clear_deleted_marks", icon="TRASH")


def readings(layout: UILayout, pairs: Iterable[tuple[Message, str]]) -> None:
    column = layout.column(align=True)
    column.scale_y = 0.85
    for name, value in pairs:
        row = column.split(factor=0.47)
        left = row.row()
        left.alignment = "RIGHT"
        left.label(text=localized(name), translate=False)
        row.label(text=value, translate=False)


def length(context: FullContext, value: float, power: int = 1) -> str:
    """Return a length, or with a power of 2 an area, in the scene's units."""
    units = context.scene.unit_settings
    if units.system == "NONE":
        return f"{value:.5g}"
    real = round(value * units.scale_length**power, 4)
    if power == 1:
        return bpy.utils.units.to_string(units.system, "LENGTH", real, precision=4)
    # Blender would give a floor in "dam²" or "sq ch".
    area, unit = (real, "m²") if units.system == "METRIC" else (real / 0.3048**2, "ft²")
    return f"{area:,.0f} {unit}" if area >= 100 else f"{area:.3g} {unit}"


def guide_box(layout: UILayout, context: FullContext, guide: Object, icon: Icon) -> UILayout | None:
    """Return a box with the guide's name and messages.

    It is None if there can be no more to show.
    """
    layout.context_pointer_set(GUIDE, guide)
    data = data_of(guide)
    box = layout.box()
    box.label(text=guide.name, icon=icon, translate=False)
    try:
        kind = kinds.require_kind(guide, kinds.ALL)
    except ShadowReachError as error:
        notice = notice_of(guide)
        if notice:
            alert(box, context, notice)
        paragraph(box, context, error.message, "LOCKED")
        return None
    if data.problem:
        alert(box, context, stored_message(data, "problem"))
    if data.baked:
        frames = span(data.frame_start, data.frame_end)
        paragraph(box, context, Message("Baked on frames {frames}.", frames=frames), "KEYFRAME_HLT")
    if isinstance(kind, LiveKind) and (notice := notice_of(guide)):
        alert(box, context, notice)
    notes = notes_of(guide)
    if notes:
        paragraph(box, context, notes, "INFO")
    return box


def live_row(layout: UILayout, group: SettingsGroup) -> None:
    row = layout.row(align=True)
    row.use_property_split = False
    row.prop(group, "live", toggle=True, icon="PLAY")
    row.operator("shadow_reach.refresh", text="Refresh", icon="FILE_REFRESH")


def frame_range(layout: UILayout, context: FullContext) -> None:
    data = scene_data(context.scene)
    column = layout.column(align=True)
    column.use_property_split = False
    column.prop(data, "use_range")
    if data.use_range:
        column.prop(data, "frame_start")
        column.prop(data, "frame_end")


def bake_section(layout: UILayout, context: FullContext, owner: str) -> UILayout | None:
    """Returns its body, or None while it is closed."""
    body = section(layout, owner, "Bake")
    if body:
        frame_range(body, context)
        with_range(body.operator("shadow_reach.bake", text="Bake", icon="KEYINGSET"), context)
    return body


def with_range(properties: Any, context: FullContext) -> Any:
    """Give a button the panel's frame range."""
    data = scene_data(context.scene)
    if data.use_range:
        properties.frame_start = data.frame_start
        properties.frame_end = data.frame_end
    return properties
