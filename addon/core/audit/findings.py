"""Sorts a map's tiles into findings. A finding is one thing for a designer to decide about.

It is floor of one kind that lies side by side, such as a stair's treads, with all of that kind that
the shortest routes get to only through it.
"""

from dataclasses import dataclass
from enum import IntFlag, StrEnum

import numpy as np

from ..floor.floor_tracer import FloorTracer
from ..geometry.arrays import Array, least_of_each, run_starts
from ..geometry.topology import components
from ..reach.reach_map import ReachMap

HIGHEST_RISER = 0.6  # Meters. What is higher is a ledge, and no stair.


class FindingKind(StrEnum):
    """The worst first."""

    LEAK = "LEAK"
    FALL = "FALL"
    TRAP = "TRAP"
    UNREACHED = "UNREACHED"
    JUMP = "JUMP"


class Zone(IntFlag):
    """What the designer has said of a tile. Maps store these numbers."""

    PLAY = 1
    FORBIDDEN = 2
    ACCEPTED = 4  # It joined the play area as a finding.
    # And what was accepted there, if that was more than players getting there.
    ACCEPTED_FALL = 8
    ACCEPTED_TRAP = 16
    ACCEPTED_UNREACHED = 32


@dataclass(frozen=True)
class Zones:
    flags: Array  # The `Zone` flags of each tile.
    has_play_area: bool
    is_all_wanted: bool  # Whether every tile was named as a floor to land on.

    def has(self, zone: Zone) -> Array:
        found: Array = self.flags & zone != 0
        return found


@dataclass(frozen=True, eq=False)
class Piece:
    kind: FindingKind
    tiles: Array
    tile: int  # Of those with the fewest hops, the most central.


def classes(reach: ReachMap, zones: Zones) -> dict[FindingKind, Array]:
    """Return which tiles are of each kind. A floor is only of the worst kind that applies."""
    reached = reach.hops >= 0
    forbidden = zones.has(Zone.FORBIDDEN)
    play = zones.has(Zone.PLAY)
    is_leak = reached & (forbidden | (zones.has_play_area & ~reach.at_or_beside(play)))
    allowed = reached & ~is_leak
    is_trap = allowed & ~reach.at_or_beside(~reach.traps) & ~zones.has(Zone.ACCEPTED_TRAP)
    wanted = (
        (play & ~zones.has(Zone.ACCEPTED) | zones.is_all_wanted)
        & ~forbidden
        & ~zones.has(Zone.ACCEPTED_UNREACHED)
    )
    return {
        FindingKind.LEAK: is_leak,
        FindingKind.FALL: allowed & reach.falls_out & ~zones.has(Zone.ACCEPTED_FALL),
        FindingKind.TRAP: is_trap,
        FindingKind.UNREACHED: wanted & ~reach.at_or_beside(reached),
        FindingKind.JUMP: allowed & ~is_trap & jumps(reach, zones),
    }


def jumps(reach: ReachMap, zones: Zones) -> Array:
    """Return the tiles that only teleports get to. With a play area, that is no finding."""
    found: Array = (reach.hops > 0) & ~reach.at_or_beside(reach.on_foot) & (not zones.has_play_area)
    return found


def find(reach: ReachMap, kinds: dict[FindingKind, Array], level: FloorTracer) -> list[Piece]:
    """Return the findings among the `classes`: the worst kind first, and then the largest."""
    found = []
    for kind, which in kinds.items():
        if not which.any():
            continue
        labels = _side_by_side(reach, _by_island(reach, which), level)
        if kind not in {FindingKind.FALL, FindingKind.UNREACHED}:
            labels = _with_what_lies_beyond(reach, labels)
        tiles = np.flatnonzero(which)
        tiles = tiles[np.argsort(labels[tiles], kind="stable")]
        groups = sorted(np.split(tiles, run_starts(labels[tiles]))[1:], key=len, reverse=True)
        found += [Piece(kind, group, _entrance(reach, group)) for group in groups]
    return found


def _by_island(reach: ReachMap, which: Array) -> Array:
    """Return a label for each tile, or -1. It is shared by those that are joined on foot."""
    # A whole island is one, even if floor that is left off the map joins it.
    is_whole = which & ~np.isin(reach.islands, reach.islands[~which])
    parts = reach.surface.groups(which & ~is_whole)
    return np.where(is_whole, len(which) + reach.islands, parts)


def _side_by_side(reach: ReachMap, labels: Array, level: FloorTracer) -> Array:
    """Join labels whose tiles are as near as a stair's treads, with no wall between them."""
    surface = reach.surface
    rim = surface.rim(labels)
    climb = HIGHEST_RISER + 1.5 * surface.size
    own, other = surface.near(surface.points[:, rim], 2, climb, climb)
    pairs = np.array([rim[own], other])
    pairs = pairs[:, (labels[other] >= 0) & (labels[pairs[0]] < labels[other])]
    ends = surface.points[:, pairs].swapaxes(0, 1)
    x, y, z = ends[1] - ends[0]
    is_gentle = np.abs(z) <= HIGHEST_RISER + np.hypot(x, y) / 2
    is_on_foot = reach.islands[pairs[0]] == reach.islands[pairs[1]]
    ends[:, 2] = ends[:, 2].max(axis=0)
    is_gentle[is_gentle] = level.is_clear(*ends[..., is_gentle])
    return _joined(labels, pairs[:, is_gentle | is_on_foot])


def _with_what_lies_beyond(reach: ReachMap, labels: Array) -> Array:
    """Join each label to the one that all shortest routes into it come from, if there is one."""
    target = np.flatnonzero(labels >= 0)
    origin = reach.previous[target]
    while True:
        source = np.where(origin >= 0, labels[origin], -1)
        enters = source != labels[target]
        target = target[enters]
        origin = origin[enters]
        source = source[enters]
        least = least_of_each(labels[target], source)
        most = least_of_each(labels[target], -source)
        only = least[(source[least] == source[most]) & (source[least] >= 0)]
        if not len(only):
            return labels
        labels = _joined(labels, np.array([origin[only], target[only]]))


def _joined(labels: Array, pairs: Array) -> Array:
    """Return labels that are the same for each of (2, N) pairs of tiles."""
    merged = components(int(labels.max()) + 1, labels[pairs].T)
    return np.where(labels >= 0, merged[labels], -1)


def _entrance(reach: ReachMap, tiles: Array) -> int:
    hops = reach.hops[tiles]
    points = reach.points[tiles]
    return int(tiles[np.lexsort((np.square(points - points.mean(axis=0)).sum(axis=1), hops))[0]])
