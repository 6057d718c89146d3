"""What guides and scenes keep in the .blend. Names and enum numbers here are the file format."""

from collections.abc import Mapping
from typing import Annotated, Any

import bpy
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
from bpy.types import Collection, Context, Object, PropertyGroup, Scene

from ..core.arc.landing import Status
from ..scene.evaluated_scene import meter_of
from ..scene.write import keyframes
from ..scene.write.objects import PROPERTY
from .arc import presets
from .declaration import Setting, add_properties, declared, register_classes
from .settings import ArcSettings, ReachSettings, ShadowSettings

FORMAT = 1

_KINDS = (
    ("SHADOW", "Shadow Bounds", "", 1),
    ("ARC", "Teleport Arc", "", 2),
    ("REACH", "Reach Map", "", 3),
    ("ROUTE", "Route", "", 4),
)
_STATUSES = [(s.value, s.replace("_", " ").title(), "", n) for n, s in enumerate(Status)]
EXPECTATIONS = (
    ("MUST_REACH", "Must Reach", "Fail if players cannot get here", 1),
    ("MUST_NOT_REACH", "Must Not Reach", "Fail if players can get here", 2),
)


def is_sun(obj: Object) -> bool:
    return isinstance(obj.data, bpy.types.Light) and obj.data.type == "SUN"


def _changed(group: Any, _context: Context) -> None:
    # Blender does not tell the depsgraph about an add-on's properties.
    group.id_data.update_tag(refresh={"OBJECT"})


def _live_changed(group: Any, context: Context) -> None:
    data = data_of(group.id_data)
    if group.live and data.baked and data.format <= FORMAT:
        keyframes.remove_generated(group.id_data)
        data.baked = False
    _changed(group, context)


def _preset_changed(group: Any, context: Context) -> None:
    if group.preset != "NONE" and context.scene:
        save(group, presets.values_of(group.preset, meter_of(context.scene)))


def _stored(name: str, setting: Setting) -> Any:
    update = {"live": _live_changed, "preset": _preset_changed}.get(name, _changed)
    # Blender cannot animate pointers, and the rest are choices that a frame should not make.
    fixed: dict[str, Any] = {"options": set()} if name in {"live", "preset", "shape"} else {}
    return setting.as_property(stored=True, update=update, **fixed)


def _source(label: str, tooltip: str, **extra: Any) -> Any:
    return PointerProperty(type=Object, name=label, description=tooltip, update=_changed, **extra)


class Caster(PropertyGroup):
    object: Annotated[Object | None, _source("Caster", "Cast this object's shadow")]


class ContactRun(PropertyGroup):
    obstacle: Annotated[Object | None, PointerProperty(type=Object)]
    first_frame: Annotated[int, IntProperty()]
    last_frame: Annotated[int, IntProperty()]


class ShadowData(PropertyGroup):
    casters: Annotated[Any, CollectionProperty(type=Caster)]
    sun: Annotated[
        Object | None, _source("Sun", "Cast by this Sun", poll=lambda _, obj: is_sun(obj))
    ]
    size: Annotated[Any, FloatVectorProperty(name="Size", subtype="XYZ_LENGTH")]
    area: Annotated[float, FloatProperty(name="Area", unit="AREA")]
    swept: Annotated[bool, BoolProperty()]
    contacts: Annotated[Any, CollectionProperty(type=ContactRun)]
    contact_index: Annotated[int, IntProperty(name="Contact", default=-1)]
    # Frames on which the guide touched something, and how many the exact test rejected.
    contact_frames: Annotated[int, IntProperty(default=-1)]
    rejected_frames: Annotated[int, IntProperty()]


class ArcData(PropertyGroup):
    controller: Annotated[Object | None, _source("Controller", "Launch from this object")]
    status: Annotated[str, EnumProperty(items=_STATUSES, default="NO_HIT")]
    reason: Annotated[str, StringProperty()]
    distance: Annotated[float, FloatProperty(name="Distance", unit="LENGTH")]
    rise: Annotated[float, FloatProperty(name="Rise", unit="LENGTH")]
    time: Annotated[float, FloatProperty(name="Time", unit="TIME_ABSOLUTE")]
    slope: Annotated[float, FloatProperty(name="Slope", unit="ROTATION")]


class MarkResult(PropertyGroup):
    object: Annotated[Object | None, PointerProperty(type=Object)]
    expect: Annotated[str, EnumProperty(items=EXPECTATIONS)]
    passed: Annotated[bool, BoolProperty()]
    location: Annotated[Any, FloatVectorProperty(subtype="XYZ")]  # Where it was when judged.
    tile: Annotated[int, IntProperty()]  # -1 if there is no floor at the mark.
    hops: Annotated[int, IntProperty()]  # -1 if it is out of reach.


