"""Judges Must Be Dark and Must Be Lit against a light map.

A volume stands for all the tiles in it, a floor for all those on it, and anything else for the
tile that it stands on. Every one of them must be as the mark says, on every frame that is mapped.
"""

from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...core.geometry.arrays import Array
from ...core.geometry.constants import DECAL
from ...core.messages import Message, joined
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.read.hierarchies import Hierarchy
from ..formats.reach import OF_LIGHT
from ..marks import scene_marks, shapes
from ..marks.scene_marks import Mark, MarkResult
from ..marks.volumes import marked_volumes
from .results import LitFloor

OFF_THE_MAP = Message("on no floor of the map. Move it, or enlarge the region")

_LEAST_FLOOR = 2  # Tiles. What has fewer on top, as a statue may, is a prop.


@dataclass(frozen=True)
class Judged:
    result: MarkResult
    outcome: Message  # Such as 'Must Be Dark: lit by "Torch", level 0.31'.
    tile: int | None  # The one that decides it.


def marks_of(scene: EvaluatedScene, guide: Object | None) -> list[Mark]:
    """A map's own mark on an object takes the place of the scene's."""
    marks = [m for m in scene_marks.marks_in(scene.original) if m.expect in OF_LIGHT]
    marks = [m for m in marks if not m.lost_its_map and m.guide in (None, guide)]
    own = {mark.object for mark in marks if mark.guide}
    return [mark for mark in marks if mark.guide or mark.object not in own]


def judge(lit: LitFloor, guide: Object | None, scene: EvaluatedScene) -> list[Judged]:
    marks = marks_of(scene, guide)
    ignore = lit.settings.ignore
    volumes = (
        {*marked_volumes(scene, None), *(ignore.all_objects if ignore else ())} if marks else ()
    )
    found = []
    for mark, hierarchy in scene_marks.with_hierarchies(scene, marks):
        if hierarchy is None or mark.object is None:
            found.append(_unjudged(mark, scene_marks.DELETED))
        elif not hierarchy.rule.is_shown(mark.object):
            found.append(_unjudged(mark, scene_marks.HIDDEN))
        elif len(own := _tiles_of(mark.object, hierarchy, mark.object in volumes, lit, scene)):
            found.append(_judged(mark, own, lit))
        else:
            found.append(_unjudged(mark, OFF_THE_MAP))
    return found


def _tiles_of(
    obj: Object, hierarchy: Hierarchy, is_passed: bool, lit: LitFloor, scene: EvaluatedScene
) -> Array:
    matrix = scene.to_meters(obj)
    step = lit.settings.step_height
    corners, contains = shapes.volume(obj, hierarchy.corners(), matrix, is_passed, step)
    place = matrix[:3, 3]
    if len(corners):
        low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
        points = lit.surface.points.T
        near = np.flatnonzero(
            ((points >= low - step - DECAL) & (points <= high + DECAL)).all(axis=1)
        )
        own: Array = near[(contains or shapes.floor(corners, DECAL))(points[near])]
        if len(own) >= (1 if contains else _LEAST_FLOOR):
            return own
        place = np.append((low + high)[:2] / 2, low[2])
    # A solid prop covers its own tile, so those around it count.
    aside = float(np.ptp(corners[..., :2], axis=(0, 1)).min()) / 2 if len(corners) else 0
    tile = lit.surface.tile_at(
        place, lit.settings, aside=aside and aside + lit.settings.player_radius
    )
    return np.array([] if tile is None else [tile], np.intp)


def _judged(mark: Mark, tiles: Array, lit: LitFloor) -> Judged:
    wants_dark = mark.expect == "MUST_BE_DARK"
    order = tiles[np.lexsort((lit.levels[tiles], lit.lit_shares[tiles]))]
    tile = int(order[-1 if wants_dark else 0])
    level, share = float(lit.levels[tile]), float(lit.lit_shares[tile])
    passed = share == (0 if wants_dark else 1)
    result = MarkResult(mark.object, mark.expect, passed, None, True, None, mark.name, level)
    return Judged(result, _with_expectation(mark, describe(lit, tile)), tile)


def describe(lit: LitFloor, tile: int) -> Message:
    """Say how lit a tile is, and which lamp is to blame."""
    level, share = float(lit.levels[tile]), float(lit.lit_shares[tile])
    if not share:
        return Message("dark, level {level:.3g}", level=level)
    lamp = lit.lamp_of(tile)
    name = lamp.name if lamp else Message("Ambient")
    text = Message('lit by "{name}", level {level:.3g}', name=name, level=level)
    return (
        text
        if share == 1
        else Message("{text}, on {share:.0%} of the frames", text=text, share=share)
    )


def _unjudged(mark: Mark, problem: Message) -> Judged:
    result = MarkResult(mark.object, mark.expect, False, None, False, problem, mark.name)
    outcome = Message("not judged, {cause}", cause=problem)
    return Judged(result, _with_expectation(mark, outcome), None)


def _with_expectation(mark: Mark, outcome: Message) -> Message:
    return joined([scene_marks.label(mark.expect), outcome], ": ")
