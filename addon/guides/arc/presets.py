"""Teleport settings of engines, and those that users save."""

import ast
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import bpy

from ...core.errors import ShadowReachError
from ..declaration import declared, resolve, suggestion
from ..settings import ArcSettings

FOLDER = "shadow_reach/teleport"

# The settings that describe a game, not a scene. A preset sets them all.
GAME = (
    "speed",
    "gravity",
    "max_time",
    "time_limit",
    "max_pitch",
    "max_slope",
    "player_height",
    "player_radius",
    "step_height",
)

_ANY_SLOPE = math.pi / 2
_ENGINES: dict[str, dict[str, Any]] = {
    "UNITY_XRI": {"gravity": 9.8, "time_limit": "FALL_PLUS_HALF", "max_slope": _ANY_SLOPE},
    "STEAMVR": {"max_time": 3.0, "max_slope": _ANY_SLOPE, "max_pitch": math.asin(0.75)},
    "GODOT_XR_TOOLS": {
        "speed": 5.0,
        "gravity": 2.0,
        "max_time": 2.5,
        "max_slope": math.radians(20),
        "player_radius": 0.4,
    },
    "UNREAL_VR": {"speed": 6.5, "gravity": 9.8, "max_time": 2.0},
    "BLENDER_VR": {"speed": 8.5, "max_time": 3.45},
    "AFRAME_BLINK": {"gravity": 9.8, "time_limit": "FALL_AND_A_HALF", "max_slope": math.pi / 4},
}


def resolve_teleport(settings: type, given: Mapping[str, Any], meter: float) -> Any:
    """Like `resolve`, with the preset filling in what is not given."""
    given = dict(given)
    preset = given.pop("preset", None)
    if preset is not None and preset != "NONE":
        filled = values_of(preset, meter)
        if "max_time" in given:
            filled["time_limit"] = "FIXED"  # Or the preset's own limit would overrule it.
        given = {**filled, **given, "preset": preset if preset in _ENGINES else "NONE"}
    resolved = resolve(settings, given, meter)
    if resolved["step_height"] >= resolved["player_height"]:
        raise ShadowReachError(
            "The step height is not below the player's height, so there is no body. "
            "Lower step_height, or raise player_height."
        )
    return resolved


def values_of(preset: Any, meter: float) -> dict[str, Any]:
    """The settings of an engine, or of a saved preset, in Blender units."""
    if isinstance(preset, str) and preset in _ENGINES:
        return _completed(_ENGINES[preset], meter)
    files = saved()
    if not isinstance(preset, str) or preset not in files:
        names = [*_ENGINES, *files]
        remedy = suggestion(str(preset), names) or f"Use one of {', '.join(names)}."
        raise ShadowReachError(f"There is no preset {preset!r}. {remedy}")
    return read(files[preset], meter)


def _completed(values: Mapping[str, Any], meter: float) -> dict[str, Any]:
    known = declared(ArcSettings)
    checked = resolve(ArcSettings, values, 1.0)
    return {name: known[name].scaled(checked[name], meter) for name in GAME}


def saved() -> dict[str, Path]:
    folders = map(Path, bpy.utils.preset_paths(FOLDER))
    return {name_of(path): path for folder in folders for path in sorted(folder.glob("*.py"))}


def file_stem(name: str) -> str:
    """The name, with what some file system forbids escaped so that `name_of` gets it back."""
    return "".join(f"%{ord(c):02X}" if c in '%"*./:<>?\\|' or c < " " else c for c in name.strip())


def name_of(path: str | Path) -> str:
    return unquote(Path(path).stem)


def write(path: Path, stored: Any, meter: float) -> None:
    """Save real-world values, so that the preset suits a scene of any unit scale."""
    known = declared(ArcSettings)
    values = {name: known[name].scaled(getattr(stored, name), 1 / meter) for name in GAME}
    path.write_text(f"{values!r}\n", encoding="utf-8")


def read(path: Path, meter: float) -> dict[str, Any]:
    """The file is parsed as data, never run."""
    try:
        values = dict(ast.literal_eval(path.read_text(encoding="utf-8-sig")))
    except (OSError, ValueError, SyntaxError, TypeError) as error:
        raise ShadowReachError(
            f'The preset "{name_of(path)}" cannot be read ({error}). Remove it and save it again.'
        ) from error
    return _completed(values, meter)
