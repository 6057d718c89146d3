"""Tries the arcs between known tiles and sought ones, and finds those that are hops.

No aims are tried at random. At a fixed speed just two arcs join a hand to a tile, a low and a high
one, and `solve` gives both. Each goes through up to three tests, the cheapest first:

1. Against one face, its suspect, which has stopped an arc beside it. That is one quadratic.
2. Against the whole level. An arc that passes is clear.
3. By the `referee`, who gives it the verdict of a single arc. It is then a hop, or is refused.

Behind a wall every arc fails, and proving that is most of the work. So of a group of arcs that run
side by side only one, the probe, is traced through the level, and what stops it is the suspect of
the others. Those that pass it go round again with a new probe. None of this can change the answer.

Arrays have one column for each item: points and velocities are (3, N), and flights are (7, N), with
the start, the velocity and the duration.
"""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...arc.engines import engine_of
from ...arc.parabola import solve
from ...arc.stops import Launches, PointTest, World, everywhere, nowhere
from ...floor.tiles import Tiles
from ...geometry.arrays import Array, chunks, places_in_groups, run_starts
from ...geometry.constants import TIE, margin_at
from ...geometry.faces import hit_times
from ..brinks import Brinks
from ..hands import HandPoses
from ..referee import Referee
from . import blocks
from .arcs import Arcs, NewHops, Targets

_FEW_FLIGHTS = 500  # Quicker to trace them all than to go another round.
_MOST_REFUSALS = 8  # For one tile. After so many, the rest would most likely be refused too.
_LATER_TRIES = 3  # For each later hop.
_QUOTA_GROWTH = 3  # Times as many arcs are flown to a tile, each time that all are refused.
_FLIGHTS_AT_ONCE = 2000
_TESTS_AT_ONCE = 4096  # So many fit in the processor's cache.
_GRAZING = 0.01  # The sine of the shallowest landing. Below it, rounding moves a landing too far.
_NO_FACE = -1


