"""Operators that add the objects that guides start from."""

import math

import bpy
from bpy.types import Light, Object
from mathutils import Vector

from ...scene.evaluated_scene import meter_of
from ...scene.stub_types import FullContext
from .. import selection
from .base import BaseOperator


def _add_at_cursor(context: FullContext, name: str, data: Light | None, height: float) -> Object:
    obj = bpy.data.objects.new(name, data)
    obj.location = context.scene.cursor.location + Vector((0, 0, height * meter_of(context.scene)))
    context.scene.collection.objects.link(obj)
    return obj


class SHADOW_REACH_OT_add_sun(BaseOperator):
    """Add a Sun that shines down at 45°. The selection stays as it is"""

    bl_idname = "shadow_reach.add_sun"
    bl_label = "Add Sun"

    def act(self, context: FullContext) -> None:
        sun = _add_at_cursor(context, "Sun", bpy.data.lights.new("Sun", "SUN"), 5)
        sun.rotation_euler = (math.pi / 4, 0, math.radians(-60))


class SHADOW_REACH_OT_add_controller(BaseOperator):
    """Add an arrow at hand height over the 3D cursor, to aim arcs with or start a map from"""

    bl_idname = "shadow_reach.add_controller"
    bl_label = "Add Controller"

    def act(self, context: FullContext) -> None:
        controller = _add_at_cursor(context, "Controller", None, 1.5)
        controller.empty_display_type = "SINGLE_ARROW"
        controller.empty_display_size = 0.5 * meter_of(context.scene)
        controller.show_in_front = True  # Or a click on it would pick the arc that starts there.
        controller.rotation_euler = (math.radians(-80), 0, 0)
        selection.select_only(context, [controller])


CLASSES = (SHADOW_REACH_OT_add_sun, SHADOW_REACH_OT_add_controller)
