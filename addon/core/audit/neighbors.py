"""Finds which tiles of one set are nearest to others."""

import numpy as np
from mathutils.kdtree import KDTree

from ..floor import grid
from ..geometry.arrays import Array
from ..reach.reach_map import ReachMap


class NearestTiles:
    """Searches the rim of the tiles for which `which` is true. `in_plan` leaves heights out."""

    def __init__(self, reach: ReachMap, which: Array, *, in_plan: bool = False) -> None:
        self._tiles = reach.surface.rim(which - 1)
        self._origin = reach.points[0]  # Blender's trees are float32.
        self._axes = np.array([1, 1, not in_plan])
        self._tree = KDTree(len(self._tiles))
        for number, point in enumerate(self._local(reach.points[self._tiles])):
            self._tree.insert(point, number)
        self._tree.balance()

    def to(self, points: Array, count: int) -> tuple[Array, Array]:
        """Return pairs of one of (N, 3) points, and one of the so many tiles nearest to it."""
        pairs = [
            (number, found[1])
            for number, point in enumerate(self._local(points))
            for found in self._tree.find_n(point, count)
        ]
        point, tile = np.array(pairs, np.intp).reshape(-1, 2).T
        return point, self._tiles[tile]

    def _local(self, points: Array) -> list[list[float]]:
        local: list[list[float]] = ((points - self._origin) * self._axes).tolist()
        return local


def are_near(points: Array, others: Array, size: float, cells: int = 0) -> Array:
    """Return whether each of (N, 3) points has one of the others on its floor, within `cells`."""
    climb = size * (cells + 0.7)
    found = grid.PointGrid(others.T, size).around(points.T, cells, climb, climb)[0]
    return np.bincount(found, minlength=len(points)) > 0
