"""The mesh of a map: one face for each tile, with its values as face attributes."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Mesh

from ...core.geometry.arrays import Array
from ..read.meshes import attribute
from .materials import Color, new_material, set_color

_LAYOUTS: dict[str, tuple[str, int, type]] = {
    "INT": ("value", 1, np.int32),
    "BOOLEAN": ("value", 1, np.bool_),
    "FLOAT": ("value", 1, np.float32),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
    "FLOAT_COLOR": ("color", 4, np.float32),  # Blender's only plain type of four numbers.
}


def add_faces(mesh: Mesh, counts: Array) -> None:
    """Give the mesh faces with so many corners each, in place of all that it has."""
    total = int(counts.sum())
    mesh.clear_geometry()
    mesh.vertices.add(total)
    mesh.loops.add(total)
    mesh.loops.foreach_set("vertex_index", np.arange(total, dtype=np.int32))
    mesh.polygons.add(len(counts))
    mesh.polygons.foreach_set("loop_start", (np.cumsum(counts) - counts).astype(np.int32))


def write_layer(mesh: Mesh, name: str, kind: str, values: Array) -> None:
    key, _, dtype = _LAYOUTS[kind]
    layers: Any = mesh.attributes
    layer = layers.get(name) or layers.new(name, kind, "FACE")
    layer.data.foreach_set(key, values.astype(dtype).ravel())


def read_layer(mesh: Mesh, name: str, kind: str) -> Array:
    """Return a row for each face, or none if the mesh lacks that attribute."""
    rows = attribute(mesh, name, *_LAYOUTS[kind])
    return rows.astype(float) if rows.shape[1] > 1 else rows[:, 0]


def set_materials(mesh: Mesh, entries: Sequence[tuple[str, Color]]) -> None:
    """Color by materials, because they are what Solid shading shows by default."""
    own = [material for material in mesh.materials if material and material.users == 1]
    materials = own[: len(entries)] + [new_material(*entry) for entry in entries[len(own) :]]
    for material, (name, color) in zip(materials, entries, strict=True):
        material.name = name
        set_color(material, color)
    bpy.data.batch_remove(own[len(entries) :])
    mesh.materials.clear()
    for material in materials:
        mesh.materials.append(material)
