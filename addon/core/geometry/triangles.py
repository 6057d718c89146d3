"""Cutting and measuring loose triangles, as (N, corner, axis) arrays."""

import numpy as np

from .arrays import Array
from .faces import axes_in

_CIRCLE_SIDES = 192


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
    """Clip as `clip` does, to the inside of (K, 4) planes: where a x + b y + c z + d >= 0."""
    # Most triangles are wholly in or wholly out, and are set aside first.
    is_in = np.ones(len(corners), bool)
    is_out = np.zeros(len(corners), bool)
    by_corner = corners.transpose(1, 2, 0)
    for plane in planes:
        outside = plane[:3] @ by_corner < -plane[3]
        is_in &= ~outside.any(axis=0)
        is_out |= outside.all(axis=0)
    whole = np.flatnonzero(is_in)
    if len(whole) == len(corners):
        return corners, whole
    sources = np.flatnonzero(~is_in & ~is_out)
    parts = corners[sources]
    for plane in planes:
        heights = parts @ plane[:3] + plane[3]
        if (heights < 0).any():
            parts, kept = clip(parts, heights)
            sources = sources[kept]
    return np.concatenate([corners[whole], parts]), np.concatenate([whole, sources])


def within_ball(corners: Array, center: Array, radius: float) -> tuple[Array, Array]:
    """Clip as `clip` does, to a ball. In each triangle's plane that is a many-sided polygon."""
    is_whole = (np.linalg.norm(corners - center, axis=2) <= radius).all(axis=1)
    units = normals(corners)
    units /= np.maximum(np.linalg.norm(units, axis=1, keepdims=True), 1e-300)
    squared_radii = radius**2 - np.square(((corners[:, 0] - center) * units).sum(axis=1))
    cut = np.flatnonzero(~is_whole & (squared_radii > 0) & units.any(axis=1))
    radii = np.sqrt(squared_radii[cut])
    across, along = axes_in(units[cut].T)
    parts = corners[cut]
    sources = np.arange(len(cut))
    for angle in np.arange(_CIRCLE_SIDES) * (2 * np.pi / _CIRCLE_SIDES):
        outward = (np.cos(angle) * across + np.sin(angle) * along).T[sources]
        heights = radii[sources, None] - ((parts - center) * outward[:, None]).sum(axis=2)
        parts, kept = clip(parts, heights)
        sources = sources[kept]
    whole = np.flatnonzero(is_whole)
    return np.concatenate([corners[whole], parts]), np.concatenate([whole, cut[sources]])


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


def weights_at(corners: Array, points: Array) -> Array:
    """Return the (N, 3) weights of each triangle's corners that give its own point."""
    sides = normals(corners)
    spokes = corners - points[:, None]
    opposite = np.cross(spokes[:, [1, 2, 0]], spokes[:, [2, 0, 1]])
    shares: Array = (opposite * sides[:, None]).sum(axis=2)
    return shares / np.maximum(np.square(sides).sum(axis=1, keepdims=True), 1e-300)


def normals(corners: Array) -> Array:
    """Return the normals, each as long as twice its triangle's area."""
    crossed: Array = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    return crossed


def areas(corners: Array) -> Array:
    halves: Array = np.linalg.norm(normals(corners), axis=1) / 2
    return halves


def spread_over(corners: Array, count: int) -> tuple[Array, Array]:
    """Return the triangles of so many points all over a surface, and those (count, 3) points.

    They are the same each time.
    """
    total = np.cumsum(areas(corners))
    chosen = np.searchsorted(total, np.linspace(0, total[-1], count, endpoint=False))
    weights = np.random.default_rng(0).dirichlet((1, 1, 1), count)
    points: Array = (corners[chosen] * weights[:, :, None]).sum(axis=1)
    return chosen, points
