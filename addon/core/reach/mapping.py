"""Makes a reach map from a level's first tiles. The search proposes, and the arc decides.

1. `hop_search` solves for aims between tiles, and from and to the edges of floors.
2. The `referee` gives each of those the verdict of a single arc.
3. The `playtest` aims at random. A valid landing that no reached tile holds becomes a tile, and
   the search goes on from there. It ends when a whole run of aims finds nothing.
4. A second search, toward the start, finds which tiles have a way back.
"""

from collections.abc import Iterator

import numpy as np

from ..arc.engines import ENGINES
from ..arc.landing import solid_around
from ..arc.stops import Stops, World
from ..arc.tracer import Obstacles
from ..floor.region import Region
from ..floor.strides import Walker
from ..floor.tiles import Tiles, are_buried
from ..geometry.arrays import Array
from ..geometry.faces import NO_OWNER
from ..jobs import Job, stage
from . import by_walls, edges, ways_back
from .floors import Floors
from .hands import Hands
from .playtest import NO_AIMS, Aims, Playtest
from .reach_map import Player, ReachMap
from .referee import Referee
from .search.arcs import NewHops
from .search.hop_finder import HopFinder
from .search.hop_search import HopSearch

CLEAN_RUN = 3000  # Aims in a row that must find nothing, at the least.

_CLEAN_LANDINGS = 2500  # Valid ones that such a run should have,
_MANY_AIMS = 12_000  # unless it has so many aims.
_AIMS_AT_ONCE = 1000
_MOST_ROUNDS = 80  # Of `CLEAN_RUN` aims each.
_ROUNDS_A_SEARCH = 4
WALL = 0.1  # A face whose unit normal has less than this along Z gets no tile.


