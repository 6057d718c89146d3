import bmesh
import bpy
import numpy as np
import pytest
import shapely

from exports import farthest, in_centimeters, reimport, world_points
from scenes import (
    Refusal,
    animate,
    api,
    box,
    collection,
    cube,
    guide_span,
    hand,
    link,
    load,
    near,
    select,
    slab,
    snapshot,
    sun,
    update,
)

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("ending", [".glb", ".gltf", ".fbx"])
def test_every_frame_comes_back_within_a_millimeter(ending, tmp_path):
    scene = bpy.context.scene
    slab(0, 9, -5, 5)
    animate(caster := cube(location=(0, 9, 0)), "location", {3: 0, 12: 9}, 0)
    animate(lamp := sun(), "rotation_euler", {3: (0, -0.8, 0), 11: (0, -1, 5), 12: (0, -2, 5)})
    animate(controller := hand(), "location", {3: 0, 12: 5}, 0)
    guides = [api.add_shadow_bounds(caster, lamp, shape=s, fit="SUN") for s in ("BOX", "EMPTY")]
    guides[0].parent = caster
    guides.append(api.add_teleport_arc(controller, resolution=8))
    guides.append(api.add_shadow_bounds(cube("Still", location=(0, -9, 0)), sun(), shape="HULL"))
    for guide in guides[:3]:
        api.bake(guide, 3, 12)
    expected = {}
    for frame in range(3, 13):
        scene.frame_set(frame)
        expected[frame] = {guide.name: world_points(guide) for guide in guides}
    scene.frame_set(7)
    select(caster)
    before = snapshot()
    api.export_guides(guides, path := tmp_path / f"guides{ending}")
    assert snapshot() == before
    imported = reimport(path)
    assert set(imported.keys()) == set(expected[3])
    for frame, shapes in expected.items():
        bpy.context.scene.frame_set(frame)
        for name, points in shapes.items():
            assert farthest(world_points(imported[name]), points) < 1e-3, (frame, name)


@pytest.mark.parametrize(
    ("convention", "ending", "names"),
    [
        ("UNREAL", ".fbx", {"Car", "UBX_Car_00", "UBX_Car_01", "UCX_Car_00"}),
        ("GODOT", ".glb", {f"Car Shadow{n}-convcolonly" for n in ("", ".001", ".002")}),
    ],
)
def test_collider_names(convention, ending, names, tmp_path):
    caster, lamp = cube("Car"), sun()
    select(*(api.add_shadow_bounds(caster, lamp, shape=s) for s in ("BOX", "EMPTY", "HULL")))
    before, path = snapshot(), tmp_path / f"碰撞{ending}"
    bpy.ops.shadow_reach.export_guides(filepath=str(path), collider_names=convention)
    assert snapshot() == before
    imported = reimport(path)
    assert {obj.name: obj.type for obj in imported} == dict.fromkeys(names, "MESH")
    update()
    assert [guide_span(obj) for obj in imported if obj.name != "Car"] == [near((-1, 3, -1, 1))] * 3


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing/a.glb", "Cannot write"),
        ("folder.glb", "folder"),
        ("a.txt", "format"),
        ("x" * 300 + ".fbx", "Cannot write"),
    ],
    ids=["missing", "folder", "format", "too long"],
)
def test_bad_paths(name, cause, tmp_path):
    (tmp_path / "folder.glb").mkdir()
    guide = api.add_shadow_bounds(cube(), sun())
    before = snapshot()
    with pytest.raises(Refusal, match=cause):
        api.export_guides(guide, tmp_path / name)
    assert snapshot() == before
    assert [path.name for path in tmp_path.iterdir()] == ["folder.glb"]


@pytest.mark.parametrize("ending", [".glb", ".fbx"])
def test_map_and_route(ending, tmp_path):
    slab(-2, 14, -2, 2)
    guide = api.add_reach_map(hand(), tile_size=2)
    guides = [guide, api.add_route(guide, (13, 1, 0))]
    expected = {obj.name: world_points(obj) for obj in guides}
    api.export_guides(guides, path := tmp_path / f"map{ending}")
    objects = reimport(path)
    assert all(farthest(world_points(objects[n]), points) < 1e-3 for n, points in expected.items())
    assert "Reach Start" in objects["Hand Reach"].material_slots


