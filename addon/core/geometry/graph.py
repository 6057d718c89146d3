"""Breadth-first search in numpy."""

from collections.abc import Iterator

import numpy as np

from .arrays import Array, spread


class Graph:
    """`count` items, and (2, N) one-way links between them: from and to."""

    def __init__(self, count: int, links: Array) -> None:
        self._ends = links[1][np.argsort(links[0], kind="stable")]
        self._counts = np.bincount(links[0], minlength=count)
        self._starts = np.cumsum(self._counts) - self._counts

    def flood(self, items: Array, is_open: Array) -> Iterator[tuple[Array, Array]]:
        """Spread from some items to the open ones, and close those. Yields each step: from, to."""
        while len(items):
            which, place = spread(self._counts[items])
            # Every item's first link goes before any second one, so their order is a preference.
            order = np.argsort(place, kind="stable")
            old = items[which[order]]
            new = self._ends[self._starts[old] + place[order]]
            old = old[is_open[new]]
            new = new[is_open[new]]
            items, first = np.unique(new, return_index=True)
            is_open[items] = False
            yield old[first], items
