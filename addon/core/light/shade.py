"""How much of a lamp's light gets to many points, past many triangles.

No rays are cast. Points and triangles are projected as the lamp sees them: a Sun in one view, any
other lamp in the six of a cube map. The points are sorted into columns, and by height in each. A
triangle then covers one run of points in each column that it crosses, and only those are tested.

In a view, a corner is (x, y, w), and lies at u = x / w across and v = y / w up. Nearness grows
toward the lamp, and is linear in u and v over a triangle. Points are (3, N).
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Array, chunks, spread
from ..geometry.faces import cross
from ..shadow.rays import Opacities

_SLACK = 1e-3  # Meters. What is nearer to a point than this does not shade it.
# So that no ray goes exactly between two triangles, and counts a see-through face twice.
_OFF_THE_SEAMS = np.array([[3.7e-7], [6.1e-7], [1.3e-7]])
_TRIANGLES_AT_ONCE = 4000
_PAIRS_AT_ONCE = 30_000  # So many fit in the processor's cache.
# The axes that are x, y and w in the views along X, Y and Z. Columns are upright, because the
# floor's points crowd at the horizon, which every wall crosses.
_CUBE = ((1, 2, 0), (0, 2, 1), (0, 1, 2))


@dataclass(frozen=True)
class Shade:
    """Triangles that stop light."""

    corners: Array  # (corner, axis, N)
    owners: Array
    numbers: Array  # Each one's place among its owner's.
    is_solid: Array  # The others are asked for their opacity.
    opacities: Opacities

    def within(self, low: Array, high: Array) -> "Shade":
        """Return those that may reach into a box."""
        is_in = np.ones(len(self.owners), bool)
        for axis in range(3):
            own = self.corners[:, axis]
            is_in &= (own.max(axis=0) >= low[axis]) & (own.min(axis=0) <= high[axis])
        kept = np.flatnonzero(is_in)
        columns = self.corners, self.owners, self.numbers, self.is_solid
        corners, owners, numbers, is_solid = (each.take(kept, axis=-1) for each in columns)
        return Shade(corners, owners, numbers, is_solid, self.opacities)

    def passed_along(self, direction: Array, points: Array) -> Array:
        """Return the share of a Sun's light that gets to each point."""
        side = np.cross(direction, np.eye(3)[2 if abs(direction[2]) < 0.9 else 0])
        side /= np.linalg.norm(side)
        axes = np.array([side, np.cross(direction, side), -direction])
        origin = points[:, :1] - _OFF_THE_SEAMS
        seen = axes @ (points - points[:, :1])
        corners = axes @ (self.corners - origin)
        nearness = corners[:, 2].copy()
        corners[:, 2] = 1
        shares = np.ones(points.shape[1])
        for point, face, near in _covered(corners, nearness, seen[:2], seen[2] + _SLACK):
            if len(clear := self._stop(shares, point, face)):
                back = direction[:, None] * (near[clear] - seen[2, point[clear]])
                self._dim(shares, point[clear], face[clear], points, back, direction[:, None])
        return shares

    def passed_from(self, source: Array, points: Array) -> Array:
        """Return the share of the light from one place that gets to each point."""
        ways = points - source[:, None] + _OFF_THE_SEAMS
        corners = self.corners - source[:, None]
        x, y, z = sizes = np.abs(ways)
        main_axis = np.where(z > np.maximum(x, y), 2, y > x)
        shares = np.ones(points.shape[1])
        for axes in _CUBE:
            for sign in (1, -1):
                own = np.flatnonzero((main_axis == axes[2]) & (sign * ways[axes[2]] > 0))
                if not len(own):
                    continue
                seen, depths = ways.take(own, axis=1), sizes[axes[2]].take(own)
                lengths = np.sqrt(np.einsum("in,in->n", seen, seen))
                nearness = lengths / depths / np.maximum(lengths - _SLACK, 1e-12)
                faces, in_view = _in_view(corners, axes, sign)
                ones = np.ones((3, len(faces)))
                for at, face, near in _covered(in_view, ones, seen[[*axes[:2]]] / depths, nearness):
                    if len(clear := self._stop(shares, own[at], faces[face])):
                        at = at[clear]
                        back = seen[:, at] * (1 - 1 / (near[clear] * depths[at]))
                        light = seen[:, at] / lengths[at]
                        self._dim(shares, own[at], faces[face[clear]], points, back, light)
        return shares

    def _stop(self, shares: Array, point: Array, face: Array) -> Array:
        """Darken the points behind solid faces. Return the pairs that are left to look at."""
        is_solid = self.is_solid[face]
        shares[point[is_solid]] = 0
        return np.flatnonzero(~is_solid & (shares[point] > 0))

    def _dim(
        self, shares: Array, point: Array, face: Array, points: Array, back: Array, light: Array
    ) -> None:
        """Dim points by see-through faces, which the `light` meets so far `back` from them."""
        spots = points[:, point] - back
        opacity = self.opacities(self.owners[face], self.numbers[face], spots, light)[0]
        np.multiply.at(shares, point, 1 - opacity)


