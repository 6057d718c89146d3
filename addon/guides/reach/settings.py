"""The settings of a reach map: an arc's, and those of the tiles."""

from dataclasses import dataclass
from typing import Annotated

from bpy.types import Object

from ...core.reach.reach_map import Player
from ...core.settings import Section, Setting
from ..arc.settings import ArcSettings
from ..base.map_settings import REGION, TILE_SIZE, WALK_SLOPE


@dataclass(frozen=True, kw_only=True)
class ReachSettings(ArcSettings):
    tile_size: Annotated[float, TILE_SIZE]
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
    walk_slope: Annotated[float, WALK_SLOPE]
    region: Annotated[Object | None, REGION]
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
