"""The Reach Map and its route, as kinds of guide."""

from collections.abc import Iterator

from bpy.types import Object

from ...core.jobs import Job, Plan
from ...scene.evaluated_scene import EvaluatedScene
from ..kind import ComputedKind, Kind, Verdict
from ..lines import Lines, along_curve
from ..storage import SceneData, data_of
from . import marks
from .compute import Setup, survey
from .guide import plan_map
from .record import stored_map
from .storage import KIND, ROUTE_KIND, ReachData


class ReachKind(ComputedKind):
    name = KIND
    object_types = frozenset({"MESH"})
    stays_in_view = True  # While its level is edited and marked.

    def stored(self, guide: Object) -> ReachData:
        return data_of(guide).reach

    def sources(self, guide: Object) -> list[Object | None]:
        return [self.stored(guide).start]

    def refresh(self, guide: Object, scene: EvaluatedScene) -> Job[Plan[Object]]:
        setup = Setup.from_guide(guide, scene)
        return plan_map(guide, setup, scene, (yield from survey(setup, scene)))

    def verdict(self, guide: Object, scene: EvaluatedScene) -> Verdict:
        return Verdict(marks=tuple(result for result, _ in marks.judge(*stored_map(guide), scene)))


class RouteKind(Kind):
    name = ROUTE_KIND
    object_types = frozenset({"CURVE"})

    def shown_as(self, guide: Object) -> Object | None:
        return guide.parent

    def lines(self, guide: Object, style: SceneData) -> Iterator[Lines]:
        if style.show_arcs:
            yield from along_curve(guide, style.line_width)


REACH, ROUTE = ReachKind(), RouteKind()
