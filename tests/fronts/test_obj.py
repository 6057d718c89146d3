"""An .obj file, as people really save it, gives what a clean one does, or the true cause."""

import codecs

import bpy
import pytest

YARD = "v -2 0 -2\nv -2 0 2\nv 2 0 2\nv 2 0 -2\nf 1 2 3 4\n"
STREET = "v 3 0 -2\nv 3 0 2\nv 4.5 0 2\nv 4.5 0 -2\nf 5 6 7 8\n"
CLEAN = f"o Yard\n{YARD}o Street\n{STREET}"
CHECK = "check", "--start-at", 0.2, 0.2, 0, "--play-area", "Yard"


@pytest.fixture
def check(cli, tmp_path):
    def run(content, *more):
        (path := tmp_path / "关卡.obj").write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return cli(*CHECK, *more, file=path)

    return run


SAME = {
    "clean": CLEAN,
    "byte order mark": codecs.BOM_UTF8 + CLEAN.encode(),
    "CR": CLEAN.replace("\n", "\r"),
    "CRLF and no last": CLEAN.replace("\n", "\r\n").rstrip(),
    "ends in a material": CLEAN + "usemtl Stone",
    "no material file": "mtllib lost.mtl\n" + CLEAN,
    "Latin-1 comment": b"# Gr\xf6\xdfe\n" + CLEAN.encode(),
    "tabs": CLEAN.replace(" ", "\t"),
    "groups": CLEAN.replace("o ", "g "),
    "a group in two parts": f"g\n{YARD}{STREET}".replace(
        "f 1 2 3 4\n", "g Yard\nf 1 2 3\ng Street\n"
    )
    + "g Yard\nf 1 3 4\n",
}


@pytest.mark.parametrize("form", SAME)
def test_the_same_as_a_clean_one(form, check):
    status, values, _ = check(SAME[form])
    assert (status, [(each["kind"], each["area"]) for each in values["findings"]]) == (
        1,
        [("LEAK", 6)],
    )


REFUSED = {
    "Invalid vertex index": CLEAN.replace("7 8", "7 9"),
    "Invalid UV index": "vt 0 0\n" + CLEAN.replace("f 5 ", "f 5/7 "),
    'no point: "v nan 0 2"': CLEAN.replace("v 3 0 2", "v nan 0 2"),
    'no point: "v 4,5 0 2"': CLEAN.replace(".", ","),
    'no point: "v 4.5 0"': CLEAN[: CLEAN.index(" -2\nf 5")],
    "UTF-8": CLEAN.encode("utf-16"),
    'vertex group of "Level"': "o Level\n" + CLEAN.replace("o ", "g "),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refused_with_the_true_cause(cause, check):
    status, _, printed = check(REFUSED[cause])
    assert (status, cause in printed) == (2, True), printed


def test_the_files_name_stands_for_all_its_groups(check):
    assert check(SAME["groups"], "关卡")[0] == 0


def test_materials_are_read_from_beside_it(check, tmp_path):
    (tmp_path / "my colors.mtl").write_text("newmtl Stone\nKd 0 1 0\n")
    check("mtllib my colors.mtl\nusemtl Stone\n" + CLEAN)
    assert bpy.data.materials["Stone"].diffuse_color[:3] == (0, 1, 0)
