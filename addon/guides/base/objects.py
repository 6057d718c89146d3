"""Guides as Blender objects: how they are made and recognized."""

from functools import reduce

import bpy
import numpy as np
from bpy.types import Collection, Curve, Mesh, Object, Scene

from ...core.errors import ShadowReachError
from ...core.geometry.arrays import Array
from ...core.geometry.constants import margin_at
from ...core.messages import Message
from ...scene import roles
from ...scene.checks import require
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.write.objects import is_editable, is_guide
from ..formats.storage import KIND_ITEMS, GuideData, data_of, scene_data
from ..formats.versioning import FORMAT
from .session import runtime

_SAME_PLACE = 2e-4  # Meters.
_DIRECTIONS = np.array([(1, 0, 0), (0, 1, 0), (0, 0, 1), (0.6, 0.64, 0.48), (0.6, -0.64, 0.48)]).T


def new_guide(scene: EvaluatedScene, name: str, content: Mesh | Curve | None, kind: str) -> Object:
    runtime().expect_guides()
    guide = bpy.data.objects.new(name, content)
    guide.hide_render = True
    # `hide_render` does not cover Rendered shading in the viewport.
    guide.visible_shadow = guide.visible_diffuse = guide.visible_glossy = False
    data = data_of(guide)
    data.format = FORMAT
    data.kind = kind
    home_collection(scene).objects.link(guide)
    runtime().session(scene).new_guides.add(guide.session_uid)
    return guide


def require_editable(scene: EvaluatedScene) -> None:
    if not is_editable(scene.original):
        raise ShadowReachError(
            'The scene "{name}" is linked from another file. Make it local first.',
            name=scene.original.name,
        )


def home_collection(scene: EvaluatedScene) -> Collection:
    data = scene_data(scene.original)
    root = scene.original.collection
    home = data.collection
    if home is None or not is_editable(home) or home not in root.children_recursive:
        home = data.collection = bpy.data.collections.new("Shadow & Reach")
        root.children.link(home)
    return home


def guides_in(scene: Scene) -> list[Object]:
    return [obj for obj in scene.objects if is_guide(obj)]


def require_guide(guide: Object, *kinds: str, writing: bool = True) -> GuideData:
    """Refuse all but a guide that we can read, or write, and that is of one of these kinds."""
    require(guide, Object, roles.GUIDE)
    name = guide.name
    labels = {item[0]: item[1] for item in KIND_ITEMS}
    if not is_guide(guide):
        raise ShadowReachError(
            '"{name}" is not a guide. Choose an object that Shadow & Reach made.', name=name
        )
    data = data_of(guide)
    if data.format > FORMAT or data.kind not in labels:
        raise ShadowReachError(
            '"{name}" was made by a newer Shadow & Reach, and is left as it is. '
            "Update the extension.",
            name=name,
        )
    if writing and not is_editable(guide):
        raise ShadowReachError(
            '"{name}" is linked from another file and cannot be edited. '
            "Make it local, or work on it in that file.",
            name=name,
        )
    if writing and guide.mode == "EDIT":
        raise ShadowReachError('"{name}" is in Edit Mode. Return to Object Mode.', name=name)
    if kinds and data.kind not in kinds:
        raise ShadowReachError(
            '"{name}" is a {kind} guide. Choose a {wanted} guide.',
            name=name,
            kind=Message(labels[data.kind]),
            wanted=reduce(_either, (Message(labels[kind]) for kind in kinds)),
        )
    return data


def _either(first: Message, second: Message) -> Message:
    return Message("{first} or {second}", first=first, second=second)


def converted(guide: Object) -> ShadowReachError:
    return ShadowReachError(
        '"{name}" was converted to another type of object. Add a new guide.', name=guide.name
    )


def require_source(guide: Object, obj: Object | None, role: Message) -> Object:
    """Return one of the objects that a guide is made from, unless it was deleted."""
    if obj is None:
        raise ShadowReachError(
            'The {role} of "{name}" was deleted. Pick another in the guide\'s settings.',
            role=role,
            name=guide.name,
        )
    return obj


def is_at(guide: Object, scene: EvaluatedScene, own: Array, expected: Array) -> bool:
    """Return whether (N, 3) points in the guide's own space are these in meters, in any order."""
    matrix = scene.matrix(guide, roles.GUIDE)
    if len(own) != len(expected) or not len(own):
        return len(own) == len(expected)
    placed = own @ matrix[:3, :3].T + matrix[:3, 3]
    tolerance = _SAME_PLACE + 4 * margin_at(expected).max()
    # Seen along a few directions, sorted: that needs no pairing of the points.
    seen = [np.sort(points @ _DIRECTIONS, axis=0) for points in (placed, expected)]
    return bool(np.abs(seen[0] - seen[1]).max() <= tolerance)
