"""Tries the arcs between known tiles and new ones, and finds those that get through.

No aims are tried at random. At a fixed speed just two arcs join a hand to a tile, a low and a high
one, and `solve` gives both. One that hits nothing on the way is proposed to the `referee`.

Behind a wall every arc fails, and proving that is most of the work. The arcs between two blocks run
side by side, so one of them, the probe, is traced through the level. The face that stops it may
belong to a surface that stops them all (see `bundles`). If not, its quad is tested against each of
the others, which is one quadratic each and no search. Those that it does not stop go round again
with a new probe. None of this can change the answer.

Arrays have one column for each item: points and velocities are (3, N), and flights are (7, N), with
the start, the velocity and the duration. Times are seconds.
"""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...arc.engines import engine_of
from ...arc.parabola import solve
from ...arc.stops import Launches, World
from ...floor.tiles import Tiles
from ...geometry.arrays import Array, chunks, places_in_groups, run_starts
from ...geometry.constants import TIE, margin_at
from ...geometry.faces import hit_times
from ...geometry.flights import points_at
from ..edges import Edges
from ..hands import HandPoses
from ..referee import Referee
from . import blocks, quads
from .arcs import Arcs, NewHops, Targets
from .bundles import Bundles, FlatSurfaces

_FEW_FLIGHTS = 500  # Quicker to trace them all than to go another round.
_MOST_REFUSALS = 8  # For one tile. After so many, the rest would most likely be refused too.
_LATER_TRIES = 3  # For each later hop.
_MORE = 3  # Times as many arcs are flown to a tile, each time that all are refused.
_FLIGHTS_AT_ONCE = 2000
_TESTS_AT_ONCE = 4096  # So many fit in the processor's cache.
_GRAZING = 0.01  # The sine of the shallowest landing. Below it, rounding moves a landing too far.
_SURFACE_MARGIN = 0.01  # Meters.


