"""The installed zip in the Blender program. Set BLENDER to it; `.ci/windowed-blender` gets one.

Screenshots of the panels are left in build/screenshots.
"""

import json
import os
import re
import shutil

import bpy
import pytest

from scenes import ROOT, missing, near, public_file
from tools import extension
from tools.window import Window, background, prepare

BLENDER = os.environ.get("BLENDER", "")
pytestmark = pytest.mark.window

SESSION = "inner('guides.base.session').runtime().known_session(bpy.context.scene)"
GREEN, RED = (65, 230, 108), (255, 38, 26)
YELLOW = (255, 243, 0)
SCENE = """
from samples import stage
from bl_ext.user_default.shadow_reach import api
from tools.extension import inner

def select(*names):
    bpy.context.view_layer.update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj.name in names)
    bpy.context.view_layer.objects.active = bpy.data.objects[names[-1]] if names else None
    bpy.ops.ed.undo_push()

def ob(name):
    return bpy.data.objects[name]

def arc_end():
    return ob("Hand Arc").data.splines[0].bezier_points[1].co

stage.block("Floor", (-6, -6, -0.2), (6, 8, 0), (0.2, 0.2, 0.2))
walker = stage.block("Walker", (-0.3, -0.3, 0), (0.3, 0.3, 1.8), (0.8, 0.4, 0.1))
for frame, x in ((1, -4), (20, 4)):
    walker.location.x = x
    walker.keyframe_insert("location", frame=frame)
stage.block("Car", (0, 1, 0), (3, 2.5, 1.2), (0.2, 0.2, 0.3))
stage.add_sun((0, 1, -1))
stage.add("Hand", None, (-2, -4, 1.5))
bpy.context.scene.frame_end = 20
bpy.context.scene.frame_set(1)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    if not (BLENDER and all(map(shutil.which, ("Xvfb", "xdotool", "xwd")))):
        missing("BLENDER set to the Blender program, and Xvfb, xdotool and xwd")
    made = tmp_path_factory.mktemp("window")
    prepare(BLENDER, made, extension.build(tmp_path_factory.mktemp("zip")))
    return made


@pytest.fixture(scope="module")
def running(folder):
    window = Window(BLENDER, folder)
    yield window
    window.close()


@pytest.fixture
def ui(running):
    logged = len(running.log.read_text())
    running.run("# Loads a file\nbpy.ops.wm.read_homefile(use_empty=True)")
    running.run(SCENE)
    running.open_our_tab()
    running.enter_viewport()
    yield running
    printed = running.log.read_text()[logged:]
    assert not any(word in printed for word in ("Traceback", "rna_uiItem", "not found")), printed


def redo(ui, change):
    """What the redo panel does. Without the True, a call from Python records no undo step."""
    ui.run(f"bpy.context.active_operator.{change}; bpy.ops.ed.undo_redo('EXEC_DEFAULT', True)")


def test_f3_finds_each_operator(ui):
    guide = "ob('Walker Shadow').shadow_reach"
    for selected, words, effect in [
        ((), "Add Controller", "'Controller' in bpy.data.objects"),
        (("Walker",), "Shadow Bounds", f"{guide}.shadow.live"),
        (("Hand",), "Teleport Arc", "ob('Hand Arc').shadow_reach.arc.status == 'VALID'"),
        (("Hand",), "Reach Map", "ob('Hand Reach').shadow_reach.reach.reachable_area > 100"),
        (("Car",), "Must Not Reach", "len(ob('Hand Reach').shadow_reach.reach.marks) == 1"),
        (("Hand Reach",), "Route to 3D Cursor", "'Hand Reach Route' in bpy.data.objects"),
        (("Hand Reach",), "Refresh Guides", "'Hand Reach Route' not in bpy.data.objects"),
        (("Car", "Walker Shadow"), "Find Contacts", f"len({guide}.shadow.contacts) == 1"),
        (("Walker Shadow",), "Contacts to Markers", "len(bpy.context.scene.timeline_markers) == 2"),
        (("Walker Shadow",), "Swept Bounds", "ob('Walker Shadow Sweep').scale.x > 8"),
        (("Walker Shadow",), "Bake Guides", f"{guide}.baked"),
        (("Walker",), "Shadow Proxy", "'Walker Shadow Proxy' in bpy.data.objects"),
        ((), "Light Map", "ob('Light Map').shadow_reach.light.lit_area > 100"),
        ((), "Add Sun", "len(bpy.data.lights) == 2"),
        (("Hand",), "Darkest Route to", "len(ob('Light Map').data['shadow_reach_route']) > 3"),
        (("Walker Shadow",), "Export Guides", "len(bpy.context.window_manager.windows) == 2"),
    ]:
        ui.run(f"select(*{selected})")
        ui.search(words)
        # The file browser of an export stays open.
        ui.wait(f"({'Export' in words} or not window.modal_operators) and {effect}")
    ui.settle()
    ui.screenshot(ROOT / "build/screenshots/export.ppm")


def test_redo_and_one_undo_step(ui):
    ui.run("select('Walker')")
    ui.search("Shadow Bounds")
    redo(ui, "margin = 1")
    assert ui.get("ob('Walker Shadow').scale.x, len(bpy.data.objects)") == [near(2.6), 6]
    ui.send("key", "F9")
    ui.screenshot(ROOT / "build/screenshots/redo.ppm")
    ui.send("key", "Escape")
    ui.send("key", "ctrl+z")
    assert ui.get("len(bpy.data.objects), len(bpy.data.collections)") == [5, 0]
    ui.send("key", "ctrl+shift+z")
    ui.run("ob('Walker').location.y = -2")
    ui.wait("abs(ob('Walker Shadow').location.y + 1.1) < 1e-4")


def test_redo_with_a_preset_and_then_a_value(ui):
    ui.run("select('Hand')")
    ui.search("Teleport Arc")
    for change, expected in (("preset = 'GODOT_XR_TOOLS'", [5, 2]), ("speed = 4", [4, 2])):
        redo(ui, change)
        assert ui.get("(arc := ob('Hand Arc').shadow_reach.arc).speed, arc.gravity") == expected


def test_redo_from_edit_mode_leaves_one_guide(ui):
    ui.run("select('Walker')")
    ui.send("key", "Tab")
    ui.run("bpy.ops.shadow_reach.add_shadow_bounds('INVOKE_DEFAULT', True)")
    redo(ui, "margin = 1")
    assert ui.get("[o.scale.x for o in bpy.data.objects if 'Shadow' in o.name]") == [near(2.6)]


@pytest.mark.parametrize("words", ["Bake Guides", "Find Contacts", "Reach Map"])
def test_esc_stops_a_long_job_with_nothing_changed(words, ui):
    ui.run("api.add_shadow_bounds(ob('Walker')); ob('Floor').scale = (25, 25, 1)")
    ui.run("bpy.context.scene.frame_end = 90_000; bpy.context.scene.frame_set(7)")
    ui.run("select('Hand')" if words == "Reach Map" else "select('Car', 'Walker Shadow')")
    state = (
        "len(bpy.data.objects), len(bpy.data.actions), bpy.context.scene.frame_current, "
        "(s := ob('Walker Shadow').shadow_reach.shadow).live, s.contact_frames"
    )
    before = ui.get(state)
    ui.search(words)
    ui.wait("window.modal_operators")
    ui.screenshot(ROOT / "build/screenshots/progress.ppm")
    ui.send("key", "Escape")
    ui.wait("not window.modal_operators")
    assert ui.get(state) == before


def test_overlay_pixels(ui):
    magenta, style = (255, 0, 255), "bpy.context.scene.shadow_reach"
    ui.run(f"api.add_shadow_bounds(ob('Walker'), margin=1); {style}.color = (1, 0, 1, 1)")
    thin = ui.count(magenta)
    ui.run(f"{style}.line_width = 5")
    assert ui.count(magenta) > 2 * thin > 400
    for switch in (f"{style}.show_shadows", "area.spaces.active.overlay.show_overlays"):
        ui.run(f"{switch} = False")
        assert ui.count(magenta) < thin / 2  # The color's own swatch may show.
        ui.run(f"{switch} = True")
    ui.run("bpy.ops.screen.animation_play()")
    assert ui.count(magenta) > thin
    ui.run(f"{style}.show_in_playback = False")
    assert ui.count(magenta) < thin / 2
    ui.run(f"bpy.ops.screen.animation_cancel(); {style}.show_shadows = False")

    ui.run("api.add_teleport_arc(ob('Hand')); select('Hand Arc')")
    assert ui.count(GREEN) > 100
    ui.run(f"{style}.show_arcs = False")
    assert ui.count(GREEN) < 20
    plain = ui.count((255, 77, 255))
    ui.run(f"{style}.show_arc_debug = True")
    assert ui.count((255, 77, 255)) > plain + 10
    ui.screenshot(ROOT / "build/screenshots/arc_debug.ppm")


@pytest.mark.parametrize(("ending", "x"), [("Return", 0), ("Escape", -2)])
def test_drag_in_a_crowded_scene_writes_the_curve_at_the_end(ending, x, ui, folder):
    ui.run("[stage.add('Crowd', None, (0, 0, -500)) for _ in range(1000)]")
    ui.run("api.add_teleport_arc(ob('Hand')); select('Hand')")
    ui.send("type", "gx1")
    assert ui.get("len(ob('Hand Arc').data.splines), ob('Hand').location.x") == [0, -1]
    assert ui.count(GREEN) > 50
    ui.run(f"bpy.ops.wm.save_as_mainfile(filepath='{folder}/mid_drag.blend', copy=True)")
    with bpy.data.libraries.load(f"{folder}/mid_drag.blend") as (_, loaded):
        loaded.curves = ["Hand Arc"]
    assert loaded.curves[0].splines[0].bezier_points[1].co.x == near(-1)
    ui.send("key", "BackSpace", "2", ending)
    ui.wait(f"ob('Hand Arc').data.splines and abs(arc_end().x - {x}) < 1e-4")


def test_a_map_says_it_is_outdated_once_the_drag_ends(ui):
    ui.run("api.add_reach_map(ob('Hand'), tile_size=2); select('Car')")
    alert = (255, 141, 141)
    before = ui.count(alert)
    ui.send("type", "gx1")
    assert ui.count(alert) < before + 20
    ui.send("key", "Return")
    assert ui.count(alert) > before + 100


def test_saving_a_preset_from_a_panel_that_shows_an_unselected_guide(ui):
    ui.run("api.add_teleport_arc(ob('Hand'), speed=7); api.add_reach_map(ob('Hand'), speed=3)")
    ui.run("select('Hand')")
    ui.run("""
        with bpy.context.temp_override(shadow_reach_guide=ob('Hand Reach')):
            bpy.ops.shadow_reach.save_preset('INVOKE_DEFAULT')
    """)
    ui.send("type", 'My "Game"')
    ui.send("key", "Return")
    ui.send("key", "Return")
    assert ui.get("""api.trace_arc(ob('Hand'), preset='My "Game"').velocity.length""") == near(3)


def test_export_leaves_the_window_as_it_was(ui, folder):
    ui.run("api.bake(api.add_shadow_bounds(ob('Walker'))); select('Car', 'Walker Shadow')")
    for ending in ("glb", "fbx"):
        ui.run(f"bpy.ops.shadow_reach.export_guides(filepath='{folder}/a.{ending}')")
        assert (folder / f"a.{ending}").stat().st_size > 1000
        state = "window.scene.name, len(bpy.data.scenes), len(bpy.context.selected_objects)"
        assert ui.get(state) == ["Scene", 1, 2]


def click_on(ui, point, key=None):
    """Click where a point of the scene is seen, perhaps with a key held."""
    ui.run("from bpy_extras.view3d_utils import location_3d_to_region_2d as seen_at")
    x, y = ui.get(f"seen_at(region, area.spaces.active.region_3d, {point})[:]")
    left, bottom = ui.get("region.x, region.y")
    ui.point(left + x, bottom + y)
    ui.send(*(("keydown", key, "click", 1, "keyup", key) if key else ("click", 1)))


def press(ui, down):
    """Click the sidebar's button that is so many pixels below its top."""
    sidebar = "next((r.x, r.y + r.height) for r in area.regions if r.type == 'UI')"
    left, top = ui.get(sidebar)
    ui.click(left + 120, top - down)
    ui.enter_viewport()


