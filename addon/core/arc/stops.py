"""Where flights start and stop, and what they can meet: one arc or thousands, by any engine."""

from dataclasses import dataclass
from enum import IntEnum, auto

import numpy as np

from ..floor.floor_tracer import FloorTracer
from ..geometry.arrays import Array
from ..geometry.batch_tracer import BatchTracer, Hits
from ..geometry.constants import UP
from ..geometry.faces import BLOCK, FLOOR, Faces
from ..geometry.flights import points_at
from .rules import Rules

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

    rules: Rules
    solid: FloorTracer
    allowed: BatchTracer | None  # The allowed meshes, hidden or not.
    anchors: Array  # (3, K)
    # False to skip an engine's costly search around a hit that is no landing itself.
    search_around: bool = True

    @classmethod
    def of(
        cls, rules: Rules, faces: Faces, allowed: Faces | None, anchors: Array, *, has_margin: bool
    ) -> "World":
        """`has_margin` is for the solid faces, as in `BatchTracer`."""
        solid = FloorTracer(faces, rules, has_margin=has_margin)
        if allowed is None:
            return cls(rules, solid, None, anchors)
        return cls(rules, solid, BatchTracer(allowed, rules.meter, has_margin=False), anchors)

    def permits(self, feet: Array, face: Array) -> Array:
        """Return whether points on these faces may be landed on."""
        roles = self.solid.faces.roles[face]
        permitted: Array = roles == FLOOR
        if self.allowed and len(unsure := np.flatnonzero(~permitted & (roles != BLOCK))):
            depth = ALLOWED_DEPTH * self.rules.meter
            below = feet[:, unsure] - depth * UP[:, None]
            point, _, _ = self.allowed.above(below, 0, depth + max(depth, self.rules.step_height))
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
        self.time[which] = time
        self.end[:, which] = end
        self.face[which] = hits.face
        self.normal[:, which] = hits.normal
        self.feet[:, which] = end - radius * hits.normal
        self.cause[which] = np.where((time == 0) & (radius > 0), Cause.BALL_BLOCKED, Cause.VALID)

    def refuse(self, which: Array, cause: Cause) -> None:
        """Unless they are refused already."""
        self.cause[which] = np.where(self.cause[which] == Cause.VALID, cause, self.cause[which])

    @property
    def valid(self) -> Array:
        return np.flatnonzero(self.cause == Cause.VALID)
