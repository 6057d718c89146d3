"""Unity's scripts, compiled by Mono and run against a stand-in for UnityEngine. It is not Unity."""

import json
import shutil
import subprocess
from itertools import product
from pathlib import Path

import bpy
import numpy as np
import pytest

from exports import agreement, level_meshes, random_aims, traced, yard_with_every_refusal
from samples.stage import add_lamp
from scenes import (
    ROOT,
    api,
    box,
    direction,
    floor,
    link,
    load,
    missing,
    near,
    slab,
    wall,
    world_triangles,
)

pytestmark = pytest.mark.unity
STAND_IN = Path(__file__).parents[1] / "files/unity"
CUBE = list(product((-1, 1), (-1, 1), (0, 2)))


@pytest.fixture
def play(tmp_path):
    """Compiles the scripts with any that Export has written, and runs commands of Player.cs."""
    if not shutil.which("mcs"):
        missing("Mono's C# compiler, mcs")

    def run(*commands):
        for script in (ROOT / "engines/unity").glob("*.cs"):
            if not (tmp_path / script.name).exists():
                shutil.copy(script, tmp_path)
        program = tmp_path / "Player.exe"
        sources = [*tmp_path.glob("*.cs"), *STAND_IN.glob("*.cs")]
        options = ["-warnaserror", "-langversion:6", "-optimize", f"-out:{program}"]
        subprocess.run(["mcs", *options, *sources], check=True)
        lines = ("\t".join(" ".join(map(str, np.ravel(v))) for v in each) for each in commands)
        printed = subprocess.check_output(["mono", program], input="\n".join(lines), text=True)
        return [json.loads(line) for line in printed.splitlines()]

    return run


def export(arc, folder):
    api.export_guides(arc, folder / "guides.fbx", "UNITY", with_scripts=True)


def solid(obj, layer=0, kind="solid"):
    bpy.context.view_layer.update()
    return "collider", obj.name, layer, kind, world_triangles([obj])


def tracing(aims):
    for place, way in aims:
        yield from (("move", "Hand", place), ("face", "Hand", way), ("trace", "Hand"))


def test_the_teleport_agrees_with_blender_in_the_hall(play):
    load("levels/hall.glb")
    level = [solid(obj) for obj in level_meshes()]
    aims = random_aims(api.add_reach_map(link("Start", location=(0.89, -4.43, 0.04))), 400)
    ours = traced(aims)
    assert len({arc.status for arc in ours}) >= 3
    assert agreement(ours, play(*level, *tracing(aims))) >= 0.99


@pytest.mark.parametrize(
    "settings",
    [
        {"speed": 7, "gravity": 6, "max_slope": 0.2, "max_rise": 0.5, "max_pitch": 0.8},
        {"radius": 0.1, "player_radius": 0.4, "footing": 0, "time_limit": "FALL_PLUS_HALF"},
    ],
)
def test_export_carries_the_settings(settings, play, tmp_path):
    meshes, aims, named = yard_with_every_refusal()
    export(api.add_teleport_arc(link("Hand"), **settings, **named), tmp_path)
    ours = traced(aims, **settings, **named)
    theirs = play(
        *map(solid, meshes),
        solid(bpy.data.objects["Pond"], 10),
        solid(box((-5, 3, -1), (-3, 5, 1), "Lava"), 10, "trigger"),
        ("blockers", "Hand", 10),
        ("move", "Pad", (0, 6, 0)),
        ("parent", "Pad", "Pads"),
        ("arc's", "Pads", "anchors"),
        ("settings", "Hand", tmp_path / "guides_teleport.json"),
        *tracing(aims),
    )
    assert len({arc.status for arc in ours}) == 5
    assert agreement(ours, theirs) >= 0.99


def test_it_draws_the_arc_and_moves_the_player(play):
    """From 4.905 m, a level arc falls for a second."""
    found = play(
        solid(floor()),
        solid(wall(20)),
        solid(box((0.5, -1, 0), (0.6, 1, 9), "Own Body")),
        ("parent", "Own Body", "Player"),
        ("arc's", "Player", "player"),
        ("arc's", "Head", "head"),
        ("move", "Head", (-0.2, 0.1, 5)),
        ("move", "Hand", (0, 0, 4.905)),
        ("face", "Hand", (1, 0, 0)),
        ("draw", "Hand"),
        ("teleport", "Player"),
        ("move", "Hand", (20.1, 0, 4.905)),
        ("teleport", "Player"),
        ("trace", "Hand"),
        ("allowed", "Hand", 9),
        ("move", "Hand", (0, 0, 4.905)),
        ("trace", "Hand"),
        solid(slab(9, 11, -1, 1, 0.02, "Area"), 9),
        ("trace", "Hand"),
    )
    times = np.linspace(0, 1, 33)
    ring = np.subtract(found[0][33:], (10, 0, 0.02))
    assert np.linalg.norm(ring, axis=1) == near([0.25] * 25, 2e-3)
    assert np.allclose(
        found[0][:33], np.c_[10 * times, 0 * times, 4.905 * (1 - times**2)], atol=2e-3
    )
    moved = near((10.2, -0.1, 0), 2e-3)
    assert found[1:3] == [[True, moved], [False, moved]]
    assert [each["status"] for each in found[3:]] == ["BLOCKED", "NOT_ALLOWED", "VALID"]


def character():
    return (
        ("renderer", "Body"),
        ("parent", "Body", "Hero"),
        ("parent", "Points", "Hero"),
        ("move", "Hips", (0, 0.5, 1)),
        ("piece", "Points", "Shadow Proxy Body", CUBE, "Hips"),
        ("character", "Hero"),
    )


