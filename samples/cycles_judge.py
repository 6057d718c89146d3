"""Light levels as Cycles bakes them, for tests and benchmarks to judge ours by."""

from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from . import materials, stage

_LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
_PATCH = 1e-3 * np.array([(1, 0, 0), (-0.5, 0.87, 0), (-0.5, -0.87, 0)])  # Meters.


def levels(points: Any, samples: int = 16) -> Any:
    """Return the sum of each lamp's direct light on patches that face it. The scene is changed."""
    scene: Any = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.world = None
    cycles = scene.cycles
    cycles.device = "CPU"
    cycles.samples = samples
    cycles.max_bounces = cycles.sample_clamp_direct = cycles.light_sampling_threshold = 0
    cycles.transparent_max_bounces = 64
    for material in bpy.data.materials:
        _stop_glowing(material)
    lamps = [obj for obj in scene.objects if obj.type == "LIGHT" and not obj.hide_render]
    total = np.zeros(len(points))
    for lamp in lamps:
        for other in lamps:
            other.hide_render = other != lamp
        total += _baked(points, lamp)
    for lamp in lamps:
        lamp.hide_render = False
    return total


def _stop_glowing(material: Any) -> None:
    for node in material.node_tree.nodes if material.node_tree else ():
        name = {"EMISSION": "Strength", "BSDF_PRINCIPLED": "Emission Strength"}.get(node.type)
        if name:
            node.inputs[name].default_value = 0


def _baked(points: Any, lamp: Any) -> Any:
    corners = []
    for point in points:
        way = lamp.matrix_world.translation - Vector(point)
        way = lamp.matrix_world.col[2].xyz if lamp.data.type == "SUN" else way
        corners += (_PATCH @ np.array(way.to_track_quat("Z", "Y").to_matrix()).T + point).tolist()
    mesh: Any = bpy.data.meshes.new("Patches")
    mesh.from_pydata(corners, [], np.arange(len(corners)).reshape(-1, 3).tolist())
    white = materials.new()
    diffuse = materials.node(white, "BsdfDiffuse", (1, 1, 1, 1)).outputs[0]
    materials.feed(materials.output(white).inputs[0], diffuse)
    mesh.materials.append(white)
    mesh.color_attributes.active_color = mesh.color_attributes.new("Light", "FLOAT_COLOR", "POINT")
    patches = stage.add("Patches", mesh)
    patches.visible_shadow = False
    layer: Any = bpy.context.view_layer
    layer.update()
    for obj in layer.objects:
        obj.select_set(obj == patches)
    layer.objects.active = patches
    bpy.ops.object.bake(type="DIFFUSE", pass_filter={"DIRECT"}, target="VERTEX_COLORS")
    colors = mesh.color_attributes[0]
    baked = np.array([each.color[:3] for each in colors.data]).reshape(-1, 3, 3).mean(axis=1)
    bpy.data.batch_remove([patches, mesh, white])
    return np.pi * baked @ _LUMINANCE
