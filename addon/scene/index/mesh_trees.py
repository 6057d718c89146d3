"""Search trees for meshes, built on first use and dropped when they take too much memory."""

from collections import OrderedDict
from functools import cached_property

import bmesh
import numpy as np

from ...core.geometry.arrays import Array
from ...core.geometry.boxes import BoxTree, reach_into
from ...core.geometry.topology import Shells
from ..counters import work
from ..read.meshes import AnyMesh

TRIANGLE_BUDGET = 3_000_000  # Some 200 bytes each.
_TREE_COST = 50  # What the smallest mesh costs, counted in triangles.
_FEW_TRIANGLES = 256


class MeshTree:
    """One mesh, ready for queries in its own space."""

    def __init__(self, points: Array, triangles: Array) -> None:
        self.points = points
        self.triangles = triangles
        self.cost = len(self.triangles) + _TREE_COST

    @cached_property
    def _box_tree(self) -> BoxTree:
        work["trees built"] += 1
        corners = np.ascontiguousarray(self.points.T).take(self.triangles.T, axis=1)
        return BoxTree(corners.min(axis=1), corners.max(axis=1), width=32)

    @cached_property
    def shells(self) -> Shells:
        return Shells(self.points, self.triangles)

    @cached_property
    def hull(self) -> "MeshTree":
        """Its convex hull. A flat mesh has none, and stands for itself."""
        cloud = bmesh.new()
        try:
            for point in np.unique(self.points, axis=0).tolist():
                cloud.verts.new(point)
            bmesh.ops.convex_hull(cloud, input=list(cloud.verts))
            corners = np.array([[corner.co[:] for corner in face.verts] for face in cloud.faces])
        finally:
            cloud.free()
        if len(corners) < 4:
            return self
        return MeshTree(corners.reshape(-1, 3), np.arange(3 * len(corners)).reshape(-1, 3))

    def corners_in(self, matrix: Array, planes: Array) -> tuple[Array, Array]:
        """Return at least the triangles inside (K, 4) world planes: (N, corner,
        axis), and numbers.
        """
        linear = matrix[:, :3]
        offset = matrix[:, 3]
        triangles = self.triangles
        numbers = None
        if len(triangles) > _FEW_TRIANGLES and len(planes):
            # Planes go into the mesh's space with no inverse, which a flattened object lacks.
            local = planes @ np.vstack([matrix, (0, 0, 0, 1)])
            _, found = self._box_tree.search(
                np.zeros((0, 1)), lambda _, box: reach_into(box[:3], box[3:], local)
            )
            numbers = np.sort(found)
            triangles = triangles[numbers]
        if np.linalg.det(linear) < 0:
            triangles = triangles[:, ::-1]  # Or a mirror would turn the faces inside out.
        corners: Array = self.points[triangles.ravel()] @ linear.T + offset
        return corners.reshape(-1, 3, 3), np.arange(len(triangles)) if numbers is None else numbers


class MeshTrees:
    """The trees that were used last, up to the budget."""

    def __init__(self) -> None:
        self._trees: OrderedDict[AnyMesh, MeshTree] = OrderedDict()
        self.cost = 0

    def __getitem__(self, mesh: AnyMesh) -> MeshTree:
        tree = self._trees.get(mesh)
        if tree is None:
            tree = self._trees[mesh] = MeshTree(mesh.points, mesh.triangles)
            self.cost += tree.cost
            while self.cost > TRIANGLE_BUDGET and len(self._trees) > 1:
                self.drop(next(iter(self._trees)))
        self._trees.move_to_end(mesh)
        return tree

    def drop(self, mesh: AnyMesh) -> None:
        tree = self._trees.pop(mesh, None)
        if tree is not None:
            self.cost -= tree.cost
            mesh.unload()

    def keep_only(self, meshes: set[AnyMesh]) -> None:
        for mesh in self._trees.keys() - meshes:
            self.drop(mesh)
