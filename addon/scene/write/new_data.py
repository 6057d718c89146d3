"""Removes the data-blocks that were made since some moment."""

import bpy
import numpy as np
from bpy.types import ID

from .. import bulk

# The kinds that we make. Each comes before those that it can use.
_KINDS = ("scenes", "collections", "objects", "meshes", "curves", "lights", "materials", "actions")
_HOLDERS = _KINDS[:3]


class NewData:
    """The data-blocks that are made after this is."""

    def __init__(self) -> None:
        # Blender numbers its data-blocks in the order in which they come into the session.
        ids = (bulk.read(getattr(bpy.data, kind), "session_uid", np.int32) for kind in _KINDS)
        self._newest = max(int(each.max(initial=0)) for each in ids)

    def remove(self) -> None:
        """Remove the new scenes, collections and objects, and the new data that is then unused."""
        for kind in _KINDS:
            blocks: list[ID] = list(getattr(bpy.data, kind))
            new = [block for block in blocks if block.session_uid > self._newest]
            if kind == "meshes" and new:  # After an export, Blender 5.3 can count a user too many.
                held = {obj.data for obj in bpy.data.objects}
                unused = [block for block in new if block not in held]
            else:
                unused = [block for block in new if kind in _HOLDERS or not block.users]
            bpy.data.batch_remove(unused)
