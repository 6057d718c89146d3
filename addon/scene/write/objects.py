"""Writes guide objects. Only what differs is written: each write costs a depsgraph update."""

from array import array
from typing import TypeVar

import bpy
import numpy as np
from bpy.types import ID, Mesh, Object
from mathutils import Matrix

from ...core.errors import ShadowReachError
from ...core.geometry.arrays import Array
from ..counters import work
from ..evaluated_scene import EvaluatedScene

PROPERTY = "shadow_reach"

_DELTAS = {
    "delta_location": (0, 0, 0),
    "delta_rotation_euler": (0, 0, 0),
    "delta_rotation_quaternion": (1, 0, 0, 0),
    "delta_scale": (1, 1, 1),
}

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
    """Return what the object's parent, or parent bone, contributes to its world matrix."""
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
    """Return the object's mesh or curve, copied first if a linked duplicate shares it."""
    data = obj.data
    assert isinstance(data, kind)
    if data.users - data.use_fake_user > 1 or not is_editable(data):
        obj.data = data.copy()
        return own_data(obj, kind)
    return data


def remove(obj: Object) -> None:
    """Delete an object of ours, with the data and materials that nothing else uses."""
    blocks: list[ID] = [obj]
    if obj.data and obj.data.users == 1:
        materials = {slot.material for slot in obj.material_slots if slot.material}
        blocks += [obj.data, *(material for material in materials if material.users == 1)]
    # In one call, so that an interrupt leaves no orphans.
    bpy.data.batch_remove(blocks)
