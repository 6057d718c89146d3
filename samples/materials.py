"""Materials that let light through, as artists and importers make them."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

from . import shapes, stage


def new(name: str = "Material") -> Any:
    """Return a material with a Principled BSDF."""
    material: Any = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0, 0):
        material.use_nodes = True
    return material


def node(material: Any, kind: str, *inputs: Any, **properties: Any) -> Any:
    """Add a node. Each of the `inputs` is an output to link, a value, or None to pass one over."""
    tree = getattr(material, "node_tree", material)
    made = tree.nodes.new(f"ShaderNode{kind}")
    for name, value in properties.items():
        setattr(made, name, value)
    for socket, value in zip((each for each in made.inputs if each.enabled), inputs, strict=False):
        if value is not None:
            feed(socket, value)
    return made


def feed(socket: Any, value: Any) -> None:
    if isinstance(value, bpy.types.NodeSocket):
        socket.id_data.links.new(value, socket)
    else:
        socket.default_value = value


def principled(material: Any) -> Any:
    return next(each for each in material.node_tree.nodes if each.type == "BSDF_PRINCIPLED")


def output(material: Any) -> Any:
    return next(each for each in material.node_tree.nodes if each.type == "OUTPUT_MATERIAL")


def with_alpha(alpha: float, name: str = "Pane") -> Any:
    material = new(name)
    feed(principled(material).inputs["Alpha"], alpha)
    return material


def image(alphas: Any, name: str = "Alpha") -> Any:
    """Return a packed white image with these (height, width) alphas."""
    height, width = np.shape(alphas)
    made: Any = bpy.data.images.new(name, width, height, alpha=True)
    pixels = np.ones((height, width, 4), np.float32)
    pixels[..., 3] = alphas
    made.pixels.foreach_set(pixels.ravel())
    made.pack()
    return made


def textured(alphas: Any, repeats: float = 1, name: str = "Cutout") -> Any:
    """Return a material with glTF's alpha clip of an image, which is tiled by a Mapping node."""
    material = new(name)
    uv = node(material, "UVMap").outputs[0]
    placed = node(material, "Mapping", uv, None, None, (repeats, repeats, 1)).outputs[0]
    alpha = node(material, "TexImage", placed, image=image(alphas)).outputs["Alpha"]
    is_cut = node(material, "Math", alpha, 0.5, operation="LESS_THAN").outputs[0]
    kept = node(material, "Math", 1, is_cut, operation="SUBTRACT").outputs[0]
    feed(principled(material).inputs["Alpha"], kept)
    return material


def chain_link(repeats: float) -> Any:
    """Diagonal wires, which cover 15/64 of it."""
    y, x = np.indices((64, 64))
    return textured(((x + y) % 64 < 8) | ((x - y) % 64 < 8), repeats, "Chain Link")


def card(material: Any, corners: Sequence[stage.Triple], name: str = "Card") -> Any:
    """Return a quad with the whole of the UV square on it."""
    made: Any = shapes.mesh(name, corners, [(0, 1, 2, 3)])
    made.data.uv_layers.new().uv.foreach_set("vector", [0, 0, 1, 0, 1, 1, 0, 1])
    made.data.materials.append(material)
    return made
