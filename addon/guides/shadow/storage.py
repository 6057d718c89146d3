"""What a shadow guide keeps in the .blend."""

from typing import Annotated

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Light, Object, PropertyGroup
from mathutils import Vector

from ...scene.stub_types import Rows
from ..properties import SettingsGroup, add_stored_settings, source_property
from .settings import ShadowSettings

KIND = "SHADOW"


def is_sun(obj: Object) -> bool:
    return isinstance(obj.data, Light) and obj.data.type == "SUN"


class Caster(PropertyGroup):
    object: Annotated[Object | None, source_property("Caster", "Cast this object's shadow")]


class Obstacle(PropertyGroup):
    object: Annotated[Object | None, PointerProperty(type=Object)]


class ContactRun(PropertyGroup):
    obstacle: Annotated[Object | None, PointerProperty(type=Object)]
    first_frame: Annotated[int, IntProperty()]
    last_frame: Annotated[int, IntProperty()]


class ShadowData(SettingsGroup):
    casters: Annotated[Rows[Caster], CollectionProperty(type=Caster)]
    sun: Annotated[
        Object | None, source_property("Sun", "Cast by this Sun", poll=lambda _, obj: is_sun(obj))
    ]
    size: Annotated[Vector, FloatVectorProperty(name="Size", subtype="XYZ_LENGTH")]
    area: Annotated[float, FloatProperty(name="Area", unit="AREA")]
    swept: Annotated[bool, BoolProperty()]
    contacts: Annotated[Rows[ContactRun], CollectionProperty(type=ContactRun)]
    contact_index: Annotated[int, IntProperty(name="Contact", default=-1)]
    # How the contacts were tested, and the fingerprint of the inputs then.
    obstacles: Annotated[Rows[Obstacle], CollectionProperty(type=Obstacle)]
    contact_start: Annotated[int, IntProperty()]
    contact_end: Annotated[int, IntProperty()]
    contact_exact: Annotated[bool, BoolProperty()]
    contact_inputs: Annotated[str, StringProperty()]
    # Frames on which the guide touched something, and how many the exact test rejected.
    contact_frames: Annotated[int, IntProperty(default=-1)]
    rejected_frames: Annotated[int, IntProperty()]


add_stored_settings(ShadowData, ShadowSettings)
