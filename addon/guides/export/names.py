"""The names by which engines recognize colliders."""

from contextlib import ExitStack
from itertools import count

import bpy
from bpy.types import Object

from ...core.errors import ShadowReachError
from ...scene.write.objects import is_editable

COLLIDER_NAMES = (
    ("NONE", "Unchanged", "Keep the names, as for Unity", 0),
    ("UNREAL", "Unreal", "UBX_<mesh>_00 for a box, UCX_<mesh>_00 for a hull", 1),
    ("GODOT", "Godot", "<guide>-convcolonly, or an Area3D if it moves", 2),
)


def require_known(engine: str) -> None:
    if engine not in (choices := [item[0] for item in COLLIDER_NAMES]):
        raise ShadowReachError(
            "collider_names cannot be {value}. Use one of {choices}.",
            value=repr(engine),
            choices=", ".join(choices),
        )


def for_unreal(prefix: str, mesh: str, first: int = 0) -> str:
    """The next free name of a collider or socket of this mesh."""
    names = (f"{prefix}_{_cut(mesh, 58 - len(prefix))}_{number:02}" for number in count(first))
    return next(name for name in names if name not in bpy.data.objects)


def for_godot(name: str, tag: str) -> str:
    names = (f"{_cut(name, 48)}{number or ''}-{tag}" for number in count())
    return next(name for name in names if name not in bpy.data.objects)


def _cut(name: str, size: int) -> str:
    """Blender 4 keeps 63 bytes of a name, and the engines' suffixes must be among them."""
    return name.encode()[:size].decode(errors="ignore")


class Lender(ExitStack):
    """Two objects cannot share a name, so an original goes without until the export is over."""

    def lend(self, original: Object, copy: Object) -> None:
        name = original.name
        if is_editable(original):
            self.callback(setattr, original, "name", name)
            original.name = f"~{original.session_uid}"
        copy.name = name
