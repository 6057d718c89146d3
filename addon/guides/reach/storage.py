"""What a reach map, and a scene's marks, keep in the .blend. The tiles are in `tile_mesh`."""

from typing import Annotated

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Object, PropertyGroup
from mathutils import Vector

from ...scene.stub_types import Rows
from ..arc.storage import apply_preset
from ..properties import SettingsGroup, add_stored_settings, source_property
from .settings import ReachSettings

KIND, ROUTE_KIND = "REACH", "ROUTE"

EXPECTATIONS = (
    ("MUST_REACH", "Must Reach", "Fail if players cannot get here", 1),
    ("MUST_NOT_REACH", "Must Not Reach", "Fail if players can get here", 2),
)


class Mark(PropertyGroup):
    """Its `name` is its object's when it was marked, for when that has been deleted."""

    object: Annotated[Object | None, PointerProperty(type=Object)]
    expect: Annotated[str, EnumProperty(items=EXPECTATIONS)]


class MarkResult(PropertyGroup):
    object: Annotated[Object | None, PointerProperty(type=Object)]
    expect: Annotated[str, EnumProperty(items=EXPECTATIONS)]
    passed: Annotated[bool, BoolProperty()]
    location: Annotated[Vector, FloatVectorProperty(subtype="XYZ")]  # Where it was when judged.
    tile: Annotated[int, IntProperty()]  # The one that its route leads to, or -1.
    hops: Annotated[int, IntProperty()]  # -1 if it is out of reach.
    on_floor: Annotated[bool, BoolProperty()]
    problem: Annotated[str, StringProperty()]  # Why it could not be judged.
    problem_parts: Annotated[str, StringProperty()]
    fingerprint: Annotated[str, StringProperty()]  # Of the marked object when it was judged.


class ReachData(SettingsGroup):
    start: Annotated[
        Object | None, source_property("Start", "Start on the floor under this object")
    ]
    reachable_area: Annotated[float, FloatProperty(unit="AREA")]
    unreachable_area: Annotated[float, FloatProperty(unit="AREA")]
    no_return_area: Annotated[float, FloatProperty(unit="AREA")]
    most_hops: Annotated[int, IntProperty()]
    marks: Annotated[Rows[MarkResult], CollectionProperty(type=MarkResult)]
    # These two are explained in `record`.
    fingerprint: Annotated[str, StringProperty()]
    made_with: Annotated[str, StringProperty()]
    route: Annotated[Object | None, PointerProperty(type=Object)]


add_stored_settings(ReachData, ReachSettings, preset=apply_preset)
