"""Where a player ends up who walks off the edge of a floor: by a drop, or by sliding down a slope.

The body's foot is a ball. It moves a short way at a time, and is then lowered until it touches
something. So it crosses a crack that it does not fit into. On ground that can be walked on it keeps
its way, and on steeper ground it turns downhill. Points are (3, N).
"""

from dataclasses import dataclass
from enum import IntEnum, auto

import numpy as np

from ..floor.region import Region
from ..floor.strides import Walker
from ..geometry.arrays import Array, chunks
from ..geometry.constants import UP
from ..geometry.faces import BLOCK
from ..jobs import Job

_UP = UP[:, None]
_STRIDE = 0.6  # Of the ball's radius.
_MOST_STRIDES = 600
_PATIENCE = 6  # Strides that gain no depth, after which the player is stuck, or is not falling.
_BOTTOMLESS = 1e4  # Meters that a fall out of the level is taken to go on for.
_AT_ONCE = 2000


class End(IntEnum):
    NOTHING = 0  # A wall is in the way, or the floor goes on.
    GROUND = auto()
    OUT = auto()  # Out of the level, or onto a blocker.


@dataclass(frozen=True)
class Falls:
    """How N walks end, where each leaves its floor, and where it comes to rest."""

    ends: Array
    tops: Array
    bottoms: Array


def follow(walker: Walker, starts: Array, ways: Array, region: Region | None) -> Job[Falls]:
    """Walk over an edge from each of some points at it, by (2, N) unit directions."""
    count = starts.shape[1]
    falls = Falls(np.full(count, End.NOTHING), starts.copy(), starts.copy())
    for chunk in chunks(count, _AT_ONCE):
        part = Falls(falls.ends[chunk], falls.tops[:, chunk], falls.bottoms[:, chunk])
        balls = _Balls(walker, part, ways[:, chunk].copy(), region)
        for _ in range(_MOST_STRIDES):
            if not balls.stride():
                break
            yield chunk.start / count
    return falls


class _Balls:
    """Some walks that are under way. They are written to `falls`, whose bottoms are the feet."""

    def __init__(self, walker: Walker, falls: Falls, ways: Array, region: Region | None) -> None:
        self._walker = walker
        self._falls = falls
        self._ways = ways
        self._region = region
        self._radius = 0.98 * walker.radius
        self._lowest = walker.tracer.faces.corners[:, 2].min() - 1.0
        self._start_heights = falls.bottoms[2].copy()
        self._deepest = falls.bottoms[2].copy()
        # Whether it is over a step below its start.
        self._has_left = np.zeros(len(falls.ends), bool)
        self._idle = np.zeros(len(falls.ends), int)  # The strides since it last gained depth.
        self._going = np.flatnonzero(walker.has_room(falls.bottoms))

    def stride(self) -> bool:
        """Move every ball once. Return whether any is still going."""
        walker = self._walker
        falls = self._falls
        going = self._going
        ahead = falls.bottoms[:, going]
        ahead[:2] += self._ways[:, going] * _STRIDE * self._radius

        # Past the region nothing is known. On the floor, the whole body needs room.
        is_free = np.ones(len(going), bool)
        if self._region is not None:
            is_free = self._region.contains(np.vstack([ahead[:2], self._start_heights[going]]))
            falls.ends[going[~is_free]] = End.NOTHING
        walks = is_free & ~self._has_left[going]
        is_free[walks] = walker.has_room(ahead[:, walks])
        going = going[is_free]
        ahead = ahead[:, is_free]

        # Lower the ball from a step up. If it touches something at once, that is a wall.
        high = ahead + (walker.step + self._radius) * _UP
        low = np.vstack([ahead[:2], np.full(len(going), self._lowest)])
        hits = walker.tracer.rays(high, low, self._radius)
        is_void = hits.face < 0
        falls.ends[going[is_void]] = End.OUT
        falls.tops[:, going[is_void]] = ahead[:, is_void]
        falls.bottoms[:, going[is_void]] = ahead[:, is_void] - _BOTTOMLESS * _UP
        lands = ~is_void & (hits.time > 0)
        going = going[lands]
        hits = hits.take(lands)
        feet = high[:, lands]
        feet[2] += (low - high)[2, lands] * hits.time - self._radius

        on_floor = going[~self._has_left[going]]
        falls.tops[:, on_floor] = ahead[:, lands][:, ~self._has_left[going]]
        falls.bottoms[:, going] = feet
        self._going = going[self._goes_on(going, feet[2], hits.normal, hits.face)]
        return len(self._going) > 0

    def _goes_on(self, going: Array, heights: Array, normals: Array, faces: Array) -> Array:
        """Note how far down these balls are, and what they touch. Return which go on."""
        walker = self._walker
        self._has_left[going] |= heights < self._start_heights[going] - walker.step
        has_left = self._has_left[going]
        is_deeper = has_left & (heights < self._deepest[going] - 0.01 * self._radius)
        self._deepest[going] = np.minimum(self._deepest[going], heights)
        self._idle[going] = np.where(is_deeper, 0, self._idle[going] + 1)

        is_blocker = walker.tracer.faces.roles[faces] == BLOCK
        self._falls.ends[going[has_left]] = np.where(is_blocker, End.OUT, End.GROUND)[has_left]
        is_steep = ~walker.rules.can_stand(normals[2])
        turns = is_steep & has_left
        self._ways[:, going[turns]] = normals[:2, turns] / np.hypot(*normals[:2, turns])
        slides = turns & ~is_blocker & (self._idle[going] < _PATIENCE)
        walks = ~has_left & ~is_blocker & (self._idle[going] < _PATIENCE)
        goes_on: Array = slides | walks
        return goes_on
