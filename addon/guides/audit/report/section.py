"""What the report page says: its heading, and for each map its plans and its tables."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import bpy
import numpy as np

from ....core.arc.rules import ENGINE_ITEMS
from ....core.audit.findings import Piece, Zone
from ....core.audit.ways_in import hop_count
from ....core.floor import storeys
from ....core.floor.outline import Border
from ....core.geometry.arrays import Array
from ....core.messages import Message, joined
from ....core.settings import Setting, declared
from ....files.plan_svg import Pin, Storey
from ....files.report_page import Heading, PageSection, Table
from ....scene.evaluated_scene import EvaluatedScene
from ...formats.reach import FINDING_KINDS
from ...reach.settings import ReachSettings
from .. import marks
from ..decisions import listing
from ..verdict import LABELS, Ruling, Verdict, square_meters
from .map_report import MapReport, limits

_MOST_ROWS = 200
_MOST_ROUTES = 20  # Findings whose ways in are drawn.
_MOST_WAYS = 4  # Of each.
_KEY = {
    "start": Message("Start"),
    "reach": Message("In Reach"),
    "accepted": Message("Accepted"),
    "sealed": Message("Sealed"),
    "out": Message("Out of Reach"),
    **{
        name: Message("{kind}: {meaning}", kind=LABELS[name], meaning=Message(meaning))
        for name, _, meaning, _ in FINDING_KINDS
    },
    "way": Message("Way In"),
}


def heading_of(
    file: str, scene: EvaluatedScene, headline: str, verdicts: Sequence[Verdict], ruling: str = ""
) -> Heading:
    """`file` is empty for one that is not saved. The `ruling` is by default the only verdict's."""
    ruling = ruling or verdicts[0].ruling
    is_clean = ruling == Ruling.PASSED and not any(verdict.has_findings for verdict in verdicts)
    tone = "bad" if ruling == Ruling.FAILED else "good" if is_clean else "mixed"
    doubts = [doubt for verdict in verdicts for doubt in verdict.doubts]
    return Heading.today(file, scene.original.name, headline, tone, doubts)


def section_of(report: MapReport, title: str) -> PageSection:
    audit = report.audit
    reach = audit.reach
    rows = audit.pieces
    notes = limits(audit)
    if len(rows) > _MOST_ROWS:
        notes.append(Message("Only the first {count} findings are listed.", count=_MOST_ROWS))
    rows = rows[:_MOST_ROWS]
    facts = Message(
        "Engine: {engine}. In reach: {reached}. Of that, accepted: {accepted}. "
        "Sealed: {sealed}. Out of reach: {rest}.",
        engine=_engine(audit.setup.settings),
        reached=_area(report, reach.hops >= 0),
        accepted=_area(report, (reach.hops >= 0) & audit.zones.has(Zone.ACCEPTED)),
        sealed=square_meters(audit.sealed[1]),
        rest=_area(report, reach.hops < 0),
    )
    heads = [
        Message("Finding"),
        Message("Area"),
        Message("Cause"),
        Message("Hops"),
        Message("Ways In"),
        Message("Location"),
    ]
    lines = [_line(report, piece) for piece in rows]
    results = [
        (
            mark.name,
            Message("Passed") if mark.passed else Message("Failed"),
            marks.expected_and_found(mark),
        )
        for mark in audit.marks
    ]
    settings = [
        (Message(each.label), _shown(each, getattr(audit.setup.settings, name)))
        for name, each in declared(ReachSettings).items()
        if not each.own_panel_only and name != "preset"
    ]
    decisions = [
        (row.text, square_meters(row.area / audit.scene.meter**2))
        for row in listing.rows(audit.setup, audit.scene)
    ]
    plans = list(_storeys(report, rows))
    drawn = {name for plan in plans for name, points in plan.floors.items() if len(points)}
    drawn |= {"start", "way"} if any(plan.routes for plan in plans) else {"start"}
    return PageSection(
        title,
        facts=[facts],
        key={name: text for name, text in _KEY.items() if name in drawn},
        storeys=plans,
        findings=Table(Message("Findings"), heads, lines),
        notes=notes,
        appendix=[
            Table(Message("Decisions"), (), decisions),
            Table(Message("Marks"), (Message("Object"), Message("Result"), ""), results),
            Table(Message("Settings"), (), [(Message("Start"), audit.setup.start.name), *settings]),
        ],
    )


