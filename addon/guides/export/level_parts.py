"""Reads blockers, anchors and teleport areas, and hands them to the target of an export."""

from collections.abc import Iterator, Mapping

import bmesh
import bpy
import numpy as np
from bpy.types import Mesh, Object
from mathutils import Matrix

from ...core.geometry.arrays import Array
from ...core.geometry.placed_meshes import PlacedMesh
from ...core.messages import Message
from ...scene import roles
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.index.obstacles import is_volume
from ...scene.read import hidden_meshes
from ...scene.read.hierarchies import may_have_geometry, read_hierarchies
from ...scene.write import helpers
from .targets.base import LevelMesh, Target


def add(parts: Mapping[Object, str], scene: EvaluatedScene, target: Target) -> list[Message]:
    """Add objects by their roles, in world space and in meters. Return warnings."""
    meshes = [
        LevelMesh(obj.name, corners, is_blocker=parts[obj] == helpers.BLOCKERS)
        for obj, corners in _shapes(parts, scene)
    ]
    warnings = target.add_meshes(meshes)
    for obj, role in parts.items():
        if role == helpers.ANCHOR:
            location, rotation, _ = Matrix(scene.matrix(obj, roles.ANCHOR).tolist()).decompose()
            target.add_anchor(obj.name, Matrix.LocRotScale(location[:], rotation, None))
        elif role == helpers.BLOCKERS and is_volume(obj):
            target.add_keep_out(obj.name, _volume(obj, scene))
    return warnings


def _volume(empty: Object, scene: EvaluatedScene) -> Mesh:
    built = bmesh.new()
    size = empty.empty_display_size
    matrix = Matrix(scene.to_meters(empty).tolist())
    if empty.empty_display_type == "SPHERE":
        bmesh.ops.create_icosphere(built, subdivisions=2, radius=size, matrix=matrix)
    else:
        bmesh.ops.create_cube(built, size=2 * size, matrix=matrix)
    bmesh.ops.recalc_face_normals(built, faces=built.faces[:])
    mesh = bpy.data.meshes.new("Keep Out")
    built.to_mesh(mesh)
    built.free()
    return mesh


def _shapes(parts: Mapping[Object, str], scene: EvaluatedScene) -> Iterator[tuple[Object, Array]]:
    """Yield each one's own (N, corner, axis) triangles, whether it is shown or not."""
    objects = [o for o, role in parts.items() if role != helpers.ANCHOR and may_have_geometry(o)]
    hierarchies = read_hierarchies(scene, [[obj] for obj in objects]) if objects else []
    for obj, hierarchy in zip(objects, hierarchies, strict=True):
        hierarchy.refuse_broken()
        placed = [part.placed for part in hierarchy.parts if part.owner == obj]
        if not placed:
            mesh, matrix = hidden_meshes.read(obj, scene)
            placed = [PlacedMesh(mesh, matrix[None])] * bool(len(mesh.points))
        corners = np.concatenate([np.empty((0, 3, 3)), *(c for p in placed for c in p.corners())])
        if scene.world_matrix(obj).is_negative:
            corners = corners[:, ::-1]
        if len(corners):
            yield obj, corners
