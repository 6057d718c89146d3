"""A level gets its verdict wherever it lies, and its floor has the outline that its faces have."""

import tracemalloc

import bpy
import numpy as np
import pytest

from maps import start
from samples import shapes, small_leaks
from scenes import api, box, collection, floor, hand, inner, link, near, select, slab, update

pytestmark = pytest.mark.core
Border = inner("core.floor.outline").Border


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("case", small_leaks.CASES)
def test_a_small_leak_is_found_at_any_placement(case, seed):
    assert small_leaks.is_found(api, case, seed)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("case", small_leaks.CASES)
def test_it_is_sealed_in_one_round(case, seed, monkeypatch):
    monkeypatch.setattr(inner("guides.audit.remedies.seals"), "_MOST_ROUNDS", 1)
    _, settings = case(api)
    origin = link("Start")
    small_leaks.move_all(small_leaks.placement(seed))
    guide = api.add_reach_map(origin, **settings)
    seals = api.seal_leaks(guide)
    assert api.map_reach(origin, blockers=seals, tile_size=0.4, **settings).findings == ()


@pytest.mark.parametrize("seed", range(3))
def test_the_outline_has_the_length_and_the_place_of_the_edges(seed):
    """A floor of 6 x 4 m: a wall at one end, a step down at the other, and drops at its sides."""
    slab(-3, 3, -2, 2), box((-3.5, -2, 0), (-3, 2, 9)), slab(3, 5, -2, 2, -0.2)
    origin = link("Start")
    small_leaks.move_all(matrix := small_leaks.placement(seed))
    outline = api.read_map(api.add_reach_map(origin))._map.surface.outline
    back = np.array(matrix.inverted())
    lines = back[:3, :3] @ outline.lines + back[:3, 3:]
    on_floor = np.abs(lines[0, 2]) < 1e-3
    lengths = np.linalg.norm(lines[1] - lines[0], axis=0)
    for border, length, axis, place in (
        (Border.WALL, 4, 0, 3),
        (Border.STEP, 4, 0, 3),
        (Border.DROP, 12, 1, 2),
    ):
        own = on_floor & (outline.borders == border)
        own &= np.abs(np.abs(lines[:, axis]) - place).max(axis=0) < 1e-3
        assert lengths[own].sum() == near(length, 0.75)
    assert lengths[on_floor].sum() < 22


@pytest.mark.parametrize(
    ("level", "limit", "kind"),
    [(1.2, "max_rise", None), (-1.2, "max_rise", "TRAP"), (-1, "max_drop", None)],
)
def test_rise_and_drop_count_from_the_feet(level, limit, kind):
    box((-3, -2, -3), (0, 2, 0)), box((0, -2, -3), (3, 2, level))
    reach = api.map_reach(start(-1), **{limit: 0.5})
    assert [each.kind for each in reach.findings] == [kind] * bool(kind)
    assert (reach.hops_to((2, 0, level)) is None) == (kind is None)


@pytest.mark.parametrize(("level", "limit"), [(1.2, "max_rise"), (-1, "max_drop")])
def test_a_hand_over_the_edge_does_not_move_the_feet(level, limit):
    box((-3, -2, -3), (0, 2, 0)), box((0, -2, -3), (9, 2, level))
    controller, limits = hand(-30, location=(0.2, 0, 1.5)), {limit: 0.5}
    assert api.trace_arc(controller, **limits).status == "NOT_ALLOWED"


def test_the_head_says_where_the_player_stands():
    """A hand 2.1 m up is as likely to be 0.9 m over the stage."""
    box((-3, -2, -3), (0, 2, 0)), box((0, -2, -3), (9, 2, 1.2))
    controller = hand(-30, location=(0.2, 0, 2.1))
    heads = link("Head", location=(-0.2, 0, 1.8)), link("Head", location=(0.3, 0, 2.7))
    statuses = [api.trace_arc(controller, head=each, max_rise=0.5).status for each in heads]
    assert statuses == ["NOT_ALLOWED", "VALID"]


def flipped(obj):
    obj.data.flip_normals()
    return obj


