"""Merges loose triangles that lie in one plane into as few as their outline needs."""

from collections import Counter

import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree
from mathutils.geometry import delaunay_2d_cdt

from ..jobs import Job
from . import topology, triangles
from .arrays import Array, run_starts
from .faces import Faces, axes_in, plane_numbers

_SAME = 5e-4  # Meters. Points that are this near are one.
_GRID = 2**-12  # Meters. Float32 holds its multiples exactly.


def merged(corners: Array) -> Job[Array]:
    """Return (N, corner, axis) triangles that cover what these do, once. They may overlap."""
    faces = Faces.loose(corners[triangles.areas(corners) > (_SAME) ** 2])
    planes = plane_numbers(faces)[1]
    is_alone = np.bincount(planes)[planes] == 1
    pieces = [faces.corners[..., is_alone].transpose(2, 0, 1)]
    order = np.flatnonzero(~is_alone)
    order = order[np.argsort(planes[order], kind="stable")]
    groups = np.split(order, run_starts(planes[order]))[1:]
    for number, coplanar in enumerate(groups):
        # Blender's geometry is float32, so work near the origin, in meters.
        part = faces.corners[..., coplanar].transpose(2, 0, 1)
        origin = part[0, 0]
        axes = axes_in(faces.normals[:, coplanar[faces.areas[coplanar].argmax(), None]])[..., 0]
        pieces.append(_union((part - origin) @ axes.T) @ axes + origin)
        yield number / len(groups)
    return np.concatenate(pieces)


def _union(flat: Array) -> Array:
    """Do as `merged` does, for counterclockwise (N, corner, 2) triangles.

    They are triangulated twice: first to find the outline of them all, and then from that alone.
    """
    flat = np.round(flat / _GRID) * _GRID
    places, corners = np.unique(flat[..., 0] + 1j * flat[..., 1], return_inverse=True)
    points = np.column_stack([places.real, places.imag])
    corners = corners.reshape(-1, 3)
    cover = BVHTree.FromPolygons(np.pad(points, ((0, 0), (0, 1))).tolist(), corners.tolist())
    points, faces = _filled(points, topology.open_edges(corners)[0], cover)
    edges, excess = topology.open_edges(faces)
    chains = np.where(excess[:, None] > 0, edges, edges[:, ::-1]).tolist()
    outline = _straightened([Vector(point) for point in points.tolist()], chains)
    points, faces = _filled(points, np.array(outline, int).reshape(-1, 2), cover)
    union: Array = points[faces]
    return union


def _filled(points: Array, edges: Array, cover: BVHTree) -> tuple[Array, Array]:
    """Return points and triangles that keep to these edges, and lie on the cover."""
    used, sides = np.unique(edges, return_inverse=True)
    if len(used) < 3:
        return points, np.empty((0, 3), int)
    pairs = [(start, end) for start, end in sides.reshape(-1, 2).tolist()]
    triangulation = delaunay_2d_cdt(points[used].tolist(), pairs, [], 0, _SAME, False)
    points = np.array(triangulation[0])
    faces = np.array(triangulation[2], int).reshape(-1, 3)
    # Near is enough, which closes cracks left by rounding. On a sliver only the ray is reliable.
    is_on = [
        cover.ray_cast((x, y, 1), (0, 0, -1))[0] is not None
        or cover.find_nearest((x, y, 0), _SAME)[0] is not None
        for x, y in points[faces].mean(axis=1).tolist()
    ]
    return points, faces[np.array(is_on, bool)]


def _straightened(points: list[Vector], edges: list[list[int]]) -> list[tuple[int, int]]:
    """Closed chains of edges, without the points at which they run straight on."""
    starts = [start for start, _ in edges]
    ends = [end for _, end in edges]
    uses = Counter(starts)
    after = dict(zip(starts, ends, strict=True))
    before = dict(zip(ends, starts, strict=True))

    def is_corner(point: int) -> bool:
        back = points[point] - points[before[point]]
        on = points[after[point]] - points[point]
        turn = abs(back.x * on.y - back.y * on.x)
        return uses[point] > 1 or turn > min(
            _SAME * (back + on).length, 0.02 * back.length * on.length
        )

    corners = {point for point in uses if is_corner(point)}
    straight_edges = []
    for start, end in edges:
        if start in corners:
            stop = end
            while stop not in corners:
                stop = after[stop]
            straight_edges.append((start, stop))
    return straight_edges
