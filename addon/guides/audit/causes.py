"""Why a finding is one, and what keeps players from a point, in a designer's words."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...core.arc.stops import Cause, World
from ...core.arc.verdict import judge_places
from ...core.audit.crossings import Crossings
from ...core.audit.findings import FindingKind, Piece
from ...core.audit.hindrances import Hindrances
from ...core.audit.neighbors import NearestTiles
from ...core.audit.reason import Fix, Reason, rounded_up
from ...core.floor.region import Region
from ...core.geometry.arrays import Array
from ...core.geometry.constants import ENDLESS, UP
from ...core.jobs import Job
from ...core.messages import Message, joined
from ...core.reach.reach_map import ReachMap
from ..arc.reasons import ignore_hint, lands_on_nothing, refusal
from ..reach.settings import ReachSettings

_TILES_TRIED = 12  # Of a finding, each with
_NEAREST = 16  # so many tiles beyond it.
_BOTTOMLESS = 1000.0  # Meters.


@dataclass(frozen=True)
class Causes:
    world: World
    reach: ReachMap
    rules: ReachSettings
    names: dict[int, str]  # Of the objects, by the numbers of their placed meshes.
    region: Region | None
    scatterers: dict[int, str]  # Of the meshes that are scattered, the name of what does it.

    def detached(self) -> "Causes":
        """Return a copy that reads nothing of Blender's, and so outlasts a change of the scene."""
        return replace(self, world=replace(self.world, solids=self.world.solids.detached()))

    def of_findings(
        self, pieces: Sequence[Piece], is_inside: Array, titles: Callable[[int], str]
    ) -> Job[dict[Piece, Reason]]:
        """`is_inside` has the tiles in reach that are no leaks or jumps. See `Crossings`."""
        found = {}
        entered = []
        for piece in pieces:
            yield 0.0
            if piece.kind is FindingKind.FALL:
                found[piece] = self._fall(piece.tile)
            elif piece.kind is FindingKind.TRAP:
                found[piece] = self._no_way_out(piece)
            elif piece.kind is FindingKind.UNREACHED:
                found[piece] = self._no_way_in(self._some_of(piece))
            elif self.reach.off_level[piece.tiles].all():
                found[piece] = Reason(lands_on_nothing(self.rules))
            else:
                entered.append(piece)
        if entered:
            crossings = Crossings(
                self.world,
                self.reach,
                is_inside,
                self.rules.player,
                self.rules.walk_slope,
                self._name,
                titles,
            )
            found.update(zip(entered, (yield from crossings.reasons(entered)), strict=True))
        return found

    def why_not(self, point: Array) -> Reason:
        """Return what keeps players from a point. Its text is empty if they get there."""
        rules = self.rules
        level = self.world.solid
        if self.reach.hops_at(self.reach.tile_at(point, rules, level)) is not None:
            return Reason("")
        if self.region is not None and not self.region.contains(point[:, None])[0]:
            return Reason(Message("It is outside the region, and was not mapped"))
        top = point + max(rules.step_height, 0.1) * UP
        hits = level.rays(top[:, None], (top - _BOTTOMLESS * UP)[:, None])
        if hits.face[0] < 0:
            return Reason(Message("There is no floor under it"))
        feet = top - hits.time[0] * _BOTTOMLESS * UP
        if point[2] - feet[2] > rules.player_height:
            name = self._owner(int(hits.face[0]))
            height = point[2] - feet[2]
            return Reason(Message('It is {height:.1f} m over "{name}"', height=height, name=name))
        refused = self._no_standing(feet, hits.normal, hits.face)
        return refused or self._no_way_in(feet[None])

    def _no_standing(self, feet: Array, normal: Array, face: Array) -> Reason | None:
        rules = self.rules
        level = self.world.solid
        _, overhead, distances = level.above(feet[:, None], 1e-3, ENDLESS)
        ceiling = int(overhead[distances.argmin()]) if len(overhead) else -1
        is_ceiling = ceiling >= 0 and level.faces.normals[2, ceiling] <= 0
        stops = judge_places(self.world, feet[:, None], normal, face)
        cause = Cause(stops.cause[0])
        slope = float(stops.slope[0])
        culprit = int(stops.culprit[0])
        name = self._name(culprit) if culprit >= 0 else self._owner(int(face[0]))
        if cause is Cause.VALID:
            return None
        headroom = distances.min(initial=np.inf)
        if cause is Cause.NO_ROOM and is_ceiling and 0.5 < headroom < rules.player_height:
            text = Message(
                'There is {room:.2f} m under "{name}", and Height is {height:.2f} m',
                room=headroom,
                name=self._owner(ceiling),
                height=rules.player_height,
            )
            lower = -rounded_up(-headroom, 0.01) - 0.01
            return Reason(text, Fix("player_height", lower))
        is_slope = cause is Cause.STEEP and slope < math.radians(85)
        fix = Fix("max_slope", rounded_up(slope, math.radians(1))) if is_slope else None
        text = refusal(cause, slope, rules, name)
        row = culprit if culprit >= 0 else int(level.faces.owners[face[0]])
        if row in self.scatterers:
            return Reason(joined([text, ignore_hint(name, self.scatterers[row])]), clutter=name)
        return Reason(text, fix)

    def _no_way_in(self, points: Array) -> Reason:
        if self.reach.cut_short:
            text = Message(
                "Max Hops is {count}, and cut the search short", count=self.rules.max_hops
            )
            return Reason(text, Fix("max_hops", 0))
        point, tile = self._reached.to(points, _NEAREST)
        subject = Message("From the nearest floor in reach, it")
        hindrances = Hindrances(self.world, self.rules.player, self._name, subject)
        return hindrances.between(self.reach.points[tile].T, points[point].T)

    def _no_way_out(self, piece: Piece) -> Reason:
        points = self._some_of(piece)
        point, tile = self._returning.to(points, _NEAREST)
        hindrances = Hindrances(self.world, self.rules.player, self._name, Message("The way back"))
        return hindrances.between(points[point].T, self.reach.points[tile].T)

    def _fall(self, tile: int) -> Reason:
        reach = self.reach
        level = self.world.solid
        floor = self._owner(level.face_under(reach.points[tile]))
        depth = reach.fall_tops[tile, 2] - reach.fall_bottoms[tile, 2]
        if depth > _BOTTOMLESS:
            return Reason(Message('Off the edge of "{floor}", out of the level', floor=floor))
        return Reason(
            Message(
                'Off the edge of "{floor}", {depth:.1f} m down onto the blocker "{name}"',
                floor=floor,
                depth=depth,
                name=self._owner(level.face_under(reach.fall_bottoms[tile])),
            )
        )

    def _some_of(self, piece: Piece) -> Array:
        """Return points all over a finding."""
        tiles = piece.tiles[:: 1 + len(piece.tiles) // _TILES_TRIED]
        points: Array = self.reach.points[[piece.tile, *tiles]]
        return points

    @cached_property
    def _reached(self) -> NearestTiles:
        return NearestTiles(self.reach, self.reach.hops >= 0)

    @cached_property
    def _returning(self) -> NearestTiles:
        return NearestTiles(self.reach, self.reach.can_return)

    def _owner(self, face: int) -> str:
        return self._name(int(self.world.solid.faces.owners[face])) if face >= 0 else "?"

    def _name(self, row: int) -> str:
        return self.names.get(row, "?")
