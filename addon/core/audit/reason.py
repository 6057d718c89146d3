"""Why players get somewhere or do not, and the setting that would change it."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from ..geometry.arrays import Array

# Given the number of a placed mesh, returns its object's name.
Names = Callable[[int], str]


@dataclass(frozen=True)
class Fix:
    """A setting by its name in scripts, and the value to offer, in meters or radians."""

    setting: str
    value: float


@dataclass(frozen=True)
class Reason:
    text: str
    fix: Fix | None = None
    place: Array | None = None  # The point that it is about, if it is about one.
    clutter: str = ""  # The name of an object that is offered to ignore.


def rounded_up(value: float, unit: float) -> float:
    """Return the next multiple of a unit. A value that float32 has put just over one keeps it."""
    return math.ceil(value / unit - 0.05) * unit
