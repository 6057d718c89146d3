import bpy
import numpy as np
import pytest
import shapely

from samples import figure
from scenes import (
    Refusal,
    animate,
    api,
    box,
    collection,
    corners,
    cube,
    floor,
    link,
    load,
    mesh,
    select,
    slab,
    snapshot,
    sun,
    update,
    wall,
    world_triangles,
)


def runs(guide, obstacles, *ends, **options):
    found = api.find_contacts(guide, obstacles, *ends, **options)
    return [(c.obstacle.name, c.first_frame, c.last_frame) for c in found]


def there_and_back(**settings):
    """The shadow spans x from frame - 1 to frame + 3, and turns back at frame 10."""
    animate(caster := cube(), "location", {0: 0, 10: 10, 20: 0}, 0)
    return api.add_shadow_bounds(caster, sun(), **settings)


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.slow
def test_runs_for_each_obstacle(exact):
    guide = there_and_back()
    car, aside = box((5.5, 0, 0), (6.5, 3, 1), "Car"), box((5, 1.01, 0), (6, 3, 1), "Aside")
    bridge, end = box((4, -9, 5), (6, 9, 6), "Bridge"), box((12.5, 0, 0), (14, 1, 1), "End")
    before = snapshot()
    found = runs(guide, [car, aside, bridge, end], 0, 20, exact=exact)
    assert found == [("Car", 3, 7), ("Car", 13, 17), ("End", 10, 10)]
    assert snapshot() == before


def test_obstacle_and_sun_move_too():
    animate(lamp := sun(), "rotation_euler", {4: -np.pi / 4, 5: -2}, 1)
    guide = api.add_shadow_bounds(cube(), lamp, land_on="PLANE")
    animate(car := box((0, 0, 0), (1, 1, 1), "Car"), "location", {1: 4.5, 9: -3.5}, 0)
    assert runs(guide, car, 1, 9) == [("Car", 3, 4)]


def test_exact_sees_gaps_and_ignores_the_margin():
    legs = [box((0, y, 0), (0.2, y + 0.2, 2)) for y in (-1, 1)]
    guide = api.add_shadow_bounds(legs, sun(), margin=1, source="BOUNDING_BOX")
    between, beyond = box((1, -0.5, 0), (2, 0.5, 1), "Between"), box((2.5, -1, 0), (3, 1, 1))
    assert len(runs(guide, [between, beyond], 1, 1)) == 2
    assert runs(guide, [between, beyond], 1, 1, exact=True) == []


def test_exact_respects_max_length():
    guide = api.add_shadow_bounds(cube(), sun(5), max_length=3, margin=2)
    close, far = box((3.9, 0, 0), (9, 1, 1), "Close"), box((4.1, 0, 0), (9, 1, 1), "Far")
    assert runs(guide, [close, far], 1, 1, exact=True) == [("Close", 1, 1)]


def true_shadow(objects, light):
    """Each triangle cut at the ground and thrown along the light, as shapely shapes."""
    shapes = []
    for triangle in world_triangles(objects):
        edges = zip(triangle, np.roll(triangle, 1, axis=0), strict=True)
        cuts = [a + (b - a) * a[2] / (a[2] - b[2]) for a, b in edges if a[2] * b[2] < 0]
        if len(lit := np.array([*triangle[triangle[:, 2] >= 0], *cuts])):
            shapes.append(
                shapely.multipoints((lit - lit[:, 2:] / light[2] * light)[:, :2]).convex_hull
            )
    return shapes


