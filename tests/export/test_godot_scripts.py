"""The run-time scripts and the seals, in Godot's real physics, beside Blender's answers."""

import math

import bpy
import numpy as np
import pytest
from mathutils.bvhtree import BVHTree

from characters import CHARACTERS, character, drop_other_clips
from exports import agreement, in_godot, level_meshes, random_aims, traced, yard_with_every_refusal
from samples import human
from scenes import (
    api,
    box,
    cube,
    direction,
    floor,
    link,
    load,
    near,
    public_file,
    shine,
    slab,
    sun,
    update,
    wall,
    world_triangles,
)
from tools.godot import PHYSICS, add_xr_tools, export_level

pytestmark = pytest.mark.godot
LEVELS = {"dungeon.obj": (16.83, 0.97, 10), "hall.glb": (0.89, -4.43, 0.04)}


def export(guides, folder, level, name="guides.glb"):
    export_level(folder / "level.glb", level)
    api.export_guides(guides, folder / name, "GODOT", with_scripts=True)


def sensed(folder, moments, *files):
    job = {"files": ["level.glb", *files], "character": "guides.glb", "moments": moments}
    found, printed = in_godot(folder, "shadows", job)
    assert "ERROR" not in printed, printed
    return found


@pytest.mark.core
@pytest.mark.parametrize("level", LEVELS)
def test_the_teleport_agrees_with_blender_on_real_levels(level, tmp_path):
    load(f"levels/{level}")
    meshes, origin = level_meshes(), link("Start", location=LEVELS[level])
    aims = random_aims(api.add_reach_map(origin), 1000)
    export(api.add_teleport_arc(origin), tmp_path, meshes)
    ours = traced(aims)
    assert len({arc.status for arc in ours}) >= 3
    for physics in PHYSICS.values():
        (tmp_path / "project.godot").unlink(missing_ok=True)
        theirs, _ = in_godot(tmp_path, "teleports", {"files": ["level.glb"], "aims": aims}, physics)
        assert agreement(ours, theirs) >= 0.99


@pytest.mark.parametrize(
    "settings",
    [
        {
            "speed": 7,
            "gravity": 6,
            "max_slope": 0.2,
            "max_rise": 0.5,
            "max_drop": 0.5,
            "max_pitch": 0.8,
        },
        {"radius": 0.1, "player_radius": 0.4, "footing": 0, "time_limit": "FALL_PLUS_HALF"},
    ],
)
def test_export_carries_the_settings_blockers_and_anchors(settings, tmp_path):
    meshes, aims, named = yard_with_every_refusal()
    named |= settings
    # Nobody stands on the pond.
    aims = [each for each in aims if np.abs(np.subtract(each[0][:2], (4.5, -4.5))).max() > 1.5]
    export(api.add_teleport_arc(link("Hand"), **named), tmp_path, meshes)
    job = {
        "files": ["level.glb", "guides.glb"],
        "aims": aims,
        "settings": "guides_teleport.json",
        "anchor": "Pad",
    }
    theirs, ours = in_godot(tmp_path, "teleports", job)[0], traced(aims, **named)
    assert {arc.status for arc in ours} >= {
        "VALID",
        "NO_HIT",
        "TOO_STEEP",
        "NOT_ALLOWED",
        "NO_ROOM",
    }
    assert agreement(ours, theirs) >= 0.99 > 0.85 > agreement(traced(aims), theirs)


def test_a_hand_through_a_wall_is_blocked(tmp_path):
    floor(), wall(0.3)
    export(api.add_teleport_arc(link("Hand")), tmp_path, level_meshes())
    aims = [((x, 0, 1.5), direction(-45, 90)[:]) for x in (0, 0.6)]
    theirs, _ = in_godot(
        tmp_path, "teleports", {"files": ["level.glb"], "aims": aims, "head": (-0.1, 0, 1.7)}
    )
    assert [each["status"] for each in theirs] == ["VALID", "BLOCKED"]


