"""Shadow Bounds, as a kind of guide."""

from collections.abc import Iterator

import numpy as np
from bpy.types import Mesh, Object

from ...core.errors import NoShadowError
from ...core.jobs import Job, Plan
from ...core.messages import Message, joined
from ...scene import bulk, roles
from ...scene.evaluated_scene import EvaluatedScene, lineage
from ..keying import Baked
from ..kind import Collider, LiveKind
from ..lines import Lines, loop, prism
from ..live.state import Watch
from ..storage import SceneData, data_of
from . import bake, contacts, sweep
from . import guide as shadow_guide
from .compute import Fit, Setup, fingerprint, measure
from .storage import KIND, ShadowData

# Past this, the overlay goes without an outline: it would cost many times what the box does.
_OUTLINE_POINTS = 200_000
_SWEEP_IS_OUTDATED = Message("The sweep is outdated: its inputs have changed. Refresh it.")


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

    def fingerprint(self, guide: Object, scene: EvaluatedScene) -> str:
        return fingerprint(guide, scene)

    def shows_answer(self, guide: Object, scene: EvaluatedScene) -> bool:
        try:
            fit = measure(Setup.from_guide(guide, scene), scene)
        except NoShadowError:
            return not scene.matrix(guide, roles.GUIDE)[:3, :3].any()
        return shadow_guide.shows(guide, scene, fit.box, fit.footprint())

    def keeps_results(self, guide: Object) -> bool:
        stored = self.stored(guide)
        return super().keeps_results(guide) or stored.swept or stored.contact_frames >= 0

    def changed_inputs(self, guide: Object, scene: EvaluatedScene) -> str:
        data = data_of(guide)
        if data.shadow.swept and data.inputs and data.inputs != fingerprint(guide, scene):
            return _SWEEP_IS_OUTDATED
        listed = "" if contacts.has_same_inputs(guide, scene) else contacts.OUTDATED
        return joined([super().changed_inputs(guide, scene), listed])

    def wrong_answer(self, guide: Object, scene: EvaluatedScene) -> Job[str]:
        if not (data := data_of(guide)).shadow.swept:
            return (yield from super().wrong_answer(guide, scene))
        swept = yield from sweep.compute(guide, scene, range(data.frame_start, data.frame_end + 1))
        return (
            ""
            if shadow_guide.shows(guide, scene, swept.box, swept.footprint)
            else _SWEEP_IS_OUTDATED
        )

    def wrong_findings(self, guide: Object) -> Job[str]:
        return "" if (yield from contacts.are_still_found(guide)) else contacts.OUTDATED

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
        if isinstance(guide.data, Mesh):  # By its edges, because the user may have edited it.
            edges = shadow_guide.own_points(guide)[
                bulk.read(guide.data.edges, "vertices", np.int32, 2)
            ]
        else:
            edges = prism(*shadow_guide.own_points(guide).reshape(2, 4, 3))
        matrix = np.array(guide.matrix_world)
        if len(edges):
            yield Lines(edges @ matrix[:3, :3].T + matrix[:3, 3], style.color, style.line_width)

    def answer_lines(self, answer: Fit, style: SceneData) -> Iterator[Lines]:
        if style.show_shadows and answer.shadow.silhouette.point_count <= _OUTLINE_POINTS:
            yield Lines(loop(answer.outline()), style.color, style.line_width)


SHADOW = ShadowKind()
