"""With no setting named, a script, the command line and the button all give the right answer."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Vector

from samples import figure
from scenes import (
    Refusal,
    animate,
    api,
    box,
    collection,
    cube,
    curve_end,
    floor,
    guide_span,
    hand,
    link,
    load,
    mesh,
    near,
    reopen,
    select,
    slab,
    span,
    sun,
    update,
    wall,
)

ops = bpy.ops.shadow_reach

pytestmark = pytest.mark.slow


def runs(contacts):
    return [(each.obstacle.name, each.first_frame, each.last_frame) for each in contacts]


def test_a_figure_on_the_towns_road(cli, tmp_path):
    bpy.ops.wm.read_homefile(use_empty=True)
    load("levels/town/town_model.gltf")
    walker = figure.walker(30)
    walker.delta_location = (-20, -15.8, 5.182)
    # The shadow is 3 m long, along +Y. The forward leg comes to x = -18.6 between frames 10 and 20.
    car = box((-18.6, -15, 5.2), (-17, -14, 6.4), "Car")
    sun(31, 90)
    bpy.context.scene.frame_end = 30
    bpy.context.scene.frame_set(1)
    reopen(path := tmp_path / "town.blend")
    walker, car = bpy.data.objects["Figure"], bpy.data.objects["Car"]
    shadow = api.measure_shadow(walker)
    assert (shadow.center[:], shadow.warnings) == (near((-20, -14.4, 5.2), 0.2), ())
    ((_, first, last),) = by_script = runs(api.find_contacts(api.add_shadow_bounds(walker), car))
    assert (10 < first < 20, last) == (True, 30)

    select(walker), ops.add_shadow_bounds()
    guide = bpy.context.object
    select(car, guide), ops.find_contacts()
    assert (guide_span(guide), runs(guide.shadow_reach.shadow.contacts)) == (
        near(span(shadow)),
        by_script,
    )

    assert cli("shadow", "--casters", "Figure", file=path)[1]["center"] == near(shadow.center)
    (found,) = cli("contacts", "--casters", "Figure", "--obstacles", "Car", file=path)[1][
        "contacts"
    ]
    assert [tuple(found.values())] == by_script


@pytest.mark.parametrize(
    ("file", "point", "area"),
    [
        ("levels/hall.glb", (0.89, -4.43, 0.04), 173),
        # With a room of 87 m² that an arc drops into through a chink in its roof.
        ("levels/dungeon.obj", (16.83, 0.97, 10), 1908 + 87),
        # With a passage of 3.2 m by 12.8 m that lies under a closed room.
        ("levels/zdm2.glb", (15.443, -16.341, -2.016), 6058 + 41),
    ],
)
@pytest.mark.core
def test_arcs_and_maps_in_real_levels(file, point, area, cli, tmp_path):
    bpy.ops.wm.read_homefile(use_empty=True)
    load(file)
    controller = hand(-20, location=Vector(point) + Vector((0, 0, 1.5)))
    arc = api.trace_arc(controller)
    by_script = api.map_reach(controller).reachable_area
    assert area - 1 <= by_script <= 1.01 * area  # That area is without ridges and the like.
    select(controller), ops.add_reach_map()
    assert bpy.data.objects["Hand Reach"].shadow_reach.reach.reachable_area == by_script
    select(controller), ops.add_teleport_arc()
    guide = bpy.context.object
    assert (guide.shadow_reach.arc.status, curve_end(guide)[:]) == (arc.status, near(arc.end))
    bpy.data.batch_remove([guide, bpy.data.objects["Hand Reach"]])
    reopen(path := tmp_path / "real.blend")
    values = cli("arc", "--controller", "Hand", file=path)[1]
    assert (values["status"], values["end"]) == (arc.status, near(arc.end))
    assert cli("reach", "--start", "Hand", file=path)[1]["reachable_area"] == by_script


def test_naming_a_plane_asks_for_it():
    floor(), wall(2)
    caster, ground = cube(), link("Ground")
    sun()
    ends = [
        span(api.measure_shadow(caster, **settings))[1]
        for settings in (
            {},
            {"ground_height": 0},
            {"ground": ground},
            {"ground": None},
            {"ground": ground, "land_on": "SCENE"},
        )
    ]
    assert ends == near([2, 3, 3, 2, 2])
    select(caster), ops.add_shadow_bounds(ground="Ground")
    assert guide_span(bpy.context.object)[1] == near(3)


def test_a_guide_in_an_empty_scene_finds_the_level_when_it_comes():
    guide = api.add_shadow_bounds(cube(), sun())
    assert (guide_span(guide)[1], "no geometry under" in guide.shadow_reach.warning) == (
        near(3),
        True,
    )
    floor(-1), update()
    assert (guide_span(guide)[1], guide.shadow_reach.warning) == (near(4), "")


@pytest.mark.parametrize(("preset", "back_faces"), [("UNREAL_VR", "SOLID"), ("STEAMVR", "PASS")])
def test_an_engine_keeps_its_own_rules(preset, back_faces):
    stored = api.add_teleport_arc(hand(), preset=preset).shadow_reach.arc
    assert (stored.back_faces, stored.footing) == (back_faces, 0)


def test_a_scripts_operator_does_as_the_button_does():
    floor(half=5000)
    api.add_teleport_arc(controller := hand(), speed=7)
    select(controller), ops.add_reach_map(tile_size=4)
    stored = bpy.data.objects["Hand Reach"].shadow_reach.reach
    assert (stored.speed, stored.region.name) == (7, "Hand Region")


@pytest.mark.parametrize(("height", "leaks"), [(6.9, True), (7.25, False)])
@pytest.mark.parametrize("max_hops", [0, 5])
def test_a_raised_hand_clears_a_yards_walls(height, leaks, max_hops):
    """An arc rises 5.1 m, from 1.5 m or from 0.6 m higher."""
    slab(-8, 8, -8, 8)
    corners = [(x, y, z) for z in (0, height) for x, y in ((-4, -4), (4, -4), (4, 4), (-4, 4))]
    mesh("Walls", corners, [(n, n + 4, (n + 1) % 4 + 4, (n + 1) % 4) for n in range(4)])
    reach = api.map_reach(link("Start"), max_hops=max_hops)
    assert (reach.hops_to((6, 0, 0)) is not None, reach.can_return((6, 0, 0))) == (leaks, leaks)


@pytest.mark.parametrize(("gap", "crossed"), [(11.7, True), (12.5, False)])
def test_a_hand_stretched_over_a_ledge_crosses_a_wider_gap(gap, crossed):
    """The longest hop is 11.6 m from rest, and 12.2 m with the hand out. Tiles add up to 0.5 m."""
    slab(-2, 0, -1, 1), slab(gap, gap + 2, -1, 1)
    start = link("Start", location=(-1, 0, 0))
    assert api.map_reach(start, hand_reach=0).hops_to((gap + 1, 0, 0)) is None
    assert (api.map_reach(start).hops_to((gap + 1, 0, 0)) is not None) == crossed


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("speed", [1, 2.5, 9])
@pytest.mark.parametrize("phase", [0.4, 0.5, 0.6])
def test_a_small_box_that_crosses_between_two_frames(phase, speed, exact):
    """The shadow is 0.5 m wide. The box, of 20 cm, is in its middle at frame 3 and the phase."""
    floor()
    guide = api.add_shadow_bounds(box((-0.25, -0.25, 0), (0.25, 0.25, 2)), sun())
    keys = {frame: (frame - 3 - phase) * speed for frame in (1, 6)}
    crossing, beside = (
        box((x, -0.1, 0), (x + 0.2, 0.1, 0.2), name) for x, name in ((1, "In"), (2.4, "Out"))
    )
    animate(crossing, "location", keys, 1), animate(beside, "location", keys, 1)
    assert api.find_contacts(guide, crossing, 1, 6, exact, substeps=1) == []
    ((name, first, last),) = runs(api.find_contacts(guide, [crossing, beside], 1, 6, exact))
    assert (name, 3 <= first <= last <= 4) == ("In", True)


def test_a_swinging_bar_is_caught_and_slow_motion_takes_no_substeps():
    floor()
    guide = api.add_shadow_bounds(box((-0.25, -0.25, 0), (0.25, 0.25, 2)), sun())
    bar = box((0, -0.05, 0), (2, 0.05, 0.2), "Bar", location=(4, 0, 0))
    animate(bar, "rotation_euler", {1: math.radians(140), 2: math.radians(230)}, 2)
    assert runs(api.find_contacts(guide, bar, 1, 2))[0][:2] in {("Bar", 1), ("Bar", 2)}
    animate(car := box((1, 0.3, 0), (2, 4, 1), "Car"), "location", {1: 0, 9: 0.5}, 0)
    times = set()
    bpy.app.handlers.frame_change_post.append(lambda scene, _: times.add(scene.frame_current_final))
    assert (api.find_contacts(guide, car, 1, 9), times) == ([], set(range(1, 10)))


def falling_crate():
    """It falls 5.5 m in 1.06 s, so it lands on frame 26 or 27."""
    ground, crate = floor(), box((-0.5,) * 3, (0.5,) * 3, "Crate", location=(2, 0, 6))
    for obj, kind in ((ground, "PASSIVE"), (crate, "ACTIVE")):
        select(obj)
        bpy.ops.rigidbody.object_add(type=kind)
    return crate


def test_unbaked_physics_runs_from_its_start():
    crate = falling_crate()
    guide = api.add_shadow_bounds(cube(), sun())
    ((_, first, last),) = runs(api.find_contacts(guide, crate, 20, 40))
    assert (23 <= first <= 27, last) == (True, 40)


def test_unbaked_physics_is_baked_as_it_plays(cli, tmp_path):
    bpy.ops.wm.read_homefile(use_empty=True)
    api.add_shadow_bounds(falling_crate(), sun())
    reopen(path := tmp_path / "crate.blend")
    for frame in range(1, 42):  # The crate bounces, so playing it is the judge.
        bpy.context.scene.frame_set(frame)
    played = guide_span(bpy.data.objects["Crate Shadow"])
    assert played[1] < 5  # From where it starts, the shadow reaches to 9.
    bpy.ops.wm.open_mainfile(filepath=str(path))
    guide = bpy.data.objects["Crate Shadow"]
    api.bake(guide, 40, 42)
    bpy.context.scene.frame_set(41)
    assert (guide_span(guide), api.is_outdated(guide)) == (near(played), False)
    bpy.data.objects["Crate"].rigid_body.restitution = 1
    update()
    assert "outdated" in guide.shadow_reach.warning
    center = cli("shadow", "--casters", "Crate", "--frame", 41, file=path)[1]["center"]
    assert center[0] == near((played[0] + played[1]) / 2, 0.01)


@pytest.mark.parametrize("width", [1e-4, 1e-3, 2e-3, 4e-3])
def test_a_wire_across_the_arc_is_always_hit(width):
    floor()
    controller, wire = hand(), box((-width / 2, -1, -width / 2), (width / 2, 1, width / 2), "Wire")
    for x in np.linspace(0.3, 5.2, 30):
        wire.location = (x, 0, 1.5 - 9.81 * (x / 10) ** 2 / 2)
        assert api.trace_arc(controller).hit_object == wire


@pytest.mark.parametrize("coordinate", range(24))
@pytest.mark.parametrize("is_known", [False, True])
def test_any_nan_in_a_wall_is_refused(coordinate, is_known):
    floor()
    barrier, controller = box((3, -2, 0), (3.2, 2, 3), "Wall"), hand()
    if is_known:  # The index then has the wall as it was.
        api.trace_arc(controller)
    barrier.data.vertices[coordinate // 3].co[coordinate % 3] = math.nan
    with pytest.raises(Refusal, match=r'"Wall" has a vertex at NaN'):
        api.trace_arc(controller)


@pytest.mark.parametrize(
    "settings", [{}, {"source": "BOUNDING_BOX"}, {"max_length": 1}, {"shape": "HULL"}]
)
@pytest.mark.parametrize("land_on", ["PLANE", "SCENE"])
def test_loose_vertices_and_edges_cast_nothing(land_on, settings):
    floor()
    caster, lamp = cube(location=(0, 0, -0.5)), sun()
    clean = span(api.measure_shadow(caster, lamp, land_on=land_on, **settings))
    assert clean == near((-1, 2 if "max_length" in settings else 2.5, -1, 1))
    caster.data.vertices.add(2), caster.data.edges.add(1)
    caster.data.vertices.foreach_set(
        "co", [*np.ravel([v.co for v in caster.data.vertices][:8]), 100, 0, 3, 0, 50, -3]
    )
    caster.data.edges[-1].vertices = (8, 9)
    caster.data.update()
    mesh("Points", [(9, 9, 9)], []).parent = caster
    assert span(api.measure_shadow(caster, lamp, land_on=land_on, **settings)) == near(clean)


def test_a_loose_vertex_touches_nothing():
    guide = api.add_shadow_bounds(cube(), sun())
    car = mesh("Car", [(9, 0, 0), (9, 1, 0), (9, 0, 1), (0, 0, 0)], [(0, 1, 2)])
    assert api.find_contacts(guide, car, 1, 1) == []


def test_what_is_not_allowed_says_so_before_that_it_is_narrow():
    ground, _ = floor(), box((-0.02, -2, 0), (0.02, 2, 1), "Rail")
    controller = hand(-90)
    assert api.trace_arc(controller).status == "NO_ROOM"
    assert api.trace_arc(controller, allowed=collection("Floors", ground)).status == "NOT_ALLOWED"
