"""A shadow, and the box or prism fitted around it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from mathutils.geometry import box_fit_2d

from ..errors import NoShadowError
from ..geometry import placed_meshes, polygon
from ..geometry.arrays import Array
from ..geometry.placed_meshes import PlacedMesh
from .projection import Ground, Silhouette


@dataclass(frozen=True)
class Box:
    """A box on the ground: `frame` is at its center and along its sides."""

    frame: Ground
    size: Array

    @property
    def placement(self) -> Array:
        """The 4x4 location and rotation, without the size."""
        matrix = np.eye(4)
        matrix[:3, :3] = self.frame.axes.T
        matrix[:3, 3] = self.frame.origin
        return matrix

    @property
    def footprint(self) -> Array:
        return polygon.rectangle(-self.size[:2] / 2, self.size[:2] / 2)

    @property
    def corners(self) -> Array:
        """Its (8, 3) corners in the world."""
        halves = np.array(list(product((-0.5, 0.5), repeat=3)))
        points: Array = self.frame.origin + (halves * self.size) @ self.frame.axes
        return points

    def scaled(self, factor: float) -> "Box":
        return Box(Ground(self.frame.origin * factor, self.frame.axes), self.size * factor)

    def toward(self, other: "Box", share: float) -> "Box":
        """Return the box that is this share of the way to another, as between two keys."""
        x, y = self.frame.axes[:2] @ other.frame.axes[0]
        axes = self.frame.turned(share * math.atan2(y, x)).axes
        origin = self.frame.origin + share * (other.frame.origin - self.frame.origin)
        return Box(Ground(origin, axes), self.size + share * (other.size - self.size))

    def nearest_turn(self, previous: "Box") -> "Box":
        """Return the same box, turned by quarters to lie as nearly along the previous one as it
        can.
        """
        x, y = self.frame.axes[:2] @ previous.frame.axes[0]
        quarters = round(math.atan2(y, x) / (math.pi / 2))
        size = self.size[[1, 0, 2]] if quarters % 2 else self.size
        return Box(self.frame.turned(quarters * math.pi / 2), size)


class DrapedShadow:
    """A true shadow, seen from above. Its `ground` is halfway up it, and turned if asked."""

    def __init__(self, corners: Array, base: Ground, heading: float | None) -> None:
        points = corners.reshape(-1, 3)
        low, high = (float(end((points - base.origin) @ base.axes[2])) for end in (np.min, np.max))
        middle = Ground(base.origin + base.axes[2] * (low + high) / 2, base.axes)
        self.ground = middle.turned(heading or 0.0)
        self.height = high - low
        self.outline = polygon.hull(self.ground.from_world(points).T)

    def box(self, *, tightest: bool, margin: float, thickness: float) -> Box:
        return fit(self.ground, self.outline, tightest, margin, self.height + thickness)


class GroundShadow:
    """A Sun's shadow on a plane, by its convex outline alone, which is far quicker to find.

    Its `ground` is the plane, turned to the sun if asked.
    """

    height = 0.0

    def __init__(
        self,
        casters: Sequence[PlacedMesh],
        ground: Ground,
        light: Array,
        *,
        along_sun: bool = False,
        max_length: float = 0.0,
    ) -> None:
        heading = ground.heading(light)
        self.ground = ground.turned(heading) if along_sun and heading else ground
        self.silhouette = Silhouette(casters, self.ground, light)
        # The far end of a shortened shadow, as a direction and a distance along it.
        self.cutoff: tuple[Array, float] | None = None
        if max_length and heading is not None:
            sunward = ground.turned(heading)
            _, far = placed_meshes.bounds([placed.mapped(sunward.rows) for placed in casters])
            self.cutoff = self.ground.axes[:2] @ sunward.axes[0], float(far[0]) + max_length

    @cached_property
    def outline(self) -> Array:
        if self.cutoff is None:
            return self.silhouette.outline
        outline = polygon.clip(self.silhouette.outline, *self.cutoff)
        if not len(outline):
            raise beyond_max_length()
        return outline

    def box(self, *, tightest: bool, margin: float, thickness: float) -> Box:
        if tightest or self.cutoff:
            return fit(self.ground, self.outline, tightest, margin, thickness)
        return fit(self.ground, np.array(self.silhouette.extent()), False, margin, thickness)


def beyond_max_length() -> NoShadowError:
    return NoShadowError(
        "The whole shadow falls farther away than Max Length. Raise it, or set it to 0."
    )


def fit(ground: Ground, outline: Array, tightest: bool, margin: float, thickness: float) -> Box:
    """Return the box around ground points: along the ground's axes, or at the
    angle of least area.
    """
    angle = 0.0
    if tightest:
        # Blender returns the turn that squares the points up. Of the four equal boxes, take the
        # one nearest the ground's axes.
        angle = math.remainder(-box_fit_2d((outline - outline.mean(axis=0)).tolist()), math.pi / 2)
    frame = ground.turned(angle)
    squared = outline @ polygon.rotation(angle)
    low = squared.min(axis=0)
    high = squared.max(axis=0)
    size = np.append(high - low + 2 * margin, thickness)
    return Box(Ground(frame.to_world((low + high) / 2), frame.axes), size)
