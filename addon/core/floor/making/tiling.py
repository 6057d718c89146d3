"""Finds the tiles on a level's floors.

The points come from the floors themselves, so no rays are needed. For each triangle that is flat
enough, the cells' centers inside it are lifted onto its plane, and kept if they pass a test, such
as that the body has room there.

A center may be too near a wall although the cell has room elsewhere. So this is done for nine spots
in turn, a third of a cell apart, and each spot fills only the places that are still empty.

Narrow ground can slip between all nine. That is left to `cover.py`.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import product

import numpy as np

from ...geometry.arrays import Array, chunks, end_to_end, run_starts, spread
from ...geometry.constants import TIE, margin_at
from ...jobs import Job
from .. import grid
from ..floor_tracer import FloorTracer
from ..region import Region
from ..tiles import MAX_TILES, Tiles, plan_bounds

# Says which spots will do, given their (3, N) points, their normals and their faces.
SpotTest = Callable[[Array, Array, Array], Array]
# In batches: the share that is done, (2, N) points, and the triangle that each is in.
Candidates = Iterator[tuple[float, Array, Array]]

# The odd shift keeps a cell's spots off the round numbers that walls and seams are built on.
_CENTER = np.array([0.5031, 0.5017])
# Where in its cell a tile may stand: the center if it can, then beside it, then in a corner.
_SPOTS = _CENTER + np.array(sorted(product((0, -1, 1), repeat=2), key=np.count_nonzero)) / 3
# The center, and spots between those, for passages that a body only just fits.
_FOOTHOLDS = _CENTER + np.array([(0, 0), (1, 0), (-1, 1), (0, -1), (2.9, 2.9)]) / 6
_CELLS_AT_ONCE = 20_000
_POINTS_AT_ONCE = 200_000


def on_faces(
    tracer: FloorTracer,
    floors: Array,
    bounds: tuple[Array, Array],
    size: float,
    region: Region | None,
    known: Tiles,
    test: SpotTest,
) -> Job[Tiles]:
    """Return the `known` tiles, followed by those on the faces with these numbers.

    `bounds` are (2, N) low and high corners: the part of each face that is wanted, seen from above.
    """
    corners = tracer.faces.corners[..., floors]
    passes = [_grid_points(corners, *bounds, size, spot) for spot in _SPOTS]
    return _Tiler(tracer, size, region, known, test).fill(floors, passes, MAX_TILES)


def with_footholds(
    tracer: FloorTracer,
    floors: Array,
    size: float,
    region: Region | None,
    known: Tiles,
    test: SpotTest,
) -> Job[Tiles]:
    """Return the `known` tiles, followed by those that can only be walked over on these faces."""
    corners = tracer.faces.corners[..., floors]
    low, high = plan_bounds(corners, region)
    candidates = [_grid_points(corners, low, high, size, spot) for spot in _FOOTHOLDS]
    tiler = _Tiler(tracer, size, region, known, test)
    tiles = yield from tiler.fill(floors, candidates, len(known) + MAX_TILES)
    tiles.landable[len(known) :] = False
    return tiles


class _Tiler:
    """Adds tiles to some known ones, wherever a cell has none at that height."""

    def __init__(
        self, tracer: FloorTracer, size: float, region: Region | None, known: Tiles, test: SpotTest
    ) -> None:
        self._tracer = tracer
        self._size = size
        self._region = region
        self._test = test
        self._parts = [known]
        self._taken = np.sort(grid.keys(known.points, size))  # The cell and height of each tile.

    def fill(self, floors: Array, passes: Sequence[Candidates], most: int) -> Job[Tiles]:
        """Return all tiles, after trying points on the faces with these numbers.

        It stops early once there are more than `most`.
        """
        faces = self._tracer.faces.take(floors)
        # A tile stays a little inside its face, so that rounding cannot make an arc miss that.
        planes = faces.planes(-2 * margin_at(faces.corners))
        for number, candidates in enumerate(passes):
            for done, xy, face in candidates:
                if len(self._taken) > most:
                    return end_to_end(self._parts)
                points, on = self._lifted(planes, xy, face)
                keys = [self._taken]
                for new in self._accepted(points, floors[on]):
                    self._parts.append(new)
                    keys.append(grid.keys(new.points, self._size))
                    yield (number + done) / len(passes)
                if len(keys) > 1:
                    self._taken = np.sort(np.concatenate(keys), kind="stable")
                yield (number + done) / len(passes)
        return end_to_end(self._parts)

    def _lifted(self, planes: Array, xy: Array, faces: Array) -> tuple[Array, Array]:
        """Lift (2, N) points onto their faces. Return those inside them, and those faces."""
        x, y, z, offset = planes.take(faces, axis=2).swapaxes(0, 1)
        # Row 0 is the face's own plane, which gives the height. The others are its edges'.
        level = x * xy[0] + y * xy[1] + offset
        points = np.vstack([xy, -level[0] / z[0]])
        keep = (level[1:] + z[1:] * points[2]).min(axis=0) >= 0
        if self._region is not None:
            keep &= self._region.contains(points)
        return points[:, keep], faces[keep]

    def _accepted(self, points: Array, faces: Array) -> Iterator[Tiles]:
        """Yield, in pieces, the points that pass the test and whose place is still free."""
        tracer = self._tracer
        rules = tracer.rules
        normals = tracer.faces.normals[:, faces]
        normals = normals * np.sign(normals[2])

        # Two points of one cell are on the same storey if a step, or their slope, explains the gap.
        climb = self._size * np.minimum(np.hypot(*normals[:2]) / normals[2], 4)
        storey = min(rules.step_height, rules.player_height / 2) + climb + TIE
        keys = grid.keys(points, self._size)
        next_tile = np.append(self._taken, np.inf)[np.searchsorted(self._taken, keys - 1j * storey)]
        free = np.flatnonzero(next_tile >= keys + 1j * storey)
        if not len(free):
            return
        free = free[np.argsort(keys[free], kind="stable")]

        # Cut between cells, so that rivals for one place stay together.
        cuts = run_starts(keys[free].real)[_CELLS_AT_ONCE::_CELLS_AT_ONCE]
        for part in np.split(free, cuts):
            part = part[self._test(points[:, part], normals[:, part], faces[part])]
            # Faces that coincide give the same point twice.
            part = part[np.abs(np.diff(keys[part], append=np.inf)) > TIE]
            part = part[tracer.is_uncovered(points[:, part])]
            owners = tracer.faces.owners[faces[part]]
            yield Tiles.at(tracer, points[:, part], normals[:, part], owners)


def _grid_points(corners: Array, low: Array, high: Array, size: float, spot: Array) -> Candidates:
    """Yield the grid's points in each triangle.

    Each row of the grid is cut with the triangle, so a long thin one costs only its own area.
    """
    low, high = (end / size - spot[:, None] for end in (low, high))
    plan = corners[:, :2] / size - spot[:, None]  # Now the points are at whole numbers.
    first_row = np.ceil(low[1])
    row_counts = (np.floor(high[1]) - first_row + 1).clip(0).astype(np.int64) * (high[0] >= low[0])
    for some in chunks(row_counts, _POINTS_AT_ONCE):
        face, row = spread(row_counts[some])
        face += some.start
        y = first_row[face] + row
        (x0, y0), (x1, y1) = (ends[..., face].swapaxes(0, 1) for ends in (plan, plan[[1, 2, 0]]))
        crosses = ((y0 <= y) == (y <= y1)) | (y0 == y) | (y1 == y)
        x = x0 + (x1 - x0) * (y - y0) / np.where(y1 == y0, np.inf, y1 - y0)
        left = np.ceil(np.maximum(np.where(crosses, x, np.inf).min(axis=0), low[0, face]))
        right = np.floor(np.minimum(np.where(crosses, x, -np.inf).max(axis=0), high[0, face]))
        counts = (right - left + 1).clip(0).astype(np.int64)
        for part in chunks(counts, _POINTS_AT_ONCE):
            span, column = spread(counts[part])
            span += part.start
            xy = (np.array([left[span] + column, y[span]]) + spot[:, None]) * size
            yield (face[part.stop - 1] + 1) / len(row_counts), xy, face[span]
