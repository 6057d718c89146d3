"""Flies random aims until a whole run of them finds nothing that the map has missed.

Solving knows only tiles and edges. This finds what lies between them: a ledge with no tile, or a
way that opens from just one spot. The search then goes on from each find.
"""

from collections.abc import Iterator

import numpy as np

from ..arc.stops import Stops
from ..floor.region import Region
from ..geometry.arrays import Array, chunks
from ..geometry.constants import DECAL
from ..geometry.faces import NO_OWNER
from ..jobs import Job, stage
from .aims import NO_AIMS, Aims, RandomPlayer
from .floors import Floors
from .landing_tiles import WALL
from .referee import Referee
from .search.arcs import NewHops
from .search.hop_search import HopSearch

CLEAN_RUN = 3000  # Aims in a row that must find nothing, at the least.

# So many clean landings put the miss rate under 1 in 1,500, at 95% confidence.
_CLEAN_LANDINGS = 4500
_MANY_AIMS = 15_000  # A run of so many is enough, however few of them land.
_AIMS_AT_ONCE = 1000
_MOST_ROUNDS = 80  # Of `CLEAN_RUN` aims each.
_ROUNDS_A_SEARCH = 4


class Playtest:
    """Adds its finds to the `floors` and the `search`. It notes what it cannot judge."""

    def __init__(
        self,
        referee: Referee,
        floors: Floors,
        search: HopSearch,
        region: Region | None,
        max_hops: int,
    ) -> None:
        self._referee = referee
        self._floors = floors
        self._search = search
        self._region = region
        self._max_hops = max_hops
        self.player = RandomPlayer(referee, floors, search.hands)
        self.wall: int | None = None  # The owner of a wall that the engine lands players on.
        self.slab: int | None = None  # That of a thin solid that it lands them inside of.
        self.is_finished = False  # Whether it ended with a whole run that found nothing.
        self.aims_tested = 0
        self._landings = 0  # The valid ones among those aims.

    @property
    def is_reached(self) -> Array:
        reached: Array = self._search.hops.counts >= 0
        return reached

    @property
    def origins(self) -> Array:
        """The tiles that players get to, and may hop on from."""
        counts = self._search.hops.counts
        may_hop = counts < (self._max_hops or np.inf)
        return np.flatnonzero((counts >= 0) & may_hop & self._search.hands.usable)

    def run(self) -> Job[None]:
        """Aim at random, and search on from the finds, until a whole run finds nothing."""
        first_count = len(self._floors.tiles)
        waiting = 0  # Rounds with finds that have not been searched on from.
        for number in range(1, _MOST_ROUNDS + 1):
            before = np.count_nonzero(self.is_reached)
            has_found = yield from stage(self._take_strays(self._round(first_count)), 0.5, 0.5)
            after = np.count_nonzero(self.is_reached)
            waiting += int(after > before)
            self.aims_tested += CLEAN_RUN
            is_over = self._landings >= _CLEAN_LANDINGS or self.aims_tested >= _MANY_AIMS
            is_over &= not has_found
            # A search costs far more than a round, so it takes the finds of several.
            if waiting and (is_over or waiting == _ROUNDS_A_SEARCH or number == _MOST_ROUNDS):
                yield from stage(self._search.count_hops(self._max_hops), 0.5, 0.5)
                has_found |= bool(np.count_nonzero(self.is_reached) > after)
                waiting = 0
            if has_found:
                self.aims_tested = self._landings = 0
            elif is_over:
                self.is_finished = True
                return

    def _round(self, first_count: int) -> Iterator[Aims]:
        """Yield `CLEAN_RUN` aims or more. The tiles from `first_count` on are earlier finds."""
        player = self.player
        origins = self.origins
        reached = self.is_reached
        tiles = self._floors.tiles
        sought = tiles.points[:, tiles.landable & ~reached]
        # Where one place had no tile, the places around it may have none either.
        near_finds = player.toward(origins, tiles.points[:, first_count:], CLEAN_RUN // 5, 1.5)
        near_sought = player.toward(origins, sought, CLEAN_RUN // 5, 0.75)
        yield from (near_finds, near_sought)
        yield player.at_random(origins, CLEAN_RUN - len(near_finds) - len(near_sought))
        yield from player.from_below(origins, reached)
        missed = self._search.finder.near_misses()
        yield from player.again(missed[:, np.isin(missed[0], origins) & ~reached[missed[1]]])

    def _fly(self, batches: Iterator[Aims]) -> Job[Aims]:
        """Return those of some aims that land validly where no reached tile holds the player."""
        found = [NO_AIMS]
        for batch in batches:
            yield 0.0
            for chunk in chunks(len(batch), _AIMS_AT_ONCE):
                aims = batch.take(np.arange(len(batch))[chunk])
                stops = self._referee.fly(aims.launches)
                self._landings += len(stops.valid)
                found.append(aims.take(self.player.strays(aims, stops, self.is_reached)))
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
            owners = np.append(self._referee.world.solid.faces.owners, NO_OWNER)[faces]
            new[unheld] = floors.add(
                stops.feet[:, unheld], stops.normal[:, unheld], owners, faces >= 0
            )
            yield from floors.walk_off(new[unheld])
            self._search.take_in(floors.tiles, floors.links())
        found = NewHops.of(new, aims.origins, aims.launches, stops, strays[new[strays] >= 0])
        self._search.record(found)
        return bool(is_news.any())

    def _on_floors(self, stops: Stops, strays: Array) -> Array:
        """Return those of some valid landings that a tile can stand for."""
        is_wall = stops.normal[2, strays] < WALL
        if is_wall.any() and self.wall is None:
            self.wall = int(self._referee.world.solid.faces.owners[stops.face[strays[is_wall][0]]])
        strays = strays[~is_wall]

        # A ray that starts inside a thin ceiling lands on its underside, from within.
        solid = self._referee.world.solid
        on_face = strays[stops.face[strays] >= 0]
        from_behind = on_face[solid.faces.normals[2, stops.face[on_face]] < 0]
        inside = from_behind[solid.covering(stops.feet[:, from_behind], DECAL) >= 0]
        if len(inside) and self.slab is None:
            self.slab = int(solid.faces.owners[stops.face[inside[0]]])
        strays = strays[~np.isin(strays, inside)]

        # One tile stands for all landings off the level. Past a region, the level is not known.
        is_outside = (stops.face[strays] < 0) & (stops.anchor[strays] < 0)
        has_outside_tile = (self._floors.tiles.owners == NO_OWNER).any()
        needs_outside_tile = not has_outside_tile and self._region is None
        outside = strays[is_outside][:1] if needs_outside_tile else strays[:0]
        strays = strays[~is_outside]
        if self._region is not None:
            strays = strays[self._region.contains(stops.feet[:, strays])]
        return np.append(strays, outside)
