"""Draws shadow boxes, outlines, arcs and their workings in the viewport."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import bpy
import gpu
import numpy as np
from bpy.types import Object
from gpu_extras.batch import batch_for_shader
from mathutils.geometry import interpolate_bezier

from ..core.arc.parabola import UP
from ..core.geometry.arrays import Array
from ..guides.arc import guide as teleport
from ..guides.arc.compute import Trace
from ..guides.live import updates as live
from ..guides.shadow import guide as bounds
from ..guides.storage import FORMAT, SceneData, data_of, scene_data
from .panels.widgets import on_screen

# Pairs of points, a color, and a width in pixels.
Lines = tuple[Array, Sequence[float], float]

_RAY_COLOR, _HIT_COLOR = (1.0, 0.85, 0.2, 0.9), (1.0, 0.3, 1.0, 1.0)
_CIRCLE = np.array([(np.cos(a), np.sin(a), 0) for a in np.linspace(0, 2 * np.pi, 24, False)])
_SQUARE = np.column_stack([bounds.UNIT_SQUARE, np.zeros(4)])

_handles: list[Any] = []


def _draw() -> None:
    context: Any = bpy.context
    if (session := live.state.session) is None or session.scene.original != context.scene:
        return
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    gpu.state.blend_set("ALPHA")
    for pairs, color, width in _all_lines(context, session):
        shader.bind()
        shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
        shader.uniform_float("lineWidth", width)
        shader.uniform_float("color", color)
        points: Any = np.ascontiguousarray(pairs.reshape(-1, 3), np.float32)
        batch_for_shader(shader, "LINES", {"pos": points}).draw(shader)
    gpu.state.blend_set("NONE")


def _all_lines(context: Any, session: live.Session) -> Iterator[Lines]:
    style, space = scene_data(context.scene), context.space_data
    shown = space.overlay.show_overlays
    shown &= style.show_in_playback or not context.screen.is_animation_playing
    for guide in session.guides:
        data = data_of(guide)
        if data.problem or data.format > FORMAT or not guide.visible_get(viewport=space):
            continue
        watch = session.watches.get(guide.session_uid)
        answer = watch.answer if watch else None
        if data.kind == "SHADOW" and shown and style.show_shadows:
            yield from _shadow_lines(guide, answer, style)
        if guide.type == "CURVE" and shown and style.show_arcs:
            yield from _arc_lines(guide, style)
        if data.kind == "ARC" and answer:
            if guide.session_uid in session.deferred:
                yield _stand_in_lines(answer)  # It is the curve itself, so no switch hides it.
            if shown and style.show_arc_debug:
                yield from _debug_lines(answer)


def _shadow_lines(guide: Object, fit: Any, style: SceneData) -> Iterator[Lines]:
    if data_of(guide).shadow.shape == "HULL" and isinstance(guide.data, bpy.types.Mesh):
        corners = np.array([vertex.co[:] for vertex in guide.data.vertices]).reshape(2, -1, 3)
    else:
        corners = np.array([_SQUARE - UP / 2, _SQUARE + UP / 2])
    matrix = np.array(guide.matrix_world)
    bottom, top = corners @ matrix[:3, :3].T + matrix[:3, 3]
    outline = [_loop(fit.outline())] if fit else []
    yield np.vstack([_prism(bottom, top), *outline]), style.color, style.line_width


def _arc_lines(guide: Any, style: SceneData) -> Iterator[Lines]:
    """From afar the tube is thinner than a pixel, and selecting it hides its color."""
    pieces: list[Any] = []
    for spline in guide.data.splines:
        knots = spline.bezier_points[:]
        for a, b in pairwise(knots + knots[:1] * spline.use_cyclic_u):
            steps = 6 if spline.use_cyclic_u else spline.resolution_u
            points = interpolate_bezier(a.co, a.handle_right, b.handle_left, b.co, steps + 1)
            pieces += pairwise((guide.matrix_world @ point)[:] for point in points)
    if pieces:
        yield np.array(pieces), on_screen(guide.color), style.line_width


def _stand_in_lines(traced: Trace) -> Lines:
    landing = traced.landing
    points = landing.path.at(np.linspace(0, landing.time, max(traced.resolution, 2) + 1))
    ring = [_loop(landing.end + _CIRCLE * traced.rules.player_radius)] if landing.hit else []
    return np.vstack([_loop(points)[:-1], *ring]), on_screen(teleport.color(traced)), 3


def _debug_lines(traced: Trace) -> Iterator[Lines]:
    landing, rules = traced.landing, traced.rules
    if len(landing.rays):
        tick = 0.03 * rules.meter * UP
        joints = np.stack([landing.rays[:, 0] - tick, landing.rays[:, 0] + tick], axis=1)
        yield np.vstack([landing.rays, joints]), _RAY_COLOR, 1
    if landing.hit is None:
        return
    end, cross = landing.end, np.eye(3) * 0.08 * rules.meter
    normal = [[end, end + landing.hit.normal * 0.5 * rules.meter]]
    yield np.vstack([np.stack([end - cross, end + cross], axis=1), normal]), _HIT_COLOR, 2
    ring = end + _CIRCLE * rules.player_radius
    body = _prism(ring + rules.step_height * UP, ring + rules.player_height * UP, every=6)
    yield body, teleport.color(traced), 1.5


def _loop(points: Array) -> Array:
    return np.stack([points, np.roll(points, -1, axis=0)], axis=1)


def _prism(bottom: Array, top: Array, every: int = 1) -> Array:
    return np.vstack([_loop(bottom), _loop(top), np.stack([bottom, top], axis=1)[::every]])


def register() -> None:
    if not bpy.app.background:
        _handles.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW"))


def unregister() -> None:
    while _handles:
        bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
