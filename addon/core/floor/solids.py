"""Whether a player would stand inside something solid, such as a thick wall.

A solid is a connected piece of a mesh, a shell, whose faces look outward and which has no opening
above the middle of the body. So a block with no bottom is solid, and a hut with a door is not. A
point is inside it if the first of its faces straight overhead is seen from behind, and most of
those are. The floor of a room upstairs is seen from behind too, but its ceiling is not.

A shell that holds the player may be a room or a sky dome whose faces look the wrong way.
"""

import copy
from collections.abc import Iterator
from functools import cached_property
from typing import Protocol, Self

import numpy as np

from ..geometry.arrays import Array, least_of_each, run_starts
from ..geometry.batch_tracer import BatchTracer
from ..geometry.constants import ENDLESS, OFF_THE_SEAMS, UP
from ..geometry.faces import NO_OWNER, Faces, hit_times
from ..geometry.topology import Shells

_HALL = 10.0  # Meters. A shell around the player that is this large every way is taken for a room.
_SAME_BOX = 0.01  # Meters.


class Level(Protocol):
    def faces_in(self, low: Array, high: Array) -> Faces:
        """Return at least the triangles that reach into a box."""

    def shells(self, owner: int) -> tuple[Shells, Array]:
        """Return the pieces of one placed mesh, and its (3, 4) world matrix."""

    def boxes(self) -> tuple[Array, Array, Array]:
        """Return the owners' numbers, and the (3, N) low and high corners of their boxes."""


class Solids:
    """The solids of a level, for a player whose body or hand is at a point."""

    def __init__(self, level: Level, player: Array, step_height: float) -> None:
        self._level: Level | None = level
        self._player = player
        self._step_height = step_height
        self._shells: dict[int, tuple[Array, Array]] = {}

    def detached(self) -> Self:
        """Return a copy that reads the level no more, and knows the meshes that it has met."""
        twin = copy.copy(self)
        twin._rooms = self._rooms
        twin._level = None
        return twin

    def around(self, tracer: BatchTracer, feet: Array, height: float) -> Array:
        """Return the owner of a solid that holds a body so high at each of (3, N) feet, or -1.

        The tracer must have all faces that are over the feet.
        """
        owners = np.full(feet.shape[1], -1)
        if not len(owners):
            return owners
        middles = feet + (OFF_THE_SEAMS + UP * height / 2)[:, None]
        point, face, _ = tracer.above(middles, 0, ENDLESS)
        # Only a face that looks up can be the top of a solid, and most points have none over them.
        has_top = np.bincount(point, tracer.faces.normals[2, face] > 0, len(owners)) > 0
        counts = has_top[point] & (tracer.faces.owners[face] != NO_OWNER)
        overhead = tracer.faces.take(face[counts])
        for owner, inside, shells, rims in self._enclosing(middles, point[counts], overhead):
            is_solid = rims < middles[2, inside]
            if is_solid.any():
                is_solid &= ~np.isin(shells, self._rooms.get(owner, ()))
            owners[inside[is_solid]] = owner
        return owners

    def are_rooms(self, faces: Faces, is_over_players: Array) -> Array:
        """Return whether each of some faces that look down is the ceiling of a room.

        A flat sheet is none. A shell with walls is one if players are under that face, or if it is
        very large or furnished.
        """
        assert self._level is not None
        found = np.zeros(len(faces), bool)
        for owner in np.unique(faces.owners).tolist():
            shells, matrix = self._level.shells(owner)
            own = np.flatnonzero(faces.owners == owner)
            shell_of = shells.of_triangle[faces.numbers[own]]
            for shell in np.unique(shell_of).tolist():
                low, high = shells.bounds(shell, matrix)
                some = own[shell_of == shell]
                found[some] = high[2] - low[2] > self._step_height and (
                    is_over_players[some].any() or self._is_room(self._level, owner, shell)
                )
        return found

    def _enclosing(
        self, points: Array, point: Array, overhead: Faces
    ) -> Iterator[tuple[int, Array, Array, Array]]:
        """Yield an owner, the points in its shells, those shells, and the tops of their rims.

        Face i of `overhead` may be above point `point[i]`, and none that is above one is missing.
        """
        looks_up = overhead.normals[2] > 0
        if not looks_up.any():
            return
        distance = hit_times(overhead.planes(0), points[:, point], UP[:, None], 0, 0)
        is_above = np.isfinite(distance)
        has_top = np.isin(overhead.owners, overhead.owners[is_above & looks_up])
        suspects = np.flatnonzero(is_above & has_top)
        suspects = suspects[np.argsort(overhead.owners[suspects], kind="stable")]
        for faces in np.split(suspects, run_starts(overhead.owners[suspects]))[1:]:
            owner = int(overhead.owners[faces[0]])
            if owner not in self._shells and self._level is not None:
                shells, matrix = self._level.shells(owner)
                self._shells[owner] = shells.of_triangle, shells.rim_heights(matrix)
            if owner not in self._shells:
                continue
            of_triangle, rims = self._shells[owner]
            shell = of_triangle[overhead.numbers[faces]]
            # A column is the faces of one shell over one point.
            _, column = np.unique(point[faces] * len(rims) + shell, return_inverse=True)
            # A face that is doubled, to be seen from both sides, counts as seen from the front.
            first = least_of_each(column, distance[faces] * (1 + 1e-6 * looks_up[faces]))
            is_mostly_up = np.bincount(column, np.where(looks_up[faces], 1, -1)) > 0
            first = first[is_mostly_up & looks_up[faces[first]]]
            yield owner, point[faces[first]], shell[first], rims[shell[first]]

    @cached_property
    def _rooms(self) -> dict[int, list[int]]:
        """The shells around the player that are no solids, by their owner."""
        assert self._level is not None
        point = self._player + OFF_THE_SEAMS
        overhead = self._level.faces_in(point - _SAME_BOX, np.append(point[:2] + _SAME_BOX, np.inf))
        around = self._enclosing(point[:, None], np.zeros(len(overhead), np.intp), overhead)
        return {
            owner: [shell for shell in shells.tolist() if self._is_room(self._level, owner, shell)]
            for owner, _, shells, _ in around
        }

    def _is_room(self, level: Level, owner: int, shell: int) -> bool:
        """It is if it is very large, or holds the whole level, or an object taller than a step."""
        shells, matrix = level.shells(owner)
        low, high = shells.bounds(shell, matrix)
        if (high - low).min() >= _HALL:
            return True
        owners, lows, highs = level.boxes()
        is_held = ((low - _SAME_BOX <= lows.T) & (high + _SAME_BOX >= highs.T)).all(axis=1)
        is_smaller = (high - low - _SAME_BOX > (highs - lows).T).any(axis=1)
        is_furniture = (
            is_held & is_smaller & (owners != owner) & ((highs - lows)[2] > self._step_height)
        )
        return bool(is_held.all() or is_furniture.any())
