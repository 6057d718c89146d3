"""Operators for marks and routes."""

from typing import Annotated, Any

from bpy.props import EnumProperty, IntProperty
from bpy.types import Context, Object

from ...core.errors import ShadowReachError
from ...guides.objects import checked
from ...guides.reach import guide as reach_map
from ...guides.reach import marks
from ...guides.storage import EXPECTATIONS, data_of
from ...scene.evaluated_scene import EvaluatedScene
from .. import selection
from .base import BaseOperator


class SHADOW_REACH_OT_mark(BaseOperator):
    """Say whether players must be able to reach the selected objects"""

    bl_idname = "shadow_reach.mark"
    bl_label = "Mark"

    expect: Annotated[
        str,
        EnumProperty(name="Expect", items=(*EXPECTATIONS, ("NONE", "Clear Mark", "Unmark", 3))),
    ]

    @classmethod
    def targets(cls, context: Context) -> list[Object]:
        return selection.subjects(context, "Select the objects to mark.")

    def act(self, context: Any) -> None:
        scene = EvaluatedScene.of_scene(context.scene)
        for obj in self.targets(context):
            marks.set_mark(obj, None if self.expect == "NONE" else self.expect, scene)
        reach_map.judge_all_marks(scene)


class SHADOW_REACH_OT_show_route(BaseOperator):
    """Draw the shortest route from the start, as arcs"""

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
    def targets(cls, context: Context) -> Object:
        guide = getattr(context, selection.GUIDE, None) or selection.in_focus(context, "REACH")
        if guide is None:
            raise ShadowReachError("Add or select a Reach Map.")
        checked(guide, "REACH")
        return guide

    def act(self, context: Any) -> None:
        guide = self.targets(context)
        rows = data_of(guide).reach.marks
        if self.mark >= len(rows):
            raise ShadowReachError(f"There is no mark {self.mark}. Refresh the map.")
        if self.mark >= 0:
            tile = rows[self.mark].tile if rows[self.mark].tile >= 0 else None
        else:
            tile = reach_map.tile_at(guide, context.scene.cursor.location)
        hops = reach_map.draw_route(guide, EvaluatedScene.of(guide, "guide"), tile)
        level = "WARNING" if hops is None else "INFO"
        self.report({level}, f"Route: {marks.describe(hops, tile is not None)}")  # type: ignore[arg-type]


CLASSES = (SHADOW_REACH_OT_mark, SHADOW_REACH_OT_show_route)
