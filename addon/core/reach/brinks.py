"""The last places to stand before a drop. From there, and to there, a hop spans the most."""

from dataclasses import dataclass

import numpy as np

from ..floor import grid
from ..floor.making.outlining import INSET
from ..floor.outline import Border
from ..floor.surface import Surface
from ..geometry.arrays import Array, chunks, least_of_each
from ..jobs import Job
from .referee import Referee

_LEEWAY = 0.03  # Meters that the floor may be off the height of its edge.
_AT_ONCE = 4000


@dataclass(frozen=True)
class Brinks:
    """A tile has at most one brink toward each of the grid's `SIDES`."""

    keys: Array  # In rising order: the tile times four, plus the side.
    steps: Array  # (3, N), from the tile to the brink.
    outward: Array  # (3, N), square to the edge.

    def of(self, tiles: Array, sides: int | Array) -> Array:
        """Return the number of each tile's brink on a side, or -1."""
        keys = tiles * len(grid.SIDES) + sides
        places = np.searchsorted(self.keys, keys)
        return np.where(np.append(self.keys, -1)[places] == keys, places, -1)

    def steps_from(self, tiles: Array, sides: int | Array) -> Array:
        """Return the (3, N) steps from tiles to their brinks on a side. With none it is 0."""
        return np.pad(self.steps, ((0, 0), (0, 1)))[:, self.of(tiles, sides)]


NO_BRINKS = Brinks(np.empty(0, np.intp), np.empty((3, 0)), np.empty((3, 0)))


def find(referee: Referee, surface: Surface) -> Job[Brinks]:
    drops = surface.outline.at(Border.DROP)
    outward = drops.outward
    starts, along = drops.lines[0], drops.lines[1] - drops.lines[0]
    points = surface.points[:, drops.tiles]
    shares = ((points - starts) * along).sum(axis=0) / np.square(along).sum(axis=0)
    places = starts + along * shares.clip(0.05, 0.95) - INSET * outward
    keys = drops.tiles * len(grid.SIDES) + (np.array(grid.SIDES) @ outward[:2]).argmax(axis=0)
    nearest = least_of_each(keys, np.square(places - points).sum(axis=0))

    is_good = np.zeros(len(nearest), bool)
    for chunk in chunks(len(nearest), _AT_ONCE):
        feet, normals, faces = referee.world.solid.ground_at(places[:, nearest[chunk]], _LEEWAY)
        places[:, nearest[chunk]] = feet
        on = np.flatnonzero(faces >= 0)
        is_good[chunk.start + on] = referee.can_stand(feet[:, on], normals[:, on], faces[on])
        yield chunk.stop / len(nearest)
    kept = nearest[is_good]
    return Brinks(keys[kept], (places - points)[:, kept], outward[:, kept])
