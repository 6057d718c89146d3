"""A whole drag among 10,000 objects, with the mouse, in a real window."""

import os
import statistics
import tempfile
from itertools import dropwhile
from pathlib import Path

from tools import extension
from tools.window import Window, prepare

from .harness import agree, duration, report

_SCENE = """
import time
from benchmarks import levels
from benchmarks.harness import api
from samples import stage
from tools.extension import inner

levels.crates(10_000)
hand = bpy.context.view_layer.objects.active = stage.add("Hand", None, (0, 0, 1.5))
hand.select_set(True)

moments = []
def note(event):
    return lambda *_: moments.append((event, time.perf_counter()))
bpy.app.handlers.depsgraph_update_pre.insert(0, note("update"))
for stage_name in ("PRE_VIEW", "POST_PIXEL"):
    bpy.types.SpaceView3D.draw_handler_add(note(stage_name), (), "WINDOW", stage_name)
"""


def window_drag() -> None:
    blender = os.environ.get("BLENDER")
    if not blender:
        print("| Drag in a window | | | skipped: set BLENDER to the Blender program | |")
        return
    with tempfile.TemporaryDirectory() as scratch:
        prepare(blender, Path(scratch), extension.ROOT / "dist/shadow_reach.zip", "benchmarks")
        window = Window(blender, Path(scratch))
        try:
            _compare(window)
        finally:
            window.close()


def _compare(window: Window) -> None:
    window.run("# Loads a file\nbpy.ops.wm.read_homefile(use_empty=True)")
    window.run(_SCENE)
    window.open_our_tab()
    bare_updates, bare = _drag(window)
    window.run("guide = api.add_teleport_arc(hand)")
    end = "guide.data.splines[0].bezier_points[1].co"
    for title, crowded in (("Drag in a window", None), ("The same, writing each step", 10**9)):
        if crowded:
            window.run(f"inner('guides.live.updates')._CROWDED = {crowded}")
        updates, whole = _drag(window)
        window.wait("guide.data.splines")
        agree(window.get(f"({end} - api.trace_arc(hand).end).length") < 1e-3, "the landing")
        outcome = f"{duration(updates)} before drawing, and {duration(bare_updates)} with no arc"
        report(title, whole, bare, outcome, None)


def _drag(window: Window) -> tuple[float, float]:
    """Median seconds from a step's first update until drawing starts, and until it ends."""
    window.point(700, 500)
    window.send("type", "rz")
    steps = []
    for _ in range(15):
        window.run("moments.clear()")
        window.send("mousemove_relative", 3, 8)
        moments = dropwhile(lambda moment: moment[0] != "update", window.get("moments"))
        first = dict(reversed(list(moments)))
        steps.append((first["PRE_VIEW"] - first["update"], first["POST_PIXEL"] - first["update"]))
    window.send("key", "Return")
    updates, whole = map(statistics.median, zip(*steps, strict=True))
    return updates, whole
