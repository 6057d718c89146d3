"""The fingerprint of what a baked guide, a sweep or a list of contacts was made from."""

from collections.abc import Iterable

from bpy.types import Object

from ...scene.evaluated_scene import EvaluatedScene
from ...scene.fingerprint import authored
from ...scene.fingerprint.values import Values
from ...scene.participation import Participation, rides_on_guide
from ...scene.read.hierarchies import descendants, may_have_geometry
from ...scene.write.helpers import PROXY, role_of
from ..formats.properties import SettingsGroup
from ..formats.versioning import hashed_settings
from .session import runtime


def fingerprint(
    stored: SettingsGroup,
    group: type,
    scene: EvaluatedScene,
    roots: Iterable[Object | None],
    *,
    with_level: bool,
    with_keys: bool = False,
    extra: Iterable[str] = (),
) -> str:
    """Return a hash of a guide's settings, and of the `roots` with their descendants.

    `with_level` adds all other geometry, and `with_keys` the guide's own animation.
    """
    values = Values(stored.id_data)
    rule = Participation(scene)
    values.add_changed(stored, hashed_settings(group))
    values.found += [scene.meter, *extra]
    if with_keys:
        values.add_animation()
    objects = descendants(scene, [root for root in roots if root])
    if with_level:
        level = filter(may_have_geometry, scene.original.objects)
        objects += [obj for obj in level if obj.animation_data or rule.is_shown(obj)]
    cache = runtime().session(scene).authored if scene.depsgraph.mode == "VIEWPORT" else {}
    counted = (obj for obj in objects if not rides_on_guide(obj) and role_of(obj) != PROXY)
    return authored.fingerprint(values, counted, scene.original, rule, cache)
