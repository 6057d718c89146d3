"""The index never changes an answer, and speed is guarded by counting work."""

import addon_utils
import bpy
import numpy as np
import pytest
from mathutils import Vector

from scenes import (
    aim,
    api,
    box,
    collection,
    cube,
    floor,
    grid,
    hand,
    inner,
    instance_of,
    link,
    near,
    reopen,
    runtime,
    scatter,
    select,
    slab,
    sun,
    update,
    wall,
    work,
)
from tools.extension import MODULE

pytestmark = pytest.mark.slow


def level():
    view = inner("scene.evaluated_scene").EvaluatedScene.of_scene(bpy.context.scene)
    return runtime().index(view)


def shuffle(obj, rng):
    obj.location, obj.rotation_euler = rng.uniform(-6, 6, 3), rng.uniform(-3, 3, 3)
    obj.scale = rng.uniform(0.3, 2, 3) * rng.choice([-1, 1], 3)
    return obj


def random_scene(rng):
    objects = [shuffle(cube(), rng) for _ in range(12)]
    objects += [shuffle(link("Shared", objects[0].data), rng) for _ in range(4)]
    objects.append(shuffle(grid(20, 4, height=lambda x, y: np.sin(3 * x) * y / 4), rng))
    objects[1].modifiers.new("Array", "ARRAY")
    objects[2].modifiers.new("Smooth", "SUBSURF")
    objects[3].parent = objects[4]
    source = collection("Source", part := shuffle(cube(), rng), linked=False)
    objects += [shuffle(instance_of(source), rng) for _ in range(3)]
    objects.append(shuffle(scatter(rng.uniform(-3, 3, (6, 3)), 1), rng))
    bpy.ops.curve.primitive_bezier_circle_add(radius=3)
    # Blender 4.2's own ray cast misses curves, so it can be no judge of them.
    bpy.context.object.data.bevel_depth = 0.4 if bpy.app.version >= (4, 5) else 0
    objects[5].hide_viewport = True
    return [*objects, bpy.context.object], part


def random_edit(objects, part, rng):
    obj, kind = objects[rng.integers(len(objects))], rng.integers(7)
    if kind == 0:
        obj.hide_set(not obj.hide_get())
    elif kind == 1 and obj.type == "MESH":
        obj.data.vertices[0].co += Vector(rng.uniform(-2, 2, 3))
    elif kind == 2 and obj.type == "MESH":
        obj.modifiers.new("Mirror", "MIRROR")
    elif kind == 3:
        objects.remove(obj), bpy.data.objects.remove(obj)
    elif kind == 4:
        shuffle(part, rng)
    else:
        shuffle(obj, rng)


@pytest.mark.parametrize("seed", range(6))
def test_straight_pointers_agree_with_scene_ray_cast(seed):
    rng = np.random.default_rng(seed)
    objects, part = random_scene(rng)
    controller, hits = hand(), 0
    for _ in range(15):
        for _ in range(40):
            controller.location, controller.rotation_euler = rng.uniform(-7, 7, (2, 3))
            arc = api.trace_arc(controller, gravity=0, max_time=1.2)
            hit, place, *_ = bpy.context.scene.ray_cast(
                update().depsgraph, arc.start, arc.velocity.normalized(), distance=12
            )
            assert (arc.end[:] == near(place, 1e-3)) if hit else arc.status == "NO_HIT"
            hits += hit
        random_edit(objects, part, rng)
    assert hits > 100


def crowd(count=400):
    source = box((0, 0, 0), (1, 1, 1), location=(0, 20, 0))
    return [link("Crate", source.data.copy(), (2 * i, 20, 0)) for i in range(count)]


def counted(edit):
    update()
    work.clear()
    edit()
    update()
    return dict(work)


def test_an_arc_reads_only_the_meshes_along_it():
    floor(), crowd()
    controller = hand()
    assert counted(lambda: api.trace_arc(controller))["meshes read"] == 1


def test_dragging_an_arc_reads_and_builds_nothing():
    grid(60, 60), crowd()
    api.add_teleport_arc(controller := hand())
    done = counted(lambda: aim(controller, 20, 5))
    assert done.keys() == {"arcs traced", "writes"}
    assert done["arcs traced"] == 1


