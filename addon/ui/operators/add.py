"""Operators that add guides."""

from itertools import product
from typing import Annotated, ClassVar, cast

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Object, UILayout

from ...core.arc.rules import Rules
from ...core.errors import InShadeError, NoShadowError, ShadowReachError
from ...core.jobs import Job
from ...core.messages import Message
from ...core.settings import declared, scaled, values_of
from ...guides.arc import compute as arc
from ...guides.arc import guide as arc_guide
from ...guides.arc.settings import ArcSettings
from ...guides.audit import audited_maps
from ...guides.base.plans import Plan
from ...guides.base.validation import lookup, with_pointers
from ...guides.formats.properties import as_property, stored_message
from ...guides.formats.storage import data_of
from ...guides.light import compute as light
from ...guides.light import guide as light_guide
from ...guides.light.settings import LightSettings
from ...guides.reach.settings import ReachSettings
from ...guides.reach.setup import ReachSetup
from ...guides.shadow import compute as shadow
from ...guides.shadow import guide as shadow_guide
from ...guides.shadow import lamps
from ...guides.shadow.settings import ShadowSettings
from ...scene import roles
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.read.wholes import Wholes
from ...scene.stub_types import FullContext
from .. import selection
from ..panels import widgets
from .base import BaseOperator, JobOperator


class AddGuide(BaseOperator):
    settings: ClassVar[type]

    # Tells a preset chosen in the redo panel from the one whose values are shown there.
    shown_preset: Annotated[str, StringProperty(options={"HIDDEN", "SKIP_SAVE"})]

    @classmethod
    def poll(cls, context: Context) -> bool:
        # Blender polls before it undoes for a redo, while the new guide is still the selection.
        return isinstance(getattr(context, "active_operator", None), cls) or super().poll(context)

    def chosen(self) -> dict[str, object]:
        """Return the settings that were given."""
        values = {
            name: getattr(self, name) for name in declared(self.settings) if self.is_set(name)
        }
        for name in (name for name in values if declared(self.settings)[name].keys):
            values[name] = {row.name: row.role for row in values[name]}
        preset = values.get("preset", "NONE")
        if self.shown_preset and preset not in {self.shown_preset, "NONE"}:
            values = {name: value for name, value in values.items() if name not in declared(Rules)}
        return with_pointers(self.settings, values)

    def finish(self, context: FullContext, guides: list[Object], used: object) -> None:
        """Show the values that were used: defaults depend on the preset and the unit scale."""
        for name, value in values_of(used).items():
            if declared(self.settings)[name].keys:
                rows = getattr(self, name)
                rows.clear()
                for key, role in value.items():
                    row = rows.add()
                    row.name = key.name
                    row.role = role
            elif declared(self.settings)[name].pointer:
                setattr(self, name, value.name if value else "")
            else:
                setattr(self, name, value)
        self.shown_preset = getattr(used, "preset", "")
        if context.mode != "OBJECT":
            # Edit Mode's undo does not record new objects, so each redo would add another.
            bpy.ops.object.mode_set(mode="OBJECT")
        selection.select_only(context, guides)
        if not guides[0].visible_get():
            home = guides[0].users_collection[0].name
            self.tell(
                "WARNING",
                Message('The guide is hidden. Unhide the collection "{name}".', name=home),
            )

    def draw(self, context: Context) -> None:
        widgets.settings(cast(UILayout, self.layout), self, self.settings, self.bl_idname)


