"""Accepting and sealing findings, one at a time or all, and taking that back."""

import datetime

import bpy
import numpy as np
import pytest
from mathutils import Vector

from maps import start
from scenes import (
    Refusal,
    aim,
    api,
    box,
    collection,
    grid,
    hand,
    inner,
    link,
    load,
    near,
    reopen,
    select,
    slab,
    snapshot,
    work,
)
from yards import GAME, Page, listed, volume

pytestmark = pytest.mark.slow
ops = bpy.ops.shadow_reach
CRATE, SHED = (3, 1, 1), (-3, -2, 2)


@pytest.fixture
def guide():
    """A floor of 144 m² with a crate of 4 m² and a shed of 9 m². Both are leaks."""
    bpy.ops.wm.read_homefile(use_empty=True)
    slab(-6, 6, -6, 6), box((2, 0, 0), (4, 2, 1), "Crate"), box((-5, -4, 0), (-2, -1, 2), "Shed")
    made = api.add_reach_map(start(z=1.5), **GAME)
    api.add_play_area(made), select(made)
    assert listed(made) == [("LEAK", 9), ("LEAK", 4)]
    return made


def verdict(guide):
    return inner("guides.audit.finding_list").stored_verdict(guide).text


def lids():
    """The middles of the faces of all seals that look up."""
    seals = [obj for obj in bpy.data.objects if "Seals" in obj.name]
    return [face.center for obj in seals for face in obj.data.polygons if face.normal.z > 0.9]


def test_accepting_outlasts_a_refresh_and_a_reload_and_counts_in_check(cli, guide, tmp_path):
    api.accept(guide, CRATE)
    assert (listed(guide), api.is_outdated(guide)) == ([("LEAK", 9)], False)
    api.add_play_area(guide)
    guide = reopen(path := tmp_path / "yard.blend")["Start Reach"]
    assert listed(api.refresh(guide)) == [("LEAK", 9)]
    assert [each.area for each in api.map_reach(bpy.data.objects["Start"], **GAME).findings] == [9]
    select(guide), ops.show_finding(index=0), ops.accept(chosen_only=True)
    reopen(path)
    assert cli("check", file=path)[0] == 0
    bpy.ops.wm.open_mainfile(filepath=str(path))
    select(guide := bpy.data.objects["Start Reach"]), ops.take_back(accepted="Start Accepted")
    assert listed(guide) == [("LEAK", 4)]
    ops.take_back()
    assert (len(listed(guide)), [obj for obj in bpy.data.objects if "Acc" in obj.name]) == (
        2,
        [],
    )


def test_accepting_all_is_of_what_is_in_reach_now(guide):
    accepted = api.accept(guide)
    assert (verdict(guide), api.accept(guide)) == ("Passed: No findings", None)
    box((2, -5, 0), (3, -4, 1))
    assert listed(api.refresh(guide)) == [("LEAK", 1)]
    api.mark(accepted, None)
    assert len(listed(guide)) == 3


def test_what_cannot_be_decided_is_refused(guide):
    api.mark(bpy.data.objects["Crate"], "MUST_NOT_REACH")
    before = snapshot()
    with pytest.raises(Refusal, match="marked Must Not Reach"):
        api.accept(guide, CRATE)
    for decide in (api.accept, api.seal_leaks):
        with pytest.raises(Refusal, match=r"no finding at 0\.00, 0\.00, 0\.00"):
            decide(guide, (0, 0, 0))
    with pytest.raises(RuntimeError, match="No finding is chosen"):
        ops.seal_leaks(chosen_only=True)
    assert snapshot() == before


@pytest.mark.parametrize("decide", ["accept", "seal_leaks"])
def test_a_trap_can_be_accepted_or_sealed(decide):
    slab(-2, 2, -2, 2), slab(2, 5, -2, 2, -9)
    guide = api.add_reach_map(start())
    getattr(api, decide)(guide, (3, 0, -9))
    assert listed(api.refresh(guide)) == []
    assert guide.shadow_reach.reach.reachable_area == (28 if decide == "accept" else 16)


def test_seals_add_up_in_one_mesh_and_the_verdict_says_how_much(guide, tmp_path):
    seals = api.seal_leaks(guide, CRATE)
    assert (listed(guide), verdict(guide)) == ([("LEAK", 9)], "Failed: 1 leak; 4 m² sealed")
    assert api.seal_leaks(guide, SHED) == seals
    guide = api.refresh(reopen(tmp_path / "yard.blend")["Start Reach"])
    assert verdict(guide) == "Passed: No findings; 13 m² sealed"
    select(guide), ops.remove_seals()
    assert (verdict(guide), lids(), api.is_outdated(guide)) == ("Failed: 2 leaks", [], False)


