"""The box around a shadow on real surfaces, which needs only the shadow's extremes."""

from contextlib import suppress
from functools import partial
from itertools import count
from typing import Any

import bpy
import numpy as np

from samples import human, shapes, stage

from . import levels
from .harness import agree, api, context, extra_megabytes, median_time, report, timed

_LIGHT = (0.4, 0.7, -0.6)
_FRAMES = 32


def figure() -> None:
    """A skinned figure of 11,400 triangles walks on a floor, and then past a dense car."""
    levels.plain(100)
    rig = human.walker(_FRAMES, rings=20)
    sun = stage.add_sun(_LIGHT)
    _live_frames("on a floor", rig, sun, 5)
    car = levels.car(420)
    car.location = (2, 1.7, 0.65)
    _live_frames("with its shadow on a car of 351,000 triangles", rig, sun, 10)


def knight() -> None:
    if not levels.load("levels/town/town_model.gltf") or not levels.load("models/Knight.glb"):
        return
    body = bpy.data.objects["Knight_Body"]
    body.parent.location = levels.TOWN_ROAD  # type: ignore[union-attr]
    sun = stage.add_sun(_LIGHT)
    _live_frames("Knight.glb in the town", body, sun, None)
    if levels.load("models/kenney_racing/vehicle-truck-red.glb"):
        for part in (obj for obj in context.selected_objects if not obj.parent):
            part.location = np.add(levels.TOWN_ROAD, (1, 2, 0)).tolist()
        _live_frames("The same beside a truck", body, sun, None)


def _live_frames(title: str, caster: Any, sun: Any, most: float | None) -> None:
    """Time whole changes of frame, and judge some of the boxes by the exact shadow."""
    frames = count(1)
    times = {}
    for land_on in ("PLANE", "SCENE"):
        guide = api.add_shadow_bounds(caster, sun, land_on=land_on, thickness=0)
        times[land_on], _ = median_time(lambda: context.scene.frame_set(next(frames) % _FRAMES), 63)
        bpy.data.objects.remove(guide)
    ratio = times["SCENE"] / times["PLANE"]
    outcome = f"{ratio:.1f}x the time" + (f", target {most}x" if most else "")
    met = ratio <= most if most else None
    report(f"A live frame, {title}, beside `PLANE`", times["SCENE"], times["PLANE"], outcome, met)

    errors = []
    for frame in range(1, _FRAMES, 6):
        context.scene.frame_set(frame)
        quick, shadow = timed(lambda: api.measure_shadow(caster, sun, thickness=0))
        exact, cast = timed(lambda: api.cast_shadow(caster, sun))
        points = cast.triangles.reshape(-1, 3)
        ours = [shadow.center - shadow.size / 2, shadow.center + shadow.size / 2]
        errors.append(np.abs(np.subtract(ours, [points.min(axis=0), points.max(axis=0)])).max())
    outcome = f"off by {1000 * max(errors):.2g} mm, target 5 mm"
    report("Its box, beside the exact shadow", quick, exact, outcome, max(errors) <= 0.005)


def leaves() -> None:
    levels.plain(100)
    crown = shapes.leaves(4000)
    cube = stage.block("Cube", (-1, -1, 0), (1, 1, 2), (1, 1, 1))
    sun = stage.add_sun((1, 0, -1))
    plane, _ = timed(lambda: api.measure_shadow(crown, sun, land_on="PLANE"))
    for title, caster in (("The box of 4,000 leaves", crown), ("A cube in their shade", cube)):
        measure = partial(api.measure_shadow, caster, sun)
        memory = extra_megabytes(measure)
        seconds, _ = timed(measure)
        met = seconds <= 2 and memory <= 1024
        report(
            f"{title}, beside the leaves on `PLANE`",
            seconds,
            plane,
            f"{memory:.0f} MB, targets 2 s and 1 GB",
            met,
        )
    seconds, _ = timed(lambda: _exact_or_refusal(crown, sun))
    report("Their exact shadow, made or refused", seconds, None, "target 5 s", seconds <= 5)


def _exact_or_refusal(caster: Any, sun: Any) -> None:
    with suppress(api.ShadowReachError):
        api.cast_shadow(caster, sun)


def bumpy_ground() -> None:
    building = stage.block("Building", (-6, -6, -1), (6, 6, 14), (1, 1, 1))
    sun = stage.add_sun(_LIGHT)
    times = []
    for side in (123, 388):  # 30,000 and 300,000 triangles.
        ground = shapes.grid(side, 50, "Ground", lambda x, y: 0.2 * np.sin(2 * x) * np.sin(3 * y))
        context.view_layer.update()
        seconds, shadow = timed(lambda: api.measure_shadow(building, sun))
        agree(abs(shadow.size.y - (12 + 14 * 0.7 / 0.6)) < 0.5, "the box")
        times.append(seconds)
        bpy.data.objects.remove(ground)
    small, large = times
    outcome = f"{large / small:.1f}x the time, target 10x"
    title = "A building on ground of 300,000 triangles, beside 30,000"
    report(title, large, small, outcome, large <= 10 * small)
