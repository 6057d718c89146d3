"""Convex polygons in the plane, as (N, 2) arrays in counterclockwise order."""

import numpy as np

from .arrays import Array

_SAMPLE = 2000
_COLUMNS = 2048


def hull(xy: Array) -> Array:
    """Return the convex hull of (2, N) points. Points in a line give one or two corners.

    Not `convex_hull_2d`: that loses corners when three points are in a line, as on any box.
    """
    if xy.shape[1] > 4 * _SAMPLE:
        picks = np.random.default_rng(0).integers(xy.shape[1], size=_SAMPLE)
        xy = xy[:, np.flatnonzero(~surely_inside(hull(xy[:, picks]), xy[0], xy[1]))]
    points = np.unique(xy[0].astype(np.float64) + 1j * xy[1].astype(np.float64))  # Left to right.
    corners = np.array(_chain(points)[:-1] + _chain(points[::-1])[:-1] or points[:1])
    return np.column_stack([corners.real, corners.imag])


def _chain(points: Array) -> list[complex]:
    """Return one half of the hull of sorted points, given as complex numbers: it only ever turns
    left.
    """
    while len(points) > 64:  # In bulk, for as long as that pays.
        steps = np.diff(points)
        turns_left = (steps[:-1].conj() * steps[1:]).imag > 0
        points = points[np.concatenate([[True], turns_left, [True]])]
        if turns_left.mean() > 0.8:
            break
    chain: list[complex] = []
    for point in points.tolist():
        while (
            len(chain) > 1 and ((chain[-1] - chain[-2]).conjugate() * (point - chain[-1])).imag <= 0
        ):
            chain.pop()
        chain.append(point)
    return chain


def surely_inside(polygon: Array, x: Array, y: Array) -> Array:
    """Test points quickly.

    This never takes an outside point for an inside one, but may do the reverse.
    """
    left = float(polygon[:, 0].min())
    right = float(polygon[:, 0].max())
    if len(polygon) < 3 or right - left <= 1e-4 * max(abs(left), abs(right), 1e-12):
        return np.zeros(len(x), bool)
    ring = np.roll(polygon, -int(polygon[:, 0].argmin()), axis=0)
    turn = int(ring[:, 0].argmax())
    lower = ring[: turn + 1]
    upper = np.vstack([ring[turn:], ring[:1]])[::-1]
    stations = np.linspace(left, right, _COLUMNS + 1)
    bottom = np.interp(stations, *lower.T)
    top = np.interp(stations, *upper.T)
    # Each column is judged with its neighbors, because rounding may put a point in the next one.
    floor = np.full(_COLUMNS, np.inf, y.dtype)
    ceiling = np.full(_COLUMNS, -np.inf, y.dtype)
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
    """Return the part of the polygon where `direction . p <= limit`. It may be empty."""
    excess = polygon @ direction - limit
    after = np.roll(polygon, -1, axis=0)
    excess_after = np.roll(excess, -1)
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
        length = float(np.hypot(dx, dy))
        if length:
            outward = np.array([dy, -dx]) / length
            # From the farthest corner, because a tiny side has an uncertain direction.
            reach = float((polygon @ outward).max())
            widened = clip(widened, outward, reach + margin)
    return hull(widened.T)


def rectangle(low: Array, high: Array) -> Array:
    return np.array([low, (high[0], low[1]), high, (low[0], high[1])], dtype=np.float64)


def rotation(angle: float) -> Array:
    cos = np.cos(angle)
    sin = np.sin(angle)
    return np.array([[cos, -sin], [sin, cos]])


def enclosing(polygon: Array, most: int) -> Array:
    """Return a polygon of at most this many sides, at least 5, around the given one.

    A side is dropped by lengthening its two neighbors until they meet. The one that adds the least
    area goes first.
    """
    corners = polygon[:, 0] + 1j * polygon[:, 1]
    while len(corners) > most:
        sides = np.roll(corners, -1) - corners
        before = np.roll(sides, 1)
        after = np.roll(sides, -1)
        turn = (before.conj() * after).imag
        reach = before * (sides.conj() * after).imag / np.where(turn > 0, turn, np.inf)
        side = np.where(turn > 0, np.abs((reach.conj() * sides).imag), np.inf).argmin()
        corners[side] += reach[side]
        corners = np.delete(corners, (side + 1) % len(corners))
    return np.column_stack([corners.real, corners.imag])


def overlap(one: Array, other: Array, slack: float = 0.0) -> bool:
    """Convex polygons overlap unless some side of one has a gap, of over `slack`, to the other."""
    # The axes cover polygons that have shrunk to a point.
    normals = np.vstack([_normals(one), _normals(other), np.eye(2)]).T
    first = one @ normals
    second = other @ normals
    gaps = np.maximum(
        first.min(axis=0) - second.max(axis=0), second.min(axis=0) - first.max(axis=0)
    )
    return bool(gaps.max() <= slack)


def width(polygon: Array) -> float:
    """Return the least distance between two parallel lines around it."""
    return float(np.ptp(polygon @ _normals(polygon).T, axis=0).min()) if len(polygon) > 2 else 0.0


def _normals(polygon: Array) -> Array:
    sides = np.roll(polygon, -1, axis=0) - polygon
    lengths = np.hypot(*sides.T)
    normals: Array = sides[lengths > 0, ::-1] * (1, -1) / lengths[lengths > 0, None]
    return normals
