"""The geometry of the three remedies: a play area, seals for leaks, and a teleport area."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..arc.rules import Rules
from ..arc.stops import World
from ..floor import grid
from ..floor.floor_tracer import FloorTracer
from ..geometry.arrays import Array
from ..geometry.constants import UP
from ..geometry.faces import BLOCK
from ..geometry.flat_union import merged
from ..geometry.topology import open_edges
from ..reach.blocks import Surroundings, longest_hop
from ..reach.landing_tiles import STEEPEST_RIDGE
from ..reach.reach_map import Player, ReachMap
from . import floor_cover

# Says which of (N, 3) points on a floor players must not get to.
OffLimits = Callable[[Array], Array]

_LID_LIFT = 0.03  # Meters.
_LID_MARGIN = 1  # Cells. Floor that is too near a wall for a tile is covered too.
_PLAY_PADDING = 0.15  # Meters under and over the tiles.


def play_boxes(points: Array, normals: Array, size: float, rules: Rules) -> tuple[Array, Array]:
    """Return the (3, N) low and high corners of boxes around the cells of (3, M) tiles."""
    low, high, box = grid.rectangles(np.floor(points[:2] / size), np.round(points[2] / size))
    bottom = np.full(low.shape[1], np.inf)
    top = np.full(low.shape[1], -np.inf)
    # On a slope, the rest of the cell is higher or lower than its tile.
    pad = _PLAY_PADDING * rules.meter + size * np.minimum(np.hypot(*normals[:2]) / normals[2], 2)
    np.minimum.at(bottom, box, points[2] - pad)
    np.maximum.at(top, box, points[2] + pad)
    return np.vstack([low * size, bottom]), np.vstack([high * size, top])


def teleport_area(
    tracer: FloorTracer, reach: ReachMap, which: Array, is_off_limits: OffLimits
) -> Array:
    """Return the floor under these tiles, as triangles.

    It stops at walls and the play area's border.
    """
    points = reach.points[which]
    rules = tracer.rules
    lift = (rules.step_height + 0.01 * rules.meter) * UP

    def wanted(floor: Array, tiles: Array) -> Array:
        is_walled_off = tracer.between((points[tiles] + lift).T, (floor + lift).T)
        found: Array = ~is_walled_off & ~is_off_limits(floor)
        return found

    is_floor = (tracer.faces.roles != BLOCK) & rules.is_flat_enough(tracer.faces)
    normals = reach.normals[which].T
    pieces = floor_cover.under(tracer, is_floor, points.T, normals, reach.tile_size, 0, wanted)
    return merged(pieces, rules.meter)


def seals(
    world: World,
    reach: ReachMap,
    is_leak: Array,
    is_fall: Array,
    is_off_limits: OffLimits,
    player: Player,
) -> Array:
    """Return triangles that keep players off the leaks, and from falling off some tiles.

    A lid lies just over each leaked floor that a hop could get to. Unlike a wall, a lid has no
    top to go over, and is in the way of no other hop. Players who walk get a fence as well.
    """
    rules = world.rules
    points = reach.points.T
    inside = np.flatnonzero((reach.hops >= 0) & ~is_leak)
    distance = longest_hop(points, player.hand_height + player.hand_reach, rules)
    near = Surroundings(points, distance).of(inside)
    leaked = near[is_leak[near]]
    # Steep faces get lids too: across the footing, a ridge or the top of a bank is level.
    faces = world.solid.faces
    slope = max(rules.max_slope, STEEPEST_RIDGE if rules.footing else 0)
    is_floor = (faces.roles != BLOCK) & replace(rules, max_slope=slope).is_flat_enough(faces)
    lids = floor_cover.under(
        world.solid,
        is_floor,
        points[:, leaked],
        reach.normals[leaked].T,
        reach.tile_size,
        _LID_MARGIN,
        lambda floor, _: is_off_limits(floor),
    )
    found = _raised(merged(lids, rules.meter), _LID_LIFT * rules.meter)
    if player.walks:
        # A slide can end far from where it begins, so its tile is fenced wherever that is open.
        slides = (reach.previous >= 0) & is_leak & (reach.times == 0)
        is_edge = is_fall.copy()
        is_edge[reach.previous[slides]] = True
        beyond = points[:, leaked]
        found += _fences(points[:, inside], beyond, is_edge[inside], reach.tile_size, rules)
    return np.concatenate(found)


def _raised(floor: Array, lift: float) -> list[Array]:
    """Return triangles lifted off the floor, and a rim down to it, so that no
    flat arc slips under.
    """
    points = floor.reshape(-1, 3)
    _, first, corners = np.unique(
        np.round(points / lift * 100), axis=0, return_index=True, return_inverse=True
    )
    edges, excess = open_edges(corners.reshape(-1, 3))
    a, b = points[first][np.where(excess > 0, edges.T, edges.T[::-1])]
    up = lift * UP
    return [floor + up, np.stack([a + up, a, b], axis=1), np.stack([a + up, b, b + up], axis=1)]


def _fences(inside: Array, leaked: Array, is_edge: Array, size: float, rules: Rules) -> list[Array]:
    """Return fences along the outline of the cells inside: toward leaks, and around edge tiles.

    They are far enough out to leave a body room at the rim of those cells.
    """
    own = grid.PointGrid(inside, size)
    leaks = grid.PointGrid(leaked, size)
    climb = rules.step_height + size
    out = rules.player_radius + 0.01 * rules.meter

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
        a, b, c, d = (
            np.column_stack([ends[end], bottom + rise])
            for end, rise in (
                (1, 0),
                (0, 0),
                (0, size + rules.player_height),
                (1, size + rules.player_height),
            )
        )
        found += [np.stack([a, b, c], axis=1), np.stack([a, c, d], axis=1)]
    return found
