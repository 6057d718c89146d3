"""An upright capsule in a level, as Godot's physics tests it. It is placed by its lowest point."""

import numpy as np

from ...floor.floor_tracer import FloorTracer
from ...geometry.arrays import Array, chunks
from ...geometry.boxes import BoxTest, within
from ...geometry.constants import UP

_MARGIN = 0.04  # Meters. Godot takes what is this close to overlap.
_FEW_FACES = 128
_AT_ONCE = 4096  # So many fit in the processor's cache.


class Capsule:
    """It is all that is within `reach` of its axis, an upright line. Points are (3, N)."""

    def __init__(self, level: FloorTracer, radius: float, height: float) -> None:
        self._level = level
        self._height = height
        self._low = min(radius, height / 2)
        self._high = height - self._low
        self.reach = radius + _MARGIN

    def near(self, low: Array, high: Array) -> tuple[Array, Array, Array]:
        """Return pairs of a box, and a face that a capsule may touch if its bottom is in that.

        Also return whether each box is too crowded for that. Those have no pairs.
        """
        box, face, is_crowded = self._level.some_near(*self._surroundings(low, high), _FEW_FACES)
        return box[~is_crowded[box]], face[~is_crowded[box]], is_crowded

    def touched(self, bottoms: Array) -> Array:
        """Return the largest face that each capsule is found to overlap, or -1."""

        def touches(capsule: Array, face: Array) -> Array:
            return self.overlaps(bottoms.take(capsule, axis=1), face)[0]

        pairs = self._level.touching(*self._surroundings(bottoms, bottoms), touches)
        return self._level.largest(*pairs, bottoms.shape[1])

    def _surroundings(self, low: Array, high: Array) -> tuple[Array, Array, BoxTest]:
        up = UP[:, None]
        return low + self._low * up, high + self._high * up, within(self.reach, 3)

    def overlaps(self, bottoms: Array, face: Array, spare: float = 0) -> tuple[Array, Array]:
        """Return whether each capsule overlaps its face, and whether it is within `spare` of it."""
        faces = self._level.faces
        normals = faces.normals.take(face, axis=1)
        # Most faces' planes pass the capsule by, which is far quicker to tell.
        depth = ((faces.corners[0].take(face, axis=1) - bottoms) * normals).sum(axis=0)
        level = depth / np.where(normals[2] == 0, 1, normals[2])
        level = np.minimum(np.maximum(level, self._low), self._high)
        gaps = np.abs(depth - normals[2] * level)
        near = np.flatnonzero(gaps <= self.reach + spare)
        for chunk in chunks(len(near), _AT_ONCE):
            batch = near[chunk]
            corners = faces.corners.take(face[batch], axis=2) - bottoms.take(batch, axis=1)
            # Measured from the capsule, float32 is exact enough, and twice as quick.
            beside = corners, normals.take(batch, axis=1), level[batch]
            is_over, to_sides = self._beside(*(each.astype(np.float32) for each in beside))
            gaps[batch] = np.where(is_over, gaps[batch], to_sides)
        is_touching = gaps <= self.reach
        if self._level.one_sided:
            is_touching &= depth <= normals[2] * self._height / 2
        return is_touching, gaps <= self.reach + spare

    def _beside(self, corners: Array, normals: Array, level: Array) -> tuple[Array, Array]:
        """Measure (corner, axis, N) triangles against the axis, which stands over the origin.

        Return whether its point at this `level` is square over each, and the gap to their sides.
        """
        x, y, z = corners.swapaxes(0, 1)
        dx, dy, dz = (corners[[1, 2, 0]] - corners).swapaxes(0, 1)
        rise = level - z
        turns = normals[0] * (dy * rise + dz * y) - normals[1] * (dz * x + dx * rise)
        turns += normals[2] * (dy * x - dx * y)

        # A side's nearest point seen from above, the axis's nearest to that, and back again.
        run = dx * dx + dy * dy
        toward = -(x * dx + y * dy)
        share = (toward / np.maximum(run, 1e-30)).clip(0, 1)
        rise = (z + share * dz).clip(self._low, self._high) - z
        share = ((toward + rise * dz) / np.maximum(run + dz * dz, 1e-30)).clip(0, 1)
        z = z + share * dz
        z -= z.clip(self._low, self._high)
        squares = np.square(x + share * dx) + np.square(y + share * dy) + z * z
        return turns.min(axis=0) >= 0, np.sqrt(squares.min(axis=0))
