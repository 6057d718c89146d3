"""Makes the object of a Reach Map, and records on it how it was mapped."""

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...core.messages import joined
from ...core.reach.reach_map import ReachMap
from ...core.settings import scaled, values_of
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.write.objects import is_editable, place
from ..base.notices import report
from ..base.objects import guides_in, new_guide
from ..base.plans import Plan
from ..formats.properties import save, store_message
from ..formats.reach import KIND
from ..formats.storage import data_of
from ..formats.versioning import FORMAT
from . import record, routes
from .compute import totals
from .setup import ReachSetup


def maps_in(scene: Scene) -> list[Object]:
    guides = (obj for obj in guides_in(scene) if is_editable(obj) and obj.type == "MESH")
    return [obj for obj in guides if data_of(obj).format <= FORMAT and data_of(obj).kind == KIND]


def plan_record(setup: ReachSetup, scene: EvaluatedScene, reach: ReachMap) -> Plan[Object]:
    """Return the plan that records a map on its setup's guide, or else on a new one.

    The tiles are left to `tile_mesh.write`, because their colors depend on the audit.
    """
    fingerprint = record.fingerprint(setup, scene)
    made_with = record.made_with(reach, setup, scene)

    def apply() -> Object:
        guide = setup.guide or _create(setup, scene)
        place(guide, scene, np.eye(4), np.ones(3))
        data = data_of(guide)
        data.format = FORMAT
        save(data.reach, totals(reach.scaled(scene.meter)))
        store_message(data.reach, "doubts", joined(reach.doubts, "\n"))
        data.reach.made_with = made_with
        data.reach.fingerprint = fingerprint
        store_message(data.reach.at_cursor, "cause", "")
        routes.drop(guide)
        report(guide)
        return guide

    return Plan(apply)


def _create(setup: ReachSetup, scene: EvaluatedScene) -> Object:
    name = f"{setup.start.name} Reach"
    guide = new_guide(scene, name, bpy.data.meshes.new(name), KIND)
    for channel in ("location", "rotation", "scale"):
        setattr(guide, f"lock_{channel}", (True,) * 3)  # Nothing would put a moved map back.
    save(
        data_of(guide).reach,
        {**values_of(scaled(setup.settings, scene.meter)), "start": setup.start},
    )
    return guide
