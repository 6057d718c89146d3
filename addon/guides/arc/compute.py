"""Traces a teleport arc in the scene."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...core.arc.landing import Landing, Status, land
from ...core.arc.parabola import Parabola
from ...core.arc.rules import Rules
from ...core.geometry.arrays import Array
from ...core.messages import Message
from ...scene import roles
from ...scene.counters import work
from ...scene.evaluated_scene import EvaluatedScene, axis
from ...scene.index.obstacles import SceneObstacles
from ..live.state import runtime
from ..objects import require_source
from ..properties import load
from ..results import Arc, vector, vectors
from ..storage import data_of
from .presets import resolve_teleport
from .settings import ArcSettings


@dataclass(frozen=True)
class Setup:
    """All that defines an arc guide."""

    controller: Object
    settings: ArcSettings

    @classmethod
    def from_arguments(
        cls, controller: Object, settings: Mapping[str, object]
    ) -> tuple["Setup", EvaluatedScene]:
        scene = EvaluatedScene.of(controller, roles.CONTROLLER)
        return cls(controller, resolve_teleport(ArcSettings, settings, scene.meter)), scene

    @classmethod
    def from_guide(cls, guide: Object, scene: EvaluatedScene) -> "Setup":
        stored = data_of(guide).arc
        settings = resolve_teleport(ArcSettings, load(stored, ArcSettings), scene.meter)
        return cls(require_source(guide, stored.controller, roles.CONTROLLER), settings)


@dataclass(frozen=True)
class Trace:
    landing: Landing
    settings: ArcSettings
    hit_object: Object | None
    reason: Message

    def result(self) -> Arc:
        landing = self.landing
        normal = landing.hit.normal if landing.hit else None
        verdict = landing.status, self.reason
        return arc_result(
            landing.path, landing.time, normal, self.hit_object, verdict, self.settings.resolution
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
        reason=str(verdict[1]),
    )


def trace(setup: Setup, scene: EvaluatedScene) -> Trace:
    work["arcs traced"] += 1
    controller, settings, head = setup.controller, setup.settings, setup.settings.head
    matrix = scene.matrix(controller, roles.CONTROLLER)
    velocity = _aim(controller, matrix, settings.forward) * settings.speed
    eyes = None if head is None else scene.matrix(head, roles.HEAD)[:3, 3]
    level = runtime().index(scene)
    obstacles = SceneObstacles(level, (controller, head), settings.ignore, settings.allowed)
    landing = land(Parabola(matrix[:3, 3], velocity, settings.gravity), eyes, obstacles, settings)
    hit_object = obstacles.owner(landing.hit.owner) if landing.hit else None
    return Trace(landing, settings, hit_object, explain(landing, settings, obstacles))


def _aim(controller: Object, matrix: Array, forward: str) -> Array:
    if forward == "AUTO":
        is_arrow = controller.type == "EMPTY" and controller.empty_display_type == "SINGLE_ARROW"
        forward = "POS_Z" if is_arrow else "NEG_Z" if controller.type == "CAMERA" else "POS_Y"
    direction = axis(matrix, "XYZ".index(forward[-1]), controller, roles.CONTROLLER)
    return direction if forward.startswith("POS") else -direction


def valid_reason(floor: str) -> Message:
    return Message('The player can stand on "{name}".', name=floor)


def explain(landing: Landing, rules: Rules, obstacles: SceneObstacles) -> Message:
    row = landing.hit.owner if landing.culprit is None and landing.hit else landing.culprit
    name = "" if row is None else obstacles.owner(row).name
    match landing.status:
        case Status.BLOCKED:
            return Message('"{name}" is between the head and the hand.', name=name)
        case Status.NO_HIT:
            return Message("The arc hits nothing in its flight.")
        case Status.TOO_STEEP if abs(landing.slope - math.pi / 2) < 0.01:
            return Message('It hits a wall of "{name}".', name=name)
        case Status.TOO_STEEP if landing.slope > math.pi / 2:
            return Message('It hits the underside of "{name}".', name=name)
        case Status.TOO_STEEP:
            return Message(
                '"{name}" slopes {slope:.1f}°, and the limit is {limit:.3g}°.',
                name=name,
                slope=math.degrees(landing.slope),
                limit=math.degrees(rules.max_slope),
            )
        case Status.NOT_ALLOWED if not rules.can_aim(landing.path.velocity[2]):
            limit = math.degrees(rules.max_pitch)
            return Message("The aim is above the limit of {limit:.3g}°.", limit=limit)
        case Status.NOT_ALLOWED:
            return Message('"{name}" is not in the Allowed collection.', name=name)
        case Status.NO_ROOM if landing.is_buried:
            return Message(
                'The player would stand inside "{name}". If that is a room, flip its normals.',
                name=name,
            )
        case Status.NO_ROOM:
            return Message('The body would touch "{name}".', name=name)
        case _:
            return valid_reason(name)
