"""What an arc guide keeps in the .blend."""

from typing import Annotated

from bpy.props import EnumProperty, FloatProperty, StringProperty
from bpy.types import Object

from ...core.arc.landing import Status
from .properties import SettingsGroup, source_property

KIND = "ARC"

_STATUSES = (
    (Status.BLOCKED.value, "Blocked", "", 0),
    (Status.NO_HIT.value, "No Hit", "", 1),
    (Status.TOO_STEEP.value, "Too Steep", "", 2),
    (Status.NOT_ALLOWED.value, "Not Allowed", "", 3),
    (Status.NO_ROOM.value, "No Room", "", 4),
    (Status.VALID.value, "Valid", "", 5),
)


class ArcData(SettingsGroup):
    controller: Annotated[Object | None, source_property("Controller", "Launch from this object")]
    status: Annotated[str, EnumProperty(items=_STATUSES, default="NO_HIT")]
    reason: Annotated[str, StringProperty()]
    reason_parts: Annotated[str, StringProperty()]
    clutter: Annotated[str, StringProperty()]  # The name of an object that is offered to ignore.
    distance: Annotated[float, FloatProperty(name="Distance", unit="LENGTH")]
    rise: Annotated[float, FloatProperty(name="Rise", unit="LENGTH")]
    time: Annotated[float, FloatProperty(name="Time", unit="TIME_ABSOLUTE")]
    slope: Annotated[float, FloatProperty(name="Slope", unit="ROTATION")]
