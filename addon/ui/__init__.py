"""Operators, panels, menus and the overlay."""

import bpy

from ..guides.declaration import register_classes
from . import (
    add_operators,
    arc_panel,
    guide_operators,
    menus,
    overlay,
    reach_operators,
    reach_panel,
    saved_presets,
    scene_panels,
    shadow_panel,
)

_CLASSES: tuple[type, ...] = (
    *add_operators.CLASSES,
    *guide_operators.CLASSES,
    *reach_operators.CLASSES,
    *saved_presets.CLASSES,
    *shadow_panel.CLASSES,
    *arc_panel.CLASSES,
    *reach_panel.CLASSES,
    *scene_panels.CLASSES,
    *menus.CLASSES,
)


def register() -> None:
    register_classes(_CLASSES)
    menus.register()
    overlay.register()


def unregister() -> None:
    if "bl_rna" not in vars(_CLASSES[0]):
        return
    overlay.unregister()
    menus.unregister()
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
