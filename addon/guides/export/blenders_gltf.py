"""Keeps guides and helpers out of Blender's own glTF export, where they would cast shadows."""

from typing import Any

import bpy

from ...files.exporters import SCRATCH
from ...scene.write.helpers import role_of
from ...scene.write.objects import is_guide


class ExportHook:
    """The exporter makes one for each export, and calls its methods by their names."""

    def gather_tree_filter_tag_hook(self, tree: Any, settings: dict[str, Any]) -> None:
        """With Selected Objects, the user has said what is wanted."""
        if settings["gltf_selected"] or (bpy.context.scene and bpy.context.scene.get(SCRATCH)):
            return
        for node in tree.nodes.values():
            obj = node.blender_object
            if isinstance(obj, bpy.types.Object) and (is_guide(obj) or role_of(obj)):
                node.keep_tag = False