def fbx_models(path):
    """Each node's name, kind and scale, and the file's unit in centimeters, as written."""
    from io_scene_fbx import parse_fbx

    def child(element, name):
        return next(each for each in element.elems if each.id == name)

    def values(element):
        return {row.props[0]: row.props[4:] for row in child(element, b"Properties70").elems}

    root = parse_fbx.parse(str(path))[0]
    models = {
        each.props[1].split(b"\0")[0].decode(): (
            each.props[2],
            values(each).get(b"Lcl Scaling", [1, 1, 1]),
        )
        for each in child(root, b"Objects").elems
        if each.id == b"Model"
    }
    return models, values(child(root, b"GlobalSettings"))[b"UnitScaleFactor"][0]


@pytest.mark.parametrize("ending", [".glb", ".fbx"])
@pytest.mark.parametrize("meter", [1, 100])
def test_files_are_in_meters_and_a_box_has_its_size_as_its_scale(ending, meter, tmp_path):
    caster, lamp, controller = cube(), sun(), hand(location=(0, 5 * meter, 1.5 * meter))
    if meter == 100:
        in_centimeters(caster)
    guides = [api.add_shadow_bounds(caster, lamp, shape=shape) for shape in ("BOX", "HULL")]
    api.bake(arc := api.add_teleport_arc(controller, max_time=0.5), 1, 2)
    expected = {guide.name: world_points(guide) / meter for guide in (*guides, arc)}
    api.export_guides([*guides, arc], path := tmp_path / f"a{ending}")
    if ending == ".fbx":
        models, unit = fbx_models(path)
        assert (unit, models["Cube Shadow"][1]) == (100, near((4, 2, 0.5)))
    objects = reimport(path)
    assert all(farthest(world_points(objects[n]), points) < 1e-3 for n, points in expected.items())
    assert [objects[name].scale[:] for name in expected] == [
        near((4, 2, 0.5)),
        near((1, 1, 1)),
        near((1, 1, 1)),
    ]


def test_a_hull_keeps_under_unitys_limit_and_still_encloses(tmp_path):
    bpy.ops.mesh.primitive_cylinder_add(vertices=400, location=(0, 0, 1))
    guide = api.add_shadow_bounds(bpy.context.object, sun(), shape="HULL")
    true = shapely.MultiPoint(world_points(guide)[:, :2]).convex_hull
    api.export_guides(guide, path := tmp_path / "hull.glb")
    (hull,) = reimport(path)
    kept = shapely.MultiPoint(world_points(hull)[:, :2]).convex_hull
    assert (len(hull.data.loop_triangles), hull.dimensions.z) == (252, near(0.5))
    assert kept.buffer(1e-5).contains(true) and kept.area < 1.002 * (np.pi + 4)


def test_unreal_names_match_a_mesh_in_the_file(tmp_path):
    root, body, roof = (
        link("Root", location=(5, 0, 0)),
        cube("Body"),
        slab(0, 1, 0, 1, 2, "Roof"),
    )
    body.parent = roof.parent = root
    guide, path = api.add_shadow_bounds(root, sun()), tmp_path / "car.fbx"
    api.export_guides(guide, path, "UNREAL")
    assert set(fbx_models(path)[0]) == {"Body", "UBX_Body_00"}
    before = snapshot()
    api.export_guides(guide, path, "UNREAL", with_casters=True)
    assert snapshot() == before
    models = fbx_models(path)[0]
    assert next(name for name, (kind, _) in models.items() if kind == b"Mesh") == "Body"
    objects = reimport(path)
    update()
    assert set(objects.keys()) == {"Root", "Body", "Roof", "UBX_Body_00"}
    collider = objects["UBX_Body_00"]
    assert (collider.parent.name, guide_span(collider)) == ("Root", near((4, 8, -1, 1)))


def test_level_parts_for_unreal_are_closed_convex_pieces(tmp_path):
    slab(-2, 9, -2, 2)
    blockers = collection(
        "Blockers", box((6, 1, 0), (7, 2, 3), "Crate"), slab(0, 1, 0, 1, 3, "Lid")
    )
    pad = link("Pad", location=(3, 1, 0))
    api.add_teleport_arc(hand(), blockers=blockers, anchors=collection("Anchors", pad))
    select(*blockers.objects, pad)
    bpy.ops.shadow_reach.export_guides(
        filepath=str(path := tmp_path / "a.fbx"), collider_names="UNREAL"
    )
    objects = reimport(path)
    pieces = [f"UCX_SM_Teleport_0{number}" for number in range(3)]
    assert set(objects.keys()) == {"SM_Teleport", "SOCKET_SM_Teleport_00", *pieces}
    volumes = []
    for name in pieces:
        (solid := bmesh.new()).from_mesh(objects[name].data)
        assert all(
            (edge.is_manifold and edge.is_convex) or edge.calc_face_angle() < 1e-4
            for edge in solid.edges
        )
        volumes.append(solid.calc_volume(signed=True) / 100**3)
    assert volumes == near((3, 0.01, 0.01))


