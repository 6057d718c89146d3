"""Maps the reach of teleports in the scene."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.arc.engines import engine_of
from ...core.arc.landing import Landing, Status, land
from ...core.arc.parabola import Parabola
from ...core.arc.rules import Rules
from ...core.arc.stops import World
from ...core.errors import ShadowReachError
from ...core.floor import tiles
from ...core.floor.making import tiling
from ...core.floor.region import Region
from ...core.floor.strides import Walker
from ...core.floor.surface import SAME_FLOOR
from ...core.floor.tiles import Tiles
from ...core.geometry.arrays import Array, end_to_end
from ...core.geometry.constants import DECAL, UP
from ...core.geometry.faces import NO_OWNER, Faces
from ...core.jobs import Job, stage
from ...core.reach import landing_tiles
from ...core.reach.changes import Digest
from ...core.reach.mapping import Mapping
from ...core.reach.reach_map import ReachMap
from ...core.reach.referee import Referee
from ...core.reach.replay import Earlier
from ...scene import roles
from ...scene.counters import work
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.index.obstacles import SceneObstacles
from ..arc.compute import anchors_of
from ..arc.reasons import can_stand_on, explain, lands_on_nothing, snaps_to
from ..base.map_settings import MAX_TRIANGLES
from . import movers
from .doubts import Doubts
from .settings import ReachSettings
from .setup import SUNK_START, ReachSetup

TILES_SHARE = 0.15  # Of the progress. The rest is the search.
_FEW_TILES = 50_000
_DETOUR = 5.0  # Meters.
_FARTHEST = 50_000.0  # Meters from the origin. There, float32 has steps of 4 mm.


@dataclass(frozen=True)
class Survey:
    """A map that was just made, with the level that it was made of."""

    reach: ReachMap
    world: World
    rows: Array  # Of the level, that each tile lies on. See `floors_of`.


def totals(reach: ReachMap) -> dict[str, Any]:
    return {
        "reachable_area": reach.area(reach.hops >= 0),
        "unreachable_area": reach.area(reach.hops < 0),
        "no_return_area": reach.area(reach.traps),
        "most_hops": int(reach.hops.max()),
        "aims_tested": reach.aims_tested,
    }


def survey(
    setup: ReachSetup,
    scene: EvaluatedScene,
    more: Faces | None = None,
    earlier: ReachMap | None = None,
) -> Job[Survey]:
    """`more` are blockers that are not in the scene yet.

    `earlier` is a map with the same settings to build on, of the level as it was.
    """
    settings = rules = setup.settings
    region = setup.region(scene)
    size = settings.tile_size
    count = setup.obstacles(scene).triangle_count(*setup.extent(scene))
    if count > MAX_TRIANGLES:
        raise ShadowReachError(
            "The level has {count:,} triangles, and the limit is {limit:,}. "
            "Put foliage and clutter in the ignore collection, or set a smaller region.",
            count=count,
            limit=MAX_TRIANGLES,
        )
    # Before the level is read, because stepping through frames outdates that.
    travels = yield from stage(movers.travels(setup, scene), 0, 0)
    obstacles = setup.obstacles(scene)
    footing = _footing(setup.start, scene, obstacles, rules)
    if region is not None and not region.contains(footing.feet[:, None])[0]:
        raise ShadowReachError(
            'The floor under the start "{name}" is outside the region. '
            "Move the start into it, or enlarge the region.",
            name=setup.start.name,
        )
    world = setup.world(scene, more)
    tracer = world.solid
    tiles.check_count(
        tiles.count_by_area(tracer.faces, tiles.floors_of(tracer.faces, rules), size, region)
    )
    yield 0.0
    assert footing.normal is not None
    start = Tiles.at(
        tracer, footing.feet[:, None], footing.normal[:, None], np.array([footing.owner])
    )
    referee = Referee(world, size)
    walker = Walker(tracer, size, settings.walk_slope)
    found = yield from stage(_tiles(referee, walker, settings, region, start), 0, TILES_SHARE)
    found = landing_tiles.with_anchors(world, found, region)
    mapping = Mapping(world, referee, region, settings.player)
    digest = Digest.of(end_to_end([each.faces for each in (tracer, world.allowed) if each]))
    basis = None
    if earlier and earlier.digest:
        basis = Earlier(earlier, digest.changes_from(earlier.digest))
    reach, rows = yield from stage(mapping.run(walker, found, basis), TILES_SHARE, 0.97)
    reach = replace(reach, digest=digest)
    work["flights traced"] += tracer.flights_traced
    questions = Doubts(setup, scene, obstacles, world, mapping.playtest, reach)
    reach = replace(reach, doubts=(yield from stage(questions.find(travels), 0.97, 1)))
    return Survey(reach, world, rows)


def rows_under(reach: ReachMap, world: World) -> Array:
    """Return the `rows` that a survey would have, for a stored map."""
    points = reach.points.T
    faces = world.solid.ground_at(points, SAME_FLOOR)[2]
    rows: Array = np.append(world.solid.faces.owners, NO_OWNER)[faces]
    for number, anchor in enumerate(world.anchors.T):
        rows[np.abs(points.T - anchor).max(axis=1) < DECAL] = -1 - number
    return rows


def floors_of(
    rows: Array, setup: ReachSetup, scene: EvaluatedScene
) -> list[tuple[Object | None, str]]:
    """Return what each tile lies on, and the reason of a hop to it. Anchor k has row -1 - k."""
    anchors = anchors_of(setup.settings, scene)[0]
    obstacles = setup.obstacles(scene)

    def floor_of(row: int) -> tuple[Object | None, str]:
        if row == NO_OWNER:
            return None, str(lands_on_nothing(setup.settings))
        obj = anchors[-1 - row] if row < 0 else obstacles.owner(row)
        return obj, str((snaps_to if row < 0 else can_stand_on)(obj.name))

    floors = {row: floor_of(row) for row in np.unique(rows).tolist()}
    return [floors[row] for row in rows.tolist()]


def _tiles(
    referee: Referee, walker: Walker, rules: ReachSettings, region: Region | None, start: Tiles
) -> Job[Tiles]:
    """Return those to land on, and then those that can only be walked over."""
    tracer = walker.tracer
    faces = tracer.faces
    size = rules.tile_size
    every = np.ones(len(faces), bool)
    found = yield from stage(landing_tiles.find(referee, tracer, every, region, start), 0, 0.8)
    floors = np.flatnonzero(walker.walkable)
    around = region
    if rules.walk:
        tiles.check_count(tiles.count_by_area(faces, floors, size, region))
    elif tiles.count_by_area(faces, floors, size, region) > _FEW_TILES + 3 * len(found):
        # Only the findings need these, which is not worth a search of a huge ground.
        around = Region.between(
            found.points.min(axis=1) - _DETOUR, found.points.max(axis=1) + _DETOUR
        )
        if tiles.count_by_area(faces, floors, size, around) > _FEW_TILES + 3 * len(found):
            floors = tiles.floors_of(faces, rules)

    def can_walk_on(feet: Array, *_: Array) -> Array:
        fits = walker.has_room(feet)
        fits[fits] = engine_of(rules).solids_around(feet[:, fits], referee.world) < 0
        return fits

    footholds = tiling.with_footholds(tracer, floors, size, around, found, can_walk_on)
    return (yield from stage(footholds, 0.8, 1))


def _footing(
    start: Object, scene: EvaluatedScene, obstacles: SceneObstacles, rules: Rules
) -> Landing:
    """Return the start's floor, judged as the landing of an arc straight down."""
    above = scene.matrix(start, roles.START)[:3, 3] + SUNK_START * UP
    if np.abs(above).max() > _FARTHEST:
        raise ShadowReachError(
            'The start "{name}" is more than 50 km from the origin, where Blender places things '
            "too coarsely for a map. Move the level to the origin.",
            name=start.name,
        )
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
