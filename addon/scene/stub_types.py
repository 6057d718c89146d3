"""Types that only Blender's stubs have, with stand-ins for run time."""

from typing import TYPE_CHECKING

from bpy.types import Context

__all__ = ["FullContext", "Icon", "Outcome", "ReportLevel", "Rows"]

if TYPE_CHECKING:
    from bpy import types
    from bpy.stub_internal.rna_enums import IconItems as Icon
    from bpy.stub_internal.rna_enums import OperatorReturnItems
    from bpy.stub_internal.rna_enums import WmReportItems as ReportLevel
    from bpy.types import bpy_prop_collection_idprop as Rows

    Outcome = set[OperatorReturnItems]

    class FullContext(Context):
        """A context with the members that the stubs call optional, as panels and operators get."""

        scene: types.Scene
        view_layer: types.ViewLayer
        preferences: types.Preferences
        window_manager: types.WindowManager
        # These are None in the background.
        window: types.Window
        workspace: types.WorkSpace
        screen: types.Screen
        region: types.Region
        space_data: types.SpaceView3D

else:
    FullContext = Context
    Icon = str
    Outcome = set
    ReportLevel = str
    Rows = list
