"""Finds where to look from, so that some points are in plain view, indoors too."""

import math

import numpy as np

from ..geometry.arrays import Array
from ..geometry.batch_tracer import BatchTracer

_HEADINGS = np.radians(np.arange(16) * 22.5 + 5)
_PITCHES = np.radians([55, 35, 75, 18, 4])  # The best first.
_CLEARANCE = 0.25  # Meters between the eye and a wall behind it.
_LEAST_RADIUS = 1.5  # Meters around the focus that should be in view.


def find(
    level: BatchTracer, focus: Array, points: Array, half_angle: float, cut: float | None
) -> Array:
    """Return where an eye that looks at `focus` sees the most of (N, 3) points.

    The focus must be in the open. The eye sees `half_angle` to each side, in radians. With a `cut`,
    what is above that height is hidden, and so are back faces.
    """
    heading, pitch = (grid.ravel() for grid in np.meshgrid(_HEADINGS, _PITCHES))
    ways = np.array([np.cos(heading), np.sin(heading), np.tan(pitch)]) * np.cos(pitch)
    radius = max(np.linalg.norm(points - focus, axis=1).max(), _LEAST_RADIUS)
    wanted = 1.1 * radius / math.sin(half_angle)

    # Back away from the focus along each way, and stop short of what would hide it.
    starts = np.tile(focus[:, None], len(pitch))
    free = _free_shares(level, starts, starts + ways * wanted, cut) * wanted
    distances = np.maximum(free - _CLEARANCE, free / 2)
    eyes = starts + ways * distances

    # Count the points that each eye has in its field, with nothing before them.
    targets = np.tile(points.T, len(pitch))
    from_eyes = eyes.repeat(len(points), axis=1)
    sights = from_eyes - targets
    along = (sights * ways.repeat(len(points), axis=1)).sum(axis=0)
    is_seen = along >= math.cos(half_angle) * np.linalg.norm(sights, axis=0)
    is_seen &= _free_shares(level, targets, from_eyes, cut) == 1
    scores = is_seen.reshape(len(pitch), -1).mean(axis=1) + 0.2 * distances / wanted
    eye: Array = eyes[:, np.round(scores, 1).argmax()]
    return eye


def _free_shares(level: BatchTracer, starts: Array, eyes: Array, cut: float | None) -> Array:
    """Return how much of each line toward an eye is clear of what the viewport draws."""
    line, face, share = level.crossings(starts, eyes)
    if cut is not None:
        steps = (eyes - starts)[:, line]
        is_drawn = starts[2, line] + steps[2] * share <= cut
        is_drawn &= (level.faces.normals[:, face] * steps).sum(axis=0) > 0
        line = line[is_drawn]
        share = share[is_drawn]
    shares = np.ones(starts.shape[1])
    np.minimum.at(shares, line, share)
    return shares
