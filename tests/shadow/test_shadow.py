import dataclasses
import math

import bmesh
import bpy
import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from mathutils import Vector

from scenes import (
    Refusal,
    api,
    box,
    collection,
    corners,
    cube,
    direction,
    grid,
    guide_span,
    inner,
    instance_of,
    link,
    mesh,
    near,
    scatter,
    select,
    shine,
    slab,
    snapshot,
    span,
    sun,
    update,
    world_triangles,
)


def measured(casters, lamp=None, **settings):
    return span(api.measure_shadow(casters, lamp or sun(), land_on="PLANE", **settings))


def test_cube():
    shadow = api.measure_shadow([cube()], sun())
    assert span(shadow) == near((-1, 3, -1, 1))
    assert shadow.size[:] == near((4, 2, 0.5))
    assert (shadow.area, shadow.matrix[0][3]) == near((8, 1))
    assert (shadow.matrix @ Vector((0.5, 0.5, 0.5)))[:] == near((3, 1, 0.25))
    assert sorted(round(p.x) for p in shadow.outline)[:: len(shadow.outline) - 1] == [-1, 3]


def test_results_are_frozen_and_nothing_changes():
    caster, lamp = cube(), sun()
    before = snapshot()
    shadow = api.measure_shadow(caster, lamp)
    assert snapshot() == before
    with pytest.raises(dataclasses.FrozenInstanceError):
        shadow.area = 0
    with pytest.raises(TypeError):
        shadow.center.x = 0


def test_cube_sunk_halfway_is_cut():
    assert measured(cube(location=(0, 0, -1))) == near((-1, 2, -1, 1))


def test_slanted_edge_is_cut_where_it_crosses():
    spike = mesh("Spike", [(0, 0, 1), (-4, 2, -1), (-4, -2, -1)], [(0, 1, 2)])
    assert measured(spike) == near((-2, 1, -1, 1))


def test_light_going_up_shades_from_below():
    assert measured(cube(), sun(-45), ground_height=5) == near((2, 6, -1, 1))


def test_sun_straight_down():
    assert measured(cube(), sun(90, 33), fit="SUN") == near((-1, 1, -1, 1))


def test_flat_caster_on_the_ground_is_its_own_shadow():
    assert measured(slab(0, 1, 0, 2)) == near((0, 1, 0, 2))


@pytest.mark.parametrize(
    ("down", "settings", "cause"),
    [
        (0, {}, "level"),
        (-20, {}, "below the horizon"),
        (45, {"ground_height": 5}, "under the ground"),
    ],
)
def test_no_shadow_names_its_cause(down, settings, cause):
    caster, lamp = cube(), sun(down)
    before = snapshot()
    with pytest.raises(Refusal, match=cause):
        api.add_shadow_bounds(caster, lamp, **settings)
    assert snapshot() == before


def test_margin_thickness_and_max_length():
    caster = cube()
    shadow = api.measure_shadow(caster, sun(), margin=0.5, thickness=2)
    assert (*span(shadow), shadow.size.z, shadow.area) == near((-1.5, 3.5, -1.5, 1.5, 2, 8))
    assert measured(caster, sun(1), max_length=5) == near((-1, 6, -1, 1))
    assert measured(caster, sun(1, 90), max_length=5) == near((-1, 1, -1, 6))
    assert measured(caster, max_length=50) == near((-1, 3, -1, 1))
    with pytest.raises(Refusal, match="Max Length"):
        measured(cube(location=(0, 0, 20)), max_length=5)


@pytest.mark.parametrize("fit", ["SUN", "TIGHTEST"])
def test_turned_fits(fit):
    caster = cube()
    caster.rotation_euler.z = math.radians(30)
    shadow = api.measure_shadow(caster, sun(45, 30), fit=fit)
    assert shadow.size[:2] == near((4, 2))
    assert shadow.center[:] == near(direction(0, 30))
    assert shadow.matrix.to_euler().z == near(math.radians(30))


def test_bounding_box_source():
    lean = mesh("Lean", [(1, -1, 0), (1, 1, 0), (-1, 0, 2)], [(0, 1, 2)])
    assert measured(lean) == near((1, 1, -1, 1))
    assert measured(lean, source="BOUNDING_BOX") == near((-1, 3, -1, 1))


def test_wall_as_ground_never_casts():
    screen = slab(-50, 50, -50, 50)
    screen.location.x, screen.rotation_euler.y = 3, -math.pi / 2
    shadow = api.measure_shadow([cube(), screen], sun(), ground=screen)
    points = np.array(shadow.outline)
    assert (*points.min(0), *points.max(0)) == near((3, -1, -4, 3, 1, 0))


def test_ground_under_a_stretched_parent_is_its_own_plane():
    ramp = slab(-9, 9, -9, 9)
    ramp.parent, ramp.rotation_euler.y = link("Parent"), math.pi / 4
    ramp.parent.scale.x = 4
    for point in api.measure_shadow(cube(location=(0, 0, 5)), sun(), ground=ramp).outline:
        assert point.z == near(-point.x / 4)


