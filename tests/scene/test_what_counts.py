"""Which objects take part, what cannot be read, and where nobody can stand."""

import math

import bpy
import pytest

from samples.stage import BOX_FACES, corners
from scenes import (
    Refusal,
    api,
    box,
    branch,
    collection,
    cube,
    curve_end,
    cut,
    floor,
    guide_span,
    hand,
    instance_of,
    link,
    mesh,
    near,
    quad,
    select,
    slab,
    span,
    sun,
    update,
    wall,
)

LEVEL_X = 10 * math.sqrt(3 / 9.81)

WAYS_TO_HIDE = {
    "eye": lambda obj, on: obj.hide_set(on),
    "monitor": lambda obj, on: setattr(obj, "hide_viewport", on),
    "collection's eye": lambda _, on: setattr(branch("Outer").children[0], "hide_viewport", on),
    "outer eye": lambda _, on: setattr(branch("Outer"), "hide_viewport", on),
    "outer monitor": lambda _, on: setattr(bpy.data.collections["Outer"], "hide_viewport", on),
    "excluded": lambda _, on: setattr(branch("Outer"), "exclude", on),
}


@pytest.mark.parametrize("instanced", [False, True])
@pytest.mark.parametrize("way", WAYS_TO_HIDE)
def test_every_way_to_hide(way, instanced):
    slab(-2, 8, -1, 1)
    obstacle, controller, caster = wall(3, 20), hand(), cube(location=(0, 30, 0))
    if instanced:
        obstacle = instance_of(collection("Source", obstacle, linked=False))
    collection("Outer").children.link(collection("Inner", obstacle, linked=False))
    obstacle.parent, obstacle.location.y = caster, -30
    arc, shadow = (
        api.add_teleport_arc(controller),
        api.add_shadow_bounds(caster, sun(), land_on="PLANE"),
    )
    for hidden in (False, True, False):
        WAYS_TO_HIDE[way](obstacle, hidden)
        update()
        assert (curve_end(arc).x, guide_span(shadow)[1]) == near(
            (LEVEL_X, 3) if hidden else (3, 23)
        )
        assert api.trace_arc(controller).end.x == near(LEVEL_X if hidden else 3)
        assert (api.map_reach(controller, tile_size=1).hops_to((6, 0, 0)) is not None) == hidden


def test_an_object_counts_while_any_of_its_collections_is_shown():
    floor()
    collection("Hidden", obstacle := wall(3))
    collection("Shown").objects.link(obstacle)
    branch("Hidden").hide_viewport = True
    assert api.trace_arc(hand()).end.x == near(3)


def doorway():
    floor()
    return box((3, -9, 0), (3.2, 9, 20), "Wall"), box((2.5, -1, -1), (3.7, 1, 2.5), "Cutter")


@pytest.mark.parametrize("how", ["both", "wire", "off in renders", "collection", "prefab", "nodes"])
def test_a_cutter_is_no_obstacle(how):
    thick, cutter = doorway()
    guide = api.add_teleport_arc(hand())
    cut(thick, cutter)
    modifier = thick.modifiers[0]
    if how in {"off in renders", "collection"}:
        cutter.display_type = "TEXTURED"
    cutter.hide_render = how not in {"wire", "collection"}
    if how == "collection":
        modifier.operand_type, modifier.collection = "COLLECTION", collection("Cutters", cutter)
        modifier.collection.hide_render = True
    elif how == "prefab":
        instance_of(collection("Prefab", thick, cutter, linked=False))
    elif how == "nodes":
        thick.modifiers.clear()
        tree = thick.modifiers.new("Cut", "NODES").node_group = bpy.data.node_groups.new(
            "Cut", "GeometryNodeTree"
        )
        for side in ("INPUT", "OUTPUT"):
            tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
        kinds = "NodeGroupInput", "GeometryNodeObjectInfo", "GeometryNodeMeshBoolean"
        source, info, boolean, output = map(tree.nodes.new, (*kinds, "NodeGroupOutput"))
        info.inputs[0].default_value = cutter
        tree.links.new(source.outputs[0], boolean.inputs[0])
        tree.links.new(info.outputs["Geometry"], boolean.inputs[1])
        tree.links.new(boolean.outputs[0], output.inputs[0])
    update()
    assert (curve_end(guide).x, guide.shadow_reach.arc.status) == (near(LEVEL_X), "VALID")