def test_shade_and_lamps(play):
    sense = ("sense", "Sensor")
    found = play(
        solid(floor()),
        solid(box((2.5, -2, 0), (4, 2, 1), "Car")),
        solid(slab(-3, 0, -3, 3, 3, "Roof")),
        solid(box((-1.2, -1.2, 0.1), (1.2, 1.2, 2.2), "Capsule")),
        ("controller", "Capsule"),
        ("parent", "Hero", "Capsule"),
        *character(),
        ("light", "Light", "Directional", 0, 0),
        ("face", "Light", direction(-45)),
        *(each for x in (-3.5, -1.01, -50) for each in (("move", "Roof", (x, 0, 0)), sense)),
        ("move", "Light", (-3, 0, 4)),
        *(each for far in (20, 6, 1) for each in (("light", "Light", "Point", far, 0), sense)),
        ("face", "Light", (0, 0, -1)),
        ("light", "Light", "Spot", 20, 70),
        sense,
    )
    # The corners' lines of light cross the roof's height at x = -4, -2 (twice) and 0. Only the two
    # low corners at x = -1 are within 35 degrees of the spot's axis.
    assert [each["lit_share"] for each in found] == near((0.75, 0.25, 1, 1, 1, 0, 0.25))
    assert ["Car" in each["bodies"] for each in found] == [True] * 4 + [False] * 3
    assert ("+Car" in found[0]["events"], found[3]["events"]) == (True, [])
    assert "-Car" in found[4]["events"]
    assert not any("Capsule" in each["bodies"] for each in found)


@pytest.mark.parametrize("how", ["hide", "destroy"])
def test_the_shadow_follows_bones_and_parts(how, play):
    sense = ("sense", "Sensor")
    found = play(
        solid(slab(-2, 2, 2, 4, -1, "North")),
        solid(slab(1.2, 2, -2, 2, -1, "East")),
        solid(slab(-2, 2, -9, -4, -1, "South")),
        *character(),
        ("renderer", "Sword"),
        ("parent", "Sword", "Hero"),
        ("parent", "Tip", "Sword"),
        ("piece", "Tip", "Shadow Proxy", (0, 3, 1)),
        ("light", "Light", "Directional", 0, 0),
        ("face", "Light", (0, 0, -1)),
        sense,
        ("turn", "Hips", 90),  # A corner 1.5 m behind the bone swings to the east.
        sense,
        (how, "Sword"),
        sense,
        (how, "Body"),
        sense,
    )
    assert [set(each["bodies"]) for each in found] == [
        {"North"},
        {"North", "East"},
        {"East"},
        set(),
    ]


def test_a_body_over_the_origin_comes_along_and_a_held_thing_is_no_obstacle(play):
    found = play(
        solid(floor()),
        solid(box((0.3, -1, 0), (0.4, 1, 9), "Body")),
        ("controller", "Body"),
        ("parent", "Origin", "Body"),
        ("arc's", "Origin", "player"),
        solid(box((0.05, -0.1, 4.8), (0.2, 0.1, 5), "Cup")),
        ("rigidbody", "Cup"),
        ("move", "Hand", (0, 0, 4.905)),
        ("face", "Hand", (1, 0, 0)),
        ("teleport", "Origin"),
        ("where", "Body"),
    )
    assert found == [[True, near((10, 0, 0), 2e-3)], near((10, 0, 0), 2e-3)]


def test_the_shadow_finds_a_trigger_and_a_seal_casts_no_shade(play):
    (found,) = play(
        solid(floor()),
        solid(box((2.5, -2, 0), (4, 2, 1), "Car"), 0, "trigger"),
        solid(slab(-9, 9, -9, 9, 3, "Seal")),
        ("undrawn", "Seal"),
        *character(),
        ("light", "Light", "Directional", 0, 0),
        ("face", "Light", direction(-45)),
        ("sense", "Sensor"),
    )
    assert (found["lit_share"], set(found["bodies"])) == (1, {"Car", "Floor"})


def test_the_light_level_is_the_maps(play, tmp_path):
    level = floor(half=8), wall(3, top=3, half=2), box((-3.1, -0.1, 1.9), (-2.9, 0.1, 2.1))
    level[2].visible_shadow = False  # The glass of a lantern.
    add_lamp("POINT", (-3, 0, 2), 90, "Warm", color=(1, 0.4, 0.1))
    add_lamp("SPOT", (1, 1, 4), 300, "Spot", spot_size=1.5, spot_blend=0.5)
    add_lamp("POINT", (0, 0, 2), 90, "Off").hide_render = True
    export(api.add_light_map(ambient=0.01), tmp_path)
    points = np.random.default_rng(0).uniform((-7, -7, 0.5), (7, 7, 1.5), (200, 3))
    theirs = play(
        *map(solid, level),
        ("lamp", "Warm", "Point"),
        ("move", "Warm", (-3, 0, 2)),
        ("lamp", "Spot", "Spot"),
        ("move", "Spot", (1, 1, 4)),
        ("face", "Spot", (0, 0, -1)),
        ("lamp", "Off", "Directional"),
        ("hide", "Off"),
        ("light settings", "Sensor", tmp_path / "guides_light.json"),
        *(("level", "Sensor", point) for point in points),
    )
    assert theirs == pytest.approx(api.measure_light(points, engine="UNITY", ambient=0.01), 2e-3)
