"""Makes a click on a tile choose its finding."""

from typing import Any, cast

import bpy
from bpy.types import Context, Event, KeyMap, Object
from bpy_extras import view3d_utils

from ..guides.formats.storage import data_of
from ..guides.reach.tile_mesh import stored_findings
from ..scene import viewport_slice
from ..scene.stub_types import FullContext, Outcome
from . import selection
from .operators.audit import OnMap


class SHADOW_REACH_OT_pick_finding(OnMap):
    """Choose the finding of the tile under the mouse"""

    bl_idname = "shadow_reach.pick_finding"
    bl_label = "Pick Finding"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Context, event: Event) -> Outcome:
        full = cast(FullContext, context)
        guide = self.targets(full)
        mouse = event.mouse_region_x, event.mouse_region_y
        row = _row_under(full, guide, mouse)
        if row is None:
            return {"PASS_THROUGH"}
        # Blender's own pick knows best whether something hides the tile.
        operators: Any = bpy.ops
        operators.view3d.select(location=mouse, deselect_all=True)
        if selection.active(full) == guide and guide.select_get():
            guide.select_set(False)  # An outline around every tile would drown the colors.
            operators.shadow_reach.show_finding("INVOKE_DEFAULT", True, index=row, keeps_view=True)
        return {"FINISHED"}


def _row_under(context: FullContext, guide: Object, mouse: tuple[int, int]) -> int | None:
    """Return the row of the finding whose tile is the first on the line of sight, if it has one."""
    region, view = context.region, context.region_data
    if region is None or view is None or not guide.visible_get():
        return None
    eye = view3d_utils.region_2d_to_origin_3d(region, view, mouse)
    way = view3d_utils.region_2d_to_vector_3d(region, view, mouse)
    cut = viewport_slice.height_in(context.space_data)
    if cut is not None and eye.z > cut and way.z < 0:
        eye = eye + way * (cut - eye.z) / way.z
    is_hit, _, _, face = guide.ray_cast(eye, way)
    numbers = stored_findings(guide) if is_hit else ()
    if not 0 <= face < len(numbers) or not numbers[face]:
        return None
    rows = [row.number for row in data_of(guide).reach.findings]
    return rows.index(numbers[face]) if numbers[face] in rows else None


CLASSES = (SHADOW_REACH_OT_pick_finding,)


def register() -> None:
    if keymap := _keymap():
        keymap.keymap_items.new(SHADOW_REACH_OT_pick_finding.bl_idname, "LEFTMOUSE", "CLICK")


def unregister() -> None:
    if keymap := _keymap():
        for item in list(keymap.keymap_items):
            if item.idname == SHADOW_REACH_OT_pick_finding.bl_idname:
                keymap.keymap_items.remove(item)


def _keymap() -> KeyMap | None:
    manager = bpy.context.window_manager
    config = manager.keyconfigs.addon if manager and not bpy.app.background else None
    return config.keymaps.new(name="Object Mode") if config else None
