"""Saves a small file with every kind of guide, once for each format, from the oldest Blender.

python tools/run.py test --bpy 4.2 tests/files/make.py
"""

import bpy
from scenes import ROOT, animate, api, box, cube, hand, inner, link, select, slab, sun


def test_make_the_file_of_this_format():
    path = ROOT / f"tests/files/format_{inner('guides.versioning').FORMAT}.blend"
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
        api.add_shadow_bounds(caster, **settings).name = name
    objects = bpy.data.objects
    api.add_swept_bounds(objects["Box"]).name = "Sweep"
    for name in ("Arc", "Baked Arc"):
        api.add_teleport_arc(controller, preset="UNITY_XRI", tracing="EXACT").name = name
    api.bake(objects["Baked Box"]), api.bake(objects["Baked Arc"])
    select(tower, objects["Box"])
    bpy.ops.shadow_reach.find_contacts()

    api.mark(link("Exit", location=(14, 0, 0)), "MUST_REACH")
    api.mark(tower, "MUST_NOT_REACH")
    reach = api.add_reach_map(link("Start", location=(3.5, -1.5, 0)), tile_size=1, speed=8)
    reach.name = "Map"
    api.add_route(reach, (14, 0, 0)).name = "Route"
    # The other workspaces are most of a small file, and their file browsers hold local paths.
    bpy.data.batch_remove([space for space in bpy.data.workspaces if space.name != "Layout"])
    bpy.data.orphans_purge()
    bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=True, copy=True)
    assert path.exists()
