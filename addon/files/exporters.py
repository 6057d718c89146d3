"""Runs Blender's own exporters on a scene of stand-ins, so that the user's is not touched."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum
from pathlib import Path

import bpy
from bpy.types import Scene

from ..core import interrupts
from ..core.errors import ShadowReachError
from ..scene.write.new_data import NewData
from .operator_output import cause_of

SUFFIXES = (".glb", ".gltf", ".fbx")
SCRATCH = "shadow_reach_scratch"  # A custom property, on the scene that we export.


class Motion(Enum):
    """What a file gets as animation. The values are the glTF exporter's modes."""

    STILL = "ACTIONS"  # Nothing.
    KEYS = "ACTIVE_ACTIONS"  # The objects' own keys.
    SCENE = "SCENE"  # All that moves in the frame range, whatever moves it.
    CLIPS = "NLA_TRACKS"  # One clip for all the tracks of a name.


@contextmanager
def scratch_scene(like: Scene) -> Iterator[Scene]:
    """Yield an empty scene with the same clock, in meters.

    It goes with all that is made meanwhile.
    """
    made = NewData()
    try:
        scene = bpy.data.scenes.new("Guides")
        scene[SCRATCH] = True
        scene.render.fps = like.render.fps
        scene.render.fps_base = like.render.fps_base
        yield scene
    finally:
        interrupts.finish(made.remove)


def write(scene: Scene, path: Path, motion: Motion) -> None:
    """Write an FBX file if the path ends so, and else a .glb file.

    These options are the ones that bring baked keys back exactly.
    """
    options: dict[str, object]
    if path.suffix.lower() == ".fbx":
        name = "fbx"
        options = {
            "apply_scale_options": "FBX_SCALE_UNITS",  # The default puts 100x on every node.
            "add_leaf_bones": False,
            "mesh_smooth_type": "FACE",  # Unreal warns of a file with no smoothing groups.
            "path_mode": "COPY",
            "embed_textures": True,
            "bake_anim": motion is not Motion.STILL,
            "bake_anim_use_all_actions": False,
            "bake_anim_use_nla_strips": False,
            "bake_anim_simplify_factor": 0,
        }
    else:
        name = "gltf"
        options = {
            "export_format": "GLB",
            "export_apply": True,
            "export_animations": motion is not Motion.STILL,
            "export_animation_mode": motion.value,
            "export_anim_scene_split_object": False,
            "export_optimize_animation_keep_anim_object": True,  # A clip may hold a part still.
            "export_current_frame": motion is Motion.STILL,
            "export_rest_position_armature": motion is not Motion.STILL,
            "export_morph_normal": False,
            "export_lights": True,
            "export_import_convert_lighting_mode": "COMPAT",  # The default is 683 times as bright.
            "use_active_scene": True,
        }
    if name not in dir(bpy.ops.export_scene):
        raise ShadowReachError(
            "Blender's {name} exporter is switched off. Enable it in Preferences > Add-ons.",
            name=name,
        )
    window = bpy.context.window
    shown = (window.scene, window.view_layer) if window else None
    try:
        with (
            interrupts.postponed(),
            bpy.context.temp_override(
                scene=scene, view_layer=scene.view_layers[0], active_object=None
            ),
        ):
            getattr(bpy.ops.export_scene, name)(filepath=str(path), **options)
    except RuntimeError as error:
        raise ShadowReachError(
            "The export failed: {cause}. Try another path or format.", cause=cause_of(error)
        ) from error
    finally:
        # The glTF exporter switches the window to the scene that it writes.
        if window and shown and window.scene != shown[0]:
            window.scene, window.view_layer = shown
