"""The settings of a shadow."""

from dataclasses import dataclass
from typing import Annotated

from bpy.types import Collection, Object

from ...core.settings import Section, Setting
from ..formats.properties import LIVE

_FAR = 1e6  # Meters.
_MAIN = Section.MAIN
_SIZE = Section.SIZE
_GROUND = Section.GROUND

_SHAPES = (
    ("BOX", "Box", "A unit cube mesh, scaled to size", 0),
    ("EMPTY", "Empty", "A cube Empty, scaled to size", 1),
    ("HULL", "Hull", "A convex prism around the shadow", 2),
    ("EXACT", "Exact", "The shadow itself as a mesh, concave and with holes", 3),
)
_RECEIVERS = (
    ("PLANE", "Plane", "The ground plane", 0),
    ("SCENE", "Scene", "The real surfaces: floors, stairs, walls and cars", 1),
)
_FITS = (
    ("WORLD", "World", "Along the ground's axes", 0),
    ("SUN", "Sun", "Turned to the sun's heading", 1),
    ("TIGHTEST", "Tightest", "Turned to cover the least area", 2),
)
_SOURCES = (
    ("GEOMETRY", "Geometry", "The evaluated vertices", 0),
    ("BOUNDING_BOX", "Bounding Box", "The casters' joint box, as a game uses at run time", 1),
)


@dataclass(frozen=True, kw_only=True)
class ShadowSettings:
    shape: Annotated[
        str,
        Setting(
            "Shape",
            "Choose the kind of guide",
            "BOX",
            items=_SHAPES,
            section=_MAIN,
            animatable=False,
        ),
    ]
    fit: Annotated[
        str, Setting("Fit", "Choose how the box is turned", "WORLD", items=_FITS, section=_MAIN)
    ]
    source: Annotated[
        str,
        Setting(
            "Source", "Choose what throws the shadow", "GEOMETRY", items=_SOURCES, section=_SIZE
        ),
    ]
    whole_character: Annotated[
        bool,
        Setting(
            "Whole Character",
            "Let a caster or an obstacle bring the rest of its character or vehicle",
            True,
            section=_SIZE,
            animatable=False,
        ),
    ]
    land_on: Annotated[
        str,
        Setting(
            "Land On",
            "Choose what the shadow falls on",
            "SCENE",
            items=_RECEIVERS,
            section=_GROUND,
        ),
    ]
    ignore: Annotated[
        Collection | None,
        Setting(
            "Ignore", "Let light pass through this collection", pointer=Collection, section=_GROUND
        ),
    ]
    ground: Annotated[
        Object | None,
        Setting(
            "Ground",
            "Use the plane through this object's origin, facing its local Z",
            pointer=Object,
            section=_GROUND,
        ),
    ]
    ground_height: Annotated[
        float,
        Setting(
            "Height",
            "Put level ground at this height",
            0.0,
            -_FAR,
            _FAR,
            "LENGTH",
            section=_GROUND,
            unused_with="ground",
        ),
    ]
    thickness: Annotated[
        float,
        Setting(
            "Thickness",
            "Add this to the shadow's own height",
            0.5,
            0,
            _FAR,
            "LENGTH",
            section=_SIZE,
        ),
    ]
    margin: Annotated[
        float, Setting("Margin", "Add this on each side", 0.0, 0, _FAR, "LENGTH", section=_SIZE)
    ]
    max_length: Annotated[
        float,
        Setting(
            "Max Length",
            "Cut the shadow off this far beyond the casters (0 for no limit)",
            0.0,
            0,
            _FAR,
            "LENGTH",
            section=_SIZE,
        ),
    ]
    live: Annotated[bool, LIVE]
