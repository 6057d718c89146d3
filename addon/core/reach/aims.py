"""The aims of a player who tries at random, from anywhere on the floor that is in reach.

Most go anywhere. The others are solved for points around floor that is still out of reach, repeat
the search's near misses from other spots, or try what one engine's procedure allows. The dice are
seeded, so a level always gets the same aims.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..arc import player_floor
from ..arc.engines import engine_of
from ..arc.parabola import solve
from ..arc.stops import Launches, Stops
from ..floor.grid import PointGrid
from ..geometry.arrays import Array, chunks, end_to_end, places_in_groups
from ..geometry.constants import ENDLESS, UP
from .floors import Floors
from .hands import Hands, stretch
from .referee import Referee
from .search import blocks

_LOWEST_PITCH = math.radians(-70)
_DRAWS = 12  # Pairs of a hand and a point, for each aim that is wanted. Most are out of range.
_GRAZE = 0.08  # Meters.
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
    def joined(cls, parts: Sequence["Aims"]) -> "Aims":
        return cls(
            np.concatenate([part.origins for part in parts]),
            np.hstack([part.feet for part in parts]),
            end_to_end([part.launches for part in parts]),
        )


NO_AIMS = Aims(
    np.empty(0, np.intp),
    np.empty((3, 0)),
    Launches(np.empty((3, 0)), np.empty((3, 0)), np.empty(0)),
)


class RandomPlayer:
    """Makes aims from the tiles that the `floors` have at the time."""

    def __init__(self, referee: Referee, floors: Floors, hands: Hands) -> None:
        self._referee = referee
        self._rules = referee.rules
        self._engine = engine_of(referee.rules)
        self._floors = floors
        self._hands = hands
        self._random = np.random.default_rng(0)
        tiles = floors.tiles.points[:, floors.tiles.landable]
        faces = referee.world.solid.faces
        self._ledges = self._engine.ledges_from_below(faces, tiles, self._rules)  # (3, N)
        self._tries = np.zeros(self._ledges.shape[1], np.intp)

    def at_random(self, origins: Array, count: int) -> Aims:
        """Return aims in any direction from around these tiles."""
        rules = self._rules
        random = self._random
        # For half of them each block is as likely, so that a ledge is not lost among wide floors.
        _, block, sizes = np.unique(
            blocks.numbers(self._floors.tiles.points[:, origins], self._referee.size),
            return_inverse=True,
            return_counts=True,
        )
        shares = 1 / len(origins) + 1 / (len(sizes) * sizes[block])
        origin = random.choice(origins, count, p=shares / 2)
        feet, hands = self._stances(origin)
        pitch = random.uniform(_LOWEST_PITCH, rules.max_pitch, count)
        # Some only just clear the ceiling: indoors those go farthest, and chords can cut into it.
        tiles = self._floors.tiles
        room = tiles.points[2, origin] + tiles.headroom[origin] - hands[2]
        room = (room - random.uniform(0, _GRAZE, count)).clip(0, ENDLESS)
        rise = np.sqrt(2 * rules.gravity * room) / rules.speed
        grazes = (np.arange(count) % 8 == 0) & (rise > 0) & (rise < math.sin(rules.max_pitch))
        pitch[grazes] = np.arcsin(rise[grazes])
        heading = random.uniform(0, 2 * math.pi, count)
        level = np.cos(pitch)
        ways = np.array([level * np.cos(heading), level * np.sin(heading), np.sin(pitch)])
        return self._aims(origin, feet, hands, ways * rules.speed)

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
            is_held = (
                self._floors.holders(self._ledges[:, ledge], is_reached, rules.step_height) >= 0
            )
            self._tries[ledge[is_held]] = _TRIES
            ledge = ledge[~is_held].repeat(_TRIES)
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
            yield self._aims(origin[good], feet[:, good], hands[:, good], down)

    def toward(self, origins: Array, points: Array, count: int, scatter: float) -> Aims:
        """Return up to so many aims from around these tiles, at places near (3, N) points.

        Those are up to `scatter` tiles aside, and farther where the engine looks for floor.
        """
        rules = self._rules
        random = self._random
        if not points.size:
            return NO_AIMS
        tiles = self._floors.tiles.points[:, origins]
        draws = _DRAWS * count
        targets = self._around(points[:, random.integers(points.shape[1], size=draws)], scatter)

        # Each target gets a tile from a random place within the longest hop of it.
        farthest = blocks.longest_hop(np.hstack([tiles, points]), self._hands.longest, rules)
        places = targets + farthest * random.uniform(-1, 1, (3, draws)) * random.random(draws)
        cells = PointGrid(tiles, max(blocks.SIDE * self._referee.size, farthest / 6))
        chosen = cells.any_in_cell(places, random.random(draws))
        origin = origins[chosen[chosen >= 0]]
        targets = targets[:, chosen >= 0]

        # Only those that a hand stretched toward them could get to are worth a place to stand.
        steps = targets - self._hands.rest[:, origin]
        steps[:2] *= (1 - self._hands.longest / np.maximum(np.hypot(*steps[:2]), 1e-9)).clip(1e-3)
        near = np.flatnonzero(np.isfinite(solve(steps, False, rules.speed, rules.gravity)[1][0]))
        return self._solved(origin[near[:count]], targets[:, near[:count]])

    def again(self, pairs: Array) -> Iterator[Aims]:
        """Yield aims between (2, N) tiles, from and to, with other hands and at other spots."""
        pairs = pairs[:, self._random.permutation(pairs.shape[1])]
        pairs = pairs[:, places_in_groups(pairs[1]) < _RETRIES]
        for chunk in chunks(pairs.shape[1], _AT_ONCE):
            origin, target = pairs[:, chunk]
            yield self._solved(origin, self._around(self._floors.tiles.points[:, target], 0.5))

    def _around(self, points: Array, scatter: float) -> Array:
        """Return a random place within `scatter` tiles of each point.

        Every other one may also be as far off as the engine looks for floor.
        """
        random = self._random
        count = points.shape[1]
        aside, over, under = self._engine.catch(self._rules)
        steps = random.uniform((-aside, -aside, -over), (aside, aside, under), (count, 3)).T
        steps[:, ::2] = 0
        steps += (
            scatter * self._referee.size * random.uniform(-1, 1, (3, count)) * [[1], [1], [0.2]]
        )
        places: Array = points + steps
        return places

    def _solved(self, origin: Array, targets: Array) -> Aims:
        """Return low or high aims from around these tiles, at those (3, N) points in range."""
        rules = self._rules
        feet, hands = self._stances(origin)
        is_high = (self._random.random(len(origin)) < 0.5) & (rules.gravity > 0)
        time, velocity = solve(targets - hands, is_high, rules.speed, rules.gravity)
        late = ~(time <= self._engine.longest_flight(rules))
        velocity[:, late] = solve((targets - hands)[:, late], False, rules.speed, rules.gravity)[1]
        good = np.isfinite(velocity[0])
        return self._aims(origin[good], feet[:, good], hands[:, good], velocity[:, good])

    def strays(self, aims: Aims, stops: Stops, is_reached: Array) -> Array:
        """Return the aims that land validly where no reached tile holds the player.

        Or where one does, but a nearer one that is not reached does too.
        """
        referee = self._referee
        valid = stops.valid
        tiles = self._floors.tiles
        landings = stops.feet[:, valid]
        reached = self._floors.holders(landings, is_reached, self._rules.step_height)
        other = self._floors.holders(landings, tiles.landable & ~is_reached)
        gaps = np.linalg.norm(tiles.points[:, [reached, other]] - landings[:, None], axis=0)
        strays = valid[(reached < 0) | (other >= 0) & (gaps[1] < gaps[0])]
        # Only now is it worth asking whether the player could really stand where they aimed from.
        is_tile = (aims.feet[:, strays] == tiles.points[:, aims.origins[strays]]).all(axis=0)
        feet, normals, faces = referee.ground_at(aims.feet[:, strays], _LEEWAY)
        stands = faces >= 0
        stands[stands] = referee.can_stand(feet[:, stands], normals[:, stands], faces[stands])
        kept: Array = strays[is_tile | stands]
        return kept

    def _stances(self, origin: Array, goals: Array | None = None) -> tuple[Array, Array]:
        """Return random feet that are a step from these tiles, and a hand for each.

        It is stretched toward its goal, or else any way.
        """
        random = self._random
        referee = self._referee
        tracer = referee.world.solid
        tiles = self._floors.tiles
        count = len(origin)
        points = tiles.points[:, origin]
        normals = tiles.normals[:, origin]
        aside = random.uniform(-0.6, 0.6, (2, count)) * referee.size
        steps = np.vstack([aside, -(aside * normals[:2]).sum(axis=0) / normals[2]])
        feet, _, faces = referee.ground_at(points + steps, _LEEWAY)

        # The hand comes along, and is then stretched: often all the way, but never through a face.
        rest = self._hands.rest[:, origin]
        moves = (faces >= 0) & (tiles.owners[origin] >= 0) & tracer.is_clear(points, feet)
        moves &= ~tracer.between(rest, rest + feet - points)
        feet = np.where(moves, feet, points)
        rest = rest + feet - points
        ways = random.normal(size=(3, count)) if goals is None else goals - rest
        gaps = np.linalg.norm(ways, axis=0)
        ways /= np.maximum(gaps, 1e-30)
        wanted = self._hands.reach * random.uniform(0, 2, count) if goals is None else gaps
        return feet, stretch(tracer, rest, ways, wanted.clip(max=self._hands.reach))

    def _aims(self, origin: Array, feet: Array, hands: Array, velocity: Array) -> Aims:
        heights = feet[2]
        if self._rules.minds_floor:
            heights = player_floor.floors_under(self._referee.world.solid, hands)
        aims = Aims(origin, feet, Launches(hands, velocity, heights))
        # A single arc takes a ledge under the hand for the player's floor. A game does not.
        is_cheat = (heights > feet[2] + self._rules.step_height) & bool(self._rules.max_rise)
        return aims.take(np.flatnonzero(~is_cheat))
