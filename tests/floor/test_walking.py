"""A player who walks, and who stretches a hand. The answers follow from each scene's measures."""

import numpy as np
import pytest

from maps import replay, start
from scenes import api, box, collection, link, load, mesh, quad, slab

pytestmark = pytest.mark.core

NO_HOPS = {"speed": 0.01, "max_time": 0.01}  # Arcs that get nowhere.


def walks_to(point, **settings):
    return api.map_reach(start(), walk=True, **NO_HOPS | settings).hops_to(point) == 0


def stairs(count, tread, rise, x=3, half=1):
    return [
        box((x + n * tread, -half, 0), (x + count * tread, half, (n + 1) * rise))
        for n in range(count)
    ]


@pytest.mark.parametrize("tile_size", [0.3, 0.5, 1])
@pytest.mark.parametrize(("tread", "rise"), [(0.3, 0.17), (0.2, 0.2), (0.15, 0.14)])
def test_stairs_that_are_not_allowed_lead_to_a_floor_that_no_arc_gets_to(tread, rise, tile_size):
    count = round(9 / rise)
    top, end = count * rise, 3 + count * tread
    stairs(count, tread, rise)
    floors = collection("Floors", slab(-2, 3, -2, 2), slab(end, end + 3, -2, 2, top))
    settings, there = {"allowed": floors, "footing": 0.2, "tile_size": tile_size}, (end + 2, 0, top)
    assert api.map_reach(start(), **settings).hops_to(there) is None
    reach = api.map_reach(start(), walk=True, **settings)
    assert (reach.hops_to(there), reach.can_return(there), reach.route_to(there)) == (0, True, [])
    assert {finding.kind for finding in reach.findings} == {"FALL"}  # Nothing has a railing.


@pytest.mark.parametrize(("height", "climbed"), [(0.3, True), (0.33, False)])
def test_a_step_is_climbed_up_to_its_limit(height, climbed):
    slab(-2, 8, -2, 2), box((3, -2, 0), (8, 2, height))
    assert walks_to((6, 0, height)) == climbed


@pytest.mark.parametrize(("degrees", "climbed"), [(29, True), (44, True), (48, False), (60, False)])
@pytest.mark.parametrize("step", [0, 0.3])
def test_a_slope_is_climbed_up_to_its_limit(degrees, climbed, step):
    run = 2 / np.tan(np.radians(degrees))
    slab(-2, 3, -2, 2), slab(3 + run, 6 + run, -2, 2, 2)
    quad([(3, -2, 0), (3 + run, -2, 2), (3 + run, 2, 2), (3, 2, 0)])
    assert walks_to((5 + run, 0, 2), step_height=step) == climbed
    assert walks_to((5 + run, 0, 2), step_height=step, walk_slope=0) == (degrees < 30)


@pytest.mark.parametrize("shift", [0, 0.07, 0.19, 0.33])
@pytest.mark.parametrize("turn", [0, 0.5])
@pytest.mark.parametrize(("width", "passes"), [(0.66, True), (0.46, False), (0, False)])
@pytest.mark.parametrize("thickness", [0, 0.9])
def test_a_door_lets_a_body_through_wherever_it_stands(width, passes, shift, turn, thickness):
    slab(-2, 8, -3, 3)
    for side in (1, -1):
        low, high = sorted((side * width / 2, side * 6))
        half = box((0, low, 0), (thickness, high, 3))
        half.location, half.rotation_euler.z = (3 + shift, shift, 0), turn
    assert walks_to((7, 0, 0)) == passes


@pytest.mark.parametrize(
    "settings", [{"player_radius": 0}, {"tile_size": 2}, {"preset": "AFRAME_BLINK"}]
)
@pytest.mark.parametrize("top", [0.4, 3])
def test_nobody_walks_through_a_wall_of_one_face(settings, top):
    slab(-2, 8, -2, 2), quad([(3.03, -3, 0), (3.03, 3, 0), (3.03, 3, top), (3.03, -3, top)])
    assert (walks_to((-1, 1, 0), **settings), walks_to((6, 0, 0), **settings)) == (True, False)


@pytest.mark.parametrize(("begins", "falls"), [(3, True), (5, False)])
def test_players_walk_off_ledges_but_not_over_chasms_or_back_up(begins, falls):
    slab(-2, 3, -2, 2), slab(begins, 9, -2, 2, -4)
    reach = api.map_reach(start(), walk=True, **NO_HOPS)
    assert (reach.hops_to((8, 0, -4)) == 0, reach.can_return((8, 0, -4))) == (falls, False)
    found = [(each.kind, each.area, each.hops) for each in reach.findings if each.kind != "FALL"]
    assert found == [("TRAP", 24, 0)] * falls


def test_a_railing_or_a_grating_stops_a_fall():
    slab(-2, 3, -2, 2), slab(3.15, 4, -2, 2), slab(-2, 9, -2, 2, -4), box((4, -2, 0), (4.02, 2, 1))
    assert not walks_to((8, 0, -4))


def test_a_route_draws_its_walks_and_its_hops_replay():
    slab(-2, 30, -1, 1), slab(36, 60, -1, 1)
    reach = api.map_reach(origin := start(), walk=True)
    assert [reach.hops_to((x, 0, 0)) for x in (29, 59)] == [0, 1]
    replay(route := reach.route_to((59, 0, 0)))
    curve = api.add_route(api.add_reach_map(origin, walk=True), (59, 0, 0)).data
    ends = [[point.co for point in s.bezier_points] for s in curve.splines if not s.use_cyclic_u]
    walked = sum((b - a).length for a, b in ends if abs(a.z - b.z) < 0.01)
    assert walked + (route[0].end - route[0].start).xy.length == pytest.approx(58.8, abs=2)


def test_the_dungeon_on_foot_is_near_what_recast_finds():
    """Recast connects 1,594 m², counting only where the body's center can be."""
    load("levels/dungeon.obj")
    reach = api.map_reach(link("Start", location=(16.83, 0.97, 10)), back_faces="BLOCK", **NO_HOPS)
    assert 1594 < reach._map.area(reach._map.on_foot) < 1594 * 1.15


@pytest.mark.parametrize(("reach", "leaks"), [(0, False), (0.7, True)])
def test_a_raised_hand_gets_over_a_wall(reach, leaks):
    """At 6.5 m/s an arc rises 2.15 m."""
    slab(-3, 8, -2, 2), box((3, -3, 0), (3.1, 3, 3.7))
    found = api.map_reach(start(), speed=6.5, footing=0.2, hand_reach=reach)
    assert (found.hops_to((4.2, 0, 0)) is not None) == leaks
    for hop in found.route_to((4.2, 0, 0)):
        replay([hop], speed=6.5, footing=0.2)


def test_a_hand_does_not_reach_through_a_wall_or_a_roof():
    slab(-3, 8, -3, 3)
    corners = [(x, y, z) for z in (0, 2) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    mesh("Cell", corners, [(0, 4, 5, 1), (1, 5, 6, 2), (2, 6, 7, 3), (3, 7, 4, 0), (7, 6, 5, 4)])
    assert api.map_reach(start(), hand_reach=1.5).reachable_area == 4
