"""A level's triangles, set up to answer for thousands of arcs or bodies at once."""

import copy
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arc.parabola import points_at, velocities_at
from ..arc.rules import Rules
from ..floor.body import Colliders, PlayerBody
from .arrays import Array, least_of_each
from .boxes import BoxTest, BoxTree, overlap
from .faces import Faces, offsets_from

TIE = 1e-4  # Meters. Faces met within this of each other are one surface, such as a floor decal.

_AT_ONCE = 2048  # Queries. More would only spill out of the processor's cache.
_FEW_PAIRS = 20_000  # Of queries and faces. Testing all their boxes is quicker than a tree.


@dataclass(frozen=True)
class Hits:
    """What each of N flights hits first."""

    time: Array  # Infinite for none.
    face: Array  # -1 for none.
    normal: Array  # (3, N), from the surface toward the flight.


class BatchTracer:
    """Finds the faces near many flights or bodies with a tree, and asks `collision` about them.

    Flights are (7, N): start, velocity and duration. Points are (3, N).

    A `careful` tracer takes faces and bodies to be a fraction of a millimeter larger than they are.
    What passes there also passes when it is replayed from a controller's float32 transform.
    """

    def __init__(self, faces: Faces, rules: Rules, *, careful: bool = True) -> None:
        self.faces, self.rules, self._careful = faces, rules, careful
        self.flights_traced = 0

    def exact(self) -> "BatchTracer":
        """One that is not careful, and shares this one's tree."""
        twin = copy.copy(self)
        twin._careful, twin._tree = False, self._tree
        for name in ("colliders", "_two_sided"):
            vars(twin).pop(name, None)
        return twin

    @cached_property
    def colliders(self) -> Colliders:
        corners = self.faces.corners
        rounding = 1e-5 * self.rules.meter + 1.2e-7 * np.abs(corners).max(axis=(0, 1))
        slack = self.margin_at(corners) if self._careful else rounding
        return Colliders(self.faces, slack, self.rules.back_faces == "PASS")

    @cached_property
    def _two_sided(self) -> Colliders:
        return (
            replace(self.colliders, one_sided=False) if self.colliders.one_sided else self.colliders
        )

    @cached_property
    def _boxes(self) -> tuple[Array, Array]:
        low, high = self.faces.corners.min(axis=0), self.faces.corners.max(axis=0)
        # float32 halves the work of a search, and the padding covers its rounding.
        pad = 2 * self.margin_at(self.faces.corners) + 0.002 * self.rules.meter
        return (low - pad).astype(np.float32), (high + pad).astype(np.float32)

    @cached_property
    def _tree(self) -> BoxTree:
        return BoxTree(*self._boxes, 4)

    def _search(self, count: int, test: BoxTest) -> tuple[Array, Array]:
        if count * len(self.faces) > _FEW_PAIRS:
            return self._tree.search(count, test)
        face, query = np.nonzero(test(np.arange(count), *(end[..., None] for end in self._boxes)))
        return query, face

    def margin_at(self, points: Array) -> Array:
        """The safety margin at (..., N) coordinates. It grows with distance, as rounding does."""
        far = np.abs(points).max(axis=tuple(range(points.ndim - 1)))
        margin: Array = 2e-4 * self.rules.meter + 5e-7 * far
        return margin

    def near(self, low: Array, high: Array) -> tuple[Array, Array]:
        """The pairs of a box and a face that may reach into it."""
        found = [(np.empty(0, np.intp), np.empty(0, np.intp))]
        for first in range(0, low.shape[1], _AT_ONCE):
            part = slice(first, first + _AT_ONCE)
            query, face = self._in_boxes(low[:, part], high[:, part])
            found.append((first + query, face))
        queries, faces = map(np.concatenate, zip(*found, strict=True))
        return queries, faces

    def _in_boxes(self, low: Array, high: Array) -> tuple[Array, Array]:
        return self._search(
            low.shape[1], lambda which, *box: overlap(box[0], box[1], low[:, which], high[:, which])
        )

    def blockers(self, flights: Array, radius: float = 0, after: float = 0) -> Array:
        """For each flight, a face that stops it, or -1 if it gets through.

        Of several faces the largest is given: it is the likeliest to stop the flights beside it.
        """
        self.flights_traced += flights.shape[1]
        flight, face, _ = self._hits(self.colliders, flights, self.rules.gravity, after, radius)
        largest = least_of_each(flight, -self.faces.areas[face])
        blockers = np.full(flights.shape[1], -1)
        blockers[flight[largest]] = face[largest]
        return blockers

    def first_hits(self, flights: Array, gravity: float, radius: float = 0) -> Hits:
        """Of faces that are met together, the one that is best to land on counts."""
        flight, face, time = self._hits(self.colliders, flights, gravity, 0, radius)
        start, launch, normal = (
            flights[:3, flight],
            flights[3:6, flight],
            self.faces.normals[:, face],
        )
        arriving = velocities_at(launch, gravity, time)
        is_front = (arriving * normal).sum(axis=0) < 0
        normal = np.where(is_front, normal, -normal)
        if radius:
            center = points_at(start, launch, gravity, time)
            away = offsets_from(self.faces.corners[..., face], self.faces.normals[:, face], center)
            length = np.sqrt(np.square(away).sum(axis=0))
            normal = np.where(length > 0, away / np.maximum(length, 1e-300), normal)
        merit = (
            4 * self.rules.can_stand(normal[2])
            + 2 * is_front
            + self.faces.roles[face]
            + normal[2] / 9
        ) / 9
        pace = np.maximum(np.sqrt(np.square(arriving).sum(axis=0)), 1e-30)
        best = least_of_each(flight, time - merit * TIE * self.rules.meter / pace)
        count = flights.shape[1]
        hits = Hits(np.full(count, np.inf), np.full(count, -1), np.zeros((3, count)))
        chosen = flight[best]
        hits.time[chosen], hits.face[chosen], hits.normal[:, chosen] = (
            time[best],
            face[best],
            normal[:, best],
        )
        return hits

    def rays(self, starts: Array, ends: Array, radius: float = 0) -> Hits:
        """The first hits on straight lines. Their times are shares of the way."""
        return self.first_hits(
            np.vstack([starts, ends - starts, np.ones(starts.shape[1])]), 0, radius
        )

    def above(self, points: Array, least: float, most: float) -> tuple[Array, Array, Array]:
        """Every face over each point, within a range, from either side: point, face, distance."""
        lines = np.vstack([points, np.tile([[0], [0], [1], [most]], points.shape[1])])
        return self._hits(self._two_sided, lines, 0, least)

    def covering(self, feet: Array, least: float) -> Array:
        """For each point, the owner of a face that is over it, from `least` to a step up. Or -1.

        A body starts above those, but nobody stands under a thin slab or in a crack of a ceiling.
        """
        point, face, _ = self.above(feet, least, self.rules.step_height + TIE * self.rules.meter)
        if self.rules.back_faces == "PASS":  # Then only another floor just above keeps arcs off.
            point, face = (each[self.faces.normals[2, face] > 0] for each in (point, face))
        owners = np.full(feet.shape[1], -1)
        owners[point] = self.faces.owners[face]
        return owners

    def ball_fits(self, points: Array, normals: Array) -> Array:
        """Whether the arc's ball can rest on each point of a floor and touch nothing else."""
        clearance = self.rules.radius + self.margin_at(points)
        centers = points + normals * (clearance + self.margin_at(points))
        ball, face = self.near(centers - clearance, centers + clearance)
        faces = self.faces.take(face)
        away = np.linalg.norm(offsets_from(faces.corners, faces.normals, centers[:, ball]), axis=0)
        return ~np.isin(np.arange(points.shape[1]), ball[away < clearance[ball]])

    def between(self, starts: Array, ends: Array) -> Array:
        """Whether anything is in the way on each straight line, from either side."""
        return self.free_share(starts, ends) < 1

    def free_share(self, starts: Array, ends: Array) -> Array:
        """How much of each straight line is clear, from 0 to 1. Faces count from either side."""
        shares = np.ones(starts.shape[1])
        line, _, share = self._hits(
            self._two_sided, np.vstack([starts, ends - starts, shares]), 0, 0
        )
        np.minimum.at(shares, line, share)
        return shares

    def _hits(
        self, colliders: Colliders, flights: Array, gravity: float, after: float, radius: float = 0
    ) -> tuple[Array, Array, Array]:
        """Every meeting of a flight and a face, and its time."""
        found = [(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0))]
        for first in range(0, flights.shape[1], _AT_ONCE):
            part = flights[:, first : first + _AT_ONCE]
            flight, face = self._along(part[:3], part[3:6], gravity, part[6], radius)
            pairs = part.take(flight, axis=1)
            if radius:
                time = colliders.ball_times(face, pairs, gravity, radius, after)
            else:
                time = colliders.hit_times(face, pairs[:3], pairs[3:6], gravity, after)
            hits = np.flatnonzero(time < pairs[6])
            found.append((first + flight[hits], face[hits], time[hits]))
        flight, face, time = map(np.concatenate, zip(*found, strict=True))
        return flight, face, time

    def _along(
        self, start: Array, velocity: Array, gravity: float, until: Array, radius: float
    ) -> tuple[Array, Array]:
        """The flights and faces whose boxes meet."""
        pace = 1 / np.where(np.abs(velocity[:2]) < 1e-12, 1e-12, velocity[:2])
        apex = velocity[2] / gravity if gravity else np.where(velocity[2] > 0, until, 0)
        table = np.vstack([start, pace, velocity[2], apex, until]).astype(np.float32)

        def meets(flights: Array, low: Array, high: Array) -> Array:
            if radius:
                low, high = low - radius, high + radius
            x, y, z, x_pace, y_pace, rise, top, end = table.take(flights, axis=1)
            x0, x1 = (low[0] - x) * x_pace, (high[0] - x) * x_pace
            y0, y1 = (low[1] - y) * y_pace, (high[1] - y) * y_pace
            # The time spent over the box, then the lowest and highest point in that time.
            enter = np.maximum(np.maximum(np.minimum(x0, x1), np.minimum(y0, y1)), 0)
            leave = np.minimum(np.minimum(np.maximum(x0, x1), np.maximum(y0, y1)), end)
            peak = np.minimum(np.maximum(top, enter), leave)
            z0, z1, z2 = ((rise - gravity / 2 * t) * t for t in (enter, leave, peak))
            met: Array = (enter <= leave) & (np.minimum(z0, z1) + z <= high[2]) & (z2 + z >= low[2])
            return met

        return self._search(len(until), meets)

    def touched(self, feet: Array, floors: Array) -> Array:
        """For bodies on floors with these normals, the lowest owner that each touches, or -1."""
        owners = np.full(feet.shape[1], -1)
        for first in range(0, len(owners), _AT_ONCE):
            some, normals = feet[:, first : first + _AT_ONCE], floors[:, first : first + _AT_ONCE]
            if self._careful:
                grow = 2 * float(self.margin_at(some).max())
                body = PlayerBody.of(self.rules, lift=self.rules.rounding(np.zeros(1)), grow=grow)
            else:
                body = PlayerBody.of(self.rules, lift=2 * self.rules.rounding(some))
            point, face = self.near(*body.bounds(some))
            if len(point):
                touching = body.touches(
                    self.faces.corners.take(face, axis=2), some[:, point], normals[:, point]
                )
                point, touched = point[touching], self.faces.owners[face[touching]]
                lowest = least_of_each(point, touched)
                owners[first + point[lowest]] = touched[lowest]
        return owners
