"""A reach map: the tiles, the hops to them, and which of them have a way back."""

from dataclasses import dataclass

import numpy as np

from ..arc.engines import ENGINES
from ..arc.parabola import Parabola
from ..arc.rules import Rules
from ..arc.stops import World
from ..floor.strides import Walker
from ..floor.tiles import Tiles
from ..floor.walking import Paths
from ..geometry.arrays import Array
from ..jobs import Job, stage
from .hands import Hands
from .hop_finder import HopFinder
from .hop_search import HopSearch

# Of the progress: when the ways on foot are known, and when the hops are.
PATHS_DONE = 0.15
HOPS_DONE = 0.7


@dataclass(frozen=True)
class Player:
    """How a map's player gets about, beside the rules of a single arc."""

    hand_height: float
    hand_reach: float
    walks: bool
    max_hops: int  # 0 for no limit.


@dataclass(frozen=True)
class ReachMap:
    """One row a tile. The first tile is the start."""

    points: Array
    normals: Array
    hops: Array  # -1 if out of reach.
    can_return: Array
    landable: Array  # False for floor that can only be walked on.
    islands: Array  # Equal for tiles that are connected on foot, both ways.
    # The last leg of the best route: from which tile, and for a hop, its arc.
    previous: Array
    hands: Array
    velocities: Array
    times: Array
    ends: Array
    tile_size: float
    cut_short: bool  # Whether more hops than were allowed would have reached more tiles.

    def tile_at(self, point: Array, rules: Rules) -> int | None:
        """Return the nearest tile within a tile's width, where a body would span the point's
        height.
        """
        above = max(rules.step_height, 0.1 * rules.meter)
        below = rules.player_height
        offset = self.points - point
        across = np.hypot(offset[:, 0], offset[:, 1])
        climb = across * np.hypot(self.normals[:, 0], self.normals[:, 1]) / self.normals[:, 2]
        in_height = (offset[:, 2] <= above + climb) & (offset[:, 2] >= -below - climb)
        near = np.flatnonzero((across <= self.tile_size) & in_height)
        return int(near[np.square(offset[near]).sum(axis=1).argmin()]) if len(near) else None

    def hops_at(self, tile: int | None) -> int | None:
        return None if tile is None or self.hops[tile] < 0 else int(self.hops[tile])

    def route(self, tile: int) -> list["Leg"]:
        """Return the legs from the start to a tile."""
        legs = []
        while self.previous[tile] >= 0:
            legs.append(self.last_leg(tile))
            tile = legs[-1].origin
        return legs[::-1]

    def last_leg(self, tile: int) -> "Leg":
        before = int(self.previous[tile])
        hop = Hop(self.hands[tile], self.velocities[tile], float(self.times[tile]), self.ends[tile])
        return Leg(before, tile, hop if self.hops[before] != self.hops[tile] else None)

    def area(self, which: Array) -> float:
        return int(np.count_nonzero(which)) * self.tile_size**2

    @property
    def traps(self) -> Array:
        traps: Array = (self.hops >= 0) & ~self.can_return
        return traps

    @property
    def on_foot(self) -> Array:
        """The tiles that are connected to the start on foot."""
        joined: Array = self.islands == self.islands[0]
        return joined


@dataclass(frozen=True)
class Hop:
    hand: Array
    velocity: Array
    time: float
    end: Array  # On the tile, unless the player is then moved there.

    def path(self, gravity: float) -> Parabola:
        return Parabola(self.hand, self.velocity, gravity)


@dataclass(frozen=True)
class Leg:
    """From one tile to another."""

    origin: int
    target: int
    hop: Hop | None  # None if it is walked.


def map_tiles(
    world: World, tiles: Tiles, size: float, player: Player
) -> Job[tuple[ReachMap, Array]]:
    """Return the map, and the owner of each of its tiles."""
    paths = Paths(Walker(world.solid, size), tiles.points, size)
    all_have_room = ENGINES[world.rules.tracing].needs_room
    yield from stage(paths.find(all_have_room=all_have_room), 0, PATHS_DONE)
    islands = paths.islands
    walks = paths.one_way_links() if player.walks else None
    if not player.walks:
        tiles, islands = tiles.take(tiles.landable), islands[tiles.landable]
    del paths
    finder = HopFinder(world, tiles, size)
    hands = Hands(world, tiles, player.hand_height, player.hand_reach)
    out = HopSearch(finder, hands, walks)
    cut_short = yield from stage(out.count_hops(player.max_hops), PATHS_DONE, HOPS_DONE)
    hops = out.hops
    ends = out.correct_aims()
    reached = out.hops.counts >= 0
    del out

    # A way back passes through reached tiles alone, unless the hop limit left some unvisited.
    back = HopSearch(finder, hands, walks, backward=True)
    yield from stage(back.connect(reached), HOPS_DONE, 0.95)
    if cut_short and (back.hops.counts[reached] < 0).any():
        yield from stage(back.connect(np.ones(len(tiles), bool)), 0.95, 1)
    can_return = reached & (back.hops.counts >= 0)
    del back

    kept = tiles.landable | reached
    numbers = np.append(np.cumsum(kept) - 1, -1)  # The last is for "no previous tile".
    reach = ReachMap(
        points=tiles.points.T[kept],
        normals=tiles.normals.T[kept],
        hops=hops.counts[kept],
        can_return=can_return[kept],
        landable=tiles.landable[kept],
        islands=islands[kept],
        previous=numbers[hops.previous[kept]],
        hands=hops.launches.start.T[kept],
        velocities=hops.launches.velocity.T[kept],
        times=hops.times[kept],
        ends=ends.T[kept],
        tile_size=size,
        cut_short=cut_short,
    )
    return reach, tiles.owners[kept]
