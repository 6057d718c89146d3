"""Operators that work on guides of any kind."""

from collections.abc import Sequence
from typing import Annotated

from bpy.props import IntProperty
from bpy.types import Object

from ...core.jobs import Job
from ...core.messages import Message
from ...guides import kinds
from ...guides.bake import bake
from ...guides.base.plans import Plan, all_or_nothing
from ...guides.formats.properties import stored_message
from ...guides.formats.storage import data_of
from ...guides.refresh import refresh
from ...scene.stub_types import FullContext
from .. import selection
from .base import BaseOperator, JobOperator


def _tell_warnings(operator: BaseOperator, guides: Sequence[Object]) -> None:
    for guide in guides:
        warning = stored_message(data_of(guide), "warning")
        if warning:
            operator.tell("WARNING", warning)


class SHADOW_REACH_OT_refresh(JobOperator):
    """Recompute the selected guides in place"""

    bl_idname = "shadow_reach.refresh"
    bl_label = "Refresh Guides"
    bl_options = {"UNDO"}

    @classmethod
    def targets(cls, context: FullContext) -> list[Object]:
        return selection.guides(context, kinds.COMPUTED, Message("Select a guide."))

    def job(self, context: FullContext) -> Job[Plan[None]]:
        plan = yield from all_or_nothing([refresh(guide) for guide in self.targets(context)])
        return plan.then(lambda guides: _tell_warnings(self, guides))


class RangeOperator(JobOperator):
    bl_options = {"UNDO"}

    frame_start: Annotated[
        int, IntProperty(name="Start", description="Default: the scene's", options={"SKIP_SAVE"})
    ]
    frame_end: Annotated[
        int, IntProperty(name="End", description="Default: the scene's", options={"SKIP_SAVE"})
    ]

    def ends(self) -> tuple[int | None, int | None]:
        start = self.frame_start if self.is_set("frame_start") else None
        return start, self.frame_end if self.is_set("frame_end") else None


class SHADOW_REACH_OT_bake(RangeOperator):
    """Replace live updates with plain keyframes, which play without this extension"""

    bl_idname = "shadow_reach.bake"
    bl_label = "Bake Guides"

    @classmethod
    def targets(cls, context: FullContext) -> list[Object]:
        return selection.guides(context, kinds.LIVE, Message("Select a shadow or arc guide."))

    def job(self, context: FullContext) -> Job[Plan[None]]:
        guides = self.targets(context)
        plan = yield from all_or_nothing([bake(guide, *self.ends()) for guide in guides])
        return plan.then(lambda _: _tell_warnings(self, guides))


CLASSES = (SHADOW_REACH_OT_refresh, SHADOW_REACH_OT_bake)
