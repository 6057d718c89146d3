"""Levels that leak in ways that tiles alone do not show, and levels that must not be said to."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Vector

from maps import replay
from samples import random_player
from scenes import (
    animate,
    api,
    box,
    collection,
    floor,
    hand,
    inner,
    link,
    mesh,
    quad,
    select,
    slab,
    update,
)

pytestmark = pytest.mark.core

AT_REST = {"hand_reach": 0}
WALK = {"walk": True, "speed": 1, "hand_reach": 0}  # Hops of half a meter, so feet do the work.


def start(x=0, y=0, z=0):
    return link("Start", location=(x, y, z))


def yard(half, height, thick=0.2, gap=0):
    """Walls around the origin. That at +X may have a gap."""
    far = half + thick
    return [
        box((-far, -far, 0), (-half, far, height)),
        box((-far, -far, 0), (far, -half, height)),
        box((-far, half, 0), (far, far, height)),
        box((half, -far, 0), (far, -gap / 2, height)),
        box((half, gap / 2, 0), (far, far, height)),
    ]


def volume(location, scale, expect=None, shape="CUBE"):
    made = link("Volume", location=location)
    made.empty_display_type, made.scale = shape, scale
    if expect:
        api.mark(made, expect)
    return made


def ramp(x0, z0, x1, z1, half=3, name="Ramp"):
    return quad([(x0, -half, z0), (x1, -half, z1), (x1, half, z1), (x0, half, z0)], name)


def kinds(reach):
    return {finding.kind for finding in reach.findings}


def verdict(guide):
    return inner("guides.audit.finding_list").stored_verdict(guide).ruling


def is_full_run(aims):
    """A full run is whole rounds of 5,000 aims, and at least three."""
    return aims % 5000 == 0 and aims >= 15_000


def status(controller, **settings):
    return api.trace_arc(controller, **settings).status


@pytest.mark.parametrize("preset", ["UNITY_XRI", "STEAMVR", "BLENDER_VR"])
def test_nobody_steps_through_a_wall_to_a_tile(preset):
    floor(half=8), yard(4, 3), box((-4.2, -4.2, 3), (4.2, 4.2, 3.2))
    volume((0, 0, 1), (4, 4, 1.2), "PLAY_AREA")
    api.mark(link("Outside", location=(6.5, 0, 0)), "MUST_REACH")
    reach = api.map_reach(start(), preset=preset, max_slope=math.radians(30))
    assert (kinds(reach), reach.marks[0].passed) == (set(), False)
    # Blender's chords overlap, so one can start inside the ceiling.
    assert [each[:31] for each in reach.doubts] == ["Blender can land players inside"] * (
        preset == "BLENDER_VR"
    )
    assert is_full_run(reach.aims_tested)


def test_a_ridge_is_a_way_out_and_is_sealed():
    floor(half=14), yard(6, 7)
    ramp(1.5, 2, 3, 3.5, 2), ramp(3, 3.5, 4.5, 2, 2), box((1.5, -2, 0), (4.5, 2, 1.99))
    volume((0, 0, 0), (6, 6, 1), "PLAY_AREA")
    origin = start(-2)
    reach = api.map_reach(origin, **AT_REST)
    route = reach.route_to((10, 0, 0))
    assert any(abs(hop.landing.x - 3) < 0.1 and hop.landing.z > 3.4 for hop in route)
    replay(route)
    guide = api.add_reach_map(origin, **AT_REST)
    api.seal_leaks(guide)
    blockers = guide.shadow_reach.reach.blockers
    for heading in range(-20, 21, 5):
        controller = hand(0, heading, (-2, 0, 1.5))
        for pitch in np.arange(70, 75, 0.1):
            controller.rotation_euler.x = math.radians(pitch)
            landing = api.trace_arc(controller, blockers=blockers).landing
            assert landing is None or landing.z < 0.1
    assert verdict(guide) == "PASSED"


def test_no_landing_is_left_beside_a_lid():
    slab(-4, 2, -3, 3), ramp(2, 0, 4, 2), slab(4, 8, -3, 3, 2)
    select(guide := api.add_reach_map(start(), walk_slope=0, **AT_REST))
    bpy.ops.shadow_reach.add_play_area()
    seal, controller = api.seal_leaks(guide), hand()

    def heights(**settings):
        for pitch in np.arange(-70, 25, 0.5):
            controller.rotation_euler.x = math.radians(pitch)
            if landing := api.trace_arc(controller, **settings).landing:
                yield landing.z

    sealed = list(heights(blockers=seal))
    assert max(heights()) > 1.9 and len(sealed) > 20 and max(sealed) < 0.3


@pytest.mark.parametrize(("gap", "is_reached"), [(11.3, True), (11.55, True), (11.65, False)])
def test_a_hop_from_edge_to_edge(gap, is_reached):
    """From 1.5 m up at 10 m/s, the longest hop is 11.597 m."""
    slab(-3, 0, -1, 1)
    api.mark(slab(gap, gap + 3, -1, 1, name="Far"), "MUST_NOT_REACH")
    reach = api.map_reach(start(-1), **AT_REST)
    assert reach.marks[0].passed != is_reached
    replay(reach.route_to((gap + 1, 0, 0)))


def test_a_ceiling_that_only_just_clears_the_body():
    slab(-1, 9, -1, 1), box((-1, -1, 1.80008), (9, 1, 2))
    assert api.map_reach(start(), **AT_REST).reachable_area == 20


def test_landings_on_walls_are_a_doubt():
    inside = slab(-2, 2, -2, 2)
    yard(2, 2), box((6, -3, 0), (8, 3, 4), "House")
    volume((0, 0, 0), (2, 2, 1), "PLAY_AREA")
    guide = api.add_reach_map(start(), preset="UNITY_XRI")
    api.seal_leaks(guide)
    assert verdict(guide) == "NOT_PROVEN"
    assert "Allowed, or lower Max Slope" in guide.shadow_reach.reach.doubts
    assert min(each.vector.z for each in guide.data.attributes["stand_normal"].data) > 0.1
    guide.shadow_reach.reach.allowed = collection("Areas", inside)
    assert verdict(api.refresh(guide)) == "PASSED"


def test_a_landing_on_nothing_is_a_leak():
    api.mark(slab(-3, 3, -3, 3), "PLAY_AREA")
    reach = api.map_reach(start(), preset="BLENDER_VR")
    (leak,) = reach.findings
    assert (leak.kind, leak.hops, max(map(abs, leak.location)) > 3) == ("LEAK", 1, True)
    replay(reach.route_to(leak.location), preset="BLENDER_VR")


@pytest.mark.parametrize(("wall", "expected"), [(1, "NOT_PROVEN"), (20, "PASSED")])
def test_reach_past_the_region_is_a_doubt(wall, expected, tmp_path, cli):
    bpy.ops.wm.read_homefile(use_empty=True)
    floor(half=12), yard(6 if wall == 1 else 1.8, wall)
    volume((0, 0, 0), (6, 6, 1), "PLAY_AREA")
    guide = api.add_reach_map(start(), region=volume((0, 0, 0), (2, 2, 2)))
    assert verdict(guide) == expected
    bpy.ops.wm.save_as_mainfile(filepath=str(path := tmp_path / "region.blend"))
    code, values, printed = cli("check", "--html", tmp_path / "page.html", file=path)
    is_doubted = expected == "NOT_PROVEN"
    assert (code, values["verdict"], len(values["doubts"])) == (is_doubted, expected, is_doubted)
    page = (tmp_path / "page.html").read_text()
    assert ("Enlarge the region" in printed, "Enlarge the region" in page) == (is_doubted,) * 2
    assert is_full_run(values["aims_tested"]) and "random aims" in page


@pytest.mark.parametrize("frame", [1, 40])
def test_a_lift_is_a_doubt(frame):
    slab(-4, 4, -4, 4)
    api.mark(slab(4, 8, -2, 2, 12, "Top"), "MUST_NOT_REACH")
    animate(box((2, -1, -0.1), (4, 1, 0), "Lift"), "location", {1: 0, 40: 12}, 2)
    bpy.context.scene.frame_set(frame)
    (doubt,) = api.map_reach(start()).doubts
    assert '"Lift"' in doubt and "Ignore" in doubt
    assert bpy.context.scene.frame_current == frame


def test_a_door_is_a_doubt_and_a_coin_or_a_far_lift_is_none():
    floor(half=8), yard(3, 20, gap=1.2)
    coin = box((-0.3, -0.02, 0), (0.3, 0.02, 0.6), "Coin", location=(1, 1, 1))
    animate(coin, "rotation_euler", {1: 0, 40: 6}, 2)
    animate(box((60, -1, 0), (62, 1, 0.1), "Far Lift"), "location", {1: 0, 40: 12}, 2)
    door = box((3.05, -0.6, 0), (3.1, 0.6, 20), "Door")
    origin = start()
    assert api.map_reach(origin).doubts == ()
    animate(door, "location", {1: 0, 40: 1.2}, 1)
    bpy.context.scene.frame_set(1)
    (doubt,) = api.map_reach(origin).doubts
    assert doubt.startswith('"Door" can move')


def open_yard():
    slab(-3.2, 3.2, -3.2, 3.2), yard(3, 3, gap=1.2)


def test_a_fall_out_of_the_level_fails_until_it_is_fenced():
    open_yard()
    volume((0, 0, -20), (30, 30, 2), "MUST_NOT_REACH")
    reach = api.map_reach(origin := start(), **WALK)
    (fall,) = (each for each in reach.findings if each.kind == "FALL")
    assert fall.location.x > 2.5 and abs(fall.location.y) < 0.6 and not reach.marks[0].passed
    assert "FALL" not in kinds(api.map_reach(origin, speed=1))
    api.mark(bpy.data.objects["Volume"], None)
    volume((0, 0, 0), (3.5, 3.5, 1), "PLAY_AREA")
    guide = api.add_reach_map(origin, **WALK)
    assert verdict(guide) == "FAILED"
    seal = api.seal_leaks(guide)
    assert verdict(guide) == "PASSED"
    # A player who strolls at random drops through the gap onto this, unless the fence is there.
    slab(-30, 30, -30, 30, -9, "Net")
    lowest = []
    for name, blockers in (("Unused", None), ("Seals", seal)):
        seal.name = name  # The player goes by the name.
        settings = {"walk": True, "max_time": 0.01, "blockers": blockers}  # No arc lands.
        ends = [
            end
            for n in range(60)
            for end in random_player.landings(api, (2.6, 0, 0), 3, n, **settings)
        ]
        lowest.append(round(min(end.z for end in ends)))
    assert lowest == [-9, 0]


def test_a_fall_into_water():
    open_yard()
    api.mark(water := slab(-30, 30, -30, 30, -2, "Water"), "MUST_NOT_REACH")
    reach = api.map_reach(start(), blockers=collection("Blockers", water), **WALK)
    assert "FALL" in kinds(reach) and not reach.marks[0].passed


def test_a_crack_by_a_wall_is_no_fall():
    slab(-2.8, 2.8, -2.8, 2.8), yard(3, 3)
    assert "FALL" not in kinds(api.map_reach(start(), **WALK))


@pytest.mark.parametrize("degrees", [31, 44, 46, 61, 80])
def test_a_bank_leads_down_on_foot(degrees):
    run = 6 / math.tan(math.radians(degrees))
    top = slab(-3, 0, -3, 3, 6, "Top")
    ramp(0, 6, run, 0)
    api.mark(slab(run, run + 3, -3, 3, name="Foot"), "MUST_NOT_REACH")
    reach = api.map_reach(start(-1, 0, 6), allowed=collection("Allowed", top), **WALK)
    assert not reach.marks[0].passed
    assert reach.can_return((run + 1, 0, 0)) == (degrees < 45)


def test_a_trench_is_a_trap():
    slab(-4, 0, -3, 3), ramp(0, 0, 2, -8), ramp(2, -8, 4, 0), slab(4, 8, -3, 3)
    reach = api.map_reach(start(-2), walk=True)
    assert min(each.location.z for each in reach.findings if each.kind == "TRAP") < -6


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(("width", "length"), [(0.55, 0.2), (0.6, 3), (0.47, 0.2)])
def test_a_passage_that_the_body_fits_at_any_angle(width, length, seed):
    rng = np.random.default_rng(seed)
    root = link("Level", location=(*rng.uniform(0, 0.5, 2), 0))
    root.rotation_euler.z = math.radians(45) if seed % 2 else rng.uniform(0, 1.6) * (seed > 0)
    slab(-2, length + 2, -2, 2).parent = root
    for low, high in ((-3, -width / 2), (width / 2, 3)):
        box((0, low, 0), (length, high, 3)).parent = root
    update()
    here, there = (root.matrix_world @ Vector((x, 0, 0)) for x in (-1, length + 1))
    reach = api.map_reach(start(*here), max_time=0.01, walk=True)
    assert reach.hops_to(there) == (0 if width > 0.5 else None)


def test_a_ramp_too_steep_to_land_on_is_walked_up():
    rise = 4 * math.tan(math.radians(25))
    slab(-4, 0, -3, 3), ramp(0, 0, 4, rise), slab(4, 7, -3, 3, rise, "Deck")
    select(guide := api.add_reach_map(start(-2), preset="GODOT_XR_TOOLS"))
    bpy.ops.shadow_reach.add_play_area()
    assert verdict(guide) == "PASSED"


def test_the_hand_stays_under_a_low_ceiling():
    slab(-1, 12, -1, 1), box((-1, -1, 1.2), (12, 1, 3))
    api.mark(link("End", location=(11, 0, 0)), "MUST_NOT_REACH")
    reach = api.map_reach(start(), player_height=1, **AT_REST)
    route = reach.route_to((11, 0, 0))
    assert route and not reach.marks[0].passed and all(hop.start.z < 1.2 for hop in route)


@pytest.mark.parametrize(("shape", "taken"), [("CUBE", 36), ("SPHERE", 32)])
def test_nobody_lands_in_an_empty_that_is_a_blocker(shape, taken):
    floor(half=10)
    blockers = collection("Blockers", empty := volume((5.5, 0, 0), (1.5,) * 3, shape=shape))
    controller = hand()
    guide = api.add_teleport_arc(controller, blockers=blockers)
    assert guide.shadow_reach.arc.status == "NOT_ALLOWED"
    assert status(controller, blockers=blockers, speed=14) == "VALID"  # It flies through.
    area = api.add_reach_map(controller, blockers=blockers)
    assert 400 - taken / 4 <= area.shadow_reach.reach.reachable_area <= 400 - taken / 8
    empty.location.y = 3
    update()
    assert guide.shadow_reach.arc.status == "VALID" and api.is_outdated(area)


def test_the_same_level_gives_the_same_map():
    (
        floor(half=6),
        ramp(1, 0, 2, 1),
        ramp(2, 1, 3, 0),
        mesh("Spike", [(0, 3, 0), (1, 3, 0), (0, 4, 2)], [(0, 1, 2)]),
    )
    origin = start()
    first, second = (api.map_reach(origin, preset="GODOT_XR_TOOLS") for _ in range(2))
    assert first == second and np.array_equal(first._map.landings, second._map.landings)


def test_godot_lands_on_a_picture_frame_from_below():
    """Its ray for the floor starts 0.9 m over the hand, and the frame is too small for a tile."""
    floor(half=4), box((4, -4, 0), (4.5, 4, 6)), box((3.96, 1.02, 2.4), (4, 1.07, 2.6), "Frame")
    arc = api.trace_arc(hand(-20, location=(3.97, 1.04, 1.9)), preset="GODOT_XR_TOOLS")
    assert (arc.hit_object.name, round(arc.landing.z, 2)) == ("Frame", 2.6)
    assert api.map_reach(link("Start"), preset="GODOT_XR_TOOLS").hops_to(arc.landing) is not None


def test_godot_steps_through_a_wall_to_a_floor_far_behind_it(monkeypatch):
    """Its first probe is 0.5 m from the hand, and from behind, a wall of one face is not there."""
    box((-3, -3, 0), (3, 3, 9)).data.flip_normals()
    slab(8, 9, 0, 1, -2, "Far")
    arc = api.trace_arc(hand(-21, location=(2.9, 0.5, 1.5)), preset="GODOT_XR_TOOLS")
    assert arc.hit_object.name == "Far"
    monkeypatch.setattr(
        inner("core.reach.playtest.rounds"), "_MOST_ROUNDS", 0
    )  # So it takes no luck.
    reach = api.map_reach(start(), preset="GODOT_XR_TOOLS")
    assert reach.hops_to(arc.landing) == 2
    replay(reach.route_to(arc.landing), preset="GODOT_XR_TOOLS")


def test_a_closed_room_upstairs_does_not_bury_the_floor_under_it():
    floor(half=8)
    box((3, -2, 4), (7, 2, 7)).data.flip_normals()
    assert api.trace_arc(hand(-90, location=(5, 0, 1.5))).status == "VALID"
    assert api.map_reach(start()).hops_to((5, 0, 0)) == 1


def test_a_point_has_the_hops_of_its_own_floor_and_not_of_one_buried_under_it():
    slab(-4, 2, -2, 2), slab(2, 2.04, 0, 0.04, -0.315, "Buried"), ramp(2, 0, 4, 1, 2)
    reach = api.map_reach(start(), preset="UNITY_XRI")
    tiles = reach._map
    is_buried = tiles.points[:, 2] < -0.2
    assert tiles.hops[is_buried].tolist() == [-1]
    point = tiles.points[is_buried][0] * (1, 1, 0) + (0, 0, 0.005)
    assert is_buried[np.linalg.norm(tiles.points - point, axis=1).argmin()]
    assert reach.hops_to(point) == 1


def test_unreal_gets_to_the_last_tiles_of_a_sloped_roof(monkeypatch):
    """Its ball comes to rest downhill of where it touches, which is past the eroded edge."""
    floor(half=6), ramp(2.405, 0.5, 5, 2.46, 2)
    monkeypatch.setattr(inner("core.reach.playtest.rounds"), "_MOST_ROUNDS", 0)
    tiles = api.map_reach(start(), preset="UNREAL_VR")._map
    on_roof = (tiles.normals[:, 2] < 0.9) & tiles.landable
    assert on_roof.sum() > 20 and (tiles.hops[on_roof] >= 0).all()


def test_a_floor_that_ends_early_in_its_cell_is_fenced_at_its_brink():
    """Between the floor's end and a fence around its cells, there is room to drop."""
    slab(-2, 2.1, -2, 2), slab(1, 6, -2, 2, -2, "Below")
    guide = api.add_reach_map(start(), **WALK)
    api.add_play_area(guide)
    seal = api.seal_leaks(guide)
    assert verdict(guide) == "PASSED"
    ends = random_player.landings(api, (0, 0, 0), 300, 0, walk=True, speed=1, blockers=seal)
    assert len(ends) > 100 and min(end.z for end in ends) > -0.1


