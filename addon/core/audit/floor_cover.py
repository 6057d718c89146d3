"""Cuts out the level's own floor under some tiles, so that the result lies exactly on it."""

from collections.abc import Callable

import numpy as np

from ..floor import grid
from ..floor.floor_tracer import FloorTracer
from ..floor.surface import Surface
from ..geometry import triangles
from ..geometry.arrays import Array, chunks, spread
from ..geometry.edges import hashed
from ..jobs import Job, stage

# Given (N, 3) points of the floor, says which are wanted.
PointTest = Callable[[Array], Array]

_AT_ONCE = 2000
_OFF_ROUND = np.array([[0], [0], [0.0137]])  # Meters. Floors are built at round heights.
_RIM_PARTS = 2  # Along each side of a cell that a border may run through.


def under(
    tracer: FloorTracer,
    is_floor: Array,
    surface: Surface,
    which: Array,
    wanted: PointTest,
    halvings: int = 10,
) -> Job[tuple[Array, Array]]:
    """Return (M, corner, axis) triangles, facing up, around some tiles, and the face of each.

    Only the faces count for which `is_floor` is true. In and beside the cells at the rim of those
    tiles, the floor is trimmed to what is `wanted`, to half a cell halved so many times. Triangles
    may overlap.
    """
    size = surface.size
    cells = np.floor(surface.points[:2] / size)
    heights = surface.points[2]
    tilts = np.minimum(np.hypot(*surface.normals[:2]) / surface.normals[2], 4)
    bands = tracer.rules.over_a_step + size * tilts  # How far the floor may be off a tile's height.
    is_inner = which.copy()
    is_inner[surface.rim(which - 1)] = False
    # The corners of a cell are safe only if those beside it have neighbors there.
    is_inner &= which[surface.beside[[1, 2, 3, 0], surface.beside.T].T].all(axis=0)
    rim = np.flatnonzero(which & ~is_inner)

    boxes = _inner_boxes(cells[:, is_inner], heights[is_inner], bands[is_inner], size)
    inner, inner_faces = yield from stage(_in_boxes(tracer, is_floor, *boxes), 0, 0.2)
    boxes = _rim_boxes(cells[:, rim], heights[rim], bands[rim], size)
    parts, faces = yield from stage(_in_boxes(tracer, is_floor, *boxes), 0.2, 0.4)
    point, tile = surface.near(parts.mean(axis=1).T, 0, bands.max(), bands.max())
    is_cut = is_inner[tile] & (
        np.abs(parts[point, :, 2].mean(axis=1) - heights[tile]) < bands[tile]
    )
    parts, faces = (np.delete(each, point[is_cut], axis=0) for each in (parts, faces))
    found, sources = [inner], [inner_faces]
    for chunk in chunks(len(parts), 5 * _AT_ONCE):
        trimmed, kept = _trimmed(parts[chunk], wanted, halvings)
        found.append(trimmed)
        sources.append(faces[chunk][kept])
        yield 0.4 + 0.6 * chunk.start / len(parts)
    pieces, face = np.concatenate(found), np.concatenate(sources)

    # A face that those cover is taken whole, or a terrain would be cut to crumbs.
    covered = np.bincount(face, triangles.areas(pieces), len(is_floor))
    is_whole = np.abs(covered / tracer.faces.areas - 1) < 1e-4
    whole, is_part = np.flatnonzero(is_whole), ~is_whole[face]
    return np.concatenate([_facing_up(tracer, whole), pieces[is_part]]), np.append(
        whole, face[is_part]
    )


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


def _rim_boxes(cells: Array, heights: Array, bands: Array, size: float) -> list[Array]:
    """Return the corners of small boxes in and beside some tiles' cells. None overlap."""
    steps = np.indices((3 * _RIM_PARTS,) * 2).reshape(2, -1, 1) - _RIM_PARTS
    places = (cells[:, None] * _RIM_PARTS + steps).reshape(2, -1)
    layer = size  # Boxes of one column are stacked in layers, so none is cut twice.
    first, last = (
        np.tile(np.floor(z / layer), steps.shape[1]) for z in (heights - bands, heights + bands)
    )
    column, number = spread((last - first + 1).astype(np.intp))
    low = np.vstack([places[:, column], first[column] + number])
    low = low[:, np.unique(hashed(low), return_index=True)[1]]
    scale = np.array([[size / _RIM_PARTS], [size / _RIM_PARTS], [layer]])
    return [low * scale + _OFF_ROUND, (low + 1) * scale + _OFF_ROUND]


def _facing_up(tracer: FloorTracer, faces: Array) -> Array:
    corners = tracer.faces.corners[..., faces].transpose(2, 0, 1)
    return np.where(tracer.faces.normals[2, faces, None, None] > 0, corners, corners[:, ::-1])


def _in_boxes(
    tracer: FloorTracer, is_floor: Array, low: Array, high: Array
) -> Job[tuple[Array, Array]]:
    """Return the parts of floors that are in some boxes, and their faces."""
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
    faces = np.concatenate([pairs[1] for _, pairs in found])
    return np.concatenate([corners for corners, _ in found]), faces


def _trimmed(corners: Array, wanted: PointTest, halvings: int) -> tuple[Array, Array]:
    """Return the wanted parts of triangles, and the triangle of each.

    Where a triangle's corners disagree, the border is found on its sides by halving.
    """
    # A corner on the very border, or in a wall's own plane, goes with its triangle.
    inset = corners + (corners.mean(axis=1, keepdims=True) - corners) * 2e-3
    good = wanted(inset.reshape(-1, 3)).reshape(-1, 3)
    heights = np.where(good, 1.0, -1.0)
    mixed = np.flatnonzero(good.any(axis=1) & ~good.all(axis=1))
    lone = (good[mixed] == (good[mixed].sum(axis=1) == 1)[:, None]).argmax(axis=1)
    for other in ((lone + 1) % 3, (lone + 2) % 3) if len(mixed) else ():
        start = corners[mixed, lone]
        step = corners[mixed, other] - corners[mixed, lone]
        share = np.full(len(mixed), 0.5)
        for halving in range(halvings):
            is_same = wanted(start + step * share[:, None]) == good[mixed, lone]
            share += np.where(is_same, 0.25, -0.25) / 2**halving
        heights[mixed, other] *= (1 - share) / share
    return triangles.clip(corners, heights)
