"""What a marked object is in space: a volume to stand in, or faces to stand on."""

from collections.abc import Callable

import numpy as np
from bpy.types import Object

from ...core.geometry import topology
from ...core.geometry.arrays import Array
from ...core.geometry.batch_tracer import BatchTracer
from ...core.geometry.constants import DECAL, ENDLESS, OFF_THE_SEAMS, UP
from ...core.geometry.faces import Faces, hit_times
from ...core.geometry.placed_meshes import PlacedMesh, placed_box
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.read import hidden_meshes
from ...scene.read.hierarchies import Hierarchy
from ...scene.write import helpers

# Says which of (N, 3) feet a mark is reached from.
FeetTest = Callable[[Array], Array]


def whole_corners(hierarchy: Hierarchy, scene: EvaluatedScene) -> Array:
    """Return all its triangles, as (N, corner, axis), with those of hidden meshes and helpers."""
    found = [hierarchy.corners()]
    for obj in dict.fromkeys([*hierarchy.hidden(), *filter(helpers.role_of, hierarchy.members)]):
        mesh, matrix = hidden_meshes.read(obj, scene)
        found += PlacedMesh(mesh, matrix[None]).corners()
    return np.concatenate(found)


def volume(
    obj: Object, corners: Array, matrix: Array, is_passed_through: bool, step_height: float
) -> tuple[Array, FeetTest | None]:
    """Return the triangles that span a marked object, and if it is a volume, who stands in it.

    A volume may float up to a step above its floor.
    """
    contains = None
    if not len(corners) and obj.type == "EMPTY" and obj.empty_display_type in {"CUBE", "SPHERE"}:
        corners, contains = _in_empty(obj, matrix)
    elif len(corners) and is_passed_through and _is_closed(corners):
        contains = _inside(BatchTracer(Faces.loose(corners)))
    if contains is None:
        return corners, None
    lifts = DECAL * UP, step_height * UP
    return corners, lambda feet: contains(feet + lifts[0]) | contains(feet + lifts[1])


def floor(corners: Array, slack: float) -> FeetTest:
    """Who stands on these triangles, or within `slack` over or under them."""
    faces = Faces.loose(corners)
    tracer = BatchTracer(faces.take(np.flatnonzero(np.abs(faces.normals[2]) > 1e-4)))

    def stands_on(feet: Array) -> Array:
        point, _, _ = tracer.above((feet - slack * UP).T, 0, 2 * slack)
        return np.bincount(point, minlength=len(feet)) > 0

    return stands_on


def _inside(surface: BatchTracer) -> FeetTest:
    """A line up from inside a closed mesh leaves it more often than it enters."""

    def contains(points: Array) -> Array:
        points = points + OFF_THE_SEAMS
        point, face, _ = surface.above(points.T, 0, ENDLESS)
        faces = surface.faces.take(face)
        crossed = np.isfinite(hit_times(faces.planes(0), points[point].T, UP[:, None], 0, 0))
        inside: Array = np.bincount(point, crossed * np.sign(faces.normals[2]), len(points)) != 0
        return inside

    return contains


def _in_empty(obj: Object, matrix: Array) -> tuple[Array, FeetTest | None]:
    """Return the triangles of a cube or sphere Empty's box, and its test.

    It is None if it has no size.
    """
    rows = matrix[:3] * (*[obj.empty_display_size] * 3, 1)
    if np.linalg.matrix_rank(rows[:, :3]) < 3:
        return np.empty((0, 3, 3)), None
    inverse = np.linalg.inv(rows[:, :3])
    norm = 2 if obj.empty_display_type == "SPHERE" else np.inf

    def contains(points: Array) -> Array:
        inside: Array = np.linalg.norm((points - rows[:, 3]) @ inverse.T, norm, axis=1) <= 1
        return inside

    return next(placed_box(-np.ones(3), np.ones(3)).mapped(rows).corners()), contains


def _is_closed(corners: Array) -> bool:
    points = topology.welded(np.ascontiguousarray(corners.reshape(-1, 3), np.float32))
    return not len(topology.open_edges(points.reshape(-1, 3))[0])
