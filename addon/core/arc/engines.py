"""How each engine follows a teleport arc. docs/presets.md says where each procedure comes from.

Each is written for N flights at once, so a single arc and a reach map run the very same code.
Lengths in this file are meters, which `rules.meter` turns into Blender units.
"""

import math
from itertools import pairwise
from typing import ClassVar

import numpy as np

from ..floor.floor_tracer import FloorTracer
from ..geometry.arrays import Array, least_of_each, run_starts, spread
from ..geometry.batch_tracer import Hits
from ..geometry.constants import UP
from ..geometry.flights import points_at, times_over
from .capsule import Capsule
from .parabola import fall_time
from .rules import Rules
from .stops import Cause, Launches, Stops, World

_UP = UP[:, None]
_CHORDS_AT_ONCE = 1000  # Over all flights: few flights get all their chords in one go.
_PROBES_AT_ONCE = 500  # Likewise, but each costs more.
_LAST_STRETCH = 0.5  # Meters. What stops a flight so near its target may still land it there.


class Engine:
    """Our own procedure: the true parabola, and a body that must have room where it lands."""

    label: ClassVar[str] = ""
    tests_body: ClassVar[bool] = True
    passes_walls: ClassVar[bool] = False
    lands_in_solids: ClassVar[bool] = False  # Whether its procedure can get to the floor in one.
    moves_landings: ClassVar[bool] = False  # Whether it looks for a floor around the flight's end.
    moves_in_steps: ClassVar[bool] = False  # Whether it tests nothing between them.
    sees_only_allowed: ClassVar[bool] = False
    sees_only_selectable: ClassVar[bool] = False
    anchor_lift: ClassVar[float] = 0.0  # From an anchor's origin to the center of its ball.
    aside: ClassVar[float] = 0.0  # How far from the arc it looks, apart from radius and body.

    def duration(self, launches: Launches, rules: Rules) -> Array:
        return rules.flight_time(launches.velocity[2], launches.start[2] - launches.floor)

    def longest_flight(self, rules: Rules) -> float:
        """Return the seconds after which no flight lands."""
        return rules.max_time

    def blind_time(self, rules: Rules) -> float:
        """Return the seconds at the start of a flight in which it tests nothing."""
        return 0.0

    def catch(self, rules: Rules) -> tuple[float, float, float]:
        """Return how far from the end of a flight it finds a floor: aside, over it and under it."""
        return 0.0, 0.0, 0.0

    def accepts(self, normal_z: Array, rules: Rules) -> Array:
        return rules.can_stand(normal_z)

    def has_ground(self, feet: Array, world: World) -> Array:
        """Return whether the engine takes the floor at these points to be part of its level."""
        return np.ones(feet.shape[1], bool)

    def shape_blockers(self, flights: Array, level: FloorTracer, rules: Rules) -> Array:
        """Return a face that stops the ball or body of each (7, N) flight well before it ends.

        It is -1 if there is none, or if a mere line flies. A map's search saves its tries by this.
        """
        if not rules.radius:
            return np.full(flights.shape[1], -1)
        return level.blockers(_cut_short(flights, rules), rules.gravity, rules.radius)

    def shape_hits(self, flights: Array, faces: Array, level: FloorTracer, rules: Rules) -> Array:
        """Return whether each flight's own face is one that `shape_blockers` could give."""
        flights = _cut_short(flights, rules)
        hit: Array = level.colliders.times(faces, flights, rules.gravity, rules.radius) < flights[6]
        return hit

    def fly(self, launches: Launches, world: World) -> Stops:
        rules = world.rules
        stops = Stops(launches, rules.gravity, self.duration(launches, rules))
        flights = np.vstack([launches.start, launches.velocity, stops.time])
        hits = world.solid.first_hits(flights, rules.gravity, rules.radius)
        which = np.flatnonzero(hits.face >= 0)
        time = hits.time[which]
        end = points_at(launches.start[:, which], launches.velocity[:, which], rules.gravity, time)
        stops.land(which, time, end, hits.take(which), rules.radius)
        return stops


def _cut_short(flights: Array, rules: Rules) -> Array:
    return np.vstack([flights[:6], flights[6] - _LAST_STRETCH * rules.meter / rules.speed])


class Chords(Engine):
    """Straight rays between points that are equally far apart in time. The first hit ends it."""

    tests_body = False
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


