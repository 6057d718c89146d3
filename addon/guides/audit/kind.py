"""The Reach Map as users have it: a map that is audited whenever it is made."""

from bpy.types import Object

from ...core.jobs import Job
from ...core.messages import Message
from ...scene.evaluated_scene import EvaluatedScene
from ..base.plans import Plan
from ..reach.kind import MapKind
from ..reach.setup import ReachSetup
from .audited_maps import has_same_inputs, is_judged_as_before, remap


class AuditedMapKind(MapKind):
    def refresh(self, guide: Object, scene: EvaluatedScene) -> Job[Plan[Object]]:
        return remap(ReachSetup.from_guide(guide, scene), scene)

    def changed_inputs(self, guide: Object, scene: EvaluatedScene) -> str:
        if has_same_inputs(guide, scene):
            return ""
        return Message("The level, the marks or the settings have changed. Refresh the map.")

    def wrong_answer(self, guide: Object, scene: EvaluatedScene) -> Job[str]:
        moved = yield from super().wrong_answer(guide, scene)
        if moved or (yield from is_judged_as_before(guide, scene)):
            return moved
        return Message("The map is outdated: today's search finds more. Refresh it.")


REACH = AuditedMapKind()
