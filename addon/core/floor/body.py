"""The shape of a standing player, and which triangles it touches."""

from dataclasses import dataclass

import numpy as np

from ..geometry import triangles
from ..geometry.arrays import Array
from ..geometry.faces import Faces, may_touch_cylinder, offsets_from, touch_cylinder
from .rules import FloorRules


@dataclass(frozen=True)
class PlayerBody:
    """An upright cylinder over the player's feet.

    It starts a step above the feet, because what is lower is walked over. On a slope it also stays
    a step above that slope, or it would cut into its own floor on the uphill side.
    """

    radius: float
    bottom: float
    top: float

    @classmethod
    def of(cls, rules: FloorRules, *, lift: float, grow: float = 0) -> "PlayerBody":
        """`lift` raises the bottom past rounding, so that a step of exactly its height is clear."""
        return cls(rules.player_radius + grow, rules.step_height + lift, rules.player_height + grow)

    def bounds(self, feet: Array) -> tuple[Array, Array]:
        """Return the low and high corners of the bodies that stand at (3, N) points."""
        low = np.array([[-self.radius], [-self.radius], [self.bottom]])
        return feet + low, feet + np.array([[self.radius], [self.radius], [self.top]])

    def touches(self, corners: Array, feet: Array, floors: Array) -> Array:
        """Return whether each of (corner, axis, N) triangles touches the body.

        `feet`, and the upward normals of the `floors` under them, are (3, N) or (3, 1).
        """
        corners = corners - feet
        touching = may_touch_cylinder(corners, self.radius, self.bottom, self.top)
        if touching.any():
            near = corners[..., touching]
            touching[touching] = touch_cylinder(near, self.radius, self.bottom, self.top)
        sloped = np.flatnonzero(touching & (floors[2] < 1 - 1e-12))
        if len(sloped):
            normals = np.broadcast_to(floors, corners.shape[1:])[:, sloped]
            over_slope = (corners[..., sloped] * (normals / normals[2])).sum(axis=1) - self.bottom
            parts, whose = triangles.clip(corners[..., sloped].transpose(2, 0, 1), over_slope.T)
            still = touch_cylinder(parts.transpose(1, 2, 0), self.radius, self.bottom, self.top)
            touching[sloped] = np.bincount(whose, still, len(sloped)) > 0
        return touching


def touch_capsule(
    faces: Faces, bottoms: Array, radius: float, height: float, margin: float, one_sided: bool
) -> Array:
    """Return whether each face is within `margin` of its upright capsule, given by its lowest
    point.
    """
    low = min(radius, height / 2)
    high = max(height - radius, height / 2)
    corners = faces.corners - bottoms
    reach = radius + margin
    touching = touch_cylinder(corners, reach, low, high)
    lowest = corners[:, 2].min(axis=0)
    highest = corners[:, 2].max(axis=0)
    # A round end can matter only to a face that reaches past the cylinder, and whose plane cuts it.
    for level, is_past in ((low, lowest < low), (high, highest > high)):
        center = np.array([[0], [0], [level]])
        gaps = np.abs(((center - corners[0]) * faces.normals).sum(axis=0))
        is_near = (gaps <= reach) & (lowest <= level + reach) & (highest >= level - reach)
        near = np.flatnonzero(is_past & is_near & ~touching)
        away = offsets_from(corners.take(near, axis=2), faces.normals[:, near], center)
        touching[near] = np.square(away).sum(axis=0) <= reach**2
    if one_sided:
        touching &= (corners[0] * faces.normals).sum(axis=0) <= faces.normals[2] * height / 2
    return touching
