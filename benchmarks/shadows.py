"""Shadow bounds, baking and contacts."""

import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from mathutils.geometry import box_fit_2d

from samples import figure, stage
from tools.extension import inner

from . import baselines, levels
from .harness import (
    agree,
    api,
    context,
    extra_megabytes,
    median_time,
    report,
    report_speedup,
    timed,
)

_LIGHT = (0.7, 0.4, -0.6)


def dense_mesh() -> None:
    blob = levels.blob()
    sun = stage.add_sun(_LIGHT)
    polygon = inner("core.geometry.polygon")

    def refresh(**settings: str) -> tuple[float, Any]:
        """Each refresh follows a frame change, whose own cost is counted for neither side."""
        guide = api.add_shadow_bounds(blob, sun, land_on="PLANE", live=False, **settings)
        seconds, _ = median_time(lambda: api.refresh(guide), 15, context.scene.frame_set)
        return seconds, guide.shadow_reach.shadow

    for title, height, target in (("Box, 1M vertices", 2, 100), ("The same, half sunk", 0, 20)):
        blob.location.z = height
        ours, stored = refresh()
        loop = partial(baselines.shadow_points, blob, sun, cut=not height)
        theirs, size = median_time(lambda loop=loop: baselines.extent(loop()), 3)  # type: ignore[misc]
        agree(np.allclose(stored.size[:2], size, atol=1e-4), "the box")
        report_speedup(title, ours, theirs, target)

    blob.location.z = 2
    hull_time, hull = refresh(shape="HULL")
    box_time, box = refresh(fit="TIGHTEST")
    theirs, outline = median_time(lambda: baselines.hull(baselines.shadow_points(blob, sun)), 3)
    squared = np.array(outline) @ polygon.rotation(-box_fit_2d(outline))
    agree(abs(hull.area - polygon.area(np.array(outline))) < 1e-3, "the hull")
    agree(abs(box.area - np.ptp(squared, axis=0).prod()) < 1e-3, "the tightest box")
    report_speedup("`HULL`, 1M vertices", hull_time, theirs, 10)
    report_speedup("`TIGHTEST`, 1M vertices", box_time, theirs, 10)


def instances() -> None:
    balls = levels.scatter(100_000)
    sun = stage.add_sun((0, 0, -1))
    context.view_layer.update()
    memory = extra_megabytes(lambda: api.measure_shadow(balls, sun))
    guide = api.add_shadow_bounds(balls, sun, live=False)
    pairs = [
        (timed(lambda: api.refresh(guide))[0], timed(baselines.instance_matrices)[0])
        for _ in range(9)
    ]
    ours, theirs = np.median(pairs, axis=0)
    centers = np.array([vertex.co for vertex in balls.data.vertices])
    around = np.array(guide.scale[:2]) - np.ptp(centers[:, :2], axis=0)
    agree(bool(((around > 1.9) & (around < 2.001)).all()), "the box around balls 2 wide")
    outcome = f"{ours / theirs:.2f}x its time and {memory:.0f} MB, target 3x and 300 MB"
    report("Box, 100,000 instances", ours, theirs, outcome, ours <= 3 * theirs and memory < 300)


def growth() -> None:
    walker = figure.walker(1000)
    sun = stage.add_sun(_LIGHT)
    guide = api.add_shadow_bounds(walker, sun, fit="TIGHTEST")

    def add_cars(count: int) -> list[Any]:
        return [
            stage.block("Car", (n * 60 / count, 1, 0), (n * 60 / count + 1, 3, 1), (1, 0, 0))
            for n in range(count)
        ]

    def compare(title: str, usual: tuple[float, int], large: tuple[float, int]) -> None:
        time = large[0] / usual[0]
        memory = large[1] / usual[1]
        outcome = f"{time:.1f}x the time, {memory:.1f}x the memory"
        report(title, large[0], usual[0], outcome, max(time, memory) <= 11)

    bakes = [_cost(partial(api.bake, guide, 1, last)) for last in (100, 1000)]
    compare("Bake 1,000 frames, beside 100", *bakes)
    cars = add_cars(20)
    usual, long = (_cost(partial(api.find_contacts, guide, cars, 1, n, True)) for n in (100, 1000))
    compare("Exact contacts on 1,000 frames, beside 100", usual, long)
    crowded = _cost(partial(api.find_contacts, guide, cars + add_cars(180), 1, 100, True))
    compare("Exact contacts with 200 obstacles, beside 20", usual, crowded)


def _cost(work: Callable[[], Any]) -> tuple[float, int]:
    """Seconds, and the peak of Python's and numpy's allocations in a run of its own."""
    seconds, _ = median_time(work, 3)
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return seconds, peak
