"""Floors, volumes and props, and the marks that cannot be judged."""

import bpy
import pytest
from mathutils import Matrix

from scenes import api, box, collection, link, load, select, slab, update

pytestmark = pytest.mark.core

SIZES = pytest.mark.parametrize("tile_size", [1, 0.5, 0.25])


def yard(wall_height=2):
    """The start is inside. With the low wall, players can hop out."""
    slab(-4, 3, -2, 2, name="Inside")
    box((3, -30, -1), (3.2, 30, wall_height), "Wall")
    return link("Start", location=(0, 0, 0)), slab(3.2, 9, -2, 2, name="Outside")


def empty(kind, location, scale=(1, 1, 1)):
    obj = link("Mark", location=location)
    obj.empty_display_type, obj.scale = kind, scale
    return obj


def judged(start, obj, expect="MUST_NOT_REACH", **settings):
    api.mark(obj, expect)
    (result,) = api.map_reach(start, **{"tile_size": 1, "region": None} | settings).marks
    return result


def cone():
    bpy.ops.mesh.primitive_cone_add(radius1=0.5, depth=2, location=(6, 0, 1))
    return bpy.context.object


def key():
    """Its origin is at the world's zero, where the player starts."""
    return box((5.9, 0, 1), (6, 0.05, 1.02), "Key")


def trigger():
    collection("Triggers", made := box((4, -3, -1), (10, 3, 5), "Trigger"))
    return made


OUTSIDE = {
    "floor": lambda: bpy.data.objects["Outside"],
    "cube": lambda: empty("CUBE", (7, 0, 4), (3, 3, 4)),
    "floating cube": lambda: empty("CUBE", (7, 0, 1.2)),
    "small cube": lambda: empty("CUBE", (6.05, 0.05, 0.1), (0.1, 0.1, 0.1)),
    "sphere": lambda: empty("SPHERE", (7, 0, 1), (2, 2, 2)),
    "closed mesh": trigger,
    "point above": lambda: empty("PLAIN_AXES", (6, 0, 2)),
    "point by the wall": lambda: empty("PLAIN_AXES", (3.3, 0, 1)),
    "sunk point": lambda: empty("PLAIN_AXES", (6, 0, -0.05)),
    "cone": cone,
    "key": key,
    "pedestal": lambda: box((6.01, 0.01, 0), (6.14, 0.14, 3.5)),
}


@SIZES
@pytest.mark.parametrize("wall_height", [2, 9])
@pytest.mark.parametrize("what", OUTSIDE)
def test_what_is_outside_is_reached_only_over_a_low_wall(what, wall_height, tile_size):
    start, _ = yard(wall_height)
    obj = OUTSIDE[what]()
    ignore = bpy.data.collections.get("Triggers")
    result = judged(start, obj, tile_size=tile_size, ignore=ignore)
    assert (result.passed, result.hops is None, result.problem) == (wall_height == 9,) * 2 + (None,)
    assert judged(start, obj, "MUST_REACH", tile_size=tile_size, ignore=ignore).passed == (
        wall_height == 2
    )


@SIZES
@pytest.mark.parametrize(("gap", "reached"), [(1.1, True), (1.3, False)])
@pytest.mark.parametrize("up", [False, True])
def test_a_prop_is_touched_within_a_meter_of_the_body(up, gap, reached, tile_size):
    """The body is 0.25 m in radius and 1.8 m high, and the floor ends at x = 3."""
    slab(-4, 3, -2, 2)
    prop = empty("PLAIN_AXES", (0, 0, 1.55 + gap) if up else (3 + gap, 0, 1))
    assert judged(link("Start"), prop, "MUST_REACH", tile_size=tile_size).passed == reached


@SIZES
def test_a_floor_too_small_for_a_tile_is_still_judged(tile_size):
    slab(-4, 3, -2, 2)
    perch = slab(6.2, 6.45, 0.2, 0.45, 2, name="Perch")
    assert judged(link("Start"), perch, tile_size=tile_size).hops in (1, 2)


