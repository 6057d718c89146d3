"""What the API returns. All of it is in world space."""

from dataclasses import dataclass

from bpy.types import Object
from mathutils import Matrix, Vector

from ...core.arc.landing import Status
from ...core.geometry.arrays import Array


@dataclass(frozen=True)
class Shadow:
    center: Vector
    size: Vector  # Along the box's own axes.
    matrix: Matrix  # Takes a unit cube to the box.
    outline: tuple[Vector, ...]  # Convex, without the margin.
    area: float  # Of the outline.
    warnings: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class CastShadow:
    triangles: Array  # (N, corner, axis), on the surfaces and not overlapping.
    area: float
    receivers: dict[Object, float]  # The area on each. Empty on a plane.


@dataclass(frozen=True)
class Arc:
    status: Status
    start: Vector
    velocity: Vector
    end: Vector
    time: float
    normal: Vector | None
    hit_object: Object | None
    points: tuple[Vector, ...]
    reason: str
    landing: Vector | None = None  # Where the player's feet end up, if the arc is valid.


@dataclass(frozen=True)
class Contact:
    obstacle: Object
    first_frame: int
    last_frame: int


@dataclass(frozen=True)
class MarkResult:
    object: Object | None  # None if it was deleted for good.
    expect: str
    passed: bool
    hops: int | None
    on_floor: bool  # False if there is nowhere to stand at the mark.
    problem: str | None = None  # Why it could not be judged. Such a mark does not pass.
    name: str = ""  # The object's, even if that was deleted.


@dataclass(frozen=True)
class Finding:
    kind: str  # LEAK, TRAP, UNREACHED or JUMP.
    area: float
    location: Vector  # On one of its tiles with the fewest hops.
    hops: int | None


def vector(values: Array) -> Vector:
    return Vector(values.tolist()).freeze()


def vectors(points: Array) -> tuple[Vector, ...]:
    return tuple(map(vector, points))
