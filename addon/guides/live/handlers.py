"""Hears of edits, frames, undo and loading from Blender, and passes them on to `live`."""

from dataclasses import dataclass
from typing import Any

import bpy
from bpy.app import handlers
from bpy.types import Depsgraph, Scene

from ...scene.depsgraph_changes import Changes
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.index.level_index import cache
from ...scene.write.objects import is_guide
from . import updates as live

# Blender 4.2 has no handler for appending, so there only an update can show that a guide came.
_CAN_SLEEP = hasattr(handlers, "blend_import_post")


@dataclass
class _Known:
    file_has_guides: bool | None = None
    # Set while the frame handler gathers what other add-ons' handlers did.
    gathering: Changes | None = None


_known = _Known()


def _is_idle(depsgraph: Depsgraph) -> bool:
    """Whether there is nothing to follow. If so, stop listening, and cost nothing."""
    if _known.file_has_guides is None or (
        depsgraph.id_type_updated("SCENE") and depsgraph.id_type_updated("COLLECTION")
    ):
        _known.file_has_guides = any(map(is_guide, bpy.data.objects))
    if _known.file_has_guides or cache.level is not None:
        return False
    live.state.session = None
    for event, handler in _LISTENERS.items() if _CAN_SLEEP else ():
        # Blender may be walking this list, so taking out any but its last would skip another's.
        if (queue := getattr(handlers, event))[-1:] == [handler]:
            queue.pop()
    return True


def _on_update(_scene: Scene, depsgraph: Depsgraph) -> None:
    if _known.gathering is not None:
        _known.gathering.add(depsgraph)
    elif not _is_idle(depsgraph) and depsgraph.mode == "VIEWPORT":
        live.follow(_scene_of(depsgraph), Changes().add(depsgraph))


def _before_frame(*_: Any) -> None:
    # Other add-ons move things in this handler, as Sun Position does the Sun.
    _run_last(handlers.frame_change_post, _on_frame)


def _run_last(queue: list[Any], handler: Any) -> None:
    if handler in queue[:-1]:
        queue.remove(handler)
        queue.append(handler)


def _on_frame(_scene: Scene, depsgraph: Depsgraph) -> None:
    if _is_idle(depsgraph):
        return
    changes = Changes().add(depsgraph)
    if len(handlers.frame_change_post) > 1:
        _known.gathering = changes
        try:
            depsgraph.update()
        finally:
            _known.gathering = None
    if depsgraph.mode == "VIEWPORT":
        live.follow(_scene_of(depsgraph), changes)
    else:
        live.follow_render(_scene_of(depsgraph))


def _scene_of(depsgraph: Depsgraph) -> EvaluatedScene:
    assert depsgraph.scene is not None and depsgraph.view_layer is not None
    return EvaluatedScene(depsgraph.scene, depsgraph.view_layer, depsgraph)


def _forget(*_: Any) -> None:
    """Undo and loading free what the caches point to."""
    _known.file_has_guides = None
    live.forget()


def _restart(*_: Any) -> None:
    _forget()
    _listen()
    for obj in bpy.data.objects:
        # The tag brings an update, and with it our handler.
        if is_guide(obj):
            obj.update_tag(refresh={"OBJECT"})


def _before_load(*_: Any) -> None:
    _forget()
    _run_last(handlers.load_post, _after_load)  # Others prepare what drivers need to evaluate.


def _after_load(*_: Any) -> None:
    """Linked sources may have changed, and a file's first evaluation calls no handler."""
    _forget()
    _listen()
    if bpy.context.scene and any(map(is_guide, bpy.data.objects)):
        live.follow(EvaluatedScene.of_scene(bpy.context.scene), Changes())


def _after_import(*_: Any) -> None:
    _known.file_has_guides = None
    _listen()


# These run on every edit and frame, and only while there is something to follow.
_LISTENERS: dict[str, Any] = {
    "depsgraph_update_post": _on_update,
    "frame_change_pre": _before_frame,
    "frame_change_post": _on_frame,
}
_HANDLERS: dict[str, Any] = {
    "save_pre": live.write_deferred,
    "render_init": live.write_deferred,
    "load_pre": _before_load,
    "undo_pre": _forget,
    "redo_pre": _forget,
    "load_post": _after_load,
    "undo_post": _restart,
    "redo_post": _restart,
} | ({"blend_import_post": _after_import} if _CAN_SLEEP else {})


def _install(wanted: dict[str, Any]) -> None:
    """Scripts often clear Blender's handler lists, and a cache that heard nothing is stale."""
    for event, handler in wanted.items():
        if handler not in (queue := getattr(handlers, event)):
            queue.append(handlers.persistent(handler))
            _forget()


def _listen() -> bool:
    _install(_HANDLERS | _LISTENERS)
    return True


def register() -> None:
    if cache.watch is _listen:
        if _known.file_has_guides is not False:
            _listen()
        return
    cache.watch = _listen
    _listen()
    # Blender keeps its data from an add-on that is still registering.
    if not bpy.app.background:
        bpy.app.timers.register(_restart)


def unregister() -> None:
    live.write_deferred()
    for event, handler in (_HANDLERS | _LISTENERS).items():
        if handler in getattr(handlers, event):
            getattr(handlers, event).remove(handler)
    if bpy.app.timers.is_registered(_restart):
        bpy.app.timers.unregister(_restart)
    cache.watch = lambda: False
    _forget()
