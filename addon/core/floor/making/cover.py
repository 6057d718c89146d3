"""Gives a tile to each bit of ground that no point of the grid has fallen on.

Such ground is narrow: a rail, a post, a ledge, the ridge of a roof. So it lies on narrow faces, or
along the open edge of a wide one, or along the top edge of a steep one. Lines are drawn just inside
those faces. Where no tile holds a line, spots on it are tried, and one in each cell becomes a tile.

Lines are (2, 3, N), and come with the face that each is on.
"""

import math
from dataclasses import replace

import numpy as np

from ...geometry import edges
from ...geometry.arrays import Array, chunks, end_to_end
from ...geometry.constants import TIE, UP, margin_at
from ...geometry.faces import BLOCK, Faces
from ...jobs import Job
from ..floor_tracer import FloorTracer
from ..region import Region
from ..surface import Surface
from ..tiles import Tiles
from .outlining import INSET
from .tiling import SpotTest

_SPACING = 0.08  # Meters between spots. Where two thin walls meet, the ground is not much wider.
_STEEPEST_RIDGE = math.radians(70)  # Of the faces beside it.
_AT_ONCE = 10_000


def lines_on(level: FloorTracer, floors: Array, size: float) -> tuple[Array, Array]:
    """Return the lines to search on the faces with these numbers, the likeliest first."""
    faces = level.faces
    corners = faces.corners[..., floors]
    widths = (
        2 * faces.areas[floors] / np.linalg.norm(corners[[1, 2, 0]] - corners, axis=1).max(axis=0)
    )
    narrow = floors[(widths < size) & (widths > TIE)]  # No arc hits a sliver.
    side, face = np.repeat(np.arange(3), len(narrow)), np.tile(narrow, 3)
    is_floor = np.bincount(floors[widths > TIE], minlength=len(faces)) > 0
    open_side, open_face = edges.open_sides(faces, level.partners, is_floor)
    lines = _inside(faces, side, face, np.inf), _inside(faces, open_side, open_face, INSET)
    return np.concatenate(lines, axis=2), np.append(face, open_face)


def ridges(level: FloorTracer, among: Array) -> tuple[Array, Array]:
    """Return lines along the top edges of those of some faces that are too steep.

    Measured across the footing, a roof's ridge is level ground.
    """
    rules, faces = level.rules, level.faces
    is_upward = replace(rules, max_slope=_STEEPEST_RIDGE).is_flat_enough(faces)
    is_steep = is_upward & ~rules.is_flat_enough(faces) & (faces.roles != BLOCK)
    steep = np.flatnonzero(is_steep & among & bool(rules.footing))
    top_side = (faces.corners[:, 2, steep].argmin(axis=0) + 1) % 3
    lines = _inside(faces, top_side, steep, INSET / 2)
    x, y, z = lines[1] - lines[0]
    is_level = np.abs(z) <= math.tan(rules.max_slope) * np.hypot(x, y)
    return lines[..., is_level], steep[is_level]


def added(
    level: FloorTracer,
    lines: tuple[Array, Array],
    size: float,
    region: Region | None,
    known: Tiles,
    test: SpotTest,
) -> Job[Tiles]:
    """Return the `known` tiles, followed by those that some lines need."""
    surface = Surface(known.points, known.normals, size)
    spots, face = yield from _unheld_spots(level, surface, *lines, region)
    normals = level.faces.normals[:, face] * np.sign(level.faces.normals[2, face])
    good = np.zeros(len(face), bool)
    for chunk in chunks(len(face), _AT_ONCE):
        is_open = level.is_uncovered(spots[:, chunk])
        some = chunk.start + np.flatnonzero(is_open)
        good[some] = test(spots[:, some], normals[:, some], face[some])
        yield 0.5 + chunk.start / len(face) / 2
    normals[:, ~level.rules.can_stand(normals[2])] = UP[:, None]

    # One spot in each cell becomes a tile. Those that it does not hold go round again.
    parts = [known]
    waiting = np.flatnonzero(good)
    storey = np.array([[size], [size], [2 * size]])
    while len(waiting):
        chosen = waiting[edges.thinned(spots[:, waiting], storey)]
        owners = level.faces.owners[face[chosen]]
        parts.append(Tiles.at(level, spots[:, chosen], normals[:, chosen], owners))
        new = Surface(parts[-1].points, parts[-1].normals, size)
        waiting = waiting[~_are_held(level, new, spots[:, waiting])]
        yield 1.0
    return end_to_end(parts)


def _unheld_spots(
    level: FloorTracer, surface: Surface, lines: Array, faces: Array, region: Region | None
) -> Job[tuple[Array, Array]]:
    """Return the (3, N) spots on some lines that no tile holds, and their faces."""
    if region is not None:
        lines, kept = edges.clipped(lines, region.low, region.high)
        faces = faces[kept]
    found = [(np.empty((3, 0)), np.empty(0, np.intp))]
    lengths = np.linalg.norm(lines[1] - lines[0], axis=0)
    for chunk in chunks(1 + lengths / surface.size, 20 * _AT_ONCE):
        # Long parts first. Nearly all are held, and need no closer look.
        parts, line = edges.split(lines[..., chunk], surface.size / 2)
        middles = parts.mean(axis=0)
        tried = edges.thinned(middles, _SPACING)
        tried = tried[~_are_held(level, surface, middles[:, tried])]
        short, part = edges.split(parts[..., tried], _SPACING)
        found.append((short.mean(axis=0), faces[chunk][line[tried[part]]]))
        yield chunk.start / len(lengths) / 2
    spots, face = (np.concatenate(column, axis=-1) for column in zip(*found, strict=True))
    kept = edges.thinned(spots, _SPACING * np.array([[1 / 2], [1 / 2], [1]]))
    if region is not None:
        kept = kept[region.contains(spots[:, kept])]
    return spots[:, kept], face[kept]


def _are_held(level: FloorTracer, surface: Surface, points: Array) -> Array:
    is_held = np.zeros(points.shape[1], bool)
    for chunk in chunks(len(is_held), _AT_ONCE):
        is_held[chunk] = surface.holders(level, points[:, chunk], rise=level.rules.step_height) >= 0
    return is_held


def _inside(faces: Faces, side: Array, face: Array, inset: float) -> Array:
    """Return sides that are moved so far into their faces, or at most a quarter of the way."""
    lines = edges.lines_of(faces, side, face)
    heights = 2 * faces.areas[face] / np.linalg.norm(lines[1] - lines[0], axis=0)
    shares = np.minimum(np.maximum(inset, 2 * margin_at(lines)) / heights, 0.25)
    moved: Array = lines + (faces.corners[(side + 2) % 3, :, face].T - lines) * shares
    return moved
