"""Writes the run-time scripts beside an export, with the settings of its guides for them."""

import json

from ...core.messages import Message
from ...files.companions import Companions
from ...scene.evaluated_scene import EvaluatedScene
from .. import kinds
from . import names
from .contents import Contents
from .targets.base import Target


def write(
    beside: Companions, target: Target, contents: Contents, scene: EvaluatedScene
) -> list[Message]:
    """Return a warning for each file that the user has changed, and that is left as it is."""
    folder, files = target.scripts()
    project = target.script_folder(beside.destination)
    warnings = []
    for script in sorted(contents.scripts()):
        warnings += beside.add_script(folder, files[script], project)
        settings_of = {}
        for guide in (*contents.guides, *contents.with_lamps):
            kind = kinds.require_kind(guide, kinds.ALL, writing=False)
            if kind.script is script and (settings := kind.game_settings(guide, scene)):
                own = {target.setting_name(name): value for name, value in settings.items()}
                settings_of[guide] = own | (target.lamp_settings() if kind.brings_lamps else {})
        for guide, settings in settings_of.items():
            suffix = names.for_file(guide.name) if len(settings_of) > 1 else script.value
            name = f"{beside.destination.stem}_{suffix}.json"
            text = json.dumps(settings, indent=2) + "\n"
            warnings += beside.add_stamped(name, text, '  "note": "{}",', 1)
    return warnings
