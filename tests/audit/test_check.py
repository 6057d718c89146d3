"""`check` has checked something, and commands refuse a level that is not whole."""

import json
import sys

import bpy
import pytest

from commands import ODD_NAME
from scenes import (
    animate,
    api,
    box,
    cube,
    hand,
    inner,
    link,
    reopen,
    select,
    shine,
    slab,
    sun,
    wall,
)


def saved(folder):
    reopen(folder / "checked.blend")
    return folder / "checked.blend"


def test_nothing_to_check(cli):
    status, _, printed = cli("check")
    assert (status, "nothing to check" in printed) == (2, True)


def test_every_scene_is_checked_and_each_row_names_its_map(cli, tmp_path):
    first = bpy.context.scene
    api.add_teleport_arc(bpy.data.objects["Hand"])
    bpy.context.window.scene = bpy.data.scenes.new("Second")
    slab(-2, 3, -2, 2), api.mark(slab(4, 8, -2, 2, name="Outside"), "MUST_NOT_REACH")
    api.add_reach_map(link("Start"), tile_size=1).name = "Team A"
    bpy.context.window.scene = first
    status, values, printed = cli("check", file=saved(tmp_path))
    (row,) = values["marks"]
    assert (status, row["object"], row["guide"], row["scene"]) == (1, "Outside", "Team A", "Second")
    assert "FAILED: Outside (must not reach): 1 hop [Team A in Second]" in printed


def test_each_region_answers_for_its_own_marks(cli, tmp_path):
    for y in (20, 60):
        slab(-3, 3, y - 3, y + 3)
        (region := link("Region", location=(0, y, 0))).scale = (4, 4, 4)
        api.mark(link(f"Flag {y}", location=(2, y, 0)), "MUST_REACH")
        api.add_reach_map(link(f"Start {y}", location=(0, y, 0)), tile_size=1, region=region)
    status, values, _ = cli("check", file=saved(tmp_path))
    rows = [(row["object"], row["guide"]) for row in values["marks"]]
    assert (status, rows) == (0, [("Flag 20", "Start 20 Reach"), ("Flag 60", "Start 60 Reach")])
    api.mark(link("Elsewhere", location=(0, 40, 0)), "MUST_NOT_REACH")
    status, _, printed = cli("check", file=saved(tmp_path))
    assert (status, "Elsewhere (must not reach): not judged, outside" in printed) == (1, True)


def test_check_tests_the_keys_that_would_be_shipped(cli, tmp_path):
    api.bake(api.add_shadow_bounds(bpy.data.objects["Cube"]), 1, 11)
    assert cli("check", file=saved(tmp_path))[0] == 0
    animate(bpy.data.objects["Cube"], "location", {11: 12}, 0)
    status, _, printed = cli("check", file=saved(tmp_path))
    assert (status, "outdated on frames 2 to 11" in printed) == (1, True)


def test_a_guide_that_a_constraint_moves_fails(cli, tmp_path):
    guide = api.add_shadow_bounds(bpy.data.objects["Cube"])
    guide.constraints.new("COPY_LOCATION").target = bpy.data.objects["Hand"]
    status, _, printed = cli("check", file=saved(tmp_path))
    assert (status, "constraint" in printed) == (1, True)


COMMANDS = pytest.mark.parametrize("words", ["check", "arc --controller Hand"])


@COMMANDS
@pytest.mark.parametrize("lost", ["library", "object"])
def test_a_missing_library_is_named(lost, words, cli, tmp_path):
    bpy.data.libraries.write(str(library := tmp_path / "墙.blend"), {original := wall(6)})
    original.name = "Renamed"
    with bpy.data.libraries.load(str(library), link=True) as (_, target):
        target.objects = ["Wall"]
    bpy.context.scene.collection.objects.link(target.objects[0])
    api.add_teleport_arc(bpy.data.objects["Hand"])
    path = saved(tmp_path)
    assert cli(*words.split(), file=path)[0] == 0
    assert "library" in cli(*words.split(), "--save", library, file=path)[2]
    library.unlink()
    if lost == "object":
        bpy.data.libraries.write(str(library), {cube()})
    status, _, printed = cli(*words.split(), file=path)
    assert (status, "墙.blend" in printed, "missing" in printed) == (2, True, True)


@pytest.mark.slow
def test_drivers_that_need_scripts(program, tmp_path):
    slab(-5, 20, -2, 2), sun(), box((8, 0, 0), (9, 1, 1), "Car"), hand()
    caster = cube()
    caster.driver_add("location", 0).driver.expression = "frame"
    bpy.data.texts.new("rig_ui.py").use_module = True  # As Rigify leaves. It moves nothing.
    words = "contacts", "--casters", "Cube", "--obstacles", "Car", "--frame-end", 20
    words += "--land-on", "PLANE"
    assert "Car: frames 5 to 10" in program(saved(tmp_path), *words).communicate()[0]
    driver = bpy.data.objects["Cube"].animation_data.drivers[0].driver
    driver.expression = "float(__import__('os').sep != '') * frame"
    bpy.ops.wm.save_as_mainfile(filepath=str(path := tmp_path / "driven.blend"))
    refused = program(path, *words)
    assert ('drivers of "Cube"' in refused.communicate()[1], refused.returncode) == (True, 2)
    trusted = program(path, *words, "--run-scripts", "--json", tmp_path / "out.json")
    trusted.communicate()
    assert json.loads((tmp_path / "out.json").read_text())["contacts"][0]["first_frame"] == 5


@COMMANDS
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "no file"),
        (b"BLENDER-v999", "did not load"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
    ],
)
def test_a_file_that_blender_did_not_load(content, cause, words, tmp_path, monkeypatch, capfd):
    """The Blender program then runs the command on its startup scene."""
    api.add_shadow_bounds(cube(), shine(sun())), hand()
    path = tmp_path / "level.blend"
    if content:
        path.write_bytes(content)
    monkeypatch.setattr(
        sys, "argv", ["blender", "-b", str(path), "-c", "shadow_reach", *words.split()]
    )
    assert inner("cli.runner").main(words.split()) == 2
    assert cause in capfd.readouterr().err


@pytest.mark.parametrize("kept", ["contacts", "sweep"])
def test_check_tests_contacts_and_sweeps(kept, cli, tmp_path):
    bpy.context.scene.frame_end = 11
    guide = api.add_shadow_bounds(bpy.data.objects["Cube"])
    if kept == "sweep":
        api.add_swept_bounds(guide)
    else:
        select(bpy.data.objects[ODD_NAME], guide)
        bpy.ops.shadow_reach.find_contacts()
    assert cli("check", file=saved(tmp_path))[0] == 0
    animate(bpy.data.objects["Cube"], "location", {11: 7}, 0)
    status, _, printed = cli("check", file=saved(tmp_path))
    assert (status, "outdated" in printed) == (1, True)


def test_a_map_that_nothing_could_fail_is_refused(cli, tmp_path):
    bpy.data.objects["Cube"].animation_data_clear()  # Or it would be a doubt.
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "still.blend"))
    api.add_reach_map(bpy.data.objects["Hand"], tile_size=2)
    for words, file in ((["--start", "Hand"], tmp_path / "still.blend"), ([], saved(tmp_path))):
        status, _, printed = cli("check", *words, file=file)
        assert (status, "--play-area" in printed) == (2, True)
        assert cli("check", *words, "--fail-on", "leak", file=file)[0] == 2
        assert cli("check", *words, "--fail-on", "trap", file=file)[0] == 0
