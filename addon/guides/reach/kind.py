"""The Reach Map and its route, as kinds of guide."""

from collections.abc import Iterator

import numpy as np
from bpy.types import Object

from ...core.jobs import Job
from ...core.messages import Message
from ...scene.evaluated_scene import EvaluatedScene
from ..arc.level_parts import level_parts
from ..audit import marks
from ..audit.guide import has_same_inputs, remap
from ..base.kind import ComputedKind, Kind, Verdict
from ..base.lines import Lines, along_curve
from ..base.objects import is_at
from ..base.plans import Plan
from ..formats.reach import KIND, ROUTE_KIND, ReachData
from ..formats.storage import SceneData, data_of
from .setup import Setup
from .tile_mesh import stored_map


class ReachKind(ComputedKind):
    name = KIND
    object_types = frozenset({"MESH"})
    stays_in_view = True  # While its level is edited and marked.

    def stored(self, guide: Object) -> ReachData:
        return data_of(guide).reach

    def sources(self, guide: Object) -> list[Object | None]:
        return [self.stored(guide).start]

    def level_parts(self, guide: Object) -> dict[Object, str]:
        return level_parts(self.stored(guide))

    def refresh(self, guide: Object, scene: EvaluatedScene) -> Job[Plan[Object]]:
        return remap(Setup.from_guide(guide, scene), scene)

    def changed_inputs(self, guide: Object, scene: EvaluatedScene) -> str:
        if has_same_inputs(guide, scene):
            return ""
        return Message("The level, the marks or the settings have changed. Refresh the map.")

    def wrong_answer(self, guide: Object, scene: EvaluatedScene) -> Job[str]:
        """A map is not worked out again: its inputs say all."""
        stored_map(guide)  # Refuses a mesh that was edited.
        yield 1.0
        axes = np.vstack([np.zeros(3), np.eye(3) * scene.meter])
        return "" if is_at(guide, scene, axes, axes) else Message("It was moved. Refresh it.")

    def verdict(self, guide: Object, scene: EvaluatedScene) -> Verdict:
        rows = self.stored(guide).marks
        return Verdict(marks=marks.with_verdicts(map(marks.result_of, rows)))


class RouteKind(Kind):
    name = ROUTE_KIND
    object_types = frozenset({"CURVE"})

    def shown_as(self, guide: Object) -> Object | None:
        return guide.parent

    def lines(self, guide: Object, style: SceneData) -> Iterator[Lines]:
        if style.show_arcs:
            yield from along_curve(guide, style.line_width)


REACH, ROUTE = ReachKind(), RouteKind()
