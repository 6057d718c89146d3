"""Flies a map's hops as the engine would, for engines, thick arcs and anchors.

The search solves parabolas, which such a hop follows only roughly. So each hop that it finds is
flown by the very procedure of a single arc, and counts only if that lands on the tile. Random aims
are flown too, for landings that no parabola leads to, such as Unreal's onto the top of a wall.
"""

from dataclasses import replace

import numpy as np
from mathutils.kdtree import KDTree

from ..arc.engines import ENGINES
from ..arc.parabola import UP
from ..arc.stops import Cause, Launches, Stops, World, judge
from ..geometry.arrays import Array
from .tiles import Tiles

_RANDOM_AIMS, _AIMS_FOR_A_TILE = 300, 30  # At most, in one go.
_ON_THE_TILE = 0.75  # Of a tile's width, from its point.


class Replay:
    def __init__(self, world: World, tiles: Tiles, size: float, hand_height: float) -> None:
        allowed = world.allowed and world.allowed.exact()
        self._world, self._rules = (
            World(world.solid.exact(), allowed, world.anchors),
            world.solid.rules,
        )
        self._tiles, self._size, self._hand_height = tiles, size, hand_height
        self._random = np.random.default_rng(0)

    @staticmethod
    def is_needed(world: World) -> bool:
        rules = world.solid.rules
        return rules.tracing != "EXACT" or bool(rules.radius or world.anchors.size)

    def launches(self, origin: Array, velocity: Array) -> Launches:
        """From the hands over these tiles, as a controller's float32 would hold them."""
        feet = self._tiles.points[:, origin]
        hands = (feet + self._hand_height * UP[:, None]).astype(np.float32).astype(float)
        # A single arc takes the first face under the hand for the player's floor.
        floor = feet[2].copy()
        if len(low := np.flatnonzero(self._tiles.headroom[origin] < self._hand_height)):
            under = self._world.solid.rays(hands[:, low], feet[:, low])
            floor[low] += self._hand_height * (1 - under.time.clip(0, 1))
        return Launches(hands, velocity, floor)

    def fly(self, origin: Array, velocity: Array, *, search_around: bool = False) -> Stops:
        engine, launches = ENGINES[self._rules.tracing], self.launches(origin, velocity)
        world = replace(self._world, search_around=search_around)
        judge(stops := engine.fly(launches, world), launches, world, engine)
        return stops

    def lands(self, stops: Stops, target: Array) -> Array:
        """Whether each flight is valid, and lands on its target tile."""
        tiles, rules = self._tiles, self._rules
        offset, normal = stops.feet - tiles.points[:, target], tiles.normals[:, target]
        beside = np.hypot(*offset[:2]) <= _ON_THE_TILE * self._size
        level = np.abs((offset * normal).sum(axis=0)) <= 0.11 * rules.meter
        same_anchor = np.minimum(tiles.owners[target], 0) == -1 - stops.anchor
        landed: Array = (stops.cause == Cause.VALID) & beside & level & same_anchor
        return landed

    def scatter(self, origins: Array, sought: Array) -> tuple[Array, Array, Array, Array]:
        """Random aims from some tiles that land on others: origin, target, velocity and time."""
        count = min(_RANDOM_AIMS, _AIMS_FOR_A_TILE * len(origins))
        origin = self._random.choice(origins, count)
        heading, rise = self._random.uniform((0, -0.5), (2 * np.pi, 1), (count, 2)).T
        level = np.sqrt(1 - rise**2)
        velocity = (
            np.array([level * np.cos(heading), level * np.sin(heading), rise]) * self._rules.speed
        )
        stops = self.fly(origin, velocity, search_around=True)
        tree = KDTree(len(sought))
        for tile, point in zip(sought.tolist(), self._tiles.points.T[sought].tolist(), strict=True):
            tree.insert(point, tile)
        tree.balance()
        target = np.full(count, sought[0])
        target[stops.valid] = [
            tree.find(feet)[1] or 0 for feet in stops.feet.T[stops.valid].tolist()
        ]
        landed = self.lands(stops, target)
        return origin[landed], target[landed], velocity[:, landed], stops.time[landed]
