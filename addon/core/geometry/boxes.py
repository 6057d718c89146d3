"""Axis-aligned boxes, as (3, N) arrays of low and high corners, and a tree to search them."""

from collections.abc import Callable

import numpy as np

from .arrays import Array

# Given query numbers and one box for each, says which of them meet.
BoxTest = Callable[[Array, Array, Array], Array]

_BOXES_AT_ONCE = 16_384  # So many fit in the processor's cache.


def overlap(low: Array, high: Array, other_low: Array, other_high: Array) -> Array:
    """Return which boxes meet the other box, or the other boxes pair by pair."""
    meets: Array = (low[0] <= other_high[0]) & (high[0] >= other_low[0])
    for axis in (1, 2):
        meets &= (low[axis] <= other_high[axis]) & (high[axis] >= other_low[axis])
    return meets


def reach_into(low: Array, high: Array, planes: Array) -> Array:
    """Return which boxes are not wholly outside one of (K, 4) planes.

    Inside is the positive side.
    """
    shape = low.shape[1:]
    (low, high) = (end.reshape(3, -1).astype(float) for end in (low, high))
    normals = planes[:, :3]
    farthest = normals @ (low + high) + np.abs(normals) @ (high - low) + 2 * planes[:, 3:]
    meets: Array = (farthest >= 0).all(axis=0).reshape(shape)
    return meets


def sides(low: Array, high: Array) -> Array:
    """Return the planes that a box is inside of. An infinite side has none."""
    planes = np.column_stack([np.vstack([np.eye(3), -np.eye(3)]), np.append(-low, high)])
    finite: Array = planes[np.isfinite(planes[:, 3])]
    return finite


def placed(matrices: Array, low: Array, high: Array) -> tuple[Array, Array]:
    """Return the boxes around boxes placed by (N, 3, 4) matrices.

    Either side may be a single one.
    """
    linear = matrices[:, :, :3].transpose(1, 2, 0)
    center = (linear * ((low + high) / 2)).sum(axis=1) + matrices[:, :, 3].T
    half = (np.abs(linear) * ((high - low) / 2)).sum(axis=1)
    return np.ascontiguousarray(center - half), np.ascontiguousarray(center + half)


class BoxTree:
    """A bounding volume hierarchy that answers whole batches of queries in numpy.

    Blender's BVHTree takes one straight ray a call. This takes boxes and parabolas, by the
    thousand. A wide tree suits single queries and a narrow one suits batches. The width is a
    power of two.
    """

    def __init__(self, low: Array, high: Array, width: int) -> None:
        self._width = width
        self._order = _median_order(low, high, width)
        level = np.vstack([low, high]).take(self._order, axis=1)
        self._levels: list[Array] = []
        while True:
            # NaN pads the last node: it fails every test, and fmin and fmax pass over it.
            padding = np.full((6, -level.shape[1] % width), np.nan, level.dtype)
            nodes = np.hstack([level, padding]).reshape(6, -1, width)
            self._levels.insert(0, np.ascontiguousarray(nodes.transpose(0, 2, 1)))
            if nodes.shape[1] <= 1:
                break
            level = np.vstack([np.fmin.reduce(nodes[:3], 2), np.fmax.reduce(nodes[3:], 2)])

    def search(self, count: int, test: BoxTest) -> tuple[Array, Array]:
        """Return every (query, box) pair that passes.

        The test gets boxes shaped (3, width, queries).
        """
        queries = np.arange(count if len(self._order) else 0)
        nodes = np.zeros(len(queries), np.intp)
        step = _BOXES_AT_ONCE // self._width
        for level in self._levels:
            found = []
            for first in range(0, max(len(queries), 1), step):
                own = queries[first : first + step]
                parents = nodes[first : first + step]
                children = level.take(parents, axis=2, mode="clip")
                # Row by row, which is several times as quick as `nonzero` in two dimensions.
                for child, passes in enumerate(test(own, children[:3], children[3:])):
                    pair = passes.nonzero()[0]
                    found.append((own.take(pair), parents.take(pair) * self._width + child))
            queries, nodes = map(np.concatenate, zip(*found, strict=True))
        return queries, self._order[nodes]


def _median_order(low: Array, high: Array, leaf: int) -> Array:
    """Return an order in which each run of a power of two is a compact cluster.

    Each run is halved along whichever of its six coordinates varies most, which also parts large
    boxes from small ones.
    """
    coordinates = np.vstack([low, high]).astype(np.float32)
    order = np.arange(low.shape[1])
    size = 1 << (low.shape[1] - 1).bit_length()
    while size > leaf:
        whole = len(order) // size * size
        for start, stop, length in ((0, whole, size), (whole, len(order), len(order) - whole)):
            if stop - start > size // 2:
                runs = order[start:stop].reshape(-1, length)
                sample = coordinates[:, runs[:, :: max(1, length // 32)]]
                axis = np.ptp(sample, axis=2).argmax(axis=0)
                keys = coordinates.take(runs + axis[:, None] * len(order))
                runs[:] = np.take_along_axis(runs, keys.argpartition(size // 2, axis=1), axis=1)
        size //= 2
    return order
