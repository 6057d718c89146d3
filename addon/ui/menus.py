"""Menu entries. F3 finds only the operators that sit in a menu."""

from typing import cast

import bpy
from bpy.types import Context, Menu, UILayout

from ..core.messages import CONTEXT
from .panels import widgets


class SHADOW_REACH_MT_add(Menu):
    bl_label = "Shadow & Reach"

    def draw(self, context: Context | None) -> None:
        layout = cast(UILayout, self.layout)
        layout.operator_context = "INVOKE_REGION_WIN"
        layout.operator("shadow_reach.add_shadow_bounds", icon="MESH_CUBE")
        layout.operator("shadow_reach.add_swept_bounds", icon="FULLSCREEN_ENTER")
        layout.operator("shadow_reach.add_shadow_proxy", icon="OUTLINER_OB_POINTCLOUD")
        layout.operator("shadow_reach.add_light_map", icon="LIGHT_POINT")
        layout.operator("shadow_reach.add_sun", icon="LIGHT_SUN")
        layout.separator()
        layout.operator("shadow_reach.add_teleport_arc", icon="SPHERECURVE")
        layout.operator("shadow_reach.add_reach_map", icon="MESH_GRID")
        layout.operator("shadow_reach.add_controller", icon="EMPTY_SINGLE_ARROW")


class SHADOW_REACH_MT_bulk(Menu):
    bl_label = "Some Findings"
    bl_translation_context = CONTEXT

    def draw(self, context: Context | None) -> None:
        layout = cast(UILayout, self.layout)
        layout.operator_context = "INVOKE_REGION_WIN"
        widgets.operator(
            layout, "shadow_reach.accept", text="Accept on Selected"
        ).on_selected = True
        widgets.operator(
            layout, "shadow_reach.accept", text="Accept Above Height..."
        ).use_height = True
        widgets.operator(
            layout, "shadow_reach.seal_leaks", text="Seal on Selected"
        ).on_selected = True
        widgets.operator(
            layout, "shadow_reach.seal_leaks", text="Seal Above Height..."
        ).use_height = True


class SHADOW_REACH_MT_object(Menu):
    bl_label = "Shadow & Reach"

    def draw(self, context: Context | None) -> None:
        layout = cast(UILayout, self.layout)
        layout.operator_context = "INVOKE_REGION_WIN"
        for name in ("refresh", "bake", "find_contacts", "add_contact_markers", "export_guides"):
            layout.operator(f"shadow_reach.{name}")
        layout.separator()
        layout.operator("shadow_reach.use_floor_height")
        layout.operator("shadow_reach.ignore_shade")
        layout.operator("shadow_reach.gather_colliders")
        layout.separator()
        layout.operator_enum("shadow_reach.mark", "expect")
        layout.operator("shadow_reach.clear_deleted_marks")
        layout.operator("shadow_reach.show_route")
        layout.separator()
        for name in ("why_not", "show_finding", "toggle_slice", "add_play_area", "apply_fix"):
            layout.operator(f"shadow_reach.{name}")
        widgets.operator(layout, "shadow_reach.accept", text="Accept Finding").chosen_only = True
        widgets.operator(layout, "shadow_reach.seal_leaks", text="Seal Finding").chosen_only = True
        for name in ("accept", "seal_leaks", "take_back", "remove_seals"):
            layout.operator(f"shadow_reach.{name}")
        layout.menu("SHADOW_REACH_MT_bulk")
        layout.separator()
        layout.operator("shadow_reach.add_teleport_area")
        layout.operator("shadow_reach.save_report")
        layout.separator()
        for name in ("show_darkest_route", "clear_darkest_route", "save_light_report"):
            layout.operator(f"shadow_reach.{name}")


def _in_add_menu(menu: Menu, _context: Context) -> None:
    layout = cast(UILayout, menu.layout)
    layout.separator()
    layout.menu("SHADOW_REACH_MT_add", icon="LIGHT_SUN")


def _in_object_menu(menu: Menu, _context: Context) -> None:
    layout = cast(UILayout, menu.layout)
    layout.separator()
    layout.menu("SHADOW_REACH_MT_object")


_ENTRIES = {"VIEW3D_MT_add": _in_add_menu, "VIEW3D_MT_object": _in_object_menu}

CLASSES = (SHADOW_REACH_MT_add, SHADOW_REACH_MT_bulk, SHADOW_REACH_MT_object)


def register() -> None:
    for menu, entry in _ENTRIES.items():
        getattr(bpy.types, menu).append(entry)


def unregister() -> None:
    for menu, entry in _ENTRIES.items():
        getattr(bpy.types, menu).remove(entry)
