"""Which tiles a player can walk between.

First each tile tries a straight line to those in the cells beside it. That joins nearly all that
can be joined. Where two groups then come close and are still apart, there may be a narrow door
between them that no line fits through, so the floor there is searched on a much finer grid.

Links are (2, N) tile numbers.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...geometry.arrays import Array, chunks, least_of_each
from ...geometry.constants import TIE, UP
from ...geometry.graph import Graph
from ...geometry.topology import components
from ...jobs import Job, stage
from .. import grid
from ..grid import PointGrid
from ..strides import Walker
from ..surface import Surface

_AT_ONCE = 10_000
_SPOTS_AT_ONCE = 10_000


class Paths:
    """Gives a `surface` its links. An island is all that is joined both ways."""

    def __init__(self, walker: Walker, surface: Surface) -> None:
        self._walker = walker
        self.surface = surface
        # Tiles are not at their cells' centers.
        self._climb = walker.step + 1.7 * surface.size * walker.tilt
        self._has_room = np.ones(len(surface), bool)
        self.islands = np.arange(len(surface))

    def find(self, have_room: Callable[[Array], Array]) -> Job[None]:
        """Link the tiles. `have_room` says which of some (3, N) points a walking body fits on."""
        for chunk in chunks(len(self.surface), _AT_ONCE):
            self._has_room[chunk] = have_room(self.surface.points[:, chunk])
            yield 0.0
        yield from stage(self._join_neighbors(), 0, 0.8)
        yield from stage(self._join_closely(), 0.8, 1)
        self._add(self._leaning(np.flatnonzero(~self._has_room)))

    def add(self, points: Array, normals: Array) -> None:
        """Take these tiles, which begin with the earlier ones, and link the new ones."""
        first = len(self.surface)
        self.surface = replace(self.surface, points=points, normals=normals)
        has_room = self._walker.has_room(points[:, first:])
        self._has_room = np.append(self._has_room, has_room)
        self.islands = np.append(self.islands, self.islands.max() + 1 + np.arange(len(has_room)))
        new, other = self.surface.near(points[:, first:], 1, self._climb, self._climb)
        links = np.array([first + new, other])
        links = links[:, has_room[new] & self._has_room[other] & (other < first + new)]
        links = links[:, self._walker.can_walk(points[:, links[0]], points[:, links[1]])]
        self._add(np.hstack([links, self._leaning(first + np.flatnonzero(~has_room))]))

    def _add(self, links: Array) -> None:
        self.surface = replace(self.surface, links=np.hstack([self.surface.links, links]))
        self.islands = components(len(self.islands), self.islands[links].T)[self.islands]

    def _join_neighbors(self) -> Job[None]:
        points = self.surface.points
        cells = PointGrid(points, self.surface.size)
        found = [self.surface.links]
        usable = np.flatnonzero(self._has_room)
        for chunk in chunks(len(usable), _AT_ONCE):
            some = usable[chunk]
            for offset in (*grid.SIDES[:2], (0, 0)):
                which, other = cells.near(points[:, some], [offset], self._climb, self._climb)
                links = np.array([some[which], other])
                links = links[:, self._has_room[other] & (any(offset) | (some[which] < other))]
                ends = points[:, links[0]], points[:, links[1]]
                found.append(links[:, self._walker.can_walk(*ends)])
                yield chunk.start / len(usable)
        self._add(np.hstack(found))

    def _join_closely(self) -> Job[None]:
        points = self.surface.points
        walker = self._walker
        is_rim = self._has_room & ~self.surface.is_inner
        rim = np.flatnonzero(is_rim)
        own, other = self.surface.near(points[:, rim], 2, 2 * self._climb, 2 * self._climb)
        pairs = np.array([rim[own], other])[:, is_rim[other] & (rim[own] < other)]
        step = points[:, pairs[1]] - points[:, pairs[0]]
        is_gentle = np.abs(step[2]) <= walker.step + np.hypot(*step[:2]) * walker.tilt
        pairs = pairs[:, is_gentle & (self.islands[pairs[0]] != self.islands[pairs[1]])]
        # Through a door that a body fits, some two of the tiles beside it see each other.
        ends = points[:, pairs].swapaxes(0, 1)
        ends[:, 2] = ends[:, 2].max(axis=0)
        pairs = pairs[:, walker.tracer.is_clear(*ends)]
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
        size = self.surface.size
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
        points = self.surface.points
        near = self.surface.near(points[:, cramped], 2, self._climb, self._climb)
        links = np.array([cramped[near[0]], near[1]])[:, self._has_room[near[1]]]
        starts, ends = (points[:, end] + walker.step * UP[:, None] for end in links)
        gaps = np.linalg.norm(ends - starts, axis=0)
        is_level = np.abs(ends[2] - starts[2]) <= walker.step + gaps * 0.3
        links, gaps = (
            each[..., is_level & ~walker.tracer.between(starts, ends)] for each in (links, gaps)
        )
        return links[:, least_of_each(links[0], gaps)] if links.size else links
