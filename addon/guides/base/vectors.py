"""Turns arrays into the frozen vectors that the API's results hold."""

from mathutils import Vector

from ...core.geometry.arrays import Array


def vector(values: Array) -> Vector:
    return Vector(values.tolist()).freeze()


def vectors(points: Array) -> tuple[Vector, ...]:
    return tuple(map(vector, points))
