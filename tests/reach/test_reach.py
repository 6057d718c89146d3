import math

import bpy
import numpy as np
import pytest
from mathutils import Vector

from maps import replay, start
from scenes import (
    Refusal,
    api,
    box,
    collection,
    curve_end,
    floor,
    hand,
    inner,
    instance_of,
    link,
    load,
    near,
    quad,
    reopen,
    select,
    slab,
    snapshot,
    wall,
    world_triangles,
)

G = 9.81
TOP = 1.5 + 100 / (2 * G)  # The highest that a default arc gets.
LONGEST = 10 / G * math.sqrt(100 + 2 * G * 1.5)  # The longest default hop on level ground.


def test_open_floor():
    slab(-1, 40, -1, 1)
    origin = start()
    before = snapshot()
    reach = api.map_reach(origin)
    assert snapshot() == before
    xs = (0.2, 5, LONGEST - 0.3, LONGEST + 0.8, 2 * LONGEST + 1, 60)
    assert [reach.hops_to((x, 0.2, 0)) for x in xs] == [0, 1, 1, 2, 3, None]
    assert (reach.reachable_area, reach.unreachable_area, reach.no_return_area) == (82, 0, 0)
    assert (reach.route_to((0.2, 0.2, 0)), reach.route_to((60, 0, 0))) == ([], [])
    route = reach.route_to((30, 0, 0))
    assert len(route) == 3
    replay(route)


@pytest.mark.parametrize(("top", "hops"), [(3, 1), (TOP - 0.05, 2), (TOP + 0.01, None)])
def test_wall_under_and_over_the_highest_point(top, hops):
    slab(0, 10, -1, 1), wall(5, top)
    reach = api.map_reach(start(), hand_reach=0)
    beyond = (7, 0, 0) if hops == 1 else (5.8, 0, 0)
    assert reach.hops_to(beyond) is hops
    assert (reach.unreachable_area > 0) == (hops is None)
    replay(reach.route_to(beyond))


@pytest.mark.parametrize(("slack", "reached"), [(-0.02, True), (0.02, False)])
def test_gap_inside_and_outside_the_longest_hop(slack, reached):
    slab(0, 0.5, 0, 0.5), slab(12, 12.5, 0, 0.5)  # From edge to edge it is 11.5 m.
    reach = api.map_reach(
        start(0.25, 0.25), hand_reach=0, speed=math.sqrt(G * (math.hypot(11.5 - slack, 1.5) - 1.5))
    )
    assert (reach.hops_to((12.25, 0.25, 0)) == 1) == reached


@pytest.mark.parametrize(("depth", "returns"), [(TOP - 0.3, True), (TOP + 0.05, False)])
def test_one_way_drop(depth, returns):
    slab(0, 3, 0, 2), slab(3, 8, 0, 2, -depth)
    reach = api.map_reach(start(), hand_reach=0)
    assert (reach.hops_to((7, 1, -depth)), reach.can_return((7, 1, -depth))) == (1, returns)
    assert reach.no_return_area == (0 if returns else 10)
    assert reach.can_return((2, 1, 0))


def test_two_storeys_of_slabs():
    box((0, 0, -0.2), (12, 4, 0)), box((6, 0, 2.8), (12, 4, 3)), box((9, 1, 0), (10, 2, 2.5))
    reach = api.map_reach(start())
    assert [round(reach.route_to((11, 3, z))[-1].end.z) for z in (0, 1.2, 3)] == [0, 0, 3]
    # Neither the slabs' undersides nor the floor inside the pillar are floor out of reach.
    assert (reach.reachable_area, reach.unreachable_area) == (48 - 1 + 24, 0)


