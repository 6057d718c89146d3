"""On which frames a shadow touches each obstacle: by its guide, and exactly."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
from bpy.types import Material, Object

from ....core.errors import ShadowReachError
from ....core.jobs import Job, stage
from ....core.messages import quoted
from ....core.shadow.fitting import Box
from ....scene import roles
from ....scene.checks import object_list, require
from ....scene.evaluated_scene import EvaluatedScene
from ....scene.read.hierarchies import descendants, with_characters
from ...base.frames import frame_range, moments, runs, sample
from ...base.objects import require_guide
from ...formats.shadow import KIND, MAX_SUBSTEPS
from ...formats.storage import data_of
from ...live.state import runtime
from .. import guide as shadow_guide
from ..compute import ShadowSetup
from ..results import Contact
from .between_frames import Snapshot, find_between
from .contact_test import ContactTargets, ContactTest

_FRAMES_SHARE = 0.9  # Of the progress. The rest is for the times between frames.


@dataclass(frozen=True)
class ContactQuery:
    """What is asked of a guide. All is checked by `find`, so it may come straight from a user."""

    obstacles: Object | Iterable[Object]
    frame_start: int | None = None
    frame_end: int | None = None
    exact: bool = False  # Whether the contacts are the true shadow's, and not the guide's.
    substeps: int | None = None  # Moments in each frame. None for as many as the motion needs.
    materials: Material | Iterable[Material] | None = None
    whole_character: bool | None = None  # None for the guide's own setting.


@dataclass(frozen=True)
class ContactFrames:
    """For each frame, the numbers of the obstacles that the guide, and the shadow, touch."""

    query: ContactQuery
    targets: ContactTargets
    frames: range
    by_guide: list[set[int]]
    exactly: list[set[int]]
    in_shade: list[int]  # The frames on which the casters have no light, and so no shadow.

    def tally(self) -> tuple[int, int, int]:
        """Count the frames on which the guide touches, the shadow then does not, and it misses."""
        pairs = list(zip(self.by_guide, self.exactly, strict=True))
        rejected = sum(bool(guide and not shadow) for guide, shadow in pairs)
        missed = sum(bool(shadow - guide) for guide, shadow in pairs)
        return sum(map(bool, self.by_guide)), rejected, missed

    def contacts(self) -> list[Contact]:
        obstacles = self.targets.objects
        touched: list[list[int]] = [[] for _ in obstacles]
        found = self.exactly if self.query.exact else self.by_guide
        for frame, hits in zip(self.frames, found, strict=True):
            for number in hits:
                touched[number].append(frame)
        return [
            Contact(obstacle, *run)
            for obstacle, frames in zip(obstacles, touched, strict=True)
            for run in runs(frames)
        ]


def can_test(guide: Object) -> bool:
    """Return whether a guide follows a shadow from frame to frame."""
    data = data_of(guide)
    return data.kind == KIND and not data.shadow.swept


def find(
    guide: Object,
    query: ContactQuery,
    *,
    compare: bool = False,
    keyed_box: Callable[[], Box | None] | None = None,
) -> Job[ContactFrames]:
    """Test each frame, and moments between them. `keyed_box` is as in `ContactTest`.

    With `compare`, the true shadow is tested even if it is not asked for, to make the tally.
    """
    require_guide(guide, KIND, writing=False)
    shadow_guide.refuse_swept(guide)
    scene = EvaluatedScene.of(guide, roles.GUIDE)
    targets = _targets(query, scene)
    frames = frame_range(scene.original, query.frame_start, query.frame_end)
    _require_substeps(query.substeps)

    def look() -> Snapshot:
        setup = ShadowSetup.from_guide(guide, scene)
        if query.whole_character is not None:
            settings = replace(setup.settings, whole_character=bool(query.whole_character))
            setup = replace(setup, settings=settings)
        test = ContactTest(guide, setup, scene, targets, keyed_box)
        exactly = test.by_shadow(cut_out=query.exact) if query.exact or compare else None
        return Snapshot.of(test, exactly)

    times = moments(frames, query.substeps or 1)
    found = yield from stage(sample(scene, times, look), 0, _FRAMES_SHARE)
    if not any(len(corners) for seen in found for corners in seen.obstacles):
        raise ShadowReachError(
            "The obstacles have no visible geometry; guides, casters and the ground do not count. "
            "Choose or unhide meshes."
        )
    seen_at = dict(zip(times, found, strict=True))
    in_shade = [frame for frame in frames if seen_at[frame].is_in_shade]
    if query.substeps is None:
        between = yield from stage(find_between(scene, seen_at, look), _FRAMES_SHARE, 1)
        seen_at.update(between)

    # What is touched between two frames counts for the nearest.
    by_guide = [set[int]() for _ in frames]
    exactly = [set[int]() for _ in frames]
    for time, seen in seen_at.items():
        nearest = int(time - frames[0] + 0.5)
        by_guide[nearest] |= seen.by_guide
        exactly[nearest] |= seen.exactly or set()
    return ContactFrames(query, targets, frames, by_guide, exactly, in_shade)


def _targets(query: ContactQuery, scene: EvaluatedScene) -> ContactTargets:
    obstacles = object_list(query.obstacles, roles.OBSTACLE)
    for obstacle in obstacles:
        scene.check(obstacle, roles.OBSTACLE)
    given = query.materials
    is_many = isinstance(given, Iterable) and not isinstance(given, str)
    materials: list[Any] = [] if given is None else [*given] if is_many else [given]  # type: ignore[misc]
    for material in materials:
        require(material, Material, roles.MATERIAL)
    if materials:
        _require_used(materials, obstacles, scene)
    return ContactTargets(obstacles, materials)


def _require_used(
    materials: list[Material], obstacles: list[Object], scene: EvaluatedScene
) -> None:
    """Refuse materials that no obstacle has: "no contact" would then be a false all-clear."""
    level = runtime().index(scene)
    members = [obj.session_uid for obj in descendants(scene, with_characters(scene, obstacles))]
    rows = np.flatnonzero(np.isin(level.rows.owners, members)).tolist()
    used = {uid for row in rows for uid in level.materials(row)}
    if rows and used.isdisjoint(material.session_uid for material in materials):
        raise ShadowReachError(
            "No obstacle has the material {names}. Choose one of theirs, or none.",
            names=quoted(material.name for material in materials),
        )


def _require_substeps(substeps: object) -> None:
    if substeps is None:
        return
    is_whole = isinstance(substeps, Integral) and not isinstance(substeps, bool)
    if not is_whole or substeps not in range(1, MAX_SUBSTEPS + 1):
        raise ShadowReachError(
            "substeps cannot be {value}. Use a whole number from 1 to {limit}.",
            value=repr(substeps),
            limit=MAX_SUBSTEPS,
        )
