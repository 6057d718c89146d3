"""Edit the level, refresh, and see only what changed. Decisions hold through it."""

import json
import math

import bpy
import numpy as np
import pytest

from maps import replay, start
from samples import small_leaks
from scenes import (
    ROOT,
    Refusal,
    api,
    box,
    hand,
    inner,
    link,
    load,
    near,
    reopen,
    select,
    slab,
    work,
)
from yards import GAME, Page, fence, listed

pytestmark = pytest.mark.core
ops = bpy.ops.shadow_reach
CRATE, SHED = (3, 1, 1), (-3, -2, 2)


@pytest.fixture
def guide():
    """A floor of 144 m² with a shed of 9 m², which is Leak 1, and a crate of 4 m², Leak 2."""
    bpy.ops.wm.read_homefile(use_empty=True)
    slab(-6, 6, -6, 6), box((2, 0, 0), (4, 2, 1), "Crate"), box((-5, -4, 0), (-2, -1, 2), "Shed")
    made = api.add_reach_map(start(z=1.5), **GAME)
    api.add_play_area(made), select(made)
    return made


def ob(name):
    return bpy.data.objects[name]


def verdict(guide):
    return inner("guides.audit.finding_list").stored_verdict(guide).text


def numbers(guide):
    return [(each.number, each.is_new) for each in api.read_map(guide).findings]


def decisions(guide):
    scene = inner("scene.evaluated_scene").EvaluatedScene.of_scene(bpy.context.scene)
    setup = inner("guides.reach.setup").ReachSetup.from_guide(guide, scene)
    return [
        (row.text, row.area) for row in inner("guides.audit.decisions.listing").rows(setup, scene)
    ]


def landing_from_above(x, y, **settings):
    return api.trace_arc(hand(-90, location=(x, y, 4)), **settings).landing


@pytest.mark.parametrize("meter", [1, 100])
@pytest.mark.parametrize("scale", [1, -1])
def test_accepted_and_sealed_tops_move_with_their_crates(scale, meter, tmp_path):
    bpy.context.scene.unit_settings.scale_length = 1 / meter
    slab(*np.array([-6, 6, -6, 6]) * meter)
    for name, x in (("收下", -3), ("Sealed", 3)):
        box((-meter, -meter, 0), (meter,) * 3, name, location=(x * meter, 0, 0))
    guide = api.add_reach_map(start(), speed=6.5 * meter)
    api.add_play_area(guide)
    api.accept(guide, on=ob("收下")), api.seal_leaks(guide, on=ob("Sealed"))
    guide = reopen(tmp_path / "crates.blend")["Start Reach"]
    for name in ("收下", "Sealed"):
        ob(name).location.y, ob(name).rotation_euler.z, ob(name).scale.x = 3.13 * meter, 0.5, scale
    assert api.is_outdated(guide)
    assert (listed(api.refresh(guide)), api.is_outdated(guide)) == ([], False)
    blockers = guide.shadow_reach.reach.blockers
    statuses = [
        api.trace_arc(hand(-90, location=np.array([3, y, 4]) * meter), blockers=blockers).status
        for y in (0, 3.13)
    ]
    assert statuses == ["VALID", "NOT_ALLOWED"]


@pytest.mark.parametrize("how", ["delete", "remove"])
def test_a_decision_goes_with_its_object(guide, how):
    api.accept(guide, SHED), api.seal_leaks(guide, CRATE)
    for obj in (ob("Crate"), ob("Shed")):
        (select(obj), bpy.ops.object.delete()) if how == "delete" else bpy.data.objects.remove(obj)
    api.refresh(guide)
    assert (verdict(guide), decisions(guide)) == ("Passed: No findings", [])
    assert guide.shadow_reach.reach.reachable_area == 144
    assert not {"Start Seals", "Start Accepted"} & set(bpy.data.objects.keys())


def test_a_lid_does_not_stay_in_the_air_after_an_edit_of_its_mesh(guide):
    api.seal_leaks(guide, CRATE), api.accept(guide, SHED)
    for vertex in ob("Crate").data.vertices:
        vertex.co.z /= 2
    assert listed(api.refresh(guide)) == [("LEAK", 4)]
    assert landing_from_above(3, 1, blockers=guide.shadow_reach.reach.blockers).z == near(0.5)


