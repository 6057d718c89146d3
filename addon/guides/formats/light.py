"""What a light map keeps in the .blend. Its tiles are in `tile_mesh`."""

from typing import Annotated

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    FloatProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Object, PropertyGroup

from ...scene.stub_types import Rows
from .properties import SettingsGroup

KIND = "LIGHT_MAP"


class LampRow(PropertyGroup):
    """A lamp that the tiles' `lamp` attribute counts to, or the object that instances it."""

    object: Annotated[Object | None, PointerProperty(type=Object)]


class LightMarkRow(PropertyGroup):
    """A line of the panel's list. Its `name` is the marked object's."""

    passed: Annotated[bool, BoolProperty()]
    outcome: Annotated[str, StringProperty()]
    outcome_parts: Annotated[str, StringProperty()]


class LightData(SettingsGroup):
    dark_area: Annotated[float, FloatProperty(unit="AREA")]
    lit_area: Annotated[float, FloatProperty(unit="AREA")]
    lamps_used: Annotated[Rows[LampRow], CollectionProperty(type=LampRow)]
    marks: Annotated[Rows[LightMarkRow], CollectionProperty(type=LightMarkRow)]
