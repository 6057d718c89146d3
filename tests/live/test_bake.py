import math
from itertools import pairwise

import addon_utils
import bpy
import numpy as np
import pytest

from scenes import (
    Refusal,
    animate,
    api,
    box,
    cube,
    curve_end,
    fcurves,
    guide_span,
    hand,
    inner,
    link,
    near,
    reopen,
    select,
    slab,
    snapshot,
    sun,
    update,
)
from tools.extension import MODULE


def go(frame):
    bpy.context.scene.frame_set(math.floor(frame), subframe=frame % 1)


def walking_guide(**settings):
    animate(caster := cube(), "location", {1: 0, 11: 10}, 0)
    return api.add_shadow_bounds(caster, sun(), land_on="PLANE", **settings)


def keyed_frames(guide, path="location"):
    curve = next(curve for curve in fcurves(guide) if curve.data_path == path)
    return [round(key.co.x) for key in curve.keyframe_points]


@pytest.mark.parametrize("shape", ["BOX", "EMPTY"])
def test_keys_play_without_the_extension(shape, tmp_path):
    guide = walking_guide(shape=shape)
    go(3.5)
    assert api.bake(guide, 1, 11) == []
    assert bpy.context.scene.frame_current_final == 3.5
    addon_utils.disable(MODULE)
    try:
        guide = reopen(tmp_path / "baked.blend")["Cube Shadow"]
        for frame in (1, 4.5, 11):
            go(frame)
            assert guide_span(guide) == near((frame - 2, frame + 2, -1, 1))
    finally:
        addon_utils.enable(MODULE)


def test_baking_again_and_going_live_keep_the_users_keys():
    guide = walking_guide()
    animate(guide, "hide_render", {4: True})
    api.bake(guide, 1, 11)
    guide.keyframe_insert("location", frame=50)
    guide.keyframe_insert("location", frame=21)
    api.bake(guide, 20, 22)
    assert keyed_frames(guide) == [20, 21, 22, 50]
    assert "own keys were kept on frames 21" in guide.shadow_reach.warning
    guide.shadow_reach.shadow.live = True
    assert {curve.data_path for curve in fcurves(guide)} == {"hide_render", "location"}
    assert (keyed_frames(guide), keyed_frames(guide, "hide_render")) == ([21, 50], [4])
    go(6)
    update()
    assert guide_span(guide) == near((4, 8, -1, 1))


def test_a_copy_keeps_its_keys_when_the_original_goes_live():
    api.bake(guide := walking_guide(), 1, 3)
    copy = guide.copy()
    guide.shadow_reach.shadow.live = True
    assert (fcurves(guide), keyed_frames(copy)) == ([], [1, 2, 3])


@pytest.mark.parametrize("fit", ["SUN", "TIGHTEST"])
@pytest.mark.parametrize("tilt", [0, 90])
def test_no_flips_through_two_whole_turns(fit, tilt):
    ground, caster, lamp = link("Ground"), box((-2, -0.5, 0), (2, 0.5, 1)), sun()
    ground.rotation_euler.x = math.radians(tilt)
    caster.parent = lamp.parent = ground
    for obj in (caster, lamp):
        animate(obj, "rotation_euler", {0: 0, 72: 4 * math.pi}, 2)
    guide = api.add_shadow_bounds(caster, lamp, fit=fit, ground=ground)
    api.bake(guide, 0, 72)
    turns = []
    for frame in np.arange(0, 72, 0.5):
        go(frame)
        turns.append(guide.matrix_world.col[0].xyz)
        assert guide.scale[:2] == near((5, 1), 1e-3)
    assert [math.degrees(a.angle(b)) for a, b in pairwise(turns)] == near([5] * 143, 0.05)


def test_sun_passing_overhead_does_not_spin_the_box():
    animate(lamp := sun(), "rotation_euler", {1: -0.5, 4: 0.5}, 1)
    api.bake(guide := api.add_shadow_bounds(cube(), lamp, fit="SUN"), 1, 4)
    go(2.5)
    assert guide.rotation_euler.z == near(0)


def test_frames_with_no_shadow_collapse_and_are_reported():
    day, night = -math.pi / 4, -2
    animate(lamp := sun(), "rotation_euler", {1: day, 2: day, 3: night, 4: night, 5: day}, 1)
    guide = api.add_shadow_bounds(cube(), lamp)
    assert api.bake(guide, 1, 5) == [3, 4]
    assert "3 to 4" in guide.shadow_reach.warning
    for frame, length in [(2.5, 4), (3, 0), (4.5, 0), (5, 4)]:
        go(frame)
        assert guide.scale.x == near(length)


