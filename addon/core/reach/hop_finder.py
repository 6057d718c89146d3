"""Tries the arcs between known tiles and new ones, and finds those that get through.

No aims are tried at random. At a fixed speed just two arcs join a hand to a tile, a low and a high
one, and `solve` gives both. A tile is reached if one of them is legal and hits nothing on the way.

Behind a wall every arc fails, and proving that is most of the work. The arcs between two blocks run
side by side, so one of them, the probe, is traced through the level. The face that stops it may
belong to a surface that stops them all (see `bundles`). If not, that face is tested against each of
the others, which is one quadratic each and no search. Those that it does not stop go round again
with a new probe. None of this can change the answer.

Arrays have one column for each item: points and velocities are (3, N), and flights are (7, N), with
the start, the velocity and the duration. Lengths are Blender units and times are seconds.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arc.engines import ENGINES
from ..arc.parabola import solve
from ..arc.stops import Launches, World
from ..floor.floor_tracer import FloorTracer
from ..floor.tiles import Tiles
from ..geometry.arrays import Array, run_starts, spread
from ..geometry.constants import TIE, UP
from ..geometry.flights import points_at
from .bundles import Bundles, FlatSurfaces
from .hands import HandPose
from .replay import Replay

_FEW_FLIGHTS = 200  # Quicker to trace them all than to go another round.
_MOST_REPLAYS = 12  # For one tile in one hop. If the engine refuses these, it will refuse the rest.
_GRAZING = 0.01  # The sine of the shallowest landing. Below it, rounding moves a landing too far.
_SURFACE_MARGIN = 0.01  # Meters.


@dataclass(frozen=True)
class NewHops:
    """Hops that join new tiles, each once, to old ones."""

    new: Array
    old: Array
    launches: Launches
    times: Array


class HopFinder:
    """Tries arcs between the tiles of one level. All searches of those tiles share it."""

    def __init__(self, world: World, tiles: Tiles, size: float) -> None:
        self.tracer = world.solid
        self.tiles = tiles
        self.size = size
        rules = self.rules = world.rules
        self._engine = ENGINES[rules.tracing]
        self.replay = Replay(world, tiles, size) if Replay.is_needed(world) else None
        if self._engine.passes_walls:
            faces = self.tracer.faces
            floors = np.flatnonzero(rules.can_stand(np.abs(faces.normals[2])))
            self.tracer = FloorTracer(faces.take(floors), rules)
        # What a flight aims at: the ball's center when it touches the tile, or the anchor's.
        is_anchor = tiles.owners < 0
        lift = np.where(is_anchor, self._engine.anchor_lift * rules.meter, rules.radius)
        self.targets = tiles.points + tiles.normals * lift
        self._short_by = np.where(is_anchor, rules.anchor_radius, TIE * rules.meter / 2)
        self.refusals = np.zeros(len(tiles), np.int32)

    @cached_property
    def _surfaces(self) -> FlatSurfaces:
        margin = _SURFACE_MARGIN * self.rules.meter + self._short_by.max()
        return FlatSurfaces(
            self.tracer.faces, self.rules, margin + self.tracer.margin_at(self.targets).max()
        )

    def worth_trying(self, tiles: Array) -> Array:
        """Return whether each tile has had few enough arcs refused by the engine to try more."""
        worth: Array = self.refusals[tiles] < _MOST_REPLAYS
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
        self, arcs: Array, pose: HandPose, is_open: Array, *, high: bool, backward: bool
    ) -> Iterator[NewHops]:
        """Try arcs until each is blocked, or the caller has closed its new tile in `is_open`.

        `arcs` has four rows: each arc's old tile, its new tile, its group, and a face that may well
        stop it, or -1. A group is the arcs between one pair of blocks. They are in order of group,
        and then of new tile.
        """
        old, new, group, suspects = arcs
        origin, target = (new, old) if backward else (old, new)
        flights, time, undecided = self._flights(pose, origin, target, high)
        no_balls = np.zeros(len(undecided), bool)
        undecided = undecided[~self._are_stopped(flights, undecided, suspects[undecided], no_balls)]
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
            clear = probes[blockers < 0]
            if self.replay and len(clear):
                launches = pose.launches(origin[clear], flights[3:6, clear])
                clear = clear[self._confirmed(self.replay, launches, target[clear], new[clear])]
            clear = clear[np.unique(new[clear], return_index=True)[1]]
            launches = pose.launches(origin[clear], flights[3:6, clear])
            yield NewHops(new[clear], old[clear], launches, time[clear])
            got_through[group[probes]] = blockers < 0

            # Drop the arcs that are no longer needed, and those that their probe's blocker stops.
            keep = is_open[new[undecided]] & self.worth_trying(new[undecided])
            keep[middles] = False
            undecided = undecided[keep]
            blockers = blockers.repeat(sizes)[keep]
            by_ball = by_ball.repeat(sizes)[keep]
            undecided = undecided[~self._are_stopped(flights, undecided, blockers, by_ball)]

    def _flights(
        self, pose: HandPose, origin: Array, target: Array, high: bool
    ) -> tuple[Array, Array, Array]:
        """Return the arcs between tiles, their times, and which of them the rules allow.

        An arc is a column of its start, its velocity, and the time until which it must be clear.
        """
        rules = self.rules
        tiles = self.tiles
        gravity = self.rules.gravity
        start = pose.hands.take(origin, axis=1)
        time, velocity = solve(
            self.targets.take(target, axis=1) - start, high, rules.speed, gravity
        )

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
        return flights, time, np.flatnonzero(legal)

    def _shapes(self, flights: Array) -> Iterator[tuple[Array, float, float]]:
        """Yield the balls that must get through beside the line itself: flights, radius, start
        time.
        """
        rules = self.rules
        # Near its ends, the replay decides: a ball may well come down a little short of the tile.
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
                    times = colliders.ball_times(
                        face[rest], shifted[:, rest], gravity, radius, after
                    )
                    hit[rest] = times < shifted[6, rest]
            stopped[some] = hit
        return stopped

    def _confirmed(self, replay: Replay, launches: Launches, target: Array, new: Array) -> Array:
        """Return which of some clear arcs the engine too lands on their tile.

        One arc for each new tile is flown first, and the others only if that is refused.
        """
        order = np.argsort(new, kind="stable")
        place = spread(np.diff(run_starts(new[order]), append=len(order)))[1]
        confirmed = order[:0]
        for tried in (order[place == 0], order[(place > 0) & (place < _MOST_REPLAYS)]):
            tried = tried[~np.isin(new[tried], new[confirmed])]
            if len(tried):
                lands = replay.lands(replay.fly(launches.take(tried)), target[tried])
                np.add.at(self.refusals, new[tried[~lands]], 1)
                confirmed = np.append(confirmed, tried[lands])
        return confirmed
