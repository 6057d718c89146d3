"""What each guide is: its stored settings, and how it is read, computed and written."""

import traceback

from ..core.errors import ShadowReachError
from . import storage
from .live import handlers

_disabled_by_user = False


def register() -> None:
    """All that the API needs. It does nothing that is done already."""
    global _disabled_by_user
    _disabled_by_user = False
    storage.register()
    handlers.register()


def unregister() -> None:
    global _disabled_by_user
    # Blender tells a factory reset from the user's own choice by nothing but who is calling.
    callers = {frame.f_code.co_name for frame, _ in traceback.walk_stack(None)}
    _disabled_by_user = "disable_all" not in callers
    handlers.unregister()
    storage.unregister()


def prepare_for_script() -> None:
    """A script may have reset Blender, or cleared its handlers, since its last call."""
    if _disabled_by_user:
        raise ShadowReachError("Shadow & Reach is disabled. Enable it in Preferences > Add-ons.")
    register()
