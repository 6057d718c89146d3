"""Cuts out the level's own floor under some tiles, so that the result lies exactly on it."""

from collections.abc import Callable

import numpy as np

from ..floor import grid
from ..floor.floor_tracer import FloorTracer
from ..geometry import triangles
from ..geometry.arrays import Array

# Given (N, 3) points of the floor, and the tile that each is near, says which are wanted.
PointTest = Callable[[Array, Array], Array]

_HALVINGS = 12  # So a border is found to a fraction of a millimeter.
_RIM_PARTS = 2  # Along each side of a cell that a border may run through.


def under(
    tracer: FloorTracer,
    is_floor: Array,
    tiles: Array,
    normals: Array,
    size: float,
    margin: int,
    wanted: PointTest,
) -> Array:
    """Return (M, corner, axis) triangles, facing up, in the cells of (3, N) tiles and `margin`
    around.

    Only the faces count for which `is_floor` is true. At the rim of those cells, the floor is
    trimmed to what is `wanted`. Triangles may overlap.
    """
    rules = tracer.rules
    own = np.floor(tiles[:2] / size)
    tilts = np.minimum(np.hypot(*normals[:2]) / normals[2], 4)
    bands = rules.step_height + 0.01 * rules.meter + size * tilts
    point_grid = grid.PointGrid(tiles, size)
    is_inner = np.ones(len(bands), bool)
    for offset in grid.within(1):
        is_inner &= (
            np.bincount(point_grid.near(tiles, [offset], bands, bands)[0], minlength=len(bands)) > 0
        )

    found = []
    inner = np.flatnonzero(is_inner)
    if len(inner):
        low, high, rectangle = grid.rectangles(own[:, inner], np.round(tiles[2, inner] / size))
        bottom = np.full(low.shape[1], np.inf)
        top = np.full(low.shape[1], -np.inf)
        np.minimum.at(bottom, rectangle, (tiles[2] - bands)[inner])
        np.maximum.at(top, rectangle, (tiles[2] + bands)[inner])
        found.append(
            _in_boxes(
                tracer, is_floor, np.vstack([low * size, bottom]), np.vstack([high * size, top])
            )[0]
        )

    rim = np.flatnonzero(~is_inner)
    steps = np.indices(((2 * margin + 1) * _RIM_PARTS,) * 2).reshape(2, -1, 1) / _RIM_PARTS - margin
    places = (own[:, None, rim] + steps).reshape(2, -1)
    tile = np.tile(rim, steps.shape[1])
    keys = np.vstack([places, np.round(tiles[2, tile] / bands[tile])])
    first = np.unique(keys, axis=1, return_index=True)[1]
    places = places[:, first] * size
    tile = tile[first]
    band = bands[tile] * (1 + margin)
    low = np.vstack([places, tiles[2, tile] - band])
    high = np.vstack([places + size / _RIM_PARTS, tiles[2, tile] + band])
    pieces, box = _in_boxes(tracer, is_floor, low, high)
    return np.concatenate([*found, _trimmed(pieces, tile[box], wanted)])


def _in_boxes(tracer: FloorTracer, is_floor: Array, low: Array, high: Array) -> tuple[Array, Array]:
    """Return the parts of floors that are in each box, and that box."""
    box, face = tracer.near(low, high)
    box = box[is_floor[face]]
    face = face[is_floor[face]]
    corners = tracer.faces.corners[..., face].transpose(2, 0, 1)
    corners = np.where(tracer.faces.normals[2, face, None, None] > 0, corners, corners[:, ::-1])
    for axis in range(3):
        for side, limits in ((1, low), (-1, high)):
            corners, kept = triangles.clip(
                corners, side * (corners[..., axis] - limits[axis, box, None])
            )
            box = box[kept]
    has_area = triangles.areas(corners) > 1e-8 * tracer.rules.meter**2
    return corners[has_area], box[has_area]


def _trimmed(corners: Array, tiles: Array, wanted: PointTest) -> Array:
    """Where a triangle's corners disagree, the border is found on its sides by halving."""
    # A corner on the very border, or in a wall's own plane, goes with its triangle.
    inset = corners + (corners.mean(axis=1, keepdims=True) - corners) * 2e-3
    good = wanted(inset.reshape(-1, 3), tiles.repeat(3)).reshape(-1, 3)
    heights = np.where(good, 1.0, -1.0)
    mixed = np.flatnonzero(good.any(axis=1) & ~good.all(axis=1))
    lone = (good[mixed] == (good[mixed].sum(axis=1) == 1)[:, None]).argmax(axis=1)
    for other in ((lone + 1) % 3, (lone + 2) % 3) if len(mixed) else ():
        start = corners[mixed, lone]
        step = corners[mixed, other] - corners[mixed, lone]
        share = np.full(len(mixed), 0.5)
        for halving in range(_HALVINGS):
            is_same = wanted(start + step * share[:, None], tiles[mixed]) == good[mixed, lone]
            share += np.where(is_same, 0.25, -0.25) / 2**halving
        heights[mixed, other] *= (1 - share) / share
    return triangles.clip(corners, heights)[0]
