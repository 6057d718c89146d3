"""Finds every place to stand, on every storey.

Seen from above, the world is cut into square cells of one size, on a grid through its origin. A
tile is one point in a cell at which the player can stand. A cell has one tile for each storey.

The points come from the floors themselves, so no rays are needed. For each triangle that is flat
enough, the cells' centers inside it are lifted onto its plane, and kept if the body has room there.
A center may be too near a wall although the cell has room elsewhere. So this is done for nine spots
in turn, a third of a cell apart, and each spot fills only the places that are still empty.

A rail can slip between all nine. So thin triangles are then sampled along their length, and what is
in reach does not depend on where the level lies on the grid.

Points and normals are (3, N), one column for each tile, in Blender units.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import product

import numpy as np

from ..arc import footing, solids
from ..arc.batch_tracer import TIE, BatchTracer
from ..arc.engines import ENGINES
from ..arc.parabola import UP
from ..arc.rules import Rules
from ..arc.stops import World
from ..errors import ShadowReachError
from ..geometry.arrays import Array, batches, spread
from ..geometry.boxes import overlap
from ..geometry.faces import BLOCK, FLOOR, Faces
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
    owners: Array  # For the tile of anchor k, -1 - k.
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


def floors_of(faces: Faces, rules: Rules, allowed: Faces | None = None) -> Array:
    """The numbers of the faces that may be stood on. Unlisted ones count near the `allowed`."""
    upward = np.abs(faces.normals[2]) if rules.back_faces == "SOLID" else faces.normals[2]
    usable = faces.roles == FLOOR
    if allowed is not None and len(allowed):
        pad = 0.1 * rules.meter + rules.step_height
        low, high = allowed.corners.min(axis=(0, 2)) - pad, allowed.corners.max(axis=(0, 2)) + pad
        usable |= (faces.roles != BLOCK) & overlap(
            faces.corners.min(axis=0), faces.corners.max(axis=0), low, high
        )
    return np.flatnonzero(usable & rules.can_stand(upward))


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
    world: World, floors: Array, size: float, region: Region | None, known: Tiles
) -> Job[Tiles]:
    """The `known` tiles, followed by those on these faces of the world's."""
    tracer, tiles = world.solid, known
    faces = tracer.faces.take(floors)
    inner = faces.planes(-2 * tracer.margin_at(faces.corners))
    low, high = _plan_bounds(faces.corners, region)
    if world.allowed:  # A huge ground under a small allowed mesh costs only the mesh's area.
        span = world.allowed.faces.corners[:, :2]
        unlisted = faces.roles != FLOOR
        low[:, unlisted] = np.maximum(
            low[:, unlisted], span.min(axis=(0, 2), initial=np.inf)[:, None]
        )
        high[:, unlisted] = np.minimum(
            high[:, unlisted], span.max(axis=(0, 2), initial=-np.inf)[:, None]
        )
    passes = [_grid_points(faces.corners, low, high, size, spot) for spot in _SPOTS]
    passes.append(_along_lines(*_spokes(faces, size, (low <= high).all(axis=0)), size))
    if ENGINES[tracer.rules.tracing].finds_ledges:
        passes.append(_along_lines(*_rims(faces, tracer.rules, (low <= high).all(axis=0)), size))
    for number, candidates in enumerate(passes):
        for done, xy, face in candidates:
            points, on = _on_faces(inner, xy, face, region)
            for new in _added(
                world, tiles, points, floors[on], size, crowded=number >= len(_SPOTS)
            ):
                tiles = Tiles.joined([tiles, new])
                _check_count(len(tiles))  # Thin strips have more tiles than their area suggests.
                yield (number + done) / len(passes)
    return tiles


def with_anchors(world: World, tiles: Tiles, region: Region | None) -> Tiles:
    """With a tile for each anchor that has room, and none where an anchor would take the arc."""
    rules, anchors = world.solid.rules, world.anchors
    if not anchors.size:
        return tiles
    engine, keep = ENGINES[rules.tracing], np.ones(len(tiles), bool)
    for center in anchors.T + engine.anchor_lift * rules.meter * UP:
        keep[1:] &= np.linalg.norm(tiles.points[:, 1:].T - center, axis=1) > rules.anchor_radius
    level = np.tile(UP[:, None], anchors.shape[1])
    usable = np.ones(anchors.shape[1], bool) if region is None else region.contains(anchors)
    if engine.tests_body:
        usable &= world.solid.touched(anchors, level) < 0
    own = Tiles.at(world.solid, anchors[:, usable], level[:, usable], -1 - np.flatnonzero(usable))
    return Tiles.joined([tiles.take(keep), own])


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


