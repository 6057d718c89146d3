"""An audit for people and programs outside Blender: a chapter of the page, and rows of JSON."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...core.geometry.arrays import Array
from ...core.jobs import Job
from ...core.messages import Message, joined
from ...core.reach import storeys
from ...core.reach.findings import Piece
from ...core.reach.reach_map import Leg
from ...core.settings import Setting, declared
from ...files.plan_svg import Storey
from ...files.report_page import Chapter, Table
from . import finding_list, marks, routes
from .audit import Audit, WayIn
from .finding_list import LABELS
from .settings import ReachSettings

FAILING = ("LEAK",)  # The kinds of finding that fail any check.

_MOST_ROWS, _MOST_ROUTES = 200, 20
_SYMBOLS = {"LENGTH": "m", "VELOCITY": "m/s", "ACCELERATION": "m/s²", "TIME_ABSOLUTE": "s"}


def failures(audit: Audit, fail_on: Collection[str] = ()) -> list[Piece]:
    return [piece for piece in audit.pieces if piece.kind in {*FAILING, *fail_on}]


def limits(audit: Audit) -> list[Message]:
    """What an audit did not look at."""
    notes = []
    if not audit.has_play_area:
        notes.append(Message("No play area is marked, so only Must Not Reach floors can be leaks."))
    if region := audit.setup.settings.region:
        notes.append(Message('Only the floor inside "{name}" was mapped.', name=region.name))
    if audit.reach.cut_short:
        notes.append(Message("Max Hops cut the search short, so there may be more to find."))
    return notes


@dataclass(frozen=True)
class MapReport:
    audit: Audit
    ways_in: dict[Piece, list[WayIn]]

    @classmethod
    def of(cls, audit: Audit) -> Job["MapReport"]:
        return cls(audit, (yield from audit.ways_in(audit.pieces)))

    def verdict(self) -> tuple[Message, bool | None]:
        """And whether that is a pass. None if there was nothing to pass."""
        audit = self.audit
        found = finding_list.summary(piece.kind for piece in audit.pieces)
        if failed := sum(not mark.passed for mark in audit.marks):
            found = joined([found, Message("failed marks: {count}", count=failed)], "; ")
        if failed or failures(audit):
            return Message("Failed: {found}", found=found), False
        if not audit.judged:
            return Message("Not judged, as nothing is marked: {found}", found=found), None
        return Message("Passed: {found}", found=found), True

    def rows(self) -> Iterator[dict[str, Any]]:
        """Each finding, for JSON."""
        for piece in self.audit.pieces:
            ways = [
                {
                    "passes_over": way.passes_over,
                    "lands_on": way.lands_on,
                    "route": self._route(way.legs),
                }
                for way in self.ways_in.get(piece, ())
            ]
            route = self._route(self.audit.reach.route(piece.tile))
            yield {**vars(self.audit.finding(piece)), "route": route, "ways_in": ways}

    def _route(self, legs: list[Leg]) -> list[dict[str, Any]]:
        reach, found = self.audit.reach, list[dict[str, Any]]()
        for part in routes.stretches(legs, reach):
            if not isinstance(part, Leg):
                found.append({"by": "WALK", "points": part.tolist()})
            elif hop := part.hop:
                arc = {
                    "start": hop.hand,
                    "velocity": hop.velocity,
                    "end": hop.end,
                    "landing": reach.points[part.target],
                }
                found.append(
                    {
                        "by": "HOP",
                        "time": float(hop.time),
                        **{key: value.tolist() for key, value in arc.items()},
                    }
                )
        return found

    def chapter(self, title: str) -> Chapter:
        audit, reach, rows = self.audit, self.audit.reach, finding_list.rows(self.audit)
        totals = Message(
            "In reach: {reached}. No way back: {trapped}. Out of reach: {rest}.",
            reached=self._area(reach.hops >= 0),
            trapped=self._area(reach.traps),
            rest=self._area(reach.hops < 0),
        )
        notes = [totals, *limits(audit)]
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
                marks.verdict(mark),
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
        return Chapter(
            title,
            notes,
            [
                Table(
                    Message("Findings"),
                    heads,
                    [self._line(*pair) for pair in enumerate(rows[:_MOST_ROWS], 1)],
                ),
                Table(Message("Marks"), (Message("Object"), Message("Result"), ""), results),
            ],
            list(self._storeys(rows[:_MOST_ROWS])),
            {"reach": Message("In Reach"), "out": Message("Out of Reach"), **LABELS},
            [
                Table(
                    Message("Settings"), (), [(Message("Start"), audit.setup.start.name), *settings]
                )
            ],
        )

    def _area(self, which: Array) -> str:
        return f"{round(self.audit.reach.area(which) / self.audit.rules.meter**2, 2):,.10g} m²"

    def _line(self, number: int, row: finding_list.Row) -> tuple[str, ...]:
        first = self.audit.finding(row.pieces[0])
        ways = [way.text for piece in row.pieces for way in self.ways_in.get(piece, ())]
        return (
            str(number),
            finding_list.label(first.kind, len(row.pieces) * row.is_specks),
            self._area(row.tiles >= 0),
            "" if first.hops is None else str(first.hops),
            ", ".join(f"{value:z.1f}" for value in first.location[:]),
            joined(ways[:_MOST_ROUTES], "\n"),
        )

    def _storeys(self, rows: list[finding_list.Row]) -> Iterator[Storey]:
        """From the top down. Floor that nobody gets to or asked for, such as a sky, makes none."""
        audit, reach, rules = self.audit, self.audit.reach, self.audit.rules
        classes = np.where(reach.hops >= 0, "reach", "out").astype(object)
        for piece in reversed(audit.pieces):
            classes[piece.tiles] = piece.kind.value
        matters, points = classes != "out", reach.points
        storey_of = np.full(len(points), -1)
        storey_of[matters] = storeys.numbers(
            points[matters].T, reach.tile_size, rules.player_height
        )
        legs = {
            (leg.origin, leg.target): leg
            for row in rows[:_MOST_ROUTES]
            for route in [way.legs for way in self.ways_in.get(row.pieces[0], ())]
            or [reach.route(row.pieces[0].tile)]
            for leg in route
        }
        labels = [
            (row.pieces[0].kind.value, str(n), row.pieces[0].tile) for n, row in enumerate(rows, 1)
        ]
        for number in np.unique(storey_of[matters])[::-1]:
            own = storey_of == number
            low, high = points[own].min(axis=0), points[own].max(axis=0)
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
    return f"{value / setting.scaled(1, meter):.4g} {_SYMBOLS.get(setting.unit, '')}"