def test_a_mesh_that_the_user_has_edited_stays_as_it_is(guide):
    seals = api.seal_leaks(guide, CRATE)
    seals.data.vertices[0].co.z += 0.01
    before = [vertex.co[:] for vertex in seals.data.vertices]
    ob("Crate").location.y = 3
    assert [kind for kind, _ in listed(api.refresh(guide))] == ["LEAK"] * 2
    assert api.seal_leaks(guide) != seals
    assert [vertex.co[:] for vertex in seals.data.vertices] == before


def test_floor_behind_a_new_fence_is_a_leak():
    slab(-10, 10, -5, 5)
    guide = api.add_reach_map(start(-5))
    api.add_play_area(guide)
    fence((3, -5), (3, 5), 2)
    assert listed(api.refresh(guide)) == [("LEAK", 70)]
    api.accept(guide)
    assert listed(api.refresh(guide)) == []


def test_a_second_map_has_its_own_play_area():
    slab(-3, 3, -3, 3), slab(6, 12, -3, 3)
    first = api.add_reach_map(start())
    api.add_play_area(first), api.seal_leaks(first)
    second = api.add_reach_map(link("Other", location=(9, 0, 0)))
    api.add_play_area(second)
    assert (listed(second), listed(api.refresh(first))) == ([("LEAK", 36)], [])


def test_decisions_belong_to_their_map_and_not_to_a_name(guide):
    api.accept(guide, SHED), api.seal_leaks(guide, CRATE)
    ob("Start").name = "Spawn"
    slab(100, 104, -2, 2)
    api.add_play_area(api.add_reach_map(start(102), **GAME))
    copy = guide.copy()
    copy.data = guide.data.copy()
    bpy.context.scene.collection.objects.link(copy)
    api.add_play_area(api.refresh(copy)), api.seal_leaks(copy)
    assert verdict(api.refresh(guide)) == "Passed: No findings; 4 m² sealed"
    assert decisions(guide) == [("Accepted: Leak 1", 9), ("Sealed: Leak 2", 4)]


def test_the_next_map_from_a_start_takes_over_the_decisions_of_a_deleted_one(guide):
    api.accept(guide, SHED)
    bpy.ops.object.delete()
    assert listed(api.add_reach_map(ob("Start"), **GAME)) == [("LEAK", 4)]


def test_each_seal_can_be_taken_back_alone(guide):
    box((2, -5, 0), (3, -4, 1))
    api.refresh(guide)
    for point in (CRATE, SHED, (2.5, -4.5, 1)):
        api.seal_leaks(guide, point)
    assert decisions(guide) == [("Sealed: Leak 2", 4), ("Sealed: Leak 1", 9), ("Sealed: Leak 3", 1)]
    ops.remove_seals(row=1)
    assert (listed(guide), [area for _, area in decisions(guide)]) == ([("LEAK", 9)], [4, 1])


def test_findings_are_decided_in_bulk(guide):
    with pytest.raises(Refusal, match="No finding lies there"):
        api.accept(guide, above=5)
    ops.accept(use_height=True, above=1.5)
    assert listed(guide) == [("LEAK", 4)]
    select(ob("Crate")), ops.seal_leaks(on_selected=True)
    assert verdict(guide) == "Passed: No findings; 4 m² sealed"


def test_numbers_last_and_are_not_used_again(cli, guide, tmp_path):
    assert numbers(guide) == [(1, False), (2, False)]
    bpy.data.objects.remove(ob("Shed")), box((-5, 2, 0), (-1, 5, 1), "Stage")
    ob("Crate").location.y = -4
    assert numbers(api.refresh(guide)) == [(3, True), (2, False)]
    assert verdict(guide) == "Failed: 2 leaks; 1 new, 1 gone"
    api.seal_leaks(guide, (3, -3, 1))
    assert numbers(guide) == [(3, True)]
    assert numbers(api.refresh(guide)) == [(3, False)]

    box((2, 3, 0), (3, 4, 1))
    reopen(path := tmp_path / "yard.blend")
    _, values, printed = cli("check", "--html", page := tmp_path / "page.html", file=path)
    assert [(each["number"], each["is_new"]) for each in values["findings"]] == [
        (3, False),
        (4, True),
    ]
    assert "Leak 4, new" in printed and "; 1 new" in printed
    said = "Leak 4, new", "Decisions", "Sealed: Leak 2", "No limit"
    assert [text for text in said if text not in Page(page).text] == []


