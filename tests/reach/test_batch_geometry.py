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
def test_a_tree_finds_the_same_boxes_before_and_after_it_is_tightened(boxes, count):
    module = inner("core.geometry.boxes")
    low, high = boxes(count)
    tree = module.BoxTree(low, high)
    for seed in range(3):  # The second time takes it past the queries that pay for a tight one.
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


@pytest.mark.parametrize(
    ("fourth", "is_joined"),
    [((1, -1, 0), True), ((1, -1, 0.01), False), ((6, -0.5, 0), False)],
    ids=["convex", "bent", "concave"],
)
def test_a_quad_stops_only_what_its_triangles_do(fourth, is_joined):
    corners = np.array([[(0, 0, 0), (4, 0, 0), (1, 2, 0)], [(4, 0, 0), (0, 0, 0), fourth]], float)
    module = inner("core.geometry.faces")
    colliders = inner("core.geometry.flights").Colliders(module.Faces.loose(corners), 0)
    quad = inner("core.reach.search.quads").planes_of(colliders, 1)[..., [0] * 2000]
    starts = RNG(0).uniform((-1, -2, 1), (5, 3, 1), (2000, 3))
    stopped = np.isfinite(module.hit_times(quad, starts.T, np.array([[0], [0], [-1]]), 0, 0))
    own = corners[: 1 + is_joined].reshape(-1, 3).tolist()
    tree = BVHTree.FromPolygons(own, [(0, 1, 2), (3, 4, 5)][: 1 + is_joined])
    assert stopped.tolist() == [tree.ray_cast(each, (0, 0, -1))[0] is not None for each in starts]
