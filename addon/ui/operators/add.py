"""Operators that add guides, and the objects that guides start from."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Object
from mathutils import Vector

from ...core.errors import NoShadowError, ShadowReachError
from ...core.jobs import Job
from ...guides.arc import compute as arc
from ...guides.arc import guide as teleport
from ...guides.arc import presets
from ...guides.declaration import add_properties, declared, lookup, with_pointers
from ...guides.reach import compute as reach
from ...guides.reach import guide as reach_map
from ...guides.settings import ArcSettings, ReachSettings, ShadowSettings
from ...guides.shadow import compute as shadow
from ...guides.shadow import guide as bounds
from ...scene.evaluated_scene import meter_of
from .. import selection
from ..panels import widgets
from .base import BaseOperator, JobOperator


class AddGuide(BaseOperator):
    settings: ClassVar[type]
    sections: ClassVar[widgets.Sections]

    # Tells a preset chosen in the redo panel from the one whose values are shown there.
    shown_preset: Annotated[str, StringProperty(options={"HIDDEN", "SKIP_SAVE"})]

    @classmethod
    def poll(cls, context: Any) -> bool:
        # Blender polls before it undoes for a redo, while the new guide is still the selection.
        return isinstance(getattr(context, "active_operator", None), cls) or super().poll(context)

    def chosen(self) -> dict[str, Any]:
        values = {name: self.given(name) for name in declared(self.settings)}
        values = {name: value for name, value in values.items() if value is not None}
        if self.shown_preset and values.get("preset") not in {self.shown_preset, "NONE"}:
            values = {name: value for name, value in values.items() if name not in presets.GAME}
        return with_pointers(self.settings, values)

    def finish(self, context: Context, guides: list[Object], used: Mapping[str, Any]) -> None:
        """Show the values that were used: defaults depend on the preset and the unit scale."""
        for name, value in used.items():
            if not declared(self.settings)[name].pointer:
                setattr(self, name, value)
        self.shown_preset = used.get("preset", "")
        if context.mode != "OBJECT" and (self.options.is_invoke or self.options.is_repeat):
            # Edit Mode's undo does not record new objects, so each redo would add another.
            bpy.ops.object.mode_set(mode="OBJECT")
        selection.select_only(context, guides)
        if not guides[0].visible_get():
            home = guides[0].users_collection[0].name
            self.report({"WARNING"}, f'The guide is hidden. Unhide the collection "{home}".')

    def draw(self, context: Context) -> None:
        widgets.settings(self.layout, self, self.sections, self.bl_idname)


class SHADOW_REACH_OT_add_shadow_bounds(AddGuide):
    """Add a guide around the shadow that the selected objects throw on the ground"""

    bl_idname = "shadow_reach.add_shadow_bounds"
    bl_label = "Shadow Bounds"
    settings, sections = ShadowSettings, widgets.SHADOW

    sun: Annotated[
        str, StringProperty(name="Sun", description="Cast by this Sun", options={"SKIP_SAVE"})
    ]
    per_object: Annotated[
        bool,
        BoolProperty(
            name="One per Object",
            description="Add a guide for each selected object, not one for all",
            options={"SKIP_SAVE"},
        ),
    ]

    @classmethod
    def targets(cls, context: Context) -> list[Object]:
        casters = selection.subjects(context, "Select the objects that cast the shadow.")
        if not any(light.type == "SUN" for light in bpy.data.lights):
            raise ShadowReachError("There is no Sun. Add a Sun light.")
        return casters

    def act(self, context: Context) -> None:
        casters, given = selection.roots(self.targets(context)), self.chosen()
        sun = lookup(Object, self.sun) if self.sun else None
        measured, refusals = [], []
        for group in [[caster] for caster in casters] if self.per_object else [casters]:
            setup, scene = shadow.Setup.given(group, sun, given)
            try:
                measured.append((setup, scene, shadow.measure(setup, scene)))
            except NoShadowError as error:
                refusals.append((group[0].name, error))
        if not measured:
            raise refusals[0][1]
        notes = [f'No guide for "{name}". {error}' for name, error in refusals]
        for note in notes + [warning for *_, fit in measured for warning in fit.warnings]:
            self.report({"WARNING"}, note)
        self.finish(context, [bounds.add(*each) for each in measured], setup.settings)

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.use_property_split = True
        layout.prop(self, "per_object")
        super().draw(context)


class SHADOW_REACH_OT_add_teleport_arc(AddGuide):
    """Add the arc from the selected controller to where its teleport lands"""

    bl_idname = "shadow_reach.add_teleport_arc"
    bl_label = "Teleport Arc"
    settings, sections = ArcSettings, widgets.ARC

    @classmethod
    def targets(cls, context: Context) -> Object:
        return selection.subject(context, "Select a controller, such as an Empty.")

    def act(self, context: Context) -> None:
        setup, scene = arc.Setup.given(self.targets(context), self.chosen())
        self.finish(context, [teleport.add(setup, scene)], setup.settings)


class SHADOW_REACH_OT_add_reach_map(AddGuide, JobOperator):
    """Map everywhere that a player can teleport to from the selected object"""

    bl_idname = "shadow_reach.add_reach_map"
    bl_label = "Reach Map"
    settings, sections = ReachSettings, widgets.REACH

    @classmethod
    def targets(cls, context: Context) -> Object:
        return selection.subject(context, "Select an object where the player starts.")

    def job(self, context: Context) -> Job[None]:
        setup, scene = reach.Setup.given(self.targets(context), self.chosen())
        guide = yield from reach_map.add(setup, scene)
        self.finish(context, [guide], setup.settings)
        if guide == selection.active(context):
            guide.select_set(False)  # An outline around every tile would drown the colors.


for _operator in (
    SHADOW_REACH_OT_add_shadow_bounds,
    SHADOW_REACH_OT_add_teleport_arc,
    SHADOW_REACH_OT_add_reach_map,
):
    # Not remembered between calls: a length from one scene is wrong in one of another scale.
    add_properties(
        _operator,
        _operator.settings,
        lambda _, setting: setting.as_property(stored=False, options={"SKIP_SAVE"}),
    )


def _add_at_cursor(context: Any, name: str, data: Any, height: float) -> Object:
    obj = bpy.data.objects.new(name, data)
    obj.location = context.scene.cursor.location + Vector((0, 0, height * meter_of(context.scene)))
    context.scene.collection.objects.link(obj)
    return obj


class SHADOW_REACH_OT_add_sun(BaseOperator):
    """Add a Sun that shines down at 45°. The selection stays as it is"""

    bl_idname = "shadow_reach.add_sun"
    bl_label = "Add Sun"

    def act(self, context: Context) -> None:
        sun = _add_at_cursor(context, "Sun", bpy.data.lights.new("Sun", "SUN"), 5)
        sun.rotation_euler = (math.pi / 4, 0, math.radians(-60))


class SHADOW_REACH_OT_add_controller(BaseOperator):
    """Add an arrow at hand height over the 3D cursor, to aim arcs with or start a map from"""

    bl_idname = "shadow_reach.add_controller"
    bl_label = "Add Controller"

    def act(self, context: Any) -> None:
        controller = _add_at_cursor(context, "Controller", None, 1.5)
        controller.empty_display_type = "SINGLE_ARROW"
        controller.empty_display_size = 0.5 * meter_of(context.scene)
        controller.rotation_euler = (math.radians(-80), 0, 0)
        selection.select_only(context, [controller])


CLASSES = (
    SHADOW_REACH_OT_add_shadow_bounds,
    SHADOW_REACH_OT_add_teleport_arc,
    SHADOW_REACH_OT_add_reach_map,
    SHADOW_REACH_OT_add_sun,
    SHADOW_REACH_OT_add_controller,
)
