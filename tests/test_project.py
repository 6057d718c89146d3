"""The shape of the project: its layers, its zip, its versions and its set-up script."""

import ast
import importlib.util
import string
import sys
import tomllib
import zipfile

import pytest
from scenes import ROOT

from tools import run

LAYERS = {"core": 0, "scene": 1, "files": 2, "guides": 3, "ui": 4, "cli": 4}
SOURCE = [ROOT / "__init__.py", ROOT / "api.py", *ROOT.glob("addon/**/*.py")]


def nodes(path):
    return ast.walk(ast.parse(path.read_text(encoding="utf-8")))


def imports(path):
    package = ".".join(path.relative_to(ROOT).parts[:-1])
    for node in nodes(path):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{base}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    paths = ROOT.glob(f"addon/{layer}/**/*.py")
    names = [name.split(".") for path in paths for name in imports(path)]
    ours = {name[1] for name in names if name[0] == "addon"}
    assert ours and all(LAYERS[other] < LAYERS[layer] for other in ours - {layer})
    shipped = {"numpy", "mathutils"}
    if layer != "core":
        shipped |= {"bpy", "bmesh", "blf", "gpu", "gpu_extras", "bl_operators", "bpy_extras"}
    assert {name[0] for name in names} - sys.stdlib_module_names - {"addon"} <= shipped


def test_tools_do_not_import_the_benchmarks():
    names = [name for path in ROOT.glob("tools/*.py") for name in imports(path)]
    assert names and not [name for name in names if name.startswith("benchmarks")]


def test_only_a_kinds_own_folder_and_the_file_format_spell_its_name():
    folders = {"SHADOW": "shadow", "ARC": "arc", "REACH": "reach", "ROUTE": "reach"}
    found = {
        (node.value, path.relative_to(ROOT).as_posix())
        for path in SOURCE
        for node in nodes(path)
        if isinstance(node, ast.Constant) and node.value in folders
    }
    allowed = {(name, f"addon/guides/{folder}/storage.py") for name, folder in folders.items()}
    assert found == allowed | {(name, "addon/guides/formats/storage.py") for name in folders}


def test_messages_are_fixed_templates_with_all_their_values():
    makers, count = {"Message", "ShadowReachError", "NoShadowError"}, 0
    for path in set(SOURCE) - {ROOT / "addon/core/messages.py", ROOT / "addon/core/errors.py"}:
        for node in nodes(path):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") in makers:
                where, (template,) = f"{path.name}:{node.lineno}", node.args
                assert not isinstance(template, ast.JoinedStr | ast.BinOp), where
                if isinstance(template, ast.Constant):
                    fields = {part[1] for part in string.Formatter().parse(template.value)}
                    assert fields - {None} == {word.arg for word in node.keywords}, where
                    count += 1
    assert count > 100


def test_the_zip_holds_only_what_runs(archive):
    source = {path.relative_to(ROOT).as_posix() for path in SOURCE}
    with zipfile.ZipFile(archive) as zipped:
        files = {name for name in zipped.namelist() if not name.endswith("/")}
        code = b"".join(zipped.read(name) for name in source)
    assert files == source | {"blender_manifest.toml", "LICENSE"}
    # The Extensions platform's review rejects these.
    assert [word for word in (b"sys.modules", b"atexit", b"os._exit") if word in code] == []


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
