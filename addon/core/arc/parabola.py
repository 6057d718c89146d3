"""The flight of a teleport arc."""

import math
from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Array
from ..geometry.constants import UP


@dataclass(frozen=True)
class Parabola:
    start: Array
    velocity: Array
    gravity: float

    def at(self, time: float | Array) -> Array:
        """Return the point at a time, or (N, 3) points at N times."""
        t = np.asarray(time)[..., None]
        point: Array = self.start + t * (self.velocity - self.gravity / 2 * t * UP)
        return point

    def velocity_at(self, time: float) -> Array:
        velocity: Array = self.velocity - self.gravity * time * UP
        return velocity

    def time_to_fall(self, level: float) -> float:
        """Return when it comes down to a height at or below its start.

        It is infinite if it never does.
        """
        return float(fall_time(self.velocity[2], self.start[2] - level, self.gravity))

    def bounds(self, first: float, last: float) -> tuple[Array, Array]:
        # In plain floats: after Blender's update, each numpy call starts from a cold cache.
        (x, y, z) = self.start.tolist()
        (dx, dy, dz) = self.velocity.tolist()
        apex = dz / self.gravity if self.gravity else first
        times = float(first), float(last), float(min(max(apex, first), last))
        points = [(x + dx * t, y + dy * t, z + (dz - self.gravity / 2 * t) * t) for t in times]
        return np.array([*map(min, *points)]), np.array([*map(max, *points)])

    def bezier(self, time: float) -> Array:
        """Return the four control points of the cubic that is exactly this flight."""
        end = self.at(time)
        handles = self.start + self.velocity * time / 3, end - self.velocity_at(time) * time / 3
        return np.array([self.start, *handles, end])


def solve(
    step: Array, high: bool | Array, speed: float | Array, gravity: float
) -> tuple[Array, Array]:
    """Return the times and launch velocities of the low or the high arcs from hands to targets.

    `step` is (3, N): each target less its hand. The result is NaN where the speed falls short.
    With |step + g t²/2|² = (speed t)², this is a quadratic in t².
    """
    span = np.square(step).sum(axis=0)
    power = speed**2 - gravity * step[2]
    with np.errstate(invalid="ignore", divide="ignore"):
        root = power + np.sqrt(power * power - gravity * gravity * span)
        time = np.sqrt(2 * np.where(high, root / gravity**2, span / root))
        velocity = step / time
        velocity[2] += gravity / 2 * time
    return time, velocity


def fall_time(rise: float | Array, drop: float | Array, gravity: float) -> Array:
    """Return how long a flight with this upward speed takes to get `drop` below its start."""
    if gravity:
        return np.asarray((rise + np.sqrt(np.square(rise) + 2 * gravity * drop)) / gravity)
    descent = np.negative(rise, dtype=float)
    return np.where(descent > 0, drop / np.maximum(descent, 1e-100), math.inf)
