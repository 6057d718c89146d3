"""A hash of objects as the user made them, which is the same on every frame.

It covers transforms, visibility, meshes, poses, modifiers, constraints and animation, and the same
for every object that those refer to. A value that is animated counts by its keys. Node groups and
vertex weights are not read, so it can tell that something was edited, but not that nothing was.
"""

import hashlib
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from bpy.types import ID, Armature, Collection, FCurve, Light, Mesh, Object

from . import bulk
from .meshes import attribute
from .participation import Participation
from .write.keyframes import fcurves_in

# By an object's id: its own hash, and the objects that it refers to.
Cache = dict[int, tuple[bytes, list[Object]]]

_TRANSFORM = (
    "location",
    "scale",
    "rotation_mode",
    "rotation_euler",
    "rotation_quaternion",
    "rotation_axis_angle",
)
_OBJECT = (
    *_TRANSFORM,
    *("delta_location", "delta_scale", "delta_rotation_euler", "delta_rotation_quaternion"),
    *("parent_type", "parent_bone", "instance_type", "empty_display_type"),
    *("hide_viewport", "hide_render", "visible_shadow"),
)
_STRIP = ("frame_start", "frame_end", "action_frame_start", "scale", "repeat", "blend_type", "mute")
_ONLY_FOR_SHOW = {"name", "active", "is_active", "show_expanded", "use_pin_to_last"}


class Values:
    """Reads the values of one data-block, less those that its animation sets."""

    def __init__(self, block: ID) -> None:
        self.found: list[object] = []
        self.referred: list[Object] = []
        self._animated: set[tuple[str, int]] = set()
        self._animation: list[object] = []
        animation = getattr(block, "animation_data", None)
        for curve in self._curves(animation) if animation else ():
            self._animated.add((curve.data_path, curve.array_index))
            keys = curve.keyframe_points
            points = [
                bulk.read(keys, f, np.float32, 2) for f in ("co", "handle_left", "handle_right")
            ]
            blends = bulk.read(keys, "interpolation", np.int32)
            self._animation += [
                curve.data_path,
                curve.array_index,
                curve.mute,
                len(curve.modifiers),
            ]
            self._animation += [_rounded(np.array(points)), blends.tobytes()]

    def _curves(self, animation: Any) -> Iterator[FCurve]:
        yield from fcurves_in(animation) or ()
        for strip in (
            strip for track in animation.nla_tracks if not track.mute for strip in track.strips
        ):
            self._animation += [getattr(strip, name) for name in _STRIP]
            yield from fcurves_in(strip) or ()
        for curve in animation.drivers:
            targets = [target.id for each in curve.driver.variables for target in each.targets]
            self.referred += [target for target in targets if isinstance(target, Object)]
            self._animation.append(curve.driver.expression)
            yield curve

    def add_animation(self) -> None:
        self.found += self._animation

    def add(self, holder: Any, names: Iterable[str]) -> None:
        for name in names:
            value, path = getattr(holder, name), holder.path_from_id(name) if self._animated else ""
            is_array = not isinstance(value, str | set) and hasattr(value, "__len__")
            for index, each in enumerate(np.ravel(value).tolist() if is_array else [value]):
                if (path, index) not in self._animated:
                    self.found += [name, _plain(each)]

    def add_changed(self, holder: Any, names: Iterable[str] | None = None) -> None:
        """The settings that are not at their defaults: a later version may bring new ones."""
        known = holder.bl_rna.properties
        for each in known if names is None else map(known.get, names):
            if each.type == "COLLECTION" and names is not None:  # Roles by material.
                self.found += [
                    (row.key and row.key.name, row.role) for row in getattr(holder, each.identifier)
                ]
            if each.is_readonly or each.identifier in _ONLY_FOR_SHOW:
                continue
            value = getattr(holder, each.identifier)
            if each.type == "POINTER":
                self.refer(each.identifier, value)
            elif getattr(each, "array_length", 0) or value != each.default:
                self.add(holder, [each.identifier])

    def refer(self, name: str, value: object) -> None:
        if isinstance(value, Object | Collection):
            objects = [value] if isinstance(value, Object) else list(value.all_objects)
            self.found += [name, len(objects)]
            self.referred += objects

    def digest(self) -> bytes:
        hashed = hashlib.blake2b(digest_size=16)
        for value in self.found:
            hashed.update(value if isinstance(value, bytes) else f"{value};".encode())
        return hashed.digest()


def fingerprint(own: Values, objects: Iterable[Object], rule: Participation, cache: Cache) -> str:
    """The hash of some values, of these objects, and of all that either refer to."""
    pending, digests = [*objects, *own.referred], {}
    while pending:
        if (uid := (obj := pending.pop()).session_uid) not in digests:
            if uid not in cache:
                values = _read(obj, rule)
                cache[uid] = values.digest(), values.referred
            digests[uid], referred = cache[uid]
            pending += referred
    content = own.digest() + b"".join(sorted(digests.values()))
    return hashlib.blake2b(content, digest_size=16).hexdigest()


def _read(obj: Object, rule: Participation) -> Values:
    values = Values(obj)
    values.add_animation()
    values.add(obj, _OBJECT)
    values.found += [rule.is_hidden_by_eye(obj), obj.session_uid in rule.left_out]
    values.refer("instance_collection", obj.instance_collection)
    if obj.parent:
        values.refer("parent", obj.parent)
        values.add(obj, ["matrix_parent_inverse"])
    for holder in (*obj.modifiers, *obj.constraints):
        values.found.append(holder.type)
        values.add_changed(holder)
    for bone in obj.pose.bones if obj.pose else ():
        values.add(bone, _TRANSFORM)
        for constraint in bone.constraints:
            values.add_changed(constraint)
    values.found += _data_values(obj.data)
    return values


def _data_values(data: ID | None) -> list[object]:
    if isinstance(data, Armature):
        return [data.pose_position, _rounded(bulk.read(data.bones, "matrix_local", np.float32, 16))]
    if isinstance(data, Light):
        values = Values(data)
        values.add_animation()
        values.add(data, ["type", *["spot_size"] * (data.type == "SPOT")])
        return values.found
    if not isinstance(data, Mesh):
        return []
    found: list[object] = [
        len(data.loops),
        attribute(data, "position", "vector", 3, np.float32).tobytes(),
    ]
    if shapes := data.shape_keys:
        values = Values(shapes)
        values.add_animation()
        for shape in shapes.key_blocks:
            values.add(shape, ["value", "mute"])
        found += values.found
    return found


def _rounded(numbers: Any) -> bytes:
    return bytes((np.round(numbers, 4) + 0.0).tobytes())


def _plain(value: object) -> object:
    if isinstance(value, float):
        return round(value, 5) + 0.0
    return sorted(value) if isinstance(value, set) else value