class ReachData(PropertyGroup):
    start: Annotated[Object | None, _source("Start", "Start on the floor under this object")]
    reachable_area: Annotated[float, FloatProperty(unit="AREA")]
    unreachable_area: Annotated[float, FloatProperty(unit="AREA")]
    no_return_area: Annotated[float, FloatProperty(unit="AREA")]
    most_hops: Annotated[int, IntProperty()]
    marks: Annotated[Any, CollectionProperty(type=MarkResult)]
    fingerprint: Annotated[str, StringProperty()]
    # The settings that the map was made with, as JSON. The properties may have changed since.
    made_with: Annotated[str, StringProperty()]
    route: Annotated[Object | None, PointerProperty(type=Object)]


add_properties(ShadowData, ShadowSettings, _stored)
add_properties(ArcData, ArcSettings, _stored)
add_properties(ReachData, ReachSettings, _stored)


class GuideData(PropertyGroup):
    format: Annotated[int, IntProperty()]  # 0 on an object that is no guide.
    kind: Annotated[str, EnumProperty(items=_KINDS)]
    problem: Annotated[str, StringProperty()]  # Why there is no answer.
    warning: Annotated[str, StringProperty()]
    baked: Annotated[bool, BoolProperty()]
    # The frames that were baked or swept.
    frame_start: Annotated[int, IntProperty()]
    frame_end: Annotated[int, IntProperty()]
    shadow: Annotated[Any, PointerProperty(type=ShadowData)]
    arc: Annotated[Any, PointerProperty(type=ArcData)]
    reach: Annotated[Any, PointerProperty(type=ReachData)]


class Mark(PropertyGroup):
    object: Annotated[Object | None, PointerProperty(type=Object)]
    expect: Annotated[str, EnumProperty(items=EXPECTATIONS)]


def _switch(label: str, tooltip: str, default: bool) -> Any:
    return BoolProperty(name=label, description=tooltip, default=default, options=set())


class SceneData(PropertyGroup):
    collection: Annotated[Collection | None, PointerProperty(type=Collection)]
    sun: Annotated[
        Object | None,
        PointerProperty(
            type=Object,
            name="Sun",
            description="Use this Sun when none is selected",
            poll=lambda _, obj: is_sun(obj),
        ),
    ]
    # Kept here so that marking leaves the user's objects as they are, linked ones too.
    marks: Annotated[Any, CollectionProperty(type=Mark)]
    use_range: Annotated[bool, _switch("Custom Range", "Do not use the scene's frames", False)]
    frame_start: Annotated[int, IntProperty(name="Start", default=1, options=set())]
    frame_end: Annotated[int, IntProperty(name="End", default=250, options=set())]
    exact: Annotated[bool, _switch("Exact", "Test the true shadow, not the guide", False)]
    show_shadows: Annotated[bool, _switch("Shadows", "Draw each shadow's box and outline", True)]
    show_arcs: Annotated[bool, _switch("Arcs", "Draw each arc in front of the scene", True)]
    show_in_playback: Annotated[bool, _switch("In Playback", "Keep drawing in playback", True)]
    show_arc_debug: Annotated[
        bool, _switch("Arc Debug", "Draw each arc's rays, hit, normal and body", False)
    ]
    color: Annotated[
        Any,
        FloatVectorProperty(
            name="Color",
            subtype="COLOR_GAMMA",
            size=4,
            min=0,
            max=1,
            default=(0.2, 0.8, 1.0, 1.0),
            options=set(),
        ),
    ]
    line_width: Annotated[
        int, IntProperty(name="Width", subtype="PIXEL", default=2, min=1, max=5, options=set())
    ]


def data_of(guide: Object) -> GuideData:
    data: GuideData = getattr(guide, PROPERTY)
    return data


def scene_data(scene: Scene) -> SceneData:
    data: SceneData = getattr(scene, PROPERTY)
    return data


def group_of(guide: Object) -> Any:
    """The settings and results of the guide's own kind."""
    data = data_of(guide)
    return {"SHADOW": data.shadow, "ARC": data.arc}.get(data.kind, data.reach)


def load(group: Any, settings: type) -> dict[str, Any]:
    """The stored settings. They are final: the preset has been applied to them already."""
    return {name: getattr(group, name) for name in declared(settings) if name != "preset"}


def save(group: Any, values: Mapping[str, Any]) -> None:
    # The preset goes first, because setting it overwrites the others.
    for name in sorted(values, key=lambda name: name != "preset"):
        setattr(group, name, values[name])


_CLASSES = (
    Caster,
    ContactRun,
    ShadowData,
    ArcData,
    MarkResult,
    ReachData,
    GuideData,
    Mark,
    SceneData,
)


def register() -> None:
    # The pip package and the extension may both be loaded. The first one's classes serve both.
    if not hasattr(Object, PROPERTY):
        register_classes(_CLASSES)
        setattr(Object, PROPERTY, PointerProperty(type=GuideData))
        setattr(Scene, PROPERTY, PointerProperty(type=SceneData))


def unregister() -> None:
    if "bl_rna" in vars(GuideData):
        delattr(Object, PROPERTY)
        delattr(Scene, PROPERTY)
        for cls in reversed(_CLASSES):
            bpy.utils.unregister_class(cls)
