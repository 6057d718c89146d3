"""Axis-aligned boxes, as (3, N) arrays of low and high corners, and a tree to search them."""

from collections.abc import Callable

import numpy as np

from .arrays import Array, chunks, spread

# Given (K, N) values of queries, and (6, N) low and high corners, says which pairs meet. The
# corners are its own to overwrite.
BoxTest = Callable[[Array, Array], Array]

_BOXES_AT_ONCE = 16_384  # So many fit in the processor's cache.


def overlap(low: Array, high: Array, other_low: Array, other_high: Array) -> Array:
    """Return which boxes meet the other box, or the other boxes pair by pair."""
    meets: Array = (low[0] <= other_high[0]) & (high[0] >= other_low[0])
    for axis in (1, 2):
        meets &= (low[axis] <= other_high[axis]) & (high[axis] >= other_low[axis])
    return meets


def meet(boxes: Array, others: Array) -> Array:
    """The `BoxTest` for queries that are boxes too."""
    meets = (boxes[:3] <= others[3:]) & (boxes[3:] >= others[:3])
    overlaps: Array = meets[0] & meets[1] & meets[2]
    return overlaps


def within(distance: float, axes: int) -> BoxTest:
    """Return the test for boxes that are within a distance: seen from above with 2 axes, or in 3.

    Along the remaining axis they must overlap.
    """

    def is_close(queries: Array, box: Array) -> Array:
        gaps = np.maximum(box[:3] - queries[3:], queries[:3] - box[3:], out=box[:3])
        gaps += np.abs(gaps)  # Twice the gap, or 0 where they overlap.
        gaps *= gaps
        squares = gaps[0] + gaps[1] + (gaps[2] if axes == 3 else 0)
        close: Array = squares <= 4 * distance**2
        if axes == 2:
            close &= gaps[2] == 0
        return close

    return is_close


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


def are_inside(points: Array, planes: Array) -> Array:
    """Return which of (N, 3) points are inside all of (K, 4) planes."""
    inside: Array = (planes[:, :3] @ points.T + planes[:, 3:] >= 0).all(axis=0)
    return inside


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

    def __init__(self, low: Array, high: Array, width: int = 8) -> None:
        self._width = width
        boxes = np.vstack([low, high])
        self._dtype = boxes.dtype
        self._order = _median_order(boxes, width)
        self._levels = _levels(boxes.take(self._order, axis=1), width)

    def search(self, queries: Array, test: BoxTest) -> tuple[Array, Array]:
        """Return every (query, box) pair that passes. `queries` has a column of values for each."""
        return self.search_some(queries, test, 0)[:2]

    def search_some(self, queries: Array, test: BoxTest, most: int) -> tuple[Array, Array, Array]:
        """Do as `search` does, with at most so many pairs for a query, or with 0 all.

        Also return whether each query is crowded: some of its pairs may be left out.
        """
        width = self._width
        count = queries.shape[1]
        is_crowded = np.zeros(count, bool)
        # With the values once for each child, the test runs on flat rows, and numpy is quickest.
        values = queries.astype(self._dtype)[..., None].repeat(width, axis=2)
        query = np.arange(count)
        node = np.zeros(count, np.intp)
        step = _BOXES_AT_ONCE // width
        for children in self._levels:
            if not len(query):
                return query, query, is_crowded
            passes = np.empty(len(query) * width, bool)
            for chunk in chunks(len(query), step):
                query_values = values.take(query[chunk], axis=1, mode="clip")
                boxes = children.take(node[chunk], axis=1, mode="clip")
                passes[chunk.start * width : chunk.stop * width] = test(
                    query_values.reshape(len(query_values), boxes[0].size), boxes.reshape(6, -1)
                )
            # Go on with each child that passed. Node n has the children from n * width on.
            child = passes.nonzero()[0]
            parent = child >> width.bit_length() - 1
            query = query.take(parent)
            node = node.take(parent) * width + (child & width - 1)
            if most and len(query) > most and (counts := np.bincount(query)).max() > most:
                # Keep every so many, which samples all of the query's surroundings.
                is_crowded[: len(counts)] |= counts > most
                is_kept = spread(counts)[1] % -(-counts[query] // most) == 0
                query, node = query[is_kept], node[is_kept]
        if not self._levels:
            return query[:0], node[:0], is_crowded
        return query, self._order.take(node), is_crowded


def _levels(boxes: Array, width: int) -> list[Array]:
    """Return, from the root down, the (6, nodes, width) boxes of each depth's children."""
    levels: list[Array] = []
    while boxes.size:
        # NaN pads the last node: it fails every test, and fmin and fmax pass over it.
        padding = np.full((6, -boxes.shape[1] % width), np.nan, boxes.dtype)
        nodes = np.hstack([boxes, padding]).reshape(6, -1, width)
        levels.insert(0, nodes)
        if nodes.shape[1] == 1:
            break
        boxes = np.vstack([np.fmin.reduce(nodes[:3], 2), np.fmax.reduce(nodes[3:], 2)])
    return levels


def _median_order(coordinates: Array, leaf: int) -> Array:
    """Return an order in which each run of a power of two is a compact cluster.

    Each run is halved along whichever of its (K, N) coordinates varies most. Given both corners of
    boxes, that also parts large ones from small ones.
    """
    coordinates = coordinates.astype(np.float32)
    order = np.arange(coordinates.shape[1])
    size = 1 << (len(order) - 1).bit_length()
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