def test_a_lid_covers_a_steep_face_and_a_small_ball():
    """With no slope limit, players land on both."""
    floor(half=5), ramp(3, 1, 3.3, 3, 1, "Steep")
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=3, radius=0.025, location=(-2.25, 0.25, 1))
    guide = api.add_reach_map(start(), preset="UNITY_XRI")
    api.add_play_area(guide)
    seal = api.seal_leaks(guide)
    spots = np.random.default_rng(0).uniform(-0.015, 0.015, (40, 2))
    hands = [hand(-90, location=(x - 2.25, y + 0.25, 1.5)) for x, y in spots]
    for controller in [*hands, *(hand(pitch) for pitch in range(2, 32, 3))]:
        arcs = [api.trace_arc(controller, preset="UNITY_XRI", blockers=b) for b in (None, seal)]
        assert [arc.status for arc in arcs] == ["VALID", "NOT_ALLOWED"]


def test_the_back_of_a_ceiling_gives_no_footing_at_the_top_of_a_wall():
    floor(half=6), ramp(3, 0, 3.03, 3, name="Wall"), slab(3.03, 5, -3, 3, 3).data.flip_normals()
    controller = hand(-90, location=(3.0298, 0, 3.5))
    arc = api.trace_arc(controller)
    assert (arc.hit_object.name, arc.status) == ("Wall", "TOO_STEEP")
    assert api.trace_arc(controller, back_faces="SOLID").status == "VALID"


