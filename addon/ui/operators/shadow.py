"""Operators for a shadow's sweep and its contacts."""

from typing import Annotated

from bpy.props import BoolProperty, IntProperty
from bpy.types import Object

from ...core.errors import ShadowReachError
from ...core.jobs import Job, Plan
from ...core.messages import Message
from ...guides.kinds import require_kind
from ...guides.shadow import contacts, sweep
from ...guides.shadow.kind import SHADOW
from ...scene.stub_types import FullContext
from .. import selection
from .base import BaseOperator
from .guides import RangeOperator


def _selected_guide(context: FullContext) -> Object:
    return selection.guides(context, [SHADOW], Message("Select a Shadow Bounds guide."))[0]


class SHADOW_REACH_OT_add_swept_bounds(RangeOperator):
    """Add one guide around everywhere that this shadow goes in the frame range"""

    bl_idname = "shadow_reach.add_swept_bounds"
    bl_label = "Swept Bounds"

    @classmethod
    def targets(cls, context: FullContext) -> Object:
        return _selected_guide(context)

    def job(self, context: FullContext) -> Job[Plan[None]]:
        plan = yield from sweep.add(self.targets(context), *self.ends())
        return Plan(lambda: selection.select_only(context, [plan.commit()]))


class SHADOW_REACH_OT_find_contacts(RangeOperator):
    """List the frames on which the guide touches each of the selected obstacles"""

    bl_idname = "shadow_reach.find_contacts"
    bl_label = "Find Contacts"

    exact: Annotated[
        bool,
        BoolProperty(
            name="Exact", description="Test the true shadow, not the guide", options={"SKIP_SAVE"}
        ),
    ]

    @classmethod
    def targets(cls, context: FullContext) -> tuple[Object, list[Object]]:
        guide = _selected_guide(context)
        require_kind(guide, [SHADOW])
        hint = Message("Select the obstacles, then Shift-click the guide.")
        casters = [caster.object for caster in SHADOW.stored(guide).casters if caster.object]
        chosen = selection.roots(list({*selection.subjects(context, hint), *casters}))
        if not (obstacles := sorted(set(chosen) - set(casters), key=lambda obj: obj.name)):
            raise ShadowReachError(hint)
        return guide, obstacles

    def job(self, context: FullContext) -> Job[Plan[None]]:
        guide, obstacles = self.targets(context)
        findings = yield from contacts.find(guide, obstacles, *self.ends(), exact=True)

        def commit() -> None:
            contacts.store(guide, findings, self.exact)
            count = len(SHADOW.stored(guide).contacts)
            self.tell("INFO", Message("Contacts found: {count}", count=count))

        return Plan(commit)


class WithContacts(BaseOperator):
    bl_options = {"UNDO"}

    @classmethod
    def targets(cls, context: FullContext) -> Object:
        if not SHADOW.stored(guide := _selected_guide(context)).contacts:
            raise ShadowReachError("There are no contacts. Use Find Contacts first.")
        return guide


class SHADOW_REACH_OT_show_contact(WithContacts):
    """Go to this contact's first frame and select its obstacle"""

    bl_idname = "shadow_reach.show_contact"
    bl_label = "Show Contact"
    bl_options = {"UNDO", "INTERNAL"}

    index: Annotated[int, IntProperty(min=0)]

    def act(self, context: FullContext) -> None:
        stored = SHADOW.stored(guide := self.targets(context))
        if self.index >= len(stored.contacts):
            raise ShadowReachError(
                "There is no contact {index}. Use Find Contacts again.", index=self.index
            )
        run, stored.contact_index = stored.contacts[self.index], self.index
        context.scene.frame_set(run.first_frame)
        selection.select_only(context, [obj for obj in (run.obstacle, guide) if obj])


class SHADOW_REACH_OT_add_contact_markers(WithContacts):
    """Add timeline markers where each contact starts and ends"""

    bl_idname = "shadow_reach.add_contact_markers"
    bl_label = "Contacts to Markers"

    def act(self, context: FullContext) -> None:
        count = contacts.add_markers(self.targets(context), context.scene)
        self.tell("INFO", Message("Markers added: {count}", count=count))


CLASSES = (
    SHADOW_REACH_OT_add_swept_bounds,
    SHADOW_REACH_OT_find_contacts,
    SHADOW_REACH_OT_show_contact,
    SHADOW_REACH_OT_add_contact_markers,
)
