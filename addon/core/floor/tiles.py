"""Finds every place to stand, on every storey.

Seen from above, the world is cut into square cells of one size, on a grid through its origin. A
tile is one point in a cell at which the player can stand. A cell has one tile for each storey.

The points come from the floors themselves, so no rays are needed. For each triangle that is flat
enough, the cells' centers inside it are lifted onto its plane, and kept if the body has room there.
A center may be too near a wall although the cell has room elsewhere. So this is done for nine spots
in turn, a third of a cell apart, and each spot fills only the places that are still empty.

A rail can slip between all nine. So thin triangles are then sampled along their length, and what is
in reach does not depend on where the level lies on the grid.

Floor that can be walked over but not landed on, such as narrow stairs, gets tiles of its own. They
are not `landable`, and stay on the map only if a player who walks gets to them.

Points and normals are (3, N), one column for each tile, in Blender units.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from itertools import product

import numpy as np

from ..arc.engines import ENGINES
from ..arc.parabola import UP
from ..arc.rules import Rules
from ..arc.stops import World
from ..errors import TooManyTilesError
from ..geometry.arrays import Array, run_starts
from ..geometry.batch_tracer import TIE, BatchTracer
from ..geometry.boxes import overlap
from ..geometry.faces import BLOCK, FLOOR, NO_OWNER, Faces
from ..jobs import Job, stage
from . import footing, sampling, solids
from . import grid as cells
from .region import Region
from .sampling import Candidates
from .strides import Walker

MAX_TILES = 1_000_000

# Says which spots will do, given their points, their normals and their faces.
SpotTest = Callable[[Array, Array, Array], Array]

_SKY = 1e9  # Higher than any level.
# Where in its cell a tile may stand: the center if it can, then beside it, then in a corner.
# The odd shift keeps these points off the round numbers that walls and seams are built on.
_SPOTS = np.array(sorted(product((0, -1, 1), repeat=2), key=np.count_nonzero)) / 3 + (
    0.5031,
    0.5017,
)
# The center, and spots between those, for passages that a body only just fits.
_FOOTHOLDS = _SPOTS[0] + np.array([[0], [-1 / 6], [1 / 6], [0.48]])


@dataclass(frozen=True)
class Tiles:
    points: Array  # (3, N)
    normals: Array  # (3, N), facing up.
    owners: Array  # For the tile of anchor k, -1 - k.
    headroom: Array  # Up to the next face.
    landable: Array

    def __post_init__(self) -> None:
        # Indexing by columns leaves an array in an order that each later `take` would copy whole.
        for name in ("points", "normals"):
            object.__setattr__(self, name, np.ascontiguousarray(getattr(self, name)))

    @classmethod
    def at(cls, tracer: BatchTracer, points: Array, normals: Array, owners: Array) -> "Tiles":
        point, _, distance = tracer.above(points, TIE * tracer.rules.meter / 4, _SKY)
        headroom = np.full(len(owners), np.inf)
        np.minimum.at(headroom, point, distance)
        return cls(points, normals, owners, headroom, np.ones(len(owners), bool))

    @classmethod
    def joined(cls, parts: Sequence["Tiles"]) -> "Tiles":
        columns = ([getattr(part, field.name) for part in parts] for field in fields(cls))
        return cls(*(np.concatenate(column, axis=-1) for column in columns))

    def __len__(self) -> int:
        return len(self.owners)

    def take(self, which: Array) -> "Tiles":
        return Tiles(*(getattr(self, field.name)[..., which] for field in fields(self)))


NO_TILES = Tiles(
    np.empty((3, 0)), np.empty((3, 0)), np.empty(0, np.intp), np.empty(0), np.empty(0, bool)
)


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


def count_by_area(faces: Faces, floors: Array, size: float, region: Region | None) -> float:
    """About how many tiles these faces have."""
    low, high = _plan_bounds(faces.corners[:, :, floors], region)
    in_region = np.prod((high - low).clip(0), axis=0)
    from_above = np.abs(faces.areas * faces.normals[2])[floors]
    return float(np.minimum(from_above, in_region).sum() / size**2)


def check_count(count: float) -> None:
    if count > MAX_TILES:
        raise TooManyTilesError(
            "The level has about {count:,.0f} tiles, and the limit is {limit:,}. "
            "Use a larger tile_size, or set a region object that limits the map.",
            count=count,
            limit=MAX_TILES,
        )


def find(
    world: World, floors: Array, size: float, region: Region | None, known: Tiles
) -> Job[Tiles]:
    """The `known` tiles, followed by those to land on among these faces of the world's."""
    tracer, faces = world.solid, world.solid.faces.take(floors)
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
    finds_ledges, wanted = ENGINES[tracer.rules.tracing].finds_ledges, (low <= high).all(axis=0)

    def passes() -> list[Candidates]:
        lines = [sampling.spokes(faces, size, wanted)]
        if finds_ledges:
            lines.append(sampling.rims(faces, tracer.rules, wanted))
        grids = [sampling.grid_points(faces.corners, low, high, size, spot) for spot in _SPOTS]
        return grids + [sampling.along_lines(*each, size) for each in lines]

    def can_land(points: Array, normals: Array, faces: Array) -> Array:
        good = world.permits(points, faces)
        good[good] = _can_stand(tracer, points[:, good], normals[:, good])
        return good

    def takes_ball(points: Array, normals: Array, faces: Array) -> Array:
        good = tracer.ball_fits(points, normals)
        good[good] = can_land(points[:, good], normals[:, good], faces[good])
        return good

    # By a skirting board the body may fit where a thick arc cannot land. Such spots come last.
    tests = [takes_ball, can_land] if tracer.rules.radius and not finds_ledges else [can_land]
    tiles = known
    for number, test in enumerate(tests):
        filling = _Filling(tracer, size, region, tiles, test).run(floors, passes(), MAX_TILES)
        tiles = yield from stage(filling, number / len(tests), (number + 1) / len(tests))
    check_count(len(tiles))  # Thin strips have more tiles than their area suggests.
    return tiles


