"""Finds the tiles on a level's floors.

The points come from the floors themselves, so no rays are needed. For each triangle that is flat
enough, the cells' centers inside it are lifted onto its plane, and kept if they pass a test, such
as that the body has room there.

A center may be too near a wall although the cell has room elsewhere. So this is done for nine spots
in turn, a third of a cell apart, and each spot fills only the places that are still empty.

A rail can slip between all nine. So thin triangles are then sampled along their length, and what is
in reach does not depend on where the level lies on the grid.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import product

import numpy as np

from ..geometry.arrays import Array, end_to_end, run_starts
from ..geometry.constants import TIE, margin_at
from ..geometry.faces import Faces
from ..jobs import Job
from . import grid, sampling
from .floor_tracer import FloorTracer
from .region import Region
from .sampling import Candidates
from .tiles import MAX_TILES, Tiles, plan_bounds

# Says which spots will do, given their (3, N) points, their normals and their faces.
SpotTest = Callable[[Array, Array, Array], Array]

# The odd shift keeps a cell's spots off the round numbers that walls and seams are built on.
_CENTER = np.array([0.5031, 0.5017])
# Where in its cell a tile may stand: the center if it can, then beside it, then in a corner.
_SPOTS = _CENTER + np.array(sorted(product((0, -1, 1), repeat=2), key=np.count_nonzero)) / 3
# The center, and spots between those, for passages that a body only just fits.
_FOOTHOLDS = _CENTER + np.array([(0, 0), (1, 0), (-1, 1), (0, -1), (2.9, 2.9)]) / 6
_CELLS_AT_ONCE = 20_000


def passes(faces: Faces, low: Array, high: Array, size: float) -> list[Candidates]:
    """Return the points to try on these faces, in the order in which to try them.

    `low` and `high` are (2, N): the part of each face that is wanted, seen from above.
    """
    wanted = (low <= high).all(axis=0)
    found = [sampling.grid_points(faces.corners, low, high, size, spot) for spot in _SPOTS]
    found.append(sampling.along_lines(*sampling.spokes(faces, size, wanted), size))
    return found


def passes_between(corners: Array, low: Array, high: Array, size: float) -> list[Candidates]:
    """Return more points to try: the cells' centers, and spots between the nine."""
    return [sampling.grid_points(corners, low, high, size, spot) for spot in _FOOTHOLDS]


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
    candidates = passes_between(corners, low, high, size)
    tiler = Tiler(tracer, size, region, known, test)
    tiles = yield from tiler.fill(floors, candidates, len(known) + MAX_TILES)
    tiles.landable[len(known) :] = False
    return tiles


class Tiler:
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

    def fill(
        self, floors: Array, passes: Sequence[Candidates], most: int, lines_from: int = len(_SPOTS)
    ) -> Job[Tiles]:
        """Return all tiles, after trying points on the faces with these numbers.

        It stops early once there are more than `most`. The passes from number `lines_from` on are
        along lines, and so have several points in a cell.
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
                for new in self._accepted(points, floors[on], crowded=number >= lines_from):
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

    def _accepted(self, points: Array, faces: Array, *, crowded: bool) -> Iterator[Tiles]:
        """Yield, in pieces, the points that pass the test and whose place is still free.

        With `crowded`, there may be several for one cell and storey, of which one is kept.
        """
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
            if not crowded:  # Faces that coincide give the same point twice.
                part = part[np.abs(np.diff(keys[part], append=np.inf)) > TIE]
            owners = tracer.faces.owners[faces[part]]
            new = Tiles.at(tracer, points[:, part], normals[:, part], owners)
            # The underside of a thin slab has room for a body, but it is not a floor.
            if tracer.one_sided:
                kept = np.flatnonzero(tracer.covering(new.points, TIE / 4) < 0)
            else:
                kept = np.flatnonzero(new.headroom > rules.step_height + TIE)
            if crowded:
                kept = kept[np.abs(np.diff(keys[part[kept]], append=np.inf)) > storey[part[kept]]]
            yield new.take(kept)
