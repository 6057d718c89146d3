"""Exact tests of arcs and standing bodies against world triangles."""

from dataclasses import dataclass, fields

import numpy as np

from .arrays import Array, chunks
from .constants import TIE

# What a face is to a teleport: never a floor, a floor where an allowed mesh lies near, or a floor.
BLOCK = 0
UNLISTED = 1
FLOOR = 2

NO_OWNER = 2**31 - 1  # For faces that are not in the scene yet.

_FEW = 100  # Triangles. For so few, a quick test first saves nothing.
_AT_ONCE = 2048  # So many fit in the processor's cache.


@dataclass(frozen=True)
class Faces:
    """N triangles in the world."""

    corners: Array  # (corner, axis, N)
    normals: Array  # (axis, N), of length 1, out of the front.
    areas: Array
    owners: Array  # The number of the placed mesh that each is part of.
    roles: Array  # BLOCK, UNLISTED or FLOOR.
    numbers: Array  # Each one's place among its mesh's triangles.

    @classmethod
    def of(cls, corners: Array, owners: Array, roles: Array, numbers: Array) -> "Faces":
        """Make faces from (N, corner, axis) triangles. Those with no area are dropped."""
        by_axis = corners.transpose(1, 2, 0)
        normals = cross(by_axis[1] - by_axis[0], by_axis[2] - by_axis[0])
        size = np.sqrt(np.square(normals).sum(axis=0))
        keep = np.flatnonzero(size > 0)
        normals = normals.take(keep, axis=1) / size[keep]
        areas = size[keep] / 2
        return cls(
            by_axis.take(keep, axis=2), normals, areas, owners[keep], roles[keep], numbers[keep]
        )

    @classmethod
    def loose(cls, corners: Array) -> "Faces":
        """Return triangles that are part of no level."""
        count = len(corners)
        return cls.of(corners, np.zeros(count, np.intp), np.full(count, FLOOR), np.arange(count))

    def take(self, which: Array) -> "Faces":
        return Faces(*(getattr(self, field.name).take(which, axis=-1) for field in fields(self)))

    def __len__(self) -> int:
        return len(self.owners)

    def planes(self, slack: float | Array) -> Array:
        """Return (4, 4, N): each face's plane, then those of its edges, facing in and moved out by
        slack.

        The slack closes the seams that rounding leaves between neighbors.
        """
        sides = self.corners[[1, 2, 0]] - self.corners
        lengths = np.sqrt(np.square(sides).sum(axis=1))
        planes = np.empty((4, 4, len(self)))
        planes[0, :3] = self.normals
        planes[1:, :3] = cross(self.normals[:, None], sides.swapaxes(0, 1)).swapaxes(0, 1)
        planes[1:, :3] /= lengths[:, None]
        planes[:, 3] = -(planes[:, :3] * self.corners[[0, 0, 1, 2]]).sum(axis=1)
        # A sliver gets less, or its tip would grow into a long spike.
        width = (planes[1, :3] * sides[1]).sum(axis=0) * lengths[0] / lengths.max(axis=0)
        planes[1:, 3] += slack * np.minimum(1, 100 * width / lengths.max(axis=0))
        return planes


def plane_numbers(faces: Faces) -> tuple[Array, Array]:
    """Return one face of each plane, and the plane of each face. Its two sides are two planes."""
    offsets = (faces.normals * faces.corners[0]).sum(axis=0)
    x, y, z, offset = np.round(np.vstack([faces.normals, offsets]) / TIE)
    keys = (x * 2**15 + y) * 2**15 + z + 1j * offset
    _, firsts, planes = np.unique(keys, return_index=True, return_inverse=True)
    return firsts, planes


def axes_in(normals: Array) -> Array:
    """Return (2, 3, N): two directions in each plane, counterclockwise.

    On a wall the first is level.
    """
    is_level = np.abs(normals[2]) > 0.999
    across = cross(np.where(is_level, [[0], [1], [0]], [[0], [0], [1]]), normals)
    across /= np.linalg.norm(across, axis=0)
    return np.array([across, cross(normals, across)])


