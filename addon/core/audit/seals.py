"""The geometry that keeps players off leaks, and from falling out of the level.

A lid lies just over each leaked floor that a hop could get to. Unlike a wall, a lid has no top to
go over, and is in the way of no other hop. Players who walk get a fence as well.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..arc.engines import engine_of
from ..arc.rules import Rules
from ..arc.stops import World
from ..floor import grid
from ..geometry import triangles
from ..geometry.arrays import Array, chunks
from ..geometry.constants import ENDLESS, UP, UPRIGHT
from ..geometry.faces import BLOCK, axes_in
from ..geometry.flat_union import merged
from ..geometry.topology import open_edges
from ..jobs import Job, stage
from ..reach.reach_map import Player, ReachMap
from ..reach.search.blocks import Surroundings, longest_hop
from . import floor_cover
from .areas import OffLimits
from .neighbors import NearestTiles

_PATCH_LIFTS = (0.0002, 0.02)  # Meters.
_PATCH = 0.15  # Meters, from its middle to a side.
_OVERHANG = 0.002  # Meters that a rim reaches past its floor, whose outline `merged` rounds.
_STEEP = 0.3  # The upward part of a unit normal.
_SAME_WAY = 0.01
_SAME_POINT = 3e-4  # Meters.
_LID_MARGIN = 1  # Cells. Floor that is too near a wall for a tile is covered too.
_WIDE_MARGIN = 3
_AT_ONCE = 20_000


@dataclass(frozen=True)
class Openings:
    """What is to be sealed on a map."""

    leaks: Array  # Which tiles players must be kept off.
    falls: Array  # Which they must not be able to walk off.
    is_off_limits: OffLimits  # Where a lid may lie.


def covering(
    world: World, reach: ReachMap, openings: Openings, player: Player, is_again: bool
) -> Job[Array]:
    """Return the seals, as (N, corner, axis) triangles.

    With `is_again`, earlier seals have left these openings. They then get wider lids, and patches.
    """
    rules = world.rules
    points = reach.points.T
    is_inside = (reach.hops >= 0) & ~openings.leaks
    leaked = np.flatnonzero(openings.leaks)
    near = _within_a_hop(reach, is_inside, reach.points[leaked], player, rules)
    leaked = leaked[(yield from stage(near, 0, 0.1))]
    # Steep faces get lids too: across the footing, a ridge or the top of a leaning wall is level.
    faces = world.solid.faces
    slope = max(rules.max_slope, math.acos(UPRIGHT) if rules.footing else 0)
    is_floor = (faces.roles != BLOCK) & replace(rules, max_slope=slope).is_flat_enough(faces)
    cutting = floor_cover.under(
        world.solid,
        is_floor,
        points[:, leaked],
        reach.normals[leaked].T,
        reach.tile_size,
        _WIDE_MARGIN if is_again else _LID_MARGIN,
        lambda floor, _: openings.is_off_limits(floor),
    )
    lids = yield from stage(cutting, 0.1, 0.5)
    lids = yield from stage(merged(lids), 0.5, 0.9)
    found = _raised(lids, engine_of(rules).lid_lifts())
    if is_again:
        entered = leaked[is_inside[reach.previous[leaked]]]
        found.append(_patches(reach.points[entered], reach.normals[entered]))
    if player.walks:
        # A slide can end far from where it begins, so its tile is fenced wherever that is open.
        slides = (reach.previous >= 0) & openings.leaks & (reach.times == 0)
        is_edge = openings.falls.copy()
        is_edge[reach.previous[slides]] = True
        inside = points[:, is_inside]
        fences = _fences(inside, points[:, leaked], is_edge[is_inside], reach.tile_size, rules)
        if is_again:  # Where a floor ends well inside its cell, players drop short of that fence.
            falls = openings.falls
            fences += _rails(reach.points[falls], reach.fall_tops[falls], reach.tile_size, rules)
        found.append((yield from stage(merged(np.concatenate(fences)), 0.9, 1)))
    return np.concatenate(found)


def _within_a_hop(
    reach: ReachMap, is_inside: Array, points: Array, player: Player, rules: Rules
) -> Job[Array]:
    """Return which of (N, 3) points are no farther from a tile inside than the longest hop."""
    stretch = player.hand_height + player.hand_reach + 2 * reach.tile_size
    distance = longest_hop(reach.points.T, stretch, rules)
    inner = reach.points[is_inside].T
    around = Surroundings(np.hstack([points.T, inner]), distance)
    near = around.of(len(points) + np.arange(inner.shape[1]))
    near = near[near < len(points)]
    inside = NearestTiles(reach, is_inside, in_plan=True)
    # One that lies over or under the middle of the inside is far from its rim, but not from it.
    is_near = grid.PointGrid(inner, reach.tile_size).has(points.T, ENDLESS, ENDLESS)
    for chunk in chunks(len(near), _AT_ONCE):
        some = near[chunk]
        steps = points[some] - reach.points[inside.to(points[some], 1)[1]]
        is_near[some] |= np.hypot(*steps.T[:2]) <= distance
        yield chunk.start / len(near)
    return is_near


def _raised(floor: Array, lifts: list[float]) -> list[Array]:
    """Return copies of triangles that are lifted so many meters.

    Each has a rim that slants out and down to the floor, so that no flat arc slips under.
    """
    # Straight up would leave the lid of a very steep face in that face's own plane.
    ups = _unit(triangles.normals(floor))
    ups[ups[:, 2] > _STEEP] = UP
    points = floor.reshape(-1, 3)
    keys = np.column_stack([points / (_SAME_POINT), ups.repeat(3, axis=0) / _SAME_WAY])
    _, first, corners = np.unique(np.round(keys), axis=0, return_index=True, return_inverse=True)
    edges, excess = open_edges(corners.reshape(-1, 3))
    ends = first[np.where(excess > 0, edges.T, edges.T[::-1])]
    a, b = points[ends]
    way = ups[ends[0] // 3]
    outward = _OVERHANG * _unit(np.cross(b - a, way))
    found = []
    for lift in lifts:
        up = lift * way
        rim = (a + up, a + outward, b + outward), (a + up, b + outward, b + up)
        found += [floor + lift * ups[:, None], *(np.stack(each, axis=1) for each in rim)]
    return found


def _patches(points: Array, normals: Array) -> Array:
    """Return small squares just over (N, 3) points, in the planes of these normals.

    They need no face to be cut from, so they also close a sliver that has no area.
    """
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])[[0, 1, 2, 0, 2, 3]] * _PATCH
    corners = points[:, None] + square @ axes_in(normals.T).transpose(2, 0, 1)
    layers = [corners + lift * normals[:, None] for lift in _PATCH_LIFTS]
    return np.concatenate(layers).reshape(-1, 3, 3)


def _unit(vectors: Array) -> Array:
    units: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)
    return units


def _rails(feet: Array, brinks: Array, size: float, rules: Rules) -> list[Array]:
    """Return a short fence at each of (N, 3) brinks, across the way there from some feet."""
    across = np.cross(UP, _unit((brinks - feet) * (1 - UP))) * (size / 2 + rules.player_radius)
    return _panels((brinks - across).T, (brinks + across).T, rules.player_height)


def _panels(starts: Array, ends: Array, height: float) -> list[Array]:
    """Return upright rectangles on lines between (3, N) points, facing to the left of those."""
    a, b = ends.T, starts.T
    c, d = b + height * UP, a + height * UP
    return [np.stack([a, b, c], axis=1), np.stack([a, c, d], axis=1)]


def _fences(inside: Array, leaked: Array, is_edge: Array, size: float, rules: Rules) -> list[Array]:
    """Return fences along the outline of the cells inside: toward leaks, and around edge tiles.

    They are far enough out to leave a body room at the rim of those cells.
    """
    own = grid.PointGrid(inside, size)
    leaks = grid.PointGrid(leaked, size)
    climb = rules.step_height + size
    out = rules.player_radius + 0.01

    def has(point_grid: grid.PointGrid, offsets: list[Array], below: float) -> Array:
        found = point_grid.near(inside, [(x, y) for x, y in offsets], below, climb)[0]
        return np.bincount(found, minlength=inside.shape[1]) > 0

    found = []
    for side in np.array(grid.SIDES):
        along = np.array([-side[1], side[0]])
        beyond = [side * far + along * aside for far in (1, 2, 3) for aside in (-1, 0, 1)]
        is_open = ~has(own, [side], climb) & (is_edge | has(leaks, beyond, 1e9))
        center = (np.floor(inside[:2, is_open].T / size) + 0.5) * size + side * (size / 2 + out)
        ends = []
        for way in (-along, along):
            # Longer at an outer corner, and shorter at an inner one, so that neighbors meet.
            more = np.where(has(own, [way + side], climb), -1, ~has(own, [way], climb))[is_open]
            ends.append(center + way * (size / 2 + out * more[:, None]))
        bottom = np.floor(inside[2, is_open] / size) * size
        first, last = (np.vstack([end.T, bottom]) for end in ends)
        found += _panels(first, last, size + rules.player_height)
    return found
