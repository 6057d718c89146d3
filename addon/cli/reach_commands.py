"""The commands that map and audit a level: `reach` and `check`."""

from argparse import Namespace
from collections.abc import Collection, Iterator

from bpy.types import Object

from ..core.jobs import Job, in_turn, stage
from ..core.messages import Message
from ..files import report_page
from ..guides.audit import audited_maps, marks
from ..guides.audit.check import (
    CheckedLight,
    CheckedMap,
    CheckResult,
    GuideResult,
    check,
    require_purpose,
)
from ..guides.audit.report.map_report import MapReport, limits
from ..guides.audit.report.section import heading_of, section_of
from ..guides.audit.verdict import Ruling, Verdict
from ..guides.base.objects import require_editable
from ..guides.light.report import section_of as light_section
from ..guides.marks.scene_marks import MarkResult
from ..guides.reach.settings import ReachSettings
from ..guides.reach.setup import ReachSetup
from ..scene.evaluated_scene import EvaluatedScene
from . import light_command, stand_ins
from .given_settings import set_marks, settings_in
from .report import Report, fields_of, file_title, numbers

_MOST_LINES = 10  # Of findings that fail nothing.


def map_reach(args: Namespace, scene: EvaluatedScene) -> Job[Report]:
    set_marks(args, scene)
    setup, scene = ReachSetup.from_arguments(
        stand_ins.start(args), settings_in(args, ReachSettings)
    )
    mapped = yield from stage(audited_maps.map_afresh(setup, scene), 0, 0.9)
    audit = mapped.audit
    report = yield from stage(MapReport.of(audit), 0.9, 1)
    if args.save:
        require_editable(scene)
        (yield from stage(audited_maps.plan_borrowing(audit), 1, 1)).commit()
    result = audit.result(mapped.rows)
    verdict = audit.verdict()
    most = marks.describe(result.most_hops, on_floor=True)
    lines = [
        f"In reach: {result.reachable_area:.10g} square units, within {most}",
        f"No way back: {result.no_return_area:.10g}",
        f"Out of reach: {result.unreachable_area:.10g}",
        *map(_mark_line, result.marks),
        *_finding_lines(report, verdict, ()),
    ]
    values = {**fields_of(result), "verdict": verdict.ruling, "findings": list(report.rows())}
    values["sealed_area"] = audit.sealed[1] * scene.meter**2
    if not args.html:
        return Report(lines, values)
    sections = [section_of(report, setup.start.name)]
    page = report_page.page(heading_of(file_title(args), scene, verdict.text, [verdict]), sections)
    return Report(lines, values, page=page)


def check_file(args: Namespace, scene: EvaluatedScene) -> Job[Report]:
    set_marks(args, scene)
    fresh: list[Object] = []
    if args.start or args.start_at:
        setup, home = ReachSetup.from_arguments(
            stand_ins.start(args), settings_in(args, ReachSettings)
        )
        require_purpose(setup.start.name, marks.marks_of(home.original, setup), args.fail_on)
        require_editable(home)
        mapped = yield from stage(audited_maps.map_afresh(setup, home), 0, 0.75)
        plan = yield from stage(audited_maps.plan_borrowing(mapped.audit), 0.75, 0.8)
        fresh.append(plan.commit())
    else:
        settings_in(args, None)
    result = yield from stage(check(fresh, args.fail_on), 0.8 * len(fresh), 0.9)
    reports = yield from stage(in_turn([MapReport.of(row.audit) for row in result.maps]), 0.9, 1)
    return _check_report(args, scene, result, reports)


def _check_report(
    args: Namespace, scene: EvaluatedScene, result: CheckResult, reports: list[MapReport]
) -> Report:
    """`reports` has one entry for each of the result's maps."""
    maps = list(zip(result.maps, reports, strict=True))
    has_several_scenes = len({guide.scene for guide in result.guides}) > 1

    def title(row: GuideResult | CheckedMap | CheckedLight) -> str:
        return f"{row.guide} in {row.scene}" if has_several_scenes else row.guide

    guide_lines = [
        f"FAILED: {title(row)}: {row.problem}"
        if row.problem
        else f"refreshed: {title(row)} {row.status or ''}".strip()
        for row in result.guides
    ]
    lines = guide_lines.copy()
    mark_values = []
    finding_values = []
    for row, report in maps:
        findings = _finding_lines(report, row.verdict, row.verdict.failing)
        lines += [f"{line} [{title(row)}]" for line in (*map(_mark_line, row.marks), *findings)]
        place = {"guide": row.guide, "scene": row.scene}
        mark_values += [fields_of(mark) | place for mark in row.marks]
        finding_values += [finding | place for finding in report.rows()]
    for light in result.lights:
        lines += [
            f"{line} [{title(light)}]" for line in light_command.lines(light.mapped, light.marks)
        ]
        place = {"guide": light.guide, "scene": light.scene}
        mark_values += [fields_of(mark.result) | place for mark in light.marks]
    passed = result.ruling is Ruling.PASSED
    word = "passed" if passed else result.ruling.replace("_", " ")
    lines.append(f"Check {word}. Guides: {len(result.guides)}. Marks: {len(mark_values)}.")
    values = {
        "passed": passed,
        "verdict": result.ruling,
        "guides": result.guides,
        "marks": mark_values,
        "findings": finding_values,
        "doubts": [doubt for row in result.maps for doubt in row.verdict.doubts],
        "aims_tested": min((row.audit.reach.aims_tested for row in result.maps), default=0),
        "maps": [
            {
                "guide": row.guide,
                "scene": row.scene,
                "verdict": row.verdict.ruling,
                "aims_tested": row.audit.reach.aims_tested,
                "doubts": row.verdict.doubts,
                "sealed_area": row.audit.sealed[1] * row.audit.scene.meter**2,
            }
            for row in result.maps
        ],
    }
    if not args.html:
        return Report(lines, values, passed)

    has_other_guides = len(guide_lines) > len(maps) + len(result.lights)
    sections = [section_of(report, title(row)) for row, report in maps]
    sections += [
        light_section(row.mapped, row.marks, title(row), row.meter) for row in result.lights
    ]
    sections += [report_page.PageSection(Message("Guides"), guide_lines)] * has_other_guides
    verdicts = [row.verdict for row in result.maps]
    headline = " ".join([lines[-1], *(f"{verdict.text}." for verdict in verdicts)])
    heading = heading_of(file_title(args), scene, headline, verdicts, result.ruling)
    page = report_page.page(heading, sections)
    return Report(lines, values, passed, page)


def _mark_line(mark: MarkResult) -> str:
    verdict = "passed" if mark.passed else "FAILED"
    expected = mark.expect.replace("_", " ").lower()
    return f"{verdict}: {mark.name or 'an object'} ({expected}): {marks.outcome(mark)}"


def _finding_lines(report: MapReport, verdict: Verdict, failing: Collection[str]) -> Iterator[str]:
    audit = report.audit
    yield verdict.text
    yield from (f"Doubt: {doubt}" for doubt in verdict.doubts)
    for number, piece in enumerate(audit.pieces):
        first = report.finding(piece)
        if first.kind in failing or number < _MOST_LINES:
            label = audit.title(piece) + ", new" * first.is_new
            ways = "; ".join(way.text for way in report.ways_in.get(piece, ()))
            yield (
                f"{'FAILED' if first.kind in failing else 'found'}: {label}, {first.area:.10g} "
                f"square units at {numbers(first.location[:])}: {first.cause.rstrip('.')}: "
                f"{ways or marks.describe(first.hops, True)}"
            )
    yield from (f"Note: {note}" for note in limits(audit))
