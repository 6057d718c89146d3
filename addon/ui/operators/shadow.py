"""Operators for a shadow's sweep, its contacts, its remedies and its proxy."""

from contextlib import suppress
from typing import Annotated

from bpy.props import BoolProperty, IntProperty
from bpy.types import Object

from ...core.errors import NoShadowError, ShadowReachError
from ...core.jobs import Job, Plan, run
from ...core.messages import Message, quoted
from ...guides.kinds import require_kind
from ...guides.refresh import refresh
from ...guides.shadow import contact_list, contacts, proxy, remedies, sweep
from ...guides.shadow.kind import SHADOW
from ...guides.shadow.storage import MAX_SUBSTEPS
from ...scene import roles
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.stub_types import FullContext
from .. import selection
from .base import BaseOperator, JobOperator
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
            description="Test this many moments in each frame, for fast obstacles",
            default=1,
            soft_min=1,
            soft_max=MAX_SUBSTEPS,
            options={"SKIP_SAVE"},
        ),
    ]

    @classmethod
    def targets(cls, context: FullContext) -> tuple[Object, list[Object]]:
        guide = _selected_guide(context)
        casters = [
            row.object for row in require_kind(guide, [SHADOW]).stored(guide).casters if row.object
        ]
        chosen = selection.obstacles(context, casters)
        if not (obstacles := chosen or contact_list.obstacles_of(guide, context.scene)):
            raise ShadowReachError("Select the obstacles, then Shift-click the guide.")
        return guide, obstacles

    def job(self, context: FullContext) -> Job[Plan[None]]:
        guide, obstacles = self.targets(context)
        stored, ends = SHADOW.stored(guide), self.ends()
        exact, substeps = self.exact, self.substeps
        if not selection.obstacles(context, [row.object for row in stored.casters if row.object]):
            # The same test again, but for what the caller says.
            exact = exact if self.is_set("exact") else stored.contact_exact
            substeps = substeps if self.is_set("substeps") else stored.contact_substeps
        findings = yield from contacts.find(guide, obstacles, *ends, exact=True, substeps=substeps)

        def commit() -> None:
            contact_list.store(guide, findings, exact)
            self.tell("INFO", Message("Contacts found: {count}", count=len(stored.contacts)))

        return Plan(commit)


class Remedy(BaseOperator):
    bl_options = {"UNDO"}

    @classmethod
    def targets(cls, context: FullContext) -> Object:
        require_kind(guide := _selected_guide(context), [SHADOW])
        return guide

    def act(self, context: FullContext) -> None:
        self.apply(guide := self.targets(context), EvaluatedScene.of(guide, roles.GUIDE))
        with suppress(NoShadowError):  # A live guide says so itself.
            run(refresh(guide)).commit()

    def apply(self, guide: Object, scene: EvaluatedScene) -> None:
        raise NotImplementedError


class SHADOW_REACH_OT_use_floor_height(Remedy):
    """Put the ground plane at the height of the floor under the casters"""

    bl_idname = "shadow_reach.use_floor_height"
    bl_label = "Use Floor's Height"

    def apply(self, guide: Object, scene: EvaluatedScene) -> None:
        remedies.use_floor_height(guide, scene)


class SHADOW_REACH_OT_ignore_shade(Remedy):
    """Let light pass through what shades the casters, such as a sky dome"""

    bl_idname = "shadow_reach.ignore_shade"
    bl_label = "Ignore What Shades It"

    def apply(self, guide: Object, scene: EvaluatedScene) -> None:
        names = quoted(obj.name for obj in remedies.ignore_shade(guide, scene))
        self.tell("INFO", Message("Light now passes through {names}", names=names))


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
        count = contact_list.add_markers(self.targets(context), context.scene)
        self.tell("INFO", Message("Markers added: {count}", count=count))


class SHADOW_REACH_OT_add_shadow_proxy(JobOperator):
    """Add a few points that follow the selected character, for a game to fit a shadow box from"""

    bl_idname = "shadow_reach.add_shadow_proxy"
    bl_label = "Shadow Proxy"

    max_points: Annotated[
        int,
        IntProperty(
            name="Max Points",
            description="Use at most this many points",
            default=256,
            min=proxy.FEWEST_POINTS,
            max=proxy.MOST_POINTS,
        ),
    ]

    @classmethod
    def targets(cls, context: FullContext) -> list[Object]:
        return selection.subjects(context, Message("Select the objects that cast the shadow."))

    def job(self, context: FullContext) -> Job[Plan[None]]:
        plan = yield from proxy.add(selection.roots(self.targets(context)), self.max_points)
        return Plan(lambda: selection.select_only(context, [plan.commit()]))


CLASSES = (
    SHADOW_REACH_OT_add_shadow_proxy,
    SHADOW_REACH_OT_add_swept_bounds,
    SHADOW_REACH_OT_find_contacts,
    SHADOW_REACH_OT_use_floor_height,
    SHADOW_REACH_OT_ignore_shade,
    SHADOW_REACH_OT_show_contact,
    SHADOW_REACH_OT_add_contact_markers,
)
