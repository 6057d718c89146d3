"""Casts rays of light from any lamp, through any points, at the scenery.

A ray is named by a point that it goes through. Distances are measured from that point along the
light, so they are negative on the lamp's side of it.

Each rigid body has a tree in its own space, which lasts for as long as the body only moves.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from ..geometry import topology
from ..geometry.arrays import Array, end_to_end
from ..geometry.faces import cross
from ..geometry.triangles import within
from .cast import Surfaces
from .lamp import Lamp

# A tree's triangles are enlarged to this width, because Blender's rays pass through tiny ones.
_WIDTH = 1000.0
# In those units: well over the rounding of float32, in which Blender casts its rays.
_SLACK = 1e-3
_EDGE_COUNT = 4000, 40_000  # A tree keeps an edge for eight triangles, within this range.
_FLAT = 1e-3  # Radians. Two neighbors that bend by less lie in one plane.

STOPS = 0.5  # A spot with this opacity or more stops light, and shows a shadow.

# Given the owners and numbers of N triangles, and (3, N) points on them with the light's directions
# there: (2, N) opacities from 0 to 1, to shadow rays and to the camera.
Opacities = Callable[[Array, Array, Array, Array], Array]


class RayTree:
    """Triangles that rays can be cast at. It may join several meshes, which are its parts."""

    def __init__(self, points: Array, triangles: Array, parts: Array, numbers: Array) -> None:
        """For each triangle, `parts` has its mesh, and `numbers` its place in that mesh."""
        by_axis = np.ascontiguousarray(points.T, float)
        low, high = by_axis.min(axis=1), by_axis.max(axis=1)
        scale = _WIDTH / (float((high - low).max()) or 1.0)
        center = (low + high) / 2
        # From the tree's own coordinates to those that the points were given in.
        self.matrix = np.vstack([np.column_stack([np.eye(3) / scale, center]), (0, 0, 0, 1)])
        self.parts = parts
        self.numbers = numbers
        self._half_size = (high - low)[:, None] * (scale / 2) + 10 * _SLACK
        self._points = ((points - center) * scale).astype(np.float32)
        self._triangles = triangles
        # Tuples: the garbage collector would go through as many lists again and again.
        vertices, faces = (
            list(zip(*each.T.tolist(), strict=True)) for each in (self._points, triangles)
        )
        self._bvh = BVHTree.FromPolygons(vertices, faces, all_triangles=True)

    def first_hits(
        self, origins: Array, directions: Array, near: Array, far: Array
    ) -> tuple[Array, Array, Array]:
        """Return the rays that hit between `near` and `far`, with each one's triangle and distance.

        Directions are (3, N), or (3, 1) for all, and distances count in their lengths.
        """
        # Cut each ray to the tree's box. Many miss it, and float32 is exact only close by.
        paces = 1 / np.where(directions == 0, 1e-30, directions)
        middles, halves = -origins * paces, self._half_size * np.abs(paces)
        near = np.maximum(near, (middles - halves).max(axis=0))
        far = np.minimum(far, (middles + halves).min(axis=0))
        rays = np.flatnonzero(near < far)
        if not len(rays):
            return rays, rays, near[rays]
        near, far = near[rays], far[rays]
        if directions.shape[1] == 1:
            ways: Iterable[Any] = repeat(Vector(directions[:, 0].tolist()))
        else:
            directions = directions.take(rays, axis=1)
            ways = zip(*directions.tolist(), strict=True)
        speeds = np.sqrt(np.square(directions).sum(axis=0))
        starts = zip(*(origins.take(rays, axis=1) + directions * near).tolist(), strict=True)

        hits = map(self._bvh.ray_cast, starts, ways, ((far - near) * speeds).tolist())
        found = np.array([value for hit in hits for value in hit[2:]], float)
        triangles, distances = found[::2], near + found[1::2] / speeds
        met = np.flatnonzero(~np.isnan(distances))  # A miss is None, and so NaN.
        return rays[met], triangles[met].astype(np.intp), distances[met]

    def silhouette(self, lamp: Array, planes: Array) -> Array:
        """Return the edges past which light goes on, as (end, axis, N), inside (K, 4) planes.

        `lamp` is (x, y, z, 1), or for a Sun the way to it and 0. Looking along the light, each edge
        has its faces on the right.
        """
        ends, face_planes = self._edges
        is_under = np.einsum("i,fie->fe", lamp.astype(np.float32), face_planes) < 0
        found = np.flatnonzero(is_under[0] == is_under[1])
        # The second half of `ends` has the same edges, run the other way.
        found += ~is_under[0].take(found) * is_under.shape[1]
        return _clip_lines(ends.take(found, axis=2), planes)

    @cached_property
    def _edges(self) -> tuple[Array, Array]:
        """Its open or bent edges both ways, as (end, axis, 2 E), and their faces' (2, 4, E) planes.

        Of too many, those are kept that are long and bend much: they are the likeliest silhouettes.
        """
        wings = topology.edge_wings(topology.welded(self._points)[self._triangles])
        start, end, *others = (
            np.ascontiguousarray(self._points.T).take(wings.T, axis=1).swapaxes(0, 1)
        )
        one, other = (cross(end - start, wing - start) for wing in others)
        bends = np.arctan2(np.linalg.norm(cross(one, other), axis=0), -(one * other).sum(axis=0))
        weights = np.linalg.norm(end - start, axis=0) * bends * (bends > _FLAT)
        kept = np.flatnonzero(weights)
        most = int(np.clip(len(self._triangles) // 8, *_EDGE_COUNT))
        kept = np.sort(kept[np.argsort(-weights[kept], kind="stable")[:most]])
        ends = np.array([start, end]).take(kept, axis=2)
        normals = np.array([one, other]).take(kept, axis=2)
        offsets = -(normals * ends[0]).sum(axis=1, keepdims=True)
        return np.concatenate([ends, ends[::-1]], axis=2), np.concatenate(
            [normals, offsets], axis=1
        )


def _clip_lines(lines: Array, planes: Array) -> Array:
    """Return the parts of (end, axis, N) lines that are inside (K, 4) planes."""
    planes = planes.astype(lines.dtype)
    heights = planes[:, :3] @ lines
    heights += planes[:, 3:]
    is_out = heights < 0
    is_whole = ~(is_out[0] | is_out[1]).any(axis=0)
    cut = np.flatnonzero(~is_whole & ~(is_out[0] & is_out[1]).any(axis=0))
    whole = lines.take(np.flatnonzero(is_whole), axis=2)
    if not len(cut):
        return whole
    start, end = heights.take(cut, axis=2)
    with np.errstate(divide="ignore", invalid="ignore"):
        crossing = start / (start - end)
    enter = np.where(start < 0, crossing, 0).max(axis=0)
    leave = np.where(end < 0, crossing, 1).min(axis=0)
    first, second = lines.take(cut, axis=2)
    parts = first + (second - first) * np.array([enter, leave])[:, None]
    return np.concatenate([whole, parts[..., enter < leave]], axis=2)


@dataclass(frozen=True)
class Body:
    """A tree, placed in the world."""

    tree: RayTree
    matrix: Array  # (4, 4), from the tree's own coordinates.
    owners: Array  # The number by which the caller knows each of the tree's parts.
    shades: bool  # False if light goes through it.
    receives: bool  # False if the lamp does not light it.
    opacities: Opacities | None = None  # None if it is solid all over.

    @cached_property
    def inverse(self) -> Array:
        return np.linalg.inv(self.matrix)

    def silhouette(self, lamp: Lamp, planes: Array) -> Array:
        """Return its tree's `silhouette` in the world."""
        place = np.append(-lamp.direction, 0) if lamp.position is None else [*lamp.position, 1]
        edges = self.tree.silhouette(self.inverse @ place, planes @ self.matrix)
        placed: Array = self.matrix[:3, :3] @ edges.astype(float) + self.matrix[:3, 3:]
        return placed if np.linalg.det(self.matrix) > 0 else placed[::-1]


