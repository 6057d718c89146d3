"""Operators, panels, menus and the overlay."""

import bpy

from ..guides.formats.properties import ROW_CLASSES, register_classes
from . import language, menus, overlay, tile_picking
from .operators import add as add_operators
from .operators import audit as audit_operators
from .operators import contacts as contact_operators
from .operators import export as export_operators
from .operators import guides as guide_operators
from .operators import light as light_operators
from .operators import presets as saved_presets
from .operators import reach as reach_operators
from .operators import remedies as remedy_operators
from .operators import shadow as shadow_operators
from .operators import sources as source_operators
from .operators import surfaces as surface_operators
from .panels import findings as finding_panel
from .panels import shadow as shadow_panel
from .panels import sidebar

_CLASSES: tuple[type, ...] = (
    *ROW_CLASSES[False],
    *add_operators.CLASSES,
    *source_operators.CLASSES,
    *surface_operators.CLASSES,
    *guide_operators.CLASSES,
    *shadow_operators.CLASSES,
    *contact_operators.CLASSES,
    *reach_operators.CLASSES,
    *audit_operators.CLASSES,
    *remedy_operators.CLASSES,
    *light_operators.CLASSES,
    *export_operators.CLASSES,
    *saved_presets.CLASSES,
    *shadow_panel.CLASSES,
    *finding_panel.CLASSES,
    *sidebar.CLASSES,
    *menus.CLASSES,
    *tile_picking.CLASSES,
)


def register() -> None:
    register_classes(_CLASSES)
    language.register()
    menus.register()
    overlay.register()
    tile_picking.register()


def unregister() -> None:
    if "bl_rna" not in vars(_CLASSES[0]):
        return
    tile_picking.unregister()
    overlay.unregister()
    menus.unregister()
    language.unregister()
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
