"""What is installed in Blender, and when."""

import importlib

import addon_utils
import bpy
import pytest
from bpy.app import handlers

from scenes import Refusal, api, cube, floor, guide_span, hand, near, runtime, sun, update
from tools.extension import MODULE

EVENTS = ("depsgraph_update_post", "frame_change_pre", "frame_change_post")
# Blender 4.2 reports an appended guide in no other way.
ALWAYS = [] if hasattr(handlers, "blend_import_post") else ["depsgraph_update_post"]


def listeners():
    return [
        e for e in EVENTS for each in getattr(handlers, e) if each.__module__.startswith(MODULE)
    ]


def test_api_is_a_real_module():
    module = importlib.import_module(f"{MODULE}.api")
    assert (module.__name__, module.trace_arc) == (f"{MODULE}.api", api.trace_arc)


@pytest.mark.parametrize("arguments", [1, 2])
def test_listeners_go_with_the_last_guide_and_skip_nobody_elses(arguments):
    floor()
    guides = [api.add_teleport_arc(hand()), api.add_shadow_bounds(cube(), sun())]
    calls = []
    other = (lambda scene: calls.append(1)) if arguments == 1 else (lambda *_: calls.append(1))
    handlers.depsgraph_update_post.append(other)
    for guide, expected in zip(guides, (list(EVENTS), ALWAYS), strict=True):
        bpy.data.objects.remove(guide)
        calls.clear()
        for _ in range(2):  # Blender 5.3 walks a copy of the list, so there we go an update later.
            bpy.data.objects["Floor"].location.z -= 0.1
            update()
        assert (listeners(), calls) == (expected, [1, 1])
    assert runtime().sessions == {}


def test_an_index_with_no_guides_is_dropped_once_nobody_asks():
    ground = floor()
    api.trace_arc(hand())
    for _ in range(25):
        ground.location.z -= 0.1
        update()
    assert (listeners(), runtime().sessions) == (ALWAYS, {})
    assert api.trace_arc(hand(-90)).end.z == near(-2.5)


def test_the_api_does_not_enable_what_the_user_disabled():
    controller = hand()
    addon_utils.disable(MODULE, default_set=True)
    try:
        with pytest.raises(Refusal, match="disabled"):
            api.trace_arc(controller)
        assert not hasattr(bpy.types.Object, "shadow_reach")
        assert listeners() == []
    finally:
        addon_utils.enable(MODULE, default_set=True)
    assert api.trace_arc(controller).status == "NO_HIT"


def test_a_script_may_reset_blender_and_go_on():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    try:
        guide = api.add_shadow_bounds(caster := cube(), sun())
        caster.location.x = 1
        update()
        assert guide_span(guide) == near((0, 4, -1, 1))
    finally:
        addon_utils.enable(MODULE, default_set=True)


def test_an_unknown_kind_is_refused_and_not_taken_for_another(monkeypatch):
    floor()
    guide = api.add_teleport_arc(hand())
    monkeypatch.setattr(
        importlib.import_module(f"{MODULE}.addon.guides.base.objects"), "KIND_ITEMS", ()
    )
    with pytest.raises(Refusal, match="newer"):
        api.refresh(guide)
