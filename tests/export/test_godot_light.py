"""Lamps as they arrive in Godot, and the sensor's light level beside the map's."""

import json
import math

import numpy as np
import pytest

from exports import in_godot, level_meshes
from samples import night_town
from samples.stage import add_lamp
from scenes import api, box, collection, floor, instance_of, load, near, sun, wall
from tools.godot import PHYSICS, export_level

pytestmark = pytest.mark.godot


def sensed(folder, guide, level, points, physics="", **more):
    export_level(folder / "level.glb", level)
    api.export_guides(guide, folder / "lamps.glb", "GODOT", with_scripts=True)
    job = {"files": ["level.glb", "lamps.glb"], "settings": "lamps_light.json", **more}
    found, printed = in_godot(folder, "light", job | {"points": np.array(points).tolist()}, physics)
    assert "ERROR" not in printed, printed
    return np.array(found["levels"]), found["threshold"]


def test_each_kind_of_lamp_arrives_right(tmp_path):
    floor(half=8), wall(3, top=3, half=2)
    level = level_meshes()
    sun().data.energy = 0.2
    add_lamp(
        "POINT", (-3, 0, 2), 90, color=(1, 0.4, 0.1), use_custom_distance=True, cutoff_distance=7
    )
    add_lamp("POINT", (5, 0, 2), 40, use_shadow=False)
    for x, blend in ((-4, 0), (0, 0.3), (4, 1)):
        spot = add_lamp("SPOT", (x, 4, 4), 300, spot_size=1.3, spot_blend=blend)
        spot.rotation_euler = (-0.4, 0.2, 1)
    prefab = collection("Torch", add_lamp("POINT", (0, 0, 1.5), 30), linked=False)
    instance_of(prefab, (0, -5, 0)), instance_of(prefab, (6, -5, 0))
    add_lamp("AREA", (0, 0, 5), 100, "Panel")
    guide = api.add_light_map(threshold=0.4, ambient=0.01)
    points = np.random.default_rng(0).uniform((-7, -7, 0.5), (7, 7, 1.5), (400, 3))
    with pytest.warns(UserWarning, match='"Panel" is left out'):
        theirs, threshold = sensed(tmp_path, guide, level, points)
    ours = api.measure_light(points, engine="GODOT", ambient=0.01)
    assert (theirs, threshold) == (pytest.approx(ours, rel=5e-3), near(0.4))
    assert {path.name for path in tmp_path.glob("*.gd")} >= {"shadow_sensor.gd"}
    assert not (tmp_path / "teleport_arc.gd").exists()


@pytest.mark.parametrize("physics", PHYSICS.values(), ids=PHYSICS)
def test_lights_that_are_off_far_or_in_their_own_housing(physics, tmp_path):
    floor(half=200)
    box((-0.15, -0.15, 2.8), (0.15, 0.15, 3.2), "Lantern").visible_shadow = False
    wall(0.4, top=9, half=3)
    add_lamp("POINT", (0, 0, 3), 4 * math.pi)
    guide = api.add_light_map(tile_size=20)
    lights = [
        ("OmniLight3D", (-2, 0, 2), {"visible": False}),
        ("OmniLight3D", (-2, 0, 2), {"light_energy": 0}),
        ("OmniLight3D", (-150, 0, 2), {"light_energy": 99}),
        ("OmniLight3D", (50, 0, 3), {"light_energy": 2, "omni_range": 4}),
    ]
    points = [(-2, 0, 1), (-2, 0, 0), (2, 0, 1), (50, 0, 1)]
    levels, _ = sensed(tmp_path, guide, level_meshes(), points, physics, lights=lights)
    assert levels == near([1 / 8, 1 / 8, 0, (15 / 16) ** 2])
    assert json.loads((tmp_path / "lamps_light.json").read_text())["height"] == 1


@pytest.mark.core
def test_hidden_or_not_agrees_in_the_town(tmp_path):
    load("levels/town/town_model.gltf")
    level = level_meshes()
    guide = api.add_light_map(region=night_town.add_lamps(seed=1), engine="GODOT")
    tiles = np.random.default_rng(1).choice(len(guide.data.polygons), 3000, replace=False)
    points, ours = (guide.data.attributes[name].data for name in ("stand_point", "level"))
    theirs, threshold = sensed(tmp_path, guide, level, [points[n].vector[:] for n in tiles])
    is_hidden = np.array([ours[n].value for n in tiles]) < threshold
    assert 0.1 < is_hidden.mean() < 0.9
    assert np.mean(is_hidden == (theirs < threshold)) >= 0.995


@pytest.mark.core
def test_the_sensor_agrees_with_the_map_in_the_dungeon(tmp_path):
    """Its torches are colliders too, and each lamp is inside its flame."""
    load("levels/torch_dungeon.blend")
    level = [obj for obj in level_meshes() if "-colonly" not in obj.name]
    guide = api.add_light_map()
    points, ours = (guide.data.attributes[name].data for name in ("stand_point", "level"))
    theirs, threshold = sensed(tmp_path, guide, level, [each.vector[:] for each in points])
    is_hidden = np.array([each.value for each in ours]) < threshold
    assert 0.1 < is_hidden.mean() < 0.9
    assert np.mean(is_hidden == (theirs < threshold)) >= 0.99
