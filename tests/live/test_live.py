import math

import bpy
import pytest

from scenes import (
    Refusal,
    animate,
    api,
    collection,
    cube,
    curve_end,
    floor,
    guide_span,
    hand,
    instance_of,
    link,
    near,
    reopen,
    select,
    shine,
    sun,
    update,
    wall,
    work,
)

LEVEL_X = 10 * math.sqrt(3 / 9.81)


def test_shadow_follows_each_source():
    caster, lamp, ground = cube(), sun(), link("Ground")
    guide = api.add_shadow_bounds(caster, lamp, ground=ground)
    edits = [
        (lambda: setattr(caster, "location", (0, 5, 0)), (-1, 3, 4, 6)),
        (lambda: shine(lamp, 45, 180), (-3, 1, 4, 6)),
        (lambda: setattr(ground, "location", (0, 0, 1)), (-2, 1, 4, 6)),
        (lambda: setattr(guide.shadow_reach.shadow, "margin", 1), (-3, 2, 3, 7)),
        (lambda: setattr(cube(location=(0, 3, 0)), "parent", caster), (-3, 2, 3, 10)),
        (lambda: setattr(guide, "location", (9, 9, 9)), (-3, 2, 3, 10)),
    ]
    for edit, expected in edits:
        edit()
        update()
        assert guide_span(guide) == near(expected)


def test_shadow_follows_the_inside_of_an_instance():
    source = collection("Source", part := cube(), linked=False)
    guide = api.add_shadow_bounds(instance_of(source), sun())
    part.data.vertices[7].co.z = 4
    update()
    assert guide_span(guide) == near((-1, 5, -1, 1))
    source.instance_offset.y = 2
    update()
    assert guide_span(guide) == near((-1, 5, -3, -1))


def test_not_live_stays_put():
    guide = api.add_shadow_bounds(caster := cube(), sun(), live=False)
    caster.location.x = 5
    update()
    assert guide_span(guide) == near((-1, 3, -1, 1))
    guide.shadow_reach.shadow.live = True
    update()
    assert guide_span(guide) == near((4, 8, -1, 1))


def test_no_lag_and_no_loop():
    animate(caster := cube(), "location", {1: 0, 11: 10}, 0)
    guide = api.add_shadow_bounds(caster, sun())
    for frame in (5, 2, 11):
        work.clear()
        bpy.context.scene.frame_set(frame)
        assert guide.location.x == near(frame)
        update(), update(), update()
        assert guide_span(guide) == near((frame - 2, frame + 2, -1, 1))
        assert (work["shadows measured"] <= 2, work["writes"]) == (True, 1)


def test_sun_moved_by_a_later_frame_handler():
    guide = api.add_shadow_bounds(cube(), lamp := sun())
    bpy.app.handlers.frame_change_post.append(lambda scene, _: shine(lamp, 45, scene.frame_current))
    bpy.context.scene.frame_set(180)
    assert guide.location[:] == near((-1, 0, 0))


def test_animation_render_sees_each_frame(tmp_path):
    scene = bpy.context.scene
    animate(caster := cube(), "location", {1: 0, 3: 20}, 0)
    guide = api.add_shadow_bounds(caster, sun())
    scene.camera = link("Camera", bpy.data.cameras.new("Camera"))
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
    scene.render.resolution_x = scene.render.resolution_y = 4
    scene.frame_end, scene.render.filepath, seen = 3, f"{tmp_path}/", []
    bpy.app.handlers.render_post.append(lambda *_: seen.append(guide.location.x))
    bpy.ops.render.render(animation=True)
    update()
    assert (*seen, guide.location.x) == near((1, 11, 21, 1))


def test_arc_sees_walls_added_moved_hidden_and_removed():
    floor()
    guide = api.add_teleport_arc(hand())

    def end():
        update()
        return curve_end(guide).x

    obstacle = wall(3)
    assert end() == near(3)
    obstacle.location.x = 1
    assert end() == near(4)
    obstacle.hide_set(True)
    assert end() == near(LEVEL_X)
    obstacle.hide_set(False)
    assert end() == near(4)
    bpy.data.objects.remove(obstacle)
    assert end() == near(LEVEL_X)


def test_no_answer_is_shown_and_recovers_and_spares_the_others():
    caster, lamp, controller = cube(), sun(), hand(location=(5, 0, 1.5))
    broken, sound = api.add_shadow_bounds(caster, lamp), api.add_shadow_bounds(caster, sun())
    arc = api.add_teleport_arc(controller)
    shine(lamp, -10)
    caster.location.y = 5
    bpy.context.scene.collection.objects.unlink(controller)
    update()
    assert (broken.scale.length, len(arc.data.splines)) == (0, 0)
    assert "below the horizon" in broken.shadow_reach.problem
    assert "deleted" in arc.shadow_reach.problem
    assert guide_span(sound) == near((-1, 3, 4, 6))
    shine(lamp)
    bpy.context.scene.collection.objects.link(controller)
    update()
    assert (guide_span(broken), len(arc.data.splines)) == (near((-1, 3, 4, 6)), 1)
    assert broken.shadow_reach.problem == arc.shadow_reach.problem == ""


def test_caster_deleted_in_the_viewport_stays_deleted_after_reopening(tmp_path):
    api.add_shadow_bounds(caster := cube(), sun())
    select(caster)
    bpy.ops.object.delete()
    guide = reopen(tmp_path / "a.blend")["Cube Shadow"]
    update()
    assert (guide.scale.length, "deleted" in guide.shadow_reach.problem) == (0, True)


