"""Rigged and rigid characters, and the true box around their shadows."""

import bpy
import numpy as np
from mathutils import Matrix

from samples import human
from scenes import (
    box,
    load,
    world_triangles,
)

CHARACTERS = ("human", "fox", "rigid", "human with a sword")


def play(clip, frame):
    """Let the imported NLA tracks of this name play."""
    for obj in bpy.data.objects:
        if animation := obj.animation_data:
            animation.action = None
            for track in animation.nla_tracks:
                track.mute, strip = track.name != clip, track.strips[0]
                strip.frame_start_ui = strip.action_frame_start
                if clip != obj.get("played", clip) or "rest" not in obj:
                    obj.matrix_basis = Matrix(obj.get("rest", obj.matrix_basis))
            obj["played"], obj["rest"] = (
                clip,
                obj.get("rest") or [row[:] for row in obj.matrix_basis],
            )
    bpy.context.scene.frame_set(frame)


def drop_other_clips():
    """With no action but the one that plays, a proxy's file has the scene's motion."""
    for animation in filter(None, (obj.animation_data for obj in bpy.data.objects)):
        for track in [each for each in animation.nla_tracks if each.mute]:
            animation.nla_tracks.remove(track)
    bpy.data.batch_remove([action for action in bpy.data.actions if not action.users])


def character(name):
    bpy.context.scene.frame_end = 16
    if "human" in name:
        root = human.walker(16)
        if "sword" in name:
            sword = box((-0.02, 0, -0.02), (0.02, 0.02, 1), "Sword")
            sword.parent, sword.parent_type, sword.parent_bone = root, "BONE", "Hand.R"
        return root
    (root,) = load("models/Fox.glb" if name == "fox" else "models/kenney_platformer/character.glb")
    play("Run" if name == "fox" else "walk", 5)
    root.delta_location.z = 0.1 * np.ptp(world_triangles()[..., 2])  # Its feet clear the ground.
    return root


def true_box(points, lamp):
    """The corners of a 0.5 m thick box, along the sun, around these points' shadow."""
    light = -np.array(lamp.matrix_world.col[2].xyz)
    along = light[:2] / np.hypot(*light[:2])
    axes = np.array([along, (-along[1], along[0])])
    if points[:, 2].min() < 0 and len(points) % 3 == 0 and len(points) > 300:
        a, b = points, points.reshape(-1, 3, 3)[:, [1, 2, 0]].reshape(-1, 3)
        a, b = (each[a[:, 2] * b[:, 2] < 0] for each in (a, b))
        points = np.vstack([points[points[:, 2] >= 0], a + (b - a) * a[:, 2:] / (a - b)[:, 2:]])
    flat = (points - light * points[:, 2:].clip(0) / light[2])[:, :2] @ axes.T
    ends = flat.min(axis=0), flat.max(axis=0)
    return np.array(
        [(*(np.array([x[0], y[1]]) @ axes), z) for x in ends for y in ends for z in (-0.25, 0.25)]
    )
