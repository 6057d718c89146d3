"""Shadows on dense surfaces, exact contacts and the lit share, which all go by rays."""

import math
from itertools import product

import bpy
import numpy as np
import pytest

from samples import shapes
from samples.ray_judge import Meshes, judge
from scenes import (
    animate,
    api,
    box,
    collection,
    cube,
    floor,
    guide_span,
    inner,
    instance_of,
    link,
    load,
    mesh,
    near,
    quad,
    select,
    shine,
    slab,
    span,
    sun,
    update,
    work,
)


def dense(obj, levels=6):
    """The same surface, in 4 ** levels times as many faces."""
    modifier = obj.modifiers.new("Dense", "SUBSURF")
    modifier.subdivision_type, modifier.levels, modifier.render_levels = "SIMPLE", levels, levels
    return obj


def bulb(location, kind="POINT"):
    lamp = link("Lamp", bpy.data.lights.new("Lamp", kind), location)
    lamp.data.shadow_soft_size = 0
    return lamp


def sides(casters, lamp, **settings):
    shadow = api.measure_shadow(casters, lamp, thickness=0, **settings)
    return (*span(shadow), shadow.center.z - shadow.size.z / 2, shadow.center.z + shadow.size.z / 2)


def touches(casters, lamp, obstacle, **options):
    guide = api.add_shadow_bounds(casters, lamp, live=False)
    return bool(api.find_contacts(guide, obstacle, 1, 1, exact=True, **options))


@pytest.mark.parametrize("how", ["plain", "mirrored", "instanced", "far", "centimeters", "flat"])
def test_the_box_on_a_dense_block(how):
    size, y = 100 if how == "centimeters" else 1, 3000 * (how == "far")
    bpy.context.scene.unit_settings.scale_length = 1 / size
    ground, caster = floor(), cube()
    block = dense(box((1.5, -1.5, 0), (4, 1.5, 0 if how == "flat" else 0.75)))
    for obj in (ground, caster, block):
        obj.scale, obj.location.y = (size,) * 3, y
    block.scale.y *= -1 if how == "mirrored" else 1
    block.scale.z *= how != "flat"
    if how == "instanced":
        instance_of(collection("Prefab", block, linked=False))
    work.clear()
    expected = (-1, 3, y - 1, y + 1, 0, 0) if how == "flat" else (-1, 2.25, y - 1, y + 1, 0, 0.75)
    assert sides(caster, sun()) == near(np.multiply(expected, size), (0.004 if y else 0.002) * size)
    assert work["ray trees built"] == (how != "flat")


@pytest.mark.parametrize(
    ("kind", "fit"),
    [
        *product(["SUN", "POINT"], ["WORLD", "SUN", "TIGHTEST"]),
        pytest.param("SPOT", "WORLD", marks=[pytest.mark.slow, pytest.mark.core]),
    ],
)
def test_the_box_does_not_jump_where_the_route_changes(kind, fit):
    floor()
    stairs = [box((0.8 + 0.5 * n, -2, 0), (3.5, 2.2, 0.2 * n + 0.2)) for n in range(3)]
    caster = box((-0.3, -0.4, 0), (0.3, 0.4, 1.8))
    caster.rotation_euler.z = 0.4
    lamp = sun(35, 20) if kind == "SUN" else bulb((-3, -1, 4), kind)
    if kind == "SPOT":
        shine(lamp, 45, 20).data.spot_size = 0.5
    plain = api.measure_shadow(caster, lamp, fit=fit)
    for step in stairs:
        dense(step)
    by_rays = api.measure_shadow(caster, lamp, fit=fit)
    assert work["ray trees built"] >= 3
    assert (*by_rays.center, *by_rays.size) == near((*plain.center, *plain.size), 0.01)
    assert by_rays.area == pytest.approx(plain.area, rel=0.02)


def test_light_through_a_crack_lands_far_behind():
    floor()
    for low, high in ((-2, 0.3), (0.302, 2)):
        dense(box((1.2, low, 0), (1.21, high, 3)))
    assert sides(cube(), sun())[1] == near(3, 0.005)


def test_a_lamp_among_the_casters_in_a_dense_room():
    dense(box((-4, -4, -4), (4, 4, 4), "Room"))
    cage, lamp = box((-1, -1, -1), (1, 1, 1)), bulb((0.2, 0.1, 0.3))
    assert sides(cage, lamp) == near((-4, 4) * 3, 0.002)


def test_dense_surfaces_shade_and_let_light_through_by_their_switches():
    floor()
    roof, caster, lamp = dense(slab(-9, 0, -4, 4, 5, "Roof"), 7), cube(), sun()
    shadow = api.measure_shadow(caster, lamp)
    assert (shadow.in_shade, shadow.lit_share, '"Roof"' in shadow.warnings[0]) == (True, 0, True)
    roof.visible_shadow = False
    dense(box((1.5, -2, 0), (1.6, 2, 3))).visible_shadow = False
    assert sides(caster, lamp) == near((-1, 3, -1, 1, 0, 1.5), 0.003)


