"""The floor of a level: its tiles, their links on foot, and its outline.

It is built once. All that asks where a floor ends, or which tiles are neighbors, asks here.
Points and normals are (3, N).
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..geometry.arrays import Array, least_of_each
from ..geometry.topology import components
from . import grid
from .floor_tracer import FloorTracer
from .outline import NO_OUTLINE, Outline
from .rules import FloorRules

SAME_FLOOR = 0.11  # Meters between a landing and a tile's plane. Godot leaves players 0.1 m up.


@dataclass(frozen=True)
class Surface:
    points: Array
    normals: Array
    size: float  # The width of a cell.
    # (2, L) tiles that are a short walk apart, each pair once.
    links: Array = field(default_factory=lambda: np.empty((2, 0), np.intp))
    outline: Outline = NO_OUTLINE

    def __len__(self) -> int:
        return int(self.points.shape[1])

    def take(self, is_kept: Array) -> "Surface":
        """Return the surface of some of the tiles."""
        numbers = np.cumsum(is_kept) - 1
        outline = self.outline.take(is_kept[self.outline.tiles])
        return Surface(
            self.points.compress(is_kept, axis=1),
            self.normals.compress(is_kept, axis=1),
            self.size,
            numbers[self.links[:, is_kept[self.links].all(axis=0)]],
            replace(outline, tiles=numbers[outline.tiles]),
        )

    def scaled(self, factor: float) -> "Surface":
        outline = replace(self.outline, lines=self.outline.lines * factor)
        return replace(self, points=self.points * factor, size=self.size * factor, outline=outline)

    @cached_property
    def beside(self) -> Array:
        """The (4, N) tile that each is linked to in the next cell on each of the `SIDES`, or -1."""
        found = np.full((len(grid.SIDES), len(self)), -1, np.int32)
        cells = np.floor(self.points[:2] / self.size)
        for start, end in (self.links, self.links[::-1]):
            x, y = cells[:, end] - cells[:, start]
            for number, side in enumerate(grid.SIDES):
                is_side = (x == side[0]) & (y == side[1])
                found[number, start[is_side]] = end[is_side]
        return found

    @cached_property
    def is_inner(self) -> Array:
        """Whether each tile is linked on all four sides."""
        is_linked: Array = (self.beside >= 0).all(axis=0)
        return is_linked

    def rim(self, labels: Array) -> Array:
        """Return the tiles that lack a neighbor with their label on some side.

        Label -1 is left out, so a mask less one will do.
        """
        is_surrounded = self.is_inner & (labels[self.beside] == labels).all(axis=0)
        return np.flatnonzero((labels >= 0) & ~is_surrounded)

    def groups(self, which: Array) -> Array:
        """Return a label that is shared by those of some tiles that are linked among themselves."""
        links = self.links[:, which[self.links].all(axis=0)]
        return np.where(which, components(len(self), links.T), -1)

    def walks(self) -> Array:
        """Return every link in both directions, and after them the diagonals of open floor."""
        right, up = self.beside[:2]
        square = np.flatnonzero(
            (right >= 0) & (up >= 0) & (up[right] >= 0) & (up[right] == right[up])
        )
        across = np.hstack([[square, up[right[square]]], [right[square], up[square]]])
        return np.hstack([self.links, self.links[::-1], across, across[::-1]])

    def near(
        self, points: Array, cells: int, below: float | Array, above: float | Array
    ) -> tuple[Array, Array]:
        """Return pairs of a point and a tile within so many cells of it, and those heights."""
        return self._cells.around(points, cells, below, above)

    def tile_at(
        self, point: Array, rules: FloorRules, level: FloorTracer | None = None, aside: float = 0
    ) -> int | None:
        """Return the nearest tile within a tile's width, where a body would span the point.

        With a `level`, those that are behind a wall come last. `aside` widens the search.
        """
        points, normals = self.points.T, self.normals.T
        above = max(rules.step_height, 0.1)
        below = rules.player_height
        offset = points - point
        across = np.hypot(offset[:, 0], offset[:, 1])
        climb = across * np.hypot(normals[:, 0], normals[:, 1]) / normals[:, 2]
        in_height = (offset[:, 2] <= above + climb) & (offset[:, 2] >= -below - climb)
        near = np.flatnonzero((across <= self.size + aside) & in_height)
        is_walled_off = np.zeros(len(near), bool)
        if level is not None and len(near) > 1:
            is_walled_off = ~level.is_clear(np.tile(point[:, None], len(near)), points[near].T)
        # Height counts for more, or a floor that is buried under the point's own could be nearest.
        off_plane = (offset[near] * normals[near]).sum(axis=1)
        order = np.lexsort((np.hypot(across[near], 4 * off_plane), is_walled_off))
        return int(near[order[0]]) if len(near) else None

    def holders(
        self, level: FloorTracer, feet: Array, is_wanted: Array | None = None, rise: float = 0
    ) -> Array:
        """Return the tile that holds each point, or -1: the nearest wanted one that `can_step`."""
        climb = level.rules.step_height + 2 * self.size
        point, tile = self.near(feet, 1, climb, climb)
        is_tried = self._is_within_a_step(feet[:, point], tile, rise)
        if is_wanted is not None:
            is_tried &= is_wanted[tile]
        point, tile = point[is_tried], tile[is_tried]
        gaps = np.square(self.points[:, tile] - feet[:, point]).sum(axis=0)
        found = np.full(feet.shape[1], -1)
        # The nearest nearly always does, which spares the others their ray.
        nearest = least_of_each(point, gaps)
        for pairs in (nearest, np.delete(np.arange(len(point)), nearest)):
            pairs = pairs[found[point[pairs]] < 0]
            pairs = pairs[self._is_clear(level, feet[:, point[pairs]], tile[pairs])]
            pairs = pairs[least_of_each(point[pairs], gaps[pairs])]
            found[point[pairs]] = tile[pairs]
        return found

    def can_step(self, level: FloorTracer, feet: Array, tiles: Array, rise: float = 0) -> Array:
        """Return whether each tile is a clear step from some feet, on their floor or `rise` off."""
        is_near = self._is_within_a_step(feet, tiles, rise)
        is_near[is_near] = self._is_clear(level, feet[:, is_near], tiles[is_near])
        return is_near

    def are_amid(self, feet: Array, is_amid: Array) -> Array:
        """Return whether each point is on the floor of one of some tiles, in that tile's cell.

        It takes no ray, so the tiles must be inner ones, whose cells no wall runs through.
        """
        point, tile = self.near(feet, 0, self.size, self.size)
        is_on = is_amid[tile] & self._is_within_a_step(feet[:, point], tile, 0)
        return np.bincount(point[is_on], minlength=feet.shape[1]) > 0

    def _is_within_a_step(self, feet: Array, tiles: Array, rise: float) -> Array:
        offset = feet - self.points.take(tiles, axis=1)
        off_plane = np.abs((offset * self.normals.take(tiles, axis=1)).sum(axis=0))
        is_near: Array = np.square(offset[:2]).sum(axis=0) <= self.size**2
        is_near &= off_plane <= max(rise, SAME_FLOOR)
        return is_near

    def _is_clear(self, level: FloorTracer, feet: Array, tiles: Array) -> Array:
        points = self.points[:, tiles]
        is_clear: Array = np.hypot(*(feet - points)[:2]) <= 1e-3
        is_clear[~is_clear] = level.is_clear(feet[:, ~is_clear], points[:, ~is_clear])
        return is_clear

    @cached_property
    def _cells(self) -> grid.PointGrid:
        return grid.PointGrid(self.points, self.size)
