"""Writes the run-time scripts beside an export, with the settings of its arcs for them."""

import json
import re
from collections.abc import Sequence

from bpy.types import Object

from ...core.messages import Message
from ...files.companions import Companions
from ...scene.evaluated_scene import EvaluatedScene
from .. import kinds
from . import names

FOLDERS = {"GODOT": "godot", "UNITY": "unity"}
_SCRIPTS = {
    "GODOT": ("shadow_sensor.gd", "teleport_arc.gd"),
    "UNITY": ("ShadowSensor.cs", "TeleportArc.cs"),
}


def write(
    beside: Companions, engine: str, guides: Sequence[Object], scene: EvaluatedScene
) -> list[Message]:
    """Return a warning for each file that the user has changed, and that is left as it is."""
    warnings = [
        each for name in _SCRIPTS[engine] for each in beside.add_script(FOLDERS[engine], name)
    ]
    found = {
        guide: values
        for guide in guides
        if (
            values := kinds.require_kind(guide, kinds.ALL, writing=False).game_settings(
                guide, scene
            )
        )
    }
    for guide, values in found.items():
        if engine == "UNITY":
            values = {_camel_case(name): value for name, value in values.items()}
        suffix = names.for_file(guide.name) if len(found) > 1 else "teleport"
        name = f"{beside.destination.stem}_{suffix}.json"
        warnings += beside.add_stamped(
            name, json.dumps(values, indent=2) + "\n", '  "note": "{}",', 1
        )
    return warnings


def _camel_case(name: str) -> str:
    return re.sub("_(.)", lambda match: match[1].upper(), name)
