"""Changes the names and the unit of an FBX file."""

from collections.abc import Callable
from pathlib import Path

from .fbx_records import FbxFile, Record

_MATRICES = {b"Matrix", b"Transform", b"TransformLink", b"TransformAssociateModel"}


def rewrite(path: Path, change: Callable[[str], str], in_centimeters: bool) -> None:
    """Put each string of a file in meters through `change`, and if so asked, change its unit."""

    def rename(record: Record) -> None:
        for value in record.values:
            if value.letter == "S":
                value.set(change(value.get().decode()).encode())
        for child in record.children:
            rename(child)

    file = FbxFile.read(path)
    if in_centimeters:
        _to_centimeters({each.name: each.children for each in file.records})
    for record in file.records:
        rename(record)
    file.write(path)


def _to_centimeters(sections: dict[bytes, list[Record]]) -> None:
    """Scale every length. Blender's exporter would leave the lengths, and scale the nodes."""
    # The curves that move a node hang from a curve node, which hangs from its translation.
    links = [[value.get() for value in each.values] for each in sections[b"Connections"]]
    movers = {link[1] for link in links if link[3:] == [b"Lcl Translation"]}
    movers |= {link[1] for link in links if link[2] in movers}

    def scale(record: Record, moves: bool) -> None:
        values = record.values
        name = values[0].get() if record.name == b"P" else b""
        if record.name == b"Vertices" or (moves and record.name in {b"KeyValueFloat", b"Default"}):
            values[0].set(100 * values[0].get())
        elif record.name in _MATRICES:
            matrix = values[0].get()
            matrix[12:15] *= 100
            values[0].set(matrix)
        elif name == b"Lcl Translation" or (moves and name.startswith(b"d|")):
            for value in values[4:]:
                value.set(100 * value.get())
        elif name in {b"UnitScaleFactor", b"OriginalUnitScaleFactor"}:
            values[4].set(1)
        for child in record.children:
            scale(child, moves)

    for record in sections[b"GlobalSettings"]:
        scale(record, False)
    for record in sections[b"Objects"]:
        scale(record, record.values[0].get() in movers)
