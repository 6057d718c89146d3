"""The shape of a standing player, and which triangles it touches."""

from dataclasses import dataclass

import numpy as np

from ..geometry import triangles
from ..geometry.arrays import Array
from ..geometry.boxes import BoxTest, within
from ..geometry.constants import UP
from ..geometry.faces import may_touch_cylinder, touch_cylinder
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

    def surroundings(self, feet: Array) -> tuple[Array, Array, BoxTest]:
        """Return what `BatchTracer.near` needs to find the faces near bodies at (3, N) points."""
        up = UP[:, None]
        return feet + self.bottom * up, feet + self.top * up, within(self.radius, 2)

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
