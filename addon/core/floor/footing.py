"""Whether ground is wide enough to stand on, and its slope across that width.

The ground's height is sampled along four lines through the feet, 45° apart. On each line there
must be a stretch of the footing's width, with the feet somewhere on it, that has ground all along.
So the edge of a wide floor is good, and a rail is not. The flattest such stretch gives the slope.
"""

import math
from collections.abc import Iterator

import numpy as np

from ..geometry.arrays import Array, chunks
from ..geometry.boxes import meet
from ..geometry.constants import TIE, UPRIGHT
from ..geometry.faces import BLOCK
from .floor_tracer import FloorTracer

_FEW_FACES = 96
_STEPS = 4  # Between the samples of one stretch.
# A stretch is a little short of the footing, because it cannot lie just anywhere on its line.
_SPACING = 1 / (_STEPS + 0.5)
_LINES = np.array([(math.cos(a), math.sin(a)) for a in np.radians([0, 90, 45, 135]) + 0.003])
_OFFSETS = (_LINES[:, None] * np.arange(-_STEPS, _STEPS + 1)[:, None] * _SPACING).reshape(-1, 2).T


def slopes(tracer: FloorTracer, feet: Array, faces: Array) -> Array:
    """Return the slope at each of (3, N) points on these faces, in radians.

    It is NaN where the ground is too narrow.
    """
    # A level face that has a whole stretch of every line is all that needs to be looked at.
    x, y, z, offset = tracer.colliders.planes.take(faces, axis=2).swapaxes(0, 1)
    gaps = x * feet[0] + y * feet[1] + z * feet[2] + offset
    is_plain = (z[0] > 1 - 1e-12) & (np.abs(gaps[0]) < TIE)
    is_plain &= tracer.faces.roles[faces] != BLOCK
    for way in _LINES * _STEPS * _SPACING * tracer.rules.footing:
        steps = x[1:] * way[0] + y[1:] * way[1]
        is_plain &= ((gaps[1:] + steps).min(axis=0) >= 0) | ((gaps[1:] - steps).min(axis=0) >= 0)
    found = np.zeros(len(faces))
    if not is_plain.all():
        found[~is_plain] = _sampled_slopes(tracer, feet[:, ~is_plain])
    return found


def _sampled_slopes(tracer: FloorTracer, feet: Array) -> Array:
    rules = tracer.rules
    reach = rules.footing * (1 + math.tan(min(rules.max_slope, 1.4)))

    # Of each sample's faces, the nearest in height: one above it, and one below.
    nearest = np.full((2, feet.shape[1] * _OFFSETS.shape[1]), np.inf)
    for sample, rise in _ground(tracer, feet, reach):
        np.minimum.at(nearest.ravel(), sample + (rise < 0) * nearest.shape[1], np.abs(rise))
    heights = np.where(nearest[0] < nearest[1], nearest[0], -nearest[1])
    heights = np.where(np.isfinite(heights), heights, np.nan).reshape(
        -1, len(_LINES), 2 * _STEPS + 1
    )
    heights[:, :, _STEPS] = 0
    # A foot bridges a gap that only one sample falls into, as between planks.
    bridged = np.minimum(heights[..., :-2], heights[..., 2:])
    heights[..., 1:-1] = np.fmax(heights[..., 1:-1], bridged)

    stretches = np.array([heights[..., first : first + _STEPS + 1] for first in range(_STEPS + 1)])
    rises = np.fmin.reduce(np.ptp(stretches, axis=0), axis=2) / (_STEPS * _SPACING * rules.footing)
    steepest: Array = np.arctan(np.maximum(np.hypot(*rises[:, :2].T), np.hypot(*rises[:, 2:].T)))
    return steepest


def _ground(tracer: FloorTracer, feet: Array, reach: float) -> Iterator[tuple[Array, Array]]:
    """Yield the numbers of samples, and how far over the feet they have ground, within `reach`.

    Where faces are few, each is tried at all samples of a point. On a dense mesh rays are quicker.
    """
    rules = tracer.rules
    count = _OFFSETS.shape[1]

    def is_ground(face: Array) -> Array:
        upward = tracer.faces.normals[2, face]
        upward = np.abs(upward) if rules.back_faces == "SOLID" else upward
        counts: Array = (tracer.faces.roles[face] != BLOCK) & (upward > UPRIGHT)
        return counts

    extent = np.array([[rules.footing], [rules.footing], [reach]])
    point, face, is_crowded = tracer.some_near(feet - extent, feet + extent, meet, _FEW_FACES)
    is_tried = is_ground(face) & ~is_crowded[point]
    point, face = point[is_tried], face[is_tried]
    samples = np.vstack([_OFFSETS * rules.footing, np.ones(count)])
    for part in chunks(len(point), 400):
        x, y, z, offset = tracer.colliders.planes.take(face[part], axis=2).swapaxes(0, 1)
        at = feet.take(point[part], axis=1)
        # A face's rise over the feet, and its gaps to its edges there, are linear in the offset.
        lines = np.stack([x, y, x * at[0] + y * at[1] + z * at[2] + offset], axis=2)
        lines[0] /= -z[0, :, None]
        lines[1:] += z[1:, :, None] * lines[0]
        rise, *gaps = (lines.reshape(-1, 3) @ samples).reshape(4, len(x[0]), -1)
        is_on = (gaps[0] >= 0) & (gaps[1] >= 0) & (gaps[2] >= 0) & (np.abs(rise) <= reach)
        found = is_on.ravel().nonzero()[0]
        yield (np.arange(count) + point[part, None] * count).take(found), rise.take(found)

    crowded = np.flatnonzero(is_crowded)
    if len(crowded):
        steps = np.vstack([samples[:2], np.full(count, -reach)])
        bottoms = (feet[:, crowded, None] + steps[:, None]).reshape(3, -1)
        ray, face, distance = tracer.above(bottoms, 0, 2 * reach)
        counts = is_ground(face)
        yield (crowded[ray // count] * count + ray % count)[counts], distance[counts] - reach
