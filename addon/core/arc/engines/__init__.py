"""How each engine follows a teleport arc. docs/presets.md says where each procedure comes from.

Each is written for N flights at once, and serves a single arc and a reach map alike. All that is
special to an engine is a method of its class: see `Engine` for what the shared code asks.
"""

from ..rules import Rules
from .base import Engine
from .chords import AFrame, BlenderVR, SteamVR, Unity
from .godot import Godot
from .unreal import Unreal

__all__ = ["Engine", "engine_of"]

_ENGINES: dict[str, Engine] = {
    "EXACT": Engine(),
    "UNITY_XRI": Unity(),
    "STEAMVR": SteamVR(),
    "GODOT_XR_TOOLS": Godot(),
    "UNREAL_VR": Unreal(),
    "BLENDER_VR": BlenderVR(),
    "AFRAME_BLINK": AFrame(),
}


def engine_of(rules: Rules) -> Engine:
    return _ENGINES[rules.tracing]
