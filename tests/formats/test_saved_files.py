"""A file of every format opens whole. The scripts in tests/files say what is in them."""

import addon_utils
import bpy
import pytest

from scenes import ROOT, api, curve_end, guide_span, hand, inner, near, select, update
from tools.extension import MODULE

FALL = 5.5328  # How far a level throw at 10 m/s goes from 1.5 m up, in a gravity of 9.8.


FORMATS = range(1, inner("guides.formats.versioning").FORMAT + 1)


@pytest.fixture(params=[*FORMATS, "1_edited"])
def path(request):
    return str(ROOT / f"tests/files/format_{request.param}.blend")


def has_old_search(path):
    """Such a map is outdated until it is refreshed."""
    return int(path.split("format_")[-1][0]) < 4


def test_guides_keep_the_defaults_that_they_were_made_with(path):
    bpy.ops.wm.open_mainfile(filepath=path)
    objects = bpy.data.objects
    for name in ("Baked Box", "Baked Arc", "Sweep", "Hull", "Arc"):
        assert not api.is_outdated(objects[name]), name
        assert "outdated" not in objects[name].shadow_reach.warning
    assert api.refresh(objects["Hull"]).shadow_reach.shadow.land_on == "PLANE"
    assert objects["Hull"].shadow_reach.shadow.whole_character == (
        int(path.split("format_")[-1][0]) > 2
    )
    assert api.refresh(objects["Arc"]).shadow_reach.arc.footing == 0
    stored = objects["Map"].shadow_reach.reach
    area = stored.reachable_area
    assert api.is_outdated(objects["Map"]) == has_old_search(path)
    api.refresh(objects["Map"])
    assert (stored.back_faces, stored.footing, stored.hand_reach) == ("SOLID", 0, 0)
    # The saved maps lack the tile of one cell that is partly in the tower, and has room beside it.
    assert (stored.reachable_area, api.is_outdated(objects["Map"])) == (80, False) and area >= 79
    stored.hand_reach = 0.6  # Today's default is a change like any other.
    assert api.is_outdated(objects["Map"])


def test_a_fingerprint_without_the_details_still_holds():
    bpy.ops.wm.open_mainfile(filepath=str(ROOT / "tests/files/format_1_edited.blend"))
    bpy.context.window.scene = bpy.data.scenes["Details"]
    guide = bpy.data.objects["Text Shadow"]
    kind = inner("guides.shadow.kind").SHADOW
    scene = inner("scene.evaluated_scene").EvaluatedScene.of_scene(bpy.context.scene)
    assert kind.changed_inputs(guide, scene) == ""
    bpy.data.objects["Text"].location.x = 1
    update()
    assert "outdated" in guide.shadow_reach.warning


@pytest.mark.parametrize("number", [1, 2])
def test_a_saved_preset_keeps_its_values(number, monkeypatch):
    menu = bpy.types.SHADOW_REACH_MT_presets
    monkeypatch.setattr(menu, "bl_label", menu.bl_label)  # It takes the preset's name.
    select(guide := api.add_teleport_arc(hand()))
    bpy.ops.shadow_reach.apply_preset(
        filepath=str(ROOT / f"tests/files/presets/format_{number}.txt")
    )
    stored = guide.shadow_reach.arc
    assert (stored.speed, stored.back_faces, stored.footing) == (7, "SOLID", 0)


def test_guides_are_live_baked_and_swept_as_they_were(path):
    bpy.ops.wm.open_mainfile(filepath=path)
    objects = bpy.data.objects
    for frame in (1, 6):
        bpy.context.scene.frame_set(frame)
        update()
        for name, margin in (("Box", 0), ("Empty", 0.5), ("Hull", 0), ("Baked Box", 0)):
            expected = frame - 2 - margin, frame + 2 + margin, -1 - margin, 1 + margin
            assert guide_span(objects[name]) == near(expected)
        for name in ("Arc", "Baked Arc"):
            assert curve_end(objects[name])[:] == near((1.8 + frame / 5 + FALL, -1.5, 0))
    assert guide_span(api.refresh(objects["Sweep"])) == near((-1, 13, -1, 1))
    objects["Baked Box"].shadow_reach.shadow.live = True
    objects["Cube"].location.y = 3
    update()
    assert guide_span(objects["Baked Box"])[2:] == near((2, 4))


def test_settings_contacts_marks_and_routes(path):
    bpy.ops.wm.open_mainfile(filepath=path)
    objects = bpy.data.objects
    hull, arc = objects["Hull"].shadow_reach.shadow, objects["Arc"].shadow_reach.arc
    assert (hull.shape, hull.source, hull.thickness) == ("HULL", "BOUNDING_BOX", 1)
    assert (arc.preset, arc.time_limit, arc.status) == ("UNITY_XRI", "FALL_PLUS_HALF", "VALID")
    (run,) = objects["Box"].shadow_reach.shadow.contacts
    assert (run.obstacle.name, run.first_frame, run.last_frame) == ("Tower", 7, 11)

    guide = objects["Map"]
    assert guide.shadow_reach.reach.route == objects["Route"]
    for _ in range(2):
        marks = [(m.object.name, m.expect, m.passed) for m in guide.shadow_reach.reach.marks]
        assert marks == [("Exit", "MUST_REACH", True), ("Tower", "MUST_NOT_REACH", True)]
        # One hop at 8 m/s carries 7.9 m at most, and the exit is 10.5 m away.
        assert len(api.add_route(guide, (14, 0, 0)).data.splines) == 2 * 2
        api.refresh(guide)


