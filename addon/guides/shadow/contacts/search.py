"""On which frames a shadow touches each obstacle: by its guide, and exactly."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from numbers import Integral

import numpy as np
from bpy.types import Object

from ....core.errors import NoShadowError, ShadowReachError
from ....core.geometry.arrays import Array
from ....core.geometry.placed_meshes import box_corners, merged
from ....core.jobs import Job, stage
from ....core.shadow import passing
from ....core.shadow.contact import footprint_near, touches
from ....core.shadow.fitting import Box
from ....core.shadow.projection import Ground
from ....scene import roles
from ....scene.checks import object_list
from ....scene.counters import work
from ....scene.evaluated_scene import EvaluatedScene
from ....scene.index.receivers import NO_ROWS
from ....scene.read.hierarchies import Family, read_families
from ....scene.write.keyframes import split_scale
from ...base.frames import frame_range, moments, runs, sample
from ...base.objects import require_guide
from ...base.vectors import Contact
from ...formats.shadow import KIND, MAX_SUBSTEPS
from ...formats.storage import data_of
from .. import guide as shadow_guide
from ..casting import Casting
from ..compute import Fit, Setup, casting_of

_FRAMES_SHARE = 0.9  # Of the progress. The rest is for the times between frames.
_HALVINGS = 6  # So the finest step is a 64th of a frame.
_MOST_CORNERS = 400  # That are kept for each obstacle and frame.


@dataclass(frozen=True)
class Findings:
    """For each frame, the numbers of the obstacles that the guide, and the shadow, touch."""

    obstacles: list[Object]
    frames: range
    substeps: int | None  # None if the motion decided.
    by_guide: list[set[int]]
    exactly: list[set[int]]

    def tally(self) -> tuple[int, int, int]:
        """Counts of frames: the guide touches; the shadow then does not; the guide misses."""
        pairs = list(zip(self.by_guide, self.exactly, strict=True))
        rejected = sum(bool(guide and not shadow) for guide, shadow in pairs)
        missed = sum(bool(shadow - guide) for guide, shadow in pairs)
        return sum(map(bool, self.by_guide)), rejected, missed

    def contacts(self, exact: bool) -> list[Contact]:
        touched: list[list[int]] = [[] for _ in self.obstacles]
        for frame, hits in zip(self.frames, self.exactly if exact else self.by_guide, strict=True):
            for number in hits:
                touched[number].append(frame)
        return [
            Contact(obstacle, *run)
            for obstacle, frames in zip(self.obstacles, touched, strict=True)
            for run in runs(frames)
        ]


def can_test(guide: Object) -> bool:
    """Whether a guide follows a shadow from frame to frame."""
    data = data_of(guide)
    return data.kind == KIND and not data.shadow.swept


def find(
    guide: Object,
    obstacles: Object | Iterable[Object],
    frame_start: int | None,
    frame_end: int | None,
    *,
    exact: bool,
    substeps: int | None = None,
) -> Job[Findings]:
    """Test each frame, and `substeps` moments in each, or else as many as the motion needs.

    The exact test is costly, so it is made only if asked for.
    """
    require_guide(guide, KIND, writing=False)
    shadow_guide.refuse_swept(guide)
    scene = EvaluatedScene.of(guide, roles.GUIDE)
    listed = object_list(obstacles, roles.OBSTACLE)
    for obstacle in listed:
        scene.check(obstacle, roles.OBSTACLE)
    frames = frame_range(scene.original, frame_start, frame_end)
    if substeps is not None and (
        isinstance(substeps, bool)
        or not isinstance(substeps, Integral)
        or not 0 < substeps <= MAX_SUBSTEPS
    ):
        raise ShadowReachError(
            "substeps cannot be {value}. Use a whole number from 1 to {limit}.",
            value=repr(substeps),
            limit=MAX_SUBSTEPS,
        )

    def look() -> _Seen:
        return _Seen.of(Moment(guide, Setup.from_guide(guide, scene), scene, listed), exact)

    times = moments(frames, substeps or 1)
    found = yield from stage(sample(scene, times, look), 0, _FRAMES_SHARE)
    if not any(len(corners) for seen in found for corners in seen.obstacles):
        raise ShadowReachError(
            "The obstacles have no visible geometry; guides, casters and the ground do not count. "
            "Choose or unhide meshes."
        )
    seen_at = dict(zip(times, found, strict=True))
    if substeps is None:
        between = yield from stage(_between_frames(scene, seen_at, look), _FRAMES_SHARE, 1)
        seen_at.update(between)
    by_guide = [set[int]() for _ in frames]
    exactly = [set[int]() for _ in frames]
    for time, seen in seen_at.items():
        nearest = int(time - frames[0] + 0.5)
        by_guide[nearest] |= seen.by_guide
        exactly[nearest] |= seen.exactly or set()
    return Findings(listed, frames, substeps, by_guide, exactly)


@dataclass(frozen=True)
class _Seen:
    """What is touched at one time, and where things are then, as `passing` takes them."""

    by_guide: set[int]
    exactly: set[int] | None  # None if the true shadow was not tested.
    shadow: Array  # All the way from the casters to their box.
    shadow_width: float
    obstacles: list[Array]

    @classmethod
    def of(cls, moment: "Moment", exact: bool) -> "_Seen":
        by_guide = moment.by_guide()
        box = moment.box()
        shadow = _corners(moment.casters)
        return cls(
            by_guide,
            moment.exactly() if exact else None,
            np.vstack([shadow, box.corners]) if box else shadow,
            float(box.size[:2].min()) if box else 0.0,
            [_corners(family) for family in moment.obstacles],
        )

    def may_miss_contact(self, later: "_Seen", meter: float) -> bool:
        """Return whether an obstacle that neither time touches may be touched between them."""
        touched = self.by_guide | later.by_guide
        if self.exactly is not None and later.exactly is not None:
            touched &= self.exactly | later.exactly
        shadow = self.shadow, later.shadow
        width = min(self.shadow_width, later.shadow_width)
        return any(
            passing.may_pass(shadow, width, obstacle, meter)
            for number, obstacle in enumerate(zip(self.obstacles, later.obstacles, strict=True))
            if number not in touched and all(map(len, (*shadow, *obstacle)))
        )

    def without(self, other: "_Seen") -> "_Seen":
        """Return this, less the contacts that the other has."""
        exactly = self.exactly and self.exactly - (other.exactly or set())
        return replace(self, by_guide=self.by_guide - other.by_guide, exactly=exactly)


def _corners(family: Family) -> Array:
    corners = box_corners(merged(part.placed for part in family.surfaces))
    return passing.extremes(corners) if len(corners) > _MOST_CORNERS else corners


def _between_frames(
    scene: EvaluatedScene, on_frames: Mapping[float, _Seen], look: Callable[[], _Seen]
) -> Job[dict[float, _Seen]]:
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


class Moment:
    """A guide's casters and its obstacles, as they are now."""

    def __init__(
        self, guide: Object, setup: Setup, scene: EvaluatedScene, obstacles: Sequence[Object]
    ) -> None:
        self._guide, self._setup, self._scene = guide, setup, scene
        groups = [setup.casters, *([obstacle] for obstacle in obstacles)]
        self.casters, *self.obstacles = read_families(
            scene, groups, [setup.settings.ground], apart=True
        )
        self._fit: Fit | None = None

    def fit(self) -> Fit:
        self._fit = self._fit or Fit(self._setup, self._scene, self.casters)
        return self._fit

    def box(self) -> Box | None:
        """Return the guide's box, or None if there is no shadow."""
        if data_of(self._guide).baked:
            # Where its keys put it, because that is what the game gets.
            (pose,), (size,) = split_scale(self._scene.matrix(self._guide, roles.GUIDE)[None])
            return Box(Ground(pose[:3, 3], pose[:3, :3].T), np.abs(size)) if size.any() else None
        try:
            return self.fit().box
        except NoShadowError:
            return None

    def by_guide(self) -> set[int]:
        """The obstacles that a game's collider would say are touched."""
        box = self.box()
        if box is None:
            return set()
        if data_of(self._guide).baked:
            return self._touching(box, box.footprint)
        if self._setup.settings.shape == "EXACT":
            return self._landed_on(self.fit().casting)
        return self._touching(box, self.fit().footprint())

    def exactly(self) -> set[int]:
        """The obstacles on whose own triangles some of the shadow lands."""
        if self._fit and self._fit.has_cast and self._setup.settings.source == "GEOMETRY":
            return self._landed_on(self._fit.casting)
        casting = casting_of(self._setup, self._scene, self.casters)
        return self._landed_on(casting) if casting else set()

    def _touching(self, box: Box, outline: Array) -> set[int]:
        touched = set()
        for number, family in enumerate(self.obstacles):
            work["obstacles tested"] += 1
            family.refuse_broken()
            meshes = merged(part.placed for part in family.surfaces)
            footprint = footprint_near(meshes, box) if meshes else None
            if footprint is not None and touches(footprint, outline):
                touched.add(number)
        return touched

    def _landed_on(self, casting: Casting) -> set[int]:
        receivers, beams = casting.receivers, casting.casters.beams
        lit = _in_any(
            receivers.among(np.arange(len(receivers.level.rows.owners)), beam) for beam in beams
        )
        owners = receivers.level.rows.owners[lit]
        near = {
            number: rows
            for number, family in enumerate(self.obstacles)
            if len(rows := lit[np.isin(owners, _ids(family))])
        }
        # Obstacles that are part of the level are all tested in one go. Any other is added alone,
        # so that no obstacle's contacts depend on which others are listed.
        level = _in_any(map(receivers.rows_in, beams)) if casting.on_scene and near else NO_ROWS
        together = [number for number, rows in near.items() if np.isin(rows, level).all()]
        touched = set()
        for group in filter(
            None, [together, *([number] for number in near.keys() - set(together))]
        ):
            landed = casting.cast(np.concatenate([near[number] for number in group])).owners
            touched |= {number for number in group if np.isin(near[number], landed).any()}
        return touched


def _ids(family: Family) -> list[int]:
    return [part.owner.session_uid for part in family.parts]


def _in_any(rows: Iterable[Array]) -> Array:
    return np.unique(np.concatenate([NO_ROWS, *rows]))
