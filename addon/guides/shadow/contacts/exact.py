"""The exact test: whether any of the true shadow lands on an obstacle's own triangles."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from bpy.types import Material

from ....core.geometry.arrays import Array
from ....core.shadow.rays import Body, LightHits, trace
from ....core.shadow.traced.sampler import Sampler
from ....core.shadow.traced.touch import touches
from ..casting import Casting

_FINE_SPACING = 0.012  # Meters, between the closest rays.
_COPLANAR = 2  # Surfaces that are within so many tolerances lie in one place.


def lands_on(casting: Casting, rows: Array, materials: Sequence[Material]) -> bool:
    """Return whether any shadow lands on some rows of the level, which receive in any case.

    If there are `materials`, only the faces that have one count.
    """
    samplers = casting.casters.samplers(casting.limits)
    return any(_lands_in_view(casting, sampler, rows, materials) for sampler in samplers)


def _lands_in_view(
    casting: Casting, sampler: Sampler, rows: Array, materials: Sequence[Material]
) -> bool:
    receivers = casting.receivers
    level = receivers.level
    beam = sampler.view.beam
    near = receivers.among(rows, beam)
    if not len(near):
        return False

    @cache
    def scenery() -> list[Body]:
        others = receivers.rows_in(beam, without=rows) if casting.on_scene else near[:0]
        return receivers.bodies(others, beam, receivers.taking_part)

    def counts(hits: LightHits) -> bool:
        if materials:
            hits = hits.take(level.have_materials(hits.owners, hits.numbers, materials))
        # Paint on a road takes the shadow, although the road is in the same place.
        slack = _COPLANAR * sampler.tolerance
        before = trace(scenery(), sampler.lamp, hits.points.T, -slack)
        shaded = before.rays[before.shades & ~np.isin(before.owners, rows)]
        clear = np.delete(hits.points.T, shaded, axis=0)
        is_under_plane = casting.heights_over_plane(clear) < -slack
        return len(clear) > 0 and not (is_under_plane.all() and casting.uses_plane)

    obstacle = receivers.bodies(near, beam, lambda parts: parts[np.isin(parts, rows)])
    return touches(sampler, obstacle, scenery, counts, _FINE_SPACING)
