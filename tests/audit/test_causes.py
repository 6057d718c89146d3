"""What counts as one finding, why it is one, and the setting that is offered."""

import math

import bpy
import numpy as np
import pytest

from maps import start
from scenes import api, box, collection, floor, link, load, near, quad, select, slab
from yards import GAME, fence, found, listed, volume, yard

pytestmark = pytest.mark.core
ops = bpy.ops.shadow_reach


def stair(riser=0.4, tread=0.6, count=10, meter=1):
    """It climbs along +X from x = 2 to a landing of 3 x 3 m, beside a floor of 8 x 8 m."""
    slab(-6 * meter, 2 * meter, -4 * meter, 4 * meter)
    for n in range(count):
        end = 2 + tread * (n + 1) + (3 - tread) * (n == count - 1)
        box(
            np.array([2 + tread * n, -1.5, 0]) * meter,
            np.array([end, 1.5, riser * (n + 1)]) * meter,
        )


def causes(**settings):
    return [each.cause for each in api.map_reach(start(), **settings).findings]


@pytest.mark.parametrize("meter", [1, 100])
@pytest.mark.parametrize("tread", [0.35, 0.6, 1.1])
def test_a_long_stair_is_one_finding_and_one_click_makes_it_floor(tread, meter):
    bpy.context.scene.unit_settings.scale_length = 1 / meter
    stair(tread=tread, meter=meter)
    select(guide := api.add_reach_map(start()))
    area = api.add_play_area(guide)
    stored = guide.shadow_reach.reach
    (row,) = stored.findings
    assert (row.kind, row.cause) == ("LEAK", "Up steps of 0.40 m, and Step is 0.30 m")
    ops.show_finding(index=0), ops.apply_fix()
    assert (stored.step_height, listed(guide)) == (near(0.4 * meter), [])
    assert (api.is_outdated(guide), api.add_play_area(guide)) == (False, area)


def test_after_a_change_of_step_the_play_area_is_offered_again_and_replaced():
    stair()
    select(guide := api.add_reach_map(start()))
    api.add_play_area(guide)
    stored, count = guide.shadow_reach.reach, len(bpy.data.objects)
    assert not stored.has_outgrown_play_area
    stored.step_height = 0.4
    api.refresh(guide)
    assert (stored.has_outgrown_play_area, len(stored.findings)) == (True, 1)
    ops.add_play_area()
    assert (stored.has_outgrown_play_area, listed(guide)) == (False, [])
    assert (len(bpy.data.objects), len(stored.marks)) == (count, 1)


def test_no_step_is_offered_where_the_play_area_would_not_follow():
    stair()
    api.mark(bpy.data.objects["Floor"], "PLAY_AREA")
    (row,) = api.add_reach_map(start()).shadow_reach.reach.findings
    assert (row.cause[:8], row.fix_setting) == ("Up steps", "")


def test_what_only_a_finding_leads_to_is_part_of_it():
    slab(-2, 2, -2, 2), slab(6, 8, -1, 1), slab(12, 14, -1, 1), slab(-8, -6, -1, 1)
    assert found(api.map_reach(start(), **GAME)) == [("JUMP", 8), ("JUMP", 4)]


def test_a_wall_parts_two_findings():
    slab(-2, 2, -2, 2), slab(4, 6, -2, 0), slab(4, 6, 0, 2), fence((4, 0), (6, 0), 9)
    assert found(api.map_reach(start(), **GAME)) == [("JUMP", 4), ("JUMP", 4)]


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: slab(4.1, 7, -2, 2), 'Across a gap of 2.1 m, from "Crates"'),
        (lambda: box((2, -2, 0), (4, 2, 1.2), "Shed"), 'Up 1.2 m, onto "Shed"'),
        (lambda: slab(2, 4, -2, 2, -1.5, "Pit"), 'Down 1.5 m, onto "Pit"'),
        (lambda: slab(2, 4, -2, 2, -0.45), "Down steps of 0.45 m, and Step is 0.30 m"),
        (
            lambda: (slab(2, 5, -2, 2), fence((2, -3), (2, 3), 2, "East")),
            'Over "East", 2.0 m high. It would have to be 7.2 m',
        ),  # 1.5 + 0.6 + 10² / 2g
        (
            lambda: (
                quad([(2, -2, 0), (2.5, -2, 0.6), (2.5, 2, 0.6), (2, 2, 0)]),
                slab(2.5, 5, -2, 2, 0.6),
            ),
            "Up a slope of 51°, and Walk Slope is 45°",  # atan 1.2 is 50.2°.
        ),
        (
            lambda: (
                slab(2, 5, -2, 2),
                [fence((2, y), (2, y + 0.05), 3) for y in np.arange(-2, 2.1, 0.4)],
            ),
            "Through a gap too tight for a body 0.50 m wide and 1.80 m tall",
        ),
    ],
)
def test_the_cause_of_a_jump(build, cause):
    slab(-2, 2, -2, 2, name="Crates"), build()
    assert causes() == [cause]


