"""Counts the teleports, or hops, from the start to each tile.

The search is breadth first: all tiles that one hop reaches, then all that one more hop reaches
from those, and so on. The tiles found last are the frontier, and those not found yet are open.
If players walk, the frontier first grows by all that can be walked to from it.

`one_hop` tries the arcs from the frontier to the open tiles. Stretched hands and the edges of
floors are tried only when a hand at rest gets no farther, so a tile may be given more hops than a
player who stretches at every hop would need.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from ...arc.stops import Launches
from ...floor.surface import Surface
from ...floor.tiles import Tiles
from ...geometry.arrays import Array, end_to_end
from ...geometry.graph import Graph
from ...jobs import Job
from ..hands import HandPoses, Hands
from . import blocks
from .arcs import NewHops, Targets
from .blocks import Surroundings
from .hop_finder import HopFinder
from .one_hop import OneHop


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

    def put(self, hops: NewHops, counts: Array) -> None:
        tiles = hops.sought
        self.counts[tiles] = counts
        self.previous[tiles] = hops.known
        self.times[tiles] = hops.times
        self.launches.start[:, tiles] = hops.launches.start
        self.launches.velocity[:, tiles] = hops.launches.velocity
        self.launches.floor[tiles] = hops.launches.floor
        self.ends[:, tiles] = hops.ends
        self.landings[:, tiles] = hops.landings

    def padded(self, count: int) -> "Hops":
        """Return the same for so many tiles. The added ones are out of reach."""
        padded = Hops.none(count)
        earlier_tiles = np.arange(len(self.counts))
        padded.put(
            NewHops(
                earlier_tiles, self.previous, self.launches, self.times, self.ends, self.landings
            ),
            self.counts,
        )
        return padded


class HopSearch:
    """Spreads out from tile 0, the start, and leaves what it finds in `hops`.

    `walks` is (2, N): pairs of tiles, from and to, that are joined at no cost in hops.

    With `backward` every arc is flown the other way, from the new tile to the known one. That
    finds the tiles that have a way back to the start.

    Its private generators yield nothing. Each yield is a moment to show progress, or to cancel.
    """

    def __init__(
        self, finder: HopFinder, hands: Hands, walks: Array | None = None, backward: bool = False
    ) -> None:
        self.finder = finder
        self.hands = hands
        self._backward = backward
        self.hops = Hops.none(len(finder.tiles))
        self.hops.counts[0] = 0
        self._latest: list[Array] = [np.zeros(1, np.intp)]  # Found, and not yet moved on from.
        self._found_count = 0
        self.is_cut_short = False  # Whether a limit on the hops has kept it from any tile.
        self._given: NewHops | None = None
        self.is_fresh = np.ones(len(finder.tiles), bool)  # Which known tiles hops are tried for.
        self._use(walks)

    def build_on(self, hops: NewHops, is_fresh: Array) -> None:
        """Take these hops as given, and look for more only from the fresh tiles."""
        self._given = hops
        self.is_fresh = is_fresh

    def search_from(self, which: Array) -> None:
        """Make some more tiles fresh."""
        self._latest.append(np.flatnonzero(which & ~self.is_fresh & (self.hops.counts >= 0)))
        self.is_fresh = self.is_fresh | which

    def take_in(self, tiles: Tiles, surface: Surface, walks: Array | None) -> None:
        """Go on with these tiles, which begin with the earlier ones, and with these walks."""
        self.finder.use(tiles)
        self.hands.use(tiles, surface)
        self.hops = self.hops.padded(len(tiles))
        self.is_fresh = np.append(self.is_fresh, np.ones(len(tiles) - len(self.is_fresh), bool))
        vars(self).pop("_in_range", None)
        self._use(walks)

    def _use(self, walks: Array | None) -> None:
        count = len(self.finder.tiles)
        way = -1 if self._backward else 1
        self._walks = None if walks is None else Graph(count, walks[::way])
        self._open = np.zeros(count, bool)
        self._may_hop = np.ones(count, bool)  # Which of the open tiles hops are tried for.

    def record(self, new_hops: NewHops) -> None:
        """Take these hops as found. The search goes on from their tiles."""
        self._open[new_hops.sought] = False
        self.hops.put(new_hops, self.hops.counts[new_hops.known] + 1)
        self._latest.append(new_hops.sought)
        self._found_count += len(new_hops.sought)
        if self._backward:  # Hops are not counted, so no walk has to wait for its turn.
            self._latest[-1] = self._with_walks(new_hops.sought)

    def count_hops(self, max_hops: int) -> Job[None]:
        """Spread from the tiles found last, hop by hop, for at most `max_hops`. 0 is no limit."""
        counts = self.hops.counts
        self._open = counts < 0
        # Under a limit every hop counts, so there the hand stretches at each.
        for _ in self._breadth_first([], always_stretch=max_hops > 0):
            if max_hops and counts.max() > max_hops:
                break
            yield self._found_count / len(counts)
        too_far = counts > (max_hops or np.inf)
        counts[too_far] = -1
        self.hops.previous[too_far] = -1
        self._latest = []
        self.is_cut_short |= bool(too_far.any())

    def connect(self, wanted: Array, first: Array, then: Array) -> Job[None]:
        """Find which of the wanted tiles are connected at all: their counts become 0 or more.

        Hops are tried for those where `first` is true, and `then` for more. Walks join the others.
        """
        counts = self.hops.counts
        self._open = wanted & (counts < 0)
        self._found_count = 0
        total = max(int(np.count_nonzero(self._open)), 1)
        for _ in self._connect(first, then):
            yield self._found_count / total

    def spread(self) -> Job[None]:
        """Go on with `connect`, from the tiles that were recorded since."""
        for _ in self._breadth_first([], always_stretch=False):
            yield 0.0

    def hop_once(self, frontiers: Sequence[Array], sought: Array) -> Job[None]:
        """Try one hop to the tiles where `sought` is true, from each of the frontiers in turn."""
        self._open = sought.copy()
        for number, frontier in enumerate(frontiers):
            # The plainest way to each tile is the one to show, so a raised hand goes next.
            raised = self._advance(frontier, raised=True)
            for _ in chain(self._advance(frontier), raised, self._stretch(frontier, ~sought)):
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
            fresh = frontier[self.is_fresh[frontier]]
            self._follow_given(frontier)
            yield from self._advance(fresh)
            unstretched.append(fresh)
            is_stuck = not any(map(len, self._latest))
            if always_stretch or is_stuck:
                is_peer = self._open if self._backward else self.hops.counts >= 0
                yield from self._stretch(np.concatenate(unstretched), is_peer)
                unstretched.clear()

    def _follow_given(self, frontier: Array) -> None:
        if given := self._given:
            due = np.flatnonzero(np.isin(given.known, frontier) & self._open[given.sought])
            self.record(given.take(due[np.unique(given.sought[due], return_index=True)[1]]))

    def _next_frontier(self) -> Array:
        """Return the tiles found since the last call, and all open ones a walk from them."""
        landed = np.concatenate([np.empty(0, np.intp), *self._latest])
        self._latest = []
        return self._with_walks(landed)

    def _with_walks(self, landed: Array) -> Array:
        frontier = [landed]
        for known, walked_to in self._walks.flood(landed, self._open) if self._walks else ():
            self.hops.counts[walked_to] = self.hops.counts[known]
            self.hops.previous[walked_to] = known
            self._found_count += len(walked_to)
            frontier.append(walked_to)
        return np.concatenate(frontier)

    def _ends(self, frontier: Array) -> tuple[Array, Array]:
        """Return the tiles that a hop for this frontier could start from, and those to end on."""
        way = -1 if self._backward else 1
        for_known, for_sought = (self.hands.usable, self.finder.tiles.landable)[::way]
        sought = self._in_range.of(frontier)
        sought = sought[self._open[sought] & self._may_hop[sought] & for_sought[sought]]
        known = np.intersect1d(frontier[for_known[frontier]], self._in_range.of(sought))
        return (sought, known) if self._backward else (known, sought)

    def _advance(self, frontier: Array, *, raised: bool = False) -> Iterator[None]:
        """Try one hop from the frontier, with the hand at rest, or else stretched straight up."""
        origins, targets = self._ends(frontier)
        self.finder.allow_more_tries(origins if self._backward else targets, anew=False)
        poses = self.hands.raised(origins) if raised else self.hands.at_rest(origins)
        yield from self._hop(poses, self.finder.targets_on(targets))

    def _stretch(self, frontier: Array, is_peer: Array) -> Iterator[None]:
        """Try one hop from the frontier with stretched hands. See `Hands.stretched` for peers."""
        origins, targets = self._ends(frontier)
        if not len(origins) or not len(targets):
            return
        finder = self.finder
        finder.allow_more_tries(origins if self._backward else targets, anew=True)
        poses = []
        for batch in self.hands.stretched(origins, is_peer):
            poses.append(batch)
            yield
        yield from self._hop(end_to_end(poses), finder.targets_on(targets, self.hands.brinks))

    def _hop(self, poses: HandPoses, targets: Targets) -> Iterator[None]:
        if len(poses.tiles) and len(targets.tiles):
            hop = OneHop(self.finder, poses, targets, self._open, backward=self._backward)
            for new_hops in hop.attempts(self._in_range.distance):
                if new_hops:
                    self.record(new_hops)
                yield

    @cached_property
    def _in_range(self) -> Surroundings:
        """Gives the tiles that the longest hop might join to some others."""
        points = self.finder.tiles.points
        stretch = self.hands.longest + 2 * self.finder.size  # With a step to each edge.
        stretch += np.abs(self.finder.aim_points - points).max()
        return Surroundings(points, blocks.longest_hop(points, stretch, self.finder.rules))
