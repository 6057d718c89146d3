"""Keeps what the user has moved or posed without keying it. A change of frame would reset that."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import bpy
from bpy.types import ID, AnimData

from ..write.keyframes import fcurves_in

# The end of a path to a custom property: its name, in quotes and brackets.
_CUSTOM = re.compile(r'\["((?:[^"\\]|\\.)*)"\]$')


class AnimatedValues:
    """The value that each keyed property of the file has now."""

    def __init__(self) -> None:
        self._values: list[tuple[ID, str, Any]] = []
        for block in _data_blocks():
            animation = getattr(block, "animation_data", None)
            for path in _keyed_paths(animation) if animation else ():
                with suppress(ValueError):  # An action may key what this data-block lacks.
                    self._values.append((block, path, _read(block, path)))

    def restore(self) -> bool:
        """Give the properties those values again. Return whether any had another."""
        changed = [each for each in self._values if _read(*each[:2]) != each[2]]
        for block, path, value in changed:
            _write(block, path, value)
        return bool(changed)


def _data_blocks() -> Iterator[ID]:
    lists = (each.identifier for each in bpy.data.bl_rna.properties if each.type == "COLLECTION")
    for name in lists:
        for block in getattr(bpy.data, name):
            yield block
            # The nodes of a material, a light or a world are in no list.
            tree = getattr(block, "node_tree", None)
            if tree:
                yield tree


def _keyed_paths(animation: AnimData) -> set[str]:
    strips = [strip for track in animation.nla_tracks for strip in track.strips]
    for strip in strips:
        strips += strip.strips  # Those inside a meta strip.
    return {curve.data_path for user in (animation, *strips) for curve in fcurves_in(user) or ()}


def _read(block: ID, path: str) -> Any:
    value: Any = block.path_resolve(path)
    return value if isinstance(value, str | set | int | float) else tuple(value)


def _write(block: ID, path: str, value: Any) -> None:
    custom = _CUSTOM.search(path)
    if custom:
        owner_path = path[: custom.start()]
        owner: Any = block.path_resolve(owner_path) if owner_path else block
        owner[bpy.utils.unescape_identifier(custom[1])] = value
        block.update_tag()  # Blender does not notice a custom property.
    else:
        owner_path, _, name = path.rpartition(".")
        setattr(block.path_resolve(owner_path) if owner_path else block, name, value)
