"""Makes and writes the curve of a Teleport Arc guide."""

import numpy as np
from bpy.types import Object

from ...core.arc.engines import engine_of
from ...core.arc.landing import Status
from ...core.arc.parabola import Parabola
from ...core.geometry.arrays import Array
from ...core.geometry.constants import UP
from ...core.settings import scaled, values_of
from ...scene.evaluated_scene import EvaluatedScene, lineage
from ...scene.write import curves
from ...scene.write.materials import Color
from ...scene.write.objects import assign, place
from ..base.notices import report
from ..base.objects import guides_in, new_guide, require_editable
from ..base.plans import Plan
from ..formats.arc import KIND
from ..formats.properties import save, store_message
from ..formats.storage import data_of
from ..formats.versioning import FORMAT
from .compute import ArcSetup, Trace, trace

GREEN: Color = (0.05, 0.8, 0.15, 1.0)
RED: Color = (0.9, 0.04, 0.03, 1.0)
_TUBE_RADIUS = 0.015  # Meters.
_DOT = 0.005  # Meters. Any smaller, and Blender merges the ring's points.
_SMALLEST_RING = 0.1  # Meters, so that a player with no radius still gets one.


def add(setup: ArcSetup, scene: EvaluatedScene) -> Plan[Object]:
    """Trace the arc, and return the plan that adds its guide."""
    traced = trace(setup, scene)
    require_editable(scene)
    name = f"{setup.controller.name} Arc"

    def apply() -> Object:
        guide = new_guide(scene, name, curves.new_curve(name, _TUBE_RADIUS * scene.meter), KIND)
        in_units = values_of(scaled(setup.settings, scene.meter))
        save(data_of(guide).arc, {**in_units, "controller": setup.controller})
        write(guide, scene, traced)
        return guide

    return Plan(apply)


def arcs_of(player: Object, scene: EvaluatedScene) -> list[Object]:
    """Return the arcs from an object's descendants, such as a rig's hands, and then its own."""
    found = []
    for guide in guides_in(scene.original):
        data = data_of(guide)
        is_arc = data.format <= FORMAT and data.kind == KIND
        if is_arc and player.session_uid in lineage(data.arc.controller):
            found.append(guide)
    return sorted(found, key=lambda guide: data_of(guide).arc.controller == player)


def write(guide: Object, scene: EvaluatedScene, traced: Trace) -> None:
    place(guide, scene, np.eye(4), np.ones(3))
    shapes = (
        splines(traced)
        if traced.landing.normal is not None or data_of(guide).baked
        else splines(traced)[:1]
    )
    curves.write_splines(
        guide, [shape * scene.meter for shape in shapes], traced.settings.resolution
    )
    curves.thicken(guide, traced.settings.radius * scene.meter)
    curves.paint(guide, color(traced))
    write_verdict(guide, traced, scene.meter)


def write_verdict(guide: Object, traced: Trace, meter: float) -> None:
    group = data_of(guide).arc
    landing = traced.landing
    travel = (landing.feet if landing.status is Status.VALID else landing.end) - landing.path.start
    assign(group, "status", landing.status.value)
    store_message(group, "reason", traced.reason)
    assign(group, "clutter", traced.clutter.name if traced.clutter else "")
    assign(group, "distance", float(np.hypot(*travel[:2])) * meter)
    assign(group, "rise", float(travel[2]) * meter)
    assign(group, "time", float(landing.time))
    assign(group, "slope", landing.slope)
    report(guide)


def splines(traced: Trace) -> list[Array]:
    """Return the flight, the ring where the player stands, and with some settings the way between.

    A miss has mere dots for the last two, for baked keys to move.
    """
    landing = traced.landing
    settings = traced.settings
    radius = _DOT if landing.normal is None else ring_radius(settings.player_radius)
    normal = UP if landing.normal is None else landing.normal
    found = hop_splines(landing.path, landing.time, landing.end, landing.feet, normal, radius)
    if engine_of(settings).may_end_off_the_floor() or settings.anchors:
        way = landing.feet - landing.end
        way = way if np.linalg.norm(way) > _DOT else _DOT * UP
        found.append(curves.flight_spline(landing.end + np.linspace(0, 1, 4)[:, None] * way))
    return found


def hop_splines(
    path: Parabola, time: float, end: Array, feet: Array, normal: Array, radius: float
) -> list[Array]:
    controls = path.bezier(time)
    controls[2:] += end - controls[3]
    return [curves.flight_spline(controls), curves.ring_spline(feet, normal, radius)]


def ring_radius(player_radius: float) -> float:
    return max(player_radius, _SMALLEST_RING)


def color(traced: Trace) -> Color:
    return GREEN if traced.landing.status is Status.VALID else RED


def collapse(guide: Object) -> None:
    curves.erase(guide)
    group = data_of(guide).arc
    assign(group, "status", Status.NO_HIT.value)
    assign(group, "reason", "")
