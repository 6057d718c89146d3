"""Which tiles have a way back to the start.

Nearly all can hop to the tile beside them that is nearer to where players first came onto their
floor. Those hops are flown in one go, and the search is left with the few tiles that remain. From
what is still a trap then, a player aims at random.
"""

import math

import numpy as np

from ..geometry.arrays import Array, least_of_each
from ..geometry.graph import Graph
from ..geometry.topology import components
from ..jobs import Job, stage
from . import hops_between
from .floors import Floors
from .hands import Hands
from .playtest.aims import Aims, RandomPlayer
from .search.arcs import NewHops
from .search.hop_finder import HopFinder
from .search.hop_search import HopSearch

_AIMS = 2000  # For each doubling of the tiles that are traps.


def find(search: HopSearch, floors: Floors, player: RandomPlayer) -> Job[Array]:
    """Return which of the tiles that a search has reached have a way back."""
    finder, hands, hops = search.finder, search.hands, search.hops
    reached = hops.counts >= 0
    links = floors.walks()
    if links is None:
        links = yield from stage(_short_hops(finder, hands, floors, hops.counts), 0, 0.5)
    # Once these are joined to the start, all the others are too.
    is_root = np.bincount(links[0], minlength=len(reached)) == 0
    # One way out serves a whole floor, so from its middle only every few tiles look for one.
    x, y = np.floor(floors.tiles.points[:2] / finder.size)
    is_tried = ~floors.surface.is_inner | ((x + 2 * y) % 5 == 0)
    onward = np.flatnonzero(hops.previous >= 0)
    links = np.hstack([links, [hops.previous[onward], onward]])
    back = HopSearch(finder, hands, links, backward=True)
    # A way back passes through reached tiles alone, unless the hop limit left some unvisited.
    yield from stage(back.connect(reached, is_root, is_tried), 0.5, 0.9)
    if search.is_cut_short and (back.hops.counts[reached] < 0).any():
        yield from stage(back.connect(np.ones(len(reached), bool), is_root, is_tried), 0.9, 0.9)
    while (yield from stage(_aim_out_of_traps(back, floors, player, reached), 0.9, 1)):
        yield from stage(back.spread(), 1, 1)
    can_return: Array = reached & (back.hops.counts >= 0)
    return can_return


def _aim_out_of_traps(
    back: HopSearch, floors: Floors, player: RandomPlayer, reached: Array
) -> Job[bool]:
    """Record the random aims that lead from a trap to a tile with a way back. Return if any did."""
    referee = floors.referee
    returns = back.hops.counts >= 0
    traps = np.flatnonzero(reached & ~returns & back.hands.usable)
    havens = floors.tiles.points[:, returns]
    rounds = math.ceil(math.log2(1 + len(traps)))
    for number in range(rounds):
        yield number / rounds
        aimed = [
            player.toward(traps, havens, _AIMS // 2, 0.75),
            player.past_edges(traps, floors.tiles.points[:, traps], _AIMS // 4),
        ]
        aims = Aims.joined([*aimed, player.at_random(traps, _AIMS // 4)])

        def is_no_haven(feet: Array) -> Array:
            return floors.holders(feet, returns) < 0

        stops = referee.fly(aims.launches, is_known=is_no_haven)
        onto = np.full(len(aims), -1)
        onto[stops.valid] = floors.holders(stops.feet[:, stops.valid], returns)
        found = np.flatnonzero(onto >= 0)
        found = found[player.are_fair(aims.take(found))]
        if len(found):
            back.record(NewHops.of(aims.origins, onto, aims.launches, stops, found))
            return True
    return False


def _short_hops(finder: HopFinder, hands: Hands, floors: Floors, counts: Array) -> Job[Array]:
    """Return (2, N) tiles that a hop goes from and to. `counts` are the hops to each tile."""
    is_open = (counts >= 0) & hands.usable & floors.tiles.landable
    beside = floors.surface.links
    beside = beside[:, is_open[beside].all(axis=0)]
    own = np.flatnonzero(is_open)
    firsts = own[least_of_each(components(len(counts), beside.T)[own], counts[own])]
    is_open[firsts] = False
    yield 0.0
    steps = Graph(len(counts), np.hstack([beside, beside[::-1]])).flood(firsts, is_open)
    nearer, farther = np.hstack([np.empty((2, 0), np.intp), *steps])
    found = [np.empty((2, 0), np.intp)]
    for made in hops_between.pair_by_pair(finder, hands, farther, nearer):
        found.append(np.array([made.sought, made.known]))
        yield 0.5
    return np.hstack(found)
