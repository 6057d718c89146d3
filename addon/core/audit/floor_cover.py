"""Cuts out the level's own floor under some tiles, so that the result lies exactly on it."""

from collections.abc import Callable

import numpy as np

from ..floor import grid
from ..floor.floor_tracer import FloorTracer
from ..geometry import triangles
from ..geometry.arrays import Array, chunks
from ..jobs import Job, stage

# Given (N, 3) points of the floor, and the tile that each is near, says which are wanted.
PointTest = Callable[[Array, Array], Array]

_AT_ONCE = 2000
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
) -> Job[Array]:
    """Return (M, corner, axis) triangles, facing up, in the cells of (3, N) tiles.

    Only the faces count for which `is_floor` is true. At the rim of those cells, `margin` more are
    taken in, and the floor is trimmed to what is `wanted`. Triangles may overlap.
    """
    cells = np.floor(tiles[:2] / size)
    tilts = np.minimum(np.hypot(*normals[:2]) / normals[2], 4)
    bands = tracer.rules.over_a_step + size * tilts  # How far the floor may be off a tile's height.
    point_grid = grid.PointGrid(tiles, size)
    is_inner = np.ones(len(bands), bool)
    for offset in grid.within(1):
        has_neighbor = point_grid.near(tiles, [offset], bands, bands)[0]
        is_inner &= np.bincount(has_neighbor, minlength=len(bands)) > 0
        yield 0.0

    boxes = _inner_boxes(cells[:, is_inner], tiles[2, is_inner], bands[is_inner], size)
    pieces, _, face = yield from stage(_in_boxes(tracer, is_floor, *boxes), 0, 0.4)
    # A face that those cover is taken whole, or a terrain would be cut to crumbs.
    covered = np.bincount(face, triangles.areas(pieces), len(is_floor))
    is_whole = np.abs(covered / tracer.faces.areas - 1) < 1e-4
    found = [_facing_up(tracer, np.flatnonzero(is_whole)), pieces[~is_whole[face]]]

    rim = np.flatnonzero(~is_inner)
    *boxes, tile = _rim_boxes(cells[:, rim], tiles[2, rim], bands[rim], size, margin)
    pieces, box, _ = yield from stage(_in_boxes(tracer, is_floor & ~is_whole, *boxes), 0.4, 0.6)
    for chunk in chunks(len(pieces), _AT_ONCE):
        found.append(_trimmed(pieces[chunk], rim[tile[box[chunk]]], wanted))
        yield 0.6 + 0.4 * chunk.start / len(pieces)
    return np.concatenate(found)


def _inner_boxes(cells: Array, heights: Array, bands: Array, size: float) -> list[Array]:
    """Return the (3, N) low and high corners of a few boxes that hold the floor of some tiles."""
    if not len(heights):
        return [np.empty((3, 0))] * 2
    low, high, rectangle = grid.rectangles(cells, np.round(heights / size))
    bottom = np.full(low.shape[1], np.inf)
    top = np.full(low.shape[1], -np.inf)
    np.minimum.at(bottom, rectangle, heights - bands)
    np.maximum.at(top, rectangle, heights + bands)
    return [np.vstack([low * size, bottom]), np.vstack([high * size, top])]


def _rim_boxes(cells: Array, heights: Array, bands: Array, size: float, margin: int) -> list[Array]:
    """Return the corners of small boxes in and around some tiles' cells, and the tile of each."""
    steps = np.indices(((2 * margin + 1) * _RIM_PARTS,) * 2).reshape(2, -1, 1) / _RIM_PARTS - margin
    places = (cells[:, None] + steps).reshape(2, -1)
    tile = np.tile(np.arange(len(heights)), steps.shape[1])
    keys = grid.keys(np.vstack([places, np.round(heights / bands)[tile]]), 1 / _RIM_PARTS)
    first = np.unique(keys, return_index=True)[1]
    places = places[:, first] * size
    tile = tile[first]
    band = bands[tile] * (1 + margin)
    low = np.vstack([places, heights[tile] - band])
    return [low, np.vstack([places + size / _RIM_PARTS, heights[tile] + band]), tile]


def _facing_up(tracer: FloorTracer, faces: Array) -> Array:
    corners = tracer.faces.corners[..., faces].transpose(2, 0, 1)
    return np.where(tracer.faces.normals[2, faces, None, None] > 0, corners, corners[:, ::-1])


def _in_boxes(
    tracer: FloorTracer, is_floor: Array, low: Array, high: Array
) -> Job[tuple[Array, Array, Array]]:
    """Return the parts of floors that are in each box, with that box and that face."""
    found = [(np.empty((0, 3, 3)), np.empty((2, 0), np.intp))]
    for chunk in chunks(low.shape[1], _AT_ONCE):
        pairs = np.array(tracer.near(low[:, chunk], high[:, chunk]))
        pairs = pairs[:, is_floor[pairs[1]]] + np.array([[chunk.start], [0]])
        corners = _facing_up(tracer, pairs[1])
        for axis in range(3):
            for side, limits in ((1, low), (-1, high)):
                heights = side * (corners[..., axis] - limits[axis, pairs[0], None])
                corners, kept = triangles.clip(corners, heights)
                pairs = pairs[:, kept]
        has_area = triangles.areas(corners) > 1e-8
        found.append((corners[has_area], pairs[:, has_area]))
        yield chunk.start / low.shape[1]
    box, face = np.hstack([pairs for _, pairs in found])
    return np.concatenate([corners for corners, _ in found]), box, face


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
