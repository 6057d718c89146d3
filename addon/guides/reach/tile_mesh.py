"""A reach map as a mesh: one face a tile, with its values as face attributes."""

import math
from typing import Any

import mathutils
import numpy as np
from bpy.types import Mesh

from ...core.geometry.arrays import Array
from ...core.messages import Message
from ...core.reach.reach_map import ReachMap
from ...scene.meshes import attribute
from ...scene.write.objects import Color, new_material, set_color

# Hops run from light to dark in one hue, and the two findings have shapes of their own, so that
# nothing depends on telling hues apart.
START: Color = (1.0, 1.0, 1.0, 1.0)
UNREACHABLE: Color = (0.85, 0.04, 0.02, 1.0)
NO_RETURN: Color = (1.0, 0.7, 0.0, 1.0)
_FEWEST_HOPS, _MOST_HOPS = np.array([0.42, 0.9, 0.95]), np.array([0.1, 0.2, 0.65])
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * 0.46
_DIAMOND = np.array([(0, -1), (1, 0), (0, 1), (-1, 0)]) * 0.46
_TRIANGLE = np.array([(-1, -1), (1, -1), (0, 1), (0, 1)]) * 0.46
_BANDS = 6
_LIFT = 0.02  # Meters above the floor.

# The attribute, the field of the map, and the attribute's type.
_ATTRIBUTES = (
    ("hops", "hops", "INT"),
    ("can_return", "can_return", "BOOLEAN"),
    ("stand_point", "points", "FLOAT_VECTOR"),
    ("stand_normal", "normals", "FLOAT_VECTOR"),
    ("previous_tile", "previous", "INT"),
    ("launch_velocity", "velocities", "FLOAT_VECTOR"),
    ("flight_time", "times", "FLOAT"),
)
_LAYOUTS: dict[str, tuple[str, int, type]] = {
    "INT": ("value", 1, np.int32),
    "BOOLEAN": ("value", 1, np.bool_),
    "FLOAT": ("value", 1, np.float32),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
}


def legend(most_hops: int) -> list[tuple[Message, Color]]:
    """A label and a color for each material slot."""
    width = _band_width(most_hops)
    firsts = range(1, most_hops + 1, width)
    entries = [
        (Message("Out of Reach"), UNREACHABLE),
        (Message("No Way Back"), NO_RETURN),
        (Message("Start"), START),
    ]
    for first, share in zip(firsts, np.linspace(0, 1, len(firsts)), strict=True):
        if (last := min(first + width - 1, most_hops)) > first:
            label = Message("{first} to {last} Hops", first=first, last=last)
        else:
            label = Message("{count} Hops", count=first) if first > 1 else Message("1 Hop")
        # Blended as the screen shows them, for even steps.
        shown = mathutils.Color(_FEWEST_HOPS + share * (_MOST_HOPS - _FEWEST_HOPS))
        linear = shown.from_srgb_to_scene_linear()
        entries.append((label, (linear.r, linear.g, linear.b, 1.0)))
    return entries


def _band_width(most_hops: int) -> int:
    return max(1, math.ceil(most_hops / _BANDS))


def write(mesh: Mesh, reach: ReachMap, meter: float) -> None:
    most = int(reach.hops.max())
    slots = 2 + -(-reach.hops // _band_width(most))
    slots[reach.hops < 0], slots[reach.traps] = 0, 1
    _write_faces(mesh, reach, slots.clip(max=2), meter)
    for name, field, kind in _ATTRIBUTES:
        key, _, dtype = _LAYOUTS[kind]
        layer: Any = mesh.attributes.new(name, kind, "FACE")  # type: ignore[arg-type]
        layer.data.foreach_set(key, getattr(reach, field).astype(dtype).ravel())
    # Materials, because they are what Solid shading shows by default.
    spare = [material for material in mesh.materials if material and material.users == 1]
    mesh.materials.clear()
    for label, color in legend(most):
        material = spare.pop(0) if spare else new_material(label, color)
        material.name = f"Reach {label}"
        set_color(material, color)
        mesh.materials.append(material)
    mesh.polygons.foreach_set("material_index", slots.astype(np.int32))
    mesh.update(calc_edges=True)


def _write_faces(mesh: Mesh, reach: ReachMap, shapes: Array, meter: float) -> None:
    size, points, normals = reach.tile_size, reach.points[:, None], reach.normals[:, None]
    xy = (
        np.floor(points[..., :2] / size) + 0.5 + np.array([_DIAMOND, _TRIANGLE, _SQUARE])[shapes]
    ) * size
    climb = ((points[..., :2] - xy) * normals[..., :2]).sum(axis=2) / normals[..., 2]
    z = points[..., 2] + climb.clip(-2 * size, 2 * size) + _LIFT * meter
    counts = np.where(shapes == 1, 3, 4)
    corners = np.dstack([xy, z])[np.arange(4) < counts[:, None]]
    mesh.clear_geometry()
    mesh.vertices.add(len(corners))
    mesh.vertices.foreach_set("co", corners.astype(np.float32).ravel())
    mesh.loops.add(len(corners))
    mesh.loops.foreach_set("vertex_index", np.arange(len(corners), dtype=np.int32))
    mesh.polygons.add(len(counts))
    mesh.polygons.foreach_set("loop_start", (np.cumsum(counts) - counts).astype(np.int32))


def read(
    mesh: Mesh, count: int, tile_size: float, hand_height: float, cut_short: bool
) -> ReachMap | None:
    """None if the mesh no longer has the `count` tiles that were written."""
    values = {}
    for name, field, kind in _ATTRIBUTES:
        rows = attribute(mesh, name, *_LAYOUTS[kind])
        if len(rows) != count:
            return None
        values[field] = rows.astype(float) if rows.shape[1] > 1 else rows[:, 0]
    return ReachMap(**values, tile_size=tile_size, hand_height=hand_height, cut_short=cut_short)
