"""Finds the outermost points of the shadow in one view, without cutting it out.

A shadow is made of flat patches, so its outermost points are corners of patches. Seen from the
lamp, a patch is bounded by the surfaces' own edges, and by these lines:

- the casters' contour,
- the contour of a surface, past which the shadow jumps to what is behind,
- where a surface passes through a caster or through another surface.

So a corner is a vertex of a surface, or is where such a line ends, crosses an edge or crosses
another line. One ray, a hair from such a candidate, says whether there is shadow, and on what.

Few candidates need their ray. The points found so far span a prism: their convex hull seen from
above, from the lowest to the highest. What would land inside that can add nothing.
"""

from collections.abc import Iterator

import numpy as np

from ...geometry import boxes, polygon
from ...geometry.arrays import Array, run_starts
from ..cast import Cast, Surfaces
from ..view import CasterView, contour_of, point_keys
from . import candidates
from .candidates import Candidates
from .flat_search import FlatTriangles

_LINES_AT_ONCE = 100_000
# In tolerances. Where a caster's edge lines up with a surface's, a ray must not meet both.
_OFF_THE_EDGES = np.array([[0.37], [0.61]])
_FIRST_RAYS = 256  # Enough to span most of the prism, and to see what shades the casters.


class ExtremesSearch:
    """One search, for the shadow of a view's casters on some surfaces.

    `axes` has the prism's two level axes and its upright one as rows. If any of the surfaces are
    preferred, only the shadow on those counts.
    """

    def __init__(self, view: CasterView, surfaces: Surfaces, axes: Array) -> None:
        self._view = view
        self._hair = 2 * view.tolerance
        self._casters = FlatTriangles(_not_edge_on(view.corners), view.window)
        corners, self._sources = view.look_at(surfaces)
        self._all_surfaces = surfaces
        self._keys = point_keys(corners)
        self._lead = view.lead(surfaces.is_preferred[self._sources])
        corners[:, 2] -= self._lead
        self._surfaces = FlatTriangles(corners, view.window)
        self._shades = surfaces.shades[self._sources]
        self._receives = surfaces.receives[self._sources]

        # The shadow is looked for on the targets alone. None is wholly before the casters.
        self._is_target = self._receives & (self._surfaces.high[2] >= view.points[2].min())
        if surfaces.is_preferred.any():
            self._is_target &= surfaces.is_preferred[self._sources]
        self._may_have_shadow = np.zeros(len(self._sources), bool)

        self._prism = _Prism(view.space.origin, axes, view.tolerance / view.zoom)
        self._points = [np.empty((0, 3))]
        self._landed_on = [np.empty(0, np.intp)]
        self._shading = np.zeros(len(self._sources), bool)
        self._misses = False

    def run(self, *, any_will_do: bool = False) -> Cast:
        """Return points of the shadow, among which are all its outermost ones.

        With `any_will_do`, it stops at the first that it finds.
        """
        for batch in self._candidates():
            self._settle(batch)
            if any_will_do and len(self._points) > 1:
                break
        surfaces = self._all_surfaces
        on = self._sources[np.concatenate(self._landed_on)]
        shaded_by = surfaces.faces(self._sources[self._shading])
        points = np.concatenate(self._points)[:, None]
        return Cast(points, surfaces.owners[on], surfaces.is_preferred[on], shaded_by, self._misses)

    def _candidates(self) -> Iterator[Candidates]:
        """Yield all places where the shadow may have a corner, the likeliest first."""
        view = self._view
        surfaces = self._surfaces

        # A few rays all over the casters tell what is in the light's way, if none gets through.
        step = 1 + self._casters.corners.shape[2] // _FIRST_RAYS
        middles = self._casters.corners[:, :2, ::step].mean(axis=0)
        yield Candidates(middles, middles)
        if not self._is_target.any():
            return

        # The shadow that jumps past a surface's contour lies on the side away from that surface.
        shading = np.flatnonzero(self._shades)
        contour = contour_of(surfaces.corners.take(shading, axis=2), self._keys[:, shading])
        jumps = candidates.short_pieces(self._inside_window(contour[::-1, :2]))
        through_casters = candidates.piercings(self._sunk_casters(), surfaces, 0)
        lines = np.concatenate([view.contour[:, :2], through_casters, jumps], axis=2)
        yield from self._along(lines, jumps)
        yield self._vertices()

        # Where two surfaces pass through each other, both have shadow up to that line. It matters
        # only if they also reach out of the prism, which few do by now.
        reached = np.flatnonzero(self._may_have_shadow)
        corners = surfaces.corners.take(reached, axis=2)
        is_held = self._prism.holds(view.to_world(corners.transpose(0, 2, 1).reshape(-1, 3)))
        rim = corners[..., ~is_held.reshape(3, -1).all(axis=0)]
        through_surfaces = candidates.piercings(rim, surfaces, view.tolerance / 2)
        if through_surfaces.size:
            yield from self._along(through_surfaces, candidates.short_pieces(lines))

    def _along(self, lines: Array, crossed: Array) -> Iterator[Candidates]:
        """Yield the candidates on some lines: on the targets, and where they cross other lines."""
        for first in range(0, lines.shape[2], _LINES_AT_ONCE):
            some = candidates.short_pieces(lines[..., first : first + _LINES_AT_ONCE])
            yield from _pooled(
                candidates.on_surfaces(some, self._surfaces, self._is_target, self._hair)
            )
            if crossed.size:
                yield from _pooled(
                    candidates.at_crossings(some, crossed, self._view.window, self._hair)
                )

    def _vertices(self) -> Candidates:
        """Return the targets' vertices, each once."""
        targets = np.flatnonzero(self._is_target)
        keys = self._keys[:, targets].ravel()
        order = np.argsort(keys)
        corner, target = np.divmod(order[run_starts(keys[order])], len(targets))
        return candidates.at_vertices(self._surfaces, corner, targets[target], self._hair)

    def _inside_window(self, lines: Array) -> Array:
        """Return the lines that are not merely where the beam has cut a surface off."""
        low, high = self._view.window[..., None] + np.array([1, -1])[:, None, None]
        is_outside = (lines < low).all(axis=0) | (lines > high).all(axis=0)
        kept: Array = lines[..., ~is_outside.any(axis=0)]
        return kept

    def _sunk_casters(self) -> Array:
        """Return at least those of the casters' triangles that a surface passes through."""
        # Boxes in the world are tight around floors and walls, which those of the view are not.
        points = np.ascontiguousarray(self._view.to_world(self._view.points.T).T)
        pad = 8 * self._view.tolerance / self._view.zoom
        corners = self._all_surfaces.corners.transpose(1, 2, 0)
        low = corners.min(axis=0) - pad
        high = corners.max(axis=0) + pad
        near = boxes.overlap(low, high, points.min(axis=1), points.max(axis=1))
        if not near.any():
            return np.empty((3, 3, 0))
        # A triangle is clear of the box around those if all its corners are past one side.
        sides = np.vstack(
            [
                points < low[:, near].min(axis=1)[:, None],
                points > high[:, near].max(axis=1)[:, None],
            ]
        )
        past = np.packbits(sides, axis=0)[0].take(self._view.faces.T)
        sunk: Array = self._view.corners[..., (past[0] & past[1] & past[2]) == 0]
        return sunk

    def _settle(self, batch: Candidates) -> None:
        """Follow the rays of those candidates that may widen the prism."""
        if batch.surfaces is None:
            self._follow(batch)
            return
        places = self._in_world(batch.corners, batch.surfaces)
        waiting = np.arange(len(places))
        # A sample widens the prism first, and so spares most of the others their rays.
        for step in (64, 8, 1):
            is_held = self._prism.holds(places[waiting])
            self._may_have_shadow[batch.surfaces[waiting[is_held]]] = True
            waiting = waiting[~is_held]
            if step == 1 or len(waiting) > step * _FIRST_RAYS / 4:
                self._follow(batch.take(waiting[::step]))
                waiting = np.delete(waiting, slice(None, None, step))

    def _follow(self, batch: Candidates) -> None:
        """Follow each candidate's ray, and keep its corner on each target that has shadow there."""
        rays = batch.rays + _OFF_THE_EDGES * self._view.tolerance
        ray, _, depth = self._casters.under(rays)
        caster_depth = np.full(batch.rays.shape[1], np.inf)
        np.minimum.at(caster_depth, ray, depth)
        covered = np.flatnonzero(caster_depth < np.inf)
        caster_depth = caster_depth[covered]

        # The light ends at the first surface that shades. Shadow is between the caster and that.
        ray, surface, depth = self._surfaces.under(rays[:, covered])
        shades = self._shades[surface]
        light_ends = np.full(len(covered), np.inf)
        np.minimum.at(light_ends, ray[shades], depth[shades])
        is_lit = depth <= light_ends[ray] + self._view.tolerance / 4
        is_behind = depth >= caster_depth[ray]
        self._shading[surface[is_lit & shades & ~is_behind]] = True
        lands = is_lit & is_behind & self._receives[surface]
        is_stopped = light_ends < np.inf
        is_stopped[ray[lands]] = True
        self._misses = self._misses or not is_stopped.all()

        kept = np.flatnonzero(lands & self._is_target[surface])
        self._may_have_shadow[surface[kept]] = True
        places = self._in_world(batch.corners[:, covered[ray[kept]]], surface[kept])
        is_new = ~self._prism.holds(places)
        if is_new.any():
            self._prism.widen(places[is_new])
            self._points.append(places[is_new])
            self._landed_on.append(surface[kept[is_new]])

    def _in_world(self, points: Array, surface: Array) -> Array:
        """Return (2, N) points of the view, each dropped onto its surface, as (N, 3)."""
        surfaces = self._surfaces
        depth = surfaces.depths(surface, points)
        depth = depth.clip(surfaces.low[2][surface], surfaces.high[2][surface])
        return self._view.to_world(np.vstack([points, depth + self._lead[surface]]).T)


