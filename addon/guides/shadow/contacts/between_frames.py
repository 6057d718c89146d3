"""Finds the contacts that begin and end between two frames."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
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
    """What one test finds touched at one time, and where things are, as `may_pass` takes them."""

    touched: set[int]
    shadow: Array
    shadow_width: float
    obstacles: list[Array]

    @classmethod
    def by_guide(cls, test: ContactTest) -> "Snapshot":
        box = test.box
        casters = _corners(test.casters)
        return cls(
            test.by_guide(),
            np.vstack([casters, box.corners]) if box else casters,
            float(box.size[:2].min()) if box else 0.0,
            [_corners(hierarchy) for hierarchy in test.obstacles],
        )

    @classmethod
    def by_shadow(cls, test: ContactTest) -> "Snapshot":
        """Seen from the lamp, the shadow is where the casters are. So this needs no box."""
        casters, *obstacles = map(_corners, (test.casters, *test.obstacles))
        if not len(casters):
            return cls(set(), casters, 0.0, obstacles)
        center = casters.mean(axis=0)
        width = float(np.ptp(casters, axis=0).min())
        shadow, *seen = (test.lamp.flatten(corners, center) for corners in (casters, *obstacles))
        return cls(test.by_shadow(), shadow, width, seen)

    def may_miss_contact(self, later: "Snapshot") -> bool:
        """Return whether an obstacle that neither time touches may be touched between them."""
        touched = self.touched | later.touched
        shadow = self.shadow, later.shadow
        width = min(self.shadow_width, later.shadow_width)
        return any(
            contact.may_pass(shadow, width, obstacle)
            for number, obstacle in enumerate(zip(self.obstacles, later.obstacles, strict=True))
            if number not in touched and all(map(len, (*shadow, *obstacle)))
        )


def _corners(hierarchy: Hierarchy) -> Array:
    corners = box_corners(merged(part.placed for part in hierarchy.surfaces))
    return contact.around(corners) if len(corners) > _MOST_CORNERS else corners


def find_between(
    scene: EvaluatedScene, on_frames: Mapping[float, Snapshot], look: Callable[[], Snapshot]
) -> Job[dict[float, set[int]]]:
    """Find the contacts that begin and end between two frames, by halving where one may hide."""
    seen_at = dict(on_frames)
    spans = list(pairwise(on_frames))
    for halving in range(_HALVINGS):
        spans = [(a, b) for a, b in spans if seen_at[a].may_miss_contact(seen_at[b])]
        if not spans:
            break
        middles = [(a + b) / 2 for a, b in spans]
        shares = halving / _HALVINGS, (halving + 1) / _HALVINGS
        found = yield from stage(sample(scene, middles, look), *shares)
        seen_at.update(zip(middles, found, strict=True))
        spans = [half for a, b in spans for half in pairwise((a, (a + b) / 2, b))]
    # A contact that a frame on either side has already is not made longer.
    return {
        time: seen.touched
        - on_frames[math.floor(time)].touched
        - on_frames[math.ceil(time)].touched
        for time, seen in seen_at.items()
        if time not in on_frames
    }
