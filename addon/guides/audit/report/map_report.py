"""What the page and the JSON both say of an audit: its limits, its findings and their routes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from ....core.audit.findings import Piece
from ....core.audit.ways_in import hop_count
from ....core.jobs import Job, stage
from ....core.messages import Message
from ....core.reach.reach_map import Leg
from ...base.vectors import vector
from ...reach import routes
from ..audit import Audit, WayIn
from ..results import Finding
from ..verdict import playtested


def limits(audit: Audit) -> list[Message]:
    """Return how far an audit looked, and what it did not look at."""
    notes = [playtested(audit.reach.aims_tested)] if audit.reach.aims_tested else []
    if not audit.zones.has_play_area:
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
        yield from stage(audit.explain(audit.pieces), 0, 0.3)
        return cls(audit, (yield from stage(audit.ways_in(audit.pieces), 0.3, 1)))

    def route(self, piece: Piece) -> list[Leg]:
        """Return the shortest known way to a finding. A way in may be shorter than the map's."""
        own = self.audit.reach.route(piece.tile)
        return min([own, *(way.legs for way in self.ways_in.get(piece, ()))], key=hop_count)

    def finding(self, piece: Piece) -> Finding:
        """Return a finding with the hops and the end of its `route`."""
        found = self.audit.finding(piece)
        legs = self.route(piece)
        if not legs:
            return found
        end = vector(self.audit.reach.points[legs[-1].target] * self.audit.scene.meter)
        return replace(found, hops=hop_count(legs), location=end)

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
            route = self._route(self.route(piece))
            yield {**vars(self.finding(piece)), "route": route, "ways_in": ways}

    def _route(self, legs: list[Leg]) -> list[dict[str, Any]]:
        reach = self.audit.reach
        meter = self.audit.scene.meter
        found = list[dict[str, Any]]()
        for part in routes.stretches(legs, reach):
            if not isinstance(part, Leg):
                found.append({"by": "WALK", "points": (part * meter).tolist()})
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
                        **{key: (value * meter).tolist() for key, value in arc.items()},
                    }
                )
        return found
