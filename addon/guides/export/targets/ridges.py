"""Roofs a blocker's level faces with low ridges.

Godot XR Tools knows no blockers: it lands on any collider that is flatter than 20°, and so on a
seal's lid. It finds that floor by a ray straight down, which now meets a slope.
"""

import math

import numpy as np

from ....core.geometry import triangles
from ....core.geometry.arrays import Array, spread
from ....core.geometry.flat_union import merged
from ....core.jobs import run

_SLOPE = math.tan(math.radians(32))
_LEVEL = math.cos(math.radians(22))  # Steeper faces need none.
_WIDTH = 0.4  # Meters, of one side of a ridge. So it is 25 cm high, which is under a step.
_MOST_STRIPS = 200  # For one face. A larger one gets wider and higher ridges.


def over(corners: Array) -> Array:
    """Return ridges that face up, over the level ones of (N, corner, axis) triangles in meters."""
    normals = triangles.normals(corners)
    is_level = np.abs(normals[:, 2]) > _LEVEL * np.linalg.norm(normals, axis=1)
    corners = np.where(normals[:, 2, None, None] > 0, corners, corners[:, ::-1])[is_level]
    normals = normals[is_level]

    # Ridges run downhill, or one of their sides could come out level.
    across = np.column_stack([-normals[:, 1], normals[:, 0]]) / np.abs(normals[:, 2:])
    across[np.hypot(*across.T) < 1e-3] = (1, 0)
    across /= np.hypot(*across.T)[:, None]
    places = (corners[..., :2] * across[:, None]).sum(axis=2)
    widths = np.maximum(_WIDTH, np.ptp(places, axis=1) / _MOST_STRIPS)
    places /= widths[:, None]

    # Cut each face into strips, with each corner's place across them as a fourth coordinate.
    first = np.floor(places.min(axis=1))
    face, strip = spread((np.ceil(places.max(axis=1)) - first).astype(int))
    strip = strip + first[face]
    parts = np.dstack([corners[face], places[face] - strip[:, None]])
    parts, kept = triangles.clip(parts, parts[..., 3])
    parts, still = triangles.clip(parts, 1 - parts[..., 3])
    kept = kept[still]
    shares = np.where(strip[kept, None] % 2, 1 - parts[..., 3], parts[..., 3])
    parts[..., 2] += 0.002 + shares * _SLOPE * widths[face[kept], None]
    # The parts of one side of a ridge lie in one plane, whichever faces they are over.
    return run(merged(parts[..., :3]))
