"""The settings of a light map."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from bpy.types import Collection, Object

from ...core.floor.rules import FloorRules
from ...core.settings import Section, Setting
from ..base.map_settings import REGION, TILE_SIZE, WALK_SLOPE
from ..base.validation import resolve
from ..formats.properties import LIVE

_ENGINES = (
    ("BLENDER", "Blender", "As Cycles renders the lamps", 0),
    ("GODOT", "Godot", "As Godot renders the exported lamps", 1),
    ("UNITY", "Unity", "As Unity's URP renders the exported lamps", 2),
)
_PERIODS = (
    ("NOW", "Now", "This frame", 0),
    ("FRAMES", "All Frames", "The highest level on any frame of the scene", 1),
)


@dataclass(frozen=True, kw_only=True)
class LightSettings(FloorRules):
    threshold: Annotated[
        float,
        Setting(
            "Threshold",
            "Count a player as hidden under this light level (0 to find one from the floor)",
            0.0,
            0,
            1e12,
            digits=5,
            animatable=False,
        ),
    ]
    engine: Annotated[
        str,
        Setting(
            "Engine",
            "Choose whose falloff the lamps have",
            "BLENDER",
            items=_ENGINES,
            section=Section.MAIN,
            animatable=False,
        ),
    ]
    lamps: Annotated[
        Collection | None,
        Setting(
            "Lamps",
            "Use only this collection's lamps",
            pointer=Collection,
            section=Section.LIGHT,
        ),
    ]
    ambient: Annotated[
        float,
        Setting(
            "Ambient",
            "Add this light level everywhere, for the sky and for bounced light",
            0.0,
            0,
            1e12,
            digits=5,
            section=Section.LIGHT,
        ),
    ]
    height: Annotated[
        float,
        Setting(
            "Measure At",
            "Measure the light this far over the floor",
            1.0,
            0,
            1e3,
            "LENGTH",
            section=Section.LIGHT,
        ),
    ]
    period: Annotated[
        str,
        Setting(
            "Period",
            "Choose the time that is mapped",
            "NOW",
            items=_PERIODS,
            section=Section.LIGHT,
            animatable=False,
        ),
    ]
    tile_size: Annotated[float, TILE_SIZE]
    walk_slope: Annotated[float, WALK_SLOPE]
    region: Annotated[Object | None, REGION]
    ignore: Annotated[
        Collection | None,
        Setting(
            "Ignore",
            "Let light and the player pass through this collection",
            pointer=Collection,
            section=Section.SURFACES,
        ),
    ]
    live: Annotated[bool, LIVE]


def resolved(given: Mapping[str, object], meter: float) -> LightSettings:
    settings = resolve(LightSettings, given, meter)
    settings.require_body()
    return settings
