"""Traces a teleport arc in the scene."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...core.arc.engines import engine_of
from ...core.arc.landing import Landing, Status, land
from ...core.arc.parabola import Parabola
from ...core.arc.rules import Rules
from ...core.arc.stops import Cause
from ...core.geometry.arrays import Array
from ...core.messages import Message
from ...scene import roles
from ...scene.counters import work
from ...scene.evaluated_scene import EvaluatedScene, axis
from ...scene.index.obstacles import Roles, SceneObstacles
from ..base.objects import require_source
from ..base.session import runtime
from ..base.vectors import vector, vectors
from ..formats.properties import load
from ..formats.storage import data_of
from ..marks.volumes import marked_volumes
from . import one_player
from .presets import resolve_teleport
from .reasons import clutter_of, explain
from .results import Arc
from .settings import ArcSettings


@dataclass(frozen=True)
class ArcSetup:
    """All that defines an arc guide."""

    controller: Object
    settings: ArcSettings

    @classmethod
    def from_arguments(
        cls, controller: Object, settings: Mapping[str, object]
    ) -> tuple["ArcSetup", EvaluatedScene]:
        scene = EvaluatedScene.of(controller, roles.CONTROLLER)
        return cls(controller, resolve_teleport(ArcSettings, settings, scene.meter)), scene

    @classmethod
    def for_new_guide(
        cls, controller: Object, settings: Mapping[str, object]
    ) -> tuple["ArcSetup", EvaluatedScene]:
        """The rules that are not given come from the controller's map, if it has one."""
        EvaluatedScene.of(controller, roles.CONTROLLER)
        audited = None if "preset" in settings else one_player.map_of(controller)
        if audited:
            stored = data_of(audited).reach
            settings = {**load(stored, Rules), "preset": stored.preset, **settings}
        return cls.from_arguments(controller, settings)

    @classmethod
    def from_guide(cls, guide: Object, scene: EvaluatedScene) -> "ArcSetup":
        stored = data_of(guide).arc
        settings = resolve_teleport(ArcSettings, load(stored, ArcSettings), scene.meter)
        return cls(require_source(guide, stored.controller, roles.CONTROLLER), settings)


@dataclass(frozen=True)
class Trace:
    landing: Landing
    settings: ArcSettings
    hit_object: Object | None
    reason: Message
    clutter: Object | None  # What is in the way, and may well be only for looks.

    def result(self, meter: float) -> Arc:
        landing = self.landing
        flight = flight_points(landing.path, landing.time, landing.end, self.settings.resolution)
        points = vectors(flight * meter)
        return Arc(
            status=landing.status,
            start=points[0],
            velocity=vector(landing.path.velocity * meter),
            end=points[-1],
            time=landing.time,
            normal=None if landing.normal is None else vector(landing.normal),
            hit_object=self.hit_object,
            points=points,
            reason=str(self.reason),
            landing=vector(landing.feet * meter) if landing.status is Status.VALID else None,
        )


def flight_points(path: Parabola, time: float, end: Array, resolution: int) -> Array:
    """An engine's end lies on its chord, a little off the parabola."""
    return np.vstack([path.at(np.linspace(0, time, resolution, endpoint=False)), end])


def obstacles_of(
    settings: ArcSettings,
    scene: EvaluatedScene,
    player: Object,
    left_out: Iterable[Object] = (),
) -> SceneObstacles:
    engine = engine_of(settings)
    colliders = engine.colliders(settings.colliders, settings.allowed)
    parts = Roles(settings.allowed, colliders, settings.blockers, settings.materials, engine.sees)
    own = (player, settings.head)
    volumes = [*marked_volumes(scene, player), *left_out]
    return SceneObstacles(runtime().index(scene), own, settings.ignore, parts, volumes)


def anchors_of(settings: ArcSettings, scene: EvaluatedScene) -> tuple[list[Object], Array]:
    """Return the anchors, and their (3, K) origins.

    One's children are its looks, not more anchors.
    """
    members = list(settings.anchors.all_objects) if settings.anchors else []
    anchors = [obj for obj in members if obj.parent not in members]
    origins = [scene.to_meters(obj)[:3, 3] for obj in anchors]
    return anchors, np.array(origins, float).reshape(-1, 3).T


def trace(setup: ArcSetup, scene: EvaluatedScene) -> Trace:
    work["arcs traced"] += 1
    controller = setup.controller
    settings = setup.settings
    head = setup.settings.head
    matrix = scene.matrix(controller, roles.CONTROLLER)
    aim = _aim(controller, matrix, settings.forward)
    eyes = None
    if head is not None:
        head_matrix = scene.matrix(head, roles.HEAD)
        eyes = head_matrix[:3, 3]
        is_backward = bool(_aim(head, head_matrix, "AUTO") @ aim <= 0)
        settings = engine_of(settings).for_gaze(settings, is_backward)
    obstacles = obstacles_of(settings, scene, controller)
    (anchors, origins) = anchors_of(settings, scene)
    path = Parabola(matrix[:3, 3], aim * settings.speed, settings.gravity)
    landing = land(path, eyes, obstacles, settings, origins)
    anchor = None if landing.anchor is None else anchors[landing.anchor]
    row = (
        landing.culprit
        if landing.owner is None and landing.cause is not Cause.HEAD_BLOCKED
        else landing.owner
    )
    hit_object = anchor or (None if row is None else obstacles.owner(row))
    reason = explain(landing, settings, obstacles, anchor.name if anchor else "")
    blamed = landing.owner if landing.culprit is None else landing.culprit
    return Trace(
        landing, settings, hit_object, reason, clutter_of(landing.cause, blamed, obstacles)
    )


def _aim(controller: Object, matrix: Array, forward: str) -> Array:
    if forward == "AUTO":
        is_arrow = controller.type == "EMPTY" and controller.empty_display_type == "SINGLE_ARROW"
        forward = "POS_Z" if is_arrow else "NEG_Z" if controller.type == "CAMERA" else "POS_Y"
    direction = axis(matrix, "XYZ".index(forward[-1]), controller, roles.CONTROLLER)
    return direction if forward.startswith("POS") else -direction
