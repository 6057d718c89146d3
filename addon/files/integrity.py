"""Whether the open file is the level as its author sees it. Blender carries on when it is not."""

import os
import re
import sys
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

import bpy
from bpy.types import ID, Driver

from ..core.errors import ShadowReachError
from ..core.messages import quoted
from .levels import LEVEL_ENDINGS, check_file

# The data-blocks that can decide where geometry is. Materials and images cannot.
_SHAPING = (
    *("objects", "collections", "scenes", "meshes", "curves", "metaballs", "lattices"),
    *("armatures", "shape_keys", "actions", "node_groups", "lights"),
)


def require_loaded() -> None:
    """Refuse if the Blender program was given a file, and fell back on its startup scene."""
    own = takewhile(lambda word: word not in {"-c", "--command"}, sys.argv[1:])
    named = [word for word in own if re.sub(r"\d$", "", Path(word).suffix.lower()) in LEVEL_ENDINGS]
    if not named or os.path.isfile(bpy.data.filepath):
        return
    path = Path(named[-1])
    check_file(path)
    raise ShadowReachError(
        'Blender did not load "{path}". It is truncated, damaged, from a newer Blender, or not a '
        ".blend file. Open it in Blender to see which.",
        path=path,
    )


def require_whole() -> None:
    """Refuse a file with a missing library, or with drivers that could not run."""
    for library in bpy.data.libraries:
        if library.is_missing:
            raise ShadowReachError(
                'The linked library "{path}" is missing. Put it back, or relocate it.',
                path=library.filepath,
            )
    blocks: list[ID] = [block for name in _SHAPING for block in getattr(bpy.data, name)]
    for block in blocks:
        if block.is_missing and block.library:
            raise ShadowReachError(
                '"{name}" is missing from the library "{path}". Link it again, or delete it.',
                name=block.name,
                path=block.library.filepath,
            )
    scripted = [(block, driver) for block in blocks for driver in _python_drivers(block)]
    for scene in bpy.data.scenes if scripted else ():
        for layer in scene.view_layers:
            layer.update()  # A driver is known to fail only once it has been tried.
    failed = dict.fromkeys(block.name for block, driver in scripted if not driver.is_valid)
    if failed:
        raise ShadowReachError(
            "The drivers of {names} could not run. If you trust this file's scripts, add "
            "--run-scripts; otherwise mend or remove those drivers.",
            names=quoted(failed),
        )


def _python_drivers(block: ID) -> Iterator[Driver]:
    """Blender works out simple expressions by itself, even with scripts off."""
    animation = getattr(block, "animation_data", None)
    for curve in animation.drivers if animation else ():
        driver = curve.driver
        if not curve.mute and driver.type == "SCRIPTED" and not driver.is_simple_expression:
            yield driver
