"""The findings as a map stores them for its panel, and the one that is chosen."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...core.audit.findings import FindingKind, Piece
from ...core.geometry.arrays import Array
from ...core.jobs import Job
from ...core.messages import Message, joined
from ...core.reach.reach_map import Leg
from ..base.properties import store_message
from ..formats.reach import FINDING_KINDS
from ..formats.storage import data_of
from ..reach import routes, tile_mesh
from . import marks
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
    least = SPECK * (audit.rules.meter / audit.reach.tile_size) ** 2 * (1 - 1e-6)
    found = []
    for kind in FindingKind:
        own = [piece for piece in audit.pieces if piece.kind is kind]
        found += [Row([piece], False) for piece in own if len(piece.tiles) >= least]
        specks = [piece for piece in own if len(piece.tiles) < least]
        if specks:
            found.append(Row(specks, True))
    return found


def label(kind: str, specks: int) -> Message:
    return (
        Message("{kind}, specks: {count}", kind=LABELS[kind], count=specks)
        if specks
        else LABELS[kind]
    )


def chosen_again(guide: Object, audit: Audit) -> int:
    """Return the row that is the guide's chosen finding in a new audit, or -1 if that is gone."""
    stored = data_of(guide).reach
    if not 0 <= stored.chosen_finding < len(stored.findings):
        return -1
    old = stored.findings[stored.chosen_finding]
    gaps = {}
    for number, row in enumerate(rows(audit)):
        if row.pieces[0].kind == old.kind:
            gaps[number] = np.linalg.norm(
                audit.reach.points[row.tiles] - old.location[:], axis=1
            ).min()
    near = [number for number, gap in gaps.items() if gap <= _SAME_PLACE * audit.rules.meter]
    return min(near, key=gaps.__getitem__, default=-1)


@dataclass(frozen=True)
class Listing:
    """All that a map shows of an audit. `chosen` is a row, or -1."""

    audit: Audit
    chosen: int
    routes: list[list[Leg]]
    ways_in: list[Message]

    @classmethod
    def of(cls, audit: Audit, chosen: int) -> Job["Listing"]:
        pieces = rows(audit)[chosen].pieces[:_SPECKS_DRAWN] if chosen >= 0 else []
        ways = [way for each in (yield from audit.ways_in(pieces)).values() for way in each]
        legs = [way.legs for way in ways] or [audit.reach.route(piece.tile) for piece in pieces]
        return cls(audit, chosen, legs, [way.text for way in ways])

    def write(self, guide: Object) -> None:
        audit = self.audit
        reach = self.audit.reach
        stored = data_of(guide).reach
        had_chosen = stored.chosen_finding >= 0
        is_chosen = np.zeros(len(reach.hops), bool)
        stored.findings.clear()
        for number, row in enumerate(rows(audit)):
            new = stored.findings.add()
            first = audit.finding(row.pieces[0])
            tiles = row.tiles
            new.kind = first.kind
            new.location = first.location
            new.hops = reach.hops[tiles].min()
            new.area = len(tiles) * reach.tile_size**2
            new.specks = len(row.pieces) * row.is_specks
            is_chosen[tiles] |= number == self.chosen
        stored.chosen_finding = self.chosen
        store_message(stored, "ways_in", joined(self.ways_in, "\n"))
        marks.store(guide, audit.judged)
        tile_mesh.write(guide, reach, audit.is_leak, is_chosen, audit.rules.meter)
        if had_chosen or self.chosen >= 0:
            routes.draw(guide, audit.scene, reach, audit.rules, self.routes)


def stored_verdict(guide: Object) -> Verdict:
    """Return the verdict on a map as it was last audited, from its list alone."""
    stored = data_of(guide).reach
    kinds = [row.kind for row in stored.findings for _ in range(max(row.specks, 1))]
    return Verdict.of(
        kinds, [marks.result_of(row) for row in stored.marks], tile_mesh.stored_doubts(guide)
    )
