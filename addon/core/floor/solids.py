"""Whether a player would stand inside something solid, such as a thick wall.

A solid is a connected piece of a mesh, a shell, whose faces look outward and which has no opening
above the middle of the body. So a block with no bottom is solid, and a hut with a door is not. A
point is inside it if the first of its faces straight overhead is seen from behind, and most of
those are. The floor of a room upstairs is seen from behind too, but its ceiling is not.
"""

from typing import Protocol

import numpy as np

from ..geometry.arrays import Array, least_of_each, run_starts
from ..geometry.constants import OFF_THE_SEAMS, UP
from ..geometry.faces import Faces, hit_times
from ..geometry.topology import Shells
from .rules import FloorRules

_HALL = 10.0  # Meters. A shell around the player that is this large every way is taken for a room.


class Level(Protocol):
    def shells(self, owner: int) -> tuple[Shells, Array]:
        """Return the pieces of one placed mesh, and its (3, 4) world matrix."""

    def boxes(self) -> tuple[Array, Array, Array]:
        """Return the owners' numbers, and the (3, N) low and high corners of
        the box around each.
        """


def centers(feet: Array, rules: FloorRules) -> Array:
    """Return the (3, N) points that are tested for bodies at these feet."""
    middle: Array = (
        feet + OFF_THE_SEAMS[:, None] * rules.meter + UP[:, None] * rules.player_height / 2
    )
    return middle


def enclosing(points: Array, point: Array, overhead: Faces, level: Level) -> Array:
    """Return the solids that (3, N) points are in, as (M, 3) rows of point, owner and shell.

    Face i of `overhead` may be above point `point[i]`, and no face that is above one is missing.
    """
    ups = overhead.normals[2] > 0
    if not ups.any():
        return np.empty((0, 3), np.intp)
    distance = hit_times(overhead.planes(0), points[:, point], UP[:, None], 0, 0)
    above = np.isfinite(distance)
    suspects = np.flatnonzero(above & np.isin(overhead.owners, overhead.owners[above & ups]))
    suspects = suspects[np.argsort(overhead.owners[suspects], kind="stable")]
    found = [np.empty((0, 3), np.intp)]
    for faces in np.split(suspects, run_starts(overhead.owners[suspects]))[1:]:
        owner = int(overhead.owners[faces[0]])
        shells, matrix = level.shells(owner)
        shell = shells.of_triangle[overhead.numbers[faces]]
        rims = shells.rim_heights(matrix)
        # A face that is doubled, to be seen from both sides, counts as seen from the front.
        _, column = np.unique(point[faces] * len(rims) + shell, return_inverse=True)
        first = least_of_each(column, distance[faces] * (1 + 1e-6 * ups[faces]))
        first = first[np.bincount(column, np.where(ups[faces], 1, -1)) > 0]
        inner = point[faces[first]]
        shell = shell[first]
        rows = np.column_stack([inner, np.full(len(first), owner), shell])
        found.append(rows[ups[faces[first]] & (rims[shell] < points[2, inner])])
    return np.concatenate(found)


def is_room(owner: int, shell: int, feet: Array, level: Level, rules: FloorRules) -> bool:
    """Return whether a solid around the player is rather a room or a sky dome that faces the wrong
    way.

    It is if it is very large, or holds the whole level, or holds another object that stands up.
    """
    shells, matrix = level.shells(owner)
    low, high = shells.bounds(shell, matrix)
    if (high - low).min() >= _HALL * rules.meter:
        return True
    owners, lows, highs = level.boxes()
    pad = 0.01 * rules.meter
    held = ((lows >= low[:, None] - pad) & (highs <= high[:, None] + pad)).all(axis=0)
    smaller = ((highs - lows) < (high - low)[:, None] - pad).any(axis=0)
    furniture = held & smaller & (owners != owner) & (highs[2] > feet[2] + rules.step_height)
    return bool(held.all() or furniture.any())
