"""An audit for people and programs outside Blender: its limits and its routes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ...core.audit.findings import Piece
from ...core.jobs import Job
from ...core.messages import Message
from ...core.reach.reach_map import Leg
from ..reach import routes
from .audit import Audit, WayIn
from .verdict import playtested


def limits(audit: Audit) -> list[Message]:
    """Return how far an audit looked, and what it did not look at."""
    notes = [playtested(audit.reach.aims_tested)] if audit.reach.aims_tested else []
    if not audit.has_play_area:
        notes.append(Message("No play area is marked, so only Must Not Reach floors can be leaks."))
    region = audit.setup.settings.region
    if region:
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

    def rows(self) -> Iterator[dict[str, Any]]:
        """Yield each finding, for JSON."""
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
        reach = self.audit.reach
        found = list[dict[str, Any]]()
        for part in routes.stretches(legs, reach):
            if not isinstance(part, Leg):
                found.append({"by": "WALK", "points": part.tolist()})
            elif hop := part.hop:
                arc = {
                    "start": hop.hand,
                    "velocity": hop.velocity,
                    "end": hop.end,
                    "landing": hop.landing,
                }
                found.append(
                    {
                        "by": "HOP",
                        "time": float(hop.time),
                        **{key: value.tolist() for key, value in arc.items()},
                    }
                )
        return found
