"""What a flight hits, and what a standing body touches.

This is the one definition of both. The tracer of single arcs, the batch tracer and the reach
search differ only in how they find the faces that are worth asking about.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arc.parabola import points_at
from ..arc.rules import Rules
from ..geometry import triangles
from ..geometry.arrays import Array
from ..geometry.faces import Faces, hit_times, may_touch_cylinder, offsets_from, touch_cylinder
from ..geometry.flights import touch_times


@dataclass(frozen=True)
class Colliders:
    """Faces as flights meet them: each is `slack` larger all round, which closes the seams."""

    faces: Faces
    slack: float | Array
    one_sided: bool = False  # Whether flights pass through faces from behind.

    @cached_property
    def planes(self) -> Array:
        return self.faces.planes(self.slack)

    def hit_times(
        self, which: Array | None, start: Array, velocity: Array, gravity: float, after: float = 0
    ) -> Array:
        """Seconds until each flight first hits its face, later than `after`. Or infinity.

        `which` has N face numbers, or is None for all faces. `start` and `velocity` are (3, N),
        one flight for each face, or (3, 1), one for all.
        """
        planes = self.planes if which is None else self.planes.take(which, axis=2)
        return hit_times(planes, start, velocity, gravity, after, self.one_sided)

    def ball_times(
        self, which: Array, flights: Array, gravity: float, radius: float, after: float = 0
    ) -> Array:
        """The same for a ball around each of (7, N) flights: start, velocity and duration."""
        corners, normals = self.faces.corners[..., which], self.faces.normals[:, which]
        start, velocity, last = flights[:3], flights[3:6], flights[6]
        first = np.full(len(last), float(after))
        if self.one_sided:  # Only while it moves against the face's normal, which is one stretch.
            toward, turn = -(velocity * normals).sum(axis=0), gravity * normals[2]
            with np.errstate(divide="ignore", invalid="ignore"):
                first = np.where(turn > 0, np.maximum(first, -toward / turn), first)
                last = np.where(turn < 0, np.minimum(last, -toward / turn), last)
            last = np.where((turn == 0) & (toward <= 0), -np.inf, last)

        def offsets(pairs: Array, points: Array) -> Array:
            return offsets_from(corners[..., pairs], normals[:, pairs], points)

        times = touch_times(offsets, start, velocity, gravity, radius, first, last)
        if self.one_sided and len(hit := np.flatnonzero(np.isfinite(times))):
            center = points_at(start[:, hit], velocity[:, hit], gravity, times[hit])
            times[hit[((center - corners[0][:, hit]) * normals[:, hit]).sum(axis=0) < 0]] = np.inf
        return times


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
        touching = may_touch_cylinder(corners, self.radius, self.bottom, self.top)
        if touching.any():
            near = corners[..., touching]
            touching[touching] = touch_cylinder(near, self.radius, self.bottom, self.top)
        if len(sloped := np.flatnonzero(touching & (floors[2] < 1))):
            normals = np.broadcast_to(floors, corners.shape[1:])[:, sloped]
            over_slope = (corners[..., sloped] * (normals / normals[2])).sum(axis=1) - self.bottom
            parts, whose = triangles.clip(corners[..., sloped].transpose(2, 0, 1), over_slope.T)
            still = touch_cylinder(parts.transpose(1, 2, 0), self.radius, self.bottom, self.top)
            touching[sloped] = np.bincount(whose, still, len(sloped)) > 0
        return touching


def touch_capsule(
    faces: Faces, bottoms: Array, radius: float, height: float, margin: float, one_sided: bool
) -> Array:
    """Whether each face is within `margin` of its upright capsule, given by its lowest point."""
    low, high = min(radius, height / 2), max(height - radius, height / 2)
    corners, reach = faces.corners - bottoms, radius + margin
    touching = touch_cylinder(corners, reach, low, high)
    for level in (low, high):
        center = np.array([[0], [0], [level]])
        touching |= np.square(offsets_from(corners, faces.normals, center)).sum(axis=0) <= reach**2
    if one_sided:
        touching &= (corners[0] * faces.normals).sum(axis=0) <= faces.normals[2] * height / 2
    return touching
