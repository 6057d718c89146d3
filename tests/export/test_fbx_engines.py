"""Files for Unity and Unreal, as the independent reader ufbx sees them. Neither engine is run."""

import json
import subprocess
import sys
from pathlib import Path

import bpy
import numpy as np
import pytest

from characters import character
from exports import farthest, in_centimeters, world_points
from scenes import animate, api, box, collection, cube, floor, hand, link, near, sun, update

pytestmark = pytest.mark.slow

READER = Path(__file__).parents[1] / "files/read_fbx.py"
TO_BLENDER = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])  # For rows, from a file with Y up.


def read(path, frame=0):
    """The file's unit in meters, and its nodes on a frame, in that unit and Blender's axes."""
    command = [sys.executable, READER, path, str(frame / 24)]
    unit, nodes = json.loads(subprocess.check_output(command))
    for node in nodes.values():
        matrix = np.array(node["matrix"])
        node["up"], node["place"] = matrix[1] @ TO_BLENDER, matrix[3] @ TO_BLENDER
        node["scale"] = np.linalg.norm(matrix[:3], axis=1)
        if node["points"]:
            points = np.array(node["points"])
            world = points @ matrix[:3] + matrix[3] if node["is_local"] else points
            node["points"] = world @ TO_BLENDER
    return unit, nodes


def teleport_level():
    floor(half=4)
    crate, pad = box((2, 1, 0), (3, 2, 3), "Crate"), link("Pad", location=(3, -1, 0))
    pad.rotation_euler.z = 1
    named = {"blockers": collection("Blockers", crate), "anchors": collection("Anchors", pad)}
    reach_map = api.add_reach_map(link("Start"), **named)
    return [crate, pad, api.add_teleport_area(reach_map)]


@pytest.mark.filterwarnings("ignore:.*may not hold")  # The caster comes after the map.
def test_unitys_nodes_stand_upright_where_they_were(tmp_path):
    parts = teleport_level()
    caster = cube(location=(-9, 0, 0))
    animate(caster, "location", {1: -9, 5: -7}, 0)
    api.bake(shadow := api.add_shadow_bounds(caster, sun(45, 30), land_on="PLANE"), 1, 5)
    api.export_guides([*parts, shadow], path := tmp_path / "a.fbx", "UNITY")
    for frame in (1, 4):
        bpy.context.scene.frame_set(frame)
        unit, nodes = read(path, frame)
        assert (unit, set(nodes)) == (1, {obj.name for obj in [*parts, shadow]})
        for node in nodes.values():
            assert node["up"] / node["scale"][1] == near((0, 0, 1))
        for obj in (parts[0], shadow):
            assert farthest(nodes[obj.name]["points"], world_points(obj)) < 1e-3
        assert (nodes["Pad"]["place"], nodes[shadow.name]["scale"][1]) == (
            near((3, -1, 0)),
            near(0.5),
        )


def test_unreals_sockets_are_under_their_mesh_in_centimeters(tmp_path):
    api.export_guides(teleport_level(), path := tmp_path / "a.fbx", "UNREAL")
    unit, nodes = read(path)
    socket = nodes["SOCKET_SM_Teleport_00"]
    assert (unit, socket["parent"]) == (near(0.01), "SM_Teleport")
    assert (socket["place"], socket["up"]) == (near((300, -100, 0), 1e-2), near((0, 0, 1)))
    assert b"LayerElementSmoothing" in path.read_bytes()
    assert np.array([node["scale"] for node in nodes.values()]) == pytest.approx(1)
    assert nodes["SM_Teleport"]["points"].max(axis=0)[2] == near(300, 1e-2)
    assert all(name.startswith(("UCX_SM_Teleport_", "SOCKET", "SM_Teleport")) for name in nodes)


@pytest.mark.parametrize("with_casters", [False, True])
@pytest.mark.parametrize("name", ["Car", "车" * 21, "C" * 63])
def test_an_unreal_collider_has_its_mesh_in_the_file(name, with_casters, tmp_path):
    caster, lamp = cube(name, location=(5, 0, 0)), sun()
    in_centimeters(caster)
    guide = api.add_shadow_bounds(caster, lamp, whole_character=False)
    api.export_guides(guide, path := tmp_path / "a.fbx", "UNREAL", with_casters=with_casters)
    nodes = read(path)[1]
    assert {each for each in nodes if nodes[each]["points"] is not None} == {name, f"UBX_{name}_00"}
    assert farthest(nodes[f"UBX_{name}_00"]["points"], world_points(guide)) < 0.1


@pytest.mark.parametrize("is_baked", [False, True])
def test_beside_a_rig_unreal_gets_no_box_that_it_would_show(is_baked, tmp_path):
    rig = character("human")
    guide, (body,) = api.add_shadow_bounds(rig, sun()), rig.children
    if is_baked:
        api.bake(guide, 1, 9)
    with pytest.warns(UserWarning, match="Attach a box"):
        api.export_guides(guide, path := tmp_path / "a.fbx", "UNREAL", with_casters=True)
    frame = 7 if is_baked else 1
    bpy.context.scene.frame_set(frame), update()
    nodes = read(path, frame)[1]
    assert [name for name, node in nodes.items() if node["points"] is not None] == [body.name]
    assert farthest(nodes[body.name]["points"][::9], 100 * world_points(body)[::9]) < 0.1
    assert nodes[guide.name]["place"] == near(100 * np.array(guide.matrix_world.translation), 0.1)


def test_a_baked_arc_has_few_morph_targets(tmp_path):
    floor(), animate(controller := hand(), "location", {1: 1, 300: 3}, 2)
    api.bake(arc := api.add_teleport_arc(controller), 1, 300)
    api.export_guides(arc, path := tmp_path / "a.fbx")
    for frame in (1, 137, 300):
        bpy.context.scene.frame_set(frame)
        assert farthest(read(path, frame)[1][arc.name]["points"], world_points(arc)) < 1e-3
    assert path.read_bytes().count(b"BlendShapeChannel") < 30
