"""A light map's values, and what the API returns of them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np
from bpy.types import Object
from mathutils import Vector

from ...core.floor.surface import Surface
from ...core.geometry.arrays import Array
from ...core.light import routes
from ...core.light.levels import are_lit
from ..base.vectors import as_point, vectors
from ..marks.scene_marks import MarkResult
from .settings import LightSettings


@dataclass(frozen=True)
class LitFloor:
    """N tiles and their light, in meters."""

    surface: Surface
    levels: Array
    lit_shares: Array  # Of the frames that were mapped.
    brightest: Array  # Each one's place in `lamps`, or -1.
    lamps: list[Object | None]
    settings: LightSettings  # With the threshold that was used.

    @property
    def is_lit(self) -> Array:
        return are_lit(self.levels, self.settings.threshold)

    def area(self, which: Array) -> float:
        return int(np.count_nonzero(which)) * self.surface.size**2

    def tile_at(self, point: Array) -> int | None:
        return self.surface.tile_at(point, self.settings)

    def lamp_of(self, tile: int) -> Object | None:
        return self.lamps[self.brightest[tile]] if self.brightest[tile] >= 0 else None

    def lengths(self, tiles: list[int]) -> tuple[float, float]:
        """Return the length of a walk over some tiles, and how much of it is lit."""
        steps = np.array([tiles[:-1], tiles[1:]], np.intp)
        whole, lit = routes.measured(self.surface.points, self.is_lit, steps)
        return float(whole.sum()), float(lit.sum())


@dataclass(frozen=True)
class Route:
    points: tuple[Vector, ...]  # On the floor, one for each tile.
    length: float
    lit_length: float


@dataclass(frozen=True)
class Light:
    """Areas are seen from above. A point counts as on the floor that is under it.

    Each answer about a point is None off the map.
    """

    threshold: float
    dark_area: float
    lit_area: float
    marks: tuple[MarkResult, ...]
    warnings: tuple[str, ...]
    _floor: LitFloor = field(repr=False, compare=False)
    _meter: float = field(repr=False, compare=False)
    _linked: Callable[[], Surface] = field(repr=False, compare=False)

    def level_at(self, point: Iterable[float]) -> float | None:
        tile = self._tile(point)
        return None if tile is None else float(self._floor.levels[tile])

    def is_dark(self, point: Iterable[float]) -> bool | None:
        """Return whether a player there is hidden."""
        tile = self._tile(point)
        return None if tile is None else not self._floor.is_lit[tile]

    def lamp_at(self, point: Iterable[float]) -> Object | None:
        """Return the brightest lamp there, or the object that instances it."""
        tile = self._tile(point)
        return None if tile is None else self._floor.lamp_of(tile)

    def lit_share_at(self, point: Iterable[float]) -> float | None:
        """Return the share of the period's frames on which it is lit."""
        tile = self._tile(point)
        return None if tile is None else float(self._floor.lit_shares[tile])

    def darkest_route(self, a: Iterable[float], b: Iterable[float]) -> Route | None:
        """Return the way on foot that is the least in the light, and the shortest of those."""
        floor = self._floor
        start, end = self._tile(a), self._tile(b)
        if start is None or end is None:
            return None
        tiles = routes.darkest(self._linked(), floor.is_lit, start, end)
        if tiles is None:
            return None
        length, lit_length = (each * self._meter for each in floor.lengths(tiles))
        return Route(vectors(floor.surface.points.T[tiles] * self._meter), length, lit_length)

    def _tile(self, point: Iterable[float]) -> int | None:
        return self._floor.tile_at(as_point(point, self._meter))
