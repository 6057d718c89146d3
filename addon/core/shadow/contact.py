"""Whether a guide touches an obstacle, as two convex colliders in a game would."""

from collections.abc import Sequence

import numpy as np

from ..geometry import placed_meshes, polygon
from ..geometry.arrays import Array
from ..geometry.placed_meshes import PlacedMesh
from .fitting import Box


def footprint_near(obstacle: Sequence[PlacedMesh], box: Box) -> Array | None:
    """Return the obstacle's convex footprint in the box's frame.

    It is None if it is plainly clear of it.
    """
    low, high = placed_meshes.bounds([placed.mapped(box.frame.rows) for placed in obstacle])
    if not ((low <= box.size / 2) & (high >= -box.size / 2)).all():
        return None
    parts = [
        polygon.hull(cloud[:, :2].transpose(1, 0, 2).reshape(2, -1)) + offset[:2]
        for placed in obstacle
        for cloud, offset in placed.mapped(box.frame.rows).clouds()
    ]
    return polygon.hull(np.vstack(parts).T)


def touches(one: Array, other: Array) -> bool:
    """Convex polygons overlap unless some side of one has a gap to the other."""
    sides = np.vstack([np.roll(corners, -1, axis=0) - corners for corners in (one, other)])
    # The axes cover polygons that have shrunk to a point.
    normals = np.vstack([sides[:, ::-1] * (1, -1), np.eye(2)]).T
    first = one @ normals
    second = other @ normals
    apart = (first.min(axis=0) > second.max(axis=0)) | (first.max(axis=0) < second.min(axis=0))
    return not apart.any()
