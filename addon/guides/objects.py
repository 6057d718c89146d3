"""Guides as Blender objects: how they are made, recognized and reported on."""

import bpy
from bpy.types import Collection, Curve, Mesh, Object, Scene

from ..core.errors import ShadowReachError
from ..core.messages import Message, joined
from ..scene import roles
from ..scene.evaluated_scene import EvaluatedScene, require
from ..scene.write.objects import is_editable, is_guide
from .live.state import runtime
from .properties import store_message
from .storage import KIND_ITEMS, GuideData, data_of, scene_data
from .versioning import FORMAT


def new_guide(scene: EvaluatedScene, name: str, content: Mesh | Curve | None, kind: str) -> Object:
    runtime().expect_guides()
    guide = bpy.data.objects.new(name, content)
    guide.hide_render = True
    # `hide_render` does not cover Rendered shading in the viewport.
    guide.visible_shadow = guide.visible_diffuse = guide.visible_glossy = False
    data = data_of(guide)
    data.format, data.kind = FORMAT, kind
    _collection(scene).objects.link(guide)
    return guide


def require_editable(scene: EvaluatedScene) -> None:
    if not is_editable(scene.original):
        raise ShadowReachError(
            'The scene "{name}" is linked from another file. Make it local first.',
            name=scene.original.name,
        )


def _collection(scene: EvaluatedScene) -> Collection:
    data, root = scene_data(scene.original), scene.original.collection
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
    name, labels = guide.name, {item[0]: item[1] for item in KIND_ITEMS}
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
            wanted=joined((Message(labels[kind]) for kind in kinds), " or "),
        )
    return data


def converted(guide: Object) -> ShadowReachError:
    return ShadowReachError(
        '"{name}" was converted to another type of object. Add a new guide.', name=guide.name
    )


def require_source(guide: Object, obj: Object | None, role: Message) -> Object:
    """One of the objects that a guide is made from, unless it was deleted."""
    if obj is None:
        raise ShadowReachError(
            'The {role} of "{name}" was deleted. Pick another in the guide\'s settings.',
            role=role,
            name=guide.name,
        )
    return obj


def report(guide: Object, problem: str = "", warning: str = "") -> None:
    data = data_of(guide)
    store_message(data, "problem", problem)
    store_message(data, "warning", warning)
