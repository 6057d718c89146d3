"""The height at which the player stands, as far as the place of the hand tells it."""

import numpy as np

from ..floor.floor_tracer import FloorTracer
from ..geometry.arrays import Array
from ..geometry.constants import UP

USUAL_HAND_HEIGHT = 1.5  # Meters, for a hand with no floor under it.
HIGHEST_HAND = 2.6  # Meters. A floor that is farther under the hand is not the player's.
FLOOR_SEARCH = 0.8  # Meters from the hand within which the player's floor is looked for.

_DEEP = 1e5  # Meters.
_ANGLES = np.radians(np.arange(8) * 45 + 1)
_AROUND = np.hstack(
    [np.array([np.cos(_ANGLES), np.sin(_ANGLES), 0 * _ANGLES]) * r for r in (0.4, 1)]
)


def floors_under(tracer: FloorTracer, hands: Array) -> Array:
    """Return the player's floor for each of (3, N) hands.

    A hand may be held out over a cliff. The player then stands on the highest floor beside it.
    """
    rules = tracer.rules
    drops = tracer.rays(hands, hands - _DEEP * UP[:, None]).time * _DEEP
    over_cliff = np.flatnonzero(drops > HIGHEST_HAND)
    drops = np.where(np.isfinite(drops), drops, USUAL_HAND_HEIGHT)
    if len(over_cliff):
        around = hands[:, over_cliff, None] + _AROUND[:, None] * FLOOR_SEARCH
        starts = around.reshape(3, -1)
        hits = tracer.rays(starts, starts - HIGHEST_HAND * UP[:, None])
        shares = np.where(rules.can_stand(hits.normal[2]), hits.time, np.inf)
        beside = shares.reshape(len(over_cliff), -1).min(axis=1) * HIGHEST_HAND
        drops[over_cliff] = np.where(np.isfinite(beside), beside, drops[over_cliff])
    floors: Array = hands[2] - drops
    return floors
