"""Sets up all that a task needs under .venvs/, then runs it. It needs only Python.

setup       only set up
zip         build dist/shadow_reach.zip
samples     build the zip, install it in a scratch profile, and run the samples
pictures    the same, and copy their pictures to docs/images
screenshots take the manual's pictures of the panels; BLENDER must name the Blender program
test        run the tests; further arguments go to pytest
quick       run the tests that are quick, and need no public scene or other program
lint        run ruff and mypy
benchmarks  time us beside the baselines; further arguments choose cases
"""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# For each Blender: the Python that its wheel needs, and what to install.
BLENDERS = {
    "4.5": ("3.11", ["bpy==4.5.*"]),
    "5.3": ("3.13", ["bpy==5.3.*"]),
    "5.0": ("3.11", ["bpy==5.0.*"]),
    "4.2": ("3.11", ["bpy==4.2.*", "numpy<2"]),
}
TEST_TOOLS = ["pytest==9.*", "hypothesis==6.*", "shapely==2.*", "ufbx==0.0.5"]
TEST_TOOLS += ["setuptools>=77", "wheel"]
LINT_TOOLS = ["ruff==0.17.*", "mypy==2.5.*", "fake-bpy-module==20261026", "numpy==2.5.*"]
QUICK_TESTS = "not (slow or core or godot or unity or window)"
LIBRARIES = "libxi6 libxxf86vm1 libxfixes3 libxrender1 libxkbcommon0 libsm6 libgl1 libegl1"


def find_python(version: str) -> str:
    """An interpreter of this version, or an empty string."""
    pyenv = Path(os.environ.get("PYENV_ROOT", str(Path.home() / ".pyenv")), "versions")
    candidates = [[sys.executable], [f"python{version}"], ["py", f"-{version}"]]
    candidates += [[str(path)] for path in sorted(pyenv.glob(f"{version}.*/bin/python"))]
    question = "import sys; print('%d.%d' % sys.version_info[:2], sys.executable)"
    for command in candidates:
        try:
            answer = subprocess.check_output([*command, "-c", question], stderr=subprocess.DEVNULL)
        except (OSError, subprocess.CalledProcessError):
            continue
        found, _, path = os.fsdecode(answer).strip().partition(" ")
        if found == version:
            return path
    return ""


def environment(name: str, version: str, packages: "list[str]") -> str:
    """The Python of a virtual environment that has these packages."""
    folder = ROOT / ".venvs" / name
    python = str(folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
    receipt = folder / "installed.txt"
    wanted = "\n".join(packages)
    if receipt.exists() and receipt.read_text() == wanted:
        return python
    base = find_python(version)
    if not base:
        sys.exit(f"{name} needs Python {version}, which was not found. Install it, then try again.")
    print(f"Setting up {folder.relative_to(ROOT)} ...", flush=True)
    call(base, "-m", "venv", "--clear", str(folder))
    call(python, "-m", "pip", "install", "--quiet", *packages)
    receipt.write_text(wanted)
    return python


def blender_python(blender: str) -> str:
    if not blender:
        running = "{}.{}".format(*sys.version_info)
        usable = [name for name, (python, _) in BLENDERS.items() if python == running]
        usable = usable or [name for name, (python, _) in BLENDERS.items() if find_python(python)]
        if not usable:
            pythons = " and ".join(sorted({python for python, _ in BLENDERS.values()}))
            sys.exit(
                f"Blender's bpy wheels exist for Python {pythons}, and this is {running}. "
                "Install one of those, then try again."
            )
        blender = usable[0]
    version, packages = BLENDERS[blender]
    python = environment(f"bpy-{blender}", version, packages + TEST_TOOLS)
    if subprocess.call([python, "-c", "import bpy, os; os._exit(0)"]):
        sys.exit(f"bpy cannot load. On Debian or Ubuntu, run: apt-get install {LIBRARIES}")
    return python


def call(*command: str, folder: Path = ROOT) -> None:
    status = subprocess.call(command, cwd=folder)
    if status:
        sys.exit(status)


def lint() -> None:
    python = environment("lint", "3.13", LINT_TOOLS)
    call(python, "-m", "ruff", "check", ".")
    call(python, "-m", "ruff", "format", "--check", ".")
    call(python, "-m", "mypy", "-p", "tools", "-p", "samples", "-p", "benchmarks")
    # The package is the checkout itself, whose name may be one that Python cannot import.
    package = ROOT / ".venvs" / "lint" / "source" / "shadow_reach"
    shutil.rmtree(package, ignore_errors=True)
    shutil.copytree(ROOT / "addon", package / "addon")
    for module in ROOT.glob("*.py"):
        shutil.copy(module, package)
    settings = "--config-file", str(ROOT / "pyproject.toml")
    call(python, "-m", "mypy", *settings, "-p", package.name, folder=package.parent)


def main() -> None:
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=layout, allow_abbrev=False
    )
    tasks = "setup zip samples pictures screenshots test quick lint benchmarks"
    parser.add_argument("task", choices=tasks.split())
    parser.add_argument("--bpy", choices=sorted(BLENDERS), help="default: one for this Python")
    args, rest = parser.parse_known_args()
    if args.task == "lint":
        lint()
    elif args.task == "setup":
        blender_python(args.bpy)
    elif args.task == "screenshots":
        # The oldest, so that any Blender program can open the samples that it saves.
        call(blender_python("4.2"), "-m", "tools.screenshots")
    elif args.task == "quick":
        for name in ("SHADOW_REACH_DATA", "CI"):  # So the tests on public scenes are skipped.
            os.environ.pop(name, None)
        call(blender_python(args.bpy), "-m", "pytest", "-m", QUICK_TESTS, "-q", "-rfE", *rest)
    elif args.task == "benchmarks":
        call(blender_python(args.bpy), "-m", "benchmarks", *rest)
    elif args.task == "test":
        call(blender_python(args.bpy), "-m", "pytest", *rest)
    else:
        call(blender_python(args.bpy), "-m", "tools.extension", args.task, *rest)


if __name__ == "__main__":
    main()
