"""The least number of teleports, or hops, from the start to each tile.

The search is breadth first: all tiles that one hop reaches, then all that one more hop reaches
from those, and so on. The tiles found last are the frontier, and those not found yet are open.
If players walk, the frontier first grows by all that can be walked to from it.

A hop has frontier x open x 2 arcs, which is far too many to try. So tiles are grouped in `blocks`,
and two blocks that no arc can span are never paired. Each open block tries its nearest frontier
block first. On open ground that reaches all its tiles, and the farther blocks are never looked at.
The arcs between two blocks are then tried by `hop_trials`.

All that is for a hand at rest. Stretched hands are tried only when it gets no farther, so a tile
may be given more hops than a player who stretches at every hop would need.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from ..arc.stops import Launches
from ..geometry.arrays import Array, batches
from ..geometry.graph import Graph
from ..jobs import Job
from . import blocks
from .blocks import Blocks, Surroundings
from .bundles import Bundles
from .hands import Hands, Pose
from .hop_finder import Found, Trials

_ARCS_AT_ONCE = 200_000
_BUNDLES_AT_ONCE = 20_000
_SMALLEST_BUNDLE = 12  # Arcs. Fewer are quicker to try one by one.
_REPLAYS_AT_ONCE = 1000
_LAST_ROUNDS = 10  # Of random aims, for as long as each finds something.


@dataclass(frozen=True)
class Hops:
    """For each tile: its hops (-1 if out of reach), and the tile and arc that it is reached by.

    A tile that is walked to has no arc, and the same hops as the one before it.
    """

    counts: Array
    previous: Array
    launches: Launches
    times: Array


class Search:
    """Spreads out from tile 0, the start.

    With `backward` every arc is flown the other way, from the new tile to the known one. That
    finds the tiles that have a way back to the start.
    """

    def __init__(
        self,
        trials: Trials,
        hands: Hands,
        walks: Array | None = None,
        backward: bool = False,
    ) -> None:
        """`walks` has (2, N) tiles that can be walked from and to."""
        self._trials, self._hands, self._backward = trials, hands, backward
        tiles, self._rules, count = trials.tiles, trials.rules, len(trials.tiles)
        self._walks = None if walks is None else Graph(count, walks[:: -1 if backward else 1])
        self._block_of = blocks.numbers(tiles.points, trials.size)
        self._tilts = np.hypot(*tiles.normals[:2]) / tiles.normals[2]
        launches = Launches(np.zeros((3, count)), np.zeros((3, count)), np.zeros(count))
        self.hops = Hops(np.full(count, -1), np.full(count, -1), launches, np.zeros(count))
        self.hops.counts[0] = 0
        self._open = np.zeros(count, bool)
        self._latest: list[Array] = [np.zeros(1, np.intp)]  # Found, and not yet moved on from.
        self._found = 0

    @cached_property
    def _in_range(self) -> Surroundings:
        rules, points = self._rules, self._trials.tiles.points
        stretch = self._hands.height + self._hands.reach
        stretch += np.abs(self._trials.targets - points).max()
        return Surroundings(points, blocks.longest_hop(points, stretch, rules))

    @cached_property
    def _next_door(self) -> Surroundings:
        return Surroundings(self._trials.tiles.points, blocks.SIDE * self._trials.size)

    def count_hops(self, max_hops: int) -> Job[bool]:
        """Find each tile by its least number of hops. Returns whether `max_hops` cut that short."""
        counts = self.hops.counts
        self._open = counts < 0

        def spread_out() -> Iterator[None]:
            unstretched = []
            while len(frontier := self._next_frontier()):
                yield from self._advance(frontier, self._hands.rest)
                yield from self._scatter(frontier)
                unstretched.append(frontier)
                # Under a limit every hop counts, so there the hand stretches at each.
                if max_hops or not any(map(len, self._latest)):
                    yield from self._stretch(np.concatenate(unstretched), counts >= 0)
                    unstretched.clear()

        def search() -> Iterator[None]:
            yield from spread_out()
            # What is left may still be reached by rare aims, from anywhere.
            for _ in range(_LAST_ROUNDS if self._trials.replay else 0):
                before = self._found
                yield from self._scatter(np.flatnonzero(counts >= 0))
                yield from spread_out()
                if self._found == before:
                    break

        for _ in search():
            if max_hops and (extra := counts > max_hops).any():
                counts[extra] = self.hops.previous[extra] = -1
                return True
            yield self._found / len(counts)
        return False

    def true_up(self) -> Array:
        """Correct the aims, so that the engine lands them on their tiles' very points.

        Returns the (3, N) points at which the arcs end.
        """
        hops, replay = self.hops, self._trials.replay
        ends: Array = self._trials.targets.copy()
        if replay is None:
            return ends
        landed = np.flatnonzero((hops.previous >= 0) & (hops.times > 0))
        for first in range(0, len(landed), _REPLAYS_AT_ONCE):
            tiles = landed[first : first + _REPLAYS_AT_ONCE]
            found = replay.corrected(hops.launches.take(tiles), tiles)
            hops.launches.velocity[:, tiles], hops.times[tiles], ends[:, tiles] = found
        return ends

    def hop_once(self, frontiers: Sequence[Array], sought: Array) -> Job[None]:
        """One hop to the `sought` tiles. Each is tried from the frontiers in turn."""
        self._open = sought.copy()
        for number, frontier in enumerate(frontiers):
            at_rest = self._advance(frontier, self._hands.rest)
            for _ in chain(at_rest, self._stretch(frontier, ~sought)):
                yield number / len(frontiers)

    def connect(self, wanted: Array) -> Job[None]:
        """Find which of the wanted tiles are connected at all: their counts become 0 or more.

        The number of hops does not matter here, so the order is free. Hops to neighboring blocks
        flood a whole floor cheaply, so a flood follows every long hop that gets through.
        """
        counts = self.hops.counts
        self._open = wanted & (counts < 0)
        self._latest, self._found = [np.flatnonzero(counts >= 0)], 0
        total, flooded = max(int(np.count_nonzero(self._open)), 1), []

        def flood() -> Iterator[None]:
            while len(frontier := self._next_frontier()):
                flooded.append(frontier)
                yield from self._advance(frontier, self._hands.rest, short=True)

        def search() -> Iterator[None]:
            unstretched = []
            yield from flood()
            while flooded and self._found < total:
                frontier = np.concatenate(flooded)
                flooded.clear()
                unstretched.append(frontier)
                known = np.flatnonzero(counts >= 0) if self._trials.replay else frontier
                for _ in chain(self._advance(frontier, self._hands.rest), self._scatter(known)):
                    yield
                    yield from flood()
                if not flooded:
                    yield from self._stretch(np.concatenate(unstretched), self._open)
                    unstretched.clear()
                    yield from flood()

        for _ in search():
            yield self._found / total

    def _next_frontier(self) -> Array:
        """The tiles found since the last call, and all open ones that are a walk from them."""
        found, hops = [np.concatenate([np.empty(0, np.intp), *self._latest])], self.hops
        self._latest = []
        for old, new in self._walks.flood(found[0], self._open) if self._walks else ():
            hops.counts[new], hops.previous[new] = hops.counts[old], old
            self._found += len(new)
            found.append(new)
        return np.concatenate(found)

    def _ends(self, frontier: Array, others: Array, pose: Pose) -> tuple[Array, Array]:
        """Those of the frontier, and of some others, that a hop could join."""
        landable, others = self._trials.tiles.landable, others[self._open[others]]
        known, sought = (landable, pose.usable) if self._backward else (pose.usable, landable)
        return frontier[known[frontier]], others[sought[others]]

    def _scatter(self, frontier: Array) -> Iterator[None]:
        """One hop from the frontier by random aims, for what solving misses."""
        if (replay := self._trials.replay) is None:
            return
        ends = self._ends(frontier, np.flatnonzero(self._open), self._hands.rest)
        if all(map(len, ends)):
            origins, sought = ends[:: -1 if self._backward else 1]
            origin, target, launches, time = replay.scatter(self._hands.rest, origins, sought)
            old, new = (target, origin) if self._backward else (origin, target)
            first = np.unique(new, return_index=True)[1]
            self._record(Found(new[first], old[first], launches.take(first), time[first]))
            yield

    def _stretch(self, frontier: Array, is_peer: Array) -> Iterator[None]:
        """Try one hop from the frontier with stretched hands. See `Hands.stretched` for peers."""
        if not self._hands.reach:
            return
        sought = self._in_range.of(frontier)
        sought = sought[self._open[sought]]
        if not self._backward:
            sought = sought[self._trials.tiles.landable[sought]]
        if not len(sought):
            return
        frontier = np.intersect1d(frontier, self._in_range.of(sought))
        origins = sought if self._backward else frontier
        for pose in self._hands.stretched(origins, np.flatnonzero(is_peer), self._trials.size):
            yield
            yield from self._advance(frontier, pose)

    def _advance(self, frontier: Array, pose: Pose, *, short: bool = False) -> Iterator[None]:
        """One hop from the frontier. With `short`, only low arcs to the nearest blocks."""
        trials, around = self._trials, self._next_door if short else self._in_range
        if not all(map(len, ends := self._ends(frontier, around.of(frontier), pose))):
            return
        trials.refusals[ends[1]] = 0
        points = (trials.targets, pose.hands)[:: 1 if self._backward else -1]
        known, sought = (Blocks(ends[n], self._block_of, points[n]) for n in (0, 1))
        rounds = blocks.pairs(known, sought, self._open, self._spans, trials.size, around.distance)
        for sources, targets, is_nearest in rounds:
            for high in (False,) if short or not self._rules.gravity else (False, True):
                for first in range(0, len(sources), _BUNDLES_AT_ONCE):
                    pairs = np.array([sources, targets])[:, first : first + _BUNDLES_AT_ONCE]
                    yield from self._try(known, sought, pairs, pose, high, is_nearest and not high)

    def _spans(self, known_low: Array, known_high: Array, low: Array, high: Array) -> Array:
        """Whether boxes are within the envelope of all arcs of one speed."""
        gap = np.square(blocks.gaps_between(known_low, known_high, low, high)[:2]).sum(axis=0)
        climb = known_low[2] - high[2] if self._backward else low[2] - known_high[2]
        gravity, power = self._rules.gravity, self._rules.speed**2
        within: Array = gravity**2 * gap <= power * (power - 2 * gravity * climb)
        if not gravity:  # A straight line comes down on a floor only from above its plane.
            within &= climb <= self._steepest * self._in_range.distance
        return within

    @cached_property
    def _steepest(self) -> float:
        return float(self._tilts.max())

    def _try(
        self, known: Blocks, sought: Blocks, pairs: Array, pose: Pose, high: bool, is_likely: bool
    ) -> Iterator[None]:
        """Try all arcs between (2, N) known and sought blocks. Likely pairs are not probed."""
        trials, (sources, targets) = self._trials, pairs
        boxes = [
            np.array([b.low[:, n], b.high[:, n]]) for b, n in ((known, sources), (sought, targets))
        ]
        hands, landings = boxes[:: -1 if self._backward else 1]
        bundles = Bundles.between(hands, landings, high, self._rules)
        tilts = (
            known.most(self._tilts)[sources]
            if self._backward
            else sought.most(self._tilts)[targets]
        )
        waiting = np.add.reduceat(self._open[sought.tiles], sought.starts, dtype=np.intp)[targets]
        counts = known.counts[sources] * waiting * bundles.may_land(tilts, self._rules)
        suspects = np.full(len(counts), -1)
        if not is_likely and len(large := np.flatnonzero(counts >= _SMALLEST_BUNDLE)):
            stopped, suspects[large] = trials.probe(bundles.take(large), high)
            counts[large[stopped]] = 0
            yield
        left = np.flatnonzero(counts)
        for part in batches(counts[left], _ARCS_AT_ONCE):
            some = left[part]
            new, group = sought.members(targets[some])
            wanted = self._open[new] & trials.worth_trying(new)
            new, group = new[wanted], group[wanted]
            old, which = known.members(sources[some][group])
            arcs = np.array([old, new[which], group[which], suspects[some][group][which]])
            for found in trials.settle(arcs, pose, self._open, high=high, backward=self._backward):
                self._record(found)
                yield

    def _record(self, found: Found) -> None:
        hops, new = self.hops, found.new
        self._open[new] = False
        hops.counts[new], hops.previous[new] = hops.counts[found.old] + 1, found.old
        hops.times[new] = found.times
        for name, values in vars(found.launches).items():
            getattr(hops.launches, name)[..., new] = values
        self._latest.append(new)
        self._found += len(new)
