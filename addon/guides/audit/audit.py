"""Holds a map against the marks: their verdicts, the findings, and the ways into leaks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from bpy.types import Object

from ...core.arc.stops import World
from ...core.audit import findings, ways_in
from ...core.audit.findings import FindingKind, Piece, Zones
from ...core.geometry.arrays import Array
from ...core.jobs import Job
from ...core.messages import Message
from ...core.reach.reach_map import Leg, ReachMap
from ...scene.evaluated_scene import EvaluatedScene
from ..arc.compute import anchors_of
from ..base.vectors import vector
from ..reach.compute import Survey, totals
from ..reach.settings import ReachSettings
from ..reach.setup import ReachSetup
from . import marks
from .judge import Judge
from .marks import Judged
from .results import Finding, MarkResult, Reach
from .verdict import Verdict


@dataclass(frozen=True)
class WayIn:
    legs: list[Leg]
    passes_over: Object | None
    lands_on: Object | None

    @property
    def text(self) -> Message:
        hops = marks.describe(sum(leg.hop is not None for leg in self.legs), on_floor=True)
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
    """`rules` are those that the map was made with, if the guide's have been changed since."""

    def __init__(
        self,
        setup: ReachSetup,
        scene: EvaluatedScene,
        reach: ReachMap,
        rules: ReachSettings | None = None,
    ) -> None:
        self.setup = setup
        self.scene = scene
        self.reach = reach
        self.rules = rules or setup.settings
        self.judged: list[Judged] = []
        if marks.marks_of(scene.original, setup.guide):
            anchors = anchors_of(setup.settings, scene)[1]
            judge = Judge(reach, self.rules, setup.obstacles(scene), setup.region(scene), anchors)
            self.judged = judge.judge_all(scene, setup.guide)
        play = self._covered(reach.points, "PLAY_AREA") if self.has_play_area else None
        forbidden = self._covered(reach.points, "MUST_NOT_REACH")
        self.zones = Zones(play, forbidden, setup.settings.allowed is not None)
        self.pieces = findings.find(reach, self.zones, self.rules)
        self.is_leak = (reach.hops >= 0) & self.zones.off_limits

    @property
    def is_fall(self) -> Array:
        """The tiles that players must not be able to walk off, and can."""
        found: Array = (self.reach.hops >= 0) & self.reach.falls_out & self.has_play_area
        return found

    @property
    def has_play_area(self) -> bool:
        return any(each.covers and each.result.expect == "PLAY_AREA" for each in self.judged)

    @property
    def marks(self) -> tuple[MarkResult, ...]:
        return marks.with_verdicts(each.result for each in self.judged)

    @cached_property
    def world(self) -> World:
        return self.setup.world(self.scene)

    def is_off_limits(self, feet: Array) -> Array:
        """Return whether players must keep off each of (N, 3) points on a floor."""
        found: Array = self._covered(feet, "MUST_NOT_REACH")
        return found | ~self._covered(feet, "PLAY_AREA") if self.has_play_area else found

    def result(self, survey: Survey) -> Reach:
        """Return what scripts get. The survey is the one that this audit's map came from."""
        return Reach(
            **totals(self.reach),
            marks=self.marks,
            findings=tuple(map(self.finding, self.pieces)),
            doubts=tuple(map(str, self.verdict().doubts)),
            _level=survey.level,
            _map=self.reach,
            _rules=survey.rules,
            _floors=survey.floors,
            _resolution=self.setup.settings.resolution,
        )

    def verdict(self) -> Verdict:
        kinds = [piece.kind for piece in self.pieces]
        return Verdict.of(kinds, [each.result for each in self.judged], self.reach.doubts)

    def finding(self, piece: Piece) -> Finding:
        reach = self.reach
        area = len(piece.tiles) * reach.tile_size**2
        location = vector(reach.points[piece.tile])
        return Finding(piece.kind.value, area, location, reach.hops_at(piece.tile))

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
            return None if row is None else obstacles.owner(row)

        return {
            piece: [WayIn(way.legs, named(way.over), named(way.onto)) for way in ways]
            for piece, ways in found.items()
        }

    def _covered(self, feet: Array, expect: str) -> Array:
        found = np.zeros(len(feet), bool)
        for each in self.judged:
            if each.covers and each.result.expect == expect:
                found |= each.covers(feet)
        return found
