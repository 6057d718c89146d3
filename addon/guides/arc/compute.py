"""Traces a teleport arc in the scene."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.arc.landing import Landing, Status, land
from ...core.arc.parabola import Parabola
from ...core.arc.rules import Rules
from ...core.geometry.arrays import Array
from ...scene.counters import work
from ...scene.evaluated_scene import EvaluatedScene, axis
from ...scene.index.level_index import cache
from ...scene.index.obstacles import SceneObstacles
from ..objects import source
from ..results import Arc, vector, vectors
from ..settings import ArcSettings
from ..storage import data_of, load
from .presets import resolve_teleport


@dataclass(frozen=True)
class Setup:
    """All that defines an arc guide."""

    controller: Object
    settings: ArcSettings

    @classmethod
    def given(cls, controller: Any, settings: Mapping[str, Any]) -> tuple["Setup", EvaluatedScene]:
        scene = EvaluatedScene.of(controller, "controller")
        return cls(controller, resolve_teleport(ArcSettings, settings, scene.meter)), scene

    @classmethod
    def stored(cls, guide: Object, scene: EvaluatedScene) -> "Setup":
        group = data_of(guide).arc
        settings = resolve_teleport(ArcSettings, load(group, ArcSettings), scene.meter)
        return cls(source(guide, group.controller, "controller"), settings)


@dataclass(frozen=True)
class Trace:
    landing: Landing
    rules: Rules
    resolution: int
    hit_object: Object | None
    reason: str

    def result(self) -> Arc:
        landing = self.landing
        normal = landing.hit.normal if landing.hit else None
        verdict = landing.status, self.reason
        return arc_result(
            landing.path, landing.time, normal, self.hit_object, verdict, self.resolution
        )


def arc_result(
    path: Parabola,
    time: float,
    normal: Array | None,
    hit_object: Object | None,
    verdict: tuple[Status, str],
    resolution: int,
) -> Arc:
    points = vectors(path.at(np.linspace(0, time, resolution + 1)))
    return Arc(
        status=verdict[0],
        start=points[0],
        velocity=vector(path.velocity),
        end=points[-1],
        time=time,
        normal=None if normal is None else vector(normal),
        hit_object=hit_object,
        points=points,
        reason=verdict[1],
    )


def rules_of(settings: Mapping[str, Any], meter: float) -> Rules:
    values = {**settings, "meter": meter}
    return Rules(**{field.name: values[field.name] for field in fields(Rules)})


def trace(setup: Setup, scene: EvaluatedScene) -> Trace:
    work["arcs traced"] += 1
    controller, settings = setup.controller, setup.settings
    matrix = scene.matrix(controller, "controller")
    velocity = _aim(controller, matrix, settings["forward"]) * settings["speed"]
    head = settings["head"]
    eyes = None if head is None else scene.matrix(head, "head")[:3, 3]
    level, rules = cache.get(scene), rules_of(settings, scene.meter)
    obstacles = SceneObstacles(level, (controller, head), settings["ignore"], settings["allowed"])
    landing = land(Parabola(matrix[:3, 3], velocity, settings["gravity"]), eyes, obstacles, rules)
    hit_object = obstacles.owner(landing.hit.owner) if landing.hit else None
    reason = explain(landing, rules, obstacles)
    return Trace(landing, rules, settings["resolution"], hit_object, reason)


def _aim(controller: Object, matrix: Array, forward: str) -> Array:
    if forward == "AUTO":
        is_arrow = controller.type == "EMPTY" and controller.empty_display_type == "SINGLE_ARROW"
        forward = "POS_Z" if is_arrow else "NEG_Z" if controller.type == "CAMERA" else "POS_Y"
    direction = axis(matrix, "XYZ".index(forward[-1]), controller, "controller")
    return direction if forward.startswith("POS") else -direction


def valid_reason(floor: str) -> str:
    return f'The player can stand on "{floor}".'


def explain(landing: Landing, rules: Rules, obstacles: SceneObstacles) -> str:
    row = landing.hit.owner if landing.culprit is None and landing.hit else landing.culprit
    plain = "" if row is None else obstacles.owner(row).name
    name = f'"{plain}"'
    match landing.status:
        case Status.BLOCKED:
            return f"{name} is between the head and the hand."
        case Status.NO_HIT:
            return "The arc hits nothing in its flight."
        case Status.TOO_STEEP if abs(landing.slope - math.pi / 2) < 0.01:
            return f"It hits a wall of {name}."
        case Status.TOO_STEEP if landing.slope > math.pi / 2:
            return f"It hits the underside of {name}."
        case Status.TOO_STEEP:
            slope, limit = math.degrees(landing.slope), math.degrees(rules.max_slope)
            return f"{name} slopes {slope:.1f}°, and the limit is {limit:.3g}°."
        case Status.NOT_ALLOWED if not rules.can_aim(landing.path.velocity[2]):
            return f"The aim is above the limit of {math.degrees(rules.max_pitch):.3g}°."
        case Status.NOT_ALLOWED:
            return f"{name} is not in the Allowed collection."
        case Status.NO_ROOM:
            return f"The body would touch {name}."
        case _:
            return valid_reason(plain)
