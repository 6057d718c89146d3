"""Where the hand is over each tile: at rest, and stretched out as far as the level lets it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arc.stops import World
from ..floor import grid
from ..floor.surface import Surface
from ..floor.tiles import Tiles
from ..geometry.arrays import Array, chunks
from ..geometry.batch_tracer import BatchTracer
from ..geometry.constants import UP
from ..geometry.faces import NO_OWNER
from .brinks import NO_BRINKS, Brinks
from .reach_map import Player

CLEARANCE = 0.02  # Meters that a hand stays short of what stops it.

_AT_ONCE = 10_000
_ALMOST_UP = math.radians(10)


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
    floors: Array  # The height of the player's feet.
    sides: Array  # Which of the grid's `SIDES` each is stretched to, or -1.


class Hands:
    """The places for a hand that rests `height` over a tile, and stretches `reach` from there."""

    def __init__(
        self,
        world: World,
        tiles: Tiles,
        surface: Surface,
        player: Player,
        brinks: Brinks = NO_BRINKS,
    ) -> None:
        self._tracer = world.solid
        self.brinks = brinks
        self.height = player.hand_height
        self.reach = player.hand_reach
        self.use(tiles, surface)

    @property
    def longest(self) -> float:
        """How far from its tile a hand can be, apart from the step to a brink."""
        return self.height + self.reach

    def use(self, tiles: Tiles, surface: Surface) -> None:
        """Take these tiles in place of the earlier ones, which they begin with."""
        self._surface = surface
        # A ceiling keeps the hand down, unless the engine lets the body itself stick through it.
        is_roomy = tiles.headroom >= self._tracer.rules.player_height
        heights = np.minimum(self.height, np.where(is_roomy, tiles.headroom, np.inf) - CLEARANCE)
        self.rest = tiles.points + heights * UP[:, None]  # (3, N), over each tile.
        self.usable = tiles.owners != NO_OWNER

    def at_rest(self, origins: Array) -> HandPoses:
        origins = origins[self.usable[origins]]
        sides = np.full(len(origins), -1)
        return HandPoses(origins, self.rest[:, origins], self._surface.points[2, origins], sides)

    def raised(self, origins: Array) -> HandPoses:
        rest = self.at_rest(origins)
        return self._moved(rest.tiles, np.zeros(len(rest.tiles)), rest.sides)

    def stretched(self, origins: Array, is_peer: Array) -> Iterator[HandPoses]:
        """Yield, in parts, the hands that are stretched from over some tiles.

        Peers are the tiles that arcs are launched from anyway. A hand that is stretched sideways
        to over one of those adds nothing, so only the tiles at the rim of a floor try that. Where
        the rim is a drop, the player first steps to its brink.
        """
        origins = origins[self.usable[origins]]
        beside = self._surface.beside[:, origins]
        has_brink = np.array([self.brinks.of(origins, side) >= 0 for side in range(len(beside))])
        is_open = (beside < 0) | ~is_peer[beside] | has_brink
        # Tiles, the hand's angle from straight up, and the side that it is stretched to.
        wanted = [(origins, 0.0, -1)] if self.reach else []
        for side in range(len(beside)):
            wanted.append((origins[is_open[side]], math.pi / 4, side))
            if self.reach:
                # For a top that is high and close.
                wanted.append((origins[has_brink[side]], _ALMOST_UP, side))
                wanted.append((origins[is_open[side]], math.pi / 2, side))
        if self.reach:  # For a gap under a wall.
            wanted.append((origins[(is_open & ~has_brink).any(axis=0)], math.pi, -1))
        counts = [len(each[0]) for each in wanted]
        tiles = np.concatenate([each[0] for each in wanted])
        angles = np.repeat([each[1] for each in wanted], counts)
        sides = np.repeat([each[2] for each in wanted], counts)
        for chunk in chunks(max(len(tiles), 1), _AT_ONCE):
            yield self._moved(tiles[chunk], angles[chunk], sides[chunk])

    def _moved(self, tiles: Array, angles: Array, sides: Array) -> HandPoses:
        """Return hands that go to their tile's brink on a side, and are stretched toward that."""
        rest = self.rest[:, tiles]
        outward = np.pad(np.array(grid.SIDES, float).T, ((0, 1), (0, 0)))[:, sides]
        brink = np.where(sides >= 0, self.brinks.of(tiles, sides), -1)
        own = np.flatnonzero(brink >= 0)
        outward[:, own] = self.brinks.outward[:, brink[own]]
        steps = np.zeros_like(rest)
        steps[:, own] = self.brinks.steps[:, brink[own]]
        steps[:, own[self._tracer.between(rest[:, own], (rest + steps)[:, own])]] = 0

        ways = outward * np.sin(angles) + UP[:, None] * np.cos(angles)
        hands = stretch(self._tracer, rest + steps, ways, self.reach)
        floors = self._surface.points[2, tiles] + steps[2]
        gains = np.linalg.norm(hands - rest, axis=0) > CLEARANCE
        return HandPoses(tiles[gains], hands[:, gains], floors[gains], sides[gains])
