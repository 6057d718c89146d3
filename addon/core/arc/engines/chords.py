"""The engines that follow an arc by straight rays."""

import math
from dataclasses import replace
from typing import ClassVar

import numpy as np

from ...floor.floor_tracer import FloorTracer
from ...geometry.arrays import Array, least_of_each
from ...geometry.batch_tracer import Hits
from ...geometry.constants import UP
from ...geometry.flights import points_at
from ..parabola import fall_time
from ..rules import Rules
from ..stops import Cause, Launches, Stops, World
from .base import AnyRules, Bodiless, EntersSolids, GameEngine, Listed

_UP = UP[:, None]
_CHORDS_AT_ONCE = 1000  # Over all flights: few flights get all their chords in one go.


class Chords(GameEngine):
    """Straight rays between points that are equally far apart in time. The first hit ends it."""

    count: ClassVar[int]

    def rays(self, starts: Array, ends: Array, numbers: Array, rules: Rules) -> tuple[Array, Array]:
        return starts, ends

    def counts(self, hits: Hits, rules: Rules) -> Array:
        """Return which hits end the flight."""
        found: Array = hits.face >= 0
        return found

    def fly(self, launches: Launches, world: World) -> Stops:
        rules = world.rules
        stops = Stops(launches, rules.gravity, self.duration(launches, rules))
        step = stops.time / self.count
        flying = np.flatnonzero(stops.time > 0)
        first = 0
        while len(flying) and first < self.count:
            numbers = np.arange(
                first, min(first + max(8, _CHORDS_AT_ONCE // len(flying)), self.count)
            )
            flight = np.repeat(flying, len(numbers))
            number = np.tile(numbers, len(flying))
            launch = launches.start[:, flight], launches.velocity[:, flight], rules.gravity
            chord = [points_at(*launch, (number + end) * step[flight]) for end in (0, 1)]
            starts, ends = self.rays(chord[0], chord[1], number, rules)
            hits = world.solid.rays(starts, ends, rules.radius)
            counted = self.counts(hits, rules)
            ending = np.flatnonzero(counted)
            ending = ending[least_of_each(flight[ending], number[ending])]
            end = starts[:, ending] + (ends - starts)[:, ending] * hits.time[ending]
            along = (chord[1] - chord[0])[:, ending]
            share = ((end - chord[0][:, ending]) * along).sum(axis=0) / np.square(along).sum(axis=0)
            which = flight[ending]
            stops.land(
                which,
                (number[ending] + share) * step[which],
                end,
                hits.take(ending),
                rules.radius,
            )
            ignored = np.flatnonzero(
                (hits.face >= 0) & ~counted & (number * step[flight] < stops.time[flight])
            )
            stops.passed[flight[ignored]] = world.solid.faces.owners[hits.face[ignored]]
            flying = np.setdiff1d(flying, which)
            first = first + len(numbers)
        return stops


class AnyFace(Chords, Bodiless):
    def accepts(self, normal_z: Array, rules: Rules) -> Array:
        """With no slope filter even a wall is a landing."""
        return rules.can_stand(normal_z) | (rules.max_slope > math.pi / 2 - 1e-4)


class Unity(AnyFace):
    label = "Unity"
    count = 49

    _STRAIGHT_RAY = 30.0

    def duration(self, launches: Launches, rules: Rules) -> Array:
        if not rules.gravity:
            return np.asarray(min(self._STRAIGHT_RAY / rules.speed, rules.max_time))
        height = np.abs(launches.start[2] - launches.floor) + 0.1
        return rules.flight_time(launches.velocity[2], height)


class SteamVR(AnyFace):
    label = "SteamVR"
    count = 60

    _ANCHOR_LIFT = 0.48375  # Meters from an anchor's origin to the center of its ball.
    _BACKWARD_PITCH = math.radians(30)  # The highest aim behind the head.

    def anchor_centers(self, anchors: Array) -> Array:
        centers: Array = anchors + self._ANCHOR_LIFT * _UP
        return centers

    def for_gaze(self, rules: AnyRules, is_aimed_backward: bool) -> AnyRules:
        if is_aimed_backward:
            return replace(rules, max_pitch=min(rules.max_pitch, self._BACKWARD_PITCH))
        return rules


class BlenderVR(Chords, Bodiless):
    label = "Blender"
    count = 23

    def sees(self, is_selectable: bool) -> bool:
        return is_selectable

    def look_around(self) -> float:
        return 2.5

    def rays(self, starts: Array, ends: Array, numbers: Array, rules: Rules) -> tuple[Array, Array]:
        quarter = (ends - starts) / 4
        return starts - quarter * (numbers > 0), ends + quarter * (1 + (numbers == 0))

    def fly(self, launches: Launches, world: World) -> Stops:
        """What hits nothing lands where a chord first comes down through height 0."""
        stops = super().fly(launches, world)
        gravity = world.rules.gravity
        missed = np.flatnonzero(stops.cause == Cause.NO_HIT)
        times = stops.time[missed, None] * np.linspace(0, 1, self.count + 1)
        points = points_at(
            launches.start[:, missed, None], launches.velocity[:, missed, None], gravity, times
        )
        row, chord = np.nonzero((points[2, :, :-1] > 0) & (points[2, :, 1:] <= 0))
        before = points[:, row, chord]
        after = points[:, row, chord + 1]
        which = missed[row]
        share = before[2] / (before[2] - after[2])
        nothing = Hits(share, np.full(len(row), -1), np.tile(_UP, len(row)))
        stops.land(
            which, (chord + share) * times[row, 1], before + (after - before) * share, nothing, 0
        )
        return stops


class AFrame(Chords, EntersSolids):
    label = "A-Frame"
    count = 60
    low_lid_lift = 0.0005  # It passes a lid's steep rim, so a flat arc can get into any gap.

    def colliders(self, named: Listed | None, allowed: Listed | None) -> Listed | None:
        return named or allowed

    def stoppers(self, level: FloorTracer) -> FloorTracer:
        """It passes through walls."""
        floors = np.flatnonzero(level.rules.can_stand(np.abs(level.faces.normals[2])))
        return FloorTracer(level.faces.take(floors), level.rules)

    def look_around(self) -> float:
        return 1.0

    def duration(self, launches: Launches, rules: Rules) -> Array:
        """It times the fall to height 0, wherever the floor is, and takes one sample too many."""
        rise = launches.velocity[2]
        height = launches.start[2]
        with np.errstate(invalid="ignore"):
            time = rules.flight_time(rise, height)
            never = np.isnan(fall_time(rise, height, rules.gravity)) & (rules.time_limit != "FIXED")
        return np.where(never, 0, time * 60 / 59)

    def rays(self, starts: Array, ends: Array, numbers: Array, rules: Rules) -> tuple[Array, Array]:
        along = ends - starts
        return starts, starts + along / np.maximum(np.linalg.norm(along, axis=0), 1e-30)

    def counts(self, hits: Hits, rules: Rules) -> Array:
        found: Array = (hits.face >= 0) & rules.can_stand(hits.normal[2])
        return found
