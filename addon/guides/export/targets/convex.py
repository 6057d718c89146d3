"""Turns triangles into closed convex pieces, for an engine that collides with nothing else."""

import numpy as np

from ....core.geometry import topology
from ....core.geometry.arrays import Array

_MOST_FACES = 255  # Of one piece.
_FLAT = 1e-4  # Of the mesh's size.
# Corners 0 to 2 are a triangle's own, and 3 to 5 are behind them.
_PRISM = np.array(
    [(0, 1, 2), (5, 4, 3), (0, 3, 4), (0, 4, 1), (1, 4, 5), (1, 5, 2), (2, 5, 3), (2, 3, 0)]
)


def pieces(corners: Array, thickness: float) -> list[Array]:
    """Return the (N, corner, axis) triangles if they are one convex solid, or else a plate behind
    each.
    """
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    sizes = np.linalg.norm(normals, axis=1)
    corners = corners[sizes > 0]
    normals = normals[sizes > 0] / sizes[sizes > 0, None]
    points = np.ascontiguousarray(corners.reshape(-1, 3), np.float32)
    if 0 < len(corners) <= _MOST_FACES:
        heights = points @ normals.T - (corners[:, 0] * normals).sum(axis=1)
        is_closed = not len(topology.open_edges(topology.welded(points).reshape(-1, 3))[0])
        if is_closed and heights.max() < _FLAT * np.ptp(points, axis=0).max() < -heights.min():
            return [corners]
    return list(np.hstack([corners, corners - thickness * normals[:, None]])[:, _PRISM])
