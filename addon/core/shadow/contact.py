"""Whether a guide touches an obstacle, as two convex colliders in a game would, or may have."""

from collections.abc import Sequence

import numpy as np

from ..geometry import boxes, placed_meshes, polygon
from ..geometry.arrays import Array
from ..geometry.placed_meshes import PlacedMesh
from .fitting import Box

_FINEST_STEP = 0.05  # Meters. What is thinner than two of these is sampled no more finely.
_FEW_POINTS = 50


def may_touch(obstacle: Sequence[PlacedMesh], box: Box) -> bool:
    """Return whether the boxes of an obstacle's meshes, taken together, meet a guide's box."""
    return _meet(placed_meshes.box_corners(obstacle), box, box.footprint)


def touches_guide(obstacle: Sequence[PlacedMesh], box: Box, outline: Array) -> bool:
    """Return whether an obstacle's convex footprint meets an outline, within the box's height.

    The outline is in the box's frame.
    """
    # A few points settle most touches, without reading all of a dense mesh.
    if _meet(placed_meshes.some_points(obstacle, _FEW_POINTS), box, outline):
        return True
    in_frame = [placed.mapped(box.frame.rows) for placed in obstacle]
    if not boxes.overlap(*placed_meshes.bounds(in_frame), -box.size / 2, box.size / 2):
        return False
    return polygon.overlap(placed_meshes.footprint(in_frame), outline)


def _meet(points: Array, box: Box, outline: Array) -> bool:
    """Test the upright convex prism around (N, 3) world points."""
    if not len(points):
        return False
    local = box.frame.axes @ (points - box.frame.origin).T
    if not boxes.overlap(local.min(axis=1), local.max(axis=1), -box.size / 2, box.size / 2):
        return False
    return polygon.overlap(polygon.hull(local[:2]), outline)


def prism_planes(box: Box, outline: Array) -> Array:
    """Return the world planes around the part of a box that is over an outline in its frame."""
    sides = np.roll(outline, -1, axis=0) - outline
    inward = np.column_stack([-sides[:, 1], sides[:, 0]])
    upright = np.column_stack([inward, np.zeros(len(sides)), -(inward * outline).sum(axis=1)])
    local = np.vstack([boxes.sides(-box.size / 2, box.size / 2), upright])
    planes: Array = local @ np.vstack([box.frame.rows, (0, 0, 0, 1)])
    return planes


def may_pass(
    shadow: tuple[Array, Array], shadow_width: float, obstacle: tuple[Array, Array]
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
    if travel <= max(width / 2, _FINEST_STEP):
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
    return around(before), around(after)


def around(points: Array) -> Array:
    """Return the (8, 3) corners of the box around (N, 3) points."""
    box = placed_meshes.placed_box(points.min(axis=0), points.max(axis=0))
    return placed_meshes.box_corners([box])


def _longest_step(before: Array, after: Array) -> float:
    return float(np.linalg.norm(after - before, axis=1).max())
