"""The settings of an arc: the game's rules, and what belongs to one scene."""

from dataclasses import dataclass, replace
from typing import Annotated

from bpy.types import Collection, Object

from ...core.arc.rules import Rules
from ...core.settings import Section, Setting
from ..properties import LIVE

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


@dataclass(frozen=True, kw_only=True)
class ArcSettings(Rules):
    preset: Annotated[
        str,
        Setting(
            "Engine",
            "Fill in an engine's settings",
            "NONE",
            items=_PRESETS,
            section=Section.MAIN,
            animatable=False,
        ),
    ]
    forward: Annotated[
        str,
        Setting(
            "Forward",
            "Choose the controller's aiming axis",
            "AUTO",
            items=_AXES,
            section=Section.MAIN,
            own_panel_only=True,
        ),
    ]
    head: Annotated[
        Object | None,
        Setting(
            "Head",
            "Require a clear line from this object to the controller",
            pointer=Object,
            section=Section.PLAYER,
            own_panel_only=True,
        ),
    ]
    allowed: Annotated[
        Collection | None,
        Setting(
            "Allowed", "Land only on this collection", pointer=Collection, section=Section.SURFACES
        ),
    ]
    ignore: Annotated[
        Collection | None,
        Setting(
            "Ignore",
            "Let arcs and the body pass through this collection",
            pointer=Collection,
            section=Section.SURFACES,
        ),
    ]
    resolution: Annotated[
        int,
        Setting(
            "Resolution",
            "Draw the curve in this many steps",
            32,
            1,
            1024,
            section=Section.FLIGHT,
            own_panel_only=True,
        ),
    ]
    live: Annotated[bool, replace(LIVE, own_panel_only=True)]
