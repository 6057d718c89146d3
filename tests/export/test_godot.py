"""Our files in a real Godot. Set GODOT to the program; `.ci/godot` gets one."""

import json
import os
import shutil
import subprocess

import bpy
import numpy as np
import pytest

from characters import CHARACTERS, character, play, true_box
from exports import farthest, in_centimeters, world_points
from scenes import (
    ROOT,
    animate,
    api,
    box,
    collection,
    cube,
    hand,
    inner,
    link,
    load,
    missing,
    near,
    shine,
    slab,
    snapshot,
    sun,
    update,
    world_triangles,
)

GODOT = os.environ.get("GODOT", "")
pytestmark = pytest.mark.godot


@pytest.fixture(autouse=True)
def has_godot():
    if not GODOT:
        missing("GODOT set to the Godot 4 program")


def imported(path, moments=((None, None),), lights=()):
    """The clips, and the nodes at each (clip, seconds). With lights, our script runs as well."""
    folder = path.parent
    (folder / "project.godot").write_text("config_version=5\n")
    for script in ("tests/files/godot/look.gd", "engines/godot/shadow_collider.gd"):
        shutil.copy(ROOT / script, folder)
    job = {"file": path.name, "moments": list(moments), "lights": list(lights)}
    (folder / "job.json").write_text(json.dumps(job))
    for task in (["--import"], ["--script", "res://look.gd", "--quit-after", "1000"]):
        command = [GODOT, "--headless", "--path", folder, *task]
        done = subprocess.run(command, capture_output=True, text=True, timeout=90)
        assert (done.returncode, "SCRIPT ERROR" in done.stderr) == (0, False), done.stderr
    seen = json.loads((folder / "seen.json").read_text(encoding="utf-8"))
    return seen["clips"], seen["moments"]


def shapes(nodes):
    """By the name of its body: each shape's class and points. None may be scaled unevenly."""
    found = [node for node in nodes if node["kind"].endswith("Shape3D")]
    assert all(np.ptp(node["scale"]) < 1e-4 * node["scale"][0] for node in found)
    return {node["parent"]: (node["kind"], np.array(node["points"])) for node in found}


@pytest.mark.parametrize(("ending", "meter"), [(".glb", 1), (".gltf", 100), (".fbx", 100)])
def test_still_colliders(ending, meter, tmp_path):
    caster, lamp = cube(), sun(30, 50)
    caster.rotation_euler.z = 0.4
    if meter == 100:
        in_centimeters(caster)
    guides = [
        api.add_shadow_bounds(caster, lamp, shape=s, fit="SUN") for s in ("BOX", "EMPTY", "HULL")
    ]
    for guide, name in zip(guides, ("Box", "空物体", "Hull"), strict=True):
        guide.name = name
    api.export_guides(guides, path := tmp_path / f"still{ending}", "GODOT")
    found = shapes(imported(path)[1][0])
    assert set(found) == {"Box", "空物体", "Hull"}
    for guide in guides:
        kind, points = found[guide.name]
        assert kind == "ConvexPolygonShape3D"
        assert farthest(points, world_points(guide) / meter) < 2e-3


@pytest.mark.parametrize(
    ("ending", "names", "meter", "with_casters"),
    [(".glb", "GODOT", 1, False), (".gltf", "GODOT", 100, True), (".fbx", "NONE", 1, False)],
)
def test_every_frame_of_a_baked_box(ending, names, meter, with_casters, tmp_path):
    """The sun swings and jumps, so that resampling or dropping a key would show."""
    animate(caster := cube(), "location", {3: 0, 26: 9}, 0)
    animate(caster, "rotation_euler", {3: 0, 26: 2}, 2)
    keys = {3: (0, -0.8, 0), 12: (0, -0.3, 1), 13: (0, -1.2, 2), 26: (0, -1, 5)}
    animate(lamp := sun(), "rotation_euler", keys)
    if meter == 100:
        in_centimeters(caster)
    api.bake(guide := api.add_shadow_bounds(caster, lamp, fit="SUN"), 3, 26)
    api.export_guides(guide, path := tmp_path / f"baked{ending}", names, with_casters=with_casters)
    if names == "NONE":  # As the manual says to set it.
        inner("files.godot").write_settings(path, path, 24)
    first = 3 * (ending == ".fbx")  # Godot trims an FBX clip to its keys.
    _, moments = imported(path, [(None, (frame - first) / 24) for frame in range(3, 27)])
    for frame, nodes in enumerate(moments, 3):
        bpy.context.scene.frame_set(frame)
        named = {node["name"]: node for node in nodes}
        if names == "GODOT":
            kind, points = shapes(nodes)["Cube Shadow"]
            assert (kind, named["Cube Shadow"]["kind"]) == ("BoxShape3D", "Area3D")
        else:
            points = np.array(named["Cube Shadow"]["points"])
        assert farthest(points, world_points(guide) / meter) < 2e-3, frame
        if with_casters:
            assert named["Cube Shadow"]["parent"] == "Cube"
            assert farthest(np.array(named["Cube"]["points"]), world_points(caster) / meter) < 2e-3


