"""The things that stand in the sample scenes: cars, houses, trees and lanterns."""

import math
from typing import Any

import bpy
import numpy as np

from . import shapes, stage

_GLASS = (0.02, 0.035, 0.05)
_IRON = (0.02, 0.02, 0.025)
# Along a car, from its tail: X, half the width, and the heights of the waist and the roof.
_CAR_SECTIONS = (
    (-1.75, 0.6, 0.62, 0.66),
    (-1.68, 0.78, 0.8, 0.86),
    (-1.3, 0.82, 0.84, 0.9),
    (-0.85, 0.83, 0.84, 1.36),
    (-0.2, 0.83, 0.83, 1.4),
    (-0.12, 0.83, 0.83, 1.4),
    (0.3, 0.83, 0.82, 1.35),
    (0.85, 0.82, 0.8, 0.87),
    (1.62, 0.77, 0.7, 0.76),
    (1.75, 0.58, 0.52, 0.56),
)


def turned(name: str, profile: list[tuple[float, float]], color: Any, sides: int = 20) -> Any:
    """A shape from a lathe: radii and heights, from the bottom up. `color` may be a material."""
    radii, heights = np.array(profile).T[..., None]
    turns = np.linspace(0, 2 * math.pi, sides, endpoint=False) + math.pi / sides
    rings = np.dstack([radii * np.cos(turns), radii * np.sin(turns), heights + 0 * turns])
    obj = _lofted(name, rings)
    obj.data.materials.append(stage.material(color) if isinstance(color, tuple) else color)
    return obj


def _lofted(name: str, rings: Any) -> Any:
    """A closed mesh through (ring, point, axis) rings, which run counterclockwise."""
    grid = np.arange(rings.shape[0] * rings.shape[1]).reshape(rings.shape[:2])
    beside = np.roll(grid, -1, axis=1)
    quads = np.stack([grid[:-1], beside[:-1], beside[1:], grid[1:]], axis=2).reshape(-1, 4)
    caps = [grid[0, ::-1].tolist(), grid[-1].tolist()]
    return shapes.mesh(name, rings.reshape(-1, 3).tolist(), quads.tolist() + caps)


def car(name: str, x: float, y: float, color: stage.Triple) -> Any:
    """It is 3.5 m long, along X. Its wheels and lamps are its children."""
    rings = []
    for along, half, waist, roof in _CAR_SECTIONS:
        side = [(half - 0.04, 0.18), (half, 0.3), (half, waist), (0.8 * half, roof - 0.04)]
        side.append((0.6 * half, roof))
        rings.append([(along, *at) for at in (*side, *((-a, b) for a, b in reversed(side)))])
    body = _lofted(name, np.array(rings))
    for paint in map(stage.material, (color, _GLASS)):
        paint.node_tree.nodes["Principled BSDF"].inputs["Roughness"].default_value = 0.25
        body.data.materials.append(paint)
    for face in body.data.polygons:
        section, strip = divmod(face.index, len(rings[0]))
        is_screen = section in {2, 6} and strip in {3, 4, 5}
        face.material_index = is_screen or (section in {3, 5, 6} and strip in {2, 6})
        face.use_smooth = True
    body.modifiers.new("Rounding", "SUBSURF").levels = 2
    body.location = (x, y, 0)
    for along, side in np.ndindex(2, 2):
        tire = [(0.2, -0.1), (0.28, -0.1), (0.3, -0.06), (0.3, 0.06), (0.28, 0.1), (0.2, 0.1)]
        hub = [(0.05, -0.115), (0.19, -0.105), (0.19, 0.105), (0.05, 0.115)]
        for part in (turned("Tire", tire, _IRON), turned("Hub", hub, (0.6, 0.6, 0.62))):
            part.parent = body
            part.location = (2.15 * along - 1.08, 1.48 * side - 0.74, 0.3)
            part.rotation_euler.x = math.pi / 2
    return body


def house(low: stage.Triple, high: stage.Triple, color: stage.Triple) -> None:
    """A block with a gabled roof, and a door and windows on its side toward -Y."""
    (left, front, ground), (right, back, eaves) = low, high
    stage.block("House", low, high, color)
    gable = [(front - 0.3, eaves), (back + 0.3, eaves), ((front + back) / 2, eaves + 1.5)]
    roof = _lofted(
        "Roof", np.array([[(x, *at) for at in gable] for x in (left - 0.2, right + 0.2)])
    )
    roof.data.materials.append(stage.material((0.3, 0.09, 0.05)))
    for number, x in enumerate(np.arange(left + 0.6, right - 1.1, 1.6).tolist()):
        for z in np.arange(ground + 0.95, eaves - 1.2, 2.3).tolist():
            is_door = number == 1 and z < ground + 1
            bottom = ground if is_door else z
            ends = (x - 0.07, front - 0.03, bottom - 0.07), (x + 0.87, front, z + 1.17)
            stage.block("Frame", *ends, (0.75, 0.73, 0.68))
            ends = (x, front - 0.04, bottom), (x + 0.8, front, z + 1.1)
            stage.block("Pane", *ends, (0.12, 0.05, 0.02) if is_door else _GLASS)


def tree(x: float, y: float, z: float = 0) -> None:
    turned("Trunk", [(0.16, 0), (0.1, 0.5), (0.07, 2.6)], (0.1, 0.06, 0.03), 8).location = (x, y, z)
    green = stage.material((0.07, 0.2, 0.04))
    for offset in np.random.default_rng(1).uniform((-0.6, -0.6, 2.3), (0.6, 0.6, 3.2), (9, 3)):
        bpy.ops.mesh.primitive_ico_sphere_add(radius=0.55, location=np.add(offset, (x, y, z)))
        stage.context.object.name = "Leaves"
        stage.context.object.data.materials.append(green)


def lantern(x: float, y: float, watts: float) -> Any:
    """A post with a lamp in a glass that casts no shadow. Returns the lamp."""
    post = turned("Post", [(0.11, 0), (0.09, 0.5), (0.04, 0.6), (0.035, 2.3)], _IRON, 8)
    cap = turned("Cap", [(0.24, 2.95), (0.03, 3.12)], _IRON, 6)
    warm = (1, 0.7, 0.35)
    glass = turned("Glass", [(0.05, 2.3), (0.12, 2.5), (0.19, 2.95)], stage.material(warm, 1, 2), 6)
    glass.visible_shadow = glass.visible_diffuse = False
    for part in (post, cap, glass):
        part.location = (x, y, 0)
    return stage.add_lamp("POINT", (x, y, 2.75), watts, "Lantern", color=warm)
