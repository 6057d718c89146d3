"""The sample's Godot project, played from its own main scene."""

import json
import runpy
import sys

import bpy
import numpy as np
import pytest

from exports import agreement, in_godot, traced
from samples import game

pytestmark = pytest.mark.godot


def test_the_game_does_what_blender_said(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["sample", "--", str(tmp_path)])
    runpy.run_path(game.__file__, run_name="__main__")
    played, printed = in_godot(tmp_path / "game", "game", {"frames": game.FRAMES, "hops": 1500})
    assert "ERROR" not in printed, printed

    contacts = json.loads((tmp_path / "game/contacts.json").read_text())
    assert {name for name, *_ in contacts} == {"Red Car", "Blue Car"}
    said = {(name, frame) for name, first, last in contacts for frame in range(first, last + 1)}
    seen = {(name, frame) for frame, names in enumerate(played["touched"], 1) for name in names}
    assert seen == said

    def on_the_road(hops):
        landings = np.array([hop["landing"] for hop in hops if hop["landing"]])
        assert len(landings) > 300
        return (np.abs(landings - (6, 0, 0.2)) < (10, 6, 0.01)).all(axis=1)

    assert (on_the_road(played["sealed"]).all(), on_the_road(played["open"]).all()) == (True, False)

    # Behind a crate, and under a lantern.
    night = {"scene": "night.tscn", "points": [(10, -2.8, 0), (-4.5, 1, 0)]}
    (hidden, seen), printed = in_godot(tmp_path / "game", "light", night)
    assert (hidden[0], seen[0], "by Lantern" in seen[1], printed) == (True, False, True, "")

    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "game.blend"))
    bpy.data.batch_remove([bpy.data.objects["Human"], *bpy.data.objects["Human"].children])
    hops = [hop for hop in played["open"][:600] if hop["status"] != "BLOCKED"]
    ours = traced([(hop["hand"], hop["way"]) for hop in hops], speed=7)
    assert agreement(ours, hops) >= 0.99
