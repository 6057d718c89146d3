"""What the pip package needs and the extension does not. This file is not in the zip."""

import atexit
import os
import sys

from .addon import guides, unregister
from .addon.cli.runner import main


def start() -> None:
    """Nobody enables a pip package, yet its guides must be live. It needs no interface for that."""
    guides.register()
    atexit.register(_release_bpy)


def program() -> None:
    """The entry point of `shadow-reach`."""
    status = main(sys.argv[1:], standalone=True)
    sys.stdout.flush()
    os._exit(status)  # The bpy 4.2 wheel can crash while Python shuts down, and lose the status.


def _release_bpy() -> None:
    """The 4.x wheels crash or hang at exit unless Python frees the `bpy` module.

    Blender never lets go of a class that was once registered, and our globals hang on to those.
    """
    unregister()
    ours = f"{__package__}.addon", f"{__package__}.api"
    for module in [module for name, module in sys.modules.items() if name.startswith(ours)]:
        vars(module).clear()
