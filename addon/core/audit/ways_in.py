"""The distinct ways by which players get into leaks.

A map keeps one shortest route to each tile, so a second gap in a fence would never show. Here every
leaked tile is tried again, by one hop from the floor where players may be. Those hops are grouped
by where they first come over the leak: one group is one way in.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arc.stops import World
from ..floor import grid
from ..floor.tiles import Tiles
from ..geometry.arrays import Array, least_of_each
from ..geometry.constants import UP
from ..geometry.topology import components
from ..jobs import Job
from ..reach import hops_between
from ..reach.reach_map import Leg, Player, ReachMap
from ..reach.search.blocks import Surroundings, longest_hop
from .findings import Piece

_APART = 1.0  # Meters. Hops that come in within one or two of these are the same way.
_MOMENTS = np.linspace(0, 1, 48)


@dataclass(frozen=True)
class Way:
    """Owners are the numbers of placed meshes, and None stands for nothing."""

    legs: list[Leg]  # From the start. The last one enters the leak.
    over: int | None  # What stands between that leg's ends.
    onto: int | None


def find(
    world: World, reach: ReachMap, leaks: Sequence[Piece], is_leak: Array, player: Player
) -> Job[dict[Piece, list[Way]]]:
    """Return the ways into each of these leaks, the fewest hops first.

    `is_leak` has the tiles of all leaks.
    """
    piece_of = np.full(len(is_leak), -1)
    for number, piece in enumerate(leaks):
        piece_of[piece.tiles] = number
    is_inside = (reach.hops >= 0) & ~is_leak
    entered = np.flatnonzero((piece_of >= 0) & (reach.previous >= 0) & is_inside[reach.previous])
    entries = [reach.last_leg(tile) for tile in entered.tolist()]
    entries += yield from _hops_into(world, reach, is_inside, piece_of >= 0, player)

    found = defaultdict(list)
    for entry in _distinct(entries, reach, piece_of, world):
        found[leaks[piece_of[entry.target]]].append([*reach.route(entry.origin), entry])
    ways = {}
    for piece in leaks:
        # Its shortest route may come through another leak.
        shortest = reach.route(piece.tile)
        is_known = any(hop_count(legs) <= hop_count(shortest) for legs in found[piece])
        routes = found[piece] if is_known else [shortest, *found[piece]]
        ways[piece] = [_named(legs, reach, world) for legs in routes if legs]
    return ways


def hop_count(legs: Sequence[Leg]) -> int:
    return sum(leg.hop is not None for leg in legs)


def _hops_into(
    world: World, reach: ReachMap, is_origin: Array, is_target: Array, player: Player
) -> Job[list[Leg]]:
    rules = world.rules
    distance = longest_hop(reach.points.T, player.hand_height + player.hand_reach, rules)
    near = Surroundings(reach.points.T, distance)
    is_target = is_target & reach.landable
    origins = np.intersect1d(near.of(np.flatnonzero(is_target)), np.flatnonzero(is_origin))
    if not len(origins):
        return []
    sought = np.intersect1d(near.of(origins), np.flatnonzero(is_target))
    targets = Tiles.at(world.solid, reach.points[sought].T, reach.normals[sought].T, sought)
    legs = yield from hops_between.from_map(world, reach, player, origins, targets)
    return [replace(leg, target=int(sought[leg.target])) for leg in legs]


def _distinct(entries: list[Leg], reach: ReachMap, piece_of: Array, world: World) -> list[Leg]:
    """Return, of each group, the entry with the fewest hops before it, and then the shortest."""
    if not entries:
        return []
    rules = world.rules
    origins, targets = np.array([(entry.origin, entry.target) for entry in entries]).T
    paths = np.array(
        [
            entry.hop.path(rules.gravity).at(_MOMENTS * entry.hop.time)
            if entry.hop
            else np.tile(reach.points[entry.target], (len(_MOMENTS), 1))
            for entry in entries
        ]
    )
    leaked = np.flatnonzero(piece_of >= 0)
    floor = grid.PointGrid(reach.points[leaked].T, reach.tile_size)
    sample, tile = floor.near(paths.reshape(-1, 3).T, [(0, 0)], 1e9, rules.step_height)
    entry = sample // len(_MOMENTS)
    tile = leaked[tile]
    own = np.flatnonzero(piece_of[tile] == piece_of[targets[entry]])
    first = own[least_of_each(entry[own], sample[own])]
    gates = reach.points[targets]
    gates[entry[first]] = reach.points[tile[first]]

    apart = max(_APART, reach.tile_size)
    places, gate_of = np.unique(
        np.vstack([np.floor(gates.T / apart) + 0.5, piece_of[targets]]), axis=1, return_inverse=True
    )
    pairs = np.array(grid.PointGrid(places[:3], 1).near(places[:3], grid.within(1), 1, 1))
    pairs = pairs[:, places[3, pairs[0]] == places[3, pairs[1]]]
    groups = components(places.shape[1], pairs.T)[gate_of.ravel()]
    lengths = np.linalg.norm(reach.points[targets] - reach.points[origins], axis=1)
    ranks = (
        reach.hops[origins]
        + [entry.hop is not None for entry in entries]
        + lengths / (lengths.max() + 1)
    )
    best = least_of_each(groups, ranks)
    return [entries[number] for number in best[np.argsort(ranks[best])]]


def _named(legs: list[Leg], reach: ReachMap, world: World) -> Way:
    tracer = world.solid
    last = legs[-1]
    lift = tracer.rules.over_a_step * UP
    ends = reach.points[[last.origin, last.target]]
    faces = tracer.rays(*(ends + lift)[..., None]).face[0], tracer.face_under(ends[1])
    over, onto = (int(tracer.faces.owners[face]) if face >= 0 else None for face in faces)
    return Way(legs, over if last.hop else None, onto)
