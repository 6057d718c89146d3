"""Where the hand is over each tile: at rest, and stretched out as far as the level lets it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..arc import player_floor
from ..arc.stops import World
from ..floor import grid
from ..floor.tiles import Tiles
from ..geometry.arrays import Array, chunks
from ..geometry.batch_tracer import BatchTracer
from ..geometry.constants import UP
from ..geometry.faces import NO_OWNER
from .edges import Edges

CLEARANCE = 0.02  # Meters that a hand stays short of what stops it.

_AT_ONCE = 10_000
_SLANT = math.sqrt(0.5)


def stretch(level: BatchTracer, hands: Array, ways: Array, lengths: float | Array) -> Array:
    """Return (3, N) hands that are moved along unit directions, and stop short of faces."""
    lengths = lengths + CLEARANCE
    free = level.free_share(hands, hands + ways * lengths) * lengths
    moved: Array = hands + ways * (free - CLEARANCE).clip(0)
    return moved


@dataclass(frozen=True)
class HandPoses:
    """N places for a hand. A tile may have several."""

    tiles: Array
    hands: Array  # (3, N)
    floors: Array  # The height that a single arc from there takes for the player's floor.
    sides: Array  # Which of the grid's `SIDES` each is stretched to, or -1.


class Hands:
    """The places for a hand that rests `height` over a tile, and stretches `reach` from there.

    `edges` has those of the tiles for each of the grid's sides, if they are known.
    """

    def __init__(
        self,
        world: World,
        tiles: Tiles,
        height: float,
        reach: float,
        edges: Sequence[Edges] = (),
    ) -> None:
        self._tracer = world.solid
        self._minds_floor = world.rules.minds_floor
        self.edges = edges
        self.height = height
        self.reach = reach
        self.use(tiles)

    @property
    def longest(self) -> float:
        """How far from its tile a hand can be, apart from the step to an edge."""
        return self.height + self.reach

    def use(self, tiles: Tiles) -> None:
        """Take these tiles in place of the earlier ones, which they begin with."""
        rules = self._tracer.rules
        self._tiles = tiles
        # A ceiling keeps the hand down, unless the engine lets the body itself stick through it.
        ceilings = np.where(tiles.headroom >= rules.player_height, tiles.headroom, np.inf)
        heights = np.minimum(self.height, ceilings - CLEARANCE)
        hands = tiles.points + heights * UP[:, None]
        floors = tiles.points[2].copy()
        is_through = tiles.headroom <= heights
        floors[is_through] = self._floors(hands[:, is_through], floors[is_through])
        self.rest = hands  # (3, N), over each tile.
        self.usable = tiles.owners != NO_OWNER
        self._rest_floors = floors

    def at_rest(self, origins: Array) -> HandPoses:
        origins = origins[self.usable[origins]]
        sides = np.full(len(origins), -1)
        return HandPoses(origins, self.rest[:, origins], self._rest_floors[origins], sides)

    def raised(self, origins: Array) -> HandPoses:
        rest = self.at_rest(origins)
        return self._moved(rest.tiles, UP[:, None], rest.sides)

    def stretched(
        self, origins: Array, peers: Array, tile_size: float, *, few: bool
    ) -> Iterator[HandPoses]:
        """Yield, in parts, the hands that are stretched from over some tiles.

        `peers` are the tiles that arcs are launched from anyway. A hand that is stretched sideways
        to over one of those adds nothing, so only the tiles at the rim of a floor try that. Where
        the rim is a drop, the player first steps to its very edge. With `few`, only the hands that
        get farthest are given: up at the rim, and out over an edge.
        """
        points = self._tiles.points
        origins = origins[self.usable[origins]]
        peer_cells = grid.PointGrid(points[:, peers[self.usable[peers]]], tile_size)
        step = self._tracer.rules.step_height
        wanted = []
        rims = []
        for number, side in enumerate(grid.SIDES):
            out = np.append(side, 0)
            beside = points[:, origins] + out[:, None] * tile_size
            rim = origins[~peer_cells.has(beside, step, step)]
            rims.append(rim)
            if few:
                rim = np.intersect1d(rim, self.edges[number].tiles if self.edges else rim[:0])
            wanted.append((rim, (out + UP) * _SLANT, number))
            if self.reach and not few:
                wanted.append((rim, out, number))
        rim = np.unique(np.concatenate(rims))
        if self.reach:
            wanted.insert(0, (rim if few else origins, UP, -1))
        if self.reach and not few:  # For a gap under a wall.
            wanted.append((rim, -UP, -1))
        counts = [len(each[0]) for each in wanted]
        tiles = np.concatenate([each[0] for each in wanted])
        ways = np.repeat([each[1] for each in wanted], counts, axis=0).T
        sides = np.repeat([each[2] for each in wanted], counts)
        for chunk in chunks(max(len(tiles), 1), _AT_ONCE):
            yield self._moved(tiles[chunk], ways[:, chunk], sides[chunk])

    def _moved(self, tiles: Array, ways: Array, sides: Array) -> HandPoses:
        """Return hands that go to their tile's edge on a side, and are stretched (3, N) ways."""
        tracer = self._tracer
        hands = self.rest[:, tiles]
        moved = hands.copy()
        for number, edges in enumerate(self.edges):
            moved[:, sides == number] += edges.steps_from(tiles[sides == number], self._tiles)
        steps = np.flatnonzero((moved != hands).any(axis=0))
        steps = steps[~tracer.between(hands[:, steps], moved[:, steps])]
        hands[:, steps] = moved[:, steps]

        hands = stretch(tracer, hands, ways, self.reach)
        gains = np.linalg.norm(hands - self.rest[:, tiles], axis=0) > CLEARANCE
        tiles, hands = tiles[gains], hands[:, gains]
        return HandPoses(tiles, hands, self._floors(hands, self._rest_floors[tiles]), sides[gains])

    def _floors(self, hands: Array, tile_heights: Array) -> Array:
        return player_floor.floors_under(self._tracer, hands) if self._minds_floor else tile_heights
