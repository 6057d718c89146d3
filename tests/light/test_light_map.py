"""The light map: its floor, its live updates, its routes and marks, and its three fronts."""

import math

import bpy
import numpy as np
import pytest

from samples import materials, stage
from samples.stage import add_lamp
from scenes import (
    Refusal,
    animate,
    api,
    box,
    inner,
    link,
    load,
    near,
    reopen,
    select,
    slab,
    snapshot,
    sun,
    update,
    work,
)
from yards import Page

ops = bpy.ops.shadow_reach
WATTS = 4 * math.pi  # They give a level of 1, at 1 m.


def layer(guide, name):
    data = guide.data.attributes[name].data
    return np.array([each.vector[:] if name == "stand_point" else each.value for each in data])


def hall(meter=1):
    """400 m² with a torch 1 m up in the middle. At a threshold of 1/16, it lights 4 m around it."""
    bpy.context.scene.unit_settings.scale_length = 1 / meter
    slab(*np.array([-10, 10, -10, 10]) * meter)
    return add_lamp("POINT", (0, 0, meter), WATTS * meter**2, "火把")


@pytest.mark.parametrize("meter", [1, 100])
def test_a_torch_lights_a_disc(meter):
    torch = hall(meter)
    before = snapshot()
    light = api.map_light(threshold=1 / 16)
    assert snapshot() == before
    assert (light.lit_area / meter**2, light.warnings) == (near(16 * math.pi, 2), ())
    assert light.lit_area + light.dark_area == 400 * meter**2
    near_it, far, off = (np.array([x, 0.25, 0]) * meter for x in (2.25, 6.25, 12))
    assert light.level_at(near_it) == near(1 / (2.25**2 + 0.25**2), 1e-3)
    assert [light.is_dark(each) for each in (near_it, far, off)] == [False, True, None]
    assert [light.lit_share_at(each) for each in (near_it, far, off)] == [1, 0, None]
    assert (light.lamp_at(far), light.level_at(off)) == (torch, None)


def test_the_threshold_is_found_once_and_kept():
    torch = hall()
    stored = api.add_light_map().shadow_reach.light
    found = stored.threshold
    assert found == near(0.1 * math.pi / 20, 1e-3)  # 20 m² is 5% of the floor.
    torch.data.energy *= 0.25
    update()
    assert (stored.threshold, stored.lit_area) == (found, near(50, 3))
    stored.threshold = 0
    update()
    assert stored.threshold == near(found / 4, 1e-6)


def test_the_floor_is_that_of_a_reach_map():
    hall(), box((2, 2, 0), (4, 4, 3), "Pillar"), slab(-9, -5, -9, -5, 3)
    light, reach = api.map_light(), api.map_reach(link("Start"), max_hops=1)
    assert light.dark_area + light.lit_area == reach.reachable_area + reach.unreachable_area
    assert (light.level_at((3, 3, 0)), light.level_at((6.2, 6.2, 0))) == (None, 0)
    region = link("Region")
    region.scale = (2, 1.5, 2)
    light = api.map_light(region=region)
    assert light.dark_area + light.lit_area == 12


def test_an_edit_traces_only_the_lamps_that_it_affects():
    slab(-20, 20, -5, 5)
    spots = [add_lamp("SPOT", (x, 0, 5), 500, spot_size=1.2) for x in (-12, 0, 12)]
    crate = box((-0.5, -0.5, 0), (0.5, 0.5, 2), location=(11, 0, 0))
    guide = api.add_light_map()

    def traced(*change):
        work.clear()
        setattr(*change), update()
        count = work["lamps traced"]
        points = np.add(layer(guide, "stand_point"), (0, 0, 1))
        assert layer(guide, "level") == near(api.measure_light(points))
        return count

    assert traced(spots[0], "location", (-10, 1, 5)) == 1
    assert traced(crate, "location", (13, 1, 0)) == 1
    assert traced(guide.shadow_reach.light, "threshold", 2) == 0
    assert traced(spots[1], "hide_render", True) == 0
    assert traced(spots[1], "hide_render", False) == 1


@pytest.mark.parametrize("seed", range(2))
def test_after_random_edits_it_is_what_a_new_map_would_be(seed):
    dice = np.random.default_rng(seed)
    slab(-6, 6, -6, 6), sun()
    things = [box((-1, -0.6, 0), (1, 0.6, h), location=(3 * h - 4, h, 0)) for h in (0.2, 1, 2.5)]
    things += [add_lamp(kind, (1, -2, 3), 99) for kind in ("POINT", "SPOT")]
    guide = api.add_light_map()
    for _ in range(40):
        obj = things[dice.integers(len(things))]
        match dice.integers(8):
            case 0:
                obj.hide_render ^= True
            case 1:
                obj.hide_set(not obj.hide_get())
            case 2 if obj.type == "MESH":
                obj.data.vertices[7].co.z += 0.3
            case 3 if obj.type == "MESH":
                obj.data.materials.clear()
                obj.data.materials.append(materials.with_alpha(dice.choice([0.5, 1])))
            case 4:
                things.append(obj.copy())
                bpy.context.scene.collection.objects.link(things[-1])
                things[-1].location.x += 1.3
            case _:
                obj.location.xy, obj.rotation_euler.z = dice.uniform(-6, 6, 2), dice.uniform(0, 3)
        update()
        fresh = api.map_light()._floor
        assert layer(guide, "stand_point").ravel() == near(fresh.surface.points.T.ravel())
        assert layer(guide, "level") == near(fresh.levels)


