"""Makes and writes the mesh of a Reach Map guide."""

import bpy
import numpy as np
from bpy.types import Mesh, Object, Scene

from ...core.errors import ShadowReachError
from ...core.jobs import Job, Plan
from ...core.settings import values_of
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.write.objects import is_editable, own_data, place
from ..objects import guides_in, new_guide, report, require_editable
from ..properties import save
from ..storage import data_of
from ..versioning import FORMAT
from . import marks, record, routes, tile_mesh
from .compute import Setup, Survey, survey, totals
from .marks import Judged
from .storage import KIND


def add(setup: Setup, scene: EvaluatedScene) -> Job[Plan[Object]]:
    require_editable(scene)
    return plan_map(None, setup, scene, (yield from survey(setup, scene)))


def plan_map(
    guide: Object | None, setup: Setup, scene: EvaluatedScene, surveyed: Survey
) -> Plan[Object]:
    """The plan that writes a finished survey to a guide, or with None to a new one."""
    reach, fingerprint = surveyed.reach, record.fingerprint(setup, scene)
    judged = setup.judge(reach, scene)

    def commit() -> Object:
        target = guide or _create(setup, scene)
        data = data_of(target)
        place(target, scene, np.eye(4), np.ones(3))
        tile_mesh.write(own_data(target, Mesh), reach, scene.meter)
        save(data.reach, totals(reach))
        data.format = FORMAT
        data.reach.made_with = record.made_with(reach, setup.settings)
        data.reach.fingerprint = fingerprint
        routes.drop(target)
        marks.store(target, judged)
        report(target)
        return target

    return Plan(commit)


def _create(setup: Setup, scene: EvaluatedScene) -> Object:
    name = f"{setup.start.name} Reach"
    guide = new_guide(scene, name, bpy.data.meshes.new(name), KIND)
    for channel in ("location", "rotation", "scale"):
        setattr(guide, f"lock_{channel}", (True,) * 3)  # Nothing would put a moved map back.
    save(data_of(guide).reach, {**values_of(setup.settings), "start": setup.start})
    return guide


def maps_in(scene: Scene) -> list[Object]:
    guides = (obj for obj in guides_in(scene) if is_editable(obj) and obj.type == "MESH")
    return [obj for obj in guides if data_of(obj).format <= FORMAT and data_of(obj).kind == KIND]


def judge_marks(guide: Object, scene: EvaluatedScene) -> list[Judged]:
    reach, made_with = record.stored_map(guide)
    return Setup.from_guide(guide, scene).judge(reach, scene, made_with)


def judge_all_marks(scene: EvaluatedScene) -> None:
    for guide in maps_in(scene.original):
        try:
            marks.store(guide, judge_marks(guide, scene))
        except ShadowReachError as error:
            report(guide, warning=error.message)


def has_same_inputs(guide: Object, scene: EvaluatedScene) -> bool:
    """Whether the level, the start, the settings and the marks are those that were mapped."""
    stored = data_of(guide).reach
    if not record.has_fingerprint(stored.fingerprint, Setup.from_guide(guide, scene), scene):
        return False
    if all(row.fingerprint for row in stored.marks):
        now = [marks.fingerprint(*pair, scene) for pair in marks.with_families(scene)]
        return now == [row.fingerprint for row in stored.marks]
    results = (each.result for each in judge_marks(guide, scene))
    return [(r.object, r.passed) for r in results] == [(r.object, r.passed) for r in stored.marks]
