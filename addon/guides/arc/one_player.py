"""Keeps the rules of a map and of its start's arcs the same, whichever of them is changed.

They are one player, so the game gets the settings that were audited. Of several maps from one
start, the last is that player's.
"""

from bpy.types import Context, Object

from ...core.arc.rules import Rules
from ...core.settings import declared
from ...scene.evaluated_scene import lineage
from ...scene.write.objects import is_editable
from ..base.objects import guides_in
from ..formats import arc, reach
from ..formats.properties import SettingsGroup, Update, changed
from ..formats.storage import data_of
from ..formats.versioning import FORMAT
from . import presets


def map_of(controller: Object | None) -> Object | None:
    """Return the last map that starts at a controller, or at one of its ancestors."""
    ancestry = set(lineage(controller))
    maps = _guides(controller, reach.KIND) if controller else []
    own = [
        each
        for each in maps
        if (start := data_of(each).reach.start) and start.session_uid in ancestry
    ]
    return max(own, key=lambda guide: (len(guide.name), guide.name), default=None)


def partners(guide: Object) -> list[Object]:
    """Return the other guides of the same player."""
    data = data_of(guide)
    own_map = guide if data.kind == reach.KIND else map_of(data.arc.controller)
    arcs = _guides(guide, arc.KIND) if own_map else []
    player = [each for each in arcs if map_of(data_of(each).arc.controller) == own_map]
    return [each for each in (own_map, *player) if each and each != guide]


def settings_of(guide: Object) -> SettingsGroup:
    data = data_of(guide)
    return data.reach if data.kind == reach.KIND else data.arc


def _guides(beside: Object, kind: str) -> list[Object]:
    found = (guide for scene in beside.users_scene for guide in guides_in(scene))
    return [each for each in found if data_of(each).format <= FORMAT and data_of(each).kind == kind]


def _update(name: str, own: Update) -> Update:
    def share(stored: SettingsGroup, context: Context) -> None:
        own(stored, context)
        value = getattr(stored, name)
        for other in map(settings_of, filter(is_editable, partners(stored.id_data))):
            if getattr(other, name) != value:
                setattr(other, name, value)

    return share


UPDATES = {name: _update(name, changed) for name in declared(Rules)}
UPDATES["preset"] = _update("preset", presets.apply_to_guide)
