"""Registers the parts, as an extension or as a pip package."""

import atexit
import sys

from . import api, cli, guides, ui

__all__ = ["api", "register", "unregister"]

_ROOT = __name__.rpartition(".")[0]
sys.modules[f"{_ROOT}.api"] = api  # For `from shadow_reach.api import ...`.


def register() -> None:
    guides.register()
    ui.register()
    cli.register()


def unregister() -> None:
    cli.unregister()
    ui.unregister()
    guides.unregister()


def _release_bpy() -> None:
    """The 4.x wheels crash or hang at exit unless Python frees the `bpy` module.

    Blender never lets go of a class that was once registered, and our globals hang on to those.
    """
    unregister()
    for module in [m for name, m in sys.modules.items() if name.startswith(f"{_ROOT}.addon")]:
        vars(module).clear()


if not _ROOT.startswith("bl_ext."):
    # Nobody enables a pip package, yet its guides must be live. It needs no interface for that.
    guides.register()
    atexit.register(_release_bpy)