class HopFinder:
    """Tries arcs between the tiles of one level. All searches of those tiles share it."""

    def __init__(self, world: World, tiles: Tiles, referee: Referee) -> None:
        self._engine = engine_of(world.rules)
        self.tracer = self._engine.stoppers(world.solid)
        self.size = referee.size
        rules = replace(world.rules, max_time=self._engine.longest_flight(world.rules))
        self.rules = rules
        self._referee = referee
        self._blind = self._engine.blind_time(world.rules)
        self._refusals = np.zeros(0, np.int32)
        self._near_misses: list[Array] = []
        self.use(tiles)

    def use(self, tiles: Tiles) -> None:
        """Take these tiles in place of the earlier ones, which they begin with."""
        rules = self.rules
        self.tiles = tiles
        is_anchor = tiles.owners < 0
        on_floor = self._engine.aim_points(tiles.points, tiles.normals, rules)
        self.targets = np.where(is_anchor, self._engine.anchor_centers(tiles.points), on_floor)
        self._short_by = np.where(is_anchor, rules.anchor_radius, TIE / 2)
        # At the end of a flight, in which rounding could put its own floor in its way.
        rounding = margin_at(tiles.points).max() / _GRAZING
        self._unsure_time = float(rounding / rules.speed)
        self.tilts: Array = np.hypot(*tiles.normals[:2]) / tiles.normals[2]  # Rise over run.
        self.steepest = float(self.tilts.max())
        self.block_of = blocks.numbers(tiles.points, self.size)
        self._refusals = np.pad(self._refusals, (0, len(tiles) - len(self._refusals)))
        self._proposals = np.zeros(len(tiles), np.int32)  # Only `_propose` uses it.

    def targets_on(self, tiles: Array, edges: Sequence[Edges] = ()) -> Targets:
        """Return what to aim at on some tiles. `edges` has those for each of the grid's sides."""
        own = self.targets[:, tiles]
        facing = [*edges[2:], *edges[:2]]
        rows = [own + each.steps_from(tiles, self.tiles) for each in facing]
        return Targets(tiles, np.stack([*rows, own], axis=1))

    @cached_property
    def _surfaces(self) -> FlatSurfaces:
        margin = _SURFACE_MARGIN + self._short_by.max()
        return FlatSurfaces(self.tracer.faces, self.rules, margin + margin_at(self.targets).max())

    @cached_property
    def _quads(self) -> Array:
        """In float32, which is twice as quick. The faces' margin is wider than its rounding."""
        return quads.planes_of(self.tracer.colliders).astype(np.float32)

    def allow_more_tries(self, tiles: Array, *, anew: bool) -> None:
        """Let a few more arcs be proposed for tiles whose earlier ones were refused, or all."""
        most = 0 if anew else _MOST_REFUSALS - _LATER_TRIES
        self._refusals[tiles] = np.minimum(self._refusals[tiles], most)

    def worth_trying(self, tiles: Array) -> Array:
        """Return whether each tile has had few enough arcs refused to try more."""
        worth: Array = self._refusals[tiles] < _MOST_REFUSALS
        return worth

    def near_misses(self) -> Array:
        """Return (2, N) tiles, from and to, of the clear lines that failed since the last call.

        The ball or the body did not get through, or the landing was refused.
        """
        found = np.hstack([np.empty((2, 0), np.intp), *self._near_misses])
        self._near_misses.clear()
        return found

    def probe(self, bundles: Bundles, high: Array) -> tuple[Array, Array]:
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
        faces[time > 0] = self.tracer.blockers(flights[:, time > 0], gravity, 0, self._blind)
        hit = np.flatnonzero(faces >= 0)
        if len(hit):
            start = start[:, hit]
            velocity = velocity[:, hit]
            when = self.tracer.colliders.hit_times(
                faces[hit], start, velocity, gravity, self._blind
            )
            where = points_at(start, velocity, gravity, when)
            stopped[hit] = self._surfaces.stop(
                bundles.take(hit), faces[hit], where, when / time[hit], self._blind
            )
        return stopped, faces

    def arcs(
        self, poses: HandPoses, targets: Targets, pairs: Sequence[Array], *, backward: bool
    ) -> tuple[Arcs, Array]:
        """Return the arcs that the rules allow, and which of the pairs those are.

        `pairs` has four rows: a number in the poses, one in the targets, whether the arc is high,
        and its group.
        """
        rules = self.rules
        gravity = rules.gravity
        hand, aim, is_high, group = pairs
        target = targets.tiles[aim]
        start = poses.hands.take(hand, axis=1)
        steps = targets.points_for(poses.sides[hand], aim) - start
        time, velocity = solve(steps, is_high, rules.speed, gravity)

        # It must come down onto its tile from above, by an aim and in a time that the rules allow.
        x, y, z = self.tiles.normals.take(target, axis=1)
        descent = (gravity * time - velocity[2]) * z - velocity[0] * x - velocity[1] * y
        pace = np.sqrt(np.abs(rules.speed**2 - 2 * gravity * steps[2]))
        legal = (descent > _GRAZING * pace) & rules.can_aim(velocity[2] + 1e-6 * rules.speed)
        launches = Launches(start, velocity, poses.floors[hand])
        legal &= time <= self._engine.duration(launches, rules) * (1 - 1e-4)
        if rules.max_rise or rules.max_drop:
            legal &= rules.can_climb((self.tiles.points[2, target] - launches.floor) * (1 + 1e-5))
        # Stop short of the landing, or its own floor would count as a hit.
        flights = np.vstack([start, velocity, time - self._short_by[target] / pace])
        origin = poses.tiles[hand]
        found = Arcs(hand, origin, target, origin if backward else target, group, flights)
        return found, np.flatnonzero(legal)

    def unstopped(self, arcs: Arcs, which: Array, suspects: Array) -> Arcs:
        """Return those of some arcs that pass their suspect, which is a face or -1."""
        return arcs.take(which[~self._are_stopped(arcs, which, suspects[which])])

    def settle(self, arcs: Arcs, poses: HandPoses, is_open: Array) -> Iterator[NewHops | None]:
        """Try arcs until each is blocked, or the caller has closed its new tile in `is_open`.

        One clear arc for each new tile is flown first, and more only if that is refused. A None is
        only a moment to pause.
        """
        is_clear = np.zeros(len(arcs), bool)
        left = np.arange(len(arcs))
        wanted = 1
        while len(left := left[is_open[arcs.new[left]] & self.worth_trying(arcs.new[left])]):
            left = yield from self._propose(arcs, left, is_clear, wanted)
            clear = left[is_clear[left]]
            place = places_in_groups(arcs.new[clear])
            due = clear[
                place < np.minimum(wanted, _MOST_REFUSALS - self._refusals[arcs.new[clear]])
            ]
            for chunk in chunks(len(due), _FLIGHTS_AT_ONCE):
                some = arcs.take(due[chunk])
                yield self.flown(some, poses, search_around=wanted == _MORE)
            left = left[~np.isin(left, due, kind="table")] if len(due) else left[:0]
            wanted *= _MORE

    def flown(self, arcs: Arcs, poses: HandPoses, *, search_around: bool = False) -> NewHops:
        """Return those of some arcs that the referee lands at their tile.

        `search_around` is that of `World`.
        """
        launches = arcs.launches(poses)
        stops = self._referee.fly(launches, search_around=search_around)
        lands = self._referee.lands_at(stops, self.tiles, arcs.target)
        np.add.at(self._refusals, arcs.new[~lands], 1)
        self._near_misses.append(np.array([arcs.origin[~lands], arcs.target[~lands]]))
        old = arcs.origin + arcs.target - arcs.new
        return NewHops.of(arcs.new, old, launches, stops, np.flatnonzero(lands))

    def _propose(
        self, arcs: Arcs, left: Array, is_clear: Array, wanted: int
    ) -> Generator[None, None, Array]:
        """Trace some arcs until each new tile has so many that are clear, or has none left.

        Mark those in `is_clear`, and return the arcs that are not known to be blocked.
        """
        counts = self._proposals
        counts[arcs.new[left]] = 0
        np.add.at(counts, arcs.new[left[is_clear[left]]], 1)
        is_blocked = np.zeros(len(arcs), bool)
        got_through = np.zeros(len(arcs), bool)  # Whether the probe beside each arc did.
        undecided = left[~is_clear[left]]
        while len(undecided := undecided[counts[arcs.new[undecided]] < wanted]):
            # Split the arcs into runs that share a probe. A run is a group, or where the group's
            # last probe got through, the arcs to one tile.
            runs = np.where(got_through[undecided], ~arcs.new[undecided], arcs.group[undecided])
            firsts = run_starts(undecided if len(undecided) <= _FEW_FLIGHTS else runs)
            sizes = np.diff(firsts, append=len(undecided))
            probes = undecided[firsts + sizes // 2]  # The middle has most in common with the rest.

            # Trace the probes through the whole level.
            blockers, by_shape = self._engine.blockers(
                arcs.flights.take(probes, axis=1), self.tracer, self._referee.rules
            )
            is_clear[probes] = blockers < 0
            is_blocked[probes] = blockers >= 0
            np.add.at(counts, arcs.new[probes[blockers < 0]], 1)
            missed = probes[by_shape & (blockers >= 0)]
            self._near_misses.append(np.array([arcs.origin[missed], arcs.target[missed]]))

            # Drop the arcs that their probe's blocker stops.
            blockers = blockers.repeat(sizes)
            got_through[undecided] = blockers < 0
            is_rest = ~is_clear[undecided] & ~is_blocked[undecided]
            undecided, blockers = undecided[is_rest], blockers[is_rest]
            is_stopped = self._are_stopped(arcs, undecided, blockers)
            again = np.flatnonzero(by_shape.repeat(sizes)[is_rest] & (blockers >= 0) & ~is_stopped)
            if len(again):  # A ball or a body costs far more to test than a line.
                flights = arcs.flights.take(undecided[again], axis=1)
                is_stopped[again] = self._engine.shape_hits(
                    flights, blockers[again], self.tracer, self._referee.rules
                )
            is_blocked[undecided] = is_stopped
            undecided = undecided[~is_stopped]
            yield
        found: Array = left[~is_blocked[left]]
        return found

    def _are_stopped(self, arcs: Arcs, which: Array, faces: Array) -> Array:
        """Return whether the line of each arc in `which` hits its own face's quad. -1 is none."""
        stopped = np.zeros(len(which), bool)
        suspects = np.flatnonzero(faces >= 0)
        for chunk in chunks(len(suspects), _TESTS_AT_ONCE):
            some = suspects[chunk]
            own = arcs.flights.take(which[some], axis=1).astype(np.float32)
            own[6] -= self._unsure_time
            planes = self._quads.take(faces[some], axis=2)
            launch = own[:3], own[3:6], self.rules.gravity, self._blind
            stopped[some] = hit_times(planes, *launch, self.tracer.one_sided, own[6]) < own[6]
        return stopped
