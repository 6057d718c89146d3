"""Finds the contacts that begin and end between two frames."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ....core.geometry.arrays import Array
from ....core.geometry.placed_meshes import box_corners, merged
from ....core.jobs import Job, stage
from ....core.shadow import contact
from ....scene.evaluated_scene import EvaluatedScene
from ....scene.read.hierarchies import Hierarchy
from ...base.frames import sample
from .contact_test import ContactTest

_HALVINGS = 6  # So the finest step is a 64th of a frame.

_MOST_CORNERS = 400  # That are kept for each obstacle and frame.


@dataclass(frozen=True)
class Snapshot:
    """What is touched at one time, and where things are then, as `may_pass` takes them."""

    by_guide: set[int]
    exactly: set[int] | None  # None if the true shadow was not tested.
    shadow: Array  # All the way from the casters to their box.
    shadow_width: float
    obstacles: list[Array]
    is_in_shade: bool

    @classmethod
    def of(cls, test: ContactTest, exactly: set[int] | None) -> "Snapshot":
        by_guide = test.by_guide()
        box = test.box
        shadow = _corners(test.casters)
        return cls(
            by_guide,
            exactly,
            np.vstack([shadow, box.corners]) if box else shadow,
            float(box.size[:2].min()) if box else 0.0,
            [_corners(hierarchy) for hierarchy in test.obstacles],
            test.is_in_shade(),
        )

    def may_miss_contact(self, later: "Snapshot", meter: float) -> bool:
        """Return whether an obstacle that neither time touches may be touched between them."""
        touched = self.by_guide | later.by_guide
        if self.exactly is not None and later.exactly is not None:
            touched &= self.exactly | later.exactly
        shadow = self.shadow, later.shadow
        width = min(self.shadow_width, later.shadow_width)
        return any(
            contact.may_pass(shadow, width, obstacle, meter)
            for number, obstacle in enumerate(zip(self.obstacles, later.obstacles, strict=True))
            if number not in touched and all(map(len, (*shadow, *obstacle)))
        )

    def without(self, other: "Snapshot") -> "Snapshot":
        """Return this, less the contacts that the other has."""
        exactly = self.exactly and self.exactly - (other.exactly or set())
        return replace(self, by_guide=self.by_guide - other.by_guide, exactly=exactly)


def _corners(hierarchy: Hierarchy) -> Array:
    corners = box_corners(merged(part.placed for part in hierarchy.surfaces))
    return contact.extremes(corners) if len(corners) > _MOST_CORNERS else corners


def find_between(
    scene: EvaluatedScene, on_frames: Mapping[float, Snapshot], look: Callable[[], Snapshot]
) -> Job[dict[float, Snapshot]]:
    """Find the contacts that begin and end between two frames, by halving where one may hide."""
    seen_at = dict(on_frames)
    spans = list(pairwise(on_frames))
    for halving in range(_HALVINGS):
        spans = [(a, b) for a, b in spans if seen_at[a].may_miss_contact(seen_at[b], scene.meter)]
        if not spans:
            break
        middles = [(a + b) / 2 for a, b in spans]
        shares = halving / _HALVINGS, (halving + 1) / _HALVINGS
        found = yield from stage(sample(scene, middles, look), *shares)
        seen_at.update(zip(middles, found, strict=True))
        spans = [half for a, b in spans for half in pairwise((a, (a + b) / 2, b))]
    # A contact that a frame on either side has already is not made longer.
    return {
        time: seen.without(on_frames[math.floor(time)]).without(on_frames[math.ceil(time)])
        for time, seen in seen_at.items()
        if time not in on_frames
    }
