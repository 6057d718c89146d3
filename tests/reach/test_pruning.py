"""Ruling arcs out changes no answer. The judge tries every pair, by Blender's own rays."""

import math

import numpy as np
import pytest
from mathutils.bvhtree import BVHTree

from scenes import api, box, inner, link, quad, slab, world_triangles

pytestmark = pytest.mark.core


def house(rng):
    """A roof with a hole, walls with doors, and a sealed closet, all turned at random."""
    x, door = rng.uniform(3, 6, 2)
    parts = [
        slab(0, 12, 0, 8),
        slab(0, x, 0, 8, 2.6),
        slab(x + 0.6, 12, 0, 8, 2.6),
        slab(x, x + 0.6, 1, 8, 2.6),
    ]
    for a, b in [
        ((7, 0), (7, door)),
        ((7, door + 0.8), (7, 8)),
        ((9, 0), (9, 3)),
        ((9, 3), (12, 3)),
        ((12, 0), (12, 8)),
        ((0, 0), (12, 0)),
        ((0, 8), (12, 8)),
        ((0, 0), (0, 8)),
    ]:
        parts.append(quad([(*a, 0), (*b, 0), (*b, 2.6), (*a, 2.6)]))
    parts += [box((1, 5, 0), (2.5, 6.5, 0.6)), link("Start", location=(1, 1, 0))]
    root = link("Root", location=(*rng.uniform(-3, 3, 2), 0))
    root.rotation_euler.z = rng.choice([0, rng.uniform(0, 3)])
    for part in parts:
        part.parent = root
    return parts[-1]


def is_open(tree, hand, target, speed, gravity, clearance):
    """Whether a low or a high arc, from the textbook's launch angle, gets there."""
    step = target - hand
    far = math.hypot(*step[:2])
    if gravity:
        square = speed**4 - gravity * (gravity * far**2 + 2 * step[2] * speed**2)
        signs = (-1, 1) if square > 0 and far > 1e-3 else ()
        pitches = [math.atan2(speed**2 + sign * math.sqrt(square), gravity * far) for sign in signs]
    else:
        pitches = [math.atan2(step[2], far)] * (far > 1e-3)
    for pitch in pitches:
        time = far / (speed * math.cos(pitch))
        if speed * math.sin(pitch) - gravity * time > -0.02 * speed:
            continue
        shares = np.linspace(0, 0.9995, 40)[:, None]
        points = hand + step * shares + gravity / 2 * time**2 * shares * (1 - shares) * (0, 0, 1)
        chords = np.diff(points, axis=0)
        rays = zip(
            points.tolist(), chords.tolist(), np.linalg.norm(chords, axis=1).tolist(), strict=False
        )
        # Chords cut corners, so only an arc with some room to spare proves anything.
        if all(tree.ray_cast(*ray)[0] is None for ray in rays) and all(
            tree.find_nearest(point, clearance)[0] is None
            for point in dense(hand, step, gravity * time**2 / 2)
        ):
            return True
    return False


def dense(hand, step, bulge):
    shares = np.linspace(0, 1, 1500)[:, None]
    points = hand + step * shares + bulge * shares * (1 - shares) * (0, 0, 1)
    return points[np.linalg.norm(points - points[-1], axis=1) > 0.5].tolist()


@pytest.mark.parametrize(
    ("seed", "speed", "gravity"), [(0, 7, 9.81), (1, 10, 9.81), (2, 10, 0), (3, 20, 9.81)]
)
def test_no_open_arc_skips_a_hop(seed, speed, gravity):
    rng = np.random.default_rng(seed)
    reach = api.map_reach(house(rng), speed=speed, gravity=gravity)._map
    corners = world_triangles().reshape(-1, 3)
    tree = BVHTree.FromPolygons(corners.tolist(), np.arange(len(corners)).reshape(-1, 3).tolist())
    hops = np.where(reach.hops < 0, 99, reach.hops)
    assert (hops == 99).any()

    def opens(pair):
        return is_open(
            tree, reach.points[pair[0]] + (0, 0, 1.5), reach.points[pair[1]], speed, gravity, 0.015
        )

    shortcuts = np.argwhere(hops[:, None] + 1 < hops)
    assert [pair for pair in rng.permutation(shortcuts)[:15_000] if opens(pair)] == []
    # The judge can say yes: it passes most of the map's own hops.
    own = np.column_stack([reach.previous, np.arange(len(hops))])[reach.previous >= 0][::10]
    assert np.mean([opens(pair) for pair in own]) > 0.6


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "settings", [{}, {"back_faces": "PASS", "speed": 7}, {"hand_reach": 0.4, "speed": 5}]
)
def test_the_map_is_the_same_with_no_arc_ruled_out_by_a_suspect(seed, settings, monkeypatch):
    origin, ruled_out = house(np.random.default_rng(seed)), []
    finder = inner("core.reach.search.hop_finder").HopFinder
    hit = finder._hit_suspects
    monkeypatch.setattr(
        finder, "_hit_suspects", lambda *args: ruled_out.append(hit(*args)) or ruled_out[-1]
    )
    pruned = api.map_reach(origin, tile_size=1, **settings)._map
    assert np.concatenate(ruled_out).mean() > 0.05
    monkeypatch.setattr(finder, "_hit_suspects", lambda *args: hit(*args) & False)
    whole = api.map_reach(origin, tile_size=1, **settings)._map
    assert pruned.hops.tolist() == whole.hops.tolist()
    assert pruned.can_return.tolist() == whole.can_return.tolist()