@pytest.mark.parametrize(
    ("model", "wanted"),
    [
        ("models/Fox.glb", {"Run": 27, "Survey": 82, "Walk": 17}),
        ("models/kenney_platformer/character.glb", {"idle": 8, "walk": 8, "jump": 8}),
    ],
)
def test_a_clip_for_each_action(model, wanted, tmp_path):
    (root,), lamp = load(model), sun(35, 60)
    root.location.x, root.rotation_mode, root.rotation_euler.z = 3, "XYZ", 0.7
    guide = api.add_shadow_bounds(root, lamp, fit="SUN")
    before, path = snapshot(), tmp_path / "clips.glb"
    api.export_guides(guide, path, "GODOT", with_casters=True, per_action=True)
    assert snapshot() == before
    asked = [(name, frame) for name, last in wanted.items() for frame in range(last + 1)]
    clips, moments = imported(path, [(name, frame / 24) for name, frame in asked])
    assert set(wanted) <= set(clips)
    for (name, frame), nodes in zip(asked, moments, strict=True):
        play(name, frame)
        ((_, points),) = shapes(nodes).values()
        expected = true_box(world_triangles().reshape(-1, 3), lamp)
        assert farthest(points, expected) < 5e-4 * np.ptp(expected), (name, frame)
        for node in (node for node in nodes if node["kind"] == "MeshInstance3D"):
            if len(node["points"]) > 1:
                part = world_points(bpy.data.objects[node["name"]])
                assert farthest(np.array(node["points"]), part) < 2e-3, (name, frame)


@pytest.mark.parametrize("name", CHARACTERS)
def test_the_script_fits_our_box_from_a_proxy(name, tmp_path):
    root, lamp = character(name), sun()
    proxy, frames = api.add_shadow_proxy(root), range(1, 17)
    api.export_guides(proxy, path := tmp_path / "proxy.glb", "GODOT")
    suns = np.random.default_rng(0).uniform((20, 0), (80, 360), (len(frames), 2))
    lights, expected = [], []
    for frame, angles in zip(frames, suns, strict=True):
        bpy.context.scene.frame_set(frame), shine(lamp, *angles), update()
        lights.append((-lamp.matrix_world.col[2].xyz)[:])
        expected.append((true_box(world_points(proxy), lamp), api.measure_shadow(root, fit="SUN")))
    _, moments = imported(path, [(None, frame / 24) for frame in frames], lights)
    size, off = np.ptp(world_points(proxy)), []
    for nodes, (by_points, shadow) in zip(moments, expected, strict=True):
        ((kind, points),) = shapes(nodes).values()
        assert (kind, farthest(points, by_points) < 5e-3 * size) == ("BoxShape3D", True)
        off.append(np.linalg.norm(points.mean(axis=0) - shadow.center))
        assert not any(node["visible"] for node in nodes if "Proxy" in node["name"])
    assert np.median(off) < 0.005 * size


def test_blockers_anchors_and_the_teleport_area(tmp_path):
    slab(-2, 14, -2, 2)
    wall = box((6, 1, 0), (7, 2, 3), "Glass")
    wall.scale.y, pad = -1, link("Pad", location=(3, 1, 0))
    named = {"blockers": collection("Blockers", wall), "anchors": collection("Anchors", pad)}
    wall.hide_set(True)
    api.mark(slab(-2, 10, -2, 2, 0.001, "Inside"), "PLAY_AREA")
    guide = api.add_reach_map(hand(), **named)
    seals, area = api.seal_leaks(guide), api.add_teleport_area(guide)
    api.export_guides([guide, area], path := tmp_path / "level.glb", "GODOT")
    nodes = imported(path)[1][0]
    found, named = shapes(nodes), {node["name"]: node for node in nodes}
    for obj in (wall, seals, area):
        assert found[obj.name][0] == "ConcavePolygonShape3D"
        assert farthest(found[obj.name][1], world_points(obj)) < 2e-3
    assert len(found["Glass"][1]) == 2 * 12 * 3
    region = named[f"{area.name} Navigation"]
    assert (region["kind"], named["Pad"]["points"][0]) == ("NavigationRegion3D", near((3, 1, 0)))
    assert farthest(np.array(region["points"]), world_points(area)) < 2e-3