def with_footholds(
    walker: Walker, floors: Array, size: float, region: Region | None, known: Tiles
) -> Job[Tiles]:
    """The `known` tiles, followed by those that can only be walked over on these faces."""
    corners = walker.tracer.faces.corners[..., floors]
    bounds = _plan_bounds(corners, region)
    passes = [sampling.grid_points(corners, *bounds, size, spot) for spot in _FOOTHOLDS]
    filling = _Filling(walker.tracer, size, region, known, lambda at, *_: walker.has_room(at))
    tiles = yield from filling.run(floors, passes, len(known) + MAX_TILES)
    tiles.landable[len(known) :] = False
    return tiles


def with_anchors(world: World, tiles: Tiles, region: Region | None) -> Tiles:
    """With a tile for each anchor that has room. None is landable where an anchor takes the arc."""
    rules, anchors = world.solid.rules, world.anchors
    if not anchors.size:
        return tiles
    engine, keep = ENGINES[rules.tracing], tiles.landable.copy()
    for center in anchors.T + engine.anchor_lift * rules.meter * UP:
        keep[1:] &= np.linalg.norm(tiles.points[:, 1:].T - center, axis=1) > rules.anchor_radius
    level = np.tile(UP[:, None], anchors.shape[1])
    usable = np.ones(anchors.shape[1], bool) if region is None else region.contains(anchors)
    if engine.tests_body:
        usable &= world.solid.touched(anchors, level) < 0
    own = Tiles.at(world.solid, anchors[:, usable], level[:, usable], -1 - np.flatnonzero(usable))
    return Tiles.joined([replace(tiles, landable=keep), own])


def enclosures(tracer: BatchTracer, tiles: Tiles, level: solids.Level) -> Array:
    """The solids that tiles are in, as (M, 3) rows of tile, owner and shell."""
    covered = np.flatnonzero(np.isfinite(tiles.headroom))
    centers = solids.centers(tiles.points[:, covered], tracer.rules)
    point, face, _ = tracer.above(centers, 0, _SKY)
    is_owned = tracer.faces.owners[face] != NO_OWNER
    rows = solids.enclosing(centers, point[is_owned], tracer.faces.take(face[is_owned]), level)
    rows[:, 0] = covered[rows[:, 0]]
    return rows