def test_the_first_minute_with_mouse_and_keys(ui, folder):
    names = "levels/town/town_model.gltf", "models/kenney_racing/vehicle-truck-red.glb"
    town, truck, knight = map(public_file, (*names, "models/Knight.glb"))
    for path in (town, truck):
        shutil.copytree(path.parent, folder / path.parent.name, dirs_exist_ok=True)
    ui.run(f"""
        from mathutils import Euler
        bpy.data.batch_remove(list(bpy.data.objects))
        bpy.ops.import_scene.gltf(filepath="{folder / town.parent.name / town.name}")
        bpy.ops.import_scene.gltf(filepath="{folder / truck.parent.name / truck.name}")
        for part in bpy.context.selected_objects:
            part.delta_location = (0, 0, 0) if part.parent else (-17.3, -13.2, 5.182)
        bpy.ops.import_scene.gltf(filepath="{shutil.copy(knight, folder)}")
        rig = ob("Knight_Body").parent
        for frame, x in ((1, -22), (40, -16)):
            rig.delta_location = (x, -15.8, 5.182)
            rig.keyframe_insert("delta_location", frame=frame)
        stage.add_sun((0.4, 1, -0.6))
        bpy.context.scene.frame_end = 40
        bpy.context.scene.frame_set(1)
        view = area.spaces.active.region_3d
        view.view_location, view.view_distance = (-19, -15, 5.6), 11
        view.view_rotation = Euler((1.0, 0, -0.5)).to_quaternion()
        select()
    """)

    def shot(name):
        ui.screenshot(ROOT / f"build/screenshots/first_minute_{name}.ppm")

    # Any part of the knight, one button, and Play.
    click_on(ui, (-22, -15.8, 7))
    part = ui.get("bpy.context.active_object.name")
    assert part.startswith("Knight_")
    press(ui, 100)
    ui.run("guide = bpy.context.active_object; stored = guide.shadow_reach")
    assert ui.get("stored.kind, stored.problem, stored.warning") == ["SHADOW", "", ""]
    assert ui.get("guide.scale.y") > 3.5  # He is 2.3 m tall, and the sun is 29° high.
    start = ui.get("guide.location.x")
    shot("box")
    ui.send("type", "gx1")
    assert ui.get("guide.location.x") == start and ui.get(f"bool({SESSION}.held_back)")
    shot("drag")
    ui.send("key", "Escape")
    ui.send("key", "space")
    ui.wait(f"guide.location.x > {start + 1}")
    ui.send("key", "Escape")

    # A click on the truck is all that Find Contacts needs.
    click_on(ui, (-17.3, -13.2, 5.9))
    shot("truck")
    ui.search("Find Contacts")
    ui.wait("len(stored.shadow.contacts) == 1")
    first, last = ui.get("(run := stored.shadow.contacts[0]).first_frame, run.last_frame")
    assert 5 < first < last
    assert ui.count(RED) < 50  # The 3D cursor has a little.
    ui.run(f"bpy.context.scene.frame_set({first + 5})")
    assert ui.count(RED) > 500
    shot("contact")

    # The controller is what the keys turn, and what a click on it picks.
    ui.run("bpy.context.scene.cursor.location = (-21, -17, 5.182); select()")
    ui.search("Add Controller")
    ui.search("Teleport Arc")
    ui.run("arc = ob('Controller Arc')")
    landing = "(arc.matrix_world @ arc.data.splines[0].bezier_points[-1].co)[:2]"
    before = ui.get(landing)
    ui.send("type", "rz-80")
    ui.send("key", "Return")
    assert ui.get("ob('Controller').rotation_euler.z") == near(-1.396, 0.01)
    assert ui.get(landing) != near(before, 1)
    shot("arc")
    ui.run("select()")
    click_on(ui, ui.get("ob('Controller').location[:]"))
    assert ui.get("bpy.context.active_object.name") == "Controller"


