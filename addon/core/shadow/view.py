"""The casters as one light space sees them. Every route to a shadow starts from this."""

from functools import cached_property, reduce

import numpy as np

from ..geometry import triangles
from ..geometry.arrays import Array, run_starts
from ..geometry.faces import cross
from .cast import Surfaces
from .flat_search import Coverage, FlatTriangles
from .lamp import LightSpace

# Light space is enlarged to this width, because Blender's rays pass through very small triangles.
WIDTH = 1000.0
_FEW_RAYS = 5000
_FEW_TRIANGLES = 30_000
_MIX = np.random.default_rng(0).integers(1 << 62, size=3, dtype=np.uint64) * 2 + 1


class CasterView:
    """Its coordinates are the light space's, enlarged so that the casters are `WIDTH` wide."""

    @classmethod
    def of(
        cls, space: LightSpace, points: Array, faces: Array, rounding: float
    ) -> "CasterView | None":
        """Take (P, 3) world points and (N, 3) triangles. Return None if the space sees none."""
        view = space.field_of_view()
        if len(view) and (points @ view[:, :3].T + view[:, 3] < 0).any():
            points = triangles.within(points[faces], view)[0].reshape(-1, 3)
            faces = np.arange(len(points)).reshape(-1, 3)
        if not len(faces):
            return None
        seen = np.ascontiguousarray(space.project(points).T)
        has_area = np.ptp(seen[:2], axis=1).all()
        return cls(space, seen, faces, rounding) if has_area else None

    def __init__(self, space: LightSpace, seen: Array, faces: Array, rounding: float) -> None:
        low = seen[:2].min(axis=1)
        high = seen[:2].max(axis=1)
        width = float((high - low).max())
        window = np.array([low - width / 100, high + width / 100])
        self.space = space
        self.zoom = WIDTH / width
        self.window = window * self.zoom  # The low and high (u, v) around the casters.
        self.beam = space.beam(*window)  # The world planes around the light through that.
        # What is narrower or nearer than this comes of rounding, and not of the geometry.
        self.tolerance = self.zoom * max(rounding, 1e-6 * float(np.abs([low, high]).max()))
        self.hair = 2 * self.tolerance  # How far a ray keeps from an edge, to be on one side of it.
        self.points = seen * self.zoom  # (3, P)
        self.faces = faces

    @cached_property
    def corners(self) -> Array:
        """The casters' triangles, as (corner, axis, N)."""
        return self.points.take(self.faces.T, axis=1).swapaxes(0, 1)

    @cached_property
    def facing_corners(self) -> Array:
        """The same, less those that the lamp sees edge on."""
        corners = self.corners
        first = corners[1, :2] - corners[0, :2]
        second = corners[2, :2] - corners[0, :2]
        has_area = np.abs(first[0] * second[1] - first[1] * second[0]) > 1e-12
        return corners if has_area.all() else corners.take(np.flatnonzero(has_area), axis=2)

    @cached_property
    def contour(self) -> Array:
        """The casters' contour, as `contour_of` gives it."""
        return contour_of(self.corners, point_keys(self.points).take(self.faces.T))

    def look_at(self, surfaces: Surfaces) -> tuple[Array, Array]:
        """Return the surfaces in the beam as (corner, axis, N), and which one each is part of.

        What the lamp sees edge on gets no light, and is left out.
        """
        world, sources = triangles.within(surfaces.corners, self.beam)
        seen = self.from_world(world.reshape(-1, 3)).reshape(-1, 3, 3)
        corners = np.ascontiguousarray(seen.transpose(1, 2, 0))
        normals = cross(corners[1] - corners[0], corners[2] - corners[0])
        facing = np.flatnonzero(np.square(normals[2]) > 1e-14 * np.square(normals).sum(axis=0))
        return corners.take(facing, axis=2), sources[facing]

    def near_casters(self, shapes: Array) -> Array:
        """Return the numbers of the (corner, axis, N) triangles or lines near a caster."""
        return self._coverage(shapes).near(self._caster_coverage)

    def unhidden_contour(self) -> Array:
        """Return the contour, less much of what is behind other casters and so bounds nothing."""
        if len(self.faces) > _FEW_TRIANGLES:  # Small triangles seldom hide a whole edge.
            return self.contour
        return self._all_casters.unhidden(self.contour, 2 * self.hair)

    def caster_depths(self, rays: Array) -> Array:
        """Return the depth of the first caster on each of (2, N) rays, or infinity."""
        depths = np.full(rays.shape[1], np.inf)
        if not len(depths):
            return depths
        if len(depths) > _FEW_RAYS or len(self.faces) < _FEW_TRIANGLES:
            casters = self._all_casters
        else:  # A grid of only the triangles near these rays is quicker to make.
            near = self._caster_coverage.near(self._coverage(rays[None]))
            casters = FlatTriangles(self.facing_corners.take(near, axis=2), self.window)
        ray, _, depth = casters.under(rays)
        np.minimum.at(depths, ray, depth)
        return depths

    def to_world(self, points: Array) -> Array:
        """Return (..., 3) points of the view in the world."""
        return self.space.to_world(points / self.zoom)

    def from_world(self, points: Array) -> Array:
        """Return (..., 3) world points, which must be in the beam, in the view."""
        return self.space.project(points) * self.zoom

    def _coverage(self, shapes: Array) -> Coverage:
        flat = shapes[:, :2]
        return Coverage(reduce(np.minimum, flat), reduce(np.maximum, flat), self.window)

    @cached_property
    def _caster_coverage(self) -> Coverage:
        return self._coverage(self.facing_corners)

    @cached_property
    def _all_casters(self) -> FlatTriangles:
        return FlatTriangles(self.facing_corners, self.window)