def outside_solids(tracer: BatchTracer, tiles: Tiles, level: solids.Level) -> Tiles:
    """Without the tiles inside a solid. One that also holds the first tile is the player's room."""
    rows = enclosures(tracer, tiles, level)
    solid = rows[:, 1] * 2**32 + rows[:, 2]
    buried = rows[~np.isin(solid, solid[rows[:, 0] == 0]), 0]
    return tiles.take(np.delete(np.arange(len(tiles)), buried))


def _plan_bounds(corners: Array, region: Region | None) -> tuple[Array, Array]:
    low, high = corners[:, :2].min(axis=0), corners[:, :2].max(axis=0)
    if region is None:
        return low, high
    return np.maximum(low, region.low[:2, None]), np.minimum(high, region.high[:2, None])


def _on_faces(planes: Array, xy: Array, faces: Array, region: Region | None) -> tuple[Array, Array]:
    """The points over `xy` that lie well inside their faces, and those faces."""
    x, y, z, offset = planes.take(faces, axis=2).swapaxes(0, 1)
    level = x * xy[0] + y * xy[1] + offset
    points = np.vstack([xy, -level[0] / z[0]])
    keep = (level[1:] + z[1:] * points[2]).min(axis=0) >= 0
    if region is not None:
        keep &= region.contains(points)
    return points[:, keep], faces[keep]


class _Filling:
    """Adds tiles to some known ones, wherever a cell has none at that height."""

    def __init__(
        self, tracer: BatchTracer, size: float, region: Region | None, known: Tiles, test: SpotTest
    ) -> None:
        self._tracer, self._size, self._region, self._test = tracer, size, region, test
        self._parts, self._taken = [known], np.sort(cells.keys(known.points, size))

    def run(self, floors: Array, passes: Sequence[Candidates], most: int) -> Job[Tiles]:
        """It stops early once there are more than `most` tiles."""
        faces = self._tracer.faces.take(floors)
        inner = faces.planes(-2 * self._tracer.margin_at(faces.corners))
        for number, candidates in enumerate(passes):
            for done, xy, face in candidates if len(self._taken) <= most else ():
                points, on = _on_faces(inner, xy, face, self._region)
                before = len(self._parts)
                for new in self._added(points, floors[on], crowded=number >= len(_SPOTS)):
                    self._parts.append(new)
                    yield (number + done) / len(passes)
                if added := [cells.keys(new.points, self._size) for new in self._parts[before:]]:
                    self._taken = np.sort(np.concatenate([self._taken, *added]), kind="stable")
                if len(self._taken) > most:
                    break
        return Tiles.joined(self._parts)

    def _added(self, points: Array, faces: Array, *, crowded: bool) -> Iterator[Tiles]:
        """In pieces, the candidates that pass the test and whose place is still free.

        With `crowded`, there may be several for one cell and storey.
        """
        tracer, rules, taken = self._tracer, self._tracer.rules, self._taken
        normals = tracer.faces.normals[:, faces]
        normals = normals * np.sign(normals[2])
        tie = TIE * rules.meter
        climb = self._size * np.minimum(np.hypot(*normals[:2]) / normals[2], 4)
        storey = min(rules.step_height, rules.player_height / 2) + climb + tie
        keys = cells.keys(points, self._size)
        above = np.append(taken, np.inf)[np.searchsorted(taken, keys - 1j * storey)]
        order = np.flatnonzero(above >= keys + 1j * storey)
        order = order[np.argsort(keys[order], kind="stable")]
        # Cut between cells, so that twins stay together.
        starts = run_starts(keys[order].real)
        for part in np.split(order, starts[20_000::20_000]) if len(order) else ():
            part = part[self._test(points[:, part], normals[:, part], faces[part])]
            if not crowded:  # One of coplanar twins.
                part = part[np.abs(np.diff(keys[part], append=np.inf)) > tie]
            owners = tracer.faces.owners[faces[part]]
            new = Tiles.at(tracer, points[:, part], normals[:, part], owners)
            # The underside of a thin slab has room for a body, but it is not a floor.
            kept = np.flatnonzero(new.headroom > rules.step_height + tie)
            if rules.back_faces == "PASS":
                kept = np.flatnonzero(tracer.covering(new.points, tie / 4) < 0)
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
