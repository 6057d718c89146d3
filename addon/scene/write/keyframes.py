"""Writes and removes our keyframes. They are told from the user's by their type, Generated."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Action, FCurve, Keyframe, Object
from mathutils import Matrix

from ...core.geometry.arrays import Array
from .. import bulk
from .curves import own_material
from .objects import is_editable


def _number(field: str, identifier: str) -> int:
    prop: Any = Keyframe.bl_rna.properties[field]
    number: int = prop.enum_items[identifier].value
    return number


def _fcurves(block: Any) -> Any:
    """Return the F-curves that animate a data-block, or None.

    Its action is copied if it is shared.
    """
    animation = block.animation_data
    if animation is None or (action := animation.action) is None:
        return None
    if action.users - action.use_fake_user > 1 or not is_editable(action):
        action = animation.action = action.copy()
    return fcurves_in(animation)


def fcurves_in(user: Any) -> Any:
    """Return the F-curves that animation data or an NLA strip takes from its action, or None."""
    action = user.action
    if action is None:
        return None
    if not hasattr(user, "action_slot"):  # Slots came with Blender 4.4.
        return action.fcurves
    if user.action_slot is None:
        return None
    strips = (strip for layer in action.layers for strip in layer.strips)
    bags = (strip.channelbag(user.action_slot) for strip in strips)
    return next((bag.fcurves for bag in bags if bag), None)


def write(target: Any, name: str, frames: Array, values: Array, holds: Array) -> set[int]:
    """Key a property, one row a frame. Keys marked in `holds` do not blend into the next.

    Returns the frames on which a key of the user's was kept instead.
    """
    block = target.id_data
    path = target.path_from_id(name)
    if block.animation_data_create().action is None:
        # Left to itself, Blender 4.4 and later would borrow the action of a related data-block.
        block.animation_data.action = bpy.data.actions.new(block.name)
    kept: set[int] = set()
    for index, column in enumerate(values.T):
        curves = _fcurves(block)
        if curves is None or (curve := curves.find(path, index=index)) is None:
            # The one way to make a working F-curve on every version.
            component = index if values.shape[1] > 1 else -1
            target.keyframe_insert(name, index=component, frame=int(frames[0]), keytype="GENERATED")
            curve = _fcurves(block).find(path, index=index)
            curve.keyframe_points.clear()
        taken = np.isin(frames, bulk.read(curve.keyframe_points, "co", np.float32, 2)[:, 0])
        kept.update(frames[taken].tolist())
        _append(curve, np.column_stack([frames, column])[~taken], holds[~taken])
    return kept


def write_poses(
    obj: Object, frames: Array, poses: Array, scales: Array, holds: Array, *, euler: bool = True
) -> set[int]:
    """Key location and rotation from 4x4 poses, and scale, taking the short way round."""
    # Euler angles are easier to edit, but a box that spins on a wall would lock their gimbal.
    if euler and np.allclose(poses[:, 2, 2], 1, rtol=0, atol=1e-12):
        obj.rotation_mode = "XYZ"
        channel = "rotation_euler"
        rotations = np.zeros((len(poses), 3))
        rotations[:, 2] = np.unwrap(np.arctan2(poses[:, 1, 0], poses[:, 0, 0]))
    else:
        obj.rotation_mode = "QUATERNION"
        channel = "rotation_quaternion"
        rotations = np.array([Matrix(pose.tolist()).to_quaternion()[:] for pose in poses])
        flips = (rotations[1:] * rotations[:-1]).sum(axis=1) < 0
        rotations[1:] *= np.cumprod(np.where(flips, -1, 1))[:, None]
    channels = {"location": poses[:, :3, 3], channel: rotations, "scale": scales}
    return set().union(*(write(obj, name, frames, rows, holds) for name, rows in channels.items()))


def add_track(obj: Object, name: str, action: Action, slot: Any, frames: range) -> None:
    """An NLA track that plays these frames of an action, from frame 0."""
    animation: Any = obj.animation_data_create()
    track = animation.nla_tracks.new()
    track.name = name
    strip = track.strips.new(name, 0, action)
    if slot is not None:
        strip.action_slot = slot
    strip.action_frame_start = frames[0]
    strip.action_frame_end = frames[-1]
    strip.frame_start = 0
    strip.frame_end = len(frames) - 1


def push_down(obj: Object, name: str) -> None:
    """Move the object's action, which starts on frame 0, to an NLA track."""
    animation: Any = obj.animation_data
    action = animation.action
    slot = getattr(animation, "action_slot", None)
    animation.action = None
    add_track(obj, name, action, slot, range(int(action.frame_range[1]) + 1))


def split_scale(matrices: Array) -> tuple[Array, Array]:
    """4x4 matrices as poses and scales. One with no size gets a pose all the same."""
    poses = matrices.copy()
    scales = np.linalg.norm(matrices[:, :3, :3], axis=1)
    for pose, scale in zip(poses, scales, strict=True):
        axes = pose[:3, :3].T
        axes /= np.where(scale > 0, scale, 1)[:, None]
        if np.count_nonzero(scale) < 2:
            axes[:] = np.eye(3)
        elif scale[flat := int(scale.argmin())] == 0:
            axes[flat] = np.cross(axes[flat - 2], axes[flat - 1])
        elif np.linalg.det(axes) < 0:
            axes[0] = -axes[0]
            scale[0] = -scale[0]
    return poses, scales


def _append(curve: FCurve, points: Array, holds: Array) -> None:
    keys = curve.keyframe_points
    blends = np.where(
        holds, _number("interpolation", "CONSTANT"), _number("interpolation", "LINEAR")
    )
    types = np.full(len(points), _number("type", "GENERATED"))
    fields = {
        "type": np.append(bulk.read(keys, "type", np.int32), types).astype(np.int32),
        "co": np.append(bulk.read(keys, "co", np.float32, 2), points).astype(np.float32),
        "interpolation": np.append(bulk.read(keys, "interpolation", np.int32), blends).astype(
            np.int32
        ),
    }
    keys.add(len(points))
    for field, values in fields.items():
        keys.foreach_set(field, values)
    curve.update()


def _keyed_blocks(obj: Object) -> list[Any]:
    """Return the data-blocks that a guide's keys are in."""
    if obj.type != "CURVE":
        return [obj]
    material = own_material(obj)
    return [block for block in (obj, obj.data, material, material.node_tree) if block]


def show_now(obj: Object) -> None:
    """Apply a guide's keys at the next update. A change of frame would reset the user's poses."""
    for block in _keyed_blocks(obj):
        block.update_tag(refresh={"TIME"})


def remove_generated(obj: Object) -> None:
    for block in _keyed_blocks(obj):
        curves = _fcurves(block)
        if curves is None:
            continue
        for curve in list(curves):
            ours = bulk.read(curve.keyframe_points, "type", np.int32) == _number(
                "type", "GENERATED"
            )
            if len(ours) and ours.all():
                curves.remove(curve)
            elif ours.any():
                for index in np.flatnonzero(ours)[::-1].tolist():
                    curve.keyframe_points.remove(curve.keyframe_points[index], fast=True)
                curve.update()
        action = block.animation_data.action
        if not len(curves) and not action.use_fake_user and len(getattr(action, "slots", ())) < 2:
            bpy.data.actions.remove(action)
