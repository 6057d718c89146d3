"""How a mesh's triangles hang together, judged by position and not by shared vertices.

Importers split vertices along every sharp edge and seam, so the mesh's own edges say little.
"""

import numpy as np

from .arrays import Array, run_starts


def welded(points: Array) -> Array:
    """Return, for each of (N, 3) float32 points, the number of the first point at the very same
    place.
    """
    bits = (points + np.float32(0)).view(np.uint32).astype(np.uint64)  # Adding turns -0 into 0.
    order = np.lexsort((bits[:, 2], bits[:, 0] << np.uint64(32) | bits[:, 1]))
    is_new = np.ones(len(order), bool)
    is_new[1:] = (bits[order[1:]] != bits[order[:-1]]).any(axis=1)
    first = np.empty(len(order), np.intp)
    first[order] = order[np.flatnonzero(is_new)][np.cumsum(is_new) - 1]
    return first


def open_edges(triangles: Array) -> tuple[Array, Array]:
    """Return the edges of (T, 3) triangles that are not walked equally often in each direction.

    Returns their (E, 2) points, and for each how many more times it is walked from the first to
    the second than back. A closed surface has none.
    """
    start = triangles.ravel().astype(np.int64)
    end = triangles[:, [1, 2, 0]].ravel()
    # One sort does it all: the key is the edge, with its direction as the lowest bit.
    keys = np.sort((np.minimum(start, end) << 31 | np.maximum(start, end)) << 1 | (start < end))
    firsts = run_starts(keys >> 1)
    excess = np.add.reduceat(2 * (keys & 1) - 1, firsts) if len(keys) else keys
    edges = np.column_stack(np.divmod(keys[firsts] >> 1, 1 << 31))
    is_open = (excess != 0) & (edges[:, 0] != edges[:, 1])
    return edges[is_open], excess[is_open]


def edge_wings(triangles: Array) -> Array:
    """Return each edge of (T, 3) triangles once, as (E, 4) points: its ends, then its two wings.

    A wing is the far corner of a triangle on that edge. An open edge has the same wing twice.
    """
    start = triangles.ravel().astype(np.int64)
    end = triangles[:, [1, 2, 0]].ravel()
    wing = triangles[:, [2, 0, 1]].ravel()
    keys = np.minimum(start, end) << 31 | np.maximum(start, end)
    order = np.argsort(keys)
    starts = run_starts(keys[order])
    first, last = order[starts], order[np.append(starts[1:], len(order))[: len(starts)] - 1]
    return np.column_stack([start[first], end[first], wing[first], wing[last]])


def components(count: int, pairs: Array) -> Array:
    """Return, for each of `count` items, the number of its connected group. (N, 2) pairs join
    items.
    """
    roots = np.arange(count)
    while len(pairs):
        np.minimum.at(roots, pairs.max(axis=1), pairs.min(axis=1))
        while not np.array_equal(above := roots[roots], roots):
            roots = above
        pairs = roots[pairs]
        pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    numbers: Array = (np.cumsum(roots == np.arange(count)) - 1)[roots]
    return numbers


class Shells:
    """The connected pieces of one mesh, in its own space.

    A piece's rim is the points of its open edges: the outline of a plane, or of a missing face.
    """

    def __init__(self, points: Array, triangles: Array) -> None:
        joined = welded(points)[triangles]
        self._points = points
        self._of_point = components(len(points), np.vstack([joined[:, :2], joined[:, 1:]]))
        self._rim = np.unique(open_edges(joined)[0])
        self.of_triangle = self._of_point[joined[:, 0]]

    def rim_heights(self, matrix: Array) -> Array:
        """Return how high each piece's rim goes under a (3, 4) matrix.

        It is minus infinity if it is closed.
        """
        heights = np.full(self._of_point.max(initial=0) + 1, -np.inf)
        rim = self._points[self._rim] @ matrix[2, :3] + matrix[2, 3]
        np.maximum.at(heights, self._of_point[self._rim], rim)
        return heights

    def bounds(self, shell: int, matrix: Array) -> tuple[Array, Array]:
        """Return the world box around one piece."""
        placed = self._points[self._of_point == shell] @ matrix[:, :3].T + matrix[:, 3]
        return placed.min(axis=0), placed.max(axis=0)