def test_the_origin_of_a_mesh_does_not_matter():
    start, _ = yard(9)
    near = box((1, 0, 1), (1.1, 0.05, 1.02), "Key")
    near.data.transform(Matrix.Translation((-50, 0, 0)))
    near.location.x = 50
    assert judged(start, near, "MUST_REACH").passed


@SIZES
def test_the_doors_of_the_hall(tile_size):
    load("levels/hall.glb")
    doors = [obj for obj in bpy.data.objects if obj.name in {"doorA", "doorB", "doorC"}]
    for door in doors:
        api.mark(door, "MUST_REACH")
    allowed = bpy.data.collections.new("Allowed")
    allowed.objects.link(bpy.data.objects["teleport"])
    start = link("Start", location=(0.89, -4.43, 0.04))
    assert [m.passed for m in api.map_reach(start, allowed=allowed, tile_size=tile_size).marks] == [
        True
    ] * 3


@pytest.mark.parametrize("expect", ["MUST_REACH", "MUST_NOT_REACH"])
@pytest.mark.parametrize(
    "fate",
    ["hidden", "child hidden", "deleted", "removed", "outside", "partly outside", "Max Hops"],
)
def test_a_mark_that_cannot_be_judged_does_not_pass(fate, expect):
    start, marked = yard(2 if fate == "Max Hops" else 9)
    settings = {}
    if fate == "child hidden":
        floor, marked = marked, link("Group", location=(0, 50, 0))
        floor.parent, floor.location.y = marked, -50
    elif fate == "Max Hops":
        slab(9, 39, -2, 2)
        marked, settings = slab(39, 42, -2, 2), {"max_hops": 1}
    api.mark(marked, expect)
    name = marked.name
    if fate.endswith("hidden"):
        bpy.data.objects["Outside"].hide_set(True)
    elif fate == "deleted":
        select(marked)
        bpy.ops.object.delete()
    elif fate == "removed":
        bpy.data.objects.remove(marked)
    elif fate.endswith("outside"):
        settings = {"region": empty("CUBE", (0, 0, 0), (2.5 if fate == "outside" else 6, 5, 5))}
    (result,) = api.map_reach(start, tile_size=1, **settings).marks
    word = {"removed": "deleted", "child hidden": "hidden"}.get(fate, fate)
    assert (result.passed, result.name, word in result.problem) == (False, name, True)


def test_a_hop_limit_that_cuts_nothing_short_is_no_problem():
    start, outside = yard(9)
    assert judged(start, outside, max_hops=1).passed


@pytest.mark.parametrize("how", ["button", "api"])
def test_a_deleted_mark_stays_until_it_is_cleared(how):
    start, outside = yard()
    guide = api.add_reach_map(start, tile_size=1)
    api.mark(outside, "MUST_NOT_REACH")
    select(outside)
    bpy.ops.object.delete()
    slab(3.2, 9, -2, 2)
    assert api.is_outdated(guide)
    api.mark(bpy.data.objects["Inside"], "MUST_REACH")
    rows = api.refresh(guide).shadow_reach.reach.marks
    assert [(row.name, row.passed) for row in rows] == [("Outside", False), ("Inside", True)]
    bpy.ops.shadow_reach.clear_deleted_marks() if how == "button" else api.mark(outside, None)
    assert ([row.name for row in rows], api.is_outdated(guide)) == (["Inside"], False)


@pytest.mark.parametrize(
    ("name", "value"), [("scale", (9, 1, 1)), ("empty_display_size", 9), ("hide_viewport", True)]
)
def test_a_map_is_outdated_when_a_volume_changes(name, value):
    start, _ = yard(9)
    api.mark(volume := empty("CUBE", (7, 0, 0)), "MUST_NOT_REACH")
    guide = api.add_reach_map(start, tile_size=1)
    assert not api.is_outdated(guide)
    setattr(volume, name, value)
    update()
    assert api.is_outdated(guide)