@pytest.mark.parametrize(
    ("model", "fit"),
    [
        ("figure", "WORLD"),
        ("models/Fox.glb", "TIGHTEST"),
        ("models/kenney_platformer/character.glb", "SUN"),
    ],
)
def test_shapely_agrees(model, fit):
    roots = [figure.walker(24)] if model == "figure" else load(model)
    family = [*roots, *(child for root in roots for child in root.children_recursive)]
    animate(lamp := sun(35), "rotation_euler", {1: 0, 24: 6}, 2)
    size = np.ptp(world_triangles(family)[:, :, 2])
    guide = api.add_shadow_bounds(roots, lamp, fit=fit, ground_height=0)
    roots[0].delta_location.z = -0.2 * size
    rng, posts = np.random.default_rng(1), []
    for x, y, turn in rng.uniform(-1, 1, (25, 3)):
        posts.append(slab(0, 0.3 * size, 0, 0.03 * size))  # Painted on the ground.
        posts[-1].location = (x * size, y * size, 0)
        posts[-1].rotation_euler.z = 3 * turn
    feet = [
        shapely.multipoints(world_triangles([p])[:, :, :2].reshape(-1, 2)).convex_hull
        for p in posts
    ]
    expected = {False: set(), True: set()}
    for frame in range(1, 25):
        bpy.context.scene.frame_set(frame)
        shapes = {
            True: true_shadow(family, -np.array(lamp.matrix_world.col[2].xyz)),
            False: [shapely.multipoints(corners(guide)[:, :2]).convex_hull],
        }
        for exact, shadow in shapes.items():
            touched = [shapely.intersects(foot, shadow).any() for foot in feet]
            expected[exact] |= {(posts[i].name, frame) for i in np.flatnonzero(touched)}
    assert set() < expected[True] < expected[False]
    for exact, pairs in expected.items():
        found = runs(guide, posts, 1, 24, exact=exact, substeps=1)
        assert {(name, f) for name, first, last in found for f in range(first, last + 1)} == pairs


def touched(obstacles, land_on, **settings):
    """The names of those that the usual cube's true shadow lands on."""
    caster = bpy.data.objects.get("Cube") or cube()
    guide = api.add_shadow_bounds(caster, sun(), land_on=land_on, **settings)
    return [name for name, *_ in runs(guide, obstacles, 1, 1, exact=True)]


@pytest.mark.parametrize("land_on", ["PLANE", "SCENE"])
@pytest.mark.parametrize("thickness", [0, 0.5, 4])
def test_exact_goes_by_the_obstacles_own_triangles(land_on, thickness):
    floor()
    car, awning = box((1.5, 0, 0.3), (4, 3, 1.5), "Car"), box((1, -3, 2.5), (4, 3, 2.6), "Awning")
    ring = [(x, y, z) for x, y in ((-5, -5), (5, -5), (5, 5), (-5, 5)) for z in (0, 1)]
    yard = mesh("Yard", ring, [(n, n + 1, (n + 3) % 8, (n + 2) % 8) for n in range(0, 8, 2)])
    bend = mesh(
        "Bend",
        [(-2, 1.5, 0), (3.5, 1.5, 0), (3.5, -4, 0), (-2, 1.5, 1), (3.5, 1.5, 1), (3.5, -4, 1)],
        [(0, 1, 4, 3), (1, 2, 5, 4)],
    )
    buried = box((1.5, -1, -2), (2.5, 0, -0.1), "Buried")
    assert touched([car, awning, yard, bend, buried], land_on, thickness=thickness) == ["Car"]


def test_a_wall_keeps_the_shadow_off_the_car():
    floor(), (barrier := wall(1.5))
    car = box((2, 0, 0), (4, 3, 1), "Car")
    assert (touched([car], "SCENE"), touched([car], "PLANE")) == ([], ["Car"])
    assert touched([car, barrier], "SCENE") == ["Wall"]
    assert touched([car, barrier], "SCENE", ignore=collection("Clear", car, barrier)) == [
        "Car",
        "Wall",
    ]


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("how", ["api", "operator"])
def test_cars_listed_with_their_parent_which_holds_the_caster(how, exact):
    guide, street = there_and_back(), link("Street")
    cars = [box((5.5, 0, 0), (6.5, 3, 1), "Near"), box((50, 0, 0), (51, 3, 1), "Far")]
    for obj in (*cars, caster := bpy.data.objects["Cube"]):
        obj.parent = street
    if how == "api":
        found = runs(guide, [street, caster, *cars], 0, 10, exact=exact)
    else:
        select(street, caster, *cars, guide)
        bpy.ops.shadow_reach.find_contacts(frame_start=0, frame_end=10, exact=exact)
        found = [
            (r.obstacle.name, r.first_frame, r.last_frame)
            for r in guide.shadow_reach.shadow.contacts
        ]
    assert found == [("Near", 3, 7)]
    assert runs(guide, street, 0, 10, exact=exact)[0][1:] == (3, 10 - 3 * exact)


@pytest.mark.parametrize("exact", [False, True])
def test_substeps_catch_a_fast_car(exact):
    guide = api.add_shadow_bounds(cube(), sun())
    animate(car := box((1.5, 0, 0), (2.5, 1, 1), "Car"), "location", {1: -13, 4: 17}, 1)
    assert runs(guide, car, 1, 4, exact=exact, substeps=1) == []
    assert runs(guide, car, 1, 4, exact=exact) == [("Car", 2, 2)]
    assert runs(guide, car, 1, 4, exact=exact, substeps=8) == [("Car", 2, 2)]
    with pytest.raises(Refusal, match="substeps cannot be 0"):
        runs(guide, car, substeps=0)


