"""A patch is the piece of one object's floor that a decision is about, and moves with it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..floor.floor_tracer import FloorTracer
from ..floor.making.outlining import INSET
from ..floor.outline import outward_of
from ..floor.surface import SAME_FLOOR
from ..geometry import triangles
from ..geometry.arrays import Array
from ..geometry.batch_tracer import BatchTracer
from ..geometry.constants import UP
from ..jobs import Job, stage
from .flat_union import merged

_ON_A_FACE = 0.01  # Meters.


@dataclass(frozen=True)
class Patch:
    floor: Array  # (N, corner, axis) triangles that face up.
    fences: Array  # (2, 3, N) lines, with the floor on their left.
    points: Array  # (N, 3): the tiles that it stands for.

    @classmethod
    def joined(cls, parts: Sequence["Patch"]) -> "Patch":
        parts = [NO_PATCH, *parts]
        return cls(
            np.concatenate([part.floor for part in parts]),
            np.concatenate([part.fences for part in parts], axis=2),
            np.concatenate([part.points for part in parts]),
        )

    def mapped(self, matrix: Array) -> "Patch":
        """Return it placed by a 4x4 matrix, which may mirror it."""
        linear, shift = matrix[:3, :3], matrix[:3, 3]
        way = -1 if np.linalg.det(linear) < 0 else 1
        return Patch(
            (self.floor @ linear.T + shift)[:, ::way],
            (linear @ self.fences + shift[:, None])[::way],
            self.points @ linear.T + shift,
        )

    def on(self, faces: BatchTracer) -> "Patch":
        """Return what of it still lies on some faces. Their mesh may have been edited since."""

        def lie_on(points: Array, ways: Array) -> Array:
            return faces.between(points + ways, points - ways)

        normals = triangles.normals(self.floor).T
        normals /= np.maximum(np.linalg.norm(normals, axis=0), 1e-30)
        # The middle of a sliver may be past its face's edge, by what `merged` rounds off.
        middles = self.floor.mean(axis=1).T
        is_floor = (normals[2] > 0) & ~faces.ball_fits(middles, 0 * normals, _ON_A_FACE)
        lift = SAME_FLOOR * UP[:, None]
        is_fence = lie_on(_before(self.fences), 3 * lift)
        return Patch(
            self.floor[is_floor],
            self.fences[..., is_fence],
            self.points[lie_on(self.points.T, lift)],
        )


NO_PATCH = Patch(np.empty((0, 3, 3)), np.empty((2, 3, 0)), np.empty((0, 3)))


def by_owner(
    level: FloorTracer, floor: Array, faces: Array, fences: Array, points: Array, merge: bool = True
) -> Job[dict[int, Patch]]:
    """Sort the parts of a patch by the mesh that each is on, or -1. `faces` are the `floor`'s."""
    owners = np.append(level.faces.owners, -1)
    of_floor = owners[faces]
    of_fences = owners[level.ground_at(_before(fences), 3 * SAME_FLOOR)[2]]
    of_points = owners[level.ground_at(points.T, SAME_FLOOR)[2]]
    every = np.unique(np.concatenate([of_floor, of_fences, of_points]))
    found = {}
    for number, owner in enumerate(every.tolist()):
        own = floor[of_floor == owner]
        if merge:
            own = yield from stage(merged(own), number / len(every), (number + 1) / len(every))
        found[owner] = Patch(own, fences[..., of_fences == owner], points[of_points == owner])
    return found


def _before(fences: Array) -> Array:
    points: Array = fences.mean(axis=0) - 2 * INSET * outward_of(fences)
    return points
