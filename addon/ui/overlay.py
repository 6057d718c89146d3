"""Draws the guides' lines in the viewport."""

from collections.abc import Iterator
from typing import Any, cast

import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ..guides import kinds
from ..guides.base.kind import LiveKind
from ..guides.base.lines import Lines
from ..guides.formats.storage import data_of, scene_data
from ..guides.live.handlers import wake_soon
from ..guides.live.state import Session, runtime
from ..guides.reach import section
from ..scene import viewport_slice
from ..scene.evaluated_scene import main_layer
from ..scene.stub_types import FullContext

_handles: list[object] = []


def _draw() -> None:
    context = cast(FullContext, bpy.context)
    session = runtime().known_session(context.scene)
    if session is None:
        return
    if session.scene.layer != main_layer(context.scene):
        wake_soon()
        return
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
            if guide.session_uid in session.deferred:
                yield from kind.stand_in_lines(answer)  # It is the guide, so no switch hides it.
            if shown:
                yield from kind.answer_lines(answer, style)


def register() -> None:
    if not bpy.app.background:
        _handles.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW"))


def unregister() -> None:
    while _handles:
        bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
