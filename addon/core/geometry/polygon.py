"""Convex polygons in the plane, as (N, 2) arrays in counterclockwise order."""

import numpy as np
from mathutils.geometry import convex_hull_2d

from .arrays import Array

_SAMPLE = 2000
_COLUMNS = 2048


def hull(xy: Array) -> Array:
    """The convex hull of (2, N) points. Points in a line give one or two corners."""
    if xy.shape[1] > 4 * _SAMPLE:
        # Blender's hull takes a Python list, so most of the interior has to go first.
        picks = np.random.default_rng(0).integers(xy.shape[1], size=_SAMPLE)
        xy = xy[:, np.flatnonzero(~surely_inside(hull(xy[:, picks]), xy[0], xy[1]))]
    points = xy.T.astype(np.float64)
    # Blender works in float32: centering keeps a distant shadow as exact as a near one.
    centered = (points - points.mean(axis=0)).astype(np.float32)
    corners: Array = points[convex_hull_2d(centered.tolist()) or [0]]
    return corners if _signed_area(corners) >= 0 else corners[::-1]


def surely_inside(polygon: Array, x: Array, y: Array) -> Array:
    """A quick test that never takes an outside point for an inside one, but may do the reverse."""
    left, right = float(polygon[:, 0].min()), float(polygon[:, 0].max())
    if len(polygon) < 3 or right - left <= 1e-4 * max(abs(left), abs(right), 1e-12):
        return np.zeros(len(x), bool)
    ring = np.roll(polygon, -int(polygon[:, 0].argmin()), axis=0)
    turn = int(ring[:, 0].argmax())
    lower, upper = ring[: turn + 1], np.vstack([ring[turn:], ring[:1]])[::-1]
    stations = np.linspace(left, right, _COLUMNS + 1)
    bottom, top = np.interp(stations, *lower.T), np.interp(stations, *upper.T)
    # Each column is judged with its neighbors, because rounding may put a point in the next one.
    floor, ceiling = np.full(_COLUMNS, np.inf, y.dtype), np.full(_COLUMNS, -np.inf, y.dtype)
    floor[1:-1] = np.maximum(bottom[:-3], bottom[3:])
    ceiling[1:-1] = np.minimum(top[:-3], top[3:])
    column = ((x - left) * (_COLUMNS / (right - left))).clip(0, _COLUMNS - 1).astype(np.intp)
    inside: Array = (y > floor.take(column)) & (y < ceiling.take(column))
    return inside


def area(polygon: Array) -> float:
    return abs(_signed_area(polygon))


def _signed_area(polygon: Array) -> float:
    x, y = (polygon - polygon[0]).T
    return float(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


def clip(polygon: Array, direction: Array, limit: float) -> Array:
    """The part of the polygon where `direction . p <= limit`. It may be empty."""
    excess = polygon @ direction - limit
    after, excess_after = np.roll(polygon, -1, axis=0), np.roll(excess, -1)
    crosses = excess * excess_after < 0
    share = excess / np.where(crosses, excess - excess_after, 1)
    points = np.stack([polygon, polygon + share[:, None] * (after - polygon)], axis=1)
    kept: Array = points[np.stack([excess <= 0, crosses], axis=1)]
    return kept


def widen(polygon: Array, margin: float) -> Array:
    """Move every side out by the margin. Sharp corners stop at the widened bounding box."""
    if margin == 0:
        return polygon
    widened = rectangle(polygon.min(axis=0) - margin, polygon.max(axis=0) + margin)
    for dx, dy in np.roll(polygon, -1, axis=0) - polygon:
        if length := float(np.hypot(dx, dy)):
            outward = np.array([dy, -dx]) / length
            # From the farthest corner, because a tiny side has an uncertain direction.
            reach = float((polygon @ outward).max())
            widened = clip(widened, outward, reach + margin)
    return hull(widened.T)


def rectangle(low: Array, high: Array) -> Array:
    return np.array([low, (high[0], low[1]), high, (low[0], high[1])], dtype=np.float64)


def rotation(angle: float) -> Array:
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos, -sin], [sin, cos]])
