"""When a ball that flies along a parabola first touches something convex.

A convex thing lies wholly behind the plane through its nearest point. So the ball cannot touch it
before it touches that plane, which is a quadratic. The ball is moved there and the step repeated.
It never oversteps, so no wire is too thin, and it takes one step for a face and a few for an edge.
"""

from collections.abc import Callable

import numpy as np

from ..arc.parabola import points_at, velocities_at
from .arrays import Array

_MOST_STEPS = 50  # What is still closing in after these is a graze, and counts as a touch.

# Given the numbers of some flights and their (3, M) places: the steps to those from the things.
Offsets = Callable[[Array, Array], Array]


def touch_times(
    offsets: Offsets,
    start: Array,
    velocity: Array,
    gravity: float,
    radius: float,
    first: Array,
    last: Array,
) -> Array:
    """For N pairs of a flight and a thing, the first touch from `first` to `last`. Or infinity."""
    found, time = np.full(len(first), np.inf), first.astype(float)
    live = np.flatnonzero(first <= last)
    for _ in range(_MOST_STEPS):
        if not len(live):
            return found
        now, launch = time[live], velocity[:, live]
        away = offsets(live, points_at(start[:, live], launch, gravity, now))
        distance = np.sqrt(np.square(away).sum(axis=0))
        gap = distance - radius
        touching = gap <= 1e-6 * radius
        found[live[touching]] = now[touching]
        with np.errstate(divide="ignore", invalid="ignore"):
            closing = -(away * velocities_at(launch, gravity, now)).sum(axis=0) / distance
            root = closing + np.sqrt(closing * closing + 2 * gravity * gap * away[2] / distance)
            time[live] = np.where(root > 0, now + 2 * gap / root, np.inf)
        live = live[~touching & (time[live] <= last[live])]
    found[live] = time[live]
    return found
