"""What our operators share: polling with a reason, reporting refusals, and running long jobs."""

import time
from typing import Any

import bpy
from bpy.types import Context, Event, Operator

from ...core.errors import ShadowReachError
from ...core.jobs import Job, run

_STEP_SECONDS = 0.1


class BaseOperator(Operator):
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def targets(cls, context: Context) -> Any:
        """What it would work on. The refusal is the greyed button's reason."""

    def act(self, context: Context) -> None:
        raise NotImplementedError

    @classmethod
    def obstacle(cls, context: Context) -> str:
        try:
            cls.targets(context)
        except ShadowReachError as error:
            return str(error)
        return ""

    @classmethod
    def poll(cls, context: Any) -> bool:
        if reason := cls.obstacle(context):
            cls.poll_message_set(reason.removesuffix("."))
        return not reason

    def execute(self, context: Any) -> set[Any]:
        try:
            self.act(context)
        except ShadowReachError as error:
            return self.refuse(error)
        return {"FINISHED"}

    def refuse(self, error: ShadowReachError | str) -> set[Any]:
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}

    def given(self, name: str) -> Any:
        """A property's value, or None if the caller left it out."""
        return getattr(self, name) if self.properties.is_property_set(name) else None


class JobOperator(BaseOperator):
    """Blocks in a script. From the interface it shows progress, and Esc cancels."""

    def job(self, context: Context) -> Job[None]:
        raise NotImplementedError

    def act(self, context: Context) -> None:
        run(self.job(context))

    def invoke(self, context: Any, event: Event) -> set[Any]:
        if bpy.app.background or context.window is None:
            return self.execute(context)
        self._job, self._timer = self.job(context), None
        if (outcome := self._step(context)) == {"RUNNING_MODAL"}:
            self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
            context.window.cursor_modal_set("WAIT")
            context.window_manager.modal_handler_add(self)
        return outcome

    def modal(self, context: Any, event: Any) -> set[Any]:
        if event.type == "ESC":
            self.cancel(context)
            self.report({"INFO"}, "Canceled. Nothing was changed")
            return {"CANCELLED"}
        # Other events are swallowed: an edit would pull the scene out from under the job.
        return self._step(context) if event.type == "TIMER" else {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        self._job.close()
        if self._timer is not None:
            context.window_manager.event_timer_remove(self._timer)
            context.window.cursor_modal_restore()
        context.workspace.status_text_set(None)
        for area in context.screen.areas:
            area.tag_redraw()

    def _step(self, context: Any) -> set[Any]:
        deadline = time.monotonic() + _STEP_SECONDS
        try:
            done = min(next(self._job), 1.0)
            while time.monotonic() < deadline:
                done = min(next(self._job), 1.0)
        except StopIteration:
            self.cancel(context)
            return {"FINISHED"}
        except Exception as error:
            self.cancel(context)
            if isinstance(error, ShadowReachError):
                return self.refuse(error)
            raise
        label = self.bl_label

        def draw(header: Any, _context: Context) -> None:
            row = header.layout.row()
            row.ui_units_x = 14
            row.progress(factor=done, text=f"{label}: {done:.0%}")
            header.layout.label(text="Cancel", icon="EVENT_ESC")

        context.workspace.status_text_set(draw)
        return {"RUNNING_MODAL"}
