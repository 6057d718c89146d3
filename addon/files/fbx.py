"""Changes the names and the unit of an FBX file, with the reader and writer of Blender's add-on."""

import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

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


def rewrite(path: Path, change: Callable[[str], str], in_centimeters: bool) -> None:
    """Put each string of a file in meters through `change`, and if so asked, change its unit."""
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
    if in_centimeters:
        _to_centimeters(root)
    writer.write(str(path), copy(root), version)


def _to_centimeters(root: Any) -> None:
    """Scale every length. Blender's exporter would leave the lengths, and scale the nodes."""
    sections = {each.id: each.elems for each in root.elems}
    # The curves that move a node hang from a curve node, which hangs from its translation.
    links = [each.props for each in sections[b"Connections"]]
    movers = {link[1] for link in links if link[3:] == [b"Lcl Translation"]}
    movers |= {link[1] for link in links if link[2] in movers}

    def scale(element: Any, moves: bool) -> None:
        values = element.props
        if element.id == b"Vertices" or (moves and element.id == b"KeyValueFloat"):
            np.asarray(values[0])[:] *= 100
        elif element.id in {b"Matrix", b"Transform", b"TransformLink", b"TransformAssociateModel"}:
            np.asarray(values[0])[12:15] *= 100
        elif moves and element.id == b"Default":
            values[0] *= 100
        elif element.id == b"P" and (
            values[0] == b"Lcl Translation" or (moves and values[0][:2] == b"d|")
        ):
            values[4:] = [100 * each for each in values[4:]]
        elif element.id == b"P" and values[0] in {b"UnitScaleFactor", b"OriginalUnitScaleFactor"}:
            values[4] = 1.0
        for child in element.elems:
            scale(child, moves)

    for element in sections[b"GlobalSettings"]:
        scale(element, False)
    for element in sections[b"Objects"]:
        scale(element, element.props[0] in movers)
