"""Refuses what users hand in, unless it is the data-block that was asked for."""

from collections.abc import Iterable

import bpy
from bpy.types import Object

from ..core.errors import ShadowReachError
from ..core.messages import Message


def require(value: object, kind: type[bpy.types.ID], role: Message) -> None:
    """Refuse anything but a data-block of this kind that still exists."""
    if not isinstance(value, kind):
        raise ShadowReachError(
            "The {role} must be a Blender {kind}, not {value}. Pass one from bpy.data.{kind}s.",
            role=role,
            kind=kind.__name__.lower(),
            value=repr(value),
        )
    try:
        _ = value.name
    except ReferenceError:
        raise ShadowReachError("The {role} was deleted. Choose another one.", role=role) from None


def object_list(objects: Object | Iterable[Object], role: Message) -> list[Object]:
    """Return one object or many, as a list with no repeats."""
    many = isinstance(objects, Iterable) and not isinstance(objects, str | Object)
    listed: list[Object] = list(objects) if many else [objects]  # type: ignore[arg-type, list-item]
    if not listed:
        raise ShadowReachError("There is no {role}. Select or pass at least one object.", role=role)
    for obj in listed:
        require(obj, Object, role)
    return list(dict.fromkeys(listed))
