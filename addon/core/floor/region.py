"""A part of a level's space: what a map is limited to, or where nobody may land."""

from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Array


@dataclass(frozen=True)
class Region:
    """A box that may be turned, or with `is_ball`, the ball inside that box.

    `rows` is the (3, 4) matrix from the world to the box's own space, where it runs from -1 to 1.
    `low` and `high` are the corners of a world-aligned box around it.
    """

    rows: Array
    low: Array
    high: Array
    is_ball: bool = False

    @classmethod
    def between(cls, low: Array, high: Array) -> "Region":
        return cls(
            np.column_stack([np.diag(2 / (high - low)), (low + high) / (low - high)]), low, high
        )

    @classmethod
    def placed(cls, matrix: Array, *, is_ball: bool = False) -> "Region":
        """Return the box from -1 to 1, placed by a (3, 4) matrix that can be inverted."""
        inverse = np.linalg.inv(matrix[:, :3])
        half = np.abs(matrix[:, :3]).sum(axis=1)
        rows = np.column_stack([inverse, -inverse @ matrix[:, 3]])
        return cls(rows, matrix[:, 3] - half, matrix[:, 3] + half, is_ball)

    def local(self, points: Array) -> Array:
        mapped: Array = self.rows[:, :3] @ points + self.rows[:, 3:]
        return mapped

    def contains(self, points: Array) -> Array:
        inside: Array = np.linalg.norm(self.local(points), 2 if self.is_ball else np.inf, 0) <= 1
        return inside
