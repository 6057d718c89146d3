"""Reads an .obj file with Blender's importer, which alone would skip what it cannot read."""

import math
import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import bpy

from ..core.errors import ShadowReachError
from .operator_output import captured

# The importer tells of these in its log alone. Those about materials leave the geometry whole.
_COMPLAINT = re.compile(r"Invalid \w+ index.*|OBJ element not recognized.*|OBJ file contains.*")
_NUMBERED = re.compile(r"(.*)\.\d{3,}")


def read(path: Path) -> None:
    """Import the file. Its parts are its `o` objects, or if it has none, its `g` groups."""
    with tempfile.TemporaryDirectory() as folder:
        # The importer misreads a byte order mark and CR line ends, so it is given a plain copy.
        copy = Path(folder, path.name)
        keywords: set[str] = set()
        with (
            path.open(encoding="utf-8-sig", errors="replace") as source,
            copy.open("w", encoding="utf-8", newline="\n") as target,
        ):
            target.writelines(_statements(source, path, copy, keywords))
        by_groups = "g" in keywords and "o" not in keywords
        with captured() as log:
            bpy.ops.wm.obj_import(
                filepath=str(copy), use_split_groups=by_groups, import_vertex_groups=not by_groups
            )
    for complaint in filter(None, map(_COMPLAINT.search, log)):
        raise ShadowReachError(
            'Cannot read "{path}": {cause}. Export it again, as UTF-8 text.',
            path=path,
            cause=complaint[0][:80].strip(" ."),
        )
    if by_groups:
        _gather_groups(path.stem)


def _statements(lines: Iterable[str], path: Path, copy: Path, keywords: set[str]) -> Iterator[str]:
    """Yield the copy's lines, and note the word that each begins with."""
    for number, line in enumerate(lines, 1):
        keyword, *values = line.split() or [""]
        keywords.add(keyword)
        if keyword == "v" and values[-1:] != ["\\"] and not _is_point(values):
            # The importer would take what it cannot read for 0, without a word.
            raise ShadowReachError(
                'Line {number} of "{path}" is no point: "{line}". '
                "Export it again, with finite numbers that have decimal points, not commas.",
                number=number,
                path=path,
                line=line.strip()[:80],
            )
        if keyword == "mtllib" and path.absolute().drive == copy.drive:
            library = path.parent / line.strip().removeprefix("mtllib").strip(' \t"')
            yield f"mtllib {os.path.relpath(library, copy.parent)}\n"
        elif keyword == "g" and not values:
            yield "g default\n"  # The format's own name for it, which the importer does not know.
        else:
            yield line


def _is_point(values: list[str]) -> bool:
    try:
        x, y, z = map(float, values[:3])
    except ValueError:
        return False
    return math.isfinite(x + y + z)


def _gather_groups(title: str) -> None:
    """Let a name stand for all of its group, and the file's name for all the groups.

    The importer numbers a group's parts where the file comes back to it.
    """
    assert bpy.context.scene is not None and bpy.context.view_layer is not None
    objects = bpy.data.objects
    bpy.context.view_layer.update()
    parts = list(objects)
    whole = objects.new(title, None)
    bpy.context.scene.collection.objects.link(whole)
    for part in parts:
        numbered = _NUMBERED.fullmatch(part.name)
        parent = (objects.get(numbered[1]) if numbered else None) or whole
        part.parent = parent
        part.matrix_parent_inverse = parent.matrix_world.inverted()