@pytest.mark.parametrize(
    ("level", "start"),
    [
        ("hall.glb", (0.89, -4.43, 0.04)),
        ("dungeon.obj", (16.83, 0.97, 10)),
        ("town/town_model.gltf", (-20, -15.8, 5.182)),
    ],
)
def test_an_audit_from_the_first_map_to_no_leak(level, start, ui, folder):
    path = public_file(f"levels/{level}")
    shutil.copytree(path.parent, folder / "levels", dirs_exist_ok=True)
    ui.run(f"""
        from pathlib import Path
        from samples import public_scenes
        bpy.data.batch_remove(list(bpy.data.objects))
        public_scenes.bring_in(Path("{folder / "levels" / path.name}"))
        stage.add("Start", None, {start})
        view = area.spaces.active.region_3d
        view.view_location, view.view_distance = {start}, 70
        select("Start")
    """)

    def search(words, then, shot=""):
        ui.search(words)
        ui.wait(f"not window.modal_operators and {then}", seconds=900)
        if shot:
            ui.screenshot(ROOT / f"build/screenshots/{path.stem}_{shot}.ppm")

    kinds = "{row.kind for row in ob('Start Reach').shadow_reach.reach.findings}"
    search("Reach Map", f"'Start Reach' in bpy.data.objects and 'JUMP' in {kinds}", "map")
    if "town" not in level:
        search("Storey Slice", "view.use_clip_planes", "slice")
    search("Add Play Area", f"'LEAK' in {kinds}")
    search("Show Finding", "ob('Start Reach').shadow_reach.reach.ways_in", "leak")
    assert ui.count(YELLOW) > 50
    ui.search("Seal Leaks")
    if "town" in level:  # Most of it would go, so it asks.
        assert not ui.get("[obj.name for obj in bpy.data.objects if 'Seals' in obj.name]")
        ui.send("key", "Return")
    ui.wait(f"not window.modal_operators and 'LEAK' not in {kinds}", seconds=900)
    ui.screenshot(ROOT / f"build/screenshots/{path.stem}_sealed.ppm")
    assert not ui.get("api.is_outdated(ob('Start Reach'))")


