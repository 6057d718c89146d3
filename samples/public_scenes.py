"""Real levels and models, which are not part of this project. CONTRIBUTING.md lists them."""

import os
from pathlib import Path

import bpy

VARIABLE = "SHADOW_REACH_DATA"


def find(name: str) -> Path | None:
    """One of the files, if the folder that the environment names has it."""
    folder = os.environ.get(VARIABLE)
    return Path(folder, name) if folder and Path(folder, name).exists() else None


def bring_in(path: Path) -> None:
    if path.suffix == ".blend":
        bpy.ops.wm.open_mainfile(filepath=str(path))
    elif path.suffix == ".obj":
        bpy.ops.wm.obj_import(filepath=str(path))
    else:
        bpy.ops.import_scene.gltf(filepath=str(path))
