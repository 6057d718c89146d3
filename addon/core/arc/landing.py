"""One teleport, from the hand to its verdict."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from ..floor.floor_tracer import FloorTracer
from ..floor.solids import Solids
from ..geometry import boxes
from ..geometry.arrays import Array
from ..geometry.constants import UP, rounding_at
from . import player_floor
from .engines import engine_of
from .parabola import Parabola
from .rules import Rules
from .stops import ALLOWED_DEPTH, Cause, Launches, Obstacles, Stops, World, allowed_lift
from .verdict import judge

NO_ANCHORS = np.empty((3, 0))

# The level is read for this many meters of a flight at first, and for more if it gets that far.
_FIRST_STRETCH = 16.0
_GROWTH = 4
_FARTHEST_ASIDE = 0.75  # Meters. Engines look mostly up and down.


class Status(StrEnum):
    """The first that applies."""

    BLOCKED = "BLOCKED"
    NO_HIT = "NO_HIT"
    TOO_STEEP = "TOO_STEEP"
    NOT_ALLOWED = "NOT_ALLOWED"
    NO_ROOM = "NO_ROOM"
    VALID = "VALID"


_CAUSES = {
    Status.BLOCKED: (Cause.HEAD_BLOCKED, Cause.BALL_BLOCKED),
    Status.NO_HIT: (Cause.NO_HIT, Cause.GAVE_UP, Cause.NO_FLOOR),
    Status.TOO_STEEP: (Cause.STEEP, Cause.RISING),
    Status.NOT_ALLOWED: (
        Cause.AIM,
        Cause.BACK_FACE,
        Cause.BLOCKER,
        Cause.KEPT_OUT,
        Cause.UNLISTED,
        Cause.TOO_HIGH,
        Cause.TOO_LOW,
        Cause.NO_NAVMESH,
    ),
    Status.NO_ROOM: (Cause.NARROW, Cause.NO_ROOM, Cause.BURIED),
    Status.VALID: (Cause.VALID,),
}
_STATUS_OF = {cause: status for status, causes in _CAUSES.items() for cause in causes}


@dataclass(frozen=True)
class Landing:
    """Owners are the obstacles' numbers for their meshes, and None stands for nothing."""

    path: Parabola
    time: float
    end: Array  # Of the flight. For a ball, its center.
    feet: Array  # Where the player would stand.
    normal: Array | None  # Of what is stood on. It faces the arriving arc.
    slope: float
    cause: Cause
    owner: int | None  # What was hit.
    anchor: int | None
    culprit: int | None  # What else a refusal is about.
    passed: int | None  # A wall that the engine went through.
    # A box around all that was looked at: changes outside it cannot alter the verdict.
    bounds: tuple[Array, Array]
    # For a miss, the height of the lowest geometry, which decides where it ends.
    lowest: float | None

    @property
    def status(self) -> Status:
        return _STATUS_OF[self.cause]


def land(
    path: Parabola,
    head: Array | None,
    obstacles: Obstacles,
    rules: Rules,
    anchors: Array = NO_ANCHORS,
) -> Landing:
    """Follow a flight to its end, and judge it. `head` must have a clear line to its start."""
    engine = engine_of(rules)
    looked_at = [path.start]
    floor = path.start[2] - player_floor.USUAL_HAND_HEIGHT
    if rules.minds_floor:
        aside = player_floor.FLOOR_SEARCH * (1 - UP)
        over = path.start if head is None else head
        looked_at += [np.append((over - aside)[:2], -np.inf), over + aside]
        below = _tracer_around(looked_at, obstacles, rules)
        floor = player_floor.height(below, path.start, head)

    launch, stops, world = _fly(path, floor, obstacles, rules, anchors)
    lift = 4 * rounding_at(launch.start)[0]
    if stops.face[0] >= 0 and stops.time[0] * rules.speed < lift:
        # A controller that lies on the floor is above it, not in it.
        path = replace(path, start=path.start + lift * UP)
        launch, stops, world = _fly(path, floor, obstacles, rules, anchors)
    lowest = None
    if stops.cause[0] == Cause.NO_HIT:
        lowest = obstacles.lowest()
        shown = engine.miss_time(launch, rules, min([lowest, *anchors[2]]))
        passed = stops.passed
        stops = Stops(launch, rules.gravity, shown)
        stops.passed = passed
    judge(stops, launch, world, engine)

    cause = Cause(stops.cause[0])
    feet = stops.feet[:, 0]
    face = int(stops.face[0])
    culprit = _or_none(stops.culprit)
    if cause in {Cause.VALID, Cause.BURIED}:  # The top of a solid may be at any height.
        looked_at.append(np.append(feet[:2], np.inf))
    if head is not None and (path.start != head).any():
        looked_at.append(head)
        between = _tracer_around([head, path.start], obstacles, rules)
        if (blocker := between.rays(head[:, None], path.start[:, None]).face[0]) >= 0:
            cause = Cause.HEAD_BLOCKED
            culprit = int(between.faces.owners[blocker])
    looked_at += [feet, *path.bounds(0, stops.time[0])]
    pad = _body_width(rules) + engine.look_around()
    return Landing(
        path=path,
        time=float(stops.time[0]),
        end=stops.end[:, 0],
        feet=feet,
        normal=stops.normal[:, 0] + 0.0 if stops.normal.any() else None,
        slope=float(stops.slope[0]),
        cause=cause,
        owner=int(world.solid.faces.owners[face]) if face >= 0 else None,
        anchor=_or_none(stops.anchor),
        culprit=culprit,
        passed=_or_none(stops.passed),
        bounds=(
            np.min(looked_at, axis=0) - pad,
            np.max(looked_at, axis=0) + pad + rules.player_height * UP,
        ),
        lowest=lowest,
    )


