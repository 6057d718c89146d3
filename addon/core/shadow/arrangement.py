"""Cuts a rectangle along segments, into cells that no segment runs through."""

from itertools import chain

import numpy as np
from mathutils.geometry import delaunay_2d_cdt

from ..errors import TooDetailedError
from ..geometry.arrays import Array, least_of_each
from ..geometry.topology import components

# Keeps a cell's sample off the diagonals and axes that symmetric models have.
_OFF_CENTER = np.array([0.931, 1.043, 1.117])
_ATTEMPTS = 8
_MOST_POINTS = 200_000  # In all attempts together. So many take about two seconds.
# Blender merges what is nearer than this. More corrupts its mesh and can crash it, and 0 is worse.
_EPSILON = 1e-9
_SMALL_FLAW = 1.0  # A thousandth of the view's width.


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
        spent = 0
        for attempt in range(_ATTEMPTS):
            shake = shakes.uniform(-1, 1, places.shape) * tolerance / 4 if attempt else 0
            walls, flaws = self._triangulate(places + shake, edges)
            spent += len(self.points)
            is_last = attempt == _ATTEMPTS - 1 or spent + len(self.points) > _MOST_POINTS
            # A small flaw is borne when there is no time left to be rid of it.
            if flaws.max(initial=0) <= (_SMALL_FLAW if is_last else tolerance):
                self._group(walls, walls[flaws[: len(walls)] > tolerance], tolerance)
                return
            if is_last:
                break
        raise TooDetailedError(
            "Too many edges line up in this light to cut the shadow out. Move the lamp a little."
        )

    def _triangulate(self, places: Array, edges: Array) -> tuple[Array, Array]:
        """Set the points and triangles. Return the sides that lie along the given edges, and flaws.

        A side's flaw is how much of its edge is missing, or how far the side is off it. The
        flaws of the edges themselves come after those of the sides.
        """
        result = delaunay_2d_cdt(places.tolist(), edges.tolist(), [], 0, _EPSILON, True)
        vertices, all_edges, faces, _, sources, _ = result
        coordinates = chain.from_iterable(vertex[:] for vertex in vertices)
        self.points = np.fromiter(coordinates, np.float64).reshape(-1, 2)
        corners = np.fromiter(chain.from_iterable(faces), np.intp)
        if len(corners) != 3 * len(faces):
            return edges[:0], np.array([np.inf])
        self.triangles = corners.reshape(-1, 3)
        counts = np.fromiter(map(len, sources), np.intp)
        given = np.fromiter(chain.from_iterable(sources), np.intp)
        sides = (
            np.fromiter(chain.from_iterable(all_edges), np.intp).reshape(-1, 2).repeat(counts, 0)
        )
        # Each side as its given edge sees it: along that edge, and across it.
        start, end = (places[edges] @ (1, 1j)).T
        lengths = np.abs(end - start)
        ends = self.points[sides] @ (1, 1j) - start[given, None]
        ends *= ((end - start) / lengths).conj()[given, None]
        missing = lengths - np.bincount(
            given, np.abs(ends.real[:, 1] - ends.real[:, 0]), len(edges)
        )
        deviations = np.maximum(*np.abs(ends.imag.T))
        return sides, np.append(np.maximum(deviations, missing[given]), missing)

    def _group(self, walls: Array, flawed: Array, tolerance: float) -> None:
        count = len(self.points)
        corners = self.points[self.triangles]
        # Side 3 t + i is the one opposite corner i of triangle t.
        sides = np.stack([self.triangles[:, [1, 2, 0]], self.triangles[:, [2, 0, 1]]], axis=2)
        keys = _keys(sides.reshape(-1, 2), count)
        order = np.argsort(keys)
        shared = np.flatnonzero(keys[order[1:]] == keys[order[:-1]])
        twins = np.column_stack([order[shared], order[shared + 1]])
        along = corners[:, [2, 0, 1]] - corners[:, [1, 2, 0]]
        # In float32, the corners of a tiny triangle can all be in one place.
        lengths = np.maximum(np.hypot(along[..., 0], along[..., 1]), _EPSILON)
        areas = np.abs(along[:, 0, 0] * along[:, 1, 1] - along[:, 0, 1] * along[:, 1, 0]) / 2

        # Triangles that share a side are one cell, unless that side is a wall.
        is_wall = np.isin(keys, _keys(walls, count))
        # Rounding can leave a gap between segments that should meet. It must not join two cells.
        # The gap is a short side between their ends, or flat triangles from an end to a middle.
        is_flat = areas < tolerance / 8 * lengths.max(axis=1)
        is_wall |= is_flat.repeat(3) | (lengths.ravel() < 2 * tolerance)
        is_wall[twins[is_wall[twins].any(axis=1)]] = True
        self.cell_of = components(len(corners), twins[~is_wall[twins[:, 0]]] // 3)
        if len(flawed):
            # A cell beside a flaw may be two that ran together. Each of its triangles stands alone.
            beside = self.cell_of[np.isin(self.triangles, flawed).any(axis=1)]
            is_wall |= np.isin(self.cell_of, beside).repeat(3)
            self.cell_of = components(len(corners), twins[~is_wall[twins[:, 0]]] // 3)

        # Twice a cell's area over its border is about its width.
        borders = np.bincount(self.cell_of, (lengths * is_wall.reshape(-1, 3)).sum(axis=1))
        self.is_sliver = 2 * np.bincount(self.cell_of, areas) <= tolerance * borders

        # Each cell is sampled near the center of the largest circle that a triangle of it holds.
        roomiest = least_of_each(self.cell_of, -areas / lengths.sum(axis=1))
        weights = lengths[roomiest] * _OFF_CENTER
        weights /= weights.sum(axis=1, keepdims=True)
        self.samples = (corners[roomiest] * weights[..., None]).sum(axis=1)

        # A cell's neighbor is the one across its longest wall.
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
        unspread = labels[self.cell_of]
        is_labelled = np.zeros(len(self.points), bool)
        is_labelled[self.triangles[unspread >= 0]] = True
        for _ in range(3):
            labels = np.where(self.is_sliver & (labels < 0), labels[self._neighbor], labels)
        return np.where(is_labelled[self.triangles].all(axis=1), labels[self.cell_of], unspread)


def _keys(pairs: Array, count: int) -> Array:
    keys: Array = pairs.min(axis=1) * count + pairs.max(axis=1)
    return keys


def _distinct(pairs: Array, count: int) -> Array:
    return np.column_stack(
        np.divmod(np.unique(_keys(pairs[pairs[:, 0] != pairs[:, 1]], count)), count)
    )
