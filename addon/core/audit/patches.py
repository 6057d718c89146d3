"""A patch is the piece of one object's floor that a decision is about, and moves with it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..floor.floor_tracer import FloorTracer
from ..floor.making.outlining import INSET
from ..floor.outline import outward_of
from ..floor.surface import SAME_FLOOR
from ..geometry import triangles
from ..geometry.arrays import Array
from ..geometry.batch_tracer import BatchTracer
from ..geometry.constants import UP
from ..geometry.faces import NO_OWNER
from ..geometry.flat_union import merged
from ..jobs import Job, stage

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


def of_floor(
    level: FloorTracer, floor: Array, faces: Array, *, merge: bool
) -> Job[dict[int, Patch]]:
    """Sort triangles, which lie on these faces, by the mesh that each is on. -1 is none."""
    owners = _owners(level, faces)
    every = np.unique(owners).tolist()
    found = {}
    for number, owner in enumerate(every):
        own = floor[owners == owner]
        if merge:
            own = yield from stage(merged(own), number / len(every), (number + 1) / len(every))
        found[owner] = replace(NO_PATCH, floor=own)
    return found


def with_rest(
    level: FloorTracer, floors: dict[int, Patch], fences: Array, points: Array
) -> dict[int, Patch]:
    """Return those patches, with some fences and points that are sorted likewise."""
    of_fences = _owners(level, level.ground_at(_before(fences), 3 * SAME_FLOOR)[2])
    of_points = _owners(level, level.ground_at(points.T, SAME_FLOOR)[2])
    return {
        owner: Patch(
            floors.get(owner, NO_PATCH).floor,
            fences[..., of_fences == owner],
            points[of_points == owner],
        )
        for owner in sorted({*floors, *of_fences.tolist(), *of_points.tolist()})
    }


def _owners(level: FloorTracer, faces: Array) -> Array:
    owners = level.faces.owners[faces]
    return np.where((faces < 0) | (owners == NO_OWNER), -1, owners)


def _before(fences: Array) -> Array:
    points: Array = fences.mean(axis=0) - 2 * INSET * outward_of(fences)
    return points