def test_a_click_on_a_tile_chooses_its_finding(ui):
    ui.run("""
        guide = api.add_reach_map(ob("Hand")); api.add_play_area(guide); select()
        view = area.spaces.active.region_3d
        view.view_location, view.view_distance = (0, 0, 0), 20
        found = guide.shadow_reach.reach
    """)
    click_on(ui, (1.75, 1.75, 1.22))
    ui.wait("not window.modal_operators and found.chosen_finding >= 0")
    assert ui.get("found.findings[found.chosen_finding].floor") == "Car"


def test_a_torch_is_dragged_through_the_dungeon(ui, folder):
    path = shutil.copy(public_file("levels/torch_dungeon.blend"), folder)
    ui.run(f"# Loads a file\nbpy.ops.wm.open_mainfile(filepath='{path}', load_ui=False)")
    ui.open_our_tab()
    ui.run("""
        from mathutils import Euler
        view = area.spaces.active.region_3d
        view.view_location, view.view_distance = (0, 0, 0), 38
        view.view_rotation = Euler((0.4, 0, 0)).to_quaternion()
        bpy.ops.shadow_reach.add_light_map("INVOKE_DEFAULT", True)
    """)
    ui.wait("not window.modal_operators and 'Light Map' in bpy.data.objects")
    ui.search("Storey Slice")
    red, _, blue = ui.pixels()[:, :900].T
    assert (blue > red + 90).sum() > 2000
    ui.run("""
        data = bpy.data.objects["Light Map"].shadow_reach
        torch = data.light.lamps_used[0].object
        for obj in bpy.context.view_layer.objects:
            obj.select_set(obj == torch)
        bpy.context.view_layer.objects.active = torch
    """)
    before = ui.get("data.light.lit_area")
    ui.screenshot(ROOT / "build/screenshots/light_dungeon.ppm")
    ui.send("type", "gy-3")
    ui.screenshot(ROOT / "build/screenshots/light_dragged.ppm")
    # On a busy machine it may sit the drag out.
    assert ui.get("data.light.lit_area") != before or "too slow" in ui.get("data.problem")
    ui.send("key", "Escape")
    ui.wait(f"not data.problem and data.light.lit_area == {before}")


