"""Makes a reach map from a level's first tiles. The search proposes, and the arc decides.

1. `hop_search` solves for aims between tiles, and from and to the brinks of floors. After an
   edit, `replay` gives it the earlier hops to build on.
2. The `referee` gives each of those the verdict of a single arc.
3. The `playtest` aims at random. A valid landing that no reached tile holds becomes a tile, and
   the search goes on from there. It ends when a whole run of aims finds nothing, or gives up.
4. `ways_back` finds which tiles have a way back to the start.
"""

import numpy as np

from ..arc.engines import engine_of
from ..arc.stops import World
from ..floor.region import Region
from ..floor.strides import Walker
from ..floor.tiles import Tiles
from ..geometry.arrays import Array
from ..jobs import Job, stage
from . import brinks, by_walls, ways_back
from .floors import Floors
from .hands import Hands
from .playtest.rounds import Playtest
from .reach_map import Player, ReachMap
from .referee import Referee
from .replay import Earlier, Replay
from .search.hop_finder import HopFinder
from .search.hop_search import HopSearch


class Mapping:
    """One map in the making. After `run`, its `playtest` knows what could not be judged."""

    def __init__(
        self,
        world: World,
        referee: Referee,
        region: Region | None,
        player: Player,
    ) -> None:
        self._world = world
        self._referee = referee
        self._region = region
        self._player = player

    def run(
        self, walker: Walker, tiles: Tiles, earlier: Earlier | None
    ) -> Job[tuple[ReachMap, Array]]:
        """Return the map, and the owner of each of its tiles. The first tile is the start."""
        player = self._player
        referee = self._referee
        floors = self._floors = Floors(referee, walker, tiles, self._region, player.walks)
        yield from stage(floors.join(), 0, 0.15)
        replay = Replay(earlier, floors) if earlier else None
        tiles = floors.tiles
        last_places = yield from stage(brinks.find(referee, floors.surface), 0.15, 0.2)
        hands = Hands(self._world, tiles, floors.surface, player, last_places)
        finder = HopFinder(self._world, tiles, referee)
        search = self._search = HopSearch(finder, hands, floors.walks())
        self.playtest = Playtest(referee, floors, search, self._region, player.max_hops)
        if replay:
            counting = replay.count_hops(search, self.playtest.player, player.max_hops)
        else:
            counting = search.count_hops(player.max_hops)
        yield from stage(counting, 0.2, 0.6)
        yield from stage(self.playtest.run(), 0.6, 0.8)
        back = ways_back.find(search, floors, self.playtest.player)
        can_return = yield from stage(back, 0.8, 0.97)
        return (yield from stage(self._result(walker, can_return), 0.97, 1))

    def _result(self, walker: Walker, can_return: Array) -> Job[tuple[ReachMap, Array]]:
        floors = self._floors
        tiles = floors.tiles
        hops = self._search.hops
        is_reached = hops.counts >= 0
        engine = engine_of(self._world.rules)
        kept = is_reached.copy()
        missed = tiles.landable & ~is_reached
        kept[missed] = engine.are_worth_showing(tiles.points[:, missed], self._world)
        numbers = np.append(np.cumsum(kept) - 1, -1)  # The last is for "no previous tile".
        surface = floors.surface.take(kept)
        hosts = yield from stage(by_walls.hosts(engine, walker, surface, is_reached[kept]), 0, 0.5)
        extents = yield from stage(by_walls.extents(surface, hosts, walker.step), 0.5, 1)
        reach = ReachMap(
            surface=surface,
            hops=hops.counts[kept],
            can_return=can_return[kept],
            landable=tiles.landable[kept],
            islands=floors.islands[kept],
            previous=numbers[hops.previous[kept]],
            hands=hops.launches.start.T[kept],
            velocities=hops.launches.velocity.T[kept],
            times=hops.times[kept],
            ends=hops.ends.T[kept],
            landings=hops.landings.T[kept],
            fall_tops=floors.fall_tops.T[kept],
            fall_bottoms=floors.fall_bottoms.T[kept],
            falls_out=floors.falls_out[kept],
            hosts=hosts,
            extents=extents,
            cut_short=self._search.is_cut_short,
            aims_tested=self.playtest.aims_tested,
        )
        return reach, tiles.owners[kept]
