"""The teleport script in the rigs that Godot's users really have."""

import math

import numpy as np
import pytest

from exports import in_godot, level_meshes
from scenes import api, box, direction, floor, hand, near, public_file, quad
from tools.godot import add_xr_tools, export_level

pytestmark = [pytest.mark.godot, pytest.mark.core]
THREADED = "[physics]\n3d/run_on_separate_thread=true\n"
HAND = -0.3, -0.4, 1.4


def teleported(folder, rig, settings="", **more):
    export_level(folder / "level.glb", level_meshes())
    api.export_guides(api.add_teleport_arc(hand()), folder / "a.glb", "GODOT", with_scripts=True)
    if rig == "xr_tools":
        add_xr_tools(folder, public_file("godot-xr-tools-4.5.1.tar.gz"), settings)
    job = {"files": ["level.glb"], "rig": rig, "hand": HAND, "way": direction(0)[:], **more}
    found, printed = in_godot(folder, "rigs", job, settings)
    assert "inaccessible" not in printed and "negative" not in printed, printed
    return found


@pytest.mark.parametrize("settings", ["", THREADED], ids=["one thread", "threaded"])
@pytest.mark.parametrize("rig", ["xr_tools", "body"])
def test_body_and_head_arrive_beyond_a_railing(rig, settings, tmp_path):
    floor(half=20), box((1.5, -20, 0), (1.6, 20, 0.9), "Railing")
    found = teleported(tmp_path, rig, settings)
    x = HAND[0] + 10 * math.sqrt(2 * 1.4 / 9.81)
    assert (found["status"], found["has_moved"]) == ("VALID", True)
    assert found["landing"] == near((x, HAND[1], 0), 0.1)  # XR Tools shifts the rig a little.
    assert found["head"][:2] == near(found["landing"][:2], 0.02) and 1.5 < found["head"][2] < 1.9
    assert found["body"] == near((x, HAND[1], 0), 0.25)
    # The line has a width, and ends in a ring as wide as the body.
    assert np.abs(np.diff(found["drawn"], axis=0))[0, 1] == near(0.5 + 0.02, 0.005)


def test_a_face_that_is_almost_a_wall_has_no_room(tmp_path):
    floor(half=20), quad([(2, -5, 0), (2.35, -5, 4), (2.35, 5, 4), (2, 5, 0)])
    assert teleported(tmp_path, "body", max_slope=math.pi / 2)["status"] == "NO_ROOM"
