"""A reach map: the tiles, the hops to them, and which of them have a way back."""

from dataclasses import dataclass, replace

import numpy as np

from ..arc.parabola import Parabola
from ..arc.rules import Rules
from ..floor.floor_tracer import FloorTracer
from ..floor.surface import Surface
from ..geometry.arrays import Array
from .changes import Digest

_METRIC = (
    "hands",
    "velocities",
    "ends",
    "landings",
    "fall_tops",
    "fall_bottoms",
)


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

    surface: Surface
    hops: Array  # -1 if out of reach.
    can_return: Array
    landable: Array  # False for floor that can only be walked on, and for a place off the level.
    # Equal for tiles that are joined on foot, if only over floor that is left off the map.
    islands: Array
    # The last leg of the best route: from which tile, and for a hop, its arc.
    previous: Array
    hands: Array
    velocities: Array
    times: Array
    ends: Array
    landings: Array  # Where the player really lands, a step from the tile's point.
    # For a player who walks, the worst fall off each tile. With none, its two ends are the same.
    fall_tops: Array
    fall_bottoms: Array
    falls_out: Array  # Whether that goes out of the level, or onto a blocker.
    # These two are explained in `by_walls`.
    hosts: Array
    extents: Array
    cut_short: bool  # Whether more hops than were allowed would have reached more tiles.
    aims_tested: int  # In the playtest's last run, which found nothing.
    digest: Digest | None = None  # Of the level that it is a map of.
    doubts: tuple[str, ...] = ()  # What could lead players farther, and was not judged.

    def scaled(self, factor: float) -> "ReachMap":
        """Return the map with all its lengths and speeds multiplied by a factor."""
        lengths = {name: getattr(self, name) * factor for name in _METRIC}
        digest = self.digest and replace(self.digest, boxes=self.digest.boxes * factor)
        return replace(self, surface=self.surface.scaled(factor), digest=digest, **lengths)

    @property
    def points(self) -> Array:
        return self.surface.points.T

    @property
    def normals(self) -> Array:
        return self.surface.normals.T

    @property
    def tile_size(self) -> float:
        return self.surface.size

    def tile_at(self, point: Array, rules: Rules, level: FloorTracer | None = None) -> int | None:
        return self.surface.tile_at(point, rules, level)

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
        flight = self.hands[tile], self.velocities[tile], float(self.times[tile]), self.ends[tile]
        hop = Hop(*flight, self.landings[tile])
        return Leg(before, tile, hop if self.hops[before] != self.hops[tile] else None)

    def area(self, which: Array) -> float:
        return int(np.count_nonzero(which)) * self.tile_size**2

    def at_or_beside(self, which: Array) -> Array:
        """Return whether each tile is among some, or is a ledge whose host is."""
        found: Array = which | which[self.hosts]
        return found

    @property
    def traps(self) -> Array:
        traps: Array = (self.hops >= 0) & ~self.can_return & ~self.off_level
        return traps

    @property
    def off_level(self) -> Array:
        """The tile, if there is one, that stands for all valid landings on nothing."""
        found: Array = ~self.landable & (self.times > 0)
        return found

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
    end: Array
    landing: Array

    def path(self, gravity: float) -> Parabola:
        return Parabola(self.hand, self.velocity, gravity)


@dataclass(frozen=True)
class Leg:
    """From one tile to another."""

    origin: int
    target: int
    hop: Hop | None  # None if it is walked.
