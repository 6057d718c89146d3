"""Finds every place to stand, on every storey.

Seen from above, the world is cut into square cells of one size, on a grid through its origin. A
tile is one point in a cell at which the player can stand. A cell has one tile for each storey.

The points come from the floors themselves, so no rays are needed. For each triangle that is flat
enough, the cells' centers inside it are lifted onto its plane, and kept if the body has room there.
A center may be too near a wall although the cell has room elsewhere. So this is done for nine spots
in turn, a third of a cell apart, and each spot fills only the places that are still empty.

Points and normals are (3, N), one column for each tile, in Blender units.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from itertools import product

import numpy as np

from ..arc.batch_tracer import BatchTracer
from ..arc.rules import Rules
from ..arc.tracer import TIE, Hit
from ..errors import ShadowReachError
from ..geometry.arrays import Array, batches, spread
from ..geometry.faces import Faces
from ..jobs import Job

MAX_TILES = 1_000_000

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

    def contains(self, points: Array) -> Array:
        inside: Array = (np.abs(self.rows[:, :3] @ points + self.rows[:, 3:]) <= 1).all(axis=0)
        return inside


@dataclass(frozen=True)
class Tiles:
    points: Array  # (3, N)
    normals: Array  # (3, N), facing up.
    owners: Array
    headroom: Array  # Up to the next face.
    buried: Array  # Seemingly inside a solid, such as the floor under a pillar.

    def __len__(self) -> int:
        return len(self.owners)

    def take(self, which: Array) -> "Tiles":
        return Tiles(*(getattr(self, field.name)[..., which] for field in fields(self)))

    def joined(self, other: "Tiles") -> "Tiles":
        pairs = ((getattr(self, f.name), getattr(other, f.name)) for f in fields(self))
        return Tiles(*(np.concatenate(pair, axis=-1) for pair in pairs))


def check_size(faces: Faces, rules: Rules, size: float, region: Region | None) -> None:
    """Refuse a level with too many tiles, judging by its area alone."""
    floors = _floors(faces, rules)
    low, high = _plan_bounds(faces.corners[:, :, floors], region)
    in_region = np.prod((high - low).clip(0), axis=0)
    estimate = np.minimum(np.abs(_plan_areas(faces)[floors]), in_region).sum() / size**2
    if estimate > MAX_TILES:
        raise ShadowReachError(
            "The level has about {count:,.0f} tiles, and the limit is {limit:,}. "
            "Use a larger tile_size, or set a region object that limits the map.",
            count=float(estimate),
            limit=MAX_TILES,
        )


def find(
    tracer: BatchTracer, size: float, region: Region | None, start: Array, floor_hit: Hit
) -> Job[Tiles]:
    """The tiles. The first is at `start`, on the face that was hit there."""
    floors = _floors(tracer.faces, tracer.rules)
    solid = _closed_owners(tracer.faces)
    tiles = _surveyed(
        tracer, start[:, None], floor_hit.normal[:, None], np.array([floor_hit.owner]), solid
    )
    low, high = _plan_bounds(tracer.faces.corners[:, :, floors], region)
    inner = tracer.faces.planes(-2 * tracer.margin_at(tracer.faces.corners))
    for number, spot in enumerate(_SPOTS):
        first = np.ceil(low / size - spot[:, None]).astype(np.int64)
        counts = (np.floor(high / size - spot[:, None]).astype(np.int64) - first + 1).clip(0)
        costs = counts[0] * counts[1]
        for part in batches(costs, 400_000):
            floor, cell = spread(costs[part])
            floor += part.start
            row, column = np.divmod(cell, counts[0, floor])
            xy = (first[:, floor] + (column, row) + spot[:, None]) * size
            points, on = _on_faces(inner, xy, floors[floor], region)
            for new in _added(tracer, tiles, points, on, size, solid):
                tiles = tiles.joined(new)
                yield (number + part.stop / len(costs)) / len(_SPOTS)
    return tiles


def _floors(faces: Faces, rules: Rules) -> Array:
    return np.flatnonzero(faces.allowed & rules.can_stand(np.abs(faces.normals[2])))


def _plan_bounds(corners: Array, region: Region | None) -> tuple[Array, Array]:
    low, high = corners[:, :2].min(axis=0), corners[:, :2].max(axis=0)
    if region is None:
        return low, high
    return np.maximum(low, region.low[:2, None]), np.minimum(high, region.high[:2, None])


def _plan_areas(faces: Faces) -> Array:
    """Seen from above: negative for a face that looks down."""
    areas: Array = faces.areas * faces.normals[2]
    return areas


def _closed_owners(faces: Faces) -> Array:
    """A closed mesh has as much area facing down as up."""
    areas = _plan_areas(faces)
    net, total = (np.bincount(faces.owners, weights) for weights in (areas, np.abs(areas)))
    closed: Array = np.abs(net) <= 1e-5 * total
    return closed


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
    tracer: BatchTracer, tiles: Tiles, points: Array, faces: Array, size: float, solid: Array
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
        part = part[tracer.have_room(points[:, part])]
        new = _surveyed(
            tracer, points[:, part], normals[:, part], tracer.faces.owners[faces[part]], solid
        )
        # The underside of a thin slab has room for a body, but it is not a floor.
        yield new.take(new.headroom > rules.step_height + tie)


def _surveyed(
    tracer: BatchTracer, points: Array, normals: Array, owners: Array, solid: Array
) -> Tiles:
    headroom, above = tracer.above(points, TIE * tracer.rules.meter / 4, 1e9)
    faces = tracer.faces
    buried = (above >= 0) & (faces.normals[2, above] > 0) & solid[faces.owners[above]]
    return Tiles(points, normals, owners, headroom, buried)
