"""The pip package, installed and run outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import bpy
import pytest

from scenes import ROOT, api, cube, curve_end, floor, hand, missing, near, reopen, sun, update

pytestmark = pytest.mark.slow

LIVE_THROUGH_PIP = """
import sys, bpy
from shadow_reach import api
from shadow_reach.api import ShadowReachError

bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
objects = bpy.data.objects
objects["Cube"].location.x = 5
bpy.context.view_layer.update()
assert abs(objects["Cube Shadow"].location.x - 6) < 1e-4
api.add_teleport_arc(objects["Hand"], gravity=9.8)
bpy.ops.wm.save_as_mainfile(filepath=sys.argv[1])

bpy.ops.wm.read_factory_settings()
objects = bpy.data.objects
objects["Light"].data.type = "SUN"
guide = api.add_shadow_bounds(objects["Cube"])
before = guide.location.x
objects["Cube"].location.x = 1
bpy.context.view_layer.update()
assert abs(guide.location.x - before - 1) < 1e-4
"""


def call(*command, cwd, **environment):
    env = {**os.environ, **{name: str(value) for name, value in environment.items()}}
    words = [str(word) for word in command]
    return subprocess.run(words, cwd=cwd, env=env, capture_output=True, text=True, timeout=120)


def succeed(*command, cwd, **environment):
    done = call(*command, cwd=cwd, **environment)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("source", ["checkout", "wheel", "git"])
def test_install(source, tmp_path, archive):
    checkout, site, pip = (
        tmp_path / "shadow-reach",
        tmp_path / "site",
        (sys.executable, "-m", "pip"),
    )
    offline = "--no-deps", "--no-build-isolation", "--no-index"
    shutil.copytree(
        ROOT, checkout, ignore=shutil.ignore_patterns(".*", "build", "dist", "__pycache__")
    )
    requirement = checkout
    if source == "wheel":
        succeed(*pip, "wheel", *offline, checkout, cwd=tmp_path)
        (requirement,) = tmp_path.glob("*.whl")
    elif source == "git":
        if not shutil.which("git"):
            missing("git")
        who = "-c", "user.name=Test", "-c", "user.email=test@example.invalid"
        for words in (["init"], ["add", "."], [*who, "commit", "-m", "Test"]):
            succeed("git", *words, cwd=checkout)
        requirement = f"git+{checkout.as_uri()}"
    succeed(*pip, "install", *offline, "--target", site, requirement, cwd=tmp_path)

    package = site / "shadow_reach"
    shipped = [*package.rglob("*.py"), *package.glob("engines/*/*")]
    installed = {path.relative_to(package).as_posix(): path.read_bytes() for path in shipped}
    assert installed.pop("standalone.py")
    with zipfile.ZipFile(archive) as zipped:
        names = [name for name in zipped.namelist() if name.endswith((".py", ".gd", ".cs"))]
        assert installed == {name: zipped.read(name) for name in names}

    floor(), hand(location=(0, 9, 1.5)), api.add_shadow_bounds(cube(), sun())
    reopen(path := tmp_path / "level.blend")
    clean = {"cwd": tmp_path, "PYTHONPATH": site, "BLENDER_USER_RESOURCES": tmp_path / "profile"}
    succeed(sys.executable, "-c", LIVE_THROUGH_PIP, path, **clean)
    bpy.ops.wm.open_mainfile(filepath=str(path))
    bpy.data.objects["Hand"].location.x = 1
    update()
    assert curve_end(bpy.data.objects["Hand Arc"]).x == near(6.5328)

    (program,) = site.glob("*/shadow-reach" + ".exe" * (os.name == "nt"))
    succeed(program, path, "shadow", "--casters", "Cube", "--json", "out.json", **clean)
    assert json.loads((tmp_path / "out.json").read_text())["size"] == near((4, 2, 0.5))
    refused = call(program, "missing.glb", "check", **clean)
    assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
