"""Starts maps, and replays their routes."""

import bpy
from mathutils import Vector

from scenes import (
    api,
    link,
    near,
)


def start(x=0.2, y=0.2, z=0):
    return link("Start", location=(x, y, z))


def replay(route, **settings):
    """Each hop must land as a single arc does, and start within reach of the last landing."""
    meter = 1 / bpy.context.scene.unit_settings.scale_length
    controller = link("Replay")
    controller.rotation_mode = "QUATERNION"
    for before, hop in zip([None, *route], route, strict=False):
        if before is not None:
            # A step to the tile's point, another to an edge, and the arm.
            assert (hop.start - before.landing).xy.length < 1.6 * meter
        controller.location = hop.start
        controller.rotation_quaternion = Vector((0, 1, 0)).rotation_difference(hop.velocity)
        arc = api.trace_arc(controller, **settings)
        assert arc.status == "VALID", arc.reason
        assert (*arc.end, *arc.landing) == near((*hop.end, *hop.landing), 2e-3 * meter)
    bpy.data.objects.remove(controller)
