"""Which lamp casts, and which objects an engine draws."""

import bpy
import pytest

from scenes import Refusal, api, box, floor, link, near, select, sun, update


def cube():
    return box((-1, -1, 0), (1, 1, 2), "Cube")


def bulb(location=(-4, 0, 4), watts=100, name="Bulb"):
    made = link(name, bpy.data.lights.new(name, "POINT"), location)
    made.data.energy, made.data.shadow_soft_size = watts, 0
    return made


def instance_of(obj, location):
    prefab = bpy.data.collections.get("Prefab") or bpy.data.collections.new("Prefab")
    obj.users_collection[0].objects.unlink(obj)
    prefab.objects.link(obj)
    made = link("Instance", location=location)
    made.instance_type, made.instance_collection = "COLLECTION", prefab
    return made


SWITCHES = {
    "off in renders": lambda lamp: setattr(lamp, "hide_render", True),
    "Shadow off": lambda lamp: setattr(lamp.data, "use_shadow", False),
    "no light": lambda lamp: setattr(lamp.data, "energy", 0),
}


@pytest.mark.parametrize("switch", SWITCHES)
def test_a_lamp_with_no_shadow_is_used_only_if_asked_for_or_alone(switch):
    floor(half=30)
    caster, light = cube(), sun(45)
    SWITCHES[switch](light)
    alone = api.measure_shadow(caster)
    other = bulb()
    chosen, named = api.measure_shadow(caster), api.measure_shadow(caster, light)
    assert (chosen.lamp, chosen.area, chosen.warnings) == (other, near(25, 0.01), ())
    for shadow in (alone, named):
        assert (shadow.lamp, shadow.area) == (light, near(8, 0.01)) and switch in shadow.warnings[0]


@pytest.mark.parametrize(("strength", "wins"), [(0.01, "Bulb"), (0.62, "Bulb"), (0.65, "Sun")])
def test_another_lamp_needs_ten_times_the_suns_light(strength, wins):
    """At 5 m, 2,000 W give 6.37."""
    floor(half=30), bulb(watts=2000)
    sun(45).data.energy = strength
    assert api.measure_shadow(cube()).lamp.name == wins


def test_the_strongest_is_one_that_gets_there_and_stays_chosen():
    floor(half=30), box((2, -9, 0), (2.2, 9, 9), "Wall")
    weak, _ = bulb(watts=1), bulb((3, 0, 3), 1000, "Behind the Wall")
    guide = api.add_shadow_bounds(cube())
    bulb((0, -3, 4), 1000, "Later")
    assert api.refresh(guide).shadow_reach.shadow.sun == weak


def test_the_stronger_of_two_suns():
    floor()
    sun(45).data.energy, (stronger := sun(30)).data.energy = 1, 2
    assert api.measure_shadow(cube()).lamp == stronger


def test_several_selected_lamps_get_a_guide_each_or_a_question():
    floor(half=30)
    caster, lamps = cube(), [bulb(), bulb((0, -4, 4), name="Other"), sun(45)]
    select(*lamps, caster)
    with pytest.raises(Refusal, match="Several lamps are selected"):
        api.measure_shadow(caster)
    bpy.ops.shadow_reach.add_shadow_bounds()
    guides = [obj for obj in bpy.data.objects if obj.name.startswith("Cube Shadow")]
    assert {guide.shadow_reach.shadow.sun for guide in guides} == set(lamps)


@pytest.mark.parametrize("named", [None, "Instance", "Bulb"])
def test_a_lamp_in_an_instance(named):
    floor(half=30)
    instance, caster = instance_of(bulb((0, 0, 4)), (-4, 0, 0)), cube()
    lamp = bpy.data.objects.get(named or "")
    shadow = api.measure_shadow(caster, lamp)
    assert (shadow.lamp, shadow.area) == (instance, near(25, 0.01))
    guide = api.add_shadow_bounds(caster, lamp)
    instance.location.x = 0
    update()
    assert guide.scale[:2] == near((4, 4), 1e-3)
    bpy.data.objects["Bulb"].location.z = 3
    update()
    assert guide.scale[:2] == near((6, 6), 1e-3)


def test_an_instance_with_two_lamps_keeps_the_stronger():
    floor(half=30)
    bpy.data.objects.remove(instance_of(bulb((0, 0, 4), 1, "Dim"), (0, 0, 0)))
    instance = instance_of(bulb(), (0, 0, 0))
    guide = api.add_shadow_bounds(cube(), instance)
    bpy.data.lights["Dim"].energy = 1e6
    assert api.refresh(guide).scale.x == near(7, 1e-3)


