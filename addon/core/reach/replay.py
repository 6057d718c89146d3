"""Carries the hops of an earlier map over to the next, after an edit of the level.

An arc that was blocked can only have come free where the level has changed. So a hop that stays
clear of the changes is kept as it is, one that comes near is flown again, and new ones are sought
only from the tiles within a hop of a change, and from those that were out of reach.
"""

from dataclasses import dataclass

import numpy as np

from ..arc.engines import engine_of
from ..arc.stops import Launches
from ..floor.surface import SAME_FLOOR
from ..geometry.arrays import Array, chunks, least_of_each
from ..geometry.boxes import BoxTree, meet
from ..geometry.constants import ENDLESS, TIE, UP
from ..jobs import Job
from .floors import Floors
from .hands import Hands
from .playtest.aims import Aims, RandomPlayer
from .reach_map import ReachMap
from .search import blocks
from .search.arcs import NewHops
from .search.hop_search import HopSearch

_AT_ONCE = 2000


@dataclass(frozen=True)
class Earlier:
    """A map with the same settings, and the (6, N) boxes in which the level has changed."""

    reach: ReachMap
    changes: Array


class Replay:
    def __init__(self, earlier: Earlier, floors: Floors) -> None:
        """Give the `floors` the tiles that the earlier playtest found, if they are still there."""
        self._old = old = earlier.reach
        self._floors = floors
        self._changes = earlier.changes
        self._tile_of = self._same_tiles()
        referee = floors.referee
        missing = np.flatnonzero((self._tile_of < 0) & (old.hops > 0) & old.landable)
        feet = old.points[missing].T
        _, _, faces = referee.world.solid.ground_at(feet, SAME_FLOOR)
        kept = np.flatnonzero((faces >= 0) & (floors.holders(feet, None) < 0))
        normals = old.normals[missing[kept]].T
        kept = kept[referee.can_stand(feet[:, kept], normals, faces[kept])]
        if len(kept):
            owners = referee.world.solid.faces.owners[faces[kept]]
            self._tile_of[missing[kept]] = floors.add(
                feet[:, kept], old.normals[missing[kept]].T, owners, np.ones(len(kept), bool)
            )

    def count_hops(self, search: HopSearch, player: RandomPlayer, max_hops: int) -> Job[None]:
        """Do as `HopSearch.count_hops` does, with the earlier hops to build on."""
        was_known = np.zeros(len(self._floors.tiles), bool)
        was_reached = was_known.copy()
        was_known[self._tile_of[self._tile_of >= 0]] = True
        was_reached[self._tile_of[(self._tile_of >= 0) & (self._old.hops >= 0)]] = True
        hops = yield from self._hops(search.hands, player)
        # Under a limit every hop counts, and an edit can save one anywhere beyond it.
        is_fresh = ~was_reached | self._are_in_range(search.hands, self._changes) | bool(max_hops)
        search.build_on(hops, is_fresh)
        yield from search.count_hops(max_hops)

        # A tile that has lost its hop may have another, from anywhere.
        is_lost = (search.hops.counts < 0) & (was_reached | ~was_known)
        lost = self._floors.tiles.points[:, is_lost & self._floors.tiles.landable]
        if lost.size:
            search.search_from(self._are_in_range(search.hands, blocks.cubes_around(lost)[0]))
            yield from search.count_hops(max_hops)

    def _same_tiles(self) -> Array:
        """Return the new tile that is at the place of each earlier one, or -1."""
        points = self._old.points.T
        slack = 10 * TIE + 2e-7 * np.abs(points).max()  # Maps are stored in float32.
        surface = self._floors.surface
        old, new = surface.near(points, 0, slack, slack)
        gaps = np.abs(surface.points[:, new] - points[:, old]).max(axis=0)
        nearest = least_of_each(old, gaps)
        nearest = nearest[gaps[nearest] <= slack]
        found = np.full(points.shape[1], -1)
        found[old[nearest]] = new[nearest]
        return found

    def _hops(self, hands: Hands, player: RandomPlayer) -> Job[NewHops]:
        """Return the earlier hops that still hold. Several may end on one tile."""
        old, floors = self._old, self._floors
        referee = floors.referee
        own = np.flatnonzero((old.times > 0) & (old.previous >= 0) & old.landable)
        own = own[self._tile_of[old.previous[own]] >= 0]
        origins, targets = self._tile_of[old.previous[own]], self._tile_of[own]
        starts, landings = old.hands[own].T, old.landings[own].T.copy()
        times, ends = old.times[own].astype(float), old.ends[own].T.copy()

        # The player stands as near the tile as the hand allows.
        arms = starts - hands.rest[:, origins]
        spare = np.sqrt((hands.reach**2 - arms[2] ** 2).clip(0))
        shares = (1 - (spare + 10 * TIE) / np.maximum(np.hypot(*arms[:2]), 1e-9)).clip(0)
        feet = floors.tiles.points[:, origins] + arms * shares * (1 - UP[:, None])
        aims = Aims(origins, feet, Launches(starts, old.velocities[own].T, feet[2]))

        places = np.array([feet, starts, ends, landings])
        margin = self._margin() + np.array([[0], [0], [ENDLESS]])
        boxes = np.vstack([places.min(axis=0) - margin, places.max(axis=0) + margin])
        near, _ = BoxTree(self._changes[:3], self._changes[3:]).search(boxes, meet)
        doubtful = np.union1d(near, np.flatnonzero(targets < 0))
        for chunk in chunks(len(doubtful), _AT_ONCE):
            some = doubtful[chunk]
            stops = referee.fly(aims.launches.take(some))
            good = stops.valid[player.are_fair(aims.take(some[stops.valid]))]
            held = floors.holders(stops.feet[:, good], floors.tiles.landable)
            is_same = referee.lands_at(stops, floors.tiles, targets[some])[good]
            onto = np.where(is_same & (targets[some[good]] >= 0), targets[some[good]], held)
            targets[some] = -1
            targets[some[good]] = onto
            times[some], ends[:, some], landings[:, some] = stops.time, stops.end, stops.feet
            yield 0.0
        hops = NewHops(targets, origins, aims.launches, times, ends, landings)
        return hops.take(np.flatnonzero(targets >= 0))

    def _margin(self) -> float:
        """Return how far from an arc the level can matter to it."""
        referee = self._floors.referee
        rules = referee.rules
        body = max(rules.player_radius, rules.footing) + rules.radius
        return body + 2 * referee.size + engine_of(rules).catch(rules)[0]

    def _are_in_range(self, hands: Hands, boxes: Array) -> Array:
        """Return whether an arc from each tile can come near any of (6, N) boxes."""
        rules = self._floors.referee.rules
        up = hands.reach + rules.player_height + engine_of(rules).catch(rules)[1]
        return blocks.in_range(hands.rest, boxes, (hands.reach + self._margin(), up), rules)[0]
