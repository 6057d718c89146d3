"""What a shadow guide keeps in the .blend."""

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
from bpy.types import Material, Object, PropertyGroup
from mathutils import Vector

from ...scene.read.lamps import has_lamp
from ...scene.stub_types import Rows
from .properties import SettingsGroup, source_property

KIND = "SHADOW"
MAX_SUBSTEPS = 100
SUBSTEPS_TOOLTIP = "Test this many moments in each frame (0 for as many as the motion needs)"


_REMEDIES = (
    ("NONE", "None", "", 0),
    ("USE_FLOOR", "Use the Floor's Height", "", 1),
    ("IGNORE_SHADE", "Ignore What Shades It", "", 2),
)


class Caster(PropertyGroup):
    object: Annotated[Object | None, source_property("Caster", "Cast this object's shadow")]


class Obstacle(PropertyGroup):
    object: Annotated[Object | None, PointerProperty(type=Object)]


class BroughtObject(PropertyGroup):
    """One of the objects that make a caster or an obstacle whole. It is None if that needs none."""

    part: Annotated[Object | None, PointerProperty(type=Object)]
    object: Annotated[Object | None, PointerProperty(type=Object)]


class ContactMaterial(PropertyGroup):
    material: Annotated[
        Material | None,
        PointerProperty(
            type=Material,
            name="Material",
            description="Count only the obstacles' faces that have one of these materials",
            update=lambda row, _: row.id_data.update_tag(refresh={"OBJECT"}),
        ),
    ]


class ContactRun(PropertyGroup):
    obstacle: Annotated[Object | None, PointerProperty(type=Object)]
    first_frame: Annotated[int, IntProperty()]
    last_frame: Annotated[int, IntProperty()]


class ShadowData(SettingsGroup):
    casters: Annotated[Rows[Caster], CollectionProperty(type=Caster)]
    caster_wholes: Annotated[Rows[BroughtObject], CollectionProperty(type=BroughtObject)]
    sun: Annotated[
        Object | None,
        source_property(
            "Lamp", "Cast by this Sun, point or spot lamp", poll=lambda _, obj: has_lamp(obj)
        ),
    ]
    # If `sun` is an instancer: that object again, and which of its lamps was chosen.
    light_instancer: Annotated[Object | None, PointerProperty(type=Object)]
    instanced_light: Annotated[Object | None, PointerProperty(type=Object)]
    light_copy: Annotated[int, IntProperty()]
    size: Annotated[Vector, FloatVectorProperty(name="Size", subtype="XYZ_LENGTH")]
    area: Annotated[float, FloatProperty(name="Area", unit="AREA")]
    shadow_area: Annotated[float, FloatProperty(unit="AREA")]  # 0 unless the shape is Exact.
    remedy: Annotated[str, EnumProperty(items=_REMEDIES)]  # The button that the panel offers.
    touching: Annotated[bool, BoolProperty()]  # Whether it touches one of its obstacles now.
    swept: Annotated[bool, BoolProperty()]
    contacts: Annotated[Rows[ContactRun], CollectionProperty(type=ContactRun)]
    contact_index: Annotated[int, IntProperty(name="Contact", default=-1)]
    # Those of the other test, where they differ: the shadow's, or with Exact the guide's.
    other_contacts: Annotated[Rows[ContactRun], CollectionProperty(type=ContactRun)]
    other_contact_index: Annotated[int, IntProperty(name="Contact", default=-1)]
    # How the contacts were tested, and the fingerprint of the inputs then.
    obstacles: Annotated[Rows[Obstacle], CollectionProperty(type=Obstacle)]
    obstacle_wholes: Annotated[Rows[BroughtObject], CollectionProperty(type=BroughtObject)]
    contact_start: Annotated[int, IntProperty()]
    contact_end: Annotated[int, IntProperty()]
    contact_exact: Annotated[bool, BoolProperty()]
    contact_substeps: Annotated[int, IntProperty(default=1)]  # 0 if the motion decided.
    contact_materials: Annotated[Rows[ContactMaterial], CollectionProperty(type=ContactMaterial)]
    contact_inputs: Annotated[str, StringProperty()]
    # Frames on which the guide touched something, on how many of those the shadow did not, and on
    # how many the shadow touched something that the guide missed.
    contact_frames: Annotated[int, IntProperty(default=-1)]
    rejected_frames: Annotated[int, IntProperty()]
    missed_frames: Annotated[int, IntProperty()]
    shade_frames: Annotated[str, StringProperty()]  # Those on which the casters were in shade.
    shade_frames_parts: Annotated[str, StringProperty()]
    # The moving objects that the shadow landed on, or was shaded by, while it was baked.
    movers: Annotated[Rows[Obstacle], CollectionProperty(type=Obstacle)]
