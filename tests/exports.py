"""Reads exported files back."""

import bpy
import numpy as np

from scenes import (
    corners,
    link,
)


def reimport(path):
    bpy.ops.wm.read_homefile(use_empty=True)
    if path.suffix == ".fbx":
        bpy.ops.import_scene.fbx(filepath=str(path), anim_offset=0)
    else:
        bpy.ops.import_scene.gltf(filepath=str(path))
    return bpy.data.objects


def world_points(obj):
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    if obj.type == "EMPTY":
        return corners(evaluated)
    return np.array([evaluated.matrix_world @ v.co for v in evaluated.to_mesh().vertices])


def farthest(a, b):
    gaps = np.linalg.norm(a[:, None] - b, axis=2)
    return max(gaps.min(axis=0).max(), gaps.min(axis=1).max())


def in_centimeters(root):
    """The same scene with a unit of 1 cm."""
    bpy.context.scene.unit_settings.scale_length = 0.01
    root.parent = link("Centimeters")
    root.parent.scale = (100, 100, 100)
