"""Verdicts that follow from what engines do: their colliders, navmeshes and timing."""

import math

import bpy
import numpy as np
import pytest

from scenes import (
    api,
    box,
    branch,
    collection,
    floor,
    hand,
    instance_of,
    near,
    select,
    slab,
)

LEVEL_THROW = 10 * math.sqrt(3 / 9.81)


def test_gaps_between_planks_are_stood_over():
    for number in range(25):
        box((4 + 0.16 * number, -2, -0.03), (4.14 + 0.16 * number, 2, 0))
    controller = hand()
    for x in np.linspace(0, 0.16, 40):
        controller.location.x = x
        assert api.trace_arc(controller, radius=0.04).status == "VALID", x


def test_a_navmesh_that_floats_allows_its_own_floor_alone():
    floor()
    navmesh = slab(4, 7, -2, 2, 0.5, "Navmesh")
    allowed = collection("Allowed", navmesh)
    navmesh.hide_set(True)
    assert api.trace_arc(hand(), allowed=allowed).status == "VALID"
    assert api.map_reach(hand(location=(5, 0, 1)), allowed=allowed).reachable_area >= 12
    box((5.4, -1, 0.35), (7, 1, 0.4), "Low Shelf")  # The arc gets under it.
    assert api.trace_arc(hand(), allowed=allowed).status == "NOT_ALLOWED"


def gathered_end(controller):
    select(guide := api.add_teleport_arc(controller))
    bpy.ops.shadow_reach.gather_colliders()
    return api.trace_arc(controller, colliders=guide.shadow_reach.arc.colliders).end.x


@pytest.mark.parametrize(
    ("name", "data"),
    [("Wall", "wall-col"), ("Wall", "w_convcol"), ("$col Wall", "m"), ("Wall-rigid", "m")],
)
def test_every_name_that_godot_makes_solid(name, data):
    floor().name = "Floor-col"
    box((3, -2, 0), (3.2, 2, 3), name).data.name = data
    assert gathered_end(hand()) == near(3)


@pytest.mark.parametrize(
    ("name", "x"), [("Wall-convcolonly", 3), ("UCX_Wall_00", 3), ("Wall-colonly", LEVEL_THROW)]
)
def test_a_convex_collider_has_no_doorway(name, x):
    floor().name = "Floor-col"
    posts = [box((3, y, 0), (3.2, y + 1, 3), name) for y in (-2, 1)]
    select(posts[1], posts[0])
    bpy.ops.object.join()
    assert gathered_end(hand()) == near(x)


@pytest.mark.parametrize("is_linked", [True, False])
def test_a_prefabs_collider_is_where_it_is_instanced(is_linked):
    floor().name = "Floor-col"
    prefab = collection("Prefab", box((0, -2, 0), (0.2, 2, 3), "Wall-col"), linked=is_linked)
    if is_linked:
        branch("Prefab").exclude = True
    instance_of(prefab, (3, 0, 0))
    assert gathered_end(hand(location=(-2, 0, 1.5))) == near(3)


def test_not_allowed_comes_before_footing():
    ground = floor(-0.01)
    rail = box((5.5, -2, -0.01), (5.56, 2, 0), "Rail")
    ground.location.z = -3
    assert api.trace_arc(hand()).status == "NO_ROOM"
    assert api.trace_arc(hand(), allowed=collection("Allowed", ground)).status == "NOT_ALLOWED"
    bpy.data.objects.remove(rail)
    ground.data.materials.append(lava := bpy.data.materials.new("Lava"))
    assert api.trace_arc(hand(), materials={lava: "BLOCK"}).status == "NOT_ALLOWED"


def test_unreals_navmesh_is_eroded():
    slab(-3, 1, -2, 2), box((1, -0.1, -0.2), (13, 0.1, 0), "Beam"), slab(13, 16, -2, 2)
    assert api.trace_arc(hand(), preset="UNREAL_VR").status == "NOT_ALLOWED"
    landing = api.trace_arc(hand(location=(-2.65, 0, 1.5)), preset="UNREAL_VR").landing
    assert landing.x == near(1 - 0.34, 0.08)
    assert api.map_reach(hand(), preset="UNREAL_VR").hops_to((14, 0, 0)) is None


def test_unity_times_a_flight_from_the_players_floor():
    slab(-3, 0, -2, 2, 15), floor()
    arc = api.trace_arc(hand(location=(0.05, 0, 16.5)), preset="UNITY_XRI")
    assert (arc.status, arc.time) == ("NO_HIT", near(math.sqrt(3.2 / 9.8) + 0.5))


def test_unitys_straight_ray_is_30_meters_long():
    floor()
    assert api.trace_arc(hand(-1.5), preset="UNITY_XRI", gravity=0).end.x == near(29.99, 0.01)
    assert api.trace_arc(hand(-3), preset="UNITY_XRI", gravity=0).status == "VALID"
