"""The settings that every map of a floor has, and its limit."""

import math

from bpy.types import Object

from ...core.settings import Section, Setting

MAX_TRIANGLES = 5_000_000

TILE_SIZE = Setting(
    "Tile Size",
    "Set the width of a floor tile",
    0.5,
    0.01,
    100,
    "LENGTH",
    section=Section.MAIN,
)
WALK_SLOPE = Setting(
    "Walk Slope",
    "Walk up ground this steep, or as steep as Max Slope, and slide down what is steeper",
    math.radians(45),
    0,
    math.pi / 2,
    "ROTATION",
    section=Section.PLAYER,
)
REGION = Setting(
    "Region",
    "Map only the floor inside this object's box",
    pointer=Object,
    section=Section.LIMITS,
)