def _spokes(faces: Faces, size: float, wanted: Array) -> tuple[Array, Array, Array]:
    """Lines from the center of each thin triangle to its corners: starts, ends and faces."""
    plan = faces.corners[:, :2]
    longest = np.linalg.norm(plan - plan[[1, 2, 0]], axis=1).max(axis=0)
    thin = np.flatnonzero(
        wanted & (2 * np.abs(faces.areas * faces.normals[2]) < longest * size / 2)
    )
    return (
        np.tile(plan[..., thin].mean(axis=0), 3),
        np.hstack(list(plan[..., thin])),
        np.tile(thin, 3),
    )


def _rims(faces: Faces, rules: Rules, wanted: Array) -> tuple[Array, Array, Array]:
    """The same for lines just inside each triangle's sides."""
    plan = faces.corners[:, :2][..., wanted]
    inward = plan.mean(axis=0) - plan
    inside = (
        plan
        + inward * np.minimum(0.02 * rules.meter / np.linalg.norm(inward, axis=1), 0.5)[:, None]
    )
    return (
        np.hstack(list(inside)),
        np.hstack(list(inside[[1, 2, 0]])),
        np.tile(np.flatnonzero(wanted), 3),
    )


def _along_lines(
    starts: Array, ends: Array, faces: Array, size: float
) -> Iterator[tuple[float, Array, Array]]:
    """Like `_grid_points`, for points half a tile apart on (2, N) lines."""
    counts = np.ceil(np.linalg.norm(ends - starts, axis=0) / (size / 2)).astype(np.int64)
    for part in batches(counts, _POINTS_AT_ONCE):
        line, step = spread(counts[part])
        line += part.start
        xy = starts[:, line] + (ends[:, line] - starts[:, line]) * step / counts[line]
        yield part.stop / len(counts), xy, faces[line]


def _grid_points(
    corners: Array, low: Array, high: Array, size: float, spot: Array
) -> Iterator[tuple[float, Array, Array]]:
    """The grid's points in each triangle, in batches: the share done, (2, N) points, the triangles.

    Each row of the grid is cut with the triangle, so a long thin one costs only its own area.
    """
    low, high = (end / size - spot[:, None] for end in (low, high))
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
    world: World, tiles: Tiles, points: Array, faces: Array, size: float, *, crowded: bool
) -> Iterator[Tiles]:
    """In pieces, the candidates that can be stood on and whose cell has no tile at that height.

    With `crowded`, there may be several for one cell and storey.
    """
    tracer, rules = world.solid, world.solid.rules
    normals = tracer.faces.normals[:, faces]
    normals = normals * np.sign(normals[2])
    tie = TIE * rules.meter
    climb = size * np.minimum(np.hypot(*normals[:2]) / normals[2], 4)
    storey = min(rules.step_height, rules.player_height / 2) + climb + tie
    keys, taken = _cell_keys(points, size), np.sort(_cell_keys(tiles.points, size))
    free = np.searchsorted(taken, keys - 1j * storey) == np.searchsorted(taken, keys + 1j * storey)
    order = np.flatnonzero(free)
    order = order[world.permits(points[:, order], faces[order])]
    order = order[np.argsort(keys[order], kind="stable")]
    if not crowded:
        order = order[np.abs(np.diff(keys[order], append=np.inf)) > tie]  # One of coplanar twins.
    for first in range(0, len(order), 20_000):
        part = order[first : first + 20_000]
        part = part[_can_stand(tracer, points[:, part], normals[:, part])]
        new = Tiles.at(tracer, points[:, part], normals[:, part], tracer.faces.owners[faces[part]])
        # The underside of a thin slab has room for a body, but it is not a floor.
        kept = np.flatnonzero(new.headroom > rules.step_height + tie)
        if rules.back_faces == "PASS":  # Then only another floor just above keeps arcs off.
            point, face, _ = tracer.above(new.points, tie / 4, rules.step_height + tie)
            kept = np.setdiff1d(np.arange(len(new)), point[tracer.faces.normals[2, face] > 0])
        if crowded:
            kept = kept[np.abs(np.diff(keys[part[kept]], append=np.inf)) > storey[part[kept]]]
        yield new.take(kept)


def _can_stand(tracer: BatchTracer, points: Array, normals: Array) -> Array:
    rules, good = tracer.rules, np.ones(points.shape[1], bool)
    if ENGINES[rules.tracing].needs_room:
        good = tracer.touched(points, normals) < 0
    if rules.footing:
        good[good] = rules.can_stand(np.cos(footing.slopes(tracer.exact(), points[:, good])))
    return good