def test_it_follows_a_materials_alpha():
    hall()
    pane = materials.with_alpha(1)
    box((1, -10, 0), (1.1, 10, 9)).data.materials.append(pane)
    guide = api.add_light_map()
    is_behind = (layer(guide, "stand_point") > (2, -99, -1)).all(axis=1)
    shares = []
    for alpha in (0, 0.5, 0.75, 1):
        materials.principled(pane).inputs["Alpha"].default_value = alpha
        update()
        shares.append(layer(guide, "level")[is_behind].sum())
    assert np.divide(shares, shares[0]) == near([1, 1 / 4, 1 / 16, 0])


@pytest.mark.parametrize("live", [True, False])
def test_the_threshold_recolors_at_once(live):
    hall()
    guide = api.add_light_map(threshold=1 / 16, live=live)
    guide.shadow_reach.light.threshold = 1 / 4
    update()
    is_dark = np.array([face.material_index == 0 for face in guide.data.polygons])
    assert (is_dark == (layer(guide, "level") < 1 / 4)).all()
    assert guide.shadow_reach.light.lit_area == near(4 * math.pi, 1)


def test_a_saved_map_is_live_and_one_that_is_not_gets_outdated(tmp_path):
    hall()
    api.add_light_map(threshold=1 / 16), api.add_light_map(threshold=1 / 16, live=False)
    objects = reopen(tmp_path / "hall.blend")
    live, still = objects["Light Map"], objects["Light Map.001"]
    assert not api.is_outdated(still)
    objects["火把"].location.x = 10
    update()
    assert live.shadow_reach.light.lit_area == near(8 * math.pi, 1.5)
    assert (api.is_outdated(live), api.is_outdated(still)) == (False, True)
    assert not api.is_outdated(api.refresh(still))
    with pytest.raises(Refusal, match="no keys to bake"):
        api.bake(live)


def test_over_frames_it_has_the_highest_level_and_the_lit_share():
    torch = hall()
    animate(torch, "location", {1: -6, 4: 6}, 0)
    bpy.context.scene.frame_end = 4
    bpy.context.scene.frame_set(2)
    light = api.map_light(period="FRAMES", threshold=1 / 9)
    shares = [light.lit_share_at((x, 0.2, 0)) for x in (-8.2, -4.2, 9.7)]
    assert (shares, bpy.context.scene.frame_current) == ([0.25, 0.5, 0], 2)
    assert light.level_at((8.25, 0.25, 0)) == near(1 / (2.25**2 + 0.25**2), 1e-3)
    assert api.measure_light([(8, 0, 1)], period="FRAMES") == near([0.25])
    guide = api.add_light_map(period="FRAMES")
    assert (set(layer(guide, "lit_share")) > {0.25, 0.5}, api.is_outdated(guide)) == (True, False)
    torch.data.energy *= 2
    update()
    assert "Refresh the map" in guide.shadow_reach.warning


def test_the_darkest_route_goes_around_the_light_or_through_the_least_of_it():
    hall()
    a, b = (-8.25, 0.25, 0), (8.25, 0.25, 0)
    route = api.map_light(threshold=1 / 16).darkest_route(a, b)
    tangents = 2 * math.sqrt(8.25**2 - 16) + 4 * (math.pi - 2 * math.acos(4 / 8.25))
    assert route.lit_length == 0 and 0.97 * tangents < route.length < 1.1 * tangents
    assert min(point.length for point in route.points) > 4

    box((-0.1, -10, 0), (0.1, -3, 9)), box((-0.1, 3, 0), (0.1, 10, 9))
    light = api.map_light(threshold=1 / 16)
    assert 2 < light.darkest_route(a, b).lit_length < 4  # It goes along the wall, and around it.
    assert (light.darkest_route(a, a).length, light.darkest_route(a, (20, 0, 0))) == (0, None)
    box((-0.1, -3, 0), (0.1, 3, 0.9))
    assert api.map_light().darkest_route(a, b) is None
    assert light.darkest_route(a, b) is not None


def test_the_buttons():
    hall()
    assert ops.add_light_map(threshold=1 / 400, tile_size=1) == {"FINISHED"}
    guide = bpy.context.object
    update(), select(link("Player", location=(-8.5, 0.5, 0)))
    bpy.context.scene.cursor.location = (8.5, 0.5, 0)
    ops.show_darkest_route()
    kind, style = inner("guides.light.kind").LIGHT, bpy.context.scene.shadow_reach

    def drawn():
        pairs = (each.pairs for each in kind.lines(guide, style))
        return [np.linalg.norm(each[:, 1] - each[:, 0], axis=1).sum() for each in pairs]

    assert drawn() == near([17])
    guide.shadow_reach.light.threshold = 1 / 16
    update()
    assert drawn() == near([9, 8])
    ops.clear_darkest_route()
    assert drawn() == []
    bpy.context.scene.cursor.location.x = 99
    with pytest.raises(RuntimeError, match="on the map's floor"):
        ops.show_darkest_route()


