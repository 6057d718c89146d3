"""A hash of objects as the user made them, which is the same on every frame.

It covers transforms, visibility, poses, modifiers, constraints, animation and geometry, and the
same for every object that those refer to. A value that is animated counts by its keys. It cannot
read all that may shape an object, such as a texture, so it can tell that something was edited, but
not that nothing was.

A fingerprint is two hashes in a row. Saved files may hold the first alone, so what goes into that
must never change. All else goes into the second, the details.
"""

import hashlib
from collections.abc import Iterable

import numpy as np
from bpy.types import ID, Armature, Light, Mesh, Object, Scene

from .. import bulk
from ..participation import Participation
from ..read.meshes import attribute
from .details import details_of
from .values import Digest, Values, rounded

# By an object's id: its own two hashes, and the objects that each of them refers to.
Cache = dict[int, tuple[Digest, Digest]]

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


def fingerprint(
    own: Values, objects: Iterable[Object], scene: Scene, rule: Participation, cache: Cache
) -> str:
    """Return the hash of some values, of these objects, and of all that either refer to."""
    basics: dict[int, bytes] = {}
    details: dict[int, bytes] = {}

    def visit(pending: list[Object], digests: dict[int, bytes], depth: int) -> None:
        """Gather the first `depth` hashes of these objects, and of those that they lead to."""
        while pending:
            obj = pending.pop()
            uid = obj.session_uid
            if uid in digests:
                continue
            if uid not in cache:
                cache[uid] = _read(obj, rule).digest(), details_of(obj).digest()
            digests[uid] = b"".join(each.hashed for each in cache[uid][:depth])
            pending += (other for each in cache[uid][:depth] for other in each.referred)

    roots = [*objects, *own.referred]
    visit(roots.copy(), basics, 1)
    world = Values(scene)
    if any(obj.rigid_body for obj in roots) and scene.rigidbody_world:
        world.add(scene, ["gravity", "use_gravity"])
        world.add_changed(scene.rigidbody_world)  # It refers to all the bodies.
    visit([*roots, *world.referred], details, 2)
    return _hash(own, basics) + _hash(world, details)


def matches(stored: str, current: str) -> bool:
    """Return whether a stored fingerprint, with or without the details, is the current one."""
    return bool(stored) and current.startswith(stored)


def _hash(own: Values, digests: dict[int, bytes]) -> str:
    content = own.digest().hashed + b"".join(sorted(digests.values()))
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
        return [data.pose_position, rounded(bulk.read(data.bones, "matrix_local", np.float32, 16))]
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
    shapes = data.shape_keys
    if shapes:
        values = Values(shapes)
        values.add_animation()
        for shape in shapes.key_blocks:
            values.add(shape, ["value", "mute"])
        found += values.found
    return found
