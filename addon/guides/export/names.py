"""The names that things get in the files of an export."""

import re
import uuid

from bpy.types import ID


def _cut(name: str, size: int) -> str:
    """Blender 4 keeps 63 bytes of a name, and the placeholder must be among them."""
    return name.encode()[:size].decode(errors="ignore")


class Aliases:
    """The names that copies get in the file. In Blender two objects cannot share a name.

    So a copy goes by a placeholder, which is replaced once the file is written. That begins like
    the name, because files list objects by name, and Unreal goes by which mesh comes first.
    """

    def __init__(self) -> None:
        self._token = f"!{uuid.uuid4().hex[:12]}x"
        self._pairs: list[tuple[str, str]] = []

    def give(self, copy: ID, name: str) -> None:
        copy.name = f"{_cut(name, 40)}{self._token}{len(self._pairs):07}"
        self._pairs.append((copy.name, name))

    def restore(self, text: str) -> str:
        """Return text with each placeholder replaced by the name that it stands for."""
        for number in re.findall(rf"{self._token}(\d{{7}})", text):
            text = text.replace(*self._pairs[int(number)])
        return text


def for_file(name: str) -> str:
    """Return a name from the scene without what a file system forbids, or cannot show."""
    return "".join("_" if each in '<>:"/\\|?*' or not each.isprintable() else each for each in name)
