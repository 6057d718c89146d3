"""Ctrl+C at any moment of a job leaves the file as it was, or as if the job had finished."""

import signal
import sys

import bpy
import numpy as np
import pytest

from scenes import (
    animate,
    api,
    cube,
    fcurves,
    hand,
    inner,
    link,
    reopen,
    slab,
    snapshot,
    sun,
)
from tools.extension import MODULE

pytestmark = pytest.mark.slow

MOMENTS = 8  # In the whole job, and as many again in the step that writes.


def state():
    """The file, down to keys, vertices and what guides store."""

    def stored(group):
        values = {
            each.identifier: getattr(group, each.identifier) for each in group.bl_rna.properties
        }
        return {
            name: value for name, value in values.items() if isinstance(value, int | float | str)
        }

    found = {}
    for obj in bpy.data.objects:
        keys = {
            (curve.data_path, curve.array_index): [
                (key.co[:], key.type) for key in curve.keyframe_points
            ]
            for curve in fcurves(obj)
        }
        found[obj.name] = [keys, obj.type == "MESH" and len(obj.data.vertices)]
        if obj.is_property_set("shadow_reach"):
            data = obj.shadow_reach
            found[obj.name] += map(stored, (data, data.shadow, data.arc, data.reach))
    marks = len(bpy.context.scene.shadow_reach.marks)
    return snapshot(), found, marks, inner("guides.base.session").runtime().pauses


def build():
    yard, _ = slab(-2, 2, -2, 2, name="Yard"), slab(3, 5, -2, 2, name="Street")
    animate(caster := cube(location=(0, 9, 0)), "location", {1: 0, 3: 2}, 0)
    bpy.context.scene.frame_end = 3
    bpy.context.scene.frame_set(2)
    api.bake(api.add_shadow_bounds(caster, sun(), land_on="PLANE"), 1, 2)
    api.bake(api.add_teleport_arc(hand(-40)), 1, 2)
    api.mark(yard, "PLAY_AREA")
    api.add_route(api.add_reach_map(link("Start"), tile_size=1, hand_reach=0), (4, 0, 0))


def ob(name):
    return bpy.data.objects[name]


JOBS = {
    "bake": lambda _: api.bake(ob("Cube Shadow")),
    "bake an arc": lambda _: api.bake(ob("Hand Arc")),
    "shadow": lambda _: api.add_shadow_bounds(ob("Cube")),
    "arc": lambda _: api.add_teleport_arc(ob("Hand")),
    "sweep": lambda _: api.add_swept_bounds(ob("Cube Shadow")),
    "proxy": lambda _: api.add_shadow_proxy(ob("Cube")),
    "map": lambda _: api.add_reach_map(ob("Start"), tile_size=1, hand_reach=0),
    "refresh": lambda _: api.refresh(ob("Start Reach")),
    "mark": lambda _: api.mark(ob("Street"), "MUST_REACH"),
    "seal": lambda _: api.seal_leaks(ob("Start Reach")),
    "teleport area": lambda _: api.add_teleport_area(ob("Start Reach")),
    "export": lambda folder: api.export_guides(
        ob("Cube Shadow"), folder / "a.glb", with_casters=True
    ),
}


class Interrupter:
    """Counts the calls of our functions. At one it signals, or raises as a debugger would."""

    def __init__(self, moment=None, by_signal=False):
        self.moment, self.by_signal = moment, by_signal
        self.count, self.writing = 0, []

    def __call__(self, frame, event, _):
        name = frame.f_globals.get("__name__", "")
        if event != "call" or not name.startswith(MODULE):
            return
        # Blender swallows what is raised in a callback, so only a signal can be held back there.
        if not self.by_signal and self.is_in_callback(frame):
            return
        # Python swallows either in a generator that it is closing.
        if frame.f_code.co_name == "<genexpr>":
            return
        # The guard itself cannot be guarded from what is not a signal.
        if not self.by_signal and (
            name.endswith("interrupts") or frame.f_code.co_name == "__exit__"
        ):
            return
        self.count += 1
        if self.moment is None and any(
            "interrupts" in module and MODULE in module for module, _ in self.callers(frame)
        ):
            self.writing.append(self.count)
        if self.count == self.moment:
            sys.setprofile(None)
            if not self.by_signal:
                raise KeyboardInterrupt
            signal.raise_signal(signal.SIGINT)

    @staticmethod
    def callers(frame):
        while frame:
            yield frame.f_globals.get("__name__", ""), frame.f_code.co_name
            frame = frame.f_back

    def is_in_callback(self, frame):
        return any(
            ".live." in module or "io_scene" in module or function.endswith(("changed", "share"))
            for module, function in self.callers(frame)
        )

    def watch(self, job, folder):
        before = signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.setprofile(self)
        try:
            job(folder)
        finally:
            sys.setprofile(None)
            signal.signal(signal.SIGINT, before)


def evenly(numbers):
    return [numbers[round(place)] for place in np.linspace(0, len(numbers) - 1, MOMENTS + 2)[1:-1]]


@pytest.mark.parametrize(
    "by_signal", [pytest.param(True, marks=pytest.mark.core), False], ids=["signal", "raised"]
)
@pytest.mark.parametrize("name", JOBS)
def test_it_stops_as_before_or_finished(name, by_signal, tmp_path):
    build()
    reopen(path := tmp_path / "level.blend")
    (folder := tmp_path / "out").mkdir()

    def start():
        bpy.ops.wm.open_mainfile(filepath=str(path))
        ob("Cube").location.y = 9  # This tags it, so that every run begins with the same update.
        return state()

    before = start()
    JOBS[name](folder)  # Fills the caches that last from run to run.
    start()
    (counter := Interrupter(by_signal=by_signal)).watch(JOBS[name], folder)
    finished = state()
    assert (finished != before) == (name != "export")
    for moment in (*evenly(range(1, counter.count)), *evenly(counter.writing)):
        start()
        interrupter, stopped = Interrupter(moment, by_signal), False
        try:
            interrupter.watch(JOBS[name], folder)
        except KeyboardInterrupt:
            stopped = True
        # A search may take a few calls fewer than it did before.
        assert stopped == (interrupter.count == moment)
        assert state() in (before, finished), moment
        assert [each.name for each in folder.iterdir()] == ["a.glb"] * (name == "export")