def cross(a: Array, b: Array) -> Array:
    """Return the cross products of (3, N) vectors. `np.cross` is slow with the axis first."""
    return np.array(
        [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
    )


def hit_times(
    planes: Array,
    start: Array,
    velocity: Array,
    gravity: float,
    after: float,
    front_only: bool = False,
    before: float | Array = np.inf,
) -> Array:
    """Return when each flight first meets its face, later than `after`.

    It is infinite if it does not, and may be so if that is not `before` a time either.

    Flights are (3, N), one for each face, or (3, 1), one for all.
    """
    x, y, z, offset = planes[0]
    # The distance from the face's plane is a t^2 + b t + c.
    a = z * (-gravity / 2)
    b = x * velocity[0] + y * velocity[1] + z * velocity[2]
    c = x * start[0] + y * start[1] + z * start[2] + offset
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        # This form of the roots stays exact for a wall, where a is 0.
        q = (b + np.copysign(np.sqrt(b * b - 4 * a * c), b)) / -2
        if front_only or not gravity:
            time = np.where(np.signbit(b) | (not front_only), c / q, q / a)
            return _if_inside(planes, start, velocity, gravity, time, after)
        roots = q / a, c / q
        early, late = np.fmin(*roots), np.fmax(*roots)
        is_twice = early > after
        time = _if_inside(planes, start, velocity, gravity, np.where(is_twice, early, late), after)
        again = np.flatnonzero(is_twice & (time == np.inf) & (late < before))
        if len(again):
            own = [each.take(again, axis=-1, mode="clip") for each in (planes, start, velocity)]
            time[again] = _if_inside(own[0], own[1], own[2], gravity, late[again], after)
    return time


def _if_inside(
    planes: Array, start: Array, velocity: Array, gravity: float, time: Array, after: float
) -> Array:
    """Return the times that are later than `after`, and at which a flight is within its face."""
    point = velocity * time
    point += start
    point[2] -= gravity / 2 * time * time
    x, y, z, offset = planes[1:].swapaxes(0, 1)
    gaps = x * point[0]
    gaps += y * point[1]
    gaps += z * point[2]
    gaps += offset
    return np.where((gaps.min(axis=0) >= 0) & (time > after), time, np.inf)


def offsets_from(corners: Array, normals: Array, points: Array) -> Array:
    """Return the (3, N) steps to some points, each from the nearest point of its triangle."""
    x, y, z = (points - corners).swapaxes(0, 1)
    dx, dy, dz = (corners[[1, 2, 0]] - corners).swapaxes(0, 1)
    turns = normals[0] * (dy * z - dz * y) + normals[1] * (dz * x - dx * z)
    turns += normals[2] * (dx * y - dy * x)
    share = (x * dx + y * dy + z * dz) / (dx * dx + dy * dy + dz * dz)
    share = np.minimum(np.maximum(share, 0), 1)
    from_sides = np.array([x - share * dx, y - share * dy, z - share * dz])
    first, second, third = np.square(from_sides).sum(axis=0)
    from_side = np.where(first <= second, from_sides[:, 0], from_sides[:, 1])
    from_side = np.where(np.minimum(first, second) <= third, from_side, from_sides[:, 2])
    from_plane = normals * (x[0] * normals[0] + y[0] * normals[1] + z[0] * normals[2])
    return np.where(turns.min(axis=0) >= 0, from_plane, from_side)


def may_touch_cylinder(corners: Array, radius: float, bottom: float, top: float) -> Array:
    """Do the quick half of `touch_cylinder`: return which triangles' planes cut the cylinder."""
    x, y, z = normal = cross(corners[1] - corners[0], corners[2] - corners[0])
    distance = np.abs((normal * corners[0]).sum(axis=0) - z * (bottom + top) / 2)
    reach = radius * np.hypot(x, y) + np.abs(z) * (top - bottom) / 2
    cuts: Array = distance <= reach * (1 + 1e-9)
    return cuts


def touch_cylinder(corners: Array, radius: float, bottom: float, top: float) -> Array:
    """Return which (corner, axis, N) triangles touch the solid cylinder around the Z axis."""
    if corners.shape[2] < _FEW:
        return _touch_cylinder(corners, radius, bottom, top)
    # Most are settled by their sides as seen from above, or by one point on a side.
    x, y, z = corners.swapaxes(0, 1)
    dx, dy, dz = (corners[[1, 2, 0]] - corners).swapaxes(0, 1)
    share = (-(x * dx + y * dy) / np.maximum(dx * dx + dy * dy, 1e-300)).clip(0, 1)
    is_near = np.square(x + share * dx) + np.square(y + share * dy) <= radius * radius
    z = z + share * dz
    touching: Array = (is_near & (z >= bottom) & (z <= top)).any(axis=0)
    turns = x * dy - y * dx
    is_around = (turns >= 0).all(axis=0) | (turns <= 0).all(axis=0)
    rest = np.flatnonzero((is_near.any(axis=0) | is_around) & ~touching)
    for chunk in chunks(len(rest), _AT_ONCE):
        some = rest[chunk]
        touching[some] = _touch_cylinder(corners.take(some, axis=2), radius, bottom, top)
    return touching


def _touch_cylinder(corners: Array, radius: float, bottom: float, top: float) -> Array:
    z = corners[:, 2]
    sides = corners[[1, 2, 0]] - corners
    z_next = z[[1, 2, 0]]
    in_range = (np.maximum(z, z_next) >= bottom) & (np.minimum(z, z_next) <= top)
    climb = np.where(sides[:, 2] == 0, np.inf, sides[:, 2])
    enter = ((z.clip(bottom, top) - z) / climb)[:, None]
    leave = ((z_next.clip(bottom, top) - z_next) / climb)[:, None]
    starts = corners[:, :2] + enter * sides[:, :2]
    ends = corners[:, :2] + (1 + leave) * sides[:, :2]
    # The part between bottom and top is a hexagon, seen from above. At most one side misses that
    # range, and it shrinks to the end of the side before it.
    before = ends[[2, 0, 1]]
    pairs = [np.where(in_range[:, None], points, before) for points in (starts, ends)]
    ring = np.stack(pairs, axis=1).reshape(6, 2, corners.shape[2])
    step = ring[[1, 2, 3, 4, 5, 0]] - ring
    share = -(ring * step).sum(axis=1) / np.maximum(np.square(step).sum(axis=1), 1e-300)
    nearest = np.square(ring + share.clip(0, 1)[:, None] * step).sum(axis=1).min(axis=0)
    turn = ring[:, 0] * step[:, 1] - ring[:, 1] * step[:, 0]
    total = np.abs(turn.sum(axis=0))
    noise = 1e-12 * np.square(ring).max(axis=(0, 1), initial=0)
    around_axis = (total > noise) & (np.abs(turn).sum(axis=0) <= total + noise)
    touching: Array = in_range.any(axis=0) & ((nearest <= radius * radius) | around_axis)
    return touching
