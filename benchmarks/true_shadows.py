"""The shadow on real surfaces."""

from functools import partial
from itertools import count
from typing import Any

import bpy
import numpy as np

from samples import figure, stage

from . import baselines, levels
from .harness import (
    agree,
    api,
    context,
    extra_megabytes,
    median_time,
    report,
    report_speedup,
    timed,
)

_LIGHT = (0.4, 0.7, -0.6)


def _walker(subdivisions: int) -> tuple[Any, Any]:
    """On the town's road. Three subdivisions give 4,608 triangles."""
    rig = figure.walker(60)
    skin = bpy.data.objects["Skin"]
    rig.delta_location = levels.TOWN_ROAD
    skin.modifiers.new("Detail", "SUBSURF").levels = subdivisions  # type: ignore[union-attr]
    return rig, skin


def _frame_time() -> float:
    frames = count(1)
    return median_time(lambda: context.scene.frame_set(next(frames)), 41)[0]


def town() -> None:
    if not levels.load("levels/town/town_model.gltf"):
        return
    scenery = [obj for obj in context.scene.objects if obj.type == "MESH"]
    (rig, skin) = _walker(3)
    sun = stage.add_sun(_LIGHT)
    guide = api.add_shadow_bounds(rig, sun)
    ours = _frame_time()
    level = baselines.tree_of(scenery)  # Built once, and not counted.
    theirs, points = median_time(lambda: baselines.shadow_by_rays(skin, level, sun), 5)
    agree(np.allclose(np.ptp(points, axis=0)[:2], guide.scale[:2], atol=0.02), "the box")
    report_speedup("A live frame in the town", ours, theirs, 5)
    report("The same, beside a 30 Hz frame", ours, 1 / 30, "", ours < 1 / 30)

    for number in range(1, 10):
        for obj in scenery:
            copy = stage.add(obj.name, obj.data.copy())
            copy.matrix_world = obj.matrix_world
            copy.location.x += 20_000 * number
    large = _frame_time()
    outcome = f"{large / ours:.2f}x the time, target 1.5x"
    report("In a level ten times as large", large, ours, outcome, large <= 1.5 * ours)


def heavy_caster() -> None:
    levels.terrain(20, 41)
    sun = stage.add_sun(_LIGHT)
    costs = []
    for side in (159, 501):  # 50,000 and 500,000 triangles.
        blob = levels.blob(side)
        blob.location.z = 1
        cast = partial(api.cast_shadow, blob, sun)
        context.view_layer.update()
        costs.append((extra_megabytes(cast), median_time(cast, 3)[0]))
        bpy.data.objects.remove(blob)
    (little, quick), (memory, slow) = costs
    outcome = f"{slow / quick:.1f}x the time, and {memory:.0f} MB beside {little:.0f}"
    report("A caster of 500,000 triangles, beside 50,000", slow, quick, outcome, slow <= 11 * quick)


def copies() -> None:
    """2,000 collection instances of one mesh under one root, each a little sunk."""
    model = levels.blob(46)
    root = stage.add("Forest")
    sun = stage.add_sun(_LIGHT)
    source = bpy.data.collections.new("Tree")
    source.objects.link(model)
    context.scene.collection.objects.unlink(model)
    for x, y in np.random.default_rng(0).uniform(-100, 100, (2000, 2)):
        empty = stage.add("Tree", None, (x, y, 0.8))
        empty.instance_type = "COLLECTION"
        empty.instance_collection = source
        empty.parent = root
    context.view_layer.update()
    theirs, outline = timed(lambda: baselines.hull_of_instances(sun))
    ours, shadow = median_time(lambda: api.measure_shadow(root, sun), 5)
    agree(np.allclose(np.ptp(outline, axis=0), shadow.size[:2], atol=0.05), "the box")
    report_speedup("`measure_shadow`, 2,000 instances of 4,000 triangles", ours, theirs, 20)
    guide = api.add_shadow_bounds(root, sun, live=False)
    report_speedup("Their box", median_time(lambda: api.refresh(guide), 5)[0], theirs, 20)
