"""Turns a guide's motion into plain keyframes."""

from bpy.types import Object

from ..core.jobs import Job
from ..core.messages import Message, joined
from ..scene import roles
from ..scene.evaluated_scene import EvaluatedScene
from ..scene.write import keyframes
from . import kinds
from .base.frames import describe, frame_range
from .base.notices import report, set_notice
from .base.plans import Plan
from .formats.storage import data_of
from .outdated import notice


def bake(guide: Object, frame_start: int | None, frame_end: int | None) -> Job[Plan[list[int]]]:
    """The plan returns the frames on which there is no shadow."""
    kind = kinds.require_kind(guide, kinds.LIVE)
    scene = EvaluatedScene.of(guide, roles.GUIDE)
    frames = frame_range(scene.original, frame_start, frame_end)
    keys = yield from kind.bake(guide, scene, frames)
    inputs = kind.fingerprint(guide, scene)

    def apply() -> list[int]:
        kind.stored(guide).live = False
        baked = keys.write()
        notes = list(baked.notes)
        dark = baked.without_answer
        if dark:
            notes.append(Message("No shadow on frames {frames}.", frames=describe(dark)))
        kept = sorted(baked.users_keys)
        if kept:
            notes.append(
                Message("Your own keys were kept on frames {frames}.", frames=describe(kept))
            )
        data = data_of(guide)
        data.baked = True
        data.frame_start = frames[0]
        data.frame_end = frames[-1]
        data.inputs = inputs
        report(guide, warning=joined(notes))
        baked.follow_up()
        set_notice(guide, notice(guide, kind, scene))
        keyframes.show_now(guide)
        scene.layer.update()
        return dark

    return Plan(apply)


def can_bake(guide: Object) -> bool:
    kind = kinds.kind_among(guide, kinds.LIVE)
    return kind is not None and kind.can_bake(guide)
