"""Draws the guides' lines in the viewport."""

from collections.abc import Iterator
from typing import Any, cast

import blf
import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ..core.messages import Message
from ..guides import kinds
from ..guides.base.kind import LiveKind
from ..guides.base.lines import Lines
from ..guides.base.session import REST_SECONDS, Session, runtime
from ..guides.formats.storage import data_of, scene_data
from ..guides.live.handlers import wake_soon
from ..guides.live.updates import is_dragging
from ..guides.reach import section
from ..scene import viewport_slice
from ..scene.evaluated_scene import main_layer
from ..scene.stub_types import FullContext
from .language import localized

_HINT_COLOR = (1.0, 0.8, 0.1, 1.0)
_handles: list[object] = []


def _draw() -> None:
    context = cast(FullContext, bpy.context)
    session = runtime().known_session(context.scene)
    if session is None:
        return
    if session.scene.layer != main_layer(context.scene):
        wake_soon()
        return
    if not session.is_at_rest and not bpy.app.timers.is_registered(_redraw):
        bpy.app.timers.register(_redraw, first_interval=REST_SECONDS)
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    gpu.state.blend_set("ALPHA")
    for lines in _all_lines(context, session):
        shader.bind()
        shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
        shader.uniform_float("lineWidth", lines.width)
        shader.uniform_float("color", lines.color)
        points: Any = np.ascontiguousarray(lines.pairs.reshape(-1, 3), np.float32)
        batch_for_shader(shader, "LINES", {"pos": points}).draw(shader)
    gpu.state.blend_set("NONE")


def _all_lines(context: FullContext, session: Session) -> Iterator[Lines]:
    style = scene_data(context.scene)
    space = context.space_data
    shown = space.overlay.show_overlays
    shown &= style.show_in_playback or not context.screen.is_animation_playing
    if shown and (height := viewport_slice.height_in(space)) is not None:
        yield from section.lines(session, height)
    for guide in session.guides:
        kind = kinds.kind_among(guide, kinds.ALL)
        if kind is None or data_of(guide).problem or not guide.visible_get(viewport=space):
            continue
        if shown:
            yield from kind.lines(guide, style)
        if isinstance(kind, LiveKind) and (answer := session.answers.get(guide.session_uid)):
            in_meters: list[Lines] = []
            if guide.session_uid in session.deferred:
                in_meters += kind.stand_in_lines(answer)  # It is the guide, so no switch hides it.
            if shown:
                in_meters += kind.answer_lines(answer, style)
            if shown and is_at_rest(context, session):
                in_meters += kind.resting_lines(answer, style)
            yield from (lines.scaled(session.scene.meter) for lines in in_meters)


def is_at_rest(context: FullContext, session: Session) -> bool:
    """Return whether there is time to work out what is only for show."""
    return session.is_at_rest and not context.screen.is_animation_playing and not is_dragging()


def _redraw() -> None:
    windows = cast(FullContext, bpy.context).window_manager.windows
    for area in (area for window in windows for area in window.screen.areas):
        if area.type == "VIEW_3D":
            area.tag_redraw()


def _draw_hint() -> None:
    """Say why a live guide does not move, where the user is looking."""
    context = cast(FullContext, bpy.context)
    session = runtime().known_session(context.scene)
    if session is None or not session.held_back:
        return
    if not any(
        guide.session_uid in session.held_back and guide.select_get() for guide in session.guides
    ):
        return
    hint = Message("A live guide follows the scene. Move what it is made from, or switch Live off.")
    text = localized(hint)
    scale = context.preferences.system.ui_scale or 1
    blf.size(0, 15 * scale)
    blf.color(0, *_HINT_COLOR)
    blf.position(0, (context.region.width - blf.dimensions(0, text)[0]) / 2, 60 * scale, 0)
    blf.draw(0, text)


def register() -> None:
    if not bpy.app.background:
        add_handler = bpy.types.SpaceView3D.draw_handler_add
        _handles.append(add_handler(_draw, (), "WINDOW", "POST_VIEW"))
        _handles.append(add_handler(_draw_hint, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    while _handles:
        bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
    if bpy.app.timers.is_registered(_redraw):
        bpy.app.timers.unregister(_redraw)
