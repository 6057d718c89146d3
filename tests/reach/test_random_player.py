"""A player who aims at random with single arcs must find nothing that the map missed."""

import math

import bpy
import pytest

from maps import replay, start
from samples import random_player
from scenes import api, select

GAMES = [
    {},
    {"radius": 0.1, "max_rise": 1.5},
    {"preset": "GODOT_XR_TOOLS"},
    {"preset": "UNREAL_VR"},
    {"preset": "AFRAME_BLINK"},
    {"preset": "BLENDER_VR"},
    {"preset": "UNITY_XRI", "max_slope": math.radians(30)},
    {"preset": "STEAMVR", "max_slope": math.radians(30)},
    {"walk": True, "speed": 5},
]


def missed(reach, seed, **settings):
    landings = random_player.landings(api, (0, 0, 0), 500, seed, **settings)
    assert len(landings) > 60
    for landing in landings[::20] if "walk" not in settings else ():
        replay(reach.route_to(landing), **settings)
    return [landing[:] for landing in landings if reach.hops_to(landing) is None]


@pytest.mark.core
@pytest.mark.parametrize("seed", range(len(GAMES)))
def test_on_random_levels(seed):
    random_player.random_level(seed)
    reach = api.map_reach(start(0, 0), **GAMES[seed])
    assert missed(reach, seed, **GAMES[seed]) == []


@pytest.mark.slow
def test_after_seal_leaks():
    random_player.random_level(11)
    select(guide := api.add_reach_map(origin := start(0, 0)))
    stored = guide.shadow_reach.reach
    before = stored.reachable_area
    bpy.ops.shadow_reach.add_play_area()
    api.seal_leaks(guide)
    reach = api.map_reach(origin, blockers=stored.blockers)
    assert reach.reachable_area < 0.7 * before
    assert missed(reach, 0, blockers=stored.blockers) == []