class AnyFace(Chords):
    def accepts(self, normal_z: Array, rules: Rules) -> Array:
        """With no slope filter even a wall is a landing."""
        return rules.can_stand(normal_z) | (rules.max_slope > math.pi / 2 - 1e-4)


class Unity(AnyFace):
    label = "Unity"
    count = 49

    _STRAIGHT_RAY = 30.0

    def duration(self, launches: Launches, rules: Rules) -> Array:
        if not rules.gravity:
            return np.asarray(min(self._STRAIGHT_RAY * rules.meter / rules.speed, rules.max_time))
        height = np.abs(launches.start[2] - launches.floor) + 0.1 * rules.meter
        return rules.flight_time(launches.velocity[2], height)


class SteamVR(AnyFace):
    label = "SteamVR"
    count = 60
    anchor_lift = 0.48375


class BlenderVR(Chords):
    label = "Blender"
    count = 23
    sees_only_selectable = True
    aside = 2.5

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


class AFrame(Chords):
    label = "A-Frame"
    count = 60
    passes_walls = lands_in_solids = sees_only_allowed = True
    aside = 1.0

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
        return starts, starts + along * rules.meter / np.maximum(
            np.linalg.norm(along, axis=0), 1e-30
        )

    def counts(self, hits: Hits, rules: Rules) -> Array:
        found: Array = (hits.face >= 0) & rules.can_stand(hits.normal[2])
        return found


