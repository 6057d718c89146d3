"""The up direction, and the tolerances that all geometry shares. Lengths are meters.

Blender keeps coordinates in float32, whose steps grow with the distance from the origin. The two
functions here are the only places that say by how much.
"""

import numpy as np

from .arrays import Array

UP = np.array([0.0, 0.0, 1.0])

# Faces that are met within this of each other are one surface, such as a floor and its decal.
TIE = 1e-4
# Radians. A ramp that is modeled at exactly some limit must pass, despite float32.
ANGLE_SLACK = 1e-4
# A face whose unit normal has less than this along Z is upright: it has no height to stand at.
UPRIGHT = 1e-3
# What lies closer than this over a floor is a decal on it.
DECAL = 0.005
# Added to a point, this keeps a vertical line off the seams that round coordinates lie on.
OFF_THE_SEAMS = np.array([3.7e-5, 6.1e-5, 0])
# The length of a line that must go past all of a level.
ENDLESS = 1e9


def rounding_at(coordinates: Array) -> Array:
    """Return how far float32 may have moved each of some things, given as (..., N) coordinates."""
    slack: Array = 1e-5 + 1.2e-7 * _distances(coordinates)
    return slack


def margin_at(coordinates: Array) -> Array:
    """Return the safety margin around each of some things, given as (..., N) coordinates.

    A flight that clears a face by this also does so when it is replayed from an object's transform.
    """
    margin: Array = 2e-4 + 5e-7 * _distances(coordinates)
    return margin


def _distances(coordinates: Array) -> Array:
    farthest: Array = np.abs(coordinates).max(axis=tuple(range(coordinates.ndim - 1)))
    return farthest
