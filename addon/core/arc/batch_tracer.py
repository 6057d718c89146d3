"""A level's triangles, set up to answer for thousands of arcs or bodies at once."""

import numpy as np

from ..geometry.arrays import Array, least_of_each
from ..geometry.boxes import BoxTree, overlap
from ..geometry.faces import Faces
from .collision import Colliders, PlayerBody
from .rules import Rules

_AT_ONCE = 2048  # Queries. More would only spill out of the processor's cache.


class BatchTracer:
    """Finds the faces near many flights or bodies with a tree, and asks `collision` about them.

    Faces and bodies are taken to be a fraction of a millimeter larger than they are. So what
    passes here also passes when it is replayed from a controller's float32 transform.
    """

    def __init__(self, faces: Faces, rules: Rules) -> None:
        self.faces = faces
        self.rules = rules
        self.flights_traced = 0
        self._margin = 2e-4 * rules.meter
        self.colliders = Colliders(faces, self.margin_at(faces.corners))
        low, high = faces.corners.min(axis=0), faces.corners.max(axis=0)
        pad = 2 * np.maximum(self.margin_at(low[None]), self.margin_at(high[None]))
        # float32 halves the work of a search, and the padding covers its rounding.
        pad += 0.002 * rules.meter
        self._tree = BoxTree((low - pad).astype(np.float32), (high + pad).astype(np.float32), 4)

    def margin_at(self, points: Array) -> Array:
        """The safety margin at (..., N) coordinates. It grows with distance, as rounding does."""
        far = np.abs(points).reshape(-1, points.shape[-1]).max(axis=0)
        margin: Array = self._margin + 5e-7 * far
        return margin

    def blockers(self, flights: Array) -> Array:
        """For each flight, a face that stops it, or -1 if it gets through.

        Flights are (7, N): start, velocity and duration. Of several faces the largest is given,
        because it is the likeliest to stop the flights beside this one too.
        """
        self.flights_traced += flights.shape[1]
        flight, face, _ = self._hits(flights, self.rules.gravity, 0)
        largest = least_of_each(flight, -self.faces.areas[face])
        blockers = np.full(flights.shape[1], -1)
        blockers[flight[largest]] = face[largest]
        return blockers

    def above(self, points: Array, least: float, most: float) -> tuple[Array, Array, Array]:
        """Every face over each of (3, N) points, within a range: the point, face and distance."""
        lines = np.vstack([points, np.tile([[0], [0], [1], [most]], points.shape[1])])
        return self._hits(lines, 0, least)

    def between(self, starts: Array, ends: Array) -> Array:
        """Whether anything is in the way on each straight line between (3, N) points."""
        line, _, _ = self._hits(np.vstack([starts, ends - starts, np.ones(starts.shape[1])]), 0, 0)
        return np.bincount(line, minlength=starts.shape[1]) > 0

    def _hits(self, flights: Array, gravity: float, after: float) -> tuple[Array, Array, Array]:
        """Every meeting of a flight and a face, and its time."""
        found = [(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0))]
        for first in range(0, flights.shape[1], _AT_ONCE):
            part = flights[:, first : first + _AT_ONCE]
            flight, face = self._near(part[:3], part[3:6], gravity, part[6])
            pairs = part.take(flight, axis=1)
            time = self.colliders.hit_times(face, pairs[:3], pairs[3:6], gravity, after)
            hits = np.flatnonzero(time < pairs[6])
            found.append((first + flight[hits], face[hits], time[hits]))
        flight, face, time = map(np.concatenate, zip(*found, strict=True))
        return flight, face, time

    def _near(
        self, start: Array, velocity: Array, gravity: float, until: Array
    ) -> tuple[Array, Array]:
        """The flights and faces whose boxes meet."""
        pace = 1 / np.where(np.abs(velocity[:2]) < 1e-12, 1e-12, velocity[:2])
        apex = velocity[2] / gravity if gravity else np.where(velocity[2] > 0, until, 0)
        table = np.vstack([start, pace, velocity[2], apex, until]).astype(np.float32)

        def meets(flights: Array, low: Array, high: Array) -> Array:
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

        return self._tree.search(len(until), meets)

    def have_room(self, feet: Array, floors: Array) -> Array:
        """Whether the player's body is clear at (3, N) points, on floors with these normals."""
        room = np.ones(feet.shape[1], bool)
        for first in range(0, len(room), _AT_ONCE):
            part = slice(first, first + _AT_ONCE)
            room[first + self._cramped(feet[:, part], floors[:, part])] = False
        return room

    def _cramped(self, feet: Array, floors: Array) -> Array:
        """The numbers of the points at which the body touches something."""
        margin = 2 * float(self.margin_at(feet).max())
        body = PlayerBody.of(self.rules, lift=self.rules.rounding(np.zeros(1)), grow=margin)
        low, high = body.bounds(feet)
        point, face = self._tree.search(
            feet.shape[1],
            lambda which, *box: overlap(box[0], box[1], low[:, which], high[:, which]),
        )
        corners = self.faces.corners.take(face, axis=2)
        cramped: Array = point[body.touches(corners, feet[:, point], floors[:, point])]
        return cramped
