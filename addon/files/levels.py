"""Opens a level, and saves a copy of it, through Blender's own operators."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import bpy

from ..core.errors import ShadowReachError
from ..core.messages import Message
from . import obj
from .atomic import staged, unwritable
from .operator_output import captured, cause_of

_IMPORTERS = {
    ".glb": ("import_scene", "gltf"),
    ".gltf": ("import_scene", "gltf"),
    # Blender 5 has a new importer, and in 5.0 the old one fails on any file with a light.
    ".fbx": ("wm", "fbx_import") if bpy.app.version >= (5,) else ("import_scene", "fbx"),
}


LEVEL_ENDINGS = (".blend", *_IMPORTERS, ".obj")


def check_file(path: Path) -> None:
    """Refuse a file that plainly cannot be a whole level, naming the cause."""
    if not os.path.isfile(path):
        raise ShadowReachError('There is no file "{path}". Check the path.', path=path)
    if not os.access(path, os.R_OK):
        raise ShadowReachError('"{path}" cannot be read. Check its permissions.', path=path)
    with path.open("rb") as file:
        start = file.read(64)
    if not start:
        raise ShadowReachError('"{path}" is empty. Save or export it again.', path=path)
    if start.startswith(b"version https://git-lfs"):
        raise ShadowReachError(
            '"{path}" is a Git LFS pointer, not the file itself. Run git lfs pull.', path=path
        )


def open_file(path: Path, *, run_scripts: bool) -> None:
    ending = path.suffix.lower()
    full = str(path.absolute())
    if os.path.isfile(path) and ending not in LEVEL_ENDINGS:
        raise ShadowReachError(
            '"{path}" is of an unknown kind. Use a .blend, {endings} file.',
            path=path,
            endings=", ".join(LEVEL_ENDINGS[1:]),
        )
    check_file(path)
    try:
        with captured():
            if ending == ".blend":
                bpy.ops.wm.open_mainfile(filepath=full, load_ui=False, use_scripts=run_scripts)
                return
            bpy.ops.wm.read_homefile(use_empty=True)
            if ending == ".obj":
                obj.read(path)
            else:
                group, name = _IMPORTERS[ending]
                getattr(getattr(bpy.ops, group), name)(filepath=full)
    except RuntimeError as error:
        raise ShadowReachError(
            'Cannot read "{path}": {cause}. It may be truncated or damaged; '
            "save or export it again.",
            path=path,
            cause=cause_of(error),
        ) from error
    if not any(len(mesh.polygons) for mesh in bpy.data.meshes) and (
        ending == ".obj" or not bpy.data.objects
    ):
        raise ShadowReachError(
            '"{path}" holds no faces. It may be truncated or damaged; export it again.', path=path
        )


def save_copy(path: Path) -> None:
    """Straight to its place, for relative paths to come out right. Blender writes it whole."""
    try:
        _save_copy(os.path.realpath(path))
    except RuntimeError as error:
        # Blender names the wrong cause for a full disk. Writing the same bytes ourselves finds it.
        with tempfile.TemporaryDirectory() as spare, suppress(RuntimeError):
            trial = os.path.join(spare, "trial.blend")
            _save_copy(trial)
            with staged(path) as target:
                shutil.copyfile(trial, target)
                target.unlink()
        cause = cause_of(error)
        if cause.endswith(os.strerror(0)):  # It has lost the cause of a write that was cut short.
            cause = Message("the disk is full, or files are limited in size")
        raise unwritable(path, cause) from error


def _save_copy(filepath: str) -> None:
    with captured():
        bpy.ops.wm.save_as_mainfile(filepath=filepath, copy=True)
