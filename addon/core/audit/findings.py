"""Sorts a map's tiles into findings: the connected pieces of floor that a designer should see."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from ..arc.rules import Rules
from ..floor import grid
from ..geometry.arrays import Array, run_starts
from ..geometry.topology import components
from ..reach.reach_map import ReachMap


class FindingKind(StrEnum):
    """The worst first."""

    LEAK = "LEAK"
    FALL = "FALL"
    TRAP = "TRAP"
    UNREACHED = "UNREACHED"
    JUMP = "JUMP"


@dataclass(frozen=True)
class Zones:
    """What the designer has said of each tile."""

    play: Array | None  # None if there is no play area.
    forbidden: Array
    is_all_wanted: bool  # Whether every tile was named as a floor to land on.

    @property
    def off_limits(self) -> Array:
        found: Array = self.forbidden if self.play is None else self.forbidden | ~self.play
        return found


@dataclass(frozen=True, eq=False)
class Piece:
    kind: FindingKind
    tiles: Array
    tile: int  # Of those with the fewest hops, the most central.


def find(reach: ReachMap, zones: Zones, rules: Rules) -> list[Piece]:
    """Return the findings: the worst kind first, and then the largest."""
    reached = reach.hops >= 0
    play = zones.play
    wanted = (False if play is None else play) | zones.is_all_wanted
    classes = {
        FindingKind.LEAK: reached & zones.off_limits,
        FindingKind.FALL: reached & reach.falls_out,
        FindingKind.TRAP: reach.traps,
        FindingKind.UNREACHED: ~reached & wanted & ~zones.forbidden,
        FindingKind.JUMP: (reach.hops > 0) & ~reach.on_foot & (play is None),
    }
    return [
        Piece(kind, tiles, _entrance(reach, tiles))
        for kind, which in classes.items()
        for tiles in sorted(_connected(reach, which, rules), key=len, reverse=True)
    ]


def _connected(reach: ReachMap, which: Array, rules: Rules) -> list[Array]:
    """A whole island is one piece. Within part of one, tiles are joined to those near them."""
    tiles = np.flatnonzero(which)
    islands = reach.islands[tiles]
    is_part = np.isin(islands, reach.islands[~which])
    some = np.flatnonzero(is_part)
    points = reach.points[tiles[is_part]].T
    labels = np.unique(np.where(is_part, -1 - np.arange(len(tiles)), islands), return_inverse=True)[
        1
    ]
    point_grid = grid.PointGrid(points, reach.tile_size)
    for offset in grid.forward(grid.within(2)) if len(some) else ():
        climb = rules.step_height + reach.tile_size * (np.hypot(*offset) + 0.7)
        pairs = some[np.array(point_grid.near(points, [offset], climb, climb))]
        pairs = labels[pairs[:, islands[pairs[0]] == islands[pairs[1]]]]
        labels = components(int(labels.max()) + 1, pairs.T)[labels]
    order = np.argsort(labels, kind="stable")
    return np.split(tiles[order], run_starts(labels[order]))[1:]


def _entrance(reach: ReachMap, tiles: Array) -> int:
    hops = reach.hops[tiles]
    points = reach.points[tiles]
    return int(tiles[np.lexsort((np.square(points - points.mean(axis=0)).sum(axis=1), hops))[0]])
