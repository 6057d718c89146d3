"""The space that the points of a shadow span, as far as they have been found."""

import numpy as np

from ...geometry import polygon
from ...geometry.arrays import Array


class Prism:
    """The upright convex prism around some world points. `slack` is allowed in its height."""

    def __init__(self, origin: Array, axes: Array, slack: float) -> None:
        self._origin = origin
        self._axes = axes
        self._slack = slack
        self._outline = np.empty((0, 2))
        self._bottom = np.inf
        self._top = -np.inf

    def widen(self, points: Array) -> None:
        local = self._axes @ (points - self._origin).T
        self._outline = polygon.hull(np.hstack([self._outline.T, local[:2]]))
        self._bottom = min(self._bottom, local[2].min() - self._slack)
        self._top = max(self._top, local[2].max() + self._slack)

    def holds(self, points: Array) -> Array:
        """Return which of (N, 3) points are surely inside."""
        if not len(self._outline) or not len(points):
            return np.zeros(len(points), bool)
        x, y, z = self._axes @ (points - self._origin).T
        inside: Array = (z >= self._bottom) & (z <= self._top)
        return inside & polygon.surely_inside(self._outline, x, y)