def test_roofed_room():
    slab(0, 20, -3, 3)
    inside = (13.2, 0, 0)
    walls = [((10, -3), (14, -2.8)), ((10, 2.8), (14, 3)), ((14, -3), (14.2, 3))]
    for low, high in walls:
        box((*low, 0), (*high, 2.5))
    box((10, -3, 2.5), (14.2, 3, 2.7), "Roof")
    door = box((9.8, -3, 0), (10, 3, 2.5))
    assert api.map_reach(start()).hops_to(inside) is None
    bpy.data.objects.remove(door)
    route = api.map_reach(start()).route_to(inside)
    assert len(route) == 2
    replay(route)


@pytest.mark.parametrize("x", [8, 8.1, 8.2, 8.3, 8.4])
def test_narrow_ledge_on_a_wall(x):
    slab(0, 2, 0, 2), slab(x, x + 0.45, 0, 0.5, 2), wall(x + 0.45)
    route = api.map_reach(start()).route_to((x + 0.1, 0.25, 2))
    assert len(route) == 1
    replay(route)


def test_rules_of_one_arc_hold():
    ground, pad = slab(0, 4, 0, 2), slab(6, 8, 0, 2)
    slab(4, 6, 0, 2), slab(2, 4, 0, 2, 1.2, "Low Roof")
    quad([(8, 0, 0), (10, 0, 2), (10, 2, 2), (8, 2, 0)])
    ignored = collection("Ignored", wall(5, 50))
    reach = api.map_reach(start(), ignore=ignored, allowed=collection("Allowed", ground, pad))
    points = [(1, 1, 0), (3, 1, 0), (3, 1, 1.2), (5, 1, 0), (7, 1, 0), (9, 1, 1)]
    assert [reach.hops_to(point) for point in points] == [1, None, None, None, 1, None]


def test_max_hops_does_not_invent_traps():
    # The way out of the pit is by a step that is two hops from the start.
    slab(0, 1, 0, 1), slab(13, 15, 0, 1, -8), slab(17, 18, 0, 1, -4.5), slab(10, 11, 0, 1, -1)
    full, limited = api.map_reach(start()), api.map_reach(start(), max_hops=1)
    assert (full.most_hops > 1, limited.most_hops) == (True, 1)
    assert limited.reachable_area < full.reachable_area
    assert limited.can_return((14, 0.5, -8)) is full.can_return((14, 0.5, -8)) is True


def test_centimeters_mirrors_and_instances():
    def build(meter):
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.context.scene.unit_settings.scale_length = 1 / meter
        parts = [box((-20, 0, -1), (0, 3, 0)), box((-10, 0, 0), (-9, 3, 9))]
        instance_of(collection("Level", *parts, linked=False)).scale = (-meter, meter, meter)
        reach = api.map_reach(start(meter, meter), hand_reach=0)
        return reach.reachable_area / meter**2, reach.unreachable_area / meter**2

    assert build(1) == build(100) == (27, 33)


def test_start_is_refused_with_the_cause():
    with pytest.raises(Refusal, match="no floor"):
        api.map_reach(start())
    slab(-5, 5, -5, 5), slab(0, 1, 0, 1, 1, "Shelf")
    with pytest.raises(Refusal, match=r"no room.*Shelf"):
        api.add_reach_map(start())


def test_huge_level_needs_a_region():
    floor(half=5000)
    with pytest.raises(Refusal, match=r"tile_size.*region"):
        api.map_reach(start())
    empty, solid = link("Region"), box((-3, -2, -1), (3, 2, 1))
    empty.scale = (3, 2, 1)
    assert api.map_reach(start(), region=solid).reachable_area == 24
    bpy.data.objects.remove(solid)
    assert api.map_reach(start(), region=empty).reachable_area == 24
    with pytest.raises(Refusal, match="outside the region"):
        api.map_reach(start(9), region=empty)


@pytest.mark.core
def test_200_meters_square_is_allowed():
    box((-100, -100, -1), (100, 100, 0))
    assert api.map_reach(start()).reachable_area == 200 * 200


