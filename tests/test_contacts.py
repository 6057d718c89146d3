import bpy
import numpy as np
import pytest
import shapely
from scenes import (
    Refusal,
    animate,
    api,
    box,
    corners,
    cube,
    link,
    load,
    select,
    snapshot,
    sun,
    world_triangles,
)

from samples import figure


def runs(guide, obstacles, *ends, **options):
    found = api.find_contacts(guide, obstacles, *ends, **options)
    return [(c.obstacle.name, c.first_frame, c.last_frame) for c in found]


def there_and_back(**settings):
    """The shadow spans x from frame - 1 to frame + 3, and turns back at frame 10."""
    animate(caster := cube(), "location", {0: 0, 10: 10, 20: 0}, 0)
    return api.add_shadow_bounds(caster, sun(), **settings)


@pytest.mark.parametrize("exact", [False, True])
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
    guide = api.add_shadow_bounds(cube(), lamp)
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
        posts.append(
            box((0, 0, -1), (0.3 * size, 0.03 * size, 1), location=(x * size, y * size, 0))
        )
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
        found = runs(guide, posts, 1, 24, exact=exact)
        assert {(name, f) for name, first, last in found for f in range(first, last + 1)} == pairs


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
