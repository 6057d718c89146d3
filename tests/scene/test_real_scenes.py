"""Public models and levels, judged by Cycles and by Blender's own ray casts."""

from itertools import pairwise

import bpy
import numpy as np
import pytest
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from samples import figure
from scenes import aim, api, hand, link, load, near, slab, span, sun, world_triangles

MODELS = [
    "models/Fox.glb",
    "models/kenney_platformer/character.glb",
    "models/kenney_racing/vehicle-truck-red.glb",
]
LEVELS = {
    "levels/hall.glb": (0.89, -4.43, 0.04),
    "levels/garage.blend": (-1.2, -1.55, 0.01),
    "levels/dungeon.obj": (16.83, 0.97, 10.0),
}


def rendered_span(center, width, path, pixels=300):
    """Where the dark pixels are in a top view of white ground, and the size of one pixel."""
    scene = bpy.context.scene
    for obj in scene.objects:
        obj.visible_camera = False
    slab(-width, width, -width, width).location = (center.x, center.y, 0)
    camera = scene.camera = link("Top", bpy.data.cameras.new("Top"), (center.x, center.y, width))
    camera.data.type, camera.data.ortho_scale, camera.data.clip_end = "ORTHO", width, 2 * width
    scene.render.engine, scene.render.filepath = "CYCLES", str(path)
    scene.render.resolution_x = scene.render.resolution_y = pixels
    scene.render.dither_intensity, scene.view_settings.view_transform = 0, "Standard"
    scene.cycles.samples, scene.cycles.max_bounces, scene.cycles.filter_width = 32, 0, 1
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
    scene.cycles.pixel_filter_type = "BOX"
    bpy.ops.render.render(write_still=True)
    grey = np.array(bpy.data.images.load(str(path)).pixels[:]).reshape(pixels, pixels, 4)[:, :, 0]
    rows, columns = np.nonzero(grey < 0.98 * np.median(grey))
    pixel = width / pixels
    x, y = center.x - width / 2 + columns * pixel, center.y - width / 2 + rows * pixel
    return (x.min(), x.max() + pixel, y.min(), y.max() + pixel), pixel


@pytest.mark.parametrize("model", ["figure", *MODELS])
def test_cycles_agrees_to_one_pixel(model, tmp_path):
    roots = [figure.walker(48)] if model == "figure" else load(model)
    bpy.context.scene.frame_set(9)
    lamp = sun(35, 25)
    lamp.data.angle, lamp.data.energy = 0, 3
    shadow = api.measure_shadow(roots, lamp)
    api.add_shadow_bounds(roots, lamp, margin=0.1)
    dark, pixel = rendered_span(shadow.center, 1.5 * max(shadow.size[:2]), tmp_path / "top.png")
    assert span(shadow) == near(dark, pixel)


@pytest.mark.core
@pytest.mark.parametrize("level", LEVELS)
def test_arcs_agree_with_very_short_chords(level):
    load(level)
    triangles = world_triangles()
    points = triangles.reshape(-1, 3)
    tree = BVHTree.FromPolygons(points.tolist(), np.arange(len(points)).reshape(-1, 3).tolist())
    controller = hand(location=Vector(LEVELS[level]) + Vector((0, 0, 1.5)))
    statuses = set()
    for pitch, heading in np.random.default_rng(0).uniform((-70, 0), (70, 360), (60, 2)):
        arc = api.trace_arc(aim(controller, pitch, heading))
        statuses.add(arc.status)
        t = np.arange(0, arc.time + 0.1, 0.002)[:, None]
        path = [Vector(p) for p in np.array(arc.start) + t * arc.velocity - t**2 * (0, 0, 4.905)]
        hits = (tree.ray_cast(a, b - a, (b - a).length + 1e-4)[0] for a, b in pairwise(path))
        expected = next((hit for hit in hits if hit is not None), None)
        assert (
            (arc.status == "NO_HIT") if expected is None else (arc.end[:] == near(expected, 5e-4))
        )
    assert {"VALID", "TOO_STEEP"} <= statuses
