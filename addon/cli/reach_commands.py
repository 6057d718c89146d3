"""The commands that map and audit a level: `reach` and `check`."""

from argparse import Namespace
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

import bpy
from bpy.types import Object

from ..core.errors import ShadowReachError
from ..core.jobs import Job, in_turn, stage
from ..core.messages import Message
from ..files import report_page
from ..guides.audit import finding_list, marks
from ..guides.audit import guide as reach_guide
from ..guides.audit.audit import Audit
from ..guides.audit.check import check, require_purpose
from ..guides.audit.report import MapReport, failures, limits
from ..guides.audit.report_section import chapter_of
from ..guides.base.objects import require_editable
from ..guides.base.validation import lookup
from ..guides.base.vectors import MarkResult
from ..guides.formats.reach import EXPECTATIONS
from ..guides.reach import compute
from ..guides.reach.settings import ReachSettings
from ..guides.reach.setup import Setup
from ..scene.evaluated_scene import EvaluatedScene
from . import stand_ins
from .given_settings import settings_in
from .report import Report, fields_of, numbers

_MOST_LINES = 10  # Of findings that fail nothing.


def map_reach(args: Namespace, scene: EvaluatedScene) -> Job[Report]:
    _mark(args, scene)
    setup, scene = Setup.from_arguments(stand_ins.start(args), settings_in(args, ReachSettings))
    surveyed = yield from stage(compute.survey(setup, scene), 0, 0.9)
    audit = Audit(setup, scene, surveyed.reach)
    report = yield from stage(MapReport.of(audit), 0.9, 1)
    if args.save:
        require_editable(scene)
        (yield from stage(reach_guide.plan_map(audit), 1, 1)).commit()
    result = surveyed.result(audit)
    most = marks.describe(result.most_hops, on_floor=True)
    lines = [
        f"In reach: {result.reachable_area:.10g} square units, within {most}",
        f"No way back: {result.no_return_area:.10g}",
        f"Out of reach: {result.unreachable_area:.10g}",
        *map(_mark_line, result.marks),
        *_finding_lines(report, ()),
    ]
    page = args.html and report_page.page(
        _title(args), *report.verdict(), [chapter_of(report, setup.start.name)]
    )
    return Report(lines, {**fields_of(result), "findings": list(report.rows())}, page=page)


def check_file(args: Namespace, scene: EvaluatedScene) -> Job[Report]:
    _mark(args, scene)
    fresh: list[Object] = []
    if args.start or args.start_at:
        setup, home = Setup.from_arguments(stand_ins.start(args), settings_in(args, ReachSettings))
        require_purpose(setup.start.name, marks.marks_of(home.original, None), args.fail_on)
        fresh.append((yield from stage(reach_guide.add(setup, home), 0, 0.8)).commit())
    else:
        settings_in(args, None)
    result = yield from stage(check(fresh, args.fail_on), 0.8 * len(fresh), 0.9)
    reports = yield from stage(in_turn([MapReport.of(row.audit) for row in result.maps]), 0.9, 1)
    maps, several = (
        list(zip(result.maps, reports, strict=True)),
        len({g.scene for g in result.guides}) > 1,
    )

    def place(scene: str) -> str:
        return f" in {scene}" if several else ""

    lines = [
        f"FAILED: {row.guide}{place(row.scene)}: {row.problem}"
        if row.problem
        else f"refreshed: {row.guide}{place(row.scene)} {row.status or ''}".strip()
        for row in result.guides
    ]
    chapters = [report_page.Chapter(Message("Guides"), lines.copy())] * (len(lines) > len(maps))
    lines += [f"{_mark_line(m.result)} [{m.guide}{place(m.scene)}]" for m in result.marks]
    for row, report in maps:
        own = _finding_lines(report, [piece.kind for piece in failures(row.audit, args.fail_on)])
        lines += (f"{line} [{row.guide}{place(row.scene)}]" for line in own)
    verdict = "passed" if result.passed else "FAILED"
    lines.append(f"Check {verdict}. Guides: {len(result.guides)}. Marks: {len(result.marks)}.")
    values = {
        "passed": result.passed,
        "guides": result.guides,
        "marks": [
            {**fields_of(m.result), "guide": m.guide, "scene": m.scene} for m in result.marks
        ],
        "findings": [
            {**each, "guide": row.guide, "scene": row.scene}
            for row, report in maps
            for each in report.rows()
        ],
    }
    if not args.html:
        return Report(lines, values, result.passed)
    found = finding_list.summary(piece.kind for row in result.maps for piece in row.audit.pieces)
    chapters += [chapter_of(report, row.guide + place(row.scene)) for row, report in maps]
    page = report_page.page(_title(args), f"{lines[-1]} {found}.", result.passed, chapters)
    return Report(lines, values, result.passed, page)


def _mark(args: Namespace, scene: EvaluatedScene) -> None:
    wanted = [
        (name, item[0])
        for item in EXPECTATIONS
        for name in dict.fromkeys(getattr(args, item[0].lower()))
    ]
    for name, count in Counter(name for name, _ in wanted).items():
        if count > 1:
            raise ShadowReachError('"{name}" is given two marks. Choose one.', name=name)
    for name, expect in wanted:
        marks.set_mark(lookup(Object, name), expect, scene)


def _title(args: Namespace) -> str:
    return Path(getattr(args, "file", bpy.data.filepath)).name


def _mark_line(mark: MarkResult) -> str:
    verdict, expected = "passed" if mark.passed else "FAILED", mark.expect.replace("_", " ").lower()
    return f"{verdict}: {mark.name or 'an object'} ({expected}): {marks.outcome(mark)}"


def _finding_lines(report: MapReport, failing: Collection[str]) -> Iterator[str]:
    audit = report.audit
    yield f"Findings: {finding_list.summary(piece.kind for piece in audit.pieces)}"
    for number, row in enumerate(finding_list.rows(audit)):
        first, area = audit.finding(row.pieces[0]), audit.reach.area(row.tiles >= 0)
        if first.kind in failing or number < _MOST_LINES:
            label = finding_list.label(first.kind, len(row.pieces) * row.is_specks)
            ways = "; ".join(way.text for way in report.ways_in.get(row.pieces[0], ()))
            yield (
                f"{'FAILED' if first.kind in failing else 'found'}: {label}, {area:.10g} square "
                f"units at {numbers(first.location[:])}: {ways or marks.describe(first.hops, True)}"
            )
    yield from (f"Note: {note}" for note in limits(audit))
