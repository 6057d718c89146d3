"""The curve that shows a map's best way to one tile, or the ways into a finding."""

from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

import numpy as np
from bpy.types import Object

from ...core.arc.rules import Rules
from ...core.geometry.arrays import Array
from ...core.geometry.constants import UP
from ...core.reach.reach_map import Leg, ReachMap
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.write import curves
from ...scene.write.objects import is_guide, place, remove
from ..arc.guide import hop_splines, ring_radius
from ..base.objects import new_guide
from ..base.vectors import as_point
from ..formats.reach import ROUTE_KIND
from ..formats.storage import data_of
from .tile_mesh import CHOSEN, stored_map, stored_meter

_TUBE_RADIUS = 0.05  # Meters. Thicker than an arc's, because a route is seen from afar.


def tile_at(guide: Object, point: Iterable[float]) -> int | None:
    meter = stored_meter(guide)
    reach, rules = stored_map(guide, meter)
    return reach.tile_at(as_point(point, meter), rules)


def draw_to(guide: Object, scene: EvaluatedScene, tile: int | None) -> int | None:
    """Replace the map's route with the one to this tile. Returns its hops, if there is one."""
    reach, rules = stored_map(guide, scene.meter)
    draw(guide, scene, reach, rules, [] if tile is None else [reach.route(tile)])
    return reach.hops_at(tile)


def stretches(legs: Iterable[Leg], reach: ReachMap) -> Iterator[Leg | Array]:
    """Yield a route's hops, and between them each walk as its (N, 3) turning points."""
    for is_walk, run in groupby(legs, key=lambda leg: leg.hop is None):
        own = list(run)
        if not is_walk:
            yield from own
            continue
        points = reach.points[[own[0].origin, *(leg.target for leg in own)]]
        turns = np.abs(np.diff(points, 2, axis=0)).max(axis=1, initial=0) > reach.tile_size / 100
        yield points[np.concatenate([[True], turns, [True]])]


def draw(
    guide: Object, scene: EvaluatedScene, reach: ReachMap, rules: Rules, routes: list[list[Leg]]
) -> None:
    drop(guide)
    radius = ring_radius(rules.player_radius)
    splines = []
    drawn = set()
    for legs in routes:
        # Routes share their first legs.
        new = [leg for leg in legs if (leg.origin, leg.target) not in drawn]
        drawn |= {(leg.origin, leg.target) for leg in new}
        for part in stretches(new, reach):
            if not isinstance(part, Leg):
                lifted = part + 2 * _TUBE_RADIUS * UP
                splines += [
                    curves.flight_spline(np.linspace(*ends, 4)) for ends in pairwise(lifted)
                ]
            elif hop := part.hop:
                feet = hop.landing
                normal = reach.normals[part.target]
                splines += hop_splines(
                    hop.path(rules.gravity), hop.time, hop.end, feet, normal, radius
                )
    if not splines:
        return
    name = f"{guide.name} Route"
    route = new_guide(scene, name, curves.new_curve(name, _TUBE_RADIUS * scene.meter), ROUTE_KIND)
    curves.write_splines(
        route, [each * scene.meter for each in splines], data_of(guide).reach.resolution
    )
    curves.paint(route, CHOSEN)
    data_of(guide).reach.route = route
    route.parent = guide  # Unlike a pointer of ours, this lets go of a map that is deleted.
    place(route, scene, np.eye(4), np.ones(3))


def drop(guide: Object) -> None:
    route = data_of(guide).reach.route
    # A duplicate of a map points at the original's route, which is not its to delete.
    if route is not None and is_guide(route) and route.parent == guide:
        remove(route)
