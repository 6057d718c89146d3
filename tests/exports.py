"""Reads exported files back."""

import math
import os

import bpy
import numpy as np
from mathutils import Vector

from scenes import api, box, collection, corners, direction, floor, link, missing, slab, update
from tools import godot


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


def in_godot(folder, name, job, settings=""):
    """The answer of one of tools/godot_jobs, and Godot's errors and warnings."""
    return godot.run_job(
        os.environ.get("GODOT") or missing("GODOT set to the Godot 4 program"),
        folder,
        name,
        job,
        settings,
    )


def level_meshes():
    return [
        obj
        for obj in update().objects
        if obj.type == "MESH" and obj.visible_get() and not obj.hide_render
    ]


def random_aims(reach_map, count, seed=0):
    """Hands over a map's reached tiles, each with a direction."""
    dice, attributes = np.random.default_rng(seed), reach_map.data.attributes
    tiles = zip(attributes["stand_point"].data, attributes["hops"].data, strict=True)
    floor = np.array([point.vector[:] for point, hops in tiles if hops.value >= 0])
    hands = dice.choice(floor, count) + dice.uniform(
        (-0.15, -0.15, 1), (0.15, 0.15, 1.7), (count, 3)
    )
    ways = [direction(*angles)[:] for angles in dice.uniform((-60, 0), (70, 360), (count, 2))]
    return list(zip(hands.tolist(), ways, strict=True))


def traced(aims, **settings):
    controller = link("Aim")
    controller.rotation_mode = "QUATERNION"
    found = []
    for place, way in aims:
        controller.location = place
        controller.rotation_quaternion = Vector((0, 1, 0)).rotation_difference(way)
        found.append(api.trace_arc(controller, **settings))
    bpy.data.objects.remove(controller)
    return found


def agreement(ours, theirs, within=0.02):
    """The share of arcs with the same status, and if valid, the same landing."""
    return np.mean(
        [
            arc.status == other["status"]
            and (arc.landing is None or math.dist(arc.landing, other["landing"]) < within)
            for arc, other in zip(ours, theirs, strict=True)
        ]
    )


def yard_with_every_refusal():
    """Its meshes, some aims, and the settings that name its blockers and its anchor."""
    floor(half=9), slab(-12, -9, -9, 9, -1, "Ditch")
    box((2, 2, 0), (5, 5, 1)), box((-4, -5, 1.3), (0, -2, 1.4), "Shelf")
    meshes = level_meshes()
    (lava := link("Lava", location=(-4, 4, 0))).empty_display_type = "CUBE"
    named = {
        "blockers": collection("Blockers", box((3, -6, 0), (6, -3, 0.4), "Pond"), lava),
        "anchors": collection("Pads", link("Pad", location=(0, 6, 0))),
    }
    return meshes, random_aims(api.add_reach_map(link("Start"), tile_size=1), 400), named
