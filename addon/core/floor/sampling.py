"""Spreads points over triangles, seen from above: the places where a tile might stand."""

from collections.abc import Iterator

import numpy as np

from ..geometry.arrays import Array, chunks, spread
from ..geometry.faces import Faces

_POINTS_AT_ONCE = 200_000

# In batches: the share that is done, (2, N) points, and the triangle that each is in.
Candidates = Iterator[tuple[float, Array, Array]]


def spokes(faces: Faces, size: float, wanted: Array) -> tuple[Array, Array, Array]:
    """Return lines from the center of each thin triangle to its corners: starts, ends and faces."""
    plan = faces.corners[:, :2]
    longest = np.linalg.norm(plan - plan[[1, 2, 0]], axis=1).max(axis=0)
    thin = np.flatnonzero(
        wanted & (2 * np.abs(faces.areas * faces.normals[2]) < longest * size / 2)
    )
    return (
        np.tile(plan[..., thin].mean(axis=0), 3),
        np.hstack(list(plan[..., thin])),
        np.tile(thin, 3),
    )


def crests(faces: Faces, tilt: float) -> tuple[Array, Array, Array]:
    """Return the same as `spokes`, for lines just inside the triangles' top edges.

    Only those count that rise by at most `tilt` for each unit of their run.
    """
    order = np.argsort(faces.corners[:, 2], axis=0)
    foot, lower, upper = np.take_along_axis(faces.corners, order[:, None], axis=0)
    level = np.flatnonzero(upper[2] - lower[2] <= tilt * np.hypot(*(upper - lower)[:2]))
    foot, lower, upper = (corner[:2, level] for corner in (foot, lower, upper))
    return lower + (foot - lower) / 500, upper + (foot - upper) / 500, level


def along_lines(starts: Array, ends: Array, faces: Array, size: float) -> Candidates:
    """Yield as `grid_points` does, for points half a tile apart on (2, N) lines."""
    counts = np.ceil(np.linalg.norm(ends - starts, axis=0) / (size / 2)).astype(np.int64)
    for part in chunks(counts, _POINTS_AT_ONCE):
        line, step = spread(counts[part])
        line += part.start
        xy = starts[:, line] + (ends[:, line] - starts[:, line]) * step / counts[line]
        yield part.stop / len(counts), xy, faces[line]


def grid_points(corners: Array, low: Array, high: Array, size: float, spot: Array) -> Candidates:
    """Yield the grid's points in each triangle.

    Each row of the grid is cut with the triangle, so a long thin one costs only its own area.
    """
    low, high = (end / size - spot[:, None] for end in (low, high))
    plan = corners[:, :2] / size - spot[:, None]  # Now the points are at whole numbers.
    first_row = np.ceil(low[1])
    row_counts = (np.floor(high[1]) - first_row + 1).clip(0).astype(np.int64) * (high[0] >= low[0])
    for some in chunks(row_counts, _POINTS_AT_ONCE):
        face, row = spread(row_counts[some])
        face += some.start
        y = first_row[face] + row
        (x0, y0), (x1, y1) = (ends[..., face].swapaxes(0, 1) for ends in (plan, plan[[1, 2, 0]]))
        crosses = ((y0 <= y) == (y <= y1)) | (y0 == y) | (y1 == y)
        x = x0 + (x1 - x0) * (y - y0) / np.where(y1 == y0, np.inf, y1 - y0)
        left = np.ceil(np.maximum(np.where(crosses, x, np.inf).min(axis=0), low[0, face]))
        right = np.floor(np.minimum(np.where(crosses, x, -np.inf).max(axis=0), high[0, face]))
        counts = (right - left + 1).clip(0).astype(np.int64)
        for part in chunks(counts, _POINTS_AT_ONCE):
            span, column = spread(counts[part])
            span += part.start
            xy = (np.array([left[span] + column, y[span]]) + spot[:, None]) * size
            yield (face[part.stop - 1] + 1) / len(row_counts), xy, face[span]
