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

Points are in the view's light space: X and Y across the light, and depth along it. The `tolerance`
is what rounding may have moved them by, and a `hair` is a few of those. A target is a surface that
receives shadow and is not wholly before the casters. A jump is a line of a surface's contour.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ...geometry import boxes, polygon, triangles
from ...geometry.arrays import Array, chunks, end_to_end, run_starts
from ..cast import Cast, Surfaces
from ..flat_search import FlatTriangles, Occluders, triangle_bounds
from ..view import CasterView, contour_of, point_keys
from . import candidates
from .candidates import Candidates
from .prism import Prism

_LINES_AT_ONCE = 100_000
# In tolerances. Where a caster's edge lines up with a surface's, a ray must not meet both.
_OFF_THE_EDGES = np.array([[0.37], [0.61]])
_FEW_SURFACES = 100
_FIRST_RAYS = 256  # Enough to span most of the prism, and to see what shades the casters.


class ExtremesSearch:
    """One search, for the shadow of a view's casters on some surfaces.

    `axes` has the prism's two level axes and its upright one as rows.
    """

    def __init__(self, view: CasterView, surfaces: Surfaces, axes: Array) -> None:
        self._view = view
        self._hair = view.hair
        # Take the surfaces into light space. `_sources` has each triangle's number in `surfaces`.
        corners, self._sources = view.look_at(surfaces)
        if len(self._sources) > _FEW_SURFACES:  # Most of the beam goes past the casters.
            near = view.near_casters(corners)
            corners = corners.take(near, axis=2)
            self._sources = self._sources[near]
        self._all_surfaces = surfaces
        self._keys = point_keys(corners)
        corners[:, 2] -= view.tolerance  # So a caster's face that lies in a surface is behind it.
        self._surfaces = FlatTriangles(corners, view.window)
        self._occluders = Occluders(self._surfaces, view.window)
        self._shades = surfaces.shades[self._sources]
        self._receives = surfaces.receives[self._sources]

        # The shadow is looked for on the targets alone. None is wholly before the casters.
        self._is_target = self._receives & (self._surfaces.high[2] >= view.points[2].min())
        self._may_have_shadow = np.zeros(len(self._sources), bool)

        # What has been found so far.
        self._prism = Prism(view.space.origin, axes, view.tolerance / view.zoom)
        self._points = [np.empty((0, 3))]
        self._landed_on = [np.empty(0, np.intp)]
        self._shades_casters = np.zeros(len(self._sources), bool)
        self._falls_past = False

    def run(self) -> Cast:
        """Return points of the shadow, among which are all its outermost ones."""
        if self._is_one_open_plane():
            self._project_onto_plane()
        else:
            for batch in self._candidates():
                self._follow_promising(batch)
        surfaces = self._all_surfaces
        on = self._sources[np.concatenate(self._landed_on)]
        shaded_by = surfaces.faces(self._sources[self._shades_casters])
        points = np.concatenate(self._points)[:, None]
        return Cast(points, surfaces.owners[on], shaded_by, self._falls_past)

    @cached_property
    def _jumps(self) -> Array:
        """The surfaces' contour as (end, axis, N), with its left side away from its surface."""
        shading = np.flatnonzero(self._shades)
        corners = self._surfaces.corners.take(shading, axis=2)
        lines = contour_of(corners, self._keys[:, shading])[::-1]
        # Where the beam has merely cut a surface off, nothing jumps.
        low, high = self._view.window[..., None] + np.array([1, -1])[:, None, None]
        is_outside = (lines[:, :2] < low).all(axis=0) | (lines[:, :2] > high).all(axis=0)
        kept: Array = lines[..., ~is_outside.any(axis=0)]
        return kept

    def _is_one_open_plane(self) -> bool:
        """Return whether all of the shadow lands on one plane, as on any open floor."""
        count = len(self._sources)
        if not 0 < count <= _FEW_SURFACES or not (self._is_target & self._shades).all():
            return False
        corners = self._surfaces.corners.swapaxes(0, 1).reshape(3, -1)
        gaps = corners[2] - self._surfaces.depths(np.zeros(3 * count, np.intp), corners)
        return bool(np.abs(gaps).max() <= self._view.tolerance / 4 and not self._jumps.size)

    def _project_onto_plane(self) -> None:
        """Keep the hull of all of the casters that is before that plane. It needs no rays."""
        # The part before the plane is spanned by the corners there, and where sides go through it.
        corners = self._view.facing_corners
        before = self._surfaces.depths(np.zeros(1, np.intp), corners.swapaxes(0, 1)) - corners[:, 2]
        is_before = before >= 0
        is_cut = is_before.any(axis=0) & ~is_before.all(axis=0)
        cuts = triangles.crossings(corners[:, :2, is_cut].transpose(2, 0, 1), before[:, is_cut].T)
        points = np.hstack(
            [[corners[:, 0][is_before], corners[:, 1][is_before]], cuts.reshape(-1, 2).T]
        )
        self._shades_casters[:] = not points.size
        if points.size:
            outline = polygon.hull(points).T
            point, surface, _ = self._surfaces.under(outline)
            self._points.append(self._in_world(outline[:, point], surface))
            self._landed_on.append(surface)

    def _candidates(self) -> Iterator[Candidates]:
        """Yield all places where the shadow may have a corner, the likeliest first."""
        view = self._view
        surfaces = self._surfaces

        # A few rays all over the casters tell what is in the light's way, if none gets through.
        step = 1 + self._view.facing_corners.shape[2] // _FIRST_RAYS
        middles = self._view.facing_corners[:, :2, ::step].mean(axis=0)
        yield Candidates.at(middles, middles)
        if not self._is_target.any():
            return

        # Then the three kinds of line that bound a patch, and the surfaces' own vertices.
        jumps = self._near_shadow(candidates.short_pieces(self._jumps))
        through_casters = candidates.piercings(self._sunk_casters(), surfaces, 0)
        through_casters = candidates.short_pieces(through_casters)
        through_casters[:, 2] -= view.tolerance / 100  # They count on what they pass through.
        contour = candidates.short_pieces(view.contour)
        contour[:, 2] += self._hair  # It does not count on what it only touches.
        lines = np.concatenate([contour, through_casters, jumps], axis=2)
        yield from self._candidates_along(lines, jumps)
        yield self._vertices()

        # Where two surfaces pass through each other, both have shadow up to that line. It matters
        # only if they also reach out of the prism, which few do by now.
        reached = np.flatnonzero(self._may_have_shadow)
        corners = surfaces.corners.take(reached, axis=2)
        rim = self._out_of_prism(corners)
        through_surfaces = candidates.piercings(rim, surfaces, view.tolerance / 2)
        if through_surfaces.size:
            pieces = self._near_shadow(
                self._out_of_prism(candidates.short_pieces(through_surfaces))
            )
            yield from self._candidates_along(candidates.both_ways(pieces), lines)

    def _out_of_prism(self, shapes: Array) -> Array:
        """Return those of (corner, axis, N) triangles or lines that may reach out of the prism."""
        is_held = self._prism.holds(self._view.to_world(shapes.transpose(0, 2, 1).reshape(-1, 3)))
        reaching: Array = shapes[..., ~is_held.reshape(len(shapes), -1).all(axis=0)]
        return reaching

    def _candidates_along(self, lines: Array, crossed: Array) -> Iterator[Candidates]:
        """Yield the candidates on some lines: on the targets, and where they cross other lines."""
        for chunk in chunks(lines.shape[2], _LINES_AT_ONCE):
            batch = lines[..., chunk]
            yield from _pooled(
                candidates.on_surfaces(batch, self._surfaces, self._is_target, self._hair)
            )
            if crossed.size:
                yield from _pooled(
                    candidates.at_crossings(batch, crossed, self._view.window, self._hair)
                )

    def _vertices(self) -> Candidates:
        """Return the targets' vertices, each once."""
        targets = np.flatnonzero(self._is_target)
        keys = self._keys[:, targets].ravel()
        order = np.argsort(keys)
        corner, target = np.divmod(order[run_starts(keys[order])], len(targets))
        return candidates.at_vertices(self._surfaces, corner, targets[target], self._hair)

    def _near_shadow(self, lines: Array) -> Array:
        """Return those of some lines of the surfaces that may bound the shadow.

        The others are clear of the casters, or wholly behind one triangle that shades them.
        """
        lines = lines[..., self._view.near_casters(lines)]
        return candidates.off_casters(self._surfaces.unhidden(lines, 2 * self._hair, self._shades))

    def _sunk_casters(self) -> Array:
        """Return at least those of the casters' triangles that a surface passes through."""
        # Boxes in the world are tight around floors and walls, which those of the view are not.
        points = np.ascontiguousarray(self._view.to_world(self._view.points.T).T)
        pad = 8 * self._view.tolerance / self._view.zoom
        corners = self._all_surfaces.corners.transpose(1, 2, 0)
        low, high = triangle_bounds(corners)
        low -= pad
        high += pad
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

    def _follow_promising(self, batch: Candidates) -> None:
        """Follow the rays of those candidates that may widen the prism."""
        if (batch.surfaces < 0).any():  # Where those land is not known without their rays.
            self._follow_rays(batch)
            return
        places = self._in_world(batch.corners, batch.surfaces)
        rays = batch.rays + _OFF_THE_EDGES * self._view.tolerance
        depths = self._surfaces.depths(batch.surfaces, rays) - self._hair
        waiting = np.arange(len(places))
        # A sample widens the prism and finds occluders, and so spares most others their rays.
        for step in (64, 8, 1):
            if len(waiting) <= (step - 1) * _FIRST_RAYS / 4:
                continue
            # Drop those that are in a known shade or inside the prism, and follow a sample.
            waiting = waiting[~self._occluders.hide(rays.take(waiting, axis=1), depths[waiting])]
            is_held = self._prism.holds(places[waiting])
            self._may_have_shadow[batch.surfaces[waiting[is_held]]] = True
            waiting = waiting[~is_held]
            self._follow_rays(batch.take(waiting[::step]))
            waiting = np.delete(waiting, slice(None, None, step))

    def _follow_rays(self, batch: Candidates) -> None:
        """Follow each candidate's ray, and keep its corner on each target that has shadow there."""
        rays = batch.rays + _OFF_THE_EDGES * self._view.tolerance
        ray, surface, depth, light_ends = self._lit_surfaces(rays, batch.surfaces)
        shades = self._shades[surface]

        # Only a ray that would widen the prism, or that goes on for ever, is worth a caster's test.
        places = self._in_world(batch.corners[:, ray], surface)
        is_held = self._prism.holds(places)
        is_wanted = self._is_target[surface] | (len(self._points) == 1)
        is_tested = (light_ends == np.inf) & (not self._falls_past)
        is_tested[ray[is_wanted & ~is_held]] = True
        caster_depth = np.full(len(is_tested), np.inf)
        caster_depth[is_tested] = self._view.caster_depths(rays[:, is_tested])

        # Shadow is on what is lit, and behind a caster.
        is_behind = depth >= caster_depth[ray]
        at_corners = self._surfaces.depths(surface, batch.corners[:, ray])
        is_behind |= at_corners >= batch.caster_depths[ray]
        lands = is_behind & self._receives[surface]

        # Note what shades the casters, and whether any shadow lands on nothing.
        self._shades_casters[surface[shades & ~is_behind & (caster_depth[ray] < np.inf)]] = True
        is_lost = (light_ends == np.inf) & (caster_depth < np.inf)
        is_lost[ray[lands]] = False
        self._falls_past = self._falls_past or bool(is_lost.any())

        # Keep what lands outside the prism, and widen that.
        is_new = lands & self._is_target[surface] & ~is_held
        self._may_have_shadow[surface[is_new | is_held]] = True
        if is_new.any():
            self._prism.widen(places[is_new])
            self._points.append(places[is_new])
            self._landed_on.append(surface[is_new])

    def _lit_surfaces(self, rays: Array, meant_for: Array) -> tuple[Array, Array, Array, Array]:
        """Return what rays would light without the casters: each one's ray, surface and depth.

        Last comes the depth at which each ray ends. Each ray is `meant_for` a triangle, or -1.
        """
        # The light ends at the first surface that shades.
        ray, surface, depth = self._surfaces.under(rays)
        shades = self._shades[surface]
        light_ends = np.full(rays.shape[1], np.inf)
        np.minimum.at(light_ends, ray[shades], depth[shades])
        is_lit = np.flatnonzero(depth <= light_ends[ray] + self._view.tolerance / 4)
        ray, surface, depth, shades = (each[is_lit] for each in (ray, surface, depth, shades))
        self._occluders.remember(rays[:, ray[shades]], surface[shades])

        # A ray can miss its own triangle if that is thin, and end on another in the same plane.
        known = np.flatnonzero(meant_for >= 0)
        gaps = self._surfaces.depths(meant_for[known], rays[:, known]) - light_ends[known]
        known = known[np.abs(gaps) <= self._view.tolerance / 4]
        known = known[~self._shades[meant_for[known]]]
        ray = np.append(ray, known)
        surface = np.append(surface, meant_for[known])
        depth = np.append(depth, light_ends[known])
        return ray, surface, depth, light_ends

    def _in_world(self, points: Array, surface: Array) -> Array:
        """Return (2, N) points of the view, each dropped onto its surface, as (N, 3)."""
        surfaces = self._surfaces
        depth = surfaces.depths(surface, points)
        depth = depth.clip(surfaces.low[2][surface], surfaces.high[2][surface])
        return self._view.to_world(np.vstack([points, depth + self._view.tolerance]).T)


def _pooled(batches: Iterator[Candidates]) -> Iterator[Candidates]:
    """Yield the same candidates in fewer batches. Each batch has a cost of its own."""
    pool: list[Candidates] = []
    for batch in batches:
        pool.append(batch)
        if sum(each.rays.shape[1] for each in pool) > _LINES_AT_ONCE:
            yield end_to_end(pool)
            pool = []
    if pool:
        yield end_to_end(pool)