def test_a_finding_that_is_split_or_joined_is_neither_new_nor_gone():
    slab(-2, 2, -4, 4), slab(5, 8, -4, 4)
    guide = api.add_reach_map(start())
    api.add_play_area(guide)
    screen = box((4.9, -0.05, 0), (8.1, 0.05, 9))
    assert verdict(api.refresh(guide)) == "Failed: 2 leaks"
    bpy.data.objects.remove(screen)
    assert verdict(api.refresh(guide)) == "Failed: 1 leak"


def test_reading_a_map_flies_no_arc_and_gives_what_mapping_gives(guide):
    fresh, flown = api.map_reach(ob("Start"), **GAME), work["flights traced"]
    stored = api.read_map(guide)
    assert work["flights traced"] == flown
    assert [(each.area, each.cause) for each in stored.findings] == [
        (each.area, each.cause) for each in fresh.findings
    ]
    (hop,) = stored.route_to(CRATE)
    assert hop.hit_object == ob("Crate")
    replay([hop], **GAME)


def test_a_cause_names_the_finding_that_it_comes_through():
    """Two islands, parted by a wall, each lead to one half of a third."""
    slab(-2, 2, -4, 4), slab(5, 8.5, -4, 0), slab(5, 9, 0, 4), slab(11, 13, -9, 9)
    fence((4, 0), (10.9, 0), 9)
    guide = api.add_reach_map(start(), speed=5)
    api.add_play_area(guide)
    by_area = {each.area: each for each in api.read_map(guide).findings}
    assert by_area[36].cause.startswith(f"Via Leak {by_area[16].number}. Across a gap of 2.0 m")


@pytest.mark.parametrize("settings", [{}, {"walk": True}, {"preset": "GODOT_XR_TOOLS"}])
def test_a_refresh_finds_what_a_first_map_does(settings):
    """Islands in a row, 5 m apart. A wall cuts the row, and a block leads up to a high deck."""
    for n in range(8):
        box((9 * n, -2, -1), (9 * n + 4, 2, 0))
    slab(36, 40, 4, 8, 9, "Deck")
    wall, block = box((24, -30, -9), (24.1, 30, 30), "Wall"), box((0, 0, -1), (2, 2, 4), "Block")
    block.location = (-50, 0, 0)
    guide = api.add_reach_map(origin := start(), **settings)
    areas = []
    for obj, place in (
        (wall, (0, 90, 0)),
        (block, (37, 0.5, 0)),
        (wall, (20, 0, 0)),
        (block, (0, 50, 0)),
    ):
        obj.location = place
        stored, fresh = api.read_map(api.refresh(guide)), api.map_reach(origin, **settings)
        assert stored.reachable_area == near(fresh.reachable_area, 0.5)
        replay(stored.route_to((38, -1.5, 0)), **{k: v for k, v in settings.items() if k != "walk"})
        areas.append(stored.reachable_area)
    assert (areas[0] > areas[3] > 48 and areas[1] > areas[0]) or "preset" in settings


def test_a_refresh_keeps_a_leak_that_only_luck_found_until_it_is_closed(monkeypatch):
    small_leaks.window(api)
    small_leaks.move_all(small_leaks.placement(2))
    guide = api.add_reach_map(origin := start())
    assert [kind for kind, _ in listed(guide)] == ["LEAK"]
    monkeypatch.setattr(inner("core.reach.playtest.rounds"), "_MOST_ROUNDS", 0)
    box((-1, -1, 0), (1, 1, 0.1), "Rug", location=(-2, -2, 0.4))
    assert all(each.location.length < 9 for each in api.map_reach(origin).findings)
    assert any(each.location.length > 9 for each in api.read_map(api.refresh(guide)).findings)
    box((5.5, -9, 0), (5.6, 9, 9), "Shutter").matrix_world = small_leaks.placement(2)
    assert all(each.location.length < 9 for each in api.read_map(api.refresh(guide)).findings)


def exported_settings(arc, folder):
    api.export_guides(arc, folder / "level.glb", "GODOT", with_scripts=True)
    return json.loads((folder / "level_teleport.json").read_text())


