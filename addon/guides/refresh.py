"""Recomputes a guide of any kind, on request."""

from bpy.types import Object

from ..core.jobs import READY, Job
from ..scene.evaluated_scene import EvaluatedScene
from ..scene.write.objects import parent_matrix
from .arc import guide as teleport
from .objects import checked
from .reach import guide as reach_map
from .shadow import compute as shadow
from .shadow import guide as bounds
from .shadow import sweep
from .storage import data_of


def refresh(guide: Object) -> Job[Object]:
    """Returns the guide: a new object only if it had to change between a mesh and an Empty."""
    data = checked(guide, "SHADOW", "ARC", "REACH")
    scene = EvaluatedScene.of(guide, "guide")
    parent_matrix(guide, scene)  # Refuses a parent that cannot be followed, before any writing.
    if data.kind == "ARC":
        traced = teleport.compute(guide, scene).answer
        yield READY
        teleport.write(guide, scene, traced)
    elif data.kind == "REACH":
        yield from reach_map.update(guide, scene)
    elif data.shadow.swept:
        swept = yield from sweep.compute(guide, scene, range(data.frame_start, data.frame_end + 1))
        yield READY
        sweep.write(guide := _of_right_type(guide, scene), scene, swept)
    else:
        fit = shadow.measure(shadow.Setup.stored(guide, scene), scene)
        yield READY
        bounds.write(
            guide := _of_right_type(guide, scene), scene, fit.box, fit.footprint(), fit.warnings
        )
    return guide


def _of_right_type(guide: Object, scene: EvaluatedScene) -> Object:
    if not bounds.has_wrong_type(guide):
        return guide
    successor = bounds.create(shadow.Setup.stored(guide, scene), scene, guide.name)
    old, new = data_of(guide), data_of(successor)
    new.baked, new.frame_start, new.frame_end = old.baked, old.frame_start, old.frame_end
    bounds.replace(guide, scene, successor)
    return successor