def test_marks_on_points_volumes_floors_and_props():
    hall()
    nook, rug = link("Nook", location=(4.5, 0, 1)), slab(-3, -1, -1, 1, 0.001, "Rug")
    nook.empty_display_type = "CUBE"
    marked = {
        link("Corner", location=(9, 9, 0)): ("MUST_BE_DARK", True),
        link("Door", location=(9, -9, 0)): ("MUST_BE_LIT", False),
        nook: ("MUST_BE_DARK", False),  # Its middle is dark, and its near side is not.
        rug: ("MUST_BE_LIT", True),
        box((-0.1, -0.1, 0), (0.1, 0.1, 0.8), "Post", location=(0, 2, 0)): ("MUST_BE_LIT", True),
        link("Away", location=(30, 0, 0)): ("MUST_BE_DARK", False),
    }
    for obj, (expect, _) in marked.items():
        api.mark(obj, expect)
    results = api.map_light(threshold=1 / 16).marks
    assert {each.object: (each.expect, each.passed) for each in results} == marked
    assert [each.name for each in results if each.problem] == ["Away"]

    api.mark(nook, "MUST_REACH")
    assert [each.name for each in api.map_reach(link("Start")).marks] == ["Nook"]
    assert len(api.map_light().marks) == len(marked)


@pytest.mark.slow
def test_check_fails_when_a_hiding_place_is_lit(cli, tmp_path):
    bpy.ops.wm.read_homefile(use_empty=True)
    hall()
    api.mark(link("<Nook>", location=(8, 8, 0)), "MUST_BE_DARK")
    reopen(path := tmp_path / "hall.blend")
    status, _, printed = cli("check", file=path)
    assert (status, "no light map" in printed) == (2, True)
    api.add_light_map(live=False, threshold=1 / 16)
    reopen(path)
    assert cli("check", file=path)[0] == 0
    add_lamp("POINT", (7, 7, 2), 100, "Lantern")
    reopen(path)
    status, values, printed = cli("check", "--html", page := tmp_path / "a.html", file=path)
    assert (status, values["marks"][0]["passed"], 'lit by "Lantern"' in printed) == (1, False, True)
    assert "<Nook>" in Page(page).text and 'class="dark" d="M' in page.read_text("utf-8")

    status, values, _ = cli("light", "--at", -2.25, 0.25, 0, "--threshold", 0.1, file=path)
    (place,) = values["at"]
    assert (status, place["lamp"], place["is_dark"]) == (0, "火把", False)
    assert values["dark_area"] == api.map_light(threshold=0.1).dark_area


def test_light_that_is_not_mapped_is_named():
    slab(-3, 3, -3, 3)
    box((0, 0, 0), (1, 1, 1), "Lava").data.materials.append(stage.material((1, 0.3, 0), glow=9))
    with pytest.raises(Refusal, match=r'no lamp\. .* the glow of "Lava"'):
        api.map_light()
    bpy.context.scene.world = bpy.data.worlds.new("Sky")
    lamp = add_lamp("AREA", (0, 0, 3), 1, "Panel")
    glow, sky = api.map_light().warnings
    assert 'glow of "Lava"' in glow and "Set Ambient" in sky
    area, off = api.map_light(engine="GODOT", ambient=0.1).warnings
    assert '"Panel" is left out' in area and "No lamp is on" in off
    lamp.hide_render = True
    assert api.map_light().lit_area == 0


def test_past_the_limits_it_is_refused_before_any_tile_is_made():
    slab(-200, 200, -200, 200)
    for n in range(80):
        add_lamp("POINT", (n, 0, 2), 1)
    work.clear()
    with pytest.raises(Refusal, match="640,000 places times 80 lamps"):
        api.add_light_map()
    with pytest.raises(Refusal, match="limit is 1,000,000"):
        api.add_light_map(tile_size=0.1)
    assert work["lamps traced"] == 0


def test_the_redo_panel_shows_lengths_in_the_scenes_units(monkeypatch):
    hall(100)
    shown = []
    add = inner("ui.operators.add").AddGuide
    finish = add.finish
    monkeypatch.setattr(add, "finish", lambda op, *a: (finish(op, *a), shown.append(op.tile_size)))
    ops.add_light_map(), select(link("Start")), ops.add_reach_map(max_hops=1)
    assert shown == [50, 50]


@pytest.mark.core
def test_the_dungeon_has_dark_and_lit_floor_with_no_setting():
    load("levels/torch_dungeon.blend")
    light = api.map_light()
    assert min(light.dark_area, light.lit_area) > 0.1 * (light.dark_area + light.lit_area)
