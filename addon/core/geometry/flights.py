"""Where flights are, and when they meet triangles.

A flight leaves its start with a velocity, and gravity pulls it down. With no gravity it is a ray.
Points and velocities are (3, N), one column for each flight. Times are seconds from the start.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Array
from .faces import Faces, hit_times, offsets_from

_MOST_STEPS = 50  # What is still closing in after these is a graze, and counts as a touch.

# Given the numbers of some flights and their (3, M) places: the steps to those from the things.
Offsets = Callable[[Array, Array], Array]


def points_at(start: Array, velocity: Array, gravity: float, time: float | Array) -> Array:
    """Return where (3, N) flights are, each at its own time."""
    points: Array = start + velocity * time
    points[2] -= gravity / 2 * np.square(time)
    return points


def velocities_at(velocity: Array, gravity: float, time: float | Array) -> Array:
    return np.array([velocity[0], velocity[1], velocity[2] - gravity * time])


def times_over(corners: Array, flights: Array, reach: float) -> tuple[Array, Array]:
    """Return when (7, N) flights come within reach of their triangles' boxes, and when they leave.

    That is seen from above. One that never comes so near leaves before it comes.
    """
    start = flights[:2]
    pace = 1 / np.where(np.abs(flights[3:5]) < 1e-12, 1e-12, flights[3:5])
    at_low = (corners[:, :2].min(axis=0) - reach - start) * pace
    at_high = (corners[:, :2].max(axis=0) + reach - start) * pace
    enter = np.maximum(np.minimum(at_low, at_high).max(axis=0), 0)
    return enter, np.minimum(np.maximum(at_low, at_high).min(axis=0), flights[6])


def touch_times(
    offsets: Offsets,
    start: Array,
    velocity: Array,
    gravity: float,
    radius: float,
    first: Array,
    last: Array,
) -> Array:
    """Return when each of N flying balls first touches its own convex thing, or infinity.

    Only the times from `first` to `last` count.

    A convex thing lies wholly behind the plane through its nearest point. So the ball cannot touch
    it before it touches that plane, which is a quadratic. The ball is moved there, and the step is
    repeated. It never oversteps, so no wire is too thin. A face takes one step, and an edge a few.
    """
    touched_at = np.full(len(first), np.inf)
    time = first.astype(float)
    flying = np.flatnonzero(first <= last)
    for _ in range(_MOST_STEPS):
        if not len(flying):
            return touched_at
        # Measure the gap between each ball and its thing.
        now = time[flying]
        launch = velocity[:, flying]
        away = offsets(flying, points_at(start[:, flying], launch, gravity, now))
        distance = np.sqrt(np.square(away).sum(axis=0))
        gap = distance - radius
        touching = gap <= 1e-6 * radius
        touched_at[flying[touching]] = now[touching]
        # Move on to the time at which that gap would close. With no such time, it has missed.
        with np.errstate(divide="ignore", invalid="ignore"):
            closing = -(away * velocities_at(launch, gravity, now)).sum(axis=0) / distance
            root = closing + np.sqrt(closing * closing + 2 * gravity * gap * away[2] / distance)
            time[flying] = np.where(root > 0, now + 2 * gap / root, np.inf)
        flying = flying[~touching & (time[flying] <= last[flying])]
    touched_at[flying] = time[flying]
    return touched_at


@dataclass(frozen=True)
class Colliders:
    """Faces as flights meet them: each is `slack` larger all round, which closes the seams."""

    faces: Faces
    slack: float | Array
    one_sided: bool = False  # Whether flights pass through faces from behind.

    @cached_property
    def planes(self) -> Array:
        return self.faces.planes(self.slack)

    def hit_times(
        self, face: Array | None, start: Array, velocity: Array, gravity: float, after: float = 0
    ) -> Array:
        """Return the seconds until each flight first hits its face, later than `after`.

        Or infinity.

        `face` has N face numbers, or is None for all faces. `start` and `velocity` are (3, N),
        one flight for each face, or (3, 1), one for all.
        """
        planes = self.planes if face is None else self.planes.take(face, axis=2)
        return hit_times(planes, start, velocity, gravity, after, self.one_sided)

    def times(
        self, face: Array, flights: Array, gravity: float, radius: float, after: float = 0
    ) -> Array:
        """Do as `hit_times` does, for (7, N) flights: start, velocity and duration.

        With a `radius`, it is a ball that flies.
        """
        if not radius:
            planes = self.planes.take(face, axis=2)
            launch = flights[:3], flights[3:6], gravity
            return hit_times(planes, *launch, after, self.one_sided, flights[6])
        times = np.full(len(face), np.inf)
        near = np.flatnonzero(self._may_touch(face, flights, gravity, radius))
        if len(near):
            times[near] = self._ball_times(face[near], flights[:, near], gravity, radius, after)
        return times

    def _may_touch(self, face: Array, flights: Array, gravity: float, radius: float) -> Array:
        """Return whether each ball comes near the plane of its face, while over that face's box."""
        corners = self.faces.corners.take(face, axis=2)
        normals = self.faces.normals.take(face, axis=1)
        start = flights[:3]
        velocity = flights[3:6]
        reach = 1.001 * radius
        enter, leave = times_over(corners, flights, reach)
        # The distance from the plane is a t^2 + b t + c, with its extremes at the ends or the turn.
        a = normals[2] * (-gravity / 2)
        b = (normals * velocity).sum(axis=0)
        c = (normals * (start - corners[0])).sum(axis=0)
        turn = np.minimum(np.maximum(-b / np.where(a == 0, 1e-30, 2 * a), enter), leave)
        gaps = np.array([(a * t + b) * t + c for t in (enter, leave, turn)])
        near: Array = (enter <= leave) & (gaps.min(axis=0) <= reach) & (gaps.max(axis=0) >= -reach)
        return near

    def _ball_times(
        self, face: Array, flights: Array, gravity: float, radius: float, after: float
    ) -> Array:
        corners = self.faces.corners[..., face]
        normals = self.faces.normals[:, face]
        start = flights[:3]
        velocity = flights[3:6]
        last = flights[6]
        first = np.full(len(last), float(after))
        if self.one_sided:  # Only while it moves against the face's normal, which is one stretch.
            toward = -(velocity * normals).sum(axis=0)
            turn = gravity * normals[2]
            with np.errstate(divide="ignore", invalid="ignore"):
                first = np.where(turn > 0, np.maximum(first, -toward / turn), first)
                last = np.where(turn < 0, np.minimum(last, -toward / turn), last)
            last = np.where((turn == 0) & (toward <= 0), -np.inf, last)

        def offsets(pairs: Array, points: Array) -> Array:
            return offsets_from(corners.take(pairs, axis=2), normals.take(pairs, axis=1), points)

        times = touch_times(offsets, start, velocity, gravity, radius, first, last)
        if self.one_sided and len(hit := np.flatnonzero(np.isfinite(times))):
            center = points_at(start[:, hit], velocity[:, hit], gravity, times[hit])
            times[hit[((center - corners[0][:, hit]) * normals[:, hit]).sum(axis=0) < 0]] = np.inf
        return times
