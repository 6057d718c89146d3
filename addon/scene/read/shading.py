"""Tells whether light goes through a material."""

from typing import Any, cast

from bpy.types import Material

from ..participation import with_subgroups

_CLEAR_SHADERS = {"BSDF_TRANSPARENT", "BSDF_GLASS", "BSDF_REFRACTION"}


def is_see_through(material: Material) -> bool:
    """Return whether it is glass, is partly transparent, or has holes from an alpha texture."""
    if material.node_tree is None:
        return bool(cast(Any, material.diffuse_color)[3] < 1)
    nodes = (node for tree in with_subgroups(material.node_tree) for node in tree.nodes)
    return any(map(_lets_light_through, nodes))


def _lets_light_through(node: Any) -> bool:
    if not any(output.is_linked for output in node.outputs):
        return False
    if node.type != "BSDF_PRINCIPLED":
        return node.type in _CLEAR_SHADERS
    alpha = node.inputs["Alpha"]
    transmission = node.inputs["Transmission Weight"]
    is_mapped = alpha.is_linked or transmission.is_linked
    return bool(is_mapped or alpha.default_value < 1 or transmission.default_value > 0)
