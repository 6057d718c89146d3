"""The trees that rays of light are cast at: one for a mesh, or for the rigid parts of one thing.

A car's body is some twenty meshes inside one another. One tree for all is five times as quick as a
tree for each. It is built in their parent's space, so it lasts while the car moves.
"""

from collections import OrderedDict
from collections.abc import Sequence

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.geometry import placed_meshes
from ...core.geometry.arrays import Array, spread
from ...core.geometry.placed_meshes import PlacedMesh
from ...core.shadow.rays import RayTree
from ..animation import rigs
from ..counters import work
from ..read.meshes import AnyMesh

# A mesh, and the 16 numbers of its matrix in the tree's space, row by row.
TreePart = tuple[AnyMesh, tuple[float, ...]]

IDENTITY = tuple(np.eye(4).ravel().tolist())
_TRIANGLE_BUDGET = 2_000_000  # Some 250 bytes each.
_MOST_JOINED = 1_000_000  # Triangles in one tree of several meshes.
_SPREAD = 1.5  # How many times wider than the largest of them some parts may be together.


class RayTrees:
    """The trees that were used last, up to a budget."""

    def __init__(self) -> None:
        self._trees: OrderedDict[tuple[TreePart, ...], RayTree] = OrderedDict()
        self._first_seen: dict[int, tuple[Matrix, TreePart]] = {}  # By the object's id.

    def __getitem__(self, parts: tuple[TreePart, ...]) -> RayTree:
        if parts not in self._trees:
            self._trees[parts] = _build(parts)
            while len(self._trees) > 1 and self._triangle_count() > _TRIANGLE_BUDGET:
                self._trees.popitem(last=False)
        self._trees.move_to_end(parts)
        return self._trees[parts]

    def as_rigid_part(self, obj: Object, mesh: AnyMesh) -> TreePart | None:
        """Return an object in its parent's space, unless it may move or change there.

        One that has been edited is left out too, so that a drag rebuilds the others' tree once.
        """
        is_driven = obj.animation_data or obj.constraints or obj.rigid_body or rigs.rig_of(obj)
        if is_driven or obj.parent_type != "OBJECT":
            return None
        local = obj.matrix_parent_inverse @ obj.matrix_basis
        if obj.session_uid not in self._first_seen:
            numbers = tuple(value for row in local[:] for value in row[:])
            self._first_seen[obj.session_uid] = local, (mesh, numbers)
        first, part = self._first_seen[obj.session_uid]
        return part if first == local and part[0] is mesh else None

    def keep_only(self, meshes: set[AnyMesh]) -> None:
        for parts in list(self._trees):
            if not all(mesh in meshes for mesh, _ in parts):
                del self._trees[parts]

    def _triangle_count(self) -> int:
        return sum(len(tree.numbers) for tree in self._trees.values())


def are_worth_joining(parts: Sequence[TreePart]) -> bool:
    """Return whether they lie in one another, and are not spread out like the props of a level."""
    if len(parts) < 2 or sum(mesh.triangle_count for mesh, _ in parts) > _MOST_JOINED:
        return False
    placed = [PlacedMesh(mesh, np.reshape(matrix, (1, 4, 4))[:, :3]) for mesh, matrix in parts]
    corners = placed_meshes.box_corners(placed).reshape(-1, 8, 3)
    largest = np.linalg.norm(np.ptp(corners, axis=1), axis=1).max()
    return bool(np.linalg.norm(np.ptp(corners, axis=(0, 1))) <= _SPREAD * largest)


def _build(parts: Sequence[TreePart]) -> RayTree:
    work["ray trees built"] += 1
    points, triangles = placed_meshes.as_one_mesh(
        [PlacedMesh(mesh, np.reshape(matrix, (1, 4, 4))[:, :3]) for mesh, matrix in parts]
    )
    counts: Array = np.array([mesh.triangle_count for mesh, _ in parts])
    return RayTree(points, triangles, *spread(counts))
