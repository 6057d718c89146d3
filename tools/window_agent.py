"""Runs inside the windowed Blender, and evaluates the snippets that tests leave in a folder."""

import ctypes
import json
import sys
import traceback
from pathlib import Path
from typing import Any

import bpy

FOLDER = Path(sys.argv[-1])
sys.path.insert(0, str(FOLDER))
context: Any = bpy.context
names: dict[str, Any] = {"bpy": bpy}


def viewport() -> dict[str, Any]:
    window = context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    region = next(region for region in area.regions if region.type == "WINDOW")
    return {"window": window, "area": area, "region": region}


def serve() -> float:
    request = FOLDER / "request"
    if request.exists():
        code = request.read_text()
        request.unlink()
        names.update(viewport(), result=None)
        try:
            if code.startswith("# Loads a file"):  # That frees the window of an override.
                exec(code, names)
            else:
                with context.temp_override(**viewport()):
                    exec(code, names)
            reply = {"result": names["result"]}
        except Exception:
            reply = {"error": traceback.format_exc()}
        # The log must be whole when a test reads it, and Blender warns of bad layouts from C.
        sys.stdout.flush()
        ctypes.CDLL(None).fflush(None)
        (FOLDER / "partial").write_text(json.dumps(reply, default=list))
        (FOLDER / "partial").rename(FOLDER / "reply")
    return 0.02


bpy.app.timers.register(serve, persistent=True)
