"""What a file needs, beyond Blender's exporter, for Godot to take it as it is meant."""

import configparser
import math
from collections.abc import Collection
from pathlib import Path
from typing import Any

from ..core.messages import Message
from .companions import Companions

_BODY = "OMI_physics_body"
_SHAPE = "OMI_physics_shape"
_POINTER = "KHR_animation_pointer"
_SCRIPT = "shadow_reach_import.gd"
# Without the importer and the naming versions, Godot would fall back on those of Godot 4.1.
_SETTINGS = """[remap]

importer="scene"

[params]

animation/fps={fps:g}
fbx/importer=0
fbx/naming_version=2
gltf/naming_version=2
import_script/path="{script}"
_subresources={{"nodes": {{"PATH:AnimationPlayer": {{"optimizer/enabled": false}}}}}}
"""


def write_settings(beside: Companions, fps: float) -> list[Message]:
    """Add import settings beside a file, and the import script that they name. Return warnings.

    Godot resamples every clip at 30 frames a second and then drops keys, and puts every body on
    layer 1. Nothing inside a file can stop that, but it heeds a .import file beside it.
    """
    name = f"{beside.written.name}.import"
    warnings = beside.add_script("godot", _SCRIPT)
    settings = beside.existing(name)
    if settings is None:
        beside.add(name, _SETTINGS.format(fps=fps, script=_SCRIPT))
    elif not _has_our_settings(settings, fps):
        warnings.append(
            Message(
                '"{name}" was left as it is. Delete it and export again. Or in Godot\'s import '
                "settings, set the FPS to {fps:g}, switch the animation optimizer off, and choose "
                "{script} as the import script.",
                name=name,
                fps=fps,
                script=_SCRIPT,
            )
        )
    return warnings


def _has_our_settings(settings: Path, fps: float) -> bool:
    # Godot spreads a dictionary over lines that are not indented, which read as keys with no value.
    parser = configparser.RawConfigParser(delimiters=["="], allow_no_value=True, strict=False)
    try:
        parser.read(settings, encoding="utf-8-sig")
        has_rate = math.isclose(parser.getfloat("params", "animation/fps"), fps, rel_tol=1e-4)
    except (configparser.Error, ValueError):
        return False
    lines = (f"{key}{value}" for key, value in parser.items("params"))
    has_script = parser.get("params", "import_script/path", fallback='""') != '""'
    return has_rate and has_script and any('"optimizer/enabled": false' in line for line in lines)


def make_areas(gltf: dict[str, Any], boxes: Collection[str]) -> None:
    """Make areas of the nodes with these names, in a glTF file's JSON.

    Each node's scale becomes the size of a box shape, for Godot scales no shape unevenly.
    """
    shapes: list[dict[str, Any]] = []
    targets = [each["target"] for clip in gltf.get("animations", ()) for each in clip["channels"]]
    for number, node in enumerate(gltf["nodes"]):
        if node["name"] not in boxes:
            continue
        pointer = {"pointer": f"/extensions/{_SHAPE}/shapes/{len(shapes)}/box/size"}
        node["extensions"] = {_BODY: {"trigger": {"shape": len(shapes)}}}
        shapes.append({"type": "box", "box": {"size": node.pop("scale", [1, 1, 1])}})
        for target in (each for each in targets if each == {"node": number, "path": "scale"}):
            del target["node"]
            target.update(path="pointer", extensions={_POINTER: pointer})
    gltf.setdefault("extensions", {})[_SHAPE] = {"shapes": shapes}
    gltf.setdefault("extensionsUsed", []).extend([_BODY, _SHAPE, _POINTER])
