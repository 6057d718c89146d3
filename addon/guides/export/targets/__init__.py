"""What an export is written for. All that is special to an engine is in that engine's class."""

from collections.abc import Iterable

from ....core.errors import ShadowReachError
from ...formats.properties import SettingsGroup
from .base import Target
from .godot import Godot
from .unity import Unity
from .unreal import Unreal

_TARGETS = {target.item[0]: target for target in (Target, Unreal, Godot, Unity)}
COLLIDER_NAMES = tuple(target.item for target in _TARGETS.values())


def named(name: str) -> type[Target]:
    """Return the target for a value of `collider_names`."""
    if not isinstance(name, str) or name not in _TARGETS:
        raise ShadowReachError(
            "collider_names cannot be {value}. Use one of {choices}.",
            value=repr(name),
            choices=", ".join(_TARGETS),
        )
    return _TARGETS[name]


def name_for(teleports: Iterable[SettingsGroup]) -> str:
    """Return the target's name for the first of some arcs and maps that has an engine."""
    chosen = (each.tracing if each.preset == "NONE" else each.preset for each in teleports)
    preset = next((name for name in chosen if name != "EXACT"), "")
    return next((name for name, each in _TARGETS.items() if preset in each.presets), "NONE")