def by_xr_tools(folder, files, aims, **more):
    if not (folder / "addons").exists():
        add_xr_tools(folder, public_file("godot-xr-tools-4.5.1.tar.gz"))
    return in_godot(folder, "xr_tools", {"files": files, "aims": aims, **more})[0]


@pytest.mark.core
def test_xr_tools_steps_through_a_wall_where_the_map_says_so(tmp_path):
    slab(-4, 6, -3, 3), box((2, -30, -1), (2.5, 30, 30), "Wall")
    export_level(tmp_path / "level.glb", level_meshes())
    reach = api.map_reach(link("Start"), preset="GODOT_XR_TOOLS")
    hops = [reach.route_to((x, 0, 0))[0] for x in (3.5, 4.5)]
    aims = [(hop.start[:], hop.velocity.normalized()[:]) for hop in hops]
    assert by_xr_tools(tmp_path, ["level.glb"], aims) == [near(hop.landing, 0.1) for hop in hops]


@pytest.mark.core
def test_the_seal_of_a_real_level_holds_against_xr_tools(tmp_path):
    load("levels/hall.glb")
    meshes, start = level_meshes(), link("Start", location=LEVELS["hall.glb"])
    guide = api.add_reach_map(start, preset="GODOT_XR_TOOLS")
    api.add_play_area(guide)
    attributes = guide.data.attributes
    tiles = zip(
        *(attributes[name].data for name in ("stand_point", "hops", "finding")), strict=True
    )
    inside = np.array([at.vector[:] for at, hops, of in tiles if hops.value >= 0 and of.value <= 0])
    seals = api.seal_leaks(guide)
    export(seals, tmp_path, meshes)
    aims = random_aims(guide, 3000)

    def leaks(*files):
        landings = [each for each in by_xr_tools(tmp_path, files, aims) if each]
        assert len(landings) > 500
        return sum(
            (np.abs(inside - each) > (0.75, 0.75, 0.3)).any(axis=1).all() for each in landings
        )

    assert leaks("level.glb") > 2
    assert leaks("level.glb", "guides.glb") == 0


@pytest.mark.parametrize("tilt", [0, 0.25])
def test_a_seal_holds_against_xr_tools_with_no_mask(tilt, tmp_path):
    floor(half=7)
    crate = box((2, -1, 0), (4, 1, 1), "Crate")
    crate.rotation_euler.x = tilt
    meshes, guide = level_meshes(), api.add_reach_map(link("Start"), preset="GODOT_XR_TOOLS")
    api.add_play_area(guide), export(api.seal_leaks(guide), tmp_path, meshes)
    dice = np.random.default_rng(0)
    aims = [
        ((dice.uniform(-4, 1), 0, 1.5), direction(dice.uniform(-20, 30), dice.uniform(-15, 15))[:])
        for _ in range(600)
    ]

    def landings(*files):
        heights = np.array([each[2] for each in by_xr_tools(tmp_path, files, aims) if each])
        return (heights > 0.3).sum(), (heights < 0.3).sum()

    on_crate, on_floor = landings("level.glb")
    sealed = landings("level.glb", "guides.glb")
    assert (on_crate > 50, sealed[0], sealed[1] > 0.9 * on_floor) == (True, 0, True)


@pytest.mark.core
def test_the_teleport_area_accepts_every_landing_on_it(tmp_path):
    load("levels/dungeon.obj")
    meshes, guide = level_meshes(), api.add_reach_map(link("Start", location=LEVELS["dungeon.obj"]))
    aims, area = random_aims(guide, 1500), api.add_teleport_area(guide)
    export(area, tmp_path, meshes)
    files = ["level.glb", "guides.glb"]
    anywhere, on_its_layer = (
        by_xr_tools(tmp_path, files, aims, **mask) for mask in ({}, {"valid_mask": 256})
    )
    update()
    on_area = [
        masked
        for each, masked in zip(anywhere, on_its_layer, strict=True)
        if each and area.ray_cast(np.add(each, (0, 0, 0.05)), (0, 0, -1), distance=0.16)[0]
    ]
    assert len(on_area) > 600 and on_area.count(None) <= 0.005 * len(on_area)
    job = {"files": files, "aims": aims[:500], "values": {"allowed": 256}}
    assert (
        agreement(traced(aims[:500], allowed=area), in_godot(tmp_path, "teleports", job)[0]) >= 0.99
    )


