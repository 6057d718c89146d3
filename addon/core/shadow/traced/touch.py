"""Finds whether a shadow lands on an obstacle. One ray that does proves it, so no touch is false.

To miss none, the rays go where a patch of shadow on the obstacle must be, the cheapest first:

1. A few rays through the casters find a wide patch.
2. Seen from the lamp, a small patch has a corner where the casters' contour or the obstacle's
   silhouette turns, or where those cross.
3. If rays did reach the obstacle but did not count, the patch may be bounded by what is in the way:
   by the scenery's silhouettes, by a material, or where surfaces pass through each other. That
   takes the corners of those silhouettes too, and a fine lattice around such rays.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ...geometry.arrays import Array, chunks
from ..extremes.candidates import at_crossings, short_pieces
from ..rays import Body, LightHits
from ..view import WIDTH, CasterView
from . import aims
from .sampler import Sampler

_FIRST_RAYS = 100
_COARSE = WIDTH / 24
_MOST_LINES = 5000
_MOST_CROSSINGS = 10_000
_RAYS_AT_ONCE = 4000
_FINE_CELLS = 150, 400  # The fewest and the most across the casters.


def touches(
    sampler: Sampler,
    obstacle: Sequence[Body],
    scenery: Callable[[], Sequence[Body]],
    counts: Callable[[LightHits], bool],
    fine_spacing: float,
) -> bool:
    """Return whether any shadow lands on an obstacle.

    `counts` says whether any of some hits on it is on a wanted face, and clear of the `scenery`.
    `fine_spacing` is that of the fine lattice, in the world.
    """
    view = sampler.view
    reached: list[Array] = []  # Rays that met the obstacle, and those of them that nearly counted.
    near_misses = [np.empty((2, 0))]

    def any_lands(aimed: Array) -> bool:
        for chunk in chunks(aimed.shape[1], _RAYS_AT_ONCE):
            samples = sampler.follow(aimed[:, chunk], obstacle)
            if samples.is_shadow.any() and counts(samples.shadow):
                return True
            # A caster may yet reach through a surface that is only just before it.
            is_near = samples.hits.distances > -4 * _COARSE / view.zoom
            reached.append(samples.hits.rays)
            near_misses.append(samples.aimed[:, samples.hits.rays[is_near]])
        return False

    if any_lands(aims.middles(view, _FIRST_RAYS)) or any_lands(
        aims.at_starts(view.contour, view.hair)
    ):
        return True
    # Shadow may be on the obstacle up to an edge, or past it on another part of the obstacle.
    edges = _near_casters(view, aims.silhouettes(view, obstacle, sampler.lamp))
    edges = np.concatenate([edges, edges[::-1]], axis=2)
    contour = short_pieces(view.contour)
    if any(map(any_lands, _corners(view, edges, contour))):
        return True
    if not any(each.size for each in reached):
        return False

    coarse = aims.Lattice(view.window, _COARSE)
    if any_lands(coarse.rays()):
        return True
    doubted = np.hstack(near_misses)
    if not doubted.size:
        return False

    def in_doubt(aimed: Array) -> Array:
        is_near: Array = coarse.greatest_near(doubted, np.zeros(doubted.shape[1]), aimed) == 0
        return is_near

    in_the_way = short_pieces(aims.silhouettes(view, scenery(), sampler.lamp)[::-1])
    in_the_way = _near_casters(view, in_the_way[..., in_doubt(in_the_way[0])])
    others = np.concatenate([contour, edges, in_the_way], axis=2)
    if any(map(any_lands, _corners(view, in_the_way, others))):
        return True
    cells = np.clip(WIDTH / (fine_spacing * view.zoom), *_FINE_CELLS)
    fine = aims.Lattice(view.window, WIDTH / cells).rays()
    return any_lands(fine[:, in_doubt(fine)])


def _near_casters(view: CasterView, lines: Array) -> Array:
    """Return the short pieces of some lines that may cross the casters' light."""
    pieces = short_pieces(lines)
    return aims.thinned(pieces.take(view.near_casters(pieces), axis=2), _MOST_LINES)


def _corners(view: CasterView, lines: Array, others: Array) -> Iterator[Array]:
    """Yield the rays at which lines start, and those at which they cross the others."""
    if not lines.size:
        return
    yield aims.at_starts(lines, view.hair)[:2]
    crossings = [np.empty((2, 0))]
    for batch in at_crossings(lines, others, view.window, view.hair) if others.size else ():
        crossings.append(batch.rays)
        if sum(each.shape[1] for each in crossings) > _MOST_CROSSINGS:
            break
    yield np.hstack(crossings)