def _in_view(corners: Array, axes: tuple[int, int, int], sign: int) -> tuple[Array, Array]:
    """Return the triangles that may be in one view of a cube map, and their corners there."""
    x, y, w = corners[:, axes[0]], corners[:, axes[1]], sign * corners[:, axes[2]]
    is_out = np.zeros(corners.shape[2], bool)
    for is_past in (x > w, -x > w, y > w, -y > w, w <= 0):
        is_out |= is_past[0] & is_past[1] & is_past[2]
    kept = np.flatnonzero(~is_out)
    return kept, np.stack([each.take(kept, axis=1) for each in (x, y, w)], axis=1)


class _Columns:
    """(2, N) points, sorted into columns with about as many in each, and upward in those."""

    def __init__(self, places: Array) -> None:
        u, v = places
        self.low, self.high = places.min(axis=1), places.max(axis=1)
        self.borders = np.unique(u[:: int(np.sqrt(len(u))) | 1])
        self.sides = np.concatenate([self.low[:1], self.borders, self.high[:1]])
        keys = self.keys(self.borders.searchsorted(u), v)
        self.order = np.argsort(keys)
        self.sorted_keys = keys[self.order]

    def keys(self, columns: Array, v: Array) -> Array:
        keys: Array = columns + (v - self.low[1]) / (2 * (self.high[1] - self.low[1]) + 1e-9)
        return keys

    def runs(self, edges: Array, low: Array, high: Array) -> tuple[Array, Array, Array]:
        """Return a triangle, a first point and a count, for each run of points that one may cover.

        `edges` are (edge, 3, N) lines, positive inside. `low` and `high` are the triangles' boxes.
        """
        first = self.borders.searchsorted(low[0])
        face, step = spread(self.borders.searchsorted(high[0]) - first + 1)
        column = first[face] + step
        left, right = self.sides[column], self.sides[column + 1]
        bottom = np.maximum(low[1], self.low[1])[face]
        top = np.minimum(high[1], self.high[1])[face]
        for a, b, c in edges.take(face, axis=2):
            # In this column, the edge lets in what is over this height, or under it.
            limit = -(np.maximum(a * left, a * right) + c) / np.where(b == 0, 1e-30, b)
            bottom = np.maximum(bottom, np.where(b >= 0, limit, -np.inf))
            top = np.minimum(top, np.where(b < 0, limit, np.inf))
        kept = np.flatnonzero(bottom <= top + 1e-9)
        column = column[kept]
        starts = self.sorted_keys.searchsorted(self.keys(column, bottom[kept]) - 1e-9)
        ends = self.sorted_keys.searchsorted(self.keys(column, top[kept]) + 1e-9)
        return face[kept], starts, ends - starts


def _covered(
    corners: Array, corner_nearness: Array, places: Array, nearness: Array
) -> Iterator[tuple[Array, Array, Array]]:
    """Yield points, the triangles that are in front of them, and the nearness of those there."""
    if not corners.shape[2]:
        return
    columns = _Columns(places)
    u, v, nearness = (each[columns.order] for each in (*places, nearness))
    # A triangle that reaches behind the lamp has no box. Its edges alone bound it.
    is_ahead = (corners[:, 2] > 0).all(axis=0)
    flat = corners[:, :2] / np.where(is_ahead, corners[:, 2:], 1)
    low = np.where(is_ahead, flat.min(axis=0), -np.inf)
    high = np.where(is_ahead, flat.max(axis=0), np.inf)
    is_near = ((low <= columns.high[:, None]) & (high >= columns.low[:, None])).all(axis=0)
    nearest = (corner_nearness / np.where(is_ahead, corners[:, 2], 1)).max(axis=0)
    faces = np.flatnonzero(is_near & (~is_ahead | (nearest > nearness.min())))
    for some in (faces[chunk] for chunk in chunks(len(faces), _TRIANGLES_AT_ONCE)):
        a, b, c = corners.take(some, axis=2)
        edges = np.array([cross(b, c), cross(c, a), cross(a, b)])
        size = np.einsum("in,in->n", edges[0], a)
        is_seen = np.abs(size) > 1e-14  # Not edge on.
        some, edges = some[is_seen], edges[..., is_seen] / size[is_seen]
        planes = np.einsum("ein,en->in", edges, corner_nearness[:, some])
        run_face, starts, counts = columns.runs(edges, low[:, some], high[:, some])
        for part in chunks(counts, _PAIRS_AT_ONCE):
            count = counts[part]
            face = run_face[part].repeat(count)
            at = np.arange(len(face)) + (starts[part] - np.cumsum(count) + count).repeat(count)
            near = planes[0].take(face) * u.take(at) + planes[1].take(face) * v.take(at)
            near += planes[2].take(face)
            kept = np.flatnonzero(near > nearness.take(at))
            face, at = face.take(kept), at.take(kept)
            own_u, own_v = u.take(at), v.take(at)
            is_in = np.ones(len(at), bool)
            for across, up, offset in edges:
                is_in &= across.take(face) * own_u + up.take(face) * own_v >= -offset.take(face)
            yield columns.order[at[is_in]], some[face[is_in]], near[kept[is_in]]
