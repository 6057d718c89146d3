"""Lamps, and the world as a lamp sees it.

Light space has coordinates (u, v, depth). Each ray of light is one (u, v), and runs toward
greater depth. Planes stay planes, for a point lamp too, so a triangle stays a triangle.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..geometry import boxes, triangles
from ..geometry.arrays import Array

_CONE_SIDES = 192
_NEAREST = 1e-3  # Of the focal distance. What is nearer to a point lamp than this is not seen.
# Turns from looking at the casters to looking each of the six ways, as a cube map does.
_SIX_WAYS = [np.roll(np.eye(3), turn, axis=0) * sign for turn in range(3) for sign in (1, -1)]


@dataclass(frozen=True)
class Lamp:
    direction: Array  # Where a Sun's light goes. Other lamps do not use it.
    position: Array | None = None  # None for a Sun.
    cone: Array | None = None  # For a spot, the (K, 4) planes that its light is inside of.
    softness: float = 0.0  # A Sun's angle in radians, or another lamp's diameter.
    distance: float = math.inf  # How far the light of a point or spot lamp goes.

    def lit_parts(self, corners: Array, limits: Array) -> tuple[Array, Array]:
        """Clip triangles as `triangles.clip` does: to the cone, the distance and (K, 4) planes."""
        planes = limits if self.cone is None else np.vstack([limits, self.cone])
        corners, sources = triangles.within(corners, planes)
        if self.position is not None and self.distance < math.inf:
            corners, kept = triangles.within_ball(corners, self.position, self.distance)
            sources = sources[kept]
        return corners, sources

    def shines_on(self, points: Array) -> Array:
        """Return which of (N, 3) points are in the cone, and within the distance."""
        is_lit = np.ones(len(points), bool)
        if self.position is not None and self.distance < math.inf:
            is_lit &= np.linalg.norm(points - self.position, axis=1) <= self.distance
        return is_lit if self.cone is None else is_lit & boxes.are_inside(points, self.cone)

    def rays_to(self, points: Array) -> tuple[Array, Array]:
        """Return the light's direction at (N, 3) points, and how far it has come to each.

        A Sun has one (1, 3) direction for all.
        """
        if self.position is None:
            return self.direction[None], np.full(len(points), np.inf)
        ways = points - self.position
        lengths = np.linalg.norm(ways, axis=1)
        ways[lengths == 0] = self.direction
        return ways / np.where(lengths, lengths, 1)[:, None], lengths

    def toward(self, point: Array) -> Array:
        """Return the direction in which light arrives at a point."""
        direction: Array = self.rays_to(point[None])[0][0]
        return direction

    def flatten(self, points: Array, center: Array) -> Array:
        """Return (N, 3) points moved along the light until they are as far away as the center."""
        directions, travelled = self.rays_to(points)
        if self.position is None:
            ahead = (points - center) @ self.direction
        else:
            ahead = travelled - np.linalg.norm(center - self.position)
        moved: Array = points - directions * ahead[:, None]
        return moved

    def spaces(self, center: Array, radius: float) -> list["LightSpace"]:
        """Return light spaces that see every way, the first toward a ball around the casters."""
        forward = self.toward(center)
        side = np.cross(np.eye(3)[np.abs(forward).argmin()], forward)
        side /= np.linalg.norm(side)
        axes = np.array([side, np.cross(forward, side), forward])
        if self.position is None:
            return [LightSpace(center, axes, None)]
        distance = float(np.linalg.norm(center - self.position))
        ways = _SIX_WAYS[:1] if distance > 1.5 * radius else _SIX_WAYS
        return [LightSpace(self.position, way @ axes, max(distance, radius)) for way in ways]


def cone_planes(matrix: Array, angle: float) -> Array:
    """Return a many-sided pyramid with the area of a spot's cone, which opens along its own -Z."""
    step = 2 * math.pi / _CONE_SIDES
    half = math.atan2(
        math.sin(angle / 2) * math.sqrt(step / 2 / math.tan(step / 2)), math.cos(angle / 2)
    )
    around = np.arange(_CONE_SIDES) * step
    inward = [
        np.cos(around) * math.cos(half),
        np.sin(around) * math.cos(half),
        np.full(_CONE_SIDES, -math.sin(half)),
    ]
    normals = np.transpose(inward) @ np.linalg.inv(matrix[:3, :3])
    return np.column_stack([normals, -normals @ matrix[:3, 3]])


@dataclass(frozen=True)
class LightSpace:
    """One view from a lamp. Near the casters its coordinates are about meters."""

    origin: Array
    axes: Array  # As rows: u, v and forward.
    focus: float | None  # The distance at which sizes are true. None for a Sun.

    def project(self, points: Array) -> Array:
        """Return (..., N, 3) world points in this space."""
        # With a row for each axis, numpy's inner loops are long, and so are quick.
        by_axis = points.swapaxes(-1, -2) - self.origin[:, None]
        seen: Array = (self.axes @ by_axis).swapaxes(-1, -2)
        if self.focus is not None:
            scale = self.focus / seen[..., 2]
            seen[..., 2] -= self.focus
            seen *= scale[..., None]
        return seen

    def to_world(self, seen: Array) -> Array:
        if self.focus is not None:
            seen = seen * (self.focus / (self.focus - seen[..., 2:]))
            seen[..., 2] += self.focus
        world: Array = self.origin + seen @ self.axes
        return world

    def field_of_view(self) -> Array:
        """Return the (K, 4) world planes that all it sees is inside of."""
        if self.focus is None:
            return np.empty((0, 4))
        return self.beam(np.full(2, -self.focus), np.full(2, self.focus))

    def beam(self, low: Array, high: Array) -> Array:
        """Return the world planes around the light that passes through a
        rectangle of its u and v.
        """
        normals = np.array([(1.0, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0)])
        offsets = np.append(-low, high)
        if self.focus is not None:
            normals[:, 2] = offsets / self.focus
            normals = np.vstack([normals, (0, 0, 1)])
            offsets = np.array([0, 0, 0, 0, -_NEAREST * self.focus])
        world = normals @ self.axes
        return np.column_stack([world, offsets - world @ self.origin])
