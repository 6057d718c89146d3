"""Must Reach and Must Not Reach marks, and how a map judges them."""

import numpy as np
from bpy.types import Object, Scene

from ...core.arc.batch_tracer import BatchTracer
from ...core.arc.parabola import UP
from ...core.arc.rules import Rules
from ...core.errors import ShadowReachError
from ...core.geometry.arrays import Array
from ...core.geometry.faces import Faces
from ...core.messages import Message
from ...core.reach.reach_map import ReachMap
from ...scene import roles
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.families import Family, read_families
from ..objects import require_editable
from ..results import MarkResult
from ..storage import data_of, scene_data
from .storage import EXPECTATIONS


def set_mark(obj: Object, expect: str | None, scene: EvaluatedScene) -> None:
    """An `expect` of None clears the mark."""
    choices = [item[0] for item in EXPECTATIONS]
    if expect is not None and expect not in choices:
        raise ShadowReachError(
            "A mark cannot be {value}. Use {choices} or None.",
            value=repr(expect),
            choices=", ".join(choices),
        )
    require_editable(scene)
    stored = scene_data(scene.original).marks
    for index in reversed(range(len(stored))):
        if stored[index].object in (obj, None):
            stored.remove(index)
    if expect is not None:
        mark = stored.add()
        mark.object, mark.expect = obj, expect


def marks_in(scene: Scene) -> list[tuple[Object, str]]:
    """Deleting an object leaves the pointer to it alive, but takes its mark with it."""
    stored = scene_data(scene).marks
    present = set(scene.objects) if stored else set()
    return [(mark.object, mark.expect) for mark in stored if mark.object in present]


def judge(
    reach: ReachMap, rules: Rules, scene: EvaluatedScene
) -> list[tuple[MarkResult, int | None]]:
    """Each mark's result, and the tile that decides it."""
    marks = marks_in(scene.original)
    families = read_families(scene, [[obj] for obj, _ in marks]) if marks else []
    judged: list[tuple[MarkResult, int | None]] = []
    for (obj, expect), family in zip(marks, families, strict=True):
        if len(own := _tiles_on(family, reach, rules)):
            reached = own[reach.hops[own] >= 0]
            tile: int | None = int(
                reached[reach.hops[reached].argmin()] if len(reached) else own[0]
            )
        else:
            tile = reach.tile_at(scene.matrix(obj, roles.MARKED)[:3, 3], rules)
        hops = reach.hops_at(tile)
        passed = (hops is not None) == (expect == "MUST_REACH")
        judged.append((MarkResult(obj, expect, passed, hops, tile is not None), tile))
    return judged


def store(
    guide: Object, judged: list[tuple[MarkResult, int | None]], scene: EvaluatedScene
) -> None:
    rows = data_of(guide).reach.marks
    rows.clear()
    for result, tile in judged:
        row = rows.add()
        row.object, row.expect, row.passed = result.object, result.expect, result.passed
        row.location = scene.world_matrix(result.object).translation
        row.tile = -1 if tile is None else tile
        row.hops = -1 if result.hops is None else result.hops


def describe(hops: int | None, on_floor: bool) -> Message:
    if hops is None:
        return Message("out of reach") if on_floor else Message("no floor")
    return Message("1 hop") if hops == 1 else Message("{count} hops", count=hops)


def _tiles_on(family: Family, reach: ReachMap, rules: Rules) -> Array:
    parts = [corners for body in family.meshes for corners in body.corners()]
    corners = np.concatenate([np.empty((0, 3, 3)), *parts])
    faces = Faces.of(corners, np.zeros(len(corners), int), np.ones(len(corners), bool))
    if not len(faces):
        return np.empty(0, int)
    near = 0.005 * rules.meter
    _, face = BatchTracer(faces, rules).above((reach.points - near * UP).T, 0, 2 * near)
    return np.flatnonzero(face >= 0)
