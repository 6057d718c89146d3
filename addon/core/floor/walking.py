"""Which tiles a player can walk between.

First each tile tries a straight line to those in the cells beside it. That joins nearly all that
can be joined. Where two groups then come close and are still apart, there may be a narrow door
between them that no line fits through, so the floor there is searched on a much finer grid.

Links are (2, N) tile numbers.
"""

import math
from collections.abc import Callable

import numpy as np

from ..geometry.arrays import Array, chunks, least_of_each
from ..geometry.constants import TIE, UP
from ..geometry.graph import Graph
from ..geometry.topology import components
from ..jobs import Job, stage
from . import grid
from .grid import PointGrid
from .strides import Walker

_AT_ONCE = 10_000
_SPOTS_AT_ONCE = 10_000


class Paths:
    """The ways on foot between (3, N) points. An island is all that is joined both ways."""

    def __init__(self, walker: Walker, points: Array, size: float) -> None:
        self._walker = walker
        self._points = points
        self._size = size
        self._cells = PointGrid(points, size)
        count = points.shape[1]
        self._climb = (
            walker.step + 1.7 * size * walker.tilt
        )  # Tiles are not at their cells' centers.
        self._beside = np.full((len(grid.SIDES), count), -1, np.int32)
        self.links = np.empty((2, 0), np.intp)
        self._has_room = np.ones(count, bool)
        self.islands = np.arange(count)

    def find(self, have_room: Callable[[Array], Array]) -> Job[None]:
        """Link the points. `have_room` says which of some (3, N) points a walking body fits on."""
        points = self._points
        for chunk in chunks(points.shape[1], _AT_ONCE):
            self._has_room[chunk] = have_room(points[:, chunk])
            yield 0.0
        yield from stage(self._join_neighbors(), 0, 0.8)
        yield from stage(self._join_closely(), 0.8, 1)
        self._add(self._leaning(np.flatnonzero(~self._has_room)))

    def add(self, points: Array) -> None:
        """Take in more points, and link each to those around it that it can be walked to from."""
        first = self._points.shape[1]
        count = points.shape[1]
        has_room = self._walker.has_room(points)
        self._points = np.hstack([self._points, points])
        self._cells = PointGrid(self._points, self._size)
        self._has_room = np.append(self._has_room, has_room)
        self._beside = np.hstack([self._beside, np.full((len(grid.SIDES), count), -1, np.int32)])
        self.islands = np.append(self.islands, self.islands.max() + 1 + np.arange(count))
        new, other = self._cells.near(points, grid.within(1), self._climb, self._climb)
        links = np.array([first + new, other])
        links = links[:, has_room[new] & self._has_room[other] & (other < first + new)]
        ends = self._points[:, links[0]], self._points[:, links[1]]
        cramped = first + np.flatnonzero(~has_room)
        self._add(np.hstack([links[:, self._walker.can_walk(*ends)], self._leaning(cramped)]))

    def open_sides(self, among: Array) -> tuple[Array, Array]:
        """Return where these points have no link to the next cell: a number in SIDES, and which."""
        side, which = np.nonzero((self._beside[:, among] < 0) & self._has_room[among])
        return side, among[which]

    def both_ways(self) -> Array:
        """Return every link in both directions, the straight ones first."""
        right, up = self._beside[:2]
        square = np.flatnonzero(
            (right >= 0) & (up >= 0) & (up[right] >= 0) & (up[right] == right[up])
        )
        across = np.hstack([[square, up[right[square]]], [right[square], up[square]]])
        return np.hstack([self.links, self.links[::-1], across, across[::-1]])

    def _add(self, links: Array) -> None:
        self.links = np.hstack([self.links, links])
        self.islands = components(len(self.islands), self.islands[links].T)[self.islands]

    def _join_neighbors(self) -> Job[None]:
        points = self._points
        found = [self.links]
        usable = np.flatnonzero(self._has_room)
        for chunk in chunks(len(usable), _AT_ONCE):
            some = usable[chunk]
            for side, offset in enumerate([*grid.SIDES[:2], (0, 0)]):
                which, other = self._cells.near(points[:, some], [offset], self._climb, self._climb)
                links = np.array([some[which], other])
                links = links[:, self._has_room[other] & ((side < 2) | (some[which] < other))]
                links = links[:, self._walker.can_walk(points[:, links[0]], points[:, links[1]])]
                if side < 2:
                    self._beside[side, links[0]], self._beside[side + 2, links[1]] = links[::-1]
                found.append(links)
                yield chunk.start / len(usable)
        self._add(np.hstack(found))

    def _join_closely(self) -> Job[None]:
        points = self._points
        walker = self._walker
        rim = np.flatnonzero(self._has_room & (self._beside < 0).any(axis=0))
        offsets = grid.forward(grid.within(2))
        climb = 2 * self._climb
        pairs = rim[
            np.array(
                PointGrid(points[:, rim], self._size).near(points[:, rim], offsets, climb, climb)
            )
        ]
        step = points[:, pairs[1]] - points[:, pairs[0]]
        is_gentle = np.abs(step[2]) <= walker.step + np.hypot(*step[:2]) * walker.tilt
        pairs = pairs[:, is_gentle & (self.islands[pairs[0]] != self.islands[pairs[1]])]
        if not pairs.size:
            return
        on_grid, spots = yield from self._fine_spots(points[:, np.unique(pairs)])
        fine = PointGrid(on_grid, walker.spacing)
        count = spots.shape[1]
        climb = walker.step + walker.spacing * math.tan(min(walker.rules.max_slope, 1.1))
        steps = np.array(fine.near(on_grid, grid.forward(grid.within(1))[1:], climb, climb))
        # Only a slope may rise by more than a step.
        steep = np.flatnonzero(np.abs(np.diff(spots[2, steps], axis=0)[0]) > walker.step)
        is_slope = walker.can_walk(spots[:, steps[0, steep]], spots[:, steps[1, steep]])
        steps = np.delete(steps, steep[~is_slope], axis=1)

        # Each spot goes to the nearest tile on foot. Tiles whose spots meet are linked.
        tile, spot = fine.near(points[:, rim], grid.within(1), walker.step, walker.step)
        tile = rim[tile]
        gaps = np.linalg.norm(points[:, tile] - spots[:, spot], axis=0)
        nearest = least_of_each(tile, gaps)
        tile_of = np.full(count, -1)
        tile_of[spot[nearest]] = tile[nearest]
        for old, new in Graph(count, np.hstack([steps, steps[::-1]])).flood(
            spot[nearest], tile_of < 0
        ):
            tile_of[new] = tile_of[old]
        links = np.hstack([tile_of[steps], [tile[nearest], tile_of[spot[nearest]]]])
        links = links[:, (links[0] >= 0) & (self.islands[links[0]] != self.islands[links[1]])]
        self._add(np.unique(links, axis=1))

    def _fine_spots(self, around: Array) -> Job[tuple[Array, Array]]:
        """Return places with room to walk, in the cells around some points.

        Each is given twice: on the fine grid, and where the body fits, which is a little aside.
        """
        walker = self._walker
        size = self._size
        tracer = self._walker.tracer
        own = np.floor(around / np.array([[size], [size], [self._climb]]))
        boxes = np.unique(
            np.hstack([own + np.array([[x], [y], [0]]) for x, y in grid.within(1)]), axis=1
        )
        low = boxes * np.array([[size], [size], [self._climb]]) - self._climb / 2 * UP[:, None]
        high = low + np.array([[size], [size], [2 * self._climb]])
        box, face = tracer.near(low, high)
        box = box[walker.walkable[face]]
        face = face[walker.walkable[face]]
        steps = np.indices((math.ceil(size / walker.spacing - 1e-6),) * 2).reshape(2, -1, 1)
        found = [np.empty((3, 0))]
        for part in chunks(np.full(len(box), steps.shape[1]), 20 * _AT_ONCE):
            x, y = (
                np.ceil(low[:2, None, box[part]] / walker.spacing - 0.5) + steps + 0.5031
            ) * walker.spacing
            z = walker.heights(face[part], x, y)
            found.append(
                np.array([x, y, z])[:, (z >= low[2, box[part]]) & (z <= high[2, box[part]])]
            )
            yield part.stop / len(box) / 2
        spots = np.hstack(found)
        keys = grid.keys(spots, walker.spacing)
        order = np.argsort(keys)
        spots = spots[:, order[np.abs(np.diff(keys[order], append=np.inf)) > TIE]]
        spots = np.delete(spots, tracer.above(spots, TIE, walker.step)[0], axis=1)
        eased = spots.copy()
        fits = np.zeros(spots.shape[1], bool)
        for chunk in chunks(len(fits), _SPOTS_AT_ONCE):
            eased[:, chunk], fits[chunk] = walker.eased(spots[:, chunk])
            yield 0.5 + chunk.start / len(fits) / 2
        return spots[:, fits], eased[:, fits]

    def _leaning(self, cramped: Array) -> Array:
        """Some engines land where no body fits. Such a tile gets one link, and joins nothing."""
        walker = self._walker
        near = self._cells.near(self._points[:, cramped], grid.within(2), self._climb, self._climb)
        links = np.array([cramped[near[0]], near[1]])[:, self._has_room[near[1]]]
        starts, ends = (self._points[:, end] + walker.step * UP[:, None] for end in links)
        gaps = np.linalg.norm(ends - starts, axis=0)
        is_level = np.abs(ends[2] - starts[2]) <= walker.step + gaps * 0.3
        links, gaps = (
            each[..., is_level & ~walker.tracer.between(starts, ends)] for each in (links, gaps)
        )
        return links[:, least_of_each(links[0], gaps)] if links.size else links
