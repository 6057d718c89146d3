"""How the time to map and audit a level grows with the level, and how it compares with 1.2.0."""

import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import Any

from samples import public_scenes, stage

from . import levels
from .harness import api, megabytes, report, timed

_RELEASE = "41b795e"
_TIME_THE_RELEASE = """
import os, sys, time, bpy
from shadow_reach import api
bpy.ops.wm.read_homefile(use_empty=True)
importer = bpy.ops.wm.obj_import if sys.argv[1].endswith(".obj") else bpy.ops.import_scene.gltf
importer(filepath=sys.argv[1])
start = bpy.data.objects.new("Start", None)
start.location = tuple(map(float, sys.argv[2:]))
bpy.context.scene.collection.objects.link(start)
began = time.perf_counter()
api.map_reach(start)
print(time.perf_counter() - began, flush=True)
os._exit(0)
"""


def dungeon_audit() -> None:
    _beside_release("dungeon.obj", levels.DUNGEON_FLOOR)


def zdm2_audit() -> None:
    _beside_release("zdm2.glb", levels.ZDM2_FLOOR)


def _beside_release(name: str, point: stage.Triple) -> None:
    """It needs a git checkout, for the release's source."""
    if not levels.load(f"levels/{name}"):
        return
    ours, tiles = _map(point)
    source = subprocess.check_output(["git", "archive", _RELEASE], cwd=stage.ROOT)
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=BytesIO(source)) as archive:
        archive.extractall(Path(folder, "shadow_reach"), filter="data")
        level = str(public_scenes.find(f"levels/{name}"))
        command = [sys.executable, "-c", _TIME_THE_RELEASE, level, *map(str, point)]
        theirs = float(subprocess.check_output(command, cwd=folder).split()[-1])
    title = f"{name}, {tiles:,} tiles, beside 1.2.0"
    report(title, ours, theirs, f"{ours / theirs:.1f}x the time, target 1.4x", ours <= 1.4 * theirs)


def platformer() -> None:
    """Release 1.2.0 takes about a minute and 4 GB, so it is not run."""
    start, _ = levels.with_start("platformer.blend")
    seconds, _ = timed(lambda: api.map_reach(start))
    peak = megabytes("VmHWM")
    met = seconds <= 10 and peak < 1024
    report("platformer.blend", seconds, None, f"{peak:.0f} MB; targets 10 s, 1 GB", met)


def rooms() -> None:
    if not levels.load("levels/dungeon.obj"):
        return
    dungeon, dungeon_tiles = _map(levels.DUNGEON_FLOOR)
    stage.new_file()
    levels.rooms(13)
    ours, tiles = _map((3, 3, 0))
    ratio = (ours / tiles) / (dungeon / dungeon_tiles)
    title = f"169 roofed rooms, {tiles:,} tiles, beside dungeon.obj's {dungeon_tiles:,}"
    report(title, ours, dungeon, f"{ratio:.2f}x the time a tile, target 2x", ratio <= 2)


def flat_quad() -> None:
    _growth("One flat quad", levels.plain, (158, 497), 13)


def straight_pointer() -> None:
    _growth("Huts, gravity 0", levels.huts, (40, 80), 8, gravity=0)


def fast_arcs() -> None:
    _growth("Huts, speed 50", levels.huts, (40, 80), 8, speed=50)


def islands() -> None:
    _growth("Islands", levels.islands, (18, 57), 13)


def _map(point: stage.Triple, **settings: object) -> tuple[float, int]:
    """The seconds for a map with its findings, and its number of tiles."""
    start = stage.add("Start", None, point)
    seconds, reach = timed(lambda: api.map_reach(start, **settings))
    return seconds, round((reach.reachable_area + reach.unreachable_area) / 0.5**2)


def _growth(
    title: str, build: Callable[[Any], None], sizes: tuple[int, int], most: int, **settings: object
) -> None:
    runs = []
    for size in sizes:
        stage.new_file()
        build(size)
        runs.append(_map((0.2, 0.2, 0), **settings))
    (small, few), (large, many), peak = *runs, megabytes("VmHWM")
    outcome = f"{large / small:.1f}x the time, {peak:.0f} MB; targets {most}x, 1 GB"
    met = large <= most * small and peak < 1024
    report(f"{title}, {many:,} tiles beside {few:,}", large, small, outcome, met)
