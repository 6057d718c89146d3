"""Opens a level, and saves a copy of it, through Blender's own operators."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path

import bpy

from ..core.errors import ShadowReachError

_IMPORTERS = {
    ".glb": ("import_scene", "gltf"),
    ".gltf": ("import_scene", "gltf"),
    # Blender 5 has a new importer, and in 5.0 the old one fails on any file with a light.
    ".fbx": ("wm", "fbx_import") if bpy.app.version >= (5,) else ("import_scene", "fbx"),
    ".obj": ("wm", "obj_import"),
}


def open_file(path: Path) -> None:
    ending, full = path.suffix.lower(), str(path.absolute())
    if not os.path.isfile(path):
        raise ShadowReachError('There is no file "{path}". Check the path.', path=path)
    if ending != ".blend" and ending not in _IMPORTERS:
        raise ShadowReachError(
            '"{path}" is of an unknown kind. Use a .blend, {endings} file.',
            path=path,
            endings=", ".join(_IMPORTERS),
        )
    if not os.access(path, os.R_OK):
        raise ShadowReachError('"{path}" cannot be read. Check its permissions.', path=path)
    if not path.stat().st_size:
        raise ShadowReachError('"{path}" is empty. Save or export it again.', path=path)
    if ending == ".obj" and _ends_mid_line(path):
        raise ShadowReachError(
            '"{path}" ends in mid-line, so it is truncated. Export it again.', path=path
        )
    try:
        with _silenced():
            if ending == ".blend":
                bpy.ops.wm.open_mainfile(filepath=full, load_ui=False, use_scripts=False)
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
    """The importer takes what it can of a cut file. A whole one ends in a newline or a face."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 4096))
        last = file.read().rpartition(b"\n")[2].split()
    if not last or last[0].startswith(b"#"):
        return False
    corners = last[1:]
    shapes = {corner.count(b"/") for corner in corners}
    return last[0] != b"f" or len(corners) < 3 or len(shapes) > 1 or corners[-1].endswith(b"/")


def save_copy(path: Path) -> None:
    """Straight to its place, for relative paths to come out right. Blender writes it whole."""
    try:
        with _silenced():
            bpy.ops.wm.save_as_mainfile(filepath=str(path.absolute()), copy=True)
    except RuntimeError as error:
        raise ShadowReachError(
            'Cannot write "{path}": {cause}. Choose another path.', path=path, cause=cause_of(error)
        ) from error


def cause_of(error: RuntimeError) -> str:
    """The one line that matters in an operator's failure, which may be a whole traceback."""
    lines = [line for line in str(error).splitlines() if line and not line.startswith("Location:")]
    return lines[-1].removeprefix("Error: ").strip(" .") if lines else "unknown error"


@contextmanager
def _silenced() -> Iterator[None]:
    """Importers log from both C and Python, so the descriptors themselves are redirected."""
    kept = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    _flush()
    with open(os.devnull, "w") as sink, redirect_stdout(text := StringIO()), redirect_stderr(text):
        try:
            for descriptor in kept:
                os.dup2(sink.fileno(), descriptor)
            yield
        finally:
            _flush()
            for descriptor, original in kept.items():
                os.dup2(original, descriptor)
                os.close(original)


def _flush() -> None:
    for stream in filter(None, (sys.__stdout__, sys.__stderr__)):
        stream.flush()
