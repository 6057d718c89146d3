"""The shortcuts that make maps quick, each beside a plain way to the same answer."""

import numpy as np
import pytest
from mathutils.bvhtree import BVHTree

from scenes import api, box, floor, inner, link

pytestmark = pytest.mark.core

RNG = np.random.default_rng


def scattered(count):
    low = RNG(0).uniform(0, 20, (3, count))
    return low, low + RNG(1).exponential(1, (3, count)) ** 3


def in_a_row(count):
    low = np.arange(count) * np.array([[0.01], [0], [0]]) + 5
    return low, low


def alike(count):
    return np.full((3, count), 5.0), np.full((3, count), 6.0)


@pytest.mark.parametrize("count", [0, 1, 8, 9, 700])
@pytest.mark.parametrize("boxes", [scattered, in_a_row, alike])
def test_a_tree_finds_the_boxes_that_testing_all_pairs_does(boxes, count):
    module = inner("core.geometry.boxes")
    low, high = boxes(count)
    tree = module.BoxTree(low, high)
    for seed in range(3):
        start = RNG(seed).uniform(0, 12, (3, 3000))
        query, found = tree.search(np.vstack([start, start + 2]), module.meet)
        meets = (
            (start[:, :, None] <= high[:, None]) & (start[:, :, None] + 2 >= low[:, None])
        ).all(0)
        assert np.array_equal(np.sort(query * count + found), np.flatnonzero(meets))
        assert meets.any() or count < 9


def test_a_capsule_touches_what_is_within_reach_of_its_axis():
    floor()
    rules = api.map_reach(link("Start"), region=box((-1, -1, -1), (1, 1, 0)))._causes.rules
    corners = RNG(0).uniform(-1.2, 1.2, (400, 3, 3)) + RNG(1).uniform(
        (-1, -1, -1), (1, 1, 3), (400, 1, 3)
    )
    corners[:50, :, 2] = corners[:50, :1, 2]  # Level faces,
    corners[50:100, 1, :2] = corners[50:100, 0, :2]  # and upright ones.
    faces = inner("core.geometry.faces").Faces.loose(corners)
    tracer = inner("core.floor.floor_tracer").FloorTracer(faces, rules)
    capsule = inner("core.arc.engines.capsule").Capsule(tracer, 0.4, 1.8)
    touching, is_near = capsule.overlaps(np.zeros((3, 400)), np.arange(400), 0.2)
    trees = [BVHTree.FromPolygons(each.tolist(), [(0, 1, 2)]) for each in corners]
    axis = [(0, 0, z) for z in np.linspace(0.4, 1.4, 201)]
    gaps = np.array([min(tree.find_nearest(point)[3] for point in axis) for tree in trees])
    for found, reach in ((touching, 0.44), (is_near, 0.64)):
        is_plain = np.abs(gaps - reach) > 0.003
        assert np.array_equal(found[is_plain], gaps[is_plain] < reach)
        assert 50 < found.sum() < 350
