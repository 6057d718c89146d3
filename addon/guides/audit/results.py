"""What the API returns about a reach map. All of it is in world space."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from bpy.types import Object
from mathutils import Vector

from ...core.arc.landing import Status
from ...core.reach.reach_map import Hop, ReachMap
from ..arc.compute import flight_points
from ..arc.results import Arc
from ..base.vectors import as_point, vector, vectors
from ..marks.scene_marks import MarkResult
from .causes import Causes


@dataclass(frozen=True)
class Finding:
    kind: str  # LEAK, FALL, TRAP, UNREACHED or JUMP.
    area: float
    location: Vector  # On one of its tiles with the fewest hops.
    hops: int | None
    cause: str  # Such as 'Up steps of 0.40 m, and Step is 0.30 m'.
    number: int  # It stays the same through refreshes and decisions, and is not used again.
    is_new: bool  # Whether the last refresh found it, and the one before did not.


@dataclass(frozen=True)
class Reach:
    """Areas are seen from above. A point counts as on the floor that is under it."""

    reachable_area: float
    unreachable_area: float
    no_return_area: float  # The part of the reachable area with no way back.
    most_hops: int
    marks: tuple[MarkResult, ...]
    findings: tuple[Finding, ...]  # The worst kind first, and then the largest.
    aims_tested: int  # The length of the playtest's last run, which found nothing.
    doubts: tuple[str, ...]  # What could turn the verdict and was not judged, with its remedy.
    _causes: Causes = field(repr=False, compare=False)
    _map: ReachMap = field(repr=False, compare=False)
    _meter: float = field(repr=False, compare=False)
    _floors: list[tuple[Object | None, str]] = field(repr=False, compare=False)

    def hops_to(self, point: Iterable[float]) -> int | None:
        """Return the hops of the best route that was found, or None if there is none."""
        return self._map.hops_at(self._tile(point))

    def can_return(self, point: Iterable[float]) -> bool:
        """Return whether the point is in reach and has a way back to the start."""
        tile = self._tile(point)
        return tile is not None and bool(self._map.can_return[tile])

    def route_to(self, point: Iterable[float]) -> list[Arc]:
        """Return the arcs of that route. It is empty at the start, and out of reach.

        A player who walks may do so before, between and after them.
        """
        tile = self._tile(point)
        legs = [] if tile is None else self._map.route(tile)
        return [self._arc(leg.hop, leg.target) for leg in legs if leg.hop]

    def why_not(self, point: Iterable[float]) -> str:
        """Return what keeps players from the point. It is empty if that is in reach."""
        return str(self._causes.why_not(as_point(point, self._meter)).text)

    def _arc(self, hop: Hop, tile: int) -> Arc:
        reach = self._map
        (floor, reason) = self._floors[tile]
        path = hop.path(self._causes.rules.gravity)
        time = hop.time
        meter = self._meter
        points = vectors(flight_points(path, time, hop.end, self._causes.rules.resolution) * meter)
        return Arc(
            status=Status.VALID,
            start=points[0],
            velocity=vector(path.velocity * meter),
            end=points[-1],
            time=time,
            normal=vector(reach.normals[tile]),
            hit_object=floor,
            points=points,
            reason=reason,
            landing=vector(hop.landing * meter),
        )

    def _tile(self, point: Iterable[float]) -> int | None:
        return self._map.tile_at(
            as_point(point, self._meter), self._causes.rules, self._causes.world.solid
        )
