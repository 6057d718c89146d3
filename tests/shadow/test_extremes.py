"""Boxes and hulls come from the shadow's extremes alone. The cut-out shadow is their judge."""

import bpy
import numpy as np
import pytest
import shapely

from scenes import api, box, floor, link, load, sun


def error_of(casters, lamp, **settings):
    """How far the hull, its bottom or its top is from that of the cut-out shadow."""
    quick = api.measure_shadow(casters, lamp, thickness=0, **settings)
    exact = api.cast_shadow(casters, lamp, **settings).triangles.reshape(-1, 3)
    assert quick.in_shade == (len(exact) == 0)
    if quick.in_shade:
        return 0
    ours = shapely.MultiPoint([point[:2] for point in quick.outline]).convex_hull
    theirs = shapely.MultiPoint(exact[:, :2]).convex_hull
    gaps = [
        other.distance(shapely.points(shapely.get_coordinates(one))).max()
        for one, other in ((ours, theirs), (theirs, ours))
    ]
    heights = quick.center.z - quick.size.z / 2, quick.center.z + quick.size.z / 2
    return max(*gaps, *np.abs(np.subtract(heights, (exact[:, 2].min(), exact[:, 2].max()))))


def random_boxes(rng, count, spread, is_aligned):
    """Aligned ones share faces and edges, as blocked-out levels do. The others cut each other."""
    made = []
    for _ in range(count):
        size = rng.choice([0.05, 0.5, 1, 2], 3)
        place = rng.uniform((-spread, -spread, -0.3), (spread, spread, 2))
        made.append(box((0, 0, 0), size, location=np.round(place * 2) / 2 if is_aligned else place))
        made[-1].rotation_euler = (0, 0, 0) if is_aligned else rng.uniform(-3, 3, 3)
    return made


def random_lamp(rng, kind):
    if kind == "SUN":
        return sun(rng.choice([25, 45, 90]), rng.choice([0, 45, 200]))
    lamp = link("Lamp", bpy.data.lights.new("Lamp", kind), (*rng.integers(-2, 3, 2), 7))
    if kind == "SPOT":
        lamp.data.spot_size = 1.3
    return lamp


@pytest.mark.parametrize("kind", ["SUN", "POINT", "SPOT"])
@pytest.mark.parametrize("is_aligned", [False, True])
@pytest.mark.core
def test_random_boxes_among_boxes(is_aligned, kind):
    errors = []
    for seed in range(20):
        bpy.data.batch_remove(list(bpy.data.objects))
        rng = np.random.default_rng(seed)
        floor(half=30), random_boxes(rng, 12, 3, is_aligned)
        casters, lamp = random_boxes(rng, 3, 1, is_aligned), random_lamp(rng, kind)
        errors.append(error_of(casters, lamp, max_length=rng.choice([0, 0, 1])))
    # As the manual says, the tip of a sliver can be a few centimeters off.
    assert sorted(errors)[-3] < 0.005 and max(errors) < 0.03


@pytest.mark.core
def test_the_knight_beside_a_truck_in_the_town():
    load("levels/town/town_model.gltf")
    for part in load("models/kenney_racing/vehicle-truck-red.glb"):
        part.location = (-17.5, -15, 5.182)
    load("models/Knight.glb")[0].location = (-20, -15.8, 5.182)
    for heading in range(0, 360, 20):
        assert error_of(bpy.data.objects["Knight_Body"], sun(25, heading)) < 0.005, heading
