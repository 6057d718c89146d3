"""Tiles: the places to stand, on every storey.

Seen from above, the world is cut into square cells of one size, on a grid through its origin. A
tile is one point in a cell at which the player can stand. A cell has one tile for each storey.
`tiling.py` finds them.

Floor that can be walked over but not landed on, such as narrow stairs, gets tiles of its own. They
are not `landable`, and stay on the map only if a player who walks gets to them.

Points and normals are (3, N), one column for each tile.
"""

from dataclasses import dataclass, fields

import numpy as np

from ..errors import TooManyTilesError
from ..geometry.arrays import Array
from ..geometry.boxes import overlap
from ..geometry.constants import ENDLESS, TIE
from ..geometry.faces import BLOCK, FLOOR, Faces
from .floor_tracer import FloorTracer
from .region import Region
from .rules import FloorRules

MAX_TILES = 1_000_000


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
    def at(cls, tracer: FloorTracer, points: Array, normals: Array, owners: Array) -> "Tiles":
        """Return tiles at these points, with the headroom that the level leaves them."""
        point, _, distance = tracer.above(points, TIE / 4, ENDLESS)
        headroom = np.full(len(owners), np.inf)
        np.minimum.at(headroom, point, distance)
        return cls(points, normals, owners, headroom, np.ones(len(owners), bool))

    def __len__(self) -> int:
        return len(self.owners)

    def take(self, which: Array) -> "Tiles":
        return Tiles(*(getattr(self, field.name)[..., which] for field in fields(self)))


NO_TILES = Tiles(
    np.empty((3, 0)), np.empty((3, 0)), np.empty(0, np.intp), np.empty(0), np.empty(0, bool)
)


def floors_of(faces: Faces, rules: FloorRules, allowed: Faces | None = None) -> Array:
    """Return the numbers of the faces that may be stood on.

    Unlisted ones count near the `allowed`.
    """
    usable = faces.roles == FLOOR
    if allowed is not None and len(allowed):
        pad = 1.0 + rules.step_height
        low = allowed.corners.min(axis=(0, 2)) - pad
        high = allowed.corners.max(axis=(0, 2)) + pad
        usable |= (faces.roles != BLOCK) & overlap(
            faces.corners.min(axis=0), faces.corners.max(axis=0), low, high
        )
    return np.flatnonzero(usable & rules.is_flat_enough(faces))


def count_by_area(faces: Faces, floors: Array, size: float, region: Region | None) -> float:
    """About how many tiles these faces have."""
    low, high = plan_bounds(faces.corners[:, :, floors], region)
    in_region = np.prod((high - low).clip(0), axis=0)
    from_above = np.abs(faces.areas * faces.normals[2])[floors]
    return float(np.minimum(from_above, in_region).sum() / size**2)


def check_count(count: float) -> None:
    if count > MAX_TILES:
        raise TooManyTilesError(
            "The level has about {count:,.0f} tiles, and the limit is {limit:,}. "
            "Is its scale right? For centimeters, set the scene's Unit Scale or export in meters. "
            "If it is, use a larger tile_size, or set a region object that limits the map.",
            count=count,
            limit=MAX_TILES,
        )


def plan_bounds(corners: Array, region: Region | None) -> tuple[Array, Array]:
    """Return the (2, N) corners of each triangle's box from above, cut to the region."""
    low = corners[:, :2].min(axis=0)
    high = corners[:, :2].max(axis=0)
    if region is None:
        return low, high
    return np.maximum(low, region.low[:2, None]), np.minimum(high, region.high[:2, None])
