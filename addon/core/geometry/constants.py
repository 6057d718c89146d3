"""The up direction, and the tolerances that all geometry shares.

Lengths here are meters. Multiply them by `meter`, the number of Blender units in one meter.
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
# Added to a point, this keeps a vertical line off the seams that round coordinates lie on.
OFF_THE_SEAMS = np.array([3.7e-5, 6.1e-5, 0])
# Blender units. The length of a line that must go past all of a level.
ENDLESS = 1e9


def rounding(points: Array, meter: float) -> float:
    """Return how far float32 may have moved geometry near these points, in Blender units."""
    return 1e-5 * meter + 1.2e-7 * float(np.abs(points).max())