def test_what_is_not_a_cutter_still_blocks():
    thick, cutter = doorway()
    guide = api.add_teleport_arc(hand())
    for edit, x in [
        (lambda: cut(thick, cutter), LEVEL_X),
        (lambda: thick.modifiers.clear(), 2.5),  # Now it is an invisible wall.
        (lambda: cut(thick, cutter), LEVEL_X),
        (lambda: setattr(cutter, "hide_render", False), LEVEL_X),
        (lambda: setattr(cutter, "display_type", "SOLID"), 2.5),
    ]:
        edit()
        update()
        assert curve_end(guide).x == near(x)


def test_a_cutter_casts_no_shadow():
    caster = cube()
    cut(caster, box((-3, -3, 1), (2, 3, 3))).parent = caster
    assert span(api.measure_shadow(caster, sun())) == near((-1, 2, -1, 1))


@pytest.mark.parametrize("how", ["render", "shadow rays", "collection"])
def test_what_does_not_cast_in_a_render(how):
    root, caster, child, lamp = link("Root"), cube(), cube(location=(0, 5, 0)), sun()
    caster.parent = child.parent = root
    guide = api.add_shadow_bounds(root, lamp)
    home = collection("Helpers", child)
    update()
    child.hide_render, child.visible_shadow = how == "render", how != "shadow rays"
    home.hide_render = how == "collection"
    update()
    assert guide_span(guide) == near((-1, 3, -1, 1))
    assert span(api.measure_shadow([root, child], lamp)) == near((-1, 3, -1, 6))
    caster.parent = None
    assert span(api.measure_shadow(root, lamp)) == near((-1, 3, 4, 6))


def test_part_of_a_prefab_that_is_off_in_renders_does_not_cast():
    collider = cube(location=(0, 5, 0))
    collider.hide_render = True
    prefab = instance_of(collection("Prefab", cube(), collider, linked=False))
    assert span(api.measure_shadow(prefab, sun())) == near((-1, 3, -1, 1))


def test_what_casts_in_renders_and_is_left_out_is_named():
    floor()
    caster, hat, lamp = cube(), cube("Hat"), sun()
    hat.parent = link("Hair", bpy.data.hair_curves.new("Hair")).parent = caster
    update()
    hat.hide_set(True)
    first, second = api.measure_shadow(caster, lamp).warnings
    assert ('"Hat"' in first, '"Hair"' in second) == (True, True)
    hat.hide_render = True
    assert api.measure_shadow(caster, lamp).warnings == (second,)


@pytest.mark.parametrize("value", [math.nan, math.inf, -math.inf])
@pytest.mark.parametrize("where", ["corner", "loose", "transform", "instance"])
def test_broken_geometry_is_refused_by_name(where, value):
    slab(-2, 8, -1, 1)
    broken, controller = wall(3), hand()
    if where == "transform":
        broken.location.x = math.nan
    else:
        broken.data.vertices.add(where == "loose")
        # Assigning to one vertex would clamp infinity.
        points = [number for vertex in broken.data.vertices for number in vertex.co]
        broken.data.vertices.foreach_set("co", [*points[:-1], value])
        broken.data.update()
    if where == "instance":
        broken = instance_of(collection("Source", broken, linked=False))
        broken.name = "Wall Instance"
    for call in (api.trace_arc, api.map_reach):
        with pytest.raises(Refusal, match=r'"Wall.*NaN or infinity'):
            call(controller)
    for source in ("GEOMETRY", "BOUNDING_BOX"):
        with pytest.raises(Refusal, match=r'"Wall.*NaN or infinity'):
            api.measure_shadow(broken, sun(), source=source)
    assert api.trace_arc(controller, ignore=collection("Ignored", broken)).status == "VALID"


