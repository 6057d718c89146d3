"""What a material does to light, and to a teleport, as the scene's render engine has it."""

from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Scene

from .expressions import UNKNOWN, Formula, Value
from .images import Images
from .shader_nodes import ShaderReader


@dataclass(frozen=True)
class Look:
    """The defaults are those of a solid material. An opacity is from 0, for clear, to 1."""

    opacity: Value = 1.0  # To shadow rays.
    seen_opacity: Value = 1.0  # To the camera.
    is_unread: bool = False  # Whether it counts as solid because we cannot read its nodes.
    is_glass: bool = False
    is_fog: bool = False  # Whether it is a volume with no surface.
    # If it could be a toon outline's: one flat color, on the fronts of faces alone. Else None.
    outline_brightness: float | None = None

    @property
    def is_solid(self) -> bool:
        return self.opacity == 1

    @property
    def is_textured(self) -> bool:
        """Whether what it does to light varies over a face."""
        return isinstance(self.opacity, Formula) or isinstance(self.seen_opacity, Formula)


def engine_target(scene: Scene) -> str:
    """Return which of a material's outputs the scene renders."""
    return "CYCLES" if str(scene.render.engine) == "CYCLES" else "EEVEE"


def uses_nodes(block: Any) -> bool:
    """Since Blender 5 all materials and lights do."""
    return block.node_tree is not None and (bpy.app.version >= (5, 0, 0) or block.use_nodes)


def read(material: Any, target: str, images: Images | None) -> Look:
    """With no `images`, the look is only for comparing, and its textures cannot be sampled."""
    tree: Any = material.node_tree
    output = tree.get_output_node(target) if uses_nodes(material) else None
    if output is None:
        brightness = max(material.diffuse_color[:3]) if material.use_backface_culling else None
        return Look(outline_brightness=brightness)
    surface = output.inputs["Surface"]
    shadow = ShaderReader(images, for_shadow=True)
    if not shadow.source(surface, ())[0].is_output:
        is_fog = shadow.source(output.inputs["Volume"], ())[0].is_output
        return Look(0.0, 0.0, is_fog=True) if is_fog else Look()

    opacity = shadow.opacity(surface) if material.use_transparent_shadow else 1.0
    is_unread = opacity is UNKNOWN
    if is_unread or opacity == 1:
        seen: Value = 1.0  # What stops all light takes the shadow, whatever the camera sees.
        opacity = 1.0
    else:
        seen = ShaderReader(images, for_shadow=False).opacity(surface)
    from_behind = ShaderReader(None, for_shadow=False, backfacing=1.0)
    is_one_sided = material.use_backface_culling or (
        isinstance(seen, Formula) and from_behind.opacity(surface) == 0
    )
    return Look(
        opacity,
        1.0 if seen is UNKNOWN else seen,
        is_unread,
        shadow.has_glass,
        outline_brightness=_flat_brightness(material) if is_one_sided else None,
    )


def _flat_brightness(material: Any) -> float | None:
    """Return the brightness of a material that has no texture."""
    nodes = material.node_tree.nodes
    if any(node.type.startswith("TEX_") for node in nodes):
        return None
    colors = (
        socket.default_value
        for node in nodes
        if node.type != "BSDF_TRANSPARENT" and any(each.is_linked for each in node.outputs)
        for socket in node.inputs
        if socket.identifier in {"Base Color", "Color"}
    )
    return max((float(max(color[:3])) for color in colors), default=0.0)