def test_a_finding_indoors_is_in_plain_view_and_a_large_seal_asks(ui):
    ui.run("""
        bpy.data.batch_remove(list(bpy.data.objects))
        grey = (0.5, 0.5, 0.5)
        stage.block("Room", (-5, -4, 0), (5, 4, 6), grey).data.flip_normals()
        stage.block("Gallery", (0, -4, 2.8), (5, 4, 3), grey)
        api.add_play_area(api.add_reach_map(stage.add("Start", None, (-3, 0, 0))))
        select("Start")
        view = area.spaces.active.region_3d
        view.view_location, view.view_distance = (0, 0, 0), 60
        found = ob("Start Reach").shadow_reach.reach
    """)
    ui.search("Show Finding")
    ui.wait("not window.modal_operators and found.chosen_finding == 0")
    ui.settle()
    x, y, z = ui.get("view.view_matrix.inverted().translation[:]")
    assert (abs(x) < 5, abs(y) < 4, 3 < z < 6, ui.count(YELLOW) > 50) == (True,) * 4
    ui.search("Storey Slice")
    assert 3 < ui.get("view.clip_planes[0][3]") < 6
    ui.search("Seal Finding")  # The gallery is a third of the floor.
    ui.screenshot(ROOT / "build/screenshots/seal_asks.ppm")
    ui.send("key", "Escape")
    assert not ui.get("found.has_seals")
    ui.search("Seal Finding")
    ui.send("key", "Return")
    ui.wait("not window.modal_operators and found.has_seals")
    assert ui.get("found.sealed_area, len(found.findings)") == [40, 0]
    ui.run("bpy.ops.ed.undo()")
    assert "Start Seals" not in ui.get("bpy.data.objects.keys()")