class Unreal(Chords):
    label = "Unreal"
    count = 30
    tests_body = moves_landings = True
    aside = 2.5

    _VERTICAL = 2.5
    _GRID = np.array(np.meshgrid(*[np.linspace(-0.5, 0.5, 15)] * 2, [0])).reshape(3, -1)

    _RIM = np.array([(math.cos(a), math.sin(a), 0) for a in np.radians(np.arange(8) * 45 + 1)]).T

    def catch(self, rules: Rules) -> tuple[float, float, float]:
        return 0.5 * rules.meter, self._VERTICAL * rules.meter, self._VERTICAL * rules.meter

    def has_ground(self, feet: Array, world: World) -> Array:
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
        self._project(
            stops, hit, np.zeros((3, 1)), 2 * world.rules.radius + 1e-3 * world.rules.meter, world
        )
        rest = hit[stops.cause[hit] == Cause.NO_NAVMESH]
        if world.search_around and len(rest):
            self._project(
                stops,
                rest,
                self._GRID * world.rules.meter,
                self._VERTICAL * world.rules.meter,
                world,
            )
        return stops

    def _project(self, stops: Stops, which: Array, grid: Array, depth: float, world: World) -> None:
        solid = world.solid
        rules = world.rules
        below = (stops.end[:, which, None] + grid[:, None]).reshape(3, -1) - depth * _UP
        line, face, distance = solid.above(below, 0, 2 * depth)
        flight = which[line // grid.shape[1]]
        feet = below[:, line] + distance * _UP
        normal = solid.faces.normals[:, face]
        normal = normal * np.sign(normal[2]) if rules.back_faces == "SOLID" else normal
        good = np.flatnonzero(rules.can_stand(normal[2]) & world.permits(feet, face))
        # The nearest seen from above wins, and height only breaks ties.
        offsets = (feet - stops.end[:, flight])[:, good]
        across = np.round(np.hypot(*offsets[:2]) / rules.meter, 4)
        good = good[np.lexsort((np.abs(offsets[2]), across, flight[good]))]
        rank = np.arange(len(good)) - np.searchsorted(flight[good], flight[good])
        # The nearest places first, because testing a body is the dear part.
        for first, last in pairwise((0, 4, 16, 64, 160, len(good) + 160)):
            some = good[
                (rank >= first) & (rank < last) & (stops.cause[flight[good]] != Cause.VALID)
            ]
            if not len(some):
                break
            some = some[self.has_ground(feet[:, some], world)]
            # The underside of a slab has room for a body, but is no floor.
            some = np.delete(
                some, solid.above(feet[:, some], 1e-4 * rules.meter, rules.step_height)[0]
            )
            some = some[solid.touched(feet[:, some], normal[:, some]) < 0]
            some = some[run_starts(flight[some])]
            found = flight[some]
            stops.feet[:, found] = feet[:, some]
            stops.normal[:, found] = normal[:, some]
            stops.face[found] = face[some]
            stops.cause[found] = Cause.VALID


class Godot(Engine):
    """The player's capsule is put down at steps along the arc, until it overlaps something."""

    label = "Godot"
    tests_body = False
    lands_in_solids = moves_in_steps = True
    aside = 2.0

    PROBES = 25
    _HALVINGS = 5

    @classmethod
    def longest_way(cls, rules: Rules) -> float:
        """Return how far it looks along the aim.

        The probes that close in on a landing must be left over.
        """
        return (cls.PROBES - cls._HALVINGS - 1) * cls._step_time(rules) * rules.speed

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
        own = flights.take(flight, axis=1)
        bottoms = points_at(own[:3], own[3:6], rules.gravity, (first[flight] + number + 1) * step)
        touching = capsule.overlaps(bottoms, faces[flight])[0]
        return np.bincount(flight[touching], minlength=len(faces)) > 0

    def _clear_steps(self, flights: Array, rules: Rules) -> Array:
        """Return how many steps each flight must be free for, to land near where it ends."""
        step = self._step_time(rules)
        # It lands under where it is stopped, so a steep one may be stopped early.
        last = _LAST_STRETCH * rules.meter / np.maximum(np.hypot(*flights[3:5]), 1e-9)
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

        which = np.flatnonzero((blocker >= 0) & (free + probes <= self.PROBES))
        launch = launches.start[:, which], launches.velocity[:, which], rules.gravity
        end = points_at(*launch, time[which])
        _, over, under = self.catch(rules)
        floor = world.solid.rays(end + over * _UP, end - under * _UP)
        stops.land(which, time[which], end, floor, 0)
        drop = floor.time.clip(0, 1) * (over + under) - over
        stops.feet[2, which] += 0.001 * rules.meter - np.where(
            np.abs(drop) > 0.1 * rules.meter, drop, 0
        )
        stops.refuse(which[points_at(*launch, blocked_at[which])[2] > end[2]], Cause.RISING)
        stops.refuse(which[floor.face < 0], Cause.NO_FLOOR)
        refused = which[stops.cause[which] != Cause.VALID]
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
            which, number = spread(np.minimum(most[flying] - done, at_once))
            own = flights.take(flying[which], axis=1)
            times = (done + number + 1) * self._step_time(rules)
            faces = capsule.touched(points_at(own[:3], own[3:6], rules.gravity, times))
            stop = np.flatnonzero(faces >= 0)
            stop = stop[run_starts(which[stop])]
            free[flying[which[stop]]] = done + number[stop]
            blocker[flying[which[stop]]] = faces[stop]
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
        own = launches.take(going)

        # All its probes lie in one step, so the faces around that are looked up once.
        ends = [
            points_at(own.start, own.velocity, rules.gravity, at[going])
            for at in (time, blocked_at)
        ]
        bulge = rules.gravity * step**2 / 8 * _UP
        capsule = self._capsule(world.solid, rules)
        flight, near = capsule.near(np.minimum(*ends), np.maximum(*ends) + bulge)
        fastest = np.linalg.norm(own.velocity, axis=0) + rules.gravity * blocked_at[going]
        for _ in range(self._HALVINGS):
            step /= 2
            tried = time[going] + step
            bottoms = points_at(own.start, own.velocity, rules.gravity, tried).take(flight, axis=1)
            # The later probes are no farther from this one than its step.
            touching, is_near = capsule.overlaps(bottoms, near, step * fastest.max(initial=0))
            face = world.solid.largest(flight[touching], near[touching], len(going))
            flight, near = flight[is_near], near[is_near]
            is_free = face < 0
            blocker[going[~is_free]] = face[~is_free]
            blocked_at[going[~is_free]] = tried[~is_free]
            time[going[is_free]] = tried[is_free]
            # After a free probe, Godot's next is where one was blocked before.
            probes[going[is_free]] += 1
        return blocked_at, probes


ENGINES: dict[str, Engine] = {
    "EXACT": Engine(),
    "UNITY_XRI": Unity(),
    "STEAMVR": SteamVR(),
    "GODOT_XR_TOOLS": Godot(),
    "UNREAL_VR": Unreal(),
    "BLENDER_VR": BlenderVR(),
    "AFRAME_BLINK": AFrame(),
}
