"""Live arcs, and what the extension costs when it has nothing to do."""

import math
import statistics
from collections.abc import Callable
from typing import Any

import addon_utils
import bpy
from mathutils import Vector

from samples import figure, stage
from tools.extension import MODULE, inner

from . import baselines, levels
from .harness import (
    agree,
    api,
    context,
    duration,
    handler_times,
    median_time,
    report,
    report_speedup,
    timed,
)

_STEPS = 30


def _aim(controller: Any, step: int) -> None:
    controller.rotation_euler = (math.radians(10 + step / 3), 0, step / 50)


def _by_chords(controller: Any) -> Any:
    matrix = controller.matrix_world
    depsgraph = context.evaluated_depsgraph_get()
    return baselines.chords(depsgraph, matrix.translation, matrix.col[1].xyz * 10, -20)


def _drag(controller: Any) -> tuple[float, float, float]:
    """Median seconds a step: in our handler, in the whole update, and for the baseline."""
    guide = api.add_teleport_arc(controller)
    guide.data.bevel_depth = 0  # Or the baseline would hit the tube.
    whole = []
    theirs = []
    same = 0
    with handler_times() as spent:
        for step in range(_STEPS):
            _aim(controller, step)
            whole.append(timed(context.view_layer.update)[0])
            # In turns, so that drift in the machine's speed falls on both sides alike.
            seconds, hit = timed(lambda: _by_chords(controller))
            theirs.append(seconds)
            end = guide.data.splines[0].bezier_points[1].co
            same += hit is not None and (hit - end).length < 0.03
    agree(len(spent) == _STEPS, "the number of updates")
    agree(same >= _STEPS - 1, "the landings")  # A chord may clip an edge that the arc clears.
    return statistics.median(spent), statistics.median(whole), statistics.median(theirs)


def crowd() -> None:
    levels.crates(10_000)
    controller = stage.add("Hand", None, (0, 0, 1.5))
    _aim(controller, 0)
    context.view_layer.update()
    theirs, hit = median_time(lambda: _by_chords(controller), 5)
    runtime = inner("guides.base.session").runtime()
    ours, arc = median_time(lambda: api.trace_arc(controller), 5, lambda _: runtime.forget())
    agree((arc.end - hit).length < 0.03, "the landing")
    report_speedup("First arc among 10,000 objects", ours, theirs, 1)
    ours, whole, theirs = _drag(controller)
    report_speedup("Drag among 10,000 objects", ours, theirs, 30)
    report("The same step from a script, with Blender's updates", whole, None, "", None)


def terrain() -> None:
    levels.terrain(200, 709)
    controller = stage.add("Hand", None, (0, 0, 1.5))
    work = inner("scene.counters").work
    _aim(controller, 0)
    context.view_layer.update()
    theirs, _ = timed(lambda: _by_chords(controller))
    ours, _ = timed(lambda: api.trace_arc(controller))
    # We need the tree that Blender has just built for the baseline, so its time counts for us too.
    report_speedup("First arc over 1M triangles", ours + theirs, theirs, None)
    work.clear()
    ours, _, theirs = _drag(controller)
    outcome = f"{work['trees built']} trees built, target none and 16.7 ms"
    report(
        "Drag over 1M triangles", ours, theirs, outcome, ours < 1 / 60 and not work["trees built"]
    )


def dungeon_arc() -> None:
    if levels.load("levels/dungeon.obj"):
        controller = stage.add(
            "Hand", None, (Vector(levels.DUNGEON_FLOOR) + Vector((0, 0, 1.5)))[:]
        )
        ours, _, theirs = _drag(controller)
        report_speedup("Drag in dungeon.obj", ours, theirs, None)


GAMES: dict[str, dict[str, Any]] = {
    "a radius": {"radius": 0.05},
    **{
        name: {"preset": name}
        for name in (
            "UNITY_XRI",
            "STEAMVR",
            "GODOT_XR_TOOLS",
            "UNREAL_VR",
            "BLENDER_VR",
            "AFRAME_BLINK",
        )
    },
}


def _drag_games(place: str, controller: Any) -> None:
    for title, settings in GAMES.items():
        guide = api.add_teleport_arc(controller, **settings)
        with handler_times() as spent:
            for step in range(_STEPS):
                _aim(controller, step * 7 % 60 - 70)
                context.view_layer.update()
        agree(len(spent) == _STEPS and not guide.shadow_reach.problem, "the number of updates")
        ours = statistics.median(spent)
        report(
            f"Drag {place} with {title}, beside a 60 Hz frame",
            ours,
            1 / 60,
            f"{duration(max(spent))} at worst",
            ours < 1 / 60,
        )
        bpy.data.objects.remove(guide)


def games_in_crowd() -> None:
    levels.crates(10_000)
    _drag_games("among 10,000 objects", stage.add("Hand", None, (0, 0, 1.5)))


def games_in_dungeon() -> None:
    if levels.load("levels/dungeon.obj"):
        x, y, z = levels.DUNGEON_FLOOR
        _drag_games("in dungeon.obj", stage.add("Hand", None, (x, y, z + 1.5)))


def _nudge(obj: Any) -> Callable[[], None]:
    def edit() -> None:
        obj.location.z += 0.001
        context.view_layer.update()

    return edit


def unrelated_edit() -> None:
    crates = levels.crates(1000)
    sun = stage.add_sun((0.7, 0.4, -0.6))
    edit = _nudge(max(crates, key=lambda crate: crate.location.length))
    controllers = [stage.add("Hand", None, (0, 0, 1.5)) for _ in range(25)]
    theirs, _ = median_time(edit, 300)
    for number, controller in enumerate(controllers):
        controller.rotation_euler.z = number / 4
        api.add_teleport_arc(controller)
        api.add_shadow_bounds(min(crates[number::25], key=lambda c: c.location.length), sun)
    work = inner("scene.counters").work
    work.clear()
    with handler_times() as spent:
        ours, _ = median_time(edit, 300)
    count = work["arcs traced"] + work["shadows measured"]
    outcome = f"{count} recomputed; {duration(statistics.median(spent))} in our handler"
    report("Unrelated move, 50 live guides, 1,000 objects", ours, theirs, outcome, count == 0)


def no_guides() -> None:
    figure.walker(100)
    scene = context.scene
    for count in (1, 200):
        edits = {
            "Edit": _nudge(levels.crates(count)[0]),
            "Playback": lambda: scene.frame_set(scene.frame_current % 100 + 1),
        }
        for title, edit in edits.items():
            # In turns, so that drift in the machine's speed falls on both sides alike.
            times: dict[Any, list[float]] = {addon_utils.enable: [], addon_utils.disable: []}
            for switch in [addon_utils.disable, addon_utils.enable] * 20:
                switch(MODULE)
                times[switch].append(median_time(edit, 60)[0])
            ours, theirs = map(statistics.median, times.values())
            work = f"{title} with no guides, {len(scene.objects)} objects"
            report(work, ours, theirs, f"{ours / theirs - 1:+.1%}, target 5%", ours < 1.05 * theirs)
