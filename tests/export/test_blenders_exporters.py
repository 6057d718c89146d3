"""Our guides in Blender's own glTF export, and its FBX files through our reader and writer."""

import bpy
import pytest

from scenes import animate, api, cube, floor, hand, inner, select, sun


def gltf_of(path):
    return inner("files.gltf").Gltf.read(path).content


def test_guides_stay_out_of_a_gltf_export_unless_they_are_selected(tmp_path):
    floor(half=3), sun()
    caster, controller = cube(), hand(-40, location=(-2, -2, 1.5))
    own = {obj.name for obj in bpy.data.objects}
    box = api.add_shadow_bounds(caster)
    api.add_shadow_proxy(caster), api.add_teleport_arc(controller), api.add_light_map()
    api.add_play_area(api.add_reach_map(controller, max_hops=1))

    def exported(**options):
        bpy.ops.export_scene.gltf(filepath=str(path := tmp_path / "a.glb"), **options)
        return {node["name"] for node in gltf_of(path)["nodes"]}

    assert exported(export_lights=True) == own
    select(box, caster)
    assert exported(use_selection=True) == {box.name, caster.name}


def test_a_proxy_brings_all_of_its_characters_actions(tmp_path):
    caster = cube()
    for name in ("Idle", "Run", "Walk"):
        animate(caster, "location", {1: 0, 9: len(name)}, 0)
        action = caster.animation_data.action
        action.name = name
        caster.animation_data.nla_tracks.new().strips.new(name, 1, action)
        caster.animation_data.action = None
    api.export_guides(api.add_shadow_proxy(caster), path := tmp_path / "a.glb", "GODOT")
    assert {clip["name"] for clip in gltf_of(path)["animations"]} == {"Idle", "Run", "Walk"}


@pytest.mark.parametrize("length", range(1, 17))
def test_an_fbx_file_is_written_back_byte_for_byte(length, tmp_path):
    """Its footer's padding depends on the file's length."""
    animate(cube("x" * length), "location", {1: 0, 3: 1}, 0)
    bpy.context.scene.frame_end = 3
    bpy.ops.export_scene.fbx(filepath=str(path := tmp_path / "a.fbx"))
    inner("files.fbx_records").FbxFile.read(path).write(copy := tmp_path / "b.fbx")
    assert copy.read_bytes() == path.read_bytes()
