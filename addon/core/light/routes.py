"""The way on foot between two tiles that is the least in the light."""

import heapq
import math
from collections import defaultdict

import numpy as np

from ..floor.surface import Surface
from ..geometry.arrays import Array

_LIT_COST = 1e6  # Of a lit meter, beside a dark one: any detour in the dark is worth it.


def darkest(surface: Surface, is_lit: Array, start: int, end: int) -> list[int] | None:
    """Return its tiles, or None if there is no way. Of equally dark ways it is the shortest."""
    walks = surface.walks()
    lengths, lit_lengths = measured(surface.points, is_lit, walks)
    steps = defaultdict(list)
    costs = (lengths + _LIT_COST * lit_lengths).tolist()
    for origin, target, cost in zip(*walks.tolist(), costs, strict=True):
        steps[origin].append((target, cost))
    best = {start: 0.0}
    previous = {}
    queue = [(0.0, start)]
    while queue and queue[0][1] != end:
        total, tile = heapq.heappop(queue)
        for target, cost in steps[tile] if total == best[tile] else ():
            if total + cost < best.get(target, math.inf):
                best[target], previous[target] = total + cost, tile
                heapq.heappush(queue, (total + cost, target))
    if not queue:
        return None
    tiles = [end]
    while tiles[-1] != start:
        tiles.append(previous[tiles[-1]])
    return tiles[::-1]


def measured(points: Array, is_lit: Array, steps: Array) -> tuple[Array, Array]:
    """Return the length of each of (2, N) steps, and its lit part. Each tile has half a step."""
    lengths = np.linalg.norm(points[:, steps[1]] - points[:, steps[0]], axis=0)
    return lengths, lengths * is_lit[steps].mean(axis=0)
