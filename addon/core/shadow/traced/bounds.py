"""Finds the outermost points of a shadow by rays, for a box or a hull on dense surfaces.

1. A lattice of rays, and rays along the casters' contour, show roughly where the shadow lands.
2. Rays just past the scenery's edges find where light slips through a gap, such as a door's, and
   lands far behind. Most edges are hidden, and the first rays tell which.
3. From the best points in each direction, a patch of rays climbs outward. It moves while its best
   ray is on its rim, and otherwise shrinks.

Every point is truly in shadow, so the result is never too large.
"""

from collections.abc import Sequence

import numpy as np

from ...geometry.arrays import Array, end_to_end
from .. import rays
from ..cast import Cast
from ..rays import Body, LightHits
from ..view import WIDTH
from . import aims
from .sampler import Sampler, Samples

_SPACING = WIDTH / 30
_CONTOUR_RAYS = 300
_EDGE_RAYS = 1500
_EDGE_CANDIDATES = 20_000
_FEW_DIRECTIONS = 6  # Each of so few gets a second patch, in case its first is a false summit.
_REACH = 2  # Rays on each side of a patch's center.
_SHRINK = 3
_FINEST = WIDTH / 2000
_PER_DIRECTION = 15  # Of the rays past edges, so many are followed for each direction.
_MOST_ROUNDS = 6
_MOST_STAYS = 3


def outermost(sampler: Sampler, bodies: Sequence[Body], directions: Array) -> Cast:
    """Return points of the shadow, among which are its farthest in (K, 3) directions.

    The first direction is down.
    """
    view = sampler.view
    lattice = aims.Lattice(view.window, _SPACING)
    on_contour = aims.along(view.contour, _SPACING / 2, view.hair, _CONTOUR_RAYS)[0][:2]
    first = sampler.follow(np.hstack([lattice.rays(), aims.tips(view), on_contour]), bodies)

    edges, past_edges = _seen_edges(sampler, bodies, lattice, first)
    if first.is_shadow.any():
        aimed = _widening(sampler, bodies, past_edges, first.shadow, directions)
    else:  # "In shade" is a strong claim, and is worth more rays.
        finer = aims.Lattice(view.window, _SPACING / 3).rays()
        aimed = np.hstack([finer, aims.thinned(past_edges[:2], 3 * _EDGE_RAYS)])
    samples = [first, sampler.follow(aimed, bodies)]

    shadow = end_to_end([each.shadow for each in samples])
    if len(shadow.rays):
        places = np.hstack([each.aimed[:, each.shadow.rays] for each in samples])
        lines = aims.NearbyLines(np.concatenate([view.contour, edges], axis=2), view.hair)
        summits = _climb(sampler, bodies, lines, directions, places, directions @ shadow.points)
        shadow = end_to_end([shadow, *summits])

    hits = first.hits
    shading = hits.take(hits.shades & (hits.distances < sampler.tolerance))
    shaded_by = frozenset(zip(shading.owners.tolist(), shading.numbers.tolist(), strict=True))
    has_end = np.zeros(first.aimed.shape[1], bool)
    has_end[hits.rays[hits.shades | first.is_shadow]] = True
    return Cast(shadow.points.T[:, None], shadow.owners, shaded_by, not has_end.all())


def _seen_edges(
    sampler: Sampler, bodies: Sequence[Body], lattice: aims.Lattice, first: Samples
) -> tuple[Array, Array]:
    """Return the silhouettes that the casters' light may reach, and (3, N) rays just past them."""
    view = sampler.view
    stops = first.hits.take(first.hits.shades)
    light_ends = np.full(first.aimed.shape[1], np.inf)
    light_ends[stops.rays] = view.from_world(stops.points.T)[:, 2]
    edges = aims.silhouettes(view, bodies, sampler.lamp)[::-1]
    aimed, edge = aims.along(edges, _SPACING / 4, view.hair, _EDGE_CANDIDATES)
    deepest = lattice.greatest_near(first.aimed, light_ends, aimed)
    seen = np.flatnonzero(aimed[2] <= deepest + _SPACING / 4)
    return edges.take(np.unique(edge[seen]), axis=2), aimed.take(seen, axis=1)


