"""How many of a random player's valid landings a map calls out of reach.

`SHADOW_REACH_AIMS` sets the aims for each map, and is 10,000 by default.
"""

import math
import os
from typing import Any

import bpy

from samples import random_player, stage

from . import levels
from .arcs import GAMES
from .harness import api, context, report, timed

_AIMS = int(os.environ.get("SHADOW_REACH_AIMS", 10_000))
_ONE_IN = 1500
_PLAYERS = {"no settings": {}, "walking": {"walk": True}, **GAMES}


def random_levels() -> None:
    for number, (title, settings) in enumerate(_PLAYERS.items()):
        stage.new_file()
        random_player.random_level(number)
        _before_and_after_seals(f"Random level {number}, {title}", (0, 0, 0), settings)


def hall_strays() -> None:
    _every_game("hall.glb", levels.HALL_FLOOR)


def dungeon_strays() -> None:
    _every_game("dungeon.obj", levels.DUNGEON_FLOOR)


def zdm2_strays() -> None:
    _every_game("zdm2.glb", levels.ZDM2_FLOOR)


def town_strays() -> None:
    _every_game("town/town_model.gltf", levels.TOWN_ROAD)


def _every_game(name: str, point: stage.Triple) -> None:
    for title, settings in _PLAYERS.items():
        stage.new_file()
        if not levels.load(f"levels/{name}"):
            return
        _before_and_after_seals(f"{name}, {title}", point, settings)


def _before_and_after_seals(title: str, point: stage.Triple, settings: dict[str, Any]) -> None:
    start = stage.add("Start", None, point)
    if "town" in title:  # It is 2 km wide.
        region = stage.add("Region", None, point)
        region.scale = (40, 40, 40)
        settings = settings | {"region": region}
    _play(title, start, settings)
    guide = context.view_layer.objects.active = api.add_reach_map(start, **settings)
    guide.select_set(True)
    operators: Any = bpy.ops
    operators.shadow_reach.add_play_area()
    try:
        api.seal_leaks(guide)
    except api.ShadowReachError as error:
        report(f"{title}, sealed", 0, None, str(error), met=False)
        return
    _play(f"{title}, sealed", start, settings | {"blockers": guide.shadow_reach.reach.blockers})


def _play(title: str, start: Any, settings: dict[str, Any]) -> None:
    seconds, reach = timed(lambda: api.map_reach(start, **settings))
    region = settings.get("region")
    rules = {name: value for name, value in settings.items() if name != "region"}
    farthest = region.scale.x if region else math.inf
    landings = random_player.landings(api, start.location[:], _AIMS, 0, farthest, **rules)
    missed = sum(reach.hops_to(landing) is None for landing in landings)
    outcome = (
        f"{missed} of {len(landings):,} missed, {len(reach.doubts)} doubts; target 1 in {_ONE_IN:,}"
    )
    report(title, seconds, None, outcome, missed * _ONE_IN <= len(landings))
