"""Keeps what the user has moved or posed without keying it. A change of frame would reset that."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import bpy
from bpy.types import ID, AnimData, Object

from ..write.keyframes import fcurves_in
from .rigs import curves_by_slot

# The end of a path to a custom property: its name, in quotes and brackets.
_CUSTOM = re.compile(r'\["((?:[^"\\]|\\.)*)"\]$')


class AnimatedValues:
    """The value that each keyed property of the file has now."""

    def __init__(self) -> None:
        self._values: list[tuple[ID, str, Any]] = []
        for block, actions in animated_blocks():
            for path in {curve.data_path for curves in actions for curve in curves}:
                with suppress(ValueError):  # An action may key what this data-block lacks.
                    self._values.append((block, path, read(block, path)))

    def restore(self) -> bool:
        """Give the properties those values again. Return whether any had another."""
        changed = [each for each in self._values if read(*each[:2]) != each[2]]
        for block, path, value in changed:
            write(block, path, value)
        return bool(changed)


def animated_blocks() -> Iterator[tuple[ID, list[Any]]]:
    """Yield each data-block that has actions, with the F-curves that it takes from each."""
    # The FBX importer ties all but an object's first action to it only by name, as "Door|Open".
    by_name = defaultdict[str, list[Any]](list)
    for action in bpy.data.actions:
        name, bar, _ = action.name.partition("|")
        if bar:
            by_name[name] += [curves for _, curves in curves_by_slot(action)]
    for block in _data_blocks():
        if animation := getattr(block, "animation_data", None):
            named = by_name[block.name] if isinstance(block, Object) else []
            if actions := list(filter(None, [*_curves_in_use(animation), *named])):
                yield block, actions


def _data_blocks() -> Iterator[ID]:
    lists = (each.identifier for each in bpy.data.bl_rna.properties if each.type == "COLLECTION")
    for name in lists:
        for block in getattr(bpy.data, name):
            yield block
            # The nodes of a material, a light or a world are in no list.
            tree = getattr(block, "node_tree", None)
            if tree:
                yield tree


def _curves_in_use(animation: AnimData) -> list[Any]:
    strips = [strip for track in animation.nla_tracks for strip in track.strips]
    for strip in strips:
        strips += strip.strips  # Those inside a meta strip.
    return [fcurves_in(user) for user in (animation, *strips)]


def read(block: ID, path: str) -> Any:
    value: Any = block.path_resolve(path)
    return value if isinstance(value, str | set | int | float) else tuple(value)


def write(block: ID, path: str, value: Any) -> None:
    custom = _CUSTOM.search(path)
    if custom:
        owner_path = path[: custom.start()]
        owner: Any = block.path_resolve(owner_path) if owner_path else block
        owner[bpy.utils.unescape_identifier(custom[1])] = value
        block.update_tag()  # Blender does not notice a custom property.
    else:
        owner_path, _, name = path.rpartition(".")
        setattr(block.path_resolve(owner_path) if owner_path else block, name, value)
