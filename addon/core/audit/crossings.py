"""Says what parts a finding from the floor where players may be: steps, a gap, a wall, a slope.

It looks at the ground along a line between two tiles, one of each. Of the pairs that are nearest,
it takes the one that is closest to being a way on foot. If a wall stands between all of those, it
takes the shortest hop that gets in.
"""

import copy
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arc.engines import engine_of
from ..arc.stops import World
from ..floor.strides import Walker, walking_rules
from ..geometry.arrays import Array, places_in_groups
from ..geometry.constants import ANGLE_SLACK, UP
from ..geometry.topology import components
from ..jobs import Job
from ..messages import Message
from ..reach.reach_map import Leg, Player, ReachMap
from ..reach.search.blocks import within_hop
from .findings import HIGHEST_RISER, Piece
from .neighbors import NearestTiles
from .reason import Fix, Names, Reason, rounded_up

_SPACING = 0.02  # Meters between samples of the ground.
_MOST_SAMPLES = 1000
_CHORDS = 64
_STEP_BY = 0.05  # Meters between the values of Step that are tried.
_NEARLY_ALL = 0.9
_TRIES = 40  # Pairs of tiles, between two islands.
_PAIRS_TRIED = 5  # Of level ones, and again of those with more than a step between them.
_STEEPEST_WALK = math.radians(65)  # Nobody would set Walk Slope higher.


@dataclass(frozen=True)
class Profile:
    """What lies under a line."""

    gap: float  # Its length with no floor.
    riser: float  # Its highest step.
    slope: float  # Its steepest face, in radians.


