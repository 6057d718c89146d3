"""Where the hand is over each tile: at rest, and stretched out as far as the level lets it."""

import math
from dataclasses import dataclass

import numpy as np

from ..arc.batch_tracer import BatchTracer
from ..arc.engines import ENGINES
from ..arc.landing import USUAL_HAND_HEIGHT
from ..arc.parabola import UP
from ..arc.stops import Launches
from ..geometry.arrays import Array
from .tiles import Tiles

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
class Pose:
    """One place for the hand, over every tile."""

    hands: Array  # (3, N)
    floors: Array  # The height that a single arc from there takes for the player's floor.
    usable: Array

    def launches(self, tiles: Array, velocity: Array) -> Launches:
        return Launches(self.hands.take(tiles, axis=1), velocity, self.floors[tiles])


def poses(tracer: BatchTracer, tiles: Tiles, height: float, reach: float) -> list[Pose]:
    """The rest position first."""
    rules, rest = tracer.rules, tiles.points + height * UP[:, None]
    floors, is_low = tiles.points[2].copy(), tiles.headroom <= height
    usable = ~is_low | (not ENGINES[rules.tracing].needs_room)
    floors[is_low & usable] = _floors_under(tracer, rest[:, is_low & usable])
    found = [Pose(rest, floors, usable)]
    clearance = _CLEARANCE * rules.meter
    for way in _STRETCHES[..., None] if reach else ():
        free = tracer.free_share(rest, rest + way * (reach + clearance)) * (reach + clearance)
        hands = rest + way * (free - clearance).clip(0)
        found.append(Pose(hands, _floors_under(tracer, hands), usable & (free > 2 * clearance)))
    return found


def _floors_under(tracer: BatchTracer, hands: Array) -> Array:
    rules = tracer.rules
    drop = tracer.rays(hands, hands - _DEEP * rules.meter * UP[:, None]).time * _DEEP
    floors: Array = hands[2] - np.where(np.isfinite(drop), drop, USUAL_HAND_HEIGHT) * rules.meter
    return floors
