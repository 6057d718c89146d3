"""Holds a map against the marks: their verdicts, the findings, and the ways into leaks."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from bpy.types import Object

from ...core.arc.stops import Cause, World
from ...core.audit import findings, ways_in
from ...core.audit.findings import FindingKind, Piece, Zone, Zones
from ...core.audit.neighbors import are_near
from ...core.audit.numbering import History, Numbering
from ...core.audit.reason import Reason
from ...core.floor.strides import walking_rules
from ...core.floor.surface import SAME_FLOOR
from ...core.geometry.arrays import Array
from ...core.geometry.faces import NO_OWNER
from ...core.jobs import Job, run
from ...core.messages import Message
from ...core.reach.reach_map import Leg, ReachMap
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.write import helpers
from ..arc.compute import anchors_of
from ..arc.reasons import clutter_of
from ..base.vectors import vector
from ..marks.scene_marks import Mark, MarkResult
from ..reach.compute import floors_of, rows_under, totals
from ..reach.settings import ReachSettings
from ..reach.setup import ReachSetup
from . import history, marks
from .causes import Causes
from .decisions import ownership
from .judge import Judge
from .marks import Judged
from .results import Finding, Reach
from .verdict import Verdict, title


@dataclass(frozen=True)
class WayIn:
    legs: list[Leg]
    passes_over: Object | None
    lands_on: Object | None
    end: Array  # In Blender units.

    @property
    def text(self) -> Message:
        """Such as '2 hops, over "Gate" onto "Street", at 10, -6, 0'. A level may be one object."""
        place = ", ".join(f"{value:z.0f}" for value in self.end)
        return Message("{way}, at {place}", way=self._way(), place=place)

    def _way(self) -> Message:
        hops = marks.describe(ways_in.hop_count(self.legs), on_floor=True)
        floor = self.lands_on.name if self.lands_on else "?"
        over = self.passes_over
        if self.legs[-1].hop is None:
            return Message('{hops}, then on foot onto "{floor}"', hops=hops, floor=floor)
        if over is None or over == self.lands_on:
            return Message('{hops}, onto "{floor}"', hops=hops, floor=floor)
        return Message(
            '{hops}, over "{name}" onto "{floor}"', hops=hops, name=over.name, floor=floor
        )


class Audit:
    """`rules` are those that the map was made with, if the guide's have been changed since.

    Given `zones`, it judges no marks, and takes those for what the marks say. `accepted` is as in
    `Judge`. With `is_refresh`, what its guide has not listed yet counts as new.
    """

    def __init__(
        self,
        setup: ReachSetup,
        scene: EvaluatedScene,
        reach: ReachMap,
        rules: ReachSettings | None = None,
        *,
        world: World | None = None,
        zones: Zones | None = None,
        accepted: Mapping[Object, Array] | None = None,
        is_refresh: bool = False,
    ) -> None:
        self.setup = setup
        self.scene = scene
        self.reach = reach
        self.rules = rules or setup.settings
        self.is_refresh = is_refresh
        self._world = world
        self._accepted = accepted or {}
        self._reasons: dict[Piece, Reason] = {}
        self.is_cut_off = (reach.hops >= 0) & ~reach.on_foot
        self.judged = [] if zones else self.judge(marks.marks_of(scene.original, setup))
        nothing = Zones(np.zeros(len(reach.hops), int), False, setup.settings.allowed is not None)
        self.zones = zones or marks.with_marks(nothing, self.judged, reach.points, self.is_cut_off)
        self.classes = findings.classes(reach, self.zones)
        self.is_leak = self.classes[FindingKind.LEAK]

    def judge(self, some: list[Mark]) -> list[Judged]:
        if not some:
            return []
        setup = self.setup
        scene = self.scene
        anchors = anchors_of(setup.settings, scene)[1]
        judge = Judge(
            self.reach,
            self.rules,
            setup.obstacles(scene),
            setup.solids(scene),
            setup.region(scene),
            anchors,
            self._accepted,
        )
        return judge.judge_all(scene, some)

    @property
    def world(self) -> World:
        self._world = self._world or self.setup.world(self.scene)
        return self._world

    @cached_property
    def pieces(self) -> list[Piece]:
        if not any(which.any() for which in self.classes.values()):
            return []
        return findings.find(self.reach, self.classes, self.world.solid)

    @property
    def is_fall(self) -> Array:
        """The tiles that players must not be able to walk off, and can."""
        found: Array = self.classes[FindingKind.FALL] & self.zones.has_play_area
        return found

    @property
    def on_foot(self) -> Array:
        """The tiles that Add Play Area takes in: floor that is joined to the start on foot."""
        walking = walking_rules(self.rules, self.rules.walk_slope)
        found: Array = self.reach.on_foot & walking.can_stand(self.reach.normals[:, 2])
        found[0] = True
        return found

    @cached_property
    def own_play_area(self) -> Object | None:
        """The one that Add Play Area made for this map, if it still has the mark."""
        for mark in marks.marks_of(self.scene.original, self.setup):
            obj = mark.object
            counts = mark.expect == "PLAY_AREA" and not mark.is_deleted
            if obj and counts and ownership.is_own(obj, helpers.PLAY_AREA, self.setup):
                return obj
        return None

    @cached_property
    def sealed(self) -> tuple[Array, float]:
        """The (N, 3) points that seals keep players off, and their area."""
        reach = self.reach
        found = [np.empty((0, 3))]
        area = 0.0
        for seal in ownership.seals_in(self.setup):
            points, each = ownership.sealed_floor(seal, self.scene, reach.tile_size)
            is_open = are_near(points, reach.points[reach.hops >= 0], reach.tile_size)
            found.append(points[~is_open])
            area += each * len(found[-1])
        return np.vstack(found), area

    @property
    def marks(self) -> tuple[MarkResult, ...]:
        return marks.with_verdicts(each.result for each in self.judged)

    @cached_property
    def causes(self) -> Causes:
        obstacles = self.setup.obstacles(self.scene)
        rows = [row for row in self._names if row != NO_OWNER]
        scattered = [row for row in rows if clutter_of(Cause.NO_ROOM, row, obstacles)]
        scatterers = {row: obstacles.owner(row).name for row in scattered}
        region = self.setup.region(self.scene)
        return Causes(self.world, self.reach, self.rules, self._names, region, scatterers)

    @cached_property
    def _names(self) -> dict[int, str]:
        obstacles = self.setup.obstacles(self.scene)
        rows = np.unique(self.world.solid.faces.owners)
        names = {row: obstacles.source(row).name for row in rows[rows != NO_OWNER].tolist()}
        return names | {NO_OWNER: ownership.name_for(helpers.BLOCKERS, self.setup.start)}

    @cached_property
    def floors(self) -> dict[Piece, str]:
        """The name of the object at the entrance of each finding."""
        if not self.pieces:
            return {}
        level = self.world.solid
        faces = level.ground_at(
            self.reach.points[[each.tile for each in self.pieces]].T, SAME_FLOOR
        )[2]
        owners = np.append(level.faces.owners, -1)[faces].tolist()
        return {
            piece: self._names.get(row, "") for piece, row in zip(self.pieces, owners, strict=True)
        }

    @cached_property
    def numbering(self) -> Numbering:
        """Ask before the guide is written to."""
        guide = self.setup.guide
        earlier = history.of(guide) if guide else History()
        floors = [self.floors[piece] or None for piece in self.pieces]
        is_refresh = self.is_refresh and guide is not None and history.is_kept(guide)
        return Numbering.of(self.pieces, floors, self.reach.surface, earlier, is_refresh)

    def title(self, piece: Piece) -> Message:
        return title(piece.kind, self.numbering.labels[piece].number)

    def holders(self, feet: Array) -> Array:
        """Return the tile that holds each of (N, 3) points on a floor, or -1."""
        return self.reach.surface.holders(self.world.solid, feet.T, rise=self.rules.step_height)

    def is_off_limits(self, feet: Array, holders: Array | None = None) -> Array:
        """Return whether players must keep off each of (N, 3) points on a floor."""
        tiles = self.holders(feet) if holders is None else holders
        nothing = Zones(np.zeros(len(feet), int), False, False)
        zones = marks.with_marks(nothing, self.judged, feet, (tiles >= 0) & self.is_cut_off[tiles])
        found: Array = zones.has(Zone.FORBIDDEN) | (zones.has_play_area & ~zones.has(Zone.PLAY))
        return found

    def result(self, rows: Array | None = None) -> Reach:
        """Return what scripts get. `rows` are those of a `Survey`, if the map was just made."""
        run(self.explain(self.pieces))
        rows = rows_under(self.reach, self.world) if rows is None else rows
        return Reach(
            **totals(self.reach.scaled(self.scene.meter)),
            marks=self.marks,
            findings=tuple(map(self.finding, self.pieces)),
            doubts=tuple(map(str, self.verdict().doubts)),
            _causes=self.causes.detached(),
            _map=self.reach,
            _meter=self.scene.meter,
            _floors=floors_of(rows, self.setup, self.scene),
        )

    def verdict(
        self, results: Sequence[MarkResult] | None = None, fail_on: Collection[str] = ()
    ) -> Verdict:
        """Return the verdict by all marks, or by some `results`. `fail_on` is that of `Verdict`."""
        results = [each.result for each in self.judged] if results is None else results
        # A jump with no way back is listed as a trap alone.
        is_both = findings.jumps(self.reach, self.zones) & self.classes[FindingKind.TRAP]
        if FindingKind.JUMP in fail_on and is_both.any():
            fail_on = {*fail_on, FindingKind.TRAP}
        kinds = [piece.kind for piece in self.pieces]
        changes = sum(each.is_new for each in self.numbering.labels.values()), self.numbering.gone
        return Verdict.of(kinds, results, self.reach.doubts, self.sealed[1], fail_on, changes)

    def explain(self, pieces: Sequence[Piece]) -> Job[None]:
        """Work out the reasons of many findings in one go, which is quicker than one by one."""
        new = [piece for piece in pieces if piece not in self._reasons]
        if new:
            is_inside = (
                (self.reach.hops >= 0) & ~self.is_leak & ~findings.jumps(self.reach, self.zones)
            )
            self._reasons |= yield from self.causes.of_findings(new, is_inside, self._title_at)

    def _title_at(self, tile: int) -> str:
        return next((self.title(each) for each in self.pieces if tile in each.tiles), "?")

    def recall(self, reasons: Mapping[int, Reason]) -> None:
        """Take these reasons for the findings with those numbers."""
        for piece, label in self.numbering.labels.items():
            if label.number in reasons:
                self._reasons[piece] = reasons[label.number]

    def reason(self, piece: Piece) -> Reason:
        run(self.explain([piece]))
        reason = self._reasons[piece]
        # A way on foot ends a leak only where the play area is all that is on foot.
        is_marked = not self.own_play_area or self.zones.has(Zone.FORBIDDEN)[piece.tile]
        is_for_walking = reason.fix and reason.fix.setting in {"step_height", "walk_slope"}
        is_no_help = piece.kind is FindingKind.LEAK and is_marked and is_for_walking
        return replace(reason, fix=None) if is_no_help else reason

    def finding(self, piece: Piece) -> Finding:
        reach = self.reach
        return Finding(
            kind=piece.kind.value,
            area=len(piece.tiles) * (reach.tile_size * self.scene.meter) ** 2,
            location=vector(reach.points[piece.tile] * self.scene.meter),
            hops=reach.hops_at(piece.tile),
            cause=str(self.reason(piece).text),
            **vars(self.numbering.labels[piece]),
        )

    def ways_in(self, pieces: list[Piece]) -> Job[dict[Piece, list[WayIn]]]:
        """Find the ways into those of the pieces that are leaks."""
        leaks = [piece for piece in pieces if piece.kind is FindingKind.LEAK]
        if not leaks:
            return {}
        found = yield from ways_in.find(
            self.world, self.reach, leaks, self.is_leak, self.rules.player
        )
        obstacles = self.setup.obstacles(self.scene)

        def named(row: int | None) -> Object | None:
            return None if row in (None, NO_OWNER) else obstacles.owner(row or 0)

        return {
            piece: [
                WayIn(
                    way.legs,
                    named(way.over),
                    named(way.onto),
                    self.reach.points[way.legs[-1].target] * self.scene.meter,
                )
                for way in ways
            ]
            for piece, ways in found.items()
        }
