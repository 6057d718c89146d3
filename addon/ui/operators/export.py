"""The operator that writes guides for an engine."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Event, Object
from bpy_extras.io_utils import ExportHelper

from ...core.messages import Message
from ...files.exporters import SUFFIXES
from ...guides import kinds
from ...guides.arc.kind import ARC
from ...guides.audit.kind import REACH
from ...guides.base.objects import guides_in
from ...guides.export import targets as export_targets
from ...guides.export.contents import roles_of
from ...guides.export.write import Options, export
from ...guides.light.kind import LIGHT
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.stub_types import FullContext, Outcome
from ...scene.write.objects import is_guide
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
            name="Engine",
            description="Write the colliders, the axes and the unit as this engine takes them",
            items=export_targets.COLLIDER_NAMES,
            options={"SKIP_SAVE"},
        ),
    ]
    with_casters: Annotated[
        bool,
        BoolProperty(
            name="Include Casters",
            description="Write the character too, with the guide under its root",
        ),
    ]
    per_action: Annotated[
        bool,
        BoolProperty(
            name="One Clip per Action",
            description="Bake the guide for each of the character's actions, relative to its root",
        ),
    ]
    with_scripts: Annotated[
        bool,
        BoolProperty(
            name="Include Scripts",
            description="Write the shadow sensor or the teleport arc too, for Godot or Unity",
            options={"SKIP_SAVE"},
        ),
    ]

    @property
    def filename_ext(self) -> str:
        return f".{self.file_format.lower()}"

    @classmethod
    def targets(cls, context: FullContext) -> list[Object]:
        chosen = selection.selected(context)
        scene = EvaluatedScene.as_drawn(context.scene, context.view_layer)
        others = roles_of(chosen, scene)
        if others:
            return [*filter(is_guide, chosen), *others]
        return selection.guides(context, kinds.ALL, Message("Select the guides to export."))

    def engine(self, context: FullContext) -> str:
        """Return the collider names that were given, or else those of the scene's Engine."""
        if self.is_set("collider_names"):
            return self.collider_names
        guides = [*self.targets(context), *reversed(guides_in(context.scene))]
        lit = (LIGHT.stored(each).engine for each in guides[:1] if kinds.kind_among(each, [LIGHT]))
        if (name := next(lit, "BLENDER")) != "BLENDER":
            return str(name)
        found = ((kinds.kind_among(guide, [ARC, REACH]), guide) for guide in guides)
        return export_targets.name_for(kind.stored(guide) for kind, guide in found if kind)

    def invoke(self, context: Context, event: Event) -> Outcome:  # type: ignore[override]
        self.collider_names = self.engine(cast(FullContext, context))
        if not self.filepath:
            target = export_targets.named(self.collider_names)
            self.file_format = target.best_format(self.file_format)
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
        guides = self.targets(context)
        path = self.filepath
        if path and not Path(path).suffix:
            path += self.filename_ext
        options = Options(
            self.engine(context), self.with_casters, self.per_action, self.with_scripts
        )
        for warning in export(guides, path, options):
            self.tell("WARNING", warning)
        self.tell("INFO", Message("Guides exported: {count}", count=len(guides)))


CLASSES = (SHADOW_REACH_OT_export_guides,)
