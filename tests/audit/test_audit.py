"""Findings, their remedies and the report, on a yard whose areas are known."""

import json

import bmesh
import bpy
import numpy as np
import pytest
from mathutils.bvhtree import BVHTree

from maps import replay, start
from scenes import (
    Refusal,
    aim,
    api,
    box,
    collection,
    hand,
    inner,
    link,
    load,
    near,
    quad,
    reopen,
    select,
    slab,
    snapshot,
    world_triangles,
)
from yards import GAME, Page, fence, found, listed, volume, yard

pytestmark = pytest.mark.core


def test_with_no_marks_the_places_off_foot_are_jumps():
    yard(), box((3, 0, 0), (5, 1, 1))
    reach = api.map_reach(start(), **GAME)
    assert found(reach) == [("TRAP", 4), ("JUMP", 64), ("JUMP", 2)]
    for each in reach.findings:
        route = reach.route_to(each.location)
        assert len(route) == each.hops > 0
        replay(route, **GAME)


@pytest.mark.parametrize("kind", ["floor", "hidden floor", "empty", "mesh", "wire"])
def test_what_lies_outside_the_play_area_is_a_leak(kind):
    area, corners = yard(), ((-3, -9, -6), (10, 9, 3))
    if kind == "hidden floor":
        slab(-2, 0, 6, 8, -5.02).parent = area = slab(-2, 10, -8, 8, 0.02)
        area.hide_set(True)
    elif kind != "floor":
        area = volume(*corners) if kind == "empty" else box(*corners)
        area.display_type = "WIRE" if kind == "wire" else "TEXTURED"
    api.mark(area, "PLAY_AREA")
    reach = api.map_reach(start(), **GAME)
    assert (found(reach), reach.marks) == ([("LEAK", 64), ("TRAP", 4)], ())
    assert api.trace_arc(hand(30), **GAME).hit_object.name == "Yard"


def test_forbidden_floor_is_a_leak_and_wanted_floor_out_of_reach_is_listed():
    floors = collection("Floors", ground := yard(), *ground.children, slab(0, 2, 0, 3, 20))
    assert found(api.map_reach(start(), allowed=floors, **GAME))[:2] == [
        ("TRAP", 4),
        ("UNREACHED", 6),
    ]
    (
        api.mark(volume((2, 0, 0), (4, 2, 1)), "MUST_NOT_REACH"),
        api.mark(volume((6, 0, 0), (9, 2, 1)), "MUST_NOT_REACH"),
    )
    assert found(api.map_reach(start(), **GAME))[:3] == [("LEAK", 6), ("LEAK", 4), ("TRAP", 4)]


def test_a_play_area_that_cannot_be_used_does_not_pass():
    api.mark(ground := yard(), "PLAY_AREA")
    assert [mark.passed for mark in api.map_reach(start(), max_hops=1, **GAME).marks] == [False]
    api.mark(ground, None), api.mark(point := link("Point"), "PLAY_AREA")
    guide = api.add_reach_map(start(), **GAME)
    with pytest.raises(Refusal, match="neither a floor nor a volume"):
        api.seal_leaks(guide)
    bpy.data.objects.remove(point)
    assert [(m.passed, m.problem[:7]) for m in api.map_reach(start(), **GAME).marks] == [
        (False, "deleted")
    ]


def test_a_chosen_leak_names_each_way_in_and_outlasts_a_refresh(tmp_path):
    api.mark(yard(), "PLAY_AREA")
    select(guide := api.add_reach_map(start(), **GAME))
    bpy.ops.shadow_reach.show_finding(index=0)
    guide = reopen(tmp_path / "yard.blend")["Start Reach"]
    slab(14, 15, -8, 8), bpy.data.objects["South Gate"].scale.__setitem__(2, 1.01)
    for state in (guide, api.refresh(guide)):
        stored = state.shadow_reach.reach
        ways = sorted(line.split(", ")[1] for line in stored.ways_in.splitlines())
        assert ways == ['over "North Gate" onto "Street"', 'over "South Gate" onto "Street"']
    faces = [
        face
        for face in guide.data.polygons
        if "Chosen" in guide.data.materials[face.material_index].name
    ]
    assert (len(faces), {len(face.vertices) for face in faces}) == (80 * 4, {8})
    assert (stored.chosen_finding, len(stored.route.data.splines) >= 4) == (0, True)
    api.add_route(guide, (5, 0, 0))
    assert (stored.chosen_finding, stored.ways_in) == (-1, "")


def test_each_speck_has_a_row_and_classes_of_tile_can_be_hidden():
    slab(-2, 10, -2, 2), [box((x, 0, 0), (x + 0.5, 0.5, 1)) for x in (2, 4, 6)]
    guide = api.add_reach_map(start(), **GAME)
    stored = guide.shadow_reach.reach
    assert [(row.kind, row.area, row.number) for row in stored.findings] == [
        ("JUMP", 0.25, n) for n in (1, 2, 3)
    ]
    stored.show_in_reach = False
    assert (sum(face.area for face in guide.data.polygons), api.is_outdated(guide)) == (0, False)
    stored.show_in_reach = True
    assert sum(face.area for face in guide.data.polygons) == near(48 * 0.92**2, 0.01)


