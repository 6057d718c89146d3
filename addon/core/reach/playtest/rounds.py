"""Flies random aims until a whole run of them finds nothing that the map has missed.

Solving knows only tiles and edges. This finds what lies between them: a ledge with no tile, or a
way that opens from just one spot. The search then goes on from each find.
"""

import math
from collections.abc import Iterator

import numpy as np

from ...arc.engines import engine_of
from ...arc.stops import Cause, Stops
from ...floor.region import Region
from ...geometry import edges
from ...geometry.arrays import Array, chunks, places_in_groups
from ...geometry.constants import DECAL, UP
from ...geometry.faces import NO_OWNER
from ...jobs import Job, stage
from ..floors import Floors
from ..landing_tiles import WALL
from ..referee import Referee
from ..search import blocks
from ..search.arcs import NewHops
from ..search.hop_search import HopSearch
from .aims import NO_AIMS, Aims, RandomPlayer
from .rare_aims import RareAims

ROUND = 5000  # Aims, apart from those that an engine or a near miss asks for.

_CLEAN_ROUNDS = 3  # In a row that must find nothing, to end it.
_LEAST_ROUNDS = 7  # While any floor is out of reach, and one more for each doubling of its area.
_AIMS_A_TILE = 8  # Of those at the rim that were searched from, up to `_MANY_ROUNDS` in all.
_MANY_ROUNDS = 30
_MOST_ROUNDS = 80
_ROUNDS_A_SEARCH = 3
_GENERATIONS = 2
_SMALL_SPOT = 0.3  # Meters.
_LARGE_SPOT = 1.5
_A_HAIR_BEFORE = 2e-4  # Seconds.
_AIMS_AT_ONCE = 2000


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
        # Where aims came down on the back of a face, and that face.
        self.back_landings = [(np.empty((3, 0)), np.empty(0, np.intp))]
        self._narrow = np.empty((3, 0))  # Landings that lacked footing.
        self._searched = np.empty(0, np.uint64)
        self._rare = RareAims(self.player, referee.rules.gravity)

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
        clean = counted = 0
        for number in range(1, _MOST_ROUNDS + 1):
            before = int(np.count_nonzero(self.is_reached))
            if before != counted:
                counted, is_sought = before, self._sought_in_range()
            needed = self._rounds_needed(is_sought)
            done = min(number / needed, 1)
            has_found = yield from stage(
                self._take_strays(self._round(first_count, is_sought)), done, done
            )
            after = np.count_nonzero(self.is_reached)
            waiting += int(after > before)
            clean = 0 if has_found else clean + 1
            is_over = clean >= _CLEAN_ROUNDS and number >= needed
            # A search costs far more than a round, so it takes the finds of several.
            if waiting and (is_over or waiting == _ROUNDS_A_SEARCH or number == _MOST_ROUNDS):
                yield from stage(self._search.count_hops(self._max_hops), done, done)
                clean *= int(np.count_nonzero(self.is_reached) == after)
                waiting = 0
            self.aims_tested = clean * ROUND
            if is_over and clean:
                self.is_finished = True
                return

    def are_known(self, feet: Array) -> Array:
        """Return whether a reached tile holds each of (3, N) landings, and no nearer sought one."""
        floors = self._floors
        surface = floors.surface
        is_reached = self.is_reached
        is_known = surface.are_amid(feet, is_reached & surface.is_inner)
        rest = np.flatnonzero(~is_known)
        feet = feet[:, rest]
        reached = floors.holders(feet, is_reached, self._referee.rules.step_height)
        sought = floors.holders(feet, floors.tiles.landable & ~is_reached)
        gaps = np.linalg.norm(surface.points[:, [reached, sought]] - feet[:, None], axis=0)
        is_known[rest] = (reached >= 0) & ((sought < 0) | (gaps[0] <= gaps[1]))
        return is_known

    def strays(self, aims: Aims, referee: Referee) -> tuple[Stops, Array]:
        """Fly aims. Return their stops, and the fair ones that land validly at no known place."""
        stops = referee.fly(
            aims.launches, search_around=self._are_unsearched, is_known=self.are_known
        )
        valid = stops.valid
        return stops, valid[self.player.are_fair(aims.take(valid))]

    def _are_unsearched(self, hits: Array) -> Array:
        """Return whether each of (3, N) hits is the first at its spot.

        What an engine finds around a hit depends only on where that is. Near sought floor, spots
        are small.
        """
        aside, over, under = engine_of(self._referee.rules).catch(self._referee.rules)
        surface = self._floors.surface
        hit, tile = surface.near(hits, math.ceil(aside / surface.size), under, over)
        is_sought = (self._floors.tiles.landable & ~self.is_reached)[tile]
        sizes = np.where(np.bincount(hit, is_sought, hits.shape[1]) > 0, _SMALL_SPOT, _LARGE_SPOT)
        spots = edges.hashed(np.floor(hits / sizes))
        is_first: Array = (places_in_groups(spots) == 0) & ~np.isin(spots, self._searched)
        self._searched = np.append(self._searched, spots[is_first])
        return is_first

    def _sought_in_range(self) -> Array:
        """Return which tiles are out of reach, but not too far for any arc, as a sky dome's are."""
        rules = self._referee.rules
        hands = self._search.hands
        tiles = self._floors.tiles
        is_sought: Array = tiles.landable & ~self.is_reached
        aside, over, _ = engine_of(rules).catch(rules)
        cubes, cube_of = blocks.cubes_around(tiles.points[:, is_sought])
        spare = hands.reach + aside + self._referee.size, hands.reach + over
        is_sought[is_sought] = blocks.in_range(hands.rest[:, self.origins], cubes, spare, rules)[1][
            cube_of
        ]
        return is_sought

    def _rounds_needed(self, is_sought: Array) -> int:
        is_reached = self.is_reached
        at_stake = np.count_nonzero(is_sought) * self._referee.size**2
        if not at_stake:
            return _CLEAN_ROUNDS
        rim = np.count_nonzero(is_reached & self._search.is_fresh & ~self._floors.surface.is_inner)
        rounds = max(_LEAST_ROUNDS + np.log2(1 + at_stake), _AIMS_A_TILE * rim / ROUND)
        return int(min(rounds, _MANY_ROUNDS))

    def _round(self, first_count: int, is_sought: Array) -> Iterator[Aims]:
        """Yield a `ROUND` of aims or more. The tiles from `first_count` on are earlier finds."""
        player = self.player
        origins = self.origins
        reached = self.is_reached
        tiles = self._floors.tiles
        sought = tiles.points[:, is_sought]
        self._rare.seek(sought, self._floors.islands[is_sought])
        aimed = [
            # Where one place had no tile, the places around it may have none either.
            player.toward(origins, tiles.points[:, first_count:], ROUND // 10, 1.5),
            player.toward(origins, sought, ROUND // 4, 0.75),
            player.past_edges(origins, sought, ROUND // 5),
            # Ground that is too narrow in one spot may do in the next.
            player.toward(origins, self._narrow, ROUND // 10, 0.2),
        ]
        yield Aims.joined(aimed)
        # Each of these builds on how the one before it ended.
        for _ in range(_GENERATIONS):
            aimed.append(self._rare.varied(origins, ROUND // 3 // _GENERATIONS))
            yield aimed[-1]
        yield player.at_random(origins, ROUND - sum(map(len, aimed)))
        yield from player.from_below(origins, reached)
        missed = self._search.finder.near_misses()
        yield from player.again(missed[:, np.isin(missed[0], origins) & ~reached[missed[1]]])

    def _fly(self, batches: Iterator[Aims]) -> Job[Aims]:
        """Return the strays among some aims."""
        found = [NO_AIMS]
        for batch in batches:
            yield 0.0
            for chunk in chunks(len(batch), _AIMS_AT_ONCE):
                aims = batch.take(np.arange(len(batch))[chunk])
                stops, strays = self.strays(aims, self._referee)
                found.append(aims.take(strays))
                self._rare.note(aims, stops, np.flatnonzero(stops.cause != Cause.NOT_JUDGED))
                self._narrow = np.hstack([self._narrow, stops.feet[:, stops.cause == Cause.NARROW]])
                backs = np.flatnonzero(stops.cause == Cause.BACK_FACE)
                backs = backs[self.player.are_fair(aims.take(backs))]
                self.back_landings.append((stops.feet[:, backs], stops.face[backs]))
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
        # A landing in a wall's own plane is on the side that it came from.
        headings = aims.launches.velocity[:, stops.valid] * (1 - UP[:, None])
        before = stops.feet[:, stops.valid] - headings * _A_HAIR_BEFORE
        strays = self._on_floors(stops, stops.valid[~self.are_known(before)])
        if not len(strays):
            return False

        # A landing reaches the tile that holds it. With none, it becomes a tile itself.
        is_open = floors.tiles.landable & ~self.is_reached
        new = np.full(len(aims.origins), -1)
        new[strays] = floors.holders(stops.feet[:, strays], is_open)
        unheld = strays[(new[strays] < 0) & (stops.anchor[strays] < 0)]
        is_news = new >= 0
        is_news[unheld] = ~self._are_beside_reached(stops.feet[:, unheld])
        unheld = unheld[floors.one_a_place(stops.feet[:, unheld])[0]] if len(unheld) else unheld
        if len(unheld):
            faces = stops.face[unheld]
            owners = np.append(self._referee.world.solid.faces.owners, NO_OWNER)[faces]
            new[unheld] = floors.add(
                stops.feet[:, unheld], stops.normal[:, unheld], owners, faces >= 0
            )
            self._search.take_in(floors.tiles, floors.surface, floors.walks())
        found = NewHops.of(new, aims.origins, aims.launches, stops, strays[new[strays] >= 0])
        self._search.record(found)
        return bool(is_news.any())

    def _are_beside_reached(self, feet: Array) -> Array:
        """Return whether a reached tile is as near each point as a holder, walls or not."""
        surface = self._floors.surface
        step = self._referee.rules.step_height
        point, tile = surface.near(feet, 1, step, step)
        gaps = np.hypot(*(surface.points[:2, tile] - feet[:2, point]))
        is_near = self.is_reached[tile] & (gaps <= surface.size)
        return np.bincount(point[is_near], minlength=feet.shape[1]) > 0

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
