"""The light map of the town, under 20 lamps and a Sun."""

import os
import statistics
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from mathutils.bvhtree import BVHTree

from samples import night_town, stage
from tools import godot

from . import levels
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

_SEED = int(os.environ.get("SHADOW_REACH_SEED", 1000))


def _town() -> tuple[list[Any], list[Any], Any]:
    """Return its meshes, its lamps and its region."""
    if not levels.load("levels/town/town_model.gltf"):
        raise SystemExit
    meshes = [obj for obj in context.scene.objects if obj.type == "MESH"]
    region = night_town.add_lamps(_SEED)
    return meshes, [obj for obj in context.scene.objects if obj.type == "LIGHT"], region


def _floor_of(guide: Any) -> Any:
    return np.array([each.vector[:] for each in guide.data.attributes["stand_point"].data])


def town_light() -> None:
    meshes, lamps, region = _town()
    seconds, guide = timed(lambda: api.add_light_map(region=region))
    points = np.add(_floor_of(guide), (0, 0, 1))
    report(f"A first light map of {len(points):,} tiles", seconds, None, "", None)
    whole, ours = median_time(lambda: api.measure_light(points), 3)
    tree = _tree_of(meshes)
    loop, theirs = timed(lambda: _by_a_loop(tree, lamps, points))
    agree(np.mean(np.isclose(ours, theirs, rtol=0.01)) > 0.995, "the levels")
    report_speedup("measure_light, beside a loop over BVHTree.ray_cast", whole, loop, 2)

    def move(lamp: Any) -> None:
        lamp.location.x += 0.3
        context.view_layer.update()

    turns = iter(lamps)
    moved, _ = median_time(lambda: move(next(turns)), 20)
    outcome = f"{moved / whole:.2f}x, target 0.1x"
    report("Moving one lamp, beside lighting by all", moved, whole, outcome, moved <= whole / 10)
    crate = stage.block("Crate", (-20, -16, 5), (-19, -15, 7), (1, 1, 1))
    report("Moving a crate", median_time(lambda: move(crate), 9)[0], seconds, "", None)


def _tree_of(meshes: list[Any]) -> BVHTree:
    corners = []
    for obj in meshes:
        points = [obj.matrix_world @ vertex.co for vertex in obj.data.vertices]
        corners += [points[n] for face in obj.data.loop_triangles for n in face.vertices]
    return BVHTree.FromPolygons(corners, np.arange(len(corners)).reshape(-1, 3).tolist())


def _by_a_loop(tree: BVHTree, lamps: list[Any], points: Any) -> Any:
    """Only the rays are cast in Python, and only to the points in each lamp's cone."""
    total = np.zeros(len(points))
    for lamp in lamps:
        light, axis = lamp.data, np.array(lamp.matrix_world.col[2].xyz)
        is_sun = light.type == "SUN"
        ways = np.tile(1e3 * axis, (len(points), 1)) if is_sun else lamp.location[:] - points
        lengths = np.linalg.norm(ways, axis=1)
        own = np.full(len(points), light.energy * np.dot(light.color, (0.2126, 0.7152, 0.0722)))
        own /= 1 if is_sun else 4 * np.pi * lengths**2
        if light.type == "SPOT":
            edge = np.cos(light.spot_size / 2)
            inward = ((ways @ axis / lengths - edge) / (1 - edge) / light.spot_blend).clip(0, 1)
            own *= inward**2 * (3 - 2 * inward)
        lit = np.flatnonzero(own)
        rays = zip(points[lit].tolist(), ways[lit].tolist(), lengths[lit].tolist(), strict=True)
        total[lit] += own[lit] * [tree.ray_cast(*ray)[0] is None for ray in rays]
    return total


def light_over_frames() -> None:
    _, lamps, region = _town()
    sun = lamps[-1]
    for frame, turn in ((1, 0), (100, 3)):
        sun.rotation_euler.z = turn
        sun.keyframe_insert("rotation_euler", frame=frame)
    runs = []
    for count in (10, 100):
        context.scene.frame_end = count
        settings = {"region": region, "period": "FRAMES", "threshold": 0.1}
        runs.append(timed(lambda: extra_megabytes(lambda: api.map_light(**settings))))  # noqa: B023
    (few, small), (many, large) = runs
    outcome = f"{many / few:.1f}x the time; {large:.0f} MB beside {small:.0f} MB"
    report("100 frames of a turning Sun, beside 10", many, few, outcome, many <= 10 * few)


def godot_light() -> None:
    if "GODOT" not in os.environ:
        return
    meshes, _, region = _town()
    guide = api.add_light_map(region=region, engine="GODOT")
    tiles = np.random.default_rng(_SEED).choice(len(guide.data.polygons), 5000, replace=False)
    ours = np.array([each.value for each in guide.data.attributes["level"].data])[tiles]
    job = {"files": ["level.glb", "lamps.glb"], "settings": "lamps_light.json"}
    job["points"] = _floor_of(guide)[tiles].tolist()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        godot.export_level(folder / "level.glb", meshes)
        api.export_guides(guide, folder / "lamps.glb", "GODOT", with_scripts=True)
        for physics, settings in godot.PHYSICS.items():
            (folder / "project.godot").unlink(missing_ok=True)
            found, _ = godot.run_job(os.environ["GODOT"], folder, "light", job, settings)
            same = np.mean(np.equal(*(np.array([ours, found["levels"]]) < found["threshold"])))
            seconds = statistics.median(found["seconds"])
            outcome = f"{same:.2%} agree on hidden or not; targets 99.5%, 0.5 ms"
            met = bool(same >= 0.995 and seconds <= 5e-4)
            report(f"The sensor's light level, {physics}", seconds, None, outcome, met)