def test_the_play_area_button_turns_jumps_into_leaks():
    yard()
    select(guide := api.add_reach_map(start(), **GAME))
    bpy.ops.shadow_reach.add_play_area()
    assert listed(guide) == [("LEAK", 64), ("LEAK", 4)]
    assert not api.is_outdated(guide)
    assert listed(api.refresh(guide)) == [("LEAK", 64), ("LEAK", 4)]
    bpy.data.objects["Start Play Area"].location.x = 1
    assert api.is_outdated(guide)


def landings(settings, count=600):
    rng, controller = np.random.default_rng(0), hand()
    for _ in range(count):
        controller.location = (rng.uniform(5, 9.7), rng.uniform(-7.7, 7.7), 1.5)
        if (
            arc := api.trace_arc(
                aim(controller, rng.uniform(-30, 70), rng.uniform(-60, 60)), **settings
            )
        ).landing:
            yield arc.landing


@pytest.mark.parametrize("extra", [{}, {"walk": True}, {"hand_reach": 0.5}])
@pytest.mark.parametrize("is_open", [False, True])
def test_sealing_closes_every_leak_and_takes_no_floor(extra, is_open):
    """The open yard has no walls, and the play area's border runs across its tiles."""
    slab(-2, 16, -8, 8) if is_open else yard()
    box((3, 0, 0), (5, 2, 2.5), "Shed")
    api.mark(volume((-3, -9, -6), (9.9 if is_open else 10, 9, 1)), "PLAY_AREA")
    guide = api.add_reach_map(origin := start(), **GAME, **extra)
    stored, level = guide.shadow_reach.reach, snapshot()[1]
    inside = stored.reachable_area - sum(area for kind, area in listed(guide) if kind == "LEAK")
    assert max(point.x for point in landings(GAME)) > 10.5
    seals = api.seal_leaks(guide)
    assert (
        len(seals.data.polygons) < (100 if "walk" in extra else 40),
        api.is_outdated(guide),
    ) == (True, False)
    assert level.items() <= snapshot()[1].items()
    sealed = GAME | {"blockers": stored.blockers}
    again = api.map_reach(origin, **sealed, **extra)
    assert "LEAK" not in {kind for kind, _ in found(again) + listed(guide)}
    assert again.reachable_area == stored.reachable_area == inside
    assert 9.3 < max(point.x for point in landings(sealed)) < (9.901 if is_open else 10)
    assert "LEAK" not in dict(found(api.map_reach(origin, tile_size=0.3, **sealed)))
    assert api.seal_leaks(guide) is None
    seals.location.z = 50
    assert api.is_outdated(guide)


def test_a_leak_that_cannot_be_sealed_changes_nothing():
    api.mark(yard(), "PLAY_AREA")
    guide = api.add_reach_map(
        start(), anchors=collection("Pads", link("Pad", location=(11, 4.5, 0))), **GAME
    )
    before = snapshot()
    with pytest.raises(Refusal, match=r"11\.00, 4\.50, 0\.00 cannot be sealed"):
        api.seal_leaks(guide)
    assert snapshot() == before


def test_the_teleport_area_is_the_floor_in_a_few_welded_faces():
    slab(-2, 4, -2, 2), quad([(4, -2, 0), (8, -2, 1), (8, 2, 1), (4, 2, 0)]), slab(8, 14, -2, 2, 1)
    api.mark(volume((-3, -3, -1), (10.4, 3, 3)), "PLAY_AREA")
    guide = api.add_reach_map(origin := start(), **GAME)
    area, welded = api.add_teleport_area(guide), bmesh.new()
    welded.from_mesh(area.data)
    assert (len(welded.faces), len(welded.verts), api.is_outdated(guide)) == (6, 8, False)
    assert sum(face.calc_area() for face in welded.faces) == near(4 * (6 + 17**0.5 + 2.4), 0.01)
    assert min(face.normal.z for face in welded.faces) > 0.9
    assert found(api.map_reach(origin, allowed=collection("Area", area), **GAME)) == []


