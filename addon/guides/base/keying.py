"""What baking is for every kind of guide: keys on its transform, and a record of the bake."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.errors import ShadowReachError
from ...core.geometry.arrays import Array
from ...scene.write import keyframes


@dataclass(frozen=True)
class Baked:
    without_answer: list[int]  # Frames on which the guide is collapsed.
    users_keys: set[int]  # Frames on which a key of the user's was kept in place of ours.
    notes: Sequence[str] = ()  # Anything else to know about the keys.
    follow_up: Callable[[], object] = lambda: None  # Run once the guide counts as baked.


class TransformKeys:
    """The keys that put a guide at given places in the world, whatever its parent does.

    Making this refuses what cannot be keyed, and writes nothing. For N frames, `placements` is
    (N, 4, 4) location and rotation, `sizes` is (N, 3), and `parents` has the parent's matrices.
    """

    def __init__(
        self, guide: Object, placements: Array, sizes: Array, parents: Sequence[Matrix]
    ) -> None:
        self._guide = guide
        self._inverse = parents[0].inverted_safe()
        to_local = np.array([(parent @ self._inverse).inverted_safe() for parent in parents], float)
        self._poses, scales = keyframes.split_scale(to_local @ placements)
        self._scales = scales * sizes
        axes = self._poses[:, :3, :3]
        if not np.allclose(axes.swapaxes(1, 2) @ axes, np.eye(3), atol=1e-4):
            raise ShadowReachError(
                'The parent of "{name}" stretches unevenly over these frames, which keys '
                "cannot undo. Clear the guide's parent.",
                name=guide.name,
            )

    def write(self, frames: range, holds: Array) -> set[int]:
        """Replace all our earlier keys. Returns the frames on which the user's were kept."""
        keyframes.remove_generated(self._guide)
        self._guide.matrix_parent_inverse = self._inverse
        return keyframes.write_poses(
            self._guide, np.array(frames), self._poses, self._scales, holds
        )
