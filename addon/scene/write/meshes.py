"""Writes the meshes of shadow guides: boxes, prisms and the shadow itself."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Mesh, Object

from ...core.geometry.arrays import Array
from .. import bulk
from ..counters import work
from .objects import own_data

UNIT_SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


def prism_points(outline: Array, height: float) -> Array:
    """Return the corners of a prism that is centered on the XY plane: the
    bottom's, then the top's.
    """
    return np.column_stack(
        [np.tile(outline, (2, 1)), np.repeat([-0.5, 0.5], len(outline)) * height]
    )


def write_prism(obj: Object, outline: Array, height: float) -> None:
    """Make the object's mesh a prism over a convex outline, centered on its XY plane."""
    count = len(outline)
    points = prism_points(outline, height)
    faces: list[Sequence[int]] = []
    if count >= 3:
        faces = [(i, (i + 1) % count, (i + 1) % count + count, i + count) for i in range(count)]
        faces += [range(count - 1, -1, -1), range(count, 2 * count)]
    write_mesh(obj, points, faces)


def write_mesh(obj: Object, points: Array, faces: Sequence[Sequence[int]]) -> None:
    mesh = obj.data
    assert isinstance(mesh, Mesh)
    same_points = np.array_equal(
        bulk.read(mesh.vertices, "co", np.float32, 3), points.astype(np.float32)
    )
    if same_points and len(mesh.polygons) == len(faces):
        return
    work["writes"] += 1
    mesh = own_data(obj, Mesh)
    mesh.clear_geometry()
    mesh.from_pydata(points.tolist(), [], faces)


def write_unit_cube(obj: Object) -> None:
    write_prism(obj, UNIT_SQUARE, 1.0)
