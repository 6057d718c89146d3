"""The command line: `blender -b FILE -c shadow_reach COMMAND`, and the pip program."""

import bpy

from .runner import main

_handles: list[object] = []


def register() -> None:
    _handles.append(bpy.utils.register_cli_command("shadow_reach", main))


def unregister() -> None:
    while _handles:
        bpy.utils.unregister_cli_command(_handles.pop())
