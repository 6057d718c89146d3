"""Traces thousands of rays or ballistic flights through a set of triangles at once.

A tree of boxes gives the pairs of a flight and a face that may meet. Each pair is then solved
exactly, all in one go, by `flights.Colliders`.

Points are (3, N). Flights are (7, N): three rows for the start, three for the velocity, and one
for the duration.
"""

import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from . import edges
from .arrays import Array, chunks, least_of_each
from .boxes import BoxTest, BoxTree, meet
from .constants import TIE, margin_at, rounding_at
from .faces import Faces, offsets_from
from .flights import Colliders, points_at, velocities_at

AT_ONCE = 2048  # Queries. More would only spill out of the processor's cache.
_FEW_PAIRS = 20_000  # Of queries and faces. Testing all their boxes is quicker than a tree.
_SAMPLE = 32  # Faces near one box.
_CROWD = 256  # Faces near one box. Those with more are taken a few at a time.
_CROWDS_AT_ONCE = 8
_PAIRS_AT_ONCE = 20_000

# Given pairs of a query and a face, as numbers, says which touch.
PairTest = Callable[[Array, Array], Array]


@dataclass(frozen=True)
class Hits:
    """What each of N flights hits first."""

    time: Array  # Infinite for none.
    face: Array  # -1 for none.
    normal: Array  # (3, N), from the surface toward the flight.

    def take(self, which: Array) -> "Hits":
        return Hits(self.time[which], self.face[which], self.normal[:, which])


