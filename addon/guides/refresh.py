"""Recomputes a guide of any kind, on request."""

from bpy.types import Object

from ..core.jobs import Job
from ..scene import roles
from ..scene.evaluated_scene import EvaluatedScene
from ..scene.write.objects import parent_matrix
from . import kinds
from .base.kind import LiveKind
from .base.notices import set_notice
from .base.plans import Plan
from .outdated import hindrance, notice


def refresh(guide: Object, scene: EvaluatedScene | None = None) -> Job[Plan[Object]]:
    """The plan returns the guide: a new object only if it changes between a mesh and an Empty."""
    kind = kinds.require_kind(guide, kinds.COMPUTED)
    home = scene or EvaluatedScene.of(guide, roles.GUIDE)
    parent_matrix(guide, home)  # Refuses a parent that cannot be followed.
    plan = yield from kind.refresh(guide, home)

    def apply() -> Object:
        fresh = plan.write()
        # A refresh leaves keys and contacts as they were, so those may still be outdated.
        keeps = isinstance(kind, LiveKind)
        set_notice(fresh, notice(fresh, kind, home) if keeps else hindrance(fresh, kind))
        return fresh

    return Plan(apply, plan.repeatable)
