"""Reach maps, beside a fan of arcs from every reached tile."""

import time
from functools import partial
from typing import Any

import numpy as np
from mathutils import Vector

from samples import stage
from tools.extension import inner

from . import baselines, levels
from .arcs import GAMES
from .harness import agree, api, context, megabytes, report, report_speedup, timed

_SAMPLED_TILES = 40


def dungeon() -> None:
    if levels.load("levels/dungeon.obj"):
        _compare("dungeon.obj", levels.DUNGEON_FLOOR)


def dungeon_games() -> None:
    _games("dungeon.obj", levels.DUNGEON_FLOOR)


def zdm2_games() -> None:
    _games("zdm2.glb", levels.ZDM2_FLOOR)


def _games(name: str, point: stage.Triple) -> None:
    if not levels.load(f"levels/{name}"):
        return
    start = stage.add("Start", None, point)
    plain, _ = timed(lambda: api.map_reach(start))
    for title, settings in GAMES.items():
        ours, _ = timed(partial(api.map_reach, start, **settings))
        outcome = f"{ours / plain:.1f}x the time, target 5x"
        report(f"{name} with {title}, beside a plain map", ours, plain, outcome, ours <= 5 * plain)


def outdoors() -> None:
    levels.outdoors(64)
    _compare("64 m outdoors", (0, 0, 0))


def large_outdoors() -> None:
    levels.outdoors(202)
    _compare("202 m outdoors", (0, 0, 0))


def _compare(title: str, point: stage.Triple) -> None:
    start = stage.add("Start", None, point)
    module = inner("guides.reach.compute")
    context.view_layer.update()
    moments = [time.perf_counter()]
    job = module.survey(*module.ReachSetup.from_arguments(start, {}))
    survey = inner("core.jobs").run(job, lambda _: moments.append(time.perf_counter()))
    whole = time.perf_counter() - moments[0]
    peak = megabytes("VmHWM")

    reach = survey.reach
    reached = np.flatnonzero(reach.hops >= 0)
    sample = np.random.default_rng(0).choice(reached, _SAMPLED_TILES)
    seconds, landings = timed(lambda: [_fan_from(reach, tile) for tile in sample])
    theirs = seconds / len(sample) * len(reached)
    _check(survey, landings)
    report_speedup(f"A map of {title}, {len(reach.hops):,} tiles", whole, theirs, None)
    pause = float(np.diff(moments).max())
    report("Its longest time without a yield", pause, None, "target 0.5 s", pause <= 0.5)
    report(
        "Its peak memory, Blender included", whole, None, f"{peak:.0f} MB, target 1 GB", peak < 1024
    )


def _fan_from(reach: Any, tile: int) -> list[Any]:
    hand = Vector(reach.points[tile]) + Vector((0, 0, 1.5))
    lowest = reach.points[:, 2].min() - 1
    depsgraph = context.evaluated_depsgraph_get()
    floor = float(lowest)
    return [baselines.chords(depsgraph, hand, velocity, floor) for velocity in baselines.fan()]


def _check(survey: Any, landings: list[list[Any]]) -> None:
    """Where the fan comes down on a tile, we must have reached that tile too."""
    reach = survey.reach
    found = []
    for hit in [hit for fan in landings for hit in fan[::7] if hit is not None]:
        tile = reach.tile_at(np.array(hit), survey.world.rules)
        if tile is not None and np.linalg.norm(reach.points[tile] - hit) < 0.2:
            found.append(reach.hops[tile] >= 0)
    agree(len(found) > 100 and all(found), "what is in reach")
