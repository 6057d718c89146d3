"""Shadow Bounds, as a kind of guide."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from bpy.types import Mesh, Object

from ...core.errors import InShadeError, NoShadowError, ShadowReachError
from ...core.geometry.arrays import Array
from ...core.geometry.topology import open_edges
from ...core.jobs import Job
from ...core.messages import Message, joined
from ...core.shadow.fitting import GroundShadow
from ...scene import bulk, roles
from ...scene.animation import rigs
from ...scene.evaluated_scene import EvaluatedScene, lineage
from ...scene.fingerprint.authored import matches
from ...scene.participation import Participation
from ...scene.read.hierarchies import descendants
from ...scene.read.wholes import with_brought
from ...scene.write.objects import assign
from ..base.keying import Baked
from ..base.kind import Collider, LiveKind, Script
from ..base.lines import Lines, loop, prism
from ..base.plans import Plan
from ..base.session import Watch
from ..formats.properties import add_stored_settings
from ..formats.shadow import KIND, ShadowData
from ..formats.storage import SceneData, data_of
from . import bake, lamps, stored_wholes, sweep
from . import guide as shadow_guide
from .advice import Advice
from .compute import Fit, ShadowSetup, fingerprint, with_wholes
from .contacts import contact_list
from .contacts.contact_test import ContactTargets, ContactTest
from .guide import Shape
from .settings import ShadowSettings

# Past this, the overlay goes without an outline: it would cost many times what the box does.
_OUTLINE_POINTS = 200_000
_TOUCHING = (1.0, 0.15, 0.1, 1.0)
_SWEEP_IS_OUTDATED = Message("The sweep is outdated: its inputs have changed. Refresh it.")


@dataclass(frozen=True)
class Answer:
    fit: Fit
    shape: Shape
    touching: bool  # One of the obstacles that the guide remembers.


class ShadowKind(LiveKind[Answer]):
    name = KIND
    script = Script.SENSOR
    object_types = frozenset({"MESH", "EMPTY"})
    stays_in_view = True  # While obstacles are selected for it.

    def stored(self, guide: Object) -> ShadowData:
        return data_of(guide).shadow

    def sources(self, guide: Object) -> list[Object | None]:
        stored = self.stored(guide)
        casters = [caster.object for caster in stored.casters]
        parts = list(filter(None, casters)) if stored.whole_character else []
        brought = with_brought(parts, stored_wholes.load(stored.caster_wholes))[len(set(parts)) :]
        return [stored.sun, *casters, *brought, *filter(None, map(rigs.character_of, parts))]

    def is_over_frames(self, guide: Object) -> bool:
        return super().is_over_frames(guide) or self.stored(guide).swept

    def is_offshoot(self, guide: Object) -> bool:
        return self.stored(guide).swept

    def is_live(self, guide: Object) -> bool:
        return super().is_live(guide) and not self.stored(guide).swept

    def evaluate(self, guide: Object, scene: EvaluatedScene) -> tuple[Answer, Watch]:
        setup = ShadowSetup.from_guide(guide, scene)
        obstacles = contact_list.obstacles_of(guide, scene.original)
        brought = stored_wholes.load(self.stored(guide).obstacle_wholes)
        targets = ContactTargets(obstacles, brought, contact_list.chosen_materials(guide))
        test = ContactTest(guide, setup, scene, targets)
        fit = test.fit()
        advice = Advice(fit)
        is_exact = obstacles and self.stored(guide).contact_exact
        touched = test.by_shadow() if is_exact else test.by_guide()
        answer = Answer(fit, Shape.of(fit, advice), bool(touched))
        seen = {
            *lineage(setup.lamp.owner),
            *lineage(setup.lamp.light),
            *lineage(setup.settings.ground),
        }
        roots = set()
        for hierarchy in (test.casters, *test.obstacles):
            roots |= {member.session_uid for member in hierarchy.members}
            seen |= hierarchy.sources
        on_level = setup.settings.land_on == "SCENE" and fit.has_level
        beams = fit.casting.looked_at if on_level else advice.looked_at
        return answer, Watch(seen | roots, roots, beams)

    def write(self, guide: Object, scene: EvaluatedScene, answer: Answer) -> None:
        shadow_guide.write(guide, scene, answer.shape)
        assign(self.stored(guide), "touching", answer.touching)
        stored_wholes.store(self.stored(guide).caster_wholes, answer.fit.setup.brought)
        for name, value in lamps.stored_values(answer.fit.setup.lamp).items():
            assign(self.stored(guide), name, value)

    def clear(self, guide: Object, error: ShadowReachError) -> None:
        shadow_guide.collapse(guide, error)

    def refresh(self, guide: Object, scene: EvaluatedScene) -> Job[Plan[Object]]:
        data = data_of(guide)
        setup = ShadowSetup.from_guide(guide, scene)
        stays = not shadow_guide.has_wrong_type(guide)
        if data.shadow.swept:
            swept = yield from sweep.compute(
                guide, scene, range(data.frame_start, data.frame_end + 1)
            )
            return Plan(
                lambda: sweep.write(shadow_guide.of_right_type(guide, scene, setup), scene, swept),
                stays,
            )
        answer: Answer | InShadeError
        try:
            answer, _ = self.evaluate(guide, scene)
        except InShadeError as shade:
            answer = shade

        def apply() -> Object:
            fresh = shadow_guide.of_right_type(guide, scene, setup)
            if isinstance(answer, InShadeError):
                self.clear(fresh, answer)
            else:
                self.write(fresh, scene, answer)
            return fresh

        return Plan(apply, stays)

    def fingerprint(self, guide: Object, scene: EvaluatedScene) -> str:
        return fingerprint(guide, scene)

    def shows_answer(self, guide: Object, scene: EvaluatedScene) -> bool:
        try:
            fit = Fit(ShadowSetup.from_guide(guide, scene), scene)
            cast = fit.cast if fit.is_exact else None
        except NoShadowError:
            return not scene.matrix(guide, roles.GUIDE)[:3, :3].any()
        return shadow_guide.shows(guide, scene, fit.box, fit.footprint(), cast)

    def keeps_results(self, guide: Object) -> bool:
        stored = self.stored(guide)
        return super().keeps_results(guide) or stored.swept or stored.contact_frames >= 0

    def changed_inputs(self, guide: Object, scene: EvaluatedScene) -> str:
        data = data_of(guide)
        if (
            data.shadow.swept
            and data.inputs
            and not matches(data.inputs, fingerprint(guide, scene))
        ):
            return _SWEEP_IS_OUTDATED
        listed = "" if contact_list.has_same_inputs(guide, scene) else contact_list.OUTDATED
        return joined([super().changed_inputs(guide, scene), listed])

    def wrong_answer(self, guide: Object, scene: EvaluatedScene) -> Job[str]:
        data = data_of(guide)
        if not data.shadow.swept:
            return (yield from super().wrong_answer(guide, scene))
        swept = yield from sweep.compute(guide, scene, range(data.frame_start, data.frame_end + 1))
        is_right = shadow_guide.shows(guide, scene, swept.shape.box, swept.shape.footprint)
        return "" if is_right else _SWEEP_IS_OUTDATED

    def wrong_findings(self, guide: Object) -> Job[str]:
        return "" if (yield from contact_list.is_still_found(guide)) else contact_list.OUTDATED

    def can_bake(self, guide: Object) -> bool:
        stored = self.stored(guide)
        return not stored.swept and stored.shape in bake.KEYABLE

    def bake(self, guide: Object, scene: EvaluatedScene, frames: range) -> Job[Plan[Baked]]:
        return bake.bake(guide, scene, frames)

    def collider(self, guide: Object, scene: EvaluatedScene) -> Collider | None:
        stored = self.stored(guide)
        if stored.shape == "EXACT":
            return None  # Engines' naming rules are for convex shapes.
        casters = self._whole_casters(guide, scene)
        rule = Participation(scene)
        # Unreal gives colliders to the first mesh of a file, and FBX files are in order of name.
        hierarchy = sorted(
            descendants(scene, casters), key=lambda obj: (obj not in casters, obj.name)
        )
        meshes = (
            o for o in hierarchy if o.type == "MESH" and rule.is_shown(o) and rule.takes_part(o)
        )
        return Collider(next(meshes, next(iter(casters), guide)), is_box=stored.shape != "HULL")

    def casters(self, guide: Object, scene: EvaluatedScene) -> list[Object]:
        stored = self.stored(guide)
        return [] if stored.swept else self._whole_casters(guide, scene)

    def _whole_casters(self, guide: Object, scene: EvaluatedScene) -> list[Object]:
        stored = self.stored(guide)
        named = [row.object for row in stored.casters if row.object]
        return with_wholes(guide, scene, named)

    def replay(
        self,
        guide: Object,
        scene: EvaluatedScene,
        played: EvaluatedScene,
        copies: Mapping[Object, Object],
        frames: range,
    ) -> Job[Array]:
        return bake.replay(guide, scene, played, copies, frames)

    def lines(self, guide: Object, style: SceneData) -> Iterator[Lines]:
        stored = self.stored(guide)
        if not style.show_shadows or (stored.shape == "EXACT" and self.is_live(guide)):
            return
        points = shadow_guide.own_points(guide)
        if not isinstance(guide.data, Mesh):
            edges = prism(*points.reshape(2, 4, 3))
        elif stored.shape == "EXACT":
            edges = points[
                open_edges(bulk.read(guide.data.loop_triangles, "vertices", np.int32, 3))[0]
            ]
        else:  # By its edges, because the user may have edited it.
            edges = points[bulk.read(guide.data.edges, "vertices", np.int32, 2)]
        matrix = np.array(guide.matrix_world)
        is_red = stored.touching and self.is_live(guide)
        if len(edges):
            yield Lines(
                edges @ matrix[:3, :3].T + matrix[:3, 3],
                _TOUCHING if is_red else style.color,
                style.line_width,
            )

    def resting_lines(self, answer: Answer, style: SceneData) -> Iterator[Lines]:
        preview = answer.fit.preview if style.show_shadows and not answer.fit.is_exact else None
        if preview:
            yield Lines(
                preview.outline, _TOUCHING if answer.touching else style.color, style.line_width
            )

    def answer_lines(self, answer: Answer, style: SceneData) -> Iterator[Lines]:
        if not style.show_shadows:
            return
        color = _TOUCHING if answer.touching else style.color
        shadow = answer.fit.shadow
        cast = answer.shape.cast
        if cast:
            yield Lines(cast.outline, color, style.line_width)
        elif isinstance(shadow, GroundShadow) and shadow.silhouette.point_count <= _OUTLINE_POINTS:
            yield Lines(loop(answer.fit.outline()), color, style.line_width)


SHADOW = ShadowKind()
add_stored_settings(ShadowData, ShadowSettings)