@pytest.mark.core
def test_the_sensor_agrees_with_exact_contacts_in_the_town(tmp_path):
    load("levels/town/town_model.gltf")
    meshes, dice = level_meshes(), np.random.default_rng(0)
    bpy.context.scene.frame_end = 1
    rig, lamp = human.walker(2), sun()
    rig.animation_data_clear()
    holder = rig.parent = link("Holder")
    export(api.add_shadow_proxy(rig), tmp_path, meshes)
    car = box((-2, -0.9, 0.2), (2, 0.9, 1.4), "Car")
    export_level(tmp_path / "car.glb", [car])
    guide = api.add_shadow_bounds(rig, lamp, live=False)
    ground = world_triangles(meshes).reshape(-1, 3)
    ground = BVHTree.FromPolygons(ground.tolist(), np.arange(len(ground)).reshape(-1, 3).tolist())
    moments, expected = [], []
    for _ in range(100):
        angles = dice.uniform((12, 0), (50, 360))
        light = direction(-angles[0], angles[1])
        feet = np.array([dice.uniform(-22, 8), -15.8 + dice.uniform(-2, 2)])
        aside = feet + np.array(direction(0, angles[1] + dice.uniform(-60, 60)).xy) * dice.uniform(
            2.6, 5
        )
        holder.location, car.location = (
            ground.ray_cast((*xy, 12), (0, 0, -1))[0] for xy in (feet, aside)
        )
        car.rotation_euler.z = dice.uniform(0, math.pi)
        shine(lamp, *angles)
        expected.append(bool(api.find_contacts(guide, car, 1, 1, exact=True)))
        places = {"Car": (*car.location, car.rotation_euler.z), "Character": (*holder.location, 0)}
        moments.append({"sun": light[:], "places": places})
    found = sensed(tmp_path, moments, "car.glb")
    theirs = ["Car" in each["bodies"] for each in found]
    assert 20 < sum(expected) < 80 and np.mean(np.equal(theirs, expected)) >= 0.97


@pytest.mark.parametrize("name", CHARACTERS)
def test_the_sensor_finds_the_end_of_each_characters_shadow(name, tmp_path):
    """A wall stands just short of that end, and then just past it."""
    root, lamp = character(name), sun(35)
    drop_other_clips()
    proxy, frames = api.add_shadow_proxy(root), range(1, 17, 3)
    api.export_guides(proxy, tmp_path / "guides.glb", "GODOT", with_scripts=True)
    moments = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        shadow = api.measure_shadow(root, lamp, land_on="PLANE")
        size, end = shadow.size.length, shadow.center.x + shadow.size.x / 2
        for gap in (-0.03, 0.03):
            moments.append(
                {
                    "time": frame / 24,
                    "sun": direction(-35)[:],
                    "places": {"Wall": (end + gap * size, 0, 0, 0)},
                }
            )
    export_level(
        tmp_path / "level.glb", [floor(half=900), box((0, -500, 0), (5, 500, 500), "Wall")]
    )
    found = sensed(tmp_path, moments)
    assert ["Wall" in each["bodies"] for each in found] == [True, False] * len(frames)
    assert [each["events"] for each in found[1:]] == [["-Wall"], ["+Wall"]] * (len(frames) - 1) + [
        ["-Wall"]
    ]
    assert min(each["lit_share"] for each in found) > 0.95


