"""The places where a patch of shadow can have a corner, in a view's coordinates.

A line here is (end, axis, N), and runs so that shadow may lie on its left. Its third axis, where
it has one, is the depth of the caster that it is an edge of, or else infinite.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...geometry import triangles
from ...geometry.arrays import Array, spread
from ..flat_search import FlatTriangles, RectangleGrid, triangle_bounds
from ..view import WIDTH

_LONGEST_LINE = WIDTH / 32  # Longer ones are split, so that each one's rectangle stays small.
# How far along its line a ray is from a corner, as a multiple of how far aside it is.
_ALONG = 4
_SHARPEST = 1000  # The same, at most, for the tip of a needle between two lines.


@dataclass(frozen=True)
class Candidates:
    """N places that may be corners of the shadow."""

    corners: Array  # (2, N)
    rays: Array  # (2, N), a hair from each corner, on the side where its shadow would be.
    surfaces: Array  # The triangle that each would lie on, or -1 if that is not known.
    # The depth of a caster that is known to be there, or infinity. A ray can miss a sharp tip.
    caster_depths: Array

    @classmethod
    def at(cls, corners: Array, rays: Array, surfaces: Array | int = -1) -> "Candidates":
        """Return candidates that are on no caster's edge."""
        count = corners.shape[1]
        return cls(corners, rays, np.broadcast_to(surfaces, count), np.full(count, np.inf))

    def take(self, which: Array) -> "Candidates":
        return Candidates(*(column.take(which, axis=-1) for column in vars(self).values()))


def at_vertices(surfaces: FlatTriangles, corner: Array, triangle: Array, hair: float) -> Candidates:
    """Return these corners of these triangles."""
    flat = surfaces.corners[:, :2].take(triangle, axis=2)
    points = flat[corner, :, np.arange(len(corner))].T
    inward = flat.mean(axis=0) - points
    share = np.minimum(4 * hair / np.hypot(*inward), 1)
    return Candidates.at(points, points + inward * share, triangle)


def on_surfaces(
    lines: Array, surfaces: FlatTriangles, is_wanted: Array, hair: float
) -> Iterator[Candidates]:
    """Yield the places where lines begin or end on a wanted triangle, or cross one of its edges."""
    flat = lines[:, :2]
    aside = _aside(flat, hair)
    moved = flat + aside
    lengths = np.hypot(*(flat[1] - flat[0]))
    for line, triangle in surfaces.grid.overlapping(moved.min(axis=0), moved.max(axis=0)):
        # Find the stretch of each line that lies over each triangle.
        enter, leave = surfaces.clip(triangle, moved.take(line, axis=2))
        met = np.flatnonzero(((leave - enter) * lengths[line] > hair) & is_wanted[triangle])
        line, triangle, enter, leave = (each[met] for each in (line, triangle, enter, leave))
        start, end = lines.take(line, axis=2)
        step = end[:2] - start[:2]
        rise = np.subtract(end[2], start[2], out=np.zeros(len(line)), where=start[2] < np.inf)

        # Each ray is a little inside the stretch that lies over the triangle.
        inset = step * np.minimum(_ALONG * hair / lengths[line], (leave - enter) / 2)
        shift = aside.take(line, axis=1)
        for share, inward in ((enter, inset), (leave, -inset)):
            corners = start[:2] + step * share
            yield Candidates(corners, corners + shift + inward, triangle, start[2] + rise * share)


def at_crossings(lines: Array, others: Array, window: Array, hair: float) -> Iterator[Candidates]:
    """Yield the places where one of the lines crosses one of the others."""
    lines = lines[:, :2]
    others = others[:, :2]
    moved = lines + _aside(lines, hair)
    others_moved = others + _aside(others, hair)
    grid = RectangleGrid(others_moved.min(axis=0), others_moved.max(axis=0), window)
    for line, other in grid.overlapping(moved.min(axis=0), moved.max(axis=0)):
        rays, do_cross = _crossing(moved.take(line, axis=2), others_moved.take(other, axis=2))
        rays = rays[:, do_cross]
        corners, is_on_both = _crossing(lines[..., line[do_cross]], others[..., other[do_cross]])
        # Lines that are nearly parallel cross far from where their rays do, or not at all.
        is_near = np.hypot(*(corners - rays)) <= np.where(is_on_both, _SHARPEST, _ALONG) * hair
        yield Candidates.at(np.where(is_near, corners, rays), rays)


