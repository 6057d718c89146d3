"""Where the hand is over each tile: at rest, and stretched out as far as the level lets it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arc.engines import ENGINES
from ..arc.landing import USUAL_HAND_HEIGHT
from ..arc.stops import Launches, World
from ..floor.floor_tracer import FloorTracer
from ..floor.grid import PointGrid
from ..floor.tiles import Tiles
from ..geometry.arrays import Array
from ..geometry.constants import UP

_CLEARANCE = 0.02  # Meters that a hand stays short of what stops it.
_DEEP = 1e5  # Meters.
_SLANT = 0.5, math.sqrt(0.5)
# Up, out along the axes, up and out between them, and down.
_STRETCHES = np.array(
    [
        (0, 0, 1),
        *((x, y, 0) for x, y in ((1, 0), (0, 1), (-1, 0), (0, -1))),
        *((x * _SLANT[0], y * _SLANT[0], _SLANT[1]) for x in (1, -1) for y in (1, -1)),
        (0, 0, -1),
    ]
)


@dataclass(frozen=True)
class HandPose:
    """One place for the hand, over every tile."""

    hands: Array  # (3, N)
    floors: Array  # The height that a single arc from there takes for the player's floor.
    usable: Array

    def launches(self, tiles: Array, velocity: Array) -> Launches:
        return Launches(self.hands.take(tiles, axis=1), velocity, self.floors[tiles])


class Hands:
    """The places for a hand that rests `height` over a tile, and stretches `reach` from there."""

    def __init__(self, world: World, tiles: Tiles, height: float, reach: float) -> None:
        tracer = world.solid
        self._tracer = tracer
        self._tiles = tiles
        self.height = height
        self.reach = reach
        hands = tiles.points + height * UP[:, None]
        is_low = tiles.headroom <= height
        usable = ~is_low | (not ENGINES[world.rules.tracing].needs_room)
        floors = tiles.points[2].copy()
        floors[is_low & usable] = _floors_under(tracer, hands[:, is_low & usable])
        self.rest = HandPose(hands, floors, usable)

    def stretched(self, origins: Array, peers: Array, tile_size: float) -> Iterator[HandPose]:
        """Yield a pose for each way to stretch, which is usable over some of the `origins` alone.

        `peers` are the tiles that arcs are launched from anyway. A hand that is stretched sideways
        to over one of those adds nothing, so only the tiles at the edge of a floor try that.
        """
        tracer = self._tracer
        clearance = _CLEARANCE * tracer.rules.meter
        length = self.reach + clearance
        origins = origins[self.rest.usable[origins]]
        peer_cells = PointGrid(self._tiles.points[:, peers[self.rest.usable[peers]]], tile_size)
        step = tracer.rules.step_height
        for way in _STRETCHES[..., None]:
            chosen = origins
            if way[:2].any():
                aside = way * np.array([[1], [1], [0]]) * max(self.reach, tile_size)
                beside = self._tiles.points[:, origins] + aside / np.linalg.norm(way[:2])
                chosen = origins[~peer_cells.has(beside, step, step)]
            # The hand stops short of whatever is in its way.
            starts = self.rest.hands[:, chosen]
            free = tracer.free_share(starts, starts + way * length) * length
            moves = free > 2 * clearance
            chosen = chosen[moves]
            pose = HandPose(
                self.rest.hands.copy(), self.rest.floors.copy(), np.zeros(len(self._tiles), bool)
            )
            pose.hands[:, chosen] += way * (free[moves] - clearance)
            pose.floors[chosen] = _floors_under(tracer, pose.hands[:, chosen])
            pose.usable[chosen] = True
            yield pose


def _floors_under(tracer: FloorTracer, hands: Array) -> Array:
    rules = tracer.rules
    drop = tracer.rays(hands, hands - _DEEP * rules.meter * UP[:, None]).time * _DEEP
    floors: Array = hands[2] - np.where(np.isfinite(drop), drop, USUAL_HAND_HEIGHT) * rules.meter
    return floors
