"""The shadow itself, on any surfaces: all that the lamp would light if the casters were not there.

It is worked out in the lamp's picture, where a shadow is simply what the casters cover. Along one
ray of light, only two things matter: which surface comes first, and whether a caster is before it.
Going across the picture, those can change only at

- a contour of the casters: an edge that does not have a face on each side of it,
- an edge of a surface,
- a line where a surface passes through a caster or through another surface.

The picture is cut along all of these, and one ray for each cell then settles the whole cell. Its
triangles are dropped onto the surface that the ray found. So there is no resolution: the result is
exact but for rounding, some hundredths of a millimeter.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from mathutils.bvhtree import BVHTree

from ..errors import ShadowReachError
from ..geometry import topology, triangles
from ..geometry.arrays import Array
from ..geometry.placed_meshes import PlacedMesh, face_points
from .arrangement import Cells
from .lamp import Lamp, Picture

MAX_CASTER_TRIANGLES = 2_000_000
MAX_EDGES = 200_000  # Of the casters' contours and the surfaces in their light, together.

_ROUNDING = 2e-5  # Meters, near the world's origin.
# Pictures are enlarged to this width, because Blender's rays pass through very small triangles.
_WIDTH = 1000.0
_FORWARD = (0.0, 0.0, 1.0)


@dataclass(frozen=True)
class Surfaces:
    """N triangles that a shadow may land on."""

    corners: Array  # (N, corner, axis)
    owners: Array
    shades: Array  # False for one that receives shadows but casts none.
    is_preferred: Array  # Whether it takes the shadow from another that lies in the same place.

    @classmethod
    def joined(cls, parts: Sequence["Surfaces"]) -> "Surfaces":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


@dataclass(frozen=True)
class Cast:
    """A shadow as (N, corner, axis) world triangles that do not overlap."""

    corners: Array
    owners: Array  # What each lies on.
    shaded_by: frozenset[int]  # The owners that keep the light from some part of the casters.
    misses: bool  # Whether some of it lands on nothing.

    @cached_property
    def areas(self) -> Array:
        return triangles.areas(self.corners)

    @cached_property
    def mesh(self) -> tuple[Array, Array]:
        """Its (P, 3) points and (N, 3) triangles, welded."""
        points = self.corners.reshape(-1, 3)
        same = topology.welded((points - points.mean(axis=0)).astype(np.float32))
        used, faces = np.unique(same, return_inverse=True)
        faces = faces.reshape(-1, 3)
        return points[used], faces[(faces != faces[:, [1, 2, 0]]).all(axis=1)]

    @cached_property
    def outline(self) -> Array:
        """Its borders, holes included, as (E, 2, axis) segments."""
        points, faces = self.mesh
        segments: Array = points[topology.open_edges(faces)[0]]
        return segments


# Given the (K, 4) planes around a beam of light: at least the surfaces that reach into it.
Gather = Callable[[Array], Surfaces]


class Casters:
    """Meshes in the light of a lamp, ready to be cast onto any surfaces."""

    def __init__(self, meshes: Sequence[PlacedMesh], lamp: Lamp, meter: float) -> None:
        count = sum(len(placed.matrices) * placed.mesh.triangle_count for placed in meshes)
        if count > MAX_CASTER_TRIANGLES:
            raise ShadowReachError(
                "The casters have {count:,} triangles, and the limit for a true shadow is "
                "{limit:,}. Use simpler casters, or a box with a Sun and land_on PLANE.",
                count=count,
                limit=MAX_CASTER_TRIANGLES,
            )
        self.points, faces = _as_one_mesh(meshes)
        self.low, self.high = self.points.min(axis=0), self.points.max(axis=0)
        self.center, self._cone = (self.low + self.high) / 2, lamp.cone
        radius = float(np.linalg.norm(self.high - self.low)) / 2
        rounding = min(_ROUNDING * meter, 1e-4 * radius) + 3e-7 * float(
            np.abs([self.low, self.high]).max()
        )
        pictures = lamp.pictures(self.center, radius) if radius else []
        seen = (_Silhouette.of(each, self.points, faces, rounding) for each in pictures)
        self._silhouettes = list(filter(None, seen))

    @property
    def beams(self) -> list[Array]:
        """All light that meets the casters is inside one of these sets of planes."""
        return [silhouette.beam for silhouette in self._silhouettes]

    def onto(self, gather: Gather, limits: Array) -> Cast:
        """The shadow on some surfaces, inside (K, 4) planes."""
        casts = [each.onto(gather(each.beam)) for each in self._silhouettes]
        corners = np.concatenate([np.empty((0, 3, 3)), *(cast.corners for cast in casts)])
        owners = np.concatenate([np.empty(0, np.intp), *(cast.owners for cast in casts)])
        planes = limits if self._cone is None else np.vstack([limits, self._cone])
        corners, kept = triangles.within(corners, planes)
        real = triangles.areas(corners) > 0
        shaded_by = frozenset[int]().union(*(cast.shaded_by for cast in casts))
        return Cast(
            corners[real], owners[kept[real]], shaded_by, any(cast.misses for cast in casts)
        )


def _as_one_mesh(meshes: Sequence[PlacedMesh]) -> tuple[Array, Array]:
    points, faces, count = [], [], 0
    for placed in meshes:
        local, matrices = face_points(placed.mesh), placed.matrices
        points.append(
            (local @ matrices[:, :, :3].swapaxes(1, 2) + matrices[:, None, :, 3]).reshape(-1, 3)
        )
        firsts = count + len(local) * np.arange(len(matrices))
        faces.append((placed.mesh.triangles + firsts[:, None, None]).reshape(-1, 3))
        count += len(points[-1])
    return np.concatenate(points), np.concatenate(faces)


class _Silhouette:
    """The casters in one picture. All coordinates here are the picture's, enlarged by `_zoom`."""

    @classmethod
    def of(
        cls, picture: Picture, points: Array, faces: Array, rounding: float
    ) -> "_Silhouette | None":
        """None if this picture does not see them."""
        view = picture.field_of_view()
        if (points @ view[:, :3].T + view[:, 3] < 0).any():
            points = triangles.within(points[faces], view)[0].reshape(-1, 3)
            faces = np.arange(len(points)).reshape(-1, 3)
        if not len(faces) or not np.ptp((seen := picture.project(points))[:, :2], axis=0).all():
            return None
        return cls(picture, seen, faces, rounding)

    def __init__(self, picture: Picture, seen: Array, faces: Array, rounding: float) -> None:
        low, high = seen[:, :2].min(axis=0), seen[:, :2].max(axis=0)
        width = float((high - low).max())
        self.beam = picture.beam(low - width / 100, high + width / 100)
        self._picture, self._zoom = picture, _WIDTH / width
        self._tolerance = max(
            rounding * self._zoom, 1e-6 * self._zoom * float(np.abs([low, high]).max())
        )
        self._points, self._faces = seen * self._zoom, faces

    @cached_property
    def _contour(self) -> Array:
        """With all faces turned to the lamp, an edge between two is walked once each way."""
        u, v = (np.ascontiguousarray(self._points[:, axis]).take(self._faces.T) for axis in (0, 1))
        is_turned = (u[1] - u[0]) * (v[2] - v[0]) < (v[1] - v[0]) * (u[2] - u[0])
        faces = topology.welded(self._points.astype(np.float32))[self._faces]
        faces[is_turned] = faces[is_turned, ::-1]
        segments: Array = self._points[topology.open_edges(faces)[0]]
        return segments

    @cached_property
    def _tree(self) -> BVHTree:
        return BVHTree.FromPolygons(self._points.tolist(), self._faces.tolist(), all_triangles=True)

    def onto(self, surfaces: Surfaces) -> Cast:
        world, sources = triangles.within(surfaces.corners, self.beam)
        corners = self._picture.project(world) * self._zoom
        normals = triangles.normals(corners)
        # What the lamp sees edge on gets no light, and so no shadow.
        facing = np.abs(normals[:, 2]) > 1e-7 * np.linalg.norm(normals, axis=1)
        corners, normals, sources = corners[facing], normals[facing], sources[facing]
        if not len(corners):
            return Cast(np.empty((0, 3, 3)), sources, frozenset(), misses=True)
        check_edges(len(self._contour) + 3 * len(corners) // 2)

        # A hair toward the lamp, so that a face of a caster that lies in a surface is behind it.
        nearer = corners.copy()
        nearer[..., 2] -= self._tolerance * (1 + 2 * surfaces.is_preferred[sources, None])
        faces = np.arange(3 * len(nearer)).reshape(-1, 3).tolist()
        tree = BVHTree.FromPolygons(nearer.reshape(-1, 3).tolist(), faces, all_triangles=True)
        cuts = np.concatenate([self._contour, *self._cuts(nearer, normals, tree)])
        check_edges(len(cuts) - 3 * len(corners) // 2)
        cells = Cells(cuts[..., :2], self._tolerance)
        front = min(float(nearer[..., 2].min()), float(self._points[:, 2].min())) - 1
        landed, shading, misses = self._follow_rays(
            cells, tree, surfaces.shades[sources].tolist(), front
        )

        landed = cells.spread(landed)
        pieces, on = cells.triangles[landed >= 0], landed[landed >= 0]
        dropped = self._drop(cells.points, pieces, corners[on], normals[on])
        owners = surfaces.owners[sources]
        return Cast(dropped, owners[on], frozenset(owners[shading].tolist()), misses)

    def _cuts(self, corners: Array, normals: Array, tree: BVHTree) -> list[Array]:
        """The surfaces' edges, and the lines where they pass through a caster or each other."""
        units = normals / np.linalg.norm(normals, axis=1)[:, None]

        def heights(points: Array, over: Array) -> Array:
            found: Array = ((points - corners[over, :1]) * units[over, None]).sum(axis=2)
            return found

        caster, surface = _pairs(self._tree.overlap(tree)).T
        pierced = self._points[self._faces[caster]]
        one, other = _pairs(tree.overlap(tree)).T
        mine, theirs = heights(corners[one], other), heights(corners[other], one)
        depth = np.min(
            [mine.max(axis=1), -mine.min(axis=1), theirs.max(axis=1), -theirs.min(axis=1)], axis=0
        )
        # Neighbors touch too. Each true crossing is listed from both sides, and one will do.
        crossing = (depth > self._tolerance / 2) & (one < other)
        return [
            np.stack([corners, corners[:, [1, 2, 0]]], axis=2).reshape(-1, 2, 3),
            triangles.crossings(pierced, heights(pierced, surface)),
            triangles.crossings(corners[one[crossing]], mine[crossing]),
        ]

    def _follow_rays(
        self, cells: Cells, surfaces: BVHTree, shades: list[bool], front: float
    ) -> tuple[Array, list[int], bool]:
        """The surface that each cell's shadow is on, or -1; those that shade; if any missed."""
        landed, shading, misses = np.full(len(cells.samples), -1), set(), False
        sampled = np.flatnonzero(~cells.is_sliver)
        for cell, (u, v) in zip(sampled.tolist(), cells.samples[sampled].tolist(), strict=True):
            if (caster := self._tree.ray_cast((u, v, front), _FORWARD)[0]) is None:
                continue
            place, _, face, _ = surfaces.ray_cast((u, v, front), _FORWARD)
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
        """(N, 3) triangles of the picture's points, each on a surface, as world triangles."""
        flat = points[pieces]
        slopes = normals[:, None, :2] / normals[:, None, 2:]
        depths = onto[:, :1, 2] - ((flat - onto[:, :1, :2]) * slopes).sum(axis=2)
        depths = depths.clip(onto[..., 2].min(axis=1)[:, None], onto[..., 2].max(axis=1)[:, None])
        world = self._picture.to_world(np.dstack([flat, depths]) / self._zoom).reshape(-1, 3)
        # Where two surfaces meet, each gives its own rounding of one point. They get the same.
        order = np.lexsort((depths.ravel(), pieces.ravel()))
        is_new = np.ones(len(order), bool)
        apart = (
            np.linalg.norm(np.diff(world[order], axis=0), axis=1) > 4 * self._tolerance / self._zoom
        )
        is_new[1:] = (np.diff(pieces.ravel()[order]) != 0) | apart
        world[order] = world[order[np.flatnonzero(is_new)][np.cumsum(is_new) - 1]]
        # The picture's triangles run counterclockwise, which may face away from the lamp.
        dropped: Array = world.reshape(-1, 3, 3)
        return dropped[:, ::-1] if np.linalg.det(self._picture.axes) > 0 else dropped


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
