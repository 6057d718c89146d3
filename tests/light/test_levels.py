"""The light level at a point, beside closed forms, Cycles and Blender's own rays."""

import json
import math

import bpy
import numpy as np
import pytest
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from samples import cycles_judge, materials
from samples.stage import add_lamp
from scenes import (
    ROOT,
    Refusal,
    api,
    box,
    collection,
    instance_of,
    load,
    near,
    slab,
    sun,
    update,
    wall,
    world_triangles,
)

WATTS = 4 * math.pi  # They give a level of 1, at 1 m.


def level(point, **settings):
    return api.measure_light([point], **settings)[0]


def within_a_percent(ours, theirs):
    return np.mean(np.abs(ours - theirs) <= 0.01 * theirs + 1e-9)


def card_at(z, material):
    materials.card(material, [(-1, -1, z), (1, -1, z), (1, 1, z), (-1, 1, z)])


def test_lamps_add_up_by_their_luminance():
    sun().data.energy = 1
    add_lamp("POINT", (0, 0, 2), WATTS, color=(0, 1, 0))
    levels = api.measure_light([(0, 0, 0), Vector((0, 0, 1))], ambient=0.5)
    assert levels == near([1.5 + 0.7152 / 4, 1.5 + 0.7152])
    assert len(api.measure_light([])) == 0


def test_the_recorded_answers_of_cycles():
    recorded = json.loads((ROOT / "tests/files/four_lamps.json").read_text())
    for low, high in recorded["boxes"]:
        box(low, high)
    for values in recorded["lamps"]:
        placing = [values.pop(key, (1, 1, 1)) for key in ("rot", "scale")]
        values |= {"shadow_soft_size": 0}
        lamp = add_lamp(values.pop("kind"), values.pop("loc"), **values)
        lamp.rotation_euler, lamp.scale = placing
    points = [each for each in recorded["points"] if not each["near_edge"]]
    ours = api.measure_light([each["at"] for each in points])
    assert within_a_percent(ours, np.array([each["hard"]["facing"] for each in points])) >= 0.99


@pytest.mark.core
def test_a_bake_of_the_dungeon():
    load("levels/torch_dungeon.blend")
    for light in bpy.data.lights:
        light.shadow_soft_size, light.use_custom_distance = 0, False
    floor = api.map_light()._floor.surface.points.T
    dice = np.random.default_rng(7)
    points = dice.choice(floor, 500) + dice.uniform((-0.2, -0.2, 0.5), (0.2, 0.2, 1.5), (500, 3))
    ours = api.measure_light(points)
    assert np.count_nonzero(ours) > 100
    # Its flames let light out only by their outputs for EEVEE, so Cycles is given those.
    for material in (each for each in bpy.data.materials if each.node_tree):
        own = material.node_tree.get_output_node("EEVEE")
        for output in (each for each in material.node_tree.nodes if each.type == own.type):
            output.target = "ALL" if output == own else "EEVEE"
        own.target = "CYCLES"
    assert within_a_percent(ours, cycles_judge.levels(points)) >= 0.99


def ellipse():
    add_lamp("AREA", (0, 0, 3), 50, shape="ELLIPSE", size=1, size_y=2).scale = (1.5, -1, 1)


def by_nodes():
    light = add_lamp("SPOT", (0, 0, 3), 50, spot_size=2, spot_blend=1, use_nodes=True).data
    emission = light.node_tree.nodes["Emission"]
    emission.inputs[0].default_value, emission.inputs[1].default_value = (1, 0.2, 0.1, 1), 3


def newer_settings():
    if bpy.app.version < (4, 5, 0):
        pytest.skip("Lamps have these from Blender 4.5 on")
    add_lamp("AREA", (0, 0, 3), 5, size=0.5, normalize=False, exposure=1.5).scale = (2, 1, 1)
    add_lamp("POINT", (1, 1, 2), 50, use_temperature=True, temperature=2500)


def through_alpha():
    add_lamp("POINT", (0.1, 0, 3), 50), card_at(2, materials.with_alpha(0.4))
    sun(70).data.angle = 0


