"""Tries the arcs between known tiles and new ones, and finds those that get through.

No aims are tried at random. At a fixed speed just two arcs join a hand to a tile, a low and a high
one, and `solve` gives both. One that hits nothing on the way is proposed to the `referee`.

Behind a wall every arc fails, and proving that is most of the work. The arcs between two blocks run
side by side, so one of them, the probe, is traced through the level. The face that stops it may
belong to a surface that stops them all (see `bundles`). If not, that face is tested against each of
the others, which is one quadratic each and no search. Those that it does not stop go round again
with a new probe. None of this can change the answer.

Arrays have one column for each item: points and velocities are (3, N), and flights are (7, N), with
the start, the velocity and the duration. Lengths are Blender units and times are seconds.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...arc.engines import ENGINES
from ...arc.parabola import solve
from ...arc.stops import Launches, Stops, World
from ...floor.floor_tracer import FloorTracer
from ...floor.tiles import Tiles
from ...geometry.arrays import Array, run_starts, spread
from ...geometry.constants import TIE, UP
from ...geometry.flights import points_at
from ..hands import HandPose
from ..referee import Referee
from . import blocks
from .bundles import Bundles, FlatSurfaces

_FEW_FLIGHTS = 200  # Quicker to trace them all than to go another round.
_MOST_REFUSALS = 8  # For one tile. After so many, the rest would most likely be refused too.
_LATER_TRIES = 3  # For each later hop or pose.
_FLIGHTS_AT_ONCE = 2000
_MOST_HINTS = 4_194_301  # A prime.
_GRAZING = 0.01  # The sine of the shallowest landing. Below it, rounding moves a landing too far.
_SURFACE_MARGIN = 0.01  # Meters.


@dataclass(frozen=True)
class NewHops:
    """Hops that join new tiles, each once, to old ones."""

    new: Array
    old: Array
    launches: Launches
    times: Array
    ends: Array  # (3, N), of the flights.
    landings: Array  # (3, N), where the player really stands.

    @classmethod
    def of(
        cls, new: Array, old: Array, launches: Launches, stops: Stops, which: Array
    ) -> "NewHops":
        """Keep the first to each new tile, among some of N flights."""
        first = which[np.unique(new[which], return_index=True)[1]]
        return cls(
            new[first],
            old[first],
            launches.take(first),
            stops.time[first],
            stops.end[:, first],
            stops.feet[:, first],
        )


class HopFinder:
    """Tries arcs between the tiles of one level. All searches of those tiles share it."""

    def __init__(self, world: World, tiles: Tiles, referee: Referee) -> None:
        self.tracer = world.solid
        self.size = referee.size
        self._engine = ENGINES[world.rules.tracing]
        rules = replace(world.rules, max_time=self._engine.longest_flight(world.rules))
        self.rules = rules
        self._referee = referee
        if self._engine.passes_walls:
            faces = self.tracer.faces
            floors = np.flatnonzero(rules.can_stand(np.abs(faces.normals[2])))
            self.tracer = FloorTracer(faces.take(floors), rules)
        self._hints = np.full(min(200 * len(tiles) + 1, _MOST_HINTS), -1, np.int32)  # Faces.
        self._refusals = np.zeros(0, np.int32)
        self.use(tiles)

    def use(self, tiles: Tiles) -> None:
        """Take these tiles in place of the earlier ones, which they begin with."""
        rules = self.rules
        self.tiles = tiles
        # What a flight aims at: the ball's center when it touches the tile, or the anchor's.
        is_anchor = tiles.owners < 0
        lift = np.where(is_anchor, self._engine.anchor_lift * rules.meter, rules.radius)
        self.targets: Array = tiles.points + tiles.normals * lift
        self._short_by = np.where(is_anchor, rules.anchor_radius, TIE * rules.meter / 2)
        self.block_of = blocks.numbers(tiles.points, self.size)
        self._refusals = np.pad(self._refusals, (0, len(tiles) - len(self._refusals)))

    def targets_for(self, pose: HandPose) -> Array:
        """Return the (3, N) points that hands in this pose aim at."""
        if pose.facing is None:
            return self.targets
        targets = self.targets.copy()
        tiles = pose.facing.tiles
        targets[:, tiles] += pose.facing.points - self.tiles.points[:, tiles]
        return targets

    @cached_property
    def _surfaces(self) -> FlatSurfaces:
        margin = _SURFACE_MARGIN * self.rules.meter + self._short_by.max()
        return FlatSurfaces(
            self.tracer.faces, self.rules, margin + self.tracer.margin_at(self.targets).max()
        )

    def allow_more_tries(self, tiles: Array) -> None:
        """Let a few more arcs be proposed for tiles whose earlier ones were refused."""
        self._refusals[tiles] = np.minimum(self._refusals[tiles], _MOST_REFUSALS - _LATER_TRIES)

    def worth_trying(self, tiles: Array) -> Array:
        """Return whether each tile has had few enough arcs refused to try more."""
        worth: Array = self._refusals[tiles] < _MOST_REFUSALS
        return worth

    def probe(self, bundles: Bundles, high: bool) -> tuple[Array, Array]:
        """Return whether each bundle is stopped whole, and a face that stops
        its middle arc, or -1.
        """
        gravity = self.rules.gravity
        start = bundles.hands.mean(axis=0)
        time, velocity = solve(
            bundles.targets.mean(axis=0) - start, high, self.rules.speed, gravity
        )
        flights = np.vstack([start, velocity, time * 0.99])
        stopped = np.zeros(len(time), bool)
        faces = np.full(len(time), -1)
        faces[time > 0] = self.tracer.blockers(flights[:, time > 0], gravity)
        hit = np.flatnonzero(faces >= 0)
        if len(hit):
            start = start[:, hit]
            velocity = velocity[:, hit]
            when = self.tracer.colliders.hit_times(faces[hit], start, velocity, gravity)
            where = points_at(start, velocity, gravity, when)
            stopped[hit] = self._surfaces.stop(
                bundles.take(hit), faces[hit], where, when / time[hit]
            )
        return stopped, faces

    def settle(
        self,
        arcs: Array,
        pose: HandPose,
        targets: Array,
        is_open: Array,
        *,
        high: bool,
        backward: bool,
    ) -> Iterator[NewHops]:
        """Try arcs until each is blocked, or the caller has closed its new tile in `is_open`.

        `arcs` has four rows: each arc's old tile, its new tile, its group, and a face that may well
        stop it, or -1. A group is the arcs between one pair of blocks. They are in order of group,
        and then of new tile.
        """
        old, new, group, suspects = arcs
        origin, target = (new, old) if backward else (old, new)
        flights, undecided = self._flights(pose, targets, origin, target, high)
        # First try faces that stopped arcs like these: beside them, or with the hand elsewhere.
        slots = self._slots(origin, target, high)
        for faces in (suspects, *self._hints[slots]):
            no_balls = np.zeros(len(undecided), bool)
            is_stopped = self._are_stopped(flights, undecided, faces[undecided], no_balls)
            self._hints[slots[0, undecided[is_stopped]]] = faces[undecided[is_stopped]]
            undecided = undecided[~is_stopped]
        got_through = np.zeros(group.max(initial=0) + 1, bool)  # Each group's last probe.
        while len(undecided):
            # Split the arcs into runs that share a probe. A run is a group, or where the group's
            # last probe got through, the arcs to one tile.
            if len(undecided) <= _FEW_FLIGHTS:
                firsts = np.arange(len(undecided))
            else:
                groups = group[undecided]
                firsts = run_starts(np.where(got_through[groups], -1 - new[undecided], groups))
            sizes = np.diff(firsts, append=len(undecided))
            middles = firsts + sizes // 2  # The middle arc has the most in common with the rest.
            probes = undecided[middles]

            # Trace the probes through the whole level, and report those that get through.
            blockers, by_ball = self._blockers(flights.take(probes, axis=1))
            self._hints[slots[:, probes[blockers >= 0]]] = blockers[blockers >= 0]
            clear = probes[blockers < 0]
            launches = pose.launches(origin[clear], flights[3:6, clear])
            yield from self._confirmed(launches, target[clear], new[clear], old[clear])
            got_through[group[probes]] = blockers < 0

            # Drop the arcs that are no longer needed, and those that their probe's blocker stops.
            keep = is_open[new[undecided]] & self.worth_trying(new[undecided])
            keep[middles] = False
            undecided = undecided[keep]
            blockers = blockers.repeat(sizes)[keep]
            by_ball = by_ball.repeat(sizes)[keep]
            is_stopped = self._are_stopped(flights, undecided, blockers, by_ball)
            self._hints[slots[0, undecided[is_stopped]]] = blockers[is_stopped]
            undecided = undecided[~is_stopped]

    def _slots(self, origin: Array, target: Array, high: bool) -> Array:
        """Return the (K, N) places in `_hints` for arcs between tiles, the most telling first.

        Unrelated arcs may share a place. A wrong hint costs only its test.
        """
        origin_block = self.block_of[origin]
        target_block = self.block_of[target]
        keys = (origin, target), (origin, ~target_block), (~origin_block, target)
        mixed = np.array([first * 2654435761 + second * 40503 for first, second in keys])
        slots: Array = (2 * mixed + high) % len(self._hints)
        return slots

    def _flights(
        self, pose: HandPose, targets: Array, origin: Array, target: Array, high: bool
    ) -> tuple[Array, Array]:
        """Return the arcs between tiles, and which of them are worth tracing.

        An arc is a column of its start, its velocity, and the time until which it must be clear.
        """
        rules = self.rules
        tiles = self.tiles
        gravity = self.rules.gravity
        start = pose.hands.take(origin, axis=1)
        time, velocity = solve(targets.take(target, axis=1) - start, high, rules.speed, gravity)

        # It must come down onto its tile from above, by an aim and in a time that the rules allow.
        normal = tiles.normals.take(target, axis=1)
        descent = gravity * time * normal[2] - (velocity * normal).sum(axis=0)
        pace = np.sqrt(np.abs(rules.speed**2 + gravity * time * (gravity * time - 2 * velocity[2])))
        legal = (descent > _GRAZING * pace) & rules.can_aim(velocity[2] + 1e-6 * rules.speed)
        launches = Launches(start, velocity, pose.floors[origin])
        legal &= time <= self._engine.duration(launches, rules) * (1 - 1e-4)
        if rules.max_rise or rules.max_drop:
            legal &= rules.can_climb((tiles.points[2, target] - launches.floor) * (1 + 1e-5))
        # Stop short of the landing, or its own floor would count as a hit.
        flights = np.vstack([start, velocity, time - self._short_by[target] / pace])
        return flights, np.flatnonzero(legal)

    def _shapes(self, flights: Array) -> Iterator[tuple[Array, float, float]]:
        """Yield the balls that must get through beside the line itself: flights, radius, start
        time.
        """
        rules = self.rules
        # Near its ends, the referee decides: a ball may well come down a little short of the tile.
        ends = 0.5 * rules.meter / rules.speed
        for height, radius in [(0.0, rules.radius), *self._engine.balls(rules)]:
            if radius:
                shift = np.append(height * UP, [0, 0, 0, -ends])
                yield flights + shift[:, None], radius, ends if height else 0

    def _blockers(self, flights: Array) -> tuple[Array, Array]:
        """Return a face that stops each flight, or -1, and whether its line alone would get
        through.
        """
        blockers = self.tracer.blockers(flights, self.rules.gravity)
        line_is_clear = blockers < 0
        for shifted, radius, after in self._shapes(flights):
            clear = np.flatnonzero(blockers < 0)
            if len(clear):
                blockers[clear] = self.tracer.blockers(
                    shifted[:, clear], self.rules.gravity, radius, after
                )
        return blockers, line_is_clear

    def _are_stopped(self, flights: Array, which: Array, faces: Array, by_ball: Array) -> Array:
        """Return whether each flight in `which` hits its own face in `faces`. -1 is no face.

        Sweeping a ball costs far more than a line, so it is done only where `by_ball` is true.
        """
        colliders = self.tracer.colliders
        gravity = self.rules.gravity
        stopped = np.zeros(len(which), bool)
        suspects = np.flatnonzero(faces >= 0)
        for first in range(0, len(suspects), 4096):  # So many fit in the processor's cache.
            some = suspects[first : first + 4096]
            own = flights.take(which[some], axis=1)
            face = faces[some]
            hit = colliders.hit_times(face, own[:3], own[3:6], gravity) < own[6]
            for shifted, radius, after in self._shapes(own) if by_ball[some].any() else ():
                rest = np.flatnonzero(by_ball[some] & ~hit)
                if len(rest):
                    times = colliders.times(face[rest], shifted[:, rest], gravity, radius, after)
                    hit[rest] = times < shifted[6, rest]
            stopped[some] = hit
        return stopped

    def _confirmed(
        self, launches: Launches, target: Array, new: Array, old: Array
    ) -> Iterator[NewHops]:
        """Yield those of some clear arcs that the referee lands at their tile.

        One arc for each new tile is flown first, and more only if that is refused.
        """
        order = np.argsort(new, kind="stable")
        place = spread(np.diff(run_starts(new[order]), append=len(order)))[1]
        is_done = np.zeros(len(new), bool)
        for least, most in ((0, 1), (1, _LATER_TRIES), (_LATER_TRIES, _MOST_REFUSALS)):
            due = order[(place >= least) & (place < most) & ~is_done[order]]
            for first in range(0, len(due), _FLIGHTS_AT_ONCE):
                some = due[first : first + _FLIGHTS_AT_ONCE]
                flown = launches.take(some)
                stops = self._referee.fly(flown, search_around=False)
                lands = self._referee.lands_at(stops, self.tiles, target[some])
                np.add.at(self._refusals, new[some[~lands]], 1)
                is_done |= np.isin(new, new[some[lands]]) | ~self.worth_trying(new)
                yield NewHops.of(new[some], old[some], flown, stops, np.flatnonzero(lands))
