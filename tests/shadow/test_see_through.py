"""Light through materials: by closed forms, and pixel by pixel beside Cycles."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Vector

from samples import materials
from samples.materials import card, feed, node, output, principled, with_alpha
from scenes import Refusal, api, box, floor, hand, inner, link, load, near, slab, sun, update, work

DOWN = math.degrees(math.atan(0.5))  # So a shadow is twice as long as its caster is tall.
PIXELS = 200


def body():
    return box((-0.2, -0.25, 0), (0.2, 0.25, 1.8), "Body")


def pane(material, x):
    return card(material, [(x, -2, 0), (x, 2, 0), (x, 2, 4), (x, -2, 4)], "Pane")


def flat_card(material, z=1, half=1):
    return card(material, [(-half, -half, z), (half, -half, z), (half, half, z), (-half, half, z)])


def touches(caster, obstacle, lamp):
    guide = api.add_shadow_bounds(caster, lamp, live=False)
    return bool(api.find_contacts(guide, obstacle, 1, 1, exact=True))


def disc(radius=0.25, side=256):
    y, x = (np.indices((side, side)) + 0.5) / side - 0.5
    return np.hypot(x, y) < radius


def flame(target="ALL"):
    made = materials.new("Flame")
    is_shadow = node(made, "LightPath").outputs["Is Shadow Ray"]
    clear = node(made, "BsdfTransparent").outputs[0]
    mixed = node(made, "MixShader", is_shadow, principled(made).outputs[0], clear)
    if target != "ALL":
        output(made).target = "CYCLES"
    feed(
        node(made, "OutputMaterial", target=target).inputs[0]
        if target != "ALL"
        else output(made).inputs[0],
        mixed.outputs[0],
    )
    return made


def mist():
    made = materials.new("Mist")
    made.node_tree.nodes.remove(principled(made))
    feed(output(made).inputs["Volume"], node(made, "VolumeScatter").outputs[0])
    return made


SEE_THROUGH = {"pane": lambda: with_alpha(0.05), "fence": lambda: materials.chain_link(40)}


@pytest.mark.parametrize("kind", SEE_THROUGH)
def test_a_shadow_goes_through_to_the_car(kind):
    floor()
    caster, car, lamp = body(), box((2, -1, 0), (4, 1, 1.2), "Car"), sun(DOWN)
    between = pane(SEE_THROUGH[kind](), 1)
    assert touches(caster, car, lamp)
    between.data.materials[0] = with_alpha(0.6)
    assert not touches(caster, car, lamp)


@pytest.mark.parametrize(("kind", "share"), [("pane", 0.95), ("fence", 49 / 64)])
def test_casters_behind_it_are_lit(kind, share):
    floor(), pane(SEE_THROUGH[kind](), -1)
    shadow = api.measure_shadow(body(), sun(DOWN), thickness=0)
    assert (shadow.size[:], shadow.warnings) == (near((4, 0.5, 0), 0.02), ())
    assert shadow.lit_share == near(share, 0.02)


def test_the_lit_share_multiplies_by_each_layer():
    floor(), pane(with_alpha(0.3), -1), pane(with_alpha(0.4), -1.5)
    assert api.measure_shadow(body(), sun(DOWN)).lit_share == near(0.7 * 0.6)


def test_the_exact_shadow_goes_through_a_pane_and_refuses_a_texture():
    floor()
    caster, lamp, between = body(), sun(DOWN), pane(with_alpha(0.05), 1)
    cast = api.cast_shadow(caster, lamp)
    assert (cast.area, [obj.name for obj in cast.receivers]) == (near(2, 1e-3), ["Floor"])
    between.data.materials[0] = materials.chain_link(40)
    with pytest.raises(Refusal, match='alpha texture of "Chain Link"'):
        api.cast_shadow(caster, lamp)


@pytest.mark.parametrize("land_on", ["SCENE", "PLANE"])
@pytest.mark.parametrize("is_instanced", [False, True])
def test_a_card_casts_its_leaf(land_on, is_instanced):
    floor()
    leaf, lamp = flat_card(materials.textured(disc())), sun(90)
    if is_instanced:
        prefab = bpy.data.collections.new("Prefab")
        leaf.users_collection[0].objects.unlink(leaf)
        prefab.objects.link(leaf)
        leaf = link("Instance")
        leaf.instance_type, leaf.instance_collection = "COLLECTION", prefab
    assert api.measure_shadow(leaf, lamp, land_on=land_on).size[:2] == near((1, 1), 0.01)
    assert api.cast_shadow(leaf, lamp, land_on=land_on).area == near(math.pi / 4, 0.01)
    assert not touches(leaf, box((0.6, 0.6, 0), (1, 1, 0.2)), lamp)
    assert touches(leaf, box((0.3, 0.3, 0), (1, 1, 0.2)), lamp)


def test_a_clear_sensor_on_a_character_casts_nothing():
    floor()
    caster, sensor = body(), box((-1.85, -1.85, 0), (1.85, 1.85, 3.7), "Sensor")
    sensor.parent, lamp = caster, sun(DOWN)
    sensor.data.materials.append(with_alpha(0.16))
    assert api.measure_shadow(caster, lamp).area == near(2, 1e-3)
    assert max(abs(point.co.x) for point in api.add_shadow_proxy(caster).data.vertices) < 0.21
    alone = api.measure_shadow(sensor, lamp, whole_character=False)
    assert alone.size.y == near(3.7) and "see-through" in alone.warnings[0]


def test_one_clear_slot_of_a_caster():
    floor()
    caster = box((0, 0, 1), (1, 1, 2))
    for material in (with_alpha(0), with_alpha(0.5)):
        caster.data.materials.append(material)
    for face in caster.data.polygons:
        face.material_index = face.normal.z > 0.5
    assert api.measure_shadow(caster, sun(45)).area == near(1, 1e-3)


@pytest.mark.parametrize(("engine", "is_lit"), [("CYCLES", False), ("BLENDER_WORKBENCH", True)])
def test_a_flame_is_clear_by_the_output_of_the_scenes_engine(engine, is_lit):
    floor(half=30)
    bpy.context.scene.render.engine = engine
    lamp = link("Torch", bpy.data.lights.new("Torch", "POINT"), (-4, 0, 4))
    box((-4.1, -0.1, 3.9), (-3.9, 0.1, 4.1), "Flame").data.materials.append(flame("EEVEE"))
    shadow = api.measure_shadow(box((-1, -1, 0), (1, 1, 2)), lamp)
    # The top is cast on 4 by 4 m from x = 2, and a trapezoid joins that to the 2 by 2 m foot.
    assert shadow.area == near(25 * is_lit, 1e-2)


def test_mist_takes_no_shadow_and_stops_no_arc():
    floor(half=12)
    box((-12, -12, -0.1), (12, 12, 0.5), "Mist").data.materials.append(mist())
    assert api.cast_shadow(box((-1, -1, 0), (1, 1, 2)), sun(45)).area == near(8, 1e-3)
    arc = api.trace_arc(hand(location=(0, 5, 1.5)))
    assert (arc.status, arc.hit_object.name, arc.landing.z) == ("VALID", "Floor", near(0))
    blocked = api.trace_arc(hand(location=(0, 5, 1.5)), blockers=bpy.data.objects["Mist"])
    assert blocked.status == "NOT_ALLOWED"


@pytest.mark.parametrize("kind", SEE_THROUGH)
def test_a_pane_and_a_fence_still_stop_arcs(kind):
    floor(), pane(SEE_THROUGH[kind](), 1)
    assert api.trace_arc(hand()).hit_object.name == "Pane"


@pytest.mark.parametrize("back_faces", ["BLOCK", "PASS"])
@pytest.mark.parametrize("made_by", ["a modifier", "an object", "an object, as glTF has it"])
def test_a_toon_outline_stops_no_arc(made_by, back_faces):
    ground, ink, paint = slab(-9, 9, -9, 9), materials.new("Ink"), materials.new("Paint")
    feed(principled(ink).inputs["Base Color"], (0, 0, 0, 1))
    ink.use_backface_culling, paint.use_backface_culling = True, "glTF" in made_by
    ground.data.materials.append(paint)
    if made_by == "a modifier":
        ground.data.materials.append(ink)
        shell = ground.modifiers.new("Outline", "SOLIDIFY")
        shell.thickness, shell.offset, shell.use_rim = 0.02, 1, False
        shell.use_flip_normals, shell.material_offset = True, 1
    else:
        shell = slab(-9, 9, -9, 9, 0.02, "Outline")
        shell.data.flip_normals()
        shell.data.materials.append(ink)
    reach = api.map_reach(link("Start"), back_faces=back_faces, tile_size=1)
    assert (reach.reachable_area, reach.findings) == (324, ())


def test_a_ceiling_with_one_side_is_no_outline():
    ceiling, culled = slab(-9, 9, -9, 9, 2.5, "Ceiling"), materials.new()
    slab(-9, 9, -9, 9), ceiling.data.flip_normals()
    culled.use_backface_culling = True
    ceiling.data.materials.append(culled)
    assert api.trace_arc(hand(60)).hit_object == ceiling


@pytest.mark.parametrize("cause", ["noise", "missing", "huge"])
def test_what_cannot_be_read_is_solid_and_named(cause, monkeypatch):
    floor()
    material = materials.textured(disc(), name="Odd")
    texture = next(each for each in material.node_tree.nodes if each.type == "TEX_IMAGE")
    if cause == "noise":
        feed(principled(material).inputs["Alpha"], node(material, "TexNoise").outputs[0])
    elif cause == "missing":
        texture.image = bpy.data.images.new("Lost", 1, 1)
        texture.image.source, texture.image.filepath = "FILE", "//lost.png"
    else:
        monkeypatch.setattr(inner("scene.materials.images"), "MOST_PIXELS", 255**2)
    leaf, lamp = flat_card(material), sun(90)
    as_caster = api.measure_shadow(leaf, lamp)
    as_shade = api.measure_shadow(box((0.7, 0.7, 0), (0.9, 0.9, 0.5)), lamp)
    assert (as_caster.area, as_shade.in_shade) == (near(4, 1e-3), True)
    assert all('"Odd" cannot be read' in each.warnings[0] for each in (as_caster, as_shade))


def test_a_live_guide_follows_materials_and_reads_an_image_once():
    floor()
    material = materials.chain_link(40)
    pane(material, -1)
    caster, lamp = body(), sun(DOWN)
    work.clear()
    guide = api.add_shadow_bounds(caster, lamp)
    for y in (0.1, 0.2):
        caster.location.y = y
        feed(principled(material).inputs["Roughness"], y)
        update()
    assert (work["images read"], guide.location.y) == (1, near(0.2, 0.01))
    material.use_transparent_shadow = False
    update()
    assert guide.scale.length == 0
    material.use_transparent_shadow = True
    update()
    assert guide.scale.y == near(0.5, 0.01)
    image = bpy.data.images["Alpha"]
    image.pixels.foreach_set(np.ones(len(image.pixels), np.float32))
    image.update_tag()
    update()
    assert guide.scale.length == 0


def test_pixels_that_a_script_sets_are_read_again():
    floor()
    leaf, lamp, image = flat_card(materials.textured(disc())), sun(90), bpy.data.images["Alpha"]
    for radius in (0.25, 0.1, 0.4):
        pixels = np.ones((256, 256, 4), np.float32)
        pixels[..., 3] = disc(radius)
        image.pixels.foreach_set(pixels.ravel())
        if radius == 0.25:
            image.update_tag()
        assert api.measure_shadow(leaf, lamp).size.x == near(4 * radius, 0.02)


def test_an_alpha_that_is_keyed_and_a_bake_that_an_edit_outdates():
    floor()
    alpha = principled(material := with_alpha(0)).inputs["Alpha"]
    pane(material, -1)
    guide = api.add_shadow_bounds(body(), sun(DOWN))
    api.bake(guide, 1, 2)
    alpha.default_value = 1
    update()
    assert "outdated" in guide.shadow_reach.warning
    for frame, value in ((1, 0), (3, 0), (4, 1)):
        alpha.default_value = value
        alpha.keyframe_insert("default_value", frame=frame)
    assert api.bake(guide, 1, 5) == [4, 5]


def test_each_torch_of_the_dungeon_casts():
    load("levels/torch_dungeon.blend")
    caster = body()
    for torch in [obj for obj in bpy.data.objects if obj.type == "LIGHT"]:
        way = Vector((-1 if torch.matrix_world.translation.x > 0 else 1, 0, 0))
        caster.location = (torch.matrix_world.translation + 1.5 * way).xy.to_3d()
        shadow = api.measure_shadow(caster)
        assert (shadow.lamp, shadow.in_shade) == (torch, False)
        assert (shadow.center - caster.location).dot(way) > 0.5


def agreement_with_cycles(lamp, center, width, tmp_path, least_shade=0.05):
    """Return the share of a floor's pixels that we and Cycles both light, or both do not."""
    scene = bpy.context.scene
    for obj in scene.objects:
        obj.visible_camera = False
    ground = slab(
        center[0] - width, center[0] + width, center[1] - width, center[1] + width, center[2]
    )
    matte = materials.new()  # The default material differs between versions.
    feed(output(matte).inputs[0], node(matte, "BsdfDiffuse", (0.8, 0.8, 0.8, 1)).outputs[0])
    ground.data.materials.append(matte)
    camera = scene.camera = link(
        "Camera", bpy.data.cameras.new("Camera"), np.add(center, (0, 0, 9))
    )
    camera.data.type, camera.data.ortho_scale = "ORTHO", width
    lamp.data.angle, lamp.data.energy, scene.world = 0, 3, None
    scene.render.engine, scene.render.image_settings.file_format = "CYCLES", "OPEN_EXR"
    scene.render.resolution_x = scene.render.resolution_y = PIXELS
    scene.render.resolution_percentage, scene.render.use_border = 100, False
    scene.cycles.samples, scene.cycles.max_bounces, scene.cycles.filter_width = 16, 0, 0.01
    scene.cycles.transparent_max_bounces = 64
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
    scene.render.filepath = str(tmp_path / "floor.exr")
    bpy.ops.render.render(write_still=True)
    pixels = np.reshape(bpy.data.images.load(scene.render.filepath).pixels[:], (-1, 4))[:, 0]
    in_full_light = 3 * 0.8 / math.pi * lamp.matrix_world.col[2].z

    y, x = (np.indices((PIXELS, PIXELS)).reshape(2, -1) + 0.5) / PIXELS - 0.5
    points = np.column_stack([x, y, 0 * x]) * width + center
    view = inner("scene.evaluated_scene").EvaluatedScene.of_scene(scene)
    level = inner("guides.base.session").runtime().index(view)
    receivers = inner("scene.index.receivers").Receivers(level, [ground], None, lamp)
    space = inner("core.geometry.boxes").sides(np.subtract(center, 50), np.add(center, 50))
    bodies = receivers.bodies(receivers.rows_in(space), space, receivers.taking_part)
    light = inner("scene.read.lamps").SceneLamp(lamp, lamp).read(view)
    ours = inner("core.shadow.rays").light_at(bodies, light, points, 1e-4) > 0.5
    theirs = pixels > in_full_light / 2
    assert least_shade < 1 - theirs.mean() < 1 - least_shade
    return np.mean(ours == theirs)


