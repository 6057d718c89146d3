"""Traces thousands of rays or ballistic flights through a set of triangles at once.

A tree of boxes gives the pairs of a flight and a face that may meet. Each pair is then solved
exactly, all in one go, by `flights.Colliders`.

Points are (3, N). Flights are (7, N): three rows for the start, three for the velocity, and one
for the duration. Lengths are Blender units.
"""

import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from .arrays import Array, least_of_each
from .boxes import BoxTest, BoxTree, overlap
from .constants import TIE
from .faces import Faces, offsets_from
from .flights import Colliders, points_at, velocities_at

AT_ONCE = 2048  # Queries. More would only spill out of the processor's cache.
_FEW_PAIRS = 20_000  # Of queries and faces. Testing all their boxes is quicker than a tree.


@dataclass(frozen=True)
class Hits:
    """What each of N flights hits first."""

    time: Array  # Infinite for none.
    face: Array  # -1 for none.
    normal: Array  # (3, N), from the surface toward the flight.

    def take(self, which: Array) -> "Hits":
        return Hits(self.time[which], self.face[which], self.normal[:, which])


class BatchTracer:
    """A set of faces, ready for queries. `meter` is the number of Blender units in one meter.

    With `one_sided`, flights pass through faces from behind.

    With `has_margin`, faces are taken to be a fraction of a millimeter larger than they are. What
    gets through then also does so when it is replayed from an object's float32 transform.
    """

    def __init__(
        self, faces: Faces, meter: float, *, one_sided: bool = False, has_margin: bool = True
    ) -> None:
        self.faces = faces
        self.meter = meter
        self.one_sided = one_sided
        self.has_margin = has_margin
        self.flights_traced = 0

    def without_margin(self) -> Self:
        """Return a tracer that adds no safety margin to faces. It shares this one's tree."""
        twin = copy.copy(self)
        twin.has_margin = False
        twin._tree = self._tree
        for name in ("colliders", "_two_sided"):
            vars(twin).pop(name, None)
        return twin

    def margin_at(self, points: Array) -> Array:
        """Return the safety margin at (..., N) coordinates. Like rounding, it grows far out."""
        distance = np.abs(points).max(axis=tuple(range(points.ndim - 1)))
        margin: Array = 2e-4 * self.meter + 5e-7 * distance
        return margin

    @cached_property
    def colliders(self) -> Colliders:
        corners = self.faces.corners
        if self.has_margin:
            slack = self.margin_at(corners)
        else:  # Just enough to close the seams that rounding leaves.
            slack = 1e-5 * self.meter + 1.2e-7 * np.abs(corners).max(axis=(0, 1))
        return Colliders(self.faces, slack, self.one_sided)

    def near(self, low: Array, high: Array) -> tuple[Array, Array]:
        """Return pairs of a box and a face that may reach into it, as two arrays of numbers."""
        found = [(np.empty(0, np.intp), np.empty(0, np.intp))]
        for first in range(0, low.shape[1], AT_ONCE):
            part = slice(first, first + AT_ONCE)
            box, face = self._in_boxes(low[:, part], high[:, part])
            found.append((first + box, face))
        boxes, faces = map(np.concatenate, zip(*found, strict=True))
        return boxes, faces

    def blockers(
        self, flights: Array, gravity: float, radius: float = 0, after: float = 0
    ) -> Array:
        """Return a face that stops each flight later than `after`, or -1 if it gets through.

        Of several faces the largest is given: it is the likeliest to stop the flights beside it.
        """
        self.flights_traced += flights.shape[1]
        flight, face, _ = self._hits(self.colliders, flights, gravity, after, radius)
        largest = least_of_each(flight, -self.faces.areas[face])
        blockers = np.full(flights.shape[1], -1)
        blockers[flight[largest]] = face[largest]
        return blockers

    def first_hits(self, flights: Array, gravity: float, radius: float = 0) -> Hits:
        """Return what each flight hits first. With a `radius`, it is a ball that flies."""
        flight, face, time = self._hits(self.colliders, flights, gravity, 0, radius)
        start = flights[:3, flight]
        launch = flights[3:6, flight]

        # Turn each face's normal toward the flight.
        arriving = velocities_at(launch, gravity, time)
        normal = self.faces.normals[:, face]
        is_front = (arriving * normal).sum(axis=0) < 0
        normal = np.where(is_front, normal, -normal)
        if radius:  # A ball may touch an edge, and then the normal points at its center.
            center = points_at(start, launch, gravity, time)
            away = offsets_from(self.faces.corners[..., face], self.faces.normals[:, face], center)
            length = np.sqrt(np.square(away).sum(axis=0))
            normal = np.where(length > 0, away / np.maximum(length, 1e-300), normal)

        # The earliest hit wins. Of faces that are met together, the preferred one gets a lead.
        speed = np.maximum(np.sqrt(np.square(arriving).sum(axis=0)), 1e-30)
        lead = self._preference(face, normal, is_front) * TIE * self.meter / speed
        best = least_of_each(flight, time - lead)

        count = flights.shape[1]
        hits = Hits(np.full(count, np.inf), np.full(count, -1), np.zeros((3, count)))
        hits.time[flight[best]] = time[best]
        hits.face[flight[best]] = face[best]
        hits.normal[:, flight[best]] = normal[:, best]
        return hits

    def rays(self, starts: Array, ends: Array, radius: float = 0) -> Hits:
        """Return the first hits on straight lines. Their times are shares of the way."""
        return self.first_hits(_lines(starts, ends), 0, radius)

    def crossings(self, starts: Array, ends: Array) -> tuple[Array, Array, Array]:
        """Return all that straight lines go through, from either side: line, face and share."""
        return self._hits(self._two_sided, _lines(starts, ends), 0, 0)

    def above(self, points: Array, least: float, most: float) -> tuple[Array, Array, Array]:
        """Return each face that is from `least` to `most` over a point: point, face and distance.

        Faces count from either side.
        """
        upward = np.tile([[0], [0], [1], [most]], points.shape[1])
        return self._hits(self._two_sided, np.vstack([points, upward]), 0, least)

    def between(self, starts: Array, ends: Array) -> Array:
        """Return whether anything is in the way on each straight line, from either side."""
        return self.free_share(starts, ends) < 1

    def free_share(self, starts: Array, ends: Array) -> Array:
        """Return how much of each straight line is clear, from 0 to 1, from either side."""
        line, _, share = self.crossings(starts, ends)
        shares = np.ones(starts.shape[1])
        np.minimum.at(shares, line, share)
        return shares

    def ball_fits(self, points: Array, normals: Array, radius: float) -> Array:
        """Return whether a ball can rest on each point of a surface, and touch nothing else."""
        margin = self.margin_at(points)
        clearance = radius + margin
        centers = points + normals * (clearance + margin)
        ball, face = self.near(centers - clearance, centers + clearance)
        faces = self.faces.take(face)
        away = np.linalg.norm(offsets_from(faces.corners, faces.normals, centers[:, ball]), axis=0)
        return ~np.isin(np.arange(points.shape[1]), ball[away < clearance[ball]])

    def _preference(self, face: Array, normal: Array, is_front: Array) -> Array:
        """Rank hits that coincide, with numbers below 1. The highest counts."""
        return is_front / 2

    @cached_property
    def _two_sided(self) -> Colliders:
        return replace(self.colliders, one_sided=False) if self.one_sided else self.colliders

    @cached_property
    def _boxes(self) -> tuple[Array, Array]:
        """The low and high corners of a box around each face."""
        corners = self.faces.corners
        # float32 halves the work of a search, and the padding covers its rounding.
        pad = 2 * self.margin_at(corners) + 0.002 * self.meter
        low = corners.min(axis=0) - pad
        high = corners.max(axis=0) + pad
        return low.astype(np.float32), high.astype(np.float32)

    @cached_property
    def _tree(self) -> BoxTree:
        return BoxTree(*self._boxes, width=4)

    def _search(self, count: int, test: BoxTest) -> tuple[Array, Array]:
        """Return the pairs of one of `count` queries and a face whose box passes the test."""
        if count * len(self.faces) > _FEW_PAIRS:
            return self._tree.search(count, test)
        low, high = self._boxes
        face, query = np.nonzero(test(np.arange(count), low[..., None], high[..., None]))
        return query, face

    def _in_boxes(self, low: Array, high: Array) -> tuple[Array, Array]:
        def meets(which: Array, face_low: Array, face_high: Array) -> Array:
            return overlap(face_low, face_high, low[:, which], high[:, which])

        return self._search(low.shape[1], meets)

    def _hits(
        self, colliders: Colliders, flights: Array, gravity: float, after: float, radius: float = 0
    ) -> tuple[Array, Array, Array]:
        """Return every meeting of a flight and a face: flight, face and time."""
        found = [(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0))]
        for first in range(0, flights.shape[1], AT_ONCE):
            part = flights[:, first : first + AT_ONCE]
            flight, face = self._along(part, gravity, radius)
            pairs = part.take(flight, axis=1)
            time = colliders.times(face, pairs, gravity, radius, after)
            in_time = np.flatnonzero(time < pairs[6])
            found.append((first + flight[in_time], face[in_time], time[in_time]))
        flight, face, time = map(np.concatenate, zip(*found, strict=True))
        return flight, face, time

    def _along(self, flights: Array, gravity: float, radius: float) -> tuple[Array, Array]:
        """Return the pairs of a flight and a face whose box it goes through."""
        velocity = flights[3:6]
        duration = flights[6]
        # A pace is the seconds that one unit of distance takes, along X or Y.
        pace = 1 / np.where(np.abs(velocity[:2]) < 1e-12, 1e-12, velocity[:2])
        apex = velocity[2] / gravity if gravity else np.where(velocity[2] > 0, duration, 0)
        table = np.vstack([flights[:3], pace, velocity[2], apex, duration]).astype(np.float32)

        def meets(which: Array, low: Array, high: Array) -> Array:
            if radius:
                low = low - radius
                high = high + radius
            x, y, z, x_pace, y_pace, rise, top, end = table.take(which, axis=1)
            # Seen from above the flight is straight, so it is over the box for one stretch of time.
            x0 = (low[0] - x) * x_pace
            x1 = (high[0] - x) * x_pace
            y0 = (low[1] - y) * y_pace
            y1 = (high[1] - y) * y_pace
            enter = np.maximum(np.maximum(np.minimum(x0, x1), np.minimum(y0, y1)), 0)
            leave = np.minimum(np.minimum(np.maximum(x0, x1), np.maximum(y0, y1)), end)
            # Its lowest and highest points in that time must have some of the box between them.
            peak = np.minimum(np.maximum(top, enter), leave)
            z0, z1, z2 = ((rise - gravity / 2 * t) * t for t in (enter, leave, peak))
            met: Array = (enter <= leave) & (np.minimum(z0, z1) + z <= high[2]) & (z2 + z >= low[2])
            return met

        return self._search(len(duration), meets)


def _lines(starts: Array, ends: Array) -> Array:
    """Return straight lines as flights that last one second."""
    return np.vstack([starts, ends - starts, np.ones(starts.shape[1])])
