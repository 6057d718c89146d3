"""Runs the samples, and on them the examples in the manual."""

import io
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from contextlib import redirect_stdout

import bpy
import pytest

from samples import stage
from scenes import ROOT, api, inner
from tools.extension import SAMPLES

PAGES = {
    path: path.read_text(encoding="utf-8")
    for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
}
MANUAL = "\n".join(PAGES.values())


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", MANUAL, re.S | re.M)


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    """The folder that they wrote to, and what they printed."""
    folder = tmp_path_factory.mktemp("samples")
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(io.StringIO()) as printed:
        patch.setattr(stage, "CYCLES_SAMPLES", 1)
        patch.setattr(sys, "argv", ["sample", "--", str(folder)])
        for sample in SAMPLES:
            runpy.run_path(str(ROOT / "samples" / f"{sample}.py"), run_name="__main__")
    return folder, printed.getvalue()


@pytest.mark.parametrize(
    ("sample", "expected"),
    [
        # The sun shines along (1, 2), so the white car, on the other side, is never in the shadow.
        ("street", ["shadow touches Red Car on frames: 2", "White Car on frames: none"]),
        ("night_yard", ["Hiding Place is dark: True", "The darkest way"]),
        ("vr_room", ["To Stairs: VALID", "To Ramp: VALID", "To Wall: TOO_STEEP"]),
        ("vr_room", ['stand on "Bar', 'To Anchor: VALID. It snaps to the anchor "Anchor"']),
        # The shaft is 5 m by 5 m.
        ("reach_level", ["MUST_NOT_REACH FAILED", "Crates", "Trap: 25 square meters"]),
    ],
)
@pytest.mark.slow
def test_sample(sample, expected, samples):
    folder, printed = samples
    assert [line for line in expected if line not in printed] == []
    assert bpy.data.images.load(str(folder / f"{sample}.jpg")).size[:] == (720, 480)
    bpy.ops.wm.open_mainfile(filepath=str(folder / f"{sample}.blend"))
    guides = bpy.data.collections["Shadow & Reach"].objects
    assert guides and all(guide.hide_render for guide in guides)


@pytest.mark.parametrize("code", blocks("python"), ids=lambda code: code.split()[2])
@pytest.mark.slow
def test_script_prints_what_its_comments_say(code, samples):
    bpy.ops.wm.open_mainfile(filepath=str(samples[0] / code.split()[2]))
    with redirect_stdout(io.StringIO()) as printed:
        exec(code, {})
    expected = re.findall(r"print\(.*\)  # (.*)", code)
    assert expected and printed.getvalue().splitlines()[: len(expected)] == expected


COMMANDS = re.findall(r"^(?:blender -b|shadow-reach) \w+\.blend .*", "".join(blocks("sh")), re.M)


@pytest.mark.parametrize("line", COMMANDS)
@pytest.mark.slow
def test_command(line, samples, monkeypatch):
    monkeypatch.chdir(samples[0])
    words = shlex.split(re.sub(r"^blender -b|^shadow-reach|-c shadow_reach", "", line), True)
    assert inner("cli.runner").main(words, standalone=True) == ("# Exits 1" in line)


@pytest.mark.skipif(os.name == "nt", reason="needs bash")
@pytest.mark.parametrize(("levels", "status"), [(["street"], 0), (["reach_level", "street"], 1)])
@pytest.mark.slow
def test_ci_example(levels, status, samples, tmp_path):
    (tmp_path / "levels").mkdir()
    for name in levels:
        shutil.copy(samples[0] / f"{name}.blend", tmp_path / "levels")
    (tmp_path / "shadow_reach").symlink_to(ROOT)
    start = "from shadow_reach.standalone import program; program()"
    program = f'shadow-reach() {{ {shlex.join([sys.executable, "-c", start])} "$@"; }}\n'
    (script,) = blocks("bash")
    done = subprocess.run(["bash", "-c", program + script], cwd=tmp_path, timeout=120)
    (tmp_path / "shadow_reach").unlink()
    assert done.returncode == status
    assert sorted(path.stem for path in tmp_path.glob("levels/*.json")) == levels


def test_every_setting_and_function_is_in_the_manual():
    groups = (
        inner("guides.shadow.settings").ShadowSettings,
        inner("guides.reach.settings").ReachSettings,
        inner("guides.light.settings").LightSettings,
    )
    names = [name for group in groups for name in inner("core.settings").declared(group)]
    names += api.__all__
    assert [name for name in names if not re.search(rf"`{name}[`(]", MANUAL)] == []


def test_links_lead_somewhere():
    for page, text in PAGES.items():
        for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
            path = (page.parent / target).resolve() if target else page
            assert path.exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", PAGES[path], re.M)
                assert anchor in [title.lower().replace(" ", "-") for title in headings], anchor
