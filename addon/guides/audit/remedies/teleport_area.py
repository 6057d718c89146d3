"""Adds a map's teleport area."""

from bpy.types import Object

from ....core.errors import ShadowReachError
from ....core.jobs import Job, stage
from ....scene.evaluated_scene import EvaluatedScene
from ...base.plans import Plan
from ..decisions import teleport_area
from . import choices


def add(guide: Object, scene: EvaluatedScene) -> Job[Plan[Object]]:
    """Plan the area. It takes the place of the last, unless that was edited."""
    audit = (yield from stage(choices.judged(guide, scene), 0, 0.5)).audit
    if not teleport_area.tiles_of(audit).any():
        raise ShadowReachError(
            "No floor of the play area is in reach. Check the marks and the start."
        )
    return (yield from stage(teleport_area.add(audit), 0.5, 1))
