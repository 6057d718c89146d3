"""Whether an obstacle may have passed through a shadow between two moments that both miss it.

A thing is given by its (N, 3) corners in the world: those of the boxes around its parts.
"""

import numpy as np

from ..geometry.arrays import Array

_FINEST_STEP = 0.05  # Meters. What is thinner than two of these is sampled no more finely.


def may_pass(
    shadow: tuple[Array, Array], shadow_width: float, obstacle: tuple[Array, Array], meter: float
) -> bool:
    """Return whether the moment halfway is worth testing. Each pair is before and after.

    It is if the two come near each other, and move by over half the width of the narrower one.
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
