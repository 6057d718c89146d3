"""A reach map: the tiles, the hops to them, and which of them have a way back."""

from dataclasses import dataclass

import numpy as np

from ..arc.parabola import UP, Parabola
from ..arc.rules import Rules
from ..arc.stops import World
from ..geometry.arrays import Array
from ..jobs import Job, stage
from .hop_search import Search
from .tiles import Tiles

HOPS_SHARE = 0.65  # Of the search's progress. The rest is the ways back.


@dataclass(frozen=True)
class ReachMap:
    """One row a tile. The first tile is the start."""

    points: Array
    normals: Array
    hops: Array  # -1 if out of reach.
    can_return: Array
    # The last hop of the best route: from which tile, how launched, and how long in the air.
    previous: Array
    velocities: Array
    times: Array
    tile_size: float
    hand_height: float
    cut_short: bool  # Whether more hops than were allowed would have reached more tiles.

    def tile_at(self, point: Array, rules: Rules) -> int | None:
        """The nearest tile within a tile's width, where a body would span the point's height."""
        above, below = max(rules.step_height, 0.1 * rules.meter), rules.player_height
        offset = self.points - point
        across = np.hypot(offset[:, 0], offset[:, 1])
        climb = across * np.hypot(self.normals[:, 0], self.normals[:, 1]) / self.normals[:, 2]
        in_height = (offset[:, 2] <= above + climb) & (offset[:, 2] >= -below - climb)
        near = np.flatnonzero((across <= self.tile_size) & in_height)
        return int(near[np.square(offset[near]).sum(axis=1).argmin()]) if len(near) else None

    def hops_at(self, tile: int | None) -> int | None:
        return None if tile is None or self.hops[tile] < 0 else int(self.hops[tile])

    def flight(self, tile: int, gravity: float) -> Parabola:
        """The last hop to a tile."""
        hand = self.points[self.previous[tile]] + self.hand_height * UP
        return Parabola(hand, self.velocities[tile], gravity)

    def flight_end(self, tile: int, rules: Rules) -> Array:
        """Where the last hop's arc ends: on the tile, unless the player is then moved there."""
        end = self.flight(tile, rules.gravity).at(float(self.times[tile]))
        touching: Array = self.points[tile] + rules.radius * self.normals[tile]
        # An engine's chords lie a little off the parabola.
        return touching if np.linalg.norm(end - touching) < 0.05 * rules.meter else end

    def route(self, tile: int) -> list[int]:
        """The tiles landed on, from the first hop to the last."""
        landings = []
        for _ in range(self.hops[tile]):
            landings.append(tile)
            tile = int(self.previous[tile])
        return landings[::-1]

    def area(self, which: Array) -> float:
        return int(np.count_nonzero(which)) * self.tile_size**2

    @property
    def traps(self) -> Array:
        traps: Array = (self.hops >= 0) & ~self.can_return
        return traps


def map_tiles(
    world: World, tiles: Tiles, size: float, hand_height: float, max_hops: int
) -> Job[ReachMap]:
    out = Search(world, tiles, size, hand_height)
    cut_short = yield from stage(out.count_hops(max_hops), 0, HOPS_SHARE)
    out.true_up()
    hops, reached = out.hops, out.hops.counts >= 0

    # A way back passes through reached tiles alone, unless the hop limit left some unvisited.
    back = Search(world, tiles, size, hand_height, backward=True)
    yield from stage(back.connect(reached), HOPS_SHARE, 0.95)
    if cut_short and (back.hops.counts[reached] < 0).any():
        yield from stage(back.connect(np.ones(len(tiles), bool)), 0.95, 1)

    return ReachMap(
        points=np.ascontiguousarray(tiles.points.T),
        normals=np.ascontiguousarray(tiles.normals.T),
        hops=hops.counts,
        can_return=reached & (back.hops.counts >= 0),
        previous=hops.previous,
        velocities=np.ascontiguousarray(hops.velocities.T),
        times=hops.times,
        tile_size=size,
        hand_height=hand_height,
        cut_short=cut_short,
    )
