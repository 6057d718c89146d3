"""The user's own teleport presets, in Blender's preset menu."""

from pathlib import Path
from typing import Annotated, Any, cast

from bl_operators.presets import AddPresetBase
from bpy.props import StringProperty
from bpy.types import Context, Event, Menu, Object, UILayout

from ...core.errors import ShadowReachError
from ...core.messages import Message, joined
from ...guides.arc import presets
from ...guides.arc.kind import ARC
from ...guides.audit.kind import REACH
from ...guides.formats.properties import SettingsGroup, save
from ...guides.kinds import require_kind
from ...scene.evaluated_scene import meter_of
from ...scene.stub_types import FullContext, Outcome
from .. import selection
from ..panels import widgets
from .base import BaseOperator

_TITLE = "Saved Presets"
_AddPresetBase: Any = AddPresetBase  # Its stubs have the wrong signatures.


class SHADOW_REACH_MT_presets(Menu):
    bl_label = _TITLE

    def draw(self, context: Context | None) -> None:
        layout = cast(UILayout, self.layout)
        saved = presets.saved()
        if not saved:
            layout.label(text="Press + to save these settings")
        # Not `draw_preset`, which would translate the names and lose their quotes.
        for name, path in sorted(saved.items()):
            button = widgets.operator(
                layout, "shadow_reach.apply_preset", text=name, translate=False
            )
            button.filepath = str(path)


class OnTeleport(BaseOperator):
    @classmethod
    def targets(cls, context: FullContext) -> SettingsGroup:
        shown = (selection.in_focus(context, kind) for kind in (ARC, REACH))
        guide: Object | None = getattr(context, selection.GUIDE, None) or next(
            filter(None, shown), None
        )
        if guide is None:
            raise ShadowReachError("Select an arc or a reach map.")
        return require_kind(guide, [ARC, REACH]).stored(guide)


class SHADOW_REACH_OT_apply_preset(OnTeleport):
    """Use these teleport settings"""

    bl_idname = "shadow_reach.apply_preset"
    bl_label = "Apply Teleport Preset"
    bl_options = {"UNDO", "INTERNAL"}

    filepath: Annotated[str, StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE"})]

    def act(self, context: FullContext) -> None:
        values = presets.read(Path(self.filepath), meter_of(context.scene))
        save(self.targets(context), {**values, "preset": "NONE"})
        SHADOW_REACH_MT_presets.bl_label = presets.name_of(self.filepath)


class SHADOW_REACH_OT_save_preset(_AddPresetBase, OnTeleport):  # type: ignore[misc]
    """Save these teleport settings as a preset, or remove the current preset"""

    bl_idname = "shadow_reach.save_preset"
    bl_label = "Save Teleport Preset"
    preset_menu = "SHADOW_REACH_MT_presets"
    preset_subdir = presets.FOLDER
    as_filename = staticmethod(presets.file_stem)

    def check(self, context: Context) -> bool:
        return False  # Blender's own would rewrite the name as it is typed.

    def invoke(self, context: Context, event: Event) -> Outcome:
        # The dialog does not know which panel opened it.
        self._stored = self.targets(cast(FullContext, context))
        outcome: Outcome = _AddPresetBase.invoke(self, context, event)
        return outcome

    def draw(self, context: Context) -> None:
        layout = cast(UILayout, self.layout)
        layout.activate_init = True
        layout.prop(self, "name")

    def add(self, context: FullContext, filepath: str) -> None:
        stored = getattr(self, "_stored", None) or self.targets(context)
        presets.write(Path(filepath), stored, meter_of(context.scene))

    def execute(self, context: Context) -> Outcome:
        menu = SHADOW_REACH_MT_presets
        name = self.name.strip()
        if self.remove_active or self.remove_name:
            path = presets.saved().get(menu.bl_label if self.remove_active else name)
            if path is None:
                return self.refuse(
                    Message("There is no such preset. Choose one from the menu first.")
                )
            path.unlink()
            menu.bl_label = _TITLE
            return {"FINISHED"}
        if not name:
            return self.refuse(Message("The preset has no name, so it was not saved. Type one."))
        try:
            outcome: Outcome = _AddPresetBase.execute(self, context)
        except OSError as error:
            return self.refuse(
                Message(
                    "Cannot save the preset ({cause}). Make its folder writable.", cause=str(error)
                )
            )
        if outcome == {"FINISHED"}:
            menu.bl_label = name
        return outcome


def draw(layout: UILayout, context: FullContext, stored: SettingsGroup) -> None:
    labels = presets.modified(stored, meter_of(context.scene))
    if labels:
        names = joined(map(Message, labels), ", ")
        widgets.paragraph(
            layout,
            context,
            Message("Modified from the engine's: {names}", names=names),
            "GREASEPENCIL",
        )
    row = layout.row(align=True)
    title = SHADOW_REACH_MT_presets.bl_label
    row.menu("SHADOW_REACH_MT_presets", text=title, translate=title == _TITLE)
    row.operator("shadow_reach.save_preset", text="", icon="ADD")
    widgets.operator(row, "shadow_reach.save_preset", text="", icon="REMOVE").remove_active = True


CLASSES = (SHADOW_REACH_MT_presets, SHADOW_REACH_OT_apply_preset, SHADOW_REACH_OT_save_preset)