def test_the_causes_of_a_trap_a_fall_and_unreached_floor():
    slab(-2, 2, -2, 2), slab(2, 5, -2, 2, -5)
    # 1.5 + 0.6 m of hand, and 6.5² / 2g = 2.15 m.
    assert causes(**GAME) == ["The way back is 5.0 m up, and arcs rise 4.3 m at most"]
    assert causes(max_rise=2) == ["The way back is 5.00 m up, and Max Rise is 2.00 m"]
    assert 'Off the edge of "Floor", out of the level' in causes(walk=True)
    floors = collection("Floors", bpy.data.objects["Floor"], slab(0, 2, 3, 5, 9))
    assert causes(allowed=floors, **GAME) == [
        "From the nearest floor in reach, it is 9.0 m up, and arcs rise 4.3 m at most"
    ]


def test_a_floor_that_is_a_leak_and_a_trap_is_listed_once_and_still_fails_as_a_jump(cli, tmp_path):
    bpy.ops.wm.read_homefile(use_empty=True)
    slab(-2, 2, -2, 2), slab(2, 5, -2, 2, -9)
    guide = api.add_reach_map(start())
    bpy.ops.wm.save_as_mainfile(filepath=str(path := tmp_path / "pit.blend"))
    assert listed(guide) == [("TRAP", 12)]
    api.add_play_area(guide)
    assert listed(guide) == [("LEAK", 12)]
    assert cli("check", "--fail-on", "jump", file=path)[0] == 1


WHY_NOT = {
    (1, 1, 0): "",
    (-5, 0, 0): "There is no floor under it",
    (1, 1, 3): 'It is 3.0 m over "Floor"',
    (30.2, 0, 0): "m across and +0.0 m in height, too far for a Speed of 10 m/s",
    (0, 6.2, 0): 'it is cut off by "Hut"',
    (3, -6, 1): '"Bank" slopes 45.0°, and the limit is 30°.',
    (7, 0, 0): 'There is 1.20 m under "Table", and Height is 1.80 m',
    (7, 6, 0): 'The player would stand inside "Pillar"',
    (0, -6, 0): '"Lava" is a blocker here.',
}


def test_why_not_answers_for_any_point():
    slab(-2, 10, -4, 9), slab(30, 32, -2, 2), box((5, -2, 1.2), (9, 2, 1.3), "Table")
    (
        box((5, 4, -1), (9, 8, 20), "Pillar"),
        box((-1.5, 5, -1), (1.5, 8, 3), "Hut").data.flip_normals(),
    )
    quad([(2, -7, 0), (4, -7, 2), (4, -5, 2), (2, -5, 0)], "Bank")
    reach = api.map_reach(start(), blockers=slab(-1, 1, -7, -5, name="Lava"))
    bpy.ops.wm.read_homefile(use_empty=True)  # It needs the scene no more.
    answers = {point: reach.why_not(point) for point in WHY_NOT}
    assert {point: text for point, text in answers.items() if WHY_NOT[point] not in text} == {}
    assert answers[1, 1, 0] == ""


@pytest.mark.parametrize(
    ("settings", "point", "offered"),
    [
        ({}, (20.2, 0, 0), "speed"),
        ({"max_rise": 1}, (3, 0, 2), "max_rise"),
        ({"max_hops": 1, "speed": 3}, (-5.5, 0, 0), "max_hops"),
        ({}, (-1, -4, 1), "max_slope"),
    ],
)
def test_the_value_offered_for_the_3d_cursor_gets_players_there(settings, point, offered):
    slab(-6, 2, -2, 2), slab(20, 22, -2, 2), slab(2, 4, -2, 2, 2)
    quad([(-2, -5, 0), (0, -5, 2), (0, -3, 2), (-2, -3, 0)])
    select(guide := api.add_reach_map(start(), **settings))
    bpy.context.scene.cursor.location = point
    ops.why_not()
    assert guide.shadow_reach.reach.at_cursor.fix_setting == offered
    ops.apply_fix(at_cursor=True), ops.why_not()
    assert guide.shadow_reach.reach.at_cursor.cause == ""
    assert api.add_route(guide, point) is not None