@pytest.mark.parametrize("own", ["none", "collection", "hidden collection", "object"])
def test_the_arcs_of_the_start_get_the_seals_and_keep_their_own_blockers(guide, own):
    origin, lava = bpy.data.objects["Start"], slab(-5, -3, 3, 5, 0.01, "Lava")
    blockers = {"none": lambda: None, "object": lambda: lava}.get(
        own, lambda: collection("Mine", lava, linked=own == "collection")
    )()
    arc = api.add_teleport_arc(aim(origin, 2, 16), blockers=blockers, speed=8)
    assert 'stand on "Crate"' in arc.shadow_reach.arc.reason
    api.seal_leaks(guide), api.refresh(arc)
    assert arc.shadow_reach.arc.status == "NOT_ALLOWED"
    members = inner("scene.index.obstacles").members(arc.shadow_reach.arc.blockers)
    assert (lava in members) == (own != "none")


def test_a_seal_that_is_deleted_in_the_viewport_is_gone(guide):
    select(api.seal_leaks(guide)), bpy.ops.object.delete()
    assert verdict(api.refresh(guide)) == "Failed: 2 leaks; 2 new"


def test_a_large_seal_asks_first(guide):
    def question(chosen_only=False):
        asked = inner("ui.operators.remedies").large_loss(bpy.context, guide, chosen_only)
        return str(asked)

    assert question() == ""
    slab(8, 18, -6, 6), api.refresh(guide)
    assert question() == "This takes away 133 m² of the 264 m² that players can get to."
    ops.show_finding(index=1)
    assert question(chosen_only=True) == ""


def test_the_report_leads_with_the_verdict_and_links_findings_and_plan(guide, tmp_path):
    (
        slab(8, 10, -1, 1, name='<a href="x">'),
        setattr(guide.shadow_reach.reach, "preset", "BLENDER_VR"),
    )
    api.refresh(guide), api.accept(guide, SHED), api.seal_leaks(guide, CRATE)
    select(reopen(tmp_path / "关卡.blend")["Start Reach"])
    ops.save_report(filepath=str(path := tmp_path / "report.html"))
    page = Page(path)
    said = (
        "关卡.blend",
        str(datetime.date.today()),
        "Engine: Blender VR",
        "m² sealed",
        '<a href="x">',
    )
    assert [text for text in said if text not in page.text] == []
    order = [tag for tag, _ in page.elements if tag in {"h1", "svg", "table"}]
    assert order[:2] == ["h1", "svg"]
    ids = {values.get("id") for _, values in page.elements} - {None}
    assert {values["href"] for _, values in page.elements if "href" in values} == {
        f"#{each}" for each in ids
    }
    assert {"map1-pin-1", "map1-row-1"} <= ids
    drawn = {values.get("class") for tag, values in page.elements if tag == "path" and values["d"]}
    assert {"sealed", "accepted", "LEAK"} <= drawn


def test_a_pass_with_a_trap_is_not_green(tmp_path):
    floors = slab(-2, 2, -2, 2), slab(2, 5, -2, 2, -9)
    for each in floors:
        api.mark(each, "PLAY_AREA")
    select(guide := api.add_reach_map(start()))

    def tone():
        ops.save_report(filepath=str(path := tmp_path / "report.html"))
        return next(v["class"] for _, v in Page(path).elements if "verdict" in v.get("class", ""))

    assert (verdict(guide), tone()) == ("Passed: 1 trap", "verdict mixed")
    api.accept(guide, (3, 0, -9))
    assert tone() == "verdict good"


@pytest.mark.parametrize("expect", ["MUST_REACH", "MUST_NOT_REACH", "PLAY_AREA"])
def test_each_new_mark_is_judged_once_and_gives_what_judging_all_gives(expect):
    slab(-2, 12, -2, 2)
    crates = [box((x, 0, 0), (x + 1, 1, 1)) for x in range(1, 11, 2)]
    guide = api.add_reach_map(start(), **GAME)
    stored = guide.shadow_reach.reach
    before = work["marks judged"]
    for crate in crates:
        api.mark(crate, expect)
    assert work["marks judged"] - before == len(crates)

    def state():
        return listed(guide), [(row.object, row.passed, row.hops) for row in stored.marks]

    stepwise = state()
    assert not api.is_outdated(guide)
    api.refresh(guide)
    assert state() == stepwise


