"""Shadows of real characters, under lamps with settings, and in scenes that are hard to cut out."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from samples import human, shapes
from scenes import (
    Refusal,
    animate,
    api,
    box,
    cube,
    floor,
    grid,
    guide_span,
    inner,
    link,
    load,
    near,
    reopen,
    select,
    slab,
    span,
    sun,
    update,
    wall,
    world_triangles,
)


def bulb(location):
    lamp = link("Lamp", bpy.data.lights.new("Lamp", "POINT"), location)
    lamp.data.shadow_soft_size = 0
    return lamp


def projected(points, lamp):
    """x from, x to, y from, y to of some points' shadow at height 0."""
    light = np.array(lamp.matrix_world.col[2].xyz)
    x, y, _ = (points - light * points[:, 2:].clip(0) / light[2]).T
    return x.min(), x.max(), y.min(), y.max()


def runs(contacts):
    return [(run.first_frame, run.last_frame) for run in contacts]


def armed_walker():
    """A skinned figure with a long pike on a bone of its hand."""
    rig = human.walker(8)
    pike = box((-0.02, 0, -0.02), (0.02, 0.02, 3), "Pike")
    pike.parent, pike.parent_type, pike.parent_bone = rig, "BONE", "Hand.R"
    pike.rotation_euler.x = 1.57
    update()
    return next(obj for obj in rig.children if obj != pike), pike


@pytest.mark.parametrize("part", ["Knight_Body", "Knight_Helmet", "1H_Sword"])
def test_any_part_of_the_knight_casts_all_of_him(part):
    load("models/Knight.glb")
    bpy.context.scene.frame_set(3)
    shown = [obj for obj in bpy.context.visible_objects if obj.type == "MESH"]
    points = world_triangles(shown).reshape(-1, 3)
    ground = floor()
    lamp = sun(30)
    select(bpy.data.objects[part])
    bpy.ops.shadow_reach.add_shadow_bounds()
    assert guide_span(bpy.context.object) == near(projected(points, lamp), 0.005)
    assert span(api.measure_shadow(bpy.data.objects[part])) == near(projected(points, lamp), 0.005)
    assert list(api.cast_shadow(bpy.data.objects[part]).receivers) == [ground]


def test_a_part_brings_its_character_unless_told_not_to():
    skin, pike = armed_walker()
    lamp = sun()
    update()
    whole = projected(world_triangles([skin, pike]).reshape(-1, 3), lamp)
    alone = projected(world_triangles([skin]).reshape(-1, 3), lamp)
    assert whole != near(alone, 0.3)
    for part in (skin, pike):
        assert span(api.measure_shadow(part, land_on="PLANE")) == near(whole, 0.005)
    found = api.measure_shadow(skin, land_on="PLANE", whole_character=False)
    assert span(found) == near(alone, 0.005)


def test_an_obstacle_and_a_proxy_bring_their_character():
    skin, pike = armed_walker()
    points = world_triangles([pike]).reshape(-1, 3)
    tip = points[np.hypot(*points[:, :2].T).argmax()]
    post = box(tip - 0.1, tip + 0.1)
    guide = api.add_shadow_bounds(post, sun(90), ground_height=tip[2])
    assert runs(api.find_contacts(guide, skin, 1, 1)) == [(1, 1)]
    assert api.find_contacts(guide, skin, 1, 1, whole_character=False) == []
    for whole in (True, False):
        proxy = api.add_shadow_proxy(skin, whole_character=whole)
        data = proxy.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        gaps = [
            np.linalg.norm(np.array(proxy.matrix_world @ each.co) - tip) for each in data.vertices
        ]
        assert (min(gaps) < 0.05) == whole


def test_a_part_added_later_joins_the_live_guide():
    skin, pike = armed_walker()
    rig = pike.parent
    pike.parent = None
    pike.location = (0, 9, 0)
    guide = api.add_shadow_bounds(skin, sun(), land_on="PLANE")
    assert guide_span(guide)[3] < 1
    pike.parent = rig
    update()
    assert guide_span(guide)[3] > 8


def test_a_parent_of_parts_that_do_not_touch_is_offered_and_not_taken():
    floor()
    sun()
    root = link("Robot")
    body, arm = cube(), box((-1, 1.5, 1), (1, 3, 2), "Arm")
    body.parent = arm.parent = root
    select(guide := api.add_shadow_bounds(body))
    assert guide_span(guide) == near((-1, 3, -1, 1), 1e-3)
    assert inner("guides.shadow.remedies").offered_parent(guide) == root
    bpy.ops.shadow_reach.use_parent()
    assert guide_span(guide) == near((-1, 3, -1, 3), 1e-3)
    assert inner("guides.shadow.remedies").offered_parent(guide) is None


