"""What a glTF file needs, beyond Blender's exporter, for Godot to play a moving box exactly."""

import json
import struct
from collections.abc import Collection
from pathlib import Path
from typing import Any

from ..core.messages import Message

_BODY, _SHAPE, _POINTER = "OMI_physics_body", "OMI_physics_shape", "KHR_animation_pointer"
_HEADER = struct.Struct("<4sIII4s")  # Of a .glb: magic, version, length; the JSON's length, type.
# Without the importer and the naming versions, Godot would fall back on those of Godot 4.1.
_SETTINGS = """[remap]

importer="scene"

[params]

animation/fps={fps:g}
fbx/importer=0
fbx/naming_version=2
gltf/naming_version=2
_subresources={{"nodes": {{"PATH:AnimationPlayer": {{"optimizer/enabled": false}}}}}}
"""


def finish(written: Path, destination: Path, boxes: Collection[str], fps: float) -> list[Message]:
    """Make areas of the nodes with these names, and add import settings. Returns warnings.

    Godot resamples every clip at 30 frames a second and then drops keys. Nothing inside a file
    can stop that, but it heeds the settings in a .import file beside it.
    """
    if boxes and written.suffix.lower() != ".fbx":
        _edit(written, boxes)
    settings = destination.with_name(f"{destination.name}.import")
    if not settings.exists():
        written.with_name(settings.name).write_text(_SETTINGS.format(fps=fps), encoding="utf-8")
        return []
    old = settings.read_text(encoding="utf-8", errors="replace")
    if f"animation/fps={fps:g}\n" in old and '"optimizer/enabled": false' in old:
        return []
    return [
        Message(
            '"{name}" was left as it is. In Godot\'s import settings, set the FPS to {fps:g} and '
            "switch the animation optimizer off.",
            name=settings.name,
            fps=fps,
        )
    ]


def _edit(path: Path, boxes: Collection[str]) -> None:
    data = path.read_bytes()
    if path.suffix.lower() == ".gltf":
        path.write_text(json.dumps(_with_areas(json.loads(data), boxes), indent=1))
        return
    magic, version, _, size, kind = _HEADER.unpack_from(data)
    end = _HEADER.size + size
    text = json.dumps(_with_areas(json.loads(data[_HEADER.size : end]), boxes)).encode()
    text += b" " * (-len(text) % 4)
    header = _HEADER.pack(magic, version, len(data) - size + len(text), len(text), kind)
    path.write_bytes(header + text + data[end:])


def _with_areas(gltf: dict[str, Any], boxes: Collection[str]) -> dict[str, Any]:
    """Each node's scale becomes the size of a box shape, for Godot scales no shape unevenly."""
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
    return gltf
