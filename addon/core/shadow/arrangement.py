"""Cuts a rectangle along segments, into cells that no segment runs through."""

from itertools import chain

import numpy as np
from mathutils.geometry import delaunay_2d_cdt

from ..errors import ShadowReachError
from ..geometry.arrays import Array, least_of_each
from ..geometry.topology import components

# Keeps a cell's sample off the diagonals and axes that symmetric models have.
_OFF_CENTER = np.array([0.931, 1.043, 1.117])
_ATTEMPTS = 8


class Arrangement:
    """The cells are made of triangles: `cell_of[t]` is the one that triangle t belongs to.

    A cell narrower than `tolerance` is a sliver: rounding, and not the geometry, has made it.
    """

    def __init__(self, segments: Array, tolerance: float) -> None:
        """`segments` is (N, 2, 2). They may cross, touch and repeat."""
        ends = np.ascontiguousarray(segments, np.float32).view(np.complex64).ravel()
        points, numbers = np.unique(ends, return_inverse=True)
        edges = _distinct(numbers.reshape(-1, 2), len(points))
        places = points.view(np.float32).reshape(-1, 2)
        # Blender can lose a segment among several that all but coincide, as when the lamp is in
        # line with faces. Shaken by less than the tolerance, they come apart.
        shakes = np.random.default_rng(0)
        for attempt in range(_ATTEMPTS):
            shake = shakes.uniform(-1, 1, places.shape) * tolerance / 4 if attempt else 0
            walls = self._triangulate(places + shake, edges, tolerance)
            if walls is not None:
                self._group(walls, tolerance)
                return
        raise ShadowReachError(
            "Too many edges line up in this light to cut the shadow out. Move the lamp a little."
        )

    def _triangulate(self, places: Array, edges: Array, tolerance: float) -> Array | None:
        """Set the points and triangles. Return the sides that lie along the given edges.

        Return None if any of those edges is not all there, or strays from its line.
        """
        result = delaunay_2d_cdt(places.tolist(), edges.tolist(), [], 0, tolerance / 8, True)
        vertices, all_edges, faces, _, sources, _ = result
        self.points = np.array([vertex[:] for vertex in vertices], np.float64).reshape(-1, 2)
        self.triangles = np.fromiter(chain.from_iterable(faces), np.intp).reshape(-1, 3)
        sides = np.fromiter(chain.from_iterable(all_edges), np.intp).reshape(-1, 2)
        counts = np.fromiter(map(len, sources), np.intp)
        given = np.fromiter(chain.from_iterable(sources), np.intp)
        # Each side as its given edge sees it: along that edge, and across it.
        start, end = (places[edges] @ (1, 1j)).T
        lengths = np.abs(end - start)
        ends = (self.points[sides] @ (1, 1j)).repeat(counts, axis=0) - start[given, None]
        ends *= ((end - start) / lengths).conj()[given, None]
        found = np.bincount(given, np.ptp(ends.real, axis=1), len(edges))
        is_whole = (found >= lengths - tolerance).all() and (np.abs(ends.imag) <= tolerance).all()
        return sides[counts > 0] if is_whole else None

    def _group(self, walls: Array, tolerance: float) -> None:
        count = len(self.points)
        corners = self.points[self.triangles]
        # Side 3 t + i is the one opposite corner i of triangle t.
        sides = np.stack([self.triangles[:, [1, 2, 0]], self.triangles[:, [2, 0, 1]]], axis=2)
        keys = _keys(sides.reshape(-1, 2), count)
        order = np.argsort(keys)
        shared = np.flatnonzero(keys[order[1:]] == keys[order[:-1]])
        twins = np.column_stack([order[shared], order[shared + 1]])
        along = corners[:, [2, 0, 1]] - corners[:, [1, 2, 0]]
        lengths = np.hypot(along[..., 0], along[..., 1])
        # Rounding can leave a gap between segments that should meet. It must not join two cells.
        is_wall = np.isin(keys, _keys(walls, count)) | (lengths.ravel() < 2 * tolerance)
        self.cell_of = components(len(corners), twins[~is_wall[twins[:, 0]]] // 3)

        areas = np.abs(along[:, 0, 0] * along[:, 1, 1] - along[:, 0, 1] * along[:, 1, 0]) / 2
        borders = np.bincount(self.cell_of, (lengths * is_wall.reshape(-1, 3)).sum(axis=1))
        self.is_sliver = 2 * np.bincount(self.cell_of, areas) <= tolerance * borders

        # Each cell is sampled near the center of the largest circle that a triangle of it holds.
        roomiest = least_of_each(self.cell_of, -areas / lengths.sum(axis=1))
        weights = lengths[roomiest] * _OFF_CENTER
        weights /= weights.sum(axis=1, keepdims=True)
        self.samples = (corners[roomiest] * weights[..., None]).sum(axis=1)

        across = np.vstack([twins, twins[:, ::-1]])
        across = across[is_wall[across[:, 0]]]
        longest = across[
            least_of_each(self.cell_of[across[:, 0] // 3], -lengths.ravel()[across[:, 0]])
        ]
        self._neighbor = np.arange(len(self.is_sliver))
        self._neighbor[self.cell_of[longest[:, 0] // 3]] = self.cell_of[longest[:, 1] // 3]

    def spread(self, labels: Array) -> Array:
        """Go from a label for each cell, or -1, to one for each triangle.

        A sliver takes the label beside it, so that it leaves no crack, but only where it lies among
        labelled triangles, so that it makes no spike.
        """
        own = labels[self.cell_of]
        is_labelled = np.zeros(len(self.points), bool)
        is_labelled[self.triangles[own >= 0]] = True
        for _ in range(3):
            labels = np.where(self.is_sliver & (labels < 0), labels[self._neighbor], labels)
        return np.where(is_labelled[self.triangles].all(axis=1), labels[self.cell_of], own)


def _keys(pairs: Array, count: int) -> Array:
    keys: Array = pairs.min(axis=1) * count + pairs.max(axis=1)
    return keys


def _distinct(pairs: Array, count: int) -> Array:
    return np.column_stack(
        np.divmod(np.unique(_keys(pairs[pairs[:, 0] != pairs[:, 1]], count)), count)
    )