def test_in_shadow_linking_an_object_overrules_its_collection():
    floor()
    roof, light = box((-9, -9, 5), (9, 9, 5.1), "Roof"), sun(80)
    roofs, blockers = (bpy.data.collections.new(name) for name in ("Roofs", "Blockers"))
    roofs.objects.link(roof), blockers.children.link(roofs)
    light.light_linking.blocker_collection = blockers
    blockers.collection_children[0].light_linking.link_state = "EXCLUDE"
    assert not api.measure_shadow(caster := cube(), light).in_shade
    blockers.objects.link(roof)
    blockers.collection_objects[0].light_linking.link_state = "INCLUDE"
    assert api.measure_shadow(caster, light).in_shade


@pytest.mark.parametrize("clicked", ["Pillar", "Pillar_LOD0"])
def test_only_the_finest_level_of_detail_is_drawn(clicked):
    floor()
    root = link("Pillar")
    for number, half in enumerate((0.5, 0.6, 0.7)):
        part = box((-half, -half, 0), (half, half, 2 + number / 4), f"Pillar_LOD{number}")
        part.parent = root
    for whole in (True, False):
        shadow = api.measure_shadow(bpy.data.objects[clicked], sun(45), whole_character=whole)
        assert shadow.size[:] == near((3, 1, 0.5), 1e-3)


def test_a_lower_level_of_detail_that_stands_alone_is_drawn():
    floor(), box((0, 0, 0), (1, 1, 1), "Roof_LOD0", location=(50, 0, 0))
    box((-9, -9, 5), (9, 9, 5.1), "Roof_LOD2")
    assert api.measure_shadow(cube(), sun(80)).in_shade


@pytest.mark.parametrize("name", ["Box-noimp", "Box-occonly.001", "Box_navmesh", "UCX_Barrel_00"])
@pytest.mark.parametrize("is_child", [False, True])
def test_an_engines_helper_neither_casts_nor_receives(name, is_child):
    floor()
    barrel = box((-0.5, -0.5, 0), (0.5, 0.5, 1), "Barrel")
    box((-0.7, -0.7, 0), (0.7, 0.7, 1.3), name).parent = barrel if is_child else None
    assert api.measure_shadow(barrel, sun(45)).size[:] == near((2, 1, 0.5), 1e-3)


def test_godot_drops_the_children_of_a_noimp_node():
    floor()
    box((-9, -9, 5), (9, 9, 5.1), "Roof").parent = link("Notes-noimp")
    assert not api.measure_shadow(cube(), sun(80)).in_shade


@pytest.mark.parametrize("way", ["CHILD_OF", "COPY_TRANSFORMS", "ARMATURE", "SURFACE_DEFORM"])
def test_a_character_brings_what_it_carries(way):
    floor()
    rig = link("Rig", bpy.data.armatures.new("Rig"))
    select(rig)
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones.new("Hand").tail = (0, 1, 0)
    bpy.ops.object.mode_set(mode="OBJECT")
    body = box((-0.2, -0.2, 0), (0.2, 0.2, 1.8), "Body")
    body.parent, spear = rig, box((-0.02, 0.3, 0), (0.02, 0.34, 2.6), "Spear")
    if way == "SURFACE_DEFORM":
        spear.modifiers.new("Bound", way).target = body
    else:
        held = spear.constraints.new(way)
        held = held.targets.new() if way == "ARMATURE" else held
        held.target, held.subtarget = rig, "Hand"
    assert api.measure_shadow(body, sun(45)).size.x == near(2.82, 1e-3)


def test_what_a_render_has_otherwise_gives_a_warning():
    floor()
    caster, light, wall = cube(), sun(45), box((-3, 6, 0), (-2.8, 8, 5), "Wall")
    guide = api.add_shadow_bounds(caster, light)
    wall.modifiers.new("Array", "ARRAY").show_viewport = False
    assert '"Array" of "Wall" is on for renders only' in api.refresh(guide).shadow_reach.warning
    wall.modifiers.clear()
    tree = bpy.data.node_groups.new("Proxy", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    kinds = "NodeGroupInput", "GeometryNodeIsViewport", "GeometryNodeSwitch", "NodeGroupOutput"
    start, is_viewport, switch, end = map(tree.nodes.new, kinds)
    switch.input_type = "GEOMETRY"
    tree.links.new(is_viewport.outputs[0], switch.inputs["Switch"])
    tree.links.new(start.outputs[0], switch.inputs["True"])
    tree.links.new(switch.outputs[0], end.inputs[0])
    caster.modifiers.new("Proxy", "NODES").node_group = tree
    (warning,) = api.measure_shadow(caster, light).warnings
    assert "Is Viewport" in warning
