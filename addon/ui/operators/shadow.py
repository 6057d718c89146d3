"""Operators for a shadow's sweep, its remedies and its proxy."""

from contextlib import suppress
from typing import Annotated

from bpy.props import IntProperty
from bpy.types import Object

from ...core.errors import NoShadowError
from ...core.jobs import Job, run
from ...core.messages import Message, quoted
from ...core.settings import declared
from ...guides.bake import bake
from ...guides.base.plans import Plan
from ...guides.formats.properties import as_property
from ...guides.formats.storage import data_of
from ...guides.kinds import require_kind
from ...guides.refresh import refresh
from ...guides.shadow import proxy, remedies, sweep
from ...guides.shadow.kind import SHADOW
from ...guides.shadow.settings import ShadowSettings
from ...scene import roles
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.stub_types import FullContext
from .. import selection
from .base import BaseOperator, JobOperator
from .guides import RangeOperator


class SHADOW_REACH_OT_add_swept_bounds(RangeOperator):
    """Add one guide around everywhere that this shadow goes in the frame range"""

    bl_idname = "shadow_reach.add_swept_bounds"
    bl_label = "Swept Bounds"

    @classmethod
    def targets(cls, context: FullContext) -> Object:
        return selection.shadow_guide(context)

    def job(self, context: FullContext) -> Job[Plan[None]]:
        plan = yield from sweep.add(self.targets(context), *self.ends())
        return plan.then(lambda made: selection.select_only(context, [made]))


class Remedy(BaseOperator):
    bl_options = {"UNDO"}

    @classmethod
    def targets(cls, context: FullContext) -> Object:
        guide = selection.shadow_guide(context)
        require_kind(guide, [SHADOW])
        return guide

    def act(self, context: FullContext) -> None:
        guide = self.targets(context)
        self.apply(guide, EvaluatedScene.of(guide, roles.GUIDE))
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


class SHADOW_REACH_OT_use_parent(Remedy):
    """Cast from the casters' parent, with all of its parts"""

    bl_idname = "shadow_reach.use_parent"
    bl_label = "Cast from Parent"

    def apply(self, guide: Object, scene: EvaluatedScene) -> None:
        remedies.use_parent(guide)


class SHADOW_REACH_OT_ignore_movers(JobOperator):
    """Let light pass through the moving objects that shaped the keys, and bake again"""

    bl_idname = "shadow_reach.ignore_movers"
    bl_label = "Ignore and Bake Again"
    bl_options = {"UNDO"}

    @classmethod
    def targets(cls, context: FullContext) -> Object:
        return Remedy.targets(context)

    def job(self, context: FullContext) -> Job[Plan[None]]:
        guide = self.targets(context)
        data = data_of(guide)
        with remedies.ignoring_movers(guide) as movers:
            plan = yield from bake(guide, data.frame_start, data.frame_end)
        names = quoted(obj.name for obj in movers)
        return plan.then(
            lambda _: self.tell("INFO", Message("Light now passes through {names}", names=names))
        )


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

    whole_character: Annotated[
        bool, as_property(declared(ShadowSettings)["whole_character"], stored=False)
    ]

    @classmethod
    def targets(cls, context: FullContext) -> list[Object]:
        return selection.subjects(context, Message("Select the objects that cast the shadow."))

    def job(self, context: FullContext) -> Job[Plan[None]]:
        plan = yield from proxy.add(
            selection.roots(self.targets(context)), self.max_points, self.whole_character
        )
        return plan.then(lambda made: selection.select_only(context, [made]))


CLASSES = (
    SHADOW_REACH_OT_add_shadow_proxy,
    SHADOW_REACH_OT_add_swept_bounds,
    SHADOW_REACH_OT_use_floor_height,
    SHADOW_REACH_OT_ignore_shade,
    SHADOW_REACH_OT_use_parent,
    SHADOW_REACH_OT_ignore_movers,
)
