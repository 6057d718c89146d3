"""Opens a level, and saves a copy of it, through Blender's own operators."""

import codecs
import os
import re
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import bpy

from ..core.errors import ShadowReachError
from .atomic import staged, unwritable
from .operator_output import cause_of, silenced

_IMPORTERS = {
    ".glb": ("import_scene", "gltf"),
    ".gltf": ("import_scene", "gltf"),
    # Blender 5 has a new importer, and in 5.0 the old one fails on any file with a light.
    ".fbx": ("wm", "fbx_import") if bpy.app.version >= (5,) else ("import_scene", "fbx"),
    ".obj": ("wm", "obj_import"),
}


# What an .obj file may end with, apart from a face: a group, smoothing, or a loose edge or point.
_CLOSING_LINE = re.compile(rb"s (off|on|\d+)|g( .*)?|l( -?\d+){2,}|p( -?\d+)+|end")
LEVEL_ENDINGS = (".blend", *_IMPORTERS)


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
    if path.suffix.lower() != ".obj":
        return
    # The importer would skip the first line, and with a vertex gone every face would be wrong.
    if start.startswith((codecs.BOM_UTF8 + b"v", codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise ShadowReachError(
            '"{path}" starts with a byte order mark (BOM), which Blender misreads. '
            "Save it as UTF-8 without one.",
            path=path,
        )
    if _ends_mid_line(path):
        raise ShadowReachError(
            '"{path}" ends in mid-line, so it is truncated. Export it again.', path=path
        )


def open_file(path: Path, *, run_scripts: bool) -> None:
    ending, full = path.suffix.lower(), str(path.absolute())
    if os.path.isfile(path) and ending not in LEVEL_ENDINGS:
        raise ShadowReachError(
            '"{path}" is of an unknown kind. Use a .blend, {endings} file.',
            path=path,
            endings=", ".join(_IMPORTERS),
        )
    check_file(path)
    try:
        with silenced():
            if ending == ".blend":
                bpy.ops.wm.open_mainfile(filepath=full, load_ui=False, use_scripts=run_scripts)
                return
            bpy.ops.wm.read_homefile(use_empty=True)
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


def _ends_mid_line(path: Path) -> bool:
    """The importer takes what it can of a cut file. A whole one ends in a whole statement."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 4096))
        last = file.read().rpartition(b"\n")[2].split()
    if not last or last[0].startswith(b"#") or _CLOSING_LINE.fullmatch(b" ".join(last)):
        return False
    corners = last[1:]
    shapes = {corner.count(b"/") for corner in corners}
    return last[0] != b"f" or len(corners) < 3 or len(shapes) > 1 or corners[-1].endswith(b"/")


def save_copy(path: Path) -> None:
    """Straight to its place, for relative paths to come out right. Blender writes it whole."""
    try:
        _save_copy(os.path.realpath(path))
    except RuntimeError as error:
        # Blender names the wrong cause for a full disk. Writing the same bytes ourselves finds it.
        with tempfile.TemporaryDirectory() as spare, suppress(RuntimeError):
            _save_copy(trial := os.path.join(spare, "trial.blend"))
            with staged(path) as target:
                shutil.copyfile(trial, target)
                target.unlink()
        raise unwritable(path, cause_of(error)) from error


def _save_copy(filepath: str) -> None:
    with silenced():
        bpy.ops.wm.save_as_mainfile(filepath=filepath, copy=True)
