"""What all guides have in common: how they are made, checked and reported on."""

from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.types import Collection, Object, Scene

from ..core.errors import ShadowReachError
from ..core.geometry.arrays import Array
from ..scene.evaluated_scene import EvaluatedScene, require
from ..scene.index.level_index import cache
from ..scene.write.objects import assign, is_editable, is_guide
from .storage import FORMAT, GuideData, data_of, scene_data

_TYPES = {"SHADOW": {"MESH", "EMPTY"}, "ARC": {"CURVE"}, "REACH": {"MESH"}, "ROUTE": {"CURVE"}}


@dataclass
class Watch:
    """What a guide's last answer depended on."""

    objects: set[int]
    # Whatever comes to descend from these matters too.
    roots: set[int] = field(default_factory=set)
    # So does any geometry in this box, or down at this height: a miss ends below the lowest.
    bounds: tuple[Array, Array] | None = None
    floor: float | None = None
    # The answer itself, for the overlay.
    answer: Any = None


def new_guide(scene: EvaluatedScene, name: str, content: Any, kind: str) -> Object:
    cache.watch()
    guide = bpy.data.objects.new(name, content)
    guide.hide_render = True
    # `hide_render` does not cover Rendered shading in the viewport.
    guide.visible_shadow = guide.visible_diffuse = guide.visible_glossy = False
    data = data_of(guide)
    data.format, data.kind = FORMAT, kind
    _collection(scene).objects.link(guide)
    return guide


def check_scene(scene: EvaluatedScene) -> None:
    if not is_editable(scene.original):
        raise ShadowReachError(
            f'The scene "{scene.original.name}" is linked from another file. Make it local first.'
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


def checked(guide: Object, *kinds: str, writing: bool = True) -> GuideData:
    """The guide's data, if it is a guide of one of these kinds that we can work on."""
    require(guide, Object, "guide")
    if not is_guide(guide):
        raise ShadowReachError(
            f'"{guide.name}" is not a guide. Choose an object that Shadow & Reach made.'
        )
    data = data_of(guide)
    if data.format > FORMAT:
        raise ShadowReachError(
            f'"{guide.name}" was made by a newer Shadow & Reach, and is left as it is. '
            "Update the extension."
        )
    if writing and not is_editable(guide):
        raise ShadowReachError(
            f'"{guide.name}" is linked from another file and cannot be edited. '
            "Make it local, or work on it in that file."
        )
    if writing and guide.mode == "EDIT":
        raise ShadowReachError(f'"{guide.name}" is in Edit Mode. Return to Object Mode.')
    if writing and guide.type not in _TYPES[data.kind]:
        raise ShadowReachError(
            f'"{guide.name}" was converted to another type of object. Add a new guide.'
        )
    if kinds and data.kind not in kinds:
        items = data.bl_rna.properties["kind"].enum_items  # type: ignore[attr-defined]
        raise ShadowReachError(
            f'"{guide.name}" is a {items[data.kind].name} guide. '
            f"Choose a {' or '.join(items[kind].name for kind in kinds)} guide."
        )
    return data


def source(guide: Object, obj: Object | None, role: str) -> Object:
    if obj is None:
        raise ShadowReachError(
            f'The {role} of "{guide.name}" was deleted. Pick another in the guide\'s settings.'
        )
    return obj


def report(guide: Object, problem: str = "", warning: str = "") -> None:
    data = data_of(guide)
    assign(data, "problem", problem)
    assign(data, "warning", warning)
