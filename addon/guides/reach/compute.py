"""Maps the reach of teleports in the scene."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.arc.batch_tracer import BatchTracer
from ...core.arc.engines import ENGINES
from ...core.arc.landing import Landing, Status, land
from ...core.arc.parabola import UP, Parabola
from ...core.arc.rules import Rules
from ...core.arc.stops import World
from ...core.errors import ShadowReachError
from ...core.geometry import boxes
from ...core.geometry.arrays import Array
from ...core.jobs import Job, stage
from ...core.reach import tiles
from ...core.reach.reach_map import ReachMap, map_tiles
from ...core.reach.tiles import Region, Tiles
from ...scene import roles
from ...scene.counters import work
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.index.obstacles import SceneObstacles
from ..arc.compute import anchors_of, flight_points, obstacles_of
from ..arc.presets import resolve_teleport
from ..arc.reasons import can_stand_on, explain, snaps_to
from ..objects import require_source
from ..properties import load
from ..results import Arc, MarkResult, vector
from ..storage import data_of
from . import marks
from .judge import Judge
from .marks import Judged
from .settings import ReachSettings

MAX_TRIANGLES = 5_000_000
TILES_SHARE = 0.15  # Of the progress. The rest is the search.
_SUNK_START = 0.1  # Meters that a start may lie under its floor.


@dataclass(frozen=True)
class Setup:
    """All that defines a reach map."""

    start: Object
    settings: ReachSettings

    @classmethod
    def from_arguments(
        cls, start: Object, settings: Mapping[str, object]
    ) -> tuple["Setup", EvaluatedScene]:
        scene = EvaluatedScene.of(start, roles.START)
        return cls(start, resolve_teleport(ReachSettings, settings, scene.meter)), scene

    @classmethod
    def from_guide(cls, guide: Object, scene: EvaluatedScene) -> "Setup":
        group = data_of(guide).reach
        settings = resolve_teleport(ReachSettings, load(group, ReachSettings), scene.meter)
        return cls(require_source(guide, group.start, roles.START), settings)

    def obstacles(self, scene: EvaluatedScene) -> SceneObstacles:
        settings = self.settings
        return obstacles_of(settings, scene, (self.start, settings.head), settings.region)

    def region(self, scene: EvaluatedScene) -> Region | None:
        return None if (obj := self.settings.region) is None else _region(obj, scene)

    def judge(
        self, reach: ReachMap, scene: EvaluatedScene, made_with: ReachSettings | None = None
    ) -> list[Judged]:
        """The scene's marks against a map, which may have been made with other settings."""
        if not marks.marks_in(scene.original):
            return []
        rules = made_with or self.settings
        anchors = anchors_of(self.settings, scene)[1]
        return Judge(reach, rules, self.obstacles(scene), self.region(scene), anchors).judge_all(
            scene
        )

    def extent(self, scene: EvaluatedScene) -> tuple[Array, Array]:
        """Where geometry matters. Arcs between a region's tiles stay over it, at any height."""
        if (region := self.region(scene)) is None:
            return np.full(3, -np.inf), np.full(3, np.inf)
        rules = self.settings
        pad = (
            max(rules.player_radius, rules.footing)
            + rules.radius
            + (0.01 + ENGINES[rules.tracing].aside) * scene.meter
        )
        growth = np.array([pad, pad, np.inf])
        return region.low - growth, region.high + growth


@dataclass(frozen=True)
class Reach:
    """Areas are seen from above. A point counts as on the floor that is under it."""

    reachable_area: float
    unreachable_area: float
    no_return_area: float  # The part of the reachable area with no way back.
    most_hops: int
    marks: tuple[MarkResult, ...]
    _map: ReachMap = field(repr=False, compare=False)
    _rules: Rules = field(repr=False, compare=False)
    _floors: list[tuple[Object, str]] = field(repr=False, compare=False)
    _resolution: int = field(repr=False, compare=False)

    def hops_to(self, point: Iterable[float]) -> int | None:
        """The least number of hops, or None if the point is out of reach."""
        return self._map.hops_at(self._tile(point))

    def can_return(self, point: Iterable[float]) -> bool:
        """Whether the point is in reach and has a way back to the start."""
        tile = self._tile(point)
        return tile is not None and bool(self._map.can_return[tile])

    def route_to(self, point: Iterable[float]) -> list[Arc]:
        """The arcs of a shortest route. Empty at the start, and out of reach."""
        tile = self._tile(point)
        return [self._hop(landing) for landing in ([] if tile is None else self._map.route(tile))]

    def _hop(self, tile: int) -> Arc:
        reach, (floor, reason) = self._map, self._floors[tile]
        path, time = reach.flight(tile, self._rules.gravity), float(reach.times[tile])
        points = flight_points(path, time, reach.flight_end(tile, self._rules), self._resolution)
        return Arc(
            status=Status.VALID,
            start=points[0],
            velocity=vector(path.velocity),
            end=points[-1],
            time=time,
            normal=vector(reach.normals[tile]),
            hit_object=floor,
            points=points,
            reason=reason,
            landing=vector(reach.points[tile]),
        )

    def _tile(self, point: Iterable[float]) -> int | None:
        return self._map.tile_at(as_point(point), self._rules)


