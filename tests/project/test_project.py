"""The shape of the project: its layers, its zip, its versions and its set-up script."""

import ast
import importlib.util
import string
import sys
import tomllib
import zipfile
from collections import Counter

import pytest

from scenes import ROOT
from tools import run

LAYERS = {"core": 0, "scene": 1, "files": 2, "guides": 3, "ui": 4, "cli": 4}
# What each subject may import besides its layer's shared code.
SUBJECTS = {
    "shadow": set(),
    "floor": set(),
    "arc": {"floor"},
    "reach": {"floor", "arc"},
    "light": {"floor", "shadow"},
    "audit": {"floor", "arc", "reach", "light"},
}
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


def subject_of(parts):
    """For a module's path from `addon` on. What is stored of a kind belongs to the formats."""
    return parts[2] if parts[1] in {"core", "guides"} and parts[2] in SUBJECTS else None


def test_subjects_depend_one_way_and_shared_code_imports_no_kind():
    uses = {
        (subject_of(path.relative_to(ROOT).parts), subject_of(name.split(".")), path.stem)
        for layer in ("core", "guides")
        for path in ROOT.glob(f"addon/{layer}/**/*.py")
        for name in imports(path)
        if name.startswith(f"addon.{layer}.") and name.count(".") > 2
    }
    between = {use for use in uses if use[1] not in (None, use[0])}
    assert {stem for user, _, stem in between if user is None} == {"kinds"}
    assert [use for use in between if use[0] and use[1] not in SUBJECTS[use[0]]] == []


def test_no_folder_has_over_fourteen_files():
    counts = Counter(path.parent.relative_to(ROOT) for path in SOURCE)
    assert [folder for folder, count in counts.items() if count > 14] == []


def test_the_shared_parts_of_guides_depend_one_way():
    order = ["formats", "base", "live"]
    for place, folder in enumerate(order):
        names = [
            name for path in ROOT.glob(f"addon/guides/{folder}/*.py") for name in imports(path)
        ]
        used = {name.split(".")[2] for name in names if name.startswith("addon.guides.")}
        assert used & set(order) == set(order[: place + 1])


def test_core_knows_no_unit_but_the_meter():
    names = {
        getattr(node, field, "")
        for path in ROOT.glob("addon/core/**/*.py")
        for node in nodes(path)
        for field in ("id", "attr", "arg")
    }
    assert "gravity" in names and "meter" not in names


def test_tools_do_not_import_the_benchmarks():
    names = [name for path in ROOT.glob("tools/*.py") for name in imports(path)]
    assert names and not [name for name in names if name.startswith("benchmarks")]


def test_only_the_file_format_spells_a_kinds_name():
    folders = {"SHADOW": "shadow", "ARC": "arc", "REACH": "reach", "ROUTE": "reach"}
    folders["LIGHT_MAP"] = "light"
    found = {
        (node.value, path.relative_to(ROOT).as_posix())
        for path in SOURCE
        for node in nodes(path)
        if isinstance(node, ast.Constant) and node.value in folders
    }
    allowed = {(name, f"addon/guides/formats/{folder}.py") for name, folder in folders.items()}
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
    scripts = {path.relative_to(ROOT).as_posix() for path in ROOT.glob("engines/*/*")}
    assert files == source | scripts | {"blender_manifest.toml", "LICENSE"}
    # The Extensions platform's review rejects these.
    rejected = (b"sys.modules", b"atexit", b"os._exit", b"threading", b"_thread", b"bl_ext.")
    rejected += (b"io_scene_",)
    assert [word for word in rejected if word in code] == []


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


def test_the_pip_package_has_every_folder():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {("shadow_reach", *path.relative_to(ROOT).parts[:-1]) for path in SOURCE}
    assert {".".join(folder) for folder in folders} == set(listed)