def bodies_of(surfaces: Surfaces, planes: Array, opacities: Opacities | None = None) -> list[Body]:
    """Return loose triangles as bodies, for the rays of one moment inside (K, 4) planes."""
    if not len(surfaces.owners):
        return []
    corners, sources = within(surfaces.corners, planes)  # Smaller ones are more exact in float32.
    surfaces = replace(surfaces.take(sources), corners=corners)
    bodies = []
    for shades, receives in ((True, True), (True, False), (False, True)):
        alike = surfaces.take((surfaces.shades == shades) & (surfaces.receives == receives))
        if count := len(alike.owners):
            triangles = np.arange(3 * count).reshape(-1, 3)
            tree = RayTree(alike.corners.reshape(-1, 3), triangles, np.arange(count), alike.numbers)
            bodies.append(Body(tree, tree.matrix, alike.owners, shades, receives, opacities))
    return bodies


@dataclass(frozen=True)
class LightHits:
    """Where rays meet surfaces. A ray may have several hits, of which only its last shades."""

    rays: Array
    distances: Array
    points: Array  # (3, N)
    owners: Array
    numbers: Array  # Each triangle's place among its owner's.
    shades: Array
    receives: Array
    passed: Array  # The share of the light that each lets through.

    def take(self, which: Array) -> "LightHits":
        """Return the hits for which `which` is true."""
        kept = np.flatnonzero(which)
        return LightHits(*(column.take(kept, axis=-1) for column in vars(self).values()))


