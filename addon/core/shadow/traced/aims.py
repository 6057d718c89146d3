"""Chooses the rays that a shadow is sampled by. Each is a (u, v) of the casters' view.

Rays are (2, N). Lines are (end, 3, N), with depth as the third axis, and are sampled a hair to
their left, which is the side where shadow may be.
"""

import math
from collections.abc import Sequence

import numpy as np

from ...geometry import polygon
from ...geometry.arrays import Array, places_in_groups
from ..lamp import Lamp
from ..rays import Body
from ..view import CasterView

# Squares of rays are turned by this, so that no row runs along a seam or the bars of a fence.
_TURN = polygon.rotation(0.567)
_OFF_CENTER = np.array([[0.37], [0.61]])
_INSET = 4  # Hairs. So far from a line's end, a ray is inside all but the sharpest corners.


class Lattice:
    """Evenly spaced rays over a window, which is its low and its high (u, v)."""

    def __init__(self, window: Array, spacing: float) -> None:
        self.spacing = spacing
        self._window = window
        corners = _TURN.T @ polygon.rectangle(*window).T / spacing
        self._first = np.floor(corners.min(axis=1, keepdims=True)) - 2 + _OFF_CENTER
        self._shape = tuple((np.ptp(corners, axis=1) + 5).astype(int))

    def rays(self) -> Array:
        rays: Array = _TURN @ (np.indices(self._shape).reshape(2, -1) + self._first) * self.spacing
        low, high = self._window[..., None]
        return rays.take(np.flatnonzero(((rays >= low) & (rays <= high)).all(axis=0)), axis=1)

    def greatest_near(self, rays: Array, values: Array, asked: Array) -> Array:
        """Return the greatest value of any rays about a spacing from each asked one, or -inf."""
        at_nodes = np.full(self._shape, -np.inf)
        np.maximum.at(at_nodes, tuple((self._place(rays) + 0.5).astype(np.intp)), values)
        in_cells = np.maximum(at_nodes[1:], at_nodes[:-1])
        in_cells = np.maximum(in_cells[:, 1:], in_cells[:, :-1])
        greatest: Array = in_cells[tuple(self._place(asked).astype(np.intp))]
        return greatest

    def _place(self, rays: Array) -> Array:
        """Return where rays lie among the nodes. Rounding may have put some outside the window."""
        place = (_TURN.T / self.spacing) @ rays[:2] - self._first
        inside: Array = np.minimum(np.maximum(place, 0), np.array(self._shape)[:, None] - 2)
        return inside


def patches(centers: Array, spacings: Array, reach: int) -> Array:
    """Return a square of rays around each center, `reach` of its spacings to each side."""
    square = _TURN @ (np.indices((2 * reach + 1,) * 2).reshape(2, -1) - reach)
    rays: Array = (centers[:, :, None] + spacings[:, None] * square[:, None]).reshape(2, -1)
    return rays


def middles(view: CasterView, most: int) -> Array:
    """Return rays through the middles of up to so many of the casters' triangles, with depth."""
    rays: Array = thinned(view.facing_corners, most).mean(axis=0)
    return rays


def tips(view: CasterView) -> Array:
    """Return a ray just inside each corner of the casters' convex outline."""
    corners = view.facing_corners
    if not view.contour.size:
        return np.empty((2, 0))
    outline = polygon.hull(view.contour[0, :2])
    corner, triangle = np.nonzero(np.isin(corners[:, 0], outline[:, 0]))
    _, once = np.unique(corners[corner, 0, triangle], return_index=True)
    points = corners[corner[once], :2, triangle[once]].T
    inward = corners[:, :2, triangle[once]].mean(axis=0) - points
    rays: Array = points + inward * np.minimum(view.hair / np.hypot(*inward), 1)
    return rays


def along(lines: Array, spacing: float, hair: float, most: int) -> tuple[Array, Array]:
    """Return up to so many rays along lines, with depth as a third row, and each one's line.

    The lines are taken end to end, so that short ones share a ray.
    """
    headings, lengths = _headings(lines)
    ends = np.cumsum(lengths)
    total = float(lengths.sum())
    count = min(math.ceil(total / spacing), most)
    stations = (np.arange(count) + 0.5) * (total / max(count, 1))
    line = np.searchsorted(ends, stations)
    travel = stations - (ends - lengths)[line]
    return _beside(lines[0].take(line, axis=1), headings.take(line, axis=1), travel, hair), line


