"""The geometry of a play area, and of a teleport area."""

import math
from collections.abc import Callable

import numpy as np

from ..arc.rules import Rules
from ..floor import grid
from ..floor.floor_tracer import FloorTracer
from ..geometry.arrays import Array, least_of_each
from ..geometry.constants import ENDLESS, UP
from ..geometry.faces import BLOCK
from ..geometry.flat_union import merged
from ..jobs import Job, stage
from ..reach.reach_map import ReachMap
from . import floor_cover
from .neighbors import are_near, rim

# Says which of (N, 3) points on a floor players must not get to.
OffLimits = Callable[[Array], Array]

_WIDEST_PROP = 6.0  # Meters.
_UNDER = 0.1  # Meters that the floor under a prop may be off that beside it.
_PLAY_PADDING = 0.15  # Meters under and over the tiles.


def play_boxes(points: Array, normals: Array, size: float, rules: Rules) -> tuple[Array, Array]:
    """Return the (3, N) low and high corners of boxes around the cells of (3, M) tiles."""
    low, high, box = grid.rectangles(np.floor(points[:2] / size), np.round(points[2] / size))
    bottom = np.full(low.shape[1], np.inf)
    top = np.full(low.shape[1], -np.inf)
    # On a slope, the rest of the cell is higher or lower than its tile.
    pad = _PLAY_PADDING + size * np.minimum(np.hypot(*normals[:2]) / normals[2], 2)
    np.minimum.at(bottom, box, points[2] - pad)
    np.maximum.at(top, box, points[2] + pad)
    return np.vstack([low * size, bottom]), np.vstack([high * size, top])


def under_props(tracer: FloorTracer, reach: ReachMap, which: Array) -> Array:
    """Return (N, 3) points of the floor that props hide, beside some tiles.

    It belongs to the play area, or moving a crate would uncover a leak.
    """
    size = reach.tile_size
    known = reach.points
    found = [np.empty((0, 3))]
    front = reach.points[rim(reach, np.where(which, 0, -1))]
    for _ in range(math.ceil(_WIDEST_PROP / 2 / size)):
        cells = np.floor(front[:, None, :2] / size) + np.array(grid.within(1)) + 0.5
        points = np.column_stack([cells.reshape(-1, 2) * size, front[:, 2].repeat(9)])
        points = points[np.unique(grid.keys(points.T // size, 1), return_index=True)[1]]
        points = points[~are_near(points, known, size)]

        # The floor goes on there with no lid, and the first face over it is a prop's top.
        lift = _UNDER * UP[:, None]
        floors = tracer.rays(points.T + lift, points.T - lift).face
        has_floor = (floors >= 0) & (tracer.faces.roles[floors] != BLOCK)
        point, face, height = tracer.above(points.T + lift, 0, ENDLESS)
        first = least_of_each(point, height)
        tops = point[first[tracer.faces.normals[2, face[first]] > 0]]
        front = points[tops[has_floor[tops]]]
        found.append(front)
        known = np.vstack([known, front])
    return np.vstack(found)


def teleport_area(
    tracer: FloorTracer, reach: ReachMap, which: Array, is_off_limits: OffLimits
) -> Job[Array]:
    """Return the floor under these tiles, as triangles.

    It stops at walls and the play area's border.
    """
    points = reach.points[which]
    rules = tracer.rules

    def wanted(floor: Array, tiles: Array) -> Array:
        found: Array = tracer.is_clear(points[tiles].T, floor.T) & ~is_off_limits(floor)
        return found

    is_floor = (tracer.faces.roles != BLOCK) & rules.is_flat_enough(tracer.faces)
    normals = reach.normals[which].T
    cutting = floor_cover.under(tracer, is_floor, points.T, normals, reach.tile_size, 0, wanted)
    pieces = yield from stage(cutting, 0, 0.5)
    return (yield from stage(merged(pieces), 0.5, 1))
