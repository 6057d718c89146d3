import math
import sys

import bpy
import pytest

from commands import ODD_NAME
from scenes import (
    api,
    fcurves,
    inner,
    link,
    near,
    reopen,
    shine,
    wall,
)


def test_shadow(cli):
    status, values, printed = cli("shadow", "--casters", "Cube", "--margin", 1, "--frame", 6)
    assert (status, values["schema_version"], values["command"]) == (0, 1, "shadow")
    assert (*values["center"], *values["size"]) == near((6, 0, 0, 6, 4, 0.5))
    assert "Size: 6, 4, 0.5" in printed


def test_arc(cli):
    status, values, _ = cli("arc", "--controller", "Hand", "--gravity", 9.8, "--max-slope", "20deg")
    assert (status, values["status"], values["hit_object"]) == (0, "VALID", "Floor")
    assert values["end"] == near((9.5328, 0, 0))
    status, values, _ = cli("arc", "--controller", "Hand", "--max-time", 0.1)
    assert (status, values["status"], values["normal"]) == (0, "NO_HIT", None)


def test_a_sun_and_a_hand_for_a_file_that_has_none(cli, tmp_path):
    bpy.ops.wm.obj_export(filepath=str(path := tmp_path / "bare.obj"))
    _, values, _ = cli(
        "shadow", "--casters", "Cube", "--sun-aim", -1, 0, -2, "--land-on", "SCENE", file=path
    )
    assert (*values["center"], *values["size"], values["shadow_area"]) == near(
        (-0.5, 0, 0, 3, 2, 0.5, 6), 1e-3
    )
    assert values["receivers"][0]["object"] == "Floor"
    _, values, _ = cli(
        "arc", "--hand-at", 17, -1, 1.5, "--hand-aim", -3, 0, 0, "--gravity", 9.8, file=path
    )
    assert values["end"] == near((17 - 5.5328, -1, 0))


def test_contacts_with_an_odd_name(cli):
    status, values, _ = cli(
        "contacts", "--casters", "Cube", "--obstacles", ODD_NAME, "--frame-end", 11
    )
    assert (status, values["contacts"]) == (
        0,
        [{"obstacle": ODD_NAME, "first_frame": 7, "last_frame": 11}],
    )


def test_bake_a_saved_guide(cli, tmp_path):
    added, baked = tmp_path / "added.blend", tmp_path / "baked.blend"
    assert cli("bake")[0] == 2
    cli("shadow", "--casters", "Cube", "--save", added)
    assert "does not apply" in cli("bake", "--margin", 1, file=added)[2]
    status, values, _ = cli("bake", "--frame-end", 5, "--save", baked, file=added)
    assert (status, values["guides"]) == (
        0,
        [{"guide": "Cube Shadow", "frames_without_shadow": []}],
    )
    bpy.ops.wm.open_mainfile(filepath=str(baked))
    assert {len(curve.keyframe_points) for curve in fcurves(bpy.data.objects["Cube Shadow"])} == {5}


def test_reach_then_check(cli, tmp_path):
    mapped = tmp_path / "mapped.blend"
    api.mark(link("Goal", location=(18, 0, 0)), "MUST_REACH")
    reopen(marked := tmp_path / "marked.blend")
    assert "no reach map" in cli("check", file=marked)[2]
    status, values, _ = cli("reach", "--start", "Hand", "--save", mapped, file=marked)
    assert (status, values["most_hops"], values["unreachable_area"]) == (0, 2, 1.5)
    status, values, _ = cli("check", file=mapped)
    assert (status, values["passed"], values["marks"][0]["hops"]) == (0, True, 2)
    wall(15, 20)
    reopen(mapped)
    status, values, printed = cli("check", file=mapped)
    assert (status, values["passed"], "FAILED: Goal" in printed) == (1, False, True)


