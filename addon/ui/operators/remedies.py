"""Operators that decide about a map's findings: accept them, seal them, or change a setting."""

import math
from operator import attrgetter
from typing import Annotated, cast

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Object, UILayout

from ...core.errors import ShadowReachError
from ...core.jobs import Job
from ...core.messages import Message, joined
from ...core.settings import declared
from ...guides.audit import finding_list
from ...guides.audit.decisions.decided import acceptances
from ...guides.audit.remedies import accepting, choices, play_area, seals, teleport_area
from ...guides.audit.verdict import Ruling
from ...guides.base.plans import Plan
from ...guides.formats.reach import FindingRow
from ...guides.formats.storage import data_of
from ...guides.reach.settings import ReachSettings
from ...guides.reach.setup import ReachSetup
from ...scene.stub_types import FullContext, Outcome
from .. import selection
from ..language import localized
from ..panels import widgets
from .audit import OnMap
from .base import JobOperator

_LARGE_SHARE = 0.2  # Of what is in reach. A seal that takes more asks first.
_DIALOG_WIDTH = 400  # Pixels.


def chosen_row(guide: Object) -> FindingRow | None:
    stored = data_of(guide).reach
    is_chosen = 0 <= stored.chosen_finding < len(stored.findings)
    return stored.findings[stored.chosen_finding] if is_chosen else None


def fix_label(context: FullContext, row: FindingRow) -> Message:
    setting = declared(ReachSettings)[row.fix_setting]
    value = f"{row.fix_value:g}"
    if setting.unit == "ROTATION":
        value = f"{math.degrees(row.fix_value):.0f}°"
    elif setting.is_metric:
        value = f"{row.fix_value * context.scene.unit_settings.scale_length:.2f} {setting.symbol}"
    return Message("Set {setting} to {value}", setting=Message(setting.label), value=value)


def large_loss(context: FullContext, guide: Object, chosen_only: bool) -> str:
    """Return what to say before a seal takes a large share of the floor, or else nothing."""
    stored = data_of(guide).reach
    leaks = [row for row in stored.findings if row.kind == "LEAK"]
    lost = sum(row.area for row in ([chosen_row(guide)] if chosen_only else leaks) if row)
    if lost <= _LARGE_SHARE * stored.reachable_area:
        return ""
    return Message(
        "This takes away {lost} of the {whole} that players can get to.",
        lost=widgets.length(context, lost, 2),
        whole=widgets.length(context, stored.reachable_area, 2),
    )


class OnFindings(OnMap, JobOperator):
    bl_options = {"UNDO"}

    chosen_only: Annotated[
        bool,
        BoolProperty(
            name="Chosen Only",
            description="Act on the finding that is chosen in the list, and not on all",
            options={"HIDDEN", "SKIP_SAVE"},
        ),
    ]

    on_selected: Annotated[
        bool,
        BoolProperty(
            name="On Selected Objects",
            description="Act only on the findings' floor that is on the selected objects",
            options={"SKIP_SAVE"},
        ),
    ]
    use_height: Annotated[
        bool,
        BoolProperty(
            name="Above a Height",
            description="Act only on the findings' floor that is higher than this",
            options={"SKIP_SAVE"},
        ),
    ]
    above: Annotated[
        float,
        FloatProperty(name="Height", unit="LENGTH", subtype="DISTANCE", options={"SKIP_SAVE"}),
    ]
    is_confirmed: Annotated[bool, BoolProperty(options={"HIDDEN", "SKIP_SAVE"})]

    def choice(self, context: FullContext, guide: Object) -> choices.Choice | None:
        if self.chosen_only:
            return choices.chosen_in(guide)
        hint = Message("Select the objects that the findings are on.")
        on = selection.subjects(context, hint) if self.on_selected else None
        return choices.of_arguments(None, on, self.above if self.use_height else None)

    def question(self, context: FullContext) -> str:
        """Return what to ask before it starts, or nothing."""
        raise NotImplementedError

    def invoke(self, context: Context, event: Event) -> Outcome:
        question = "" if self.is_confirmed else self.question(cast(FullContext, context))
        asks = question or (self.use_height and not self.is_confirmed)
        if not asks or bpy.app.background or context.window_manager is None:
            return super().invoke(context, event)
        self._question = question
        if not self.is_set("above"):
            self.above = cast(FullContext, context).scene.cursor.location.z
        outcome: Outcome = context.window_manager.invoke_props_dialog(self, width=_DIALOG_WIDTH)
        return outcome

    def draw(self, context: Context) -> None:
        layout = cast(UILayout, self.layout)
        if self._question:
            layout.label(text=localized(self._question), translate=False, icon="ERROR")
        if not self.chosen_only:
            layout.prop(self, "on_selected")
            row = layout.row()
            row.prop(self, "use_height")
            height = row.row()
            height.active = self.use_height
            height.prop(self, "above")

    def execute(self, context: Context) -> Outcome:
        if not hasattr(self, "_question"):
            return super().execute(context)
        # A dialog's answer cannot become a job that shows progress, so another call does.
        again = attrgetter(self.bl_idname.replace("SHADOW_REACH_OT_", "shadow_reach."))(bpy.ops)
        try:
            again("INVOKE_DEFAULT", True, **self.as_keywords() | {"is_confirmed": True})
        except RuntimeError as refusal:
            return self.refuse(str(refusal).removeprefix("Error: ").strip())
        return {"CANCELLED"}

    def cancel(self, context: Context) -> None:
        if not hasattr(self, "_question"):  # A dialog that is closed has no job to stop.
            super().cancel(context)


