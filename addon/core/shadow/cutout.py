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

from collections.abc import Sequence
from functools import cached_property
from itertools import chain

import numpy as np
from mathutils.bvhtree import BVHTree

from ..errors import ShadowReachError
from ..geometry import topology, triangles
from ..geometry.arrays import Array
from .arrangement import Arrangement
from .cast import Cast, Surfaces
from .lamp import LightSpace

MAX_EDGES = 200_000  # Of the casters' contours and the surfaces in their light, together.
# Light space is enlarged to this width, because Blender's rays pass through very small triangles.
_WIDTH = 1000.0
_FORWARD = (0.0, 0.0, 1.0)


class Cutout:
    """The casters in one light space. All coordinates here are that space's, enlarged."""

    @classmethod
    def of(cls, space: LightSpace, points: Array, faces: Array, rounding: float) -> "Cutout | None":
        """Take (P, 3) world points and (N, 3) triangles. Return None if the space sees none."""
        view = space.field_of_view()
        if (points @ view[:, :3].T + view[:, 3] < 0).any():
            points = triangles.within(points[faces], view)[0].reshape(-1, 3)
            faces = np.arange(len(points)).reshape(-1, 3)
        if not len(faces):
            return None
        seen = space.project(points)
        has_area = np.ptp(seen[:, :2], axis=0).all()
        return cls(space, seen, faces, rounding) if has_area else None

    def __init__(self, space: LightSpace, seen: Array, faces: Array, rounding: float) -> None:
        low = seen[:, :2].min(axis=0)
        high = seen[:, :2].max(axis=0)
        width = float((high - low).max())
        # The world planes around all light that meets the casters.
        self.beam = space.beam(low - width / 100, high + width / 100)
        self._space = space
        self._zoom = _WIDTH / width
        self._tolerance = self._zoom * max(rounding, 1e-6 * float(np.abs([low, high]).max()))
        self._points = seen * self._zoom
        self._faces = faces

    def onto(self, surfaces: Surfaces) -> Cast:
        """Return the shadow on these surfaces, which also shade the casters and each other."""
        # Bring what is in the beam into light space. What the lamp sees edge on gets no light.
        world, sources = triangles.within(surfaces.corners, self.beam)
        corners = self._space.project(world) * self._zoom
        normals = triangles.normals(corners)
        facing = np.abs(normals[:, 2]) > 1e-7 * np.linalg.norm(normals, axis=1)
        corners = corners[facing]
        normals = normals[facing]
        sources = sources[facing]
        if not len(corners):
            return Cast(np.empty((0, 3, 3)), sources, frozenset(), misses=True)
        check_edges(len(self._contour) + 3 * len(corners) // 2)

        # Move them a hair toward the lamp, so that a caster's face in a surface is behind it.
        nearer = corners.copy()
        nearer[..., 2] -= self._tolerance * (1 + 2 * surfaces.is_preferred[sources, None])
        faces = np.arange(3 * len(nearer)).reshape(-1, 3).tolist()
        tree = BVHTree.FromPolygons(nearer.reshape(-1, 3).tolist(), faces, all_triangles=True)

        # Cut the view into cells, and follow one ray through each.
        cuts = np.concatenate([self._contour, *self._cuts(nearer, normals, tree)])
        check_edges(len(cuts) - 3 * len(corners) // 2)
        cells = Arrangement(cuts[..., :2], self._tolerance)
        front = min(float(nearer[..., 2].min()), float(self._points[:, 2].min())) - 1
        shades = surfaces.shades[sources].tolist()
        landed, shading, misses = self._follow_rays(cells, tree, shades, front)

        # Drop the triangles of the cells that are in shadow onto their surfaces.
        landed = cells.spread(landed)
        pieces = cells.triangles[landed >= 0]
        on = landed[landed >= 0]
        dropped = self._drop(cells.points, pieces, corners[on], normals[on])
        owners = surfaces.owners[sources]
        return Cast(dropped, owners[on], frozenset(owners[shading].tolist()), misses)

    @cached_property
    def _contour(self) -> Array:
        """The casters' contour edges, as (E, 2, axis) segments."""
        u = np.ascontiguousarray(self._points[:, 0]).take(self._faces.T)
        v = np.ascontiguousarray(self._points[:, 1]).take(self._faces.T)
        # With all faces turned to the lamp, an edge between two is walked once each way.
        is_turned = (u[1] - u[0]) * (v[2] - v[0]) < (v[1] - v[0]) * (u[2] - u[0])
        faces = topology.welded(self._points.astype(np.float32))[self._faces]
        faces[is_turned] = faces[is_turned, ::-1]
        segments: Array = self._points[topology.open_edges(faces)[0]]
        return segments

    @cached_property
    def _tree(self) -> BVHTree:
        return BVHTree.FromPolygons(self._points.tolist(), self._faces.tolist(), all_triangles=True)

    def _cuts(self, corners: Array, normals: Array, tree: BVHTree) -> list[Array]:
        """Return the surfaces' edges, and where they pass through a caster or each other."""
        units = normals / np.linalg.norm(normals, axis=1)[:, None]

        def heights(points: Array, over: Array) -> Array:
            """Return how far each triangle's corners are over the plane of one surface."""
            found: Array = ((points - corners[over, :1]) * units[over, None]).sum(axis=2)
            return found

        edges = np.stack([corners, corners[:, [1, 2, 0]]], axis=2).reshape(-1, 2, 3)

        caster, surface = _pairs(self._tree.overlap(tree)).T
        pierced = self._points[self._faces[caster]]
        through_casters = triangles.crossings(pierced, heights(pierced, surface))

        # Neighbors touch too. Two surfaces truly cross if each has corners on both of the other's
        # sides. Each such pair is listed twice, and once will do.
        one, other = _pairs(tree.overlap(tree)).T
        mine = heights(corners[one], other)
        theirs = heights(corners[other], one)
        reaches = [mine.max(axis=1), -mine.min(axis=1), theirs.max(axis=1), -theirs.min(axis=1)]
        crossing = (np.min(reaches, axis=0) > self._tolerance / 2) & (one < other)
        through_surfaces = triangles.crossings(corners[one[crossing]], mine[crossing])
        return [edges, through_casters, through_surfaces]

    def _follow_rays(
        self, cells: Arrangement, surfaces: BVHTree, shades: list[bool], front: float
    ) -> tuple[Array, list[int], bool]:
        """Cast one ray through each cell, from the depth `front`.

        Returns the surface that each cell's shadow is on, or -1; the surfaces that shade the
        casters; and whether some shadow lands on nothing.
        """
        landed = np.full(len(cells.samples), -1)
        shading = set()
        misses = False
        sampled = np.flatnonzero(~cells.is_sliver)
        for cell, (u, v) in zip(sampled.tolist(), cells.samples[sampled].tolist(), strict=True):
            caster = self._tree.ray_cast((u, v, front), _FORWARD)[0]
            if caster is None:
                continue
            place, _, face, _ = surfaces.ray_cast((u, v, front), _FORWARD)
            # Before the casters, light goes through the surfaces that cast no shadow.
            while face is not None and place and place.z < caster.z and not shades[face]:
                beyond = place.z + self._tolerance + 1e-6 * abs(place.z)
                place, _, face, _ = surfaces.ray_cast((u, v, beyond), _FORWARD)
            if face is None or place is None:
                misses = True
            elif place.z < caster.z:
                shading.add(face)
            else:
                landed[cell] = face
        return landed, list(shading), misses

    def _drop(self, points: Array, pieces: Array, onto: Array, normals: Array) -> Array:
        """Return (N, 3) triangles of the (P, 2) points in the world, each on its own surface."""
        # Give each corner the depth of its surface there.
        flat = points[pieces]
        slopes = normals[:, None, :2] / normals[:, None, 2:]
        depths = onto[:, :1, 2] - ((flat - onto[:, :1, :2]) * slopes).sum(axis=2)
        depths = depths.clip(onto[..., 2].min(axis=1)[:, None], onto[..., 2].max(axis=1)[:, None])
        world = self._space.to_world(np.dstack([flat, depths]) / self._zoom).reshape(-1, 3)

        # Where two surfaces meet, each gives its own rounding of one point. They get the same.
        order = np.lexsort((depths.ravel(), pieces.ravel()))
        gaps = np.linalg.norm(np.diff(world[order], axis=0), axis=1)
        is_apart = gaps > 4 * self._tolerance / self._zoom
        is_new = np.ones(len(order), bool)
        is_new[1:] = (np.diff(pieces.ravel()[order]) != 0) | is_apart
        world[order] = world[order[np.flatnonzero(is_new)][np.cumsum(is_new) - 1]]

        # The pieces run counterclockwise in light space, which may face away from the lamp.
        dropped: Array = world.reshape(-1, 3, 3)
        return dropped[:, ::-1] if np.linalg.det(self._space.axes) > 0 else dropped


def _pairs(overlap: Sequence[tuple[int, int]]) -> Array:
    return np.fromiter(chain.from_iterable(overlap), np.intp).reshape(-1, 2)


def check_edges(count: int) -> None:
    if count > MAX_EDGES:
        raise ShadowReachError(
            "This shadow has some {count:,} edges to cut along, and the limit is {limit:,}. Use "
            "simpler casters, ignore dense scenery, or use a box with a Sun and land_on PLANE.",
            count=count,
            limit=MAX_EDGES,
        )
