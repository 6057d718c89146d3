"""Nothing of the user's is broken, overwritten or left behind."""

import json
import os
import signal
import time

import bpy
import numpy as np
import pytest

from exports import farthest, reimport, world_points
from samples import figure, stage
from scenes import (
    Refusal,
    animate,
    api,
    box,
    collection,
    cube,
    curve_end,
    floor,
    grid,
    guide_span,
    hand,
    inner,
    link,
    mesh,
    near,
    override,
    quad,
    reopen,
    slab,
    sun,
    update,
    work,
    world_triangles,
)

pytestmark = pytest.mark.slow

POSIX = pytest.mark.skipif(os.name == "nt", reason="needs links, pipes and signals")


@pytest.mark.parametrize("exporter", ["fbx", "gltf", "obj"])
def test_blenders_own_exporters_work_beside_live_guides(exporter, tmp_path):
    floor()
    animate(caster := cube(), "location", {1: 0, 5: 8}, 0)
    animate(controller := hand(10, 90, (0, -9, 1.5)), "location", {1: -9, 5: -1}, 1)
    bpy.context.scene.frame_end = 5
    bpy.context.scene.frame_set(1)
    guide = api.add_teleport_arc(controller)
    api.add_shadow_bounds(caster, sun(), shape="HULL")
    before, path = (curve_end(guide)[:], len(bpy.data.materials)), str(tmp_path / "out")
    if exporter == "obj":
        outcome = bpy.ops.wm.obj_export(
            filepath=path + ".obj", export_animation=True, start_frame=1, end_frame=5
        )
    else:
        outcome = getattr(bpy.ops.export_scene, exporter)(filepath=f"{path}.{exporter}")
    bpy.context.scene.frame_set(1)
    assert (outcome, curve_end(guide)[:], len(bpy.data.materials)) == (
        {"FINISHED"},
        near(before[0]),
        before[1],
    )


