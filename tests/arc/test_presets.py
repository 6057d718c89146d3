import bpy
import pytest

from scenes import api, hand, inner, near, select

ops, presets = bpy.ops.shadow_reach, inner("guides.arc.presets")


@pytest.mark.parametrize("name", ["My Game", 'Bob\'s "VR" 2.0', "../游戏_1: 100%", "x');exit()#"])
def test_saved_under_its_own_name_and_used_at_another_scale(name):
    select(api.add_teleport_arc(hand(), speed=7, max_time=2))
    assert ops.save_preset(name=name) == {"FINISHED"}
    assert list(presets.saved()) == [name]
    assert ops.save_preset(name=name) == {"CANCELLED"}

    bpy.context.scene.unit_settings.scale_length = 0.01
    assert api.trace_arc(hand(), preset=name).velocity.x == near(700)
    select(guide := api.add_teleport_arc(hand(), preset="STEAMVR"))
    ops.apply_preset(filepath=str(presets.saved()[name]))
    stored = guide.shadow_reach.arc
    assert (stored.speed, stored.max_time, stored.preset) == (near(700), 2, "NONE")
    assert bpy.types.SHADOW_REACH_MT_presets.bl_label == name
    ops.save_preset(remove_active=True)
    assert presets.saved() == {}


@pytest.mark.parametrize("text", ["import os", "{'speed': -1}", "{'sped': 1}", "[1]", ""])
def test_damaged_preset_is_refused_and_never_run(text, tmp_path):
    select(guide := api.add_teleport_arc(hand(), speed=7))
    (path := tmp_path / "Broken.py").write_text(text)
    with pytest.raises(RuntimeError, match=r"cannot be|no setting"):
        ops.apply_preset(filepath=str(path))
    assert guide.shadow_reach.arc.speed == 7


def test_empty_name_is_refused():
    select(api.add_teleport_arc(hand()))
    with pytest.raises(RuntimeError, match="no name"):
        ops.save_preset(name=" ")
    assert presets.saved() == {}