def plain_search(points, planes, speed):
    """Every pair of tiles, both arcs, every face. Returns who can hop to whom."""
    hit_times, edges = inner("core.geometry.faces").hit_times, np.zeros((len(points),) * 2, bool)
    for i, feet in enumerate(points):
        hands = feet + np.array([0, 0, 1.5])
        for j, (dx, dy, dz) in enumerate(points - hands):
            run = math.hypot(dx, dy)
            room = speed**4 - G * (G * run**2 + 2 * dz * speed**2)
            for sign in (-1, 1) if room >= 0 and run > 0 else ():
                pitch = math.atan2(speed**2 + sign * math.sqrt(room), G * run)
                time = run / (speed * math.cos(pitch))
                velocity = np.array([dx / time, dy / time, speed * math.sin(pitch)])
                first = hit_times(planes, hands[:, None], velocity[:, None], G, 0).min()
                edges[i, j] |= abs(first - time) < 1e-5 and velocity[2] - G * time < -0.01 * speed
    return edges


def distances(edges):
    hops = np.full(len(edges), -1)
    hops[0] = 0
    while (new := edges[hops == hops.max()].any(axis=0) & (hops < 0)).any():
        hops[new] = hops.max() + 1
    return hops


@pytest.mark.parametrize("seed", range(5))
def test_pruning_does_not_change_the_answer(seed, monkeypatch):
    monkeypatch.setattr(inner("core.reach.search.one_hop"), "_FEW_ARCS", 0)
    # The judge knows only hops between the tiles' own points.
    monkeypatch.setattr(inner("core.reach.playtest.rounds"), "_MOST_ROUNDS", 0)
    monkeypatch.setattr(inner("core.reach.search.hop_search").HopSearch, "_stretch", lambda *_: ())
    rng = np.random.default_rng(seed)
    slab(0, 9, 0, 6), slab(9, 12, 0, 6, -3.4)
    for x, y, z, width, depth, height in rng.uniform(
        (2, 0, -1, 0, 0, 0.1), (10, 5, 3, 3, 3, 3), (9, 6)
    ):
        box((x, y, z), (x + width, y + depth, z + height))
    guide = api.add_reach_map(start(0.5, 0.5), speed=5.5, tile_size=1, hand_reach=0)
    reach, _ = inner("guides.reach.tile_mesh").stored_map(guide, 1)
    assert reach.landable.all()
    triangles = world_triangles()
    faces = inner("core.geometry.faces").Faces.loose(triangles)
    edges = plain_search(reach.points, faces.planes(1e-6), 5.5)
    assert reach.hops.tolist() == distances(edges).tolist()
    assert reach.can_return.tolist() == ((distances(edges.T) >= 0) & (reach.hops >= 0)).tolist()
    assert reach.hops.max() > 2


@pytest.mark.parametrize(
    ("level", "point", "preset"),
    [
        ("levels/dungeon.obj", (16.83, 0.97, 10.0), None),
        ("levels/hall.glb", (0.89, -4.43, 0.04), "UNITY_XRI"),
        ("levels/garage.blend", (-1.2, -1.55, 0.01), "STEAMVR"),
    ],
)
def test_routes_in_real_levels_replay(level, point, preset):
    load(level)
    reach = api.map_reach(start(*point), preset=preset)
    reached = reach._map.points[reach._map.hops > 0]
    for target in np.random.default_rng(0).choice(reached, 40):
        route = reach.route_to(target)
        assert len(route) == reach.hops_to(target) > 0
        replay(route, preset=preset)


def face_values(guide, name):
    return [item.value for item in guide.data.attributes[name].data]


