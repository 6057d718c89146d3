"""What an object's name tells an engine: Unreal's prefixes, Godot's tags, and levels of detail."""

import re

from bpy.types import Mesh, Object

_UNREAL = re.compile(r"U(CX|BX|SP|CP)_")
_LOD = re.compile(r"(.*)[_.-]LOD_?(\d+)(\.\d+)?$", re.IGNORECASE)
_UNDRAWN = re.compile(r"[-_$]((conv)?colonly|occonly|navmesh|noimp)", re.IGNORECASE)


def is_collider(obj: Object) -> bool:
    """Return whether an engine makes it solid."""
    return is_only_collider(obj) or is_convex(obj) or _has_tag(obj, "col", in_data=True)


def is_only_collider(obj: Object) -> bool:
    """Return whether an engine collides with it, and does not draw it."""
    return bool(_UNREAL.match(obj.name)) or _has_tag(obj, "(conv)?colonly")


def is_never_drawn(obj: Object) -> bool:
    """Return whether an engine makes a collider, an occluder or a navmesh of it, or drops it."""
    if _UNREAL.match(obj.name):
        return True
    is_replaced = _UNDRAWN.search(obj.name) and _has_tag(obj, "(conv)?colonly|occonly|navmesh")
    return bool(is_replaced) or _is_dropped(obj)


def level_of_detail(obj: Object) -> tuple[str, int] | None:
    """Return the name of the thing that it is a version of, and its number. 0 is the finest."""
    match = _LOD.match(obj.name)
    return (match[1], int(match[2])) if match else None


def _is_dropped(obj: Object) -> bool:
    """Godot drops such a node with its children."""
    is_tagged = _UNDRAWN.search(obj.name) and _has_tag(obj, "noimp")
    return bool(is_tagged) or (obj.parent is not None and _is_dropped(obj.parent))


def is_convex(obj: Object) -> bool:
    """Return whether an engine collides with its convex hull, and not with its faces."""
    is_tagged = _has_tag(obj, "convcolonly|rigid") or _has_tag(obj, "convcol", in_data=True)
    return is_tagged or bool(_UNREAL.match(obj.name))


def _has_tag(obj: Object, tag: str, *, in_data: bool = False) -> bool:
    """A tag ends the name, but for the numbers that Blender adds. After a $ it may be anywhere."""
    names = [obj.name, obj.data.name] if in_data and isinstance(obj.data, Mesh) else [obj.name]
    pattern = rf"[-_]({tag})[\d._ ]*$|\$({tag})"
    return any(re.search(pattern, name, re.IGNORECASE) for name in names)
