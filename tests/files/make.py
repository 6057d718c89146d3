"""Saves a small file with every kind of guide, once for each format, from the oldest Blender.

python tools/run.py test --bpy 4.2 tests/files/make.py
"""

import math

import bpy

from samples.stage import add_lamp
from scenes import ROOT, animate, api, box, collection, cube, hand, inner, link, select, slab, sun

# The defaults of formats 1 and 2, so that the same tests fit all files.
PLAIN = {"back_faces": "SOLID", "footing": 0, "hand_reach": 0}


def add_what_format_2_brought():
    bpy.context.scene.frame_end = 2
    slab(-4, 16, -2, 2, 0, "Yard"), sun(), box((2, -1.5, 0), (2.1, 1.5, 3), "Screen")
    sky, post = collection("Sky", slab(-9, 9, -9, 9, 9, "Cloud")), cube("Post")
    for name, shape in (("True Box", "BOX"), ("True Shadow", "EXACT")):
        api.add_shadow_bounds(post, land_on="SCENE", shape=shape, ignore=sky).name = name
    api.add_shadow_proxy(post)
    pads = collection("Pads", link("Pad", location=(9.5, 0.2, 0)))
    (controller := hand(location=(4, 0, 1.5))).name = "Thrower"
    roles = {bpy.data.materials.new("Glass"): "PASS"}
    rules = {"ignore": sky, "materials": roles, "back_faces": "BLOCK", "footing": 0.2}
    api.add_teleport_arc(controller, preset="STEAMVR", anchors=pads, **rules).name = "Snapping Arc"
    audit = api.add_reach_map(
        controller, preset="NONE", anchors=None, tile_size=1, walk=True, hand_reach=0, **rules
    )
    audit.name = "Audit"
    api.mark(slab(-4, 10, -2, 2, 0.001, "Inside"), "PLAY_AREA", audit)
    api.seal_leaks(audit).name = "Seals"


def add_what_format_3_brought():
    bpy.context.scene.frame_end = 3
    street, lamp = slab(-9, 9, -9, 9, 0, "Street"), sun()
    street.data.materials.append(road := bpy.data.materials.new("Road"))
    animate(box((2, -3, 0), (4, 3, 2.5), "Van"), "location", {1: -10, 3: 10}, 1)
    select(street, guide := api.add_shadow_bounds(cube("Crate"), lamp))
    guide.name = "Crate Box"
    bpy.ops.shadow_reach.find_contacts(materials=[{"name": road.name}])
    api.bake(guide)


def add_what_format_4_brought():
    bpy.context.scene.frame_end = 1
    robot, cart = link("Robot"), link("Cart")
    leg, torso = box((0, 0, 0), (1, 1, 1), "Leg"), box((0, 0, 1), (1, 2, 2), "Torso")
    axle, bed = box((4, 0, 0), (5, 1, 1), "Axle"), box((3.5, 0, 0.1), (4, 1, 1), "Bed")
    leg.parent, torso.parent, axle.parent, bed.parent = robot, robot, cart, cart
    slab(0, 8, 4, 8, 0, "Lawn"), add_lamp("POINT", (0, 6, 1), 4 * math.pi, "Torch")
    lamps = collection("Torches", bpy.data.objects["Torch"])
    lit = api.add_light_map(lamps=lamps, threshold=1 / 9, tile_size=1, engine="GODOT", live=False)
    api.mark(link("Hideout", location=(7, 6, 0)), "MUST_BE_DARK", lit)
    select(axle, guide := api.add_shadow_bounds(leg, sun(), margin=0.75))
    guide.name = "Robot Box"
    bpy.ops.shadow_reach.find_contacts(exact=True)


def test_make_the_file_of_this_format():
    path = ROOT / f"tests/files/format_{inner('guides.formats.versioning').FORMAT}.blend"
    assert not path.exists(), "A released format's file must never be saved again."
    assert bpy.app.version[:2] == (4, 2)
    slab(-4, 16, -2, 2), sun()
    animate(caster := cube(), "location", {1: 0, 11: 10}, 0)
    tower = box((8.5, 0.5, 0), (9.5, 2, 9), "Tower")
    animate(controller := hand(location=(2, -1.5, 1.5)), "location", {1: 2, 11: 4}, 0)
    bpy.context.scene.frame_end = 11
    bpy.context.scene.frame_set(1)

    for name, settings in {
        "Box": {},
        "Empty": {"shape": "EMPTY", "fit": "SUN", "margin": 0.5},
        "Hull": {"shape": "HULL", "source": "BOUNDING_BOX", "thickness": 1},
        "Baked Box": {"fit": "TIGHTEST"},
    }.items():
        api.add_shadow_bounds(caster, land_on="PLANE", **settings).name = name
    objects = bpy.data.objects
    api.add_swept_bounds(objects["Box"]).name = "Sweep"
    for name in ("Arc", "Baked Arc"):
        api.add_teleport_arc(controller, preset="UNITY_XRI", tracing="EXACT").name = name
    api.bake(objects["Baked Box"]), api.bake(objects["Baked Arc"])
    select(tower, objects["Box"])
    bpy.ops.shadow_reach.find_contacts()

    api.mark(link("Exit", location=(14, 0, 0)), "MUST_REACH")
    api.mark(tower, "MUST_NOT_REACH")
    reach = api.add_reach_map(link("Start", location=(3.5, -1.5, 0)), tile_size=1, speed=8, **PLAIN)
    reach.name = "Map"
    api.add_route(reach, (14, 0, 0)).name = "Route"
    first = bpy.context.scene
    bpy.context.window.scene = bpy.data.scenes.new("Since Format 2")
    add_what_format_2_brought()
    bpy.context.window.scene = bpy.data.scenes.new("Since Format 3")
    add_what_format_3_brought()
    bpy.context.window.scene = bpy.data.scenes.new("Since Format 4")
    add_what_format_4_brought()
    bpy.context.window.scene = first
    # The other workspaces are most of a small file, and their file browsers hold local paths.
    bpy.data.batch_remove([space for space in bpy.data.workspaces if space.name != "Layout"])
    bpy.data.orphans_purge()
    bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=True, copy=True)
    assert path.exists()
