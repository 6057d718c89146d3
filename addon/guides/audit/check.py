"""Refreshes a file's guides and judges its marks: what a build is gated on."""

from collections.abc import Collection
from dataclasses import dataclass

import bpy
from bpy.types import Object, Scene

from ...core.errors import ShadowReachError
from ...core.jobs import Job, in_turn, stage
from ...core.messages import quoted
from ...scene.evaluated_scene import EvaluatedScene
from .. import kinds
from ..base.kind import Verdict
from ..base.objects import guides_in
from ..base.vectors import MarkResult
from ..formats.storage import data_of
from ..outdated import hindrance
from ..refresh import refresh
from . import guide as reach_guide
from . import marks
from .audit import Audit
from .marks import Mark
from .report import FAILING, failures


@dataclass(frozen=True)
class GuideResult:
    guide: str
    kind: str
    problem: str | None
    status: str | None
    scene: str


@dataclass(frozen=True)
class CheckedMark:
    result: MarkResult
    guide: str  # The map that judged it.
    scene: str


@dataclass(frozen=True)
class CheckedMap:
    audit: Audit
    guide: str
    scene: str
    passed: bool  # As far as its findings go.


@dataclass(frozen=True)
class CheckResult:
    guides: list[GuideResult]
    marks: list[CheckedMark]
    maps: list[CheckedMap]

    @property
    def passed(self) -> bool:
        verdicts = [mark.result.passed for mark in self.marks] + [each.passed for each in self.maps]
        return all(verdicts) and not any(guide.problem for guide in self.guides)


def check(fresh: Collection[Object] = (), fail_on: Collection[str] = ()) -> Job[CheckResult]:
    """Check every scene. A file with nothing to check is refused: it must not pass.

    The `fresh` guides were just made. Leaks fail it, and so do the findings in `fail_on`.
    """
    for scene in bpy.data.scenes:
        if lost := [mark.name for mark in marks.marks_in(scene) if mark.lost_its_map]:
            raise ShadowReachError(
                "The map of these marks was deleted: {names}. Use Clear Deleted Marks.",
                names=quoted(lost),
            )
        if marks.marks_in(scene) and not reach_guide.maps_in(scene):
            raise ShadowReachError(
                'The scene "{name}" has marks, but no reach map to test them with. '
                "Give --start or --start-at, or save a map in the file.",
                name=scene.name,
            )
        for guide in reach_guide.maps_in(scene):
            require_purpose(guide.name, marks.marks_of(scene, guide), fail_on)
    scenes = [scene for scene in bpy.data.scenes if _guides_to_check(scene)]
    if not scenes:
        raise ShadowReachError(
            "The file has no guides or marks, so there is nothing to check. "
            "Give --start or --start-at, or save a map and marks in it."
        )
    if fail_on and not any(map(reach_guide.maps_in, scenes)):
        raise ShadowReachError("--fail-on needs a reach map. Give --start or --start-at.")
    results = yield from in_turn([_check_scene(scene, fresh, fail_on) for scene in scenes])
    return CheckResult(
        [row for result in results for row in result.guides],
        [row for result in results for row in result.marks],
        [row for result in results for row in result.maps],
    )


def require_purpose(name: str, own_marks: Collection[Mark], fail_on: Collection[str]) -> None:
    """Refuse a map that could not fail. With no marks there are no leaks."""
    if not own_marks and not set(fail_on) - set(FAILING):
        raise ShadowReachError(
            'The map "{name}" has no play area and no marks, so nothing could fail the check. '
            "Use Add Play Area, or give --play-area, --must-reach, --must-not-reach or --fail-on.",
            name=name,
        )


def _guides_to_check(scene: Scene) -> list[Object]:
    """One of an unknown kind is among them, and fails."""
    return [
        g for g in guides_in(scene) if kinds.kind_among(g, kinds.ALL) in (None, *kinds.COMPUTED)
    ]


def _check_scene(
    original: Scene, fresh: Collection[Object], fail_on: Collection[str]
) -> Job[CheckResult]:
    scene = EvaluatedScene.of_scene(original)
    found = yield from in_turn(
        [_check_guide(guide, scene, guide in fresh) for guide in _guides_to_check(original)]
    )
    judged = [
        CheckedMark(mark, row.guide, row.scene) for row, verdict in found for mark in verdict.marks
    ]
    # A map of one region has no say on marks that lie in another.
    covered = {mark.result.object for mark in judged if not marks.is_outside(mark.result)}
    judged = [m for m in judged if not marks.is_outside(m.result) or m.result.object not in covered]
    sound = {row.guide for row, _ in found if not row.problem}
    audits = {
        g.name: reach_guide.stored_audit(g, scene)
        for g in reach_guide.maps_in(original)
        if g.name in sound
    }
    maps = [
        CheckedMap(audit, name, original.name, not failures(audit, fail_on))
        for name, audit in audits.items()
    ]
    return CheckResult([row for row, _ in found], judged, maps)


def _check_guide(
    guide: Object, scene: EvaluatedScene, is_fresh: bool
) -> Job[tuple[GuideResult, Verdict]]:
    """Each guide is refreshed as soon as it is worked out, because its verdict is read from it."""
    name = guide.name
    kind_name = data_of(guide).kind
    verdict = Verdict()
    try:
        kind = kinds.require_kind(guide, kinds.COMPUTED)
        problem = ""
        if kind.is_over_frames(guide):
            problem = yield from stage(kind.wrong_answer(guide, scene), 0, 0.5)
        elif not is_fresh:
            guide = (yield from stage(refresh(guide, scene), 0, 0.5)).commit()
            if cause := hindrance(guide, kind):
                scene.layer.update()
                problem = (yield from stage(kind.wrong_answer(guide, scene), 0.5, 0.5)) and cause
        problem = problem or (yield from stage(kind.wrong_findings(guide), 0.5, 1))
        verdict = kind.verdict(guide, scene)
    except ShadowReachError as error:
        problem = error.message
    return GuideResult(
        name, kind_name, problem or None, verdict.status, scene.original.name
    ), verdict
