"""Whether a guide still shows what the scene now gives, and if not, why.

There are two tests. The quick one compares fingerprints of the inputs, and runs after every edit.
The sure one works the answer out again on every frame, and compares it with the guide.
"""

import bpy
from bpy.types import Object

from ..core.errors import ShadowReachError
from ..core.jobs import Job, stage
from ..core.messages import Message, joined
from ..scene import roles
from ..scene.evaluated_scene import EvaluatedScene
from ..scene.write.objects import is_editable
from . import kinds
from .base.kind import ComputedKind, LiveKind

_CHANNELS = ("location", "rotation", "scale", "delta_")


def why_outdated(guide: Object) -> Job[str]:
    """Return why a guide is outdated, by both tests. Return nothing if it is not."""
    kind = kinds.require_kind(guide, kinds.COMPUTED, writing=False)
    scene = EvaluatedScene.of(guide, roles.GUIDE)
    try:
        return (
            kind.changed_inputs(guide, scene)
            or (yield from stage(kind.wrong_answer(guide, scene), 0, 0.5))
            or (yield from stage(kind.wrong_findings(guide), 0.5, 1))
        )
    except ShadowReachError as error:
        return error.message


def notice(guide: Object, kind: ComputedKind, scene: EvaluatedScene) -> str:
    """Return what the quick test finds, and anything that keeps the guide from
    showing its answer.
    """
    try:
        changed = kind.changed_inputs(guide, scene)
    except ShadowReachError as error:
        changed = error.message
    return joined([changed, hindrance(guide, kind)])


def hindrance(guide: Object, kind: ComputedKind) -> str:
    if isinstance(kind, LiveKind) and kind.is_live(guide) and not is_editable(guide):
        return Message(
            "It comes from a library, so it cannot follow the scene and may be outdated. "
            "Make it local."
        )
    for constraint in guide.constraints:
        if constraint.enabled and constraint.influence:
            return Message(
                'The constraint "{name}" can move it off its answer. Remove that.',
                name=constraint.name,
            )
    scenes = () if guide.hide_render or bpy.app.background else guide.users_scene
    if (
        isinstance(kind, LiveKind)
        and kind.is_live(guide)
        and not all(s.render.use_lock_interface for s in scenes)
    ):
        return Message("It stands still in renders. Bake it, or turn on Render > Lock Interface.")
    drivers = guide.animation_data.drivers if guide.animation_data else ()
    if any(curve.data_path.startswith(_CHANNELS) and not curve.mute for curve in drivers):
        return Message("A driver can move it off its answer. Remove that.")
    return ""
