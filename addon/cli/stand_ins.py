"""Objects that flags add to a level that lacks them: a start, a hand and a Sun."""

import math
from argparse import Namespace
from collections.abc import Sequence

import bpy
from bpy.types import Light, Object
from mathutils import Vector

from ..core.errors import ShadowReachError
from ..guides.base.validation import lookup


def start(args: Namespace) -> Object:
    return _add("Start", None, args.start_at) if args.start_at else lookup(Object, args.start)


def controller(args: Namespace) -> Object:
    if bool(args.hand_at) != bool(args.hand_aim):
        raise ShadowReachError("--hand-at and --hand-aim go together. Give both, or --controller.")
    if not args.hand_at:
        return lookup(Object, args.controller)
    return _aimed(_add("Hand", None, args.hand_at), "Y", args.hand_aim, "--hand-aim")


def sun(args: Namespace) -> Object | None:
    if args.sun_aim:
        lamp = _add("Sun", bpy.data.lights.new("Sun", "SUN"), (0, 0, 0))
        return _aimed(lamp, "-Z", args.sun_aim, "--sun-aim")
    return lookup(Object, args.sun) if args.sun else None


def _add(name: str, data: Light | None, location: Sequence[float]) -> Object:
    if not all(map(math.isfinite, location)):
        raise ShadowReachError(
            "{value} is not a point. Give three finite coordinates.", value=repr(location)
        )
    obj = bpy.data.objects.new(name, data)
    obj.location = location
    assert bpy.context.scene is not None
    bpy.context.scene.collection.objects.link(obj)
    return obj


def _aimed(obj: Object, axis: str, direction: Sequence[float], flag: str) -> Object:
    length = math.hypot(*direction)
    if not 0 < length < math.inf:
        raise ShadowReachError(
            "{flag} is no direction. Give three finite numbers, not all 0.", flag=flag
        )
    own = Vector((0, 1, 0) if axis == "Y" else (0, 0, -1))
    obj.rotation_euler = own.rotation_difference(
        Vector([each / length for each in direction])
    ).to_euler()
    return obj
