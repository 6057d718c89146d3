"""Reads and writes a binary FBX file as its tree of records, to change the exporter's work.

It knows version 7400, which Blender writes. A record is a header, a name, typed values and more
records. Values stay as their bytes, so all that is not changed is written back as it was.
"""

import struct
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

_PREAMBLE = 27  # Bytes before the first record.
_HEADER = struct.Struct("<IIIB")  # The record's end, its values' count and size, its name's size.
_END = bytes(_HEADER.size)  # Closes a list of records.
_ARRAY = struct.Struct("<III")  # Its count, whether it is compressed, and its size.
_LENGTH = struct.Struct("<I")
# By FBX's letter for each type of number. A small letter is an array of those.
_NUMBERS = {
    "B": "?",
    "C": "i1",
    "Z": "i1",
    "Y": "<i2",
    "I": "<i4",
    "L": "<i8",
    "F": "<f4",
    "D": "<f8",
}
_FOOTER_START, _FOOTER_END = 20, 140  # Bytes. Between them, zeros pad the file to a 16th byte.


@dataclass
class Value:
    letter: str
    content: bytes

    def get(self) -> Any:
        """Return bytes for a string, and else a number or an array."""
        if self.letter in "SR":
            return self.content[_LENGTH.size :]
        if self.letter.isupper():
            return np.frombuffer(self.content, _NUMBERS[self.letter])[0]
        body = self.content[_ARRAY.size :]
        body = zlib.decompress(body) if _ARRAY.unpack_from(self.content)[1] else body
        return np.frombuffer(body, _NUMBERS[self.letter.upper()]).copy()

    def set(self, value: Any) -> None:
        if self.letter in "SR":
            self.content = _LENGTH.pack(len(value)) + value
            return
        self.content = np.asarray(value, _NUMBERS[self.letter.upper()]).tobytes()
        if self.letter.islower():
            body = zlib.compress(self.content)
            self.content = _ARRAY.pack(len(value), 1, len(body)) + body


@dataclass
class Record:
    name: bytes
    values: list[Value]
    children: list["Record"]
    is_closed: bool  # Whether it has a list of records, which may be empty.


@dataclass
class FbxFile:
    preamble: bytes
    records: list[Record]
    footer: bytes

    @classmethod
    def read(cls, path: Path) -> "FbxFile":
        data = path.read_bytes()
        records, end = _read_list(data, _PREAMBLE)
        return cls(data[:_PREAMBLE], records, data[end:])

    def write(self, path: Path) -> None:
        data = bytearray(self.preamble)
        _write_list(data, self.records)
        data += self.footer[:_FOOTER_START]
        path.write_bytes(data + bytes(16 - len(data) % 16) + self.footer[-_FOOTER_END:])


def _read_list(data: bytes, place: int) -> tuple[list[Record], int]:
    records = []
    while not data.startswith(_END, place):
        end, count, _, name_size = _HEADER.unpack_from(data, place)
        place += _HEADER.size + name_size
        name, values = data[place - name_size : place], []
        for _ in range(count):
            letter = chr(data[place])
            size = _size_of(letter, data, place + 1)
            values.append(Value(letter, data[place + 1 : place + 1 + size]))
            place += 1 + size
        children = _read_list(data, place)[0] if place < end else []
        records.append(Record(name, values, children, place < end))
        place = end
    return records, place + len(_END)


def _size_of(letter: str, data: bytes, place: int) -> int:
    if letter in "SR":
        return int(_LENGTH.size + _LENGTH.unpack_from(data, place)[0])
    if letter.islower():
        return int(_ARRAY.size + _ARRAY.unpack_from(data, place)[2])
    return np.dtype(_NUMBERS[letter]).itemsize


def _write_list(data: bytearray, records: list[Record]) -> None:
    for record in records:
        start = len(data)
        values = b"".join(each.letter.encode() + each.content for each in record.values)
        data += _END + record.name + values
        if record.is_closed:
            _write_list(data, record.children)
        _HEADER.pack_into(data, start, len(data), len(record.values), len(values), len(record.name))
    data += _END