def test_buttons_start_from_a_real_level_and_a_map_from_its_arc(ui):
    ui.run("select('Hand')")
    ui.search("Teleport Arc")
    ui.wait("'Hand Arc' in bpy.data.objects")
    ui.run("arc = ob('Hand Arc').shadow_reach.arc")
    assert ui.get("arc.back_faces, round(arc.footing, 3)") == ["BLOCK", 0.2]
    ui.run("""
        arc.preset, arc.speed = "GODOT_XR_TOOLS", 4
        row = arc.materials.add()
        row.key, row.role = ob("Car").active_material, "BLOCK"
        select("Hand")
    """)
    ui.search("Reach Map")
    ui.wait("'Hand Reach' in bpy.data.objects")
    ui.run("made = ob('Hand Reach').shadow_reach.reach")
    assert ui.get("made.tracing, made.speed, made.footing, len(made.materials)") == [
        "GODOT_XR_TOOLS",
        4,
        0,
        1,
    ]


@pytest.mark.parametrize(("mode", "culling"), [("MATERIAL", False), ("WIREFRAME", True)])
def test_the_end_of_a_slice_gives_the_shading_back(mode, culling, ui):
    ui.run(f"""
        api.add_reach_map(ob("Hand"), tile_size=2); select("Hand Reach")
        shading = area.spaces.active.shading
        shading.type, shading.show_backface_culling = "{mode}", {culling}
        bpy.ops.shadow_reach.toggle_slice()
        bpy.context.scene.shadow_reach.slice_height = 3
    """)
    plane = "area.spaces.active.region_3d.clip_planes[0][3]"
    sliced = f"shading.type, shading.show_backface_culling, {plane}"
    assert ui.get(sliced) == [mode.replace("MATERIAL", "SOLID"), True, 3]
    ui.run("""
        bpy.ops.shadow_reach.toggle_slice()
        ended = shading.type, shading.show_backface_culling
        shading.type = "SOLID"  # Before it is drawn, which takes a minute in software.
    """)
    assert ui.get("ended") == [mode, culling]


def test_a_slow_guide_sits_a_drag_out(ui):
    ui.run("""
        guide = api.add_shadow_bounds(ob("Walker"), land_on="SCENE")
        select("Walker")
        updates = inner("guides.live.updates")
        usual, updates._TOO_SLOW = updates._TOO_SLOW, 0
    """)
    try:
        ui.send("type", "gy-1")
        assert "too slow" in ui.get("guide.shadow_reach.problem")
        ui.send("key", "Return")
        ui.wait("not guide.shadow_reach.problem")
        assert ui.get("guide.location.y") == near(-1 + 0.9)
    finally:
        ui.run("updates._TOO_SLOW = usual")


@pytest.mark.parametrize("locked", [False, True])
def test_a_render_writes_to_guides_only_while_the_interface_is_locked(locked, ui, folder):
    ui.run(f"""
        scene, guide, seen = bpy.context.scene, api.add_shadow_bounds(ob("Walker")), []
        guide.hide_render = False
        scene.camera = stage.add("Camera", bpy.data.cameras.new("Camera"), (0, 0, 20))
        scene.frame_start, render = 19, scene.render
        render.engine, render.use_lock_interface = "BLENDER_WORKBENCH", {locked}
        render.resolution_percentage, render.filepath = 2, "{folder}/frame"
        bpy.context.preferences.view.render_display_type = "NONE"
        updates, followed = inner("guides.live.updates"), []
        usual = updates.follow_render
        updates.follow_render = lambda scene: (usual(scene), followed.append(guide.location.x))
        bpy.app.handlers.render_write.append(lambda *_: seen.append(True))
        bpy.ops.render.render("INVOKE_DEFAULT", animation=True)
    """)
    ui.wait("len(seen) == 2 and not bpy.app.is_job_running('RENDER')")
    ui.run("updates.follow_render = usual")
    assert ui.get("followed[-1:]") == ([near(4)] if locked else [])


