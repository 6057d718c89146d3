"""Makes and writes the object of a Shadow Bounds guide."""

from collections.abc import Sequence
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Object

from ...core.errors import InShadeError, ShadowReachError
from ...core.geometry import polygon
from ...core.geometry.arrays import Array
from ...core.messages import Message, joined
from ...core.settings import scaled, values_of
from ...core.shadow.cast import Cast
from ...core.shadow.fitting import Box
from ...scene import bulk
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.write.meshes import (
    UNIT_SQUARE,
    prism_points,
    write_mesh,
    write_prism,
    write_unit_cube,
)
from ...scene.write.objects import assign, place, remove
from ..base.notices import report
from ..base.objects import is_at, new_guide, require_editable
from ..base.plans import Plan
from ..formats.properties import save
from ..formats.shadow import KIND
from ..formats.storage import data_of
from . import lamps, stored_wholes
from .advice import Advice
from .compute import Fit, ShadowSetup

_TRUE_TO_SIZE = {"HULL", "EXACT"}


@dataclass(frozen=True)
class Shape:
    """All that is written to a shadow guide."""

    box: Box
    footprint: Array  # Seen from above, in the box's frame.
    warnings: Sequence[str]
    cast: Cast | None = None  # The whole shadow, for an Exact shape.
    remedy: str = "NONE"

    @classmethod
    def of(cls, fit: Fit, advice: Advice | None = None) -> "Shape":
        advice = advice or Advice(fit)
        remedy = "NONE" if advice.floor_height is None else "USE_FLOOR"
        return cls(
            fit.box, fit.footprint(), advice.warnings, fit.cast if fit.is_exact else None, remedy
        )


def add(setup: ShadowSetup, scene: EvaluatedScene, measured: Fit | InShadeError) -> Plan[Object]:
    """Return the plan for a new guide with this fit, or for one that is in shade."""
    outcome = Shape.of(measured) if isinstance(measured, Fit) else measured
    require_editable(scene)

    def apply() -> Object:
        guide = create(setup, scene)
        if isinstance(outcome, Shape):
            write(guide, scene, outcome)
        else:
            collapse(guide, outcome)
        return guide

    return Plan(apply)


def create(setup: ShadowSetup, scene: EvaluatedScene, name: str = "") -> Object:
    """Return a guide that has its sources and settings, but no shape yet."""
    require_editable(scene)
    name = name or f"{setup.casters[0].name} Shadow"
    mesh = None if setup.settings.shape == "EMPTY" else bpy.data.meshes.new(name)
    guide = new_guide(scene, name, mesh, KIND)
    guide.empty_display_type = "CUBE"
    guide.empty_display_size = 0.5
    guide.display_type = "WIRE"
    guide.visible_camera = False
    group = data_of(guide).shadow
    save(group, {**values_of(scaled(setup.settings, scene.meter)), "sun": setup.lamp.owner})
    save(group, lamps.stored_values(setup.lamp))
    for caster in setup.casters:
        group.casters.add().object = caster
    stored_wholes.store(group.caster_wholes, setup.brought)
    return guide


def write(guide: Object, scene: EvaluatedScene, shape: Shape) -> None:
    stored = data_of(guide).shadow
    meter = scene.meter
    box = shape.box.scaled(meter)
    footprint = shape.footprint * meter
    warnings = shape.warnings
    kind = stored.shape if guide.type == "MESH" else "EMPTY"
    # A hull keeps a scale of 1, because engines dislike stretched convex colliders.
    place(guide, scene, box.placement, np.ones(3) if kind in _TRUE_TO_SIZE else box.size)
    if kind == "EXACT" and shape.cast:
        points, faces = shape.cast.mesh
        write_mesh(guide, (points * meter - box.frame.origin) @ box.frame.axes.T, faces.tolist())
    elif kind in _TRUE_TO_SIZE:
        write_prism(guide, footprint, box.size[2])
    elif guide.type == "MESH":
        write_unit_cube(guide)
    # The exact mesh's many edges would hide its outline, which the overlay draws.
    if guide.display_type in {"WIRE", "BOUNDS"}:
        assign(guide, "display_type", "BOUNDS" if kind == "EXACT" else "WIRE")
    true_area = float(shape.cast.areas.sum()) * meter**2 if shape.cast else 0.0
    assign(stored, "size", box.size)
    assign(stored, "area", true_area if kind == "EXACT" else polygon.area(footprint))
    assign(stored, "shadow_area", true_area)
    assign(stored, "remedy", shape.remedy)
    if has_wrong_type(guide):
        warnings = [Message("Refresh the guide to finish changing its shape."), *warnings]
    report(guide, warning=joined(warnings))