def test_shade_and_lamps(tmp_path):
    bpy.context.scene.frame_end = 1
    level = [floor(), box((2.5, -2, 0), (4, 2, 1), "Car"), slab(-3, 0, -3, 3, 3, "Roof")]
    export(api.add_shadow_proxy(cube()), tmp_path, level)
    roof = [{"Roof": (x, 0, 0, 0)} for x in (-50, -3.5, -1.01)]
    moments = [{"sun": direction(-45)[:], "places": places} for places in roof]
    moments += [{"lamp": (-3, 0, 4), "range": length, "places": roof[0]} for length in (20, 6, 1)]
    found = sensed(tmp_path, moments)
    # The corners' lines of light cross the roof's height at x = -4, -2 (twice) and 0.
    assert [each["lit_share"] for each in found] == near((1, 0.75, 0.25, 1, 1, 0))
    assert ["Car" in each["bodies"] for each in found] == [True, True, True, True, False, False]


def test_the_shadow_follows_a_bone_modifier(tmp_path):
    bpy.context.scene.frame_end = 2
    level = [floor(), box((-0.5, 0.45, 0), (0.5, 2, 0.1), "Mat")]
    export(api.add_shadow_proxy(human.walker(2)), tmp_path, level)
    bend = {"bone": "Chest", "target": (0, 9, 1.2)}
    found = sensed(tmp_path, [{"sun": (0, 0, -1)}, {"look_at": bend}])
    assert ["Mat" in each["bodies"] for each in found] == [False, True]


@pytest.mark.parametrize("how", ["hide", "free"])
def test_a_part_that_is_gone_casts_nothing_and_the_proxy_may_be_renamed(how, tmp_path):
    bpy.context.scene.frame_end = 2
    rig = human.walker(2)
    sword, cape = (
        box((-0.02, 0, 0), (0.02, 0.02, 3), "Sword"),
        box((-0.1, -3, 1), (0.1, 0, 1.1), "斗篷.001"),
    )
    sword.parent, sword.parent_type, sword.parent_bone = rig, "BONE", "Hips"
    cape.parent = cape.modifiers.new("Armature", "ARMATURE").object = rig
    cape.vertex_groups.new(name="Hips").add(range(8), 1, "REPLACE")
    level = [floor(), slab(-2, 2, 2, 4, 0.1, "North"), slab(-2, 2, -4, -2, 0.1, "South")]
    (proxy := api.add_shadow_proxy(rig)).name = "Points"
    export(proxy, tmp_path, level)
    moments = [{"sun": (0, 0, -1), "rename": ["Points*"]}, {how: ["Sword"]}, {how: ["斗篷_001"]}]
    found = [set(each["bodies"]) - {"Floor"} for each in sensed(tmp_path, moments)]
    assert found == [{"North", "South"}, {"South"}, set()]


def test_the_knights_sword_takes_its_shadow_along(tmp_path):
    (rig,) = load("models/Knight.glb")
    bpy.context.scene.frame_end = 1
    lamp, sword = sun(90), bpy.data.objects["2H_Sword"]
    for obj in rig.children_recursive:
        obj.hide_render = obj.parent_type == "BONE" and obj != sword
    tip = max(world_triangles([sword]).reshape(-1, 3), key=lambda point: np.hypot(*point[:2]))
    mat = slab(tip[0] - 0.2, tip[0] + 0.2, tip[1] - 0.2, tip[1] + 0.2, 0.01, "Mat")
    assert api.find_contacts(api.add_shadow_bounds(rig, lamp), mat, 1, 1, exact=True)
    export(api.add_shadow_proxy(rig), tmp_path, [floor(), mat])
    found = sensed(tmp_path, [{"sun": (0, 0, -1)}, {"hide": [sword.name]}, {"free": [sword.name]}])
    assert ["Mat" in each["bodies"] for each in found] == [True, False, False]


def test_the_sensor_finds_an_area_and_is_not_shaded_by_xr_tools_player_body(tmp_path):
    ground = floor()
    export(api.add_shadow_proxy(cube()), tmp_path, [ground])
    boxes = [("Car", (3, 0, 1.5), 1), ("PlayerBody", (-1.5, 0, 2), 20)]
    (found,) = sensed(tmp_path, [{"sun": direction(-45)[:], "boxes": boxes}])
    assert (found["lit_share"], set(found["bodies"])) == (1, {"Car", "Floor"})