def test_a_car_that_moves_keeps_its_trees():
    floor()
    car = link("Car")
    parts = [dense(box((1.5, -1, 0), (4, 1, z))) for z in (0.5, 0.6, 0.75)]
    for part in parts:
        part.parent = car
    animate(car, "location", {1: 0, 6: 0.5}, 0), animate(car, "rotation_euler", {6: 0, 9: 0.3}, 2)
    work.clear()
    guide = api.add_shadow_bounds(cube(), sun())
    assert len(api.find_contacts(guide, parts[0], 1, 9, exact=True)) == 1
    assert work["ray trees built"] == 1

    # A part that is dragged gets a tree of its own, once.
    for height in (0.1, 0.2, 0.25):
        parts[2].location.z = height
        update()
        assert guide_span(guide)[1] == near(2.25 - height, 0.002)
    assert work["ray trees built"] == 3


@pytest.mark.parametrize(
    ("obstacle", "expected"),
    [
        (lambda: box((2, 0.3, 0), (2.0003, 0.3003, 0.4)), True),  # A wire.
        (lambda: dense(box((2, 0.3, 0.2), (2.003, 0.303, 0.203)), 4), True),  # A bead.
        (lambda: box((2, 0.999, 0), (3, 2, 0.2)), True),
        (lambda: box((2, 1.001, 0), (3, 2, 0.2)), False),
        (lambda: dense(box((2.998, -2, 0), (4, 2, 1))), True),
        (lambda: dense(box((3.002, -2, 0), (4, 2, 1))), False),
        (lambda: box((-4, -1, 4), (-3, 1, 5)), False),  # Between the lamp and the caster.
        (lambda: slab(2, 2.5, 0, 0.5), True),  # Painted on the floor.
        (lambda: slab(2, 2.5, 0, 0.5, -0.001), False),
    ],
)
def test_contacts_at_the_finest(obstacle, expected):
    floor()
    assert touches(cube(), sun(), obstacle()) == expected


@pytest.mark.parametrize("is_dense", [False, True])
@pytest.mark.parametrize("gap", [0, 0.002])
def test_a_contact_through_a_slit(gap, is_dense):
    floor()
    for low, high in ((-3, 0.3), (0.3 + gap, 3)):
        panel = quad([(1.2, low, 0), (1.2, high, 0), (1.2, high, 5), (1.2, low, 5)])
        panel = dense(panel) if is_dense else panel
    assert touches(cube(), sun(), box((2, -3, 0), (4, 3, 0.3))) == (gap > 0)


@pytest.mark.parametrize("rise", [-0.001, 0.003])
def test_a_contact_with_a_mound_that_barely_comes_through_the_floor(rise):
    floor()
    mound = shapes.grid(41, 0.8, "Mound", lambda x, y: rise - 0.5 * (x * x + y * y) ** 0.5 / 3)
    mound.location = (2, 0.2, 0)  # Its cap is 10 cm², and has no silhouette.
    assert touches(cube(), sun(), mound) == (rise > 0)


def test_contacts_are_not_refused_for_detail():
    floor()
    crown, lamp = shapes.leaves(4000), sun()
    middle = api.measure_shadow(crown, lamp).center
    car = dense(box((middle.x, middle.y, 0), (middle.x + 1, middle.y + 1, 0.5)), 7)
    guide = api.add_shadow_bounds(crown, lamp, live=False)
    guide.shadow_reach.shadow.shape = "EXACT"
    select(car, guide)
    bpy.ops.shadow_reach.find_contacts(frame_start=1, frame_end=1, exact=True)
    assert len(guide.shadow_reach.shadow.contacts) == 1


def test_a_fast_car_is_caught_under_a_point_lamp():
    floor()
    animate(car := box((1.5, 0, 0), (2.5, 1, 1), "Car"), "location", {1: -33, 4: 42}, 1)
    guide = api.add_shadow_bounds(cube(), bulb((-4, 0, 5)))
    (run,) = api.find_contacts(guide, car, 1, 4, exact=True)
    assert (run.first_frame, run.last_frame) == (2, 2)


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.75, 1])
def test_the_lit_share_under_an_awning(share):
    floor()
    slab(-20, 0, 2 * share - 1 + 1e-3 * (2 * share - 1), 9, 5, "Awning")
    caster, lamp = cube(), sun()
    assert api.measure_shadow(caster, lamp).lit_share == near(share, 0.01)
    assert api.measure_shadow(caster, lamp, land_on="PLANE").lit_share == 1