def test_local_view_changes_no_answer(ui):
    ui.run("""
        slab = stage.block("Ground", (-50, -50, -1), (50, 50, -0.5), (1, 1, 1))
        wall = stage.block("Far Wall", (-9, 43, -1), (9, 44, 9), (1, 1, 1))
        hand = stage.add("Far Hand", None, (0, 40, 1.5))
        select("Far Hand")
    """)
    ui.enter_viewport()
    ui.send("key", "KP_Divide")
    assert ui.get("bool(area.spaces.active.local_view)")
    ui.run("""
        with bpy.context.temp_override(window=window, area=area, region=region):
            result = api.trace_arc(hand).hit_object.name, api.measure_shadow(wall).size.z
        assert result == ("Far Wall", 0.5), result
    """)
    ui.send("key", "KP_Divide")


@pytest.mark.parametrize("content", [None, b"BLENDER-v403", b"version https://git-lfs.github.com"])
def test_the_program_refuses_a_file_that_it_did_not_load(content, folder):
    (path := folder / "broken.blend").unlink(missing_ok=True)
    if content:
        path.write_bytes(content)
    done = background(BLENDER, folder, "-b", path, "-c", "shadow_reach", "check")
    assert (done.returncode, "broken.blend" in done.stderr) == (2, True), done.stdout + done.stderr


OPEN_ALL = """
widgets = inner("ui.panels.widgets")
def opened(layout, owner, title):
    header, body = layout.panel(owner + title)
    header.label(text=widgets.localized(widgets.Message(title)), translate=False)
    return body
widgets.section = opened
panel = inner("ui.panels.sidebar").SHADOW_REACH_PT_overlay
bpy.utils.unregister_class(panel)
panel.bl_options, panel.bl_idname = set(), panel.__name__ + "_open"
bpy.utils.register_class(panel)
"""
STATES = {
    "nothing": "select()",
    "two suns": "stage.add_sun((1, 0, -1)); select('Walker')",
    "shadow": "api.add_shadow_bounds(ob('Walker'), ob('Sun')); select('Car', 'Walker Shadow')",
    "contacts": "bpy.ops.shadow_reach.find_contacts(); "
    "bpy.context.scene.shadow_reach.use_range = True",
    "baked": "api.bake(ob('Walker Shadow'))",
    "proxy": "select(api.add_shadow_proxy(ob('Walker')).name)",
    "swept": "api.add_swept_bounds(ob('Walker Shadow')); select('Walker Shadow Sweep')",
    "night": "(s := ob('Walker Shadow').shadow_reach.shadow).live = True; s.shape = 'HULL'; "
    "ob('Sun').rotation_euler.x = 2; select('Walker')",
    "hull": "ob('Sun').rotation_euler.x = 0.7; "
    "ob('Walker').modifiers.new('M', 'ARRAY').show_viewport = 0",
    "exact": "s.land_on, s.shape = 'SCENE', 'EXACT'; bpy.context.scene.frame_set(13)",
    "in shade": "roof = stage.block('Roof', (-9, -9, 5), (9, 9, 5.1), (1, 1, 1)); "
    "roof.display_type = 'WIRE'",
    "newer": "ob('Walker Shadow').shadow_reach.format = 9; select('Walker Shadow')",
    "light": "roof.hide_set(True); api.mark(ob('Car'), 'MUST_BE_DARK'); "
    "select(api.add_light_map().name)",
    "light over frames": "ob('Light Map').shadow_reach.light.period = 'FRAMES'",
    "arc": "bpy.data.batch_remove([roof, ob('Light Map')]); "
    "api.add_teleport_arc(ob('Hand')); select('Hand')",
    "arc at a wall": "ob('Hand').location.x = 1; ob('Car').name = '一辆名字非常非常长的汽车在这里'",
    "arc that misses": "ob('Hand').rotation_euler.z = 3",
    "arc of an engine": "ob('Hand').rotation_euler.z = 0; a = ob('Hand Arc').shadow_reach.arc; "
    "a.preset = 'GODOT_XR_TOOLS'; a.speed = 6; a.materials.add()",
    "arc baked": "api.bake(ob('Hand Arc'))",
    "map": "stage.block('Tower', (4, 5, 0), (6, 8, 9), (0.4, 0.4, 0.4)); "
    "api.mark(ob('Tower'), 'MUST_REACH'); api.mark(ob('Floor'), 'MUST_REACH'); "
    "api.add_reach_map(ob('Hand'), speed=5); select('Hand Reach')",
    "route": "api.add_route(ob('Hand Reach'), (-5, 7, 0)); select('Hand Reach Route')",
    "leak": "api.mark(stage.block('Yard', (-6, -6, 0), (0, 0, 0.01), (1, 1, 1)), 'PLAY_AREA'); "
    "api.refresh(ob('Hand Reach')); bpy.ops.shadow_reach.show_finding(index=0)",
    "fall and doubt": "r = ob('Hand Reach').shadow_reach.reach; r.walk = True; "
    "r.region = stage.add('Region', None, (-3, -3, 0)); r.region.scale = (4, 4, 4); "
    "api.refresh(ob('Hand Reach'))",
    "map outdated": "ob('Tower').location.x = -1",
    "imperial": "bpy.context.scene.unit_settings.system = 'IMPERIAL'",
    "no units": "bpy.context.scene.unit_settings.system = 'NONE'",
    "deleted": "ob('Hand Arc').shadow_reach.arc.live = True; "
    "bpy.data.batch_remove([ob('Hand'), ob('Tower')]); select('Hand Arc')",
    "edit mode": "select('Floor'); bpy.ops.object.mode_set(mode='EDIT')",
}


