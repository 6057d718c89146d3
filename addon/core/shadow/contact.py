"""Whether a shadow touches an obstacle's footprint."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..geometry import placed_meshes, polygon
from ..geometry.arrays import Array, batches
from ..geometry.placed_meshes import PlacedMesh
from .fitting import Box
from .projection import Ground


def footprint_near(obstacle: Sequence[PlacedMesh], ground: Ground, box: Box) -> Array | None:
    """The obstacle's convex footprint on the ground. None if it is plainly clear of the box."""
    low, high = placed_meshes.bounds([placed.mapped(box.frame.rows) for placed in obstacle])
    if not ((low <= box.size / 2) & (high >= -box.size / 2)).all():
        return None
    parts = [
        polygon.hull(cloud[:, :2].transpose(1, 0, 2).reshape(2, -1)) + offset[:2]
        for placed in obstacle
        for cloud, offset in placed.mapped(ground.rows).clouds()
    ]
    return polygon.hull(np.vstack(parts).T)


def touches(convex: Array, pieces: Iterable[Array]) -> bool:
    """Whether a convex polygon meets any of the (N, corner, 2) convex pieces."""
    if not len(convex):
        return False
    low, high = convex.min(axis=0), convex.max(axis=0)
    for shapes in pieces:
        near = shapes[((shapes.min(axis=1) <= high) & (shapes.max(axis=1) >= low)).all(axis=1)]
        costs = np.full(len(near), near.shape[1] * len(convex))
        if any(_overlap(convex, near[part]).any() for part in batches(costs, 1_000_000)):
            return True
    return False


def _overlap(convex: Array, shapes: Array) -> Array:
    """Convex shapes overlap unless some side of one has a gap to the other."""
    own_normals, normals = _normals(convex).T, _normals(shapes).swapaxes(1, 2)
    overlap: Array = ~_has_gap(shapes @ own_normals, convex @ own_normals)
    overlap &= ~_has_gap(shapes @ normals, convex @ normals)
    return overlap


def _normals(corners: Array) -> Array:
    normals: Array = (np.roll(corners, -1, axis=-2) - corners)[..., ::-1] * (1, -1)
    return normals


def _has_gap(one: Array, other: Array) -> Array:
    apart = (one.min(axis=-2) > other.max(axis=-2)) | (one.max(axis=-2) < other.min(axis=-2))
    return np.asarray(apart.any(axis=-1))
