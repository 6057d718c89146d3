"""Finds the tiles that a teleport may land on: on floors, and at anchors."""

from dataclasses import replace

import numpy as np

from ..arc.engines import ENGINES
from ..arc.stops import World
from ..floor import footing, tiling
from ..floor.region import Region
from ..floor.tiles import MAX_TILES, Tiles, check_count, plan_bounds
from ..geometry.arrays import Array
from ..geometry.constants import UP
from ..geometry.faces import FLOOR, Faces
from ..jobs import Job, stage

_LEDGE_INSET = 0.02  # Meters from the edge of a floor, for engines that land at the very edge.


def find(
    world: World, floors: Array, size: float, region: Region | None, known: Tiles
) -> Job[Tiles]:
    """Return the `known` tiles, followed by those on the world's faces with these numbers."""
    rules = world.rules
    engine = ENGINES[rules.tracing]
    faces = world.solid.faces.take(floors)
    low, high = _wanted_parts(world, faces, region)
    rim_inset = _LEDGE_INSET * rules.meter if engine.finds_ledges else None

    def can_land(points: Array, normals: Array, on: Array) -> Array:
        good = world.permits(points, on)
        good[good] = _can_stand(world, points[:, good], normals[:, good])
        return good

    def takes_ball(points: Array, normals: Array, on: Array) -> Array:
        good = world.solid.ball_fits(points, normals, rules.radius)
        good[good] = can_land(points[:, good], normals[:, good], on[good])
        return good

    # By a skirting board the body may fit where a thick arc cannot land. Such spots come last.
    tests = [takes_ball, can_land] if rules.radius and not engine.finds_ledges else [can_land]
    tiles = known
    for number, test in enumerate(tests):
        tiler = tiling.Tiler(world.solid, size, region, tiles, test)
        filling = tiler.fill(floors, tiling.passes(faces, low, high, size, rim_inset), MAX_TILES)
        tiles = yield from stage(filling, number / len(tests), (number + 1) / len(tests))
    check_count(len(tiles))  # Thin strips have more tiles than their area suggests.
    return tiles


def with_anchors(world: World, tiles: Tiles, region: Region | None) -> Tiles:
    """Return the tiles, and one more for each anchor that has room."""
    rules = world.rules
    anchors = world.anchors
    if not anchors.size:
        return tiles
    engine = ENGINES[rules.tracing]

    # An anchor takes any arc to the floor around it. The start's tile stays as it is.
    landable = tiles.landable.copy()
    for center in anchors.T + engine.anchor_lift * rules.meter * UP:
        landable[1:] &= np.linalg.norm(tiles.points[:, 1:].T - center, axis=1) > rules.anchor_radius

    level = np.tile(UP[:, None], anchors.shape[1])
    usable = np.ones(anchors.shape[1], bool) if region is None else region.contains(anchors)
    if engine.tests_body:
        usable &= world.solid.touched(anchors, level) < 0
    own = Tiles.at(world.solid, anchors[:, usable], level[:, usable], -1 - np.flatnonzero(usable))
    return Tiles.joined([replace(tiles, landable=landable), own])


def _wanted_parts(world: World, faces: Faces, region: Region | None) -> tuple[Array, Array]:
    """Return the (2, N) corners of the part of each face that may have tiles, seen from above."""
    low, high = plan_bounds(faces.corners, region)
    if world.allowed:  # A huge ground under a small allowed mesh then costs only the mesh's area.
        allowed = world.allowed.faces.corners[:, :2]
        allowed_low = allowed.min(axis=(0, 2), initial=np.inf)[:, None]
        allowed_high = allowed.max(axis=(0, 2), initial=-np.inf)[:, None]
        unlisted = faces.roles != FLOOR
        low[:, unlisted] = np.maximum(low[:, unlisted], allowed_low)
        high[:, unlisted] = np.minimum(high[:, unlisted], allowed_high)
    return low, high


def _can_stand(world: World, points: Array, normals: Array) -> Array:
    rules = world.rules
    good = np.ones(points.shape[1], bool)
    if ENGINES[rules.tracing].needs_room:
        good = world.solid.touched(points, normals) < 0
    if rules.footing:
        slopes = footing.slopes(world.solid.without_margin(), points[:, good])
        good[good] = rules.can_stand(np.cos(slopes))
    return good
