"""Finds every place to stand, on every storey.

Seen from above, the world is cut into square cells of one size, on a grid through its origin. A
tile is one point in a cell at which the player can stand. A cell has one tile for each storey.

The points come from the floors themselves, so no rays are needed. For each triangle that is flat
enough, the cells' centers inside it are lifted onto its plane, and kept if the body has room there.
A center may be too near a wall although the cell has room elsewhere. So this is done for nine spots
in turn, a third of a cell apart, and each spot fills only the places that are still empty.

Points and normals are (3, N), one column for each tile, in Blender units.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import product

import numpy as np

from ..arc import solids
from ..arc.batch_tracer import BatchTracer
from ..arc.rules import Rules
from ..arc.tracer import TIE
from ..errors import ShadowReachError
from ..geometry.arrays import Array, batches, spread
from ..geometry.faces import Faces
from ..jobs import Job

MAX_TILES = 1_000_000

_POINTS_AT_ONCE = 200_000
_SKY = 1e9  # Higher than any level.
# Where in its cell a tile may stand: the center if it can, then beside it, then in a corner.
# The odd shift keeps these points off the round numbers that walls and seams are built on.
_SPOTS = np.array(sorted(product((0, -1, 1), repeat=2), key=np.count_nonzero)) / 3 + (
    0.5031,
    0.5017,
)


@dataclass(frozen=True)
class Region:
    """A box that may be turned, outside which there are no tiles.

    `rows` is the (3, 4) matrix from the world to the box's own space, where it runs from -1 to 1.
    `low` and `high` are the corners of a world-aligned box around it.
    """

    rows: Array
    low: Array
    high: Array

    @classmethod
    def between(cls, low: Array, high: Array) -> "Region":
        return cls(
            np.column_stack([np.diag(2 / (high - low)), (low + high) / (low - high)]), low, high
        )

    def local(self, points: Array) -> Array:
        mapped: Array = self.rows[:, :3] @ points + self.rows[:, 3:]
        return mapped

    def contains(self, points: Array) -> Array:
        inside: Array = (np.abs(self.local(points)) <= 1).all(axis=0)
        return inside


@dataclass(frozen=True)
class Tiles:
    points: Array  # (3, N)
    normals: Array  # (3, N), facing up.
    owners: Array
    headroom: Array  # Up to the next face.

    @classmethod
    def at(cls, tracer: BatchTracer, points: Array, normals: Array, owners: Array) -> "Tiles":
        point, _, distance = tracer.above(points, TIE * tracer.rules.meter / 4, _SKY)
        headroom = np.full(len(owners), np.inf)
        np.minimum.at(headroom, point, distance)
        return cls(points, normals, owners, headroom)

    @classmethod
    def joined(cls, parts: Sequence["Tiles"]) -> "Tiles":
        columns = ([getattr(part, field.name) for part in parts] for field in fields(cls))
        return cls(*(np.concatenate(column, axis=-1) for column in columns))

    def __len__(self) -> int:
        return len(self.owners)

    def take(self, which: Array) -> "Tiles":
        return Tiles(*(getattr(self, field.name)[..., which] for field in fields(self)))


NO_TILES = Tiles(np.empty((3, 0)), np.empty((3, 0)), np.empty(0, np.intp), np.empty(0))


def floors_of(faces: Faces, rules: Rules) -> Array:
    """The numbers of the faces that may be stood on, from one side or the other."""
    return np.flatnonzero(faces.allowed & rules.can_stand(np.abs(faces.normals[2])))


def check_size(faces: Faces, rules: Rules, size: float, region: Region | None) -> None:
    """Refuse a level with too many tiles, judging by its area alone."""
    floors = floors_of(faces, rules)
    low, high = _plan_bounds(faces.corners[:, :, floors], region)
    in_region = np.prod((high - low).clip(0), axis=0)
    from_above = np.abs(faces.areas * faces.normals[2])[floors]
    _check_count(float(np.minimum(from_above, in_region).sum() / size**2))


def _check_count(count: float) -> None:
    if count > MAX_TILES:
        raise ShadowReachError(
            "The level has about {count:,.0f} tiles, and the limit is {limit:,}. "
            "Use a larger tile_size, or set a region object that limits the map.",
            count=count,
            limit=MAX_TILES,
        )


def find(
    tracer: BatchTracer, floors: Array, size: float, region: Region | None, known: Tiles
) -> Job[Tiles]:
    """The `known` tiles, followed by those on these faces of the tracer's."""
    tiles, faces = known, tracer.faces.take(floors)
    inner = faces.planes(-2 * tracer.margin_at(faces.corners)) if len(faces) else np.empty(0)
    for number, spot in enumerate(_SPOTS):
        for done, xy, face in _grid_points(faces.corners, size, spot, region):
            points, on = _on_faces(inner, xy, face, region)
            for new in _added(tracer, tiles, points, floors[on], size):
                tiles = Tiles.joined([tiles, new])
                _check_count(len(tiles))  # Thin strips have more tiles than their area suggests.
                yield (number + done) / len(_SPOTS)
    return tiles