def test_geometry_from_a_missing_library_is_refused(tmp_path):
    bpy.data.libraries.write(str(library := tmp_path / "walls.blend"), {wall(3).data})
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(library), link=True) as (_, target):
        target.meshes = ["Wall"]
    floor(), hand(), link("Linked", target.meshes[0])
    bpy.ops.wm.save_as_mainfile(filepath=str(path := tmp_path / "level.blend"))
    library.unlink()
    bpy.ops.wm.open_mainfile(filepath=str(path))
    with pytest.raises(Refusal, match=r'"Wall" is missing.*walls.blend'):
        api.trace_arc(bpy.data.objects["Hand"])
    bpy.data.objects["Linked"].hide_set(True)
    assert api.trace_arc(bpy.data.objects["Hand"]).status == "VALID"


def join(*objects):
    select(*objects)
    bpy.ops.object.join()


def block(kind, low, high):
    ground = slab(-5, 5, -5, 5)
    if kind == "no bottom":
        return mesh("Block", corners(low, high), BOX_FACES[:4] + BOX_FACES[5:])
    made = box((*low[:2], -0.5 * (kind == "sunk")), high, "Block")
    if kind == "joined":
        join(ground, made)
    elif kind == "split":
        made.modifiers.new("Split", "EDGE_SPLIT")
    elif kind == "mirrored":
        made.scale.y = -1
    elif kind == "under a roof":
        box((-5, -5, 2.9), (5, 5, 3.2), "Roof")
    return made


KINDS = ["closed", "no bottom", "joined", "sunk", "split", "mirrored", "under a roof"]


@pytest.mark.parametrize("kind", KINDS)
def test_nobody_stands_inside_a_solid(kind):
    block(kind, (0.4, -3, 0), (1.6, 3, 3))
    arc = api.trace_arc(inside := hand(-80, location=(0.6, 0, 1.5)))
    assert (arc.status, 'inside "Block"' in arc.reason) == ("NO_ROOM", True)
    inside.location.x = 1
    with pytest.raises(Refusal, match="inside"):
        api.map_reach(inside)
    assert api.trace_arc(hand(-80, location=(-1, 0, 1.5))).status == "VALID"


@pytest.mark.parametrize("kind", KINDS)
def test_no_tiles_inside_a_solid(kind):
    block(kind, (-2, -2, 0), (2, 2, 3))
    tiles = api.add_reach_map(link("Start", location=(4, 4, 0))).data.attributes["stand_point"]
    on_ground = [tile.vector for tile in tiles.data if tile.vector.z < 1]
    assert min(max(abs(point.x), abs(point.y)) for point in on_ground) > 2
    assert len(on_ground) > (100 - 25) * 4 - 1


@pytest.mark.parametrize("room", ["inward", "bare", "furnished", "dome", "ceiling", "door"])
def test_a_room_is_not_a_solid(room):
    low, high = ((-30,) * 3, (30,) * 3) if room == "dome" else ((-4, -4, 0), (4, 4, 3))
    faces = {
        "inward": [face[::-1] for face in BOX_FACES],
        "ceiling": BOX_FACES[5:],
        "door": BOX_FACES[1:],
    }.get(room, BOX_FACES)
    mesh("Room", corners(low, high), faces)
    if room != "bare":
        floor(half=31)
    if room == "furnished":
        box((2, 2, 0), (3, 3, 1), "Table")
    assert api.trace_arc(controller := hand(-60), back_faces="SOLID").status == "VALID"
    assert api.map_reach(controller, tile_size=2, back_faces="SOLID").hops_to((-3, -3, 0)) == 1


@pytest.mark.parametrize(
    ("slope", "settings"),
    [(52, {"max_slope": math.radians(60)}), (25, {"step_height": 0.1}), (25, {"step_height": 0})],
)
def test_a_body_does_not_touch_the_slope_that_it_stands_on(slope, settings):
    rise = 3 * math.tan(math.radians(slope))
    quad([(-3, -3, -rise), (3, -3, rise), (3, 3, rise), (-3, 3, -rise)], "Ramp")
    controller = hand(-90, location=(0.1, 0.2, 1.5))
    assert api.trace_arc(controller, **settings).status == "VALID"
    assert api.map_reach(controller, **settings).reachable_area == near(36, 0.3)
    box((0.3, 0.15, -1), (0.32, 0.25, 1.2), "Pole")
    assert api.trace_arc(controller, **settings).reason == 'The body would touch "Pole".'
