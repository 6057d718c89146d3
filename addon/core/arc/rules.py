"""What a game allows a teleport to do. One arc and the reach map both judge by this."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ..geometry.arrays import Array
from ..settings import Section, Setting
from .parabola import fall_time

_ANGLE_SLACK = 1e-4  # A ramp modeled at exactly the limit must pass, despite float32.
_RIGHT_ANGLE = math.pi / 2
_FLIGHT, _PLAYER, _LANDING = Section.FLIGHT, Section.PLAYER, Section.LANDING

_TIME_LIMITS = (
    ("FIXED", "Max Time", "Max Time alone", 0),
    ("FALL_PLUS_HALF", "Fall + 0.5 s", "The fall to the player's floor, and half a second", 1),
    ("FALL_AND_A_HALF", "1.5 Falls", "1.5 times the fall to the player's floor, at least 1 s", 2),
)


_BACK_FACES = (
    ("SOLID", "Solid", "They are like front faces", 0),
    ("BLOCK", "Block", "They stop arcs, but are no floor", 1),
    ("PASS", "Pass", "Arcs go through them", 2),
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
class Rules:
    """The settings that describe a game, not a scene. A preset sets them all.

    Lengths are in Blender units, of which `meter` make one meter.
    """

    meter: float
    speed: Annotated[
        float,
        Setting("Speed", "Set the launch speed", 10.0, 1e-3, 1e3, "VELOCITY", section=_FLIGHT),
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
            section=_FLIGHT,
        ),
    ]
    max_time: Annotated[
        float,
        Setting("Max Time", "Limit the flight", 10.0, 1e-3, 600, "TIME_ABSOLUTE", section=_FLIGHT),
    ]
    time_limit: Annotated[
        str,
        Setting(
            "Time Limit",
            "End the flight before Max Time, as some engines do",
            "FIXED",
            items=_TIME_LIMITS,
            section=_FLIGHT,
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
            section=_FLIGHT,
        ),
    ]
    max_slope: Annotated[
        float,
        Setting(
            "Max Slope",
            "Limit the slope to stand on",
            math.radians(30),
            0,
            _RIGHT_ANGLE,
            "ROTATION",
            section=_PLAYER,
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
            section=_PLAYER,
        ),
    ]
    player_radius: Annotated[
        float,
        Setting(
            "Radius", "Set the radius of the player's body", 0.25, 0, 1e3, "LENGTH", section=_PLAYER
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
            section=_PLAYER,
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
            section=_FLIGHT,
        ),
    ]
    tracing: Annotated[
        str,
        Setting(
            "Tracing", "Follow the arc as an engine does", "EXACT", items=_TRACINGS, section=_FLIGHT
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
            section=_LANDING,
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
            section=_LANDING,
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
            section=_LANDING,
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
            section=_LANDING,
        ),
    ]

    def can_climb(self, rise: Array) -> Array:
        """Whether landings this far above the player's floor are within the limits."""
        slack = 1e-4 * self.meter
        allowed: Array = (rise <= (self.max_rise or np.inf) + slack) & (
            -rise <= (self.max_drop or np.inf) + slack
        )
        return allowed

    def can_stand(self, normal_z: Array) -> Array:
        """Whether faces with these upward normals are flat enough. A wall never is."""
        return normal_z >= max(math.cos(self.max_slope + _ANGLE_SLACK), _ANGLE_SLACK)

    def can_aim(self, rise: float | Array) -> Array:
        """Whether a launch with this upward speed is low enough."""
        pitch = self.max_pitch + _ANGLE_SLACK
        return np.less_equal(rise, self.speed * math.sin(pitch) if pitch < math.pi / 2 else np.inf)

    def flight_time(self, rise: float | Array, hand_height: float | Array) -> Array:
        """The longest flight for a launch with this upward speed."""
        if self.time_limit == "FIXED":
            return np.asarray(self.max_time)
        fall = fall_time(rise, hand_height, self.gravity)
        limit = fall + 0.5 if self.time_limit == "FALL_PLUS_HALF" else np.maximum(1.5 * fall, 1)
        return np.asarray(np.minimum(limit, self.max_time))

    def rounding(self, points: Array) -> float:
        """How far float32 may have moved geometry near these points."""
        return 1e-5 * self.meter + 1.2e-7 * float(np.abs(points).max())