def point_keys(points: Array) -> Array:
    """Return a number for each of (..., 3, N) points, which is the same for the same place."""
    # float32 joins what rounding has parted, and adding 0 turns -0 into 0.
    bits = (points.astype(np.float32) + np.float32(0)).view(np.uint32)
    x, y, z = np.moveaxis(bits, -2, 0)
    mixed = x * _MIX[:1] + y * _MIX[1:2] + z * _MIX[2:]
    keys: Array = (mixed ^ mixed >> np.uint64(29)) * _MIX[:1]
    keys ^= keys >> np.uint64(32)
    return keys


def contour_of(corners: Array, keys: Array) -> Array:
    """Return the edges that do not have a face on each side, as (end, axis, E).

    `corners` is (corner, axis, N), and `keys` has their `point_keys`. Each edge runs so that its
    faces are on its left.
    """
    first = corners[1, :2] - corners[0, :2]
    second = corners[2, :2] - corners[0, :2]
    twice_area = first[0] * second[1] - first[1] * second[0]
    # Which way a face turns that is seen edge on is a matter of rounding. It bounds nothing.
    has_area = np.abs(twice_area) > 1e-6 * (np.square(first) + np.square(second)).sum(axis=0)
    # With all faces turned to the lamp, an edge between two is walked once each way.
    following = keys[[1, 2, 0]]
    rises = keys < following
    ways = (np.where(rises == (twice_area > 0), 1, -1) * has_area).ravel()
    edge_keys = (keys + following).ravel()
    order = np.argsort(edge_keys)
    starts = run_starts(edge_keys[order])
    excess = np.add.reduceat(ways[order], starts) if len(order) else starts
    corner, face = np.divmod(order[starts[excess != 0]], keys.shape[1])
    ends = np.array([corners[corner, :, face].T, corners[(corner + 1) % 3, :, face].T])
    is_forward = rises[corner, face] == (excess[excess != 0] > 0)
    edges = np.where(is_forward, ends, ends[::-1])
    kept: Array = edges[..., keys[corner, face] != following[corner, face]]
    return kept
