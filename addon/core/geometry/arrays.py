"""Index arithmetic on numpy arrays."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Columns = TypeVar("Columns")


def spread(counts: Array) -> tuple[Array, Array]:
    """Return, for runs of the given lengths laid end to end, each item's run, and its place in that
    run.
    """
    run = np.repeat(np.arange(len(counts)), counts)
    return run, np.arange(len(run)) - np.repeat(np.cumsum(counts) - counts, counts)


def run_starts(values: Array) -> Array:
    """Return where each run of equal values begins."""
    changes = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=changes[1:])
    return np.flatnonzero(changes)


def places_in_groups(groups: Array) -> Array:
    """Return, for each item, how many before it have the same value in `groups`."""
    order = np.argsort(groups, kind="stable")
    places = np.empty(len(groups), np.intp)
    places[order] = spread(np.diff(run_starts(groups[order]), append=len(groups)))[1]
    return places


def least_of_each(groups: Array, ranks: Array) -> Array:
    """Return, for each distinct value in `groups`, in rising order, where its lowest rank is."""
    order = np.lexsort((ranks, groups))
    places: Array = order[run_starts(groups[order])]
    return places


def chunks(items: int | Array, budget: int) -> Iterator[slice]:
    """Yield consecutive slices, each within a budget or else of a single item.

    `items` is their number, or the cost of each. Work goes in chunks to bound its memory, to stay
    in the processor's cache, and to pause for progress.
    """
    if not isinstance(items, np.ndarray):
        yield from (slice(n, min(n + budget, items)) for n in range(0, items, budget))
        return
    total = np.cumsum(items)
    start = 0
    while start < len(items):
        spent = total[start - 1] if start else 0
        stop = max(start + 1, int(np.searchsorted(total, spent + budget, side="right")))
        yield slice(start, stop)
        start = stop


def end_to_end(parts: Sequence[Columns]) -> Columns:
    """Return one dataclass of arrays from several. Their items are along the last axis."""
    columns = zip(*(vars(part).values() for part in parts), strict=True)
    return type(parts[0])(*(np.concatenate(column, axis=-1) for column in columns))
