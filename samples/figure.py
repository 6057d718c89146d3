"""A skinned figure that walks along +X."""

import math
from typing import Any

import bpy

from . import stage

_PACE = 0.06  # Meters a frame.
_STRIDE = 24  # Frames for two steps.

# For each bone: its joint, the box that it carries, and how far it swings.
_PARTS = {
    "Body": ((0, 0, 0.9), (-0.11, -0.2, 0.88), (0.11, 0.2, 1.48), 0.0),
    "Head": ((0, 0, 1.5), (-0.1, -0.1, 1.52), (0.12, 0.1, 1.78), 0.0),
    "Leg.L": ((0, 0.1, 0.9), (-0.07, 0.03, 0), (0.07, 0.18, 0.9), 0.45),
    "Leg.R": ((0, -0.1, 0.9), (-0.07, -0.18, 0), (0.07, -0.03, 0.9), -0.45),
    "Arm.L": ((0, 0.26, 1.42), (-0.05, 0.21, 0.8), (0.05, 0.31, 1.46), -0.6),
    "Arm.R": ((0, -0.26, 1.42), (-0.05, -0.31, 0.8), (0.05, -0.21, 1.46), 0.6),
}


def walker(frames: int) -> Any:
    """The armature, with the mesh as its child."""
    rig = stage.add("Figure", bpy.data.armatures.new("Figure"))
    stage.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for name, ((x, y, z), *_) in _PARTS.items():
        bone = rig.data.edit_bones.new(name)
        bone.head = (x, y, z)
        bone.tail = (x, y + 0.1, z)
    bpy.ops.object.mode_set(mode="OBJECT")
    _add_skin(rig)
    for frame in range(1, frames + 1):
        phase = math.sin(2 * math.pi * frame / _STRIDE)
        rig.location.x = _PACE * (frame - 1)
        rig.keyframe_insert("location", index=0, frame=frame)
        for name, (*_, swing) in _PARTS.items():
            bone = rig.pose.bones[name]
            bone.rotation_mode = "XYZ"
            bone.rotation_euler.y = swing * phase
            bone.keyframe_insert("rotation_euler", index=1, frame=frame)
    return rig


def _add_skin(rig: Any) -> None:
    points = [point for _, low, high, _ in _PARTS.values() for point in stage.corners(low, high)]
    faces = [[8 * n + i for i in face] for n in range(len(_PARTS)) for face in stage.BOX_FACES]
    mesh = bpy.data.meshes.new("Skin")
    mesh.from_pydata(points, [], faces)
    mesh.materials.append(stage.material((0.9, 0.35, 0.05)))
    skin = stage.add("Skin", mesh)
    skin.parent = skin.modifiers.new("Armature", "ARMATURE").object = rig
    for number, name in enumerate(_PARTS):
        skin.vertex_groups.new(name=name).add(range(8 * number, 8 * number + 8), 1, "REPLACE")
