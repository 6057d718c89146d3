"""A judge of reach maps that shares no code with their search.

It knows only single arcs and Blender's own rays. From the start it hops at random, each time from
a place where an arc has really landed, with the hand anywhere that an arm could put it. With the
setting `walk` it also strolls, and walks off ledges.
"""

import math
import random
from typing import Any

import bpy
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from . import shapes, stage

_HAND_HEIGHT = 1.5
_ARM = 0.6
_STRIDE = 0.1
_STEP = 0.28  # The body is a little clumsier than the default one, so it gets nowhere by a hair.
_RADIUS = 0.3
_BODY = (0.65, 0.95, 1.25, 1.55)  # The heights of the balls that it is made of.
_FLAT = math.cos(math.radians(28))
_UP = Vector((0, 0, 1))
_GREY = (0.5, 0.5, 0.5)


def landings(
    api: Any, start: stage.Triple, aims: int, seed: int, farthest: float = math.inf, **settings: Any
) -> list[Vector]:
    """Return where so many random aims land validly, on a floor of the level, or strolls end.

    The player keeps within `farthest` of the start, along each axis.
    """
    dice = random.Random(seed)
    level = _tree_of_level()
    hand = stage.add("Random Hand")
    hand.rotation_mode = "QUATERNION"
    head = stage.add("Random Head")
    knows_feet = "max_rise" in settings or "max_drop" in settings  # The head is over them.
    found: list[Vector] = []
    # One place in each cube of a meter, or the player would stay where most landings are.
    places = [Vector(start)]
    visited = set()
    walks = settings.pop("walk", False)
    for _ in range(aims):
        feet = dice.choice(places[-dice.choice([5, 50, len(places)]) :])
        end = None
        if walks and dice.random() < 0.5:
            end = _stroll(level, feet, _any_way(dice, 0).xy.normalized(), dice.randrange(5, 60))
        else:
            chest = _toward(level, feet + 0.4 * _UP, (_HAND_HEIGHT - 0.4) * _UP)
            arm = _any_way(dice, -90) * _ARM * dice.random() ** (1 / 3)
            hand.location = _toward(level, chest, arm)
            hand.rotation_quaternion = Vector((0, 1, 0)).rotation_difference(_any_way(dice, -45))
            head.location = chest
            arc = api.trace_arc(hand, head=head if knows_feet else None, **settings)
            if arc.landing is not None and arc.hit_object and arc.normal.z > 0.1:
                end = arc.landing
        if end is not None and np.abs((end - places[0])[:]).max() < farthest:
            found.append(end)
            cube = end.to_tuple(0)
            if cube not in visited:
                visited.add(cube)
                places.append(end)
    bpy.data.batch_remove([hand, head])
    return found


def random_level(seed: int) -> None:
    """Build slabs with gaps between them, and boxes, ramps and ridges. The origin is clear."""
    dice = random.Random(seed)
    stage.block("Home", (-5, -5, -1), (5, 5, 0), _GREY)
    for _ in range(5):
        far = stage.block("Slab", (-3, -3, -1), (3, 3, 0), _GREY)
        far.location = _any_way(dice, 0).xy.to_3d().normalized() * dice.uniform(9, 24)
        far.location.z = dice.uniform(-4, 8)
    for _ in range(25):
        length, width = dice.uniform(0.1, 2), dice.uniform(0.1, 2)
        height = dice.choice([0.2, 1, 3, 7]) * dice.uniform(0.5, 1.2)
        top = dice.choice([(-length, length), (length, length), (0, 0)])  # A box, a ramp, a ridge.
        side = [(-length, 0), (length, 0), (top[1], height), (top[0], height)]
        points = [(x, y, z) for y in (-width, width) for x, z in side]
        faces = [
            (0, 1, 2, 3),
            (7, 6, 5, 4),
            *((n, n + 4, (n + 1) % 4 + 4, (n + 1) % 4) for n in range(4)),
        ]
        thing = shapes.mesh("Thing", points, faces)
        thing.location = _any_way(dice, 0).xy.to_3d().normalized() * dice.uniform(3.5, 16)
        thing.rotation_euler.z = dice.uniform(0, math.pi)


def _any_way(dice: random.Random, lowest: float) -> Vector:
    pitch = math.radians(dice.uniform(lowest, 88))
    heading = dice.uniform(0, 2 * math.pi)
    level = math.cos(pitch)
    return Vector((level * math.cos(heading), level * math.sin(heading), math.sin(pitch)))


def _stroll(level: BVHTree, feet: Vector, heading: Vector, strides: int) -> Vector | None:
    """Return the last level ground of a straight walk, or None if it gets nowhere."""

    def fits(point: Vector) -> bool:
        return all(level.find_nearest(point + z * _UP, _RADIUS)[0] is None for z in _BODY)

    end = None
    air = 0.0  # How far the feet are past an edge.
    for _ in range(strides if fits(feet) else 0):
        feet = feet + heading.to_3d() * _STRIDE
        ground, normal, _, _ = level.ray_cast(feet + _STEP * _UP, -_UP)
        if ground is None or normal is None or normal.z < _FLAT or not fits(feet):
            break
        drop = feet.z - ground.z
        air = air + _STRIDE if drop > _STEP else 0.0
        if 0 < air <= _RADIUS:
            continue
        if not all(fits(ground + n * _STRIDE * _UP) for n in range(int(drop / _STRIDE) + 1)):
            break
        end = feet = ground
    return end


def _toward(level: BVHTree, start: Vector, step: Vector) -> Vector:
    """Return the end of a step, or a point just short of what is in its way."""
    distance = level.ray_cast(start, step, step.length + 0.03)[3]
    length = step.length if distance is None else max(distance - 0.03, 0)
    return start + step.normalized() * length


def _tree_of_level() -> BVHTree:
    corners = []
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        obj: Any = instance.object
        is_seal = "Seals" in obj.name
        if obj.type == "MESH" and (is_seal or not obj.hide_render):
            matrix = instance.matrix_world
            points = [matrix @ vertex.co for vertex in obj.data.vertices]
            corners += [points[n] for face in obj.data.loop_triangles for n in face.vertices]
    return BVHTree.FromPolygons(corners, np.arange(len(corners)).reshape(-1, 3).tolist())