def test_undo_and_redo():
    api.add_shadow_bounds(caster := cube(), sun())
    bpy.ops.ed.undo_push()
    caster.location.x = 5
    update()
    bpy.ops.ed.undo_push()
    for step, x in ((bpy.ops.ed.undo, 0), (bpy.ops.ed.redo, 5), (bpy.ops.ed.undo, 0)):
        step()
        bpy.data.objects["Cube"].location.y = 2
        update()
        assert guide_span(bpy.data.objects["Cube Shadow"]) == near((x - 1, x + 3, 1, 3))


@pytest.mark.parametrize("linked", [False, True])
def test_renamed_and_duplicated(linked):
    floor()
    original = api.add_teleport_arc(controller := hand())
    controller.name, original.name = "手", 'a "b"'
    select(original)
    bpy.ops.object.duplicate(linked=linked)
    copy = bpy.context.object
    copy.shadow_reach.arc.speed, copy.shadow_reach.arc.max_time = 5, 0.5
    update()
    assert (curve_end(original).x, curve_end(copy).x) == near((LEVEL_X, 2.5))
    assert original.active_material.diffuse_color[1] > 0.5 > copy.active_material.diffuse_color[1]


def test_appended_guide_and_linked_caster(tmp_path):
    api.add_shadow_bounds(cube(), sun())
    bpy.ops.wm.save_as_mainfile(filepath=str(path := tmp_path / "library.blend"))
    for as_link in (False, True):
        bpy.ops.wm.read_homefile(use_empty=True)
        update()
        with bpy.data.libraries.load(str(path), link=as_link) as (_, target):
            target.objects = ["Cube"] if as_link else ["Cube", "Sun", "Cube Shadow"]
        for obj in target.objects:
            bpy.context.scene.collection.objects.link(obj)
        guide = api.add_shadow_bounds(target.objects[0], sun()) if as_link else target.objects[2]
        shine(bpy.data.objects["Sun"], 45, 180)
        update()
        assert guide_span(guide) == near((-3, 1, -1, 1))


def test_each_scene_has_its_own_level():
    first = bpy.context.scene
    ground, controller = floor(), hand()
    one = api.add_teleport_arc(controller)
    second = bpy.data.scenes.new("Second")
    for obj in (ground, controller):
        second.collection.objects.link(obj)
    bpy.context.window.scene = second
    wall(3)
    two = api.add_teleport_arc(controller)
    controller.location.x = 1
    update()
    bpy.context.window.scene = first
    update()
    assert (curve_end(one).x, curve_end(two).x) == near((LEVEL_X + 1, 3))


def test_a_wall_that_is_keyed_off_in_the_other_scene_still_stops_the_arc(tmp_path):
    floor(), animate(wall(3), "hide_viewport", {1: False, 5: True})
    api.add_teleport_arc(hand())
    bpy.ops.scene.new(type="LINK_COPY")
    bpy.context.scene.frame_set(9)
    guide = reopen(tmp_path / "a.blend")["Hand Arc"]
    update()
    assert curve_end(guide).x == near(LEVEL_X)
    bpy.context.window.scene = bpy.data.scenes["Scene"]
    update()
    assert curve_end(guide).x == near(3)


def test_the_view_layer_in_use_counts():
    floor()
    collection("Walls", wall(3))
    guide, scene = api.add_teleport_arc(hand()), bpy.context.scene
    other = scene.view_layers.new("Open")
    other.layer_collection.children["Walls"].exclude = True
    for layer, x in [(scene.view_layers[0], 3), (other, LEVEL_X), (scene.view_layers[0], 3)]:
        bpy.context.window.view_layer = layer
        scene.frame_set(scene.frame_current + 1)
        assert curve_end(guide).x == near(x)


@pytest.mark.parametrize("to_bone", [False, True])
def test_parented_guide_stays_on_the_shadow(to_bone):
    guide = api.add_shadow_bounds(cube(), sun())
    bpy.ops.object.armature_add()
    guide.parent = parent = bpy.context.object
    if to_bone:
        guide.parent_type, guide.parent_bone = "BONE", "Bone"
        parent.pose.bones[0].rotation_quaternion = (0.8, 0.6, 0, 0)
    parent.location, parent.rotation_euler, parent.scale = (3, 2, 1), (0.3, 0.5, 1), (1, -2, 3)
    update()
    assert guide_span(guide) == near((-1, 3, -1, 1))


def test_newer_format_is_left_alone():
    guide = api.add_shadow_bounds(caster := cube(), sun())
    guide.shadow_reach.format, caster.location.x = 99, 5
    update()
    assert guide_span(guide) == near((-1, 3, -1, 1))
    with pytest.raises(Refusal, match="newer"):
        api.refresh(guide)


def test_script_that_clears_the_handlers_gets_no_stale_answer():
    floor()
    obstacle, controller = wall(3), hand()
    api.trace_arc(controller)
    bpy.app.handlers.depsgraph_update_post.clear()
    obstacle.location.x = 1
    update()
    assert api.trace_arc(controller).end.x == near(4)


@pytest.mark.parametrize("name", ["Cube", "Sun"])
def test_a_guide_does_not_chase_a_source_that_is_its_child(name):
    guide = api.add_shadow_bounds(cube(), sun())
    bpy.data.objects[name].parent = guide
    update()
    assert "Clear its parent" in guide.shadow_reach.problem
    bpy.data.objects[name].parent = None
    update()
    assert guide_span(guide) == near((-1, 3, -1, 1))


def test_what_rides_on_a_guide_does_not_cast():
    guide = api.add_shadow_bounds(caster := cube(), sun())
    guide.parent, cube("Rider").parent = caster, guide
    caster.location.x = 1
    update()
    assert guide_span(guide) == near((0, 4, -1, 1))