class HopFinder:
    """Tries arcs between the tiles of one level. All searches of those tiles share it."""

    def __init__(self, world: World, tiles: Tiles, referee: Referee) -> None:
        self._engine = engine_of(world.rules)
        self._referee = referee
        self._blind_time = self._engine.blind_time(world.rules)
        self.tracer = self._engine.stoppers(world.solid)
        self.size = referee.size
        self.rules = replace(world.rules, max_time=self._engine.longest_flight(world.rules))
        self._refusals = np.zeros(0, np.int32)  # Of each tile.
        self._near_misses: list[Array] = []
        self.use(tiles)

    def use(self, tiles: Tiles) -> None:
        """Take these tiles in place of the earlier ones, which they begin with."""
        rules = self.rules
        self.tiles = tiles
        self.block_of = blocks.numbers(tiles.points, self.size)
        self._refusals = np.pad(self._refusals, (0, len(tiles) - len(self._refusals)))
        self._clear_counts = np.zeros(len(tiles), np.int32)  # Scratch space for `_trace`.

        # Where a flight to each tile ends.
        is_anchor = tiles.owners < 0
        on_floor = self._engine.aim_points(tiles.points, tiles.normals, rules)
        self.aim_points = np.where(is_anchor, self._engine.anchor_centers(tiles.points), on_floor)
        # A flight is tested only until so far from there, or its own floor would count as a hit.
        self._stop_short_by = np.where(is_anchor, rules.anchor_radius, TIE / 2)
        # The seconds at its end in which rounding could put that floor in its way all the same.
        self._unsure_time = float(margin_at(tiles.points).max() / _GRAZING / rules.speed)
        # The rise over the run of the steepest tile.
        self.steepest = float((np.hypot(*tiles.normals[:2]) / tiles.normals[2]).max())

    def targets_on(self, tiles: Array, brinks: Brinks | None = None) -> Targets:
        """Return what to aim at on some tiles: their points, and any brinks."""
        centers = self.aim_points[:, tiles]
        # A hand that is stretched to one side faces the brinks on the opposite side.
        at_brinks = [centers + brinks.steps_from(tiles, side) for side in (2, 3, 0, 1) if brinks]
        return Targets(tiles, np.stack([*at_brinks, centers], axis=1))

    def allow_more_tries(self, tiles: Array, *, anew: bool) -> None:
        """Let a few more arcs be flown for tiles whose earlier ones were refused, or all."""
        most = 0 if anew else _MOST_REFUSALS - _LATER_TRIES
        self._refusals[tiles] = np.minimum(self._refusals[tiles], most)

    def worth_trying(self, tiles: Array) -> Array:
        """Return whether each tile has had few enough arcs refused to try more."""
        is_worth_it: Array = self._refusals[tiles] < _MOST_REFUSALS
        return is_worth_it

    def near_misses(self) -> Array:
        """Return (2, N) tiles, from and to, of the clear lines that failed since the last call.

        The ball or the body did not get through, or the landing was refused.
        """
        pairs = np.hstack([np.empty((2, 0), np.intp), *self._near_misses])
        self._near_misses.clear()
        return pairs

    def suspects(self, hands: Array, targets: Array, is_high: Array) -> Array:
        """Return a face that stops the low or high arc between each two points, or -1."""
        gravity = self.rules.gravity
        time, velocity = solve(targets - hands, is_high, self.rules.speed, gravity)
        in_range = time > 0
        flights = np.vstack([hands, velocity, time * 0.99])[:, in_range]
        faces = np.full(len(time), _NO_FACE)
        faces[in_range] = self.tracer.blockers(flights, gravity, 0, self._blind_time)
        return faces

    def arcs(
        self, poses: HandPoses, targets: Targets, pairs: Sequence[Array], *, backward: bool
    ) -> tuple[Arcs, Array]:
        """Return an arc for each pair of a hand and a target, and those that the rules allow.

        `pairs` has four rows: a number in the poses, one in the targets, whether the arc is high,
        and its group. With `backward`, the tile that is sought is the one under the hand.
        """
        rules = self.rules
        gravity = rules.gravity
        pose, target, is_high, group = pairs
        origin_tile = poses.tiles[pose]
        target_tile = targets.tiles[target]
        hands = poses.hands.take(pose, axis=1)
        steps = targets.points_for(poses.sides[pose], target) - hands
        time, velocity = solve(steps, is_high, rules.speed, gravity)

        # It must come down onto its tile from above.
        x, y, z = self.tiles.normals.take(target_tile, axis=1)
        speed_into_floor = (gravity * time - velocity[2]) * z - velocity[0] * x - velocity[1] * y
        end_speed = np.sqrt(np.abs(rules.speed**2 - 2 * gravity * steps[2]))
        is_legal = speed_into_floor > _GRAZING * end_speed

        # Its aim, its time and its rise must be within the limits, with a little to spare.
        launches = Launches(hands, velocity, poses.floors[pose])
        is_legal &= rules.can_aim(velocity[2] + 1e-6 * rules.speed)
        is_legal &= time <= self._engine.duration(launches, rules) * (1 - 1e-4)
        if rules.max_rise or rules.max_drop:
            rise = self.tiles.points[2, target_tile] - launches.floor
            is_legal &= rules.can_climb(rise * (1 + 1e-5))

        flights = np.vstack([hands, velocity, time - self._stop_short_by[target_tile] / end_speed])
        sought, known = (origin_tile, target_tile) if backward else (target_tile, origin_tile)
        arcs = Arcs(pose, origin_tile, target_tile, sought, known, group, flights)
        return arcs, np.flatnonzero(is_legal)

    def past_suspects(self, arcs: Arcs, chosen: Array, suspects: Array) -> Arcs:
        """Return those of the chosen arcs that pass their suspect, which is a face or -1."""
        return arcs.take(chosen[~self._hit_suspects(arcs, chosen, suspects[chosen])])

    def settle(self, arcs: Arcs, poses: HandPoses, is_open: Array) -> Iterator[NewHops | None]:
        """Try arcs until each is blocked, or the caller has closed its sought tile in `is_open`.

        One clear arc for each sought tile is flown first, and more only if that is refused. A None
        is only a moment to pause.
        """
        is_clear = np.zeros(len(arcs), bool)
        untried = np.arange(len(arcs))
        quota = 1  # Of clear arcs for each tile.
        while True:
            sought = arcs.sought[untried]
            untried = untried[is_open[sought] & self.worth_trying(sought)]
            if not len(untried):
                return
            untried = yield from self._trace(arcs, untried, is_clear, quota)

            # Fly each tile's first clear arcs, as far as its quota and its refusals allow.
            clear = untried[is_clear[untried]]
            tries_left = _MOST_REFUSALS - self._refusals[arcs.sought[clear]]
            to_fly = clear[places_in_groups(arcs.sought[clear]) < np.minimum(quota, tries_left)]
            if not len(to_fly):
                return
            # An engine's search around a hit is costly, so only the second round has it.
            search_around = everywhere if quota == _QUOTA_GROWTH else nowhere
            for chunk in chunks(len(to_fly), _FLIGHTS_AT_ONCE):
                yield self.flown(arcs.take(to_fly[chunk]), poses, search_around=search_around)
            untried = untried[~np.isin(untried, to_fly, kind="table")]
            quota *= _QUOTA_GROWTH

    def flown(self, arcs: Arcs, poses: HandPoses, *, search_around: PointTest = nowhere) -> NewHops:
        """Return those of some arcs that the referee lands at their tile.

        `search_around` is that of `World`.
        """
        launches = arcs.launches(poses)
        stops = self._referee.fly(launches, search_around=search_around)
        lands = self._referee.lands_at(stops, self.tiles, arcs.target)
        np.add.at(self._refusals, arcs.sought[~lands], 1)
        self._near_misses.append(np.array([arcs.origin[~lands], arcs.target[~lands]]))
        return NewHops.of(arcs.sought, arcs.known, launches, stops, np.flatnonzero(lands))

    def _trace(
        self, arcs: Arcs, untried: Array, is_clear: Array, quota: int
    ) -> Generator[None, None, Array]:
        """Trace some arcs until each sought tile has its quota of clear ones, or has none left.

        Mark those in `is_clear`, and return the arcs that are not known to be blocked.
        """
        rules = self._referee.rules
        clear_counts = self._clear_counts
        clear_counts[arcs.sought[untried]] = 0
        np.add.at(clear_counts, arcs.sought[untried[is_clear[untried]]], 1)
        is_blocked = np.zeros(len(arcs), bool)
        had_clear_probe = np.zeros(len(arcs), bool)
        undecided = untried[~is_clear[untried]]
        while len(undecided := undecided[clear_counts[arcs.sought[undecided]] < quota]):
            # Split the arcs into runs that share a probe. A run is a group, or where the group's
            # last probe was clear, the arcs to one tile. Few arcs are each their own probe.
            by_tile = ~arcs.sought[undecided]  # Negative, so that it is no group's number.
            runs = np.where(had_clear_probe[undecided], by_tile, arcs.group[undecided])
            firsts = run_starts(undecided if len(undecided) <= _FEW_FLIGHTS else runs)
            run_lengths = np.diff(firsts, append=len(undecided))
            probes = undecided[firsts + run_lengths // 2]  # The middle is most like the rest.

            # Trace the probes through the whole level.
            flights = arcs.flights.take(probes, axis=1)
            blockers, line_is_clear = self._engine.blockers(
                flights, self.tracer, rules, self._blind_time
            )
            is_clear[probes] = blockers == _NO_FACE
            is_blocked[probes] = blockers != _NO_FACE
            np.add.at(clear_counts, arcs.sought[probes[is_clear[probes]]], 1)
            only_shape_hits = line_is_clear & is_blocked[probes]
            missed = probes[only_shape_hits]
            self._near_misses.append(np.array([arcs.origin[missed], arcs.target[missed]]))

            # Each probe's blocker is the suspect of the rest of its run.
            had_clear_probe[undecided] = is_clear[probes].repeat(run_lengths)
            is_rest = ~is_clear[undecided] & ~is_blocked[undecided]
            undecided = undecided[is_rest]
            suspects = blockers.repeat(run_lengths)[is_rest]
            is_stopped = self._hit_suspects(arcs, undecided, suspects)

            # A ball or a body costs far more to test than a line, so only where the probe's hit.
            by_shape = np.flatnonzero(only_shape_hits.repeat(run_lengths)[is_rest] & ~is_stopped)
            if len(by_shape):
                flights = arcs.flights.take(undecided[by_shape], axis=1)
                faces = suspects[by_shape]
                is_stopped[by_shape] = self._engine.shape_hits(flights, faces, self.tracer, rules)
            is_blocked[undecided] = is_stopped
            undecided = undecided[~is_stopped]
            yield
        unblocked: Array = untried[~is_blocked[untried]]
        return unblocked

    def _hit_suspects(self, arcs: Arcs, chosen: Array, suspects: Array) -> Array:
        """Return whether the line of each chosen arc hits its suspect, which is a face or -1."""
        is_stopped = np.zeros(len(chosen), bool)
        suspected = np.flatnonzero(suspects != _NO_FACE)
        for chunk in chunks(len(suspected), _TESTS_AT_ONCE):
            tested = suspected[chunk]
            flights = arcs.flights.take(chosen[tested], axis=1).astype(np.float32)
            until = flights[6] - self._unsure_time
            planes = self._planes.take(suspects[tested], axis=2)
            launch = flights[:3], flights[3:6], self.rules.gravity, self._blind_time
            is_stopped[tested] = hit_times(planes, *launch, self.tracer.one_sided, until) < until
        return is_stopped

    @cached_property
    def _planes(self) -> Array:
        """In float32, which is twice as quick. The faces' margin is wider than its rounding."""
        return self.tracer.colliders.planes.astype(np.float32)
