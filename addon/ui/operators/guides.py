"""Operators that work on existing guides."""

from pathlib import Path
from typing import Annotated, Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Object

from ...core.errors import ShadowReachError
from ...core.jobs import Job, together
from ...files.exporters import SUFFIXES
from ...guides import bake as baking
from ...guides import export
from ...guides import refresh as refreshing
from ...guides.objects import checked
from ...guides.shadow import contacts, sweep
from ...guides.storage import data_of
from .. import selection
from .base import BaseOperator, JobOperator

_SELECT_BOUNDS = "Select a Shadow Bounds guide."


class SHADOW_REACH_OT_refresh(JobOperator):
    """Recompute the selected guides in place"""

    bl_idname = "shadow_reach.refresh"
    bl_label = "Refresh Guides"
    bl_options = {"UNDO"}

    @classmethod
    def targets(cls, context: Context) -> list[Object]:
        return selection.guides(context, ("SHADOW", "ARC", "REACH"), "Select a guide.")

    def job(self, context: Context) -> Job[None]:
        for guide in (yield from together([refreshing.refresh(g) for g in self.targets(context)])):
            if warning := data_of(guide).warning:
                self.report({"WARNING"}, warning)


class RangeOperator(JobOperator):
    bl_options = {"UNDO"}

    frame_start: Annotated[
        int, IntProperty(name="Start", description="Default: the scene's", options={"SKIP_SAVE"})
    ]
    frame_end: Annotated[
        int, IntProperty(name="End", description="Default: the scene's", options={"SKIP_SAVE"})
    ]

    def ends(self) -> tuple[int | None, int | None]:
        return self.given("frame_start"), self.given("frame_end")


class SHADOW_REACH_OT_bake(RangeOperator):
    """Replace live updates with plain keyframes, which play without this extension"""

    bl_idname = "shadow_reach.bake"
    bl_label = "Bake Guides"

    @classmethod
    def targets(cls, context: Context) -> list[Object]:
        return selection.guides(context, ("SHADOW", "ARC"), "Select a shadow or arc guide.")

    def job(self, context: Context) -> Job[None]:
        jobs = [baking.bake(guide, *self.ends()) for guide in self.targets(context)]
        for baked in (yield from together(jobs)):
            if baked.warning:
                self.report({"WARNING"}, baked.warning)


class SHADOW_REACH_OT_add_swept_bounds(RangeOperator):
    """Add one guide around everywhere that this shadow goes in the frame range"""

    bl_idname = "shadow_reach.add_swept_bounds"
    bl_label = "Swept Bounds"

    @classmethod
    def targets(cls, context: Context) -> Object:
        return selection.guides(context, ("SHADOW",), _SELECT_BOUNDS)[0]

    def job(self, context: Context) -> Job[None]:
        swept = yield from sweep.add(self.targets(context), *self.ends())
        selection.select_only(context, [swept])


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
    def targets(cls, context: Context) -> tuple[Object, list[Object]]:
        guide = selection.guides(context, ("SHADOW",), _SELECT_BOUNDS)[0]
        hint = "Select the obstacles, then Shift-click the guide."
        casters = [caster.object for caster in checked(guide).shadow.casters if caster.object]
        chosen = selection.roots(list({*selection.subjects(context, hint), *casters}))
        if not (obstacles := sorted(set(chosen) - set(casters), key=lambda obj: obj.name)):
            raise ShadowReachError(hint)
        return guide, obstacles

    def job(self, context: Context) -> Job[None]:
        guide, obstacles = self.targets(context)
        findings = yield from contacts.find(guide, obstacles, *self.ends(), exact=True)
        contacts.store(guide, findings, self.exact)
        self.report({"INFO"}, f"Contacts found: {len(data_of(guide).shadow.contacts)}")


class WithContacts(BaseOperator):
    bl_options = {"UNDO"}

    @classmethod
    def targets(cls, context: Context) -> Object:
        guide = selection.guides(context, ("SHADOW",), _SELECT_BOUNDS)[0]
        if not data_of(guide).shadow.contacts:
            raise ShadowReachError("There are no contacts. Use Find Contacts first.")
        return guide