def _widening(
    sampler: Sampler, bodies: Sequence[Body], aimed: Array, shadow: LightHits, directions: Array
) -> Array:
    """Return those of (3, N) rays whose light lands outside the shadow so far, as (2, M).

    The casters are not asked, which is dear, and would be in vain for nearly all.
    """
    records = (directions @ shadow.points).max(axis=1, keepdims=True)
    points = sampler.view.to_world(aimed.T)
    room = records - directions @ points.T
    ways_out = room / np.maximum(directions @ sampler.lamp.rays_to(points)[0].T, 1e-9)
    # A ray that would leave by the bottom all but surely ends on the ground. Try just a few.
    is_likely = (ways_out[1:].min(axis=0) <= ways_out[0]) | (room.min(axis=0) < 0)
    is_likely[::10] = True
    tried = aims.thinned(np.flatnonzero(is_likely), _EDGE_RAYS)

    hits = rays.trace(bodies, sampler.lamp, points[tried])
    gains = directions @ hits.points - records
    best = np.argsort(-gains, axis=1)[:, :_PER_DIRECTION]
    best = best[np.take_along_axis(gains, best, axis=1) > sampler.tolerance]
    widening: Array = aimed[:2, tried[np.unique(hits.rays[best])]]
    return widening


def _climb(
    sampler: Sampler,
    bodies: Sequence[Body],
    lines: aims.NearbyLines,
    directions: Array,
    places: Array,
    scores: Array,
) -> list[LightHits]:
    """Return the shadow that patches find, starting from the best of some (2, N) rays.

    A score is how far a ray's shadow lies along a direction, and `scores` is (direction, N).
    """
    records = scores.max(axis=1)
    goals = np.arange(len(directions))
    starts = scores.argmax(axis=1)
    if len(directions) <= _FEW_DIRECTIONS:
        is_apart = _gaps(places, places[:, starts]) > 2 * _SPACING
        starts = np.append(starts, np.where(is_apart, scores, -np.inf).argmax(axis=1))
        goals = np.tile(goals, 2)
    centers, best = places[:, starts], scores[goals, starts]
    spacings = np.full(len(goals), _SPACING / _REACH)

    stays = np.zeros(len(goals), int)  # The rounds since each patch last moved.

    found = []
    for _ in range(_MOST_ROUNDS):
        aimed = [aims.patches(centers, spacings, _REACH), lines.rays(centers, spacings, _REACH)]
        samples = sampler.follow(np.hstack(aimed), bodies)
        shadow = samples.shadow
        if not len(shadow.rays):
            spacings /= _SHRINK
            continue
        found.append(shadow)

        # Move each patch to the best ray in it, whichever patch cast that ray.
        places = samples.aimed[:, shadow.rays]
        gaps = _gaps(places, centers) / (_REACH * spacings[:, None])
        scores = directions[goals] @ shadow.points
        winners = np.where(gaps < 1.5, scores, -np.inf).argmax(axis=1)
        won = np.arange(len(goals)), winners
        is_better = (gaps[won] < 1.5) & (scores[won] > best + sampler.tolerance)
        best = np.where(is_better, scores[won], best)
        centers = np.where(is_better, places[:, winners], centers)
        spacings[~is_better | (gaps[won] < 0.7)] /= _SHRINK

        # A patch ends when all that varies in it would not take it past the record.
        np.maximum.at(records, goals, best)
        variation = np.abs(best - np.where(gaps < 1.5, scores, np.inf).min(axis=1))
        goes_on = best + variation > records[goals] + 4 * _FINEST / sampler.view.zoom
        stays = np.where(is_better, 0, stays + 1)
        goes_on &= (spacings > _FINEST) & (stays < _MOST_STAYS)
        if not goes_on.any():
            break
        goals, centers, best, spacings, stays = (
            each[..., goes_on] for each in (goals, centers, best, spacings, stays)
        )
    return found


def _gaps(places: Array, centers: Array) -> Array:
    """Return how far each of (2, N) places is from each of (2, K) centers, as (K, N)."""
    u, v = (np.abs(places[axis] - centers[axis, :, None]) for axis in (0, 1))
    gaps: Array = np.maximum(u, v)
    return gaps