def by_color_ramp(material, texture):
    ramp = node(material, "ValToRGB", texture.outputs["Alpha"])
    ramp.color_ramp.elements[0].position = 0.6
    return node(material, "Invert", 1, ramp.outputs[0]).outputs[0]


def by_a_group(material, texture):
    group = bpy.data.node_groups.new("Group", "ShaderNodeTree")
    for way in ("INPUT", "OUTPUT"):
        group.interface.new_socket("Value", in_out=way, socket_type="NodeSocketFloat")
    start, end = (group.nodes.new(f"NodeGroup{each}") for each in ("Input", "Output"))
    feed(end.inputs[0], node(group, "MapRange", start.outputs[0], 0.1, 0.3).outputs[0])
    return node(material, "Group", texture.outputs["Alpha"], node_tree=group).outputs[0]


def by_color(material, texture):
    pixels = np.reshape(texture.image.pixels[:], (-1, 4)).astype(np.float32)
    texture.image.pixels.foreach_set(pixels[:, [3, 3, 3, 0]].ravel())
    texture.image.pack()
    return texture.outputs["Color"]


def by_a_turned_mirror(material, texture):
    uv = node(material, "TexCoord").outputs["UV"]
    turned = node(material, "Mapping", uv, (0.2, 0.1, 0), (0, 0, 0.4), (0.4, 0.7, 1))
    turned.vector_type, texture.extension, texture.interpolation = "TEXTURE", "MIRROR", "Closest"
    feed(texture.inputs[0], turned.outputs[0])
    return texture.outputs["Alpha"]


