"""Our files in a real Godot. Set GODOT to the program; `.ci/godot` gets one."""

import bpy
import numpy as np
import pytest
import shapely

from characters import play, true_box
from exports import farthest, in_centimeters, in_godot, world_points
from scenes import (
    animate,
    api,
    box,
    collection,
    cube,
    hand,
    inner,
    link,
    load,
    near,
    slab,
    snapshot,
    sun,
    world_triangles,
)

pytestmark = [pytest.mark.godot, pytest.mark.filterwarnings("ignore:The clips hold")]


def imported(path, moments=((None, None),), twin=None):
    """The clips, and the nodes at each (clip, seconds)."""
    job = {"file": path.name, "moments": list(moments), "twin": twin}
    seen, printed = in_godot(path.parent, "look", job)
    assert "ERROR" not in printed and "WARNING" not in printed, printed
    return seen["clips"], seen["moments"]


def shapes(nodes):
    """By the name of its body: each shape's class and points. None may be scaled unevenly."""
    found = [node for node in nodes if node["kind"].endswith("Shape3D")]
    assert all(np.ptp(node["scale"]) < 1e-4 * node["scale"][0] for node in found)
    return {node["parent"]: (node["kind"], np.array(node["points"])) for node in found}


@pytest.mark.parametrize(("ending", "meter"), [(".glb", 1), (".gltf", 100), (".fbx", 100)])
def test_still_colliders(ending, meter, tmp_path):
    caster, lamp = cube(), sun(30, 50)
    caster.rotation_euler.z = 0.4
    if meter == 100:
        in_centimeters(caster)
    guides = [
        api.add_shadow_bounds(caster, lamp, shape=s, fit="SUN") for s in ("BOX", "EMPTY", "HULL")
    ]
    for guide, name in zip(guides, ("Box", "空物体", "Hull"), strict=True):
        guide.name = name
    api.export_guides(guides, path := tmp_path / f"still{ending}", "GODOT")
    found = shapes(imported(path)[1][0])
    assert set(found) == {"Box", "空物体", "Hull"}
    for guide in guides:
        kind, points = found[guide.name]
        assert kind == "ConvexPolygonShape3D"
        assert farthest(points, world_points(guide) / meter) < 2e-3


@pytest.mark.parametrize(
    ("ending", "names", "meter", "with_casters"),
    [(".glb", "GODOT", 1, False), (".gltf", "GODOT", 100, True), (".fbx", "NONE", 1, False)],
)
def test_every_frame_of_a_baked_box(ending, names, meter, with_casters, tmp_path):
    """The sun swings and jumps, so that resampling or dropping a key would show."""
    animate(caster := cube(), "location", {3: 0, 26: 9}, 0)
    animate(caster, "rotation_euler", {3: 0, 26: 2}, 2)
    keys = {3: (0, -0.8, 0), 12: (0, -0.3, 1), 13: (0, -1.2, 2), 26: (0, -1, 5)}
    animate(lamp := sun(), "rotation_euler", keys)
    if meter == 100:
        in_centimeters(caster)
    api.bake(guide := api.add_shadow_bounds(caster, lamp, fit="SUN"), 3, 26)
    api.export_guides(guide, path := tmp_path / f"baked{ending}", names, with_casters=with_casters)
    if names == "NONE":  # As the manual says to set it.
        inner("files.godot").write_settings(inner("files.companions").Companions(path, path), 24)
    first = 3 * (ending == ".fbx")  # Godot trims an FBX clip to its keys.
    # A second instance, at another time, must not share the box's shape.
    _, moments = imported(path, [(None, (frame - first) / 24) for frame in range(3, 27)], twin=0.5)
    for frame, nodes in enumerate(moments, 3):
        bpy.context.scene.frame_set(frame)
        named = {node["name"]: node for node in nodes}
        if names == "GODOT":
            kind, points = shapes(nodes)["Cube Shadow"]
            assert (kind, named["Cube Shadow"]["kind"]) == ("BoxShape3D", "Area3D")
        else:
            points = np.array(named["Cube Shadow"]["points"])
        assert farthest(points, world_points(guide) / meter) < 2e-3, frame
        if with_casters:
            assert named["Cube Shadow"]["parent"] == "Cube"
            assert farthest(np.array(named["Cube"]["points"]), world_points(caster) / meter) < 2e-3