def test_unrelated_edits_recompute_no_guide():
    floor()
    crate, lamp = crowd()[9], sun()
    copy = instance_of(collection("Source", cube(), linked=False), (0, -30, 0))
    for number in range(5):
        api.add_shadow_bounds(cube(location=(-9, number, 0)), lamp, land_on="PLANE")
        api.add_teleport_arc(hand(number))
    assert counted(lambda: setattr(crate, "location", (5, 30, 0))) == {}
    assert counted(lambda: select(crate)) == {}
    assert counted(lambda: bpy.context.scene.frame_set(7)) == {}
    assert "arcs traced" not in counted(lambda: setattr(copy, "location", (5, -30, 0)))
    assert counted(lambda: setattr(crate, "location", (3, -0.5, 0.5)))["arcs traced"] == 5


def test_only_the_edited_mesh_is_read_again():
    terrain, crates = grid(60, 60), crowd()
    api.add_teleport_arc(hand())
    assert "meshes read" not in counted(lambda: bpy.data.objects.remove(crates[0]))
    done = counted(lambda: setattr(terrain.data.vertices[0], "co", (-30, -30, 1)))
    assert (done["meshes read"], "scenes scanned" in done) == (1, False)


def test_refreshing_an_unchanged_guide_writes_nothing():
    floor()
    guides = [api.add_shadow_bounds(cube(location=(0, 9, 0)), sun(30, 20), shape="HULL", fit="SUN")]
    guides.append(api.add_teleport_arc(hand(13, 7)))
    assert "writes" not in counted(lambda: [api.refresh(guide) for guide in guides])


def test_a_file_with_no_guides_does_no_work():
    crate = crowd()[0]
    assert counted(lambda: (shuffle(crate, np.random.default_rng(0)), crowd(2))) == {}
    assert runtime().sessions == {}


def test_instances_read_their_mesh_once():
    cubes, lamp = scatter(np.random.default_rng(0).uniform(0, 50, (2000, 3))), sun()
    assert counted(lambda: api.measure_shadow(cubes, lamp))["meshes read"] <= 2


def test_contacts_grow_with_the_work():
    guide, crates = api.add_shadow_bounds(cube(), sun(), live=False), crowd(30)
    for frames, count in ((2, 3), (20, 3), (2, 30)):
        done = counted(lambda f=frames, c=count: api.find_contacts(guide, crates[:c], 1, f))
        assert 0 < done["meshes read"] <= 2 * count + 1  # For its whole, and for all the frames.
        assert done["obstacles tested"] == frames * count


def test_most_blocked_arcs_are_never_traced():
    slab(0, 20, 0, 10), wall(10, 20)
    traced = counted(lambda: api.map_reach(link("Start", location=(5, 5, 0))))["flights traced"]
    assert traced < 10 * 800  # Of some 400,000 arcs that join the two halves.


def test_memory_is_bounded(monkeypatch):
    monkeypatch.setattr(inner("scene.index.mesh_trees"), "TRIANGLE_BUDGET", 1000)
    for number in range(30):
        grid(10, 4).location.x = 5 * number
    for number in range(30):
        assert api.trace_arc(hand(-90, location=(5 * number, 0, 1))).status == "VALID"
        assert level().trees.cost <= 1000


@pytest.mark.parametrize("event", ["undo", "load", "scene", "view layer", "disable"])
def test_caches_do_not_survive(event, tmp_path):
    floor()
    bpy.ops.ed.undo_push(), bpy.ops.ed.undo_push()
    old, window = level(), bpy.context.window
    if event == "undo":
        bpy.ops.ed.undo()
    elif event == "load":
        reopen(tmp_path / "a.blend")
    elif event == "scene":
        window.scene = bpy.data.scenes.new("Other")
    elif event == "view layer":
        window.view_layer = bpy.context.scene.view_layers.new("Other")
    else:
        addon_utils.disable(MODULE)
        assert not inner("guides.base.session").is_started()
        addon_utils.enable(MODULE)
    assert level() is not old