class BatchTracer:
    """A set of faces, ready for queries.

    With `one_sided`, flights pass through faces from behind.

    With `has_margin`, faces are taken to be a fraction of a millimeter larger than they are.
    """

    def __init__(self, faces: Faces, *, one_sided: bool = False, has_margin: bool = True) -> None:
        self.faces = faces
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

    @cached_property
    def colliders(self) -> Colliders:
        # With no margin, it is just enough to close the seams that rounding leaves.
        slack = (margin_at if self.has_margin else rounding_at)(self.faces.corners)
        return Colliders(self.faces, slack, self.one_sided)

    @cached_property
    def partners(self) -> Array:
        """The (3, N) face across each side of each face, or -1."""
        return edges.partners(self.faces)

    def near(self, low: Array, high: Array, test: BoxTest = meet) -> tuple[Array, Array]:
        """Return pairs of a box and a face whose own box passes a test with it, as numbers."""
        return self.some_near(low, high, test, 0)[:2]

    def some_near(
        self, low: Array, high: Array, test: BoxTest, most: int
    ) -> tuple[Array, Array, Array]:
        """Do as `near` does, and as `BoxTree.search_some`. The pairs of one box are together."""
        found = [(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0, bool))]
        for chunk in chunks(low.shape[1], AT_ONCE):
            queries = np.vstack([low[:, chunk], high[:, chunk]])
            box, face, is_crowded = self._search_some(queries, test, most)
            found.append((chunk.start + box, face, is_crowded))
        boxes, faces, are_crowded = map(np.concatenate, zip(*found, strict=True))
        return boxes, faces, are_crowded

    def near_in_parts(
        self, low: Array, high: Array, test: BoxTest = meet
    ) -> Iterator[tuple[Array, Array, Array]]:
        """Yield some of the boxes, and `near` for those. No part is large, however dense a mesh."""
        for chunk in chunks(low.shape[1], AT_ONCE):
            box, face, is_crowded = self.some_near(low[:, chunk], high[:, chunk], test, _CROWD)
            is_whole = ~is_crowded[box]
            places = np.cumsum(~is_crowded) - 1
            yield chunk.start + np.flatnonzero(~is_crowded), places[box[is_whole]], face[is_whole]
            crowded = chunk.start + np.flatnonzero(is_crowded)
            for part in chunks(len(crowded), _CROWDS_AT_ONCE):
                some = crowded[part]
                yield some, *self.near(low[:, some], high[:, some], test)

    def touching(
        self, low: Array, high: Array, test: BoxTest, touches: PairTest
    ) -> tuple[Array, Array]:
        """Return pairs of `near` that touch: at least one for each box that has any.

        Beside a dense mesh a sample of the faces nearly always has one, and the rest are spared.
        """
        found = [np.empty((2, 0), np.intp)]

        def keep(box: Array, face: Array) -> None:
            for part in chunks(len(box), _PAIRS_AT_ONCE):
                found.append(np.array([box[part], face[part]])[:, touches(box[part], face[part])])

        for chunk in chunks(low.shape[1], AT_ONCE):
            earlier = len(found)
            box, face, is_crowded = self.some_near(low[:, chunk], high[:, chunk], test, _SAMPLE)
            keep(chunk.start + box, face)
            for pairs in found[earlier:]:
                is_crowded[pairs[0] - chunk.start] = False
            unsure = chunk.start + np.flatnonzero(is_crowded)
            for some, box, face in self.near_in_parts(low[:, unsure], high[:, unsure], test):
                keep(unsure[some[box]], face)
        boxes, faces = np.hstack(found)
        return boxes, faces

    def blockers(
        self, flights: Array, gravity: float, radius: float = 0, after: float = 0
    ) -> Array:
        """Return a face that stops each flight later than `after`, or -1 if it gets through.

        Of several faces the largest is given: it is the likeliest to stop the flights beside it.
        """
        self.flights_traced += flights.shape[1]
        flight, face, _ = self._hits(self.colliders, flights, gravity, after, radius)
        return self.largest(flight, face, flights.shape[1])

    def largest(self, query: Array, face: Array, count: int) -> Array:
        """Return the largest face of each of so many queries, or -1, given pairs of the two."""
        order, places = self._by_size
        best = np.full(count, -1)
        np.maximum.at(best, query, places[face])
        faces: Array = order[best]
        return faces

    def first_hits(
        self, flights: Array, gravity: float, radius: float = 0, after: float = 0
    ) -> Hits:
        """Return what each flight hits first, later than `after`. With a `radius`, a ball flies."""
        flight, face, time = self._hits(self.colliders, flights, gravity, after, radius)
        order = np.argsort(face, kind="stable")  # So that no tie goes by the shape of the tree.
        flight, face, time = flight[order], face[order], time[order]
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
        lead = self._preference(face, normal, is_front) * TIE / speed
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
        margin = margin_at(points)
        clearance = radius + margin
        centers = points + normals * (clearance + margin)

        def touches(ball: Array, face: Array) -> Array:
            faces = self.faces.take(face)
            away = offsets_from(faces.corners, faces.normals, centers[:, ball])
            is_touching: Array = np.linalg.norm(away, axis=0) < clearance[ball]
            return is_touching

        ball, _ = self.touching(centers - clearance, centers + clearance, meet, touches)
        return np.isin(np.arange(points.shape[1]), ball, invert=True)

    def _preference(self, face: Array, normal: Array, is_front: Array) -> Array:
        """Rank hits that coincide, with numbers below 1. The highest counts."""
        return is_front / 2

    @cached_property
    def _two_sided(self) -> Colliders:
        return replace(self.colliders, one_sided=False) if self.one_sided else self.colliders

    @cached_property
    def _boxes(self) -> Array:
        """The (6, N) low and high corners of a box around each face."""
        corners = self.faces.corners
        # float32 halves the work of a search, and the padding covers its rounding.
        pad = 2 * margin_at(corners) + 0.002
        return np.vstack([corners.min(axis=0) - pad, corners.max(axis=0) + pad]).astype(np.float32)

    @cached_property
    def _tree(self) -> BoxTree:
        return BoxTree(self._boxes[:3], self._boxes[3:])

    @cached_property
    def _by_size(self) -> tuple[Array, Array]:
        """The faces from the smallest to the largest, with -1 after them, and each one's place."""
        order = np.argsort(self.faces.areas, kind="stable")
        return np.append(order, -1), np.argsort(order)

    def _search(self, queries: Array, test: BoxTest) -> tuple[Array, Array]:
        """Return the pairs of a column of `queries` and a face whose box passes the test."""
        return self._search_some(queries, test, 0)[:2]

    def _search_some(self, queries: Array, test: BoxTest, most: int) -> tuple[Array, Array, Array]:
        count = queries.shape[1]
        if count * len(self.faces) > _FEW_PAIRS:
            return self._tree.search_some(queries, test, most)
        repeated = queries.astype(np.float32).repeat(len(self.faces), axis=1)
        query, face = np.divmod(
            test(repeated, np.tile(self._boxes, count)).nonzero()[0], len(self.faces)
        )
        return query, face, np.zeros(count, bool)

    def _hits(
        self, colliders: Colliders, flights: Array, gravity: float, after: float, radius: float = 0
    ) -> tuple[Array, Array, Array]:
        """Return every meeting of a flight and a face: flight, face and time."""
        batches = [(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0))]
        for chunk in chunks(flights.shape[1], AT_ONCE):
            part = flights[:, chunk]
            flight, face = self._along(part, gravity, radius)
            pairs = part.take(flight, axis=1)
            time = colliders.times(face, pairs, gravity, radius, after)
            in_time = np.flatnonzero(time < pairs[6])
            batches.append((chunk.start + flight[in_time], face[in_time], time[in_time]))
        flight, face, time = map(np.concatenate, zip(*batches, strict=True))
        return flight, face, time

    def _along(self, flights: Array, gravity: float, radius: float) -> tuple[Array, Array]:
        """Return the pairs of a flight and a face whose box it goes through."""
        start = flights[:3]
        velocity = flights[3:6]
        duration = flights[6]
        if not gravity and not velocity[:2].any():
            end = start + velocity * duration
            box = np.minimum(start, end) - radius, np.maximum(start, end) + radius
            return self._search(np.vstack(box), meet)
        # A pace is the seconds that one unit of distance takes, along X or Y.
        pace = 1 / np.where(np.abs(velocity[:2]) < 1e-12, 1e-12, velocity[:2])
        apex = velocity[2] / gravity if gravity else np.where(velocity[2] > 0, duration, 0)
        pull = np.float32(-gravity / 2)

        def meets(flight_values: Array, box: Array) -> Array:
            if radius:
                box[:3] -= radius
                box[3:] += radius
            box = box.reshape(2, 3, -1)
            box -= flight_values[:3]
            rise, top, begin, end = flight_values[5:]
            # Seen from above the flight is straight, so it is over the box for one stretch of time.
            low, high = np.multiply(box[:, :2], flight_values[3:5], out=box[:, :2])
            near = np.minimum(low, high)
            far = np.maximum(low, high, out=high)
            times = enter, leave, peak = np.empty_like(box[0])
            np.maximum(np.maximum(near[0], near[1], out=enter), begin, out=enter)
            np.minimum(np.minimum(far[0], far[1], out=leave), end, out=leave)
            np.minimum(np.maximum(top, enter, out=peak), leave, out=peak)
            # Its lowest and highest points in that time must have some of the box between them.
            z = times * pull
            z += rise
            z *= times
            lowest = np.minimum(z[0], z[1])
            met: Array = (enter <= leave) & (lowest <= box[1, 2]) & (z[2] >= box[0, 2])
            return met

        span = np.zeros_like(duration), duration
        return self._search(np.vstack([start, pace, velocity[2], apex, *span]), meets)


def _lines(starts: Array, ends: Array) -> Array:
    """Return straight lines as flights that last one second."""
    return np.vstack([starts, ends - starts, np.ones(starts.shape[1])])
