"""Whether a standing player can touch a prop: it is near the body, with a clear line to it."""

from collections.abc import Callable

import numpy as np
from mathutils.bvhtree import BVHTree
from mathutils.kdtree import KDTree

from ..arc.rules import Rules
from ..geometry import triangles
from ..geometry.arrays import Array
from ..geometry.constants import UP

ARMS_LENGTH = 1.0  # Meters from the surface of the body.

_HEIGHTS = 7  # Points along the body's axis that a hand may reach out from.
_SHORT_OF = 0.005  # Meters. A line stops this early, or the table under a key would block it.
_MOST_SAMPLES = 400

# Whether anything is in the way on each line between (3, N) points.
LineTest = Callable[[Array, Array], Array]


class Prop:
    """Something to touch: (N, corner, axis) triangles, or with none a single point."""

    def __init__(self, corners: Array, origin: Array) -> None:
        points = corners.reshape(-1, 3) if len(corners) else origin[None]
        self.low = points.min(axis=0)
        self.high = points.max(axis=0)
        self._center = (self.low + self.high) / 2  # Blender's trees are float32.
        self._surface = None
        if len(corners):
            faces = np.arange(len(points)).reshape(-1, 3).tolist()
            self._surface = BVHTree.FromPolygons((points - self._center).tolist(), faces)
        # The nearest point may be hidden while others are in view, as behind bars.
        self._samples = triangles.spread_over(corners, _MOST_SAMPLES)[1] if len(corners) else points
        self._sample_tree = KDTree(len(self._samples))
        for number, sample in enumerate((self._samples - self._center).tolist()):
            self._sample_tree.insert(sample, number)
        self._sample_tree.balance()

    def stand_box(self, rules: Rules) -> tuple[Array, Array]:
        """Return the box that the feet of anyone who can touch it are in."""
        arm = ARMS_LENGTH
        aside = arm + rules.player_radius
        return self.low - (aside, aside, arm + rules.player_height), self.high + np.array(
            [aside, aside, arm]
        )

    def touched_from(self, feet: Array, rules: Rules, is_blocked: LineTest) -> Array:
        """Return whether a player at each of (N, 3) points can touch it."""
        farthest = ARMS_LENGTH + rules.player_radius
        heights = np.linspace(_SHORT_OF, rules.player_height, _HEIGHTS)
        starts = (feet[:, None] + heights[:, None] * UP).reshape(-1, 3)
        line, ends = self._targets(starts, farthest + heights[1])
        player = line // _HEIGHTS
        starts = starts[line]
        offset = ends - feet[player]
        aside = (np.hypot(offset[:, 0], offset[:, 1]) - rules.player_radius).clip(0)
        over = np.maximum(offset[:, 2] - rules.player_height, -offset[:, 2]).clip(0)
        near = np.hypot(aside, over) <= ARMS_LENGTH
        player, starts, step = player[near], starts[near], (ends - starts)[near]
        length = np.maximum(np.linalg.norm(step, axis=1, keepdims=True), 1e-30)
        ends = starts + step * (1 - _SHORT_OF / length).clip(0)
        return np.bincount(player[~is_blocked(starts.T, ends.T)], minlength=len(feet)) > 0

    def _targets(self, starts: Array, within: float) -> tuple[Array, Array]:
        """Return points of the prop that are worth reaching for: which start each is for, and
        where.
        """
        lines: list[int] = []
        ends: list[tuple[float, ...]] = []
        for line, start in enumerate((starts - self._center).tolist()):
            found = [hit[0] for hit in self._sample_tree.find_range(start, within)]
            found = found[:: 1 + len(found) // 8]
            if self._surface and (nearest := self._surface.find_nearest(start, within)[0]):
                found.append(nearest)
            lines += [line] * len(found)
            ends += [point[:] for point in found]
        return np.array(lines, np.intp), np.array(ends).reshape(-1, 3) + self._center
