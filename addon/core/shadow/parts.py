"""Tells which meshes make one thing, such as a car, by the upright convex prism around each."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations

import numpy as np

from ..geometry import placed_meshes, polygon
from ..geometry.arrays import Array
from ..geometry.placed_meshes import PlacedMesh

# Lengths are meters.
_TOUCH = 0.03  # Parts that are so close hang together.
_ROOMY = 3.0  # No vehicle is this wide both ways, and a floor is.
_FLAT = 8  # A floor is so many times wider than it is high.
_SMALL = 4  # What stands on the ground, or carries a body, has under a fourth of its area.


class PartPrism:
    """Around some meshes. Their own boxes give all but `footprint`, which reads each vertex."""

    def __init__(self, meshes: Sequence[PlacedMesh]) -> None:
        self.meshes = meshes
        self.corners = placed_meshes.box_corners(meshes)
        self.low, self.high = self.corners.min(axis=0), self.corners.max(axis=0)
        self.height = float(self.high[2] - self.low[2])
        self.size = float(
            np.linalg.norm(self.corners[7] - self.corners[0])
        )  # However it is turned.
        self.triangle_count = sum(placed.mesh.triangle_count for placed in meshes)

    @cached_property
    def footprint(self) -> Array:
        return placed_meshes.footprint(self.meshes)

    @cached_property
    def _rough_footprint(self) -> Array:
        return polygon.hull(self.corners[:, :2].T)

    @cached_property
    def area(self) -> float:
        return polygon.area(self._rough_footprint)

    @cached_property
    def width(self) -> float:
        return polygon.width(self._rough_footprint)

    def touches(self, other: "PartPrism", slack: float) -> bool:
        if (self.low > other.high + slack).any() or (other.low > self.high + slack).any():
            return False
        return polygon.overlap(self.footprint, other.footprint, slack)

    def is_over(self, other: "PartPrism") -> bool:
        """Return whether its middle is inside the other's footprint."""
        middle = (self.low[:2] + self.high[:2]) / 2
        is_near = (middle >= other.low[:2]).all() and (middle <= other.high[:2]).all()
        return bool(is_near) and polygon.overlap(middle[None], other.footprint)

    def is_set_into(self, body: "PartPrism") -> bool:
        """Return whether it is the smaller, with a third of its height inside, like a wheel."""
        shared = min(self.high[2], body.high[2]) - max(self.low[2], body.low[2])
        is_sunk = shared >= self.height / 3 - _TOUCH / 100
        return bool(is_sunk and self.area <= body.area and self.is_over(body))


def hang_together(parts: Sequence[PartPrism]) -> bool:
    """Return whether touches lead from each part to every other."""
    reached, *apart = sorted(parts, key=lambda part: -float(np.prod(part.high - part.low)))
    pending = [reached]
    while pending and apart:
        reached = pending.pop(0)
        touching = [part for part in apart if part.touches(reached, _TOUCH)]
        apart = [part for part in apart if part not in touching]
        pending += touching
    return not apart


def have_ground(parts: Sequence[PartPrism], standing: Sequence[PartPrism]) -> bool:
    """Return whether some parts are a level: they have a floor, or what any `standing` are on."""
    bottom = min(part.low[2] for part in parts)
    height = max(part.high[2] for part in parts) - bottom
    low_parts = [part for part in parts if part.low[2] <= bottom + height / 5 + _TOUCH]

    # A floor may be many tiles. Under a car, it may also be just a painted shadow.
    floors = [part for part in low_parts if _FLAT * part.height < part.width]
    if floors:
        outline = polygon.hull(np.vstack([part.corners for part in floors])[:, :2].T)
        largest = max((part.area for part in parts if part not in floors), default=0.0)
        if polygon.width(outline) >= _ROOMY or polygon.area(outline) >= 2 * largest:
            return True

    # A room or a hill is not flat, but nothing carries it, as wheels do a car's body.
    grounds = (part for part in low_parts if part.low[2] <= bottom + height / 20 + _TOUCH)
    return any(
        each.low[2] >= ground.low[2] - each.height / 4
        and _SMALL * each.area <= ground.area
        and each.is_over(ground)
        for ground in grounds
        if ground.width >= _ROOMY
        for each in standing
    )


def carry(parts: Sequence[PartPrism], body: PartPrism) -> bool:
    """Return whether two of the parts are a pair of wheels or legs under a body.

    Those are alike, apart from each other, and small, but reach well below it.
    """
    below = (part for part in parts if part.low[2] < body.low[2] - body.height / 20)
    small = [part for part in below if 0 < _SMALL * part.area <= body.area]
    return any(
        one.triangle_count == other.triangle_count
        and math.isclose(one.size, other.size, rel_tol=0.02)
        and not one.touches(other, 0)
        for one, other in combinations(small, 2)
    )
