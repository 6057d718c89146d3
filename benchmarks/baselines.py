"""What a scripter would write."""

import math
from typing import Any

import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree
from mathutils.geometry import convex_hull_2d

from .harness import context

_CHORD_SECONDS = 0.06


def shadow_points(obj: Any, sun: Any, *, cut: bool = False) -> list[tuple[float, float]]:
    evaluated = obj.evaluated_get(context.evaluated_depsgraph_get())
    matrix = evaluated.matrix_world
    light = -sun.matrix_world.col[2].xyz
    world = []
    thrown = []
    for vertex in evaluated.data.vertices:
        point = matrix @ vertex.co
        if cut:
            world.append(point)
        if point.z >= 0:
            landed = point - light * (point.z / light.z)
            thrown.append((landed.x, landed.y))
    for edge in evaluated.data.edges if cut else ():
        first, second = edge.vertices
        a = world[first]
        b = world[second]
        if a.z * b.z < 0:
            crossing = a.lerp(b, a.z / (a.z - b.z))
            thrown.append((crossing.x, crossing.y))
    return thrown


def extent(points: list[tuple[float, float]]) -> tuple[float, float]:
    xs = [x for x, _ in points]
    ys = [y for _, y in points]
    return max(xs) - min(xs), max(ys) - min(ys)


def hull(points: list[tuple[float, float]]) -> list[tuple[float, float]]:
    return [points[index] for index in convex_hull_2d(points)]


def hull_of_instances(sun: Any) -> list[tuple[float, float]]:
    """Each instance is thrown in numpy and given a hull of its own."""
    light = -np.array(sun.matrix_world.col[2].xyz)
    corners = []
    for item in context.evaluated_depsgraph_get().object_instances:
        if item.is_instance:
            points = np.empty((len(item.object.data.vertices), 3), np.float32)
            item.object.data.vertices.foreach_get("co", points.ravel())
            matrix = np.array(item.matrix_world)
            world = points @ matrix[:3, :3].T + matrix[:3, 3]
            lit = world[world[:, 2] >= 0]
            corners += hull((lit - lit[:, 2:] / light[2] * light)[:, :2].tolist())
    return hull(corners)


def tree_of(objects: list[Any]) -> BVHTree:
    points: list[Vector] = []
    faces = []
    for obj in objects:
        evaluated = obj.evaluated_get(context.evaluated_depsgraph_get())
        faces += [[len(points) + n for n in face.vertices] for face in evaluated.data.polygons]
        points += [evaluated.matrix_world @ vertex.co for vertex in evaluated.data.vertices]
    return BVHTree.FromPolygons(points, faces)  # type: ignore[arg-type]


def shadow_by_rays(caster: Any, level: BVHTree, sun: Any) -> list[Vector]:
    """Where the rays of a 5 mm grid land, of those that meet the caster first."""
    tree = tree_of([caster])
    axes = np.array(sun.matrix_world.to_3x3())
    evaluated = caster.evaluated_get(context.evaluated_depsgraph_get())
    seen = (
        np.array([evaluated.matrix_world @ Vector(corner) for corner in evaluated.bound_box]) @ axes
    )
    u, v = np.meshgrid(*(np.arange(seen[:, n].min(), seen[:, n].max(), 0.005) for n in (0, 1)))
    starts = np.column_stack([u.ravel(), v.ravel(), np.full(u.size, seen[0, 2] + 100)]) @ axes.T
    light = Vector((-axes[:, 2]).tolist())
    landed = []
    for start in starts.tolist():
        distance = tree.ray_cast(start, light)[3]
        if distance is not None:
            place, _, _, farther = level.ray_cast(start, light)
            if place is not None and farther is not None and farther > distance:
                landed.append(place)
    return landed


def instance_matrices() -> list[Any]:
    return [item.matrix_world.copy() for item in context.evaluated_depsgraph_get().object_instances]


def chords(depsgraph: Any, start: Vector, velocity: Vector, lowest: float) -> Any:
    """The first hit of 60 ms chords through `Scene.ray_cast`, with no verdict."""
    point = start
    time = 0.0
    scene = context.scene
    while point.z > lowest:
        time += _CHORD_SECONDS
        after = start + velocity * time
        after.z -= 4.905 * time * time
        step = after - point
        hit, location, *_ = scene.ray_cast(depsgraph, point, step, distance=step.length)
        if hit:
            return location
        point = after
    return None


def fan() -> list[Vector]:
    """The launch velocities of 36 headings by 16 pitches."""
    headings = [math.radians(10 * n) for n in range(36)]
    pitches = [math.radians(10 * n - 70) for n in range(16)]
    return [
        10 * Vector((math.cos(p) * math.cos(h), math.cos(p) * math.sin(h), math.sin(p)))
        for h in headings
        for p in pitches
    ]
