"""The level as one arc or shadow meets it: less what is passed through, with where to land."""

import math
from collections import Counter
from collections.abc import Iterable

import numpy as np
from bpy.types import Collection, Object

from ...core.arc.tracer import RayCaster
from ...core.errors import ShadowReachError
from ...core.geometry.arrays import Array
from ...core.geometry.boxes import reach_into, sides
from ...core.geometry.faces import Faces
from ...core.geometry.topology import Shells
from ..evaluated_scene import ids_of, lineage
from ..meshes import broken_transform, broken_vertex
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
        """`own` objects and their descendants are the player's or the casters, and are left out."""
        self.level = level
        self._own = {obj.session_uid for obj in own if obj is not None}
        self._ignore = None if ignore is None else ids_of(ignore.all_objects)
        if region is not None:
            self._ignore = np.append(
                [] if self._ignore is None else self._ignore, region.session_uid
            )
        self._allowed = None if allowed is None else ids_of(allowed.all_objects)
        if level.missing:
            raise ShadowReachError(level.missing.message)
        if len(level.broken):
            self._refuse_broken(self._solid(level.broken))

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
        level = self.level
        # A mesh's box leaves out a vertex that is NaN, so it may well be higher than it seems.
        column = level.rows_in(np.append(low[:2], -np.inf), np.append(high[:2], np.inf))
        if len(broken := level.with_broken_vertices(column)):
            self._refuse_broken(self._solid(broken))
        inside = (level.low[2, column] <= high[2]) & (level.high[2, column] >= low[2])
        return ray_casters.choose(level, column[inside])

    def rows_in(self, low: Array, high: Array) -> Array:
        return self._solid(self.level.rows_in(low, high))

    def faces_in(self, low: Array, high: Array) -> Faces:
        return self.faces_of(self.rows_in(low, high), sides(low, high))

    def rows_within(self, planes: Array) -> Array:
        return self._solid(np.flatnonzero(reach_into(self.level.low, self.level.high, planes)))

    def faces_of(self, rows: Array, planes: Array) -> Faces:
        """At least those triangles of these rows that are inside (K, 4) planes."""
        level = self.level
        self._refuse_broken(level.with_broken_vertices(rows))
        parts = [level.tree(row).corners_in(level.rows.matrices[row], planes) for row in rows]
        counts = np.array([len(numbers) for _, numbers in parts], np.intp)
        corners = np.concatenate([np.empty((0, 3, 3)), *(corners for corners, _ in parts)])
        numbers = np.concatenate([np.empty(0, np.intp), *(numbers for _, numbers in parts)])
        return Faces.of(corners, rows.repeat(counts), self.allows(rows).repeat(counts), numbers)

    def shells(self, owner: int) -> tuple[Shells, Array]:
        return self.level.tree(owner).shells, self.level.rows.matrices[owner]

    def boxes(self) -> tuple[Array, Array, Array]:
        rows = self._solid(np.flatnonzero(~np.isnan(self.level.low[0])))
        return rows, self.level.low[:, rows], self.level.high[:, rows]

    def triangle_count(self, low: Array, high: Array) -> int:
        """How many triangles the meshes that reach into a box have."""
        uses = Counter(map(self.level.mesh, self.rows_in(low, high).tolist()))
        return sum(count * mesh.triangle_count for mesh, count in uses.items())

    def rows_of(self, objects: Iterable[Object]) -> Array:
        return np.flatnonzero(np.isin(self.level.rows.owners, [obj.session_uid for obj in objects]))

    def ignores(self, obj: Object) -> bool:
        return self._ignore is not None and obj.session_uid in self._ignore

    def allows(self, rows: Array) -> Array:
        if self._allowed is None:
            return np.ones(len(rows), bool)
        return self._among(rows, self._allowed)

    def owner(self, row: int) -> Object:
        return self.level.rows.objects[int(self.level.rows.owners[row])]

    def _refuse_broken(self, rows: Array) -> None:
        for row in rows[:1]:
            has_place = np.isfinite(self.level.rows.matrices[row]).all()
            raise (broken_vertex if has_place else broken_transform)(self.owner(row))

    def source(self, row: int) -> Object:
        """The object that a row shows: its owner, or what that instances."""
        return self.level.rows.instanced.get(int(self.level.rows.sources[row])) or self.owner(row)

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
