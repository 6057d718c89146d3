"""The operator that writes guides for an engine."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event, Object
from bpy_extras.io_utils import ExportHelper

from ...core.messages import Message
from ...files.exporters import SUFFIXES
from ...guides import kinds
from ...guides.export import COLLIDER_NAMES, export
from ...scene.stub_types import FullContext, Outcome
from .. import selection
from .base import BaseOperator


class SHADOW_REACH_OT_export_guides(BaseOperator, ExportHelper):
    """Write the selected guides, with their baked motion, to a glTF or FBX file"""

    bl_idname = "shadow_reach.export_guides"
    bl_label = "Export Guides"
    bl_options = set()

    if TYPE_CHECKING:
        filepath: str  # ExportHelper's.
    filter_glob: Annotated[str, StringProperty(default="*.glb;*.gltf;*.fbx", options={"HIDDEN"})]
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
            items=COLLIDER_NAMES,
        ),
    ]

    @property
    def filename_ext(self) -> str:
        return f".{self.file_format.lower()}"

    @classmethod
    def targets(cls, context: FullContext) -> list[Object]:
        return selection.guides(context, kinds.ALL, Message("Select the guides to export."))

    def invoke(self, context: Context, event: Event) -> Outcome:  # type: ignore[override]
        # Not the .blend's own name, which the level's export is likely to have.
        stem = Path(bpy.data.filepath).stem or "untitled"
        self.filepath = self.filepath or f"{stem}_guides{self.filename_ext}"
        self._shown_format = self.file_format
        ExportHelper.invoke(self, context, event)
        return {"RUNNING_MODAL"}

    def check(self, context: Context) -> bool:
        """A typed ending chooses the format. Otherwise the format chooses the ending."""
        ending = Path(self.filepath).suffix.lower()
        if ending in SUFFIXES and self.file_format == getattr(self, "_shown_format", ""):
            self.file_format = ending[1:].upper()
        self._shown_format = self.file_format
        return ExportHelper.check(self, context)

    def act(self, context: FullContext) -> None:
        guides, path = self.targets(context), self.filepath
        if path and not Path(path).suffix:
            path += self.filename_ext
        for warning in export(guides, path, self.collider_names):
            self.tell("WARNING", warning)
        self.tell("INFO", Message("Guides exported: {count}", count=len(guides)))


CLASSES = (SHADOW_REACH_OT_export_guides,)
