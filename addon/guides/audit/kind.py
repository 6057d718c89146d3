"""The Reach Map as users have it: a map that is audited whenever it is made."""

from bpy.types import Object

from ...core.jobs import Job
from ...core.messages import Message
from ...scene.evaluated_scene import EvaluatedScene
from ..arc import one_player
from ..base.plans import Plan
from ..reach.kind import MapKind
from ..reach.record import is_of_this_format
from ..reach.setup import ReachSetup
from ..reach.tile_mesh import OLD_SEARCH
from .audited_maps import has_same_inputs, remap
from .decisions import ownership


class AuditedMapKind(MapKind):
    def refresh(self, guide: Object, scene: EvaluatedScene) -> Job[Plan[Object]]:
        return remap(ReachSetup.from_guide(guide, scene), scene)

    def changed_inputs(self, guide: Object, scene: EvaluatedScene) -> str:
        if has_same_inputs(guide, scene):
            return ""
        if not is_of_this_format(self.stored(guide).made_with):
            return OLD_SEARCH
        return Message("The level, the marks or the settings have changed. Refresh the map.")

    def vouches_for(self, guide: Object, scene: EvaluatedScene) -> list[Object]:
        start = self.stored(guide).start
        made = [
            obj
            for obj in scene.original.objects
            if obj.get(ownership.MAP) == guide
            or (
                not ownership.has(obj, ownership.MAP)
                and start
                and obj.get(ownership.START) == start
            )
        ]
        return [*made, *one_player.partners(guide)]


REACH = AuditedMapKind()
