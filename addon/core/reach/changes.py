"""Tells where two versions of a level differ, from a digest that is small enough to store."""

from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Array, run_starts
from ..geometry.edges import hashed
from ..geometry.faces import Faces

_CUBE = 4.0  # Meters.
_PRECISION = 1e-4  # Meters.


@dataclass(frozen=True)
class Digest:
    """The faces in groups, by their place and their size. Each group has a hash and a box."""

    hashes: Array
    boxes: Array  # (6, N) low and high corners.

    @classmethod
    def of(cls, faces: Faces) -> "Digest":
        low, high = faces.corners.min(axis=0), faces.corners.max(axis=0)
        # A huge ground must not share a group with the crate that stands on its middle.
        sizes = np.ceil(np.log2(np.maximum((high - low).max(axis=0) / _CUBE, 1)))
        groups = hashed(np.floor((low + high) / 2 / _CUBE)) + sizes.astype(np.uint64)
        order = np.argsort(groups, kind="stable")
        firsts = run_starts(groups[order])
        if not len(firsts):
            return cls(groups, np.empty((6, 0)))
        # Each corner counts with the next, so a face that is flipped differs.
        a, b, c = (hashed(np.round(corner / _PRECISION)) for corner in faces.corners)
        sides = sum(start * (end >> np.uint64(1)) for start, end in ((a, b), (b, c), (c, a)))
        own = sides * (2 * faces.roles + 1).astype(np.uint64)
        lows = np.minimum.reduceat(low[:, order], firsts, axis=1)
        highs = np.maximum.reduceat(high[:, order], firsts, axis=1)
        return cls(np.add.reduceat(own[order], firsts), np.vstack([lows, highs]))

    def changes_from(self, earlier: "Digest") -> Array:
        """Return (6, N) boxes that hold all the faces that only one of the two has."""
        gone = ~np.isin(earlier.hashes, self.hashes)
        added = ~np.isin(self.hashes, earlier.hashes)
        return np.hstack([earlier.boxes[:, gone], self.boxes[:, added]])
