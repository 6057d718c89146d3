"""The verdict on one teleport."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from ..geometry.arrays import Array
from ..geometry.faces import Faces
from . import solids
from .collision import PlayerBody
from .parabola import UP, Parabola
from .rules import Rules
from .tracer import Hit, Obstacles, Tracer

_MISS_DEPTH = 0.1  # Meters below the lowest geometry.
_USUAL_HAND_HEIGHT = 1.5  # Meters, for a hand with no floor under it.


class Status(StrEnum):
    """The first that applies."""

    BLOCKED = "BLOCKED"
    NO_HIT = "NO_HIT"
    TOO_STEEP = "TOO_STEEP"
    NOT_ALLOWED = "NOT_ALLOWED"
    NO_ROOM = "NO_ROOM"
    VALID = "VALID"


@dataclass(frozen=True)
class Landing:
    path: Parabola
    time: float
    hit: Hit | None
    status: Status
    # What came between head and hand, or touched the body, or is all around it.
    culprit: int | None
    is_buried: bool
    rays: Array
    # A box around all that was looked at: changes outside it cannot alter the verdict.
    bounds: tuple[Array, Array]
    # For a miss, the height of the lowest geometry, which decides where it ends.
    lowest: float | None

    @property
    def end(self) -> Array:
        return self.path.at(self.time)

    @property
    def slope(self) -> float:
        return math.acos(min(max(self.hit.normal[2], -1), 1)) if self.hit else 0.0


def land(path: Parabola, head: Array | None, obstacles: Obstacles, rules: Rules) -> Landing:
    """Follow a flight to its end, and judge it. `head` must have a clear line to its start."""
    tracer = Tracer(obstacles, rules)
    seen = [path.start]
    hand_height = _USUAL_HAND_HEIGHT * rules.meter
    if rules.time_limit != "FIXED":
        floor = tracer.first_hit(Parabola(path.start, -UP, 0), math.inf)
        hand_height = floor.time if floor else hand_height
        seen.append(np.append(path.start[:2], path.start[2] - hand_height if floor else -np.inf))
    duration = float(rules.flight_time(path.velocity[2], hand_height))

    hit = tracer.first_hit(path, duration)
    lift = 4 * rules.rounding(path.start)
    if hit and hit.time * rules.speed < lift:
        # A controller that lies on the floor is above it, not in it.
        path = replace(path, start=path.start + lift * UP)
        hit = tracer.first_hit(path, duration)
    if hit:
        time, lowest = hit.time, None
    else:
        lowest = obstacles.lowest()
        bottom = min(lowest, path.start[2]) - _MISS_DEPTH * rules.meter
        time = min(duration, path.time_to_fall(bottom))
    seen += path.bounds(0, time)

    status, culprit, is_buried = Status.VALID, None, False
    if head is not None and (path.start != head).any():
        seen.append(head)
        if between := tracer.first_hit(Parabola(head, path.start - head, 0), 1.0):
            status, culprit = Status.BLOCKED, between.owner
    if status is Status.VALID:
        status = _judge_surface(path, hit, rules)
    if status is Status.VALID and hit:
        feet = path.at(time)[:, None]
        body = PlayerBody.of(rules, lift=2 * rules.rounding(feet))
        low, high = (corner[:, 0] for corner in body.bounds(feet))
        high[2] = np.inf  # What is overhead tells whether the body is inside a solid.
        seen += [low, high]
        if len(near := obstacles.faces_in(low, high)):
            touching = body.touches(near.corners, feet, hit.normal[:, None])
            is_buried = not touching.any()
            culprit = (
                _solid_around(feet, near, obstacles, rules)
                if is_buried
                else int(near.owners[touching].min())
            )
        if culprit is not None:
            status = Status.NO_ROOM
    rays = np.concatenate([np.empty((0, 2, 3)), *tracer.rays])
    pad = 0.01 * rules.meter
    bounds = np.min(seen, axis=0) - pad, np.max(seen, axis=0) + pad
    return Landing(
        path, time, hit, status, culprit, is_buried and culprit is not None, rays, bounds, lowest
    )


def _judge_surface(path: Parabola, hit: Hit | None, rules: Rules) -> Status:
    if hit is None:
        return Status.NO_HIT
    if not rules.can_stand(hit.normal[2]):
        return Status.TOO_STEEP
    if not hit.allowed or not rules.can_aim(path.velocity[2]):
        return Status.NOT_ALLOWED
    return Status.VALID


def _solid_around(feet: Array, near: Faces, obstacles: Obstacles, rules: Rules) -> int | None:
    center = solids.centers(feet, rules)
    overhead = near.take(np.flatnonzero(near.corners[:, 2].max(axis=0) > center[2]))
    around = solids.enclosing(center, np.zeros(len(overhead), np.intp), overhead, obstacles)
    for _, owner, shell in around.tolist():
        if not solids.is_room(owner, shell, feet[:, 0], obstacles, rules):
            return int(owner)
    return None
