import math

import bpy
import pytest

from scenes import (
    Refusal,
    api,
    cube,
    floor,
    hand,
    link,
    mesh,
    near,
    select,
    shine,
    snapshot,
    sun,
)


def refused(cause, call, *args, **settings):
    before = snapshot()
    with pytest.raises(Refusal, match=cause) as caught:
        call(*args, **settings)
    assert snapshot() == before
    assert str(caught.value).count(". ") >= 1, "a cause, then a remedy"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"margn": 1}, 'Did you mean "margin"'),
        ({"zzz": 1}, "The settings are shape"),
        ({"margin": -1}, "from 0 to"),
        ({"margin": math.nan}, "margin"),
        ({"thickness": math.inf}, "thickness"),
        ({"margin": "1"}, "a number"),
        ({"margin": True}, "a number"),
        ({"shape": "box"}, "one of BOX"),
        ({"ground": "Floor"}, "must be a Blender object"),
        ({"live": 1}, "True or False"),
    ],
)
def test_shadow_settings(settings, cause):
    refused(cause, api.add_shadow_bounds, cube(), sun(), **settings)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"speed": 0}, "speed"),
        ({"gravity": -9.8}, "gravity"),
        ({"max_time": 1e9}, "to 600"),
        ({"resolution": 10**9}, "to 1024"),
        ({"resolution": 2.5}, "whole number"),
        ({"max_slope": 30}, "radians"),
        ({"step_height": 2}, "no body"),
        ({"preset": "STEAM_VR"}, 'Did you mean "STEAMVR"'),
        ({"preset": ["STEAMVR"]}, "no preset"),
        ({"ignore": []}, "must be a Blender collection"),
        ({"tile_size": 1}, "no setting"),
    ],
)
def test_arc_settings(settings, cause):
    refused(cause, api.add_teleport_arc, hand(), **settings)


def test_casters_without_geometry():
    lamp, hidden = sun(), cube()
    hidden.hide_viewport = True
    for casters in (link("Empty"), mesh("Void", [], []), hidden, lamp):
        refused("no visible geometry", api.add_shadow_bounds, casters, lamp)
    refused("no caster", api.add_shadow_bounds, [], lamp)
    for casters in (None, "Cube", [hidden, 3]):
        refused("must be a Blender object", api.add_shadow_bounds, casters, lamp)
    refused("not a Sun", api.add_shadow_bounds, cube(), hidden)


@pytest.mark.parametrize("role", ["caster", "sun", "ground", "controller"])
@pytest.mark.parametrize("fault", ["zero scale", "NaN", "removed", "unlinked"])
def test_broken_objects(role, fault):
    given = {"caster": cube(), "sun": sun(), "ground": link("Ground"), "controller": hand()}
    broken = given[role]
    if fault == "zero scale":
        broken.scale = (0, 0, 0)
    elif fault == "NaN":
        broken.location.x = math.nan
    elif fault == "removed":
        bpy.data.objects.remove(broken)
    else:
        bpy.context.scene.collection.objects.unlink(broken)
    cause = fault if fault in {"zero scale", "NaN"} else "deleted"
    if role == "controller":
        refused(cause, api.add_teleport_arc, broken)
    else:
        refused(cause, api.add_shadow_bounds, given["caster"], given["sun"], ground=given["ground"])


@pytest.mark.parametrize("source", ["GEOMETRY", "BOUNDING_BOX"])
def test_vertex_at_nan(source):
    caster = cube()
    caster.data.vertices[3].co.x = math.nan
    refused("NaN", api.add_shadow_bounds, caster, sun(), source=source)


def test_a_broken_vertex_well_away_does_not_stop_an_arc():
    floor()
    # Not its first or last: Blender's box around it would then be NaN, and could be anywhere.
    cube(location=(3, 5, 0)).data.vertices[3].co.y = math.nan
    assert api.trace_arc(hand()).status == "VALID"


def test_refresh_refuses_and_keeps_the_guide():
    lamp = sun()
    guide = api.add_shadow_bounds(caster := cube(), lamp, live=False)
    refused("not a guide", api.refresh, caster)
    shine(lamp, 0)
    refused("level", api.refresh, guide)
    bpy.data.objects.remove(lamp)
    refused("deleted", api.refresh, guide)


def test_linked_guide(tmp_path):
    api.add_shadow_bounds(cube(), sun())
    bpy.ops.wm.save_as_mainfile(filepath=str(path := tmp_path / "library.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(path), link=True) as (source, target):
        target.objects = source.objects
    for obj in target.objects:
        bpy.context.scene.collection.objects.link(obj)
    refused("linked", api.refresh, bpy.data.objects["Cube Shadow"])
    refused("linked", api.bake, bpy.data.objects["Cube Shadow"])


def test_the_longest_flight_lands():
    floor()
    assert api.trace_arc(hand(90), speed=1000, max_time=600).time == near(2000 / 9.81, 0.01)


@pytest.mark.parametrize("kind", ["arc", "map"])
def test_converted_guide_is_refused_and_left_alone(kind):
    floor(half=4)
    select(guide := (api.add_teleport_arc if kind == "arc" else api.add_reach_map)(hand()))
    bpy.ops.object.convert(target="MESH" if kind == "arc" else "CURVE")
    api.mark(bpy.data.objects["Floor"], "MUST_REACH")
    before = snapshot()
    for call in (api.refresh, api.bake):
        with pytest.raises(Refusal, match="converted"):
            call(guide)
    assert snapshot() == before
