"""Lamps as they arrive in a game engine, with that engine's own falloff."""

import math
from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Array
from .emitters import Emitter

# Meters, for a lamp with no Custom Distance. Godot's Compatibility renderer loses the shadow of a
# lamp with a far longer range. At 30 m this one takes 0.1% off the light.
RANGE = 200.0
_LEAST_BLEND = 0.01  # With none, Godot's spot is black.
_WIDEST = math.radians(178)


@dataclass(frozen=True)
class GameLamp(Emitter):
    """A Sun, point or spot lamp with no radius and no scale."""

    @classmethod
    def of(cls, lamp: Emitter) -> "GameLamp":
        forward = -lamp.direction
        side = np.cross(np.eye(3)[np.abs(forward).argmin()], forward)
        side /= np.linalg.norm(side)
        matrix = np.column_stack([side, np.cross(forward, side), forward, lamp.position])
        return cls(
            lamp.kind,
            tuple(matrix.ravel().tolist()),
            lamp.rgb,
            lamp.has_shadow,
            range=lamp.range if lamp.range < math.inf else RANGE,
            angle=min(lamp.angle, _WIDEST),
            blend=max(lamp.blend, _LEAST_BLEND),
        )

    @property
    def intensity(self) -> float:
        """Its strongest color's level at 1 m, which is an engine's energy or intensity."""
        return max(self.rgb) / (1 if self.kind == "SUN" else 4 * math.pi)

    @property
    def color(self) -> tuple[float, ...]:
        return tuple(part / max(self.rgb) for part in self.rgb)

    @property
    def softness(self) -> float:
        """The engine's own value for the edge of a spot."""
        raise NotImplementedError

    def _cosines(self, ways: Array) -> Array:
        cosines: Array = self.direction @ ways / np.maximum(np.linalg.norm(ways, axis=0), 1e-30)
        return cosines


class GodotLamp(GameLamp):
    @property
    def softness(self) -> float:
        """With this `spot_angle_attenuation`, its cone has as much light as Blender's."""
        return self.blend / (2 - self.blend)

    def _cone(self, ways: Array) -> Array:
        rim = (1 - self._cosines(ways)) / (1 - math.cos(self.angle / 2))
        cone: Array = 1 - rim.clip(0, 1) ** (1 / self.softness)
        return cone


class UnityLamp(GameLamp):
    """It is the Universal Render Pipeline's."""

    @property
    def softness(self) -> float:
        """The inner spot angle: the opening of the part that is fully lit, as in Blender."""
        edge = math.cos(self.angle / 2)
        return 2 * math.acos(edge + (1 - edge) * self.blend)

    def _cone(self, ways: Array) -> Array:
        edge = math.cos(self.angle / 2)
        cone: Array = np.square(((self._cosines(ways) - edge) / (1 - edge) / self.blend).clip(0, 1))
        return cone
