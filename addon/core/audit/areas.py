"""The geometry of a play area, and of the floor that is accepted or made a teleport area."""

import math
from dataclasses import replace

import numpy as np

from ..arc.rules import Rules
from ..floor import grid
from ..floor.floor_tracer import FloorTracer
from ..floor.making import tiling
from ..floor.region import Region
from ..floor.rules import FloorRules
from ..floor.surface import SAME_FLOOR
from ..floor.tiles import NO_TILES
from ..geometry.arrays import Array, least_of_each
from ..geometry.constants import ENDLESS, UP, UPRIGHT
from ..geometry.faces import BLOCK
from ..geometry.topology import components
from ..jobs import Job
from ..reach.reach_map import ReachMap
from . import floor_cover
from .floor_cover import PointTest
from .neighbors import are_near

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
    front = reach.points[reach.surface.rim(which - 1)]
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


def slopes_beside(
    level: FloorTracer, reach: ReachMap, which: Array, walking: FloorRules
) -> Job[tuple[Array, Array]]:
    """Return (N, 3) points and normals of ground that is too steep to land on, from some tiles on.

    A map has no tiles there. But a crease in it can take a landing, which must not be a leak.
    """
    size = reach.tile_size
    faces = level.faces
    steep = np.flatnonzero(walking.is_flat_enough(faces) & ~level.rules.is_flat_enough(faces))
    own = reach.points[which].T
    around = Region.between(own.min(axis=1) - _WIDEST_PROP, own.max(axis=1) + _WIDEST_PROP)
    slopes = yield from tiling.with_footholds(
        level, steep, size, around, NO_TILES, lambda feet, *_: np.ones(feet.shape[1], bool)
    )
    points = np.hstack([slopes.points, own])
    pairs = grid.PointGrid(points, size).around(slopes.points, 1, size, size)
    groups = components(points.shape[1], np.transpose(pairs))
    is_joined = np.isin(groups[: len(slopes)], groups[len(slopes) :])
    return slopes.points.T[is_joined], slopes.normals.T[is_joined]


def held_by(
    level: FloorTracer, reach: ReachMap, which: Array, is_allowed: PointTest, halvings: int
) -> Job[tuple[Array, Array]]:
    """Return the allowed floor that some tiles stand for, as `floor_cover.under` does.

    That is all that they hold, up to walls and to the floor of other tiles.
    """
    surface = reach.surface
    # A corner of a room is farther from its tile than a player steps.
    wider = replace(surface, size=1.5 * surface.size)

    def wanted(floor: Array) -> Array:
        holders = wider.holders(level, floor.T, rise=level.rules.step_height)
        is_held: Array = (holders >= 0) & which[holders]
        is_held[is_held] = is_allowed(floor[is_held])
        return is_held

    is_floor = level.rules.is_flat_enough(level.faces)
    is_floor[level.ground_at(surface.points[:, which & ~surface.is_inner], SAME_FLOOR)[2]] = True
    is_floor &= (level.faces.roles != BLOCK) & (np.abs(level.faces.normals[2]) > UPRIGHT)
    return floor_cover.under(level, is_floor, surface, which, wanted, halvings)
