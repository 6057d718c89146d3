"""What each guide is: its stored settings, and how it is read, computed and written."""

import bpy

from ..core.errors import ShadowReachError
from .base.session import runtime
from .formats import storage
from .live import handlers

# The scenes that were open when the extension was disabled, by `session_uid`.
_disabled_in: set[int] = set()


def register() -> None:
    """Set up all that the API needs. Nothing is done twice."""
    _disabled_in.clear()
    storage.register()
    handlers.register()


def unregister() -> None:
    _disabled_in.update(scene.session_uid for scene in bpy.data.scenes)
    handlers.unregister()
    storage.unregister()


def prepare_for_script() -> None:
    """Register again: a script may have reset Blender, or cleared its handlers.

    A factory reset disables every extension too, but unlike the user it then replaces the file.
    """
    if any(scene.session_uid in _disabled_in for scene in bpy.data.scenes):
        raise ShadowReachError("Shadow & Reach is disabled. Enable it in Preferences > Add-ons.")
    register()
    runtime().forget_unsaved_images()
