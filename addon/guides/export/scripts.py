"""Writes the run-time scripts beside an export, with the settings of its arcs for them."""

import json
from collections.abc import Sequence

from bpy.types import Object

from ...core.messages import Message
from ...files.companions import Companions
from ...scene.evaluated_scene import EvaluatedScene
from .. import kinds
from . import names
from .targets.base import Target


def write(
    beside: Companions, target: Target, guides: Sequence[Object], scene: EvaluatedScene
) -> list[Message]:
    """Return a warning for each file that the user has changed, and that is left as it is."""
    folder, scripts = target.scripts()
    warnings = [warning for name in scripts for warning in beside.add_script(folder, name)]
    settings_of = {}
    for guide in guides:
        kind = kinds.require_kind(guide, kinds.ALL, writing=False)
        if settings := kind.game_settings(guide, scene):
            settings_of[guide] = {
                target.setting_name(name): value for name, value in settings.items()
            }
    for guide, settings in settings_of.items():
        suffix = names.for_file(guide.name) if len(settings_of) > 1 else "teleport"
        name = f"{beside.destination.stem}_{suffix}.json"
        text = json.dumps(settings, indent=2) + "\n"
        warnings += beside.add_stamped(name, text, '  "note": "{}",', 1)
    return warnings