def piercings(corners: Array, surfaces: FlatTriangles, least_reach: float) -> Array:
    """Return the lines, with depth, where (corner, axis, N) triangles pass through the surfaces.

    A triangle must go `least_reach` before a surface and behind it. Neighbors only touch. The part
    that is before the surface lies to the left of the line.
    """
    low, high = triangle_bounds(corners)
    batches = [np.empty((2, 3, 0))]
    for piercer, surface in surfaces.grid.overlapping(low[:2], high[:2]):
        # Only those that overlap in depth, and have corners on both sides of the surface's plane.
        near = (low[2][piercer] <= surfaces.high[2][surface]) & (
            high[2][piercer] >= surfaces.low[2][surface]
        )
        surface = surface[near]
        piercing = corners.take(piercer[near], axis=2)
        behind = piercing[:, 2] - surfaces.depths(surface, piercing[:, :2].swapaxes(0, 1))
        least_depth = least_reach / surfaces.facing[surface]
        through = (behind.min(axis=0) < -least_depth) & (behind.max(axis=0) > least_depth)
        if not through.any():
            continue
        # Cut each by that plane, and turn the line so that the foremost corner is on its left.
        cut = piercing[..., through].transpose(2, 0, 1)
        behind = behind[:, through].T
        lines = triangles.crossings(cut, behind).transpose(1, 2, 0)
        step = lines[1] - lines[0]
        foremost = cut[np.arange(len(cut)), behind.argmin(axis=1)].T - lines[0]
        leftward = step[0] * foremost[1] - step[1] * foremost[0]
        lines = np.where(leftward > 0, lines, lines[::-1])
        is_edge_on = np.abs(leftward) <= 1e-5 * np.hypot(*step[:2]) * np.linalg.norm(
            foremost, axis=0
        )

        # That is all the way through the surface's plane. Keep what is in the surface itself.
        enter, leave = surfaces.clip(surface[through], lines[:, :2])
        clipped = lines[0] + (lines[1] - lines[0]) * np.array([enter, leave])[:, None]
        batches.append(clipped[..., (enter < leave) & ~is_edge_on])
    return np.concatenate(batches, axis=2)


def both_ways(lines: Array) -> Array:
    """Return each line twice, for lines that may have shadow on either side."""
    return np.concatenate([lines, lines[::-1]], axis=2)


def off_casters(lines: Array) -> Array:
    """Return lines with the infinite depth of those that are no caster's edge."""
    return np.concatenate([lines[:, :2], np.full_like(lines[:, 2:], np.inf)], axis=1)


def short_pieces(lines: Array) -> Array:
    """Return lines of finite depth with the long ones split, and those of no length left out."""
    counts = np.ceil(np.hypot(*(lines[1, :2] - lines[0, :2])) / _LONGEST_LINE).astype(np.intp)
    line, place = spread(counts)
    start, end = lines.take(line, axis=2)
    shares = np.array([place, place + 1]) / counts[line]
    pieces: Array = start + (end - start) * shares[:, None]
    return pieces[..., (pieces[0, :2] != pieces[1, :2]).any(axis=0)]


def _aside(lines: Array, distance: float) -> Array:
    """Return the step that moves each line to its left."""
    u, v = lines[1] - lines[0]
    step: Array = np.array([-v, u]) * (distance / np.hypot(u, v))
    return step


def _crossing(lines: Array, others: Array) -> tuple[Array, Array]:
    """Return where each line meets the other one, and whether that is between the ends of both."""
    step = lines[1] - lines[0]
    other_step = others[1] - others[0]
    gap = others[0] - lines[0]
    turn = step[0] * other_step[1] - step[1] * other_step[0]
    with np.errstate(divide="ignore", invalid="ignore"):
        share = (gap[0] * other_step[1] - gap[1] * other_step[0]) / turn
        other_share = (gap[0] * step[1] - gap[1] * step[0]) / turn
        points = lines[0] + step * share
    return points, (share >= 0) & (share <= 1) & (other_share >= 0) & (other_share <= 1)
