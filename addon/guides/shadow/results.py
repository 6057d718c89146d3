"""What the API returns about shadows. All of it is in world space."""

from dataclasses import dataclass

from bpy.types import Object
from mathutils import Matrix, Vector

from ...core.geometry.arrays import Array


@dataclass(frozen=True)
class Shadow:
    center: Vector
    size: Vector  # Along the box's own axes.
    matrix: Matrix  # Takes a unit cube to the box.
    outline: tuple[Vector, ...]  # Convex, without the margin.
    area: float  # Of the outline.
    warnings: tuple[str, ...]
    in_shade: bool = False  # Then it has no size, and the warning says what shades the casters.
    lit_share: float = 0.0  # The part of the casters that the lamp reaches, as it sees them.
    lamp: Object | None = None  # The one that was used, or the object that instances it.


@dataclass(frozen=True, eq=False)
class CastShadow:
    triangles: Array  # (N, corner, axis), on the surfaces and not overlapping.
    area: float
    receivers: dict[Object, float]  # The area on each. Empty on a plane.


@dataclass(frozen=True)
class Contact:
    obstacle: Object
    first_frame: int
    last_frame: int
