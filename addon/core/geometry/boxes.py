"""Axis-aligned boxes, as (3, N) arrays of low and high corners, and a tree to search them."""

from collections.abc import Callable
from itertools import permutations

import numpy as np

from .arrays import Array, chunks

# Given (K, N) values of queries, and (6, N) low and high corners, says which pairs meet. The
# corners are its own to overwrite.
BoxTest = Callable[[Array, Array], Array]
# One depth of a tree: the (6, nodes, width) boxes of its nodes' children, and (nodes, width) links.
# A link is a node of the next depth, or the complement (~) of a given box's number.
Level = tuple[Array, Array]

_BOXES_AT_ONCE = 16_384  # So many fit in the processor's cache.
_FEW_QUERIES = 4000
_NEIGHBORS = 6  # On each side, that a box may be joined to.


def overlap(low: Array, high: Array, other_low: Array, other_high: Array) -> Array:
    """Return which boxes meet the other box, or the other boxes pair by pair."""
    meets: Array = (low[0] <= other_high[0]) & (high[0] >= other_low[0])
    for axis in (1, 2):
        meets &= (low[axis] <= other_high[axis]) & (high[axis] >= other_low[axis])
    return meets


def meet(own: Array, others: Array) -> Array:
    """The `BoxTest` for queries that are boxes too."""
    meets = (own[:3] <= others[3:]) & (own[3:] >= others[:3])
    found: Array = meets[0] & meets[1] & meets[2]
    return found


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
        self._boxes = np.vstack([low, high])
        self._levels = _even_levels(self._boxes, width)
        self._queries = 0

    def search(self, queries: Array, test: BoxTest) -> tuple[Array, Array]:
        """Return every (query, box) pair that passes. `queries` has a column of values for each."""
        width = self._width
        count = queries.shape[1]
        # A tight tree is twice as quick to search, which pays for it after so many queries.
        if self._queries <= _FEW_QUERIES + self._boxes.shape[1] // 4 < self._queries + count:
            self._levels = _tight_levels(self._boxes, width) or self._levels
        self._queries += count
        # With the values once for each child, the test runs on flat rows, and numpy is quickest.
        values = queries.astype(self._boxes.dtype)[..., None].repeat(width, axis=2)
        query = np.arange(count)
        node = np.zeros(count, np.intp)
        step = _BOXES_AT_ONCE // width
        found = [(query[:0], node[:0])]
        for children, links in self._levels:
            if not len(query):
                break
            passes = np.empty(len(query) * width, bool)
            for chunk in chunks(len(query), step):
                own = values.take(query[chunk], axis=1, mode="clip")
                boxes = children.take(node[chunk], axis=1, mode="clip")
                passes[chunk.start * width : chunk.stop * width] = test(
                    own.reshape(len(own), boxes[0].size), boxes.reshape(6, -1)
                )
            child = passes.nonzero()[0]
            parent = child >> width.bit_length() - 1
            node = links.take(node, axis=0).take(child)
            is_box = node < 0
            leaf, inner = is_box.nonzero()[0], (~is_box).nonzero()[0]
            found.append((query.take(parent.take(leaf)), ~node.take(leaf)))
            query, node = query.take(parent.take(inner)), node.take(inner)
        query, box = map(np.concatenate, zip(*found, strict=True))
        return query, box


def _even_levels(boxes: Array, width: int) -> list[Level]:
    """Return a tree that is quick to build: all its nodes are full, and equally deep."""
    order = _median_order(boxes, width)
    level = boxes.take(order, axis=1)
    links = ~order
    levels: list[Level] = []
    while len(links):
        # NaN pads the last node: it fails every test, and fmin and fmax pass over it.
        missing = -len(links) % width
        padding = np.full((6, missing), np.nan, level.dtype)
        nodes = np.hstack([level, padding]).reshape(6, -1, width)
        levels.insert(0, (nodes, np.append(links, np.full(missing, -1)).reshape(-1, width)))
        if nodes.shape[1] == 1:
            break
        level = np.vstack([np.fmin.reduce(nodes[:3], 2), np.fmax.reduce(nodes[3:], 2)])
        links = np.arange(nodes.shape[1])
    return levels


def _tight_levels(boxes: Array, width: int) -> list[Level]:
    """Return a tree whose nodes have little surface, so that few queries meet each."""
    count = boxes.shape[1]
    if count <= width:
        return []
    boxes, halves = _clusters(boxes)
    sizes = _surface(boxes)
    sizes[:count] = sizes[-1] = -1
    nodes = np.array([2 * count - 2])
    levels = []
    while len(nodes):
        # A node's largest child gives way to its own two halves, until the node is full.
        children = np.full((len(nodes), width), -1)
        children[:, :2] = halves[:, nodes].T
        for place in range(2, width):
            largest = sizes[children[:, :place]].argmax(axis=1)
            parted = children[np.arange(len(nodes)), largest]
            row = np.flatnonzero(parted >= count)
            children[row, largest[row]], children[row, place] = halves[:, parted[row]]
        nodes = children[children >= count]
        links = ~children
        links[children >= count] = np.arange(len(nodes))
        levels.append((boxes.take(children, axis=1), links))
    return levels


def _clusters(boxes: Array) -> tuple[Array, Array]:
    """Join N boxes two by two into one. Return all (6, 2 N) boxes, and the two halves of each.

    The given ones come first, and the last is NaN. Two are joined if each is the other's best
    among its neighbors in a spatial order (Meister and Bittner's locally-ordered clustering).
    """
    count = boxes.shape[1]
    loose = _median_order(boxes[:3] + boxes[3:], 2)
    boxes = np.hstack([boxes, np.full_like(boxes, np.nan)])
    halves = np.zeros((2, 2 * count), np.intp)
    # Among equal boxes in a row, only one pair would agree in each round.
    jitter = np.asarray(np.random.default_rng(0).uniform(1, 1.05, count), boxes.dtype)
    while len(loose) > 1:
        own = boxes.take(loose, axis=1)
        place = np.arange(len(loose))
        best = place.copy()
        least = np.full(len(loose), np.inf, boxes.dtype)
        for far in range(1, min(_NEIGHBORS + 1, len(loose))):
            costs = _surface(_around(own[:, :-far], own[:, far:])) * jitter[far : len(loose)]
            for one, other in permutations((slice(far, None), slice(-far))):
                np.copyto(best[one], place[other], where=costs < least[one])
                np.minimum(least[one], costs, out=least[one])
        first = np.flatnonzero((best[best] == place) & (place < best))
        # Boxes that are mere points or lines may all tie.
        if len(first) * _NEIGHBORS**3 < len(loose):
            first = place[:-1:2]
            best = place + 1
        joined = count + np.arange(len(first))
        count += len(first)
        halves[:, joined] = loose[first], loose[best[first]]
        boxes[:, joined] = _around(own[:, first], own[:, best[first]])
        loose[first] = joined
        loose = np.delete(loose, best[first])
    return boxes, halves


def _around(boxes: Array, others: Array) -> Array:
    return np.vstack([np.minimum(boxes[:3], others[:3]), np.maximum(boxes[3:], others[3:])])


def _surface(boxes: Array) -> Array:
    x, y, z = boxes[3:] - boxes[:3]
    half: Array = x * y + z * (x + y)
    return half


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
