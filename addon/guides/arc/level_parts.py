"""The objects that an arc's or a map's settings add to the level, and that an engine needs too."""

from bpy.types import Object

from ...scene.index.obstacles import members
from ...scene.write import helpers
from ..formats.properties import SettingsGroup


def level_parts(stored: SettingsGroup) -> dict[Object, str]:
    blockers, anchors, allowed = map(members, (stored.blockers, stored.anchors, stored.allowed))
    areas = [obj for obj in allowed if helpers.role_of(obj) == helpers.TELEPORT_AREA]
    return (
        dict.fromkeys(blockers, helpers.BLOCKERS)
        | dict.fromkeys(areas, helpers.TELEPORT_AREA)
        | dict.fromkeys(anchors, helpers.ANCHOR)
    )
