"""Whether a map's answer belongs to the level, wherever that lies on the grid.

`SHADOW_REACH_SEED` is the first seed. Those under 1,000 were used to tune the search.
"""

import os
from itertools import permutations
from typing import Any

import numpy as np
from mathutils.kdtree import KDTree

from samples import small_leaks, stage

from . import levels
from .harness import api, report, timed

_FIRST_SEED = int(os.environ.get("SHADOW_REACH_SEED", 1000))
_SMALL_PLACEMENTS = 50
_LEVEL_PLACEMENTS = 6
_SAME_PLACE = 1.0  # Meters between two placements' tiles on one bit of floor.
_MOST_AREA = 5.0  # Square meters.
_PLAYERS: dict[str, dict[str, Any]] = {"no settings": {}, "Godot": {"preset": "GODOT_XR_TOOLS"}}


def small_cases() -> None:
    seeds = range(_FIRST_SEED, _FIRST_SEED + _SMALL_PLACEMENTS)
    for case in small_leaks.CASES:
        seconds, missed = timed(lambda: sum(not small_leaks.is_found(api, case, n) for n in seeds))  # noqa: B023
        most = 1 if case is small_leaks.window else 0
        outcome = f"{missed} false passes of {len(seeds)}, target {most}"
        report(case.__name__, seconds / len(seeds), None, outcome, missed <= most)


def small_levels_placed() -> None:
    for name in ("hall.glb", "garage.blend", "torch_dungeon.blend", "platformer.blend"):
        _placed(name)


def dungeon_placed() -> None:
    _placed("dungeon.obj")


def zdm2_placed() -> None:
    _placed("zdm2.glb")


def town_placed() -> None:
    _placed("town/town_model.gltf")


def _placed(name: str) -> None:
    for title, settings in _PLAYERS.items():
        seeds = range(_FIRST_SEED, _FIRST_SEED + _LEVEL_PLACEMENTS)
        seconds, maps = timed(lambda: [_reached(name, settings, seed) for seed in seeds])  # noqa: B023
        worst = max(_area_only_in(one[0], other[0]) for one, other in permutations(maps, 2))
        counts = sorted(count for _, count in maps)
        outcome = (
            f"{worst:g} m² differ, target {_MOST_AREA:g}; {counts[0]} to {counts[-1]} findings"
        )
        report(f"{name}, {title}", seconds / len(seeds), None, outcome, worst <= _MOST_AREA)


def _reached(name: str, settings: dict[str, Any], seed: int) -> tuple[Any, int]:
    """Return the tiles in reach, placed back where the file has them, and the findings' count."""
    stage.new_file()
    start, more = levels.with_start(name)
    matrix = small_leaks.placement(seed)
    small_leaks.move_all(matrix)
    reach = api.map_reach(start, **settings, **more)
    back = np.array(matrix.inverted())
    points = reach._map.points[reach._map.hops >= 0]
    return points @ back[:3, :3].T + back[:3, 3], len(reach.findings)


def _area_only_in(points: Any, others: Any) -> float:
    tree = KDTree(len(others))
    for number, point in enumerate(others.tolist()):
        tree.insert(point, number)
    tree.balance()
    return 0.25 * sum(not tree.find_range(point, _SAME_PLACE) for point in points.tolist())
