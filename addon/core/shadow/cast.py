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
    numbers: Array  # Each one's place among its owner's triangles.
    shades: Array  # False for one that light goes through.
    receives: Array  # False for one that the lamp does not light, and so shows no shadow.

    @classmethod
    def joined(cls, parts: Sequence["Surfaces"]) -> "Surfaces":
        if len(parts) == 1:
            return parts[0]
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def take(self, which: Array) -> "Surfaces":
        return Surfaces(*(column[which] for column in vars(self).values()))

    def faces(self, which: Array) -> frozenset[tuple[int, int]]:
        """Return the owner and the number of some of the triangles."""
        return frozenset(
            zip(self.owners[which].tolist(), self.numbers[which].tolist(), strict=True)
        )


@dataclass(frozen=True)
class Cast:
    """A shadow as (N, corner, axis) world triangles that do not overlap.

    If only its extremes were asked for, each has one corner, and there is no area or mesh.
    """

    corners: Array
    owners: Array  # What each lies on.
    # The faces, by owner and number, that were found to keep the light from the casters.
    shaded_by: frozenset[tuple[int, int]]
    misses: bool  # Whether some of it was found to land on nothing.

    @classmethod
    def joined(cls, parts: Sequence["Cast"], corner_count: int) -> "Cast":
        return cls(
            np.concatenate([np.empty((0, corner_count, 3)), *(part.corners for part in parts)]),
            np.concatenate([np.empty(0, np.intp), *(part.owners for part in parts)]),
            frozenset[tuple[int, int]]().union(*(part.shaded_by for part in parts)),
            any(part.misses for part in parts),
        )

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
