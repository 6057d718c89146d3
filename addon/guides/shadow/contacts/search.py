"""On which frames a shadow touches each obstacle: by its guide, and exactly."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from bpy.types import Material, Object

from ....core.errors import ShadowReachError
from ....core.jobs import Job, in_turn, stage
from ....core.messages import quoted
from ....scene import roles
from ....scene.checks import object_list, require
from ....scene.evaluated_scene import EvaluatedScene
from ....scene.read.hierarchies import descendants, with_characters
from ....scene.read.wholes import Brought, Wholes, with_brought
from ...base.frames import frame_range, moments, runs, sample
from ...base.objects import require_guide
from ...base.session import runtime
from ...formats.shadow import KIND, MAX_SUBSTEPS
from ...formats.storage import data_of
from .. import guide as shadow_guide
from ..compute import ShadowSetup
from ..results import Contact
from .between_frames import Snapshot, find_between
from .contact_test import ContactTargets, ContactTest, Keys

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
    brought: Brought | None = None  # What the obstacles brought before. None to find that now.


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
        """Return those of the test that was asked for."""
        return self._runs(self.exactly if self.query.exact else self.by_guide)

    def shadow_contacts(self) -> list[Contact]:
        return self._runs(self.exactly)

    def guide_contacts(self) -> list[Contact]:
        return self._runs(self.by_guide)

    def _runs(self, found: list[set[int]]) -> list[Contact]:
        obstacles = self.targets.objects
        touched: list[list[int]] = [[] for _ in obstacles]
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
    keys: Keys | None = None,
) -> Job[ContactFrames]:
    """Test each frame, and moments between them. `keys` are as in `ContactTest`.

    With `compare`, both the guide and the true shadow are tested, and not just what is asked for.
    """
    require_guide(guide, KIND, writing=False)
    shadow_guide.refuse_swept(guide)
    scene = EvaluatedScene.of(guide, roles.GUIDE)
    frames = frame_range(scene.original, query.frame_start, query.frame_end)
    _require_substeps(query.substeps)

    def setup_now() -> ShadowSetup:
        setup = ShadowSetup.from_guide(guide, scene)
        settings = setup.settings
        if query.whole_character is not None:
            settings = replace(settings, whole_character=bool(query.whole_character))
        # A hull is all that is needed of an Exact shape, and is never refused for detail.
        return replace(setup, settings=replace(settings, shape="HULL") if is_exact else settings)

    stored = data_of(guide).shadow
    is_exact = stored.shape == "EXACT"
    targets = _targets(query, setup_now(), scene)
    # An Exact shape is the shadow itself, so one test serves for both.
    guide_test = (
        Snapshot.by_shadow if is_exact and stored.source == "GEOMETRY" else Snapshot.by_guide
    )
    asked_for = Snapshot.by_shadow if query.exact else guide_test
    tests = list(dict.fromkeys([guide_test, Snapshot.by_shadow] if compare else [asked_for]))

    def look(test: Callable[[ContactTest], Snapshot]) -> Snapshot:
        return test(ContactTest(guide, setup_now(), scene, targets, keys))

    def look_at_all() -> tuple[list[Snapshot], bool]:
        now = ContactTest(guide, setup_now(), scene, targets, keys)
        is_in_shade = compare and now.is_in_shade()
        return [test(now) for test in tests], is_in_shade

    times = moments(frames, query.substeps or 1)
    found = yield from stage(sample(scene, times, look_at_all), 0, _FRAMES_SHARE)
    if not any(len(corners) for seen, _ in found for corners in seen[0].obstacles):
        raise ShadowReachError(
            "The obstacles have no visible geometry; guides, casters and the ground do not count. "
            "Choose or unhide meshes."
        )
    in_shade = [
        int(time) for time, (_, is_in) in zip(times, found, strict=True) if is_in and time % 1 == 0
    ]

    def frames_of(number: int) -> Job[list[set[int]]]:
        """Finish one of the tests. What is touched between two frames counts for the nearest."""
        seen_at = {time: seen[number] for time, (seen, _) in zip(times, found, strict=True)}
        touched = {time: seen.touched for time, seen in seen_at.items()}
        if query.substeps is None:
            touched |= yield from find_between(scene, seen_at, partial(look, tests[number]))
        by_frame = [set[int]() for _ in frames]
        for time, numbers in touched.items():
            by_frame[int(time - frames[0] + 0.5)] |= numbers
        return by_frame

    jobs = [frames_of(number) for number in range(len(tests))]
    results = dict(zip(tests, (yield from stage(in_turn(jobs), _FRAMES_SHARE, 1)), strict=True))
    untested = [set[int]() for _ in frames]
    by_guide, exactly = (results.get(test, untested) for test in (guide_test, Snapshot.by_shadow))
    return ContactFrames(query, targets, frames, by_guide, exactly, in_shade)


def _targets(query: ContactQuery, setup: ShadowSetup, scene: EvaluatedScene) -> ContactTargets:
    obstacles = object_list(query.obstacles, roles.OBSTACLE)
    for obstacle in obstacles:
        scene.check(obstacle, roles.OBSTACLE)
    given = query.materials
    is_many = isinstance(given, Iterable) and not isinstance(given, str)
    materials: list[Any] = [] if given is None else [*given] if is_many else [given]  # type: ignore[misc]
    for material in materials:
        require(material, Material, roles.MATERIAL)
    brought = query.brought
    if brought is None:
        brought = obstacle_wholes(setup, scene).brought_by(obstacles)
    if materials:
        _require_used(materials, with_brought(obstacles, brought), scene)
    return ContactTargets(obstacles, brought, materials)


def obstacle_wholes(setup: ShadowSetup, scene: EvaluatedScene) -> Wholes:
    return Wholes(scene, with_characters(scene, [*setup.casters, *setup.brought_by_casters]))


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
