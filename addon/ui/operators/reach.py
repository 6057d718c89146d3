"""Operators for marks and routes."""

from typing import Annotated

from bpy.props import BoolProperty, EnumProperty, IntProperty
from bpy.types import Object

from ...core.errors import ShadowReachError
from ...core.messages import Message
from ...guides.audit import audited_maps, marks
from ...guides.formats.reach import EXPECTATIONS, OF_LIGHT
from ...guides.formats.storage import data_of
from ...guides.marks import scene_marks
from ...guides.reach import routes
from ...scene import roles
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.stub_types import FullContext
from .. import selection
from .base import BaseOperator


class SHADOW_REACH_OT_mark(BaseOperator):
    """Mark the selected objects as the play area, or with what must be true of them"""

    bl_idname = "shadow_reach.mark"
    bl_label = "Mark"

    expect: Annotated[
        str,
        EnumProperty(name="Expect", items=(*EXPECTATIONS, ("NONE", "Clear Mark", "Unmark", 3))),
    ]
    this_map_only: Annotated[
        bool,
        BoolProperty(
            name="This Map Only",
            description="Mark for the map in the panel alone, in a level with several starts",
            options={"SKIP_SAVE"},
        ),
    ]

    @classmethod
    def targets(cls, context: FullContext) -> list[Object]:
        return selection.subjects(context, Message("Select the objects to mark."))

    def act(self, context: FullContext) -> None:
        scene = EvaluatedScene.of_scene(context.scene)
        which = selection.light_map if self.expect in OF_LIGHT else selection.reach_map
        guide = which(context) if self.this_map_only else None
        expect = None if self.expect == "NONE" else self.expect
        audited_maps.mark(self.targets(context), expect, scene, guide)


class SHADOW_REACH_OT_clear_deleted_marks(BaseOperator):
    """Clear the marks of objects that were deleted"""

    bl_idname = "shadow_reach.clear_deleted_marks"
    bl_label = "Clear Deleted Marks"

    @classmethod
    def targets(cls, context: FullContext) -> None:
        if not any(
            mark.is_deleted or mark.lost_its_map for mark in scene_marks.marks_in(context.scene)
        ):
            raise ShadowReachError("No marked object was deleted.")

    def act(self, context: FullContext) -> None:
        scene = EvaluatedScene.of_scene(context.scene)
        scene_marks.clear_deleted(scene)
        audited_maps.judge_all_marks(scene)


class SHADOW_REACH_OT_show_route(BaseOperator):
    """Draw the best route from the start, as arcs"""

    bl_idname = "shadow_reach.show_route"
    bl_label = "Route to 3D Cursor"
    bl_options = {"UNDO"}

    mark: Annotated[
        int,
        IntProperty(
            description="The mark's place in the list, or -1 for the 3D cursor",
            default=-1,
            min=-1,
            options={"HIDDEN", "SKIP_SAVE"},
        ),
    ]

    @classmethod
    def targets(cls, context: FullContext) -> Object:
        return selection.reach_map(context)

    def act(self, context: FullContext) -> None:
        guide = self.targets(context)
        rows = data_of(guide).reach.marks
        if self.mark >= len(rows):
            raise ShadowReachError("There is no mark {index}. Refresh the map.", index=self.mark)
        if self.mark >= 0:
            tile = rows[self.mark].tile if rows[self.mark].tile >= 0 else None
        else:
            tile = routes.tile_at(guide, context.scene.cursor.location[:])
        hops = audited_maps.show_route(guide, EvaluatedScene.of(guide, roles.GUIDE), tile)
        found = Message("Route: {found}", found=marks.describe(hops, tile is not None))
        self.tell("WARNING" if hops is None else "INFO", found)


CLASSES = (SHADOW_REACH_OT_mark, SHADOW_REACH_OT_clear_deleted_marks, SHADOW_REACH_OT_show_route)
