"""Shadow proxies, judged by projecting every vertex that Blender evaluates."""

import math

import bpy
import numpy as np
import pytest

from characters import CHARACTERS, character, drop_other_clips, true_box
from exports import farthest, reimport, world_points
from samples import human
from scenes import (
    Refusal,
    aim,
    api,
    cube,
    hand,
    inner,
    link,
    near,
    select,
    shine,
    slab,
    snapshot,
    sun,
    update,
    world_triangles,
)


def misses(proxy, frames):
    lamp, rng = sun(), np.random.default_rng(1)
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        body = world_triangles([o for o in bpy.context.scene.objects if o != proxy]).reshape(-1, 3)
        for angles in rng.uniform((20, 0), (60, 360), (8, 2)):
            shine(lamp, *angles), update()
            yield farthest(true_box(world_points(proxy), lamp), true_box(body, lamp))


@pytest.mark.parametrize("name", CHARACTERS)
@pytest.mark.slow
def test_the_points_follow_and_the_stated_error_is_true(name):
    root = character(name)
    before = snapshot()[1]
    proxy = api.add_shadow_proxy(root)
    assert (len(proxy.data.vertices) <= 256, before.items() <= snapshot()[1].items()) == (
        True,
        True,
    )
    stated, size = (
        inner("guides.shadow.proxy").errors_of(proxy),
        np.ptp(world_points(proxy), axis=0).max(),
    )
    off = list(misses(proxy, range(1, 17)))
    assert np.median(off) < 0.02 * size / 1.8
    assert np.median(off) == near(stated.median, 0.004 * float(size))
    assert max(off) < 2 * stated.worst + 1e-3 * size
    assert stated.bounds_median > 5 * stated.median


def test_it_holds_in_poses_that_it_never_saw():
    rig = human.walker(1)
    bpy.context.scene.frame_end = 1
    proxy, rng = api.add_shadow_proxy(rig), np.random.default_rng(0)
    rig.animation_data_clear()
    rig.location.z, off = 1, []
    for _ in range(12):
        for bone in rig.pose.bones:
            bone.rotation_euler = rng.uniform(-0.6, 0.6, 3)
        off += misses(proxy, [1])
    assert np.median(off) < 0.02


def test_the_stated_error_of_a_bounding_box_by_closed_form():
    """Toward a heading of 30°, a diamond reaches √2 cos 30°, and its box √2 sin 30° more."""
    bpy.context.scene.frame_end = 1
    (body := cube()).rotation_euler.z = math.pi / 4
    proxy = api.add_shadow_proxy(body)
    stated = inner("guides.shadow.proxy").errors_of(proxy)
    assert (len(proxy.data.vertices), stated.worst) == (8, near(0))
    assert stated.bounds_worst == near(2**0.5 * math.sin(math.radians(30)))


def test_it_neither_casts_nor_blocks_nor_outdates():
    slab(-9, 9, -9, 9), sun()
    api.bake(
        guide := api.add_shadow_bounds(body := cube(location=(3, 0, 0)), land_on="SCENE"), 1, 2
    )
    select(body)
    bpy.ops.shadow_reach.add_shadow_proxy(max_points=16)
    proxy = bpy.context.active_object
    assert (proxy.hide_render, api.is_outdated(guide), guide.shadow_reach.warning) == (
        True,
        False,
        "",
    )
    proxy.location.x, proxy.scale = -1.2, (1, 3, 3)
    assert api.measure_shadow(body).size[:2] == near((4, 2))
    assert api.trace_arc(aim(hand(), 0)).hit_object == body
    with pytest.raises(Refusal, match="obstacles have no visible geometry"):
        api.find_contacts(guide, proxy)


@pytest.mark.parametrize("ending", [".glb", ".fbx"])
@pytest.mark.parametrize("name", ["human with a sword", "rigid"])
def test_it_exports_with_the_character(name, ending, tmp_path):
    root = character(name)
    drop_other_clips()
    proxy, expected = api.add_shadow_proxy(root), {}
    for frame in (2, 9):
        bpy.context.scene.frame_set(frame)
        expected[frame] = world_points(proxy)
    before = snapshot()
    api.export_guides(proxy, path := tmp_path / f"proxy{ending}")
    assert snapshot() == before
    pieces = [obj for obj in reimport(path) if "Shadow Proxy" in obj.name]
    assert {"Sword", "Skin"} <= set(bpy.data.objects.keys()) or "torso" in bpy.data.objects
    for frame, points in expected.items():
        bpy.context.scene.frame_set(frame)
        assert farthest(np.vstack([world_points(piece) for piece in pieces]), points) < 2e-3


def test_refusals():
    body, both = cube(), [human.walker(1), human.walker(1)]
    before = snapshot()
    for count in (7, 2049, 8.0, None):
        with pytest.raises(Refusal, match="max_points cannot be"):
            api.add_shadow_proxy(body, count)
    with pytest.raises(Refusal, match="Several armatures"):
        api.add_shadow_proxy(both)
    assert snapshot() == before
    with pytest.raises(Refusal, match="no visible geometry"):
        api.add_shadow_proxy(link("Nothing"))
