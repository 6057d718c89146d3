"""The part of a level that a map is limited to."""

from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Array


@dataclass(frozen=True)
class Region:
    """A box that may be turned, outside which there are no tiles.

    `rows` is the (3, 4) matrix from the world to the box's own space, where it runs from -1 to 1.
    `low` and `high` are the corners of a world-aligned box around it.
    """

    rows: Array
    low: Array
    high: Array

    @classmethod
    def between(cls, low: Array, high: Array) -> "Region":
        return cls(
            np.column_stack([np.diag(2 / (high - low)), (low + high) / (low - high)]), low, high
        )

    def local(self, points: Array) -> Array:
        mapped: Array = self.rows[:, :3] @ points + self.rows[:, 3:]
        return mapped

    def contains(self, points: Array) -> Array:
        inside: Array = (np.abs(self.local(points)) <= 1).all(axis=0)
        return inside