@pytest.mark.parametrize("name", ["UCX_Barrel_00", "UBX_Barrel", "Barrel-convcolonly"])
def test_a_collider_casts_nothing(name):
    floor()
    root = link("Prop")
    box((-0.5, -0.5, 0), (0.5, 0.5, 1), "Barrel").parent = root
    box((-0.7, -0.7, 0), (0.7, 0.7, 1.3), name).parent = root
    assert span(api.measure_shadow(root, sun())) == near((-0.5, 1.5, -0.5, 0.5), 1e-3)


@pytest.mark.slow
def test_leaves_get_a_box_and_no_exact_shadow():
    floor()
    crown = shapes.leaves(4000)
    lamp = sun()
    update()
    expected = projected(world_triangles([crown]).reshape(-1, 3), lamp)
    assert span(api.measure_shadow(crown)) == near(expected, 1e-3)
    with pytest.raises(Refusal, match=r"limit is 200,000. Use a Box"):
        api.cast_shadow(crown)
    left, right, front, back = span(api.measure_shadow(cube(location=(4, 0, 0))))
    assert 3 - 1e-3 < left < right < 7 + 1e-3 and -1 - 1e-3 < front < back < 1 + 1e-3


def test_a_lamp_in_line_with_faces():
    casters = [
        box((-0.5, -1, 1), (0, 0, 1.5)),
        box((0.5, 0.5, 0.5), (1.5, 1.5, 2)),
        box((0, 0.5, 0.5), (0.5, 2, 1)),
        box((0, 0, 1), (1.5, 1.5, 2.5)),
    ]
    box((-0.5, 0, 0.5), (1, 1.5, 1.5)), box((1, -0.5, 1), (1.5, 1, 1.5))
    assert api.cast_shadow(casters, bulb((-1.5, -2, 3))).area == near(2.9375, 1e-3)


def test_far_from_the_origin():
    place = (85000, 447000, 0)
    grid(11, 10).location = place
    caster = cube(location=place)
    sun()
    assert api.cast_shadow(caster).area == near(8, 0.005)
    assert api.measure_shadow(caster).size[:] == near((4, 2, 0.5), 0.002)
    with pytest.raises(Refusal, match="Move the level to the origin"):
        api.map_reach(link("Start", location=(85003, 447003, 0)))


def exclude(lamp, obj, role="blocker_collection"):
    linked = bpy.data.collections.new("Linking")
    linked.objects.link(obj)
    setattr(lamp.light_linking, role, linked)
    state = linked.collection_objects[0].light_linking
    state.link_state = "EXCLUDE"
    return state


def test_shadow_linking_is_followed():
    floor()
    backdrop, lamp = wall(-6, top=30), sun()
    guide, baked = (api.add_shadow_bounds(caster) for caster in [cube()] * 2)
    assert "In shade" in guide.shadow_reach.warning
    state = exclude(lamp, backdrop)
    update()
    assert guide_span(guide) == near((-1, 3, -1, 1), 1e-3)
    api.bake(baked, 1, 2)
    state.link_state = "INCLUDE"
    update()
    assert "In shade" in guide.shadow_reach.warning and "outdated" in baked.shadow_reach.warning


def test_custom_distance_ends_the_shadow():
    floor()
    lamp = bulb((-3, 0, 3))
    guide, baked = (api.add_shadow_bounds(caster) for caster in [cube()] * 2)
    api.bake(baked, 1, 2)
    assert guide_span(guide)[1] == near(9, 0.002)
    lamp.data.use_custom_distance, lamp.data.cutoff_distance = True, 6
    update()
    assert guide_span(guide)[1] == near(27**0.5 - 3, 0.002)
    assert "outdated" in baked.shadow_reach.warning


def painted(obj, *names):
    for name in names:
        obj.data.materials.append(bpy.data.materials.new(name))
    return obj


@pytest.mark.parametrize("exact", [False, True])
def test_contacts_with_one_material(exact, tmp_path, cli):
    bpy.ops.wm.read_homefile(use_empty=True)
    points = [(x, y, 0) for x in (-9, 5, 20) for y in (-9, 9)]
    street = painted(shapes.mesh("Street", points, [(0, 2, 3, 1), (2, 4, 5, 3)]), "Pavement", "路")
    street.data.polygons[1].material_index = 1
    animate(caster := cube(), "location", {1: 0.5, 5: 4.5}, 0)  # Its shadow ends at 2.5 + frame.
    guide = api.add_shadow_bounds(caster, sun())
    road = bpy.data.materials["路"]
    assert runs(api.find_contacts(guide, street, 1, 5, exact=exact, substeps=1)) == [(1, 5)]
    found = api.find_contacts(guide, street, 1, 5, exact=exact, substeps=1, materials=[road])
    assert runs(found) == [(3, 5)]

    select(street, guide)
    bpy.ops.shadow_reach.edit_contact_materials()
    guide.shadow_reach.shadow.contact_materials[0].material = road
    bpy.ops.shadow_reach.find_contacts(frame_start=1, frame_end=5, exact=exact, substeps=1)
    assert runs(guide.shadow_reach.shadow.contacts) == [(3, 5)]
    reopen(tmp_path / "street.blend")
    flags = ["--obstacles", "Street", "--materials", "路", "--frame-end", "5", "--substeps", "1"]
    assert "frames 3 to 5" in cli("contacts", *flags, file=tmp_path / "street.blend")[2]


