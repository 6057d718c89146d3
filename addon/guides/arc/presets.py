"""Teleport settings of engines, and those that users save."""

import ast
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote

import bpy
from bpy.types import Context

from ...core.arc.rules import Rules
from ...core.errors import ShadowReachError
from ...core.messages import Message
from ...core.settings import declared
from ...scene.evaluated_scene import meter_of
from ..base.validation import resolve, suggestion
from ..formats.properties import SettingsGroup, save
from ..formats.versioning import with_absent
from .settings import ArcSettings

FOLDER = "shadow_reach/teleport"

_Settings = TypeVar("_Settings", bound=ArcSettings)

_ANY_SLOPE = math.pi / 2
_ONE_SIDED = {"back_faces": "PASS"}
_ENGINES: dict[str, dict[str, object]] = {
    "UNITY_XRI": {
        "gravity": 9.8,
        "time_limit": "FALL_PLUS_HALF",
        "max_slope": _ANY_SLOPE,
        **_ONE_SIDED,
    },
    "STEAMVR": {
        "max_time": 3.0,
        "max_slope": _ANY_SLOPE,
        "max_pitch": math.asin(0.75),
        "anchor_radius": 0.47625,
        **_ONE_SIDED,
    },
    "GODOT_XR_TOOLS": {
        "speed": 5.0,
        "gravity": 2.0,
        "max_time": 2.5,
        "max_slope": math.radians(20),
        "player_radius": 0.4,
        **_ONE_SIDED,
    },
    # The body is the default agent of its navmesh.
    "UNREAL_VR": {
        "speed": 6.5,
        "gravity": 9.8,
        "max_time": 2.0,
        "radius": 0.036,
        "max_slope": math.radians(44),
        "player_radius": 0.34,
        "player_height": 1.44,
        "step_height": 0.35,
    },
    "BLENDER_VR": {"speed": 8.5, "max_time": 3.45},
    "AFRAME_BLINK": {
        "gravity": 9.8,
        "time_limit": "FALL_AND_A_HALF",
        "max_slope": math.pi / 4,
        **_ONE_SIDED,
    },
}


def modified(stored: SettingsGroup, meter: float) -> list[str]:
    """Return the labels of the settings in which a guide differs from the engine that it names."""
    values: dict[str, Any] = rules_of(stored.preset, meter) if stored.preset != "NONE" else {}
    return [
        declared(Rules)[name].label
        for name, value in values.items()
        if not (
            getattr(stored, name) == value
            or (
                isinstance(value, float)
                and math.isclose(getattr(stored, name), value, rel_tol=1e-6)
            )
        )
    ]


def resolve_teleport(
    group: type[_Settings], given: Mapping[str, object], meter: float
) -> _Settings:
    """Do as `resolve` does, with the preset filling in what is not given."""
    given = dict(given)
    preset = given.pop("preset", None)
    if preset is not None and preset != "NONE":
        filled = rules_of(preset, meter)
        if "max_time" in given:
            filled["time_limit"] = "FIXED"  # Or the preset's own limit would overrule it.
        given = {**filled, **given, "preset": preset if preset in _ENGINES else "NONE"}
    resolved = resolve(group, given, meter)
    resolved.require_body()
    return resolved


def rules_of(preset: object, meter: float) -> dict[str, object]:
    """Return the settings of an engine, or of a saved preset, in Blender units."""
    if isinstance(preset, str) and preset in _ENGINES:
        return _completed({**_ENGINES[preset], "tracing": preset}, meter)
    files = saved()
    if not isinstance(preset, str) or preset not in files:
        names = [*_ENGINES, *files]
        remedy = suggestion(str(preset), names) or Message(
            "Use one of {names}.", names=", ".join(names)
        )
        raise ShadowReachError(
            "There is no preset {name}. {remedy}", name=repr(preset), remedy=remedy
        )
    return read(files[preset], meter)


def _completed(values: Mapping[str, object], meter: float) -> dict[str, object]:
    """Return all the rules. What a preset leaves out does not follow a change of default."""
    whole = resolve(ArcSettings, with_absent(ArcSettings, values, 1.0), 1.0)
    return {
        name: each.scaled(getattr(whole, name), meter) for name, each in declared(Rules).items()
    }


def saved() -> dict[str, Path]:
    folders = map(Path, bpy.utils.preset_paths(FOLDER))
    return {name_of(path): path for folder in folders for path in sorted(folder.glob("*.py"))}


def file_stem(name: str) -> str:
    """Return the name, with what some file system forbids escaped so that
    `name_of` gets it back.
    """
    return "".join(f"%{ord(c):02X}" if c in '%"*./:<>?\\|' or c < " " else c for c in name.strip())


def name_of(path: str | Path) -> str:
    return unquote(Path(path).stem)


def in_meters(stored: SettingsGroup, meter: float) -> dict[str, object]:
    """Return a guide's rules as real-world values, which suit a scene of any unit scale."""
    rules = declared(Rules)
    return {name: each.scaled(getattr(stored, name), 1 / meter) for name, each in rules.items()}


def write(path: Path, stored: SettingsGroup, meter: float) -> None:
    path.write_text(f"{in_meters(stored, meter)!r}\n", encoding="utf-8")


def read(path: Path, meter: float) -> dict[str, object]:
    """The file is parsed as data, never run."""
    try:
        values = dict(ast.literal_eval(path.read_text(encoding="utf-8-sig")))
    except (OSError, ValueError, SyntaxError, TypeError) as error:
        raise ShadowReachError(
            'The preset "{name}" cannot be read ({cause}). Remove it and save it again.',
            name=name_of(path),
            cause=str(error),
        ) from error
    return _completed(values, meter)


def apply_to_guide(stored: SettingsGroup, context: Context) -> None:
    """Fill a guide's settings in from the preset that was just chosen in them."""
    if stored.preset != "NONE" and context.scene:
        save(stored, rules_of(stored.preset, meter_of(context.scene)))
