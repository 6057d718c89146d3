"""Finds toon outlines: flipped copies of a mesh, just outside it, that are drawn from one side.

Such a shell is a flat color, spans what it outlines, and has that just before most of its faces.
"""

from typing import TYPE_CHECKING

import numpy as np

from ...core.geometry import triangles
from ...core.geometry.arrays import Array
from ...core.geometry.batch_tracer import BatchTracer
from ...core.geometry.faces import Faces

if TYPE_CHECKING:
    from .level_index import LevelIndex

_THICKEST = 0.1  # Meters between a shell and what it outlines.
_LEAST_SHARE = 0.4  # Of a mesh's triangles, if it has both the shell and what that outlines.
_SAMPLES = 32
_MOST_MISSES = 0.25  # At a sharp corner a shell overhangs.
_MOST_TWINS = 8


def is_outline(level: "LevelIndex", row: int, slot: int) -> bool:
    """Return whether the faces of one material slot of a row are a shell."""
    skin = level.skin(row)
    brightness = skin.looks[slot].outline_brightness
    if brightness is None:
        return False
    # What it may outline has about the same box: its own mesh's other faces, or another mesh.
    twins = np.flatnonzero(np.abs(level.low[0] - level.low[0, row]) <= 2 * _THICKEST)
    gaps = [np.abs(ends[:, twins] - ends[:, row, None]) for ends in (level.low, level.high)]
    twins = twins[np.max(gaps, axis=(0, 1)) <= 2 * _THICKEST]
    twins = twins[(twins != row) | (len(skin.looks) > 1)][:_MOST_TWINS]
    if not len(twins):
        return False
    is_own = skin.slots(level.mesh(row)) == slot
    if is_own.mean() < _LEAST_SHARE:
        return False

    outlined = []
    for twin in twins.tolist():
        # Of two that face each other and could both be shells, the darker is.
        other = level.skin(twin)
        is_body = [
            each.outline_brightness is None or each.outline_brightness > brightness
            for each in other.looks
        ]
        outlined.append(_corners(level, twin)[np.array(is_body)[other.slots(level.mesh(twin))]])
    shell = Faces.loose(_corners(level, row)[is_own])
    body = Faces.loose(np.concatenate(outlined))
    if not len(shell) or not len(body):
        return False
    chosen, points = triangles.spread_over(shell.corners.transpose(2, 0, 1), _SAMPLES)
    normals = shell.normals[:, chosen]
    hits = BatchTracer(body, one_sided=True).rays(points.T, points.T + normals * _THICKEST)
    return bool(np.mean(hits.face < 0) <= _MOST_MISSES)


def _corners(level: "LevelIndex", row: int) -> Array:
    return level.tree(row).corners_in(level.rows.matrices[row], np.empty((0, 4)))[0]