def test_every_panel_draws_in_every_state(ui):
    ui.run(OPEN_ALL)
    left, width = ui.get("next((r.x, r.width) for r in area.regions if r.type == 'UI')")
    sidebars = {}
    for name, change in STATES.items():
        ui.run(change)
        pixels = ui.screenshot(ROOT / f"build/screenshots/{name.replace(' ', '_')}.ppm")
        sidebars[name] = (pixels[:, left : left + width].min(axis=2) > 150).tobytes()  # Its text.
        if name == "route":
            # It shows its map. Two pictures of one panel can differ, so that is not told by them.
            focus = "inner('ui.selection').in_focus(bpy.context, inner('guides.audit.kind').REACH)"
            assert ui.get(f"{focus}.name") == "Hand Reach"
            del sidebars[name]
    assert len(set(sidebars.values())) == len(sidebars)
    for menu in ("add", "object", "presets"):
        ui.run(f"bpy.ops.wm.call_menu(name='SHADOW_REACH_MT_{menu}')")
        ui.settle()
        ui.send("key", "Escape")


CHINESE = """
view, language, english = bpy.context.preferences.view, inner("ui.language"), set()
view.language = "zh_HANS"
usual = language.translated

def watched(text, translate):
    def look_up(template):
        if (found := translate(template)) == template:
            english.add(template)
        return found
    return usual(text, look_up)

language.translated = watched
"""


def test_chinese(ui):
    ui.run(OPEN_ALL + CHINESE)
    try:
        for name, change in STATES.items():
            ui.run(change)
            ui.screenshot(ROOT / f"build/screenshots/zh_{name.replace(' ', '_')}.ppm")
        left = {re.sub(r"{.*?}", "", template) for template in ui.get("sorted(english)")}
        assert {text for text in left if re.search("[a-z]", text)} == set()
        ui.run("""
            bpy.ops.object.mode_set(mode="OBJECT")
            stage.block("Player", (-50, -50, -3), (50, 50, -2), (1, 1, 1))
            made = api.add_teleport_arc(stage.add("Far", None, (30, 30, 0))).shadow_reach.arc
            reason = inner("guides.formats.properties").stored_message(made, "reason")
        """)
        assert ui.get("made.reason, language.localized(reason)") == [
            'The player can stand on "Player".',
            "玩家可以站在“Player”上。",
        ]
        # Blender has these words too, in other senses.
        labels = (
            "[layout.enum_item_name(s, 'shape', 'BOX'), layout.enum_item_name(s, 'fit', 'WORLD')]"
        )
        ui.run("layout = bpy.types.UILayout")
        assert ui.get(labels) == ["方盒", "世界"]
    finally:
        ui.run("view.language, language.translated = 'en_US', usual")


def test_samples_and_command_line_in_the_program(folder):
    script = "--python-exit-code", 1, "--python", folder / "samples/reach_level.py", "--", folder
    assert background(BLENDER, folder, "-b", *script).returncode == 0
    command, report = (
        ("-b", folder / "reach_level.blend", "-c", "shadow_reach"),
        folder / "out.json",
    )
    assert background(BLENDER, folder, *command, "check", "--json", report).returncode == 1
    assert [mark["passed"] for mark in json.loads(report.read_text())["marks"]] == [True, False]
    assert background(BLENDER, folder, *command, "shadow", "--casters", "Tower").returncode == 0
    misspelt = background(BLENDER, folder, *command, "arc", "--controller", "Strat")
    assert (misspelt.returncode, 'Did you mean "Start"' in misspelt.stderr) == (2, True)
