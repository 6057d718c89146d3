"""Shadow Bounds, as a kind of guide."""

from collections.abc import Iterator

import numpy as np
from bpy.types import Mesh, Object

from ...core.jobs import Job, Plan
from ...scene.evaluated_scene import EvaluatedScene, lineage
from ...scene.write.objects import UNIT_SQUARE
from ..keying import Baked
from ..kind import Collider, LiveKind
from ..lines import Lines, loop, prism
from ..live.state import Watch
from ..storage import SceneData, data_of
from . import bake, sweep
from . import guide as shadow_guide
from .compute import Fit, Setup, measure
from .storage import KIND, ShadowData

# Past this, the overlay goes without an outline: it would cost many times what the box does.
_OUTLINE_POINTS = 200_000
_UNIT_CUBE = np.array([np.column_stack([UNIT_SQUARE, np.full(4, z)]) for z in (-0.5, 0.5)])


class ShadowKind(LiveKind[Fit]):
    name = KIND
    object_types = frozenset({"MESH", "EMPTY"})

    def stored(self, guide: Object) -> ShadowData:
        return data_of(guide).shadow

    def sources(self, guide: Object) -> list[Object | None]:
        stored = self.stored(guide)
        return [stored.sun, *(caster.object for caster in stored.casters)]

    def is_offshoot(self, guide: Object) -> bool:
        return self.stored(guide).swept

    def is_live(self, guide: Object) -> bool:
        return super().is_live(guide) and not self.stored(guide).swept

    def evaluate(self, guide: Object, scene: EvaluatedScene) -> tuple[Fit, Watch]:
        setup = Setup.from_guide(guide, scene)
        fit = measure(setup, scene)
        seen = {member.session_uid for member in fit.family.members} | fit.family.sources
        seen.update(lineage(setup.sun), lineage(setup.settings.ground))
        return fit, Watch(seen, roots={caster.session_uid for caster in setup.casters})

    def write(self, guide: Object, scene: EvaluatedScene, answer: Fit) -> None:
        shadow_guide.write(guide, scene, answer.box, answer.footprint(), answer.warnings)

    def clear(self, guide: Object) -> None:
        shadow_guide.collapse(guide)

    def refresh(self, guide: Object, scene: EvaluatedScene) -> Job[Plan[Object]]:
        data, setup = data_of(guide), Setup.from_guide(guide, scene)
        if data.shadow.swept:
            frames = range(data.frame_start, data.frame_end + 1)
            swept = yield from sweep.compute(guide, scene, frames)
            return Plan(
                lambda: sweep.write(shadow_guide.of_right_type(guide, scene, setup), scene, swept)
            )
        fit = measure(setup, scene)

        def commit() -> Object:
            self.write(fresh := shadow_guide.of_right_type(guide, scene, setup), scene, fit)
            return fresh

        return Plan(commit)

    def can_bake(self, guide: Object) -> bool:
        stored = self.stored(guide)
        return not stored.swept and stored.shape != "HULL"

    def bake(self, guide: Object, scene: EvaluatedScene, frames: range) -> Job[Plan[Baked]]:
        return bake.bake(guide, scene, frames)

    def collider(self, guide: Object) -> Collider:
        stored = self.stored(guide)
        caster = next((caster.object for caster in stored.casters if caster.object), guide)
        return Collider(caster, is_box=stored.shape != "HULL")

    def lines(self, guide: Object, style: SceneData) -> Iterator[Lines]:
        if not style.show_shadows:
            return
        corners = _UNIT_CUBE
        if self.stored(guide).shape == "HULL" and isinstance(guide.data, Mesh):
            corners = np.array([vertex.co[:] for vertex in guide.data.vertices]).reshape(2, -1, 3)
        matrix = np.array(guide.matrix_world)
        bottom, top = corners @ matrix[:3, :3].T + matrix[:3, 3]
        yield Lines(prism(bottom, top), style.color, style.line_width)

    def answer_lines(self, answer: Fit, style: SceneData) -> Iterator[Lines]:
        if style.show_shadows and answer.shadow.silhouette.point_count <= _OUTLINE_POINTS:
            yield Lines(loop(answer.outline()), style.color, style.line_width)


SHADOW = ShadowKind()
