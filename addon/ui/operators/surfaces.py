"""Operators that say what a level's surfaces are to a teleport."""

from typing import Annotated

import bpy
from bpy.props import IntProperty, StringProperty
from bpy.types import Object, UILayout

from ...core.errors import ShadowReachError
from ...core.messages import Message
from ...guides.arc import one_player
from ...guides.base import ignoring
from ...guides.base.validation import lookup
from ...scene.engine_names import is_collider
from ...scene.stub_types import FullContext
from ...scene.write.objects import is_editable, is_guide
from ..language import localized
from ..panels import widgets
from .presets import OnTeleport


class SHADOW_REACH_OT_gather_colliders(OnTeleport):
    """Use the objects named UCX_, UBX_, -col or -colonly as the colliders"""

    bl_idname = "shadow_reach.gather_colliders"
    bl_label = "Gather Colliders"
    bl_options = {"UNDO"}

    def act(self, context: FullContext) -> None:
        stored = self.targets(context)
        # What is only instanced may be in no scene.
        instanced = (each.object for each in context.evaluated_depsgraph_get().object_instances)
        objects = dict.fromkeys(
            [*context.scene.objects, *(obj.original for obj in instanced if obj)]
        )
        meshes = (obj for obj in objects if isinstance(obj, Object) and obj.type == "MESH")
        found = [obj for obj in meshes if is_collider(obj) and not is_guide(obj)]
        if not found:
            raise ShadowReachError(
                "No mesh is named as a collider. Name them UCX_ or UBX_ first, or -col or -colonly "
                "last, or pick a collection."
            )
        # In no scene, so that it shows and hides nothing.
        stored.colliders = bpy.data.collections.new("Colliders")
        for obj in found:
            stored.colliders.objects.link(obj)
        self.tell("INFO", Message("Colliders gathered: {count}", count=len(found)))


class SHADOW_REACH_OT_edit_material_roles(OnTeleport):
    """Add or remove a material's role"""

    bl_idname = "shadow_reach.edit_material_roles"
    bl_label = "Material Role"
    bl_options = {"UNDO", "INTERNAL"}

    remove: Annotated[
        int,
        IntProperty(
            description="The row to remove, or -1 to add one", default=-1, options={"SKIP_SAVE"}
        ),
    ]

    def act(self, context: FullContext) -> None:
        stored = self.targets(context)
        if self.remove < 0:
            stored.materials.add().role = "BLOCK"
        else:
            stored.materials.remove(self.remove)
            stored.id_data.update_tag(refresh={"OBJECT"})


class SHADOW_REACH_OT_ignore_clutter(OnTeleport):
    """Let arcs and players pass through this object, wherever it is scattered"""

    bl_idname = "shadow_reach.ignore_clutter"
    bl_label = "Ignore Clutter"
    bl_options = {"UNDO", "INTERNAL"}

    object_name: Annotated[str, StringProperty(options={"SKIP_SAVE"})]

    def act(self, context: FullContext) -> None:
        stored = self.targets(context)
        for each in (stored.id_data, *filter(is_editable, one_player.partners(stored.id_data))):
            ignoring.ignore(one_player.settings_of(each), lookup(Object, self.object_name))


def draw_ignore(layout: UILayout, name: str) -> None:
    """Offer to ignore the object of this name, if there is one."""
    if name:
        text = localized(Message('Ignore "{name}"', name=name))
        look = {"text": text, "translate": False, "icon": "HIDE_ON"}
        widgets.operator(layout, "shadow_reach.ignore_clutter", **look).object_name = name


CLASSES = (
    SHADOW_REACH_OT_ignore_clutter,
    SHADOW_REACH_OT_gather_colliders,
    SHADOW_REACH_OT_edit_material_roles,
)