def test_outside_a_region_nothing_is_known():
    floor(half=10)
    reach = api.map_reach(start(), region=volume((-3, -3, -1), (3, 3, 3)))
    assert "outside the region" in reach.why_not((8, 0, 0))


def test_the_play_area_is_floor_where_an_engine_lands_on_any_slope():
    floor(half=5)
    bpy.ops.mesh.primitive_cone_add(radius1=1.5, depth=5, location=(2.5, 0, 2.5))
    guide = api.add_reach_map(start(-2, 0), preset="UNITY_XRI")
    area = api.add_play_area(guide)
    points = np.array([each.vector for each in guide.data.attributes["stand_point"].data])
    values = {
        name: np.array([e.value for e in guide.data.attributes[name].data])
        for name in ("leak", "hops")
    }
    on_cone = (points[:, 2] > 0.31) & (values["hops"] >= 0)
    assert (on_cone.sum() > 10, values["leak"][on_cone].all()) == (True, True)
    assert max(vertex.co.z for vertex in area.data.vertices) < 0.2
    row = guide.shadow_reach.reach.findings[0]
    assert row.cause == 'Onto a slope of 73° of "Cone", and Max Slope is 90°'
    assert (row.fix_setting, row.fix_value) == ("max_slope", near(math.pi / 4))


def test_tiles_end_at_walls_and_a_picture_frame_is_no_finding():
    box((-2.1, -2.1, 0), (2.1, 2.1, 4), "Room").data.flip_normals()
    box((2.02, -1, 1), (2.12, 1, 2), "Frame")
    guide = api.add_reach_map(start(), preset="GODOT_XR_TOOLS")
    attributes = guide.data.attributes
    tiles = zip(attributes["stand_point"].data, attributes["hops"].data, strict=True)
    assert any(point.vector.z == near(2) and hops.value > 0 for point, hops in tiles)
    assert max(max(map(abs, vertex.co.xy)) for vertex in guide.data.vertices) < 2.121
    api.add_play_area(guide)
    assert listed(guide) == []
    api.mark(bpy.data.objects["Frame"], "MUST_NOT_REACH")
    assert {kind for kind, _ in listed(guide)} == {"LEAK"}


def test_a_map_starts_from_its_arc_and_takes_single_objects(cli, tmp_path):
    bpy.ops.wm.read_homefile(use_empty=True)
    ground, origin = yard(), start(z=1.5)
    api.add_teleport_arc(origin, preset="UNREAL_VR", allowed=ground, blockers=link("Nothing"))
    reach = api.map_reach(origin)
    assert (reach.hops_to((12, 0, 0)), reach.hops_to((5, 7, 0)) is None) == (None, False)
    select(origin), ops.add_reach_map(tile_size=1)
    stored = bpy.context.active_object.shadow_reach.reach
    assert (stored.preset, stored.speed, stored.allowed) == ("UNREAL_VR", 6.5, ground)
    other = api.add_reach_map(origin, preset="NONE", tile_size=1).shadow_reach.reach
    assert (other.tracing, other.speed, other.allowed) == ("EXACT", 10, ground)
    select(origin), ops.add_teleport_arc(blockers="Street")
    bpy.ops.wm.save_as_mainfile(filepath=str(path := tmp_path / "yard.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(path))
    assert bpy.data.objects["Start Arc.001"].shadow_reach.arc.blockers.name == "Street"


def test_zdm2_has_few_findings_and_its_stairs_say_why():
    load("levels/zdm2.glb")
    guide = api.add_reach_map(start(15.443, -16.341, -2.016))
    api.add_play_area(guide)
    rows = guide.shadow_reach.reach.findings
    assert len(rows) <= 50
    stairs = [row for row in rows if row.cause == "Up steps of 0.40 m, and Step is 0.30 m"]
    assert {(row.fix_setting, round(row.fix_value, 3)) for row in stairs} == {("step_height", 0.4)}
