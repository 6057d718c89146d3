"""One map's section of the report page: its tables, and a plan of each storey."""

import math
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np

from ...core.floor import storeys
from ...core.geometry.arrays import Array
from ...core.messages import Message, joined
from ...core.settings import Setting, declared
from ...files.plan_svg import Storey
from ...files.report_page import PageSection, Table
from ..reach.settings import ReachSettings
from . import finding_list, marks
from .finding_list import LABELS
from .report import MapReport, limits

_MOST_ROWS = 200
_MOST_ROUTES = 20


def section_of(report: MapReport, title: str) -> PageSection:
    audit = report.audit
    reach = report.audit.reach
    rows = finding_list.rows(report.audit)
    totals = Message(
        "In reach: {reached}. No way back: {trapped}. Out of reach: {rest}.",
        reached=_area(report, reach.hops >= 0),
        trapped=_area(report, reach.traps),
        rest=_area(report, reach.hops < 0),
    )
    notes = [*audit.verdict().doubts, totals, *limits(audit)]
    if len(rows) > _MOST_ROWS:
        notes.append(Message("Only the first {count} findings are listed.", count=_MOST_ROWS))
    heads = (
        "#",
        Message("Kind"),
        Message("Area"),
        Message("Hops"),
        Message("Location"),
        Message("Ways In"),
    )
    results = [
        (
            mark.name,
            Message("Passed") if mark.passed else Message("Failed"),
            marks.expected_and_found(mark),
        )
        for mark in audit.marks
    ]
    settings = [
        (
            Message(each.label),
            _shown(each, getattr(audit.setup.settings, name), audit.rules.meter),
        )
        for name, each in declared(ReachSettings).items()
        if not each.own_panel_only
    ]
    return PageSection(
        title,
        notes,
        [
            Table(
                Message("Findings"),
                heads,
                [_line(report, *pair) for pair in enumerate(rows[:_MOST_ROWS], 1)],
            ),
            Table(Message("Marks"), (Message("Object"), Message("Result"), ""), results),
        ],
        list(_storeys(report, rows[:_MOST_ROWS])),
        {"reach": Message("In Reach"), "out": Message("Out of Reach"), **LABELS},
        [Table(Message("Settings"), (), [(Message("Start"), audit.setup.start.name), *settings])],
    )


def _area(report: MapReport, which: Array) -> str:
    return f"{round(report.audit.reach.area(which) / report.audit.rules.meter**2, 2):,.10g} m²"


def _line(report: MapReport, number: int, row: finding_list.Row) -> tuple[str, ...]:
    first = report.audit.finding(row.pieces[0])
    ways = [way.text for piece in row.pieces for way in report.ways_in.get(piece, ())]
    return (
        str(number),
        finding_list.label(first.kind, len(row.pieces) * row.is_specks),
        _area(report, row.tiles >= 0),
        "" if first.hops is None else str(first.hops),
        ", ".join(f"{value:z.1f}" for value in first.location[:]),
        joined(ways[:_MOST_ROUTES], "\n"),
    )


def _storeys(report: MapReport, rows: list[finding_list.Row]) -> Iterator[Storey]:
    """Yield the storeys from the top down.

    Floor that nobody gets to or asked for, such as a sky, makes none.
    """
    audit = report.audit
    reach = report.audit.reach
    rules = report.audit.rules
    classes = np.where(reach.hops >= 0, "reach", "out").astype(object)
    for piece in reversed(audit.pieces):
        classes[piece.tiles] = piece.kind.value
    matters = classes != "out"
    points = reach.points
    storey_of = np.full(len(points), -1)
    storey_of[matters] = storeys.numbers(points[matters].T, reach.tile_size, rules.player_height)
    legs = {
        (leg.origin, leg.target): leg
        for row in rows[:_MOST_ROUTES]
        for route in [way.legs for way in report.ways_in.get(row.pieces[0], ())]
        or [reach.route(row.pieces[0].tile)]
        for leg in route
    }
    labels = [
        (row.pieces[0].kind.value, str(n), row.pieces[0].tile) for n, row in enumerate(rows, 1)
    ]
    for number in np.unique(storey_of[matters])[::-1]:
        own = storey_of == number
        low = points[own].min(axis=0)
        high = points[own].max(axis=0)
        shown = own | (~matters & ((points >= low) & (points <= high)).all(axis=1))
        yield Storey(
            Message("Floors at heights {low:z.1f} to {high:z.1f}", low=low[2], high=high[2]),
            reach.tile_size,
            rules.meter,
            {
                name: points[shown & (classes == name), :2]
                for name in ("out", "reach", *reversed(LABELS))
            },
            storeys.walls(audit.world.solid, points[own].T, reach.tile_size),
            [
                ("hop" if leg.hop else "walk", points[list(ends), :2])
                for ends, leg in legs.items()
                if own[list(ends)].any()
            ],
            [
                (name, text, points[tile, :2])
                for name, text, tile in [("start", "★", 0), *labels]
                if own[tile]
            ],
        )


def _shown(setting: Setting, value: Any, meter: float) -> str:
    if setting.keys:
        return ", ".join(f"{key.name}: {role}" for key, role in value.items()) or "-"
    if setting.pointer:
        return value.name if isinstance(value, bpy.types.ID) else "-"
    if setting.items:
        return next(Message(item[1]) for item in setting.items if item[0] == value)
    if isinstance(value, bool):
        return Message("Yes") if value else Message("No")
    if setting.unit == "ROTATION":
        return f"{math.degrees(value):.4g}°"
    return f"{value / setting.scaled(1, meter):.4g} {setting.symbol}"
