"""Meshes placed in the world, once or many times."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Protocol

import numpy as np

from . import polygon
from .arrays import Array, chunks

# From so many on, finding all loose points takes longer than a box. Only its ends need that test.
_DENSE_POINTS = 50_000
_POINTS_IN_CACHE = 32_768
_POINTS_AT_ONCE = 500_000


class Mesh(Protocol):
    """Local geometry. Edges and triangles are asked for only when they are needed."""

    @property
    def points(self) -> Array: ...
    @property
    def on_faces(self) -> Array:
        """Whether each point is a corner of some face."""

    def are_on_faces(self, numbers: Array) -> bool:
        """Return whether a few points all are. For a dense mesh this is far quicker."""

    @property
    def edges(self) -> Array:
        """The sides of its faces. Loose edges are left out."""

    @property
    def is_finite(self) -> bool: ...
    @property
    def triangles(self) -> Array: ...
    @property
    def triangle_count(self) -> int: ...
    def bounds(self) -> tuple[float, ...]:
        """Return its box in its own space: the low corner, then the high one."""


def face_points(mesh: Mesh) -> Array:
    """Return a mesh's points with each loose one moved onto a face's corner, where it adds nothing.

    They keep their numbers, so that edges and triangles still index them.
    """
    if mesh.on_faces.all():
        return mesh.points
    return np.where(mesh.on_faces[:, None], mesh.points, mesh.points[mesh.on_faces.argmax()])


@dataclass(frozen=True)
class PlacedMesh:
    """A mesh, and a (K, 3, 4) world matrix for each of the K places where it stands."""

    mesh: Mesh
    matrices: Array

    def mapped(self, rows: Array) -> "PlacedMesh":
        """Return this mesh after a (3, 4) affine map."""
        # One large product, which is far quicker than a stack of small ones.
        by_row = rows[:, :3] @ self.matrices.transpose(1, 2, 0).reshape(3, -1)
        matrices = by_row.reshape(3, 4, -1).transpose(2, 0, 1)
        matrices[:, :, 3] += rows[:, 3]
        return PlacedMesh(self.mesh, matrices)

    def clouds(self) -> Iterator[tuple[Array, Array]]:
        """Yield the placed points in pieces: (K, 3, N) float32, and the float64 offset to add to
        them.

        float32 with one row an axis is many times quicker than float64 with one row a point.
        Holding the offset apart keeps it exact far from the origin.
        """
        points = face_points(self.mesh)
        step = max(1, _POINTS_AT_ONCE // len(points))
        for chunk in chunks(len(self.matrices), step):
            matrices = self.matrices[chunk]
            linear = matrices[:, :, :3].reshape(-1, 3).astype(np.float32)
            cloud = (linear @ points.T).reshape(len(matrices), 3, -1)
            offset = matrices[0, :, 3]
            if len(matrices) > 1:
                cloud += (matrices[:, :, 3] - offset).astype(np.float32)[:, :, None]
            yield cloud, offset

    def dense_bounds(self) -> Array | None:
        """Return the low and high corner of a dense mesh that stands once, by the quickest way.

        Return None for any other, and if a loose or broken point is outermost.
        """
        points = self.mesh.points
        if len(self.matrices) > 1 or len(points) <= _DENSE_POINTS:
            return None
        linear = self.matrices[0, :, :3].astype(np.float32)
        # The outermost points of each piece, and then the outermost of those.
        found = []
        for chunk in chunks(len(points), _POINTS_IN_CACHE):
            piece = linear @ points[chunk].T
            found += [chunk.start + piece.argmin(axis=1), chunk.start + piece.argmax(axis=1)]
        numbers = np.concatenate(found)
        placed = self.matrices[0, :, :3] @ points[numbers].T + self.matrices[0, :, 3:]
        ends = np.array([placed.argmin(axis=1), placed.argmax(axis=1)])
        is_sound = np.isfinite(placed).all() and self.mesh.are_on_faces(numbers[ends].ravel())
        return placed[[0, 1, 2], ends] if is_sound else None

    def corners(self) -> Iterator[Array]:
        """Yield the placed triangles in pieces, as (T, corner, axis)."""
        for cloud, offset in self.clouds():
            yield cloud.transpose(0, 2, 1)[:, self.mesh.triangles].reshape(-1, 3, 3) + offset


def merged(meshes: Iterable[PlacedMesh]) -> list[PlacedMesh]:
    """Return one entry for each distinct mesh, so that its copies are worked on together."""
    places: dict[int, list[PlacedMesh]] = {}
    for placed in meshes:
        places.setdefault(id(placed.mesh), []).append(placed)
    return [
        same[0]
        if len(same) == 1
        else PlacedMesh(same[0].mesh, np.concatenate([each.matrices for each in same]))
        for same in places.values()
    ]


def as_one_mesh(meshes: Sequence[PlacedMesh]) -> tuple[Array, Array]:
    """Return the (P, 3) placed points and the (N, 3) triangles of all, in order."""
    points = []
    faces = []
    count = 0
    for placed in meshes:
        local = face_points(placed.mesh)
        matrices = placed.matrices
        points.append(
            (local @ matrices[:, :, :3].swapaxes(1, 2) + matrices[:, None, :, 3]).reshape(-1, 3)
        )
        firsts = count + len(local) * np.arange(len(matrices))
        faces.append((placed.mesh.triangles + firsts[:, None, None]).reshape(-1, 3))
        count += len(points[-1])
    return np.concatenate(points), np.concatenate(faces)


def bounds(meshes: Sequence[PlacedMesh]) -> tuple[Array, Array]:
    """Return the tightest axis-aligned box around the meshes."""
    ends = [
        end + offset
        for placed in meshes
        for cloud, offset in placed.clouds()
        for end in (cloud.min(axis=(0, 2)), cloud.max(axis=(0, 2)))
    ]
    return np.min(ends, axis=0), np.max(ends, axis=0)


def footprint(meshes: Sequence[PlacedMesh]) -> Array:
    """Return the convex hull of the meshes, seen from above."""
    hulls = [
        polygon.hull(cloud[:, :2].transpose(1, 0, 2).reshape(2, -1)) + offset[:2]
        for placed in meshes
        for cloud, offset in placed.clouds()
    ]
    return polygon.hull(np.vstack(hulls).T)


@dataclass(frozen=True)
class MeshArrays:
    points: Array
    edges: Array
    triangles: Array

    @property
    def on_faces(self) -> Array:
        return np.ones(len(self.points), bool)

    def are_on_faces(self, numbers: Array) -> bool:
        return True

    @property
    def is_finite(self) -> bool:
        return bool(np.isfinite(self.points).all())

    @property
    def triangle_count(self) -> int:
        return len(self.triangles)

    def bounds(self) -> tuple[float, ...]:
        return (*self.points.min(axis=0), *self.points.max(axis=0))


# Of the corners (0, 0, 0), (0, 0, 1), (0, 1, 0) and so on, facing out.
BOX_QUADS = np.array(
    [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
)
_UNIT_BOX = MeshArrays(
    np.array(list(product((0, 1), repeat=3)), np.float32),
    np.array([(a, a | bit) for a in range(8) for bit in (1, 2, 4) if not a & bit]),
    np.vstack([BOX_QUADS[:, :3], BOX_QUADS[:, [0, 2, 3]]]),
)


def box_corners(meshes: Sequence[PlacedMesh]) -> Array:
    """Return the (N, 3) world corners of each mesh's own box, at each of its places."""
    if not meshes:
        return np.empty((0, 3))
    ends = np.array([placed.mesh.bounds() for placed in meshes]).reshape(-1, 2, 1, 3)
    ends = ends.repeat([len(placed.matrices) for placed in meshes], axis=0)
    local = np.where(_UNIT_BOX.points, ends[:, 1], ends[:, 0])
    matrices = np.concatenate([placed.matrices for placed in meshes])
    corners: Array = local @ matrices[:, :, :3].swapaxes(1, 2) + matrices[:, None, :, 3]
    return corners.reshape(-1, 3)


def some_points(meshes: Sequence[PlacedMesh], most: int) -> Array:
    """Return (N, 3) world corners of faces: up to so many from all over each mesh, at one place."""
    found = [np.empty((0, 3))]
    for placed in meshes:
        step = 1 + len(placed.mesh.points) // most
        local = placed.mesh.points[::step][placed.mesh.on_faces[::step]]
        found.append(local @ placed.matrices[0, :, :3].T + placed.matrices[0, :, 3])
    return np.vstack(found)


def placed_box(low: Array, high: Array) -> PlacedMesh:
    return PlacedMesh(_UNIT_BOX, np.column_stack([np.diag(high - low), low])[None])
