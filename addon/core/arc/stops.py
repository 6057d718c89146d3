"""Where flights stop, and the verdict on each: for one arc or for thousands, by any engine."""

from dataclasses import dataclass
from enum import IntEnum, auto
from typing import TYPE_CHECKING

import numpy as np

from ..geometry.arrays import Array, least_of_each
from ..geometry.faces import BLOCK, FLOOR
from . import footing
from .batch_tracer import BatchTracer, Hits
from .parabola import UP, points_at, velocities_at
from .sweep import touch_times

if TYPE_CHECKING:
    from .engines import Engine

# Meters that an allowed mesh may lie under the floor. Above it, a step's height is the limit.
ALLOWED_DEPTH = 0.1


class Cause(IntEnum):
    """Why a teleport is refused, or that it is not."""

    VALID = 0
    HEAD_BLOCKED = auto()
    BALL_BLOCKED = auto()
    NO_HIT = auto()
    GAVE_UP = auto()
    NO_FLOOR = auto()
    NO_NAVMESH = auto()
    RISING = auto()
    STEEP = auto()
    NARROW = auto()
    AIM = auto()
    BACK_FACE = auto()
    BLOCKER = auto()
    UNLISTED = auto()
    TOO_HIGH = auto()
    TOO_LOW = auto()
    NO_ROOM = auto()
    BURIED = auto()


@dataclass(frozen=True)
class Launches:
    start: Array  # (3, N)
    velocity: Array  # (3, N)
    floor: Array  # The height at which the player stands.

    def take(self, which: Array) -> "Launches":
        return Launches(self.start[:, which], self.velocity[:, which], self.floor[which])


@dataclass(frozen=True)
class World:
    """All that a teleport can meet."""

    solid: BatchTracer
    allowed: BatchTracer | None  # The allowed meshes, hidden or not.
    anchors: Array  # (3, K)
    # False to skip an engine's costly search around a hit that is no landing itself.
    search_around: bool = True

    def permits(self, feet: Array, face: Array) -> Array:
        """Whether points on these faces may be landed on."""
        roles = self.solid.faces.roles[face]
        permitted: Array = roles == FLOOR
        if self.allowed and len(unsure := np.flatnonzero(~permitted & (roles != BLOCK))):
            depth = ALLOWED_DEPTH * self.solid.rules.meter
            below = feet[:, unsure] - depth * UP[:, None]
            point, _, _ = self.allowed.above(
                below, 0, depth + max(depth, self.solid.rules.step_height)
            )
            permitted[unsure[point]] = True
        return permitted


class Stops:
    """How N flights end. Each starts as a miss, at the end of its time."""

    def __init__(self, launches: Launches, gravity: float, duration: Array) -> None:
        count = len(launches.floor)
        self.time = np.broadcast_to(duration, count).astype(float)
        self.end = points_at(launches.start, launches.velocity, gravity, self.time)
        self.feet = self.end.copy()  # Where the player would stand.
        self.normal = np.zeros((3, count))  # Of the surface there.
        self.slope = np.zeros(count)
        self.cause = np.full(count, Cause.NO_HIT)
        self.face, self.anchor = np.full((2, count), -1)  # What it stops on, if either.
        self.culprit = np.full(count, -1)  # The owner that a refusal is about, if not that face's.
        self.passed = np.full(count, -1)  # The owner of a wall that the engine went through.

    def land(self, which: Array, time: Array, end: Array, hits: Hits, radius: float) -> None:
        """These flights stop on faces, with a ball of this radius centered on `end`."""
        self.time[which], self.end[:, which], self.face[which] = time, end, hits.face
        self.normal[:, which], self.feet[:, which] = hits.normal, end - radius * hits.normal
        self.cause[which] = np.where((time == 0) & (radius > 0), Cause.BALL_BLOCKED, Cause.VALID)

    def refuse(self, which: Array, cause: Cause) -> None:
        """Unless they are refused already."""
        self.cause[which] = np.where(self.cause[which] == Cause.VALID, cause, self.cause[which])

    @property
    def valid(self) -> Array:
        return np.flatnonzero(self.cause == Cause.VALID)


