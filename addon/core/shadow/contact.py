"""Whether a guide touches an obstacle, as two convex colliders in a game would, or may have."""

from collections.abc import Sequence

import numpy as np

from ..geometry import boxes, placed_meshes, polygon
from ..geometry.arrays import Array
from ..geometry.placed_meshes import PlacedMesh
from .fitting import Box

_FINEST_STEP = 0.05  # Meters. What is thinner than two of these is sampled no more finely.


def may_touch(obstacle: Sequence[PlacedMesh], box: Box) -> bool:
    """Return whether the obstacle's bounds, taken along the box's own axes, meet the box."""
    in_frame = [placed.mapped(box.frame.rows) for placed in obstacle]
    # The meshes' own boxes are known, and settle most cases without reading a vertex.
    rough = placed_meshes.box_corners(in_frame)
    if not boxes.overlap(rough.min(axis=0), rough.max(axis=0), -box.size / 2, box.size / 2):
        return False
    return bool(boxes.overlap(*placed_meshes.bounds(in_frame), -box.size / 2, box.size / 2))


def convex_footprint(obstacle: Sequence[PlacedMesh], box: Box) -> Array:
    """Return the obstacle's convex hull from above, in the box's frame."""
    parts = [
        polygon.hull(cloud[:, :2].transpose(1, 0, 2).reshape(2, -1)) + offset[:2]
        for placed in obstacle
        for cloud, offset in placed.mapped(box.frame.rows).clouds()
    ]
    return polygon.hull(np.vstack(parts).T)


def prism_planes(box: Box, outline: Array) -> Array:
    """Return the world planes around the part of a box that is over an outline in its frame."""
    sides = np.roll(outline, -1, axis=0) - outline
    inward = np.column_stack([-sides[:, 1], sides[:, 0]])
    upright = np.column_stack([inward, np.zeros(len(sides)), -(inward * outline).sum(axis=1)])
    local = np.vstack([boxes.sides(-box.size / 2, box.size / 2), upright])
    planes: Array = local @ np.vstack([box.frame.rows, (0, 0, 0, 1)])
    return planes


def touches(one: Array, other: Array) -> bool:
    """Convex polygons overlap unless some side of one has a gap to the other."""
    sides = np.vstack([np.roll(corners, -1, axis=0) - corners for corners in (one, other)])
    # The axes cover polygons that have shrunk to a point.
    normals = np.vstack([sides[:, ::-1] * (1, -1), np.eye(2)]).T
    first = one @ normals
    second = other @ normals
    apart = (first.min(axis=0) > second.max(axis=0)) | (first.max(axis=0) < second.min(axis=0))
    return not apart.any()


def may_pass(
    shadow: tuple[Array, Array], shadow_width: float, obstacle: tuple[Array, Array], meter: float
) -> bool:
    """Return whether an obstacle may pass through a shadow between two moments that miss it.

    It may if the two come near each other, and move by over half the width of the narrower one.
    Each is given before and after, by the (N, 3) world corners of the boxes around its parts.
    """
    shadow_before, shadow_after = _matched(*shadow)
    before, after = _matched(*obstacle)
    # Follow the shadow, so that a car which drives along beside it stands still.
    drift = shadow_after.mean(axis=0) - shadow_before.mean(axis=0)
    shadow_after = shadow_after - drift
    after = after - drift
    travel = _longest_step(before, after) + _longest_step(shadow_before, shadow_after)
    width = min(shadow_width, np.ptp(before[:, :2], axis=0).min())
    if travel <= max(width / 2, _FINEST_STEP * meter):
        return False
    # What swings or turns leaves the straight line, by up to half of its step.
    swept = np.vstack([before, after])
    shadow_swept = np.vstack([shadow_before, shadow_after])
    gaps = np.maximum(
        swept.min(axis=0) - shadow_swept.max(axis=0), shadow_swept.min(axis=0) - swept.max(axis=0)
    )
    return bool(gaps.max() <= travel / 2)


def _matched(before: Array, after: Array) -> tuple[Array, Array]:
    """Return corners that go together one by one. If parts came or went, the whole's have to do."""
    if before.shape == after.shape:
        return before, after
    return extremes(before), extremes(after)


def extremes(corners: Array) -> Array:
    """Return the low and the high corner of the box around (N, 3) points."""
    return np.array([corners.min(axis=0), corners.max(axis=0)])


def _longest_step(before: Array, after: Array) -> float:
    return float(np.linalg.norm(after - before, axis=1).max())
