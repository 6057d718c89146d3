"""The level as a lamp lights it: what shadows land on, and what shades the casters."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Collection, Material, Object

from ...core.geometry import triangles
from ...core.geometry.arrays import Array
from ...core.geometry.boxes import reach_into, sides
from ...core.geometry.faces import hit_times
from ...core.shadow.cast import Surfaces
from ..light_links import LightLinks
from .level_index import LevelIndex
from .obstacles import SceneObstacles

NO_ROWS = np.empty(0, np.intp)
_DOWN = np.array([[0], [0], [-1.0]])


class Receivers:
    """All that takes part and is rendered, less the casters and what light passes through."""

    def __init__(
        self, level: LevelIndex, casters: Sequence[Object], ignore: Collection | None, lamp: Object
    ) -> None:
        self._links = LightLinks(lamp)
        self.level = level
        self.obstacles = SceneObstacles(level, casters, ignore, None)

    def rows_in(self, beam: Array) -> Array:
        rows = self.obstacles.rows_within(beam)
        obstacles = self.obstacles
        shown = [
            self.level.rule.renders(obstacles.owner(row), obstacles.source(row)) for row in rows
        ]
        rendered: Array = rows[np.array(shown, bool)]
        return rendered

    def among(self, rows: Array, beam: Array) -> Array:
        """Return those of any rows, receivers or not, that reach into a beam."""
        near: Array = rows[reach_into(self.level.low[:, rows], self.level.high[:, rows], beam)]
        return near

    def count_in(self, rows: Array, beam: Array, enough: int) -> int:
        """Return about how many triangles these rows have in a beam, without building any tree.

        If they have no more than `enough` in all, that number is returned.
        """
        meshes = [self.level.mesh(row) for row in rows.tolist()]
        total = sum(mesh.triangle_count for mesh in meshes)
        if total <= enough:
            return total
        step = 1 + total // 100_000
        count = 0.0
        for row, mesh in zip(rows.tolist(), meshes, strict=True):
            local = beam @ np.vstack([self.level.rows.matrices[row], (0, 0, 0, 1)])
            inside = (mesh.points[::step] @ local[:, :3].T + local[:, 3] >= 0).all(axis=1)
            count += mesh.triangle_count * inside.sum() / max(len(inside), 1)
        return int(count)

    def surfaces(
        self, rows: Array, beam: Array, preferred: Array, materials: Sequence[Material] = ()
    ) -> Surfaces:
        """Return the rows' triangles in a beam.

        Those of the `preferred` rows are preferred, or with `materials`, only those that have one.
        """
        faces = self.obstacles.faces_of(rows, beam)
        shades = np.ones(len(self.level.rows.owners), bool)
        receives = shades.copy()
        for row in rows.tolist():
            both = self.obstacles.owner(row), self.obstacles.source(row)
            shades[row] = all(obj.visible_shadow for obj in both) and self._links.blockers.has(
                *both
            )
            receives[row] = self._links.receivers.has(*both)
        is_preferred = np.isin(faces.owners, preferred)
        if materials:
            is_preferred &= self.level.have_materials(faces, materials)
        owners = faces.owners
        corners = faces.corners.transpose(2, 0, 1)
        return Surfaces(
            corners, owners, faces.numbers, shades[owners], receives[owners], is_preferred
        )

    def is_anything_under(self, low: Array, high: Array) -> bool:
        """Under a box, or in it."""
        column = sides(np.append(low[:2], -np.inf), high)
        faces = self.obstacles.faces_of(self.rows_in(column), column)
        return bool(len(triangles.within(faces.corners.transpose(2, 0, 1), column)[0]))

    def floor_under(self, point: Array, slack: float) -> tuple[Array, Array] | None:
        """Return the first surface straight down from a point: the place, and the normal there."""
        column = sides(np.append(point[:2] - slack, -np.inf), point + slack)
        faces = self.obstacles.faces_of(self.obstacles.rows_within(column), column)
        drops = hit_times(faces.planes(slack), point[:, None], _DOWN, 0, 0)
        if not np.isfinite(drops).any():
            return None
        return point + _DOWN[:, 0] * drops.min(), faces.normals[:, drops.argmin()]
