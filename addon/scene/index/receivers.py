"""The level as a lamp lights it: what shadows land on, and what shades the casters."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from bpy.types import Collection, Object

from ...core.geometry import triangles
from ...core.geometry.arrays import Array
from ...core.geometry.boxes import are_inside, reach_into, sides
from ...core.geometry.faces import hit_times
from ...core.light.shade import Shade
from ...core.shadow.cast import Surfaces
from ...core.shadow.rays import STOPS, Body, bodies_of
from ..light_links import LightLinks
from ..materials.skins import MeshSpots
from .level_index import LevelIndex
from .obstacles import SceneObstacles
from .ray_trees import IDENTITY

_FEW_TRIANGLES = 256
_MOST_SKIPPED = 63  # Of a mesh's points, one in so many is counted.
_DOWN = np.array([[0], [0], [-1.0]])


class Receivers:
    """All that takes part and is rendered, less the casters and what light passes through."""

    def __init__(
        self,
        level: LevelIndex,
        casters: Sequence[Object],
        ignore: Collection | None,
        lamp: Object | None,
    ) -> None:
        self._links = LightLinks(lamp)
        self.level = level
        self.obstacles = SceneObstacles(level, casters, ignore, None)
        self._takes_part: dict[int, bool] = {}

    def rows_in(self, beam: Array, without: Array | None = None) -> Array:
        is_in = reach_into(self.level.low, self.level.high, beam)
        if without is not None:
            is_in[without] = False
        return self.taking_part(np.flatnonzero(is_in))

    def taking_part(self, rows: Array) -> Array:
        """Return those of any rows that receive or shade."""
        obstacles = self.obstacles
        unknown = [row for row in rows.tolist() if row not in self._takes_part]
        self._takes_part |= dict.fromkeys(unknown, False)
        for row in obstacles.solid(np.array(unknown, np.intp)).tolist() if unknown else ():
            is_rendered = self.level.rule.renders(obstacles.owner(row), obstacles.source(row))
            self._takes_part[row] = is_rendered and not self.level.skin(row).is_invisible
        taking: Array = rows[np.array([self._takes_part[row] for row in rows.tolist()], bool)]
        return taking

    def shading(self) -> Array:
        """Return all the rows that stop any of the lamp's light."""
        rows = self.taking_part(np.flatnonzero(~np.isnan(self.level.low[0])))
        shading: Array = rows[np.array([self._switches(row)[0] for row in rows.tolist()], bool)]
        return shading

    def shade(self, rows: Array) -> Shade:
        """Return all the triangles of some rows, to light many points past them."""
        faces = self.obstacles.faces_of(rows, np.empty((0, 4)))
        is_solid = np.ones(len(faces), bool)
        for row in rows.tolist():
            if not (skin := self.level.skin(row)).is_solid:
                own = slice(*faces.owners.searchsorted([row, row + 1]))
                by_slot = np.array([look.is_solid for look in skin.looks])
                is_solid[own] = by_slot[skin.slots(self.level.mesh(row), faces.numbers[own])]
        return Shade(faces.corners, faces.owners, faces.numbers, is_solid, self._opacities)

    def among(self, rows: Array, beam: Array) -> Array:
        """Return those of any rows, receivers or not, that reach into a beam."""
        near: Array = rows[reach_into(self.level.low[:, rows], self.level.high[:, rows], beam)]
        return near

    def count_in(self, row: int, beam: Array) -> float:
        """Return about how many triangles a row has in a beam, without building any tree."""
        mesh = self.level.mesh(row)
        if mesh.triangle_count <= _FEW_TRIANGLES:
            return mesh.triangle_count
        local = beam[:, :3] @ self.level.rows.matrices[row]
        local[:, 3] += beam[:, 3]
        points = mesh.points[:: min(1 + len(mesh.points) // _FEW_TRIANGLES, _MOST_SKIPPED)]
        return mesh.triangle_count * np.count_nonzero(are_inside(points, local)) / len(points)

    def surfaces(self, rows: Array, beam: Array) -> Surfaces:
        """Return those of the rows' triangles in a beam that shade or receive.

        A face counts as it is at its middle, so ask `textured_in` first.
        """
        surfaces = self._all_surfaces(rows, beam)
        if not self._are_solid(rows):
            middles = surfaces.corners.mean(axis=1).T
            opacity, seen = self._opacities(surfaces.owners, surfaces.numbers, middles, _DOWN)
            surfaces.shades[opacity < STOPS] = False
            surfaces.receives[np.maximum(opacity, seen) < STOPS] = False
            return surfaces.take(surfaces.shades | surfaces.receives)
        return surfaces

    def textured_in(self, rows: Array, beam: Array) -> Iterator[str]:
        """Yield the names of the materials in a beam whose opacity varies over a face."""
        for row in rows.tolist():
            skin = self.level.skin(row)
            if skin.is_textured:
                faces = self.obstacles.faces_of(np.array([row]), beam)
                inside = triangles.within(faces.corners.transpose(2, 0, 1), beam)[1]
                slots = np.unique(skin.slots(self.level.mesh(row), faces.numbers[inside]))
                yield from (skin.names[slot] for slot in slots if skin.looks[slot].is_textured)

    def _are_solid(self, rows: Array) -> bool:
        return all(self.level.skin(row).is_solid for row in rows.tolist())

    def _opacities(self, rows: Array, numbers: Array, points: Array, light: Array) -> Array:
        """These are the `Opacities` of any of the level's triangles."""
        level = self.level
        opacities = np.ones((2, len(rows)))
        # The instances of one mesh are taken together.
        alike = defaultdict(list)
        for row in np.unique(rows).tolist():
            if not level.skin(row).is_solid:
                alike[level.mesh(row), level.skin(row)].append(row)
        for (mesh, skin), own_rows in alike.items():
            own = np.flatnonzero(np.isin(rows, own_rows))
            matrices = level.rows.matrices[rows[own]]
            local = mesh.points[mesh.triangles[numbers[own]]]
            corners = local @ matrices[:, :, :3].swapaxes(1, 2) + matrices[:, None, :, 3]
            weights = triangles.weights_at(corners, points.T[own])
            along = (triangles.normals(corners) * light.take(own, axis=1, mode="clip").T).sum(
                axis=1
            )
            is_backfacing = along * np.linalg.det(matrices[:, :, :3]) > 0
            spots = MeshSpots(mesh, numbers[own], weights, is_backfacing)
            opacities[:, own] = skin.opacities(spots)
        return opacities

    def _all_surfaces(self, rows: Array, beam: Array) -> Surfaces:
        faces = self.obstacles.faces_of(rows, beam)
        switches = np.ones((2, len(self.level.rows.owners)), bool)
        for row in rows.tolist():
            switches[:, row] = self._switches(row)
        corners = faces.corners.transpose(2, 0, 1)
        return Surfaces(corners, faces.owners, faces.numbers, *switches[:, faces.owners])

    def bodies(self, rows: Array, beam: Array, choose: Callable[[Array], Array]) -> list[Body]:
        """Return the rows for rays in a beam. Only those that are dense there keep their trees.

        A body brings the rigid parts that lie outside the beam too, so that its tree lasts.
        `choose` returns those of them that count.
        """
        level = self.level
        self.obstacles.refuse_broken(level.with_broken_vertices(rows))
        # A flattened mesh has no inverse, by which rays could be taken into its own space.
        linear = level.rows.matrices[rows, :, :3]
        is_whole = np.abs(np.linalg.det(linear)) > 1e-9 * np.abs(linear).max(axis=(1, 2)) ** 3
        bodies = []
        taken: set[int] = set()
        for row in sorted(rows[is_whole].tolist(), key=lambda row: -level.mesh(row).triangle_count):
            if row not in taken and self.count_in(row, beam) > _FEW_TRIANGLES:
                bodies.append(self._body(row, choose(level.rigid_siblings(row))))
                taken.update(bodies[-1].owners.tolist())
        rest = rows[~np.isin(rows, list(taken))]
        if len(rest):
            opacities = None if self._are_solid(rest) else self._opacities
            bodies += bodies_of(self._all_surfaces(rest, beam), beam, opacities)
        return bodies

    def _body(self, row: int, siblings: Array) -> Body:
        """Return a row as a body, with those of its siblings that are rigid and lit as it is."""
        level = self.level
        switches = self._switches(row)
        parent = self.obstacles.owner(row).parent
        parts = {}
        for each in siblings.tolist() if len(siblings) > 1 else ():
            obj = self.obstacles.owner(each)
            if obj.parent == parent and self._switches(each) == switches:
                parts[each] = level.ray_trees.as_rigid_part(obj, level.mesh(each))
        rigid = {each: part for each, part in parts.items() if part}
        if row not in rigid or not np.linalg.det(np.reshape(rigid[row][1], (4, 4))):
            rigid = {row: (level.mesh(row), IDENTITY)}
        tree = level.ray_trees[tuple(rigid.values())]
        placed = np.vstack([level.rows.matrices[row], (0, 0, 0, 1)])
        matrix = placed @ np.linalg.solve(np.reshape(rigid[row][1], (4, 4)), tree.matrix)
        rows = np.array(list(rigid))
        opacities = None if self._are_solid(rows) else self._opacities
        return Body(tree, matrix, rows, *switches, opacities)

    def _switches(self, row: int) -> tuple[bool, bool]:
        """Return whether a row shades, and whether it receives."""
        both = owner, source = self.obstacles.owner(row), self.obstacles.source(row)
        shades = owner.visible_shadow and source.visible_shadow and self._links.blockers.has(*both)
        return shades, self._links.receivers.has(*both)

    def is_anything_under(self, low: Array, high: Array) -> bool:
        """Under a box, or in it."""
        column = sides(np.append(low[:2], -np.inf), high)
        surfaces = self.surfaces(self.rows_in(column), column)
        return bool(len(triangles.within(surfaces.corners, column)[0]))

    def floor_under(self, point: Array, slack: float) -> tuple[Array, Array] | None:
        """Return the first surface straight down from a point: the place, and the normal there."""
        column = sides(np.append(point[:2] - slack, -np.inf), point + slack)
        faces = self.obstacles.faces_within(column)
        drops = hit_times(faces.planes(slack), point[:, None], _DOWN, 0, 0)
        if not np.isfinite(drops).any():
            return None
        return point + _DOWN[:, 0] * drops.min(), faces.normals[:, drops.argmin()]