class SHADOW_REACH_OT_add_shadow_bounds(AddGuide):
    """Add a guide around the shadow that the selected objects throw"""

    bl_idname = "shadow_reach.add_shadow_bounds"
    bl_label = "Shadow Bounds"
    settings = ShadowSettings

    sun: Annotated[
        str,
        StringProperty(
            name="Lamp", description="Cast by this Sun, point or spot lamp", options={"SKIP_SAVE"}
        ),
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
    def targets(cls, context: FullContext) -> list[Object]:
        casters = selection.subjects(context, Message("Select the objects that cast the shadow."))
        if all(light.type == "AREA" for light in bpy.data.lights):
            raise ShadowReachError("There is no Sun. Add a Sun light.")
        return casters

    def act(self, context: FullContext) -> None:
        given = self.chosen()
        casters = selection.roots(self.targets(context))
        if self.per_object and given.get("whole_character", True):
            wholes = Wholes(EvaluatedScene.of(casters[0], roles.CASTER))
            casters = wholes.one_of_each(selection.one_per_character(casters))
        scene = EvaluatedScene.of(casters[0], roles.CASTER)
        suns: list[Object | None] = (
            [lookup(Object, self.sun)] if self.sun else [*lamps.selected(scene)]
        )
        groups = [[caster] for caster in casters] if self.per_object else [casters]
        found: list[tuple[shadow.ShadowSetup, shadow.Fit | InShadeError]] = []
        refusals = []
        for group, sun in product(groups, suns or [None]):
            setup, scene = shadow.ShadowSetup.from_arguments(group, sun, given)
            try:
                found.append((setup, shadow.measure(setup, scene)))
            except NoShadowError as error:
                refusals.append((group[0].name, error))
        if not found:
            raise refusals[0][1]
        for name, refusal in refusals:
            self.tell(
                "WARNING",
                Message('No guide for "{name}". {cause}', name=name, cause=refusal.message),
            )
        guides = [shadow_guide.add(each, scene, outcome).commit() for each, outcome in found]
        for data in map(data_of, guides):
            note = stored_message(data, "problem") or stored_message(data, "warning")
            if note:
                self.tell("WARNING", note)
        self.finish(context, guides, scaled(setup.settings, scene.meter))

    def draw(self, context: Context) -> None:
        layout = cast(UILayout, self.layout)
        layout.use_property_split = True
        layout.prop(self, "per_object")
        super().draw(context)


class SHADOW_REACH_OT_add_teleport_arc(AddGuide):
    """Add the arc from the selected controller to where its teleport lands"""

    bl_idname = "shadow_reach.add_teleport_arc"
    bl_label = "Teleport Arc"
    settings = ArcSettings

    @classmethod
    def targets(cls, context: FullContext) -> Object:
        return selection.subject(context, Message("Select a controller, such as an Empty."))

    def act(self, context: FullContext) -> None:
        setup, scene = arc.ArcSetup.for_new_guide(self.targets(context), self.chosen())
        guide = arc_guide.add(setup, scene).commit()
        self.finish(context, [guide], scaled(setup.settings, scene.meter))
        # The arc is active, but what is turned next is the controller.
        selection.select_only(context, [setup.controller], active=guide)


class SHADOW_REACH_OT_add_reach_map(AddGuide, JobOperator):
    """Map everywhere that a player can teleport to from the selected object"""

    bl_idname = "shadow_reach.add_reach_map"
    bl_label = "Reach Map"
    settings = ReachSettings

    @classmethod
    def targets(cls, context: FullContext) -> Object:
        return selection.subject(context, Message("Select an object where the player starts."))

    def job(self, context: FullContext) -> Job[Plan[None]]:
        setup, scene = ReachSetup.from_arguments(self.targets(context), self.chosen())
        plan = yield from audited_maps.add_or_narrow(setup, scene)

        def show(guide: Object) -> None:
            self.finish(context, [guide], scaled(setup.settings, scene.meter))
            region = data_of(guide).reach.region
            if region != setup.settings.region:
                self.tell(
                    "WARNING",
                    Message(
                        'The level is too large, so only the floor inside "{name}" was mapped',
                        name=region.name,
                    ),
                )
            if guide == selection.active(context):
                guide.select_set(False)  # An outline around every tile would drown the colors.

        return plan.then(show)


class SHADOW_REACH_OT_add_light_map(AddGuide, JobOperator):
    """Map where a player is hidden, by the light of all the lamps"""

    bl_idname = "shadow_reach.add_light_map"
    bl_label = "Light Map"
    settings = LightSettings

    def job(self, context: FullContext) -> Job[Plan[None]]:
        settings, scene = light_guide.from_arguments(self.chosen())
        mapped = yield from light.map_floor(settings, scene)

        def show(guide: Object) -> None:
            self.finish(context, [guide], scaled(settings, scene.meter))
            for warning in mapped.warnings:
                self.tell("WARNING", warning)
            if guide == selection.active(context):
                guide.select_set(False)  # An outline around every tile would drown the colors.

        return light_guide.add(mapped, scene).then(show)


for _operator in (
    SHADOW_REACH_OT_add_shadow_bounds,
    SHADOW_REACH_OT_add_teleport_arc,
    SHADOW_REACH_OT_add_reach_map,
    SHADOW_REACH_OT_add_light_map,
):
    # Not remembered between calls: a length from one scene is wrong in one of another scale.
    _operator.__annotations__.update(
        {
            name: as_property(setting, stored=False, options={"SKIP_SAVE"})
            for name, setting in declared(_operator.settings).items()
        }
    )


CLASSES = (
    SHADOW_REACH_OT_add_shadow_bounds,
    SHADOW_REACH_OT_add_teleport_arc,
    SHADOW_REACH_OT_add_reach_map,
    SHADOW_REACH_OT_add_light_map,
)
