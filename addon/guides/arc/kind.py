"""The Teleport Arc, as a kind of guide."""

import math
from collections.abc import Iterator

import numpy as np
from bpy.types import Curve, Object

from ...core.arc.engines import engine_of
from ...core.errors import ShadowReachError
from ...core.geometry.boxes import sides
from ...core.geometry.constants import UP
from ...core.jobs import Job
from ...scene.evaluated_scene import EvaluatedScene, lineage
from ...scene.index.obstacles import members
from ...scene.write import curves
from ..base import inputs
from ..base.keying import Baked
from ..base.kind import LiveKind
from ..base.lines import Lines, along_curve, loop, on_screen, prism
from ..base.notices import report
from ..base.objects import is_at
from ..base.plans import Plan
from ..base.session import Watch
from ..formats.arc import KIND, ArcData
from ..formats.properties import add_stored_settings
from ..formats.storage import SceneData, data_of
from . import bake, one_player, presets
from . import guide as arc_guide
from .compute import ArcSetup, Trace, trace
from .level_parts import level_parts
from .settings import ArcSettings

_HIT_COLOR = (1.0, 0.3, 1.0, 1.0)
_CIRCLE = np.array([(np.cos(a), np.sin(a), 0) for a in np.linspace(0, 2 * np.pi, 24, False)])


class ArcKind(LiveKind[Trace]):
    name = KIND
    object_types = frozenset({"CURVE"})

    def stored(self, guide: Object) -> ArcData:
        return data_of(guide).arc

    def sources(self, guide: Object) -> list[Object | None]:
        return [self.stored(guide).controller]

    def level_parts(self, guide: Object) -> dict[Object, str]:
        return level_parts(self.stored(guide))

    def game_settings(self, guide: Object, scene: EvaluatedScene) -> dict[str, object]:
        """Those that were audited, if its controller has a map."""
        audited = one_player.map_of(self.stored(guide).controller)
        return presets.in_meters(one_player.settings_of(audited or guide), scene.meter)

    def evaluate(self, guide: Object, scene: EvaluatedScene) -> tuple[Trace, Watch]:
        setup = ArcSetup.from_guide(guide, scene)
        traced = trace(setup, scene)
        seen = {*lineage(setup.controller), *lineage(setup.settings.head)}
        for listed in (setup.settings.anchors, setup.settings.blockers):
            seen.update(uid for obj in members(listed) for uid in lineage(obj))
        spaces = [sides(*traced.landing.bounds)]
        lowest = traced.landing.lowest
        if lowest is not None:  # A miss ends below the lowest geometry.
            spaces.append(sides(np.full(3, -np.inf), np.array([np.inf, np.inf, lowest])))
        return traced, Watch(seen, spaces=spaces)

    def write(self, guide: Object, scene: EvaluatedScene, answer: Trace) -> None:
        arc_guide.write(guide, scene, answer)

    def write_cheaply(self, guide: Object, scene: EvaluatedScene, answer: Trace) -> bool:
        curves.erase(guide)  # Once: no curve is better than one that looks right and is not.
        arc_guide.write_verdict(guide, answer, scene.meter)
        return True

    def clear(self, guide: Object, error: ShadowReachError) -> None:
        arc_guide.collapse(guide)
        report(guide, error.message)

    def refresh(self, guide: Object, scene: EvaluatedScene) -> Job[Plan[Object]]:
        traced, _ = self.evaluate(guide, scene)
        yield 1.0

        def apply() -> Object:
            self.write(guide, scene, traced)
            return guide

        return Plan(apply)

    def status(self, guide: Object, scene: EvaluatedScene) -> str:
        traced, _ = self.evaluate(guide, scene)
        return traced.landing.status.value

    def fingerprint(self, guide: Object, scene: EvaluatedScene) -> str:
        stored = self.stored(guide)
        return inputs.fingerprint(stored, ArcSettings, scene, self.sources(guide), with_level=True)

    def shows_answer(self, guide: Object, scene: EvaluatedScene) -> bool:
        traced, _ = self.evaluate(guide, scene)
        flight = arc_guide.splines(traced)[0].reshape(-1, 3)
        if not isinstance(guide.data, Curve) or not guide.data.splines:
            return False
        shown = curves.read_spline(guide.data.splines[0]).reshape(-1, 3)
        same_color = math.dist(curves.color_of(guide), arc_guide.color(traced)) < 1e-3
        return same_color and is_at(guide, scene, shown, flight)

    def bake(self, guide: Object, scene: EvaluatedScene, frames: range) -> Job[Plan[Baked]]:
        return bake.bake(guide, scene, frames)

    def lines(self, guide: Object, style: SceneData) -> Iterator[Lines]:
        if style.show_arcs:
            yield from along_curve(guide, style.line_width)

    def answer_lines(self, answer: Trace, style: SceneData) -> Iterator[Lines]:
        """Yield the hit with its normal, and the body."""
        if not style.show_arc_debug:
            return
        landing = answer.landing
        rules = answer.settings
        if landing.normal is None:
            return
        feet = landing.feet
        cross = np.eye(3) * 0.08
        normal = [[feet, feet + landing.normal * 0.5]]
        yield Lines(
            np.vstack([np.stack([feet - cross, feet + cross], axis=1), normal]), _HIT_COLOR, 2
        )
        if shape := engine_of(rules).body(rules):
            ring = feet + _CIRCLE * shape.radius
            body = prism(ring + shape.bottom * UP, ring + shape.top * UP, every=6)
            yield Lines(body, arc_guide.color(answer), 1.5)

    def stand_in_lines(self, answer: Trace) -> Iterator[Lines]:
        landing = answer.landing
        settings = answer.settings
        points = landing.path.at(np.linspace(0, landing.time, max(settings.resolution, 2) + 1))
        ring = (
            []
            if landing.normal is None
            else [loop(landing.feet + _CIRCLE * settings.player_radius)]
        )
        yield Lines(np.vstack([loop(points)[:-1], *ring]), on_screen(arc_guide.color(answer)), 3)


ARC = ArcKind()
add_stored_settings(ArcData, ArcSettings, **one_player.UPDATES)
