"""The level as one arc or shadow meets it: less what is passed through, with where to land."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from bpy.types import Collection, Material, Object

from ...core.errors import ShadowReachError
from ...core.floor.region import Region
from ...core.geometry.arrays import Array
from ...core.geometry.boxes import reach_into, sides
from ...core.geometry.faces import BLOCK, FLOOR, UNLISTED, Faces
from ...core.geometry.topology import Shells
from .. import engine_names
from ..evaluated_scene import ids_of, lineage
from ..read.meshes import broken_transform, broken_vertex
from .level_index import LevelIndex
from .mesh_trees import MeshTree

_PASS = -1
_MATERIAL_ROLES = {"FLOOR": FLOOR, "BLOCK": BLOCK, "PASS": _PASS}


@dataclass(frozen=True)
class Roles:
    """What the parts of a level are to a teleport. The three collections count while hidden."""

    allowed: Collection | Object | None = None  # The only floors.
    colliders: Collection | Object | None = None  # The level, in place of what is visible.
    blockers: Collection | Object | None = None  # Obstacles that are no floor.
    materials: Mapping[Material, str] = field(default_factory=dict)
    sees: Callable[[bool], bool] = lambda is_selectable: True  # Which objects count.


class SceneObstacles:
    """Faces are numbered by their row in the level."""

    def __init__(
        self,
        level: LevelIndex,
        own: Iterable[Object | None],
        ignore: Collection | None,
        roles: Roles | None = None,
        volumes: Sequence[Object] = (),
    ) -> None:
        """`own` objects and their descendants are the player's or the casters, and are left out.

        So are `volumes`, which only mark out space.
        """
        self.level = level
        roles = roles or Roles()
        self._roles = roles
        self._own = {obj.session_uid for obj in own if obj is not None}
        self._ignore = _ids(ignore)
        if volumes:
            ids = [volume.session_uid for volume in volumes]
            self._ignore = np.append([] if self._ignore is None else self._ignore, ids)
        listed = roles.allowed, roles.colliders, roles.blockers
        self._allowed, self._colliders, self._blockers = map(_ids, listed)
        self._materials = {
            each.session_uid: _MATERIAL_ROLES[role] for each, role in roles.materials.items()
        }
        if any(listed):
            level.include(obj for each in listed for obj in members(each))
        if level.missing:
            raise ShadowReachError(level.missing.message)
        if len(level.broken):
            self.refuse_broken(self.solid(level.broken))

    @cached_property
    def keep_out(self) -> list[Region]:
        """The cube and sphere Empties among the blockers."""
        volumes = []
        for obj in members(self._roles.blockers):
            if not is_volume(obj):
                continue
            matrix = self.level.scene.to_meters(obj)[:3]
            matrix[:, :3] *= obj.empty_display_size
            if abs(np.linalg.det(matrix[:, :3])) > 0:
                volumes.append(Region.placed(matrix, is_ball=obj.empty_display_type == "SPHERE"))
        return volumes

    def bounds(self) -> tuple[Array, Array] | None:
        return self.level.bounds

    def lowest(self) -> float:
        heights = self.level.low[2]
        remaining = self._listed(np.flatnonzero(~np.isnan(heights)))
        while len(remaining):
            row = remaining[heights[remaining].argmin()]
            if len(self.solid(np.array([row]))):
                return float(heights[row])
            remaining = remaining[self.level.rows.owners[remaining] != self.level.rows.owners[row]]
        return math.inf

    def rows_in(self, low: Array, high: Array) -> Array:
        return self.solid(self.level.rows_in(low, high))

    def rows_within(self, planes: Array) -> Array:
        return self.solid(np.flatnonzero(reach_into(self.level.low, self.level.high, planes)))

    def faces_in(self, low: Array, high: Array) -> Faces:
        return self._stopping_arcs(self.rows_in(low, high), sides(low, high))

    def faces_within(self, planes: Array) -> Faces:
        return self._stopping_arcs(self.rows_within(planes), planes)

    def allowed_rows(self, low: Array, high: Array) -> Array:
        rows = self.level.rows_in(low, high) if self._allowed is not None else np.empty(0, np.intp)
        allowed: Array = rows[self.allows(rows)]
        return allowed

    def allowed_in(self, low: Array, high: Array) -> Faces | None:
        if self._allowed is None:
            return None
        return self.faces_of(self.allowed_rows(low, high), sides(low, high))

    def faces_of(self, rows: Array, planes: Array) -> Faces:
        """Return at least those triangles of these rows that are inside (K, 4) planes."""
        level = self.level
        self.refuse_broken(level.with_broken_vertices(rows))
        parts = [self._tree(row).corners_in(level.rows.matrices[row], planes) for row in rows]
        counts = np.array([len(numbers) for _, numbers in parts], np.intp)
        corners = np.concatenate([np.empty((0, 3, 3)), *(corners for corners, _ in parts)])
        numbers = np.concatenate([np.empty(0, np.intp), *(numbers for _, numbers in parts)])
        owners = rows.repeat(counts)
        roles = self.row_roles(rows).repeat(counts)
        if not self._materials:
            return Faces.of(corners, owners, roles, numbers)
        own = [self.material_roles(row)[found] for row, (_, found) in zip(rows, parts, strict=True)]
        by_material = np.concatenate([np.empty(0, int), *own])
        roles = np.where((by_material == UNLISTED) | (roles == BLOCK), roles, by_material)
        kept = roles != _PASS
        return Faces.of(corners[kept], owners[kept], roles[kept], numbers[kept])

    def passed_faces(self, row: int) -> Array | None:
        """Return whether each of a row's triangles is fog or an outline, or None if none is.

        A material or an object that the user has given a role keeps it.
        """
        passed = self.level.passed_slots(row)
        if not any(passed):
            return None
        named = (self._allowed, self._colliders, self._blockers)
        if any(ids is not None and self._among(np.array([row]), ids)[0] for ids in named):
            return None
        has_role = [uid in self._materials for uid in self.level.materials(row)]
        by_slot = np.array(passed) & ~np.array(has_role)
        is_passed: Array = by_slot[self.level.skin(row).slots(self.level.mesh(row))]
        return is_passed

    def _stopping_arcs(self, rows: Array, planes: Array) -> Faces:
        faces = self.faces_of(rows, planes)
        for row in rows.tolist():
            if (is_passed := self.passed_faces(row)) is not None:
                own = np.flatnonzero(faces.owners == row)
                faces = faces.take(
                    np.delete(np.arange(len(faces)), own[is_passed[faces.numbers[own]]])
                )
        return faces

    def row_roles(self, rows: Array) -> Array:
        if self._allowed is not None:
            roles = np.where(self.allows(rows), FLOOR, UNLISTED)
        else:
            roles = np.full(len(rows), UNLISTED if FLOOR in self._materials.values() else FLOOR)
        return (
            roles
            if self._blockers is None
            else np.where(self._among(rows, self._blockers), BLOCK, roles)
        )

    def material_roles(self, row: int) -> Array:
        """Return the role of each of a row's triangles.

        That is UNLISTED if its material has no role.
        """
        if self._is_convex(row):
            return np.full(len(self._tree(row).triangles), UNLISTED)
        by_slot = [self._materials.get(uid, UNLISTED) for uid in self.level.materials(row)]
        roles: Array = np.array(by_slot or [UNLISTED]).take(self.level.mesh(row).slots, mode="clip")
        return roles

    def shells(self, owner: int) -> tuple[Shells, Array]:
        return self._tree(owner).shells, self.level.rows.matrices[owner]

    def boxes(self) -> tuple[Array, Array, Array]:
        rows = self.solid(np.flatnonzero(~np.isnan(self.level.low[0])))
        return rows, self.level.low[:, rows], self.level.high[:, rows]

    def triangle_count(self, low: Array, high: Array) -> int:
        """Return how many triangles the meshes that reach into a box have."""
        uses = Counter(map(self.level.mesh, self.rows_in(low, high).tolist()))
        return sum(count * mesh.triangle_count for mesh, count in uses.items())

    def rows_of(self, objects: Iterable[Object]) -> Array:
        return np.flatnonzero(np.isin(self.level.rows.owners, [obj.session_uid for obj in objects]))

    def ignores(self, obj: Object) -> bool:
        return self._ignore is not None and obj.session_uid in self._ignore

    def allows(self, rows: Array) -> Array:
        return (
            np.ones(len(rows), bool) if self._allowed is None else self._among(rows, self._allowed)
        )

    def owner(self, row: int) -> Object:
        return self.level.rows.objects[int(self.level.rows.owners[row])]

    def source(self, row: int) -> Object:
        """Return the object that a row shows: its owner, or what that instances."""
        return self.level.rows.instanced.get(int(self.level.rows.sources[row])) or self.owner(row)

    def _tree(self, row: int) -> MeshTree:
        tree = self.level.tree(row)
        return tree.hull if self._is_convex(row) else tree

    def _is_convex(self, row: int) -> bool:
        """Return whether a row is a collider whose name makes the engine take its convex hull."""
        return self._colliders is not None and engine_names.is_convex(self.source(row))

    def refuse_broken(self, rows: Array) -> None:
        for row in rows[:1]:
            has_place = np.isfinite(self.level.rows.matrices[row]).all()
            raise (broken_vertex if has_place else broken_transform)(self.owner(row))

    def _listed(self, rows: Array) -> Array:
        """Return those that the collections make part of the level."""
        keep = (
            rows < self.level.shown
            if self._colliders is None
            else self._among(rows, self._colliders)
        )
        if self._blockers is not None:
            keep |= self._among(rows, self._blockers)
        if self._ignore is not None:
            keep &= ~self._among(rows, self._ignore)
        listed: Array = rows[keep]
        return listed

    def solid(self, rows: Array) -> Array:
        """Return those of the rows that are part of this level."""
        rows = self._listed(rows)
        owners = [self.owner(row) for row in rows]
        sees = self._roles.sees
        keep = np.array(
            [self._own.isdisjoint(lineage(o)) and sees(not o.hide_select) for o in owners], bool
        )
        solid: Array = rows[keep]
        return solid

    def _among(self, rows: Array, ids: Array) -> Array:
        """Return which rows are in a collection.

        An instance is in a collection if its instancer is, or the object that it shows.
        """
        listed = self.level.rows
        return np.isin(listed.owners[rows], ids) | np.isin(listed.sources[rows], ids)


def is_volume(obj: Object) -> bool:
    """Return whether an object is a cube or sphere Empty that instances nothing."""
    has_shape = obj.type == "EMPTY" and obj.empty_display_type in {"CUBE", "SPHERE"}
    return has_shape and obj.instance_type == "NONE"


def members(listed: Collection | Object | None) -> list[Object]:
    """Return all the objects of a collection, or an object with its descendants."""
    if isinstance(listed, Object):
        return [listed, *listed.children_recursive]
    return list(listed.all_objects) if listed else []


def _ids(listed: Collection | Object | None) -> Array | None:
    if isinstance(listed, Collection):
        return ids_of(listed.all_objects)
    return None if listed is None else np.array([obj.session_uid for obj in members(listed)])
