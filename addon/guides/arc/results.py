"""What the API returns about a teleport. All of it is in world space."""

from dataclasses import dataclass

from bpy.types import Object
from mathutils import Vector

from ...core.arc.landing import Status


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
