"""Flies a map's hops as the engine would, for engines, thick arcs and anchors.

The search solves parabolas, which such a hop follows only roughly. So each hop that it finds is
flown by the very procedure of a single arc, and counts only if that lands on the tile. Random aims
are flown too, for landings that no parabola leads to, such as Unreal's onto the top of a wall.
"""

from dataclasses import replace

import numpy as np
from mathutils.kdtree import KDTree

from ..arc.engines import ENGINES
from ..arc.parabola import solve
from ..arc.stops import Cause, Launches, Stops, World
from ..arc.verdict import judge
from ..floor.tiles import Tiles
from ..geometry.arrays import Array
from ..geometry.flights import points_at
from .hands import HandPose

_RANDOM_AIMS = 300
_AIMS_FOR_A_TILE = 30  # At most, in one go.
_PAIRS = 20_000  # That are drawn to find those aims. Most are out of range.
_ON_THE_TILE = 0.75  # Of a tile's width, from its point.


class Replay:
    def __init__(self, world: World, tiles: Tiles, size: float) -> None:
        self._world = replace(world, solid=world.solid.without_margin())
        self._rules = world.rules
        self._tiles = tiles
        self._size = size
        self._random = np.random.default_rng(0)

    @staticmethod
    def is_needed(world: World) -> bool:
        rules = world.rules
        return rules.tracing != "EXACT" or bool(rules.radius or world.anchors.size)

    def fly(self, launches: Launches, *, search_around: bool = False) -> Stops:
        # The hands, as a controller's float32 would hold them.
        launches = replace(launches, start=launches.start.astype(np.float32).astype(float))
        engine = ENGINES[self._rules.tracing]
        world = replace(self._world, search_around=search_around)
        stops = engine.fly(launches, world)
        judge(stops, launches, world, engine)
        return stops

    def lands(self, stops: Stops, target: Array) -> Array:
        """Return whether each flight is valid, and lands on its target tile."""
        tiles = self._tiles
        rules = self._rules
        offset = stops.feet - tiles.points[:, target]
        normal = tiles.normals[:, target]
        beside = np.hypot(*offset[:2]) <= _ON_THE_TILE * self._size
        level = np.abs((offset * normal).sum(axis=0)) <= 0.11 * rules.meter
        same_anchor = np.minimum(tiles.owners[target], 0) == -1 - stops.anchor
        landed: Array = (stops.cause == Cause.VALID) & beside & level & same_anchor
        return landed

    def corrected(self, launches: Launches, target: Array) -> tuple[Array, Array, Array]:
        """Return the velocities, times and ends of these hops, aimed off by as much as they missed
        by.
        """
        rules = self._rules
        stops = self.fly(launches, search_around=True)
        velocity = launches.velocity
        time = stops.time
        end = stops.end
        miss = stops.feet - self._tiles.points[:, target]
        for _ in range(2):
            which = np.flatnonzero(np.hypot(*miss[:2]) > 5e-4 * rules.meter)
            step = (
                points_at(np.zeros((3, 1)), velocity[:, which], rules.gravity, time[which])
                - miss[:, which]
            )
            (low_time, low), (high_time, high) = (
                solve(step, is_high and rules.gravity > 0, rules.speed, rules.gravity)
                for is_high in (False, True)
            )
            aim = np.where(
                np.abs(high_time - time[which]) < np.abs(low_time - time[which]), high, low
            )
            which = which[np.isfinite(aim[0])]
            aim = aim[:, np.isfinite(aim[0])]
            again = self.fly(replace(launches.take(which), velocity=aim))
            left = again.feet - self._tiles.points[:, target[which]]
            better = self.lands(again, target[which]) & (
                np.hypot(*left[:2]) < np.hypot(*miss[:2, which])
            )
            which = which[better]
            velocity[:, which] = aim[:, better]
            time[which] = again.time[better]
            miss[:, which] = left[:, better]
            end[:, which] = again.end[:, better]
        return velocity, time, end

    def scatter(
        self, pose: HandPose, origins: Array, sought: Array
    ) -> tuple[Array, Array, Launches, Array]:
        """Random aims from some tiles that land on others: origin, target, launch and time.

        Each is aimed somewhere around a sought tile, as far off as the engine may move a landing.
        """
        rules = self._rules
        random = self._random
        points = self._tiles.points
        origin = random.choice(origins, _PAIRS)
        near = random.choice(sought, _PAIRS)
        spread = np.array([[0.6], [0.6], [max(0.3, ENGINES[rules.tracing].aside)]]) * rules.meter
        step = points[:, near] - pose.hands[:, origin] + spread * random.uniform(-1, 1, (3, _PAIRS))
        low, high = (
            solve(step, is_high and rules.gravity > 0, rules.speed, rules.gravity)[1]
            for is_high in (False, True)
        )
        velocity = np.where(random.random(_PAIRS) < 0.7, low, high)
        chosen = np.flatnonzero(np.isfinite(velocity[0]))[
            : min(_RANDOM_AIMS, _AIMS_FOR_A_TILE * len(sought))
        ]
        origin = origin[chosen]
        velocity = velocity[:, chosen]
        count = len(chosen)
        launches = pose.launches(origin, velocity)
        stops = self.fly(launches, search_around=True)
        tree = KDTree(len(sought))
        for tile, point in zip(sought.tolist(), self._tiles.points.T[sought].tolist(), strict=True):
            tree.insert(point, tile)
        tree.balance()
        target = np.full(count, sought[0])
        target[stops.valid] = [
            tree.find(feet)[1] or 0 for feet in stops.feet.T[stops.valid].tolist()
        ]
        landed = self.lands(stops, target)
        return origin[landed], target[landed], launches.take(landed), stops.time[landed]
