"""Where the hand is over each tile: at rest, and stretched out as far as the level lets it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..arc import player_floor
from ..arc.stops import Launches, World
from ..floor import grid
from ..floor.tiles import Tiles
from ..geometry.arrays import Array
from ..geometry.constants import UP
from ..geometry.faces import NO_OWNER
from .edges import Edges

CLEARANCE = 0.02  # Meters that a hand stays short of what stops it.

_SLANT = math.sqrt(0.5)


@dataclass(frozen=True)
class HandPose:
    """One place for the hand, over every tile."""

    hands: Array  # (3, N)
    floors: Array  # The height that a single arc from there takes for the player's floor.
    usable: Array
    facing: Edges | None = None  # The edges that face the hands, to aim at in place of their tiles.

    def launches(self, tiles: Array, velocity: Array) -> Launches:
        return Launches(self.hands.take(tiles, axis=1), velocity, self.floors[tiles])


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
        self._edges = edges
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
        heights = np.minimum(self.height, ceilings - CLEARANCE * rules.meter)
        hands = tiles.points + heights * UP[:, None]
        floors = tiles.points[2].copy()
        is_through = tiles.headroom <= heights
        floors[is_through] = self._floors(hands[:, is_through], floors[is_through])
        self.rest = HandPose(hands, floors, tiles.owners != NO_OWNER)

    def stretched(
        self, origins: Array, peers: Array, tile_size: float, *, few: bool
    ) -> Iterator[HandPose]:
        """Yield a pose for each way to stretch, which is usable over some of the `origins` alone.

        `peers` are the tiles that arcs are launched from anyway. A hand that is stretched sideways
        to over one of those adds nothing, so only the tiles at the rim of a floor try that. Where
        the rim is a drop, the player first steps to its very edge. With `few`, only the poses that
        get farthest are given: up, and out over an edge.
        """
        points = self._tiles.points
        origins = origins[self.rest.usable[origins]]
        if self.reach:
            yield self._pose(origins, UP)
        peer_cells = grid.PointGrid(points[:, peers[self.rest.usable[peers]]], tile_size)
        step = self._tracer.rules.step_height
        rims = []
        for number, side in enumerate(grid.SIDES):
            out = np.append(side, 0)
            beside = points[:, origins] + out[:, None] * tile_size
            rim = origins[~peer_cells.has(beside, step, step)]
            rims.append(rim)
            edges = [self._edges[each % 4] for each in (number, number + 2) if self._edges]
            if few:
                rim = np.intersect1d(rim, edges[0].tiles if edges else rim[:0])
            if self.reach or edges:
                yield self._pose(rim, (out + UP) * _SLANT, *edges)
            if self.reach and not few:
                yield self._pose(rim, out, *edges)
        if self.reach and not few:  # For a gap under a wall.
            yield self._pose(np.unique(np.concatenate(rims)), -UP)

    def _pose(
        self, chosen: Array, way: Array, edges: Edges | None = None, facing: Edges | None = None
    ) -> HandPose:
        """Return the pose of hands over some tiles or their `edges`, stretched one way."""
        tracer = self._tracer
        clearance = CLEARANCE * tracer.rules.meter
        hands = self.rest.hands.copy()
        if edges is not None:
            own = np.isin(edges.tiles, chosen)
            tiles = edges.tiles[own]
            moved = hands[:, tiles] + edges.points[:, own] - self._tiles.points[:, tiles]
            is_clear = ~tracer.between(hands[:, tiles], moved)
            hands[:, tiles[is_clear]] = moved[:, is_clear]

        # The hand stops short of whatever is in its way.
        length = self.reach + clearance
        starts = hands[:, chosen]
        free = tracer.free_share(starts, starts + way[:, None] * length) * length
        hands[:, chosen] += way[:, None] * (free - clearance).clip(0)
        gains = np.linalg.norm(hands[:, chosen] - self.rest.hands[:, chosen], axis=0)
        chosen = chosen[gains > clearance]
        floors = self.rest.floors.copy()
        floors[chosen] = self._floors(hands[:, chosen], floors[chosen])
        usable = np.zeros(len(floors), bool)
        usable[chosen] = True
        return HandPose(hands, floors, usable, facing)

    def _floors(self, hands: Array, tile_heights: Array) -> Array:
        return player_floor.floors_under(self._tracer, hands) if self._minds_floor else tile_heights