class Crossings:
    """`is_inside` has the tiles where players may be, which the findings are entered from.

    `titles` gives the name of the finding that a tile is in.
    """

    def __init__(
        self,
        world: World,
        reach: ReachMap,
        is_inside: Array,
        player: Player,
        walk_slope: float,
        names: Names,
        titles: Callable[[int], str],
    ) -> None:
        self._level = world.solid
        self._rules = world.rules
        self._reach = reach
        self._is_inside = is_inside
        self._walk_slope = walking_rules(world.rules, walk_slope).max_slope
        self._longest_arm = player.hand_height + player.hand_reach
        self._names = names
        self._titles = titles
        self._walkers: dict[tuple[float, float], Walker] = {}

    def reasons(self, pieces: Sequence[Piece]) -> Job[list[Reason]]:
        reach = self._reach
        labels = np.full(len(reach.hops), -1)
        for number, piece in enumerate(pieces):
            labels[piece.tiles] = number
        is_rim = np.bincount(reach.surface.rim(labels), minlength=len(labels)) > 0
        inside = NearestTiles(reach, self._is_inside & (reach.hosts == np.arange(len(labels))))
        found = []
        for number, piece in enumerate(pieces):
            yield number / len(pieces)
            slope = float(np.median(np.arccos(reach.normals[piece.tiles, 2].clip(0, 1))))
            if slope > self._walk_slope + ANGLE_SLACK:
                found.append(self._too_steep_to_walk(piece, slope))
                continue
            rim = piece.tiles[is_rim[piece.tiles]]
            reason = self._from_inside(rim, inside, piece)
            # With nothing to set, a nook at its side does not speak for a whole finding.
            is_main = reach.islands[rim] == np.bincount(reach.islands[piece.tiles]).argmax()
            if not reason.fix and is_main.any() and not is_main.all():
                reason = self._from_inside(rim[is_main], inside, piece)
            found.append(reason)
        return found

    def _from_inside(self, targets: Array, inside: NearestTiles, piece: Piece) -> Reason:
        which, origins = inside.to(self._reach.points[targets], 2)
        pairs = self._open_pairs(origins, targets[which])
        return self._across(pairs, piece) if pairs else self._by_routes(piece)

    def _too_steep_to_walk(self, piece: Piece, slope: float) -> Reason:
        """Some engines land on any face, unless they are told not to."""
        text = Message(
            'Onto a slope of {slope:.0f}° of "{floor}", and Max Slope is {limit:.0f}°',
            slope=math.degrees(slope),
            floor=self._floor(piece.tile),
            limit=math.degrees(self._rules.max_slope),
        )
        return Reason(text, Fix("max_slope", self._walk_slope))

    def _open_pairs(self, origins: Array, targets: Array) -> list[tuple[int, int]]:
        """Return a few of the pairs that are a hop apart in the open, the nearest first."""
        ends = self._reach.points[[origins, targets]].transpose(0, 2, 1)
        steps = ends[1] - ends[0]
        gaps = np.linalg.norm(steps, axis=0)
        ends[:, 2] = ends[:, 2].max(axis=0)
        order = np.argsort(gaps, kind="stable")
        order = order[gaps[order] <= 2 * gaps.min(initial=np.inf) + 2 * self._reach.tile_size]
        climbs = steps[2] - self._longest_arm
        order = order[
            within_hop((np.hypot(*steps[:2]) - self._longest_arm).clip(0), climbs, self._rules)[
                order
            ]
        ]
        order = order[self._level.is_clear(*ends[..., order])]
        # One storey is not beside another: both ends need an open way up to that line.
        for end, tiles in zip(ends, (origins, targets), strict=True):
            order = order[self._level.is_clear(self._reach.points[tiles[order]].T, end[:, order])]
        is_high = np.abs(steps[2, order]) > self._rules.step_height
        tried = np.isin(order, [*order[is_high][:_PAIRS_TRIED], *order[~is_high][:_PAIRS_TRIED]])
        return list(
            zip(origins[order[tried]].tolist(), targets[order[tried]].tolist(), strict=True)
        )

    def _across(self, pairs: list[tuple[int, int]], piece: Piece) -> Reason:
        """Return the reason of the pair that the least change would join on foot."""
        reach = self._reach
        for origin, target in pairs:
            if reach.islands[origin] == reach.islands[target]:
                floor = self._floor(target)
                text = Message('On foot, onto "{floor}"', floor=floor)
                return Reason(text, place=reach.points[target])
        grounds = [self._ground(*pair) for pair in pairs]
        for pair, ground in sorted(
            zip(pairs, grounds, strict=True), key=lambda each: each[1].riser
        ):
            reason = self._nearly_on_foot(*pair, ground, piece)
            if reason:
                return reason
        return self._in_the_open(*pairs[0], grounds[0])

    def _nearly_on_foot(
        self, origin: int, target: int, ground: Profile, piece: Piece
    ) -> Reason | None:
        """Return the Step or Walk Slope with which players would walk there, if any would do."""
        rules = self._rules
        ends = self._reach.points[[origin, target]]
        is_up = ends[1, 2] > ends[0, 2]
        step = rounded_up(ground.riser, 0.01)
        is_stair = rules.step_height < step <= HIGHEST_RISER and step < rules.player_height
        if is_stair and self._can_walk(ends, step, self._walk_slope):
            new = step = self._step_for_all(piece, step)
            old = rules.step_height
            up = Message("Up steps of {riser:.2f} m, and Step is {step:.2f} m", riser=new, step=old)
            down = Message(
                "Down steps of {riser:.2f} m, and Step is {step:.2f} m", riser=new, step=old
            )
            return Reason(up if is_up else down, Fix("step_height", step), ends[1])
        slope = rounded_up(ground.slope, math.radians(1))
        is_bank = self._walk_slope < slope <= _STEEPEST_WALK
        if is_bank and self._can_walk(ends, rules.step_height, slope):
            new = math.degrees(slope)
            old = math.degrees(self._walk_slope)
            up = Message(
                "Up a slope of {slope:.0f}°, and Walk Slope is {limit:.0f}°", slope=new, limit=old
            )
            down = Message(
                "Down a slope of {slope:.0f}°, and Walk Slope is {limit:.0f}°", slope=new, limit=old
            )
            return Reason(up if is_up else down, Fix("walk_slope", slope), ends[1])
        return None

    def _in_the_open(self, origin: int, target: int, ground: Profile) -> Reason:
        rules = self._rules
        place = self._reach.points[target]
        if ground.gap > rules.player_radius:
            gap = ground.gap
            floor = self._floor(origin)
            text = Message('Across a gap of {gap:.1f} m, from "{floor}"', gap=gap, floor=floor)
        elif abs(place[2] - self._reach.points[origin, 2]) > rules.step_height:
            text = self._up_or_down(origin, target)
        else:
            text = Message(
                "Through a gap too tight for a body {width:.2f} m wide and {height:.2f} m tall",
                width=2 * rules.player_radius,
                height=rules.player_height,
            )
        return Reason(text, place=place)

    def _up_or_down(self, origin: int, target: int) -> Message:
        rise = np.diff(self._reach.points[[origin, target], 2])[0]
        floor = self._floor(target)
        if rise > 0:
            return Message('Up {height:.1f} m, onto "{floor}"', height=rise, floor=floor)
        return Message('Down {height:.1f} m, onto "{floor}"', height=-rise, floor=floor)

    def _by_routes(self, piece: Piece) -> Reason:
        """Return the reason of the shortest leg into a finding: from inside, if any comes so."""
        reach = self._reach
        previous = reach.previous[piece.tiles]
        if (previous < 0).any():
            return Reason(Message("The start is here"))
        is_direct = self._is_inside[previous].any()
        entered = piece.tiles[
            self._is_inside[previous] if is_direct else ~np.isin(previous, piece.tiles)
        ]
        steps = reach.points[entered] - reach.points[reach.previous[entered]]
        leg = reach.last_leg(int(entered[np.linalg.norm(steps, axis=1).argmin()]))
        pairs = self._open_pairs(np.array([leg.origin]), np.array([leg.target]))
        reason = self._across(pairs, piece) if pairs else self._by_hop(leg)
        if is_direct:
            return reason
        text = Message(
            "Via {finding}. {cause}", finding=self._titles(leg.origin), cause=reason.text
        )
        return Reason(text, place=reason.place)

    def _by_hop(self, leg: Leg) -> Reason:
        rules = self._rules
        start, end = self._reach.points[[leg.origin, leg.target]]
        wall = self._wall_under(leg)
        distance = math.dist(start[:2], end[:2])
        if passed := self._wall_passed(leg):
            text = (
                Message(
                    'Straight through "{name}": {engine} steps through a mesh collider. '
                    "A box collider stops it",
                    name=passed,
                    engine=engine_of(rules).label,
                )
                if engine_of(rules).blind_time(rules)
                else Message(
                    'Straight through "{name}", which does not stop these arcs', name=passed
                )
            )
        elif wall and rules.gravity:
            text = Message(
                'Over "{name}", {height:.1f} m high. It would have to be {needed:.1f} m',
                name=wall[0],
                height=wall[1],
                needed=rounded_up(self._highest_arc(leg) - start[2], 0.1),
            )
        elif wall:
            text = Message('Over "{name}", {height:.1f} m high', name=wall[0], height=wall[1])
        elif abs(end[2] - start[2]) > rules.step_height:
            text = self._up_or_down(leg.origin, leg.target)
        elif leg.hop:
            floor = self._floor(leg.origin)
            text = Message(
                'By a hop of {length:.1f} m, from "{floor}"', length=distance, floor=floor
            )
        else:
            text = Message('On foot, onto "{floor}"', floor=self._floor(leg.target))
        return Reason(text, place=end)

    def _highest_arc(self, leg: Leg) -> float:
        """Return how high arcs can go, from the floor within a hop of where a leg ends."""
        rules = self._rules
        points = self._reach.points[self._is_inside]
        end = self._reach.points[leg.target]
        gaps = (np.hypot(*(points - end).T[:2]) - self._longest_arm).clip(0)
        near = within_hop(gaps, end[2] - points[:, 2] - self._longest_arm, rules)
        floor = points[near, 2].max(initial=self._reach.points[leg.origin, 2])
        rise = (rules.speed * math.sin(min(rules.max_pitch, math.pi / 2))) ** 2 / 2 / rules.gravity
        return float(floor + self._longest_arm + rise)

    def _wall_passed(self, leg: Leg) -> str | None:
        """Return the name of a wall that a hop goes straight through."""
        if leg.hop is None:
            return None
        path = leg.hop.path(self._rules.gravity).at(np.linspace(0, leg.hop.time, _CHORDS)).T
        _, faces, _ = self._level.crossings(path[:, :-1], path[:, 1:])
        walls = faces[np.abs(self._level.faces.normals[2, faces]) < 0.5]
        return self._names(int(self._level.faces.owners[walls[0]])) if len(walls) else None

    def _step_for_all(self, piece: Piece, least: float) -> float:
        """Return the lowest Step that opens nearly as much of a finding as any does.

        The first riser of a stair need not be its highest.
        """
        reach = self._reach
        surface = reach.surface
        is_own = np.bincount(piece.tiles, minlength=len(surface)) > 0
        rim = surface.rim(is_own - 1)
        own, other = surface.near(surface.points[:, rim], 2, 2 * HIGHEST_RISER, 2 * HIGHEST_RISER)
        pairs = np.array([rim[own], other])[:, (is_own | self._is_inside)[other]]
        islands = np.where(self._is_inside, reach.islands[0], reach.islands)
        highest = min(HIGHEST_RISER, self._rules.player_height - _STEP_BY)
        steps = [least, *np.arange(rounded_up(least + 0.01, _STEP_BY), highest + 0.01, _STEP_BY)]
        pairs = pairs[:, islands[pairs[0]] != islands[pairs[1]]]
        pairs = np.unique(np.sort(pairs, axis=0), axis=1)
        ends = surface.points[:, pairs].swapaxes(0, 1)
        pairs = pairs[:, self._walker(steps[-1], self._walk_slope).can_walk(*ends)]
        pairs = pairs[
            :, places_in_groups(islands[pairs[0]] * len(islands) + islands[pairs[1]]) < _TRIES
        ]
        opened = []
        for step in steps:
            pairs = pairs[:, islands[pairs[0]] != islands[pairs[1]]]
            walker = self._walker(step, self._walk_slope)
            joined = pairs[:, walker.can_walk(*surface.points[:, pairs].swapaxes(0, 1))]
            islands = components(int(islands.max()) + 1, islands[joined].T)[islands]
            opened.append(np.count_nonzero(islands[piece.tiles] == islands[0]))
        return float(steps[np.argmax(np.array(opened) >= _NEARLY_ALL * opened[-1])])

    def _wall_under(self, leg: Leg) -> tuple[str, float] | None:
        """Return what a hop goes over, and its height in meters over the floor that it leaves."""
        hop = leg.hop
        if hop is None:
            return None
        rules = self._rules
        floors = self._reach.points[[leg.origin, leg.target], 2]
        bottom = floors.max() + rules.over_a_step
        line = np.array([[*hop.hand[:2], bottom], [*hop.end[:2], bottom]])[..., None]
        _, faces, shares = self._level.crossings(*line)
        if not len(faces):
            return None
        share = shares.min()
        # The arc itself is clear, so the wall's top is the first height below it that is.
        flown = hop.path(rules.gravity).at(share * hop.time)[2]
        lifts = np.arange(0, flown - bottom, _SPACING)[:_MOST_SAMPLES] * UP[:, None]
        past = line[0] + (line[1] - line[0]) * min(share + 0.1, 1)
        is_clear = ~self._level.between(line[0] + lifts, past + lifts)
        if not is_clear.any():
            return None
        top = bottom + lifts[2, is_clear.argmax()] - _SPACING / 2
        name = self._names(int(self._level.faces.owners[faces[shares.argmin()]]))
        return name, (top - floors[0])

    def _ground(self, origin: int, target: int) -> Profile:
        rules = self._rules
        start, end = self._reach.points[[origin, target]]
        length = math.dist(start[:2], end[:2])
        count = int(np.clip(length / (_SPACING), 2, _MOST_SAMPLES))
        top = max(start[2], end[2]) + rules.over_a_step
        bottom = min(start[2], end[2]) - rules.over_a_step
        plan = np.linspace(start[:2], end[:2], count + 1).T
        tops, bottoms = (np.vstack([plan, np.full(count + 1, z)]) for z in (top, bottom))
        hits = self._level.rays(tops, bottoms)
        has_floor = hits.face >= 0
        heights = top + (bottom - top) * hits.time[has_floor]
        slopes = np.arccos(hits.normal[2, has_floor].clip(0, 1))
        return Profile(
            gap=length * np.count_nonzero(~has_floor) / count,
            riser=np.abs(np.diff(heights)).max(initial=0),
            slope=slopes.max(initial=0),
        )

    def _can_walk(self, ends: Array, step: float, slope: float) -> bool:
        return bool(self._walker(step, slope).can_walk(*ends[..., None])[0])

    def _walker(self, step: float, slope: float) -> Walker:
        if (step, slope) not in self._walkers:
            level = copy.copy(self._level)  # It shares the tree.
            level.rules = replace(self._rules, step_height=step)
            self._walkers[step, slope] = Walker(level, self._reach.tile_size, slope)
        return self._walkers[step, slope]

    def _floor(self, tile: int) -> str:
        face = self._level.face_under(self._reach.points[tile])
        return self._names(int(self._level.faces.owners[face])) if face >= 0 else "?"
