"""Cutting and measuring loose triangles, as (N, corner, axis) arrays."""

import numpy as np

from .arrays import Array


def clip(corners: Array, heights: Array) -> tuple[Array, Array]:
    """Return the parts of triangles where a linear function, given at the corners, is not negative.

    Returns triangles with the same winding, and for each the number of the one it came from.
    """
    above = heights >= 0
    count = above.sum(axis=1)
    sources = [np.flatnonzero(count == 3)]
    parts = [corners[sources[0]]]
    for kept in (1, 2):
        chosen = np.flatnonzero(count == kept)
        if not len(chosen):
            continue
        # Start each at the corner that is alone on its side.
        lone = (above[chosen] == (kept == 1)).argmax(axis=1)
        a, b, c = (corners[chosen, (lone + step) % 3] for step in range(3))
        ha, hb, hc = (heights[chosen, (lone + step) % 3, None] for step in range(3))
        ab = a + (b - a) * (ha / (ha - hb))
        ac = a + (c - a) * (ha / (ha - hc))
        for piece in [(a, ab, ac)] if kept == 1 else [(ab, b, c), (ab, c, ac)]:
            parts.append(np.stack(piece, axis=1))
            sources.append(chosen)
    return np.concatenate(parts), np.concatenate(sources)


def within(corners: Array, planes: Array) -> tuple[Array, Array]:
    """Clip as `clip` does, to the inside of (K, 4) planes: where a x + b y + c z + d is not
    negative.
    """
    sources = np.arange(len(corners))
    for plane in planes:
        heights = corners @ plane[:3] + plane[3]
        if (heights < 0).any():
            corners, kept = clip(corners, heights)
            sources = sources[kept]
    return corners, sources


def crossings(corners: Array, heights: Array) -> Array:
    """Return where a linear function is zero, as (M, 2, axis) segments, in the triangles that it
    cuts.
    """
    above = heights > 0
    cut = above != above[:, [1, 2, 0]]
    triangle, start = np.nonzero(cut)  # Two sides of each, or none.
    end = (start + 1) % 3
    share = heights[triangle, start] / (heights[triangle, start] - heights[triangle, end])
    first = corners[triangle, start]
    second = corners[triangle, end]
    points: Array = first + (second - first) * share[:, None]
    return points.reshape(-1, 2, corners.shape[2])


def normals(corners: Array) -> Array:
    """Return the normals, each as long as twice its triangle's area."""
    crossed: Array = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    return crossed


def areas(corners: Array) -> Array:
    halves: Array = np.linalg.norm(normals(corners), axis=1) / 2
    return halves
