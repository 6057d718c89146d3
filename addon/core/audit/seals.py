"""The geometry that keeps players off leaks, and from falling out of the level.

A lid is the shape of a leaked floor, just over it. Unlike a wall, it has no top to go over, and is
in the way of no other hop. Players who walk get a fence as well: the edge of their floor, drawn
upward. Triangles are (N, corner, axis), and lines (2, 3, N).
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..arc.engines import engine_of
from ..arc.rules import Rules
from ..arc.stops import World
from ..floor import footing, grid
from ..floor.floor_tracer import FloorTracer
from ..floor.making.outlining import INSET
from ..floor.outline import Border, outward_of, panels
from ..floor.surface import SAME_FLOOR
from ..geometry import edges, triangles
from ..geometry.arrays import Array, chunks
from ..geometry.constants import ENDLESS, UP, UPRIGHT
from ..geometry.faces import BLOCK
from ..geometry.flat_union import merged
from ..geometry.topology import open_edges
from ..jobs import Job, stage
from ..reach.reach_map import Player, ReachMap
from ..reach.search.blocks import longest_hop
from . import floor_cover, patches
from .floor_cover import PointTest
from .neighbors import NearestTiles
from .patches import Patch

_OVERHANG = 0.002  # Meters that a rim reaches past its floor, whose outline `merged` rounds.
_STEEP = 0.3  # The upward part of a unit normal.
_SAME_WAY = 0.01
_SAME_POINT = 3e-4  # Meters.
_AT_ONCE = 20_000


@dataclass(frozen=True)
class Openings:
    """What is to be sealed on a map."""

    leaks: Array  # Which tiles players must be kept off.
    falls: Array  # Which they must not be able to walk off.
    is_off_limits: PointTest  # Where a lid may lie.


def closing(
    world: World, reach: ReachMap, openings: Openings, player: Player
) -> Job[dict[int, Patch]]:
    """Return the floor to put lids on, and the edges to put fences on, by their owners."""
    rules = world.rules
    level = world.solid
    is_inside = (reach.hops >= 0) & ~openings.leaks
    is_lidded = openings.leaks.copy()
    near = _within_a_hop(reach, is_inside, reach.points[is_lidded], player, rules)
    is_lidded[is_lidded] = yield from stage(near, 0, 0.1)
    # Steep faces get lids too: across the footing, a ridge or the top of a leaning wall is level.
    slope = max(rules.max_slope, math.acos(UPRIGHT) if rules.footing else 0)
    is_floor = replace(rules, max_slope=slope).is_flat_enough(level.faces)
    is_floor &= level.faces.roles != BLOCK
    cutting = floor_cover.under(level, is_floor, reach.surface, is_lidded, openings.is_off_limits)
    floor, faces = yield from stage(cutting, 0.1, 0.6)
    is_needed = np.isin(faces, level.ground_at(reach.points[is_lidded].T, SAME_FLOOR)[2])
    is_needed |= _may_be_stood_on(level, floor, faces, reach.tile_size)
    floor, faces = floor[is_needed], faces[is_needed]
    lids = yield from stage(patches.of_floor(level, floor, faces, merge=True), 0.6, 1)
    fences = np.empty((2, 3, 0))
    if player.walks:
        fences = _fences(level, reach, is_inside, openings, Patch.joined([*lids.values()]).floor)
    return patches.with_rest(level, lids, fences, reach.points[openings.leaks])


def shape(patch: Patch, rules: Rules) -> Job[Array]:
    """Return the lids and the fences of a patch, as triangles."""
    # A fence starts a little inside its floor, and so leaves no gap under it.
    fences = yield from merged(panels(patch.fences, -rules.step_height, rules.player_height))
    lids = _raised(patch.floor, engine_of(rules).lid_lifts(), rules.back_faces == "PASS")
    return np.concatenate([*lids, fences])


def _may_be_stood_on(level: FloorTracer, floor: Array, faces: Array, size: float) -> Array:
    """Return false for the small triangles on steep faces that have footing at no corner."""
    rules = level.rules
    is_small = np.ptp(floor, axis=1).max(axis=1) <= 1.01 * size
    steep = np.flatnonzero(is_small & ~rules.is_flat_enough(level.faces)[faces])
    is_needed = np.ones(len(floor), bool)
    for chunk in chunks(len(steep), _AT_ONCE // 10):
        some = steep[chunk]
        corners = floor[some] + (floor[some].mean(axis=1, keepdims=True) - floor[some]) * 1e-3
        slopes = footing.slopes(level, corners.reshape(-1, 3).T, faces[some].repeat(3))
        is_needed[some] = rules.can_stand(np.cos(slopes)).reshape(-1, 3).any(axis=1)
    return is_needed


def _fences(
    level: FloorTracer, reach: ReachMap, is_inside: Array, openings: Openings, floor: Array
) -> Array:
    """Return the lines over which players walk out: drops to a fall or a leak, and lids' edges."""
    surface = reach.surface
    is_brink = openings.falls.copy()
    is_brink[reach.previous[openings.leaks & (reach.times == 0) & (reach.previous >= 0)]] = True
    falls = np.flatnonzero(is_inside & (reach.fall_tops != reach.fall_bottoms).any(axis=1))
    onto = surface.holders(level, reach.fall_bottoms[falls].T, rise=level.rules.step_height)
    is_brink[falls[(onto >= 0) & openings.leaks[onto]]] = True
    drops = surface.outline.at(Border.DROP)

    # The open edges of the lids, turned round, have the floor inside on their left.
    ends = _rim(floor, np.tile(UP, (len(floor), 1)))[::-1]
    lines = edges.split(floor.reshape(-1, 3)[ends].transpose(0, 2, 1), surface.size)[0]
    before = lines.mean(axis=0) - 2 * INSET * outward_of(lines)
    feet, _, face = level.ground_at(before, level.rules.step_height)
    is_open = (face >= 0) & (surface.holders(level, feet, is_inside, level.rules.step_height) >= 0)
    is_open &= ~openings.is_off_limits(feet.T)
    return np.concatenate([drops.lines[..., is_brink[drops.tiles]], lines[..., is_open]], axis=2)


