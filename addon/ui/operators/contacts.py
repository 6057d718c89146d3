"""Operators that find a shadow's contacts, and show them."""

from typing import Annotated

import bpy
from bpy.props import BoolProperty, CollectionProperty, IntProperty
from bpy.types import Material, Object, PropertyGroup

from ...core.errors import ShadowReachError
from ...core.jobs import Job
from ...core.messages import Message
from ...guides.base.plans import Plan
from ...guides.base.validation import lookup
from ...guides.formats.shadow import MAX_SUBSTEPS, SUBSTEPS_TOOLTIP
from ...guides.kinds import require_kind
from ...guides.shadow.compute import ShadowSetup
from ...guides.shadow.contacts import contact_list
from ...guides.shadow.contacts import search as contact_search
from ...guides.shadow.kind import SHADOW
from ...scene import roles
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.stub_types import FullContext, Rows
from .. import selection
from .base import BaseOperator
from .guides import RangeOperator


class SHADOW_REACH_OT_find_contacts(RangeOperator):
    """List the frames on which the guide touches the selected obstacles, or those it remembers"""

    bl_idname = "shadow_reach.find_contacts"
    bl_label = "Find Contacts"

    exact: Annotated[
        bool,
        BoolProperty(
            name="Exact", description="Test the true shadow, not the guide", options={"SKIP_SAVE"}
        ),
    ]

    substeps: Annotated[
        int,
        IntProperty(
            name="Substeps",
            description=SUBSTEPS_TOOLTIP,
            soft_min=0,
            soft_max=MAX_SUBSTEPS,
            options={"SKIP_SAVE"},
        ),
    ]

    materials: Annotated[
        Rows[PropertyGroup],
        CollectionProperty(
            type=bpy.types.OperatorFileListElement,  # It is a row with a name, and no more.
            name="Materials",
            description="Count only the obstacles' faces that have one of these materials",
            options={"HIDDEN", "SKIP_SAVE"},
        ),
    ]

    @classmethod
    def targets(cls, context: FullContext) -> tuple[Object, list[Object]]:
        guide = selection.shadow_guide(context)
        require_kind(guide, [SHADOW])
        chosen = selection.obstacles(context, guide)
        obstacles = chosen or contact_list.obstacles_of(guide, context.scene)
        if not obstacles:
            raise ShadowReachError("Select the obstacles, such as a car.")
        return guide, obstacles

    def job(self, context: FullContext) -> Job[Plan[None]]:
        guide, obstacles = self.targets(context)
        stored = SHADOW.stored(guide)
        exact = self.exact
        substeps = self.substeps
        if not selection.obstacles(context, guide):
            # The same test again, but for what the caller says.
            exact = exact if self.is_set("exact") else stored.contact_exact
            substeps = substeps if self.is_set("substeps") else stored.contact_substeps
        elif stored.whole_character:
            scene = EvaluatedScene.of(guide, roles.GUIDE)
            wholes = contact_search.obstacle_wholes(ShadowSetup.from_guide(guide, scene), scene)
            obstacles = wholes.one_of_each(obstacles)
        named = [lookup(Material, row.name) for row in self.materials]
        materials = named or contact_list.chosen_materials(guide)
        query = contact_search.ContactQuery(
            obstacles, *self.ends(), exact, substeps or None, materials
        )
        findings = yield from contact_search.find(guide, query, compare=True)

        def apply() -> None:
            contact_list.store(guide, findings)
            self.tell("INFO", Message("Contacts found: {count}", count=len(stored.contacts)))

        return Plan(apply)


class SHADOW_REACH_OT_edit_contact_materials(BaseOperator):
    """Add or remove one of the materials that contacts are limited to"""

    bl_idname = "shadow_reach.edit_contact_materials"
    bl_label = "Contact Material"
    bl_options = {"UNDO", "INTERNAL"}

    remove: Annotated[
        int,
        IntProperty(
            description="The row to remove, or -1 to add one", default=-1, options={"SKIP_SAVE"}
        ),
    ]

    @classmethod
    def targets(cls, context: FullContext) -> Object:
        return selection.shadow_guide(context)

    def act(self, context: FullContext) -> None:
        guide = self.targets(context)
        rows = require_kind(guide, [SHADOW]).stored(guide).contact_materials
        if self.remove < 0:
            rows.add()
        else:
            rows.remove(self.remove)
            guide.update_tag(refresh={"OBJECT"})


class WithContacts(BaseOperator):
    bl_options = {"UNDO"}

    @classmethod
    def targets(cls, context: FullContext) -> Object:
        guide = selection.shadow_guide(context)
        stored = SHADOW.stored(guide)
        if not stored.contacts and not stored.other_contacts:
            raise ShadowReachError("There are no contacts. Use Find Contacts first.")
        return guide


class SHADOW_REACH_OT_show_contact(WithContacts):
    """Go to this contact's first frame and select its obstacle"""

    bl_idname = "shadow_reach.show_contact"
    bl_label = "Show Contact"
    bl_options = {"UNDO", "INTERNAL"}

    index: Annotated[int, IntProperty(min=0)]
    other: Annotated[
        bool, BoolProperty(description="Use the list of the other test", options={"SKIP_SAVE"})
    ]

    def act(self, context: FullContext) -> None:
        guide = self.targets(context)
        stored = SHADOW.stored(guide)
        runs = stored.other_contacts if self.other else stored.contacts
        if self.index >= len(runs):
            raise ShadowReachError(
                "There is no contact {index}. Use Find Contacts again.", index=self.index
            )
        run = runs[self.index]
        stored.contact_index = -1 if self.other else self.index
        stored.other_contact_index = self.index if self.other else -1
        context.scene.frame_set(run.first_frame)
        selection.select_only(context, [obj for obj in (run.obstacle, guide) if obj])


class SHADOW_REACH_OT_add_contact_markers(WithContacts):
    """Add timeline markers where each contact starts and ends"""

    bl_idname = "shadow_reach.add_contact_markers"
    bl_label = "Contacts to Markers"

    def act(self, context: FullContext) -> None:
        count = contact_list.add_markers(self.targets(context), context.scene)
        self.tell("INFO", Message("Markers added: {count}", count=count))


CLASSES = (
    SHADOW_REACH_OT_find_contacts,
    SHADOW_REACH_OT_edit_contact_materials,
    SHADOW_REACH_OT_show_contact,
    SHADOW_REACH_OT_add_contact_markers,
)