def enclosures(tracer: BatchTracer, tiles: Tiles, level: solids.Level) -> Array:
    """The solids that tiles are in, as (M, 3) rows of tile, owner and shell."""
    covered = np.flatnonzero(np.isfinite(tiles.headroom))
    centers = solids.centers(tiles.points[:, covered], tracer.rules)
    point, face, _ = tracer.above(centers, 0, _SKY)
    rows = solids.enclosing(centers, point, tracer.faces.take(face), level)
    rows[:, 0] = covered[rows[:, 0]]
    return rows


def outside_solids(tracer: BatchTracer, tiles: Tiles, level: solids.Level) -> Tiles:
    """Without the tiles inside a solid. One that also holds the first tile is the player's room."""
    rows = enclosures(tracer, tiles, level)
    solid = rows[:, 1] * 2**32 + rows[:, 2]
    buried = rows[~np.isin(solid, solid[rows[:, 0] == 0]), 0]
    return tiles.take(np.setdiff1d(np.arange(len(tiles)), buried))


def _plan_bounds(corners: Array, region: Region | None) -> tuple[Array, Array]:
    low, high = corners[:, :2].min(axis=0), corners[:, :2].max(axis=0)
    if region is None:
        return low, high
    return np.maximum(low, region.low[:2, None]), np.minimum(high, region.high[:2, None])


def _grid_points(
    corners: Array, size: float, spot: Array, region: Region | None
) -> Iterator[tuple[float, Array, Array]]:
    """The grid's points in each triangle, in batches: the share done, (2, N) points, the triangles.

    Each row of the grid is cut with the triangle, so a long thin one costs only its own area.
    """
    low, high = ((end / size - spot[:, None]) for end in _plan_bounds(corners, region))
    plan = corners[:, :2] / size - spot[:, None]  # Now the points are at whole numbers.
    first_row = np.ceil(low[1])
    row_counts = (np.floor(high[1]) - first_row + 1).clip(0).astype(np.int64) * (high[0] >= low[0])
    for some in batches(row_counts, _POINTS_AT_ONCE):
        face, row = spread(row_counts[some])
        face += some.start
        y = first_row[face] + row
        (x0, y0), (x1, y1) = (ends[..., face].swapaxes(0, 1) for ends in (plan, plan[[1, 2, 0]]))
        crosses = ((y0 <= y) == (y <= y1)) | (y0 == y) | (y1 == y)
        x = x0 + (x1 - x0) * (y - y0) / np.where(y1 == y0, np.inf, y1 - y0)
        left = np.ceil(np.maximum(np.where(crosses, x, np.inf).min(axis=0), low[0, face]))
        right = np.floor(np.minimum(np.where(crosses, x, -np.inf).max(axis=0), high[0, face]))
        counts = (right - left + 1).clip(0).astype(np.int64)
        for part in batches(counts, _POINTS_AT_ONCE):
            span, column = spread(counts[part])
            span += part.start
            xy = (np.array([left[span] + column, y[span]]) + spot[:, None]) * size
            yield (face[part.stop - 1] + 1) / len(row_counts), xy, face[span]


def _on_faces(planes: Array, xy: Array, faces: Array, region: Region | None) -> tuple[Array, Array]:
    """The points over `xy` that lie well inside their faces, and those faces."""
    x, y, z, offset = planes.take(faces, axis=2).swapaxes(0, 1)
    level = x * xy[0] + y * xy[1] + offset
    points = np.vstack([xy, -level[0] / z[0]])
    keep = (level[1:] + z[1:] * points[2]).min(axis=0) >= 0
    if region is not None:
        keep &= region.contains(points)
    return points[:, keep], faces[keep]


def _cell_keys(points: Array, size: float) -> Array:
    """A key for each point that sorts by cell, then by height.

    It is a complex number, with the cell's number as its real part and the height as its imaginary
    part, because numpy sorts and searches those in that order. The tiles of one cell within a range
    of heights are then one slice of the sorted keys.
    """
    cells = np.floor(points[:2] / size)
    keys: Array = cells[0] * 2**26 + cells[1] + 1j * points[2]
    return keys


def _added(
    tracer: BatchTracer, tiles: Tiles, points: Array, faces: Array, size: float
) -> Iterator[Tiles]:
    """In pieces, the candidates that can be stood on and whose cell has no tile at that height."""
    rules, normals = tracer.rules, tracer.faces.normals[:, faces]
    normals = normals * np.sign(normals[2])
    tie = TIE * rules.meter
    climb = size * np.minimum(np.hypot(*normals[:2]) / normals[2], 4)
    same_storey = 1j * (min(rules.step_height, rules.player_height / 2) + climb + tie)
    keys, taken = _cell_keys(points, size), np.sort(_cell_keys(tiles.points, size))
    free = np.searchsorted(taken, keys - same_storey) == np.searchsorted(taken, keys + same_storey)
    order = np.flatnonzero(free)
    order = order[np.argsort(keys[order], kind="stable")]
    order = order[np.abs(np.diff(keys[order], append=np.inf)) > tie]  # One of coplanar twins.
    for first in range(0, len(order), 20_000):
        part = order[first : first + 20_000]
        part = part[tracer.have_room(points[:, part], normals[:, part])]
        new = Tiles.at(tracer, points[:, part], normals[:, part], tracer.faces.owners[faces[part]])
        # The underside of a thin slab has room for a body, but it is not a floor.
        yield new.take(new.headroom > rules.step_height + tie)
