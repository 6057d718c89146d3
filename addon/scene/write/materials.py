"""Gives guides their colors."""

import bpy
from bpy.types import Material, NodeSocket

from .objects import assign

Color = tuple[float, float, float, float]  # Linear, with alpha.


def new_material(name: str, color: Color) -> Material:
    """Return a material that looks the same in Solid shading and in a render."""
    material = bpy.data.materials.new(name)
    if material.node_tree is None:
        material.use_nodes = True
    set_color(material, color)
    return material


def color_targets(material: Material) -> list[tuple[Material | NodeSocket, str]]:
    """Return every property that holds the material's color."""
    targets: list[tuple[Material | NodeSocket, str]] = [(material, "diffuse_color")]
    for node in material.node_tree.nodes if material.node_tree else ():
        if node.type == "BSDF_PRINCIPLED":
            targets.append((node.inputs[0], "default_value"))
    return targets


def set_color(material: Material, color: Color) -> None:
    for target, name in color_targets(material):
        assign(target, name, color)


def clear_material() -> Material:
    """Return a material that is wholly transparent."""
    material = new_material("Clear", (0, 0, 0, 0))
    for node in material.node_tree.nodes if material.node_tree else ():
        if node.type == "BSDF_PRINCIPLED":
            assign(node.inputs["Alpha"], "default_value", 0.0)
    return material
