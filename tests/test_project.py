"""The shape of the project: its layers, its zip, its versions and its set-up script."""

import ast
import importlib.util
import sys
import tomllib
import zipfile

import pytest
from scenes import ROOT

from tools import run

LAYERS = {"core": 0, "scene": 1, "files": 2, "guides": 3, "api": 4, "ui": 5, "cli": 5}


def imports(path):
    package = ".".join(path.relative_to(ROOT).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{base}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    paths = [*ROOT.glob(f"addon/{layer}.py"), *ROOT.glob(f"addon/{layer}/**/*.py")]
    names = [name.split(".") for path in paths for name in imports(path)]
    ours = {name[1] for name in names if name[0] == "addon"}
    assert ours and all(LAYERS[other] < LAYERS[layer] for other in ours - {layer})
    shipped = {"numpy", "mathutils"}
    if layer != "core":
        shipped |= {"bpy", "bmesh", "blf", "gpu", "gpu_extras", "bl_operators", "addon_utils"}
    assert {name[0] for name in names} - sys.stdlib_module_names - {"addon"} <= shipped


def test_the_zip_holds_only_what_runs(archive):
    source = {path.relative_to(ROOT).as_posix() for path in ROOT.glob("addon/**/*.py")}
    with zipfile.ZipFile(archive) as zipped:
        files = {name for name in zipped.namelist() if not name.endswith("/")}
    assert files == source | {"__init__.py", "blender_manifest.toml", "LICENSE"}


def test_the_zip_and_the_pip_package_have_one_version():
    manifest, project = (
        tomllib.loads((ROOT / name).read_text(encoding="utf-8"))
        for name in ("blender_manifest.toml", "pyproject.toml")
    )
    assert manifest["version"] == project["project"]["version"]


def test_a_python_with_no_wheel_gets_a_clear_message(monkeypatch):
    monkeypatch.setattr(run, "BLENDERS", {"4.5": ("3.99", [])})
    with pytest.raises(SystemExit, match=r"wheels exist for Python 3\.99.*Install one"):
        run.blender_python("")
