"""The level as a lamp lights it: what shadows land on, and what shades the casters."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Collection, Object

from ...core.geometry import triangles
from ...core.geometry.arrays import Array
from ...core.geometry.boxes import reach_into, sides
from ...core.geometry.faces import hit_times
from ...core.shadow.cast import Surfaces
from ...core.shadow.cutout import MAX_EDGES, check_edges
from .level_index import LevelIndex
from .obstacles import SceneObstacles

NO_ROWS = np.empty(0, np.intp)
_DOWN = np.array([[0], [0], [-1.0]])


class Receivers:
    """All that takes part and is rendered, less the casters and what light passes through."""

    def __init__(
        self, level: LevelIndex, casters: Sequence[Object], ignore: Collection | None
    ) -> None:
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

    def surfaces(self, rows: Array, beam: Array, preferred: Array = NO_ROWS) -> Surfaces:
        for row in rows.tolist():
            mesh = self.level.mesh(row)
            if mesh.triangle_count > MAX_EDGES:
                # Judged by a sample first, because its tree takes seconds. Each point has edges.
                step = 1 + len(mesh.points) // 20_000
                local = beam @ np.vstack([self.level.rows.matrices[row], (0, 0, 0, 1)])
                inside = (mesh.points[::step] @ local[:, :3].T + local[:, 3] >= 0).all(axis=1)
                check_edges(2 * step * int(inside.sum()))
        faces = self.obstacles.faces_of(rows, beam)
        obstacles = self.obstacles
        clear = [
            row
            for row in rows
            if not (obstacles.owner(row).visible_shadow and obstacles.source(row).visible_shadow)
        ]
        shades = ~np.isin(faces.owners, clear)
        is_preferred = np.isin(faces.owners, preferred)
        return Surfaces(faces.corners.transpose(2, 0, 1), faces.owners, shades, is_preferred)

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
