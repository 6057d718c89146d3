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


if not _ROOT.startswith("bl_ext."):
    # Nobody enables a pip package, yet its guides must be live. Operators are left out: the bpy
    # wheels crash or hang at exit while one is registered.
    guides.register()
    atexit.register(guides.unregister)