@pytest.mark.slow
@pytest.mark.parametrize("wiring", [by_color_ramp, by_a_group, by_color, by_a_turned_mirror])
def test_cycles_agrees_on_nodes(wiring, tmp_path):
    material = materials.new()
    y, x = np.indices((64, 64)) / 64
    texture = node(material, "TexImage", image=materials.image((x + np.sin(9 * y) / 4) % 1))
    clear = node(material, "BsdfTransparent").outputs[0]
    mixed = node(
        material, "MixShader", wiring(material, texture), clear, principled(material).outputs[0]
    )
    feed(output(material).inputs[0], mixed.outputs[0])
    flat_card(material, half=1.5)
    assert agreement_with_cycles(sun(80), (0, 0, 0), 2, tmp_path) >= 0.995


@pytest.mark.slow
def test_cycles_agrees_behind_a_fence(tmp_path):
    pane(materials.chain_link(20), 0)
    assert agreement_with_cycles(sun(40, 10), (2, 0.3, 0), 3, tmp_path) >= 0.995


@pytest.mark.slow
@pytest.mark.parametrize("has_blades", [True, False])
def test_cycles_agrees_in_the_meadow(has_blades, tmp_path):
    load("levels/meadow/static_decorations.blend")
    grass = bpy.data.objects["grass"]
    for material in grass.data.materials:
        material.use_transparent_shadow = has_blades
    foot = grass.matrix_world @ grass.data.polygons[0].center
    center = (foot.x + 0.3, foot.y, min((grass.matrix_world @ v.co).z for v in grass.data.vertices))
    assert agreement_with_cycles(sun(35, 20), center, 2.5, tmp_path, 0.01) >= 0.995
