"""Every setting, declared once. Properties, operators, the API and the flags all follow."""

import math
from typing import Annotated, TypedDict

from bpy.types import Collection, Object

from .declaration import Setting

_FAR = 1e6  # Meters.
_LIVE = Setting("Live", "Follow the scene as it changes", True)

_SHAPES = (
    ("BOX", "Box", "A unit cube mesh, scaled to size", 0),
    ("EMPTY", "Empty", "A cube Empty, scaled to size", 1),
    ("HULL", "Hull", "A convex prism around the shadow", 2),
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


class ShadowSettings(TypedDict, total=False):
    shape: Annotated[str, Setting("Shape", "Choose the kind of guide", "BOX", items=_SHAPES)]
    fit: Annotated[str, Setting("Fit", "Choose how the box is turned", "WORLD", items=_FITS)]
    source: Annotated[
        str, Setting("Source", "Choose what throws the shadow", "GEOMETRY", items=_SOURCES)
    ]
    ground_height: Annotated[
        float, Setting("Height", "Put level ground at this height", 0.0, -_FAR, _FAR, "LENGTH")
    ]
    ground: Annotated[
        Object | None,
        Setting(
            "Ground",
            "Use the plane through this object's origin, facing its local Z",
            pointer=Object,
        ),
    ]
    thickness: Annotated[
        float,
        Setting("Thickness", "Set the height, centered on the ground", 0.5, 0, _FAR, "LENGTH"),
    ]
    margin: Annotated[float, Setting("Margin", "Add this on each side", 0.0, 0, _FAR, "LENGTH")]
    max_length: Annotated[
        float,
        Setting(
            "Max Length",
            "Cut the shadow off this far beyond the casters (0 for no limit)",
            0.0,
            0,
            _FAR,
            "LENGTH",
        ),
    ]
    live: Annotated[bool, _LIVE]


_PRESETS = (
    ("NONE", "Custom", "No engine's settings", 0),
    ("UNITY_XRI", "Unity XRI", "The XR Interaction Toolkit's teleport interactor", 1),
    ("STEAMVR", "SteamVR", "The SteamVR Unity plugin's Teleporting prefab", 2),
    ("GODOT_XR_TOOLS", "Godot XR Tools", "The teleport function of Godot XR Tools", 3),
    ("UNREAL_VR", "Unreal VR", "Unreal's VR template", 4),
    ("BLENDER_VR", "Blender VR", "Blender's own VR navigation", 5),
    ("AFRAME_BLINK", "A-Frame Blink", "The blink controls for A-Frame", 6),
)
_AXES = (
    ("AUTO", "Auto", "+Z for a Single Arrow Empty, -Z for a camera, otherwise +Y", 0),
    ("POS_X", "+X", "", 1),
    ("POS_Y", "+Y", "", 2),
    ("POS_Z", "+Z", "", 3),
    ("NEG_X", "-X", "", 4),
    ("NEG_Y", "-Y", "", 5),
    ("NEG_Z", "-Z", "", 6),
)
_TIME_LIMITS = (
    ("FIXED", "Max Time", "Max Time alone", 0),
    ("FALL_PLUS_HALF", "Fall + 0.5 s", "The fall to the player's floor, and half a second", 1),
    ("FALL_AND_A_HALF", "1.5 Falls", "1.5 times the fall to the player's floor, at least 1 s", 2),
)


class ArcSettings(TypedDict, total=False):
    preset: Annotated[
        str | None, Setting("Engine", "Fill in an engine's settings", "NONE", items=_PRESETS)
    ]
    speed: Annotated[float, Setting("Speed", "Set the launch speed", 10.0, 1e-3, 1e3, "VELOCITY")]
    gravity: Annotated[
        float,
        Setting(
            "Gravity", "Pull the arc down (0 for a straight line)", 9.81, 0, 1e3, "ACCELERATION"
        ),
    ]
    forward: Annotated[
        str, Setting("Forward", "Choose the controller's aiming axis", "AUTO", items=_AXES)
    ]
    max_time: Annotated[
        float, Setting("Max Time", "Limit the flight", 10.0, 1e-3, 600, "TIME_ABSOLUTE")
    ]
    time_limit: Annotated[
        str,
        Setting(
            "Time Limit",
            "End the flight before Max Time, as some engines do",
            "FIXED",
            items=_TIME_LIMITS,
        ),
    ]
    max_pitch: Annotated[
        float,
        Setting("Max Pitch", "Limit the upward aim", math.pi / 2, 0, math.pi / 2, "ROTATION"),
    ]
    max_slope: Annotated[
        float,
        Setting(
            "Max Slope", "Limit the slope to stand on", math.radians(30), 0, math.pi / 2, "ROTATION"
        ),
    ]
    player_height: Annotated[
        float, Setting("Height", "Set the height of the player's body", 1.8, 1e-3, 1e3, "LENGTH")
    ]
    player_radius: Annotated[
        float, Setting("Radius", "Set the radius of the player's body", 0.25, 0, 1e3, "LENGTH")
    ]
    step_height: Annotated[
        float, Setting("Step", "Let the body stand among things this low", 0.3, 0, 1e3, "LENGTH")
    ]
    head: Annotated[
        Object | None,
        Setting("Head", "Require a clear line from this object to the controller", pointer=Object),
    ]
    ignore: Annotated[
        Collection | None,
        Setting("Ignore", "Let arcs and the body pass through this collection", pointer=Collection),
    ]
    allowed: Annotated[
        Collection | None,
        Setting("Allowed", "Land only on this collection", pointer=Collection),
    ]
    resolution: Annotated[
        int, Setting("Resolution", "Draw the curve in this many steps", 32, 1, 1024)
    ]
    live: Annotated[bool, _LIVE]


class ReachSettings(ArcSettings, total=False):
    tile_size: Annotated[
        float, Setting("Tile Size", "Set the width of a floor tile", 0.5, 0.01, 100, "LENGTH")
    ]
    hand_height: Annotated[
        float, Setting("Hand Height", "Launch arcs this far above a tile", 1.5, 0.01, 1e3, "LENGTH")
    ]
    max_hops: Annotated[
        int, Setting("Max Hops", "Stop after this many hops (0 for no limit)", 0, 0, 100_000)
    ]
    region: Annotated[
        Object | None,
        Setting("Region", "Map only the floor inside this object's box", pointer=Object),
    ]