class _Prism:
    """The upright convex prism around some world points. `slack` is allowed in its height."""

    def __init__(self, origin: Array, axes: Array, slack: float) -> None:
        self._origin = origin
        self._axes = axes
        self._slack = slack
        self._outline = np.empty((0, 2))
        self._bottom = np.inf
        self._top = -np.inf

    def widen(self, points: Array) -> None:
        local = self._axes @ (points - self._origin).T
        self._outline = polygon.hull(np.hstack([self._outline.T, local[:2]]))
        self._bottom = min(self._bottom, local[2].min() - self._slack)
        self._top = max(self._top, local[2].max() + self._slack)

    def holds(self, points: Array) -> Array:
        """Return which of (N, 3) points are surely inside."""
        if not len(self._outline) or not len(points):
            return np.zeros(len(points), bool)
        x, y, z = self._axes @ (points - self._origin).T
        inside: Array = (z >= self._bottom) & (z <= self._top)
        return inside & polygon.surely_inside(self._outline, x, y)


def _not_edge_on(corners: Array) -> Array:
    first = corners[1, :2] - corners[0, :2]
    second = corners[2, :2] - corners[0, :2]
    kept: Array = corners[..., np.abs(first[0] * second[1] - first[1] * second[0]) > 1e-12]
    return kept


def _pooled(batches: Iterator[Candidates]) -> Iterator[Candidates]:
    """Yield the same candidates in fewer batches. Each batch has a cost of its own."""
    pool: list[Candidates] = []
    for batch in batches:
        pool.append(batch)
        if sum(each.rays.shape[1] for each in pool) > _LINES_AT_ONCE:
            yield Candidates.joined(pool)
            pool = []
    if pool:
        yield Candidates.joined(pool)