def test_check_fails_on_a_guide_with_no_answer(cli, tmp_path):
    api.add_shadow_bounds(bpy.data.objects["Cube"], land_on="PLANE")
    shine(bpy.data.objects["Sun"], -5)
    reopen(night := tmp_path / "night.blend")
    status, values, _ = cli("check", file=night)
    assert (status, "horizon" in values["guides"][0]["problem"]) == (1, True)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("shadow --casters Cbue", 'Did you mean "Cube"'),
        ("shadow --casters Cube --sun Hand", "not a Sun"),
        ("shadow --casters Cube --margin nan", "margin"),
        ("shadow --casters Cube --ground-height 5", "under the ground"),
        ("shadow --casters Cube --margn 1", 'Did you mean "--margin"'),
        ("shadow", "required"),
        ("shadow --casters Cube --sun-aim 0 0 0", "no direction"),
        ("arc --hand-at 0 0 1", "go together"),
        ("arc --controller Hand --hand-aim 0 0 1", "go together"),
        ("arc --hand-at 0 nan 1 --hand-aim 1 0 0", "not a point"),
        ("shadwo", 'Did you mean "shadow"'),
        ("arc --controller Hand --speed fast", "--speed"),
        ("arc --controller Hand --ignore Nothing", "no collection"),
        ("bake --controller Hand --frame-start 5 --frame-end 1", "no frames"),
        ("reach --start-at 90 0 0", "no floor"),
        ("check --save {level}", "overwrite the input"),
        ("check --json {level}", "overwrite the input"),
        ("check --save {folder}/missing/a.blend", "Cannot write"),
        ("check --json {folder}/missing/a.json --save {folder}/a.blend", "Cannot write"),
    ],
)
def test_bad_input(words, cause, cli, level, tmp_path):
    status, _, printed = cli(*words.format(level=level, folder=tmp_path).split())
    assert (status, cause in printed) == (2, True), printed
    assert [path.name for path in tmp_path.iterdir()] == ["level.blend"]


EXPORTERS = {
    ".glb": lambda path: bpy.ops.export_scene.gltf(filepath=path),
    ".gltf": lambda path: bpy.ops.export_scene.gltf(filepath=path, export_format="GLTF_SEPARATE"),
    ".fbx": lambda path: bpy.ops.export_scene.fbx(filepath=path),
    ".obj": lambda path: bpy.ops.wm.obj_export(filepath=path),
    ".blend": lambda path: bpy.ops.wm.save_as_mainfile(filepath=path, compress=False),
}


@pytest.mark.parametrize("ending", EXPORTERS)
def test_files_whole_truncated_empty_and_missing(ending, cli, tmp_path):
    EXPORTERS[ending](str(path := tmp_path / f"关卡{ending}"))
    words = "reach", "--start-at", 4, 0, 0
    assert cli(*words, file=path)[1]["unreachable_area"] == 1.5
    whole = path.read_bytes()
    # Nothing in an .obj file shows where it should have ended.
    cuts = [] if ending == ".obj" else [len(whole) // 2, len(whole) * 9 // 10]
    for size, cause in [*((cut, "truncated") for cut in cuts), (0, "empty")]:
        path.write_bytes(whole[:size])
        status, _, printed = cli(*words, file=path)
        assert (status, cause in printed) == (2, True), printed
    path.unlink()
    assert "no file" in cli(*words, file=path)[2]


def test_unknown_kind_of_file(cli):
    assert "unknown kind" in cli("check", file=__file__)[2]


def test_help_gives_each_setting_with_unit_and_default(capfd):
    assert inner("cli.runner").main(["reach", "--help"]) == 0
    printed = " ".join(capfd.readouterr().out.split())
    for name in inner("core.settings").declared(inner("guides.reach.settings").ReachSettings):
        assert f"--{name.replace('_', '-')}" in printed
    for default in ("10 m/s", "9.81 m/s²", "0.5 m", f"{math.radians(30):.4g} rad, or 30deg"):
        assert f"(default: {default})" in printed


def test_progress_is_for_terminals(cli, monkeypatch):
    assert "%" not in cli("reach", "--start", "Hand")[2]
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "%" in cli("reach", "--start", "Hand")[2]


def test_objects_stand_in_for_a_collection(cli, tmp_path):
    arc, saved = ("arc", "--controller", "Hand"), tmp_path / "saved.blend"
    assert cli(*arc, "--ignore", "Floor", "Cube")[1]["status"] == "NO_HIT"
    assert cli(*arc, "--allowed", "Floor")[1]["status"] == "VALID"
    assert cli(*arc, "--allowed", "Cube", "--save", saved)[1]["status"] == "NOT_ALLOWED"
    assert cli("check", file=saved)[1]["guides"][0]["status"] == "NOT_ALLOWED"
    assert cli(*arc, "--allowed", "Allowed", file=saved)[1]["status"] == "NOT_ALLOWED"
    assert 'Did you mean "Floor"' in cli(*arc, "--allowed", "Cube", "Flor")[2]


def test_help_needs_no_file(capfd):
    assert inner("cli.runner").main(["arc", "--help"], standalone=True) == 0
    assert "--max-slope" in capfd.readouterr().out
