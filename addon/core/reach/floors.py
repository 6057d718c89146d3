"""A map's tiles while it is being made, and how they are joined on foot. More can be added."""

from dataclasses import replace
from functools import partial

import numpy as np

from ..arc.engines import engine_of
from ..floor import grid
from ..floor.region import Region
from ..floor.strides import Walker
from ..floor.tiles import Tiles
from ..floor.walking import Paths
from ..geometry.arrays import Array, end_to_end, least_of_each
from ..geometry.constants import UP
from ..geometry.faces import NO_OWNER
from ..jobs import Job, stage
from . import falls
from .falls import End
from .referee import Referee


class Floors:
    """With `walks`, players also walk off edges. Each tile then has its worst fall, if any.

    That goes from `fall_tops` to `fall_bottoms`, which are (3, N), and the same if there is none.
    """

    def __init__(
        self, referee: Referee, walker: Walker, tiles: Tiles, region: Region | None, walks: bool
    ) -> None:
        self.tiles = tiles
        self._referee = referee
        self._walker = walker
        self._region = region
        self._walks = walks
        self._paths = Paths(walker, tiles.points, referee.size)
        self._cells = grid.PointGrid(tiles.points, referee.size)
        self._drops = np.empty((2, 0), np.intp)
        self.fall_tops = np.zeros((3, len(tiles)), np.float32)
        self.fall_bottoms = np.zeros((3, len(tiles)), np.float32)
        self.falls_out = np.zeros(len(tiles), bool)

    @property
    def islands(self) -> Array:
        return self._paths.islands

    @property
    def neighbors(self) -> Array:
        """The (2, N) tiles that are a short walk apart, each pair once."""
        return self._paths.links

    def links(self) -> Array | None:
        """Return the (2, N) tiles that can be walked from and to, or None if players do not."""
        return np.hstack([self._paths.both_ways(), self._drops]) if self._walks else None

    def join(self) -> Job[None]:
        """Find the ways on foot between the first tiles."""
        have_room = partial(engine_of(self._referee.rules).have_room_to_walk, walker=self._walker)
        yield from stage(self._paths.find(have_room), 0, 0.8)
        yield from stage(self.walk_off(np.arange(len(self.tiles))), 0.8, 1)

    def add(self, feet: Array, normals: Array, owners: Array, landable: Array) -> Array:
        """Add tiles at (3, N) points, and return their numbers."""
        first = len(self.tiles)
        new = replace(Tiles.at(self._walker.tracer, feet, normals, owners), landable=landable)
        self.tiles = end_to_end([self.tiles, new])
        self._cells = grid.PointGrid(self.tiles.points, self._referee.size)
        self._paths.add(feet)
        self.fall_tops = np.pad(self.fall_tops, ((0, 0), (0, len(new))))
        self.fall_bottoms = np.pad(self.fall_bottoms, ((0, 0), (0, len(new))))
        self.falls_out = np.pad(self.falls_out, (0, len(new)))
        return first + np.arange(len(new))

    def holders(self, feet: Array, is_wanted: Array, rise: float = 0) -> Array:
        """Return the nearest wanted tile that is a step from each point, or -1."""
        size = self._referee.size
        climb = self._walker.step + 2 * size
        point, tile = self._cells.near(feet, grid.within(1), climb, climb)
        point = point[is_wanted[tile]]
        tile = tile[is_wanted[tile]]
        gaps = np.linalg.norm(self.tiles.points[:, tile] - feet[:, point], axis=0)
        found = np.full(feet.shape[1], -1)
        # The nearest nearly always does, which spares the others their test.
        for pairs in (least_of_each(point, gaps), np.arange(len(point))):
            pairs = pairs[found[point[pairs]] < 0]
            held = self._referee.can_step(feet[:, point[pairs]], self.tiles, tile[pairs], rise)
            pairs = pairs[held][least_of_each(point[pairs[held]], gaps[pairs[held]])]
            found[point[pairs]] = tile[pairs]
        return found

    def is_beside(self, feet: Array, is_wanted: Array) -> Array:
        """Return whether a wanted tile is as near each point as a holder, walls or not."""
        step = self._walker.step
        point, tile = self._cells.near(feet, grid.within(1), step, step)
        gaps = np.hypot(*(self.tiles.points[:2, tile] - feet[:2, point]))
        is_near = is_wanted[tile] & (gaps <= self._referee.size)
        return np.bincount(point[is_near], minlength=feet.shape[1]) > 0

    def one_a_place(self, feet: Array) -> tuple[Array, Array]:
        """Return the first of some points in each cell and storey, and which of those each has."""
        size = self._referee.size
        _, firsts, places = np.unique(
            np.floor(feet / size + 1e-3), axis=1, return_index=True, return_inverse=True
        )
        return firsts, places.ravel()

    def walk_off(self, among: Array) -> Job[None]:
        """Find where players get to who walk off the open sides of these tiles."""
        if not self._walks:
            return
        side, tile = self._paths.open_sides(among[self.tiles.owners[among] != NO_OWNER])
        ways = np.array(grid.SIDES, float).T[:, side]
        starts = self.tiles.points[:, tile]
        size = self._referee.size
        found = yield from falls.follow(self._walker, starts, ways, size, self._region)

        # Of a tile's falls, one that ends out of the level counts first, and then the deepest.
        fell = np.flatnonzero(found.ends != End.NOTHING)
        depths = np.where(found.ends[fell] == End.OUT, -np.inf, found.bottoms[2, fell])
        worst = fell[least_of_each(tile[fell], depths)]
        self.fall_tops[:, tile[worst]] = found.tops[:, worst]
        self.fall_bottoms[:, tile[worst]] = found.bottoms[:, worst]
        self.falls_out[tile[worst]] = found.ends[worst] == End.OUT

        # The others end on a tile. Where there is none, as in a trench, one is added.
        rests = np.flatnonzero(found.ends == End.GROUND)
        if self._region is not None:
            rests = rests[self._region.contains(found.bottoms[:, rests])]
        feet = found.bottoms[:, rests]
        onto = self.holders(feet, np.ones(len(self.tiles), bool), self._walker.step)
        stuck = np.flatnonzero(onto < 0)
        if len(stuck):
            firsts, places = self.one_a_place(feet[:, stuck])
            count = len(firsts)
            owners = self.tiles.owners[tile[rests[stuck[firsts]]]].clip(0)
            level = np.tile(UP[:, None], count)
            added = self.add(feet[:, stuck[firsts]], level, owners, np.zeros(count, bool))
            onto[stuck] = added[places]
        self._drops = np.hstack([self._drops, [tile[rests], onto]])
