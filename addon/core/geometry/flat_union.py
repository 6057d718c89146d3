"""Merges loose triangles that lie in one plane into as few as their outline needs."""

from collections import Counter

import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree
from mathutils.geometry import delaunay_2d_cdt

from . import topology, triangles
from .arrays import Array, run_starts
from .faces import Faces, axes_in, plane_numbers

_SAME = 3e-4  # Meters. Points that are this near are one.
_INSIDE_FACES, _WHOLE_HULL = 1, 0  # What `delaunay_2d_cdt` is to return.


def merged(corners: Array, meter: float) -> Array:
    """(N, corner, axis) triangles that cover what these do, once. They may overlap."""
    faces = Faces.loose(corners[triangles.areas(corners) > (_SAME * meter) ** 2])
    planes = plane_numbers(faces, meter)[1]
    order, found = np.argsort(planes, kind="stable"), [np.empty((0, 3, 3))]
    for own in np.split(order, run_starts(planes[order]))[1:]:
        part = faces.corners[..., own].transpose(2, 0, 1)
        if len(own) > 1:
            # Blender's geometry is float32, so work near the origin, in meters.
            origin, axes = (
                part[0, 0],
                axes_in(faces.normals[:, own[faces.areas[own].argmax(), None]])[..., 0],
            )
            part = _union((part - origin) @ axes.T / meter) * meter @ axes + origin
        found.append(part)
    return np.concatenate(found)


def _union(flat: Array) -> Array:
    """The same for counterclockwise (N, corner, 2) triangles."""
    numbers = np.arange(3 * len(flat)).reshape(-1, 3).tolist()
    points, _, faces, *_ = delaunay_2d_cdt(
        flat.reshape(-1, 2).tolist(), [], numbers, _INSIDE_FACES, _SAME, False
    )
    if not faces:
        return flat[:0]
    cover = BVHTree.FromPolygons([point.to_3d() for point in points], faces)
    edges, excess = topology.open_edges(np.array(faces))
    outline = _straightened(points, np.where(excess[:, None] > 0, edges, edges[:, ::-1]).tolist())
    used, sides = np.unique(outline, return_inverse=True)
    points, _, faces, *_ = delaunay_2d_cdt(
        [points[n] for n in used.astype(int)],
        sides.reshape(-1, 2).tolist(),
        [],
        _WHOLE_HULL,
        _SAME / 10,
        False,
    )
    found = np.array(points).reshape(-1, 2)[np.array(faces, int).reshape(-1, 3)]
    centers = found.mean(axis=1).tolist()
    inside: Array = found[
        [cover.ray_cast((x, y, 1), (0, 0, -1))[0] is not None for x, y in centers]
    ]
    return inside


def _straightened(points: list[Vector], edges: list[list[int]]) -> list[tuple[int, int]]:
    """Closed chains of edges, without the points at which they run straight on."""
    starts, ends = [start for start, _ in edges], [end for _, end in edges]
    uses, after = Counter(starts), dict(zip(starts, ends, strict=True))
    before = dict(zip(ends, starts, strict=True))

    def is_corner(point: int) -> bool:
        back, on = points[point] - points[before[point]], points[after[point]] - points[point]
        turn = abs(back.x * on.y - back.y * on.x)
        return uses[point] > 1 or turn > min(
            _SAME * (back + on).length, 0.02 * back.length * on.length
        )

    corners, found = {point for point in uses if is_corner(point)}, []
    for start, end in edges:
        if start in corners:
            stop = end
            while stop not in corners:
                stop = after[stop]
            found.append((start, stop))
    return found
