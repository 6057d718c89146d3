"""Where flights start and stop, and what they can meet: one arc or thousands, by any engine."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import Protocol

import numpy as np

from ..floor.floor_tracer import FloorTracer
from ..floor.region import Region
from ..floor.rules import FloorRules
from ..floor.solids import Level, Solids
from ..geometry.arrays import Array
from ..geometry.batch_tracer import BatchTracer, Hits
from ..geometry.constants import DECAL, UP
from ..geometry.faces import BLOCK, FLOOR, Faces
from ..geometry.flights import points_at
from .rules import Rules

ALLOWED_DEPTH = 0.1  # Meters that an allowed mesh may lie under its floor.
_NAVMESH_LIFT = 0.6  # Meters that it may float over it. Godot bakes them 0.5 m up.


def allowed_lift(rules: FloorRules) -> float:
    """Return how far over a floor an allowed mesh may be."""
    return max(rules.step_height, _NAVMESH_LIFT)


# Says something of each of (3, N) points.
PointTest = Callable[[Array], Array]


def everywhere(points: Array) -> Array:
    return np.ones(points.shape[1], bool)


def nowhere(points: Array) -> Array:
    return np.zeros(points.shape[1], bool)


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
    KEPT_OUT = auto()
    UNLISTED = auto()
    TOO_HIGH = auto()
    TOO_LOW = auto()
    NO_ROOM = auto()
    BURIED = auto()
    NOT_JUDGED = auto()  # Only in a playtest.


@dataclass(frozen=True)
class Launches:
    start: Array  # (3, N)
    velocity: Array  # (3, N)
    floor: Array  # The height at which the player stands.

    def take(self, which: Array) -> "Launches":
        return Launches(self.start[:, which], self.velocity[:, which], self.floor[which])


class Obstacles(Level, Protocol):
    """What stands in an arc's way, as the scene gives it."""

    @property
    def keep_out(self) -> Sequence[Region]:
        """The volumes in which nobody lands."""

    def bounds(self) -> tuple[Array, Array] | None:
        """Return the low and high corner of a box around all of it, or None if there is nothing."""

    def lowest(self) -> float:
        """Return the height of its lowest part, which is infinite if there is nothing."""

    def faces_within(self, planes: Array) -> Faces:
        """Return at least the triangles that are inside (K, 4) planes."""

    def allowed_in(self, low: Array, high: Array) -> Faces | None:
        """Do as `faces_in` for the allowed meshes, even hidden. Return None if there are none."""


@dataclass(frozen=True)
class World:
    """All that a teleport can meet."""

    rules: Rules
    solid: FloorTracer
    solids: Solids
    allowed: BatchTracer | None  # The allowed meshes, hidden or not.
    anchors: Array  # (3, K)
    keep_out: Sequence[Region] = ()  # Where nobody lands. Flights pass through.
    # Picks the hits that are worth an engine's costly search for a landing around them.
    search_around: PointTest = everywhere

    @classmethod
    def of(
        cls,
        rules: Rules,
        faces: Faces,
        solids: Solids,
        allowed: Faces | None,
        anchors: Array,
        keep_out: Sequence[Region],
        *,
        has_margin: bool,
    ) -> "World":
        """`has_margin` is for the solid faces, as in `BatchTracer`."""
        solid = FloorTracer(faces, rules, has_margin=has_margin)
        listed = None if allowed is None else BatchTracer(allowed, has_margin=False)
        return cls(rules, solid, solids, listed, anchors, keep_out)

    def permits(self, feet: Array, face: Array) -> Array:
        """Return whether points on these faces may be landed on."""
        rules = self.rules
        roles = self.solid.faces.roles[face]
        permitted: Array = roles == FLOOR
        unsure = np.flatnonzero(~permitted & (roles != BLOCK))
        if not self.allowed or not len(unsure):
            return permitted
        depth = ALLOWED_DEPTH
        below = feet[:, unsure] - depth * UP[:, None]
        point, _, distance = self.allowed.above(below, 0, depth + allowed_lift(rules))
        # Higher than a step, it is this floor's only if it does not belong to one in between.
        is_high = distance > depth + max(depth, rules.step_height)
        if is_high.any():
            covered, _, _ = self.solid.above(feet[:, unsure], depth, allowed_lift(rules) + depth)
            point = point[~(is_high & np.isin(point, covered))]
        permitted[unsure[point]] = True
        return permitted

    def keeps_out(self, feet: Array) -> Array:
        """Return whether players would stand in a volume. One may float a step over its floor."""
        inside = np.zeros(feet.shape[1], bool)
        for volume in self.keep_out:
            for lift in (DECAL, self.rules.step_height):
                inside |= volume.contains(feet + lift * UP[:, None])
        return inside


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

    def land(self, flights: Array, time: Array, end: Array, hits: Hits, radius: float) -> None:
        """These flights stop on faces, with a ball of this radius centered on `end`."""
        self.time[flights] = time
        self.end[:, flights] = end
        self.face[flights] = hits.face
        self.normal[:, flights] = hits.normal
        self.feet[:, flights] = end - radius * hits.normal
        self.cause[flights] = np.where((time == 0) & (radius > 0), Cause.BALL_BLOCKED, Cause.VALID)

    @classmethod
    def on_faces(cls, feet: Array, normals: Array, faces: Array) -> "Stops":
        """Return the stops of flights that have come down on these points of faces."""
        count = len(faces)
        time = np.ones(count)
        stops = cls(Launches(feet, np.zeros_like(feet), feet[2]), 0, time)
        stops.land(np.arange(count), time, feet, Hits(time, faces, normals), 0)
        return stops

    def refuse(self, flights: Array, cause: Cause) -> None:
        """Unless they are refused already."""
        self.cause[flights] = np.where(
            self.cause[flights] == Cause.VALID, cause, self.cause[flights]
        )

    @property
    def valid(self) -> Array:
        return np.flatnonzero(self.cause == Cause.VALID)
