"""A map's tiles and `Surface` while it is being made, and where players fall. Tiles can be added.

With `walks`, players also walk off edges. Each tile then has its worst fall, if any. That goes from
`fall_tops` to `fall_bottoms`, which are (3, N), and the same if there is none.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from ..arc.engines import engine_of
from ..floor.making import outlining
from ..floor.making.walking import Paths
from ..floor.outline import Border
from ..floor.region import Region
from ..floor.strides import SPACING, Walker
from ..floor.surface import Surface
from ..floor.tiles import Tiles
from ..geometry import edges
from ..geometry.arrays import Array, end_to_end, least_of_each
from ..geometry.constants import UP
from ..jobs import Job, stage
from . import falls
from .falls import End
from .referee import Referee


class Floors:
    def __init__(
        self, referee: Referee, walker: Walker, tiles: Tiles, region: Region | None, walks: bool
    ) -> None:
        self.tiles = tiles
        self.surface = Surface(tiles.points, tiles.normals, referee.size)
        self.referee = referee
        self._walker = walker
        self._region = region
        self._walks = walks
        self._paths = Paths(walker, self.surface)
        self._drops = np.empty((2, 0), np.intp)
        self.fall_tops = np.zeros((3, len(tiles)), np.float32)
        self.fall_bottoms = np.zeros((3, len(tiles)), np.float32)
        self.falls_out = np.zeros(len(tiles), bool)

    @property
    def islands(self) -> Array:
        return self._paths.islands

    def walks(self) -> Array | None:
        """Return the (2, N) tiles that can be walked from and to, or None if players do not."""
        return np.hstack([self.surface.walks(), self._drops]) if self._walks else None

    def join(self) -> Job[None]:
        """Find the ways on foot between the first tiles, their outline, and the falls from that."""
        have_room = partial(engine_of(self.referee.rules).have_room_to_walk, walker=self._walker)
        yield from stage(self._paths.find(have_room), 0, 0.6)
        surface = self._paths.surface
        outline = yield from stage(outlining.find(self._walker, surface), 0.6, 0.8)
        self.surface = replace(surface, outline=outline)
        if self._walks:
            yield from stage(self._walk_off(), 0.8, 1)

    def add(self, feet: Array, normals: Array, owners: Array, landable: Array) -> Array:
        """Add tiles at (3, N) points, and return their numbers."""
        first = len(self.tiles)
        new = replace(Tiles.at(self._walker.tracer, feet, normals, owners), landable=landable)
        self.tiles = end_to_end([self.tiles, new])
        self._paths.add(self.tiles.points, self.tiles.normals)
        self.surface = replace(self._paths.surface, outline=self.surface.outline)
        self.fall_tops = np.pad(self.fall_tops, ((0, 0), (0, len(new))))
        self.fall_bottoms = np.pad(self.fall_bottoms, ((0, 0), (0, len(new))))
        self.falls_out = np.pad(self.falls_out, (0, len(new)))
        return first + np.arange(len(new))

    def holders(self, feet: Array, is_wanted: Array | None, rise: float = 0) -> Array:
        return self.surface.holders(self.referee.world.solid, feet, is_wanted, rise)

    def one_a_place(self, feet: Array) -> tuple[Array, Array]:
        """Return the first of some points in each cell and storey, and which of those each has."""
        size = self.referee.size
        _, firsts, places = np.unique(
            np.floor(feet / size + 1e-3), axis=1, return_index=True, return_inverse=True
        )
        return firsts, places.ravel()

    def _walk_off(self) -> Job[None]:
        """Find where players get to who walk over each drop of the outline."""
        drops = self.surface.outline.at(Border.DROP)
        lines, drop = edges.split(drops.lines, SPACING)
        tile = drops.tiles[drop]
        ways = drops.outward[:, drop]
        starts = lines.mean(axis=0) - outlining.INSET * ways
        found = yield from falls.follow(self._walker, starts, ways[:2], self._region)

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
        onto = self.holders(feet, None, self._walker.step)
        stuck = np.flatnonzero(onto < 0)
        if len(stuck):
            firsts, places = self.one_a_place(feet[:, stuck])
            count = len(firsts)
            owners = self.tiles.owners[tile[rests[stuck[firsts]]]].clip(0)
            level = np.tile(UP[:, None], count)
            added = self.add(feet[:, stuck[firsts]], level, owners, np.zeros(count, bool))
            onto[stuck] = added[places]
        self._drops = np.unique([tile[rests], onto], axis=1)