def test_mesh_is_saved_and_the_same_each_time(tmp_path):
    slab(0, 3, 0, 2), slab(3, 8, 0, 2, -9), slab(0, 1, 0, 1, 20)
    guide = api.add_reach_map(start(2.2))
    hops, returns = face_values(guide, "hops"), face_values(guide, "can_return")
    assert (hops.count(-1), hops.count(0), returns.count(True), len(hops)) == (4, 1, 24, 68)
    looks = {
        (hop >= 0, back): (face.material_index, round(face.area, 3))
        for hop, back, face in zip(hops, returns, guide.data.polygons, strict=True)
    }
    assert len({color for color, _ in looks.values()}) == 3
    assert {
        len(face.vertices)
        for face, hop, back in zip(guide.data.polygons, hops, returns, strict=True)
        if hop > 0 and not back
    } == {3}
    guide = reopen(tmp_path / "map.blend")["Start Reach"]
    assert not api.is_outdated(guide)
    assert curve_end(api.add_route(guide, (7.8, 1.8, -9)))[:] == near((7.75, 1.75, -9), 0.01)
    materials = len(bpy.data.materials)
    assert face_values(api.refresh(guide), "hops") == hops
    assert (len(bpy.data.curves), len(bpy.data.materials)) == (0, materials - 1)


def test_map_says_when_the_level_has_changed():
    ground, origin = slab(0, 3, 0, 2), start()
    guide = api.add_reach_map(origin)
    edits = [
        (ground, "location", (0, 0, -1)),
        (origin, "location", (1, 1, 0)),
        (ground.data.vertices[2], "co", (9, 2, 0)),
        (ground, "hide_viewport", True),
        (guide.shadow_reach.reach, "speed", 4),
    ]
    link("Unrelated"), api.add_teleport_arc(hand())
    for target, name, value in edits:
        assert not api.is_outdated(guide)
        before = getattr(target, name)
        before = before.copy() if isinstance(before, Vector) else before
        setattr(target, name, value)
        assert api.is_outdated(guide)
        setattr(target, name, before)


def test_marks_and_their_routes():
    slab(0, 20, 0, 2)
    tower, ledge = box((5, 0, 0), (6, 1, 9), "Tower"), box((15, 0, 0), (16, 1, 1), "Ledge")
    goal, void = link("Goal", location=(19, 1, 1)), link("Void", location=(50, 0, 0))
    guide = api.add_reach_map(origin := start())
    select(goal, tower, void)
    bpy.ops.shadow_reach.mark(expect="MUST_REACH")
    api.mark(ledge, "MUST_NOT_REACH")
    expected = {
        "Goal": (True, 2),
        "Tower": (False, None),
        "Void": (False, None),
        "Ledge": (False, 2),
    }
    assert {m.object.name: (m.passed, m.hops) for m in api.map_reach(origin).marks} == expected
    rows = guide.shadow_reach.reach.marks
    assert {row.object.name: row.passed for row in rows} == {k: v[0] for k, v in expected.items()}
    assert not goal.is_property_set("shadow_reach")
    select(guide)
    bpy.ops.shadow_reach.show_route(mark=[row.object for row in rows].index(ledge))
    assert guide.shadow_reach.reach.route.data.splines[-2].bezier_points[1].co.z == near(1)
    bpy.context.scene.cursor.location = (3, 1, 0)
    bpy.ops.shadow_reach.show_route()
    assert [len(curve.splines) for curve in bpy.data.curves] == [2]
    goal.location.x = 3
    assert api.is_outdated(guide)
    api.mark(goal, None)
    assert len(rows) == 3


def test_canceling_changes_nothing():
    slab(0, 40, 0, 4)
    setup = inner("guides.reach.setup").ReachSetup.from_arguments(start(), {})
    before = snapshot()
    job = inner("guides.audit.audited_maps").add(*setup)
    while next(job) < 0.5:
        pass
    job.close()
    assert snapshot() == before


def test_a_route_does_not_keep_a_deleted_map_in_the_file():
    slab(-2, 14, -2, 2)
    guide = api.add_reach_map(hand(), tile_size=2)
    api.add_route(guide, (13, 1, 0))
    select(guide)
    bpy.ops.object.delete()
    assert "Hand Reach" not in bpy.data.objects
