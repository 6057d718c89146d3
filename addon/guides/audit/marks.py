"""The marks that count for a reach map, and their results as a map stores them."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object, Scene

from ...core.audit.findings import Zone, Zones
from ...core.errors import ShadowReachError
from ...core.geometry.arrays import Array
from ...core.messages import Message, joined
from ...scene import roles
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.read.hierarchies import Hierarchy
from ...scene.write import helpers
from ..formats.properties import store_message, stored_message
from ..formats.reach import OF_LIGHT, StoredMarkResult
from ..formats.storage import data_of
from ..marks.scene_marks import Mark, MarkResult, label, marks_in, remove
from ..marks.shapes import FeetTest, whole_corners
from ..reach.setup import ReachSetup
from .decisions import ownership

OUTSIDE = Message("outside the region")
PARTLY_OUTSIDE = Message("partly outside the region. Enlarge that")
NO_AREA = Message("neither a floor nor a volume. Mark a mesh or a cube Empty")
CUT_SHORT = Message("cut short by Max Hops. Raise that")


@dataclass(frozen=True)
class Judged:
    result: MarkResult
    tile: int | None  # The one that decides it, and that its route leads to.
    fingerprint: str
    covers: FeetTest | None  # For a floor or a volume.
    is_on_foot: bool = False  # Whether it stands for the floor that is joined to the start.


def clear_lost_helpers(scene: EvaluatedScene, setup: ReachSetup) -> None:
    """Clear the marks of the play areas that were made for a map, and deleted."""
    name = ownership.name_for(helpers.PLAY_AREA, setup.start)

    def was_own(mark: Mark) -> bool:
        if mark.object is None:  # Only its name is left.
            return mark.name.startswith(name)
        return ownership.is_own(mark.object, helpers.PLAY_AREA, setup)

    remove(scene, [mark.is_deleted and was_own(mark) for mark in marks_in(scene.original)])


def marks_of(scene: Scene, setup: ReachSetup) -> list[Mark]:
    """Return those that count for a map.

    Its own mark on an object takes the place of the scene's.
    """
    marks = [m for m in marks_in(scene) if not m.lost_its_map and m.guide in (None, setup.guide)]
    marks = [m for m in marks if m.expect not in OF_LIGHT]
    marks = [m for m in marks if m.guide or not m.object or ownership.counts_for(m.object, setup)]
    own = {mark.object for mark in marks if mark.guide and mark.object}
    return [mark for mark in marks if mark.guide or mark.object not in own]


def with_verdicts(results: Iterable[MarkResult]) -> tuple[MarkResult, ...]:
    """A play area has no verdict of its own, unless it could not be used."""
    return tuple(each for each in results if each.expect != "PLAY_AREA" or not each.passed)


def with_marks(zones: Zones, judged: Iterable[Judged], feet: Array, is_cut_off: Array) -> Zones:
    """Return the zones of (N, 3) points on a floor, with what some more marks say of them.

    `is_cut_off` has those that players get to, but not on foot.
    """
    flags = zones.flags.copy()
    has_play_area = zones.has_play_area
    for each in judged:
        zone = ownership.zone_of(each.result.object, each.result.expect)
        if each.covers and zone:
            flags[each.covers(feet) & ~(is_cut_off & each.is_on_foot)] |= int(zone)
            has_play_area |= Zone.PLAY in zone
    return replace(zones, flags=flags, has_play_area=has_play_area)


def fingerprint(mark: Mark, hierarchy: Hierarchy | None, scene: EvaluatedScene) -> str:
    """Return a hash of all about a marked object that its result depends on."""
    hashed = hashlib.blake2b(mark.expect.encode(), digest_size=16)
    if hierarchy and (obj := mark.object) and mark.expect == "PLAY_AREA":
        hashed.update(f"{obj.empty_display_type} {obj.empty_display_size:.5f}".encode())
        with suppress(ShadowReachError):  # The judge reports that.
            # Without the type, Blender 4 would give doubles and Blender 5 floats.
            for array in (
                np.array(scene.world_matrix(obj), float),
                whole_corners(hierarchy, scene) * scene.meter,
            ):
                hashed.update((np.round(array, 4) + 0.0).tobytes())
    elif hierarchy and (obj := mark.object) and hierarchy.rule.is_shown(obj):
        look = obj.empty_display_type, round(obj.empty_display_size, 5), len(hierarchy.hidden())
        hashed.update(" ".join(map(str, look)).encode())
        scene.matrix(obj, roles.MARKED)  # Refuses one that is broken.
        arrays = [np.array(scene.world_matrix(obj), float)]
        for each in hierarchy.meshes:
            arrays += [each.matrices * scene.meter, each.mesh.points]
        for array in arrays:
            hashed.update((np.round(array, 4) + 0.0).tobytes())
    return hashed.hexdigest() + "-deleted" * mark.is_deleted


def store(guide: Object, judged: list[Judged], kept: int = 0) -> None:
    """Store results on a map, after the first so many that it has."""
    rows = data_of(guide).reach.marks
    while len(rows) > kept:
        rows.remove(len(rows) - 1)
    for each in judged:
        row = rows.add()
        result = each.result
        row.object = result.object
        row.expect = result.expect
        row.passed = result.passed
        row.name = result.name
        row.fingerprint = each.fingerprint
        row.on_floor = result.on_floor
        row.location = result.object.matrix_world.translation if result.object else row.location
        row.tile = -1 if each.tile is None else each.tile
        row.hops = -1 if result.hops is None else result.hops
        store_message(row, "problem", result.problem or "")


def result_of(row: StoredMarkResult) -> MarkResult:
    hops = row.hops if row.hops >= 0 else None
    problem = stored_message(row, "problem") or None
    on_floor = row.on_floor or row.tile >= 0
    return MarkResult(
        row.object,
        row.expect,
        row.passed,
        hops,
        on_floor,
        problem,
        row.object.name if row.object else row.name,
    )


def is_outside(result: MarkResult) -> bool:
    return result.problem in (OUTSIDE, PARTLY_OUTSIDE)


def expected_and_found(result: MarkResult) -> Message:
    """Return what was expected and what was found: "Must Reach: 2 hops"."""
    return joined([label(result.expect), *map(outcome, with_verdicts([result]))], ": ")


def outcome(result: MarkResult) -> Message:
    if result.problem:
        return Message("not judged, {cause}", cause=result.problem)
    return describe(result.hops, on_floor=True)


def describe(hops: int | None, on_floor: bool) -> Message:
    if hops is None:
        return Message("out of reach") if on_floor else Message("no floor")
    return Message("1 hop") if hops == 1 else Message("{count} hops", count=hops)
