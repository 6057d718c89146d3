"""Adds objects to a guide's Ignore, and leaves the user's own collections as they are."""

import bpy
from bpy.types import Collection, Object

from ...scene.write.objects import is_editable
from ..formats.properties import SettingsGroup

_OURS = "shadow_reach_ignore"  # Marks a collection that we made, and so may add to.


def ignore(stored: SettingsGroup, obj: Object) -> None:
    current: Collection | None = stored.ignore
    if current is None or not current.get(_OURS) or not is_editable(current):
        current = new_collection(stored)
    if obj not in current.objects.values():
        current.objects.link(obj)
    stored.id_data.update_tag(refresh={"OBJECT"})


def new_collection(stored: SettingsGroup) -> Collection:
    """It is in no scene, so it hides nothing. The earlier one goes inside it, unchanged."""
    made = bpy.data.collections.new("Ignored")
    made[_OURS] = True
    if stored.ignore is not None:
        made.children.link(stored.ignore)
    stored.ignore = made
    return made
