"""On which frames a shadow touches each obstacle: by its guide, and exactly."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral

from bpy.types import Object

from ....core.errors import ShadowReachError
from ....core.jobs import Job, stage
from ....scene import roles
from ....scene.checks import object_list
from ....scene.evaluated_scene import EvaluatedScene
from ...base.frames import frame_range, moments, runs, sample
from ...base.objects import require_guide
from ...formats.shadow import KIND, MAX_SUBSTEPS
from ...formats.storage import data_of
from .. import guide as shadow_guide
from ..compute import ShadowSetup
from ..results import Contact
from .between_frames import Snapshot, find_between
from .contact_test import ContactTest

_FRAMES_SHARE = 0.9  # Of the progress. The rest is for the times between frames.


@dataclass(frozen=True)
class ContactFrames:
    """For each frame, the numbers of the obstacles that the guide, and the shadow, touch."""

    obstacles: list[Object]
    frames: range
    substeps: int | None  # None if the motion decided.
    by_guide: list[set[int]]
    exactly: list[set[int]]

    def tally(self) -> tuple[int, int, int]:
        """Return counts of frames: the guide touches; the shadow then does not;
        the guide misses.
        """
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
    """Return whether a guide follows a shadow from frame to frame."""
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
) -> Job[ContactFrames]:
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

    def look() -> Snapshot:
        return Snapshot.of(
            ContactTest(guide, ShadowSetup.from_guide(guide, scene), scene, listed), exact
        )

    times = moments(frames, substeps or 1)
    found = yield from stage(sample(scene, times, look), 0, _FRAMES_SHARE)
    if not any(len(corners) for seen in found for corners in seen.obstacles):
        raise ShadowReachError(
            "The obstacles have no visible geometry; guides, casters and the ground do not count. "
            "Choose or unhide meshes."
        )
    seen_at = dict(zip(times, found, strict=True))
    if substeps is None:
        between = yield from stage(find_between(scene, seen_at, look), _FRAMES_SHARE, 1)
        seen_at.update(between)
    by_guide = [set[int]() for _ in frames]
    exactly = [set[int]() for _ in frames]
    for time, seen in seen_at.items():
        nearest = int(time - frames[0] + 0.5)
        by_guide[nearest] |= seen.by_guide
        exactly[nearest] |= seen.exactly or set()
    return ContactFrames(listed, frames, substeps, by_guide, exactly)
