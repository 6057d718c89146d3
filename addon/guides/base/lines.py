"""Lines for the overlay. Each kind of guide says which it wants, and the interface draws them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from bpy.types import Curve, Object
from mathutils import Color
from mathutils.geometry import interpolate_bezier

from ...core.geometry.arrays import Array
from ...scene.write.curves import color_of


@dataclass(frozen=True)
class Lines:
    pairs: Array  # (N, 2, 3) world points.
    color: Sequence[float]  # sRGB, with alpha.
    width: float  # Pixels.

    def scaled(self, factor: float) -> "Lines":
        return Lines(self.pairs * factor, self.color, self.width)


def on_screen(color: Iterable[float]) -> tuple[float, ...]:
    """Return a material's linear color as sRGB, which the interface and the overlay take."""
    *linear, alpha = color
    return (*Color(linear).from_scene_linear_to_srgb()[:], alpha)


def loop(points: Array) -> Array:
    """Return the sides of a polygon."""
    return np.stack([points, np.roll(points, -1, axis=0)], axis=1)


def prism(bottom: Array, top: Array, every: int = 1) -> Array:
    """Return the edges of a prism between two polygons, with an upright at `every` corner."""
    return np.vstack([loop(bottom), loop(top), np.stack([bottom, top], axis=1)[::every]])


def along_curve(guide: Object, width: float) -> Iterator[Lines]:
    """From afar a curve's tube is thinner than a pixel, and selecting it hides its color."""
    pieces: list[object] = []
    for spline in guide.data.splines if isinstance(guide.data, Curve) else ():
        knots = list(spline.bezier_points)
        for a, b in pairwise(knots + knots[:1] * spline.use_cyclic_u):
            steps = 6 if spline.use_cyclic_u else spline.resolution_u
            points = interpolate_bezier(a.co, a.handle_right, b.handle_left, b.co, steps + 1)
            pieces += pairwise((guide.matrix_world @ point)[:] for point in points)
    if pieces:
        yield Lines(np.array(pieces), on_screen(color_of(guide)), width)
