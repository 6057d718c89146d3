"""Finds points by the square cell that they stand in, seen from above, and by their height."""

from collections.abc import Iterable
from itertools import product

import numpy as np

from ..geometry.arrays import Array, spread

Offset = tuple[int, int]  # In cells, along X and Y.

SIDES: tuple[Offset, ...] = ((1, 0), (0, 1), (-1, 0), (0, -1))
_ROW = 2**26  # More cells than a level has along Y.


def within(count: int) -> list[Offset]:
    """Return a cell and those up to this many cells away."""
    return list(product(range(-count, count + 1), range(-count, count + 1)))


def forward(offsets: Iterable[Offset]) -> list[Offset]:
    """Return one of each two opposite offsets, so that a pair of cells comes up once."""
    return [offset for offset in offsets if offset >= (0, 0)]


def keys(points: Array, size: float) -> Array:
    """Return a key for each of (3, N) points that sorts by cell, then by height.

    It is a complex number, with the cell's number as its real part and the height as its imaginary
    part, because numpy sorts and searches those in that order. The points of one cell within a
    range of heights are then one slice of the sorted keys.
    """
    cells = np.floor(points[:2] / size)
    found: Array = cells[0] * _ROW + cells[1] + 1j * points[2]
    return found


class PointGrid:
    """(3, N) points, sorted for searching."""

    def __init__(self, points: Array, size: float) -> None:
        self.size = size
        own = keys(points, size)
        self._order = np.argsort(own, kind="stable")
        self._keys = own[self._order]
        self._cells = self._keys.real.copy()

    def near(
        self,
        points: Array,
        offsets: Iterable[Offset],
        below: float | Array,
        above: float | Array,
    ) -> tuple[Array, Array]:
        """Return pairs of one of these points and one of ours, at those offsets and within those
        heights.

        The pairs of one point and one offset are together, the lowest first.
        """
        asked = keys(points, self.size)
        found = []
        for x, y in offsets:
            shifted = asked + (x * _ROW + y)
            first = np.searchsorted(self._keys, shifted - 1j * below)
            last = np.searchsorted(self._keys, shifted + 1j * above, side="right")
            point, place = spread((last - first).clip(0))
            found.append((point, self._order[first[point] + place]))
        theirs, ours = map(np.concatenate, zip(*found, strict=True))
        return theirs, ours

    def around(
        self, points: Array, cells: int, below: float | Array, above: float | Array
    ) -> tuple[Array, Array]:
        """Do as `near` does, for all offsets of up to so many cells.

        The cells of one column are next to each other in the sorted keys, so one search finds them.
        """
        middles = keys(points, self.size).real
        columns = (middles + np.arange(-cells, cells + 1)[:, None] * _ROW).ravel()
        first = np.searchsorted(self._cells, columns - cells)
        column, place = spread(np.searchsorted(self._cells, columns + cells, side="right") - first)
        point, ours = column % max(len(middles), 1), first[column] + place
        heights = self._keys.imag[ours]
        is_near = (heights >= (points[2] - below)[point]) & (heights <= (points[2] + above)[point])
        return point[is_near], self._order[ours[is_near]]

    def any_in_cell(self, points: Array, shares: Array) -> Array:
        """Return one of ours in each point's cell, or -1. `shares` choose it, from 0 up to 1."""
        cells = keys(points, self.size).real
        first = np.searchsorted(self._cells, cells)
        counts = np.searchsorted(self._cells, cells, side="right") - first
        chosen = self._order.take(first + (shares * counts).astype(np.intp), mode="clip")
        return np.where(counts > 0, chosen, -1)

    def has(self, points: Array, below: float | Array, above: float | Array) -> Array:
        """Return whether each of these points has one of ours in its cell, within those heights."""
        found = self.near(points, [(0, 0)], below, above)[0]
        return np.bincount(found, minlength=points.shape[1]) > 0


def rectangles(cells: Array, layers: Array) -> tuple[Array, Array, Array]:
    """Covers (2, N) whole-numbered cells with few rectangles, each within one layer.

    Returns their (2, R) low and high corners, and the rectangle that each cell is in.
    """
    rows, cell_of = np.unique(np.vstack([layers, cells[::-1]]), axis=1, return_inverse=True)
    is_first = np.append(True, (np.diff(rows).T != (0, 0, 1)).any(axis=1))
    firsts = np.flatnonzero(is_first)
    # Runs along X. Those that are alike, in rows next to each other, are then stacked.
    layer, y, left = rows[:, firsts]
    runs = np.array([layer, left, left + np.diff(firsts, append=rows.shape[1]), y])
    order = np.lexsort(runs[::-1])
    runs = runs[:, order]
    is_bottom = np.append(True, (np.diff(runs).T != (0, 0, 0, 1)).any(axis=1))
    bottoms = np.flatnonzero(is_bottom)
    of_run = np.empty(len(order), np.intp)
    of_run[order] = np.cumsum(is_bottom) - 1
    _, left, right, y = runs[:, bottoms]
    top = y + np.diff(bottoms, append=len(order))
    of_cell = of_run[np.cumsum(is_first) - 1][cell_of.ravel()]
    return np.array([left, y]), np.array([right, top]), of_cell
