"""Refreshes a scene's guides and judges its marks: what a build is gated on."""

from dataclasses import dataclass

from bpy.types import Object

from ..core.errors import ShadowReachError
from ..core.jobs import Job, in_turn
from ..scene.evaluated_scene import EvaluatedScene
from . import kinds
from .kind import Verdict
from .objects import guides_in
from .reach import guide as reach_guide
from .reach import marks
from .refresh import refresh
from .results import MarkResult
from .storage import data_of


@dataclass(frozen=True)
class GuideResult:
    guide: str
    kind: str
    problem: str | None
    status: str | None


@dataclass(frozen=True)
class CheckResult:
    guides: list[GuideResult]
    marks: list[MarkResult]

    @property
    def passed(self) -> bool:
        return all(mark.passed for mark in self.marks) and not any(g.problem for g in self.guides)


def check(scene: EvaluatedScene) -> Job[CheckResult]:
    """Each guide is refreshed as soon as it is worked out, because its verdict is read from it."""
    if marks.marks_in(scene.original) and not reach_guide.maps_in(scene):
        raise ShadowReachError(
            "The file has marks, but no reach map to test them with. "
            "Add one: reach --start NAME --save FILE."
        )
    guides = [g for g in guides_in(scene.original) if not _is_only_drawn(g)]
    found = yield from in_turn([_check_guide(guide, scene) for guide in guides])
    judged = [mark for _, verdict in found for mark in verdict.marks]
    # A map of one region has no say on marks that lie in another.
    placed = {mark.object for mark in judged if mark.on_floor}
    judged = [mark for mark in judged if mark.on_floor or mark.object not in placed]
    return CheckResult([row for row, _ in found], judged)


def _is_only_drawn(guide: Object) -> bool:
    return kinds.kind_among(guide, kinds.ALL) not in (None, *kinds.COMPUTED)


def _check_guide(guide: Object, scene: EvaluatedScene) -> Job[tuple[GuideResult, Verdict]]:
    name, kind = guide.name, data_of(guide).kind
    try:
        fresh = (yield from refresh(guide)).commit()
        verdict = kinds.require_kind(fresh, kinds.COMPUTED).verdict(fresh, scene)
    except ShadowReachError as error:
        return GuideResult(name, kind, error.message, None), Verdict()
    return GuideResult(name, kind, None, verdict.status), verdict
