"""What a game allows a teleport to do. One arc and the reach map both judge by this."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ..floor.rules import FloorRules
from ..geometry.arrays import Array
from ..geometry.constants import ANGLE_SLACK
from ..settings import Section, Setting
from .parabola import fall_time

_RIGHT_ANGLE = math.pi / 2

_TIME_LIMITS = (
    ("FIXED", "Max Time", "Max Time alone", 0),
    ("FALL_PLUS_HALF", "Fall + 0.5 s", "The fall to the player's floor, and half a second", 1),
    ("FALL_AND_A_HALF", "1.5 Falls", "1.5 times the fall to the player's floor, at least 1 s", 2),
)


ENGINE_ITEMS = (
    ("UNITY_XRI", "Unity XRI", "The XR Interaction Toolkit's teleport interactor", 1),
    ("STEAMVR", "SteamVR", "The SteamVR Unity plugin's Teleporting prefab", 2),
    ("GODOT_XR_TOOLS", "Godot XR Tools", "The teleport function of Godot XR Tools", 3),
    ("UNREAL_VR", "Unreal VR", "Unreal's VR template", 4),
    ("BLENDER_VR", "Blender VR", "Blender's own VR navigation", 5),
    ("AFRAME_BLINK", "A-Frame Blink", "The blink controls for A-Frame", 6),
)
_TRACINGS = (
    ("EXACT", "Exact", "The true parabola, and a body that must have room", 0),
    *ENGINE_ITEMS,
)


@dataclass(frozen=True, kw_only=True)
class Rules(FloorRules):
    """The settings that describe a game, not a scene: the floor's, and those of the flight.

    A preset sets them all.
    """

    speed: Annotated[
        float,
        Setting(
            "Speed", "Set the launch speed", 10.0, 1e-3, 1e3, "VELOCITY", section=Section.FLIGHT
        ),
    ]
    gravity: Annotated[
        float,
        Setting(
            "Gravity",
            "Pull the arc down (0 for a straight line)",
            9.81,
            0,
            1e3,
            "ACCELERATION",
            section=Section.FLIGHT,
        ),
    ]
    max_time: Annotated[
        float,
        Setting(
            "Max Time", "Limit the flight", 10.0, 1e-3, 600, "TIME_ABSOLUTE", section=Section.FLIGHT
        ),
    ]
    time_limit: Annotated[
        str,
        Setting(
            "Time Limit",
            "End the flight before Max Time, as some engines do",
            "FIXED",
            items=_TIME_LIMITS,
            section=Section.FLIGHT,
        ),
    ]
    max_pitch: Annotated[
        float,
        Setting(
            "Max Pitch",
            "Limit the upward aim",
            _RIGHT_ANGLE,
            0,
            _RIGHT_ANGLE,
            "ROTATION",
            section=Section.FLIGHT,
        ),
    ]

    radius: Annotated[
        float,
        Setting(
            "Arc Radius",
            "Make the arc a ball of this radius",
            0.0,
            0,
            10,
            "LENGTH",
            section=Section.FLIGHT,
        ),
    ]
    tracing: Annotated[
        str,
        Setting(
            "Tracing",
            "Follow the arc as an engine does",
            "EXACT",
            items=_TRACINGS,
            section=Section.FLIGHT,
        ),
    ]
    max_rise: Annotated[
        float,
        Setting(
            "Max Rise",
            "Land at most this far above the player's floor (0 for no limit)",
            0.0,
            0,
            1e6,
            "LENGTH",
            section=Section.LANDING,
        ),
    ]
    max_drop: Annotated[
        float,
        Setting(
            "Max Drop",
            "Land at most this far below the player's floor (0 for no limit)",
            0.0,
            0,
            1e6,
            "LENGTH",
            section=Section.LANDING,
        ),
    ]
    anchor_radius: Annotated[
        float,
        Setting(
            "Snap Radius",
            "Land on an anchor when the arc comes this near it",
            0.5,
            1e-3,
            100,
            "LENGTH",
            section=Section.LANDING,
        ),
    ]

    @property
    def minds_floor(self) -> bool:
        """Whether a verdict depends on the height at which the player stands."""
        return self.time_limit != "FIXED" or bool(self.max_rise or self.max_drop)

    def can_climb(self, rise: Array) -> Array:
        """Return whether landings this far above the player's floor are within the limits."""
        slack = 1e-4
        allowed: Array = (rise <= (self.max_rise or np.inf) + slack) & (
            -rise <= (self.max_drop or np.inf) + slack
        )
        return allowed

    def can_aim(self, rise: float | Array) -> Array:
        """Return whether a launch with this upward speed is low enough."""
        pitch = self.max_pitch + ANGLE_SLACK
        return np.less_equal(rise, self.speed * math.sin(pitch) if pitch < math.pi / 2 else np.inf)

    def flight_time(self, rise: float | Array, hand_height: float | Array) -> Array:
        """Return the longest flight for a launch with this upward speed."""
        if self.time_limit == "FIXED":
            return np.asarray(self.max_time)
        fall = fall_time(rise, hand_height, self.gravity)
        limit = fall + 0.5 if self.time_limit == "FALL_PLUS_HALF" else np.maximum(1.5 * fall, 1)
        return np.asarray(np.minimum(limit, self.max_time))
