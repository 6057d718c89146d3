"""The size of the player's body, and what ground it can stand on."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ..errors import ShadowReachError
from ..geometry.arrays import Array
from ..geometry.constants import ANGLE_SLACK
from ..geometry.faces import Faces
from ..settings import Section, Setting

_BACK_FACES = (
    ("SOLID", "Solid", "They are like front faces", 0),
    ("BLOCK", "Block", "They stop arcs, but are no floor", 1),
    ("PASS", "Pass", "Arcs go through them", 2),
)


@dataclass(frozen=True, kw_only=True)
class FloorRules:
    """The settings that say where a player can stand, however they get there."""

    max_slope: Annotated[
        float,
        Setting(
            "Max Slope",
            "Limit the slope to stand on",
            math.radians(30),
            0,
            math.pi / 2,
            "ROTATION",
            section=Section.PLAYER,
        ),
    ]
    player_height: Annotated[
        float,
        Setting(
            "Height",
            "Set the height of the player's body",
            1.8,
            1e-3,
            1e3,
            "LENGTH",
            section=Section.PLAYER,
        ),
    ]
    player_radius: Annotated[
        float,
        Setting(
            "Radius",
            "Set the radius of the player's body",
            0.25,
            0,
            1e3,
            "LENGTH",
            section=Section.PLAYER,
        ),
    ]
    step_height: Annotated[
        float,
        Setting(
            "Step",
            "Let the body stand among things this low",
            0.3,
            0,
            1e3,
            "LENGTH",
            section=Section.PLAYER,
        ),
    ]
    back_faces: Annotated[
        str,
        Setting(
            "Back Faces",
            "Choose what faces do when met from behind",
            "BLOCK",
            items=_BACK_FACES,
            section=Section.SURFACES,
        ),
    ]
    footing: Annotated[
        float,
        Setting(
            "Footing",
            "Stand only on ground this wide, and measure slope across it",
            0.2,
            0,
            10,
            "LENGTH",
            section=Section.LANDING,
        ),
    ]

    @property
    def over_a_step(self) -> float:
        """The height of a line that passes just over all that players step over."""
        return self.step_height + 0.01

    def require_body(self) -> None:
        if self.step_height >= self.player_height:
            raise ShadowReachError(
                "The step height is not below the player's height, so there is no body. "
                "Lower step_height, or raise player_height."
            )

    def can_stand(self, normal_z: Array) -> Array:
        """Return whether faces with these upward normals are flat enough. A wall never is."""
        return normal_z >= max(math.cos(self.max_slope + ANGLE_SLACK), ANGLE_SLACK)

    def is_flat_enough(self, faces: Faces) -> Array:
        """Return whether each face is flat enough, on a side that counts as floor."""
        upward = faces.normals[2]
        return self.can_stand(np.abs(upward) if self.back_faces == "SOLID" else upward)
