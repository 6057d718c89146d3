"""Hears of edits, frames, undo and loading from Blender, and passes them on to `updates`.

The handlers for loading and undo are in place for as long as we are registered. The listeners,
which run on every edit and frame, are there only while there is something to follow.
"""

from collections.abc import Callable, Mapping

import bpy
from bpy.app import handlers
from bpy.types import Depsgraph, Scene

from ...scene.depsgraph_changes import Changes
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.write.objects import is_guide
from ..base import session as sessions
from ..base.session import Runtime, runtime
from ..formats import storage
from . import updates

Handler = Callable[..., object]

# Blender 4.2 has no handler for appending, so there only an update can show that a guide came.
_HEARS_OF_APPENDING = hasattr(handlers, "blend_import_post")
# With no guides, an index is kept for this many updates: a script may move a hand and ask again.
_IDLE_UPDATES = 20


def _on_update(scene: Scene, depsgraph: Depsgraph) -> None:
    if not updates.may_write(scene, depsgraph):
        return
    gather = runtime().gather
    if gather:
        gather(depsgraph)
    elif _is_idle(depsgraph):
        _stop_listening("depsgraph_update_post")
    elif depsgraph.mode == "VIEWPORT":
        updates.follow(_scene_of(depsgraph), Changes().add(depsgraph))


def _before_frame(scene: Scene, *_: object) -> None:
    # Other add-ons move things after a frame change, as Sun Position does the Sun.
    if updates.may_write(scene, None):
        _move_to_end("frame_change_post", _on_frame)


def _on_frame(scene: Scene, depsgraph: Depsgraph) -> None:
    if not updates.may_write(scene, depsgraph):
        return
    if _is_idle(depsgraph):
        _stop_listening("frame_change_post")
        return
    changes = Changes().add(depsgraph)
    if len(handlers.frame_change_post) > 1:
        runtime().gather = changes.add
        try:
            depsgraph.update()
        finally:
            runtime().gather = None
    if depsgraph.mode == "VIEWPORT":
        updates.follow(_scene_of(depsgraph), changes, is_edit=False)
    else:
        updates.follow_render(_scene_of(depsgraph))


def _is_idle(depsgraph: Depsgraph) -> bool:
    """Return whether the file has no guides, and no index that is worth keeping up to date."""
    storage.register()  # We may have been using that of an extension that is now disabled.
    known = runtime()
    had_guides = known.has_guides
    if had_guides is None or depsgraph.id_type_updated("COLLECTION"):
        known.has_guides = any(map(is_guide, bpy.data.objects))
    if known.has_guides:
        if not had_guides:
            known.expect_guides()
        return False
    known.idle_updates += 1
    indexed = any(
        each.index or (each.materials and each.materials.images) for each in known.sessions.values()
    )
    return bool(had_guides) or not indexed or known.idle_updates > _IDLE_UPDATES


def _scene_of(depsgraph: Depsgraph) -> EvaluatedScene:
    assert depsgraph.scene is not None and depsgraph.view_layer is not None
    return EvaluatedScene(depsgraph.scene, depsgraph.view_layer, depsgraph)


def _forget(*_: object) -> None:
    """Undo and loading free what the sessions point to."""
    runtime().forget()


def _wake_guides(*_: object) -> None:
    _forget()
    guides = _all_guides()
    if guides:
        runtime().expect_guides()
    for guide in guides:
        guide.update_tag(refresh={"OBJECT"})  # This brings an update, and with it our listener.


def wake_soon() -> None:
    """For drawing code that finds the guides following a view layer that is no longer in use."""
    if not bpy.app.timers.is_registered(_wake_guides):
        bpy.app.timers.register(_wake_guides)


def _before_load(*_: object) -> None:
    _forget()
    _move_to_end("load_post", _after_load)  # Others prepare what drivers need to evaluate.


def _after_load(*_: object) -> None:
    """Linked sources may have changed, and a file's first evaluation calls no handler."""
    _forget()
    if _all_guides() and bpy.context.scene:
        runtime().expect_guides()
        updates.follow(EvaluatedScene.of_scene(bpy.context.scene), Changes())


def _after_append(*_: object) -> None:
    _listen()
    runtime().has_guides = None


def _all_guides() -> list[bpy.types.Object]:
    storage.register()
    return [obj for obj in bpy.data.objects if is_guide(obj)]


_LISTENERS: dict[str, Handler] = {
    "depsgraph_update_post": _on_update,
    "frame_change_pre": _before_frame,
    "frame_change_post": _on_frame,
}
_HANDLERS: dict[str, Handler] = {
    "save_pre": updates.write_deferred,
    "load_pre": _before_load,
    "undo_pre": _forget,
    "redo_pre": _forget,
    "load_post": _after_load,
    "undo_post": _wake_guides,
    "redo_post": _wake_guides,
} | ({"blend_import_post": _after_append} if _HEARS_OF_APPENDING else {})


def _listen() -> None:
    for event, handler in (_HANDLERS | _LISTENERS).items():
        queue = getattr(handlers, event)
        if handler not in queue:
            queue.append(handlers.persistent(handler))
            _forget()  # A script may have cleared the list, and then edits have gone unheard.


def _stop_listening(event: str) -> None:
    """Blender 4 walks the running list by position, so only its last may remove any from it."""
    runtime().sessions.clear()
    running: list[Handler] = getattr(handlers, event)
    stays = _on_update in running and not _HEARS_OF_APPENDING
    if stays or running[-1] in _LISTENERS.values():
        _leave()
    elif _leave not in running:
        running.append(_leave)


def _leave(*_: object) -> None:
    """As a handler this may run an update later, when there may be something to follow again."""
    _remove(dict.fromkeys(_LISTENERS, _leave))
    if runtime().has_guides is False and not runtime().sessions:
        needed = () if _HEARS_OF_APPENDING else (_on_update,)
        _remove({event: each for event, each in _LISTENERS.items() if each not in needed})


def _move_to_end(event: str, handler: Handler) -> None:
    queue = getattr(handlers, event)
    if handler in queue[:-1]:
        queue.remove(handler)
        queue.append(handler)


def _remove(installed: Mapping[str, Handler]) -> None:
    for event, handler in installed.items():
        queue = getattr(handlers, event)
        if handler in queue:
            queue.remove(handler)


def register() -> None:
    if not sessions.is_started():
        sessions.replace(Runtime(_listen))
        # Blender keeps its data from an add-on that is still registering.
        if not bpy.app.background:
            wake_soon()
    if runtime().has_guides is not False:
        _listen()


def unregister() -> None:
    if not sessions.is_started():
        return
    updates.write_deferred()
    _remove(_HANDLERS | _LISTENERS)
    _remove(dict.fromkeys(_LISTENERS, _leave))
    for timer in (_wake_guides, updates.await_drop):
        if bpy.app.timers.is_registered(timer):
            bpy.app.timers.unregister(timer)
    sessions.replace(None)
