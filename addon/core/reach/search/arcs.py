"""The arcs that a search may try: from any of some hands to any of some tiles."""

from dataclasses import dataclass

import numpy as np

from ...arc.stops import Launches, Stops
from ...geometry.arrays import Array
from ..hands import HandPoses


@dataclass(frozen=True)
class Targets:
    """N tiles to land on, and the (3, K, N) points to aim at.

    With K = 1 all hands aim alike. Otherwise a hand that is stretched to one of the grid's sides
    has that side's row, with the tiles' brinks that face it, and the others have the last.
    """

    tiles: Array
    points: Array

    def points_for(self, sides: Array, which: Array) -> Array:
        _, rows, count = self.points.shape
        places = sides % rows * count + which if rows > 1 else which
        points: Array = self.points.reshape(3, -1).take(places, axis=1)
        return points


@dataclass(frozen=True)
class Arcs:
    """N arcs. A group of them is side by side, and within it those for one tile are together."""

    pose: Array  # Numbers in the `HandPoses`.
    origin: Array  # The tile under that hand.
    target: Array  # The tile to land on.
    sought: Array  # Whichever of those two the search has not found yet,
    known: Array  # and the other.
    group: Array
    flights: Array  # (7, N): the start, the velocity, and the time until which it must be clear.

    def __len__(self) -> int:
        return len(self.pose)

    def take(self, which: Array) -> "Arcs":
        return Arcs(*(each.take(which, axis=-1) for each in vars(self).values()))

    def launches(self, poses: HandPoses) -> Launches:
        return Launches(self.flights[:3], self.flights[3:6], poses.floors[self.pose])


@dataclass(frozen=True)
class NewHops:
    """Hops that join sought tiles, each once, to known ones."""

    sought: Array
    known: Array
    launches: Launches
    times: Array
    ends: Array  # (3, N), of the flights.
    landings: Array  # (3, N), where the player really stands.

    def take(self, which: Array) -> "NewHops":
        return NewHops(
            self.sought[which],
            self.known[which],
            self.launches.take(which),
            self.times[which],
            self.ends[:, which],
            self.landings[:, which],
        )

    @classmethod
    def of(
        cls, sought: Array, known: Array, launches: Launches, stops: Stops, chosen: Array
    ) -> "NewHops":
        """Keep the first to each sought tile, among the chosen of N flights."""
        first = chosen[np.unique(sought[chosen], return_index=True)[1]]
        return cls(
            sought[first],
            known[first],
            launches.take(first),
            stops.time[first],
            stops.end[:, first],
            stops.feet[:, first],
        )
