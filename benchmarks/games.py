"""What an export costs, and what the scripts cost in Godot. Those cases need GODOT to be set."""

import os
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from samples import human, stage
from tools import godot

from . import levels
from .harness import api, context, median_time, report

_OLD_COLLIDER = "1e3405b:engines/godot/shadow_collider.gd"
_TOWN_ROAD = -15.8


def export_growth() -> None:
    for title, build, sizes in (
        ("a baked arc, {:,} frames beside {:,}", _baked_arc, (1000, 100)),
        ("{:,} boxes beside {:,}", _boxes, (300, 30)),
    ):
        for ending in (".glb", ".fbx"):
            large, small = (_export_time(build(size), ending) for size in sizes)
            outcome = f"{large / small:.1f}x the time, target 10x"
            work = f"Export to {ending} of {title.format(*sizes)}"
            report(work, large, small, outcome, large <= 10 * small)


def _new_yard() -> None:
    stage.new_file()
    stage.block("Floor", (-500, -500, -1), (500, 500, 0), (1, 1, 1))


def _baked_arc(frames: int) -> list[Any]:
    _new_yard()
    controller = stage.add("Hand", None, (0, 0, 1.5))
    for frame, rotation in ((1, (-0.5, 0, 0)), (frames, (0.9, 0, 3))):
        controller.rotation_euler = rotation
        controller.keyframe_insert("rotation_euler", frame=frame)
    arc = api.add_teleport_arc(controller)
    api.bake(arc, 1, frames)
    return [arc]


def _boxes(count: int) -> list[Any]:
    _new_yard()
    sun = stage.add_sun((1, 0, -1))
    places = [(6 * (number % 20), 6 * (number // 20)) for number in range(count)]
    crates = [stage.block("Crate", (x, y, 0), (x + 1, y + 1, 1), (1, 1, 1)) for x, y in places]
    return [api.add_shadow_bounds(crate, sun, live=False) for crate in crates]


def _export_time(guides: list[Any], ending: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"guides{ending}")
        return median_time(lambda: api.export_guides(guides, path), 3)[0]


def godot_sensor() -> None:
    """It needs a git checkout, for the script that it is timed beside."""
    if "GODOT" not in os.environ or not levels.load("levels/town/town_model.gltf"):
        return
    meshes = [obj for obj in context.scene.objects if obj.type == "MESH"]
    context.scene.frame_end = 2
    proxy = api.add_shadow_proxy(human.walker(2))
    depsgraph = context.evaluated_depsgraph_get()
    road = [
        context.scene.ray_cast(depsgraph, (x, _TOWN_ROAD, 12), (0, 0, -1))[1] for x in range(-22, 8)
    ]
    moments = [{"sun": (1, 0.5, -0.6), "places": {"Character": (*feet, 0)}} for feet in road]
    job = {"files": ["level.glb"], "character": "walker.glb", "moments": moments}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        godot.export_level(folder / "level.glb", meshes)
        api.export_guides(proxy, folder / "walker.glb", "GODOT", with_scripts=True)
        old = subprocess.check_output(["git", "show", _OLD_COLLIDER], cwd=stage.ROOT)
        (folder / "old.gd").write_bytes(old)
        for physics, settings in godot.PHYSICS.items():
            (folder / "project.godot").unlink(missing_ok=True)
            found, _ = godot.run_job(
                os.environ["GODOT"], folder, "shadows", job | {"baseline": "old.gd"}, settings
            )
            ours, theirs = (
                statistics.median(f[key] for f in found) for key in ("seconds", "baseline")
            )
            work = f"A frame of the sensor in the town, {physics}, beside a box on flat ground"
            report(work, ours, theirs, f"{len(proxy.data.vertices)} points", None)