@dataclass(frozen=True)
class Survey:
    reach: ReachMap
    rules: Rules
    floors: list[tuple[Object, str]]  # What each tile lies on, and the reason of a hop to it.

    def result(self, setup: Setup, scene: EvaluatedScene) -> Reach:
        return Reach(
            **totals(self.reach),
            marks=tuple(each.result for each in setup.judge(self.reach, scene)),
            _map=self.reach,
            _rules=self.rules,
            _floors=self.floors,
            _resolution=setup.settings.resolution,
        )


def as_point(point: Iterable[float]) -> Array:
    try:
        location = np.array([float(value) for value in point])
    except (TypeError, ValueError):
        location = np.empty(0)
    if location.shape != (3,) or not np.isfinite(location).all():
        raise ShadowReachError(
            "{value} is not a point. Give three finite coordinates.", value=repr(point)
        )
    return location


def totals(reach: ReachMap) -> dict[str, Any]:
    return {
        "reachable_area": reach.area(reach.hops >= 0),
        "unreachable_area": reach.area(reach.hops < 0),
        "no_return_area": reach.area(reach.traps),
        "most_hops": int(reach.hops.max()),
    }


def survey(setup: Setup, scene: EvaluatedScene) -> Job[Survey]:
    settings = rules = setup.settings
    obstacles, region, size = setup.obstacles(scene), setup.region(scene), settings.tile_size
    extent = setup.extent(scene)
    if (count := obstacles.triangle_count(*extent)) > MAX_TRIANGLES:
        raise ShadowReachError(
            "The level has {count:,} triangles, and the limit is {limit:,}. "
            "Put foliage and clutter in the ignore collection, or set a smaller region.",
            count=count,
            limit=MAX_TRIANGLES,
        )
    footing = _footing(setup.start, scene, obstacles, rules)
    if region is not None and not region.contains(footing.feet[:, None])[0]:
        raise ShadowReachError(
            'The floor under the start "{name}" is outside the region. '
            "Move the start into it, or enlarge the region.",
            name=setup.start.name,
        )
    faces = obstacles.faces_in(*extent)
    tiles.check_size(faces, rules, size, region)
    yield 0.0
    (anchors, origins), allowed = anchors_of(settings, scene), obstacles.allowed_in(*extent)
    tracer = BatchTracer(faces, rules)
    world = World(
        tracer, None if allowed is None else BatchTracer(allowed, rules, careful=False), origins
    )
    assert footing.normal is not None
    start = Tiles.at(
        tracer, footing.feet[:, None], footing.normal[:, None], np.array([footing.owner])
    )
    finding = tiles.find(world, tiles.floors_of(faces, rules, allowed), size, region, start)
    found = yield from stage(finding, 0, TILES_SHARE)
    if not ENGINES[rules.tracing].passes_walls:
        found = tiles.outside_solids(tracer, found, obstacles)
    found = tiles.with_anchors(world, found, region)
    searched = map_tiles(world, found, size, settings.hand_height, settings.max_hops)
    reach = yield from stage(searched, TILES_SHARE, 1)
    work["flights traced"] += tracer.flights_traced
    owners = {
        row: anchors[-1 - row] if row < 0 else obstacles.owner(row)
        for row in np.unique(found.owners).tolist()
    }
    floors = {
        row: (obj, str((snaps_to if row < 0 else can_stand_on)(obj.name)))
        for row, obj in owners.items()
    }
    return Survey(reach, rules, [floors[row] for row in found.owners.tolist()])


def _footing(
    start: Object, scene: EvaluatedScene, obstacles: SceneObstacles, rules: Rules
) -> Landing:
    """The start's floor, judged as the landing of an arc straight down."""
    above = scene.matrix(start, roles.START)[:3, 3] + _SUNK_START * rules.meter * UP
    falling = replace(
        rules, max_time=1e9, time_limit="FIXED", tracing="EXACT", radius=0, max_rise=0, max_drop=0
    )
    landing = land(Parabola(above, -UP * rules.speed, 0), None, obstacles, falling)
    if landing.status is Status.NO_HIT:
        raise ShadowReachError(
            'There is no floor under the start "{name}". Move it over a visible floor.',
            name=start.name,
        )
    if landing.status is not Status.VALID:
        raise ShadowReachError(
            'There is no room to stand at the start "{name}". '
            "{reason} Move the start to clear, level floor.",
            name=start.name,
            reason=explain(landing, rules, obstacles),
        )
    return landing


def _region(obj: Object, scene: EvaluatedScene) -> Region:
    matrix = scene.matrix(obj, roles.REGION)[:3]
    if obj.type == "EMPTY":
        center, half = np.zeros(3), np.full(3, obj.empty_display_size)
    else:
        corners = np.array(obj.evaluated_get(scene.depsgraph).bound_box)
        center, half = corners.mean(axis=0), np.ptp(corners, axis=0) / 2
    origin, axes = matrix[:, :3] @ center + matrix[:, 3], matrix[:, :3] * half
    if not axes[:, 2].any():
        axes[2, 2] = 1e9  # A flat region, such as a plane, has no limit in height.
    if np.linalg.matrix_rank(axes / np.maximum(np.abs(axes).max(axis=0), 1e-30)) < 3:
        raise ShadowReachError(
            'The region "{name}" has no size. Use a cube Empty or a mesh, with a scale.',
            name=obj.name,
        )
    inverse, unit = np.linalg.inv(axes), np.ones((3, 1))
    low, high = boxes.placed(np.column_stack([axes, origin])[None], -unit, unit)
    return Region(np.column_stack([inverse, -inverse @ origin]), low[:, 0], high[:, 0])
