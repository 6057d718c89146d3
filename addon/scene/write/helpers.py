"""Helpers: the plain meshes that we make for the user to keep, edit and export.

They are no guides, because nothing refreshes them. Nor are they part of the level: like a hidden
object, one counts only where a setting or a mark names it.
"""

import bmesh
import bpy
from bpy.types import Collection, Mesh, Object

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
    mesh.from_pydata(points.tolist(), [], faces.tolist())
    return mesh


def welded_mesh(corners: Array, distance: float) -> Mesh:
    """Return a new mesh from (N, corner, axis) triangles."""
    built = bmesh.new()
    mesh = bpy.data.meshes.new("Helper")
    for triangle in corners.tolist():
        built.faces.new([built.verts.new(point) for point in triangle])
    bmesh.ops.remove_doubles(built, verts=built.verts[:], dist=distance)
    bmesh.ops.delete(built, geom=[v for v in built.verts if not v.link_faces], context="VERTS")
    built.to_mesh(mesh)
    built.free()
    return mesh
