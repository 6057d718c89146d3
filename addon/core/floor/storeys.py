"""Parts a level into storeys, and finds the walls of each, for drawing it as a plan."""

import numpy as np

from ..geometry.arrays import Array
from . import grid
from .floor_tracer import FloorTracer

_MOST_STOREYS = 8
_LEAST_OVERLAP = 0.01  # Of the tiles. A table over its floor makes no storey.
_WALL = 0.35  # The greatest upward part of a wall's normal.


def numbers(points: Array, size: float, body_height: float) -> Array:
    """Return the storey of each of (3, N) tiles, from 0 at the bottom.

    Each cut is at the height that parts the most tiles that lie over one another. So a hillside
    is one storey, however high it climbs.
    """
    keys = np.sort(grid.keys(points, size))
    stacked = np.flatnonzero((np.diff(keys.real) == 0) & (np.diff(keys.imag) >= body_height))
    under = keys.imag[stacked]
    over = keys.imag[stacked + 1]
    cuts = list[float]()
    while len(under) > _LEAST_OVERLAP * len(keys) and len(cuts) < _MOST_STOREYS - 1:
        heights = np.sort(over)
        parted = np.searchsorted(np.sort(under), heights) - np.searchsorted(heights, heights)
        best = heights[parted.argmax()]
        is_parted = (under < best) & (over >= best)
        cuts.append(best - min(body_height / 4, (best - under[is_parted].max()) / 2))
        under = under[~is_parted]
        over = over[~is_parted]
    found: Array = np.searchsorted(np.sort(cuts), points[2])
    return found


def walls(tracer: FloorTracer, points: Array, size: float) -> Array:
    """Return (M, 2, 2) lines in plan: the upright faces that stand beside
    bodies on (3, N) tiles.
    """
    rules = tracer.rules
    aside = size + 2 * rules.player_radius
    low = points + np.array([[-aside], [-aside], [rules.over_a_step]])
    high = points + np.array([[aside], [aside], [rules.player_height]])
    faces = np.unique(tracer.near(low, high)[1])
    plan = tracer.faces.corners[:, :2][..., faces[np.abs(tracer.faces.normals[2, faces]) < _WALL]]
    longest = np.square(plan - plan[[1, 2, 0]]).sum(axis=1).argmax(axis=0)
    face = np.arange(len(longest))
    return np.stack([plan[longest, :, face], plan[(longest + 1) % 3, :, face]], axis=1)
