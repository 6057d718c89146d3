"""The Reach Map guide, and the routes drawn from it."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict

import bpy
import numpy as np
from bpy.types import Object

from ...core.arc.rules import Rules
from ...core.errors import ShadowReachError
from ...core.jobs import READY, Job
from ...core.reach.reach_map import ReachMap
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.write import curves
from ...scene.write.objects import is_editable, is_guide, own_data, place, remove
from ..arc import guide as teleport
from ..arc.compute import rules_of
from ..objects import check_scene, checked, guides_in, new_guide, report
from ..storage import FORMAT, data_of, save
from . import marks, tile_mesh
from .compute import Setup, Survey, as_point, survey, totals

_ROUTE_TUBE = 0.05  # Meters. Thicker than an arc's, because a route is seen from afar.


def add(setup: Setup, scene: EvaluatedScene) -> Job[Object]:
    check_scene(scene)
    surveyed = yield from survey(setup, scene)
    return create(setup, scene, surveyed)


def create(setup: Setup, scene: EvaluatedScene, surveyed: Survey) -> Object:
    name = f"{setup.start.name} Reach"
    guide = new_guide(scene, name, bpy.data.meshes.new(name), "REACH")
    for channel in ("location", "rotation", "scale"):
        setattr(guide, f"lock_{channel}", (True,) * 3)  # Nothing would put a moved map back.
    save(data_of(guide).reach, {**setup.settings, "start": setup.start})
    _write(guide, scene, surveyed)
    return guide


def update(guide: Object, scene: EvaluatedScene) -> Job[None]:
    surveyed = yield from survey(Setup.stored(guide, scene), scene)
    yield READY
    _write(guide, scene, surveyed)


def _write(guide: Object, scene: EvaluatedScene, surveyed: Survey) -> None:
    group, reach = data_of(guide).reach, surveyed.reach
    fingerprint = _fingerprint(guide, scene)
    place(guide, scene, np.eye(4), np.ones(3))
    tile_mesh.write(own_data(guide), reach, scene.meter)
    save(group, totals(reach))
    grid = {
        "count": len(reach.hops),
        "tile_size": reach.tile_size,
        "hand_height": reach.hand_height,
    }
    group.made_with = json.dumps({"rules": asdict(surveyed.rules), "grid": grid})
    group.fingerprint = fingerprint
    _drop_route(guide)
    _judge_marks(guide, scene)
    report(guide)


def stored_map(guide: Object) -> tuple[ReachMap, Rules]:
    made_with = json.loads(data_of(guide).reach.made_with)
    assert isinstance(guide.data, bpy.types.Mesh)
    if (reach := tile_mesh.read(guide.data, **made_with["grid"])) is None:
        raise ShadowReachError(f'The mesh of "{guide.name}" was edited. Refresh the map.')
    return reach, Rules(**made_with["rules"])


def tile_at(guide: Object, point: Iterable[float]) -> int | None:
    reach, rules = stored_map(guide)
    return reach.tile_at(as_point(point), rules)


def maps_in(scene: EvaluatedScene) -> list[Object]:
    guides = (obj for obj in guides_in(scene.original) if is_editable(obj) and obj.type == "MESH")
    return [obj for obj in guides if data_of(obj).kind == "REACH" and data_of(obj).format <= FORMAT]


def judge_all_marks(scene: EvaluatedScene) -> None:
    for guide in maps_in(scene):
        try:
            _judge_marks(guide, scene)
        except ShadowReachError as error:
            report(guide, warning=str(error))


def _judge_marks(guide: Object, scene: EvaluatedScene) -> None:
    judged = marks.judge(*stored_map(guide), scene)
    rows = data_of(guide).reach.marks
    rows.clear()
    for result, tile in judged:
        row = rows.add()
        row.object, row.expect, row.passed = result.object, result.expect, result.passed
        row.location = scene.world_matrix(result.object).translation
        row.tile = -1 if tile is None else tile
        row.hops = -1 if result.hops is None else result.hops


def is_outdated(guide: Object, scene: EvaluatedScene) -> bool:
    """Whether the level, the start, the settings or a mark has changed since the map was made."""
    group = data_of(guide).reach
    try:
        judged = {row.object: row.location for row in group.marks}
        places = {
            obj: scene.world_matrix(obj).translation for obj, _ in marks.marks_in(scene.original)
        }
        return judged != places or bool(group.fingerprint != _fingerprint(guide, scene))
    except ShadowReachError:
        return True


def _fingerprint(guide: Object, scene: EvaluatedScene) -> str:
    """By content, so that it holds across saving, and undoing an edit makes the map good again."""
    setup = Setup.stored(guide, scene)
    obstacles, settings, region = setup.obstacles(scene), setup.settings, setup.region(scene)
    rows = obstacles.rows_in(*setup.extent(scene))
    level = np.sort(obstacles.level.fingerprint[rows] + obstacles.allows(rows))
    places = [scene.matrix(setup.start, "start")[:3, 3], *(region.rows if region else ())]
    inputs = (
        rules_of(settings, scene.meter),
        settings["tile_size"],
        settings["hand_height"],
        settings["max_hops"],
        (np.round(np.concatenate(places), 5) + 0.0).tolist(),
    )
    return hashlib.blake2b(level.tobytes() + repr(inputs).encode(), digest_size=16).hexdigest()


def draw_route(guide: Object, scene: EvaluatedScene, tile: int | None) -> int | None:
    """Replace the map's route with the one to this tile. Returns its hops, if there is one."""
    checked(guide, "REACH")
    reach, rules = stored_map(guide)
    _drop_route(guide)
    if tile is None or not (landings := reach.route(tile)):
        return reach.hops_at(tile)
    name, radius = f"{guide.name} Route", teleport.ring_radius(rules.player_radius, rules.meter)
    route = new_guide(scene, name, curves.new_curve(name, _ROUTE_TUBE * rules.meter), "ROUTE")
    splines = [
        spline
        for hop in landings
        for spline in teleport.hop_splines(
            reach.flight(hop, rules.gravity), float(reach.times[hop]), reach.normals[hop], radius
        )
    ]
    curves.write_splines(route, splines, data_of(guide).reach.resolution)
    curves.paint(route, teleport.GREEN)
    data_of(guide).reach.route = route
    route.parent = guide  # Unlike a pointer of ours, this lets go of a map that is deleted.
    place(route, scene, np.eye(4), np.ones(3))
    return len(landings)


def _drop_route(guide: Object) -> None:
    route = data_of(guide).reach.route
    # A duplicate of a map points at the original's route, which is not its to delete.
    if route is not None and is_guide(route) and route.parent == guide:
        remove(route)
