"""One teleport, from the hand to its verdict."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from ..floor import solids
from ..floor.floor_tracer import FloorTracer
from ..geometry import boxes
from ..geometry.arrays import Array, end_to_end
from ..geometry.batch_tracer import Hits
from ..geometry.constants import UP, rounding
from ..geometry.faces import Faces
from . import player_floor
from .engines import ENGINES, Engine
from .parabola import Parabola
from .rules import Rules
from .stops import ALLOWED_DEPTH, Cause, Launches, Stops, World, allowed_lift
from .tracer import Obstacles, first_hit
from .verdict import judge

NO_ANCHORS = np.empty((3, 0))

_MISS_DEPTH = 0.1  # Meters below the lowest geometry.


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
    engine = ENGINES[rules.tracing]
    seen = [path.start]
    floor = path.start[2] - player_floor.USUAL_HAND_HEIGHT * rules.meter
    if rules.minds_floor:
        floor, looked_at = _player_floor(path.start, obstacles, rules)
        seen += looked_at
    launch = Launches(path.start[:, None], path.velocity[:, None], np.array([floor]))
    duration = float(np.ravel(engine.duration(launch, rules))[0])

    is_thin = rules.tracing == "EXACT" and not rules.radius
    if is_thin:
        path, stops, world = _fly_thin(path, duration, launch, obstacles, rules, anchors)
    else:
        planes, bounds = _corridor(path, duration, obstacles, rules, engine)
        world = _world(obstacles.faces_within(planes), bounds, obstacles, rules, anchors)
        stops = engine.fly(launch, world)
    lowest = None
    if stops.cause[0] == Cause.NO_HIT and rules.tracing == "EXACT":
        lowest = obstacles.lowest()
        bottom = min(lowest, path.start[2], *anchors[2]) - _MISS_DEPTH * rules.meter - rules.radius
        stops = Stops(launch, rules.gravity, np.asarray(min(duration, path.time_to_fall(bottom))))
    if anchors.size:  # The body at an anchor is tested too.
        faces = _joined(world.solid.faces, path, stops, anchors, obstacles, rules)
        world = replace(world, solid=FloorTracer(faces, rules, has_margin=False))
    judge(stops, launch, world, engine)

    cause = Cause(stops.cause[0])
    feet = stops.feet[:, 0]
    face = int(stops.face[0])
    culprit = _or_none(stops.culprit)
    if cause is Cause.VALID and engine.tests_body:
        seen.append(np.append(feet[:2], np.inf))
        column = world.solid.faces if is_thin and face >= 0 else None
        culprit = solid_around(feet, obstacles, rules, column)
        if culprit is not None:
            cause = Cause.BURIED
    if head is not None and (path.start != head).any():
        seen.append(head)
        between = first_hit(Parabola(head, path.start - head, 0), 1.0, obstacles, rules)
        if between:
            cause = Cause.HEAD_BLOCKED
            culprit = between.owner
    seen += [feet, *path.bounds(0, stops.time[0])]
    pad = _aside(rules, engine)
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
        bounds=(np.min(seen, axis=0) - pad, np.max(seen, axis=0) + pad + rules.player_height * UP),
        lowest=lowest,
    )


def _player_floor(hand: Array, obstacles: Obstacles, rules: Rules) -> tuple[float, list[Array]]:
    """Return the height at which the player stands, and points around all that this depends on."""
    under = first_hit(Parabola(hand, -UP, 0), math.inf, obstacles, rules)
    drop = under.time if under else math.inf
    looked_at = [np.append(hand[:2], hand[2] - drop)]
    if drop <= player_floor.HIGHEST_HAND * rules.meter:
        return hand[2] - drop, looked_at
    aside = player_floor.ARMS_LENGTH * rules.meter * (1 - UP)
    box = [hand - aside - player_floor.HIGHEST_HAND * rules.meter * UP, hand + aside]
    tracer = FloorTracer(obstacles.faces_in(*box), rules, has_margin=False)
    floors = player_floor.floors_by(tracer, hand[:, None], np.array([drop]))
    return float(floors[0]), looked_at + box


def _fly_thin(
    path: Parabola,
    duration: float,
    launch: Launches,
    obstacles: Obstacles,
    rules: Rules,
    anchors: Array,
) -> tuple[Parabola, Stops, World]:
    """Fly a thin, exact arc. Its world is only the faces around the hit, which is quicker."""
    hit = first_hit(path, duration, obstacles, rules)
    lift = 4 * rounding(path.start, rules.meter)
    if hit and hit.time * rules.speed < lift:
        # A controller that lies on the floor is above it, not in it.
        path = replace(path, start=path.start + lift * UP)
        hit = first_hit(path, duration, obstacles, rules)
    stops = Stops(launch, rules.gravity, np.asarray(duration))
    if hit is None:
        nothing = Faces.loose(np.empty((0, 3, 3)))
        return (
            path,
            stops,
            World.of(rules, nothing, None, anchors, obstacles.keep_out, has_margin=False),
        )
    end = path.at(hit.time)
    pad = _aside(rules, ENGINES["EXACT"])
    low = end - pad
    high = np.append(end[:2] + pad, np.inf)
    faces = obstacles.faces_in(low, high)
    world = _world(faces, (low, end + pad), obstacles, rules, anchors)
    face = np.flatnonzero((faces.owners == hit.owner) & (faces.numbers == hit.number))
    time = np.array([hit.time])
    stops.land(np.zeros(1, int), time, end[:, None], Hits(time, face, hit.normal[:, None]), 0)
    return path, stops, world


def _aside(rules: Rules, engine: Engine) -> float:
    """Return how far from the arc anything can matter."""
    footing = rules.footing * (1 + math.tan(min(rules.max_slope, 1.4)))
    return rules.radius + max(rules.player_radius, footing) + (engine.aside + 0.01) * rules.meter


def _corridor(
    path: Parabola, duration: float, obstacles: Obstacles, rules: Rules, engine: Engine
) -> tuple[Array, tuple[Array, Array]]:
    """Return the planes around all that a flight may meet, and the box around those."""
    level = obstacles.bounds()
    bottom = (
        min(level[0][2] if level else np.inf, path.start[2]) - rules.radius - rules.player_height
    )
    low, high = path.bounds(0, min(duration, path.time_to_fall(bottom)))
    pad = _aside(rules, engine)
    low = low - pad
    high = high + pad + rules.player_height * UP
    planes = boxes.sides(low, high)
    level_speed = math.hypot(*path.velocity[:2])
    if level_speed:
        across = np.array([path.velocity[1], -path.velocity[0], 0]) / level_speed
        width = pad - max(engine.aside - 0.75, 0) * rules.meter  # Engines look mostly up and down.
        planes = np.vstack(
            [planes, *((*side, width - side @ path.start) for side in (across, -across))]
        )
    return planes, (low, high)


def _world(
    faces: Faces, bounds: tuple[Array, Array], obstacles: Obstacles, rules: Rules, anchors: Array
) -> World:
    depth = ALLOWED_DEPTH * rules.meter + allowed_lift(rules)
    allowed = obstacles.allowed_in(bounds[0] - depth * UP, bounds[1] + depth * UP)
    return World.of(rules, faces, allowed, anchors, obstacles.keep_out, has_margin=False)


def _joined(
    faces: Faces, path: Parabola, stops: Stops, anchors: Array, obstacles: Obstacles, rules: Rules
) -> Faces:
    """Return the faces, and after them those around the anchors that the flight may come near."""
    low, high = path.bounds(0, stops.time[0])
    pad = rules.anchor_radius + rules.meter
    near = anchors[:, ((low - pad <= anchors.T) & (high + pad >= anchors.T)).all(axis=1)]
    reach = np.array([rules.player_radius, rules.player_radius, rules.player_height])
    return end_to_end(
        [faces, *(obstacles.faces_in(point - reach, point + reach) for point in near.T)]
    )


def solid_around(
    feet: Array, obstacles: Obstacles, rules: Rules, column: Faces | None = None
) -> int | None:
    """Return the owner of a solid that the player would stand in, if there is one.

    `column` has all faces over the feet, if they have been read already.
    """
    center = solids.centers(feet[:, None], rules)
    pad = 1e-3 * rules.meter
    near = (
        obstacles.faces_in(feet - pad, np.append(feet[:2] + pad, np.inf))
        if column is None
        else column
    )
    overhead = near.take(np.flatnonzero(near.corners[:, 2].max(axis=0) > center[2]))
    for _, owner, shell in solids.enclosing(
        center, np.zeros(len(overhead), np.intp), overhead, obstacles
    ).tolist():
        if not solids.is_room(owner, shell, feet, obstacles, rules):
            return int(owner)
    return None


def _or_none(numbers: Array) -> int | None:
    return int(numbers[0]) if numbers[0] >= 0 else None
