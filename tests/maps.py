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
    """Each hop must start over the last landing, and be valid as a single arc."""
    controller = link("Replay")
    controller.rotation_mode = "QUATERNION"
    for before, hop in zip([None, *route], route, strict=False):
        assert before is None or (hop.start - before.landing).xy.length < 1e-3
        controller.location = hop.start
        controller.rotation_quaternion = Vector((0, 1, 0)).rotation_difference(hop.velocity)
        arc = api.trace_arc(controller, **settings)
        assert (arc.status, arc.end[:]) == ("VALID", near(hop.end, 2e-3 * hop.velocity.length))
        # An engine's chords can bring the player down elsewhere on the tile.
        assert (arc.landing - hop.landing).length < (0.4 if settings.get("preset") else 0.03)
    bpy.data.objects.remove(controller)