def test_a_seal_covers_the_top_of_a_wall_that_leans():
    """Across the footing its last few centimeters are level with the floor on it."""
    slab(-3, 3, -3, 3), ramp(3, 0, 3.4, 2, name="Wall"), slab(3.4, 6, -3, 3, 2)
    controller = hand(-90, location=(3.392, 0, 2.5))
    assert api.trace_arc(controller).status == "VALID"
    guide = api.add_reach_map(start())
    api.add_play_area(guide)
    assert api.trace_arc(controller, blockers=api.seal_leaks(guide)).status != "VALID"


def test_a_sliver_that_no_arc_hits_is_no_floor():
    api.mark(floor(half=5), "PLAY_AREA")
    mesh("Sliver", [(3, 0, 1), (4, 0, 1), (3.5, 1e-8, 1)], [(0, 1, 2)])
    assert api.map_reach(start(), preset="AFRAME_BLINK").findings == ()


def test_a_playtest_that_is_cut_short_is_a_doubt(monkeypatch):
    floor(half=3)
    origin = start()
    assert api.map_reach(origin).doubts == ()
    monkeypatch.setattr(inner("core.reach.playtest.rounds"), "_MOST_ROUNDS", 1)
    (doubt,) = api.map_reach(origin).doubts
    assert doubt.startswith("Random aims")


@pytest.mark.parametrize(("name", "passes"), [("Zone", False), ("Pillar-colonly", True)])
def test_a_marked_wire_box_is_a_volume_unless_it_is_a_collider(name, passes):
    floor(half=4), yard(4, 3), box((-4.2, -4.2, 3), (4.2, 4.2, 3.2))
    zone = box((1, 1, -0.1), (3, 3, 4), name)
    zone.display_type, zone.hide_render = "WIRE", True
    guide = api.add_reach_map(origin := start())
    api.mark(zone, "MUST_NOT_REACH")
    assert api.map_reach(origin).marks[0].passed == passes
    assert api.is_outdated(guide) != passes


def test_a_level_in_centimeters_is_asked_for_its_scale():
    floor(half=1000)
    with pytest.raises(api.ShadowReachError, match="Is its scale right"):
        api.map_reach(start())