def test_geometry_nodes_instances():
    assert measured(scatter([(0, 0, 1), (10, 5, 1)])) == near((-1, 13, -1, 6))


def test_many_instances_match_a_plain_projection():
    points = np.random.default_rng(0).uniform((-30, -30, -3), (30, 30, 6), (3000, 3))
    shadow = api.measure_shadow(scatter(points), sun(45, 90))
    lit = points[points[:, 2] > -1]
    ends = [
        (x + dx, y + dy + max(z + dy, 0)) for x, y, z in lit for dx in (-1, 1) for dy in (-1, 1)
    ]
    assert shadow.area == pytest.approx(shapely.MultiPoint(ends).convex_hull.area, rel=1e-5)


def test_collection_instance():
    source = collection("Source", cube(), linked=False)
    assert measured(instance_of(source, (5, 0, 0))) == near((4, 8, -1, 1))


def test_array_modifier_and_shape_key():
    caster = cube()
    caster.modifiers.new("Array", "ARRAY").count = 3
    assert measured(caster) == near((-1, 7, -1, 1))
    caster.shape_key_add()
    key = caster.shape_key_add()
    key.data[7].co.z, key.value = 6, 0.5
    assert measured(caster) == near((-1, 9, -1, 1))


def test_curves_and_text():
    bpy.ops.object.text_add(location=(0, 0, 1))
    text = bpy.context.object
    bpy.ops.curve.primitive_bezier_circle_add(location=(9, 0, 1))
    ring = bpy.context.object
    ring.data.bevel_depth, ring.data.bevel_resolution = 0.5, 30
    assert measured(ring) == near((8.29, 11.71, -1.5, 1.5), 0.02)
    x = world_triangles([text])[:, :, 0]
    assert measured(text)[:2] == near((x.min() + 1, x.max() + 1))


@pytest.mark.parametrize("instanced", [False, True])
def test_edit_mode(instanced):
    caster = cube()
    copy = instance_of(collection("Source", caster))
    select(caster)
    bpy.ops.object.mode_set(mode="EDIT")
    editing = bmesh.from_edit_mesh(caster.data)
    editing.verts.ensure_lookup_table()
    editing.verts[7].co.z = 5
    bmesh.update_edit_mesh(caster.data)
    assert measured(copy if instanced else caster) == near((-1, 6, -1, 1))
    assert caster.mode == "EDIT"


def test_visible_descendants_cast_and_guides_do_not():
    root, lamp = link("Root"), sun()
    shown, hidden, disabled = cube(), cube(location=(9, 0, 0)), cube(location=(0, 9, 0))
    shown.parent = hidden.parent = root
    disabled.parent = shown
    update()
    hidden.hide_set(True)
    disabled.hide_viewport = True
    api.add_shadow_bounds(root, lamp, margin=3).parent = root
    assert measured(root, lamp) == near((-1, 3, -1, 1))


def test_mirrored_parent_and_mirrored_sun():
    caster, lamp = cube("角色", location=(5, 0, 0)), sun(-45, 180)
    caster.parent = link("父")
    caster.parent.scale.x = lamp.scale.z = -1
    assert measured(caster, lamp) == near((-6, -2, -1, 1))


def test_far_from_the_origin():
    shadow = api.measure_shadow(cube(location=(10_000, -10_000, 0)), sun(), fit="TIGHTEST")
    assert shadow.size[:2] == near((4, 2))


def test_centimeter_scene_gets_real_world_defaults():
    bpy.context.scene.unit_settings.scale_length = 0.01
    shadow = api.measure_shadow(box((-100, -100, 0), (100, 100, 200)), sun())
    assert shadow.size[:] == near((400, 200, 50), 0.01)


@pytest.mark.parametrize("how", ["object", "collection"])
def test_disabled_sun_is_read_where_it_is_now(how):
    caster, lamp = cube(), sun()
    home = collection("Lights", lamp)
    api.add_shadow_bounds(caster, lamp)
    (lamp if how == "object" else home).hide_viewport = True
    update()
    assert measured(caster, shine(lamp, 45, 180)) == near((-3, 1, -1, 1))


def test_render_only_modifier_warns():
    caster = cube()
    caster.modifiers.new("Array", "ARRAY").show_viewport = False
    shadow = api.measure_shadow(caster, sun())
    assert span(shadow) == near((-1, 3, -1, 1))
    assert "rendered shadow differs" in shadow.warnings[0]
    assert "rendered shadow differs" in api.add_shadow_bounds(caster).shadow_reach.warning


def test_order_in_which_the_sun_is_chosen():
    caster = cube()

    def heading(lamp=None):
        x, y, _ = api.measure_shadow(caster, lamp).center
        return round(math.degrees(math.atan2(y, x)))

    with pytest.raises(Refusal, match="no Sun, point or spot lamp"):
        heading()
    only = sun(45, 10)
    assert heading() == 10
    picked, chosen, active, passed = (sun(45, angle) for angle in (20, 30, 40, 50))
    with pytest.raises(Refusal, match="several Suns"):
        heading()
    bpy.context.scene.shadow_reach.sun = picked
    assert heading() == 20
    select(chosen, caster)
    assert heading() == 30
    select(chosen, only, caster)
    with pytest.raises(Refusal, match="Several lamps are selected"):
        heading()
    select(chosen, active)
    assert (heading(), heading(passed)) == (40, 50)


