"""The aims of a player who tries at random, from anywhere on the floor that is in reach.

Some go anywhere. The others are solved for floor that is still out of reach, or to just clear an
edge, or repeat a near miss from another spot, or try what one engine's procedure allows. The dice
are seeded, so a level always gets the same aims.

Nearly all aims land where players are known to get to. So whether the player could really stand
where an aim is made from is only asked of the few that matter: see `are_fair`.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arc.engines import engine_of
from ...arc.parabola import solve
from ...arc.stops import Launches
from ...floor.grid import PointGrid, within
from ...geometry import edges
from ...geometry.arrays import Array, chunks, end_to_end, places_in_groups
from ...geometry.constants import ENDLESS, UP
from ...geometry.flights import points_at, velocities_at
from ..floors import Floors
from ..hands import Hands, stretch
from ..referee import Referee
from ..search import blocks

_LOWEST_PITCH = math.radians(-70)
_DRAWS = 8  # Pairs of a hand and a point, for each aim that is wanted. Most are out of range.
_NEAR = 2.0  # Meters. A place that is d away is aimed from in proportion to 1 / (_NEAR² + d²).
_UNDER_CEILING = 0.08  # Meters.
_OFF_AN_EDGE = (0.005, 0.15)  # Meters.
_AROUND = 3.0  # Meters, or up to twice that, from sought floor.
_SHORTEST_EDGE = 0.1  # Meters. Those of a dense mesh would take all the aims.
_NUDGE = (0.005, 0.15)  # Meters that an arc is moved, and radians that it is turned, to try again.
_PIVOT = (0.2, 3.0)  # Meters along an arc.
_TRIES = 10  # To get the hand under a ledge.
_UNDER = 0.03  # Meters that it may then be off, seen from above.
_RETRIES = 16  # Of the near misses of one tile.
_AT_ONCE = 4000
_LEEWAY = 0.1  # Meters that the floor may be off a tile's plane.


@dataclass(frozen=True)
class Aims:
    """N aims: the tile that each is made from, where the player stands, and the launch."""

    origins: Array
    feet: Array
    launches: Launches

    def __len__(self) -> int:
        return len(self.origins)

    def take(self, which: Array) -> "Aims":
        return Aims(self.origins[which], self.feet[:, which], self.launches.take(which))

    @classmethod
    def of(cls, origins: Array, feet: Array, hands: Array, velocity: Array) -> "Aims":
        return cls(origins, feet, Launches(hands, velocity, feet[2]))

    @classmethod
    def joined(cls, parts: Sequence["Aims"]) -> "Aims":
        return cls(
            np.concatenate([part.origins for part in parts]),
            np.hstack([part.feet for part in parts]),
            end_to_end([part.launches for part in parts]),
        )


NO_AIMS = Aims.of(np.empty(0, np.intp), *np.empty((3, 3, 0)))


class RandomPlayer:
    """Makes aims from the tiles that the `floors` have at the time. Points are (3, N)."""

    def __init__(self, referee: Referee, floors: Floors, hands: Hands) -> None:
        self._referee = referee
        self._level = referee.world.solid
        self._rules = referee.rules
        self._engine = engine_of(referee.rules)
        self._floors = floors
        self._hands = hands
        self._random = np.random.default_rng(0)
        tiles = floors.tiles.points[:, floors.tiles.landable]
        self._ledges = self._engine.ledges_from_below(self._level.faces, tiles, self._rules)
        self._tries = np.zeros(self._ledges.shape[1], np.intp)

    def at_random(self, origins: Array, count: int) -> Aims:
        """Return aims in any direction from around these tiles."""
        rules = self._rules
        random = self._random
        tiles = self._floors.tiles
        origin = origins[self._any_of(tiles.points[:, origins], count)]
        feet, hands = self._stances(origin)
        pitch = random.uniform(_LOWEST_PITCH, rules.max_pitch, count)
        # Some only just clear the ceiling: indoors those go farthest, and chords can cut into it.
        room = tiles.points[2, origin] + tiles.headroom[origin] - hands[2]
        room = (room - random.uniform(0, _UNDER_CEILING, count)).clip(0, ENDLESS)
        rise = np.sqrt(2 * rules.gravity * room) / rules.speed
        grazes = (np.arange(count) % 8 == 0) & (rise > 0) & (rise < math.sin(rules.max_pitch))
        pitch[grazes] = np.arcsin(rise[grazes])
        heading = random.uniform(0, 2 * math.pi, count)
        level = np.cos(pitch)
        ways = np.array([level * np.cos(heading), level * np.sin(heading), np.sin(pitch)])
        return Aims.of(origin, feet, hands, ways * rules.speed)

    def toward(self, origins: Array, points: Array, count: int, scatter: float) -> Aims:
        """Return up to so many aims from around these tiles, at places near some points.

        Those are up to `scatter` tiles aside, and farther where the engine looks for floor.
        """
        if not points.size:
            return NO_AIMS
        targets = self._around(points[:, self._any_of(points, _DRAWS * count)], scatter)
        return self._from_in_range(origins, targets, count)

    def past_edges(self, origins: Array, sought: Array, count: int) -> Aims:
        """Return up to so many aims that only just clear an edge, as of a window or a wall.

        Half are at the edges around some sought points.
        """
        lines, shares = self._edges
        if not len(shares):
            return NO_AIMS
        random = self._random
        draws = _DRAWS * count
        squares = (np.floor(each[:2] / _AROUND) for each in (lines.mean(axis=0), sought))
        own, wanted = (x + 1j * y for x, y in squares)
        around = np.unique(wanted)[:, None] + [x + 1j * y for x, y in within(1)]
        near = shares * np.isin(own, around)
        shares = shares / shares.sum() + near / max(near.sum(), 1e-30)
        starts, ends = lines[..., random.choice(len(shares), draws, p=shares / shares.sum())]
        gaps = self._rules.radius + self._any_scale(_OFF_AN_EDGE, draws)
        targets = starts + (ends - starts) * random.random(draws) + self._any_way(draws) * gaps
        return self._from_in_range(origins, targets, count)

    def like(self, origins: Array, aims: Aims, goals: Array) -> Aims:
        """Return aims from around these tiles that are like some others.

        Each passes near one point of the earlier arc, in case that is an opening. Half are turned
        a little there, and half go on to a place near their goal.
        """
        rules = self._rules
        random = self._random
        gravity = rules.gravity
        count = len(aims)
        start, velocity = aims.launches.start, aims.launches.velocity
        time = self._any_scale(_PIVOT, count) / rules.speed
        nudges = self._any_way(count) * self._any_scale(_NUDGE, count)
        pivots = points_at(start, velocity, gravity, time) + nudges
        passing = velocities_at(velocity, gravity, time)
        speeds = np.linalg.norm(passing, axis=0)
        is_high = (velocity[2] > rules.speed * math.sqrt(0.5)) & (gravity > 0)
        solved = solve(self._around(goals, 1) - pivots, is_high, speeds, gravity)[1]
        turned = passing + speeds * self._any_way(count) * self._any_scale(_NUDGE, count)
        passing = np.where(np.isfinite(solved[0]) & (np.arange(count) % 2 == 0), solved, turned)

        # The hand is somewhere back along the new arc, and the feet are anywhere under that.
        time *= -random.uniform(0.2, 1.2, count)
        hands = points_at(pivots, passing, gravity, time)
        ways = velocities_at(passing, gravity, time)
        heights = hands[2] - self._rest_over(aims.origins, aims.feet)[2]
        spare = np.sqrt((self._hands.reach**2 - heights**2).clip(0))
        feet = np.vstack([hands[:2] + spare * self._any_way(count)[:2], aims.feet[2]])
        is_origin = np.bincount(origins, minlength=len(self._floors.tiles)) > 0
        origin = self._floors.holders(feet, is_origin)
        arms = np.linalg.norm(hands - self._rest_over(origin, feet), axis=0)
        varied = Aims.of(origin, feet, hands, ways * rules.speed / np.linalg.norm(ways, axis=0))
        return varied.take(np.flatnonzero((origin >= 0) & (arms <= self._hands.reach)))

    def from_below(self, origins: Array, is_reached: Array) -> Iterator[Aims]:
        """Yield aims straight down, at the engine's `ledges_from_below` that no tile holds."""
        rules = self._rules
        random = self._random
        untried = np.flatnonzero(self._tries < _TRIES)
        if not len(untried):
            return
        lift = self._engine.catch(rules)[1]
        rest = self._hands.rest[:, origins]
        reach = self._hands.reach
        size = self._referee.size
        cells = PointGrid(rest, size)
        for chunk in chunks(len(untried), _AT_ONCE // 2):
            ledge = untried[chunk]
            holders = self._floors.holders(self._ledges[:, ledge], is_reached, rules.step_height)
            self._tries[ledge[holders >= 0]] = _TRIES
            ledge = ledge[holders < 0]
            self._tries[ledge] += 1  # So one that no hand comes near is given up.
            ledge = ledge.repeat(_TRIES)
            goals = self._ledges[:, ledge] - 0.98 * lift * UP[:, None]
            places = goals + size * random.uniform(-1, 1, goals.shape)
            chosen = cells.any_in_cell(places, random.random(len(ledge)))
            # A hand that cannot go so low finds the ledge too, unless another is over it.
            goals[2] += (rest[2, chosen] - reach / 2 - goals[2]).clip(0, 2 * lift)
            gaps = np.linalg.norm(goals - rest[:, chosen], axis=0)
            tried = np.flatnonzero((chosen >= 0) & (gaps < reach + size))
            np.add.at(self._tries, ledge[tried], 1)
            origin = origins[chosen[tried]]
            feet, hands = self._stances(origin, goals[:, tried])
            good = np.flatnonzero(np.hypot(*(hands - goals[:, tried])[:2]) < _UNDER)
            down = np.outer(-rules.speed * UP, np.ones(len(good)))
            yield Aims.of(origin[good], feet[:, good], hands[:, good], down)

    def again(self, pairs: Array) -> Iterator[Aims]:
        """Yield aims between (2, N) tiles, from and to, with other hands and at other spots."""
        pairs = pairs[:, self._random.permutation(pairs.shape[1])]
        pairs = pairs[:, places_in_groups(pairs[1]) < _RETRIES]
        for chunk in chunks(pairs.shape[1], _AT_ONCE):
            origin, target = pairs[:, chunk]
            yield self._solved(origin, self._around(self._floors.tiles.points[:, target], 0.5))

    def are_fair(self, aims: Aims) -> Array:
        """Return whether a player can step from each aim's tile to its feet, and hold it so."""
        level = self._level
        points = self._floors.tiles.points[:, aims.origins]
        rest = self._rest_over(aims.origins, aims.feet)
        is_fair: Array = ~level.between(rest, aims.launches.start)
        steps = np.flatnonzero(is_fair & (aims.feet != points).any(axis=0))
        feet, normals, faces = level.ground_at(aims.feet[:, steps], _LEEWAY)
        stands = (faces >= 0) & level.is_clear(points[:, steps], feet)
        stands &= ~level.between(self._hands.rest[:, aims.origins[steps]], rest[:, steps])
        stands[stands] = self._referee.can_stand(feet[:, stands], normals[:, stands], faces[stands])
        is_fair[steps] = stands
        return is_fair

    @cached_property
    def _edges(self) -> tuple[Array, Array]:
        """The lines that stick out around the tiles, and how likely each is to be drawn."""
        level = self._level
        points = self._floors.tiles.points
        margin = self._hands.longest + self._rules.player_height
        lines = edges.sharp(level.faces, level.partners, _SHORTEST_EDGE)
        lines = edges.clipped(lines, points.min(axis=1) - margin, points.max(axis=1) + margin)[0]
        lines = edges.split(lines, _AROUND)[0]
        # By the root, so that a window's short sides are not lost among a wall's long ones.
        return lines, np.sqrt(np.linalg.norm(lines[1] - lines[0], axis=0))

    def _any_of(self, points: Array, count: int) -> Array:
        """Draw from some points. For half, each block is as likely, so that no ledge is lost."""
        block_of = blocks.numbers(points, self._referee.size)
        _, block, sizes = np.unique(block_of, return_inverse=True, return_counts=True)
        shares = 1 / len(block) + 1 / (len(sizes) * sizes[block])
        return self._random.choice(len(block), count, p=shares / 2)

    def _any_way(self, count: int) -> Array:
        ways = self._random.normal(size=(3, count))
        units: Array = ways / np.linalg.norm(ways, axis=0)
        return units

    def _any_scale(self, limits: tuple[float, float], count: int) -> Array:
        """Draw lengths of which small ones are as likely as large ones."""
        return np.exp(self._random.uniform(math.log(limits[0]), math.log(limits[1]), count))

    def _from_in_range(self, origins: Array, targets: Array, count: int) -> Aims:
        """Return up to so many aims at some targets, each from a random tile within a hop of it."""
        rules = self._rules
        random = self._random
        draws: int = targets.shape[1]
        tiles = self._floors.tiles.points[:, origins]
        farthest = blocks.longest_hop(np.hstack([tiles, targets]), self._hands.longest, rules)
        distances = _NEAR * np.sqrt((1 + (farthest / _NEAR) ** 2) ** random.random(draws) - 1)
        headings = random.uniform(0, 2 * math.pi, draws)
        places = targets + distances * np.array([np.cos(headings), np.sin(headings), 0 * headings])
        chosen = PointGrid(tiles, _NEAR).any_in_cell(places, random.random(draws))
        origin = origins[chosen[chosen >= 0]]
        targets = targets[:, chosen >= 0]

        # Only those that a hand stretched toward them could get to are worth a place to stand.
        steps = targets - self._hands.rest[:, origin]
        gaps = (np.hypot(*steps[:2]) - self._hands.reach - self._referee.size).clip(0)
        near = np.flatnonzero(blocks.within_hop(gaps, steps[2] - self._hands.reach, rules))
        return self._solved(origin[near[:count]], targets[:, near[:count]])

    def _around(self, points: Array, scatter: float) -> Array:
        """Return a random place within `scatter` tiles of each point.

        Every other one may also be as far off as the engine looks for floor.
        """
        random = self._random
        count = points.shape[1]
        aside, over, under = self._engine.catch(self._rules)
        steps = random.uniform((-aside, -aside, -over), (aside, aside, under), (count, 3)).T
        steps[:, ::2] = 0
        scale = scatter * self._referee.size * np.array([[1], [1], [0.2]])
        places: Array = points + steps + scale * random.uniform(-1, 1, (3, count))
        return places

    def _solved(self, origin: Array, targets: Array) -> Aims:
        """Return low or high aims from around these tiles, at those of the targets in range."""
        rules = self._rules
        feet, hands = self._stances(origin)
        is_high = (self._random.random(len(origin)) < 0.5) & (rules.gravity > 0)
        time, velocity = solve(targets - hands, is_high, rules.speed, rules.gravity)
        is_void = ~(time <= self._engine.longest_flight(rules)) | ~rules.can_aim(velocity[2])
        steps = (targets - hands)[:, is_void]
        velocity[:, is_void] = solve(steps, False, rules.speed, rules.gravity)[1]
        good = np.isfinite(velocity[0])
        return Aims.of(origin[good], feet[:, good], hands[:, good], velocity[:, good])

    def _stances(self, origin: Array, goals: Array | None = None) -> tuple[Array, Array]:
        """Return random feet that are a step from these tiles, and a hand for each.

        It is stretched toward its goal, or else any way, and often as far as it goes.
        """
        random = self._random
        tiles = self._floors.tiles
        count = len(origin)
        normals = tiles.normals[:, origin]
        aside = random.uniform(-0.6, 0.6, (2, count)) * self._referee.size
        # Beside a tile at the rim there may be no ground, and an anchor is but a point.
        is_inner = self._floors.surface.is_inner[origin]
        aside *= (is_inner | (random.random(count) < 0.6)) & (tiles.owners[origin] >= 0)
        steps = np.vstack([aside, -(aside * normals[:2]).sum(axis=0) / normals[2]])
        rest = self._hands.rest[:, origin]
        if goals is None:
            arms = self._any_way(count) * self._hands.reach * random.uniform(0, 2, count).clip(0, 1)
        else:
            arms = goals - rest - steps
            arms /= np.maximum(np.linalg.norm(arms, axis=0) / max(self._hands.reach, 1e-30), 1)

        # What stops the hand on its way there shortens the step as well.
        lengths = np.maximum(np.linalg.norm(steps + arms, axis=0), 1e-30)
        hands = stretch(self._level, rest, (steps + arms) / lengths, lengths)
        shares = np.linalg.norm(hands - rest, axis=0) / lengths
        return tiles.points[:, origin] + steps * shares, hands

    def _rest_over(self, origin: Array, feet: Array) -> Array:
        rest: Array = self._hands.rest[:, origin] + feet - self._floors.tiles.points[:, origin]
        return rest
