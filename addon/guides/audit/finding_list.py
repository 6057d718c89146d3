"""The findings as a map stores them for its panel, and the one that is chosen."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...core.audit.findings import FindingKind, Piece, Zone
from ...core.audit.reason import Fix, Reason
from ...core.errors import ShadowReachError
from ...core.geometry.arrays import Array
from ...core.jobs import Job, stage
from ...core.messages import Message, joined
from ...core.reach.reach_map import Leg
from ...core.settings import declared
from ..formats.properties import store_message, stored_message
from ..formats.reach import FINDING_KINDS, FindingRow
from ..formats.storage import data_of
from ..reach import routes, tile_mesh
from ..reach.compute import as_point
from ..reach.settings import ReachSettings
from . import decisions, marks
from .audit import Audit
from .verdict import Verdict

LABELS = {item[0]: Message(item[1]) for item in FINDING_KINDS}
SPECK = 1.0  # Square meters. Smaller findings share one row.
_SPECKS_DRAWN = 20  # The routes of more would hide the map.
_SAME_PLACE = 2.0  # Meters from a chosen finding's old location to where it is now.


@dataclass(frozen=True)
class Row:
    pieces: list[Piece]  # The largest first.
    is_specks: bool

    @property
    def tiles(self) -> Array:
        return np.concatenate([piece.tiles for piece in self.pieces])


def rows(audit: Audit) -> list[Row]:
    least = SPECK / audit.reach.tile_size**2 * (1 - 1e-6)
    found = []
    for kind in FindingKind:
        own = [piece for piece in audit.pieces if piece.kind is kind]
        found += [Row([piece], False) for piece in own if len(piece.tiles) >= least]
        specks = [piece for piece in own if len(piece.tiles) < least]
        if specks:
            found.append(Row(specks, True))
    return found


def title(kind: str, number: int, specks: int) -> Message:
    """Return what a row is called in the panel and in the report alike, such as "Leak 2"."""
    name = Message("{kind} {number}", kind=LABELS[kind], number=number)
    return Message("{name} ({count} small)", name=name, count=specks) if specks > 1 else name


def chosen_again(guide: Object, audit: Audit) -> int:
    """Return the row that is the guide's chosen finding in a new audit, or -1 if that is gone."""
    stored = data_of(guide).reach
    if not 0 <= stored.chosen_finding < len(stored.findings):
        return -1
    old = stored.findings[stored.chosen_finding]
    location = np.array(old.location) / audit.scene.meter
    gaps = {}
    for number, row in enumerate(rows(audit)):
        if row.pieces[0].kind == old.kind:
            gaps[number] = np.linalg.norm(audit.reach.points[row.tiles] - location, axis=1).min()
    near = [number for number, gap in gaps.items() if gap <= _SAME_PLACE]
    return min(near, key=gaps.__getitem__, default=-1)


# Picks the findings to act on from an audit.
Choice = Callable[[Audit], list[Piece]]


def at_point(point: Iterable[float]) -> Choice:
    location = as_point(point, 1.0)

    def choose(audit: Audit) -> list[Piece]:
        tile = audit.reach.tile_at(location / audit.scene.meter, audit.rules, audit.world.solid)
        for piece in audit.pieces if tile is not None else ():
            if tile in piece.tiles:
                return [piece]
        raise ShadowReachError(
            "There is no finding at {place}. Give the location of one.",
            place=", ".join(f"{value:z.2f}" for value in location),
        )

    return choose


def chosen_in(guide: Object) -> Choice:
    def choose(audit: Audit) -> list[Piece]:
        number = chosen_again(guide, audit)
        if number < 0:
            raise ShadowReachError("No finding is chosen. Click one in the list.")
        return rows(audit)[number].pieces

    return choose


@dataclass(frozen=True)
class Listing:
    """All that a map shows of an audit's findings. `chosen` is a row, or -1."""

    audit: Audit
    chosen: int
    reasons: list[Reason]  # Of each row.
    routes: list[list[Leg]]
    ways_in: list[Message]

    @classmethod
    def of(cls, audit: Audit, chosen: int, earlier: Iterable[FindingRow] = ()) -> Job["Listing"]:
        """The `earlier` rows of the same map give their reasons to those that have not changed."""
        listed = rows(audit)
        meter = audit.scene.meter
        known = {
            _key(row.kind, row.area, row.location[:]): reason_in(row, meter)
            for row in earlier
            if row.cause
        }
        reach = audit.reach
        shown = reach.scaled(meter)
        keys = [
            _key(row.pieces[0].kind, shown.area(row.tiles >= 0), shown.points[row.pieces[0].tile])
            for row in listed
        ]
        new = [row.pieces[0] for row, key in zip(listed, keys, strict=True) if key not in known]
        yield from stage(audit.explain(new), 0, 0.5)
        reasons = [
            known.get(key) or audit.reason(row.pieces[0])
            for row, key in zip(listed, keys, strict=True)
        ]
        pieces = listed[chosen].pieces[:_SPECKS_DRAWN] if chosen >= 0 else []
        found = yield from stage(audit.ways_in(pieces), 0.5, 1)
        ways = [way for each in found.values() for way in each]
        legs = [way.legs for way in ways] or [reach.route(piece.tile) for piece in pieces]
        return cls(audit, chosen, reasons, legs, [way.text for way in ways])

    def write(self, guide: Object) -> None:
        audit = self.audit
        reach = audit.reach
        meter = audit.scene.meter
        stored = data_of(guide).reach
        had_chosen = stored.chosen_finding >= 0
        is_chosen = np.zeros(len(reach.hops), bool)
        stored.findings.clear()
        for number, (row, reason) in enumerate(zip(rows(audit), self.reasons, strict=True)):
            new = stored.findings.add()
            first = row.pieces[0]
            tiles = row.tiles
            new.kind = first.kind.value
            new.location = new.place = (reach.points[first.tile] * meter).tolist()
            new.hops = reach.hops[tiles].min()
            new.area = len(tiles) * (reach.tile_size * meter) ** 2
            new.specks = len(row.pieces) * row.is_specks
            store_reason(new, reason, meter)
            is_chosen[tiles] |= number == self.chosen
        stored.chosen_finding = self.chosen
        store_message(stored, "ways_in", joined(self.ways_in, "\n"))
        stored.area_in_play = reach.area((reach.hops >= 0) & ~audit.is_leak) * meter**2
        stored.has_seals = bool(decisions.seals_in(audit.setup))
        stored.sealed_area = audit.sealed[1] * meter**2
        walks_out = audit.on_foot & audit.is_leak & ~audit.zones.has(Zone.FORBIDDEN)
        stored.has_outgrown_play_area = bool(audit.own_play_area and walks_out.any())
        is_fall = audit.classes[FindingKind.FALL]
        is_trap = audit.classes[FindingKind.TRAP]
        judgment = tile_mesh.Judgment(audit.is_leak, is_fall, is_trap, is_chosen, audit.zones.flags)
        tile_mesh.write(guide, reach, judgment, meter)
        if had_chosen or self.chosen >= 0:
            routes.draw(guide, audit.scene, reach, audit.rules, self.routes)


def _key(kind: str, area: float, location: Iterable[float]) -> tuple[str, bytes]:
    return str(kind), np.array([area, *location], np.float32).tobytes()


def store_reason(row: FindingRow, reason: Reason, meter: float) -> None:
    store_message(row, "cause", reason.text)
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
    return Verdict.of(kinds, results, tile_mesh.stored_doubts(guide), sealed)
