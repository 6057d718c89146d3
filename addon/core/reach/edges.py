"""Where floors end in a drop. From there, and to there, a hop spans more than between tiles."""

from dataclasses import dataclass

import numpy as np

from ..floor import grid
from ..floor.tiles import Tiles
from ..geometry.arrays import Array, chunks
from ..jobs import Job
from .referee import Referee

_HALVINGS = 6
_INSET = 0.005  # Meters.
_LEEWAY = 0.03  # Meters that the floor may be off a tile's plane.
_AT_ONCE = 4000


@dataclass(frozen=True)
class Edges:
    """The tiles that have a drop on one side, in order, and the (3, N) last places to stand."""

    tiles: Array
    points: Array

    def steps_from(self, chosen: Array, tiles: Tiles) -> Array:
        """Return the (3, N) steps from some of all the `tiles` to this edge. With none it is 0."""
        steps = np.zeros((3, len(chosen)))
        own = np.flatnonzero(np.isin(chosen, self.tiles))
        edge = np.searchsorted(self.tiles, chosen[own])
        steps[:, own] = self.points[:, edge] - tiles.points[:, chosen[own]]
        return steps


def find(referee: Referee, tiles: Tiles, among: Array) -> Job[list[Edges]]:
    """Return the edges of some tiles, for each of the grid's `SIDES`."""
    size = referee.size
    points = tiles.points[:, among]
    cells = grid.PointGrid(points, size)
    climb = referee.rules.step_height + size * np.hypot(*tiles.normals[:2, among])
    found = []
    for number, side in enumerate(grid.SIDES):
        rim = np.delete(among, cells.near(points, [side], climb, climb)[0])
        parts = [Edges(rim[:0], points[:, :0])]
        for chunk in chunks(len(rim), _AT_ONCE):
            parts.append(_on_side(referee, tiles, rim[chunk], np.array(side)))
            yield number / len(grid.SIDES)
        own = np.concatenate([part.tiles for part in parts])
        found.append(Edges(own, np.hstack([part.points for part in parts])))
    return found


def _on_side(referee: Referee, tiles: Tiles, rim: Array, side: Array) -> Edges:
    starts = tiles.points[:, rim]
    normals = tiles.normals[:, rim]
    # One tile's width toward that side, in each tile's own plane.
    steps = np.vstack([np.tile(side[:, None], len(rim)), -(side @ normals[:2]) / normals[2]])
    steps *= referee.size

    # A drop has no wall before it, and no floor at the end of that step.
    is_drop = referee.world.solid.is_clear(starts, starts + steps)
    is_drop[is_drop] = referee.ground_at((starts + steps)[:, is_drop], _LEEWAY)[2] < 0
    starts = starts[:, is_drop]
    steps = steps[:, is_drop]

    shares = np.zeros(starts.shape[1])
    for halving in range(1, _HALVINGS + 1):
        tried = shares + 0.5**halving
        has_floor = referee.ground_at(starts + steps * tried, _LEEWAY)[2] >= 0
        shares = np.where(has_floor, tried, shares)
    shares = (shares - _INSET / referee.size).clip(0)
    feet, normals, faces = referee.ground_at(starts + steps * shares, _LEEWAY)
    good = faces >= 0
    good[good] = referee.can_stand(feet[:, good], normals[:, good], faces[good])
    return Edges(rim[is_drop][good], feet[:, good])
