"""Searches among triangles and lines as the lamp sees them: flat, by their u and v alone.

Points are (2, N), lines are (end, 2, N), and triangles are (corner, axis, N), with depth as their
third axis. Each search yields batches, so that its memory stays small.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..errors import TooDetailedError
from ..geometry.arrays import Array, chunks, spread
from ..geometry.faces import cross

_SIDE = 256  # Cells along the finest grid. A cell's number then fits 16 bits, which sort quickly.
_PAIRS_AT_ONCE = 20_000  # So many fit in the processor's cache.
_MOST_PAIRS = 300_000_000  # In one search. That many take about half a minute.


class Coverage:
    """A coarse picture of where some rectangles are, to rule out quickly what is far from all."""

    _SIDE = 96

    def __init__(self, low: Array, high: Array, window: Array) -> None:
        x0, y0 = _cells(low, window, self._SIDE)
        x1, y1 = _cells(high, window, self._SIDE) + 1
        # Each rectangle's corners, numbered among the grid's: low, high, and the other two.
        side = self._SIDE + 1
        self._corners = np.array([y0 * side + x0, y1 * side + x1, y0 * side + x1, y1 * side + x0])

    def near(self, other: "Coverage") -> Array:
        """Return the numbers of those of our rectangles that may meet one of the other's."""
        low, high, right, left = other._covered_before.take(self._corners)
        return np.flatnonzero(low + high > right + left)

    @cached_property
    def _covered_before(self) -> Array:
        """The count of covered cells below and left of each corner of the grid."""
        side = self._SIDE + 1
        # Each rectangle adds 1 from its low corner on, and takes it back past its sides.
        steps = np.bincount(self._corners[:2].ravel(), minlength=side**2)
        steps -= np.bincount(self._corners[2:].ravel(), minlength=side**2)
        is_covered = steps.reshape(side, side).cumsum(axis=0).cumsum(axis=1) > 0
        counts = np.zeros((side, side), np.intp)
        counts[1:, 1:] = is_covered[:-1, :-1].cumsum(axis=0).cumsum(axis=1)
        return counts.ravel()


class RectangleGrid:
    """Finds the rectangles that overlap others, or hold points.

    There are grids of several sizes over one window. Each rectangle is listed in the finest of
    them in which it covers only a few cells, so large and small ones can be mixed.
    """

    def __init__(self, low: Array, high: Array, window: Array) -> None:
        self._low = low
        self._high = high
        self._window = window
        self._first = _cells(low, self._window, _SIDE)
        last = _cells(high, self._window, _SIDE)
        span = np.maximum(*(last - self._first))
        # Each step in a shift halves the grid. A few rectangles need no fine one.
        shifts = 2 * ((span > 3).astype(int) + (span > 12) + (span > 48))
        shifts = np.maximum(shifts, 2 * (len(span) < 1000) + 2 * (len(span) < 50))
        # The grids' cells are numbered one grid after another. Each cell has a run of `_members`.
        self._shifts = np.flatnonzero(np.bincount(shifts))[:, None]
        counts, members = [np.empty(0, np.intp)], [np.empty(0, np.intp)]
        for shift in self._shifts.ravel().tolist():
            in_this_grid = np.flatnonzero(shifts == shift)
            item, x, y = _covered(
                self._first[:, in_this_grid] >> shift, last[:, in_this_grid] >> shift
            )
            cell = y * (_SIDE >> shift) + x
            counts.append(np.bincount(cell, minlength=(_SIDE >> shift) ** 2))
            members.append(in_this_grid[item[np.argsort(cell.astype(np.uint16), kind="stable")]])
        self._first_cells = np.cumsum([len(each) for each in counts[:-1]], dtype=np.intp)[:, None]
        self._counts, self._members = np.concatenate(counts), np.concatenate(members)
        self._starts = np.cumsum(self._counts) - self._counts

    def at(self, points: Array) -> Iterator[tuple[Array, Array]]:
        """Yield pairs of a point and a rectangle that may hold it."""
        x, y = _cells(points, self._window, _SIDE)
        shifts = self._shifts
        cells = self._first_cells + (y >> shifts) * (_SIDE >> shifts) + (x >> shifts)
        point = np.tile(np.arange(len(x)), len(shifts))
        for entry, listed in self._in_cells(cells.ravel()):
            yield point[entry], listed

    def overlapping(self, low: Array, high: Array) -> Iterator[tuple[Array, Array]]:
        """Yield each pair of one of these rectangles and one of ours that overlap, once."""
        first = _cells(low, self._window, _SIDE)
        last = _cells(high, self._window, _SIDE)
        # For a large one, such as a floor's, trying all of ours is quicker than trying its cells.
        is_large = np.prod(last - first, axis=0) > _SIDE**2 // 16
        large = np.flatnonzero(is_large)
        tries = np.full(len(large), self._low.shape[1])
        _require_few(tries)
        for part in chunks(tries, _PAIRS_AT_ONCE):
            batch = large[part]
            meet = (low[:, batch, None] <= self._high[:, None]).all(axis=0)
            meet &= (high[:, batch, None] >= self._low[:, None]).all(axis=0)
            query, listed = np.nonzero(meet)
            yield batch[query], listed

        small = np.flatnonzero(~is_large)
        for (shift,), (first_cell,) in zip(self._shifts, self._first_cells, strict=True):
            areas = np.prod((last[:, small] >> shift) - (first[:, small] >> shift) + 1, axis=0)
            _require_few(areas)
            for part in chunks(areas, _PAIRS_AT_ONCE):
                batch = small[part]
                query, x, y = _covered(first[:, batch] >> shift, last[:, batch] >> shift)
                for entry, listed in self._in_cells(first_cell + y * (_SIDE >> shift) + x):
                    queried = batch[query[entry]]
                    # Two rectangles may share many cells. The pair counts in the lowest.
                    for axis, place in enumerate((x, y)):
                        lowest = (
                            np.maximum(first[axis][queried], self._first[axis][listed]) >> shift
                        )
                        keep = lowest == place[entry]
                        keep &= low[axis][queried] <= self._high[axis][listed]
                        keep &= high[axis][queried] >= self._low[axis][listed]
                        entry, queried, listed = (each[keep] for each in (entry, queried, listed))
                    yield queried, listed

    def _in_cells(self, cells: Array) -> Iterator[tuple[Array, Array]]:
        """Yield pairs of a place in `cells` and a rectangle that is listed in that cell."""
        starts, counts = self._starts[cells], self._counts[cells]
        _require_few(counts)
        for part in chunks(counts, _PAIRS_AT_ONCE):
            run, place = spread(counts[part])
            yield run + part.start, self._members[starts[part][run] + place]


