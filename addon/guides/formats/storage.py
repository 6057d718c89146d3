"""What guides and scenes keep in the .blend.

The names and enum numbers here, and in the modules beside this one, are the file format. Each kind
adds a property for each of its settings, as its kind.py is imported.
"""

from typing import Annotated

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
from bpy.types import Collection, Object, PropertyGroup, Scene

from ...core.messages import CONTEXT
from ...scene import viewport_slice
from ...scene.read.lamps import has_lamp
from ...scene.stub_types import Rows
from ...scene.write.objects import PROPERTY
from .arc import ArcData
from .light import LampRow, LightData, LightMarkRow
from .properties import ROW_CLASSES, register_classes
from .reach import FindingRow, ReachData, StoredMark, StoredMarkResult
from .shadow import (
    MAX_SUBSTEPS,
    SUBSTEPS_TOOLTIP,
    BroughtObject,
    Caster,
    ContactMaterial,
    ContactRun,
    Obstacle,
    ShadowData,
)

KIND_ITEMS = (
    ("SHADOW", "Shadow Bounds", "", 1),
    ("ARC", "Teleport Arc", "", 2),
    ("REACH", "Reach Map", "", 3),
    ("ROUTE", "Route", "", 4),
    ("LIGHT_MAP", "Light Map", "", 5),
)


class GuideData(PropertyGroup):
    format: Annotated[int, IntProperty()]  # 0 on an object that is no guide.
    kind: Annotated[str, EnumProperty(items=KIND_ITEMS)]
    problem: Annotated[str, StringProperty()]  # Why there is no answer.
    problem_parts: Annotated[str, StringProperty()]
    warning: Annotated[str, StringProperty()]
    warning_parts: Annotated[str, StringProperty()]
    baked: Annotated[bool, BoolProperty()]
    # The frames that were baked or swept.
    frame_start: Annotated[int, IntProperty()]
    frame_end: Annotated[int, IntProperty()]
    inputs: Annotated[str, StringProperty()]  # Their fingerprint, when it was baked or swept.
    shadow: Annotated[ShadowData, PointerProperty(type=ShadowData)]
    arc: Annotated[ArcData, PointerProperty(type=ArcData)]
    reach: Annotated[ReachData, PointerProperty(type=ReachData)]
    light: Annotated[LightData, PointerProperty(type=LightData)]


def _switch(label: str, tooltip: str, default: bool) -> object:
    return BoolProperty(
        name=label, description=tooltip, default=default, options=set(), translation_context=CONTEXT
    )


class SceneData(PropertyGroup):
    collection: Annotated[Collection | None, PointerProperty(type=Collection)]
    sun: Annotated[
        Object | None,
        PointerProperty(
            type=Object,
            name="Lamp",
            description="Use this lamp when none is selected",
            poll=lambda _, obj: has_lamp(obj),
        ),
    ]
    # Kept here so that marking leaves the user's objects as they are, linked ones too.
    marks: Annotated[Rows[StoredMark], CollectionProperty(type=StoredMark)]
    use_range: Annotated[bool, _switch("Custom Range", "Do not use the scene's frames", False)]
    frame_start: Annotated[int, IntProperty(name="Start", default=1, options=set())]
    frame_end: Annotated[int, IntProperty(name="End", default=250, options=set())]
    exact: Annotated[bool, _switch("Exact", "Test the true shadow, not the guide", False)]
    substeps: Annotated[
        int,
        IntProperty(
            name="Substeps",
            description=SUBSTEPS_TOOLTIP,
            min=0,
            max=MAX_SUBSTEPS,
            options=set(),
        ),
    ]
    show_shadows: Annotated[bool, _switch("Shadows", "Draw each shadow's box and outline", True)]
    show_arcs: Annotated[bool, _switch("Arcs", "Draw each arc in front of the scene", True)]
    show_in_playback: Annotated[bool, _switch("In Playback", "Keep drawing in playback", True)]
    show_arc_debug: Annotated[
        bool, _switch("Arc Debug", "Draw each arc's hit, normal and body", False)
    ]
    slice_height: Annotated[
        float,
        FloatProperty(
            name="Height",
            description="Hide all that is above this height",
            unit="LENGTH",
            subtype="DISTANCE",
            options=set(),
            update=lambda data, _: viewport_slice.move_all(data.slice_height),
        ),
    ]
    color: Annotated[
        tuple[float, ...],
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


_CLASSES = (
    Caster,
    Obstacle,
    BroughtObject,
    ContactMaterial,
    ContactRun,
    ShadowData,
    ArcData,
    StoredMarkResult,
    FindingRow,
    ReachData,
    LampRow,
    LightMarkRow,
    LightData,
    GuideData,
    StoredMark,
    SceneData,
)


def register() -> None:
    # The pip package and the extension may both be loaded. The first one's classes serve both.
    if not hasattr(Object, PROPERTY):
        register_classes([*ROW_CLASSES[True], *_CLASSES])
        setattr(Object, PROPERTY, PointerProperty(type=GuideData))
        setattr(Scene, PROPERTY, PointerProperty(type=SceneData))


def unregister() -> None:
    if "bl_rna" in vars(GuideData):
        delattr(Object, PROPERTY)
        delattr(Scene, PROPERTY)
        for cls in reversed([*ROW_CLASSES[True], *_CLASSES]):
            bpy.utils.unregister_class(cls)
