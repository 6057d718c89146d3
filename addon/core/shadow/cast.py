"""What a shadow is cast onto, and the triangles that come of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..geometry import topology, triangles
from ..geometry.arrays import Array


@dataclass(frozen=True)
class Surfaces:
    """N triangles that a shadow may land on."""

    corners: Array  # (N, corner, axis)
    owners: Array
    shades: Array  # False for one that receives shadows but casts none.
    is_preferred: Array  # Whether it takes the shadow from another that lies in the same place.

    @classmethod
    def joined(cls, parts: Sequence["Surfaces"]) -> "Surfaces":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


@dataclass(frozen=True)
class Cast:
    """A shadow as (N, corner, axis) world triangles that do not overlap."""

    corners: Array
    owners: Array  # What each lies on.
    shaded_by: frozenset[int]  # The owners that keep the light from some part of the casters.
    misses: bool  # Whether some of it lands on nothing.

    @cached_property
    def areas(self) -> Array:
        return triangles.areas(self.corners)

    @cached_property
    def mesh(self) -> tuple[Array, Array]:
        """Its (P, 3) points and (N, 3) triangles, welded."""
        points = self.corners.reshape(-1, 3)
        same = topology.welded((points - points.mean(axis=0)).astype(np.float32))
        used, faces = np.unique(same, return_inverse=True)
        faces = faces.reshape(-1, 3)
        return points[used], faces[(faces != faces[:, [1, 2, 0]]).all(axis=1)]

    @cached_property
    def outline(self) -> Array:
        """Its borders, holes included, as (E, 2, axis) segments."""
        points, faces = self.mesh
        segments: Array = points[topology.open_edges(faces)[0]]
        return segments
