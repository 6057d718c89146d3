"""Tries one hop, from any of some hands to any of some tiles.

That is hands x tiles x 2 arcs, which is far too many to try. So both are grouped in `blocks`, and
two blocks that no arc can span are never paired. Each sought block tries its nearest known block
first. On open ground that reaches all its tiles, and the farther blocks are never looked at. The
arcs between two blocks are then tried by `hop_finder`.
"""

from collections.abc import Iterator
from functools import partial
from typing import TypeVar

import numpy as np

from ...geometry.arrays import Array, chunks, end_to_end
from ..hands import HandPoses
from . import blocks
from .arcs import Arcs, NewHops, Targets
from .blocks import Blocks
from .hop_finder import HopFinder

T = TypeVar("T")

_ARCS_AT_ONCE = 12_000  # So many fit in the processor's cache.
_UNDECIDED_AT_ONCE = 100_000
_PAIRS_AT_ONCE = 20_000
_FEW_ARCS = 30  # Between two blocks. Fewer are not worth a probe.


class OneHop:
    """The targets are sought and the hands' tiles are known, or the other way if `backward`.

    `is_open` says which tiles are still sought. The caller closes those that are found.
    """

    def __init__(
        self, finder: HopFinder, poses: HandPoses, targets: Targets, is_open: Array, backward: bool
    ) -> None:
        self._finder = finder
        self._rules = finder.rules
        self._poses = poses
        self._targets = targets
        self._open = is_open
        self._backward = backward
        self._known, self._sought = self._in_flight_order(
            Blocks(poses.tiles, finder.block_of, poses.hands[:, None]),
            Blocks(targets.tiles, finder.block_of, targets.points),
        )

    def attempts(self, farthest: float) -> Iterator[NewHops | None]:
        """Yield the hops as they are found. A None is only a moment to pause.

        No hop is longer than `farthest`, seen from above.
        """
        finder = self._finder
        spans = partial(self._spans, farthest=farthest)
        rounds = blocks.pairs(self._known, self._sought, self._open, spans, finder.size, farthest)
        for pairs, is_likely in rounds:
            # With no gravity, the low and the high arc are the same straight line.
            distinct = pairs if self._rules.gravity else pairs[:, pairs[2] == 0]
            undecided: list[Arcs] = []
            for arcs in self._unstopped(distinct, is_likely):
                undecided.append(arcs)
                yield None
                if sum(map(len, undecided)) > _UNDECIDED_AT_ONCE:
                    yield from finder.settle(end_to_end(undecided), self._poses, self._open)
                    undecided.clear()
            if undecided:
                yield from finder.settle(end_to_end(undecided), self._poses, self._open)

    def _in_flight_order(self, known: T, sought: T) -> tuple[T, T]:
        """Return what an arc starts from, and then what it ends on. It also converts back."""
        return (sought, known) if self._backward else (known, sought)

    def _unstopped(self, pairs: Array, is_likely: bool) -> Iterator[Arcs]:
        """Yield the arcs of a round of `blocks.pairs` that no face is known to stop."""
        finder = self._finder
        poses, targets = self._poses, self._targets
        tiles = self._in_flight_order(poses.tiles, targets.tiles)[1]
        for chunk in chunks(pairs.shape[1], _PAIRS_AT_ONCE):
            some = pairs[:, chunk]
            counts, suspects = self._arc_counts(some, is_likely)
            left = np.flatnonzero(counts)
            for part in chunks(counts[left], _ARCS_AT_ONCE):
                # Spell out the arcs of these pairs: each open item with each known one.
                sought, group = self._sought.members(some[1, left[part]])
                wanted = self._open[tiles[sought]] & finder.worth_trying(tiles[sought])
                group = left[part][group[wanted]]
                known, partner = self._known.members(some[0, group])
                group = group[partner]
                ends = self._in_flight_order(known, sought[wanted][partner])
                rows = (*ends, some[2, group], chunk.start + group)
                arcs, legal = finder.arcs(poses, targets, rows, backward=self._backward)
                yield finder.past_suspects(arcs, legal, suspects[group])

    def _arc_counts(self, pairs: Array, is_likely: bool) -> tuple[Array, Array]:
        """Return how many arcs each pair has to try, and a face that may well stop them, or -1.

        `is_likely` says that most will get through, so that it is no use trying to rule them out.
        """
        known, sought = self._known, self._sought
        known_numbers, sought_numbers, is_high = pairs
        is_open = self._open[sought.tiles] & self._finder.worth_trying(sought.tiles)
        still_open = np.add.reduceat(is_open, sought.starts, dtype=np.intp)
        counts = known.counts[known_numbers] * still_open[sought_numbers]

        # What stops the arc between the middles of two blocks is the suspect of all their arcs.
        suspects = np.full(len(counts), -1)
        large = np.flatnonzero(counts >= _FEW_ARCS)
        if len(large) and not is_likely:
            middles = known.middles(known_numbers[large]), sought.middles(sought_numbers[large])
            suspects[large] = self._finder.suspects(
                *self._in_flight_order(*middles), is_high[large]
            )
        return counts, suspects

    def _spans(
        self, known_low: Array, known_high: Array, low: Array, high: Array, farthest: float
    ) -> Array:
        """Return whether each sought box is within the envelope of all arcs from its known one."""
        gaps = np.hypot(*blocks.gaps_between(known_low, known_high, low, high)[:2])
        climb = known_low[2] - high[2] if self._backward else low[2] - known_high[2]
        within = blocks.within_hop(gaps, climb, self._rules)
        if not self._rules.gravity:  # A straight line comes down only from above a floor's plane.
            within &= climb <= self._finder.steepest * farthest
        return within
