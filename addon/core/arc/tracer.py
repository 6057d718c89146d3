"""Follows one arc to the first face that it meets.

Rays find where the arc comes near something. The triangles there are then solved against the true
parabola, so the hit does not depend on the chords, nor on which ray caster was used.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..geometry.arrays import Array
from ..geometry.faces import Faces
from . import solids
from .batch_tracer import TIE
from .collision import Colliders
from .parabola import UP, Parabola
from .rules import Rules

MAX_SAG = 0.005  # Meters between a chord and the curve.
_CHORD_LENGTH = 2.0  # Meters. Short chords keep the triangles near a hit few.

# Origin, unit direction and length give the distance to the nearest hit, if there is one.
RayCaster = Callable[[Sequence[float], Sequence[float], float], float | None]


class Obstacles(solids.Level, Protocol):
    """What stands in an arc's way."""

    def bounds(self) -> tuple[Array, Array] | None:
        """A box around all of it. None if there is nothing."""

    def lowest(self) -> float:
        """The height of its lowest part. Infinite if there is nothing."""

    def ray_caster(self, low: Array, high: Array) -> RayCaster:
        """A caster for rays inside a box. It may also hit things that arcs pass through."""

    def faces_in(self, low: Array, high: Array) -> Faces:
        """At least the triangles that reach into a box."""

    def faces_within(self, planes: Array) -> Faces:
        """At least the triangles that are inside (K, 4) planes."""

    def allowed_in(self, low: Array, high: Array) -> Faces | None:
        """The same as `faces_in` for the allowed meshes, even hidden. None if there are none."""


@dataclass(frozen=True)
class Hit:
    time: float
    normal: Array  # Faces the arriving arc.
    owner: int
    number: int  # Of the face, in its owner's mesh.


class Tracer:
    """Traces flights through obstacles, and keeps the rays that it cast, as pairs of points."""

    def __init__(self, obstacles: Obstacles, rules: Rules) -> None:
        self._obstacles = obstacles
        self._rules = rules
        self.rays: list[Array] = []

    def first_hit(self, path: Parabola, duration: float) -> Hit | None:
        first, last = self._time_among_obstacles(path, duration)
        if first >= last:
            return None
        meter = self._rules.meter
        low, high = path.bounds(first, last)
        by_sag = (last - first) * math.sqrt(path.gravity / (8 * MAX_SAG * meter))
        by_length = min(math.dist(low, high) / (_CHORD_LENGTH * meter), 64)
        count = max(1, math.ceil(max(by_sag, by_length)))
        times = np.array([first + (last - first) * n / count for n in range(count)] + [last])
        sag = path.gravity * (times[1] - times[0]) ** 2 / 8
        slack = 2e-4 * meter + 4 * self._rules.rounding(np.array([low, high]))
        starts, ends = _bracket(path.at(times), sag, slack)
        lengths = np.sqrt(np.square(ends - starts).sum(axis=2))
        directions = (ends - starts) / lengths[:, :, None]
        reach = sag + 8 * slack
        cast = self._obstacles.ray_caster(low - reach, high + reach)
        rays = zip(starts.tolist(), directions.tolist(), lengths.tolist(), strict=True)
        hit, solved = None, 0
        for chord, pair in enumerate(rays):
            if chord + 1 < solved or all(cast(*ray) is None for ray in zip(*pair, strict=True)):
                continue
            # A face that the arc grazes can cross the rays one chord before or after the arc.
            begin, solved = max(chord - 1, solved), min(chord + 2, count)
            if begin < solved and (hit := self._solve(path, times[begin], times[solved])):
                break
        self.rays.append(np.stack([starts, ends], axis=2)[: chord + 1].reshape(-1, 2, 3))
        return hit

    def _time_among_obstacles(self, path: Parabola, duration: float) -> tuple[float, float]:
        if (bounds := self._obstacles.bounds()) is None:
            return 0.0, 0.0
        pad = 0.01 * self._rules.meter
        low, high = bounds[0] - pad, bounds[1] + pad
        first, last = 0.0, min(duration, path.time_to_fall(min(low[2], path.start[2] - pad)))
        for axis in range(2 if path.gravity else 3):
            if speed := float(path.velocity[axis]):
                enter, leave = sorted((end[axis] - path.start[axis]) / speed for end in (low, high))
                first, last = max(first, enter), min(last, leave)
        return first, last

    def _solve(self, path: Parabola, first: float, last: float) -> Hit | None:
        """The exact first hit among the faces near this stretch of the flight, in seconds."""
        low, high = path.bounds(first, last)
        slack, tie = self._rules.rounding(np.array([low, high])), TIE * self._rules.meter
        faces = self._obstacles.faces_in(low - slack - tie, high + slack + tie)
        if not len(faces):
            return None
        # Faces through the very start count too, or an arc from floor level would fall through.
        after = -slack / math.hypot(*path.velocity)
        start, velocity = path.start[:, None], path.velocity[:, None]
        times = Colliders(faces, slack, self._rules.back_faces == "PASS").hit_times(
            None, start, velocity, path.gravity, after
        )
        if (time := float(times.min())) > last:
            return None
        arriving = path.velocity_at(time)
        tied = np.flatnonzero(times <= time + tie / max(math.hypot(*arriving), tie))
        is_front = arriving @ faces.normals[:, tied] <= 0
        normals = faces.normals[:, tied] * np.where(is_front, 1, -1)
        # Of one surface's faces, the best to land on. The rest of the key makes the choice stable.
        keys = (
            *normals,
            faces.roles[tied],
            is_front | (self._rules.back_faces == "SOLID"),
            self._rules.can_stand(normals[2]),
        )
        best = np.lexsort(keys)[-1]
        face = tied[best]
        owner, number = int(faces.owners[face]), int(faces.numbers[face])
        return Hit(max(float(times[face]), 0.0), normals[:, best] + 0.0, owner, number)


def _bracket(points: Array, sag: float, slack: float) -> tuple[Array, Array]:
    """Two rays for each chord, as (chord, 2, 3) starts and ends. The curve runs between them.

    One is the chord and the other its twin, raised by the sag. They are moved apart sideways so
    that a seam cannot swallow both, and made longer so that nothing slips through a joint.
    """
    shift = np.array([0.37, 0.61, 0.7]) * slack
    offsets = np.array([-shift, shift + sag * UP])
    along = points[1:] - points[:-1]
    length = np.sqrt(np.square(along).sum(axis=1, keepdims=True))
    overlap = np.where(length > 0, along / np.maximum(length, 1e-300), UP) * 4 * slack
    return (points[:-1] - overlap)[:, None] + offsets, (points[1:] + overlap)[:, None] + offsets
