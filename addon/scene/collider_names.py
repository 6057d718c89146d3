"""What an object's name tells an engine: Unreal's prefixes, and Godot's tags."""

import re

from bpy.types import Mesh, Object

_UNREAL = re.compile(r"U(CX|BX|SP|CP)_")


def is_collider(obj: Object) -> bool:
    """Return whether an engine makes it solid."""
    return is_only_collider(obj) or is_convex(obj) or _has_tag(obj, "col", in_data=True)


def is_only_collider(obj: Object) -> bool:
    """Return whether an engine collides with it, and does not draw it."""
    return bool(_UNREAL.match(obj.name)) or _has_tag(obj, "(conv)?colonly")


def is_convex(obj: Object) -> bool:
    """Return whether an engine collides with its convex hull, and not with its faces."""
    is_tagged = _has_tag(obj, "convcolonly|rigid") or _has_tag(obj, "convcol", in_data=True)
    return is_tagged or bool(_UNREAL.match(obj.name))


def _has_tag(obj: Object, tag: str, *, in_data: bool = False) -> bool:
    """A tag ends the name, but for the numbers that Blender adds. After a $ it may be anywhere."""
    names = [obj.name, obj.data.name] if in_data and isinstance(obj.data, Mesh) else [obj.name]
    pattern = rf"[-_]({tag})[\d._ ]*$|\$({tag})"
    return any(re.search(pattern, name, re.IGNORECASE) for name in names)
