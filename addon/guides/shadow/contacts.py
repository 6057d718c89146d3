"""On which frames a shadow touches each obstacle: by its guide, and exactly."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np
from bpy.types import Object

from ...core.errors import NoShadowError, ShadowReachError
from ...core.geometry.arrays import Array
from ...core.jobs import Job
from ...core.shadow.contact import footprint_near, touches
from ...core.shadow.fitting import Box
from ...core.shadow.projection import Ground
from ...scene import roles
from ...scene.checks import object_list
from ...scene.counters import work
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.families import Family, read_families
from ...scene.index.receivers import NO_ROWS
from ...scene.write.keyframes import split_scale
from ..frames import frame_range, moments, runs, sample
from ..objects import require_guide
from ..results import Contact
from ..storage import data_of
from . import guide as shadow_guide
from .casting import Casting
from .compute import Fit, Setup, casting_of
from .storage import KIND, MAX_SUBSTEPS


@dataclass(frozen=True)
class Findings:
    """For each frame, the numbers of the obstacles that the guide, and the shadow, touch."""

    obstacles: list[Object]
    frames: range
    substeps: int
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
    substeps: int = 1,
) -> Job[Findings]:
    """The exact test is costly, so it is made only if asked for."""
    require_guide(guide, KIND, writing=False)
    shadow_guide.refuse_swept(guide)
    scene = EvaluatedScene.of(guide, roles.GUIDE)
    listed = object_list(obstacles, roles.OBSTACLE)
    for obstacle in listed:
        scene.check(obstacle, roles.OBSTACLE)
    frames = frame_range(scene.original, frame_start, frame_end)
    if (
        isinstance(substeps, bool)
        or not isinstance(substeps, Integral)
        or not 0 < substeps <= MAX_SUBSTEPS
    ):
        raise ShadowReachError(
            "substeps cannot be {value}. Use a whole number from 1 to {limit}.",
            value=repr(substeps),
            limit=MAX_SUBSTEPS,
        )
    has_geometry = False

    def test() -> tuple[set[int], set[int]]:
        nonlocal has_geometry
        moment = Moment(guide, Setup.from_guide(guide, scene), scene, listed)
        has_geometry |= any(family.parts for family in moment.obstacles)
        return moment.by_guide(), moment.exactly() if exact else set()

    times = moments(frames, substeps)
    found = yield from sample(scene, times, test)
    if not has_geometry:
        raise ShadowReachError(
            "The obstacles have no visible geometry; guides, casters and the ground do not count. "
            "Choose or unhide meshes."
        )
    by_guide, exactly = ([set[int]() for _ in frames] for _ in range(2))
    for time, (guide_hits, shadow_hits) in zip(times, found, strict=True):
        nearest = int(time - frames[0] + 0.5)
        by_guide[nearest] |= guide_hits
        exactly[nearest] |= shadow_hits
    return Findings(listed, frames, substeps, by_guide, exactly)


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

    def by_guide(self) -> set[int]:
        """The obstacles that a game's collider would say are touched."""
        if data_of(self._guide).baked:
            # Where its keys put it, because that is what the game gets.
            (pose,), (size,) = split_scale(self._scene.matrix(self._guide, roles.GUIDE)[None])
            box = Box(Ground(pose[:3, 3], pose[:3, :3].T), np.abs(size))
            return self._touching(box, box.footprint) if size.any() else set()
        try:
            fit = self.fit()
        except NoShadowError:
            return set()
        if fit.settings.shape == "EXACT":
            return self._landed_on(fit.casting)
        return self._touching(fit.box, fit.footprint())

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
            footprint = footprint_near(family.meshes, box) if family.parts else None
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
