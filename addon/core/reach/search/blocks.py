"""Groups tiles in blocks, and pairs the blocks that an arc might join.

All the work here is near the frontier, so a step of the search costs the same in any size of level.
"""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from ...arc.rules import Rules
from ...floor import grid
from ...geometry.arrays import Array, chunks, places_in_groups, run_starts, spread
from ...geometry.boxes import BoxTree
from ...geometry.edges import hashed

SIDE = 4  # Tiles along a block's side.

_PAIRS_AT_ONCE = 1_000_000
_CUBE = 2.0  # Meters.
_CUBES_AT_ONCE = 500
_FEW_PAIRS = 300  # Quicker to try all at once than in rounds.
_FIRST_RING = 8  # Blocks.

# Given the low and high corners of two sets of boxes, says which pairs an arc might join.
SpanTest = Callable[[Array, Array, Array, Array], Array]


def numbers(points: Array, size: float) -> Array:
    """Return the number of the block that each of (3, N) points is in."""
    places = np.floor(points / (SIDE * size)).astype(np.int64)
    places -= places.min(axis=1, keepdims=True)
    block_numbers: Array = np.asarray(
        np.ravel_multi_index(tuple(places), tuple(places.max(axis=1) + 1))
    )
    return block_numbers


def longest_hop(points: Array, stretch: float, rules: Rules) -> float:
    """Return the longest hop in plan between any of (3, N) tiles, if arcs start and end within
    `stretch` of them.
    """
    distance = min(rules.speed * rules.max_time, float(np.hypot(*np.ptp(points[:2], axis=1))))
    if rules.gravity:
        landing = rules.speed**2 + 2 * rules.gravity * (np.ptp(points[2]) + stretch)
        distance = min(distance, rules.speed * math.sqrt(landing) / rules.gravity)
    return distance + stretch


def within_hop(gaps: Array, climbs: Array, rules: Rules) -> Array:
    """Return whether any arc gets so far across, and so far above its start."""
    power = rules.speed**2
    within: Array = np.square(rules.gravity * gaps) <= power * (power - 2 * rules.gravity * climbs)
    within &= gaps <= rules.speed * rules.max_time
    return within


def in_range(
    hands: Array, boxes: Array, spare: tuple[float, float], rules: Rules
) -> tuple[Array, Array]:
    """Return which of (3, N) hands have any of (6, M) boxes in range, and which boxes any hand.

    Arcs are taken to get so much farther to `spare`: aside, and up. It errs toward yes.
    """
    aside, up = spare
    cubes, cube_of = cubes_around(hands)

    def spans(cube: Array, box: Array) -> Array:
        gaps = np.hypot(*gaps_between(cube[:3], cube[3:], box[:3], box[3:])[:2])
        return within_hop((gaps - aside).clip(0), box[2] - cube[5] - up, rules)

    tree = BoxTree(boxes[:3], boxes[3:])
    has_box, has_hand = np.zeros(cubes.shape[1], bool), np.zeros(boxes.shape[1], bool)
    for chunk in chunks(len(has_box), _CUBES_AT_ONCE):
        cube, box = tree.search(cubes[:, chunk], spans)
        has_box[chunk.start + cube] = has_hand[box] = True
    return has_box[cube_of], has_hand


def cubes_around(points: Array) -> tuple[Array, Array]:
    """Return a few (6, N) boxes that hold some points, and the box of each."""
    _, firsts, cube_of = np.unique(
        hashed(np.floor(points / _CUBE)), return_index=True, return_inverse=True
    )
    low = np.floor(points[:, firsts] / _CUBE) * _CUBE
    return np.vstack([low, low + _CUBE]), cube_of


class Blocks:
    """Some items, each of a tile, sorted by block. Block b has `counts[b]`, from `starts[b]` on.

    An item has one or more `points`, which are (3, K, N). `low` and `high` are the (3, blocks)
    corners of the boxes around the blocks' points.
    """

    def __init__(self, tiles: Array, block_of: Array, points: Array) -> None:
        self._items = np.lexsort((tiles, block_of[tiles]))
        self.tiles = tiles[self._items]
        self.starts = run_starts(block_of[self.tiles])
        self.counts = np.diff(self.starts, append=len(tiles))
        sorted_points = points.take(self._items, axis=2)
        self.low = np.minimum.reduceat(sorted_points.min(axis=1), self.starts, axis=1)
        self.high = np.maximum.reduceat(sorted_points.max(axis=1), self.starts, axis=1)

    def middles(self, blocks: Array) -> Array:
        points: Array = (self.low[:, blocks] + self.high[:, blocks]) / 2
        return points

    def members(self, blocks: Array) -> tuple[Array, Array]:
        """Return the items of these blocks, and for each its place in `blocks`."""
        block, place = spread(self.counts[blocks])
        return self._items[self.starts[blocks][block] + place], block

    def most(self, values: Array) -> Array:
        """Return the greatest in each block, of values that are given for all tiles."""
        greatest: Array = np.maximum.reduceat(values[self.tiles], self.starts)
        return greatest