def own_points(guide: Object) -> Array:
    """Return the guide's corners in its own space, as (N, 3)."""
    if isinstance(guide.data, bpy.types.Mesh):
        return bulk.read(guide.data.vertices, "co", np.float32, 3)
    corners: Array = prism_points(UNIT_SQUARE, 1) * 2 * guide.empty_display_size
    return corners


def shows(
    guide: Object, scene: EvaluatedScene, box: Box, footprint: Array, cast: Cast | None = None
) -> bool:
    """Return whether the object is this box, or the prism in it, or this shadow."""
    shape = data_of(guide).shadow.shape
    own = own_points(guide)
    if shape == "EXACT" and cast:
        return is_at(guide, scene, own, cast.mesh[0])
    outline = footprint if shape in _TRUE_TO_SIZE else box.footprint
    return is_at(
        guide, scene, own, prism_points(outline, box.size[2]) @ box.frame.axes + box.frame.origin
    )


def collapse(guide: Object, error: ShadowReachError) -> None:
    stored = data_of(guide).shadow
    assign(guide, "scale", (0.0, 0.0, 0.0))
    assign(stored, "size", (0.0, 0.0, 0.0))
    for name, value in (("area", 0.0), ("shadow_area", 0.0), ("touching", False)):
        assign(stored, name, value)
    if isinstance(error, InShadeError):
        assign(stored, "remedy", "IGNORE_SHADE")
        report(guide, warning=error.message)
    else:
        assign(stored, "remedy", "NONE")
        report(guide, error.message)


def refuse_swept(guide: Object) -> None:
    if data_of(guide).shadow.swept:
        raise ShadowReachError(
            '"{name}" is swept bounds, which stand still. Use the guide it was made from.',
            name=guide.name,
        )


def has_wrong_type(guide: Object) -> bool:
    shape: str = data_of(guide).shadow.shape
    return (shape == "EMPTY") != (guide.type == "EMPTY")


def of_right_type(guide: Object, scene: EvaluatedScene, setup: ShadowSetup) -> Object:
    """Return the guide, or a new one in its place if its shape now needs another type of object."""
    if not has_wrong_type(guide):
        return guide
    successor = create(setup, scene, guide.name)
    old = data_of(guide)
    new = data_of(successor)
    for name in ("baked", "frame_start", "frame_end", "inputs"):
        setattr(new, name, getattr(old, name))
    _replace(guide, scene, successor)
    return successor


def _replace(guide: Object, scene: EvaluatedScene, successor: Object) -> None:
    """Give a new guide the old one's place: Blender cannot turn an Empty into a mesh."""
    name = guide.name
    homes = guide.users_collection
    was_active = scene.layer.objects.active == guide
    was_selected = guide.select_get(view_layer=scene.layer)
    for home in successor.users_collection:
        home.objects.unlink(successor)
    for field in ("parent", "parent_type", "parent_bone", "rotation_mode", "hide_render"):
        setattr(successor, field, getattr(guide, field))
    animation = guide.animation_data
    if animation:
        inherited = successor.animation_data_create()
        assert inherited is not None
        inherited.action = animation.action
        slot = getattr(animation, "action_slot", None)
        if slot:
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
