"""The least number of teleports, or hops, from the start to each tile.

The search is breadth first: all tiles that one hop reaches, then all that one more hop reaches
from those, and so on. The tiles found last are the frontier, and those not found yet are open.
If players walk, the frontier first grows by all that can be walked to from it.

A hop has frontier x open x 2 arcs, which is far too many to try. So tiles are grouped in `blocks`,
and two blocks that no arc can span are never paired. Each open block tries its nearest frontier
block first. On open ground that reaches all its tiles, and the farther blocks are never looked at.
The arcs between two blocks are then tried by `hop_finder`.

All that is for a hand at rest. Stretched hands and the edges of floors are tried only when it gets
no farther, so a tile may be given more hops than a player who stretches at every hop would need.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TypeVar

import numpy as np

from ...arc.stops import Launches
from ...geometry.arrays import Array, batches
from ...geometry.graph import Graph
from ...jobs import Job
from ..hands import HandPoses, Hands
from . import blocks
from .arcs import Arcs, NewHops, Targets
from .blocks import Blocks, Surroundings
from .bundles import Bundles
from .hop_finder import HopFinder

T = TypeVar("T")

_ARCS_AT_ONCE = 12_000  # So many fit in the processor's cache.
_UNDECIDED_AT_ONCE = 100_000
_BUNDLES_AT_ONCE = 20_000
_SMALLEST_BUNDLE = 30  # Arcs. Fewer are quicker to try one by one.


@dataclass(frozen=True)
class Hops:
    """For each tile: its hops (-1 if out of reach), and the tile and arc that it is reached by.

    A tile that is walked to has no arc, and the same hops as the one before it.
    """

    counts: Array
    previous: Array
    launches: Launches
    times: Array
    ends: Array  # (3, N), of the flights.
    landings: Array  # (3, N), from where the player steps to the tile's point.

    @classmethod
    def none(cls, count: int) -> "Hops":
        start, velocity, ends, landings = np.zeros((4, 3, count))
        launches = Launches(start, velocity, np.zeros(count))
        return cls(
            np.full(count, -1), np.full(count, -1), launches, np.zeros(count), ends, landings
        )

    def put(self, found: NewHops, counts: Array) -> None:
        new = found.new
        self.counts[new] = counts
        self.previous[new] = found.old
        self.times[new] = found.times
        self.launches.start[:, new] = found.launches.start
        self.launches.velocity[:, new] = found.launches.velocity
        self.launches.floor[new] = found.launches.floor
        self.ends[:, new] = found.ends
        self.landings[:, new] = found.landings

    def padded(self, count: int) -> "Hops":
        """Return the same for so many tiles. The added ones are out of reach."""
        padded = Hops.none(count)
        own = np.arange(len(self.counts))
        padded.put(
            NewHops(own, self.previous, self.launches, self.times, self.ends, self.landings),
            self.counts,
        )
        return padded


class HopSearch:
    """Spreads out from tile 0, the start, and leaves what it finds in `hops`.

    `walks` is (2, N): pairs of tiles that can be walked from and to.

    With `backward` every arc is flown the other way, from the new tile to the known one. That
    finds the tiles that have a way back to the start.

    Its private generators yield nothing. Each yield is a moment to show progress, or to cancel.
    """

    def __init__(
        self, finder: HopFinder, hands: Hands, walks: Array | None = None, backward: bool = False
    ) -> None:
        self._finder = finder
        self._rules = finder.rules
        self._hands = hands
        self._backward = backward
        self.hops = Hops.none(len(finder.tiles))
        self.hops.counts[0] = 0
        self._latest: list[Array] = [np.zeros(1, np.intp)]  # Found, and not yet moved on from.
        self._found = 0
        self.take_in_tiles(walks)

    def take_in_tiles(self, walks: Array | None) -> None:
        """Go on with the tiles that the finder and the hands have now, and these walks."""
        tiles = self._finder.tiles
        count = len(tiles)
        backward = self._backward
        self._walks = None if walks is None else Graph(count, walks[::-1] if backward else walks)
        self._tilts = np.hypot(*tiles.normals[:2]) / tiles.normals[2]  # Rise over run.
        self._open = np.zeros(count, bool)
        self._may_hop = np.ones(count, bool)  # Which of the open tiles hops are tried for.
        if count > len(self.hops.counts):
            self.hops = self.hops.padded(count)
        for name in ("_in_range", "_steepest"):
            vars(self).pop(name, None)

    def record(self, found: NewHops) -> None:
        """Take these hops as found. The search goes on from their tiles."""
        self._open[found.new] = False
        self.hops.put(found, self.hops.counts[found.old] + 1)
        self._latest.append(found.new)
        self._found += len(found.new)
        if self._backward:  # Hops are not counted, so no walk has to wait for its turn.
            self._latest[-1] = self._with_walks(found.new)

    def count_hops(self, max_hops: int) -> Job[bool]:
        """Spread from the tiles found last, hop by hop. Returns whether `max_hops` cut it short."""
        counts = self.hops.counts
        self._open = counts < 0
        # Under a limit every hop counts, so there the hand stretches at each.
        for _ in self._breadth_first([], always_stretch=max_hops > 0):
            if max_hops and counts.max() > max_hops:
                break
            yield self._found / len(counts)
        too_far = counts > (max_hops or np.inf)
        counts[too_far] = -1
        self.hops.previous[too_far] = -1
        self._latest = []
        return bool(too_far.any())

    def connect(self, wanted: Array, first: Array, then: Array) -> Job[None]:
        """Find which of the wanted tiles are connected at all: their counts become 0 or more.

        Hops are tried for those where `first` is true, and `then` for more. Walks join the others.
        """
        counts = self.hops.counts
        self._open = wanted & (counts < 0)
        self._found = 0
        total = max(int(np.count_nonzero(self._open)), 1)
        for _ in self._connect(first, then):
            yield self._found / total

    def hop_once(self, frontiers: Sequence[Array], sought: Array) -> Job[None]:
        """Try one hop to the tiles where `sought` is true, from each of the frontiers in turn."""
        self._open = sought.copy()
        for number, frontier in enumerate(frontiers):
            at_rest = self._advance(frontier)
            for _ in chain(at_rest, self._stretch(frontier, ~sought)):
                yield number / len(frontiers)

    def _connect(self, first: Array, then: Array) -> Iterator[None]:
        self._may_hop = first
        self._latest = [np.flatnonzero(self.hops.counts >= 0)]
        while len(frontier := self._next_frontier()):
            yield from self._advance(frontier)
        known = np.flatnonzero(self.hops.counts >= 0)
        self._may_hop = then & ~first
        yield from self._advance(known)
        self._may_hop = then | first
        yield from self._breadth_first([known], always_stretch=False)

    def _breadth_first(self, unstretched: list[Array], *, always_stretch: bool) -> Iterator[None]:
        """`unstretched` has the frontiers that only a hand at rest has been tried from."""
        while len(frontier := self._next_frontier()) or unstretched:
            yield from self._advance(frontier)
            unstretched.append(frontier)
            is_stuck = not any(map(len, self._latest))
            if always_stretch or is_stuck:
                is_peer = self._open if self._backward else self.hops.counts >= 0
                yield from self._stretch(np.concatenate(unstretched), is_peer)
                unstretched.clear()

    def _next_frontier(self) -> Array:
        """Return the tiles found since the last call, and all open ones a walk from them."""
        landed = np.concatenate([np.empty(0, np.intp), *self._latest])
        self._latest = []
        return self._with_walks(landed)

    def _with_walks(self, landed: Array) -> Array:
        frontier = [landed]
        for old, new in self._walks.flood(landed, self._open) if self._walks else ():
            self.hops.counts[new] = self.hops.counts[old]
            self.hops.previous[new] = old
            self._found += len(new)
            frontier.append(new)
        return np.concatenate(frontier)

    def _in_flight_order(self, known: T, sought: T) -> tuple[T, T]:
        """Return what an arc starts from, and then what it ends on. It also converts back."""
        return (sought, known) if self._backward else (known, sought)

    def _ends(self, frontier: Array) -> tuple[Array, Array]:
        """Return the tiles that a hop for this frontier could start from, and those to end on."""
        usable = self._in_flight_order(self._hands.usable, self._finder.tiles.landable)
        sought = self._in_range.of(frontier)
        sought = sought[self._open[sought] & self._may_hop[sought] & usable[1][sought]]
        known = np.intersect1d(frontier[usable[0][frontier]], self._in_range.of(sought))
        return self._in_flight_order(known, sought)

    def _advance(self, frontier: Array) -> Iterator[None]:
        """Try one hop from the frontier, with the hand at rest."""
        origins, targets = self._ends(frontier)
        self._finder.allow_more_tries(origins if self._backward else targets, anew=False)
        yield from self._hop(self._hands.at_rest(origins), self._finder.targets_on(targets))

    def _stretch(self, frontier: Array, is_peer: Array) -> Iterator[None]:
        """Try one hop from the frontier with stretched hands. See `Hands.stretched` for peers."""
        origins, targets = self._ends(frontier)
        if not len(origins) or not len(targets):
            return
        finder = self._finder
        finder.allow_more_tries(origins if self._backward else targets, anew=True)
        # A way back that is missed shows as a trap, and hides no leak. So it gets fewer poses.
        peers = np.flatnonzero(is_peer)
        poses = self._hands.stretched(origins, peers, finder.size, few=self._backward)
        yield
        yield from self._hop(poses, finder.targets_on(targets, self._hands.edges))

    def _hop(self, poses: HandPoses, targets: Targets) -> Iterator[None]:
        """Try all arcs from some hands to some targets."""
        if not len(poses.tiles) or not len(targets.tiles):
            return
        finder = self._finder
        known, sought = self._in_flight_order(
            Blocks(poses.tiles, finder.block_of, poses.hands[:, None]),
            Blocks(targets.tiles, finder.block_of, targets.points),
        )
        farthest = self._in_range.distance
        rounds = blocks.pairs(known, sought, self._open, self._spans, finder.size, farthest)
        for pairs, is_likely in rounds:
            if not self._rules.gravity:  # The low and the high arc are the same straight line.
                pairs = pairs[:, pairs[2] == 0]
            undecided: list[Arcs] = []
            for arcs in self._unstopped(known, sought, pairs, is_likely, poses, targets):
                undecided.append(arcs)
                if sum(map(len, undecided)) > _UNDECIDED_AT_ONCE:
                    yield from self._settle(undecided, poses)
                yield
            yield from self._settle(undecided, poses)

    def _settle(self, undecided: list[Arcs], poses: HandPoses) -> Iterator[None]:
        """Record the hops among some arcs, and empty their list."""
        if undecided:
            arcs = Arcs.joined(undecided)
            undecided.clear()
            for found in self._finder.settle(arcs, poses, self._open):
                if found:
                    self.record(found)
                yield

    def _unstopped(
        self,
        known: Blocks,
        sought: Blocks,
        pairs: Array,
        is_likely: bool,
        poses: HandPoses,
        targets: Targets,
    ) -> Iterator[Arcs]:
        """Yield the arcs of a round of `blocks.pairs` that no face is known to stop."""
        finder = self._finder
        sought_tiles = self._in_flight_order(poses.tiles, targets.tiles)[1]
        for first in range(0, pairs.shape[1], _BUNDLES_AT_ONCE):
            some = pairs[:, first : first + _BUNDLES_AT_ONCE]
            counts, suspects = self._arc_counts(known, sought, some, is_likely)
            left = np.flatnonzero(counts)
            for part in batches(counts[left], _ARCS_AT_ONCE):
                # Spell out the arcs of these pairs: each open item with each known one.
                new, group = sought.members(some[1, left[part]])
                wanted = self._open[sought_tiles[new]] & finder.worth_trying(sought_tiles[new])
                group = left[part][group[wanted]]
                old, which = known.members(some[0, group])
                group = group[which]
                ends = self._in_flight_order(old, new[wanted][which])
                rows = (*ends, some[2, group], first + group)
                arcs, legal = finder.arcs(poses, targets, rows, backward=self._backward)
                yield finder.unstopped(arcs, legal, suspects[group])

    def _arc_counts(
        self, known: Blocks, sought: Blocks, pairs: Array, is_likely: bool
    ) -> tuple[Array, Array]:
        """Return how many arcs each pair has to try, and a face that may well stop them, or -1.

        `is_likely` says that most will get through, so that it is no use trying to rule them out.
        """
        known_numbers, sought_numbers, is_high = pairs
        hands, landings = self._in_flight_order(
            known.boxes(known_numbers), sought.boxes(sought_numbers)
        )
        bundles = Bundles.between(hands, landings, is_high > 0, self._rules)

        # A pair has no arcs if they could not come down on the floor there.
        landing_blocks, numbers = (
            (known, known_numbers) if self._backward else (sought, sought_numbers)
        )
        may_land = bundles.may_land(landing_blocks.most(self._tilts)[numbers], self._rules)
        is_open = self._open[sought.tiles] & self._finder.worth_trying(sought.tiles)
        still_open = np.add.reduceat(is_open, sought.starts, dtype=np.intp)
        counts = known.counts[known_numbers] * still_open[sought_numbers] * may_land

        # Rule out whole pairs that one wall stops. For the rest, note the face that is in the way.
        suspects = np.full(len(counts), -1)
        large = np.flatnonzero(counts >= _SMALLEST_BUNDLE)
        if len(large) and not is_likely:
            stopped, suspects[large] = self._finder.probe(bundles.take(large), is_high[large])
            counts[large[stopped]] = 0
        return counts, suspects

    def _spans(self, known_low: Array, known_high: Array, low: Array, high: Array) -> Array:
        """Return whether each sought box is within the envelope of all arcs from its known one."""
        gaps = np.hypot(*blocks.gaps_between(known_low, known_high, low, high)[:2])
        climb = known_low[2] - high[2] if self._backward else low[2] - known_high[2]
        within = blocks.within_hop(gaps, climb, self._rules)
        if not self._rules.gravity:  # A straight line comes down only from above a floor's plane.
            within &= climb <= self._steepest * self._in_range.distance
        return within

    @cached_property
    def _in_range(self) -> Surroundings:
        """Gives the tiles that the longest hop might join to some others."""
        points = self._finder.tiles.points
        stretch = self._hands.longest + 2 * self._finder.size  # With a step to each edge.
        stretch += np.abs(self._finder.targets - points).max()
        return Surroundings(points, blocks.longest_hop(points, stretch, self._rules))

    @cached_property
    def _steepest(self) -> float:
        return float(self._tilts.max())
