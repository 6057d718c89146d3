"""The sidebar's panels, from the top: the guides in focus, one for each job, and those for all."""

from bpy.types import UILayout

from ...core.messages import Message
from ...guides.arc.kind import ARC
from ...guides.audit.kind import REACH
from ...guides.formats.storage import KIND_ITEMS, scene_data
from ...guides.light.kind import LIGHT
from ...guides.shadow import proxy
from ...guides.shadow.kind import SHADOW
from ...scene.stub_types import FullContext
from .. import selection
from ..language import localized
from ..operators import add
from ..operators.export import SHADOW_REACH_OT_export_guides
from . import arc, light, reach, shadow, widgets

_DRAW = {
    SHADOW.name: shadow.draw,
    LIGHT.name: light.draw,
    ARC.name: arc.draw,
    REACH.name: reach.draw,
}
_LABELS = {item[0]: Message(item[1]) for item in KIND_ITEMS}


class SHADOW_REACH_PT_guide(widgets.SidebarPanel):
    """It is always there, because Blender would put a panel that comes later under the others."""

    bl_label = "Active Guide"

    def fill(self, layout: UILayout, context: FullContext) -> None:
        shown = selection.by_interest(context)
        active = selection.active(context)
        if active and (errors := proxy.errors_of(active)):
            shadow.draw_proxy(layout.box(), context, active, errors)
        elif shown:
            kind, guide = shown.pop(0)
            _DRAW[kind.name](layout.column(), context, guide)
        else:
            layout.label(text=localized(Message("None is selected.")), translate=False)
        for kind, guide in shown:
            header, body = layout.panel(f"shadow_reach_also_{kind.name}", default_closed=True)
            header.label(text=localized(_LABELS[kind.name]), translate=False)
            if body:
                _DRAW[kind.name](body, context, guide)


class SHADOW_REACH_PT_shadow_and_light(widgets.SidebarPanel):
    bl_label = "Shadow and Light"

    def fill(self, layout: UILayout, context: FullContext) -> None:
        shadow.draw_adding(layout, context)
        widgets.add_button(layout, context, add.SHADOW_REACH_OT_add_light_map, False)


class SHADOW_REACH_PT_arc_and_reach(widgets.SidebarPanel):
    bl_label = "Teleport and Reach"

    def fill(self, layout: UILayout, context: FullContext) -> None:
        guide = selection.in_focus(context, ARC)
        if guide is None and not any(obj.type == "EMPTY" for obj in selection.selected(context)):
            layout.operator("shadow_reach.add_controller", icon="EMPTY_SINGLE_ARROW")
        widgets.add_button(layout, context, add.SHADOW_REACH_OT_add_teleport_arc, False)
        is_new = guide is None and selection.in_focus(context, REACH) is None
        widgets.add_button(layout, context, add.SHADOW_REACH_OT_add_reach_map, is_new)


class SHADOW_REACH_PT_overlay(widgets.SidebarPanel):
    bl_label = "Overlay"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: UILayout, context: FullContext) -> None:
        data = scene_data(context.scene)
        layout.use_property_split = True
        layout.use_property_decorate = False
        layout.active = context.space_data.overlay.show_overlays
        column = layout.column(heading="Show", align=True)
        for name in ("show_shadows", "show_arcs", "show_arc_debug", "show_in_playback"):
            column.prop(data, name)
        layout.prop(data, "color")
        layout.prop(data, "line_width")


class SHADOW_REACH_PT_export(widgets.SidebarPanel):
    bl_label = "Export"

    def fill(self, layout: UILayout, context: FullContext) -> None:
        widgets.button(layout, context, SHADOW_REACH_OT_export_guides, icon="EXPORT")


CLASSES = (
    SHADOW_REACH_PT_guide,
    SHADOW_REACH_PT_shadow_and_light,
    SHADOW_REACH_PT_arc_and_reach,
    SHADOW_REACH_PT_export,
    SHADOW_REACH_PT_overlay,
)