@pytest.mark.parametrize(
    ("level", "point"),
    [("levels/hall.glb", (0.89, -4.43, 0.04)), ("levels/dungeon.obj", (16.83, 0.97, 10))],
)
def test_the_whole_audit_on_real_levels(level, point, tmp_path):
    load(level)
    floor = world_triangles().reshape(-1, 3)
    floor = BVHTree.FromPolygons(floor.tolist(), np.arange(len(floor)).reshape(-1, 3).tolist())
    game = {"back_faces": "BLOCK", "footing": 0.2}
    select(guide := api.add_reach_map(origin := start(*point), **game))
    bpy.ops.shadow_reach.add_play_area()
    stored = guide.shadow_reach.reach
    inside = stored.reachable_area - sum(area for kind, area in listed(guide) if kind == "LEAK")
    assert inside < stored.reachable_area
    bpy.ops.shadow_reach.save_report(filepath=str(page := tmp_path / "audit.html"))
    assert page.stat().st_size < 2e6
    area = api.add_teleport_area(guide)
    assert max(floor.find_nearest(face.center)[3] for face in area.data.polygons) < 2e-3
    on_area = api.map_reach(origin, allowed=collection("Area", area), **game)
    assert ("LEAK" in dict(found(on_area)), on_area.reachable_area) == (
        False,
        near(inside, inside / 100),
    )
    api.seal_leaks(guide)
    assert ("LEAK" in dict(listed(api.refresh(guide))), stored.reachable_area) == (
        False,
        near(inside, inside / 500),
    )


def test_each_team_has_its_own_marks(cli, tmp_path):
    bpy.ops.wm.read_homefile(use_empty=True)
    slab(-2, 22, -2, 2), fence((10, -3), (10, 3), 20)
    maps = [
        api.add_reach_map(link(name, location=(x, 0, 0))) for name, x in (("Red", 0), ("Blue", 20))
    ]
    flags = [link("Flag", location=(x, 0, 0.5)) for x in (5, 15)]
    for own, other, flag in zip(maps, maps[::-1], flags, strict=True):
        api.mark(flag, "MUST_REACH", own), api.mark(flag, "MUST_NOT_REACH", other)
    assert api.map_reach(bpy.data.objects["Red"]).marks == ()
    reopen(path := tmp_path / "teams.blend")
    status, values, printed = cli("check", file=path)
    assert (status, len(values["marks"])) == (0, 4)
    assert "passed: Flag (must reach): 1 hop [Red Reach]" in printed
    bpy.data.objects.remove(bpy.data.objects["Blue Reach"]), reopen(path)
    assert cli("check", file=path)[0] == 2
    bpy.ops.shadow_reach.clear_deleted_marks(), reopen(path)
    assert cli("check", file=path)[0] == 0


def test_one_command_audits_a_glb(cli, tmp_path):
    bpy.ops.wm.read_homefile(use_empty=True)
    yard()
    bpy.data.objects["Street"].name = name = '<script src="x">街{0}</script>'
    bpy.ops.export_scene.gltf(filepath=str(level := tmp_path / "yard.glb"))
    words = [
        "check",
        "--start-at",
        0.2,
        0.2,
        0,
        "--speed",
        6.5,
        "--html",
        html := tmp_path / "a.html",
    ]
    status, values, printed = cli(*words, "--play-area", "Yard", file=level)
    leak, trap = values["findings"]
    assert (status, leak["kind"], leak["area"], trap["kind"]) == (1, "LEAK", 64, "TRAP")
    assert (leak["route"][-1]["landing"], len(leak["route"])) == (
        near(leak["location"]),
        leak["hops"],
    )
    assert sorted(way["passes_over"] for way in leak["ways_in"]) == ["North Gate", "South Gate"]
    page = Page(html)
    assert all(text in page.text for text in (name, "1 leak, 1 trap", "FAILED", "6.5 m/s"))
    assert ("svg" in page.tags, "script" in page.tags, "src" in page.attributes) == (
        True,
        False,
        False,
    )
    assert "1 leak, 1 trap" in printed
    for more, expected in (
        (["--play-area", "Yard", name], 0),
        (["--play-area", "Yard", name, "--fail-on", "trap"], 1),
        (["--must-not-reach", name], 1),
        (["--must-reach", "Nothing"], 2),
        (["--play-area", "Yard", "--must-reach", "Yard"], 2),
        (["--html", level], 2),
    ):
        assert cli(*words, *more, file=level)[0] == expected, more
    assert json.dumps(cli("reach", *words[1:], file=level)[1]["findings"]).count("JUMP") == 1
    assert "Not judged" in Page(html).text


def test_storeys_part_floors_that_overlap_and_not_a_hillside():
    numbers = inner("core.floor.storeys").numbers
    x, y = np.indices((20, 20)).reshape(2, -1) + 0.5
    assert set(numbers(np.array([x, y, x / 2]), 1, 1.8)) == {0}
    house = np.hstack([[x, y, x / 100 + z] for z in (0, 3, 6)])
    assert numbers(house, 1, 1.8).tolist() == [0] * 400 + [1] * 400 + [2] * 400


def test_merging_keeps_a_long_thin_strip_whole():
    a, b, c, d = [(0, 0, 0), (16, 0, 0), (16, 0, 0.03), (0, 0, 0.03)]
    merged = inner("core.jobs").run(
        inner("core.geometry.flat_union").merged(np.array([[a, b, c], [a, c, d]]))
    )
    assert inner("core.geometry.triangles").areas(merged).sum() == near(16 * 0.03, 0.005)
