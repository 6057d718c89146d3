"""The Reach Map as users have it: a map that is audited whenever it is made."""

from bpy.types import Object

from ...core.jobs import Job
from ...core.messages import Message
from ...scene.evaluated_scene import EvaluatedScene
from ..base.plans import Plan
from ..reach.kind import MapKind
from ..reach.record import had_playtest
from ..reach.setup import ReachSetup
from ..reach.tile_mesh import NO_PLAYTEST
from .audited_maps import has_same_inputs, remap


class AuditedMapKind(MapKind):
    def refresh(self, guide: Object, scene: EvaluatedScene) -> Job[Plan[Object]]:
        return remap(ReachSetup.from_guide(guide, scene), scene)

    def changed_inputs(self, guide: Object, scene: EvaluatedScene) -> str:
        if has_same_inputs(guide, scene):
            return ""
        if not had_playtest(self.stored(guide).made_with):
            return NO_PLAYTEST
        return Message("The level, the marks or the settings have changed. Refresh the map.")


REACH = AuditedMapKind()
