"""A small saved level, and ways to run commands on it."""

import hashlib
import json
import os
import subprocess
import sys

import bpy
import pytest

from scenes import ROOT, animate, box, cube, hand, inner, reopen, slab, sun

ODD_NAME = '车 "1"\\\n'


@pytest.fixture
def level(tmp_path):
    slab(-5, 20, -2, 2), sun(), hand(location=(4, 0, 1.5))
    animate(cube(), "location", {1: 0, 11: 10}, 0)
    box((8.5, 0.5, 0), (9.5, 2, 9), ODD_NAME)
    bpy.context.scene.frame_set(1)
    reopen(tmp_path / "level.blend")
    return tmp_path / "level.blend"


@pytest.fixture
def cli(level, tmp_path, capfd):
    def run(*words, file=level):
        """Returns the exit status, the JSON if any, and what was printed."""
        report, before = tmp_path / "out.json", hashlib.sha1(level.read_bytes()).digest()
        report.unlink(missing_ok=True)
        capfd.readouterr()
        argv = [str(word) for word in (file, words[0], "--json", report, *words[1:])]
        status = inner("cli.runner").main(argv, standalone=True)
        printed = capfd.readouterr()
        assert hashlib.sha1(level.read_bytes()).digest() == before
        assert "Traceback" not in printed.err + printed.out
        if status == 2:
            assert (printed.err.count("\n"), printed.out, report.exists()) == (1, "", False)
        values = (
            json.loads(report.read_text(), parse_constant=pytest.fail) if report.exists() else None
        )
        return status, values, printed.out + printed.err

    return run


@pytest.fixture
def program(tmp_path_factory):
    """Starts `shadow-reach` as a process of its own."""
    site = tmp_path_factory.mktemp("site")
    if os.name == "nt":
        pytest.skip("needs links and signals")
    (site / "shadow_reach").symlink_to(ROOT)

    def start(*words, **options):
        code = "from shadow_reach.standalone import program; program()"
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        # Without this it would inherit the OCIO that our own bpy has set, and log that.
        pipes["env"] = os.environ.copy()
        return subprocess.Popen(
            [sys.executable, "-c", code, *map(str, words)], cwd=site, **pipes | options
        )

    yield start
    (site / "shadow_reach").unlink()