def test_obstacles_are_remembered_and_the_guide_shows_a_touch():
    guide, scene = there_and_back(thickness=0.2, land_on="PLANE"), bpy.context.scene
    car, raised = box((5.5, 0, 0), (6.5, 3, 1), "Car"), box((11.2, 0, 0.3), (14, 3, 1), "Raised")
    select(car, raised, guide)
    bpy.ops.shadow_reach.find_contacts(frame_start=0, frame_end=10)
    stored = guide.shadow_reach.shadow
    assert (stored.contact_frames, stored.rejected_frames, stored.missed_frames) == (5, 0, 2)
    for frame, touching in ((2, False), (3, True), (8, False)):
        scene.frame_set(frame)
        assert stored.touching == touching
    car.location.x = 2
    update()
    assert (stored.touching, api.is_outdated(guide)) == (True, True)
    select(guide)
    bpy.ops.shadow_reach.find_contacts(frame_start=0, frame_end=10)
    assert [(run.first_frame, run.last_frame) for run in stored.contacts] == [(5, 9)]
    assert (api.is_outdated(guide), guide.shadow_reach.warning) == (False, "")


def test_obstacles_need_geometry():
    with pytest.raises(Refusal, match="no visible geometry"):
        api.find_contacts(there_and_back(), link("Empty"), 1, 2)


def test_panel_operators():
    guide, scene, ops = there_and_back(margin=1), bpy.context.scene, bpy.ops.shadow_reach
    car, wheel = box((5.5, 0, 0), (6.5, 3, 1), '车 "1"'), box((6, 0, 0), (6.1, 1, 1))
    wheel.parent = car
    select(car, wheel, bpy.data.objects["Cube"], guide)
    ops.find_contacts(frame_start=0, frame_end=20)
    stored = guide.shadow_reach.shadow
    listed = [(run.obstacle, run.first_frame, run.last_frame) for run in stored.contacts]
    assert listed == [(car, 2, 8), (car, 12, 18)]
    assert (stored.contact_frames, stored.rejected_frames) == (14, 4)
    select(guide)
    ops.show_contact(index=1)
    assert (scene.frame_current, car.select_get()) == (12, True)
    ops.add_contact_markers(), ops.add_contact_markers()
    assert sorted(marker.frame for marker in scene.timeline_markers) == [2, 8, 12, 18]
    assert all(car.name in marker.name for marker in scene.timeline_markers)


@pytest.mark.parametrize("exact", [False, True])
def test_where_the_tests_disagree_both_lists_are_kept(exact, cli, tmp_path):
    bpy.ops.wm.read_homefile(use_empty=True)
    guide = there_and_back(margin=1)
    select(box((5.5, 0, 0), (6.5, 3, 1), "Car"), guide)
    bpy.ops.shadow_reach.find_contacts(frame_start=0, frame_end=10, exact=exact)
    stored = guide.shadow_reach.shadow
    asked, other = (
        [(run.first_frame, run.last_frame) for run in rows]
        for rows in (stored.contacts, stored.other_contacts)
    )
    assert (asked, other) == (([(3, 7)], [(2, 8)]) if exact else ([(2, 8)], [(3, 7)]))
    bpy.ops.shadow_reach.show_contact(index=0, other=True)
    assert bpy.context.scene.frame_current == other[0][0]
    bpy.ops.wm.save_as_mainfile(filepath=str(path := tmp_path / "car.blend"))
    printed = cli("contacts", "--obstacles", "Car", "--frame-end", "10", file=path)[2]
    assert "3 to 7, by the shadow" in printed and "2 to 8, by the guide" in printed


def test_a_box_is_not_tested_past_its_keys():
    guide = there_and_back()
    select(car := box((5.5, 0, 0), (6.5, 3, 1), "Car"), guide)
    bpy.ops.shadow_reach.find_contacts(frame_start=0, frame_end=10)
    api.bake(guide, 4, 5)
    listed = [(run.first_frame, run.last_frame) for run in guide.shadow_reach.shadow.contacts]
    assert (listed, runs(guide, car, 0, 10)) == ([(3, 7)], [("Car", 3, 7)])
    assert not api.is_outdated(guide)
