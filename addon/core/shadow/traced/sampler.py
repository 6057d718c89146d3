"""Follows rays of one view through the casters, and tells where they leave shadow."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...geometry import boxes
from ...geometry.arrays import Array
from .. import rays
from ..lamp import Lamp
from ..rays import Body, LightHits
from ..view import WIDTH, CasterView
from . import aims

# For the lit share: rays across the casters at first, and how many must meet them.
_LIT_CELLS = 72
_LIT_RAYS = 1000


@dataclass(frozen=True)
class Samples:
    """Rays that meet the casters, and what they would light if the casters were not there."""

    aimed: Array  # (2, N)
    hits: LightHits  # Their distances count from the caster.
    is_shadow: Array  # For each hit.

    @property
    def shadow(self) -> LightHits:
        return self.hits.take(self.is_shadow)


class Sampler:
    """One view of the casters. Its shadow counts only inside the (K, 4) planes of `limits`."""

    def __init__(self, view: CasterView, lamp: Lamp, limits: Array) -> None:
        self.view = view
        self.lamp = lamp
        # In the world. A caster's face that lies so near a surface is behind it.
        self.tolerance = view.tolerance / view.zoom
        self._limits = limits

    def follow(self, aimed: Array, bodies: Sequence[Body]) -> Samples:
        """Follow (2, N) rays. Give (3, N) if each is known to meet a caster at that depth."""
        aimed = aimed if len(aimed) == 3 else self._on_casters(aimed)
        hits = rays.trace(bodies, self.lamp, self.view.to_world(aimed.T))
        is_shadow = hits.receives & (hits.distances >= self.tolerance)
        is_shadow &= self.lamp.shines_on(hits.points.T)
        return Samples(aimed[:2], hits, is_shadow & boxes.are_inside(hits.points.T, self._limits))

    def lit_and_whole(self, bodies: Sequence[Body]) -> tuple[float, float]:
        """Return the size of the casters' lit part and of all of them, as the lamp sees them."""
        view = self.view
        # Thin casters meet few rays, and get a finer lattice.
        for cells in (_LIT_CELLS, 3 * _LIT_CELLS, 9 * _LIT_CELLS):
            aimed = self._on_casters(aims.Lattice(view.window, WIDTH / cells).rays())
            if aimed.shape[1] >= _LIT_RAYS:
                break
        aimed = aimed if aimed.size else aims.middles(view, _LIT_RAYS)
        points = view.to_world(aimed.T)
        sizes = np.full(len(points), (WIDTH / cells / view.zoom) ** 2)
        if view.space.focus is not None:  # To a point lamp, a size is a solid angle.
            sizes /= (1 + np.square(aimed[:2] / view.zoom / view.space.focus).sum(axis=0)) ** 1.5
        shares = rays.light_at(bodies, self.lamp, points, -self.tolerance)
        return float((sizes * shares).sum()), float(sizes.sum())

    def _on_casters(self, aimed: Array) -> Array:
        """Return the rays that meet a caster, with the depth of the first as a third row."""
        depths = self.view.caster_depths(aimed)
        return np.vstack([aimed, depths]).take(np.flatnonzero(depths < np.inf), axis=1)
