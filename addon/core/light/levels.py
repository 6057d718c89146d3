"""The level that one lamp gives at (3, N) points, and which of them an edit can have changed."""

import numpy as np

from ..geometry.arrays import Array
from ..geometry.constants import ENDLESS, TIE
from ..jobs import Job
from .emitters import Emitter
from .shade import Shade

# Places on an area lamp: for its falloff, to tell full light from full shade, and for the rest.
# They are Fibonacci numbers, with which `Emitter.sources` are the most even.
_FOR_FALLOFF = 89
_FOR_SHADOW = 21
_FOR_PENUMBRA = 377
_MOST_BOXES = 16
_BRIGHT_SHARE = 0.05
_DARK_PART = 0.1


def from_lamp(lamp: Emitter, shade: Shade, points: Array) -> Job[Array]:
    if lamp.kind == "AREA":
        return (yield from _from_area(lamp, shade, points))
    levels = lamp.levels(points)
    lit = np.flatnonzero(levels)
    if lamp.has_shadow and len(lit):
        points = points.take(lit, axis=1)
        if lamp.kind == "SUN":
            levels[lit] *= shade.passed_along(lamp.direction, points)
        else:
            levels[lit] *= shade.passed_from(lamp.position, points)
    yield 1.0
    return levels


def _from_area(lamp: Emitter, shade: Shade, points: Array) -> Job[Array]:
    levels: Array = np.zeros(points.shape[1])
    for source in lamp.sources(_FOR_FALLOFF):
        levels += lamp.levels(points, source) / _FOR_FALLOFF
    lit = np.flatnonzero(levels)
    if not lamp.has_shadow or not len(lit):
        return levels

    # Its rim is the first to be hidden, and the last.
    rim = np.array([(x, y) for x in (-0.5, 0, 0.5) for y in (-0.5, 0, 0.5) if x or y])
    rim = rim @ lamp.matrix[:, :2].T + lamp.position
    some = points.take(lit, axis=1)
    shade = around(lamp, shade, some)
    least, most = np.ones(len(lit)), np.zeros(len(lit))
    for source in (*rim, *lamp.sources(_FOR_SHADOW)):
        passed = shade.passed_from(source, some)
        least, most = np.minimum(least, passed), np.maximum(most, passed)
        yield 0.0
    levels[lit] *= most

    partly = lit[least < most]
    if len(partly):
        some = points.take(partly, axis=1)
        shade = around(lamp, shade, some)
        levels[partly] = 0
        for number, source in enumerate(lamp.sources(_FOR_PENUMBRA)):
            passed = shade.passed_from(source, some)
            levels[partly] += lamp.levels(some, source) * passed / _FOR_PENUMBRA
            yield number / _FOR_PENUMBRA
    return levels


def around(lamp: Emitter, shade: Shade, points: Array) -> Shade:
    """Return the part of the shade that may lie between a lamp and some points."""
    if lamp.kind == "SUN":
        return shade
    low = np.minimum(points.min(axis=1), lamp.position - lamp.half_size)
    return shade.within(low, np.maximum(points.max(axis=1), lamp.position + lamp.half_size))


def may_reach(lamp: Emitter, points: Array) -> Array:
    """Return false for the points that are outside a lamp's cone or its range."""
    return (lamp.levels(points) > 0) | (lamp.kind == "AREA")


def behind(lamp: Emitter, points: Array, boxes: Array) -> Array:
    """Return whether the lamp's light to each point may pass through any of (6, M) boxes."""
    is_behind = np.zeros(points.shape[1], bool)
    if not lamp.has_shadow or not boxes.shape[1]:
        return is_behind
    if boxes.shape[1] > _MOST_BOXES:
        boxes = np.append(boxes[:3].min(axis=1), boxes[3:].max(axis=1))[:, None]
    pad = TIE + lamp.half_size
    ways = -ENDLESS * lamp.direction[:, None]
    if lamp.kind != "SUN":
        ways = lamp.position[:, None] - points
    paces = 1 / np.where(ways == 0, 1e-30, ways)
    for box in boxes.T:
        first, last = (
            ((side[:, None] - points) * paces) for side in (box[:3] - pad, box[3:] + pad)
        )
        enters, leaves = np.minimum(first, last).max(axis=0), np.maximum(first, last).min(axis=0)
        is_behind |= (enters <= leaves) & (enters <= 1) & (leaves >= 0)
    return is_behind


def threshold_for(levels: Array) -> float:
    """Return a tenth of the level that 5% of the floor exceeds, or of the floor with any light."""
    for some in (levels, levels[levels > 0]):
        if len(some) and (bright := float(np.quantile(some, 1 - _BRIGHT_SHARE))):
            return float(np.float32(_DARK_PART * bright))
    return 0.0


def are_lit(levels: Array, threshold: float) -> Array:
    return (levels >= threshold) & (levels > 0)
