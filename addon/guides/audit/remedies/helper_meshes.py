"""The helper meshes that remedies write, and what must hold before they do."""

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ....core.errors import ShadowReachError
from ....core.jobs import Job
from ....scene.evaluated_scene import EvaluatedScene
from ....scene.write import helpers
from ....scene.write.materials import Color
from ....scene.write.objects import is_editable, own_data, place
from ...base.objects import home_collection, require_editable
from .. import decisions
from ..audit import Audit
from ..audited_maps import current_audit


def judged_audit(guide: Object, scene: EvaluatedScene) -> Job[Audit]:
    """Return the current audit. With a play area that cannot be read, leaks would go unseen."""
    require_editable(scene)
    audit = yield from current_audit(guide, scene)
    for mark in audit.marks:
        if mark.expect == "PLAY_AREA" and mark.problem:
            raise ShadowReachError(
                'The play area "{name}" is {cause}.', name=mark.name, cause=mark.problem
            )
    return audit


def require_replaceable(old: Object | None) -> None:
    if old and (not is_editable(old) or old.mode == "EDIT"):
        raise ShadowReachError(
            '"{name}" would be replaced, but it is linked or in Edit Mode. '
            "Make it local, or return to Object Mode.",
            name=old.name,
        )


def helper_for(audit: Audit, role: str, color: Color, old: Object | None = None) -> Object:
    """Return a helper at the origin, whose mesh is the caller's to fill: `old`, or a new one."""
    scene = audit.scene
    start = audit.setup.start
    if old:
        own_data(old, Mesh)
        place(old, scene, np.eye(4), np.ones(3))
    name = decisions.name_for(role, start)
    obj = old or helpers.add(name, role, bpy.data.meshes.new(name), home_collection(scene), color)
    obj[decisions.START] = start
    return obj
