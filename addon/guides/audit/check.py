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
from ..base.objects import guides_in
from ..formats.reach import OF_LIGHT
from ..formats.storage import data_of
from ..light import guide as light_guide
from ..light.compute import Mapped
from ..light.marks import Judged
from ..marks import scene_marks
from ..marks.scene_marks import Mark, MarkResult
from ..outdated import hindrance
from ..reach.guide import maps_in
from ..reach.setup import ReachSetup
from ..refresh import refresh
from . import audited_maps, marks
from .audit import Audit
from .verdict import Ruling, Verdict, can_fail


@dataclass(frozen=True)
class GuideResult:
    guide: str
    kind: str
    problem: str | None
    status: str | None
    scene: str


@dataclass(frozen=True)
class CheckedMap:
    audit: Audit
    guide: str
    scene: str
    marks: list[MarkResult]  # Those that it has a say on.
    verdict: Verdict


@dataclass(frozen=True)
class CheckedLight:
    mapped: Mapped
    guide: str
    scene: str
    marks: list[Judged]  # Those that it has a say on.
    meter: float


@dataclass(frozen=True)
class CheckResult:
    guides: list[GuideResult]
    maps: list[CheckedMap]
    lights: list[CheckedLight]

    @property
    def ruling(self) -> Ruling:
        rulings = {each.verdict.ruling for each in self.maps}
        is_lit_right = all(mark.result.passed for each in self.lights for mark in each.marks)
        if (
            Ruling.FAILED in rulings
            or not is_lit_right
            or any(each.problem for each in self.guides)
        ):
            return Ruling.FAILED
        return Ruling.NOT_PROVEN if Ruling.NOT_PROVEN in rulings else Ruling.PASSED


def check(fresh: Collection[Object] = (), fail_on: Collection[str] = ()) -> Job[CheckResult]:
    """Check every scene. A file with nothing to check is refused: it must not pass.

    The `fresh` guides were just made. Leaks fail it, and so do the findings in `fail_on`.
    """
    for scene in bpy.data.scenes:
        lost = [mark.name for mark in scene_marks.marks_in(scene) if mark.lost_its_map]
        if lost:
            raise ShadowReachError(
                "The map of these marks was deleted: {names}. Use Clear Deleted Marks.",
                names=quoted(lost),
            )
        are_of_light = {mark.expect in OF_LIGHT for mark in scene_marks.marks_in(scene)}
        if True in are_of_light and not light_guide.maps_in(scene):
            raise ShadowReachError(
                'The scene "{name}" has marks for light, but no light map to test them with. '
                "Save one in the file, or use the light command.",
                name=scene.name,
            )
        if False in are_of_light and not maps_in(scene):
            raise ShadowReachError(
                'The scene "{name}" has marks, but no reach map to test them with. '
                "Give --start or --start-at, or save a map in the file.",
                name=scene.name,
            )
        for guide in maps_in(scene):
            require_purpose(guide.name, own_marks(guide, scene), fail_on)
    scenes = [scene for scene in bpy.data.scenes if _guides_to_check(scene)]
    if not scenes:
        raise ShadowReachError(
            "The file has no guides or marks, so there is nothing to check. "
            "Give --start or --start-at, or save a map and marks in it."
        )
    if fail_on and not any(map(maps_in, scenes)):
        raise ShadowReachError("--fail-on needs a reach map. Give --start or --start-at.")
    results = yield from in_turn([_check_scene(scene, fresh, fail_on) for scene in scenes])
    return CheckResult(
        [row for result in results for row in result.guides],
        [row for result in results for row in result.maps],
        [row for result in results for row in result.lights],
    )


def require_purpose(name: str, own: Collection[Mark], fail_on: Collection[str]) -> None:
    """Refuse a map that could not fail."""
    if not can_fail(len(own), fail_on):
        raise ShadowReachError(
            'The map "{name}" has no play area and no marks, so nothing could fail the check. '
            "Use Add Play Area, or give --play-area, --must-reach, --must-not-reach or --fail-on.",
            name=name,
        )


def own_marks(guide: Object, scene: Scene) -> list[Mark]:
    """Return a map's marks. If its settings cannot be read, its refresh will say so."""
    try:
        return marks.marks_of(scene, ReachSetup.from_guide(guide, EvaluatedScene.of_scene(scene)))
    except ShadowReachError:
        return scene_marks.marks_in(scene)


def _guides_to_check(scene: Scene) -> list[Object]:
    """One of an unknown kind is among them, and fails."""
    return [
        g for g in guides_in(scene) if kinds.kind_among(g, kinds.ALL) in (None, *kinds.COMPUTED)
    ]


def _check_scene(
    original: Scene, fresh: Collection[Object], fail_on: Collection[str]
) -> Job[CheckResult]:
    scene = EvaluatedScene.of_scene(original)
    guides = yield from in_turn(
        [_check_guide(guide, scene, guide in fresh) for guide in _guides_to_check(original)]
    )
    sound = {row.guide for row in guides if not row.problem}
    audits = {
        guide.name: audited_maps.stored_audit(guide, scene)
        for guide in maps_in(original)
        if guide.name in sound
    }
    results = {name: [each.result for each in audit.judged] for name, audit in audits.items()}
    covered = {
        mark.object for own in results.values() for mark in own if not marks.is_outside(mark)
    }
    maps = []
    for name, audit in audits.items():
        # A map of one region has no say on marks that lie in another's.
        own = [
            mark
            for mark in results[name]
            if not (marks.is_outside(mark) and mark.object in covered)
        ]
        verdict = audit.verdict(own, fail_on)
        maps.append(CheckedMap(audit, name, original.name, list(marks.with_verdicts(own)), verdict))
    own_lights = [guide for guide in light_guide.maps_in(original) if guide.name in sound]
    return CheckResult(guides, maps, _checked_lights(own_lights, scene))


def _checked_lights(guides: list[Object], scene: EvaluatedScene) -> list[CheckedLight]:
    """These were just refreshed. A map of one region has no say on marks in another's."""
    maps = {guide.name: light_guide.last_map(guide, scene) for guide in guides}
    covered = {
        each.result.object for own in maps.values() for each in own.marks if each.tile is not None
    }
    return [
        CheckedLight(
            mapped,
            name,
            scene.original.name,
            [
                each
                for each in mapped.marks
                if each.tile is not None or each.result.object not in covered
            ],
            scene.meter,
        )
        for name, mapped in maps.items()
    ]


def _check_guide(guide: Object, scene: EvaluatedScene, is_fresh: bool) -> Job[GuideResult]:
    """Refresh a guide, unless it is fresh or was made for a range of frames, and test it."""
    name = guide.name
    kind_name = data_of(guide).kind
    status = None
    try:
        kind = kinds.require_kind(guide, kinds.COMPUTED)
        problem = ""
        if kind.is_over_frames(guide):
            problem = yield from stage(kind.wrong_answer(guide, scene), 0, 0.5)
        elif not is_fresh:
            guide = (yield from stage(refresh(guide, scene), 0, 0.5)).commit()
            cause = hindrance(guide, kind)
            if cause:
                scene.layer.update()
                problem = (yield from stage(kind.wrong_answer(guide, scene), 0.5, 0.5)) and cause
        problem = problem or (yield from stage(kind.wrong_findings(guide), 0.5, 1))
        status = kind.status(guide, scene)
    except ShadowReachError as error:
        problem = error.message
    return GuideResult(name, kind_name, problem or None, status, scene.original.name)
