"""Sorts the objects that are to be exported by what they are, and refuses the rest."""

from collections.abc import Sequence
from dataclasses import dataclass

from bpy.types import Object

from ...core.errors import ShadowReachError
from ...scene import roles
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.participation import Participation
from ...scene.write import helpers
from ...scene.write.objects import is_guide
from .. import kinds
from ..base.kind import Script
from ..base.objects import guides_in
from ..formats.properties import stored_message
from ..formats.storage import data_of
from .targets.base import Target


@dataclass(frozen=True)
class Contents:
    guides: list[Object]
    proxies: list[Object]
    level_parts: dict[Object, str]  # Blockers, anchors and teleport areas, each with its role.
    with_lamps: list[Object]  # Guides that go as their lamps alone.

    @classmethod
    def of(
        cls, objects: Sequence[Object], scene: EvaluatedScene, target: type[Target]
    ) -> "Contents":
        """Sort the objects. Arcs and maps bring the level parts that the target wants."""
        known = roles_of(objects, scene)
        contents = cls([], [], {}, [])
        for obj in objects:
            if obj not in known:
                _require_shape(obj, scene)
                kind = kinds.require_kind(obj, kinds.ALL, writing=False)
                is_lamps = kind.brings_lamps and target.takes_lamps
                (contents.with_lamps if is_lamps else contents.guides).append(obj)
            elif known[obj] == helpers.PROXY:
                scene.check(obj, roles.GUIDE)
                contents.proxies.append(obj)
            else:
                contents.level_parts[obj] = known[obj]
        for guide in contents.guides:
            contents.level_parts.update(target.parts_to_bring(_level_parts(guide)))
        return contents

    def scripts(self) -> set[Script]:
        """Return the run-time scripts that a game needs with these."""
        found = (kinds.kind_among(each, kinds.ALL) for each in (*self.guides, *self.with_lamps))
        wanted = {kind.script for kind in found if kind}
        wanted.update(
            [Script.SENSOR] * bool(self.proxies), [Script.TELEPORT] * bool(self.level_parts)
        )
        return wanted

    def casters(self, scene: EvaluatedScene) -> list[Object]:
        """Return the casters of the guides that have some, and those that the proxies ride on."""
        colliders = (
            kind.casters(g, scene) for g in self.guides if (kind := kinds.kind_among(g, kinds.ALL))
        )
        found = [caster for casters in colliders for caster in casters]
        for proxy in self.proxies:
            found += [*filter(None, [proxy.parent]), proxy]
        return list(dict.fromkeys(found))


def roles_of(objects: Sequence[Object], scene: EvaluatedScene) -> dict[Object, str]:
    """Return the role of each object that is a helper, or a blocker or anchor of some guide."""
    others = [obj for obj in objects if not is_guide(obj)]
    named: dict[Object, str] = {}
    for guide in guides_in(scene.original) if others else ():
        named |= _level_parts(guide)
    return {obj: role for obj in others if (role := helpers.role_of(obj) or named.get(obj))}


def _level_parts(guide: Object) -> dict[Object, str]:
    kind = kinds.kind_among(guide, kinds.ALL)
    return kind.level_parts(guide) if kind else {}


def _require_shape(guide: Object, scene: EvaluatedScene) -> None:
    kinds.require_kind(guide, kinds.ALL, writing=False)
    scene.check(guide, roles.GUIDE)
    problem = stored_message(data_of(guide), "problem")
    if not guide.animation_data and not guide.scale.length:  # As in shade.
        problem = problem or stored_message(data_of(guide), "warning")
    if problem:
        raise ShadowReachError(
            '"{name}" has no shape to export. {problem}', name=guide.name, problem=problem
        )
    if not Participation(scene).is_shown(guide):
        raise ShadowReachError('"{name}" is hidden. Unhide it to export it.', name=guide.name)
