"""Small levels that each leak in one narrow way, and ways to place a level on the grid.

Each builder leaves the origin clear for the start, and returns the kind of finding that a map must
have, and that map's settings. The play area is marked.
"""

import math
import random
from collections.abc import Callable
from typing import Any

import bpy
from mathutils import Matrix, Vector

from . import shapes, stage

Case = tuple[str, dict[str, Any]]

_GREY = (0.5, 0.5, 0.5)
_ON_FOOT = {"walk": True}


def hole(api: Any) -> Case:
    """A walled room with a hole 0.8 m square."""
    for x0, x1, y0, y1 in ((-3, 1, -3, 3), (1.8, 3, -3, 3), (1, 1.8, -3, 1), (1, 1.8, 1.8, 3)):
        api.mark(_slab(x0, x1, y0, y1), "PLAY_AREA")
    _walls(3, 0.2, 9)
    _block((3, -3.2, 0), (3.2, 3.2, 9))
    return "FALL", _ON_FOOT


def doorway(api: Any) -> Case:
    """A walled room with a doorway 0.7 m wide, onto nothing."""
    api.mark(_slab(-3.2, 3.2, -3.2, 3.2), "PLAY_AREA")
    _walls(3, 0.2, 9)
    _wall_with_opening(3, 0.2, 9, (-0.35, 0.35), (0, 2.1))
    return "FALL", _ON_FOOT


def tower(api: Any) -> Case:
    """A top that only steep aims from the very edge get to."""
    api.mark(_slab(-2, 2, -2, 2), "PLAY_AREA")
    _block((-0.8, -4.2, 0), (0.8, -2.6, 3.2))
    return "LEAK", {"speed": 5}


def wall_corner(api: Any) -> Case:
    """Two walls that are too thin to stand on, except where they meet."""
    api.mark(_slab(-2, 2, -2, 2), "PLAY_AREA")
    _block((2, -2, 0), (2.15, 2.15, 2))
    _block((-2, 2, 0), (2, 2.15, 2))
    return "LEAK", {}


def post(api: Any) -> Case:
    api.mark(_slab(-2, 2, -2, 2), "PLAY_AREA")
    _block((2, 2, 0), (2.2, 2.2, 2))
    return "LEAK", {}


def window(api: Any) -> Case:
    """A roofed room, and a pad 10 m away that lines up with its small window."""
    api.mark(_slab(-5, 5, -5, 5), "PLAY_AREA")
    _walls(5, 0.4, 3)
    _wall_with_opening(5, 0.4, 3, (1.65, 1.95), (1.9, 2.3))
    _block((-5.4, -5.4, 3), (5.4, 5.4, 3.2))
    _slab(13.75, 15.25, 6.35, 7.85)
    return "LEAK", {}


CASES: list[Callable[[Any], Case]] = [hole, doorway, tower, wall_corner, post, window]


def placement(seed: int) -> Matrix:
    """Return a shift within a cell and a turn. Seed 0 is neither, and every third has no turn."""
    dice = random.Random(seed)
    shift = Vector((dice.uniform(0, 0.5), dice.uniform(0, 0.5), dice.uniform(0, 0.5))) * bool(seed)
    turn = dice.uniform(0, 2 * math.pi) * bool(seed % 3)
    return Matrix.Translation(shift[:]) @ Matrix.Rotation(turn, 4, "Z")


def move_all(matrix: Matrix) -> None:
    scene, layer = bpy.context.scene, bpy.context.view_layer
    assert scene and layer
    layer.update()
    for obj in scene.objects:
        if obj.parent is None:
            obj.matrix_world = matrix @ obj.matrix_world
    layer.update()


def is_found(api: Any, case: Callable[[Any], Case], seed: int) -> bool:
    """Build a case in a new file, place it, and return whether its map has the finding."""
    stage.new_file()
    kind, settings = case(api)
    start = stage.add("Start")
    move_all(placement(seed))
    return kind in {finding.kind for finding in api.map_reach(start, **settings).findings}


def _block(low: stage.Triple, high: stage.Triple) -> None:
    stage.block("Block", low, high, _GREY)


def _slab(x0: float, x1: float, y0: float, y1: float) -> Any:
    corners = [(x0, y0, 0), (x1, y0, 0), (x1, y1, 0), (x0, y1, 0)]
    return shapes.mesh("Floor", corners, [(0, 1, 2, 3)])


def _walls(half: float, thick: float, height: float) -> None:
    """Three walls around the origin. That at +X is left out."""
    far = half + thick
    _block((-far, -far, 0), (-half, far, height))
    _block((-far, -far, 0), (far, -half, height))
    _block((-far, half, 0), (far, far, height))


def _wall_with_opening(
    half: float, thick: float, height: float, ys: tuple[float, float], zs: tuple[float, float]
) -> None:
    far = half + thick
    _block((half, -far, 0), (far, ys[0], height))
    _block((half, ys[1], 0), (far, far, height))
    _block((half, ys[0], zs[1]), (far, ys[1], height))
    if zs[0]:
        _block((half, ys[0], 0), (far, ys[1], zs[0]))
