"""Follows one thin arc to the first face that it meets.

The flight is taken in stretches. The level gives the triangles near each, and those are solved
against the true parabola. So nothing is too thin to be hit, as it would be between two rays.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Protocol

import numpy as np

from ..floor import solids
from ..floor.region import Region
from ..geometry import boxes
from ..geometry.arrays import Array
from ..geometry.constants import TIE, UP, rounding
from ..geometry.faces import Faces
from ..geometry.flights import Colliders
from .parabola import Parabola
from .rules import Rules

# Meters. A longer stretch gathers more triangles, and a shorter one searches the level more often.
_STRETCH_LENGTH = 8.0
_MOST_STRETCHES = 32


class Obstacles(solids.Level, Protocol):
    """What stands in an arc's way."""

    @property
    def keep_out(self) -> Sequence[Region]:
        """The volumes in which nobody lands."""

    def bounds(self) -> tuple[Array, Array] | None:
        """Return the low and high corner of a box around all of it, or None if there is nothing."""

    def lowest(self) -> float:
        """Return the height of its lowest part, which is infinite if there is nothing."""

    def faces_in(self, low: Array, high: Array) -> Faces:
        """Return at least the triangles that reach into a box."""

    def faces_within(self, planes: Array) -> Faces:
        """Return at least the triangles that are inside (K, 4) planes."""

    def allowed_in(self, low: Array, high: Array) -> Faces | None:
        """Do as `faces_in` for the allowed meshes, even hidden. Return None if there are none."""


@dataclass(frozen=True)
class Hit:
    """Where a flight meets a face."""

    time: float  # Seconds from the launch.
    normal: Array  # It faces the arriving arc.
    owner: int  # The number of the placed mesh.
    number: int  # Of the face, in its owner's mesh.


def first_hit(path: Parabola, duration: float, obstacles: Obstacles, rules: Rules) -> Hit | None:
    """Return the first face that a flight meets within `duration` seconds, if there is one."""
    first, last = _time_among_obstacles(path, duration, obstacles, rules)
    if first >= last:
        return None
    span = math.dist(*path.bounds(first, last))
    count = min(int(span / (_STRETCH_LENGTH * rules.meter)) + 1, _MOST_STRETCHES)
    for begin, end in pairwise(np.linspace(first, last, count + 1).tolist()):
        slack = rounding(np.array(path.bounds(begin, end)), rules.meter)
        faces = obstacles.faces_within(_sleeve(path, begin, end, 2 * slack + TIE * rules.meter))
        hit = _solve(path, faces, slack, rules)
        # A later hit may yet be beaten by a face of a later stretch.
        if hit and hit.time <= end:
            return hit
    return None


def _time_among_obstacles(
    path: Parabola, duration: float, obstacles: Obstacles, rules: Rules
) -> tuple[float, float]:
    """Return the seconds at which the flight enters and leaves the box around the level."""
    bounds = obstacles.bounds()
    if bounds is None:
        return 0.0, 0.0
    pad = 0.01 * rules.meter
    low = bounds[0] - pad
    high = bounds[1] + pad
    first = 0.0
    last = min(duration, path.time_to_fall(min(low[2], path.start[2] - pad)))
    # Along these axes the flight is straight.
    for axis in range(2 if path.gravity else 3):
        speed = float(path.velocity[axis])
        if speed:
            enter, leave = sorted((end[axis] - path.start[axis]) / speed for end in (low, high))
            first = max(first, enter)
            last = min(last, leave)
    return first, last


def _sleeve(path: Parabola, begin: float, end: float, pad: float) -> Array:
    """Return (K, 4) planes that closely hold a stretch of the flight, with `pad` to spare."""
    low, high = path.bounds(begin, end)
    box = boxes.sides(low - pad, high + pad)
    level_speed = math.hypot(*path.velocity[:2])
    if not level_speed:
        return box
    # The flight stays in one upright plane, between its chord and that chord raised by the sag.
    start = path.at(begin)
    across = np.array([path.velocity[1], -path.velocity[0], 0]) / level_speed
    upward = np.cross(across, path.velocity_at((begin + end) / 2))
    upward /= np.linalg.norm(upward)
    top = start + path.gravity * (end - begin) ** 2 / 8 * UP
    normals = np.array([across, -across, upward, -upward])
    offsets = pad - (normals * [start, start, start, top]).sum(axis=1)
    return np.vstack([box, np.column_stack([normals, offsets])])


def _solve(path: Parabola, faces: Faces, slack: float, rules: Rules) -> Hit | None:
    """Return the first hit among these faces, each taken to be `slack` larger all round."""
    if not len(faces):
        return None
    # Faces through the very start count too, or an arc from floor level would fall through.
    after = -slack / math.hypot(*path.velocity)
    colliders = Colliders(faces, slack, one_sided=rules.back_faces == "PASS")
    times = colliders.hit_times(
        None, path.start[:, None], path.velocity[:, None], path.gravity, after
    )
    time = float(times.min())
    if time == math.inf:
        return None
    # Faces that are met together are one surface, such as a floor and its decal.
    arriving = path.velocity_at(time)
    tie = TIE * rules.meter
    tied = np.flatnonzero(times <= time + tie / max(math.hypot(*arriving), tie))
    is_front = arriving @ faces.normals[:, tied] <= 0
    normals = faces.normals[:, tied] * np.where(is_front, 1, -1)
    # The best of them to land on counts. The last key weighs most, and the normals settle a draw.
    keys = (
        *normals,
        faces.roles[tied],
        is_front | (rules.back_faces == "SOLID"),
        rules.can_stand(normals[2]),
    )
    best = np.lexsort(keys)[-1]
    face = tied[best]
    return Hit(
        time=max(float(times[face]), 0.0),
        normal=normals[:, best] + 0.0,
        owner=int(faces.owners[face]),
        number=int(faces.numbers[face]),
    )
