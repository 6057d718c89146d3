"""Makes and writes the mesh of a Reach Map guide."""

import bpy
import numpy as np
from bpy.types import Mesh, Object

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
from .storage import KIND


def add(setup: Setup, scene: EvaluatedScene) -> Job[Plan[Object]]:
    require_editable(scene)
    return plan_map(None, setup, scene, (yield from survey(setup, scene)))


def plan_map(
    guide: Object | None, setup: Setup, scene: EvaluatedScene, surveyed: Survey
) -> Plan[Object]:
    """The plan that writes a finished survey to a guide, or with None to a new one."""
    reach, fingerprint = surveyed.reach, record.fingerprint(setup, scene)
    judged = marks.judge(reach, setup.settings, scene)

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
        marks.store(target, judged, scene)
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


def maps_in(scene: EvaluatedScene) -> list[Object]:
    guides = (obj for obj in guides_in(scene.original) if is_editable(obj) and obj.type == "MESH")
    return [obj for obj in guides if data_of(obj).format <= FORMAT and data_of(obj).kind == KIND]


def judge_all_marks(scene: EvaluatedScene) -> None:
    for guide in maps_in(scene):
        try:
            marks.store(guide, marks.judge(*record.stored_map(guide), scene), scene)
        except ShadowReachError as error:
            report(guide, warning=error.message)


def is_outdated(guide: Object, scene: EvaluatedScene) -> bool:
    """Whether the level, the start, the settings or a mark has changed since the map was made."""
    stored = data_of(guide).reach
    try:
        judged = {row.object: row.location for row in stored.marks}
        marked = marks.marks_in(scene.original)
        places = {obj: scene.world_matrix(obj).translation for obj, _ in marked}
        setup = Setup.from_guide(guide, scene)
        return judged != places or not record.has_fingerprint(stored.fingerprint, setup, scene)
    except ShadowReachError:
        return True
