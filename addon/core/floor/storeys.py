"""Parts a level into storeys, for drawing it as a plan."""

import numpy as np

from ..geometry.arrays import Array
from . import grid

_MOST_STOREYS = 8
_LEAST_OVERLAP = 0.01  # Of the tiles. A table over its floor makes no storey.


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