@pytest.mark.parametrize("build", [ellipse, by_nodes, newer_settings, through_alpha])
def test_cycles_agrees(build):
    bpy.context.scene.render.engine = "CYCLES"
    build()
    points = np.random.default_rng(0).uniform((-2, -2, 0), (2, 2, 1), (100, 3))
    ours = api.measure_light(points)
    assert ours == pytest.approx(cycles_judge.levels(points, 1024), rel=0.02, abs=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_shade_agrees_with_rays_all_around_a_lamp(seed):
    dice = np.random.default_rng(seed)
    for _ in range(40):
        size = dice.uniform(0.05, 2, 3) ** 2 / 2
        box(-size, size, location=dice.uniform(-7, 7, 3)).rotation_euler = dice.uniform(0, 3, 3)
    slab(-90, 90, -90, 90, -5)
    lamp = sun(20 + 70 * (seed == 3), 30) if seed % 2 else add_lamp("POINT", (0.3, 0.2, 0.1), 1)
    update()
    corners = world_triangles().reshape(-1, 3)
    tree = BVHTree.FromPolygons(corners.tolist(), np.arange(len(corners)).reshape(-1, 3).tolist())
    points = dice.uniform(-9, 9, (3000, 3))
    is_lit = api.measure_light(points) > 0
    ends = points + 999 * np.array(lamp.matrix_world.col[2].xyz) if seed % 2 else lamp.location[:]
    ways = ends - points
    rays = zip(points + 1e-3 * ways / np.linalg.norm(ways, axis=1)[:, None], ways, strict=True)
    theirs = [tree.ray_cast(*ray, np.linalg.norm(ray[1]))[0] is None for ray in rays]
    assert 0.2 < is_lit.mean() < 0.8 and np.count_nonzero(is_lit != theirs) <= 1


def test_a_ray_between_two_triangles_of_a_pane_counts_it_once():
    add_lamp("POINT", (0, 0, 2), WATTS), card_at(1, materials.with_alpha(0.5))
    assert api.measure_light([(0, 0, 0), (1, 1, 0), (1, -1, 0)]) == near([1 / 8, 1 / 12, 1 / 12])


@pytest.mark.parametrize("kind", ["POINT", "SUN"])
def test_a_texture_lets_light_through_where_it_is_clear(kind):
    add_lamp(kind, (0, 0, 2), 1), card_at(1, materials.textured(np.repeat([[0, 1]], 8, axis=1)))
    assert list(api.measure_light([(-0.5, 0, 0), (0.5, 0, 0)]) > 0) == [True, False]


def test_what_counts():
    lamp, screen = add_lamp("POINT", (0, 0, 1), WATTS), wall(1)
    behind = 2, 0, 1
    for holder, name, value in (
        (screen, "hide_render", True),
        (screen, "visible_shadow", False),
        (lamp.data, "use_shadow", False),
    ):
        setattr(holder, name, value)
        assert level(behind) == near(0.25)
        setattr(holder, name, not value)
    assert (level(behind), level(behind, ignore=collection("Ignored", screen))) == near((0, 0.25))
    lamp.hide_set(True)
    assert level((-1, 0, 1)) == near(1)
    lamp.hide_render = True
    assert level((-1, 0, 1)) == 0


def test_instanced_lamps_and_a_collection_of_lamps():
    prefab = collection("Torch", add_lamp("POINT", (0, 0, 1), WATTS), linked=False)
    left, _ = instance_of(prefab, (-1, 0, 0)), instance_of(prefab, (2, 0, 0))
    night = collection("Night", add_lamp("POINT", (0, 0, 11), WATTS))
    night.hide_render = True
    here = 0, 0, 1
    assert (level(here), level(here, lamps=night)) == near((1.25, 0.01))
    assert level(here, lamps=collection("Left", left)) == near(1)


def test_light_and_shadow_linking():
    lamp, screen = add_lamp("POINT", (0, 0, 1), WATTS), wall(1)
    west, _ = slab(-9, 0, -9, 9), slab(0, 9, -9, 9)
    points = [(-2, 0, 1), (2, 0, 1)]
    lamp.light_linking.blocker_collection = blockers = bpy.data.collections.new("Blockers")
    blockers.objects.link(screen)
    blockers.collection_objects[0].light_linking.link_state = "EXCLUDE"
    assert api.measure_light(points) == near([0.25, 0.25])
    lamp.light_linking.receiver_collection = receivers = bpy.data.collections.new("Receivers")
    receivers.objects.link(west)
    assert api.measure_light(points) == near([0.25, 0])


@pytest.mark.parametrize(
    ("engine", "cone"), [("BLENDER", 0.75**2 * 1.5), ("GODOT", 1 - 0.4**1.5), ("UNITY", 0.75**2)]
)
def test_each_engines_falloff(engine, cone):
    """The point is 0.4 of the way to the rim by its cosine, and so 0.75 of the blend inside it."""
    ranged = {"use_custom_distance": True, "cutoff_distance": 10}
    add_lamp("SPOT", (0, 0, 4), WATTS, spot_size=math.radians(120), spot_blend=0.8, **ranged)
    assert level((3, 0, 0), engine=engine) == near(cone / 25 * (15 / 16) ** 2, 1e-6)


def test_bad_input():
    with pytest.raises(Refusal, match=r"has no lamp\. Add a Sun"):
        level((0, 0, 0))
    sun()
    for points in ([1, 2, 3], [(1, 2)], [(0, 0, math.nan)], None, "abc"):
        with pytest.raises(Refusal, match="These are not points"):
            api.measure_light(points)
    with pytest.raises(Refusal, match='Did you mean "threshold"'):
        level((0, 0, 0), treshold=1)