@pytest.mark.parametrize(
    "change", [{"speed": 9}, {"max_hops": 3}, {"time_limit": "FALL_PLUS_HALF"}]
)
def test_a_saved_map_still_notices_a_change(path, change):
    bpy.ops.wm.open_mainfile(filepath=path)
    guide = bpy.data.objects["Map"]
    if has_old_search(path):
        api.refresh(guide)
    ((name, value),) = change.items()
    before = getattr(guide.shadow_reach.reach, name)
    for current, outdated in ((value, True), (before, False)):
        setattr(guide.shadow_reach.reach, name, current)
        assert api.is_outdated(guide) == outdated
    bpy.data.objects["Tower"].location.y = 0.1
    assert api.is_outdated(guide)


def test_guides_are_plain_objects_without_the_extension(path):
    addon_utils.disable(MODULE)
    try:
        bpy.ops.wm.open_mainfile(filepath=path)
        bpy.context.scene.frame_set(6)
        objects = bpy.data.objects
        assert not hasattr(objects["Box"], "shadow_reach")
        assert guide_span(objects["Box"]) == near((-1, 3, -1, 1))
        assert guide_span(objects["Baked Box"]) == near((4, 8, -1, 1))
        assert curve_end(objects["Baked Arc"]).x == near(3 + FALL)
        assert objects["Map"].data.attributes["hops"].data[0].value == 0
    finally:
        addon_utils.enable(MODULE)


@pytest.mark.parametrize("number", FORMATS[1:])
def test_no_blender_finds_a_saved_guide_outdated(number):
    bpy.ops.wm.open_mainfile(filepath=str(ROOT / f"tests/files/format_{number}.blend"))
    for scene in bpy.data.scenes:
        bpy.context.window.scene = scene
        ours = (obj for obj in scene.objects if obj.shadow_reach.format)
        guides = [obj for obj in ours if obj.shadow_reach.kind != "ROUTE"]
        outdated = [guide.name for guide in guides if api.is_outdated(guide)]
        maps = [guide.name for guide in guides if guide.shadow_reach.kind == "REACH"]
        assert guides and outdated == maps * (number < 4)


@pytest.mark.parametrize("number", FORMATS[1:])
def test_what_format_2_brought(number):
    bpy.ops.wm.open_mainfile(filepath=str(ROOT / f"tests/files/format_{number}.blend"))
    bpy.context.window.scene, objects = bpy.data.scenes["Since Format 2"], bpy.data.objects
    objects["Post"].location.y = 0.25
    update()
    for name in ("True Box", "True Shadow"):  # From the post's foot to the screen.
        assert guide_span(objects[name]) == near((-1, 2, -0.75, 1.25), 1e-3)
    proxy = objects["Post Shadow Proxy"]
    assert guide_span(proxy) == near((-1, 1, -0.75, 1.25))
    assert inner("guides.shadow.proxy").errors_of(proxy).worst == near(0)
    arc = api.refresh(objects["Snapping Arc"]).shadow_reach.arc
    assert (arc.tracing, arc.footing, '"Pad"' in arc.reason) == ("STEAMVR", near(0.2), True)
    assert [(entry.key.name, entry.role) for entry in arc.materials] == [("Glass", "PASS")]

    objects["Post"].location.y = 0
    audit = objects["Audit"]
    assert audit.shadow_reach.reach.walk and len(audit.data.polygons) > 50
    verdict = inner("guides.audit.finding_list").stored_verdict(audit)
    assert verdict.ruling == ("NOT_PROVEN" if number < 4 else "PASSED")
    for leaked in (0, 6 * 4 + 2 * 2):  # The end of the yard, and the top of the post.
        rows = api.refresh(audit).shadow_reach.reach.findings
        assert sum(row.area for row in rows if row.kind == "LEAK") == leaked
        audit.shadow_reach.reach.blockers = None


@pytest.mark.parametrize("number", FORMATS[2:])
def test_what_format_3_brought(number):
    bpy.ops.wm.open_mainfile(filepath=str(ROOT / f"tests/files/format_{number}.blend"))
    stored = bpy.data.objects["Crate Box"].shadow_reach.shadow
    assert [row.material.name for row in stored.contact_materials] == ["Road"]
    assert [row.object.name for row in stored.movers] == ["Van"]
    assert [(run.first_frame, run.last_frame) for run in stored.contacts] == [(1, 3)]


@pytest.mark.parametrize("number", FORMATS[3:])
def test_what_format_4_brought(number):
    bpy.ops.wm.open_mainfile(filepath=str(ROOT / f"tests/files/format_{number}.blend"))
    bpy.context.window.scene = bpy.data.scenes["Since Format 4"]
    guide = api.refresh(bpy.data.objects["Robot Box"])
    stored = guide.shadow_reach.shadow
    assert stored.size[:2] == near((3 + 1.5, 2 + 1.5), 1e-3)
    assert [(row.part.name, row.object.name) for row in stored.obstacle_wholes] == [
        ("Axle", "Cart")
    ]
    assert (len(stored.contacts), len(stored.other_contacts)) == (0, 1)
    lit = bpy.data.objects["Light Map"]
    stored = lit.shadow_reach.light
    assert (stored.threshold, stored.engine, stored.lamps.name) == (near(1 / 9), "GODOT", "Torches")
    assert [(row.name, row.passed) for row in stored.marks] == [("Hideout", True)]
    assert stored.lit_area >= 10 and not api.is_outdated(lit)