def yard_with_high_walls():
    api.mark(slab(-5, 5, -5, 5), "PLAY_AREA")
    for low, high in (
        ((-6, -6), (6, -5)),
        ((-6, 5), (6, 6)),
        ((-6, -5), (-5, 5)),
        ((5, -5), (6, 5)),
    ):
        box((*low, 0), (*high, 8))


@pytest.mark.parametrize(
    ("build", "is_doubted"),
    [
        (lambda: flipped(slab(1, 4, 1, 4, 2.5, "Odd")), True),
        (lambda: flipped(box((1, 1, 0), (4, 4, 3), "Odd")), True),
        (lambda: flipped(box((-50, -50, -50), (50, 50, 50), "Sky")), False),
        (
            lambda: (flipped(box((1, 1, 0), (4, 4, 3), "Room")), box((2, 2, 0), (2.1, 2.1, 1))),
            False,
        ),
    ],
)
def test_a_floor_that_faces_down_is_a_doubt(build, is_doubted):
    yard_with_high_walls(), build()
    doubts = api.map_reach(start(-2, -2)).doubts
    assert ['back of "Odd"' in each for each in doubts] == [True] * is_doubted


def test_a_forbidden_slab_that_faces_down_is_not_proven():
    slab(-2, 2, -2, 2)
    api.mark(flipped(slab(4, 6, -1, 1, name="Slab")), "MUST_NOT_REACH")
    verdict = inner("guides.audit.finding_list").stored_verdict(api.add_reach_map(start()))
    assert (verdict.ruling, '"Slab"' in verdict.doubts[0]) == ("NOT_PROVEN", True)


def test_memory_does_not_follow_the_density_of_a_prop():
    floor(half=5)
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=7, radius=0.4, location=(2, 2, 0.3))
    origin = start()
    tracemalloc.start()
    reach = api.map_reach(origin)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert reach.reachable_area == near(100, 1.5) and peak < 250e6


def test_scattered_grass_is_named_and_can_be_ignored():
    card = shapes.mesh("Grass", [(-1, 0, 0), (1, 0, 0), (1, 0, 0.9), (-1, 0, 0.9)], [(0, 1, 2, 3)])
    collection("Plants", card, linked=False)
    ground = shapes.grid(13, 6, "Ground")
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    kinds = "NodeGroupInput", "GeometryNodeObjectInfo", "GeometryNodeInstanceOnPoints"
    given, info, scatter, join, out = map(
        tree.nodes.new, (*kinds, "GeometryNodeJoinGeometry", "NodeGroupOutput")
    )
    info.inputs["Object"].default_value, info.inputs["As Instance"].default_value = card, True
    for source, target in (
        (given.outputs[0], scatter.inputs["Points"]),
        (info.outputs["Geometry"], scatter.inputs["Instance"]),
        (given.outputs[0], join.inputs[0]),
        (scatter.outputs[0], join.inputs[0]),
        (join.outputs[0], out.inputs[0]),
    ):
        tree.links.new(source, target)
    ground.modifiers.new("Scatter", "NODES").node_group = tree

    with pytest.raises(api.ShadowReachError, match=r'touch "Grass".*put it in Ignore'):
        api.map_reach(start())
    select(guide := api.add_teleport_arc(hand(-60, location=(0, 0.2, 1.5))))
    stored = guide.shadow_reach.arc
    assert (stored.status, stored.clutter, '"Grass"' in stored.reason) == ("NO_ROOM", "Grass", True)
    bpy.ops.shadow_reach.ignore_clutter(object_name=stored.clutter)
    update()
    assert (stored.status, stored.clutter) == ("VALID", "")


def test_random_aims_find_a_way_back_without_the_search(monkeypatch):
    slab(-3, 0, -3, 3, 3, "Deck"), slab(0, 6, -3, 3, name="Pit")
    search = inner("core.reach.search.hop_search").HopSearch
    usual = search._hop
    monkeypatch.setattr(
        search, "_hop", lambda own, *args: () if own._backward else usual(own, *args)
    )
    assert api.map_reach(start(-1, 0, 3)).no_return_area == 0
    assert api.map_reach(start(-1, 0, 3), speed=3).no_return_area > 10
