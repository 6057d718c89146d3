"""Unreal's VR template."""

import math
from itertools import pairwise

import numpy as np

from ...geometry.arrays import Array, run_starts
from ...geometry.constants import TIE, UP
from ..rules import Rules
from ..stops import Cause, Launches, Stops, World
from .chords import Chords

_UP = UP[:, None]


class Unreal(Chords):
    label = "Unreal"
    count = 30

    _VERTICAL = 2.5
    _GRID = np.array(np.meshgrid(*[np.linspace(-0.5, 0.5, 15)] * 2, [0])).reshape(3, -1)

    _RIM = np.array([(math.cos(a), math.sin(a), 0) for a in np.radians(np.arange(8) * 45 + 1)]).T

    def look_around(self) -> float:
        return 2.5

    def aim_points(self, feet: Array, normals: Array, rules: Rules) -> Array:
        """It looks for the floor straight under the ball's center."""
        centers: Array = feet + _UP / normals[2] * rules.radius
        return centers

    def judge_place(self, stops: Stops, world: World) -> None:
        super().judge_place(stops, world)
        valid = stops.valid
        stops.refuse(valid[~self._has_navmesh(stops.feet[:, valid], world)], Cause.NO_NAVMESH)

    def catch(self, rules: Rules) -> tuple[float, float, float]:
        return 0.5, self._VERTICAL, self._VERTICAL

    def _has_navmesh(self, feet: Array, world: World) -> Array:
        """A navmesh ends the agent's radius short of every edge, so a beam has none."""
        rules = world.rules
        leeway = rules.step_height + rules.player_radius * math.tan(min(rules.max_slope, 1.4))
        good = np.arange(feet.shape[1])
        # Two opposite points rule out most places, and spare them the others.
        for ways in (self._RIM[:, ::4], self._RIM[:, 2::4], self._RIM[:, 1::2]):
            rim = (feet[:, good, None] + ways[:, None] * rules.player_radius).reshape(3, -1)
            point, face, _ = world.solid.above(rim - leeway * _UP, 0, 2 * leeway)
            is_floor = rules.is_flat_enough(world.solid.faces.take(face))
            has_floor = np.bincount(point[is_floor], minlength=rim.shape[1]) > 0
            good = good[has_floor.reshape(-1, ways.shape[1]).all(axis=1)]
        return np.bincount(good, minlength=feet.shape[1]) > 0

    def fly(self, launches: Launches, world: World) -> Stops:
        """The ball's center is then moved to the nearest place to stand, as on a navmesh."""
        stops = super().fly(launches, world)
        hit = np.flatnonzero(stops.face >= 0)
        stops.cause[hit] = Cause.NO_NAVMESH
        # Most hits are on the floor itself, and need no search around them.
        self._project(stops, hit, np.zeros((3, 1)), 2 * world.rules.radius + 1e-3, world)
        rest = hit[stops.cause[hit] == Cause.NO_NAVMESH]
        rest = rest[world.search_around(stops.end[:, rest])]
        if len(rest):
            self._project(stops, rest, self._GRID, self._VERTICAL, world)
        return stops

    def _project(
        self, stops: Stops, unlanded: Array, grid: Array, depth: float, world: World
    ) -> None:
        solid = world.solid
        rules = world.rules
        below = (stops.end[:, unlanded, None] + grid[:, None]).reshape(3, -1) - depth * _UP
        line, face, distance = solid.above(below, 0, 2 * depth)
        flight = unlanded[line // grid.shape[1]]
        feet = below[:, line] + distance * _UP
        normal = solid.faces.normals[:, face]
        normal = normal * np.sign(normal[2]) if rules.back_faces == "SOLID" else normal
        good = np.flatnonzero(rules.can_stand(normal[2]) & world.permits(feet, face))
        # The nearest seen from above wins, and height only breaks ties.
        offsets = (feet - stops.end[:, flight])[:, good]
        across = np.round(np.hypot(*offsets[:2]), 4)
        good = good[np.lexsort((np.abs(offsets[2]), across, flight[good]))]
        rank = np.arange(len(good)) - np.searchsorted(flight[good], flight[good])
        # The nearest places first, because testing a body is the dear part.
        for first, last in pairwise((0, 4, 16, 64, 160, len(good) + 160)):
            spots = good[
                (rank >= first) & (rank < last) & (stops.cause[flight[good]] != Cause.VALID)
            ]
            if not len(spots):
                break
            spots = spots[self._has_navmesh(feet[:, spots], world)]
            # The underside of a slab has room for a body, but is no floor.
            spots = np.delete(spots, solid.above(feet[:, spots], TIE, rules.step_height)[0])
            spots = spots[solid.touched(feet[:, spots], normal[:, spots]) < 0]
            spots = spots[run_starts(flight[spots])]
            landed = flight[spots]
            stops.feet[:, landed] = feet[:, spots]
            stops.normal[:, landed] = normal[:, spots]
            stops.face[landed] = face[spots]
            stops.cause[landed] = Cause.VALID
