"""Points as scripts give them, and as the frozen vectors that the API's results hold."""

from collections.abc import Iterable

import numpy as np
from mathutils import Vector

from ...core.errors import ShadowReachError
from ...core.geometry.arrays import Array


def as_point(point: Iterable[float], meter: float) -> Array:
    """Return a user's point in meters."""
    try:
        location = np.array([float(value) for value in point])
    except (TypeError, ValueError):
        location = np.empty(0)
    if location.shape != (3,) or not np.isfinite(location).all():
        raise ShadowReachError(
            "{value} is not a point. Give three finite coordinates.", value=repr(point)
        )
    in_meters: Array = location / meter
    return in_meters


def vector(values: Array) -> Vector:
    return Vector(values.tolist()).freeze()


def vectors(points: Array) -> tuple[Vector, ...]:
    return tuple(map(vector, points))
