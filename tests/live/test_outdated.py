"""Guides follow the scene, or say that they do not."""

import math
import warnings

import bpy
import pytest

from samples import figure
from scenes import (
    animate,
    api,
    box,
    branch,
    collection,
    cube,
    curve_end,
    floor,
    guide_span,
    hand,
    link,
    load,
    near,
    override,
    reopen,
    scatter,
    select,
    shine,
    slab,
    sun,
    update,
    wall,
)

pytestmark = pytest.mark.slow

LEVEL_X = 10 * math.sqrt(3 / 9.81)


@pytest.mark.parametrize("before", ["frame", "other scene"])
def test_every_arc_follows_with_two_view_layers(before):
    floor()
    door, scene = wall(9), bpy.context.scene
    scene.view_layers.new("Second")
    guides = [api.add_teleport_arc(hand(location=(0, y, 1.5))) for y in range(3)]
    if before == "frame":
        scene.frame_set(2)
    else:
        bpy.data.scenes.new("Other").collection.objects.link(
            other := bpy.data.objects.new("Far", None)
        )
        api.trace_arc(other)
    door.location.x = -6
    update()
    assert [curve_end(guide).x for guide in guides] == near([3] * 3)


@pytest.mark.parametrize("evaluated", [False, True])
def test_guides_follow_a_switch_of_view_layer(evaluated):
    floor(), collection("Doors", wall(3))
    scene = bpy.context.scene
    shut, opened = scene.view_layers[0], scene.view_layers.new("Open")
    branch("Doors", opened).exclude = True
    guide = api.add_teleport_arc(hand())
    for layer in (opened, shut, opened, shut):
        if evaluated:
            scene.frame_set(scene.frame_current + 1)
        update()
        bpy.context.window.view_layer = layer
        update()
        assert curve_end(guide).x == near(3 if layer == shut else LEVEL_X)


def test_a_render_follows_the_keys_and_not_an_unkeyed_move(tmp_path):
    scene, seen = bpy.context.scene, []
    animate(caster := cube(), "location", {1: 0, 2: 10}, 0)
    scene.frame_set(1)
    guide = api.add_shadow_bounds(caster, sun())
    caster.location.x = 50
    update()
    scene.camera = link("Camera", bpy.data.cameras.new("Camera"))
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
    scene.render.resolution_x = scene.render.resolution_y = 4
    scene.frame_end, scene.render.filepath = 2, f"{tmp_path}/"
    bpy.app.handlers.render_post.append(lambda *_: seen.append(guide.location.x))
    bpy.ops.render.render(animation=True)
    assert seen == near((1, 11))


def street():
    slab(-9, 30, -9, 9), sun(), link("Ground"), box((5.5, 0, 0), (6.5, 3, 1), "Car")
    animate(caster := cube(), "location", {1: 0, 9: 8}, 0)
    animate(hand(location=(0, -5, 1.5)), "location", {1: 0, 9: 8}, 0)
    bpy.context.scene.frame_end = 9
    bpy.context.scene.frame_set(1)
    return api.add_shadow_bounds(caster, ground=bpy.data.objects["Ground"])


def baked():
    api.bake(guide := street())
    return guide


def swept():
    return api.add_swept_bounds(street())


def with_contacts():
    select(*[guide := street(), bpy.data.objects["Car"]][::-1])
    bpy.ops.shadow_reach.find_contacts()
    return guide


def baked_arc():
    street()
    api.bake(guide := api.add_teleport_arc(bpy.data.objects["Hand"]))
    return guide


def other_action(name):
    """It starts as the first one does, so this frame looks the same."""
    obj = bpy.data.objects[name]
    obj.animation_data.action = None
    animate(obj, "location", {1: 0, 9: -8}, 0)
    bpy.context.scene.frame_set(1)
    obj.update_tag()