@pytest.mark.parametrize("remedy", ["seals", "teleport_area"])
def test_a_terrain_is_not_cut_to_crumbs(remedy):
    terrain = grid(81, 40, "Terrain", lambda x, y: 0.8 * np.sin(x / 7) * np.sin(y / 9))
    api.mark(volume((-12, -12, -5), (12, 12, 5)), "PLAY_AREA")
    guide = api.add_reach_map(link("Start", location=(0, 0, 1)))
    made = api.seal_leaks(guide) if remedy == "seals" else api.add_teleport_area(guide)
    from_above = sum(
        face.area * face.normal.z for face in made.data.polygons if face.normal.z > 0.5
    )
    assert from_above == near(40**2 - 24**2 if remedy == "seals" else 24**2, 2)
    assert len(made.data.polygons) < 1.7 * len(terrain.data.loop_triangles) * from_above / 40**2


def test_the_classes_stay_apart_for_the_color_blind():
    """Viénot's matrices for protanopia and deuteranopia, on linear RGB."""
    tiles = inner("guides.reach.tile_mesh")
    colors = [color[:3] for _, color in tiles.legend(1)] + [tiles.CHOSEN[:3]]
    for red, green, blue in ((0.1124, 0.8876, 0.004), (0.2928, 0.7072, -0.0223)):
        matrix = np.array([[red, green, 0], [red, green, 0], [blue, -blue, 1]])
        seen = (np.array(colors) @ matrix.T).clip(0) ** (1 / 2.2)
        gaps = np.linalg.norm(seen[:, None] - seen, axis=2) + np.eye(len(seen))
        assert gaps.min() > 0.2


@pytest.mark.core
def test_a_seal_holds_against_arcs_that_get_under_its_lids():
    """A-Frame's arcs go up through the dungeon's roof, and some barely clear it."""
    load("levels/dungeon.obj")
    guide = api.add_reach_map(link("Start", location=(16.83, 0.97, 10)), preset="AFRAME_BLINK")
    api.add_play_area(guide)
    seal = api.seal_leaks(guide)
    grazing = hand(location=(19.49, 80.27, 20.62))
    grazing.rotation_euler = Vector((3.21, 5.28, 7.86)).to_track_quat("Y", "Z").to_euler()
    statuses = [
        api.trace_arc(grazing, preset="AFRAME_BLINK", blockers=b).status for b in (None, seal)
    ]
    assert statuses == ["VALID", "NOT_ALLOWED"]


@pytest.mark.parametrize("x", [3.0003, 3.5])
@pytest.mark.parametrize("height", [0.39, 0.585, 0.7])
def test_a_lid_holds_for_godot_at_its_very_edge_and_from_below(x, height):
    """Its ray for the floor starts 0.9 m over the hand: at 0.585 m, under the 3 cm lid."""
    slab(-4, 6, -4, 4), box((3.0001, 0, 1.46), (4.1237, 1, 1.47), "Shelf")
    guide = api.add_reach_map(start(), preset="GODOT_XR_TOOLS")
    api.add_play_area(guide)
    seal = api.seal_leaks(guide)
    controller = hand(0, 90, location=(x, 0.1, height))
    bare, sealed = (
        api.trace_arc(controller, preset="GODOT_XR_TOOLS", blockers=each) for each in (None, seal)
    )
    assert (bare.hit_object.name == "Shelf") == (height > 0.57)
    assert sealed.landing is None or sealed.landing.z < 0.2


def test_the_hall_is_sealed_for_godot_with_all_its_clutter():
    load("levels/hall.glb")
    point = (0.89, -4.43, 0.04)
    guide = api.add_reach_map(link("Start", location=point), preset="GODOT_XR_TOOLS")
    api.add_play_area(guide)
    seal = api.seal_leaks(guide)
    # The rounded edge of a xylophone's bar, 0.3 mm from its side.
    controller = hand(-90, location=(1.799, 2.038, 1.303))
    arcs = [api.trace_arc(controller, preset="GODOT_XR_TOOLS", blockers=b) for b in (None, seal)]
    assert [arc.status for arc in arcs] == ["VALID", "NOT_ALLOWED"]
