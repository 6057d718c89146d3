"""Nothing of the user's is broken, overwritten or left behind."""

import codecs
import json
import os
import signal
import threading
import time

import bpy
import pytest
from scenes import (
    Refusal,
    animate,
    api,
    cube,
    curve_end,
    floor,
    grid,
    hand,
    inner,
    link,
    mesh,
    near,
    quad,
    reopen,
    slab,
    sun,
    work,
)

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


@pytest.mark.parametrize("locked", [False, True])
def test_a_render_thread_writes_only_while_the_interface_is_locked(locked):
    scene = bpy.context.scene
    scene.render.use_lock_interface = locked
    animate(caster := cube(), "location", {1: 0, 5: 4}, 0)
    scene.frame_set(1)
    guide = api.add_shadow_bounds(caster, sun())
    thread = threading.Thread(target=scene.frame_set, args=(5,))
    thread.start(), thread.join()
    assert guide.location.x == near(5 if locked else 1)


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


SQUARE = b"v -2 0 -2\nv -2 0 2\nv 2 0 2\nv 2 0 -2\nf 1 2 3 4\n"


@pytest.mark.parametrize(
    ("content", "outcome"),
    [
        (SQUARE + b"s off", "In reach: 16"),
        (SQUARE + b"s o", "truncated"),
        (codecs.BOM_UTF8 + b"# Made by hand\n" + SQUARE, "In reach: 16"),
        (codecs.BOM_UTF8 + SQUARE, "byte order mark"),
        (SQUARE.decode().encode("utf-16"), "byte order mark"),
        (SQUARE.replace(b"\n", b"\r\n").rstrip(), "In reach: 16"),
    ],
)
def test_obj_files(content, outcome, cli, tmp_path):
    (path := tmp_path / "level.obj").write_bytes(content)
    assert outcome in cli("reach", "--start-at", 0.2, 0.2, 0, file=path)[2]


def test_too_many_triangles_are_refused_before_any_is_read(monkeypatch):
    monkeypatch.setattr(inner("guides.reach.compute"), "MAX_TRIANGLES", 1000)
    grid(30, 9)
    work.clear()
    with pytest.raises(Refusal, match="1,682 triangles"):
        api.map_reach(hand())
    assert (work["meshes read"], work["trees built"]) == (0, 0)


def test_a_long_thin_floor_costs_only_its_area(monkeypatch):
    tiles, tried = inner("core.reach.tiles"), []
    on_faces = tiles._on_faces
    monkeypatch.setattr(tiles, "_on_faces", lambda *a: tried.append(len(a[2])) or on_faces(*a))
    (
        slab(-2, 2, -2, 2),
        mesh("Sliver", [(9, 9, 0), (2009, 2009, 0), (2009, 2009.001, 0)], [(0, 1, 2)]),
    )
    quad([(20, 0, 50), (720, 700, 50), (720, 704, 50), (20, 4, 50)], "Road")
    reach = api.map_reach(link("Start"), max_hops=1)
    assert reach.unreachable_area > 700 * 4
    assert sum(tried) < 2 * 9 * (700 * 4 + 16) * 4
