"""The Reach Map and its route, as kinds of guide."""

from collections.abc import Iterator

import numpy as np
from bpy.props import BoolProperty
from bpy.types import Context, Object

from ...core.jobs import Job
from ...core.messages import Message
from ...scene.evaluated_scene import EvaluatedScene
from ..arc import one_player, presets
from ..arc.level_parts import level_parts
from ..base.kind import ComputedKind, Kind
from ..base.lines import Lines, along_curve
from ..base.objects import is_at
from ..formats.properties import add_stored_settings
from ..formats.reach import KIND, ROUTE_KIND, TILE_SWITCHES, ReachData
from ..formats.storage import SceneData, data_of
from .settings import ReachSettings
from .tile_mesh import restyle, stored_map


class MapKind(ComputedKind):
    """What a map is apart from its marks. `audit/kind.py` completes it."""

    name = KIND
    object_types = frozenset({"MESH"})
    stays_in_view = True  # While its level is edited and marked.

    def stored(self, guide: Object) -> ReachData:
        return data_of(guide).reach

    def sources(self, guide: Object) -> list[Object | None]:
        return [self.stored(guide).start]

    def level_parts(self, guide: Object) -> dict[Object, str]:
        return level_parts(self.stored(guide))

    def game_settings(self, guide: Object, scene: EvaluatedScene) -> dict[str, object]:
        return presets.in_meters(self.stored(guide), scene.meter)

    def wrong_answer(self, guide: Object, scene: EvaluatedScene) -> Job[str]:
        """A map is not worked out again: its inputs say all."""
        stored_map(guide, scene.meter)  # Refuses a mesh that was edited.
        yield 1.0
        axes = np.vstack([np.zeros(3), np.eye(3)])
        return (
            ""
            if is_at(guide, scene, axes * scene.meter, axes)
            else Message("It was moved. Refresh it.")
        )


class RouteKind(Kind):
    name = ROUTE_KIND
    object_types = frozenset({"CURVE"})

    def shown_as(self, guide: Object) -> Object | None:
        return guide.parent

    def lines(self, guide: Object, style: SceneData) -> Iterator[Lines]:
        if style.show_arcs:
            yield from along_curve(guide, style.line_width)


def _restyle(stored: ReachData, _context: Context) -> None:
    restyle(stored.id_data)


ROUTE = RouteKind()
add_stored_settings(ReachData, ReachSettings, **one_player.UPDATES)
ReachData.__annotations__ |= {
    name: BoolProperty(name=label, description=tip, default=True, options=set(), update=_restyle)
    for name, (label, tip) in TILE_SWITCHES.items()
}
