"""Reads and writes a glTF file as its JSON and its one buffer, to change the exporter's work."""

import json
import struct
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import quote

_HEADER = struct.Struct("<4sII")  # Of a .glb: its magic, version and length.
_CHUNK = struct.Struct("<I4s")  # A chunk's length and type.


@dataclass
class Gltf:
    content: dict[str, Any]
    buffer: bytes  # It holds the images too, so that none needs a file with a name from the scene.

    @classmethod
    def read(cls, glb: Path) -> "Gltf":
        data = glb.read_bytes()
        start = _HEADER.size + _CHUNK.size
        end = start + _CHUNK.unpack_from(data, _HEADER.size)[0]
        return cls(json.loads(data[start:end]), data[end + _CHUNK.size :])

    def write(self, path: Path, destination: Path) -> None:
        """Write a .glb, or a .gltf and its .bin, that is to be moved to `destination`."""
        if destination.suffix.lower() == ".gltf":
            for buffer in self.content.get("buffers", ()):
                name = _own_buffer_name(destination.resolve())
                buffer["uri"] = quote(name)
                path.with_name(name).write_bytes(self.buffer)
            path.write_text(json.dumps(self.content, indent=1), encoding="utf-8")
            return
        text = json.dumps(self.content).encode()
        text += b" " * (-len(text) % 4)
        chunks = _CHUNK.pack(len(text), b"JSON") + text
        if self.buffer:
            chunks += _CHUNK.pack(len(self.buffer), b"BIN\0") + self.buffer
        path.write_bytes(_HEADER.pack(b"glTF", 2, _HEADER.size + len(chunks)) + chunks)


def _own_buffer_name(gltf: Path) -> str:
    """Return a name for a .gltf's buffer that is free, or that the file being replaced has."""
    own: set[str] = set()
    with suppress(OSError, ValueError, LookupError, TypeError):
        own = {buffer["uri"] for buffer in json.loads(gltf.read_bytes())["buffers"]}
    names = (f"{gltf.stem}{f'_{number}' if number else ''}.bin" for number in count())
    return next(
        name for name in names if {name, quote(name)} & own or not gltf.with_name(name).exists()
    )
