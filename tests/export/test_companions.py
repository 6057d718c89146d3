"""The scripts and settings that Export writes beside a file."""

import json
import zipfile

import bpy
import pytest

from exports import in_centimeters
from scenes import Refusal, api, cube, floor, hand, link, near, select, sun

SCRIPTS = {
    "GODOT": ("shadow_sensor.gd", "teleport_arc.gd"),
    "UNITY": ("ShadowSensor.cs", "TeleportArc.cs"),
}


def test_the_zip_has_the_scripts_under_the_mit_license(archive):
    with zipfile.ZipFile(archive) as files:
        assert "SPDX:MIT" in files.read("blender_manifest.toml").decode()
        for engine, names in SCRIPTS.items():
            for name in names:
                assert b"License-Identifier: MIT" in files.read(f"engines/{engine.lower()}/{name}")


@pytest.mark.parametrize("engine", SCRIPTS)
def test_a_changed_copy_is_kept_and_an_unchanged_one_is_renewed(engine, tmp_path):
    floor()
    arc, path = api.add_teleport_arc(hand(), speed=7), tmp_path / "a.glb"
    api.export_guides(arc, path, engine)
    assert not any((tmp_path / name).exists() for name in SCRIPTS[engine])
    select(arc)
    bpy.ops.shadow_reach.export_guides(filepath=str(path), collider_names=engine, with_scripts=True)
    changed, settings = tmp_path / SCRIPTS[engine][1], tmp_path / "a_teleport.json"
    changed.write_text(mine := changed.read_text().replace("10", "11"))
    # Git on Windows changes the line ends, and some editors add a byte order mark.
    settings.write_text(settings.read_text(), encoding="utf-8-sig", newline="\r\n")
    arc.shadow_reach.arc.speed = 8
    api.refresh(arc)
    with pytest.warns(UserWarning, match=changed.name) as warnings:
        api.export_guides(arc, path, engine, with_scripts=True)
    assert (len(warnings), changed.read_text()) == (1, mine)
    assert json.loads(settings.read_text())["speed"] == 8

    settings.write_text(mine := settings.read_text().replace("8.0", "9.0"))
    changed.unlink()
    with pytest.warns(UserWarning, match=settings.name):
        api.export_guides(arc, path, engine, with_scripts=True)
    assert (settings.read_text(), changed.exists()) == (mine, True)


def test_settings_are_in_meters_and_each_arc_has_its_own(tmp_path):
    in_centimeters(controller := hand())
    arcs = [api.add_teleport_arc(controller, player_height=height) for height in (150, 200)]
    arcs[0].name, arcs[1].name = "../左", "Right"
    api.export_guides(arcs, tmp_path / "a.glb", "UNITY", with_scripts=True)
    found = [json.loads((tmp_path / f"a_{name}.json").read_text()) for name in (".._左", "Right")]
    assert [(each["playerHeight"], each["speed"]) for each in found] == [
        near((1.5, 10)),
        near((2, 10)),
    ]


def test_other_engines_have_no_scripts(tmp_path):
    with pytest.raises(Refusal, match="Godot and Unity"):
        api.export_guides(api.add_teleport_arc(link("Hand")), tmp_path / "a.fbx", with_scripts=True)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("engine", SCRIPTS)
def test_each_job_gets_only_its_own_script(engine, tmp_path):
    floor(half=3), sun()
    guides = api.add_shadow_proxy(cube()), api.add_light_map(), api.add_teleport_arc(hand())
    for number, (guide, script) in enumerate(zip(guides, (0, 0, 1), strict=True)):
        (folder := tmp_path / str(number)).mkdir()
        api.export_guides(guide, folder / "a.glb", engine, with_scripts=True)
        assert [name for name in SCRIPTS[engine] if (folder / name).exists()] == [
            SCRIPTS[engine][script]
        ]


def test_a_unity_project_gets_one_copy_of_a_class(tmp_path):
    arc = api.add_teleport_arc(hand())
    for name in ("Characters", "Levels"):
        (folder := tmp_path / "Assets" / name).mkdir(parents=True)
        api.export_guides(arc, folder / "a.fbx", "UNITY", with_scripts=True)
    (copy,) = tmp_path.rglob("TeleportArc.cs")
    assert (copy.parent.name, (folder / "a_teleport.json").exists()) == ("Characters", True)
    copy.write_text("An earlier version")
    with pytest.warns(UserWarning, match="Characters/TeleportArc.cs"):
        api.export_guides(arc, folder / "a.fbx", "UNITY", with_scripts=True)
    assert list(tmp_path.rglob("TeleportArc.cs")) == [copy]
