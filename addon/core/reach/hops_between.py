"""Asks for the hops between two sets of places, apart from any search of a whole map."""

from collections.abc import Iterator

import numpy as np

from ..arc.stops import World
from ..floor.surface import Surface
from ..floor.tiles import Tiles
from ..geometry.arrays import Array, chunks, end_to_end
from ..jobs import Job
from .hands import Hands
from .reach_map import Hop, Leg, Player, ReachMap
from .referee import Referee
from .search.arcs import NewHops
from .search.hop_finder import HopFinder
from .search.hop_search import HopSearch

_AT_ONCE = 4000


def from_map(
    world: World,
    reach: ReachMap,
    player: Player,
    origins: Array,
    targets: Tiles,
    *,
    is_one_enough: bool = False,
) -> Job[list[Leg]]:
    """Return a hop to each of the targets that one of some tiles of a map has a hop to.

    The `origins` are in rising order. A leg's origin is the map's tile, and its target a number in
    `targets`. With `is_one_enough`, the origins with the fewest hops are tried first, and it
    returns at the first find.
    """
    count = len(origins)
    own = Tiles.at(world.solid, reach.points[origins].T, reach.normals[origins].T, origins)
    tiles = end_to_end([own, targets])
    links = reach.surface.take(np.bincount(origins, minlength=len(reach.hops)) > 0).links
    hands = Hands(
        world, tiles, Surface(tiles.points, tiles.normals, reach.tile_size, links), player
    )
    search = HopSearch(HopFinder(world, tiles, Referee(world, reach.tile_size)), hands)
    turns = reach.hops[origins] if is_one_enough else np.zeros(count)
    frontiers = [np.flatnonzero(turns == turn) for turn in np.unique(turns)]
    hops = search.hops
    for progress in search.hop_once(frontiers, np.arange(len(tiles)) >= count):
        if is_one_enough and hops.previous.max() >= 0:
            break
        yield progress
    arcs = hops.launches.start.T, hops.launches.velocity.T, hops.times, hops.ends.T, hops.landings.T
    return [
        Leg(int(origins[hops.previous[tile]]), tile - count, Hop(*(each[tile] for each in arcs)))
        for tile in np.flatnonzero(hops.previous >= 0).tolist()
    ]


def pair_by_pair(
    finder: HopFinder, hands: Hands, origins: Array, targets: Array
) -> Iterator[NewHops]:
    """Yield the low hops that join each origin, as the sought tile, to its own target."""
    for chunk in chunks(len(origins), _AT_ONCE):
        poses = hands.at_rest(origins[chunk])
        each = np.arange(len(poses.tiles))
        pairs = each, each, np.zeros_like(each), each
        arcs, legal = finder.arcs(poses, finder.targets_on(targets[chunk]), pairs, backward=True)
        yield finder.flown(arcs.take(legal), poses)