@pytest.mark.parametrize("with_casters", [False, True])
def test_fbx_clips_are_a_file_each_and_relative_to_the_root(with_casters, tmp_path):
    (fox,), lamp = load("models/Fox.glb"), sun(35, 60)
    fox.location = (500, 0, 20)
    slab(-900, 900, -900, 900, 20)
    # An Empty, because Blender imports no motion for a mesh under an armature.
    guide = api.add_shadow_bounds(fox, lamp, land_on="SCENE", shape="EMPTY")
    before = snapshot()
    with pytest.warns(UserWarning, match="one heading.*shadow sensor"):
        api.export_guides(guide, tmp_path / "fox.fbx", with_casters=with_casters, per_action=True)
    assert snapshot() == before
    assert {path.stem for path in tmp_path.iterdir()} == {
        "fox",
        "fox@Run",
        "fox@Survey",
        "fox@Walk",
    }
    fox.animation_data.action = next(each for each in bpy.data.actions if "Walk" in each.name)
    if hasattr(fox.animation_data, "action_slot"):
        fox.animation_data.action_slot = fox.animation_data.action.slots[0]
    expected, name = {}, guide.name
    for frame in (0, 5, 17):
        bpy.context.scene.frame_set(frame)
        expected[frame] = world_points(guide) - (0 if with_casters else np.array(fox.location))
    objects = reimport(tmp_path / "fox@Walk.fbx")
    assert ("fox" in objects, bool(objects[name].parent)) == (with_casters, with_casters)
    for frame, points in expected.items():
        bpy.context.scene.frame_set(frame)
        assert farthest(world_points(objects[name]), points) < 0.02  # The fox is 150 long.


def test_clips_are_refused_with_nothing_left_behind(tmp_path):
    caster, lamp = cube(), sun()
    for cause in ("no actions", "scaled unevenly", "cannot be keyed"):
        if cause == "scaled unevenly":
            animate(caster, "location", {1: 0, 5: 3}, 0)
            caster.scale.x, caster.rotation_euler.z = 2, 0.5
        guide = api.add_shadow_bounds(caster, lamp, shape="HULL" if "keyed" in cause else "BOX")
        before = snapshot()
        with pytest.raises(Refusal, match=cause):
            api.export_guides(guide, tmp_path / "a.glb", with_casters=True, per_action=True)
        assert (snapshot(), list(tmp_path.iterdir())) == (before, [])


def test_godots_import_settings_never_replace_the_users(tmp_path):
    api.bake(guide := api.add_shadow_bounds(cube(), sun()), 1, 3)
    (settings := tmp_path / "a.glb.import").write_text("animation/fps=30\n")
    with pytest.warns(UserWarning, match="set the FPS to 24"):
        api.export_guides(guide, tmp_path / "a.glb", "GODOT")
    assert settings.read_text() == "animation/fps=30\n"


@pytest.mark.parametrize(
    ("fps", "enabled", "warns"),
    [("24.0", "false", False), ("24", "true", True), ("240", "false", True)],
)
def test_import_settings_are_read_as_godot_writes_them(fps, enabled, warns, tmp_path, recwarn):
    api.bake(guide := api.add_shadow_bounds(cube(), sun()), 1, 3)
    nodes = (
        f'{{\n"nodes": {{\n"PATH:AnimationPlayer": {{\n"optimizer/enabled": {enabled}\n}}\n}}\n}}'
    )
    text = f'[remap]\n\nimporter="scene"\n\n[params]\n\nanimation/fps={fps}\n'
    text += f'import_script/path="res://shadow_reach_import.gd"\n_subresources={nodes}\n'
    (tmp_path / "a.glb.import").write_text(text, newline="\r\n")
    api.export_guides(guide, tmp_path / "a.glb", "GODOT")
    assert any("FPS" in str(each.message) for each in recwarn) == warns