class FlatTriangles:
    """Triangles that rays of light and lines are tested against. None may be seen edge on."""

    def __init__(self, corners: Array, window: Array) -> None:
        self.corners = corners
        self.low, self.high = triangle_bounds(corners)
        self.grid = RectangleGrid(self.low[:2], self.high[:2], window)
        # A point is corner 0, plus shares of the sides to the other two. This table finds them.
        first = corners[1] - corners[0]
        second = corners[2] - corners[0]
        twice_area = first[0] * second[1] - first[1] * second[0]
        inverse = np.array([second[1], -second[0], -first[1], first[0]]) / twice_area
        self._table = np.vstack([corners[0, :2], inverse])
        self._depths = np.array([corners[0, 2], first[2], second[2]])
        # The distance from each one's plane, for each unit of depth before or behind it.
        self.facing = np.abs(twice_area) / np.sqrt(np.square(cross(first, second)).sum(axis=0))

    def under(self, points: Array) -> tuple[Array, Array, Array]:
        """Return all that the rays through some points meet: point, triangle and depth."""
        pairs = [(np.empty(0, np.intp), np.empty(0, np.intp))]
        for point, triangle in self.grid.at(points):
            inside = np.flatnonzero(self.holds(triangle, points.take(point, axis=1)))
            pairs.append((point[inside], triangle[inside]))
        point, triangle = map(np.concatenate, zip(*pairs, strict=True))
        return point, triangle, self.depths(triangle, points.take(point, axis=1))

    def depths(self, triangle: Array, points: Array) -> Array:
        """Return the depth of each triangle's plane at its own point."""
        first, second = self._shares(triangle, points)
        base, first_rise, second_rise = self._depths.take(triangle, axis=1)
        depths: Array = base + first * first_rise + second * second_rise
        return depths

    def holds(self, triangle: Array, points: Array) -> Array:
        """Return whether each point is in its own triangle, or on an edge of it."""
        first, second = self._shares(triangle, points)
        inside: Array = (np.minimum(first, second) >= -1e-9) & (first + second <= 1 + 1e-9)
        return inside

    def holds_well(self, triangle: Array, points: Array, margin: float) -> Array:
        """Return whether each point is in its own triangle, at least `margin` from the edges."""
        first, second = self._shares(triangle, points)
        _, _, a, b, c, d = self._table.take(triangle, axis=1)
        inside: Array = (first > margin * np.hypot(a, b)) & (second > margin * np.hypot(c, d))
        inside &= 1 - first - second > margin * np.hypot(a + c, b + d)
        return inside

    def unhidden(self, lines: Array, margin: float, hides: Array | None = None) -> Array:
        """Return (end, axis, N) lines, less those that are wholly behind one triangle.

        `hides` says which triangles count, if not all do.
        """
        line, triangle, depth = self.under(lines[0, :2])
        is_before = depth < lines[0, 2, line] - margin
        if hides is not None:
            is_before &= hides[triangle]
        line, triangle = line[is_before], triangle[is_before]
        starts, ends = lines.take(line, axis=2)
        covers = self.holds_well(triangle, starts, margin) & self.holds_well(triangle, ends, margin)
        covers &= self.depths(triangle, ends) < ends[2] - margin
        return np.delete(lines, line[covers], axis=2)

    def clip(self, triangle: Array, lines: Array) -> tuple[Array, Array]:
        """Return the shares of its way at which each line enters and leaves its own triangle.

        If it misses, it does not enter before it leaves.
        """
        first, second = self._shares(triangle, lines.swapaxes(0, 1))
        enter = np.zeros(len(triangle))
        leave = np.ones(len(triangle))
        for start, end in (first, second, 1 - first - second):
            with np.errstate(divide="ignore", invalid="ignore"):
                crossing = start / (start - end)
            enter = np.where(start < 0, np.maximum(enter, np.where(end < 0, 1, crossing)), enter)
            leave = np.where((end < 0) & (start >= 0), np.minimum(leave, crossing), leave)
        return enter, leave

    def _shares(self, triangle: Array, points: Array) -> tuple[Array, Array]:
        u0, v0, a, b, c, d = self._table.take(triangle, axis=1)
        u = points[0] - u0
        v = points[1] - v0
        return a * u + b * v, c * u + d * v