def test_the_overlay_copes_with_an_edited_hull():
    guide = api.add_shadow_bounds(cube(), sun(), shape="HULL", live=False)
    guide.data.clear_geometry()
    guide.data.from_pydata([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [], [(0, 1, 2)])
    (lines,) = inner("guides.shadow.kind").SHADOW.lines(guide, bpy.context.scene.shadow_reach)
    assert lines.pairs.shape == (3, 2, 3)


ARC = "arc", "--controller", "Hand"


@pytest.mark.parametrize("name", ["other.blend", "other.BLEND1", "other.glb", "other.obj"])
def test_a_report_never_replaces_a_level(name, cli, tmp_path):
    (other := tmp_path / name).write_bytes(b"a level")
    assert (cli(*ARC, "--json", other)[0], other.read_bytes()) == (2, b"a level")


@POSIX
def test_links_are_written_through(cli, level, tmp_path):
    for flag, ending in (("--json", ".json"), ("--save", ".blend")):
        (way := tmp_path / f"link{ending}").symlink_to(real := tmp_path / f"real{ending}")
        assert (cli(*ARC, flag, way)[0], way.is_symlink(), real.stat().st_size > 0) == (
            0,
            True,
            True,
        )
    (tmp_path / "trap.json").symlink_to(tmp_path / "real.blend")
    os.link(level, tmp_path / "twin.blend")
    assert (
        cli(*ARC, "--json", tmp_path / "trap.json")[0]
        == cli(*ARC, "--save", tmp_path / "twin.blend")[0]
        == 2
    )


@POSIX
def test_pipes_and_standard_output_are_written_through(program, level, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    running = program(level, *ARC, "--json", pipe)
    assert json.loads(pipe.read_text())["command"] == "arc"
    running.communicate()
    assert (running.returncode, pipe.is_fifo()) == (0, True)
    printed, _ = program(level, *ARC, "--json", "/dev/stdout").communicate()
    assert json.loads(printed)["command"] == "arc"


@POSIX
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_stops_a_command_cleanly(number, program, tmp_path):
    import pty

    floor(half=240), hand()
    reopen(path := tmp_path / "large.blend")
    screen, terminal = pty.openpty()
    outputs = "--json", tmp_path / "out.json", "--save", tmp_path / "out.blend"
    running = program(path, "reach", "--start", "Hand", *outputs, stderr=terminal)
    printed = b""
    while b"%" not in printed:
        printed += os.read(screen, 1000)
    running.send_signal(number)
    running.communicate(timeout=20)
    os.write(terminal, b".")
    time.sleep(0.1)
    assert (running.returncode, b"Traceback" in os.read(screen, 10_000)) == (-number, False)
    assert list(tmp_path.iterdir()) == [path]


def test_a_failed_save_gives_the_true_cause_and_leaves_nothing(program, level, tmp_path):
    full = tmp_path / "full"
    full.mkdir()
    if os.system(f"mount -t tmpfs -o size=16k none {full} 2>/dev/null"):
        pytest.skip("cannot mount a small disk")
    try:
        running = program(
            level, *ARC, "--save", full / "out.blend", "--json", tmp_path / "out.json"
        )
        assert "No space left" in running.communicate()[1]
        assert (running.returncode, list(full.iterdir()), (tmp_path / "out.json").exists()) == (
            2,
            [],
            False,
        )
    finally:
        os.system(f"umount {full}")


def test_too_many_triangles_are_refused_before_any_is_read(monkeypatch):
    monkeypatch.setattr(inner("guides.reach.compute"), "MAX_TRIANGLES", 1000)
    grid(30, 9)
    work.clear()
    with pytest.raises(Refusal, match="1,682 triangles"):
        api.map_reach(hand())
    assert (work["meshes read"], work["trees built"]) == (0, 0)


def test_a_long_thin_floor_costs_only_its_area(monkeypatch):
    tiles, tried = inner("core.floor.making.tiling")._Tiler, []
    on_faces = tiles._lifted
    monkeypatch.setattr(tiles, "_lifted", lambda *a: tried.append(len(a[3])) or on_faces(*a))
    (
        slab(-2, 2, -2, 2),
        mesh("Sliver", [(9, 9, 0), (2009, 2009, 0), (2009, 2009.001, 0)], [(0, 1, 2)]),
    )
    quad([(20, 0, 50), (720, 700, 50), (720, 704, 50), (20, 4, 50)], "Road")
    reach = api.map_reach(link("Start"), max_hops=1)
    assert reach.unreachable_area > 700 * 4
    assert sum(tried) < 2 * 9 * (700 * 4 + 16) * 4


def unkeyed():
    """A keyed character that is moved, posed and morphed, with none of that keyed."""
    floor(), sun(), box((9, 9, 0), (10, 10, 1), "Car")
    rig, skin = figure.walker(4), bpy.data.objects["Skin"]
    skin.shape_key_add()
    animate(shape := skin.shape_key_add(name="Tall"), "value", {1: 0, 4: 0.1})
    for point in shape.data:
        point.co.z *= 2
    rig["mood"] = 0.0
    rig.keyframe_insert('["mood"]', frame=1)
    bpy.context.scene.frame_end = 4
    bpy.context.scene.frame_set(2)
    guide = api.add_shadow_bounds(rig)
    rig.location.x, rig.pose.bones["Arm.L"].rotation_euler.y = 5, 1.5
    shape.value, rig["mood"] = 0.5, 0.75
    update()
    return rig, guide


JOBS = {
    "bake": lambda rig, guide, _: api.bake(guide),
    "contacts": lambda rig, guide, _: api.find_contacts(guide, bpy.data.objects["Car"]),
    "sweep": lambda rig, guide, _: api.add_swept_bounds(guide),
    "proxy": lambda rig, guide, _: api.add_shadow_proxy(rig),
    "still": lambda rig, guide, path: api.export_guides(guide, path, with_casters=True),
    "clips": lambda rig, guide, path: api.export_guides(
        guide, path, with_casters=True, per_action=True
    ),
    "baked": lambda rig, guide, path: (
        api.bake(guide),
        api.export_guides(guide, path, with_casters=True),
    ),
}


@pytest.mark.parametrize("job", JOBS)
def test_unkeyed_moves_and_poses_stay(job, tmp_path):
    rig, guide = unkeyed()
    skin = [bpy.data.objects["Skin"]]
    before, box_before = world_triangles(skin), guide_span(guide)
    assert (before[..., 0].min() > 4, before[..., 2].max()) == (True, near(1.78 * 1.5))
    JOBS[job](rig, guide, tmp_path / "a.glb")
    assert (np.abs(world_triangles(skin) - before).max(), rig["mood"]) == (near(0), 0.75)
    if not guide.shadow_reach.baked:
        assert guide_span(guide) == near(box_before)


@pytest.mark.parametrize("ending", [".glb", ".fbx"])
def test_a_still_export_has_the_character_as_it_stands(ending, tmp_path):
    _, guide = unkeyed()
    expected = world_points(bpy.data.objects["Skin"])
    api.export_guides(guide, path := tmp_path / f"a{ending}", with_casters=True)
    assert farthest(world_points(reimport(path)["Skin"]), expected) < 1e-3


def textured(name):
    caster = cube()
    caster.data.uv_layers.new()
    caster.data.materials.append(material := stage.material((1, 1, 1)))
    nodes = material.node_tree.nodes
    (texture := nodes.new("ShaderNodeTexImage")).image = bpy.data.images.new(name, 2, 2)
    texture.image.pixels[0] = 0.5  # Only an image that was painted has anything to pack.
    texture.image.pack()
    material.node_tree.links.new(texture.outputs[0], nodes["Principled BSDF"].inputs[0])
    return api.add_shadow_bounds(caster, sun())


@pytest.mark.parametrize("ending", [".gltf", ".glb", ".fbx"])
@pytest.mark.parametrize("image", ["colormap", "../../up"])
def test_an_export_replaces_only_its_own_files(image, ending, tmp_path):
    (folder := tmp_path / "game" / "art").mkdir(parents=True)
    theirs = [
        folder / "colormap.png",
        folder / "a.bin",
        tmp_path / "up.png",
        folder.parent / "up.png",
    ]
    for path in theirs:
        path.write_text("theirs")
    guide = textured(image)
    for _ in range(2):
        api.export_guides(guide, folder / f"a{ending}", with_casters=True)
    ours = {folder / f"a{ending}", *[folder / "a_1.bin"] * (ending == ".gltf")}
    assert {path for path in tmp_path.rglob("*") if path.is_file()} == {*theirs, *ours}
    assert {path.read_text() for path in theirs} == {"theirs"}
    reimport(folder / f"a{ending}")
    assert [each.size[:] for each in bpy.data.images] == [(2, 2)]


def test_an_actions_name_makes_a_safe_file_name(tmp_path):
    animate(caster := cube(), "location", {1: 0, 3: 2}, 2)
    caster.animation_data.action.name = "../Run\nfast"
    api.export_guides(api.add_shadow_bounds(caster, sun()), tmp_path / "a.fbx", per_action=True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.fbx", "a@.._Run_fast.fbx"]


@pytest.mark.parametrize("breaker", ["\n", "\r", "\u2028", "\x1b[2K"])
def test_a_name_cannot_forge_a_line_of_output(breaker, cli):
    bpy.data.objects["Floor"].name = name = f"x{breaker}Check passed."
    reopen(path := bpy.data.filepath.replace("level.blend", "forged.blend"))
    status, _, printed = cli("check", "--start", "Hand", "--must-not-reach", name, file=path)
    verdicts = [line for line in printed.splitlines() if line.startswith("Check")]
    assert (status, verdicts, "\x1b" in printed) == (
        1,
        ["Check FAILED. Guides: 1. Marks: 1."],
        False,
    )


@pytest.mark.parametrize("ending", [".glb", ".fbx"])
def test_an_override_is_exported_under_its_own_name_and_nothing_is_renamed(ending, tmp_path):
    bpy.data.libraries.write(
        str(library := tmp_path / "hero.blend"), {collection("Kit", cube("英雄"))}
    )
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(library), link=True) as (_, target):
        target.collections = ["Kit"]
    bpy.context.scene.collection.children.link(target.collections[0])
    override(target.collections[0])
    hero = bpy.context.scene.objects["英雄"]
    api.bake(guide := api.add_shadow_bounds(hero, sun()), 1, 2)
    names = set()
    bpy.app.handlers.frame_change_post.append(lambda *_: names.update((hero.name, guide.name)))
    api.export_guides(guide, path := tmp_path / f"a{ending}", with_casters=True)
    assert names == set(reimport(path).keys()) == {"英雄", "英雄 Shadow"}


@POSIX
def test_a_file_is_staged_with_the_folders_usual_permissions(tmp_path):
    """On Windows a file keeps those of the folder that it was made in."""
    (usual := tmp_path / "usual").mkdir()
    with inner("files.atomic").staged(tmp_path / "a.html") as target:
        assert target.parent.stat().st_mode == usual.stat().st_mode
