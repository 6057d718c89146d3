"""What a designer waits for after an edit or a decision, beside the first map of zdm2.glb."""

import json
import struct
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from samples import stage

from . import levels
from .harness import agree, api, report, timed

_MOST_TRIANGLES = 36_000


def daily_loop() -> None:
    start, _ = levels.with_start("zdm2.glb")
    crate = stage.block("Crate", (-0.5, -0.5, 0), (0.5, 0.5, 1), (1, 1, 1))
    crate.location = np.add(levels.ZDM2_FLOOR, (2, 0, 0))
    first, guide = timed(lambda: api.add_reach_map(start))

    def beside_first(title: str, work: Callable[[], Any], most: float) -> None:
        seconds, _ = timed(work)
        outcome = f"{seconds / first:.2f}x, target {most}x"
        report(title, seconds, first, outcome, seconds <= most * first)

    beside_first("Add Play Area", lambda: api.add_play_area(guide), 0.3)
    crate.location.y += 1.3
    beside_first("A refresh after moving a crate", lambda: api.refresh(guide), 0.6)
    fresh = api.map_reach(start).reachable_area
    agree(api.read_map(guide).reachable_area >= fresh - 5, "the floor in reach")
    beside_first("Accept", lambda: api.accept(guide, on=crate), 0.3)
    beside_first("A mark", lambda: api.mark(crate, "MUST_REACH"), 0.3)
    beside_first("Accept All", lambda: api.accept(guide), 0.3)


def seal_weight() -> None:
    start, _ = levels.with_start("zdm2.glb")
    guide = api.add_reach_map(start)
    api.add_play_area(guide)
    seconds, seals = timed(lambda: api.seal_leaks(guide))
    with tempfile.TemporaryDirectory() as folder:
        api.export_guides(seals, path := Path(folder, "seals.glb"), "GODOT")
        count = _triangles_in(path.read_bytes())
    outcome = f"{count:,} triangles in Godot, target {_MOST_TRIANGLES:,}"
    report("Sealing zdm2.glb", seconds, None, outcome, count <= _MOST_TRIANGLES)


def _triangles_in(glb: bytes) -> int:
    (length,) = struct.unpack_from("<I", glb, 12)
    file = json.loads(glb[20 : 20 + length])
    parts = [part for mesh in file["meshes"] for part in mesh["primitives"]]
    return sum(file["accessors"][part["indices"]]["count"] // 3 for part in parts)


def many_marks() -> None:
    runs = []
    for count in (10, 100):
        stage.new_file()
        levels.plain(30)
        api.add_reach_map(stage.add("Start", None, (0, 0, 0)))
        props = [stage.add("Prop", None, (n % 10 - 5, n // 10 - 5, 1)) for n in range(count)]
        runs.append(timed(lambda: [api.mark(prop, "MUST_REACH") for prop in props])[0])  # noqa: B023
    few, many = runs
    report("100 marks beside 10", many, few, f"{many / few:.1f}x, target 10x", many <= 10 * few)
