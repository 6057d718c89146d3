"""A smooth figure 1.8 m tall, with elbows, knees and blended weights, that walks along +X."""

import math
from typing import Any

import bpy
import numpy as np

from . import shapes, stage

_STRIDE = 16  # Frames for two steps.
# For each bone: its parent, head, tail and the limb's radius; how far it swings, and how late.
_TRUNK = {
    "Hips": ("", (0, 0, 0.95), (0, 0, 1.15), 0.15, 0.03, 0),
    "Chest": ("Hips", (0, 0, 1.15), (0, 0, 1.4), 0.16, -0.08, 0),
    "Head": ("Chest", (0, 0, 1.6), (0.02, 0, 1.7), 0.1, 0.08, 1),
}
_LEFT = {
    "Thigh": ("Hips", (0, 0.1, 0.93), (0, 0.1, 0.52), 0.08, 0.5, 0),
    "Shin": ("Thigh", (0, 0.1, 0.52), (0, 0.1, 0.12), 0.055, 0.5, 1.5),
    "Foot": ("Shin", (0, 0.1, 0.12), (0.16, 0.1, 0.09), 0.04, 0.2, 3),
    "Arm": ("Chest", (0, 0.2, 1.44), (0, 0.26, 1.15), 0.05, -0.6, 0),
    "Forearm": ("Arm", (0, 0.26, 1.15), (0.03, 0.28, 0.9), 0.04, -0.6, 0.6),
    "Hand": ("Forearm", (0.03, 0.28, 0.9), (0.04, 0.28, 0.78), 0.035, -0.3, 1),
}


def _bones() -> dict[str, Any]:
    bones: dict[str, Any] = dict(_TRUNK)
    for side, sign in ((".L", 1), (".R", -1)):
        for name, (parent, head, tail, radius, swing, lag) in _LEFT.items():
            ends = np.array([head, tail]) * (1, sign, 1)
            parent += side * (parent in _LEFT)
            bones[name + side] = parent, *ends, radius, swing * sign, lag
    return bones


def walker(frames: int, rings: int = 16) -> Any:
    """The armature, with the mesh as its child. Each limb has an even number of `rings`."""
    rig = stage.add("Human", bpy.data.armatures.new("Human"))
    bones = _bones()
    stage.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for name, (parent, head, tail, *_) in bones.items():
        bone = rig.data.edit_bones.new(name)
        bone.head = head
        bone.tail = tail
        bone.parent = rig.data.edit_bones.get(parent)
        bone.align_roll((0, 1, 0))
    bpy.ops.object.mode_set(mode="OBJECT")
    _add_skin(rig, bones, rings)
    for frame in range(1, frames + 1):
        rig.location.x = 0.08 * frame
        rig.keyframe_insert("location", index=0, frame=frame)
        for name, (*_, swing, lag) in bones.items():
            pose = rig.pose.bones[name]
            pose.rotation_mode = "XYZ"
            pose.rotation_euler.z = swing * math.sin(2 * math.pi * frame / _STRIDE - lag)
            pose.keyframe_insert("rotation_euler", index=2, frame=frame)
    stage.context.scene.frame_set(1)
    return rig


def _add_skin(rig: Any, bones: dict[str, Any], rings: int) -> None:
    """A capsule for each bone. Near its joint it is shared with the parent."""
    around, up = np.meshgrid(np.linspace(0, 2 * np.pi, 21), np.linspace(-1.5, 1.5, rings))
    ball = np.dstack([np.cos(around) * np.cos(up), np.sin(up), np.sin(around) * np.cos(up)])
    points: list[Any] = []
    for name, (_, _, _, radius, *_) in bones.items():
        bone = rig.data.bones[name]
        local = ball * radius + (up > 0)[..., None] * (0, bone.length, 0)
        matrix = np.array(bone.matrix_local)
        points += (local.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]).tolist()
    grid = np.arange(len(points)).reshape(len(bones), *up.shape)
    quads = np.stack([grid[:, :-1, :-1], grid[:, 1:, :-1], grid[:, 1:, 1:], grid[:, :-1, 1:]], -1)
    skin = shapes.mesh("Skin", points, quads.reshape(-1, 4).tolist())
    skin.parent = skin.modifiers.new("Armature", "ARMATURE").object = rig
    groups = {name: skin.vertex_groups.new(name=name) for name in bones}
    for rows, (name, (parent, *_)) in zip(grid, bones.items(), strict=True):
        shared = 0.45 * bool(parent)
        groups[name].add(rows[rings // 2 :].ravel().tolist(), 1, "REPLACE")
        groups[name].add(rows[: rings // 2].ravel().tolist(), 1 - shared, "REPLACE")
        groups[parent or name].add(rows[: rings // 2].ravel().tolist(), shared, "ADD")
