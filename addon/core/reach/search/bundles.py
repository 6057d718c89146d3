"""Rules out all the arcs between two boxes at once.

An arc from a to b that lasts T seconds is, at the share s of its way, at

    (1 - s) a + s b + bulge s (1 - s) up,    where bulge = g T² / 2.

So all arcs from a box of hands to a box of targets, a bundle, lie in one moving box. If that box
is wholly before a flat surface at one moment and wholly behind it later, and the surface has
no edge where the box goes through, then every arc hits the surface. Roofs, ceilings and long walls
settle most pairs of blocks this way.
"""

from dataclasses import dataclass

import numpy as np

from ...arc.rules import Rules
from ...geometry import topology
from ...geometry.arrays import Array
from ...geometry.boxes import BoxTree, meet
from ...geometry.faces import Faces, axes_in, plane_numbers
from .blocks import gaps_between

_MOMENTS = np.linspace(0, 1, 17)[:, None]
_SMALLEST_SURFACE = 4.0  # Square meters.


@dataclass(frozen=True)
class Bundles:
    """N bundles. The boxes are (2, 3, N), and the squared flight times (2, N): least and most."""

    hands: Array
    targets: Array
    squared_times: Array

    @classmethod
    def between(cls, hands: Array, targets: Array, high: Array, rules: Rules) -> "Bundles":
        """This is `parabola.solve`, with a range in place of each number."""
        gravity = rules.gravity
        steps = targets - hands[::-1]
        nearest = np.square(gaps_between(*hands, *targets)).sum(axis=0)
        span = np.array([nearest, np.square(steps).max(axis=0).sum(axis=0)])
        least_power = np.maximum(gravity * np.sqrt(nearest), 1e-30)
        power = np.maximum(rules.speed**2 - gravity * steps[::-1, 2], least_power)
        root = power + np.sqrt((power * power - gravity * gravity * span[::-1]).clip(0))
        squared_times = 2 * span / root[::-1]
        squared_times[:, high] = 2 * root[:, high] / gravity**2
        return cls(hands, targets, squared_times)

    def take(self, which: Array) -> "Bundles":
        return Bundles(*(each[..., which] for each in vars(self).values()))

    def may_land(self, tilts: Array, rules: Rules) -> Array:
        """Return whether any arc is in time, and comes down on floors that rise by at most these
        tilts.
        """
        steps = self.targets - self.hands[::-1]
        farthest = np.hypot(*np.abs(steps[:, :2]).max(axis=0))
        descends = rules.gravity / 2 * self.squared_times[1] + tilts * farthest >= steps[0, 2]
        possible: Array = descends & (self.squared_times[0] <= rules.max_time**2)
        return possible

    def along(self, directions: Array, gravity: float) -> Array:
        """Return (2, moments, N): the least and most that the moving box measures along (3, N)
        lines.
        """
        ends = [
            np.sort(box * directions, axis=0).sum(axis=1)[:, None]
            for box in (self.hands, self.targets)
        ]
        bulges = np.sort(gravity / 2 * self.squared_times * directions[2], axis=0)[:, None]
        share = _MOMENTS
        ranges: Array = ends[0] * (1 - share) + ends[1] * share + bulges * (share * (1 - share))
        return ranges


class FlatSurfaces:
    """The level's large flat surfaces, and their edges. Each is all the faces of one plane."""

    def __init__(self, faces: Faces, rules: Rules, margin: float) -> None:
        """A bundle must pass this `margin` clear of edges, and that far through the surface."""
        self._faces = faces
        self._rules = rules
        self._margin = margin
        firsts, self._surface_of = plane_numbers(faces)
        areas = np.bincount(self._surface_of, faces.areas)
        self._is_large = areas >= _SMALLEST_SURFACE
        self._axes = axes_in(faces.normals[:, firsts])

        large = np.flatnonzero(self._is_large[self._surface_of])
        points = faces.corners[..., large].transpose(2, 0, 1).reshape(-1, 3)
        surfaces = self._surface_of[large].repeat(3)
        welded = topology.welded(np.ascontiguousarray(points, np.float32)) + surfaces * len(points)
        _, firsts, vertices = np.unique(welded, return_index=True, return_inverse=True)
        ends = firsts[topology.open_edges(vertices.reshape(-1, 3))[0]].T
        surface = surfaces[ends[0]]
        flat = np.array([(self._axes[..., surface] * points[end].T).sum(axis=1) for end in ends])
        # The surface's number is a third coordinate, so that one tree serves them all.
        low, high = (np.vstack([side, surface]) for side in np.sort(flat, axis=0))
        self._edges = BoxTree(low, high)

    def stop(
        self, bundles: Bundles, faces: Array, points: Array, shares: Array, blind: float
    ) -> Array:
        """Return whether each bundle is stopped by the surface of a face that one of its arcs hits.

        That arc hits it at these (3, N) points, at these shares of its way. What an arc meets in
        its first `blind` seconds does not count.
        """
        stopped = np.zeros(len(faces), bool)
        rules = self._rules
        which = np.flatnonzero(self._is_large[self._surface_of[faces]])
        normals = self._faces.normals[:, faces[which]]
        points = points[:, which]
        depths = bundles.take(which).along(normals, rules.gravity) - (normals * points).sum(axis=0)
        sides = (depths[0] > self._margin).astype(int) - (depths[1] < -self._margin)
        is_later = shares[which] < _MOMENTS
        moment = np.arange(len(_MOMENTS))[:, None]
        before = np.where((sides != 0) & ~is_later, moment, 0).max(axis=0)
        after = np.where((sides != 0) & is_later, moment, len(_MOMENTS) - 1).min(axis=0)
        column = np.arange(len(which))
        crosses = sides[before, column] * sides[after, column] < 0
        crosses &= np.square(_MOMENTS[before, 0]) * bundles.squared_times[0, which] >= blind**2
        if rules.back_faces == "PASS":
            crosses &= sides[before, column] > 0

        which = which[crosses]
        points = points[:, crosses]
        during = ((moment >= before) & (moment <= after))[:, crosses]
        some = bundles.take(which)
        surfaces = self._surface_of[faces[which]]
        box = []
        # Between two moments an arc bows up from its chord by this much.
        bow = rules.gravity / 8 * some.squared_times[1] / (len(_MOMENTS) - 1) ** 2
        for axis in self._axes[..., surfaces]:
            ranges = some.along(axis, rules.gravity)
            hit = (axis * points).sum(axis=0)
            pad = self._margin + bow * np.abs(axis[2])
            least, most = np.where(during, ranges, hit)
            box.append(
                [np.minimum(least.min(axis=0), hit) - pad, np.maximum(most.max(axis=0), hit) + pad]
            )
        corners = np.array([*box, [surfaces, surfaces]]).swapaxes(0, 1)
        near_edge, _ = self._edges.search(corners.reshape(6, -1), meet)
        stopped[np.delete(which, near_edge)] = True
        return stopped
