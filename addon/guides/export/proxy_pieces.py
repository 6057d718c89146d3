"""A shadow proxy in a form that glTF and FBX can hold."""

import bpy
import numpy as np
from bpy.types import HookModifier, Mesh, Object, Scene

from ...core.geometry.arrays import Array
from ...core.shadow.proxy import shards
from ...scene import bulk
from ...scene.write import helpers


def split(proxy: Object, scratch: Scene) -> None:
    """No format has hooks, so each one's points become a mesh of their own under its object."""
    assert isinstance(proxy.data, Mesh)
    points = bulk.read(proxy.data.vertices, "co", np.float32, 3)
    groups = [[each.group for each in vertex.groups] for vertex in proxy.data.vertices]
    kept = np.ones(len(points), bool)
    for hook in [each for each in proxy.modifiers if isinstance(each, HookModifier)]:
        own = np.array(hook.vertex_indices)
        if len(own) and hook.object:
            bound = np.array(hook.matrix_inverse, float)
            mesh = _mesh_with_faces(points[own] @ bound[:3, :3].T + bound[:3, 3])
            piece = bpy.data.objects.new(proxy.name, mesh)
            scratch.collection.objects.link(piece)
            piece.parent = hook.object
            kept[own] = False
        proxy.modifiers.remove(hook)
    if not kept.any():
        bpy.data.objects.remove(proxy)
    if kept.all() or not kept.any():
        return
    names = [group.name for group in proxy.vertex_groups]
    proxy.data = _mesh_with_faces(points[kept])
    bones = [proxy.vertex_groups.new(name=name) for name in names]
    for number, old in enumerate(np.resize(np.flatnonzero(kept), len(proxy.data.vertices))):
        for group in groups[old]:
            bones[group].add([number], 1, "REPLACE")


def _mesh_with_faces(points: Array) -> Mesh:
    """One or two points are repeated, a hair aside, to make a triangle."""
    if len(points) < 3:
        points = np.resize(points, (3, 3)) + 1e-4 * max(np.abs(points).max(), 1e-3) * np.eye(3)
    faces = shards(points, np.zeros(len(points)))
    mesh = helpers.mesh_of(points, faces)
    mesh.shade_smooth()
    return mesh
