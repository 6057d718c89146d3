"""The level as one teleport sees it: less what arcs pass through, and with where they may land."""

import math
from collections import Counter
from collections.abc import Iterable

import numpy as np
from bpy.types import Collection, Object

from ...core.arc.tracer import RayCaster
from ...core.geometry.arrays import Array
from ...core.geometry.faces import Faces
from ..evaluated_scene import ids_of, lineage
from . import ray_casters
from .level_index import LevelIndex


class SceneObstacles:
    """Faces are numbered by their row in the level."""

    def __init__(
        self,
        level: LevelIndex,
        own: Iterable[Object | None],
        ignore: Collection | None,
        allowed: Collection | None,
        region: Object | None = None,
    ) -> None:
        """`own` objects and their descendants are the player's, and are passed through."""
        self.level = level
        self._own = {obj.session_uid for obj in own if obj is not None}
        self._ignore = None if ignore is None else ids_of(ignore.all_objects)
        if region is not None:
            self._ignore = np.append(
                [] if self._ignore is None else self._ignore, region.session_uid
            )
        self._allowed = None if allowed is None else ids_of(allowed.all_objects)

    def bounds(self) -> tuple[Array, Array] | None:
        return self.level.bounds

    def lowest(self) -> float:
        heights = self.level.low[2]
        remaining = np.flatnonzero(~np.isnan(heights))
        if self._ignore is not None:
            remaining = remaining[~self._among(remaining, self._ignore)]
        while len(remaining):
            row = remaining[heights[remaining].argmin()]
            if len(self._solid(np.array([row]))):
                return float(heights[row])
            remaining = remaining[self.level.rows.owners[remaining] != self.level.rows.owners[row]]
        return math.inf

    def ray_caster(self, low: Array, high: Array) -> RayCaster:
        return ray_casters.choose(self.level, self.level.rows_in(low, high))

    def rows_in(self, low: Array, high: Array) -> Array:
        return self._solid(self.level.rows_in(low, high))

    def faces_in(self, low: Array, high: Array) -> Faces:
        level, rows = self.level, self.rows_in(low, high)
        parts = [level.tree(row).corners_in(level.rows.matrices[row], low, high) for row in rows]
        counts = np.array([len(part) for part in parts], np.intp)
        corners = np.concatenate([np.empty((0, 3, 3)), *parts])
        return Faces.of(corners, rows.repeat(counts), self.allows(rows).repeat(counts))

    def triangle_count(self, low: Array, high: Array) -> int:
        """How many triangles the meshes that reach into a box have."""
        uses = Counter(map(self.level.mesh, self.rows_in(low, high).tolist()))
        return sum(count * len(self.level.trees[mesh].triangles) for mesh, count in uses.items())

    def allows(self, rows: Array) -> Array:
        if self._allowed is None:
            return np.ones(len(rows), bool)
        return self._among(rows, self._allowed)

    def owner(self, row: int) -> Object:
        return self.level.rows.objects[int(self.level.rows.owners[row])]

    def _solid(self, rows: Array) -> Array:
        if self._ignore is not None:
            rows = rows[~self._among(rows, self._ignore)]
        solid: Array = rows[
            np.array([self._own.isdisjoint(lineage(self.owner(row))) for row in rows], bool)
        ]
        return solid

    def _among(self, rows: Array, ids: Array) -> Array:
        """An instance is in a collection if its instancer is, or the object that it shows."""
        listed = self.level.rows
        return np.isin(listed.owners[rows], ids) | np.isin(listed.sources[rows], ids)
