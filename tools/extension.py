"""Builds the zip and installs it in a scratch profile, with the bpy wheel alone."""

import importlib
import os
import runpy
import shutil
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

ROOT = Path(__file__).resolve().parent.parent
MODULE = "bl_ext.user_default.shadow_reach"
SAMPLES = ("street", "vr_room", "reach_level", "night_yard")  # Those that render a picture.


def use_profile(folder: Path) -> None:
    """Keep out of the user's own Blender settings. Call this before bpy is imported."""
    folder.mkdir(parents=True, exist_ok=True)
    os.environ["BLENDER_USER_RESOURCES"] = str(folder)


def build(folder: Path) -> Path:
    """The zip, built and validated by Blender's own tool."""
    import bpy

    scripts = Path(bpy.utils.resource_path("LOCAL"), "scripts")
    tool = [sys.executable, str(scripts / "addons_core/bl_pkg/cli/blender_ext.py")]
    folder.mkdir(parents=True, exist_ok=True)
    archive = folder / "shadow_reach.zip"
    source = ["--source-dir", str(ROOT), "--output-filepath", str(archive)]
    subprocess.run([*tool, "build", *source], check=True, stdout=subprocess.DEVNULL)
    subprocess.run([*tool, "validate", str(archive)], check=True, stdout=subprocess.DEVNULL)
    return archive


def install(archive: Path) -> None:
    import bpy

    bpy.ops.extensions.package_install_files(
        filepath=str(archive), repo="user_default", enable_on_install=True
    )


def inner(name: str) -> Any:
    """One of the installed extension's own modules."""
    return importlib.import_module(f"{MODULE}.addon.{name}")


def leave(status: int) -> NoReturn:
    """The bpy wheels crash or hang in Python's own exit once an operator has been registered."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def run_installed(task: Callable[[], object]) -> NoReturn:
    """Build the zip, install it in a scratch profile, run the task, and end the process."""
    status = 0
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        try:
            use_profile(Path(scratch))
            archive = build(ROOT / "dist")
            print(f"Built {archive.relative_to(ROOT)}")
            install(archive)
            task()
        except Exception:
            traceback.print_exc()
            status = 1
    leave(status)


def _main(task: str, *arguments: str) -> None:
    for sample in {"samples": (*SAMPLES, "game"), "pictures": SAMPLES}.get(task, ()):
        sys.argv = [sample, "--", *arguments]
        runpy.run_path(str(ROOT / "samples" / f"{sample}.py"), run_name="__main__")
        if task == "pictures":
            shutil.copy(ROOT / f"build/samples/{sample}.jpg", ROOT / "docs/images")


if __name__ == "__main__":
    run_installed(lambda: _main(*sys.argv[1:]))