EDITS = {
    "sun": lambda _: shine(bpy.data.objects["Sun"], 30),
    "action": lambda _: other_action("Cube"),
    "ground": lambda _: setattr(bpy.data.objects["Ground"], "location", (0, 0, -1)),
    "mesh": lambda _: setattr(bpy.data.objects["Cube"].data.vertices[7], "co", (1, 1, 3)),
    "child": lambda _: setattr(cube(location=(0, 4, 0)), "parent", bpy.data.objects["Cube"]),
    "modifier": lambda _: bpy.data.objects["Cube"].modifiers.new("Array", "ARRAY"),
    "setting": lambda guide: setattr(guide.shadow_reach.shadow, "margin", 1),
}
CASES = [(make, edit) for make in (baked, swept, with_contacts) for edit in EDITS.values()]
CASES += [
    (with_contacts, lambda _: setattr(bpy.data.objects["Car"], "location", (0, 0.1, 0))),
    (with_contacts, lambda _: bpy.data.objects.remove(bpy.data.objects["Car"])),
    (with_contacts, lambda _: bpy.data.objects["Car"].hide_set(True)),
    (baked_arc, lambda _: wall(12)),
    (baked_arc, lambda _: other_action("Hand")),
    (baked_arc, lambda guide: setattr(guide.shadow_reach.arc, "speed", 5)),
]


@pytest.mark.parametrize(("make", "edit"), CASES)
def test_an_edit_outdates_what_was_kept(make, edit, tmp_path):
    name = make().name
    bpy.context.scene.frame_set(4)
    link("Unrelated")
    guide = reopen(tmp_path / "a.blend")[name]
    bpy.context.scene.frame_set(1)
    bpy.data.objects["Unrelated"].location.x = 1
    assert (api.is_outdated(guide), guide.shadow_reach.warning) == (False, "")
    edit(guide)
    update()
    assert ("outdated" in guide.shadow_reach.warning, api.is_outdated(guide)) == (True, True)
    assert bpy.context.scene.frame_current == 1


def test_undoing_the_edit_or_baking_again_clears_the_notice():
    guide, lamp = baked(), bpy.data.objects["Sun"]
    for down, outdated in ((30, True), (45, False), (30, True)):
        shine(lamp, down)
        update()
        assert bool(guide.shadow_reach.warning) == api.is_outdated(guide) == outdated
    api.bake(guide)
    assert (guide.shadow_reach.warning, api.is_outdated(guide)) == ("", False)


@pytest.mark.parametrize(
    "model", ["figure", "models/Fox.glb", "models/kenney_platformer/character.glb"]
)
def test_a_rigged_character_is_not_outdated_by_its_own_animation(model, tmp_path):
    roots = [figure.walker(12)] if model == "figure" else load(model)
    api.bake(guide := api.add_shadow_bounds(roots, sun(), fit="TIGHTEST"), 1, 12)
    guide.name = "Guide"
    for frame in (3, 7, 40):
        bpy.context.scene.frame_set(frame)
        guide = reopen(tmp_path / "a.blend")["Guide"]
        assert (api.is_outdated(guide), guide.shadow_reach.warning) == (False, "")


def text():
    bpy.ops.object.text_add(location=(0, 0, 1))
    return (made := bpy.context.object), lambda: setattr(made.data, "body", "Longer text")


def bevelled_curve():
    bpy.ops.curve.primitive_bezier_circle_add(location=(0, 0, 1))
    (made := bpy.context.object).data.bevel_depth = 0.1
    return made, lambda: setattr(made.data.splines[0].bezier_points[0], "radius", 3)


def metaball():
    bpy.ops.object.metaball_add(location=(0, 0, 2))
    return (made := bpy.context.object), lambda: setattr(made.data.elements[0], "radius", 3)


def shape_key():
    (made := cube()).shape_key_add()
    (shape := made.shape_key_add()).value = 1
    return made, lambda: setattr(shape.data[7], "co", (1, 1, 5))


def weights():
    (group := (made := cube()).vertex_groups.new()).add([7], 0.1, "REPLACE")
    made.modifiers.new("Displace", "DISPLACE").vertex_group = group.name
    return made, lambda: (group.add([7], 1, "REPLACE"), made.data.update())


def node():
    made = scatter([(0, 0, 1)])
    size = made.modifiers[0].node_group.nodes["Cube"].inputs["Size"]
    return made, lambda: setattr(size, "default_value", (3, 3, 3))


def node_input():
    modifier = (made := scatter([(0, 0, 1)])).modifiers[0]
    tree = modifier.node_group
    socket = tree.interface.new_socket("Size", in_out="INPUT", socket_type="NodeSocketFloat")
    tree.links.new(tree.nodes["Group Input"].outputs["Size"], tree.nodes["Cube"].inputs["Size"])

    def resize(size=3.0):
        if hasattr(modifier, "properties"):
            getattr(modifier.properties.inputs, socket.identifier).value = size
        else:
            modifier[socket.identifier] = size
        made.update_tag()

    resize(1.0)
    return made, resize