_NO_HITS = LightHits(
    np.empty(0, np.intp),
    np.empty(0),
    np.empty((3, 0)),
    np.empty(0, np.intp),
    np.empty(0, np.intp),
    np.empty(0, bool),
    np.empty(0, bool),
    np.empty(0),
)


def trace(
    bodies: Sequence[Body], lamp: Lamp, points: Array, beyond: float = np.inf, stops: float = STOPS
) -> LightHits:
    """Return all that the light toward (N, 3) points meets, until it is stopped.

    It is followed for `beyond` past each point, and `stops` is the opacity that stops it.
    """
    directions, travelled = lamp.rays_to(points)
    points, directions = np.ascontiguousarray(points.T), np.ascontiguousarray(directions.T)
    ends = np.full(len(travelled), beyond)
    batches = [_NO_HITS]
    # What is nearest to the lamp goes first, because it shortens the rays for the rest.
    heading = directions.sum(axis=1)
    for body in sorted(bodies, key=lambda body: float(body.matrix[:3, 3] @ heading)):
        origins = body.inverse[:3, :3] @ points + body.inverse[:3, 3:]
        ways = body.inverse[:3, :3] @ directions
        near = -travelled
        while True:
            rays, triangles, distances = body.tree.first_hits(origins, ways, near, ends)
            if not len(rays):
                break
            headings = directions.take(rays, axis=1, mode="clip")
            places = points[:, rays] + headings * distances
            owners = body.owners[body.tree.parts[triangles]]
            numbers = body.tree.numbers[triangles]
            opacity, seen = np.ones((2, len(rays)))
            if body.opacities:
                opacity, seen = body.opacities(owners, numbers, places, headings)
            receives = body.receives & (np.maximum(opacity, seen) >= STOPS)
            opacity *= body.shades
            shades = opacity >= stops
            batches.append(
                LightHits(rays, distances, places, owners, numbers, shades, receives, 1 - opacity)
            )
            ends[rays[shades]] = distances[shades]
            if shades.all():
                break
            # The other rays go on, from just behind these faces.
            step = _SLACK / np.linalg.norm(ways, axis=0)
            near = np.full(len(ends), np.inf)
            near[rays[~shades]] = (distances + step.take(rays, mode="clip"))[~shades]
    hits = end_to_end(batches)
    return hits.take(hits.distances <= ends[hits.rays])


def light_at(bodies: Sequence[Body], lamp: Lamp, points: Array, slack: float) -> Array:
    """Return the share of the lamp's light that reaches each of (N, 3) points, from 0 to 1.

    A surface that is less than `slack` before a point does not shade it. With a negative slack,
    one that is so little behind it does.
    """
    shares = lamp.shines_on(points).astype(float)
    hits = trace([body for body in bodies if body.shades], lamp, points, -slack, stops=1)
    np.multiply.at(shares, hits.rays, hits.passed)
    return shares