class SHADOW_REACH_OT_add_play_area(OnMap, JobOperator):
    """Mark the floor that is connected to the start on foot as the play area. The rest is a leak"""

    bl_idname = "shadow_reach.add_play_area"
    bl_label = "Add Play Area"
    bl_options = {"UNDO"}

    def job(self, context: FullContext) -> Job[Plan[None]]:
        plan = yield from play_area.add(*self.guide_and_scene(context))
        return plan.then(
            lambda area: self.tell("INFO", Message('Added "{name}", hidden', name=area.name))
        )


class SHADOW_REACH_OT_accept(OnFindings):
    """Say that players may be here, so that it joins the play area. Decisions takes it back"""

    bl_idname = "shadow_reach.accept"
    bl_label = "Accept All"

    def question(self, context: FullContext) -> str:
        if self.chosen_only or self.on_selected or self.use_height:
            return ""
        rows = data_of(self.targets(context)).reach.findings
        area = widgets.length(context, sum(r.area for r in rows if r.kind in {"LEAK", "JUMP"}), 2)
        return Message("Players may then be on {area} more.", area=area)

    def job(self, context: FullContext) -> Job[Plan[None]]:
        guide, scene = self.guide_and_scene(context)
        plan = yield from accepting.accept(guide, scene, self.choice(context, guide))
        return plan.then(lambda _: self.tell("INFO", finding_list.stored_verdict(guide).text))


class SHADOW_REACH_OT_take_back(OnMap, JobOperator):
    """Delete an acceptance, so that its floor is a finding again"""

    bl_idname = "shadow_reach.take_back"
    bl_label = "Take Back Acceptance"
    bl_options = {"UNDO"}

    accepted: Annotated[
        str,
        StringProperty(
            description="The name of its mesh, or none for the latest",
            options={"HIDDEN", "SKIP_SAVE"},
        ),
    ]

    def job(self, context: FullContext) -> Job[Plan[None]]:
        guide, scene = self.guide_and_scene(context)
        own = acceptances(ReachSetup.from_guide(guide, scene), scene)
        found = [obj for obj in own if self.accepted in {"", obj.name}]
        if not found:
            raise ShadowReachError("There is no such acceptance to take back.")
        yield 0.0
        return accepting.take_back(found[-1], scene)


class SHADOW_REACH_OT_apply_fix(OnMap, JobOperator):
    """Use this value and map again. A play area that Add Play Area made is made again too"""

    bl_idname = "shadow_reach.apply_fix"
    bl_label = "Use Offered Setting"
    bl_options = {"UNDO"}

    at_cursor: Annotated[
        bool,
        BoolProperty(
            description="Take the value for the 3D cursor, and not for the chosen finding",
            options={"HIDDEN", "SKIP_SAVE"},
        ),
    ]

    def job(self, context: FullContext) -> Job[Plan[None]]:
        guide, scene = self.guide_and_scene(context)
        row = data_of(guide).reach.at_cursor if self.at_cursor else chosen_row(guide)
        fix = finding_list.reason_in(row, scene.meter).fix if row else None
        if fix is None:
            raise ShadowReachError("No setting is offered. Click a finding that has one.")
        plan = yield from play_area.change_setting(guide, scene, fix)
        return plan.then(lambda _: self.tell("INFO", finding_list.stored_verdict(guide).text))


class SHADOW_REACH_OT_seal_leaks(OnFindings):
    """Add blockers that keep players out, and map again to prove it"""

    bl_idname = "shadow_reach.seal_leaks"
    bl_label = "Seal Leaks"

    def question(self, context: FullContext) -> str:
        is_narrowed = self.on_selected or self.use_height
        return "" if is_narrowed else large_loss(context, self.targets(context), self.chosen_only)

    def job(self, context: FullContext) -> Job[Plan[None]]:
        guide, scene = self.guide_and_scene(context)
        choice = self.choice(context, guide)
        plan = yield from seals.seal(guide, scene, choice)

        def show(made: Object | None) -> None:
            verdict = finding_list.stored_verdict(guide)
            if verdict.ruling in {Ruling.FAILED, Ruling.NOT_PROVEN} and choice is None:
                self.tell("WARNING", joined([verdict.text, *verdict.doubts], ". "))
            else:
                self.tell("INFO", verdict.text if made else Message("There is no leak to seal"))

        return plan.then(show)


class SHADOW_REACH_OT_remove_seals(OnMap, JobOperator):
    """Delete this map's seals, and map again"""

    bl_idname = "shadow_reach.remove_seals"
    bl_label = "Remove Seals"
    bl_options = {"UNDO"}

    row: Annotated[
        int,
        IntProperty(
            description="The seal's place among those under Decisions, or -1 for all",
            default=-1,
            min=-1,
            options={"HIDDEN", "SKIP_SAVE"},
        ),
    ]

    def job(self, context: FullContext) -> Job[Plan[None]]:
        return seals.unseal(*self.guide_and_scene(context), None if self.row < 0 else self.row)


class SHADOW_REACH_OT_add_teleport_area(OnMap, JobOperator):
    """Add one mesh of the floor that is in reach and in the play area, for an engine"""

    bl_idname = "shadow_reach.add_teleport_area"
    bl_label = "Add Teleport Area"
    bl_options = {"UNDO"}

    def job(self, context: FullContext) -> Job[Plan[None]]:
        plan = yield from teleport_area.add(*self.guide_and_scene(context))
        return plan.then(lambda made: selection.select_only(context, [made]))


CLASSES = (
    SHADOW_REACH_OT_add_play_area,
    SHADOW_REACH_OT_accept,
    SHADOW_REACH_OT_take_back,
    SHADOW_REACH_OT_apply_fix,
    SHADOW_REACH_OT_seal_leaks,
    SHADOW_REACH_OT_remove_seals,
    SHADOW_REACH_OT_add_teleport_area,
)