def _within_a_hop(
    reach: ReachMap, is_inside: Array, points: Array, player: Player, rules: Rules
) -> Job[Array]:
    """Return which of (N, 3) points are no farther from a tile inside than the longest hop."""
    stretch = player.hand_height + player.hand_reach + 2 * reach.tile_size
    distance = longest_hop(reach.points.T, stretch, rules)
    inside = NearestTiles(reach, is_inside, in_plan=True)
    # One that lies over or under the middle of the inside is far from its rim, but not from it.
    cells = grid.PointGrid(reach.points[is_inside].T, reach.tile_size)
    is_near = cells.has(points.T, ENDLESS, ENDLESS)
    for chunk in chunks(len(points), _AT_ONCE):
        steps = points[chunk] - reach.points[inside.to(points[chunk], 1)[1]]
        is_near[chunk] |= np.hypot(*steps.T[:2]) <= distance
        yield chunk.start / len(points)
    return is_near


def _raised(floor: Array, lifts: list[float], has_bottom: bool) -> list[Array]:
    """Return copies of triangles that are lifted so many meters.

    The highest has a rim that slants out and down to the floor, so that no flat arc slips under.
    A bottom closes it from below, where an arc could come up through the floor and turn under it.
    """
    # Straight up would leave the lid of a very steep face in that face's own plane.
    ups = _unit(triangles.normals(floor))
    ups[ups[:, 2] > _STEEP] = UP
    ends = _rim(floor, ups)
    a, b = floor.reshape(-1, 3)[ends]
    normals = ups[ends[0] // 3]
    # Each corner moves out once for both its sides, or there would be a chink between them.
    outward = np.zeros((3 * len(floor), 3))
    np.add.at(outward, ends, _OVERHANG * _unit(np.cross(b - a, normals)))
    out_a, out_b = np.array([a, b]) + outward[ends]
    up = max(lifts) * normals
    rim = [(a + up, out_a, out_b), (a + up, out_b, b + up)]
    lids = [floor + lift * ups[:, None] for lift in lifts]
    if has_bottom:
        down = -_OVERHANG * normals
        lids.append(floor[:, ::-1] - _OVERHANG * ups[:, None])
        rim += [(out_a, a + down, b + down), (out_a, b + down, out_b)]
    return [*lids, *(np.stack(each, 1) for each in rim)]


def _rim(floor: Array, ups: Array) -> Array:
    """Return the lines at which triangles with the same `ups` end, as (2, N) of their corners."""
    points = floor.reshape(-1, 3)
    keys = np.column_stack([points / _SAME_POINT, ups.repeat(3, axis=0) / _SAME_WAY])
    _, first, corners = np.unique(np.round(keys), axis=0, return_index=True, return_inverse=True)
    sides, excess = open_edges(corners.reshape(-1, 3))
    ends: Array = first[np.where(excess > 0, sides.T, sides.T[::-1])]
    return ends


def _unit(vectors: Array) -> Array:
    units: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)
    return units