def test_a_material_that_no_obstacle_has_is_refused():
    guide = api.add_shadow_bounds(cube(), sun())
    with pytest.raises(Refusal, match='"Gold"'):
        api.find_contacts(guide, floor(), 1, 2, materials=[bpy.data.materials.new("Gold")])


def test_a_mover_that_shapes_the_keys_is_named_and_ignored_with_one_click():
    floor()
    van = box((2, -3, 0), (4, 3, 2.5), "Van")
    animate(van, "location", {1: -10, 5: 10}, 1)
    select(guide := api.add_shadow_bounds(cube(), sun()))
    api.bake(guide, 1, 5)
    bpy.context.scene.frame_set(3)
    assert guide_span(guide)[1] == near(2, 1e-3) and '"Van"' in guide.shadow_reach.warning
    bpy.ops.shadow_reach.ignore_movers()
    update()
    assert (guide_span(guide)[1], guide.shadow_reach.warning) == (near(3, 1e-3), "")


def test_contacts_stay_true_through_a_bake():
    floor()
    animate(caster := cube(), "location", {1: 0, 9: 8}, 0)
    select(box((7.5, -1, 0), (8, 1, 0.2), "Car"), guide := api.add_shadow_bounds(caster, sun()))
    bpy.context.scene.frame_end = 9
    bpy.ops.shadow_reach.find_contacts(substeps=1)
    bpy.ops.shadow_reach.bake()
    update()
    assert runs(guide.shadow_reach.shadow.contacts) == [(6, 9)]
    assert (api.is_outdated(guide), guide.shadow_reach.warning) == (False, "")


def test_frames_in_shade_are_a_result():
    ground = floor()
    slab(-20, -5.5, -9, 9, 10, "Roof")  # It shades the floor up to x = 4.5.
    animate(caster := cube(), "location", {1: 0, 5: 4}, 0)
    select(ground, guide := api.add_shadow_bounds(caster, sun()))
    assert guide.shadow_reach.problem == "" and 'In shade of "Roof"' in guide.shadow_reach.warning
    bpy.ops.shadow_reach.find_contacts(frame_start=1, frame_end=5, substeps=1)
    stored = guide.shadow_reach.shadow
    assert (runs(stored.contacts), stored.shade_frames) == ([(3, 5)], "In shade on frames 1 to 2.")
    assert api.bake(guide, 1, 5) == [1, 2]


@pytest.mark.parametrize("kind", ["glass", "leaves"])
def test_a_see_through_material_is_named(kind):
    floor()
    material = painted(slab(-30, 30, -30, 30, 9, "Canopy"), "Clear").data.materials[0]
    if not material.node_tree:
        material.use_nodes = True
    tree = material.node_tree
    inputs = tree.nodes["Principled BSDF"].inputs
    caster, lamp = cube(), sun()
    assert "Clear" not in api.measure_shadow(caster, lamp).warnings[0]
    if kind == "glass":
        inputs["Transmission Weight"].default_value = 1
    else:
        tree.links.new(tree.nodes.new("ShaderNodeTexImage").outputs["Alpha"], inputs["Alpha"])
    (warning,) = api.measure_shadow(caster, lamp).warnings
    assert ('"Clear" shades the casters' if kind == "glass" else '"Clear" cannot be') in warning


@pytest.mark.parametrize("loose", [(9, 0, 0), (0.9, 0.9, 0), (0, 0, -9), (np.nan, 0, 0)])
def test_a_loose_vertex_of_a_dense_mesh_casts_nothing(loose):
    sheet = grid(250, 2**0.5)
    sheet.data.transform(Matrix.Rotation(np.pi / 4, 4, "Z"))
    sheet.location.z = 1
    sheet.data.vertices.add(1)
    sheet.data.vertices[-1].co = loose
    shadow = api.measure_shadow(sheet, sun(), land_on="PLANE")
    assert (*span(shadow), shadow.area) == near((0, 2, -1, 1, 2))
