"""Builds the zip and installs it in a scratch profile. All tests run against that."""

import importlib
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tools import extension

SCRATCH = Path(tempfile.mkdtemp(prefix="shadow_reach_tests"))
extension.use_profile(SCRATCH / "profile")
ARCHIVE = extension.build(SCRATCH)
extension.install(ARCHIVE)

fixtures = importlib.import_module("commands")  # It needs the extension to be installed.
cli, level, program = fixtures.cli, fixtures.level, fixtures.program

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

_status = []


@pytest.fixture(autouse=True)
def empty_scene(capfd):
    import bpy

    bpy.ops.wm.read_homefile(use_empty=True)
    yield
    # Blender prints an exception in a handler or a callback, and carries on.
    printed = capfd.readouterr()
    assert "Traceback" not in printed.err + printed.out, printed.err + printed.out


@pytest.fixture
def archive():
    return ARCHIVE


def pytest_sessionfinish(exitstatus):
    _status.append(int(exitstatus))


@pytest.hookimpl(trylast=True)
def pytest_unconfigure():
    shutil.rmtree(SCRATCH, ignore_errors=True)
    extension.leave(_status[0] if _status else 4)
