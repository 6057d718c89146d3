"""The names by which engines recognize colliders."""

import re
import uuid
from collections import Counter
from collections.abc import Iterable

from bpy.types import ID, Object

from ...core.errors import ShadowReachError
from ..formats.properties import SettingsGroup

COLLIDER_NAMES = (
    ("NONE", "Any", "Keep the names and the axes", 0),
    ("UNREAL", "Unreal", "UBX_<mesh>_00 for a box and UCX_<mesh>_00 for a hull, in centimeters", 1),
    ("GODOT", "Godot", "<guide>-convcolonly, or an Area3D if it moves", 2),
    ("UNITY", "Unity", "Keep the names, and stand the nodes upright", 3),
)
_BY_TRACING = {
    "GODOT_XR_TOOLS": "GODOT",
    "UNREAL_VR": "UNREAL",
    "UNITY_XRI": "UNITY",
    "STEAMVR": "UNITY",
}


def engine_of(teleports: Iterable[SettingsGroup]) -> str:
    """Return the collider names for the first of some arcs and maps that has an engine."""
    chosen = (each.tracing if each.preset == "NONE" else each.preset for each in teleports)
    return _BY_TRACING.get(next((name for name in chosen if name != "EXACT"), ""), "NONE")


def require_known(engine: str) -> None:
    choices = [item[0] for item in COLLIDER_NAMES]
    if engine not in choices:
        raise ShadowReachError(
            "collider_names cannot be {value}. Use one of {choices}.",
            value=repr(engine),
            choices=", ".join(choices),
        )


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
        self._counts = Counter[str]()

    def give(self, copy: ID, name: str) -> None:
        copy.name = f"{_cut(name, 40)}{self._token}{len(self._pairs):07}"
        self._pairs.append((copy.name, name))

    def give_for_unreal(self, copy: Object, prefix: str, mesh: str) -> None:
        """Name the next collider or socket of a mesh. UBX_ and UCX_ are numbered apart."""
        stem = f"{prefix}_{mesh}"
        self.give(copy, f"{stem}_{self._counts[stem]:02}")
        self._counts[stem] += 1

    def restore(self, text: str) -> str:
        """Return text with each placeholder replaced by the name that it stands for."""
        for number in re.findall(rf"{self._token}(\d{{7}})", text):
            text = text.replace(*self._pairs[int(number)])
        return text


def for_file(name: str) -> str:
    """Return a name from the scene without what a file system forbids, or cannot show."""
    return "".join("_" if each in '<>:"/\\|?*' or not each.isprintable() else each for each in name)
