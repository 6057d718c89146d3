"""Takes a floor's outline from the level's faces, so it is the same wherever the grid lies.

Steps and drops are the open edges of the faces that can be walked on. Walls are where steep faces
cut through the height of a step over the floor, because a wall seldom shares an edge with its
floor. Points are (3, N), and lines (2, 3, N).
"""

import numpy as np

from ...geometry import edges, triangles
from ...geometry.arrays import Array, chunks, end_to_end, least_of_each
from ...geometry.constants import DECAL, UP
from ...jobs import Job, stage
from ..outline import NO_OUTLINE, Border, Outline, outward_of
from ..strides import Walker
from ..surface import Surface

INSET = 0.005  # Meters from an edge to the last place to stand.

_UP = UP[:, None]
_STRETCH = 0.7  # Of a tile's width, so that each tile at an edge gets one.
_FINEST = 0.08  # Meters. Of stretches that are nearer together and run the same way, one is kept.
_SEAM = 0.01  # Meters. Floor that goes on so near and so level is the same floor.
_BEYOND = 0.1  # Meters past an edge, where the next floor is looked for. Bevels are narrower.
_AT_ONCE = 5000


def find(walker: Walker, surface: Surface) -> Job[Outline]:
    """Return the outline of the floor that some tiles hold. Their links must be known."""
    if not len(surface):
        return NO_OUTLINE
    parts = yield from stage(_edges(walker, surface), 0, 0.6)
    parts += yield from stage(_walls(walker, surface), 0.6, 1)
    return end_to_end([NO_OUTLINE, *parts])


def _edges(walker: Walker, surface: Surface) -> Job[list[Outline]]:
    level = walker.tracer
    faces = level.faces
    side, face = edges.open_sides(faces, level.partners, walker.walkable)
    lines = edges.lines_of(faces, side, face)
    lines = _stretches(np.where(faces.normals[2, face] > 0, lines, lines[::-1]), surface)
    found = []
    for chunk in chunks(lines.shape[2], _AT_ONCE):
        some = lines[..., chunk]
        middles, outward = some.mean(axis=0), outward_of(some)

        # Most open edges are seams between two meshes, or are buried under another floor.
        next_face = level.ground_at(middles + _SEAM * outward, _SEAM)[2]
        kept = np.flatnonzero((next_face < 0) | ~walker.walkable[next_face])
        feet = (middles - INSET * outward)[:, kept]
        tiles = surface.holders(level, feet, rise=walker.step)
        is_own = tiles >= 0
        is_own[is_own] = level.covering(feet[:, is_own], DECAL) < 0
        kept, feet, tiles = kept[is_own], feet[:, is_own], tiles[is_own]

        beyond = (middles + _BEYOND * outward)[:, kept]
        ground, _, next_face = level.ground_at(beyond, walker.step)
        borders = np.where(ground[2] > feet[2] + _SEAM, Border.WALL, Border.DROP)
        borders[(next_face >= 0) & walker.walkable[next_face]] = Border.STEP
        # `_walls` has those at which something stands.
        found.append(Outline(some[..., kept], borders, tiles).take(level.is_clear(feet, beyond)))
        yield chunk.stop / lines.shape[2]
    return found


def _walls(walker: Walker, surface: Surface) -> Job[list[Outline]]:
    level = walker.tracer
    lift = level.rules.over_a_step
    rim = np.flatnonzero(~surface.is_inner)
    aside = (surface.size + walker.radius) * (1 - _UP)
    knees = surface.points[:, rim] + lift * _UP

    # Cut each steep face near the rim once, for all the tiles at about one height.
    cuts = [np.empty(0, complex)]
    for some, box, face in level.near_in_parts(knees - aside, knees + aside):
        is_steep = ~walker.rules.can_stand(np.abs(level.faces.normals[2, face]))
        heights = np.ceil(knees[2, some[box[is_steep]]] / _FINEST) * _FINEST
        cuts.append(np.unique(face[is_steep] + 1j * heights))
        yield 0.0
    cut = np.unique(np.concatenate(cuts))
    corners = level.faces.corners[..., cut.real.astype(np.intp)].transpose(2, 0, 1)
    lines = triangles.crossings(corners, corners[..., 2] - cut.imag[:, None]).transpose(1, 2, 0)
    lines = _stretches(lines - (lift + _FINEST / 2) * _UP, surface)

    # Each stretch goes to the nearest tile of the rim at its height, and turns its left to that.
    found = []
    for chunk in chunks(lines.shape[2], _AT_ONCE):
        some = lines[..., chunk]
        middles = some.mean(axis=0)
        line, tile = surface.near(middles, 2, _FINEST / 2 + DECAL, _FINEST / 2 + DECAL)
        steps = surface.points[:, tile] - middles[:, line]
        nearest = least_of_each(line, np.hypot(*steps[:2]))
        some = some[..., line[nearest]]
        some[:, 2] = surface.points[2, tile[nearest]]
        is_behind = (outward_of(some) * steps[:, nearest]).sum(axis=0) > 0
        some = np.where(is_behind, some[::-1], some)
        # The far side of a wall is no part of this floor's outline.
        before = some.mean(axis=0) - INSET * outward_of(some)
        is_seen = level.is_clear(surface.points[:, tile[nearest]], before)
        found.append(Outline(some, np.full(len(nearest), Border.WALL), tile[nearest]).take(is_seen))
        yield chunk.stop / lines.shape[2]
    return found


def _stretches(lines: Array, surface: Surface) -> Array:
    """Return the parts of some lines that are around the tiles, cut short and thinned out."""
    margin = 2 * surface.size + 1
    low, high = surface.points.min(axis=1) - margin, surface.points.max(axis=1) + margin
    lines = edges.split(edges.clipped(lines, low, high)[0], _STRETCH * surface.size)[0]
    x, y, _ = lines[1] - lines[0]
    lengths = np.hypot(x, y)
    ways = np.round(np.arctan2(y, x) / (np.pi / 2)) % 4
    kept = [np.empty(0, np.intp)]
    for way in range(4):
        own = np.flatnonzero((ways == way) & (lengths > 0))
        kept.append(own[edges.thinned(lines[..., own].mean(axis=0), _FINEST, -lengths[own])])
    return lines[..., np.concatenate(kept)]