class SHADOW_REACH_OT_show_contact(WithContacts):
    """Go to this contact's first frame and select its obstacle"""

    bl_idname = "shadow_reach.show_contact"
    bl_label = "Show Contact"
    bl_options = {"UNDO", "INTERNAL"}

    index: Annotated[int, IntProperty(min=0)]

    def act(self, context: Any) -> None:
        guide = self.targets(context)
        group = data_of(guide).shadow
        if self.index >= len(group.contacts):
            raise ShadowReachError(f"There is no contact {self.index}. Use Find Contacts again.")
        run, group.contact_index = group.contacts[self.index], self.index
        context.scene.frame_set(run.first_frame)
        selection.select_only(context, [obj for obj in (run.obstacle, guide) if obj])


class SHADOW_REACH_OT_add_contact_markers(WithContacts):
    """Add timeline markers where each contact starts and ends"""

    bl_idname = "shadow_reach.add_contact_markers"
    bl_label = "Contacts to Markers"

    def act(self, context: Any) -> None:
        count = contacts.add_markers(self.targets(context), context.scene)
        self.report({"INFO"}, f"Markers added: {count}")


class SHADOW_REACH_OT_export_guides(BaseOperator):
    """Write the selected guides, with their baked motion, to a glTF or FBX file"""

    bl_idname = "shadow_reach.export_guides"
    bl_label = "Export Guides"
    bl_options = set()

    filepath: Annotated[str, StringProperty(name="File", subtype="FILE_PATH")]
    filter_glob: Annotated[str, StringProperty(default="*.glb;*.gltf;*.fbx", options={"HIDDEN"})]
    check_existing: Annotated[bool, BoolProperty(default=True, options={"HIDDEN"})]
    file_format: Annotated[
        str,
        EnumProperty(
            name="Format",
            description="Choose the format. In a script, the file name's ending does",
            items=(
                ("GLB", "glTF Binary (.glb)", "", 0),
                ("GLTF", "glTF (.gltf + .bin)", "", 1),
                ("FBX", "FBX (.fbx)", "", 2),
            ),
        ),
    ]
    collider_names: Annotated[
        str,
        EnumProperty(
            name="Collider Names",
            description="Name shadow guides so that an engine imports them as colliders",
            items=export.COLLIDER_NAMES,
        ),
    ]

    @classmethod
    def targets(cls, context: Context) -> list[Object]:
        kinds = ("SHADOW", "ARC", "REACH", "ROUTE")
        return selection.guides(context, kinds, "Select the guides to export.")

    def invoke(self, context: Any, event: Event) -> set[Any]:
        self.filepath = self.filepath or f"{Path(bpy.data.filepath).stem or 'untitled'}_guides"
        self._shown_format = ""
        self.check(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, context: Context) -> bool:
        """Keep the file's ending and the format in step, whichever of them was changed."""
        before, ending = self.filepath, Path(self.filepath).suffix.lower()
        if ending in SUFFIXES and self.file_format == getattr(self, "_shown_format", ""):
            self.file_format = ending[1:].upper()
        else:
            stem = before[: -len(ending)] if ending in SUFFIXES else before
            self.filepath = f"{stem}.{self.file_format.lower()}"
        self._shown_format = self.file_format
        return before != self.filepath

    def act(self, context: Context) -> None:
        guides, path = self.targets(context), self.filepath
        if path and not Path(path).suffix:
            path += f".{self.file_format.lower()}"
        export.export(guides, path, self.collider_names)
        self.report({"INFO"}, f"Guides exported: {len(guides)}")


CLASSES = (
    SHADOW_REACH_OT_refresh,
    SHADOW_REACH_OT_bake,
    SHADOW_REACH_OT_add_swept_bounds,
    SHADOW_REACH_OT_find_contacts,
    SHADOW_REACH_OT_show_contact,
    SHADOW_REACH_OT_add_contact_markers,
    SHADOW_REACH_OT_export_guides,
)
