"""Helpers: the plain meshes that we make for the user to keep, edit and export.

They are no guides, because nothing refreshes them. Nor are they part of the level: like a hidden
object, one counts only where a setting or a mark names it.
"""

import bmesh
import bpy
import numpy as np
from bpy.types import Collection, Mesh, Object

from ...core.geometry import topology
from ...core.geometry.arrays import Array
from .materials import Color, new_material
from .objects import assign

ROLE = "shadow_reach_role"  # A custom property. Deleting it makes a helper an ordinary object.
PLAY_AREA = "PLAY_AREA"
BLOCKERS = "BLOCKERS"
TELEPORT_AREA = "TELEPORT_AREA"
PROXY = "SHADOW_PROXY"
ANCHOR = "ANCHOR"  # We make none, but export the user's along with the helpers.


def role_of(obj: Object) -> str:
    """Return a helper's role, or nothing for an object that is no helper."""
    return str(obj.get(ROLE, ""))


def add(name: str, role: str, mesh: Mesh, home: Collection, color: Color) -> Object:
    obj = bpy.data.objects.new(name, mesh)
    obj[ROLE], obj.hide_render = role, True
    assign(obj, "color", color)
    obj.visible_shadow = obj.visible_diffuse = obj.visible_glossy = False
    mesh.name = name
    mesh.materials.append(new_material(name, color))
    home.objects.link(obj)
    return obj


def mesh_of(points: Array, faces: Array) -> Mesh:
    mesh = bpy.data.meshes.new("Helper")
    fill(mesh, points, faces)
    return mesh


def fill(mesh: Mesh, points: Array, faces: Array, weld: float = 0) -> None:
    """Replace a mesh's geometry. Points that are within `weld` of each other become one."""
    mesh.clear_geometry()
    mesh.from_pydata(points.tolist(), [], faces.tolist())
    if weld:
        built = bmesh.new()
        built.from_mesh(mesh)
        bmesh.ops.remove_doubles(built, verts=built.verts[:], dist=weld)
        bmesh.ops.delete(built, geom=[v for v in built.verts if not v.link_faces], context="VERTS")
        built.to_mesh(mesh)
        built.free()
    mesh.update()


def indexed(corners: Array) -> tuple[Array, Array]:
    """Return the points and faces of (N, corner, axis) triangles. Equal corners share a point."""
    points = np.ascontiguousarray(corners.reshape(-1, 3), np.float32)
    used, faces = np.unique(topology.welded(points), return_inverse=True)
    faces = faces.reshape(-1, 3)
    return points[used], faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
