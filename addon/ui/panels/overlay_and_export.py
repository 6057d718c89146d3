"""The panels that serve all guides: overlay and export."""

from bpy.types import UILayout

from ...core.messages import Message
from ...guides.formats.storage import scene_data
from ...scene.stub_types import FullContext
from ..language import localized
from ..operators.export import SHADOW_REACH_OT_export_guides
from ..operators.shadow import SHADOW_REACH_OT_add_shadow_proxy
from . import widgets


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
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: UILayout, context: FullContext) -> None:
        widgets.button(layout, context, SHADOW_REACH_OT_export_guides, icon="EXPORT")
        text = localized(Message("Add {guide}", guide=Message("Shadow Proxy")))
        look = {"text": text, "translate": False, "icon": "OUTLINER_OB_POINTCLOUD"}
        widgets.button(layout, context, SHADOW_REACH_OT_add_shadow_proxy, False, **look)


CLASSES = (SHADOW_REACH_PT_overlay, SHADOW_REACH_PT_export)