def test_the_lit_share_of_a_thin_pole_and_in_a_spots_cone():
    floor()
    roof = slab(-9, 1, -9, 9, 6, "Roof")
    pole = mesh("Pole", [(0, 0, 1), (4, 4, 1), (4, 4.01, 1), (0, 0.01, 1)], [(0, 1, 2, 3)])
    assert api.measure_shadow(pole, sun(90)).lit_share == near(0.75, 0.02)
    bpy.data.objects.remove(roof)
    # A square of half-width a at distance d fills a solid angle of 4 asin(a² / (a² + d²)).
    spot = bulb((0, 0, 4), "SPOT")
    spot.data.spot_size = 2 * (half := 0.3)
    expected = 2 * math.pi * (1 - math.cos(half)) / (4 * math.asin(1 / 5))
    assert api.measure_shadow(cube(), spot).lit_share == near(expected, 0.01)


def test_light_at_any_points():
    """The module needs no casters and no view."""
    rays, lamps = inner("core.shadow.rays"), inner("core.shadow.lamp")
    corners = np.array([[(0, 0, 2), (4, 0, 2), (0, 4, 2)]], float)
    one, yes = np.zeros(1, int), np.ones(1, bool)
    roof = rays.bodies_of(
        inner("core.shadow.cast").Surfaces(corners, one, one, yes, yes), np.empty((0, 4))
    )
    points = np.array([(1, 1, 0), (3, 3, 0), (1, 1, 3), (1, 1, 2), (1, 1, -9)], float)
    down = np.array([0, 0, -1.0])
    assert rays.light_at(roof, lamps.Lamp(down), points, 1e-4).tolist() == [0, 1, 1, 1, 0]
    under = lamps.Lamp(down, np.array([1, 1, 1.0]), distance=5)
    assert rays.light_at(roof, under, points, 1e-4).tolist() == [1, 1, 0, 1, 0]


def load_ferrari():
    if bpy.app.version[:2] != (4, 5):
        pytest.skip("only the 4.5 wheel finds the Draco library that this file needs")
    return load("models/ferrari.glb")[0]


@pytest.mark.slow
def test_the_knight_walks_past_the_ferrari(tmp_path, cli):
    bpy.ops.wm.read_homefile(use_empty=True)
    ground, car, (knight,), lamp = floor(), load_ferrari(), load("models/Knight.glb"), sun(35, 15)
    animate(knight, "delta_location", {1: (-2.2, -6, 0), 12: (-2.2, 5, 0)})
    bpy.context.scene.frame_end = 12
    level, obstacle = Meshes([ground]), Meshes(car.children_recursive)
    select(bpy.data.objects["Knight_Helmet"])
    bpy.ops.shadow_reach.add_shadow_bounds(thickness=0)
    guide, expected, errors = bpy.context.object, [], []
    for frame in range(1, 13):
        bpy.context.scene.frame_set(frame)
        theirs = judge(Meshes(knight.children_recursive), lamp, level, obstacle, 0.005)
        expected += [frame] * (theirs.area_on_obstacle > 0)
        ends = np.column_stack([theirs.points.min(axis=0), theirs.points.max(axis=0)])
        errors += list(np.abs(guide_span(guide) - ends[:2].ravel()))
    assert 3 < len(expected) < 9 and np.percentile(errors, 90) < 0.02

    frames = [(expected[0], expected[-1])]
    for part in ("tire", "blue", "steering_metal"):
        found = api.find_contacts(guide, bpy.data.objects[part], exact=True, substeps=1)
        assert [(run.first_frame, run.last_frame) for run in found] == frames
    select(bpy.data.objects["nuts"], bpy.data.objects["glass"])
    bpy.ops.shadow_reach.find_contacts(exact=True, substeps=1)
    stored = guide.shadow_reach.shadow
    assert [(run.first_frame, run.last_frame) for run in stored.contacts] == frames
    bpy.ops.wm.save_as_mainfile(filepath=str(path := tmp_path / "car.blend"))
    printed = cli("contacts", "--obstacles", "wipers", "--exact", "--substeps", "1", file=path)[2]
    assert "wipers: frames {} to {}".format(*frames[0]) in printed


@pytest.mark.slow
@pytest.mark.core
@pytest.mark.parametrize(("down", "heading"), [(45, 0), (30, 135), (25, 180), (15, 90)])
def test_the_towns_ten_houses_are_cut_out(down, heading):
    """At these angles, Blender's triangulation can be made to lose edges."""
    load("levels/town/town_model.gltf")
    houses, lamp = bpy.data.objects["Houses"], sun(down, heading)
    cast = api.cast_shadow(houses, lamp)
    others = set(bpy.context.visible_objects) - set(houses.children_recursive)
    step, level = 0.08, Meshes(others)
    theirs = judge(Meshes(houses.children_recursive), lamp, level, level, step, far=300)
    normals = np.cross(*(cast.triangles[:, n] - cast.triangles[:, 0] for n in (1, 2)))
    facing_the_sun = np.abs(normals @ np.array(lamp.matrix_world.col[2].xyz)).sum() / 2
    assert facing_the_sun == pytest.approx(len(theirs.points) * step**2, rel=0.01)
