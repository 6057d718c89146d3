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
from .properties import SettingsGroup, source_property

KIND = "REACH"
ROUTE_KIND = "ROUTE"

EXPECTATIONS = (
    ("MUST_REACH", "Must Reach", "Fail if players cannot get here", 1),
    ("MUST_NOT_REACH", "Must Not Reach", "Fail if players can get here", 2),
    ("PLAY_AREA", "Play Area", "Fail if players can get anywhere else", 4),
    ("MUST_BE_DARK", "Must Be Dark", "Fail if a player here is seen", 5),
    ("MUST_BE_LIT", "Must Be Lit", "Fail if a player here is hidden", 6),
)
OF_LIGHT = frozenset({"MUST_BE_DARK", "MUST_BE_LIT"})  # Light maps judge these.
FINDING_KINDS = (
    ("LEAK", "Leak", "Players get here, and must not", 1),
    ("FALL", "Fall", "Players can walk off here, out of the level or onto a blocker", 5),
    ("TRAP", "Trap", "Players get here, and cannot get back", 2),
    ("UNREACHED", "Unreached", "Players should get here, and cannot", 3),
    ("JUMP", "Jump", "Only teleports get here", 4),
)


class StoredMark(PropertyGroup):
    """Its `name` is its object's when it was marked, for when that has been deleted."""

    object: Annotated[Object | None, PointerProperty(type=Object)]
    expect: Annotated[str, EnumProperty(items=EXPECTATIONS)]
    is_for_one_map: Annotated[bool, BoolProperty()]
    guide: Annotated[Object | None, PointerProperty(type=Object)]  # That map.


class FindingRow(PropertyGroup):
    """A line of the panel's list: one finding."""

    kind: Annotated[str, EnumProperty(items=FINDING_KINDS)]
    area: Annotated[float, FloatProperty(unit="AREA")]
    hops: Annotated[int, IntProperty()]  # -1 if it is out of reach.
    location: Annotated[Vector, FloatVectorProperty(subtype="XYZ")]
    specks: Annotated[int, IntProperty()]  # Before format 4, so many small ones shared this row.
    number: Annotated[int, IntProperty()]  # 0 before format 4.
    is_new: Annotated[bool, BoolProperty()]
    floor: Annotated[str, StringProperty()]  # The name of the object at its location.
    cause: Annotated[str, StringProperty()]
    cause_parts: Annotated[str, StringProperty()]
    # The setting that would change it, if there is one, and its value.
    fix_setting: Annotated[str, StringProperty()]
    fix_value: Annotated[float, FloatProperty()]
    clutter: Annotated[str, StringProperty()]  # The name of an object that is offered to ignore.
    place: Annotated[Vector, FloatVectorProperty(subtype="XYZ")]  # What the cause is about.


class StoredMarkResult(PropertyGroup):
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
    aims_tested: Annotated[int, IntProperty()]
    doubts: Annotated[str, StringProperty()]  # A line each.
    doubts_parts: Annotated[str, StringProperty()]
    marks: Annotated[Rows[StoredMarkResult], CollectionProperty(type=StoredMarkResult)]
    # These two are explained in `record`.
    fingerprint: Annotated[str, StringProperty()]
    made_with: Annotated[str, StringProperty()]
    route: Annotated[Object | None, PointerProperty(type=Object)]
    has_findings: Annotated[bool, BoolProperty()]  # A map of format 1 has none until a refresh.
    findings: Annotated[Rows[FindingRow], CollectionProperty(type=FindingRow)]
    chosen_finding: Annotated[int, IntProperty(name="Finding", default=-1, options=set())]
    # The last row that was chosen. The list stays there after that finding has gone.
    list_row: Annotated[int, IntProperty(name="Finding", default=-1, options=set())]
    last_number: Annotated[int, IntProperty()]  # The highest that a finding has had.
    gone: Annotated[int, IntProperty()]  # How many findings the last refresh lost.
    ways_in: Annotated[str, StringProperty()]  # Of the chosen finding, a line each.
    ways_in_parts: Annotated[str, StringProperty()]
    # What was last asked about the 3D cursor. Only its cause and its fix are used.
    at_cursor: Annotated[FindingRow, PointerProperty(type=FindingRow)]
    area_in_play: Annotated[float, FloatProperty(unit="AREA")]  # In reach, and no leak.
    has_seals: Annotated[bool, BoolProperty()]
    sealed_area: Annotated[float, FloatProperty(unit="AREA")]
    # Whether players now walk out of the play area that Add Play Area made.
    has_outgrown_play_area: Annotated[bool, BoolProperty()]


# The stored switches for the classes of tile: their labels and tooltips.
TILE_SWITCHES = {
    "show_in_reach": ("In Reach", "Show the tiles that are in reach"),
    "show_leaks": ("Leaks", "Show the tiles of leaks"),
    "show_no_return": ("Traps", "Show the tiles with no way back"),
    "show_unreachable": ("Out of Reach", "Show the tiles that are out of reach"),
}