def test_the_map_its_arc_and_the_export_are_one_player(guide, tmp_path):
    arc = api.add_teleport_arc(ob("Start"))
    of_map, of_arc = guide.shadow_reach.reach, arc.shadow_reach.arc
    assert of_arc.speed == 6.5
    of_map.preset = "GODOT_XR_TOOLS"
    of_map.step_height = 0.45
    of_arc.max_rise = 2
    assert (of_arc.preset, of_arc.step_height, of_map.max_rise) == ("GODOT_XR_TOOLS", near(0.45), 2)
    with pytest.warns(UserWarning, match='"Start Reach" is outdated'):
        exported_settings(arc, tmp_path)
    api.refresh(guide)
    values = exported_settings(arc, tmp_path)
    assert (values["speed"], values["step_height"], values["max_rise"]) == near((5, 0.45, 2))


def test_a_teleport_area_follows_and_stale_helpers_are_not_exported_in_silence(guide, tmp_path):
    def area():
        return sum(
            face.area for face in ob("Start Teleport Area").data.polygons if face.center.z > 0.5
        )

    accepted = api.accept(guide)
    helper = api.add_teleport_area(guide)
    assert area() == near(13, 0.1)
    api.mark(accepted, None)
    assert area() == 0
    api.accept(guide, SHED)
    seals = api.seal_leaks(guide)
    assert area() == near(9, 0.1)
    ob("Shed").scale.x = 0.5
    for each in (helper, seals):
        with pytest.warns(UserWarning, match="may not hold"):
            api.export_guides(each, tmp_path / "level.glb", "GODOT")
    api.refresh(guide)
    assert area() == near(4.5, 0.1)


def test_one_press_opens_a_stair_whose_first_riser_is_not_its_highest():
    slab(-4, 2, -2, 2)
    for n, top in enumerate((0.4, 0.8, 1.3, 1.7)):
        box((2 + n, -2, 0), (3 + n + 3 * (n == 3), 2, top))
    select(guide := api.add_reach_map(start()))
    api.add_play_area(guide), ops.show_finding(index=0), ops.apply_fix()
    assert (guide.shadow_reach.reach.step_height, listed(guide)) == (near(0.5), [])


@pytest.mark.parametrize("turn", [0, 0.4])
def test_a_step_that_is_just_too_high_keeps_its_cause(turn):
    for obj in (slab(-4, 2.2, -2, 2), box((2.2, -2, 0), (5, 2, 0.31))):
        obj.rotation_euler.z = turn
    guide = api.add_reach_map(start())
    api.add_play_area(guide)
    (row,) = guide.shadow_reach.reach.findings
    assert (row.cause, row.fix_setting) == ("Up steps of 0.31 m, and Step is 0.30 m", "step_height")


def test_a_hop_through_a_wall_says_so():
    slab(-4, 6, -3, 3), box((2, -30, -1), (2.5, 30, 30), "Fence")
    guide = api.add_reach_map(start(), preset="GODOT_XR_TOOLS")
    api.add_play_area(guide)
    causes = [row.cause for row in guide.shadow_reach.reach.findings]
    assert causes and all('through "Fence"' in each and "box collider" in each for each in causes)


def test_the_wall_tops_of_a_real_level_are_an_open_hop_away():
    load("levels/torch_dungeon.blend")
    guide = api.add_reach_map(start(0, 0))
    api.add_play_area(guide)
    high = [row.cause for row in guide.shadow_reach.reach.findings if row.location.z > 2]
    assert high and not [cause for cause in high if "too tight" in cause]


def test_a_file_of_format_3_keeps_its_decisions():
    bpy.ops.wm.open_mainfile(filepath=str(ROOT / "tests/files/format_3_decisions.blend"))
    guide = ob("Start Reach")
    assert verdict(guide) == "Not Proven: No findings; 4 m² sealed"
    assert verdict(api.refresh(guide)) == "Passed: No findings; 4 m² sealed"
    assert decisions(guide) == [("Accepted: Leak", 9), ("Sealed: Start Seals", 4)]
    ob("Crate").location.y = 3
    assert [kind for kind, _ in listed(api.refresh(guide))] == ["LEAK"]
    assert math.isclose(
        max(vertex.co.y for vertex in ob("Start Seals").data.vertices), 2, abs_tol=0.01
    )
