"""The settings of a reach map: an arc's, and those of the tiles."""

import math
from dataclasses import dataclass
from typing import Annotated

from bpy.types import Object

from ...core.reach.reach_map import Player
from ...core.settings import Section, Setting
from ..arc.settings import ArcSettings


@dataclass(frozen=True, kw_only=True)
class ReachSettings(ArcSettings):
    tile_size: Annotated[
        float,
        Setting(
            "Tile Size",
            "Set the width of a floor tile",
            0.5,
            0.01,
            100,
            "LENGTH",
            section=Section.MAIN,
        ),
    ]
    hand_height: Annotated[
        float,
        Setting(
            "Hand Height",
            "Launch arcs this far above a tile",
            1.5,
            0.01,
            1e3,
            "LENGTH",
            section=Section.FLIGHT,
        ),
    ]
    hand_reach: Annotated[
        float,
        Setting(
            "Hand Reach",
            "Let the hand stretch this far, but not through anything",
            0.6,
            0,
            10,
            "LENGTH",
            section=Section.PLAYER,
        ),
    ]
    walk: Annotated[
        bool,
        Setting(
            "Walk",
            "Let players also walk: up steps and slopes, on any floor, and off ledges",
            False,
            section=Section.PLAYER,
        ),
    ]
    walk_slope: Annotated[
        float,
        Setting(
            "Walk Slope",
            "Walk up ground this steep, or as steep as Max Slope, and slide down what is steeper",
            math.radians(45),
            0,
            math.pi / 2,
            "ROTATION",
            section=Section.PLAYER,
        ),
    ]
    region: Annotated[
        Object | None,
        Setting(
            "Region",
            "Map only the floor inside this object's box",
            pointer=Object,
            section=Section.LIMITS,
        ),
    ]
    max_hops: Annotated[
        int,
        Setting(
            "Max Hops",
            "Stop after this many hops (0 for no limit)",
            0,
            0,
            100_000,
            section=Section.LIMITS,
        ),
    ]

    @property
    def player(self) -> Player:
        return Player(self.hand_height, self.hand_reach, self.walk, self.max_hops)
