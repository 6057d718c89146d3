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
from ..hands import HandPose, Hands
from . import blocks
from .blocks import Blocks, Surroundings
from .bundles import Bundles
from .hop_finder import HopFinder, NewHops

T = TypeVar("T")

_ARCS_AT_ONCE = 200_000
_BUNDLES_AT_ONCE = 20_000
_SMALLEST_BUNDLE = 12  # Arcs. Fewer are quicker to try one by one.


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
        if count > len(self.hops.counts):
            self.hops = self.hops.padded(count)
        for name in ("_in_range", "_next_door", "_steepest"):
            vars(self).pop(name, None)

    def record(self, found: NewHops) -> None:
        """Take these hops as found. The search goes on from their tiles."""
        self._open[found.new] = False
        self.hops.put(found, self.hops.counts[found.old] + 1)
        self._latest.append(found.new)
        self._found += len(found.new)

    def count_hops(self, max_hops: int) -> Job[bool]:
        """Spread from the tiles found last, hop by hop. Returns whether `max_hops` cut it short."""
        counts = self.hops.counts
        self._open = counts < 0
        # Under a limit every hop counts, so there the hand stretches at each.
        for _ in self._breadth_first(always_stretch=max_hops > 0):
            if max_hops and counts.max() > max_hops:
                break
            yield self._found / len(counts)
        too_far = counts > (max_hops or np.inf)
        counts[too_far] = -1
        self.hops.previous[too_far] = -1
        self._latest = []
        return bool(too_far.any())

    def connect(self, wanted: Array) -> Job[None]:
        """Find which of the wanted tiles are connected at all: their counts become 0 or more."""
        counts = self.hops.counts
        self._open = wanted & (counts < 0)
        self._latest = [np.flatnonzero(counts >= 0)]
        self._found = 0
        total = max(int(np.count_nonzero(self._open)), 1)
        for _ in self._in_any_order(total):
            yield self._found / total

    def hop_once(self, frontiers: Sequence[Array], sought: Array) -> Job[None]:
        """Try one hop to the tiles where `sought` is true, from each of the frontiers in turn."""
        self._open = sought.copy()
        for number, frontier in enumerate(frontiers):
            at_rest = self._advance(frontier, self._hands.rest)
            for _ in chain(at_rest, self._stretch(frontier, ~sought)):
                yield number / len(frontiers)

    def _breadth_first(self, *, always_stretch: bool) -> Iterator[None]:
        unstretched = []  # The frontiers that only a hand at rest has been tried from.
        frontier = self._next_frontier()
        while len(frontier):
            yield from self._advance(frontier, self._hands.rest)
            unstretched.append(frontier)
            is_stuck = not any(map(len, self._latest))
            if always_stretch or is_stuck:
                yield from self._stretch(np.concatenate(unstretched), self.hops.counts >= 0)
                unstretched.clear()
            frontier = self._next_frontier()

    def _in_any_order(self, total: int) -> Iterator[None]:
        """Search until `total` tiles are found, or nothing new is, without minding the hops.

        Short hops flood a whole floor cheaply, so a flood follows every long hop that gets through.
        """
        flooded: list[Array] = []  # The tiles that no long hop has been tried from.
        unstretched = []
        yield from self._flood(flooded)
        while flooded and self._found < total:
            frontier = np.concatenate(flooded)
            flooded.clear()
            unstretched.append(frontier)
            for _ in self._advance(frontier, self._hands.rest):
                yield
                yield from self._flood(flooded)
            if not flooded:
                yield from self._stretch(np.concatenate(unstretched), self._open)
                unstretched.clear()
                yield from self._flood(flooded)

    def _flood(self, flooded: list[Array]) -> Iterator[None]:
        """Spread by short hops for as long as that finds tiles, and add them to `flooded`."""
        frontier = self._next_frontier()
        while len(frontier):
            flooded.append(frontier)
            yield from self._advance(frontier, self._hands.rest, short=True)
            frontier = self._next_frontier()

    def _next_frontier(self) -> Array:
        """Return the tiles found since the last call, and all open ones a walk from them."""
        landed = np.concatenate([np.empty(0, np.intp), *self._latest])
        self._latest = []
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

    def _usable(self, frontier: Array, others: Array, pose: HandPose) -> tuple[Array, Array]:
        """Return those of the frontier, and the open ones of the others, that a hop could join."""
        others = others[self._open[others]]
        for_known, for_sought = self._in_flight_order(pose.usable, self._finder.tiles.landable)
        return frontier[for_known[frontier]], others[for_sought[others]]

    def _stretch(self, frontier: Array, is_peer: Array) -> Iterator[None]:
        """Try one hop from the frontier with stretched hands. See `Hands.stretched` for peers."""
        sought = self._in_range.of(frontier)
        sought = sought[self._open[sought]]
        if not self._backward:
            sought = sought[self._finder.tiles.landable[sought]]
        if not len(sought):
            return
        frontier = np.intersect1d(frontier, self._in_range.of(sought))
        origins, _ = self._in_flight_order(frontier, sought)
        peers = np.flatnonzero(is_peer)
        # A way back that is missed shows as a trap, and hides no leak. So it gets fewer poses.
        for pose in self._hands.stretched(origins, peers, self._finder.size, few=self._backward):
            yield
            yield from self._advance(frontier, pose)

    def _advance(self, frontier: Array, pose: HandPose, *, short: bool = False) -> Iterator[None]:
        """Try one hop from the frontier. With `short`, only low arcs to the nearest blocks."""
        finder = self._finder
        around = self._next_door if short else self._in_range
        known_tiles, sought_tiles = self._usable(frontier, around.of(frontier), pose)
        if not len(known_tiles) or not len(sought_tiles):
            return
        finder.allow_more_tries(sought_tiles)
        targets = finder.targets_for(pose)
        known_points, sought_points = self._in_flight_order(pose.hands, targets)
        known = Blocks(known_tiles, finder.block_of, known_points)
        sought = Blocks(sought_tiles, finder.block_of, sought_points)

        # With no gravity, the low and the high arc are the same straight line.
        high_choices = (False,) if short or not self._rules.gravity else (False, True)
        rounds = blocks.pairs(known, sought, self._open, self._spans, finder.size, around.distance)
        for known_numbers, sought_numbers, is_nearest in rounds:
            pairs = np.array([known_numbers, sought_numbers])
            for high in high_choices:
                for first in range(0, pairs.shape[1], _BUNDLES_AT_ONCE):
                    some = pairs[:, first : first + _BUNDLES_AT_ONCE]
                    is_likely = is_nearest and not high
                    yield from self._try(known, sought, some, pose, targets, high, is_likely)

    def _try(
        self,
        known: Blocks,
        sought: Blocks,
        pairs: Array,
        pose: HandPose,
        targets: Array,
        high: bool,
        is_likely: bool,
    ) -> Iterator[None]:
        """Try all arcs between (2, N) pairs of a known and a sought block.

        `is_likely` says that most will get through, so that it is no use trying to rule them out.
        """
        known_numbers, sought_numbers = pairs
        hands, landings = self._in_flight_order(
            known.boxes(known_numbers), sought.boxes(sought_numbers)
        )
        bundles = Bundles.between(hands, landings, high, self._rules)

        # Count the arcs of each pair. It has none if they could not come down on the floor there.
        landing_blocks, numbers = (
            (known, known_numbers) if self._backward else (sought, sought_numbers)
        )
        may_land = bundles.may_land(landing_blocks.most(self._tilts)[numbers], self._rules)
        still_open = np.add.reduceat(self._open[sought.tiles], sought.starts, dtype=np.intp)
        counts = known.counts[known_numbers] * still_open[sought_numbers] * may_land

        # Rule out whole pairs that one wall stops. For the rest, note the face that is in the way.
        suspects = np.full(len(counts), -1)
        large = np.flatnonzero(counts >= _SMALLEST_BUNDLE)
        if len(large) and not is_likely:
            stopped, suspects[large] = self._finder.probe(bundles.take(large), high)
            counts[large[stopped]] = 0
            yield

        # Spell out the arcs of the pairs that are left: each open tile with each known one.
        left = np.flatnonzero(counts)
        for part in batches(counts[left], _ARCS_AT_ONCE):
            some = left[part]
            new, group = sought.members(sought_numbers[some])
            wanted = self._open[new] & self._finder.worth_trying(new)
            new = new[wanted]
            group = group[wanted]
            old, which = known.members(known_numbers[some][group])
            arcs = np.array([old, new[which], group[which], suspects[some][group][which]])
            settled = self._finder.settle(
                arcs, pose, targets, self._open, high=high, backward=self._backward
            )
            for found in settled:
                self.record(found)
                yield
            yield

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
    def _next_door(self) -> Surroundings:
        """Gives the tiles within about one block of some others."""
        return Surroundings(self._finder.tiles.points, blocks.SIDE * self._finder.size)

    @cached_property
    def _steepest(self) -> float:
        return float(self._tilts.max())
