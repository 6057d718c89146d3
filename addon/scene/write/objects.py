"""Writes guide objects. Only what differs is written: each write costs a depsgraph update."""

from array import array
from collections.abc import Sequence
from typing import TypeVar

import bpy
import numpy as np
from bpy.types import ID, Material, Mesh, NodeSocket, Object
from mathutils import Matrix

from ...core.errors import ShadowReachError
from ...core.geometry.arrays import Array
from .. import bulk
from ..counters import work
from ..evaluated_scene import EvaluatedScene

PROPERTY = "shadow_reach"
UNIT_SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])

_DELTAS = {
    "delta_location": (0, 0, 0),
    "delta_rotation_euler": (0, 0, 0),
    "delta_rotation_quaternion": (1, 0, 0, 0),
    "delta_scale": (1, 1, 1),
}

Color = tuple[float, float, float, float]  # Linear, with alpha.
_Data = TypeVar("_Data", Mesh, bpy.types.Curve)


def is_guide(obj: Object) -> bool:
    # Asked first, because merely reading the property would add it to the user's object.
    return obj.is_property_set(PROPERTY) and getattr(obj, PROPERTY).format > 0


def is_editable(block: ID) -> bool:
    return block.library is None and block.override_library is None


def assign(target: object, name: str, value: object) -> None:
    """Set a property unless it has that value already, as far as float32 can tell."""
    current = getattr(target, name)
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, list | tuple):
        same = array("f", current[:]) == array("f", value)
    elif isinstance(value, float):
        same = current == array("f", [value])[0]
    else:
        same = current == value
    if not same:
        work["writes"] += 1
        setattr(target, name, value)


def parent_matrix(obj: Object, scene: EvaluatedScene) -> Matrix:
    """What the object's parent, or parent bone, contributes to its world matrix."""
    if obj.parent is None:
        return Matrix.Identity(4)
    parent = obj.parent.evaluated_get(scene.depsgraph)
    if obj.parent_type == "BONE":
        if not parent.pose or not (bone := parent.pose.bones.get(obj.parent_bone)):
            return parent.matrix_world
        if bone.bone.use_relative_parent:
            return parent.matrix_world @ bone.matrix_channel
        return parent.matrix_world @ bone.matrix @ Matrix.Translation((0, bone.bone.length, 0))
    if obj.parent_type in {"VERTEX", "VERTEX_3"}:
        raise ShadowReachError(
            '"{name}" has a vertex parent, which a guide cannot follow. '
            "Parent it to an object or a bone.",
            name=obj.name,
        )
    return parent.matrix_world


def place(obj: Object, scene: EvaluatedScene, placement: Array, scale: Array) -> None:
    """Put the object at a world location, rotation and scale, whatever its parent does."""
    if obj.parent is not None:
        # Cancelling the parent leaves no shear, which location, rotation and scale cannot hold.
        assign(obj, "matrix_parent_inverse", parent_matrix(obj, scene).inverted_safe())
    for name, neutral in _DELTAS.items():
        assign(obj, name, neutral)
    rotation = Matrix(placement[:3, :3].tolist())
    assign(obj, "location", placement[:3, 3])
    assign(obj, "scale", scale)
    if obj.rotation_mode == "AXIS_ANGLE":
        obj.rotation_mode = "QUATERNION"
    if obj.rotation_mode == "QUATERNION":
        assign(obj, "rotation_quaternion", rotation.to_quaternion()[:])
    else:
        assign(obj, "rotation_euler", rotation.to_euler(obj.rotation_mode)[:])


def own_data(obj: Object, kind: type[_Data]) -> _Data:
    """The object's mesh or curve, copied first if a linked duplicate shares it."""
    data = obj.data
    assert isinstance(data, kind)
    if data.users - data.use_fake_user > 1 or not is_editable(data):
        obj.data = data.copy()
        return own_data(obj, kind)
    return data


def prism_points(outline: Array, height: float) -> Array:
    """The corners of a prism that is centered on the XY plane: the bottom's, then the top's."""
    return np.column_stack(
        [np.tile(outline, (2, 1)), np.repeat([-0.5, 0.5], len(outline)) * height]
    )


def write_prism(obj: Object, outline: Array, height: float) -> None:
    """Make the object's mesh a prism over a convex outline, centered on its XY plane."""
    count, points = len(outline), prism_points(outline, height)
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


def new_material(name: str, color: Color) -> Material:
    """A material that looks the same in Solid shading and in a render."""
    material = bpy.data.materials.new(name)
    if material.node_tree is None:
        material.use_nodes = True
    set_color(material, color)
    return material


def color_targets(material: Material) -> list[tuple[Material | NodeSocket, str]]:
    """Every property that holds the material's color."""
    targets: list[tuple[Material | NodeSocket, str]] = [(material, "diffuse_color")]
    for node in material.node_tree.nodes if material.node_tree else ():
        if node.type == "BSDF_PRINCIPLED":
            targets.append((node.inputs[0], "default_value"))
    return targets


def set_color(material: Material, color: Color) -> None:
    for target, name in color_targets(material):
        assign(target, name, color)


def remove(obj: Object) -> None:
    """Delete an object of ours, with the data and materials that nothing else uses."""
    data = obj.data
    materials = [slot.material for slot in obj.material_slots if slot.material]
    bpy.data.objects.remove(obj)
    for blocks in ([data] if data else [], materials):
        bpy.data.batch_remove([block for block in blocks if block.users == 0])
