"""Keeps the aims that ended somewhere rare, near floor that is sought, to try others like them.

An arc that gets out through a window seldom lands anywhere. But one much like it may.
"""

import numpy as np

from ...arc.parabola import fall_time
from ...arc.stops import Stops
from ...floor import grid
from ...floor.grid import PointGrid
from ...geometry import edges
from ...geometry.arrays import Array, least_of_each, places_in_groups
from ...geometry.flights import points_at
from .aims import NO_AIMS, Aims, RandomPlayer

_CUBE = 1.0  # Meters. Ends within one such cube are the same place.
_NEAR = 4.0  # Meters, or up to twice that, from the floor that is sought.
_KEPT = 2  # Aims for one place.


class RareAims:
    """Points are (3, N)."""

    def __init__(self, player: RandomPlayer, gravity: float) -> None:
        self._player = player
        self._gravity = gravity
        self._random = np.random.default_rng(0)
        self._visits = np.empty(0, complex)  # The place of each aim so far, in order.
        self._aims = NO_AIMS
        self._ends = np.empty((3, 0))
        self.seek(np.empty((3, 0)), np.empty(0, np.intp))

    def seek(self, points: Array, islands: Array) -> None:
        """Take these points, which are on those islands, as the floor that is sought."""
        few = edges.thinned(points, 2 * _CUBE, self._random.random(len(islands)))
        self._sought, self._islands = points[:, few], islands[few]
        self._cells = PointGrid(self._sought, _NEAR)
        self._goals = self._any_near(self._ends)

    def note(self, aims: Aims, stops: Stops, among: Array) -> None:
        """Keep those of some flown aims that are among the first to end where they do."""
        if not self._sought.size:
            return
        launches = aims.launches.take(among)
        # A flight that goes on below all that is sought counts where it passes that height.
        drop = (launches.start[2] - self._sought[2].min()).clip(0)
        times = np.minimum(stops.time[among], fall_time(launches.velocity[2], drop, self._gravity))
        ends = points_at(launches.start, launches.velocity, self._gravity, times)
        places = _places(ends)
        new = np.flatnonzero(self._visits_to(places) + places_in_groups(places) < _KEPT)
        goals = self._any_near(ends[:, new])
        new, goals = new[goals >= 0], goals[goals >= 0]
        is_fair = self._player.are_fair(aims.take(among[new]))
        visits = np.append(self._visits, np.delete(places, new[~is_fair]))
        self._visits = np.sort(visits, kind="stable")
        new = new[is_fair]
        self._goals = np.append(self._goals, goals[is_fair])
        self._aims = Aims.joined([self._aims, aims.take(among[new])])
        self._ends = np.hstack([self._ends, ends[:, new]])

    def varied(self, origins: Array, count: int) -> Aims:
        """Return up to so many aims like those that are kept, the rarest and nearest most."""
        goals = self._goals
        kept = np.flatnonzero(goals >= 0)
        if not len(kept):
            return NO_AIMS
        visits = self._visits_to(_places(self._ends[:, kept]))
        misses = np.square(self._sought[:, goals[kept]] - self._ends[:, kept]).sum(axis=0)
        shares = 1 / (visits * (1 + misses))
        # Each island gets as many, however far from it the nearest aim has ended.
        islands = self._islands[goals[kept]]
        shares /= np.bincount(islands, shares)[islands]
        chosen = self._random.choice(kept, count, p=shares / shares.sum())
        return self._player.like(origins, self._aims.take(chosen), self._sought[:, goals[chosen]])

    def _any_near(self, ends: Array) -> Array:
        """Return a random sought point near each end, or -1."""
        end, point = self._cells.around(ends, 1, _NEAR, _NEAR)
        chosen = least_of_each(end, self._random.random(len(end)))
        goals = np.full(ends.shape[1], -1)
        goals[end[chosen]] = point[chosen]
        return goals

    def _visits_to(self, places: Array) -> Array:
        first = np.searchsorted(self._visits, places)
        counts: Array = np.searchsorted(self._visits, places, side="right") - first
        return counts


def _places(points: Array) -> Array:
    return grid.keys(np.floor(points / _CUBE), 1)
