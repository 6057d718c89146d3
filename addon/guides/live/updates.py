"""Keeps live guides in step with the scene, recomputing only those that a change concerns."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.errors import ShadowReachError
from ...core.geometry.arrays import Array
from ...core.geometry.boxes import overlap
from ...scene.depsgraph_changes import Changes
from ...scene.evaluated_scene import EvaluatedScene, lineage, main_layer
from ...scene.index.level_index import cache
from ...scene.write import curves
from ...scene.write.objects import is_editable
from ..arc import guide as teleport
from ..objects import Watch, checked, guides_in, report
from ..shadow import guide as bounds
from ..storage import FORMAT, data_of, group_of

# From this many objects on, Blender's own update after a write to a curve makes a drag stutter.
_CROWDED = 1000


@dataclass
class Session:
    """What is known of the viewport depsgraph being followed. It can be dropped at any moment."""

    scene: EvaluatedScene
    guides: list[Object] = field(default_factory=list)
    # The visible objects and the unit scale: the scene's own updates matter only if these change.
    layout: tuple[list[int], float] | None = None
    frame: float | None = None
    watches: dict[int, Watch] = field(default_factory=dict)
    # Arcs that the overlay draws for now, and that are written when the drag ends.
    deferred: set[int] = field(default_factory=set)


@dataclass
class State:
    session: Session | None = None
    pauses: int = 0
    # Grows with every update, for those who cache something that depends on the scene.
    revision: int = 0


state = State()


def is_live(guide: Object) -> bool:
    data = data_of(guide)
    if data.format > FORMAT or data.kind not in {"SHADOW", "ARC"} or not is_editable(guide):
        return False
    group = group_of(guide)
    return bool(group.live) and not (data.kind == "SHADOW" and group.swept)


@contextmanager
def paused() -> Iterator[None]:
    """For a job that steps through frames and comes back."""
    state.pauses += 1
    try:
        yield
    finally:
        state.pauses -= 1


def follow(scene: EvaluatedScene, changes: Changes) -> None:
    state.revision += 1
    if cache.level is not None and cache.level.scene != scene:
        cache.level = None
    if scene.layer != main_layer(scene.original):
        # `frame_set` visits every view layer. Should this one come into use, start afresh.
        if state.session and state.session.scene == scene:
            state.session = None
        return
    if state.session is None or state.session.scene != scene:
        state.session = Session(scene)
        changes.scene = changes.collections = True
    session = state.session
    session.frame = scene.original.frame_current_final
    if changes.scene:
        before, session.layout = session.layout, _layout(scene)
        changes.scene = changes.structure or session.layout != before
    if changes.scene:
        session.guides = guides_in(scene.original)
        session.watches.clear()
    altered = np.empty((6, 0)) if cache.level is None else cache.level.update(changes)
    if state.pauses:
        session.watches.clear()
        return
    ancestry = {uid for obj in changes.objects.values() for uid in lineage(obj)}
    for guide in session.guides:
        watch = session.watches.get(guide.session_uid)
        if watch is None or _is_concerned(guide, watch, changes, ancestry, altered):
            _update(guide, session)


def _layout(scene: EvaluatedScene) -> tuple[list[int], float]:
    return list(map(hash, scene.depsgraph.objects)), scene.meter


def _is_concerned(
    guide: Object, watch: Watch, changes: Changes, ancestry: set[int], altered: Array
) -> bool:
    if guide.session_uid in changes.objects or not watch.objects.isdisjoint(changes.objects):
        return True
    if not watch.roots.isdisjoint(ancestry):
        return True
    if watch.bounds is None:
        # Moving a collection's instance offset lists the collection and nothing else.
        return changes.collections and not changes.objects
    if cache.level is None:
        return True
    if not altered.size:
        return False
    if watch.floor is not None and (altered[2] <= watch.floor).any():
        return True
    return bool(overlap(altered[:3], altered[3:], *watch.bounds).any())


def _update(guide: Object, session: Session) -> None:
    uid = guide.session_uid
    session.watches.pop(uid, None)
    if not is_live(guide) or guide.mode == "EDIT":
        return
    if watch := _recompute(guide, session.scene, session.deferred):
        session.watches[uid] = watch


def _recompute(guide: Object, scene: EvaluatedScene, deferred: set[int] | None) -> Watch | None:
    """Write the guide's answer, or else show that it has none."""
    is_shadow = data_of(guide).kind == "SHADOW"
    try:
        checked(guide)
        if is_shadow:
            return bounds.update(guide, scene)
        watch = teleport.compute(guide, scene)
        if deferred is not None and _is_heavy_drag():
            _defer(guide, watch, deferred)
        else:
            teleport.write(guide, scene, watch.answer)
        return watch
    except ShadowReachError as error:
        problem = str(error)
    except Exception as error:  # One broken guide must not stop the others.
        traceback.print_exc()
        problem = f"This guide failed ({error!r}). Refresh it, or delete it and add it again."
    (bounds if is_shadow else teleport).collapse(guide)
    report(guide, problem)
    return None


def follow_render(scene: EvaluatedScene) -> None:
    """An animation render has a depsgraph of its own, and the viewport's stands still."""
    session = state.session
    if session and (session.scene.original, session.frame) == (
        scene.original,
        scene.original.frame_current_final,
    ):
        return
    if session:
        session.frame = None
    for obj in guides_in(scene.original):
        # Beside a window this runs on the render thread, so it writes no more than it must.
        if is_live(obj) and (bpy.app.background or not obj.hide_render):
            _recompute(obj, scene, None)


def _is_heavy_drag() -> bool:
    return cache.level is not None and cache.level.rows.visited >= _CROWDED and is_dragging()


def is_dragging() -> bool:
    manager = bpy.context.window_manager
    running = (op for window in manager.windows for op in window.modal_operators) if manager else ()
    return any(op and op.bl_idname.startswith("TRANSFORM_OT") for op in running)


def _defer(guide: Object, watch: Watch, deferred: set[int]) -> None:
    curves.erase(guide)  # Once: no curve is better than one that looks right and is not.
    teleport.write_verdict(guide, watch.answer)
    deferred.add(guide.session_uid)
    if not bpy.app.timers.is_registered(_await_drop):
        bpy.app.timers.register(_await_drop, first_interval=0.05)


def _await_drop() -> float | None:
    if _is_heavy_drag():
        return 0.05
    write_deferred()
    return None


def write_deferred(*_: Any) -> None:
    if (session := state.session) is None:
        return
    for guide in session.guides if session.deferred else ():
        if guide.session_uid in session.deferred:
            _recompute(guide, session.scene, None)
    session.deferred.clear()


def forget() -> None:
    state.session = cache.level = None
    state.revision += 1
    if bpy.app.timers.is_registered(_await_drop):
        bpy.app.timers.unregister(_await_drop)