class Occluders:
    """Remembers where rays ended. A ray nearby likely ends on the same triangle.

    So one test for each size of cell often shows that a point is hidden, in place of a whole ray.
    """

    _SIDES = (16, 64)

    def __init__(self, triangles: FlatTriangles, window: Array) -> None:
        self._triangles = triangles
        self._window = window
        self._last = {side: np.full((side, side), -1) for side in self._SIDES}

    def remember(self, points: Array, triangle: Array) -> None:
        for side, last in self._last.items():
            last[tuple(_cells(points, self._window, side))] = triangle

    def hide(self, points: Array, depths: Array) -> Array:
        """Return which of some points, at these depths, are surely behind a known triangle."""
        is_hidden = np.zeros(len(depths), bool)
        for side, last in self._last.items():
            triangle = last[tuple(_cells(points, self._window, side))]
            tried = np.flatnonzero((triangle >= 0) & ~is_hidden)
            triangle = triangle[tried]
            tried_points = points.take(tried, axis=1)
            is_before = self._triangles.depths(triangle, tried_points) < depths[tried]
            is_hidden[tried] = is_before & self._triangles.holds(triangle, tried_points)
        return is_hidden


def triangle_bounds(corners: Array) -> tuple[Array, Array]:
    """Return the low and high corner of the box around each of (corner, axis, N) triangles."""
    a, b, c = corners
    return np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)


def _cells(points: Array, window: Array, side: int) -> Array:
    """Return the (2, N) cell of each point, in a grid with so many along each side."""
    low, high = window[..., None]
    cells: Array = ((points - low) * (side / (high - low))).clip(0, side - 1).astype(np.intp)
    return cells


def _covered(first: Array, last: Array) -> tuple[Array, Array, Array]:
    """Return each cell of (2, N) ranges of cells: the range's number, and the cell's x and y."""
    widths, heights = last - first + 1
    item, place = spread(widths * heights)
    width = widths[item]
    y = ((place + 0.5) / width).astype(np.intp)  # Far quicker than a division of integers.
    x = place - y * width
    return item, first[0][item] + x, first[1][item] + y


def _require_few(counts: Array) -> None:
    if counts.sum() > _MOST_PAIRS:
        raise TooDetailedError(
            "Too many faces lie behind one another in this light. Use simpler casters, ignore "
            "dense scenery, or use a Sun and land_on PLANE."
        )
