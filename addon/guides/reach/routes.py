"""The curve that shows a map's shortest way to one tile."""

from collections.abc import Iterable

import numpy as np
from bpy.types import Object

from ...scene.evaluated_scene import EvaluatedScene
from ...scene.write import curves
from ...scene.write.objects import is_guide, place, remove
from ..arc.guide import GREEN, hop_splines, ring_radius
from ..objects import new_guide
from ..storage import data_of
from .compute import as_point
from .record import stored_map
from .storage import ROUTE_KIND

_TUBE_RADIUS = 0.05  # Meters. Thicker than an arc's, because a route is seen from afar.


def tile_at(guide: Object, point: Iterable[float]) -> int | None:
    reach, rules = stored_map(guide)
    return reach.tile_at(as_point(point), rules)


def draw(guide: Object, scene: EvaluatedScene, tile: int | None) -> int | None:
    """Replace the map's route with the one to this tile. Returns its hops, if there is one."""
    reach, rules = stored_map(guide)
    drop(guide)
    if tile is None or not (landings := reach.route(tile)):
        return reach.hops_at(tile)
    name, radius = f"{guide.name} Route", ring_radius(rules.player_radius, rules.meter)
    route = new_guide(scene, name, curves.new_curve(name, _TUBE_RADIUS * rules.meter), ROUTE_KIND)
    splines = []
    for hop in landings:
        path, time = reach.flight(hop, rules.gravity), float(reach.times[hop])
        splines += hop_splines(
            path, time, reach.flight_end(hop, rules), reach.points[hop], reach.normals[hop], radius
        )
    curves.write_splines(route, splines, data_of(guide).reach.resolution)
    curves.paint(route, GREEN)
    data_of(guide).reach.route = route
    route.parent = guide  # Unlike a pointer of ours, this lets go of a map that is deleted.
    place(route, scene, np.eye(4), np.ones(3))
    return len(landings)


def drop(guide: Object) -> None:
    route = data_of(guide).reach.route
    # A duplicate of a map points at the original's route, which is not its to delete.
    if route is not None and is_guide(route) and route.parent == guide:
        remove(route)
