"""What defines a reach map, and the part of the scene that it is about."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object

from ...core.arc.engines import engine_of
from ...core.arc.rules import Rules
from ...core.arc.stops import World
from ...core.floor.region import Region
from ...core.floor.solids import Solids
from ...core.geometry.arrays import Array, end_to_end
from ...core.geometry.constants import UP
from ...core.geometry.faces import Faces
from ...core.settings import declared
from ...scene import roles
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.index.obstacles import SceneObstacles
from ...scene.read.regions import region_of
from ..arc.compute import anchors_of, obstacles_of
from ..arc.guide import arcs_of
from ..arc.presets import resolve_teleport
from ..arc.settings import ArcSettings
from ..base.objects import require_source
from ..formats.properties import load
from ..formats.storage import data_of
from .settings import ReachSettings

SUNK_START = 0.1  # Meters that a start may lie under its floor.


@dataclass(frozen=True)
class ReachSetup:
    start: Object
    settings: ReachSettings
    guide: Object | None = None  # The map, whose own marks count too.
    box: Region | None = None  # Stands in for a region object that is not made yet.
    left_out: tuple[Object, ...] = ()  # Seals that are about to go, or to be made again.
    borrows_decisions: bool = False  # Whether those of the start's own maps count for it.

    @classmethod
    def from_arguments(
        cls, start: Object, settings: Mapping[str, object]
    ) -> tuple["ReachSetup", EvaluatedScene]:
        """What is not given comes from the start's own arc, if it has one."""
        scene = EvaluatedScene.of(start, roles.START)
        inherited: dict[str, object] = {}
        for arc in arcs_of(start, scene)[-1:]:
            stored = data_of(arc).arc
            inherited = {**load(stored, ArcSettings), "preset": stored.preset}
        if "preset" in settings:  # It stands for all of a game's rules.
            inherited = {name: inherited[name] for name in inherited.keys() - declared(Rules)}
        resolved = resolve_teleport(ReachSettings, {**inherited, **settings}, scene.meter)
        return cls(start, resolved, borrows_decisions=True), scene

    @classmethod
    def from_guide(cls, guide: Object, scene: EvaluatedScene) -> "ReachSetup":
        group = data_of(guide).reach
        settings = resolve_teleport(ReachSettings, load(group, ReachSettings), scene.meter)
        settings = replace(settings, preset=group.preset)
        return cls(require_source(guide, group.start, roles.START), settings, guide)

    def obstacles(self, scene: EvaluatedScene) -> SceneObstacles:
        left_out = [*self.left_out, *filter(None, [self.settings.region])]
        return obstacles_of(self.settings, scene, self.start, left_out)

    def region(self, scene: EvaluatedScene) -> Region | None:
        obj = self.settings.region
        return self.box if obj is None else region_of(obj, scene)

    def extent(self, scene: EvaluatedScene) -> tuple[Array, Array]:
        """Return where geometry matters.

        Arcs between a region's tiles stay over it, at any height.
        """
        region = self.region(scene)
        if region is None:
            return np.full(3, -np.inf), np.full(3, np.inf)
        rules = self.settings
        pad = (
            max(rules.player_radius, rules.footing)
            + rules.radius
            + rules.hand_reach
            + 0.01
            + engine_of(rules).look_around()
        )
        growth = np.array([pad, pad, np.inf])
        return region.low - growth, region.high + growth

    def solids(self, scene: EvaluatedScene) -> Solids:
        """Return the level's solids, for a player who is at the start."""
        rules = self.settings
        origin = scene.matrix(self.start, roles.START)[:3, 3]
        return Solids(self.obstacles(scene), origin + SUNK_START * UP, rules.step_height)

    def world(self, scene: EvaluatedScene, more: Faces | None = None) -> World:
        """Return all that is in its extent, and `more` faces that are not in the scene yet."""
        obstacles = self.obstacles(scene)
        extent = self.extent(scene)
        rules = self.settings
        faces = obstacles.faces_in(*extent)
        allowed = obstacles.allowed_in(*extent)
        if more is not None:
            faces = end_to_end([faces, more])
        anchors = anchors_of(rules, scene)[1]
        return World.of(
            rules, faces, self.solids(scene), allowed, anchors, obstacles.keep_out, has_margin=True
        )
