"""Cuts the casters' shadow out of some surfaces, as one light space sees them.

In light space a shadow is simply what the casters cover. Along one ray of light, only two things
matter: which surface comes first, and whether a caster is before it. Going across the light, those
can change only at

- a contour of the casters: an edge that does not have a face on each side of it,
- an edge of a surface,
- a line where a surface passes through a caster or through another surface.

The lamp's view is cut along all of these, and one ray for each cell then settles the whole cell.
Its triangles are dropped onto the surface that the ray found. So there is no resolution: the result
is exact but for rounding, some hundredths of a millimeter.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain

import numpy as np
from mathutils.bvhtree import BVHTree

from ..errors import TooDetailedError
from ..geometry import triangles
from ..geometry.arrays import Array, chunks
from .arrangement import Arrangement
from .cast import Cast, Surfaces
from .view import CasterView

# Of the edges to cut along, and the places where they cross, together. So many take a few seconds.
MAX_CUTS = 200_000
_FORWARD = (0.0, 0.0, 1.0)


class Cutout:
    """Cuts out the shadow of one view's casters. All coordinates here are the view's."""

    def __init__(self, view: CasterView) -> None:
        self._view = view
        self._tolerance = view.tolerance
        self._points = view.points.T
        self._faces = view.faces

    def onto(self, surfaces: Surfaces, most_cuts: int) -> Cast:
        """Return the shadow on these surfaces, which also shade the casters and each other."""
        seen, sources = self._view.look_at(surfaces)
        near = self._view.near_casters(seen)  # Much of the beam goes past the casters.
        seen, sources = seen.take(near, axis=2), sources[near]
        if not len(sources):
            return replace(Cast.joined([], 3), misses=True)
        surfaces = surfaces.take(sources)
        corners = seen.transpose(2, 0, 1)
        normals = triangles.normals(corners)
        nearer = corners.copy()
        nearer[..., 2] -= self._tolerance  # So a caster's face that lies in a surface is behind it.

        # Find the lines to cut along. Too many are refused before they take any memory.
        edges = np.stack([nearer, nearer[:, [1, 2, 0]]], axis=2).reshape(-1, 2, 3)
        contour = self._view.unhidden_contour()
        cuts = _distinct(np.concatenate([contour.transpose(2, 0, 1), edges])[..., :2])
        check_cuts(_count_with_crossings(cuts, most_cuts), most_cuts)
        faces = np.arange(3 * len(nearer)).reshape(-1, 3).tolist()
        tree = BVHTree.FromPolygons(nearer.reshape(-1, 3).tolist(), faces, all_triangles=True)
        cuts = np.concatenate([cuts, self._piercings(nearer, normals, tree)[..., :2]])
        check_cuts(_count_with_crossings(cuts, most_cuts), most_cuts)

        # Cut the view into cells, and follow one ray through each.
        cells = Arrangement(cuts, self._tolerance)
        front = min(float(nearer[..., 2].min()), float(self._points[:, 2].min())) - 1
        layers, shading, misses = self._follow_rays(cells, tree, surfaces, front)

        # Drop the triangles of the cells that are in shadow onto their surfaces.
        landed = np.array([cells.spread(layer) for layer in layers])
        layer, triangle = np.nonzero(landed >= 0)
        on = landed[layer, triangle]
        dropped = self._drop(cells.points, cells.triangles[triangle], corners[on], normals[on])
        shaded_by = surfaces.faces(np.array(shading, np.intp))
        return Cast(dropped, surfaces.owners[on], shaded_by, misses)

    @cached_property
    def _tree(self) -> BVHTree:
        return BVHTree.FromPolygons(self._points.tolist(), self._faces.tolist(), all_triangles=True)

    def _piercings(self, corners: Array, normals: Array, tree: BVHTree) -> Array:
        """Return the (N, 2, axis) lines where surfaces pass through a caster or each other."""
        units = normals / np.linalg.norm(normals, axis=1)[:, None]

        def heights(points: Array, over: Array) -> Array:
            """Return how far each triangle's corners are over the plane of one surface."""
            above: Array = ((points - corners[over, :1]) * units[over, None]).sum(axis=2)
            return above

        caster, surface = _pairs(self._tree.overlap(tree)).T
        pierced = self._points[self._faces[caster]]
        through_casters = triangles.crossings(pierced, heights(pierced, surface))

        # Neighbors touch too. Two surfaces truly cross if each has corners on both of the other's
        # sides. Each such pair is listed twice, and once will do.
        one, other = _pairs(tree.overlap(tree)).T
        one_heights = heights(corners[one], other)
        other_heights = heights(corners[other], one)
        reaches = [
            one_heights.max(axis=1),
            -one_heights.min(axis=1),
            other_heights.max(axis=1),
            -other_heights.min(axis=1),
        ]
        crossing = (np.min(reaches, axis=0) > self._tolerance / 2) & (one < other)
        through_surfaces = triangles.crossings(corners[one[crossing]], one_heights[crossing])
        return np.concatenate([through_casters, through_surfaces])

    def _follow_rays(
        self, cells: Arrangement, tree: BVHTree, surfaces: Surfaces, front: float
    ) -> tuple[list[Array], list[int], bool]:
        """Cast one ray through each cell, from the depth `front`.

        Returns the surface that each cell's shadow is on, or -1; the surfaces that shade the
        casters; and whether some shadow lands on nothing. A shadow goes on through a surface that
        casts none, and so the first result has a layer for each landing.
        """
        shades = surfaces.shades.tolist()
        receives = surfaces.receives.tolist()
        layers = defaultdict[int, Array](lambda: np.full(len(cells.samples), -1))
        shading = set()
        misses = False
        sampled = np.flatnonzero(~cells.is_sliver)
        for cell, (u, v) in zip(sampled.tolist(), cells.samples[sampled].tolist(), strict=True):
            caster = self._tree.ray_cast((u, v, front), _FORWARD)[0]
            if caster is None:
                continue
            depth = front
            landings = 0
            while True:
                place, _, face, _ = tree.ray_cast((u, v, depth), _FORWARD)
                if face is None or place is None:
                    misses = misses or not landings
                    break
                if place.z >= caster.z and receives[face]:
                    layers[landings][cell] = face
                    landings += 1
                if shades[face]:
                    if place.z < caster.z:
                        shading.add(face)
                    break
                depth = place.z + self._tolerance + 1e-6 * abs(place.z)
        return [layers[number] for number in range(len(layers) or 1)], list(shading), misses

    def _drop(self, points: Array, pieces: Array, onto: Array, normals: Array) -> Array:
        """Return (N, 3) triangles of the (P, 2) points in the world, each on its own surface."""
        # Give each corner the depth of its surface there.
        flat = points[pieces]
        slopes = normals[:, None, :2] / normals[:, None, 2:]
        depths = onto[:, :1, 2] - ((flat - onto[:, :1, :2]) * slopes).sum(axis=2)
        depths = depths.clip(onto[..., 2].min(axis=1)[:, None], onto[..., 2].max(axis=1)[:, None])
        world = self._view.to_world(np.dstack([flat, depths])).reshape(-1, 3)

        # Where two surfaces meet, each gives its own rounding of one point. They get the same.
        order = np.lexsort((depths.ravel(), pieces.ravel()))
        gaps = np.linalg.norm(np.diff(world[order], axis=0), axis=1)
        is_apart = gaps > 4 * self._tolerance / self._view.zoom
        is_new = np.ones(len(order), bool)
        is_new[1:] = (np.diff(pieces.ravel()[order]) != 0) | is_apart
        world[order] = world[order[np.flatnonzero(is_new)][np.cumsum(is_new) - 1]]

        # The pieces run counterclockwise in light space, which may face away from the lamp.
        dropped: Array = world.reshape(-1, 3, 3)
        return dropped[:, ::-1] if np.linalg.det(self._view.space.axes) > 0 else dropped


