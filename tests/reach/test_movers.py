"""Whatever opens a door, a map that it could spoil is not proven."""

import bpy
import numpy as np
import pytest

from scenes import animate, api, box, collection, floor, instance_of, link, select, slab, update

QUICK = {"speed": 5, "hand_reach": 0}
OPEN = (0, 1.3, 0)


def room():
    """Return the door of a yard whose walls no arc gets over."""
    floor(half=6)
    box((-2.2, -2.2, 0), (-2, 2.2, 9))
    for side in (-1, 1):
        box((-2.2, 2 * side, 0), (2.2, 2.2 * side, 9))
        box((2, 0.6 * side, 0), (2.2, 2.2 * side, 9))
    return box((2.05, -0.6, 0), (2.1, 0.6, 9), "Door")


def doubts():
    bpy.context.scene.frame_set(1)
    return api.map_reach(link("Start"), **QUICK).doubts


def slide(obj, first=1):
    animate(obj, "location", {first: 0, first + 30: OPEN[1]}, 1)
    obj.location.y = 0


def stash(obj, start=1):
    animation = obj.animation_data
    track = animation.nla_tracks.new()
    track.strips.new("Open", start, animation.action)
    animation.action = None
    return track


def by_shape_key(door, moved=slice(None)):
    door.shape_key_add()
    key = door.shape_key_add()
    for point in key.data[moved]:
        point.co.y += OPEN[1]
    animate(key, "value", {1: 0, 30: 1})


def by_hook(door):
    hook = door.modifiers.new("Hook", "HOOK")
    hook.object = link("Handle")
    hook.vertex_indices_set(range(8))
    slide(hook.object)


def by_visibility(door):
    animate(door, "hide_viewport", {1: False, 100: True})


def by_brief_visibility(door):
    animate(door, "hide_viewport", {1: False, 10: True, 12: False})


def by_render_visibility(door):
    animate(door, "hide_render", {1: False, 10: True, 12: False})


def in_an_instance(door):
    prefab = bpy.data.collections.new("Prefab")
    door.users_collection[0].objects.unlink(door)
    prefab.objects.link(door)
    door.name = "Leaf"
    instance_of(prefab).name = "Door"
    slide(door)


def past_the_range(door):
    slide(door, 900)


def by_a_late_strip(door):
    slide(door)
    stash(door, 900)


def by_a_muted_track(door):
    slide(door)
    stash(door).mute = True


def by_a_driver(door):
    door.driver_add("location", 1).driver.expression = "(frame - 1) / 100"


WAYS = [
    by_shape_key,
    by_hook,
    by_visibility,
    by_brief_visibility,
    by_render_visibility,
    in_an_instance,
    past_the_range,
    by_a_late_strip,
    by_a_muted_track,
    by_a_driver,
]


def state(door):
    keys = door.data.shape_keys
    is_shown = door.name in bpy.context.view_layer.objects and door.select_get()
    values = [key.value for key in keys.key_blocks] if keys else None
    return door.location[:], door.hide_viewport, door.hide_render, is_shown, values


@pytest.mark.parametrize("way", WAYS)
def test_a_door_is_a_doubt_and_is_left_as_it_was(way):
    door = room()
    way(door)
    bpy.context.scene.frame_set(1)
    if way is not in_an_instance:
        select(door)
    before = state(door)
    (doubt,) = doubts()
    assert doubt.startswith('"Door" can move')
    assert state(door) == before


@pytest.mark.parametrize("way", WAYS)
def test_the_same_in_the_open_is_none(way):
    floor(half=4)
    way(box((2.05, -0.6, 0), (2.1, 0.6, 9), "Door"))
    assert doubts() == ()


def test_a_door_that_is_part_of_the_level_mesh():
    door = room()
    select(*(obj for obj in bpy.data.objects if obj != door), door)
    bpy.ops.object.join()
    by_shape_key(door, slice(8))
    (doubt,) = doubts()
    assert '"Door"' in doubt


def test_a_flag_that_is_part_of_the_level_mesh_is_none():
    room()
    flag = box((-1, -1, 2), (-0.98, -0.5, 2.4), "Flag")
    select(*(obj for obj in bpy.data.objects if obj != flag), flag)
    bpy.ops.object.join()
    by_shape_key(flag, slice(8))
    assert doubts() == ()


def test_a_bridge_that_appears():
    slab(-2, 2, -2, 2), slab(12, 16, -2, 2)
    bridge = box((2, -1, -0.1), (12, 1, 0), "Bridge")
    animate(bridge, "hide_viewport", {1: True, 100: False})
    (doubt,) = doubts()
    assert '"Bridge"' in doubt


def test_what_is_ignored_is_none():
    slide(door := room())
    assert api.map_reach(link("Start"), ignore=collection("Ignore", door), **QUICK).doubts == ()


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["gltf", "fbx"])
def test_a_door_beside_a_coin_in_an_imported_file(kind, tmp_path):
    coin = box((-0.2, -0.02, 0), (0.2, 0.02, 0.4), "Coin", location=(-1, 1, 1))
    animate(coin, "rotation_euler", {1: 0, 40: 3}, 2)
    slide(room())
    bpy.context.scene.frame_set(1)
    path = str(tmp_path / ("level.glb" if kind == "gltf" else "level.fbx"))
    getattr(bpy.ops.export_scene, kind)(filepath=path)
    bpy.ops.wm.read_homefile(use_empty=True)
    getattr(bpy.ops.import_scene, kind)(filepath=path)
    bpy.context.scene.frame_set(1)
    update()
    door = bpy.data.objects["Door"]
    before = np.array(door.matrix_world)
    (doubt,) = doubts()
    assert '"Door"' in doubt
    assert (np.array(door.matrix_world) == before).all()