def _engine(settings: ReachSettings) -> Message:
    """Return the engine that was chosen, or else the one whose procedure is followed."""
    name = settings.tracing if settings.preset == "NONE" else settings.preset
    return Message(next((item[1] for item in ENGINE_ITEMS if item[0] == name), "Custom"))


def _area(report: MapReport, which: Array) -> str:
    return square_meters(report.audit.reach.area(which))


def _line(report: MapReport, piece: Piece) -> tuple[str, ...]:
    finding = report.finding(piece)
    ways = [
        way.text
        for way in sorted(report.ways_in.get(piece, ()), key=lambda way: hop_count(way.legs))
    ]
    more = [Message("And {count} more", count=len(ways) - _MOST_WAYS)] * (len(ways) > _MOST_WAYS)
    title = report.audit.title(piece)
    return (
        Message("{title}, new", title=title) if finding.is_new else title,
        _area(report, piece.tiles >= 0),
        report.audit.reason(piece).text,
        "" if finding.hops is None else str(finding.hops),
        joined([*ways[:_MOST_WAYS], *more], "\n"),
        ", ".join(f"{value:z.1f}" for value in finding.location[:]),
    )


def _storeys(report: MapReport, rows: list[Piece]) -> Iterator[Storey]:
    """Yield the storeys from the bottom up, but the start's first.

    Floor that nobody gets to or asked for, such as a sky, makes none.
    """
    audit = report.audit
    reach = audit.reach
    rules = audit.rules
    meter = audit.scene.meter
    classes = np.where(reach.hops >= 0, "reach", "out").astype(object)
    classes[(reach.hops >= 0) & audit.zones.has(Zone.ACCEPTED)] = "accepted"
    for piece in reversed(audit.pieces):
        classes[piece.tiles] = piece.kind.value
    # Floor under a lid has no tiles, so the seals bring their own points.
    sealed = audit.sealed[0]
    points = np.vstack([reach.points, sealed])
    classes = np.append(classes, np.full(len(sealed), "sealed"))
    matters = classes != "out"
    storey_of = np.full(len(points), -1)
    storey_of[matters] = storeys.numbers(points[matters].T, reach.tile_size, rules.player_height)
    entries = [
        route[-1]
        for row in rows[:_MOST_ROUTES]
        for route in [way.legs for way in report.ways_in.get(row, ())[:_MOST_WAYS]]
        or [reach.route(row.tile)]
        if route
    ]
    places = [(report.route(piece), piece) for piece in rows]
    pins = [(piece, legs[-1].target if legs else piece.tile) for legs, piece in places]
    walls = reach.surface.outline.at(Border.WALL)
    for number in sorted(np.unique(storey_of[matters]), key=lambda each: each != storey_of[0]):
        own = storey_of == number
        low = points[own].min(axis=0)
        high = points[own].max(axis=0)
        shown = own | (~matters & ((points >= low) & (points <= high)).all(axis=1))
        layers = ("out", "sealed", "reach", "accepted", *reversed(LABELS))
        yield Storey(
            title=Message(
                "Floors at heights {low:z.1f} to {high:z.1f}",
                low=low[2] * meter,
                high=high[2] * meter,
            ),
            tile_size=reach.tile_size,
            floors={name: points[shown & (classes == name), :2] for name in layers},
            walls=walls.lines[:, :2, own[walls.tiles]].transpose(2, 0, 1),
            routes=[
                ("hop" if leg.hop else "walk", points[[leg.origin, leg.target], :2])
                for leg in entries
                if own[leg.target]
            ],
            start=points[0, :2] if own[0] else None,
            pins=[
                Pin(row, audit.numbering.labels[piece].number, piece.kind.value, points[tile, :2])
                for row, (piece, tile) in enumerate(pins, 1)
                if own[tile]
            ],
        )


def _shown(setting: Setting, value: Any) -> str:
    if setting.keys:
        return ", ".join(f"{key.name}: {role}" for key, role in value.items()) or "-"
    if setting.pointer:
        return value.name if isinstance(value, bpy.types.ID) else "-"
    if setting.items:
        return next(Message(item[1]) for item in setting.items if item[0] == value)
    if isinstance(value, bool):
        return Message("Yes") if value else Message("No")
    if not value and setting.zero_is_no_limit:
        return Message("No limit")
    if setting.unit == "ROTATION":
        return f"{math.degrees(value):.4g}°"
    return f"{value:.4g} {setting.symbol}"
