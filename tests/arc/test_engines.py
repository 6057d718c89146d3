"""Presets against what the engines really did, and against closed forms."""

import json
import math

import bpy
import numpy as np
import pytest
from mathutils import Vector

from scenes import (
    ROOT,
    api,
    box,
    collection,
    floor,
    hand,
    inner,
    link,
    load,
    near,
    public_file,
    quad,
    select,
    slab,
    wall,
)

pytestmark = pytest.mark.core

RECORDED = {"GODOT_XR_TOOLS": "godot_xr_tools", "AFRAME_BLINK": "aframe_blink"}
LEVELS = {"dungeon": "levels/dungeon.obj", "hall": "levels/hall.glb"}


def disagreements(preset, level):
    """The recorded aims on which we give another verdict, or land over 5 cm away."""
    name = f"{RECORDED[preset]}-{level}.json"
    if level == "course":
        bpy.ops.wm.obj_import(filepath=str(ROOT / "tests/files/engines/course.obj"))
        answers = ROOT / "tests/files/engines" / name
    else:
        load(LEVELS[level])
        answers = public_file(f"engine_answers/{name}")
    controller, found = link("Hand"), []
    controller.rotation_mode = "QUATERNION"
    for place, way, theirs in json.loads(answers.read_text())["aims"]:
        controller.location = place
        controller.rotation_quaternion = Vector((0, 1, 0)).rotation_difference(way)
        arc = api.trace_arc(controller, preset=preset)
        if (arc.landing is None) != (theirs is None) or (
            theirs and math.dist(arc.landing, theirs) > 0.05
        ):
            found.append((place, way, theirs, arc))
    return found


@pytest.mark.parametrize("level", ["course", *LEVELS])
@pytest.mark.parametrize("preset", RECORDED)
def test_the_engine_agrees(preset, level):
    places = [place for place, *_ in disagreements(preset, level)]
    is_known = (preset, level) == ("GODOT_XR_TOOLS", "dungeon")  # As docs/presets.md says.
    assert places == [near((21.79, 53.66, 11.45), 0.01)] * is_known


def chord_landing(speed, gravity, step):
    """Where the chord of a level throw from 1.5 m crosses the floor."""
    before = math.floor(math.sqrt(3 / gravity) / step) * step
    high, low = (1.5 - gravity * time**2 / 2 for time in (before, before + step))
    return speed * (before + step * high / (high - low))


@pytest.mark.parametrize(
    ("preset", "x"),
    [
        ("UNITY_XRI", chord_landing(10, 9.8, (math.sqrt(3.2 / 9.8) + 0.5) / 49)),
        ("STEAMVR", chord_landing(10, 9.81, 0.05)),
        ("BLENDER_VR", chord_landing(8.5, 9.81, 0.15)),
    ],
)
def test_landings_lie_on_chords(preset, x):
    floor()
    assert api.trace_arc(hand(), preset=preset).landing[:] == near((x, 0, 0))


@pytest.mark.parametrize("preset", ["UNITY_XRI", "STEAMVR"])
def test_unity_lands_on_any_front_face_with_no_body(preset):
    floor(), (barrier := wall(3)), box((5, -1, 0.5), (6, 1, 0.6), "Table")
    arc = api.trace_arc(hand(-5), preset=preset)
    assert (arc.status, arc.hit_object.name) == ("VALID", "Floor")
    barrier.data.flip_normals()
    arc = api.trace_arc(hand(), preset=preset)
    assert (arc.status, arc.landing.x, "any face" in arc.reason) == ("VALID", near(3), True)
    assert api.trace_arc(hand(), preset=preset, max_slope=0.5).status == "TOO_STEEP"


def test_steamvr_aims_lower_behind_the_head_and_snaps_to_points():
    floor()
    head = link("Head", location=(0, 0, 1.7))  # It looks along +Y.
    statuses = [
        api.trace_arc(hand(35, way), preset="STEAMVR", head=head).status for way in (80, -80)
    ]
    assert statuses == ["VALID", "NOT_ALLOWED"]
    points = collection("Points", link("Point", location=(4.5, 0.4, 0)))
    assert api.trace_arc(hand(), preset="STEAMVR", anchors=points).landing[:] == near((4.5, 0.4, 0))


def test_blender_sees_only_what_is_selectable_and_falls_back_on_height_zero():
    barrier = wall(3)
    assert api.trace_arc(hand(), preset="BLENDER_VR").status == "TOO_STEEP"
    barrier.hide_select = True
    arc = api.trace_arc(hand(), preset="BLENDER_VR")
    assert (arc.landing[:], arc.hit_object) == (near((chord_landing(8.5, 9.81, 0.15), 0, 0)), None)


