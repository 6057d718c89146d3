"""What a game allows a teleport to do. One arc and the reach map both judge by this."""

import math
from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Array
from .parabola import fall_time

_ANGLE_SLACK = 1e-4  # A ramp modeled at exactly the limit must pass, despite float32.


@dataclass(frozen=True)
class Rules:
    """Lengths are in Blender units, of which `meter` make one meter."""

    speed: float
    gravity: float
    max_time: float
    time_limit: str
    max_pitch: float
    max_slope: float
    player_height: float
    player_radius: float
    step_height: float
    meter: float

    def can_stand(self, normal_z: Array) -> Array:
        """Whether faces with these upward normals are flat enough. A wall never is."""
        return normal_z >= max(math.cos(self.max_slope + _ANGLE_SLACK), _ANGLE_SLACK)

    def can_aim(self, rise: float | Array) -> Array:
        """Whether a launch with this upward speed is low enough."""
        pitch = self.max_pitch + _ANGLE_SLACK
        return np.less_equal(rise, self.speed * math.sin(pitch) if pitch < math.pi / 2 else np.inf)

    def flight_time(self, rise: float | Array, hand_height: float) -> Array:
        """The longest flight for a launch with this upward speed."""
        if self.time_limit == "FIXED":
            return np.asarray(self.max_time)
        fall = fall_time(rise, hand_height, self.gravity)
        limit = fall + 0.5 if self.time_limit == "FALL_PLUS_HALF" else np.maximum(1.5 * fall, 1)
        return np.asarray(np.minimum(limit, self.max_time))

    def rounding(self, points: Array) -> float:
        """How far float32 may have moved geometry near these points."""
        return 1e-5 * self.meter + 1.2e-7 * float(np.abs(points).max())
