"""The Light Map, as a kind of guide."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Context, Object

from ...core.errors import ShadowReachError
from ...core.geometry.constants import UP
from ...core.jobs import Job, run
from ...core.messages import Message
from ...scene.evaluated_scene import EvaluatedScene, lineage, main_layer, meter_of
from ...scene.fingerprint.authored import matches
from ..base.keying import Baked
from ..base.kind import GameLight, LiveKind, Script
from ..base.lines import Lines
from ..base.notices import report
from ..base.objects import is_at, require_guide
from ..base.plans import Plan
from ..base.session import Watch
from ..formats.light import KIND, LightData
from ..formats.properties import SettingsGroup, add_stored_settings, changed
from ..formats.storage import SceneData, data_of, scene_data
from . import guide as light_guide
from . import marks, tile_mesh
from .compute import Mapped
from .lamps import lamps_of
from .settings import LightSettings

_HIDDEN_COLOR = (0.3, 1.0, 0.9, 1.0)
_SEEN_COLOR = (1.0, 0.1, 0.05, 1.0)
_ROUTE_LIFT = 0.1  # Meters.


class LightKind(LiveKind[Mapped]):
    name = KIND
    object_types = frozenset({"MESH"})
    script = Script.SENSOR
    brings_lamps = True
    stays_in_view = True  # While its lamps are moved.

    def stored(self, guide: Object) -> LightData:
        return data_of(guide).light

    def sources(self, guide: Object) -> list[Object | None]:
        return []

    def is_live(self, guide: Object) -> bool:
        return super().is_live(guide) and not self.keeps_results(guide)

    def keeps_results(self, guide: Object) -> bool:
        return bool(self.stored(guide).period != "NOW")

    def evaluate(self, guide: Object, scene: EvaluatedScene) -> tuple[Mapped, Watch]:
        mapped = run(light_guide.remap(guide, scene))
        # Any lamp may be switched on, and any geometry may shade the floor.
        watched = [obj for obj in bpy.data.objects if obj.type == "LIGHT" or obj.is_instancer]
        watched += [row.object for row in scene_data(scene.original).marks if row.object]
        watched += filter(None, [*mapped.lit.lamps, mapped.lit.settings.region])
        ids = {uid for obj in watched for uid in lineage(obj)}
        return mapped, Watch(ids, spaces=[np.empty((0, 4))])

    def write(self, guide: Object, scene: EvaluatedScene, answer: Mapped) -> None:
        light_guide.write(guide, scene, answer)

    def clear(self, guide: Object, error: ShadowReachError) -> None:
        tile_mesh.erase(guide)
        report(guide, error.message)

    def refresh(self, guide: Object, scene: EvaluatedScene) -> Job[Plan[Object]]:
        mapped = yield from light_guide.remap(guide, scene)

        def apply() -> Object:
            self.write(guide, scene, mapped)
            return guide

        return Plan(apply)

    def fingerprint(self, guide: Object, scene: EvaluatedScene) -> str:
        return light_guide.fingerprint(guide, scene)

    def changed_inputs(self, guide: Object, scene: EvaluatedScene) -> str:
        if self.keeps_results(guide):
            stored = data_of(guide).inputs
            if not stored or not matches(stored, self.fingerprint(guide, scene)):
                return Message(
                    "The lamps, the level or the settings have changed. Refresh the map."
                )
        return ""

    def wrong_answer(self, guide: Object, scene: EvaluatedScene) -> Job[str]:
        fresh = (yield from light_guide.remap(guide, scene)).lit
        shown = light_guide.stored_floor(guide, scene.meter)
        axes = np.vstack([np.zeros(3), np.eye(3)])
        is_right = (
            len(shown.levels) == len(fresh.levels)
            and np.allclose(shown.surface.points, fresh.surface.points, atol=1e-3)
            and np.allclose(shown.levels, fresh.levels, rtol=1e-4, atol=0)
            and np.allclose(shown.lit_shares, fresh.lit_shares)
            and is_at(guide, scene, axes * scene.meter, axes)
        )
        return "" if is_right else Message("It is outdated, or was moved. Refresh it.")

    def shows_answer(self, guide: Object, scene: EvaluatedScene) -> bool:
        return not run(self.wrong_answer(guide, scene))

    def can_bake(self, guide: Object) -> bool:
        return False

    def bake(self, guide: Object, scene: EvaluatedScene, frames: range) -> Job[Plan[Baked]]:
        raise ShadowReachError("A light map has no keys to bake. Set its Period to All Frames.")

    def lamps(
        self, guide: Object, scene: EvaluatedScene, engine: str
    ) -> tuple[list[GameLight], list[str]]:
        settings = replace(light_guide.settings_of(guide, scene.meter), engine=engine)
        lamps, warnings = lamps_of(settings, scene)
        return [lamp.in_game() for lamp in lamps], warnings

    def game_settings(self, guide: Object, scene: EvaluatedScene) -> dict[str, object]:
        settings = light_guide.settings_of(guide, scene.meter)
        return {name: getattr(settings, name) for name in ("threshold", "height", "ambient")}

    def lines(self, guide: Object, style: SceneData) -> Iterator[Lines]:
        """Yield the route. Each half of a step is as lit as the tile at its end."""
        if route := tile_mesh.stored_route(guide):
            with suppress(ShadowReachError):  # The panel reports a mesh that was edited.
                meter = meter_of(guide.users_scene[0])
                lit = light_guide.stored_floor(guide, meter)
                steps = np.array([route[:-1], route[1:]], np.intp)
                ends = (lit.surface.points.T[steps] + _ROUTE_LIFT * UP) * meter
                halves = np.stack([ends, np.broadcast_to(ends.mean(axis=0), ends.shape)], axis=2)
                is_lit = lit.is_lit[steps]
                for own, color, width in ((~is_lit, _HIDDEN_COLOR, 4), (is_lit, _SEEN_COLOR, 8)):
                    if own.any():
                        yield Lines(halves[own], color, width)


def judge_again(guide: Object, scene: EvaluatedScene) -> None:
    """Hold a map, as it stands, against its threshold and the marks as they are now."""
    with suppress(ShadowReachError):  # A refresh says why a map cannot be read.
        require_guide(guide, KIND)
        lit = light_guide.stored_floor(guide, scene.meter)
        light_guide.write_verdicts(guide, lit, marks.judge(lit, guide, scene), scene.meter)


def _threshold_changed(stored: SettingsGroup, context: Context) -> None:
    """A live map is recolored as it follows the change. Any other needs no refresh for it."""
    changed(stored, context)
    guide = stored.id_data
    for scene in guide.users_scene[:1] if stored.threshold and not LIGHT.is_live(guide) else ():
        if main_layer(scene).depsgraph:
            judge_again(guide, EvaluatedScene.as_drawn(scene, main_layer(scene)))


LIGHT = LightKind()
add_stored_settings(LightData, LightSettings, threshold=_threshold_changed)
