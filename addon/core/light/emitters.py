"""Lamps as sources of light: how strong each is at a point, if nothing is in the way.

Points are (3, N). Every lamp shines along its own -Z.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..geometry.arrays import Array

LUMINANCE = np.array([0.2126, 0.7152, 0.0722])  # Of linear red, green and blue.

_NEAREST = 1e-3  # Meters. Nearer to a lamp than this, its light grows no more.


@dataclass(frozen=True)
class Emitter:
    """One lamp, as Blender renders it. Two that are equal give the same light."""

    kind: str  # SUN, POINT, SPOT or AREA.
    placement: tuple[float, ...]  # The rows of a (3, 4) matrix, whose lengths are meters.
    rgb: tuple[float, ...]  # A Sun's strength, or else watts, times its linear color.
    has_shadow: bool = True
    radius: float = 0  # It softens the falloff close to a point or spot lamp.
    range: float = math.inf  # Its light fades to nothing at this distance.
    angle: float = math.pi  # The whole opening of a spot, or the spread of an area lamp.
    blend: float = 0  # The soft share of a spot.
    is_round: bool = False  # An area lamp spans -0.5 to 0.5 in its own X and Y.

    @cached_property
    def matrix(self) -> Array:
        return np.reshape(self.placement, (3, 4))

    @property
    def position(self) -> Array:
        return self.matrix[:, 3]

    @property
    def direction(self) -> Array:
        unit: Array = -self.matrix[:, 2] / np.linalg.norm(self.matrix[:, 2])
        return unit

    @property
    def half_size(self) -> Array:
        """Of the box around it. Only an area lamp has any."""
        half: Array = np.abs(self.matrix[:, :2]).sum(axis=1) / 2 * (self.kind == "AREA")
        return half

    @property
    def power(self) -> float:
        return float(LUMINANCE @ self.rgb)

    def levels(self, points: Array, source: Array | None = None) -> Array:
        """Return the level at each point. For an area lamp, as if it all shone from `source`."""
        if self.kind == "SUN":
            return np.full(points.shape[1], self.power)
        ways = points - (self.position if source is None else source)[:, None]
        squares = np.maximum(np.einsum("in,in->n", ways, ways), _NEAREST**2)
        levels: Array = self.power / (4 * math.pi) / (squares + self.radius**2)
        if self.range < math.inf:
            levels *= np.square((1 - np.square(squares / self.range**2)).clip(0))
        if self.kind == "SPOT":
            levels *= self._cone(ways)
        elif self.kind == "AREA":
            levels *= self._beam(ways / np.sqrt(squares), points)
        return levels

    def sources(self, count: int) -> Array:
        """Return (count, 3) points that are spread evenly over an area lamp."""
        number = np.arange(count)
        across = (number + 0.5) / count
        along = (0.5 + number * (math.sqrt(5) - 1) / 2) % 1
        if self.is_round:
            turns = 2 * math.pi * along
            local = np.sqrt(across) / 2 * np.array([np.cos(turns), np.sin(turns)])
        else:
            local = np.array([across, along]) - 0.5
        spread: Array = (self.matrix[:, :2] @ local).T + self.position
        return spread

    def _cone(self, ways: Array) -> Array:
        local = np.linalg.inv(self.matrix[:, :3]) @ ways  # A spot's scale stretches its cone.
        cosines = -local[2] / np.maximum(np.linalg.norm(local, axis=0), 1e-30)
        edge = math.cos(self.angle / 2)
        inward = ((cosines - edge) / max((1 - edge) * self.blend, 1e-12)).clip(0, 1)
        smooth: Array = inward * inward * (3 - 2 * inward)
        return smooth

    def _beam(self, ways: Array, points: Array) -> Array:
        """Return an area lamp's light beside a point lamp's, on patches that face its center."""
        cosines = (self.direction @ ways).clip(0, 1)
        half = min(max(self.angle, 1e-3) / 2, math.pi / 2 - 1e-6)
        tangent = math.tan(half)
        shape = (tangent * cosines - np.sqrt(1 - cosines**2)).clip(0) / (tangent - half)
        centrals = points - self.position[:, None]
        centrals /= np.maximum(np.linalg.norm(centrals, axis=0), _NEAREST)
        beam: Array = 4 * shape * np.einsum("in,in->n", ways, centrals).clip(0)
        return beam
