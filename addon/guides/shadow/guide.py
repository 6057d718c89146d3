"""Makes and writes the object of a Shadow Bounds guide."""

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Object

from ...core.errors import ShadowReachError
from ...core.geometry import polygon
from ...core.geometry.arrays import Array
from ...core.messages import Message, joined
from ...core.settings import values_of
from ...core.shadow.fitting import Box
from ...scene import bulk
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.write.objects import (
    UNIT_SQUARE,
    assign,
    place,
    prism_points,
    remove,
    write_prism,
    write_unit_cube,
)
from ..objects import is_at, new_guide, report, require_editable
from ..properties import save
from ..storage import data_of
from .compute import Fit, Setup
from .storage import KIND


def add(setup: Setup, scene: EvaluatedScene, fit: Fit) -> Object:
    guide = create(setup, scene)
    write(guide, scene, fit.box, fit.footprint(), fit.warnings)
    return guide


def create(setup: Setup, scene: EvaluatedScene, name: str = "") -> Object:
    """A guide that has its sources and settings, but no shape yet."""
    require_editable(scene)
    name = name or f"{setup.casters[0].name} Shadow"
    mesh = None if setup.settings.shape == "EMPTY" else bpy.data.meshes.new(name)
    guide = new_guide(scene, name, mesh, KIND)
    guide.empty_display_type, guide.empty_display_size = "CUBE", 0.5
    guide.display_type = "WIRE"
    guide.visible_camera = False
    group = data_of(guide).shadow
    save(group, {**values_of(setup.settings), "sun": setup.sun})
    for caster in setup.casters:
        group.casters.add().object = caster
    return guide


def write(
    guide: Object, scene: EvaluatedScene, box: Box, footprint: Array, warnings: Sequence[str]
) -> None:
    group = data_of(guide).shadow
    # A hull keeps a scale of 1, because engines dislike stretched convex colliders.
    is_hull = group.shape == "HULL" and guide.type == "MESH"
    place(guide, scene, box.placement, np.ones(3) if is_hull else box.size)
    if is_hull:
        write_prism(guide, footprint, box.size[2])
    elif guide.type == "MESH":
        write_unit_cube(guide)
    assign(group, "size", box.size)
    assign(group, "area", polygon.area(footprint))
    if has_wrong_type(guide):
        warnings = [Message("Refresh the guide to finish changing its shape."), *warnings]
    report(guide, warning=joined(warnings))


def own_points(guide: Object) -> Array:
    """The guide's corners in its own space, as (N, 3)."""
    if isinstance(guide.data, bpy.types.Mesh):
        return bulk.read(guide.data.vertices, "co", np.float32, 3)
    return prism_points(UNIT_SQUARE, 2 * guide.empty_display_size) * (
        2 * guide.empty_display_size,
        2 * guide.empty_display_size,
        1,
    )


def shows(guide: Object, scene: EvaluatedScene, box: Box, footprint: Array) -> bool:
    """Whether the object is this box, or this prism."""
    if data_of(guide).shadow.shape != "HULL":
        footprint = box.footprint
    expected = prism_points(footprint, box.size[2]) @ box.frame.axes + box.frame.origin
    return is_at(guide, scene, own_points(guide), expected)


def collapse(guide: Object) -> None:
    group = data_of(guide).shadow
    assign(guide, "scale", (0.0, 0.0, 0.0))
    assign(group, "size", (0.0, 0.0, 0.0))
    assign(group, "area", 0.0)


def refuse_swept(guide: Object) -> None:
    if data_of(guide).shadow.swept:
        raise ShadowReachError(
            '"{name}" is swept bounds, which stand still. Use the guide it was made from.',
            name=guide.name,
        )


def has_wrong_type(guide: Object) -> bool:
    shape: str = data_of(guide).shadow.shape
    return (shape == "EMPTY") != (guide.type == "EMPTY")


def of_right_type(guide: Object, scene: EvaluatedScene, setup: Setup) -> Object:
    """The guide, or a new one in its place if its shape now needs another type of object."""
    if not has_wrong_type(guide):
        return guide
    successor = create(setup, scene, guide.name)
    old, new = data_of(guide), data_of(successor)
    for name in ("baked", "frame_start", "frame_end", "inputs"):
        setattr(new, name, getattr(old, name))
    _replace(guide, scene, successor)
    return successor


def _replace(guide: Object, scene: EvaluatedScene, successor: Object) -> None:
    """Give a new guide the old one's place: Blender cannot turn an Empty into a mesh."""
    name, homes = guide.name, guide.users_collection
    was_active = scene.layer.objects.active == guide
    was_selected = guide.select_get(view_layer=scene.layer)
    for home in successor.users_collection:
        home.objects.unlink(successor)
    for field in ("parent", "parent_type", "parent_bone", "rotation_mode", "hide_render"):
        setattr(successor, field, getattr(guide, field))
    if animation := guide.animation_data:
        inherited = successor.animation_data_create()
        assert inherited is not None
        inherited.action = animation.action
        if slot := getattr(animation, "action_slot", None):
            inherited.action_slot = slot
    for key in set(guide.keys()) - set(successor.keys()):
        successor[key] = guide[key]
    for home in homes:
        home.objects.link(successor)
        home.objects.unlink(guide)
    guide.user_remap(successor)
    remove(guide)
    successor.name = name
    if was_selected:
        successor.select_set(True, view_layer=scene.layer)
    if was_active:
        scene.layer.objects.active = successor