def test_guide_with_a_moving_parent():
    guide = walking_guide()
    guide.parent = parent = link("Parent")
    parent.scale = (1, -2, 3)
    animate(parent, "rotation_euler", {1: (0, 0, 0), 11: (1, 2, 3)})
    api.bake(guide, 1, 11)
    go(7)
    assert guide_span(guide) == near((5, 9, -1, 1))


def test_arc_bakes_its_curve_and_color():
    slab(0, 8, -5, 5)
    animate(controller := hand(), "location", {1: 0, 5: 4}, 0)
    guide = api.add_teleport_arc(controller, gravity=9.8)
    api.bake(guide, 1, 5)
    bpy.data.objects.remove(controller)
    for frame, x, green in [(1, 5.5328, True), (3, 7.5328, True), (5, 4 + 5.7143, False)]:
        go(frame)
        assert curve_end(guide).x == near(x)
        assert (guide.active_material.diffuse_color[1] > 0.5, guide.color[1] > 0.5) == (green,) * 2
    guide.shadow_reach.arc.live = True
    assert [action.name for action in bpy.data.actions if action.users] == []


def test_hull_names_the_shape_that_can_be_keyed():
    with pytest.raises(Refusal, match="Box"):
        api.bake(walking_guide(shape="HULL"))


@pytest.mark.parametrize(("shape", "area"), [("BOX", 14 * 12), ("HULL", 14 * 12 - 100)])
def test_swept_bounds(shape, area):
    animate(caster := cube(), "location", {1: (0, 0, 0), 11: (10, 10, 0)})
    swept = api.add_swept_bounds(api.add_shadow_bounds(caster, sun(), shape=shape), 1, 11)
    go(5)
    assert guide_span(swept) == near((-1, 13, -1, 11))
    assert swept.shadow_reach.shadow.area == near(area, 1e-3)
    caster.scale.z = 2
    assert guide_span(api.refresh(swept)) == near((-1, 15, -1, 11))


JOBS = {
    "bake": api.bake,
    "sweep": api.add_swept_bounds,
    "contacts": lambda guide, *ends: api.find_contacts(guide, bpy.data.objects["Cube"], *ends),
}


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize(
    ("ends", "cause"), [((5, 4), "no frames"), ((0, 10**6), "limit"), ((1.5, 3), "whole")]
)
def test_bad_ranges(job, ends, cause):
    with pytest.raises(Refusal, match=cause):
        JOBS[job](walking_guide(), *ends)


@pytest.mark.parametrize("job", JOBS)
def test_an_error_midway_changes_nothing(job):
    guide = walking_guide()
    animate(bpy.data.objects["Sun"], "scale", {5: (1, 1, 1), 6: (0, 0, 0)})
    go(2)
    before = snapshot()
    with pytest.raises(Refusal, match="zero scale"):
        JOBS[job](guide, 1, 9)
    assert snapshot() == before


def test_canceling_changes_nothing():
    guides = [walking_guide(), walking_guide()]
    before = snapshot()
    job = inner("guides.base.plans").all_or_nothing(
        [inner("guides.bake").bake(g, 1, 10) for g in guides]
    )
    while next(job) < 0.7:
        pass
    job.close()
    assert snapshot() == before
    assert all(guide.shadow_reach.shadow.live for guide in guides)


def test_baking_several_guides_is_all_or_nothing():
    first, second = walking_guide(), walking_guide()
    second.parent = parent = link("Parent")
    parent.rotation_euler.z = 0.5
    animate(parent, "scale", {1: (1, 1, 1), 10: (3, 1, 1)})
    select(second, first)
    before = snapshot()
    with pytest.raises(RuntimeError, match="stretches unevenly"):
        bpy.ops.shadow_reach.bake(frame_start=1, frame_end=10)
    assert snapshot() == before
    assert [(g.shadow_reach.baked, g.shadow_reach.shadow.live) for g in (first, second)] == [
        (False, True)
    ] * 2


def test_operator_uses_the_scenes_range():
    bpy.context.scene.frame_end = 4
    select(guide := walking_guide())
    bpy.ops.shadow_reach.bake()
    assert keyed_frames(guide) == [1, 2, 3, 4]
    bpy.ops.shadow_reach.bake(frame_start=0, frame_end=0)
    assert keyed_frames(guide) == [0]