@pytest.mark.parametrize("shape", ["BOX", "EMPTY", "HULL"])
def test_guide(shape):
    guide = api.add_shadow_bounds(cube(), sun(), shape=shape, margin=0.5)
    points = corners(guide)
    assert (*points.min(0), *points.max(0)) == near((-1.5, -1.5, -0.25, 3.5, 1.5, 0.25))
    assert guide.scale[:] == near((1, 1, 1) if shape == "HULL" else (5, 3, 0.5))
    assert guide.hide_render
    assert [home.name for home in guide.users_collection] == ["Shadow & Reach"]
    if shape == "EMPTY":
        assert (guide.empty_display_type, guide.empty_display_size) == ("CUBE", 0.5)
    else:
        solid = bmesh.new()
        solid.from_mesh(guide.data)
        assert solid.calc_volume(signed=True) == near(7.5 if shape == "HULL" else 1)


def test_hull_follows_the_outline():
    guide = api.add_shadow_bounds(cube(), sun(45, 45), shape="HULL")
    assert shapely.MultiPoint(corners(guide)[:, :2]).convex_hull.area == near(4 + 4 * 2**0.5)


def test_refresh_in_place_and_between_shapes():
    caster = cube()
    guide = api.add_shadow_bounds(caster, sun(), live=False)
    guide["note"], caster.location.y = "kept", 5
    assert api.refresh(guide) == guide
    assert guide_span(guide) == near((-1, 3, 4, 6))
    for shape, kind in [("HULL", "MESH"), ("EMPTY", "EMPTY"), ("BOX", "MESH")]:
        guide.shadow_reach.shadow.shape = shape
        guide = api.refresh(guide)
        assert (guide.type, guide.name, guide["note"]) == (kind, "Cube Shadow", "kept")
        assert guide_span(guide) == near((-1, 3, 4, 6))
        assert len(bpy.data.objects) == 3


_coordinate = st.floats(-8, 8, width=32)


@given(
    st.lists(st.tuples(_coordinate, _coordinate, _coordinate), min_size=2, max_size=30),
    st.floats(5, 90),
    st.floats(-180, 180),
    st.sampled_from(["WORLD", "SUN", "TIGHTEST"]),
)
def test_every_projected_vertex_is_inside_and_the_box_is_tight(points, down, heading, fit):
    points = np.array([(0, 0, 1), *points])
    triangles = [(0, i, i + 1) for i in range(1, len(points) - 1)]
    caster, lamp = mesh("Fan", points, triangles), sun(down, heading)
    shadow = api.measure_shadow(caster, lamp, fit=fit, margin=1, land_on="PLANE")
    edges = [points[list(edge.vertices)] for edge in caster.data.edges]
    cuts = [a + (b - a) * a[2] / (a[2] - b[2]) for a, b in edges if a[2] * b[2] < 0]
    lit, light = (
        np.array([*points[points[:, 2] >= -1e-6], *cuts]),
        np.array(direction(-down, heading)),
    )
    thrown = lit - lit[:, 2:] / light[2] * light
    local = (thrown - shadow.center) @ np.array(shadow.matrix.to_3x3().normalized())
    assert local.max(0)[:2] == pytest.approx(np.array(shadow.size[:2]) / 2 - 1, abs=2e-3)
    assert local.min(0)[:2] == pytest.approx(1 - np.array(shadow.size[:2]) / 2, abs=2e-3)
    hull = shapely.MultiPoint(thrown[:, :2]).convex_hull
    assert shadow.area == pytest.approx(hull.area, abs=0.02)
    if fit == "TIGHTEST":
        area = (shadow.size.x - 2) * (shadow.size.y - 2)
        assert area == pytest.approx(shapely.oriented_envelope(hull).area, abs=0.05)


def test_points_in_a_line_lose_no_corner():
    polygon, rng = inner("core.geometry.polygon"), np.random.default_rng(0)
    for trial in range(1000):
        points = rng.integers(0, 4 + trial % 9, (rng.integers(3, 200), 2)) * rng.uniform(0.1, 5, 2)
        points = points @ polygon.rotation(trial % 2 * trial) + rng.normal(
            0, trial % 3 * 1e-7, points.shape
        )
        assert polygon.area(polygon.hull(points.T)) == near(
            shapely.MultiPoint(points).convex_hull.area
        )


def test_outline_of_a_dense_mesh():
    terrain = grid(150, 10, height=lambda x, y: 3 + np.sin(x * 2) * np.cos(y * 3))
    points = np.array([vertex.co for vertex in terrain.data.vertices])
    hull = shapely.MultiPoint(points[:, :2] + points[:, 2:] * (0.6, 0.8)).convex_hull
    shadow = api.measure_shadow(terrain, sun(45, math.degrees(math.atan2(0.8, 0.6))))
    assert hull.hausdorff_distance(shapely.Polygon(np.array(shadow.outline)[:, :2])) < 1e-4