@pytest.mark.parametrize(
    "make", [text, bevelled_curve, metaball, shape_key, weights, node, node_input]
)
def test_the_panel_notices_an_edit_to_any_kind_of_geometry(make):
    caster, edit = make()
    api.bake(guide := api.add_shadow_bounds(caster, sun()), 1, 2)
    select(caster), caster.update_tag(), bpy.context.scene.frame_set(2), update()
    assert "outdated" not in guide.shadow_reach.warning
    edit(), update()
    assert "outdated" in guide.shadow_reach.warning


def test_an_edit_that_no_fingerprint_covers_is_still_found():
    guide = street()
    displace = bpy.data.objects["Cube"].modifiers.new("Displace", "DISPLACE")
    displace.texture = bpy.data.textures.new("Clouds", "CLOUDS")
    api.bake(guide)
    displace.texture.intensity = 2
    assert api.is_outdated(guide)


def test_export_warns(tmp_path, capfd):
    guide = baked()
    with warnings.catch_warnings(action="error", category=UserWarning):
        api.export_guides(guide, tmp_path / "a.glb")
    shine(bpy.data.objects["Sun"], 30)
    with pytest.warns(UserWarning, match='"Cube Shadow" was exported, but is outdated'):
        api.export_guides(guide, tmp_path / "a.glb")
    select(guide)
    bpy.ops.shadow_reach.export_guides(filepath=str(tmp_path / "b.glb"))
    assert "outdated" in "".join(capfd.readouterr())


def test_contacts_of_a_baked_guide_test_its_keys():
    guide, car = baked(), bpy.data.objects["Car"]
    shine(bpy.data.objects["Sun"], 45, 270)
    bpy.data.objects["Cube"].location.y = -5
    (contact,) = api.find_contacts(guide, car)
    assert (contact.first_frame, contact.last_frame) == (4, 8)
    assert api.find_contacts(guide, car, exact=True) == []


def test_a_guide_that_is_not_live_knows_when_it_is_behind():
    guide = api.add_shadow_bounds(caster := cube(), sun(), live=False, shape="EMPTY")
    assert not api.is_outdated(guide)
    caster.location.x = 0.01
    assert api.is_outdated(guide)
    assert not api.is_outdated(api.refresh(guide))


@pytest.mark.parametrize("kind", ["shadow", "arc", "map"])
def test_a_constraint_is_named(kind):
    floor(half=4)
    target = link("Target", location=(1, 2, 3))
    add = {"arc": api.add_teleport_arc, "map": api.add_reach_map}.get(kind)
    guide = add(hand()) if add else api.add_shadow_bounds(cube(), sun())
    guide.constraints.new("COPY_LOCATION").target = target
    api.refresh(guide) if kind == "map" else update()
    assert ('"Copy Location"' in guide.shadow_reach.warning, api.is_outdated(guide)) == (True, True)
    guide.constraints.clear()
    api.refresh(guide) if kind == "map" else update()
    assert (guide.shadow_reach.warning, api.is_outdated(guide)) == ("", False)


def test_a_delta_transform_does_not_move_a_live_guide():
    guide = api.add_shadow_bounds(cube(), sun())
    guide.delta_location = (5, 0, 0)
    update()
    assert guide_span(guide) == near((-1, 3, -1, 1))


@pytest.mark.parametrize("overridden", [False, True])
def test_a_guide_from_a_library_says_that_it_cannot_follow(overridden, tmp_path):
    caster, lamp = cube(), sun()
    whole = collection("Character", caster, lamp, api.add_shadow_bounds(caster, lamp))
    bpy.data.libraries.write(str(path := tmp_path / "character.blend"), {whole})
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(path), link=True) as (_, target):
        target.collections = ["Character"]
    scene = bpy.context.scene
    scene.collection.children.link(target.collections[0])
    if overridden:
        override(target.collections[0])
    update()
    guide = scene.objects["Cube Shadow"]
    assert ("cannot follow" in guide.shadow_reach.warning, api.is_outdated(guide)) == (True, False)
    scene.objects["Cube"].location.x = 3
    assert api.is_outdated(guide)
