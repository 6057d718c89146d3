"""Recomputes a guide of any kind, on request."""

from bpy.types import Object

from ..core.jobs import Job, Plan
from ..scene import roles
from ..scene.evaluated_scene import EvaluatedScene
from ..scene.write.objects import parent_matrix
from . import kinds


def refresh(guide: Object) -> Job[Plan[Object]]:
    """The plan returns the guide: a new object only if it changes between a mesh and an Empty."""
    kind = kinds.require_kind(guide, kinds.COMPUTED)
    scene = EvaluatedScene.of(guide, roles.GUIDE)
    parent_matrix(guide, scene)  # Refuses a parent that cannot be followed.
    return (yield from kind.refresh(guide, scene))
