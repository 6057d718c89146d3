"""The findings as a map stores them for its panel, and the one that is chosen."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...core.audit.findings import FindingKind, Zone
from ...core.audit.reason import Fix, Reason
from ...core.jobs import Job, stage
from ...core.messages import Message, joined
from ...core.reach.reach_map import Leg
from ...core.settings import declared
from ..base.plans import Plan
from ..formats.properties import store_message, stored_message
from ..formats.reach import FindingRow
from ..formats.storage import data_of
from ..reach import routes, tile_mesh
from ..reach.settings import ReachSettings
from . import marks
from .audit import Audit
from .decisions import ownership, teleport_area
from .verdict import Verdict


def chosen_again(guide: Object, audit: Audit) -> int:
    """Return the row that is the guide's chosen finding in a new audit, or -1 if that is gone."""
    stored = data_of(guide).reach
    if not 0 <= stored.chosen_finding < len(stored.findings):
        return -1
    numbers = [audit.numbering.labels[piece].number for piece in audit.pieces]
    chosen = stored.findings[stored.chosen_finding].number
    return numbers.index(chosen) if chosen in numbers else -1


def recall_reasons(audit: Audit, guide: Object) -> None:
    """Spare an audit the reasons of the findings that its guide lists just as they are."""
    meter = audit.scene.meter
    labels = audit.numbering.labels
    now = {
        (labels[piece].number, piece.kind.value, np.float32(_area(audit, len(piece.tiles))))
        for piece in audit.pieces
    }
    rows = data_of(guide).reach.findings
    same = (row for row in rows if (row.number, row.kind, np.float32(row.area)) in now)
    audit.recall({row.number: reason_in(row, meter) for row in same})


@dataclass(frozen=True)
class Listing:
    """All that a map shows of an audit's findings. `chosen` is a row, or -1."""

    audit: Audit
    chosen: int
    routes: list[list[Leg]]
    ways_in: list[Message]
    teleport_areas: Plan[None]

    @classmethod
    def of(cls, audit: Audit, chosen: int) -> Job["Listing"]:
        assert audit.numbering  # It is read from the guide, which `write` changes.
        yield from stage(audit.explain(audit.pieces), 0, 0.4)
        pieces = [audit.pieces[chosen]] if chosen >= 0 else []
        found = yield from stage(audit.ways_in(pieces), 0.4, 0.7)
        ways = [way for each in found.values() for way in each]
        legs = [way.legs for way in ways] or [audit.reach.route(piece.tile) for piece in pieces]
        areas = yield from stage(teleport_area.follow(audit), 0.7, 1)
        return cls(audit, chosen, legs, [way.text for way in ways], areas)

    def write(self, guide: Object) -> None:
        audit = self.audit
        reach = audit.reach
        meter = audit.scene.meter
        stored = data_of(guide).reach
        had_chosen = stored.chosen_finding >= 0
        self._write_rows(guide)
        store_message(stored, "ways_in", joined(self.ways_in, "\n"))
        stored.area_in_play = reach.area((reach.hops >= 0) & ~audit.is_leak) * meter**2
        stored.has_seals = bool(ownership.seals_in(audit.setup))
        stored.sealed_area = audit.sealed[1] * meter**2
        walks_out = audit.on_foot & audit.is_leak & ~audit.zones.has(Zone.FORBIDDEN)
        stored.has_outgrown_play_area = bool(audit.own_play_area and walks_out.any())
        tile_mesh.write(guide, reach, self._judgment(), meter)
        self.teleport_areas.write()
        if had_chosen or self.chosen >= 0:
            routes.draw(guide, audit.scene, reach, audit.rules, self.routes)

    def _write_rows(self, guide: Object) -> None:
        audit = self.audit
        meter = audit.scene.meter
        stored = data_of(guide).reach
        stored.findings.clear()
        for piece in audit.pieces:
            row = stored.findings.add()
            label = audit.numbering.labels[piece]
            row.kind = piece.kind.value
            row.number, row.is_new = label.number, label.is_new
            row.floor = audit.floors[piece]
            row.location = row.place = (audit.reach.points[piece.tile] * meter).tolist()
            row.hops = audit.reach.hops[piece.tiles].min()
            row.area = _area(audit, len(piece.tiles))
            store_reason(row, audit.reason(piece), meter)
        stored.last_number, stored.gone = audit.numbering.last_number, audit.numbering.gone
        stored.chosen_finding = self.chosen
        stored.list_row = (
            self.chosen if self.chosen >= 0 else min(stored.list_row, len(audit.pieces) - 1)
        )

    def _judgment(self) -> tile_mesh.Judgment:
        audit = self.audit
        is_chosen = np.zeros(len(audit.is_leak), bool)
        numbers = np.zeros(len(is_chosen), int)
        for row, piece in reversed([*enumerate(audit.pieces)]):
            numbers[piece.tiles] = audit.numbering.labels[piece].number
            is_chosen[piece.tiles] |= row == self.chosen
        is_fall, is_trap = audit.classes[FindingKind.FALL], audit.classes[FindingKind.TRAP]
        return tile_mesh.Judgment(
            audit.is_leak, is_fall, is_trap, is_chosen, audit.zones.flags, numbers
        )


def _area(audit: Audit, tile_count: int) -> float:
    return tile_count * (audit.reach.tile_size * audit.scene.meter) ** 2


def store_reason(row: FindingRow, reason: Reason, meter: float) -> None:
    store_message(row, "cause", reason.text)
    row.clutter = reason.clutter
    row.fix_setting = reason.fix.setting if reason.fix else ""
    row.fix_value = _scaled(reason.fix, meter).value if reason.fix else 0
    if reason.place is not None:
        row.place = (reason.place * meter).tolist()


def reason_in(row: FindingRow, meter: float) -> Reason:
    fix = _scaled(Fix(row.fix_setting, row.fix_value), 1 / meter) if row.fix_setting else None
    return Reason(stored_message(row, "cause"), fix, np.array(row.place) / meter)


def _scaled(fix: Fix, factor: float) -> Fix:
    return Fix(fix.setting, declared(ReachSettings)[fix.setting].scaled(fix.value, factor))


def stored_verdict(guide: Object) -> Verdict:
    """Return the verdict on a map as it was last audited, from its list alone."""
    stored = data_of(guide).reach
    kinds = [row.kind for row in stored.findings for _ in range(max(row.specks, 1))]
    results = [marks.result_of(row) for row in stored.marks]
    sealed = stored.sealed_area / tile_mesh.stored_meter(guide) ** 2
    changes = sum(row.is_new for row in stored.findings), stored.gone
    return Verdict.of(kinds, results, tile_mesh.stored_doubts(guide), sealed, (), changes)
