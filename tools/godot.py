"""Runs Godot with no window, on a project folder."""

import json
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import bpy

# What project.godot needs for each of the physics engines.
PHYSICS = {"Godot Physics": "", "Jolt": '[physics]\n3d/physics_engine="Jolt Physics"\n'}

_XR_TOOLS_AUTOLOADS = """[autoload]
XRToolsUserSettings="*res://addons/godot-xr-tools/user_settings/user_settings.gd"
XRToolsRumbleManager="*res://addons/godot-xr-tools/rumble/rumble_manager.gd"
"""
_HARNESS = Path(__file__).with_name("godot_jobs")


def export_level(path: Path, objects: Iterable[Any]) -> None:
    """Write meshes so that Godot makes each a static body of its name."""
    scratch = bpy.data.scenes.new("Level")
    depsgraph = bpy.context.evaluated_depsgraph_get()
    for obj in objects:
        mesh = bpy.data.meshes.new_from_object(obj.evaluated_get(depsgraph))
        mesh.transform(obj.matrix_world)
        mesh.materials.clear()
        if obj.matrix_world.is_negative:
            mesh.flip_normals()
        scratch.collection.objects.link(bpy.data.objects.new(f"{obj.name}-colonly", mesh))
    window: Any = bpy.context.window
    shown = window.scene
    window.scene = scratch
    bpy.ops.export_scene.gltf(filepath=str(path), use_active_scene=True)
    window.scene = shown
    bpy.data.batch_remove(
        [*scratch.objects, *(obj.data for obj in scratch.objects if obj.data), scratch]
    )


def add_xr_tools(folder: Path, archive: Path, settings: str = "") -> None:
    """Make a folder a project with the plug-in Godot XR Tools."""
    shutil.unpack_archive(archive, folder, filter="data")
    (folder / "project.godot").write_text(f"config_version=5\n{_XR_TOOLS_AUTOLOADS}{settings}")


def call(godot: str, folder: Path, *arguments: str) -> str:
    """Run Godot, and return its errors and warnings. An error in a script raises."""
    command = [godot, "--headless", "--path", str(folder), *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    if done.returncode or "SCRIPT ERROR" in done.stderr:
        raise RuntimeError(done.stdout + done.stderr)
    # Its system may have no certificates, which nothing here needs.
    return "".join(line for line in done.stderr.splitlines(True) if "mbedtls" not in line.lower())


def run_job(
    godot: str, folder: Path, name: str, job: object, settings: str = ""
) -> tuple[Any, str]:
    """Import a folder, and run one of `godot_jobs` there. Return its answer, and the errors."""
    project = folder / "project.godot"
    if not project.exists():
        project.write_text(f"config_version=5\n{settings}")
    for script in ("job.gd", f"{name}.gd"):
        shutil.copy(_HARNESS / script, folder)
    (folder / "job.json").write_text(json.dumps(job, default=list))
    printed = call(godot, folder, "--import")
    # With a fixed rate, each frame is one step of physics, and none waits for the clock.
    printed += call(
        godot, folder, "--fixed-fps", "60", "--script", f"res://{name}.gd", "--quit-after", "50000"
    )
    return json.loads((folder / "answer.json").read_text(encoding="utf-8")), printed
