"""Judges marks against a map.

A volume is reached if a player can stand in it, a floor if a player can stand on it, and a prop if
a player can touch it. The map's tiles decide that where they can. Where a mark is too small for
them, finer spots are found around it and tried with one more hop, so the tile size does not decide.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object

from ...core.arc.parabola import fall_time
from ...core.arc.stops import World
from ...core.audit.touch import Prop
from ...core.errors import ShadowReachError
from ...core.floor import tiles
from ...core.floor.region import Region
from ...core.floor.solids import Solids
from ...core.floor.surface import SAME_FLOOR
from ...core.floor.tiles import NO_TILES, Tiles
from ...core.geometry.arrays import Array, chunks
from ...core.geometry.batch_tracer import BatchTracer
from ...core.geometry.constants import DECAL, UP
from ...core.geometry.faces import Faces
from ...core.jobs import run
from ...core.messages import Message
from ...core.reach import hops_between, landing_tiles
from ...core.reach.reach_map import ReachMap
from ...core.reach.referee import Referee
from ...scene import roles
from ...scene.counters import work
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.index.obstacles import SceneObstacles
from ...scene.read.hierarchies import Hierarchy
from ...scene.write import helpers
from ..marks import scene_marks
from ..marks import shapes as mark_shapes
from ..marks.scene_marks import Mark, MarkResult
from ..marks.shapes import FeetTest
from ..reach.settings import ReachSettings
from . import marks
from .decisions import ownership
from .marks import Judged

_SPOT_SPACING = 0.15  # Meters.
_MOST_SPOTS = 2000
_PLAYERS_AT_ONCE = 256
_FALL_SAMPLES = 9  # Heights within a volume.


@dataclass(frozen=True)
class Outcome:
    hops: int | None = None
    tile: int | None = None
    on_floor: bool = False
    covers: FeetTest | None = None  # For a floor or a volume.


class Judge:
    def __init__(
        self,
        reach: ReachMap,
        rules: ReachSettings,
        obstacles: SceneObstacles,
        solids: Solids,
        region: Region | None,
        anchors: Array,
        accepted: Mapping[Object, Array],
    ) -> None:
        """`accepted` has the triangles that some acceptances have now, not yet in their meshes."""
        self._accepted = accepted
        self._reach = reach
        self._rules = rules
        self._obstacles = obstacles
        self._solids = solids
        self._region = region
        self._anchors = anchors

    def judge_all(self, scene: EvaluatedScene, some: list[Mark]) -> list[Judged]:
        work["marks judged"] += len(some)
        return [
            (self._play_area if mark.expect == "PLAY_AREA" else self._judge)(mark, hierarchy, scene)
            for mark, hierarchy in scene_marks.with_hierarchies(scene, some)
        ]

    def _play_area(self, mark: Mark, hierarchy: Hierarchy | None, scene: EvaluatedScene) -> Judged:
        """It counts while hidden. Its floors take in what lies within a step, such as a rug."""
        covers = None
        problem = None
        is_on_foot = False
        rules = self._rules
        if hierarchy is None or (obj := mark.object) is None:
            problem = scene_marks.DELETED
        elif ownership.is_acceptance(obj) and ownership.is_as_written(obj):
            corners = self._accepted.get(obj)
            corners = mark_shapes.whole_corners(hierarchy, scene) if corners is None else corners
            covers = mark_shapes.floor(corners, SAME_FLOOR + DECAL)
            problem = marks.CUT_SHORT if self._reach.cut_short else None
        else:
            is_on_foot = helpers.role_of(obj) == helpers.PLAY_AREA and ownership.is_as_written(obj)
            try:
                corners = mark_shapes.whole_corners(hierarchy, scene)
            except ShadowReachError:
                problem = scene_marks.HIDDEN
            else:
                is_passed = (
                    self._obstacles.ignores(obj) or helpers.role_of(obj) == helpers.PLAY_AREA
                )
                matrix = scene.to_meters(obj)
                corners, covers = mark_shapes.volume(
                    obj, corners, matrix, is_passed, rules.step_height
                )
                if not covers and len(corners):
                    covers = mark_shapes.floor(corners, max(rules.step_height, DECAL))
                problem = (
                    marks.CUT_SHORT if self._reach.cut_short else None if covers else marks.NO_AREA
                )
        result = MarkResult(mark.object, mark.expect, not problem, None, True, problem, mark.name)
        return Judged(result, None, marks.fingerprint(mark, hierarchy, scene), covers, is_on_foot)

    def _judge(self, mark: Mark, hierarchy: Hierarchy | None, scene: EvaluatedScene) -> Judged:
        found = Outcome()
        problem = None
        if hierarchy is None or mark.object is None:
            problem = scene_marks.DELETED
        elif not hierarchy.rule.is_shown(mark.object):
            problem = scene_marks.HIDDEN
        else:
            found, extent = self._find(
                mark.object, hierarchy, scene.matrix(mark.object, roles.MARKED)
            )
            if found.hops is None:
                problem = scene_marks.HIDDEN if hierarchy.hidden() else self._doubt(found, extent)
            elif 0 < self._rules.max_hops < found.hops:
                found = Outcome(on_floor=True)
                problem = marks.CUT_SHORT
        passed = problem is None and (found.hops is not None) == (mark.expect == "MUST_REACH")
        result = MarkResult(
            mark.object, mark.expect, passed, found.hops, found.on_floor, problem, mark.name
        )
        return Judged(result, found.tile, marks.fingerprint(mark, hierarchy, scene), found.covers)

    def _doubt(self, found: Outcome, extent: Array) -> Message | None:
        """Why "out of reach" is not proven for a mark that spans these (N, 3) points."""
        region = self._region
        if region is not None:
            # What lies beyond the level has no floor, so the region need not cover it.
            level = self._obstacles.bounds() or (region.low, region.high)
            local = region.local(extent.clip(*level).T)
            slack = 1 + np.linalg.norm(region.rows[:, :3], axis=1) * self._rules.player_radius
            beyond = (local.min(axis=1) > slack) | (local.max(axis=1) < -slack)
            if beyond.any() and not found.on_floor:
                return marks.OUTSIDE
            sticks_out = np.abs(local).max(axis=1) > slack
            if sticks_out[:2].any() or (sticks_out[2] and not found.on_floor):
                return marks.PARTLY_OUTSIDE
        return marks.CUT_SHORT if self._reach.cut_short else None

    def _find(self, obj: Object, hierarchy: Hierarchy, matrix: Array) -> tuple[Outcome, Array]:
        """Return what the map says of a marked object, and (N, 3) points that span it."""
        is_passed = self._obstacles.ignores(obj)
        corners, contains = mark_shapes.volume(
            obj, hierarchy.corners(), matrix, is_passed, self._rules.step_height
        )
        if not len(corners):
            return self._touch(Prop(corners, self._on_its_floor(matrix[:3, 3]))), matrix[
                None, :3, 3
            ]
        extent = corners.reshape(-1, 3)
        found = (
            self._in_volume(contains, extent) if contains else self._on_floor(corners, hierarchy)
        )
        if found is None or found.hops is None:
            fall = self._by_falls(contains, corners)
            found = replace(fall, covers=found.covers if found else None) if fall else found
        return found or self._touch(Prop(corners, matrix[:3, 3])), extent

    def _by_falls(self, contains: FeetTest | None, corners: Array) -> Outcome | None:
        """Return the first fall that passes through a volume, or else through some triangles."""
        reach = self._reach
        low = corners.min(axis=(0, 1))
        high = corners.max(axis=(0, 1))
        tiles = np.flatnonzero(
            (reach.hops >= 0) & (reach.fall_tops[:, 2] > reach.fall_bottoms[:, 2])
        )
        tops = reach.fall_tops[tiles].astype(float)
        # The foot is a ball, which rests a little over a slope.
        bottoms = reach.fall_bottoms[tiles] - self._rules.step_height / 2 * UP
        if contains is None:
            surface = BatchTracer(Faces.loose(corners))
            return self._by_tiles(tiles[surface.between(tops.T, bottoms.T)])
        passes = np.zeros(len(tiles), bool)
        for height in np.linspace(low[2], high[2], _FALL_SAMPLES):
            shares = ((height - tops[:, 2]) / (bottoms - tops)[:, 2]).clip(0, 1)
            passes |= contains(tops + (bottoms - tops) * shares[:, None])
        return self._by_tiles(tiles[passes])

    def _in_volume(self, stands_in: FeetTest, extent: Array) -> Outcome | None:
        """Judge a volume. Return None if there is nowhere to stand in it."""
        lift = max(DECAL, self._rules.step_height)
        low = extent.min(axis=0) - lift * UP
        high = extent.max(axis=0)
        found = self._by_tiles(self._tiles_in(low, high, stands_in))
        if not found:
            spots = self._spots(low, high)
            found = self._by_spots(spots.take(stands_in(spots.points.T)))
        return replace(found, covers=stands_in) if found else None

    def _on_floor(self, corners: Array, hierarchy: Hierarchy) -> Outcome | None:
        """Judge a floor.

        Return None for a prop: a mesh that nobody stands on, and that is too small or steep to.
        """
        faces = Faces.loose(corners)
        rules = self._rules
        floors = tiles.floors_of(faces, rules)
        if not len(floors):
            return None
        low = corners.min(axis=(0, 1)) - DECAL
        high = corners.max(axis=(0, 1)) + DECAL
        stands_on = mark_shapes.floor(faces.corners[..., floors].transpose(2, 0, 1), DECAL)
        found = self._by_tiles(self._tiles_in(low, high, stands_on))
        found = found or self._by_spots(self._spots(low, high, hierarchy))
        facing_up = faces.normals[2, floors] > 0
        area = max(faces.areas[floors][side].sum() for side in (facing_up, ~facing_up))
        is_floor = area >= math.pi * rules.player_radius**2
        counts = found and (is_floor or found.hops is not None)
        return replace(found, covers=stands_on) if found and counts else None

    def _touch(self, prop: Prop) -> Outcome:
        rules = self._rules
        reach = self._reach
        low, high = prop.stand_box(rules)
        tracer = self._world(low, high).solid

        def can_touch(feet: Array) -> Array:
            return prop.touched_from(feet, rules, tracer.between)

        near = self._tiles_in(low, high, lambda feet: np.ones(len(feet), bool))
        reached = near[reach.hops[near] >= 0]
        reached = reached[np.argsort(reach.hops[reached], kind="stable")]
        for chunk in chunks(len(reached), _PLAYERS_AT_ONCE):
            some = reached[chunk]
            found = self._by_tiles(some[can_touch(reach.points[some])])
            if found:
                return found
        spots = self._spots(low, high)
        return self._by_spots(spots.take(can_touch(spots.points.T))) or Outcome()

    def _on_its_floor(self, point: Array) -> Array:
        """Return a point that is sunk a little into a floor, lifted onto it."""
        tile = self._reach.tile_at(point, self._rules)
        if tile is None:
            return point
        normal = self._reach.normals[tile]
        depth = float((self._reach.points[tile] - point) @ normal / normal[2])
        return point + UP * depth if 0 < depth <= self._rules.step_height else point

    def _tiles_in(self, low: Array, high: Array, test: FeetTest) -> Array:
        points = self._reach.points
        near = np.flatnonzero(((points >= low) & (points <= high)).all(axis=1))
        chosen: Array = near[test(points[near])] if len(near) else near
        return chosen

    def _by_tiles(self, which: Array) -> Outcome | None:
        if not len(which):
            return None
        hops = self._reach.hops[which]
        best = int(which[np.where(hops < 0, np.inf, hops).argmin()])
        return Outcome(self._reach.hops_at(best), best, on_floor=True)

    def _by_spots(self, spots: Tiles) -> Outcome | None:
        """Try one more hop, from the reached tiles to any of these spots."""
        if not len(spots):
            return None
        reach = self._reach
        rules = self._rules
        low = spots.points.min(axis=1)
        high = spots.points.max(axis=1)
        drop = (reach.points[:, 2] + rules.hand_height + rules.hand_reach - low[2]).clip(0)
        longest = np.minimum(fall_time(rules.speed, drop, rules.gravity), rules.max_time)
        gap = np.maximum(low - reach.points, reach.points - high)[:, :2].clip(0)
        near = np.flatnonzero(
            (reach.hops >= 0) & (np.hypot(*gap.T) <= rules.speed * longest + rules.hand_reach)
        )
        points = np.vstack([reach.points[near], low, high])
        world = self._world(np.append(points.min(axis=0)[:2], -np.inf), points.max(axis=0))
        legs = run(
            hops_between.from_map(world, reach, rules.player, near, spots, is_one_enough=True)
        )
        if not legs:
            return Outcome(on_floor=True)
        origin = max(leg.origin for leg in legs)
        return Outcome(int(reach.hops[origin]) + 1, origin, on_floor=True)

    def _spots(self, low: Array, high: Array, on: Hierarchy | None = None) -> Tiles:
        """Return places to stand in a box, and in the region, more finely than the tiles."""
        level = self._obstacles.bounds() or (low, high)
        low = np.maximum(low, level[0]) - DECAL
        high = np.minimum(high, level[1]) + DECAL
        if (low >= high).any():
            return NO_TILES
        world = self._world(low, high)
        tracer = world.solid
        among = np.ones(len(tracer.faces), bool)
        if on is not None:
            among = np.isin(tracer.faces.owners, self._obstacles.rows_of(on.members))
        size = max(_SPOT_SPACING, math.sqrt(np.prod((high - low)[:2]) / _MOST_SPOTS))
        box = Region.between(low, high)
        spots = run(landing_tiles.find(Referee(world, size), tracer, among, box, NO_TILES))
        return spots if self._region is None else spots.take(self._region.contains(spots.points))

    def _world(self, low: Array, high: Array) -> World:
        """Return what matters to the bodies that stand in a box, and all above them."""
        rules = self._rules
        pad = (
            max(rules.player_radius, rules.footing, rules.step_height)
            + rules.radius
            + rules.hand_reach
            + 0.1
        )
        box = low - pad, np.append(high[:2] + pad, np.inf)
        allowed = self._obstacles.allowed_in(*box)
        faces = self._obstacles.faces_in(*box)
        keep_out = self._obstacles.keep_out
        return World.of(
            rules, faces, self._solids, allowed, self._anchors, keep_out, has_margin=True
        )
