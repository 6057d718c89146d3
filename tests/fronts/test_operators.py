import math

import bpy
import pytest

from scenes import (
    api,
    cube,
    curve_end,
    floor,
    guide_span,
    hand,
    link,
    near,
    select,
    shine,
    snapshot,
    sun,
    update,
)

ops = bpy.ops.shadow_reach


def guides():
    return sorted((o for o in update().objects if o.is_property_set("shadow_reach")), key=repr)


def test_shadow_bounds():
    select(cube(), sun())
    assert ops.add_shadow_bounds(margin=1, shape="EMPTY") == {"FINISHED"}
    (guide,) = guides()
    assert (guide.type, guide_span(guide)) == ("EMPTY", near((-2, 4, -2, 2)))
    assert bpy.context.view_layer.objects.active == guide


@pytest.mark.parametrize(
    ("per_object", "spans"),
    [(False, [(-1, 3, -1, 6)]), (True, [(-1, 3, -1, 1), (-1, 3, 4, 6)])],
)
def test_one_guide_or_one_each(per_object, spans):
    select(cube("A"), cube("B", location=(0, 5, 0)), link("No geometry"), sun())
    ops.add_shadow_bounds(per_object=per_object)
    assert [guide_span(guide) for guide in guides()] == [near(each) for each in spans]


def test_objects_by_name():
    sun(45, 180), sun(name="太阳"), link("Road", location=(0, 0, 1))
    select(cube())
    with pytest.raises(RuntimeError, match='Did you mean "Road"'):
        ops.add_shadow_bounds(sun="太阳", ground="road")
    ops.add_shadow_bounds(sun="太阳", ground="Road")
    assert guide_span(guides()[0]) == near((-1, 2, -1, 1))


def test_teleport_arc_with_a_preset_in_centimeters():
    bpy.context.scene.unit_settings.scale_length = 0.01
    floor(half=5000)
    select(hand(location=(0, 0, 150)))
    ops.add_teleport_arc(preset="GODOT_XR_TOOLS", speed=600, tracing="EXACT")
    (guide,) = guides()
    assert curve_end(guide).x == near(600 * math.sqrt(1.5), 0.01)
    api.refresh(guide)
    assert curve_end(guide).x == near(600 * math.sqrt(1.5), 0.01)
    guide.shadow_reach.arc.preset = "UNREAL_VR"
    assert guide.shadow_reach.arc.speed == near(650)


@pytest.mark.parametrize(
    "name",
    ["add_shadow_bounds", "add_teleport_arc", "add_reach_map", "refresh", "bake", "find_contacts"],
)
def test_greyed_button_says_what_to_select(name):
    cube(), sun()
    assert not getattr(ops, name).poll()
    with pytest.raises(RuntimeError, match="Select"):
        getattr(ops, name)()


@pytest.mark.parametrize("settings", [{"resolution": 10**6}, {"speed": -1}, {"speed": math.nan}])
def test_out_of_range_is_refused_and_not_clamped(settings):
    select(hand())
    before = snapshot()
    with pytest.raises(RuntimeError, match="cannot be"):
        ops.add_teleport_arc(**settings)
    assert snapshot() == before


def test_refresh_changes_all_or_none():
    caster, lamp, other = cube(), sun(), sun()
    select(*(api.add_shadow_bounds(caster, each, live=False) for each in (other, lamp)))
    caster.location.y = 5
    shine(other, 0)
    with pytest.raises(RuntimeError, match="level"):
        ops.refresh()
    assert [guide_span(guide) for guide in guides()] == [near((-1, 3, -1, 1))] * 2
    shine(other)
    ops.refresh()
    assert [guide_span(guide) for guide in guides()] == [near((-1, 3, 4, 6))] * 2


def test_from_a_scene_with_no_sun_and_no_controller():
    select(floor(), cube(location=(9, 9, 0)))
    with pytest.raises(RuntimeError, match="no Sun"):
        ops.add_shadow_bounds()
    ops.add_sun()
    ops.add_shadow_bounds()
    ops.add_controller()
    ops.add_teleport_arc()
    assert bpy.context.object.shadow_reach.arc.status == "VALID"
    assert len(guides()) == 2


def test_api_works_on_a_scene_that_is_not_current():
    other = bpy.data.scenes.new("Other")
    caster, lamp = cube(collection=other.collection), sun()
    bpy.context.scene.collection.objects.unlink(lamp)
    other.collection.objects.link(lamp)
    guide = api.add_shadow_bounds(caster)
    assert (guide.users_scene, guide_span(guide)) == ((other,), near((-1, 3, -1, 1)))


def test_a_guide_added_to_a_hidden_collection_is_reported(capfd):
    api.add_shadow_bounds(caster := cube(), sun())
    update().layer_collection.children[0].exclude = True
    select(caster)
    assert ops.add_shadow_bounds() == {"FINISHED"}
    assert 'Unhide the collection "Shadow & Reach"' in capfd.readouterr().out
