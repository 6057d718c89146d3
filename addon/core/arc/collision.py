"""What a flight hits, and what a standing body touches.

This is the one definition of both. The tracer of single arcs, the batch tracer and the reach
search differ only in how they find the faces that are worth asking about.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..geometry import triangles
from ..geometry.arrays import Array
from ..geometry.faces import Faces, hit_times, touch_cylinder
from .rules import Rules


@dataclass(frozen=True)
class Colliders:
    """Faces as flights meet them: each is `slack` larger all round, which closes the seams."""

    faces: Faces
    slack: float | Array

    @cached_property
    def _planes(self) -> Array:
        return self.faces.planes(self.slack)

    def hit_times(
        self, which: Array | None, start: Array, velocity: Array, gravity: float, after: float = 0
    ) -> Array:
        """Seconds until each flight first hits its face, later than `after`. Or infinity.

        `which` has N face numbers, or is None for all faces. `start` and `velocity` are (3, N),
        one flight for each face, or (3, 1), one for all.
        """
        planes = self._planes if which is None else self._planes.take(which, axis=2)
        return hit_times(planes, start, velocity, gravity, after)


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
    def of(cls, rules: Rules, *, lift: float, grow: float = 0) -> "PlayerBody":
        """`lift` raises the bottom past rounding, so that a step of exactly its height is clear."""
        return cls(rules.player_radius + grow, rules.step_height + lift, rules.player_height + grow)

    def bounds(self, feet: Array) -> tuple[Array, Array]:
        """The low and high corners of the bodies that stand at (3, N) points."""
        low = np.array([[-self.radius], [-self.radius], [self.bottom]])
        return feet + low, feet + np.array([[self.radius], [self.radius], [self.top]])

    def touches(self, corners: Array, feet: Array, floors: Array) -> Array:
        """Whether each of (corner, axis, N) triangles touches the body.

        `feet`, and the upward normals of the `floors` under them, are (3, N) or (3, 1).
        """
        corners = corners - feet
        touching = touch_cylinder(corners, self.radius, self.bottom, self.top)
        if len(sloped := np.flatnonzero(touching & (floors[2] < 1))):
            normals = np.broadcast_to(floors, corners.shape[1:])[:, sloped]
            over_slope = (corners[..., sloped] * (normals / normals[2])).sum(axis=1) - self.bottom
            parts, whose = triangles.clip(corners[..., sloped].transpose(2, 0, 1), over_slope.T)
            still = touch_cylinder(parts.transpose(1, 2, 0), self.radius, self.bottom, self.top)
            touching[sloped] = np.bincount(whose, still, len(sloped)) > 0
        return touching