def judge(stops: Stops, launches: Launches, world: World, engine: "Engine") -> None:
    """Apply the game's rules to flights that the engine's own procedure lets land."""
    solid, rules = world.solid, world.solid.rules
    _snap(stops, launches, world, engine)
    stops.slope = np.arccos(stops.normal[2].clip(-1, 1)) * stops.normal.any(axis=0)
    on_face = np.flatnonzero((stops.cause == Cause.VALID) & (stops.face >= 0))
    is_steep = ~engine.accepts(stops.normal[2], rules)
    if rules.footing and len(upward := on_face[stops.normal[2, on_face] > 1e-3]):
        slopes = footing.slopes(solid, stops.feet[:, upward])
        level = engine.accepts(np.cos(slopes), rules)
        stops.refuse(upward[np.isnan(slopes) & ~is_steep[upward]], Cause.NARROW)
        stops.slope[upward] = np.where(
            np.isnan(slopes) | (is_steep[upward] & ~level), stops.slope[upward], slopes
        )
        stops.normal[:, upward[level & is_steep[upward]]] = UP[:, None]
        is_steep[upward] = ~level
    stops.refuse(on_face[is_steep[on_face]], Cause.STEEP)
    stops.refuse(np.flatnonzero(~rules.can_aim(launches.velocity[2])), Cause.AIM)

    face = stops.face[on_face]
    if rules.back_faces != "SOLID":
        stops.refuse(
            on_face[solid.faces.normals[2, face] * stops.normal[2, on_face] < 0], Cause.BACK_FACE
        )
    stops.refuse(on_face[solid.faces.roles[face] == BLOCK], Cause.BLOCKER)
    stops.refuse(on_face[~world.permits(stops.feet[:, on_face], face)], Cause.UNLISTED)
    rise = stops.feet[2] - launches.floor
    stops.refuse(np.flatnonzero(~rules.can_climb(rise) & (rise > 0)), Cause.TOO_HIGH)
    stops.refuse(np.flatnonzero(~rules.can_climb(rise)), Cause.TOO_LOW)
    if engine.tests_body and len(standing := stops.valid):
        stops.culprit[standing] = solid.touched(stops.feet[:, standing], stops.normal[:, standing])
        stops.refuse(standing[stops.culprit[standing] >= 0], Cause.NO_ROOM)


def _snap(stops: Stops, launches: Launches, world: World, engine: "Engine") -> None:
    """A flight that comes near an anchor before it stops lands there."""
    if not world.anchors.size:
        return
    rules = world.solid.rules
    centers = world.anchors + engine.anchor_lift * rules.meter * UP[:, None]
    distances = np.linalg.norm(launches.start[:, :, None] - centers[:, None], axis=0)
    # The hand may be at an anchor itself, which must not hold every arc.
    farthest = np.linalg.norm(velocities_at(launches.velocity, rules.gravity, stops.time), axis=0)
    within = np.maximum(farthest, rules.speed) * stops.time + rules.anchor_radius
    flight, anchor = np.nonzero((distances > rules.anchor_radius) & (distances <= within[:, None]))
    start, velocity = launches.start[:, flight], launches.velocity[:, flight]
    times = touch_times(
        lambda pairs, points: points - centers[:, anchor[pairs]],
        start,
        velocity,
        rules.gravity,
        rules.anchor_radius,
        np.zeros(len(flight)),
        stops.time[flight],
    )
    first = least_of_each(flight, times)
    first = first[np.isfinite(times[first])]
    which = flight[first]
    stops.time[which], stops.anchor[which], stops.face[which] = times[first], anchor[first], -1
    stops.end[:, which] = points_at(
        start[:, first], velocity[:, first], rules.gravity, times[first]
    )
    stops.feet[:, which], stops.normal[:, which] = world.anchors[:, anchor[first]], UP[:, None]
    stops.cause[which], stops.culprit[which] = Cause.VALID, -1