def at_starts(lines: Array, hair: float) -> Array:
    """Return a ray in the corner where each line starts, with the line's depth."""
    headings, lengths = _headings(lines)
    return _beside(lines[0], headings, np.minimum(_INSET * hair, lengths / 2), hair)


class NearbyLines:
    """Lines that patches of rays follow, because a patch alone loses a crack or a thin tip."""

    _MOST = 12  # Rays for each patch.

    def __init__(self, lines: Array, hair: float) -> None:
        self._starts = lines[0, :2]
        self._middles = ((lines[0, :2] + lines[1, :2]) / 2).astype(np.float32)
        self._halves = np.abs(lines[0, :2] - self._middles).astype(np.float32)
        self._headings, self._lengths = _headings(lines[:, :2])
        self._hair = hair

    def rays(self, centers: Array, spacings: Array, reach: int) -> Array:
        """Return rays along the lines that are nearest to the centers of `patches`."""
        radii = spacings * reach
        gaps = np.abs(self._middles[0] - centers[0, :, None].astype(np.float32)) - self._halves[0]
        meets = np.flatnonzero(gaps < radii[:, None].astype(np.float32))
        patch, line = np.divmod(meets, max(len(self._lengths), 1))
        gaps = np.abs(self._middles[1, line] - centers[1, patch]) - self._halves[1, line]
        patch, line = (each[gaps < radii[patch]] for each in (patch, line))

        # Measure each center along its lines and across them, and take the nearest lines first.
        u, v = centers[:, patch] - self._starts[:, line]
        du, dv = self._headings[:, line]
        gaps = np.abs(u * dv - v * du)
        order = np.argsort(gaps)
        order = order[gaps[order] < radii[patch[order]]]
        patch, line, nearest = patch[order], line[order], (u * du + v * dv)[order]

        # Step both ways from the nearest point. A step just past an end comes back to that end.
        stations = nearest[:, None] + np.arange(-reach, reach + 1) * spacings[patch, None]
        inset = _INSET * self._hair
        travel = np.minimum(np.maximum(stations, inset), self._lengths[line, None] - inset)
        pair, step = np.nonzero(np.abs(travel - stations) < spacings[patch, None])
        kept = places_in_groups(patch[pair]) < self._MOST
        line, travel = line[pair[kept]], travel[pair[kept], step[kept]]
        return _beside(self._starts[:, line], self._headings[:, line], travel, self._hair)


def silhouettes(view: CasterView, bodies: Sequence[Body], lamp: Lamp) -> Array:
    """Return the bodies' edges in the view past which light goes on, with faces to their left."""
    parts = [body.silhouette(lamp, view.beam) for body in bodies]
    lines = np.concatenate([np.empty((2, 3, 0)), *parts], axis=2)
    seen = np.ascontiguousarray(view.from_world(lines.transpose(0, 2, 1)).transpose(0, 2, 1))
    seen = seen.take(np.flatnonzero((seen[0, :2] != seen[1, :2]).any(axis=0)), axis=2)
    return seen if np.linalg.det(view.space.axes) > 0 else seen[::-1]


def thinned(items: Array, most: int) -> Array:
    """Return at most so many of some rays or lines, from all over their list."""
    count = items.shape[-1]
    return items if count <= most else items.take(np.arange(most) * count // most, axis=-1)


def _headings(lines: Array) -> tuple[Array, Array]:
    """Return each line's step for one unit across the view, and its length in those units."""
    steps = lines[1] - lines[0]
    lengths = np.sqrt(np.square(steps[0]) + np.square(steps[1]))
    return steps / np.where(lengths, lengths, 1), lengths


def _beside(starts: Array, headings: Array, travel: Array, hair: float) -> Array:
    rays: Array = starts + headings * travel
    rays[0] -= headings[1] * hair
    rays[1] += headings[0] * hair
    return rays