def _pairs(overlap: Sequence[tuple[int, int]]) -> Array:
    return np.fromiter(chain.from_iterable(overlap), np.intp).reshape(-1, 2)


def _distinct(segments: Array) -> Array:
    """Return (N, 2, 2) segments without repeats. Neighbors give their shared edge twice."""
    ends = np.sort(np.ascontiguousarray(segments).view(complex)[..., 0], axis=1)
    ends = ends[np.lexsort((ends[:, 1], ends[:, 0]))]
    is_new = np.append(True, (ends[1:] != ends[:-1]).any(axis=1))
    distinct: Array = np.dstack([ends.real, ends.imag])[is_new]
    return distinct


def _count_with_crossings(segments: Array, most: int) -> int:
    """Return about how many (N, 2, 2) segments and crossings there are, from random pairs.

    It tries so many pairs that some hundred of them cross if the count is near `most`.
    """
    count = len(segments)
    pairs = count * (count - 1) // 2
    if count > most or count + pairs <= most:
        return count
    ends = segments[..., 0] + 1j * segments[..., 1]
    tried = max(100 * pairs // most, 1000)
    random = np.random.default_rng(0)
    crossing = 0
    for chunk in chunks(tried, 500_000):
        one, other = ends[random.integers(count, size=(2, chunk.stop - chunk.start))]
        crossing += int((_straddles(one, other) & _straddles(other, one)).sum())
    return count + int(crossing * pairs / tried)


def _straddles(segments: Array, others: Array) -> Array:
    """Return whether each of the others has an end on each side of its (N, 2) complex segment."""
    start = segments[:, :1]
    sides = ((segments[:, 1:] - start).conj() * (others - start)).imag
    apart: Array = sides[:, 0] * sides[:, 1] < -1e-6
    return apart


def check_cuts(count: int, most: int) -> None:
    if count > most:
        raise TooDetailedError(
            "The exact shadow has some {count:,} edges and crossings, and the limit is {limit:,}. "
            "Use a Box or a Hull in place of Exact, simpler casters, or ignore dense scenery.",
            count=count,
            limit=most,
        )
