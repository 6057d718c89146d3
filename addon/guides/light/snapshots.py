"""Tells where some of a level's meshes have changed since they were last looked at."""

from dataclasses import dataclass

import numpy as np

from ...core.errors import ShadowReachError
from ...core.geometry.arrays import Array
from ...scene.index.level_index import LevelIndex
from ...scene.materials.skins import Skin
from ..base.map_settings import MAX_TRIANGLES


@dataclass(frozen=True)
class Snapshot:
    level: LevelIndex
    rows: Array
    signatures: Array
    boxes: Array  # (6, N)
    skins: list[Skin]  # They are told apart by their addresses, which must not be used again.

    @classmethod
    def of(cls, level: LevelIndex, rows: Array) -> "Snapshot":
        """A row counts as changed if it moves, is edited, or is given other materials."""
        skins = [level.skin(row) for row in rows.tolist()]
        signatures = level.signatures()[rows] + np.array([*map(hash, skins)], np.int64)
        boxes = np.vstack([level.low[:, rows], level.high[:, rows]])
        return cls(level, rows, signatures, boxes, skins)

    def changes_from(self, earlier: "Snapshot | None") -> Array | None:
        """Return (6, N) boxes that hold all that differs, or None if that may be everything."""
        if earlier is None or earlier.level is not self.level:
            return None
        gone = ~np.isin(earlier.signatures, self.signatures)
        added = ~np.isin(self.signatures, earlier.signatures)
        return np.hstack([earlier.boxes[:, gone], self.boxes[:, added]])

    def require_few_triangles(self) -> None:
        count = sum(self.level.mesh(row).triangle_count for row in self.rows.tolist())
        if count > MAX_TRIANGLES:
            raise ShadowReachError(
                "The level has {count:,} triangles, and the limit is {limit:,}. "
                "Put foliage and clutter in the ignore collection.",
                count=count,
                limit=MAX_TRIANGLES,
            )
