"""Keeps live guides in step with the scene, recomputing only those that a change concerns.

After each update of the depsgraph, `handlers.py` calls `follow` with what Blender says has changed.

1. The scene's `Session` catches up. Its index of the level is patched, and gives the boxes in which
   geometry came, went or moved.
2. Each live guide has a `Watch`: the objects and the space that its last answer depended on. It is
   recomputed if the change touches those, or if it has no watch.
3. After an edit, guides with keys or contacts are told if those are now outdated.

During a drag, a write that would make the viewport stutter is put off until the drop.
"""

import time
import traceback
from typing import Any

import bpy
import numpy as np
from bpy.types import Depsgraph, Object, Scene

from ...core.errors import ShadowReachError
from ...core.geometry.arrays import Array
from ...scene.depsgraph_changes import Changes
from ...scene.evaluated_scene import EvaluatedScene, lineage, main_layer
from ...scene.participation import Participation, may_change_cutters
from ...scene.write.objects import is_editable
from .. import kinds
from ..base.kind import LiveKind
from ..base.notices import notice_of, set_notice
from ..base.objects import guides_in
from ..base.session import Layout, Session, Watch, runtime
from ..outdated import notice

# From this many objects on, Blender's own update after a write to a curve makes a drag stutter.
_CROWDED = 1000
_TOO_SLOW = 0.25  # Seconds. A guide that takes longer than this sits a drag out.


def follow(scene: EvaluatedScene, changes: Changes, *, is_edit: bool = True) -> None:
    """Catch up with one update of a viewport's depsgraph: an edit, or else a change of frame."""
    if scene.layer != main_layer(scene.original):
        _pass_over_layer(scene)
        return
    session = runtime().session(scene)
    altered = _catch_up(session, changes)
    if runtime().pauses:  # A job is stepping through frames, and all guides follow when it ends.
        session.watches.clear()
        return

    ancestry = {uid for obj in changes.objects.values() for uid in lineage(obj)}
    may_outdate = is_edit and bool(changes.objects or changes.scene)
    if changes.objects:
        session.held_back = _dragged_alone(session, changes) if is_edit else set()
    for guide in session.guides:
        watch = session.watches.get(guide.session_uid)
        if watch is None or _is_concerned(guide, watch, changes, ancestry, altered):
            _update(guide, scene, session, may_defer=True)
        if may_outdate and guide.session_uid not in session.without_results:
            _give_notice(guide, session)
    if len(scene.original.view_layers) > 1:
        _tag_for_other_layers(scene, session.guides)


def _dragged_alone(session: Session, changes: Changes) -> set[int]:
    """Return the live guides that are being dragged without anything else. They will not move."""
    live = {
        guide.session_uid
        for guide in session.guides
        if guide.session_uid in changes.objects and _live_kind(guide)
    }
    if len(live) < len(changes.objects):
        return set()
    return live if is_dragging() else live & session.held_back


def _pass_over_layer(scene: EvaluatedScene) -> None:
    """`frame_set` visits every view layer. Should this one come into use, it must start afresh."""
    session = runtime().known_session(scene.original)
    if session and session.scene == scene:
        del runtime().sessions[scene.original.session_uid]
    _tag_for_other_layers(scene, guides_in(scene.original))


def _catch_up(session: Session, changes: Changes) -> Array:
    """Bring the session up to date. Returns the (6, N) boxes in which the level changed."""
    scene = session.scene
    session.revision += 1
    session.updated_at = time.monotonic()
    if session.materials:
        revision = session.materials.revision
        session.materials.update(changes)
        if session.materials.revision != revision:
            session.watches.clear()
    if changes.scene or session.layout is None or _may_change_rule(session, changes):
        # Blender lists the scene for many edits, such as a click. Few change which objects count.
        layout_before = session.layout
        _read_layout(session)
        changes.scene = changes.structure or session.layout != layout_before
        if session.new_guides and _has_only_new_guides(session, layout_before):
            # They are no part of the level, so a script that adds many recomputes none.
            changes.scene = changes.collections = False
            session.guides = guides_in(scene.original)
    session.new_guides.clear()
    if changes.scene:
        session.guides = guides_in(scene.original)
        for gone in session.memos.keys() - {guide.session_uid for guide in session.guides}:
            del session.memos[gone]
        for cache in (session.watches, session.answers, session.authored, session.without_results):
            cache.clear()
    for uid in changes.objects:
        session.authored.pop(uid, None)
        session.without_results.discard(uid)
    return np.empty((6, 0)) if session.index is None else session.index.update(changes)


def _has_only_new_guides(session: Session, before: Layout | None) -> bool:
    assert session.layout is not None
    others = [
        hash(obj)
        for obj in session.scene.depsgraph.objects
        if (obj.original or obj).session_uid not in session.new_guides
    ]
    return before == (others, *session.layout[1:])


def _read_layout(session: Session) -> None:
    """Note which objects take part, and which ones an edit could change that by."""
    scene = session.scene
    rule = Participation(scene)
    session.layout = list(map(hash, scene.depsgraph.objects)), rule.state, scene.meter
    session.cutters = rule.cutters
    objects = scene.original.objects if rule.cutters else ()
    session.cut = frozenset(obj.session_uid for obj in objects if obj.modifiers)


