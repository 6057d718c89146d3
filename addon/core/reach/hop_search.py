"""The least number of teleports, or hops, from the start to each tile.

The search is breadth first: all tiles that one hop reaches, then all that one more hop reaches
from those, and so on. The tiles found last are the frontier, and those not found yet are open.

No aims are tried at random. At a fixed speed just two arcs join a hand to a tile, a low and a high
one, and `solve` gives both. A tile is reached if one of them is legal and hits nothing on the way.

That leaves frontier x open x 2 arcs, which is far too many to trace. Three things cut them down,
and none can change the answer:

1. Tiles are grouped in blocks of 4 x 4. Two blocks that no arc can span are never paired.
2. Each open block tries its nearest frontier block first. On open ground that reaches all its
   tiles, and the farther blocks are never looked at.
3. Behind a wall every arc fails, and proving that is most of the work. The arcs between two blocks
   run side by side, so one of them, the probe, is traced through the level. The face that stops it
   is then tested against each of the others, which is one quadratic each and no search. Those that
   it does not stop go round again with a new probe.

Arrays have one column for each item: points and velocities are (3, N), and flights are (7, N), with
the start, the velocity and the duration. Lengths are Blender units and times are seconds.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ..arc.batch_tracer import TIE, BatchTracer
from ..arc.engines import ENGINES
from ..arc.parabola import UP, solve
from ..arc.stops import Launches, World
from ..geometry.arrays import Array, batches, run_starts, spread
from ..jobs import Job
from .replay import Replay
from .tiles import Tiles

_BLOCK = 4  # Tiles along a block's side.
_PAIRS_AT_ONCE = 200_000
_FEW_FLIGHTS = 200  # Quicker to trace them all than to go another round.
_MOST_REPLAYS = 12  # For one tile in one hop. If the engine refuses these, it will refuse the rest.
_REPLAYS_AT_ONCE = 1000
_LAST_ROUNDS = 30  # Of random aims, for as long as each finds something.
_GRAZING = 0.01  # The sine of the shallowest landing. Below it, rounding moves a landing too far.


@dataclass(frozen=True)
class Hops:
    """For each tile: its hops (-1 if out of reach), and the tile and arc that it is reached by."""

    counts: Array
    previous: Array
    velocities: Array
    times: Array


class _Blocks:
    """Some tiles, sorted by block. Block b has `counts[b]` of `tiles`, from `starts[b]` on.

    `low` and `high` are the (3, blocks) corners of the boxes around the blocks' points.
    """

    def __init__(self, tiles: Array, block_of: Array, points: Array) -> None:
        self.tiles = tiles[np.argsort(block_of[tiles], kind="stable")]
        self.starts = run_starts(block_of[self.tiles])
        self.counts = np.diff(self.starts, append=len(tiles))
        self.low = np.minimum.reduceat(points[:, self.tiles], self.starts, axis=1)
        self.high = np.maximum.reduceat(points[:, self.tiles], self.starts, axis=1)

    def members(self, blocks: Array) -> tuple[Array, Array]:
        """The tiles of these blocks, and for each its place in `blocks`."""
        which, place = spread(self.counts[blocks])
        return self.tiles[self.starts[blocks][which] + place], which


class Search:
    """Spreads out from tile 0, the start.

    With `backward` every arc is flown the other way, from the new tile to the known one. That
    finds the tiles that have a way back to the start.
    """

    def __init__(
        self,
        world: World,
        tiles: Tiles,
        size: float,
        hand_height: float,
        backward: bool = False,
    ) -> None:
        self._tracer, self._rules, self._tiles = world.solid, world.solid.rules, tiles
        rules, self._engine = self._rules, ENGINES[self._rules.tracing]
        self._replay = Replay(world, tiles, size, hand_height) if Replay.is_needed(world) else None
        self._refusals = np.zeros(len(tiles), int)
        if self._engine.passes_walls:
            floors = self._tracer.faces.take(
                np.flatnonzero(rules.can_stand(np.abs(self._tracer.faces.normals[2])))
            )
            self._tracer = BatchTracer(floors, rules)
        # What a flight aims at: the ball's center when it touches the tile, or the anchor's.
        is_anchor = tiles.owners < 0
        lift = np.where(is_anchor, self._engine.anchor_lift * rules.meter, rules.radius)
        self._targets = tiles.points + tiles.normals * lift
        self._short_by = np.where(is_anchor, rules.anchor_radius, TIE * rules.meter / 2)
        self._hand_height, self._backward = hand_height, backward
        cells = np.floor(tiles.points / (_BLOCK * size)).astype(np.int64)
        cells -= cells.min(axis=1, keepdims=True)
        self._block_of = np.ravel_multi_index(tuple(cells), tuple(cells.max(axis=1) + 1))
        self._hands = tiles.points + np.array([[0], [0], [hand_height]])
        self._can_launch = (tiles.headroom > hand_height) | (not self._engine.needs_room)
        count = len(tiles)
        self.hops = Hops(
            np.full(count, -1), np.full(count, -1), np.zeros((3, count)), np.zeros(count)
        )
        self.hops.counts[0] = 0
        self._open = np.zeros(count, bool)
        self._short = _BLOCK * size

    def count_hops(self, max_hops: int) -> Job[bool]:
        """Find each tile by its least number of hops. Returns whether `max_hops` cut that short."""
        counts = self.hops.counts
        self._open, expanded = counts < 0, np.zeros(len(counts), bool)

        def spread_out() -> Iterator[None]:
            while (waiting := (counts >= 0) & self._can_launch & ~expanded).any():
                frontier = np.flatnonzero(waiting & (counts == counts[waiting].min()))
                expanded[frontier] = True
                yield from self._advance(frontier, short=False)
                yield from self._scatter(frontier)

        def search() -> Iterator[None]:
            yield from spread_out()
            # What is left may still be reached by rare aims, from anywhere.
            for _ in range(_LAST_ROUNDS if self._replay else 0):
                before = np.count_nonzero(self._open)
                yield from self._scatter(np.flatnonzero((counts >= 0) & self._can_launch))
                yield from spread_out()
                if np.count_nonzero(self._open) == before:
                    break

        for _ in search():
            if max_hops and (extra := counts > max_hops).any():
                counts[extra] = self.hops.previous[extra] = -1
                return True
            yield 1 - np.count_nonzero(self._open) / len(counts)
        return False

    def true_up(self) -> None:
        """Correct the aims, so that the engine lands them on their tiles' very points."""
        hops = self.hops
        landed = np.flatnonzero((hops.previous >= 0) & (self._tiles.owners >= 0))
        if self._replay is None:
            return
        for first in range(0, len(landed), _REPLAYS_AT_ONCE):
            tiles = landed[first : first + _REPLAYS_AT_ONCE]
            found = self._replay.corrected(hops.previous[tiles], tiles, hops.velocities[:, tiles])
            hops.velocities[:, tiles], hops.times[tiles] = found

    def first_beyond(self, counts: Array) -> int | None:
        """Given the hops to some tiles, the one with the fewest that has an arc to any other."""
        self._open = counts < 0
        for level in np.unique(counts[counts >= 0]):
            frontier = np.flatnonzero((counts == level) & self._can_launch)
            for _ in self._advance(frontier, short=False):
                if (source := int(self.hops.previous.max())) >= 0:
                    return source
        return None

    def connect(self, wanted: Array) -> Job[None]:
        """Find which of the wanted tiles are connected at all: their counts become 0 or more.

        The number of hops does not matter here, so the order is free. Hops to neighboring blocks
        flood a whole floor cheaply, so a flood follows every long hop that gets through.
        """
        counts = self.hops.counts
        self._open = wanted & (counts < 0) & self._can_launch
        total = max(int(np.count_nonzero(self._open)), 1)
        flooded, searched = np.zeros((2, len(counts)), bool)

        def flood() -> Iterator[None]:
            while len(frontier := np.flatnonzero((counts >= 0) & ~flooded)):
                flooded[frontier] = True
                yield from self._advance(frontier, short=True)

        def search() -> Iterator[None]:
            yield from flood()
            while len(frontier := np.flatnonzero((counts >= 0) & ~searched)):
                searched[frontier] = True
                known = np.flatnonzero(counts >= 0)
                for _ in chain(self._advance(frontier, short=False), self._scatter(known)):
                    yield
                    yield from flood()

        for _ in search():
            yield 1 - np.count_nonzero(self._open) / total

    def _scatter(self, frontier: Array) -> Iterator[None]:
        """One hop from the frontier by random aims, for what solving misses."""
        ends = frontier, np.flatnonzero(self._open)
        if self._replay and all(map(len, ends)):
            origin, target, velocity, time = self._replay.scatter(
                *ends[:: -1 if self._backward else 1]
            )
            old, new = (target, origin) if self._backward else (origin, target)
            found = np.unique(new, return_index=True)[1]
            self._record(new[found], old[found], velocity[:, found], time[found])
            yield

    def _advance(self, frontier: Array, *, short: bool) -> Iterator[None]:
        """One hop from the frontier. With `short`, only low arcs to the nearest blocks."""
        if not len(frontier) or not self._open.any():
            return
        self._refusals[:] = 0
        known = _Blocks(frontier, self._block_of, self._tiles.points)
        sought = _Blocks(np.flatnonzero(self._open), self._block_of, self._tiles.points)
        costs = np.full(len(sought.starts), len(known.starts))
        for part in batches(costs, 1_000_000):
            gaps = self._gaps(known, sought, part)
            in_range = (gaps < (self._short**2 if short else np.inf)).sum(axis=1)
            near = np.flatnonzero(in_range)
            nearest_first = np.argsort(gaps[near], axis=1, kind="stable")
            # In the open the nearest block settles nearly all, so the rest are never paired.
            first, last = 0, 1
            while len(rows := np.flatnonzero(in_range[near] > first)):
                row, rank = spread(np.minimum(in_range[near[rows]], last) - first)
                pairs = nearest_first[rows[row], first + rank], part.start + near[rows[row]]
                for high in (False,) if short or not self._rules.gravity else (False, True):
                    yield from self._pair(known, sought, *pairs, high)
                first, last = last, last * 8

    def _gaps(self, known: _Blocks, sought: _Blocks, part: slice) -> Array:
        """Squared plan distances between blocks, infinite where no arc can span them."""
        low, high = sought.low[:, part, None], sought.high[:, part, None]
        across = np.maximum(low[:2] - known.high[:2, None], known.low[:2, None] - high[:2])
        gap = np.square(across.clip(0)).sum(axis=0)
        climb = known.low[2] - high[2] if self._backward else low[2] - known.high[2]
        rules = self._rules
        power = rules.speed**2
        # The envelope of all arcs of one speed, and the distance that the time allows.
        within = rules.gravity**2 * gap <= power * (
            power - 2 * rules.gravity * (climb - self._hand_height)
        )
        within &= gap <= power * rules.max_time**2
        return np.where(within, gap + np.square(climb), np.inf)

    def _pair(
        self, known: _Blocks, sought: _Blocks, sources: Array, targets: Array, high: bool
    ) -> Iterator[None]:
        """Try all arcs between these pairs of blocks."""
        waiting = np.add.reduceat(self._open[sought.tiles], sought.starts, dtype=np.intp)
        for part in batches(known.counts[sources] * waiting[targets], _PAIRS_AT_ONCE):
            new, group = sought.members(targets[part])
            wanted = self._open[new] & (self._refusals[new] < _MOST_REPLAYS)
            new, group = new[wanted], group[wanted]
            old, which = known.members(sources[part][group])
            yield from self._settle(old, new[which], group[which], high)

    def _flights(self, old: Array, new: Array, high: bool) -> tuple[Array, Array, Array]:
        """The arcs between known and new tiles, their times, and which of them the rules allow.

        An arc is a column of its start, its velocity, and the time until which it must be clear.
        """
        rules, tiles, gravity = self._rules, self._tiles, self._rules.gravity
        origin, target = (new, old) if self._backward else (old, new)
        start = self._hands.take(origin, axis=1)
        time, velocity = solve(
            self._targets.take(target, axis=1) - start, high, rules.speed, gravity
        )
        normal = tiles.normals.take(target, axis=1)
        descent = gravity * time * normal[2] - (velocity * normal).sum(axis=0)
        pace = np.sqrt(np.abs(rules.speed**2 + gravity * time * (gravity * time - 2 * velocity[2])))
        legal = (descent > _GRAZING * pace) & rules.can_aim(velocity[2] + 1e-6 * rules.speed)
        launches = Launches(start, velocity, start[2] - self._hand_height)
        legal &= time <= self._engine.duration(launches, rules) * (1 - 1e-4)
        if rules.max_rise or rules.max_drop:
            legal &= rules.can_climb((tiles.points[2, target] - launches.floor) * (1 + 1e-5))
        # Stop short of the landing, or its own floor would count as a hit.
        flights = np.vstack([start, velocity, time - self._short_by[target] / pace])
        return flights, time, np.flatnonzero(legal)

    def _settle(self, old: Array, new: Array, group: Array, high: bool) -> Iterator[None]:
        """Try the arcs from `old[i]` to `new[i]`, until each is blocked or its tile is reached.

        `group[i]` numbers the pair of blocks that an arc joins. `alive` has the arcs that are
        still undecided, in order of group and then of new tile.
        """
        flights, time, alive = self._flights(old, new, high)
        open_road = np.zeros(group.max(initial=0) + 1, bool)
        while len(alive):
            # One arc a group. Where the last got through, one for each tile still sought.
            if len(alive) <= _FEW_FLIGHTS:
                probes = np.arange(len(alive))
            else:
                probes = run_starts(
                    np.where(open_road[group[alive]], -1 - new[alive], group[alive])
                )
            # The middle arc has the most in common with the rest.
            sizes = np.diff(probes, append=len(alive))
            probes += sizes // 2
            probed = alive[probes]
            blockers, by_ball = self._blockers(flights.take(probed, axis=1))
            clear = self._confirmed(probed[blockers < 0], old, new, flights)
            clear = clear[np.unique(new[clear], return_index=True)[1]]
            self._record(new[clear], old[clear], flights[3:6, clear], time[clear])
            open_road[group[probed]] = blockers < 0

            keep = self._open[new[alive]] & (self._refusals[new[alive]] < _MOST_REPLAYS)
            keep[probes] = False
            blocker, is_close = np.repeat(blockers, sizes), np.repeat(by_ball, sizes)
            suspects = np.flatnonzero(keep & (blocker >= 0))
            for first in range(0, len(suspects), 4096):
                some = suspects[first : first + 4096]
                keep[some] = ~self._are_stopped(
                    flights.take(alive[some], axis=1), blocker[some], is_close[some]
                )
            alive = alive[keep]
            yield

    def _shapes(self, flights: Array) -> Iterator[tuple[Array, float, float]]:
        """The balls that must get through beside the line itself: flights, radius, start time."""
        rules = self._rules
        # Near its ends, the replay decides: a ball may well come down a little short of the tile.
        ends = 0.5 * rules.meter / rules.speed
        for height, radius in [(0.0, rules.radius), *self._engine.balls(rules)]:
            if radius:
                shift = np.append(height * UP, [0, 0, 0, -ends])
                yield flights + shift[:, None], radius, ends if height else 0

    def _blockers(self, flights: Array) -> tuple[Array, Array]:
        """A face that stops each flight, or -1, and whether its line alone would get through."""
        blockers = self._tracer.blockers(flights)
        line_is_clear = blockers < 0
        for shifted, radius, after in self._shapes(flights):
            if len(clear := np.flatnonzero(blockers < 0)):
                blockers[clear] = self._tracer.blockers(shifted[:, clear], radius, after)
        return blockers, line_is_clear

    def _are_stopped(self, flights: Array, faces: Array, by_ball: Array) -> Array:
        """Balls are dear, and are tried only where they stopped the probe."""
        colliders, gravity = self._tracer.colliders, self._rules.gravity
        stopped: Array = colliders.hit_times(faces, flights[:3], flights[3:6], gravity) < flights[6]
        for shifted, radius, after in self._shapes(flights) if by_ball.any() else ():
            if len(rest := np.flatnonzero(by_ball & ~stopped)):
                times = colliders.ball_times(faces[rest], shifted[:, rest], gravity, radius, after)
                stopped[rest] = times < shifted[6, rest]
        return stopped

    def _confirmed(self, clear: Array, old: Array, new: Array, flights: Array) -> Array:
        """Those of the arcs that hit nothing which the engine too lands on their tile."""
        if self._replay is None or not len(clear):
            return clear
        clear = clear[np.argsort(new[clear], kind="stable")]
        starts = run_starts(new[clear])
        place = np.arange(len(clear)) - np.repeat(starts, np.diff(starts, append=len(clear)))
        confirmed = clear[:0]
        for tried in (clear[place == 0], clear[(place > 0) & (place < _MOST_REPLAYS)]):
            if len(tried := tried[~np.isin(new[tried], new[confirmed])]):
                origin, target = (new, old) if self._backward else (old, new)
                stops = self._replay.fly(origin[tried], flights[3:6, tried])
                lands = self._replay.lands(stops, target[tried])
                np.add.at(self._refusals, new[tried[~lands]], 1)
                confirmed = np.append(confirmed, tried[lands])
        return confirmed

    def _record(self, new: Array, old: Array, velocities: Array, times: Array) -> None:
        self._open[new] = False
        self.hops.counts[new], self.hops.previous[new] = self.hops.counts[old] + 1, old
        self.hops.velocities[:, new], self.hops.times[new] = velocities, times
