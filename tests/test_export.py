import bpy
import numpy as np
import pytest
from scenes import (
    Refusal,
    animate,
    api,
    corners,
    cube,
    guide_span,
    hand,
    near,
    select,
    slab,
    snapshot,
    sun,
    update,
)


def reimport(path):
    bpy.ops.wm.read_homefile(use_empty=True)
    if path.suffix == ".fbx":
        bpy.ops.import_scene.fbx(filepath=str(path), anim_offset=0)
    else:
        bpy.ops.import_scene.gltf(filepath=str(path))
    return bpy.data.objects


def world_points(obj):
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    if obj.type == "EMPTY":
        return corners(evaluated)
    return np.array([evaluated.matrix_world @ v.co for v in evaluated.to_mesh().vertices])


def farthest(a, b):
    gaps = np.linalg.norm(a[:, None] - b, axis=2)
    return max(gaps.min(axis=0).max(), gaps.min(axis=1).max())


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
    for guide in guides:
        api.bake(guide, 3, 12)
    guides.append(api.add_shadow_bounds(cube("Still", location=(0, -9, 0)), sun(), shape="HULL"))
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
        ("UNREAL", ".fbx", {"UBX_Car_00", "UBX_Car_01", "UCX_Car_00"}),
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
    assert [guide_span(obj) for obj in imported] == [near((-1, 3, -1, 1))] * 3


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
