"""What our operators share: polling with a reason, reporting refusals, and running long jobs."""

import time
from typing import cast

import bpy
from bpy.app.translations import pgettext_rpt, pgettext_tip
from bpy.types import Context, Event, Header, Operator, Timer, UILayout

from ...core.errors import ShadowReachError
from ...core.jobs import Job, run
from ...core.messages import CONTEXT, Message
from ...guides.base.plans import Plan
from ...scene.stub_types import FullContext, Outcome, ReportLevel
from ..language import localized

_STEP_SECONDS = 0.1


class BaseOperator(Operator):
    bl_translation_context = CONTEXT
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def targets(cls, context: FullContext) -> object:
        """Return what it would work on. The refusal is the greyed button's reason."""

    def act(self, context: FullContext) -> None:
        raise NotImplementedError

    @classmethod
    def why_unavailable(cls, context: Context) -> str:
        """Return why it cannot run, or nothing if it can."""
        try:
            cls.targets(cast(FullContext, context))
        except ShadowReachError as error:
            return error.message
        return ""

    @classmethod
    def poll(cls, context: Context) -> bool:
        reason = cls.why_unavailable(context)
        if reason:
            cls.poll_message_set(localized(reason, pgettext_tip).rstrip(".。"))
        return not reason

    def execute(self, context: Context) -> Outcome:
        try:
            self.act(cast(FullContext, context))
        except ShadowReachError as error:
            return self.refuse(error.message)
        return {"FINISHED"}

    def tell(self, level: ReportLevel, message: str) -> None:
        """Report in the language of Blender's interface, as its own operators do."""
        self.report({level}, localized(message, pgettext_rpt))

    def refuse(self, message: str) -> Outcome:
        self.tell("ERROR", message)
        return {"CANCELLED"}

    def is_set(self, name: str) -> bool:
        """Return whether the caller gave this property a value."""
        return self.properties.is_property_set(name)


class JobOperator(BaseOperator):
    """Blocks in a script. From the interface it shows progress, and Esc cancels."""

    def job(self, context: FullContext) -> Job[Plan[None]]:
        raise NotImplementedError

    def act(self, context: FullContext) -> None:
        run(self.job(context)).commit()

    def invoke(self, context: Context, event: Event) -> Outcome:
        if bpy.app.background or context.window is None:
            return self.execute(context)
        full = cast(FullContext, context)
        self._job = self.job(full)
        self._timer: Timer | None = None
        outcome = self._step(full)
        if outcome == {"RUNNING_MODAL"}:
            self._timer = full.window_manager.event_timer_add(0.01, window=full.window)
            full.window.cursor_modal_set("WAIT")
            full.window_manager.modal_handler_add(self)
        return outcome

    def modal(self, context: Context, event: Event) -> Outcome:
        if event.type == "ESC":
            self.cancel(context)
            self.tell("INFO", Message("Canceled. Nothing was changed"))
            return {"CANCELLED"}
        # Other events are swallowed: an edit would pull the scene out from under the job.
        if event.type != "TIMER":
            return {"RUNNING_MODAL"}
        return self._step(cast(FullContext, context))

    def cancel(self, context: Context) -> None:
        full = cast(FullContext, context)
        self._job.close()
        if self._timer is not None:
            full.window_manager.event_timer_remove(self._timer)
            full.window.cursor_modal_restore()
        full.workspace.status_text_set(None)
        for area in full.screen.areas:
            area.tag_redraw()

    def _step(self, context: FullContext) -> Outcome:
        deadline = time.monotonic() + _STEP_SECONDS
        try:
            done = next(self._job)
            while time.monotonic() < deadline:
                done = next(self._job)
        except StopIteration as end:
            self.cancel(context)
            end.value.commit()
            return {"FINISHED"}
        except Exception as error:
            self.cancel(context)
            if isinstance(error, ShadowReachError):
                return self.refuse(error.message)
            raise
        text = Message("{task}: {done:.0%}", task=Message(self.bl_label), done=done)

        def draw(header: Header, _context: Context) -> None:
            layout = cast(UILayout, header.layout)
            row = layout.row()
            row.ui_units_x = 14
            row.progress(factor=done, text=localized(text), translate=False)
            layout.label(text="Cancel", icon="EVENT_ESC")

        context.workspace.status_text_set(draw)
        return {"RUNNING_MODAL"}