def _fly(
    path: Parabola, floor: float, obstacles: Obstacles, rules: Rules, anchors: Array
) -> tuple[Launches, Stops, World]:
    """Fly by the engine's procedure, in a world that holds all that the flight comes near."""
    engine = engine_of(rules)
    launch = Launches(path.start[:, None], path.velocity[:, None], np.array([floor]))
    solids = Solids(obstacles, path.start, rules.step_height)
    level = obstacles.bounds()
    bottom = min(level[0][2] if level else np.inf, path.start[2], *anchors[2])
    fall = path.time_to_fall(bottom - rules.radius - rules.player_height)
    whole = min(float(np.ravel(engine.duration(launch, rules))[0]), fall)
    covered = _FIRST_STRETCH / rules.speed
    while True:
        low, high = path.bounds(0, min(covered, whole))
        world = _corridor(path, low, high, obstacles, rules, solids, anchors)
        stops = engine.fly(launch, world)
        # A stop is final if nothing that was left unread could have come before it.
        is_stopped = stops.face[0] >= 0 or stops.culprit[0] >= 0
        is_early = stops.time[0] + engine.blind_time(rules) <= covered
        if covered >= whole or (is_stopped and is_early and stops.end[2, 0] >= low[2]):
            return launch, stops, world
        covered *= _GROWTH


def _corridor(
    path: Parabola,
    low: Array,
    high: Array,
    obstacles: Obstacles,
    rules: Rules,
    solids: Solids,
    anchors: Array,
) -> World:
    """Return what is along the part of a flight that is in a box, and all that is over that."""
    look_around = engine_of(rules).look_around()
    width = _body_width(rules) + (2 * rules.anchor_radius if anchors.size else 0)
    low = low - width - look_around
    high = np.append(high[:2] + width + look_around, np.inf)
    planes = boxes.sides(low, high)
    # Seen from above the flight is straight, so two upright planes hold it closely.
    if level_speed := math.hypot(*path.velocity[:2]):
        across = np.array([path.velocity[1], -path.velocity[0], 0]) / level_speed
        width += min(look_around, _FARTHEST_ASIDE)
        planes = np.vstack(
            [planes, *((*way, width - way @ path.start) for way in (across, -across))]
        )
    allowed = obstacles.allowed_in(low - (ALLOWED_DEPTH + allowed_lift(rules)) * UP, high)
    faces = obstacles.faces_within(planes)
    return World.of(rules, faces, solids, allowed, anchors, obstacles.keep_out, has_margin=False)


def _tracer_around(points: list[Array], obstacles: Obstacles, rules: Rules) -> FloorTracer:
    faces = obstacles.faces_in(np.min(points, axis=0) - 0.01, np.max(points, axis=0) + 0.01)
    return FloorTracer(faces, rules, has_margin=False)


def _body_width(rules: Rules) -> float:
    """Return how far from the arc the ball, the body or the footing can meet anything."""
    footing = rules.footing * (1 + math.tan(min(rules.max_slope, 1.4)))
    return rules.radius + max(rules.player_radius, footing) + 0.01


def _or_none(numbers: Array) -> int | None:
    return int(numbers[0]) if numbers[0] >= 0 else None
