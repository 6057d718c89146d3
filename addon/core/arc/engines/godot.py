"""The teleport function of Godot XR Tools."""

import numpy as np

from ...floor.floor_tracer import FloorTracer
from ...geometry.arrays import Array, run_starts, spread
from ...geometry.constants import UP
from ...geometry.faces import BLOCK, Faces
from ...geometry.flights import points_at, times_over
from ..rules import Rules
from ..stops import Cause, Launches, Stops, World
from .base import LAST_STRETCH, EntersSolids
from .capsule import Capsule

_UP = UP[:, None]
_PROBES_AT_ONCE = 500  # Over all flights: few flights get all their probes in one go.


class Godot(EntersSolids):
    """The player's capsule is put down at steps along the arc, until it overlaps something."""

    label = "Godot"

    PROBES = 25
    _HALVINGS = 5

    def look_around(self) -> float:
        return 2.0

    def room_to_aim(self, rules: Rules) -> float:
        return rules.player_height

    def ledges_from_below(self, faces: Faces, tiles: Array, rules: Rules) -> Array:
        """Its ray for the floor starts over the hand, so it finds even a letter of a sign."""
        is_level = rules.can_stand(faces.normals[2]) & (faces.roles != BLOCK)
        return np.hstack([faces.corners[..., is_level].mean(axis=0), tiles])

    def longest_way(self, rules: Rules) -> float:
        """The probes that close in on a landing must be left over."""
        return (self.PROBES - self._HALVINGS - 1) * self._step_time(rules) * rules.speed

    def longest_flight(self, rules: Rules) -> float:
        return (self.PROBES - self._HALVINGS) * self._step_time(rules)

    def blind_time(self, rules: Rules) -> float:
        """From a hand that is close to a wall, the first step goes through it."""
        return self._step_time(rules)

    def catch(self, rules: Rules) -> tuple[float, float, float]:
        return 0.0, 0.5 * rules.player_height, 1.1 * rules.player_height

    @classmethod
    def _step_time(cls, rules: Rules) -> float:
        """At its own Max Time of 2.5 s and speed of 5 m/s, the steps are 0.5 m."""
        return rules.max_time / cls.PROBES

    def shape_blockers(self, flights: Array, level: FloorTracer, rules: Rules) -> Array:
        return self._whole_steps(flights, self._clear_steps(flights, rules), level, rules)[1]

    def shape_hits(self, flights: Array, faces: Array, level: FloorTracer, rules: Rules) -> Array:
        capsule = self._capsule(level, rules)
        step = self._step_time(rules)
        enter, leave = times_over(level.faces.corners.take(faces, axis=2), flights, capsule.reach)
        last = np.minimum(leave // step, self._clear_steps(flights, rules))
        first = np.minimum(enter // step, last)
        flight, number = spread((last - first).astype(np.intp))
        repeated = flights.take(flight, axis=1)
        bottoms = points_at(
            repeated[:3], repeated[3:6], rules.gravity, (first[flight] + number + 1) * step
        )
        touching = capsule.overlaps(bottoms, faces[flight])[0]
        return np.bincount(flight[touching], minlength=len(faces)) > 0

    def _clear_steps(self, flights: Array, rules: Rules) -> Array:
        """Return how many steps each flight must be free for, to land near where it ends."""
        step = self._step_time(rules)
        # It lands under where it is stopped, so a steep one may be stopped early.
        last = LAST_STRETCH / np.maximum(np.hypot(*flights[3:5]), 1e-9)
        steps: Array = ((flights[6] - np.minimum(last, 3 * step)) // step).clip(0, self.PROBES)
        return steps.astype(np.intp)

    @staticmethod
    def _capsule(level: FloorTracer, rules: Rules) -> Capsule:
        return Capsule(level, max(rules.player_radius, rules.radius), rules.player_height)

    def fly(self, launches: Launches, world: World) -> Stops:
        rules = world.rules
        stops = Stops(launches, rules.gravity, np.asarray(rules.max_time))
        stops.cause[:] = Cause.GAVE_UP
        # A flight that is stopped later has too few probes left to close in on its landing.
        most = np.full(len(launches.floor), self.PROBES - self._HALVINGS)
        flights = np.vstack([launches.start, launches.velocity])
        free, blocker = self._whole_steps(flights, most, world.solid, rules)
        time = free * self._step_time(rules)
        blocked_at, probes = self._close_in(launches, time, blocker, world)

        landing = np.flatnonzero((blocker >= 0) & (free + probes <= self.PROBES))
        launch = launches.start[:, landing], launches.velocity[:, landing], rules.gravity
        end = points_at(*launch, time[landing])
        _, over, under = self.catch(rules)
        floor = world.solid.rays(end + over * _UP, end - under * _UP)
        stops.land(landing, time[landing], end, floor, 0)
        drop = floor.time.clip(0, 1) * (over + under) - over
        stops.feet[2, landing] += 0.001 - np.where(np.abs(drop) > 0.1, drop, 0)
        stops.refuse(landing[points_at(*launch, blocked_at[landing])[2] > end[2]], Cause.RISING)
        stops.refuse(landing[floor.face < 0], Cause.NO_FLOOR)
        refused = landing[stops.cause[landing] != Cause.VALID]
        stops.culprit[refused] = world.solid.faces.owners[blocker[refused]]
        stops.face[refused] = -1
        stops.feet[:, refused] = stops.end[:, refused]
        stops.normal[:, refused] = 0
        return stops

    def _whole_steps(
        self, flights: Array, most: Array, level: FloorTracer, rules: Rules
    ) -> tuple[Array, Array]:
        """Return how many steps each flight is free for, and the face that then stops it.

        That is -1 if it is free for its `most` steps.
        """
        capsule = self._capsule(level, rules)
        free = np.zeros(len(most), np.intp)
        blocker = np.full(len(most), -1)
        flying = np.flatnonzero(most)
        done = 0
        while len(flying):
            at_once = max(done // 2, 1, _PROBES_AT_ONCE // len(flying))
            flight, number = spread(np.minimum(most[flying] - done, at_once))
            repeated = flights.take(flying[flight], axis=1)
            times = (done + number + 1) * self._step_time(rules)
            faces = capsule.touched(points_at(repeated[:3], repeated[3:6], rules.gravity, times))
            stop = np.flatnonzero(faces >= 0)
            stop = stop[run_starts(flight[stop])]
            free[flying[flight[stop]]] = done + number[stop]
            blocker[flying[flight[stop]]] = faces[stop]
            done += at_once
            flying = flying[(blocker[flying] < 0) & (most[flying] > done)]
        return free, blocker

    def _close_in(
        self, launches: Launches, time: Array, blocker: Array, world: World
    ) -> tuple[Array, Array]:
        """Halve the step that is blocked, and move each `time` and `blocker` on to the last ones.

        Return the first time that is blocked, and the probes that Godot spends on this.
        """
        rules = world.rules
        step = self._step_time(rules)
        blocked_at = time + step
        probes = np.full(len(time), 1 + self._HALVINGS)
        going = np.flatnonzero(blocker >= 0)
        closing = launches.take(going)

        # All its probes lie in one step, so the faces around that are looked up once.
        ends = [
            points_at(closing.start, closing.velocity, rules.gravity, at[going])
            for at in (time, blocked_at)
        ]
        bulge = rules.gravity * step**2 / 8 * _UP
        capsule = self._capsule(world.solid, rules)
        flight, near, is_crowded = capsule.near(np.minimum(*ends), np.maximum(*ends) + bulge)
        fastest = np.linalg.norm(closing.velocity, axis=0) + rules.gravity * blocked_at[going]
        for _ in range(self._HALVINGS):
            step /= 2
            tried = time[going] + step
            bottoms = points_at(closing.start, closing.velocity, rules.gravity, tried)
            # The later probes are no farther from this one than its step.
            spare = step * fastest.max(initial=0)
            touching, is_near = capsule.overlaps(bottoms.take(flight, axis=1), near, spare)
            face = world.solid.largest(flight[touching], near[touching], len(going))
            face[is_crowded] = capsule.touched(bottoms[:, is_crowded])
            flight, near = flight[is_near], near[is_near]
            is_free = face < 0
            blocker[going[~is_free]] = face[~is_free]
            blocked_at[going[~is_free]] = tried[~is_free]
            time[going[is_free]] = tried[is_free]
            # After a free probe, Godot's next is where one was blocked before.
            probes[going[is_free]] += 1
        return blocked_at, probes
