"""Where a floor ends: short straight stretches, each at a wall, a step or a drop."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ..geometry.arrays import Array
from ..geometry.constants import UP


class Border(IntEnum):
    """What lies beyond a stretch. Maps store these numbers."""

    WALL = 0
    STEP = 1  # More floor, within a step up or down.
    DROP = 2


@dataclass(frozen=True)
class Outline:
    lines: Array  # (2, 3, N): starts and ends. Seen from above, the floor is on their left.
    borders: Array
    tiles: Array  # The tile that each belongs to.

    def __len__(self) -> int:
        return len(self.tiles)

    def take(self, which: Array) -> "Outline":
        return Outline(self.lines[..., which], self.borders[which], self.tiles[which])

    def at(self, border: Border) -> "Outline":
        return self.take(self.borders == border)

    @property
    def outward(self) -> Array:
        return outward_of(self.lines)


NO_OUTLINE = Outline(np.empty((2, 3, 0)), np.empty(0, np.intp), np.empty(0, np.intp))


def outward_of(lines: Array) -> Array:
    """Return the (3, N) level directions to the right of some lines."""
    x, y, _ = lines[1] - lines[0]
    directions: Array = np.array([y, -x, 0 * x]) / np.maximum(np.hypot(x, y), 1e-30)
    return directions


def panels(lines: Array, bottom: float, top: float) -> Array:
    """Return upright (N, corner, axis) triangles on lines, between two heights over them.

    They face to the left, where the floor is.
    """
    end, start = lines[1].T, lines[0].T
    a, b, c, d = end + bottom * UP, start + bottom * UP, start + top * UP, end + top * UP
    return np.concatenate([np.stack([a, b, c], axis=1), np.stack([a, c, d], axis=1)])