class Surroundings:
    """Gives the tiles that may be within a distance of some others, seen from above."""

    def __init__(self, points: Array, distance: float) -> None:
        self.distance = distance
        plan = np.floor(points[:2] / distance)
        _, firsts, self._square_of, self._counts = np.unique(
            plan[0] + 1j * plan[1], return_index=True, return_inverse=True, return_counts=True
        )
        self._tiles = np.argsort(self._square_of, kind="stable")
        self._starts = np.cumsum(self._counts) - self._counts
        self._centers = np.vstack([plan[:, firsts] + 0.5, np.zeros(len(firsts))])
        self._squares = grid.PointGrid(self._centers, 1)

    def of(self, tiles: Array) -> Array:
        centers = self._centers[:, np.unique(self._square_of[tiles])]
        squares = np.unique(self._squares.near(centers, grid.within(1), 0, 0)[1])
        square, place = spread(self._counts[squares])
        nearby: Array = self._tiles[self._starts[squares][square] + place]
        return nearby


def pairs(
    known: Blocks, sought: Blocks, is_open: Array, spans: SpanTest, size: float, farthest: float
) -> Iterator[tuple[Array, bool]]:
    """Yield rounds of (3, N) pairs: a known block, a sought one, and whether its arcs are high.

    Each sought block gets the low arcs from its nearest known block first, in a round that comes
    with True. It gets more only while it has open tiles. The caller closes tiles in `is_open`
    between rounds.
    """
    tree = BoxTree(known.low, known.high)
    side = SIDE * size
    is_new = np.ones(len(sought.starts), bool)
    inner = -1.0
    is_small = len(known.starts) * len(sought.starts) < _FEW_PAIRS * _FIRST_RING
    outer = farthest if is_small else min(_FIRST_RING * side, farthest)
    # Known blocks are taken in rings around each sought one, from `inner` to `outer`.
    while inner < farthest:
        waiting = np.flatnonzero(sought.most(is_open))
        step = _PAIRS_AT_ONCE // int(min(len(known.starts), (2 * outer / side + 2) ** 2)) + 1
        for chunk in chunks(len(waiting), step):
            batch = waiting[chunk]
            low = sought.low[:, batch]
            high = sought.high[:, batch]
            # Find this ring's known blocks for each, and sort those by their distance.
            row, source = _within(tree, low, high, outer, spans)
            gaps = gaps_between(
                known.low[:, source], known.high[:, source], low[:, row], high[:, row]
            )
            order = np.lexsort((np.square(gaps).sum(axis=0), row))
            order = order[np.hypot(*gaps[:2, order]) > inner]
            source = source[order]
            target = batch[row[order]]
            # A pair's rank is its turn for its sought block. High arcs come one turn later.
            rank = places_in_groups(target) + ~is_new[target]
            is_new[target] = False
            ranked = np.array([source, target, np.zeros_like(source), rank])
            ranked = np.hstack([ranked, ranked + np.array([[0], [0], [1], [1]])])
            rounds = (0, 1, 8, np.inf) if len(source) > _FEW_PAIRS else (0, np.inf)
            for least, most in pairwise(rounds):
                due = (ranked[3] >= least) & (ranked[3] < most) & sought.most(is_open)[ranked[1]]
                if due.any():
                    yield ranked[:3, due], most == 1
        inner = outer
        outer = min(3 * outer, farthest)


def gaps_between(low: Array, high: Array, other_low: Array, other_high: Array) -> Array:
    """Return the gaps between boxes along each axis, pair by pair."""
    gaps: Array = np.maximum(low - other_high, other_low - high).clip(0)
    return gaps


def _within(
    tree: BoxTree, low: Array, high: Array, distance: float, spans: SpanTest
) -> tuple[Array, Array]:
    def test(sought: Array, known: Array) -> Array:
        box = known[:3], known[3:], sought[:3], sought[3:]
        near: Array = np.hypot(*gaps_between(*box)[:2]) <= distance
        passed: Array = near & spans(*box)
        return passed

    return tree.search(np.vstack([low, high]), test)