@pytest.mark.parametrize(
    ("model", "wanted"),
    [
        ("models/Fox.glb", {"Run": 27, "Survey": 82, "Walk": 17}),
        ("models/kenney_platformer/character.glb", {"idle": 8, "walk": 8, "jump": 8}),
    ],
)
def test_a_clip_for_each_action(model, wanted, tmp_path):
    (root,), lamp = load(model), sun(35, 60)
    root.location.x, root.rotation_mode, root.rotation_euler.z = 3, "XYZ", 0.7
    guide = api.add_shadow_bounds(root, lamp, fit="SUN")
    before, path = snapshot(), tmp_path / "clips.glb"
    api.export_guides(guide, path, "GODOT", with_casters=True, per_action=True)
    assert snapshot() == before
    asked = [(name, frame) for name, last in wanted.items() for frame in range(last + 1)]
    clips, moments = imported(path, [(name, frame / 24) for name, frame in asked])
    assert set(wanted) <= set(clips)
    for (name, frame), nodes in zip(asked, moments, strict=True):
        play(name, frame)
        ((_, points),) = shapes(nodes).values()
        expected = true_box(world_triangles().reshape(-1, 3), lamp)
        assert farthest(points, expected) < 5e-4 * np.ptp(expected), (name, frame)
        for node in (node for node in nodes if node["kind"] == "MeshInstance3D"):
            if len(node["points"]) > 1:
                part = world_points(bpy.data.objects[node["name"]])
                assert farthest(np.array(node["points"]), part) < 2e-3, (name, frame)


def test_blockers_anchors_and_the_teleport_area(tmp_path):
    slab(-2, 14, -2, 2)
    wall = box((6, 1, 0), (7, 2, 3), "Glass")
    wall.scale.y, pad = -1, link("Pad", location=(3, 1, 0))
    lava = link("Lava", location=(5, -1, 0))
    lava.empty_display_type, lava.empty_display_size = "CUBE", 0.5
    named = {"blockers": collection("Blockers", wall, lava), "anchors": collection("Anchors", pad)}
    wall.hide_set(True)
    api.mark(slab(-2, 10, -2, 2, 0.001, "Inside"), "PLAY_AREA")
    guide = api.add_reach_map(hand(), **named)
    seals, area = api.seal_leaks(guide), api.add_teleport_area(guide)
    api.export_guides([guide, area], path := tmp_path / "level.glb", "GODOT")
    nodes = imported(path)[1][0]
    found, named = shapes(nodes), {node["name"]: node for node in nodes}
    for obj, layer in ((wall, 10), (seals, 10), (area, 9)):
        assert (found[obj.name][0], named[obj.name]["layer"]) == (
            "ConcavePolygonShape3D",
            1 << layer - 1,
        )
        points, own = found[obj.name][1], world_points(obj) + np.array([0, 0, 0.02 * (obj == area)])
        assert np.linalg.norm(own[:, None] - points, axis=2).min(axis=1).max() < 2e-3
        assert points.max(axis=0) - own.max(axis=0) == near((0, 0, 0.252 * (obj != area)), 2e-3)
    assert (named["Lava"]["kind"], named["Lava"]["layer"]) == ("Area3D", 512)
    assert np.ptp(found["Lava"][1], axis=0) == near((1, 1, 1), 2e-3)
    region = named[f"{area.name} Navigation"]
    assert (region["kind"], named["Pad"]["points"][0]) == ("NavigationRegion3D", near((3, 1, 0)))
    assert np.ptp(region["points"], axis=0)[:2] == near((11.25, 3.25), 0.3)


@pytest.mark.core
@pytest.mark.parametrize(
    ("level", "point"), [("dungeon.obj", (16.83, 0.97, 10)), ("hall.glb", (0.89, -4.43, 0.04))]
)
def test_the_navmesh_of_a_real_level_has_no_errors_and_no_specks(level, point, tmp_path):
    load(f"levels/{level}")
    guide = api.add_reach_map(link("Start", location=point))
    area = api.add_teleport_area(guide)
    api.export_guides(area, path := tmp_path / "area.glb", "GODOT")
    (region,) = (node for node in imported(path)[1][0] if node["kind"] == "NavigationRegion3D")
    points, polygons = np.array(region["points"]), np.array(region["polygons"], int)
    sizes = inner("core.geometry.triangles").areas(points[polygons])
    islands = inner("core.geometry.topology").components(
        len(points), np.vstack([polygons[:, :2], polygons[:, 1:]])
    )
    areas = np.bincount(islands[polygons[:, 0]], sizes)
    assert areas[areas > 0].min() > 0.75
    corners = world_points(area)[[face.vertices[:] for face in area.data.loop_triangles]][..., :2]
    # The hall has one floor just over another, so the area's faces count too much.
    plan = shapely.union_all(shapely.polygons(corners))
    assert 0.7 * plan.area < areas.sum() < sum(face.area for face in area.data.polygons)
