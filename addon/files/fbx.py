"""Renames the nodes of an FBX file, with the reader and the writer of Blender's own FBX add-on."""

import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

# By FBX's letter for each type of value, the writer's name for it. A small letter is an array.
_TYPES = {
    "B": "bool",
    "C": "char",
    "Z": "int8",
    "Y": "int16",
    "I": "int32",
    "L": "int64",
    "F": "float32",
    "D": "float64",
    "R": "bytes",
    "S": "string",
}
_TYPES |= {letter.lower(): f"{_TYPES[letter]}_array" for letter in "BILFD"} | {"c": "byte_array"}


def rename(path: Path, change: Callable[[str], str]) -> None:
    """Put each string of the file through `change`."""
    reader = importlib.import_module("io_scene_fbx.parse_fbx")
    writer = importlib.import_module("io_scene_fbx.encode_bin")

    def copy(element: Any) -> Any:
        copied = writer.FBXElem(element.id)
        for letter, value in zip(element.props_type.decode(), element.props, strict=True):
            if letter == "S":
                value = change(value.decode()).encode()
            getattr(copied, f"add_{_TYPES[letter]}")(value)
        copied.elems += map(copy, element.elems)
        return copied

    root, version = reader.parse(str(path))
    writer.write(str(path), copy(root), version)
