"""Finds the tiles that a teleport may land on: on floors, on ridges and at anchors."""

from dataclasses import replace

import numpy as np

from ..arc.engines import engine_of
from ..arc.stops import Cause, Stops, World
from ..floor.floor_tracer import FloorTracer
from ..floor.making import cover, tiling
from ..floor.region import Region
from ..floor.tiles import Tiles, check_count, floors_of, plan_bounds
from ..geometry.arrays import Array, end_to_end
from ..geometry.constants import UP
from ..geometry.faces import FLOOR, Faces
from ..jobs import Job, stage
from .referee import Referee

WALL = 0.1  # A face whose unit normal has less than this along Z gets no tile.


def find(
    referee: Referee, tracer: FloorTracer, among: Array, region: Region | None, known: Tiles
) -> Job[Tiles]:
    """Return the `known` tiles, followed by those on the faces for which `among` is true."""
    rules = referee.rules
    size = referee.size
    allowed = referee.world.allowed
    floors = floors_of(tracer.faces, rules, allowed.faces if allowed else None)
    floors = floors[among[floors]]
    floors = floors[np.abs(tracer.faces.normals[2, floors]) >= WALL]
    bounds = _wanted_parts(referee.world, tracer.faces.take(floors), region)

    def takes_ball(points: Array, normals: Array, on: Array) -> Array:
        good = tracer.ball_fits(points, normals, rules.radius)
        good[good] = referee.can_stand(points[:, good], normals[:, good], on[good])
        return good

    # By a skirting board the body may fit where a thick arc cannot land. Such spots come last.
    looks_aside = engine_of(rules).catch(rules)[0] > 0
    is_thick = rules.radius and not looks_aside
    tests: list[tiling.SpotTest] = (
        [takes_ball, referee.can_stand] if is_thick else [referee.can_stand]
    )
    tiles = known
    for number, test in enumerate(tests):
        filling = tiling.on_faces(tracer, floors, bounds, size, region, tiles, test)
        tiles = yield from stage(
            filling, 0.6 * number / len(tests), 0.6 * (number + 1) / len(tests)
        )
    check_count(len(tiles))
    for lines in (cover.lines_on(tracer, floors, size), cover.ridges(tracer, among)):
        covering = cover.added(tracer, lines, size, region, tiles, referee.can_stand)
        tiles = yield from stage(covering, 0.6, 1)
    check_count(len(tiles))  # Thin strips have more tiles than their area suggests.
    return tiles


def with_anchors(world: World, tiles: Tiles, region: Region | None) -> Tiles:
    """Return the tiles, and one more for each anchor that has room."""
    rules = world.rules
    anchors = world.anchors
    if not anchors.size:
        return tiles
    engine = engine_of(rules)

    # An anchor takes any arc to the floor around it. The start's tile stays as it is.
    landable = tiles.landable.copy()
    for center in engine.anchor_centers(anchors).T:
        landable[1:] &= np.linalg.norm(tiles.points[:, 1:].T - center, axis=1) > rules.anchor_radius

    level = np.tile(UP[:, None], anchors.shape[1])
    usable = np.ones(anchors.shape[1], bool) if region is None else region.contains(anchors)
    usable &= ~world.keeps_out(anchors)
    stops = Stops.on_faces(anchors, level, np.full(anchors.shape[1], -1))
    engine.judge_body(stops, world)
    usable &= stops.cause == Cause.VALID
    own = Tiles.at(world.solid, anchors[:, usable], level[:, usable], -1 - np.flatnonzero(usable))
    return end_to_end([replace(tiles, landable=landable), own])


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
