"""Where points throw their shadows on a ground plane."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..errors import NoShadowError
from ..geometry import boxes, polygon
from ..geometry.arrays import Array
from ..geometry.placed_meshes import PlacedMesh, face_points, footprint

_LEVEL = 1e-5  # Sine of the sun's elevation. A level sun in float32 is a hundredth of this off.
_MANY_INSTANCES = 64


@dataclass(frozen=True)
class Ground:
    """A plane: its origin, and as rows its two unit axes and its normal."""

    origin: Array
    axes: Array

    @property
    def rows(self) -> Array:
        """The (3, 4) map from the world to the plane's own coordinates."""
        return np.column_stack([self.axes, -self.axes @ self.origin])

    def turned(self, angle: float) -> "Ground":
        axes = np.vstack([polygon.rotation(angle).T @ self.axes[:2], self.axes[2]])
        return replace(self, axes=axes)

    def to_world(self, points: Array) -> Array:
        world: Array = self.origin + points @ self.axes[:2]
        return world

    def from_world(self, points: Array) -> Array:
        flat: Array = (points - self.origin) @ self.axes[:2].T
        return flat

    def heading(self, light: Array) -> float | None:
        """Return the light's angle in the plane. It is None if it falls square on."""
        x, y = self.axes[:2] @ light
        return float(np.arctan2(y, x)) if np.hypot(x, y) > _LEVEL else None


def shadow_rows(ground: Ground, light: Array) -> Array:
    """Return the (3, 4) map from a point to its shadow's x and y, and its
    height on the lit side.
    """
    local = ground.axes @ light
    if abs(local[2]) < _LEVEL:
        raise NoShadowError(
            "The Sun is level with the ground, so the shadow never lands. Tilt the Sun down."
        )
    rows = ground.rows
    rows[:2] -= np.outer(local[:2] / local[2], rows[2])
    rows[2] *= -np.sign(local[2])
    return rows


class Silhouette:
    """The shadow of some meshes, in the ground's coordinates, cut where they cross the ground."""

    def __init__(self, meshes: Sequence[PlacedMesh], ground: Ground, light: Array) -> None:
        rows = shadow_rows(ground, light)
        self._clouds: list[tuple[Array, Array]] = []
        self._dense: list[tuple[PlacedMesh, Array]] = []  # With their bounds.
        lit = dark = False
        for placed in (each.mapped(rows) for each in meshes):
            bounds = placed.dense_bounds()
            if bounds is not None and bounds[0, 2] > 0:
                self._dense.append((placed, bounds))
                lit = True
                continue
            outer = _outer_instances(placed)
            dark |= not len(outer.matrices)
            for cloud, offset in outer.clouds():
                lowest = float(cloud[:, 2].min())
                highest = float(cloud[:, 2].max())
                if not np.isfinite(lowest + highest):
                    raise NoShadowError(
                        "A caster has a vertex at NaN or infinity. Delete or move that vertex."
                    )
                noise = 1e-6 * max(abs(lowest), abs(highest), float(np.abs(cloud[0, :, 0]).max()))
                lit |= highest + offset[2] > noise
                sunk = lowest + offset[2] < -noise
                dark |= sunk
                xy = _cut(cloud, -float(offset[2]), noise, placed) if sunk else _flatten(cloud)
                if xy.size:
                    self._clouds.append((xy, offset[:2]))
        falling = ground.axes[2] @ light < 0
        if not lit and not falling:
            raise NoShadowError(
                "The Sun is below the horizon: its light travels up, away from the ground. "
                "Point the Sun down."
            )
        if not lit and dark:
            raise NoShadowError(
                "The casters are under the ground. Raise them, or lower the ground."
            )

    @property
    def point_count(self) -> int:
        dense = sum(len(placed.mesh.points) for placed, _ in self._dense)
        return dense + sum(xy.shape[1] for xy, _ in self._clouds)

    def extent(self) -> tuple[Array, Array]:
        """Return the low and high corner. Far cheaper than the outline."""
        ends = [end + at for xy, at in self._clouds for end in (xy.min(axis=1), xy.max(axis=1))]
        ends += [end[:2] for _, bounds in self._dense for end in bounds]
        return np.min(ends, axis=0), np.max(ends, axis=0)

    @cached_property
    def outline(self) -> Array:
        parts = [polygon.hull(xy) + offset for xy, offset in self._clouds]
        parts += [footprint([placed]) for placed, _ in self._dense]
        return parts[0] if len(parts) == 1 else polygon.hull(np.vstack(parts).T)


def _flatten(cloud: Array) -> Array:
    return cloud[:, :2].transpose(1, 0, 2).reshape(2, -1)


def _cut(cloud: Array, level: float, noise: float, placed: PlacedMesh) -> Array:
    """Return the points at or above the level, give or take noise, and those
    where edges cross it.
    """
    above = cloud[:, 2] >= level - noise
    first, second = placed.mesh.edges.T
    instance, edge = np.nonzero(above.take(first, axis=1) != above.take(second, axis=1))
    start = cloud[instance, :, first[edge]].T
    end = cloud[instance, :, second[edge]].T
    crossings = start[:2] + (end[:2] - start[:2]) * ((level - start[2]) / (end[2] - start[2])).clip(
        0, 1
    )
    return np.hstack([_flatten(cloud).take(np.flatnonzero(above), axis=1), crossings])


def _outer_instances(placed: PlacedMesh) -> PlacedMesh:
    """Leave out instances under the ground, and those whose shadow is deep among the others'."""
    if (
        len(placed.matrices) < _MANY_INSTANCES
        or not np.isfinite(points := face_points(placed.mesh)).all()
    ):
        return placed
    low, high = boxes.placed(placed.matrices, points.min(0)[:, None], points.max(0)[:, None])
    keep = high[2] >= 0
    probes = np.append(points[0], 1) @ placed.matrices.transpose(1, 2, 0)
    lit = np.flatnonzero(probes[2] > 0)
    if len(lit):
        inner = polygon.hull(probes[:2].take(lit, axis=1))
        corners = [(x[0], y[1]) for x in (low, high) for y in (low, high)]
        keep &= ~np.all([polygon.surely_inside(inner, x, y) for x, y in corners], axis=0)
    return PlacedMesh(placed.mesh, placed.matrices[keep])
