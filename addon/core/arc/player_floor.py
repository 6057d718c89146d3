"""The height of the player's feet, for a single arc. A map knows where its players stand."""

import numpy as np

from ..floor.floor_tracer import FloorTracer
from ..geometry.arrays import Array
from ..geometry.constants import ENDLESS, UP

USUAL_HAND_HEIGHT = 1.5  # Meters, for a hand with no floor under it.
FLOOR_SEARCH = 0.8  # Meters from the hand within which the player's floor is looked for.

_HIGHEST_HAND = 2.6  # Meters. A floor that is farther under the hand is not the player's.
_DEEP = 1e5  # Meters.
_ANGLES = np.radians(np.arange(8) * 45 + 1)
_RING = np.array([np.cos(_ANGLES), np.sin(_ANGLES), 0 * _ANGLES])
_AROUND = FLOOR_SEARCH * np.hstack([np.zeros((3, 1)), 0.4 * _RING, _RING])


def height(tracer: FloorTracer, hand: Array, head: Array | None) -> float:
    """Return the height of the floor under the head, or else of the likeliest one near the hand.

    A hand may be held out over a stage, a pit or a cliff. So of the floors within arm's reach,
    that counts over which it is at the most usual height.
    """
    rules = tracer.rules
    over = (hand if head is None else head)[:, None]
    starts = over + _AROUND
    hits = tracer.rays(starts, starts - _DEEP * UP[:, None])
    floors = over[2] - np.minimum(hits.time * _DEEP, ENDLESS)
    is_floor = rules.can_stand(hits.normal[2]) & (hand[2] - floors <= _HIGHEST_HAND)
    is_floor &= ~tracer.between(np.broadcast_to(over, starts.shape), starts)
    if is_floor[0] and head is not None:
        return float(floors[0])
    # On a slope or a stair the floor straight below is as good as those beside it.
    is_floor[1:] &= ~is_floor[0] | (np.abs(floors[1:] - floors[0]) > 2 * rules.step_height)
    oddness = np.where(is_floor, np.abs(hand[2] - floors - USUAL_HAND_HEIGHT), ENDLESS)
    best = oddness.argmin()
    return float(floors[best] if hits.face[best] >= 0 else hand[2] - USUAL_HAND_HEIGHT)