def _may_change_rule(session: Session, changes: Changes) -> bool:
    """Return whether an object may have become a Boolean cutter, or stopped being one."""
    cutter_changed = not session.cutters.isdisjoint(changes.objects)
    user_changed = not session.cut.isdisjoint(changes.reshaped)
    if cutter_changed or user_changed or changes.collections:
        return True
    return any(map(may_change_cutters, changes.objects.values()))


def _tag_for_other_layers(scene: EvaluatedScene, guides: list[Object]) -> None:
    """Blender reports a switch of view layer only if the new one has something to update."""
    for guide in guides[:1]:
        for layer in scene.original.view_layers:
            if layer.depsgraph is None:
                # The one call that makes a layer's depsgraph, to be tagged, and evaluates nothing.
                scene.original.statistics(layer)
        guide.update_tag(refresh={"OBJECT"})


def _give_notice(guide: Object, session: Session) -> None:
    """Say on the guide if what it keeps is outdated, or if it cannot show its answer."""
    kind = kinds.kind_among(guide, kinds.LIVE)
    if kind and not (notice_of(guide) and is_dragging()):
        set_notice(guide, notice(guide, kind, session.scene))
    if kind is None or not kind.keeps_results(guide):
        session.without_results.add(guide.session_uid)


def _is_concerned(
    guide: Object, watch: Watch, changes: Changes, ancestry: set[int], altered: Array
) -> bool:
    """Return whether a change may alter a guide's answer.

    `ancestry` has the ids of the changed objects and of their ancestors. `altered` has the (6, N)
    boxes in which the level changed.
    """
    if guide.session_uid in changes.objects or not watch.objects.isdisjoint(changes.objects):
        return True
    if not watch.roots.isdisjoint(ancestry):
        return True
    # Moving a collection's instance offset lists the collection and nothing else.
    if watch.roots and changes.collections and not changes.objects:
        return True
    return watch.meets(altered)


def _live_kind(guide: Object) -> LiveKind[Any] | None:
    """Return the guide's kind, if the guide is to follow the scene now."""
    kind = kinds.kind_among(guide, kinds.LIVE)
    if kind and kind.is_live(guide) and is_editable(guide) and guide.mode != "EDIT":
        return kind
    return None


def _update(guide: Object, scene: EvaluatedScene, session: Session, *, may_defer: bool) -> None:
    """Write the guide's answer, or else show that it has none."""
    uid = guide.session_uid
    session.watches.pop(uid, None)
    session.answers.pop(uid, None)
    kind = _live_kind(guide)
    if kind is None:
        return
    try:
        kinds.require_kind(guide, [kind])
        if may_defer and session.seconds.get(uid, 0) > _TOO_SLOW and is_dragging():
            _defer(guide, session)
            raise ShadowReachError("It is too slow to follow a drag, and returns at the end.")
        started = time.perf_counter()
        session.seconds[uid] = 0
        had_memo = uid in session.memos
        answer, watch = kind.evaluate(guide, scene)
        if had_memo == (uid in session.memos):  # Making one says nothing of the next answer's time.
            session.seconds[uid] = time.perf_counter() - started
        if may_defer and _is_heavy_drag(session) and kind.write_cheaply(guide, scene, answer):
            _defer(guide, session)
        else:
            kind.write(guide, scene, answer)
        session.answers[uid] = answer
        session.watches[uid] = watch
    except ShadowReachError as error:
        kind.clear(guide, error)
    except Exception as error:  # One broken guide must not stop the others.
        traceback.print_exc()
        failure = ShadowReachError(
            "This guide failed ({error}). Refresh it, or delete it and add it again.",
            error=repr(error),
        )
        kind.clear(guide, failure)


def _defer(guide: Object, session: Session) -> None:
    session.deferred.add(guide.session_uid)
    if not bpy.app.timers.is_registered(await_drop):
        bpy.app.timers.register(await_drop, first_interval=0.05)


def follow_render(scene: EvaluatedScene) -> None:
    """An animation render has a depsgraph of its own, and the viewport's stands still."""
    for guide in guides_in(scene.original):
        # Beside a window, only the guides that are in the picture are worth the time.
        if bpy.app.background or not guide.hide_render:
            _update(guide, scene, Session(scene), may_defer=False)


def _is_heavy_drag(session: Session) -> bool:
    return session.index is not None and session.index.rows.visited >= _CROWDED and is_dragging()


def is_dragging() -> bool:
    """Return whether the user is moving, turning or scaling something, in any window."""
    manager = bpy.context.window_manager
    running = (op for window in manager.windows for op in window.modal_operators) if manager else ()
    return any(op and op.bl_idname.startswith("TRANSFORM_OT") for op in running)


def await_drop() -> float | None:
    """A timer that writes the deferred guides when the drag is over."""
    if is_dragging():
        return 0.05
    write_deferred()
    return None


def may_write(scene: Scene, depsgraph: Depsgraph | None) -> bool:
    """Return whether a handler that was called with this depsgraph, if any, may write to guides.

    A render from the interface calls handlers on a thread of its own, while the interface may be
    reading the guides. That is safe only with Lock Interface on.
    """
    is_viewport = depsgraph is not None and depsgraph.mode == "VIEWPORT"
    return is_viewport or scene.render.use_lock_interface or not bpy.app.is_job_running("RENDER")


def write_deferred(*_: object) -> None:
    """Write the guides that sat a drag out. It is also the handler for saving."""
    for session in list(runtime().sessions.values()):
        for guide in session.guides if session.deferred else ():
            if guide.session_uid in session.deferred:
                _update(guide, session.scene, session, may_defer=False)
        session.deferred.clear()
