"""A shadow proxy in a form that glTF and FBX can hold, and that the sensor scripts can find.

It becomes one piece for each part of the character. A rigid part's piece is a child of that part.
A skinned part's piece is skinned itself, and names the part in its material, after `MARKER`. The
sensors know a piece by that material, which outlasts a renaming, and is clear.
"""

from typing import cast

import bpy
import numpy as np
from bpy.types import HookModifier, Mesh, Object, Scene

from ...core.geometry.arrays import Array
from ...core.shadow.proxy import shards
from ...scene import bulk
from ...scene.write import helpers, proxy_parts
from ...scene.write.materials import clear_material
from . import names

MARKER = "Shadow Proxy"


def split(proxy: Object, name: str, scratch: Scene, aliases: names.Aliases) -> None:
    """Put pieces with this name in the place of a proxy's copy."""
    assert isinstance(proxy.data, Mesh)
    points = bulk.read(proxy.data.vertices, "co", np.float32, 3)
    bones = [[each.group for each in vertex.groups] for vertex in proxy.data.vertices]
    parts = np.array(proxy_parts.names_of(proxy))
    is_left = np.ones(len(points), bool)
    pieces = []

    # No format has hooks, so each one's points hang from its object.
    for hook in [each for each in proxy.modifiers if isinstance(each, HookModifier)]:
        own = np.array(hook.vertex_indices)
        if len(own) and hook.object:
            bound = np.array(hook.matrix_inverse, float)
            piece = bpy.data.objects.new(name, _mesh(points[own] @ bound[:3, :3].T + bound[:3, 3]))
            piece.parent = hook.object
            pieces.append((piece, ""))
            is_left[own] = False
        proxy.modifiers.remove(hook)

    for part in np.unique(parts[is_left]).tolist():
        own = np.flatnonzero(is_left & (parts == part))
        piece = cast(Object, proxy.copy())
        piece.data = _mesh(points[own])
        groups = [piece.vertex_groups.new(name=group.name) for group in proxy.vertex_groups]
        for number, old in enumerate(np.resize(own, max(len(own), 3))):
            for bone in bones[old]:
                groups[bone].add([number], 1, "REPLACE")
        pieces.append((piece, part))
    bpy.data.objects.remove(proxy)

    for number, (piece, part) in enumerate(pieces):
        scratch.collection.objects.link(piece)
        material = clear_material()
        aliases.give(material, f"{MARKER} {part}".strip())
        cast(Mesh, piece.data).materials.append(material)
        aliases.give(piece, f"{name} {number + 1}" if number else name)


def _mesh(points: Array) -> Mesh:
    """One or two points are repeated, a hair aside, to make a triangle."""
    if len(points) < 3:
        points = np.resize(points, (3, 3)) + 1e-4 * max(np.abs(points).max(), 1e-3) * np.eye(3)
    mesh = helpers.mesh_of(points, shards(points, np.zeros(len(points))))
    mesh.shade_smooth()  # Or exporters would split the points by their faces.
    return mesh