class Mapping:
    """One map in the making. After `run`, it also knows what it could not judge."""

    def __init__(
        self,
        world: World,
        referee: Referee,
        level: Obstacles,
        region: Region | None,
        player: Player,
    ) -> None:
        self._world = world
        self._referee = referee
        self._level = level
        self._region = region
        self._player = player
        self.wall: int | None = None  # The owner of a wall that the engine lands players on.
        self.slab: int | None = None  # That of a thin solid that it lands them inside of.
        self.aims_tested = 0
        self._landings = 0  # The valid ones among those aims.

    def run(self, walker: Walker, tiles: Tiles) -> Job[tuple[ReachMap, Array]]:
        """Return the map, and the owner of each of its tiles. The first tile is the start."""
        player = self._player
        referee = self._referee
        floors = self._floors = Floors(referee, walker, tiles, self._region, player.walks)
        yield from stage(floors.join(), 0, 0.15)
        tiles = floors.tiles
        on_floors = np.flatnonzero(tiles.landable & (tiles.owners >= 0))
        rims = yield from stage(edges.find(referee, tiles, on_floors), 0.15, 0.2)
        self._finder = HopFinder(self._world, tiles, referee)
        self._hands = Hands(self._world, tiles, player.hand_height, player.hand_reach, rims)
        self.playtest = Playtest(referee, floors, self._hands)
        self._search = HopSearch(self._finder, self._hands, floors.links())
        self._cut_short = yield from stage(self._search.count_hops(player.max_hops), 0.2, 0.6)
        yield from stage(self._play(), 0.6, 0.8)
        back = ways_back.find(self._finder, self._hands, floors, self._search.hops, self._cut_short)
        can_return = yield from stage(back, 0.8, 0.97)
        return (yield from stage(self._result(walker, can_return), 0.97, 1))

    @property
    def is_reached(self) -> Array:
        reached: Array = self._search.hops.counts >= 0
        return reached

    @property
    def origins(self) -> Array:
        """The tiles that players get to, and may hop on from."""
        counts = self._search.hops.counts
        may_hop = counts < (self._player.max_hops or np.inf)
        return np.flatnonzero((counts >= 0) & may_hop & self._hands.usable)

    def _play(self) -> Job[None]:
        """Aim at random, and search on from the finds, until a whole run finds nothing."""
        first_count = len(self._floors.tiles)
        waiting = 0  # Rounds with finds that have not been searched on from.
        for number in range(1, _MOST_ROUNDS + 1):
            before = np.count_nonzero(self.is_reached)
            has_found = yield from stage(self._take_strays(self._round(first_count)), 0.5, 0.5)
            after = np.count_nonzero(self.is_reached)
            waiting += after > before
            self.aims_tested += CLEAN_RUN
            is_over = self._landings >= _CLEAN_LANDINGS or self.aims_tested >= _MANY_AIMS
            is_over &= not has_found
            # A search costs far more than a round, so it takes the finds of several.
            if waiting and (is_over or waiting == _ROUNDS_A_SEARCH or number == _MOST_ROUNDS):
                searching = self._search.count_hops(self._player.max_hops)
                self._cut_short |= yield from stage(searching, 0.5, 0.5)
                has_found |= np.count_nonzero(self.is_reached) > after
                waiting = 0
            if has_found:
                self.aims_tested = self._landings = 0
            elif is_over:
                return

    def _round(self, first_count: int) -> Iterator[Aims]:
        """Yield `CLEAN_RUN` aims or more. The tiles from `first_count` on are earlier finds."""
        playtest = self.playtest
        origins = self.origins
        reached = self.is_reached
        tiles = self._floors.tiles
        sought = tiles.points[:, tiles.landable & ~reached]
        # Where one place had no tile, the places around it may have none either.
        near_finds = playtest.toward(origins, tiles.points[:, first_count:], CLEAN_RUN // 5, 1.5)
        near_sought = playtest.toward(origins, sought, CLEAN_RUN // 5, 0.75)
        yield from (near_finds, near_sought)
        yield playtest.at_random(origins, CLEAN_RUN - len(near_finds) - len(near_sought))
        yield playtest.from_below(origins, reached, CLEAN_RUN // 2)
        missed = self._finder.near_misses()
        yield from playtest.again(missed[:, np.isin(missed[0], origins) & ~reached[missed[1]]])

    def _fly(self, batches: Iterator[Aims]) -> Job[Aims]:
        """Return those of some aims that land validly where no reached tile holds the player."""
        found = [NO_AIMS]
        for batch in batches:
            for first in range(0, len(batch), _AIMS_AT_ONCE):
                aims = batch.take(np.arange(first, min(first + _AIMS_AT_ONCE, len(batch))))
                stops = self._referee.fly(aims.launches)
                self._landings += len(stops.valid)
                found.append(aims.take(self.playtest.strays(aims, stops, self.is_reached)))
                yield 0.0
        return Aims.joined(found)

    def _take_strays(self, batches: Iterator[Aims]) -> Job[bool]:
        """Fly some aims, and record those that get anywhere new. Return whether the map was wrong.

        It was not for a cranny with no tile, right beside one that is in reach. That gets a tile
        all the same, because it may lead on.
        """
        floors = self._floors
        aims = yield from self._fly(batches)
        if not len(aims):
            return False
        # Of several to one place the first counts, so those with the fewest hops go first.
        aims = aims.take(np.argsort(self._search.hops.counts[aims.origins], kind="stable"))
        stops = self._referee.fly(aims.launches)
        strays = self._on_floors(stops, stops.valid)
        if not len(strays):
            return False

        # A landing reaches the tile that holds it. With none, it becomes a tile itself.
        is_open = floors.tiles.landable & ~self.is_reached
        new = np.full(len(aims.origins), -1)
        new[strays] = floors.holders(stops.feet[:, strays], is_open)
        unheld = strays[(new[strays] < 0) & (stops.anchor[strays] < 0)]
        is_news = new >= 0
        is_news[unheld] = ~floors.is_beside(stops.feet[:, unheld], self.is_reached)
        unheld = unheld[floors.one_a_place(stops.feet[:, unheld])[0]] if len(unheld) else unheld
        if len(unheld):
            faces = stops.face[unheld]
            owners = np.append(self._world.solid.faces.owners, NO_OWNER)[faces]
            new[unheld] = floors.add(
                stops.feet[:, unheld], stops.normal[:, unheld], owners, faces >= 0
            )
            yield from floors.walk_off(new[unheld])
            self._finder.use(floors.tiles)
            self._hands.use(floors.tiles)
            self._search.take_in_tiles(floors.links())
        found = NewHops.of(new, aims.origins, aims.launches, stops, strays[new[strays] >= 0])
        self._search.record(found)
        return bool(is_news.any())

    def _on_floors(self, stops: Stops, strays: Array) -> Array:
        """Return those of some valid landings that a tile can stand for."""
        rules = self._world.rules
        is_wall = stops.normal[2, strays] < WALL
        if is_wall.any() and self.wall is None:
            self.wall = int(self._world.solid.faces.owners[stops.face[strays[is_wall][0]]])
        strays = strays[~is_wall]

        # A ray that starts inside a thin ceiling lands on its underside, from within.
        solid = self._world.solid
        on_face = strays[stops.face[strays] >= 0]
        from_behind = on_face[solid.faces.normals[2, stops.face[on_face]] < 0]
        inside = from_behind[solid.covering(stops.feet[:, from_behind], 0.005 * rules.meter) >= 0]
        if len(inside) and self.slab is None:
            self.slab = int(solid.faces.owners[stops.face[inside[0]]])
        strays = strays[~np.isin(strays, inside)]

        # One tile stands for all landings off the level. Past a region, the level is not known.
        is_off = (stops.face[strays] < 0) & (stops.anchor[strays] < 0)
        is_known = (self._floors.tiles.owners == NO_OWNER).any()
        off_level = strays[is_off][: 0 if is_known or self._region else 1]
        strays = strays[~is_off]
        if self._region is not None:
            strays = strays[self._region.contains(stops.feet[:, strays])]
        if ENGINES[rules.tracing].tests_body:
            solids = [solid_around(feet, self._level, rules) for feet in stops.feet.T[strays]]
            strays = strays[np.array([solid is None for solid in solids], bool)]
        return np.append(strays, off_level)

    def _result(self, walker: Walker, can_return: Array) -> Job[tuple[ReachMap, Array]]:
        floors = self._floors
        tiles = floors.tiles
        hops = self._search.hops
        kept = tiles.landable.copy()
        if ENGINES[self._world.rules.tracing].lands_in_solids:
            kept &= ~are_buried(self._world.solid, tiles, self._level, has_body=True)
        kept |= self.is_reached
        numbers = np.append(np.cumsum(kept) - 1, -1)  # The last is for "no previous tile".
        points = tiles.points[:, kept]
        size = self._referee.size
        hosts = np.arange(points.shape[1])
        if not ENGINES[self._world.rules.tracing].tests_body:
            normals = tiles.normals[:, kept]
            finding = by_walls.hosts(walker, points, normals, self.is_reached[kept], size)
            hosts = yield from stage(finding, 0, 0.5)
        extents = yield from stage(by_walls.extents(self._world.solid, points, hosts, size), 0.5, 1)
        reach = ReachMap(
            points=tiles.points.T[kept],
            normals=tiles.normals.T[kept],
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
            tile_size=size,
            cut_short=self._cut_short,
            aims_tested=self.aims_tested,
        )
        return reach, tiles.owners[kept]