def test_unreal_sweeps_a_ball_and_lands_on_the_nearest_place_to_stand():
    floor()
    step, before = 1 / 15, 8 / 15
    high, low = (1.5 - 4.9 * time**2 - 0.036 for time in (before, before + step))
    x = 6.5 * (before + step * high / (high - low))
    arc = api.trace_arc(hand(), preset="UNREAL_VR")
    assert (arc.end[:], arc.landing[:]) == (near((x, 0, 0.036)), near((x, 0, 0)))
    box((2, -9, 0), (5, 9, 1.3), "Block")
    # It meets the block's side. From above, the floor's navmesh is nearer than the top's.
    assert api.trace_arc(hand(), preset="UNREAL_VR").landing[:] == near((2 - 0.34, 0, 0), 0.08)
    arc = api.trace_arc(hand(11), preset="UNREAL_VR")
    assert (2 < arc.end.x < 2.34, arc.landing[:]) == (True, near((2 + 0.34, 0, 1.3), 0.08))
    assert "navmesh" in api.trace_arc(hand(), preset="UNREAL_VR", allowed=collection("None")).reason


def test_godot_in_its_own_terms():
    floor()
    assert api.trace_arc(hand(45), preset="GODOT_XR_TOOLS").reason == "Godot gives up after 9.5 m."
    box((3, -9, 0), (4, 9, 9), "Wall")
    arc = api.trace_arc(hand(), preset="GODOT_XR_TOOLS")
    assert (arc.landing[:], arc.end.z > 1) == (near((3 - 0.44, 0, 0.001), 1 / 64), True)
    assert "still rising" in api.trace_arc(hand(30), preset="GODOT_XR_TOOLS").reason


def test_aframe_passes_through_walls_and_sees_only_what_is_allowed():
    ground, _ = floor(), box((3, -9, 0), (3.2, 9, 9), "Wall")
    arc = api.trace_arc(hand(), preset="AFRAME_BLINK")
    assert (arc.status, 'passes through a wall of "Wall"' in arc.reason) == ("VALID", True)
    slab(4, 6, -1, 1, 0.5, "Table")
    assert (
        api.trace_arc(hand(), preset="AFRAME_BLINK", allowed=collection("A", ground)).hit_object
        == ground
    )


def test_a_guide_keeps_its_values_until_a_preset_is_chosen_and_shows_changes():
    bpy.ops.wm.open_mainfile(filepath=str(ROOT / "tests/files/format_1.blend"))
    stored, modified = (
        bpy.data.objects["Arc"].shadow_reach.arc,
        inner("guides.arc.presets").modified,
    )
    assert (stored.preset, stored.tracing, modified(stored, 1)) == (
        "UNITY_XRI",
        "EXACT",
        ["Back Faces", "Tracing"],
    )
    stored.preset = "UNITY_XRI"
    assert (stored.tracing, modified(stored, 1)) == ("UNITY_XRI", [])
    stored.speed = 7
    assert modified(stored, 1) == ["Speed"]


def test_old_saved_presets_load_and_new_ones_carry_the_new_settings(tmp_path):
    select(guide := api.add_teleport_arc(hand(), preset="UNREAL_VR", footing=0.25))
    presets = inner("guides.arc.presets")
    presets.write(path := tmp_path / "Mine.py", guide.shadow_reach.arc, 1)
    assert [presets.read(path, 1)[name] for name in ("tracing", "footing")] == ["UNREAL_VR", 0.25]
    path.write_text("{'speed': 7.0, 'gravity': 9.81}")
    bpy.ops.shadow_reach.apply_preset(filepath=str(path))
    assert (guide.shadow_reach.arc.speed, guide.shadow_reach.arc.tracing) == (7, "EXACT")


@pytest.mark.parametrize("preset", ["GODOT_XR_TOOLS", "UNREAL_VR", "AFRAME_BLINK", "UNITY_XRI"])
def test_engines_in_centimeters(preset):
    landings = []
    for unit in (1, 100):
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.context.scene.unit_settings.scale_length = 1 / unit
        quad(np.array([(-9, -9, 0), (9, -9, 0), (9, 9, 0), (-9, 9, 0)]) * unit)
        landings.append(
            api.trace_arc(hand(-3, location=(0, 0, 1.5 * unit)), preset=preset).landing / unit
        )
    assert landings[0][:] == near(landings[1])
