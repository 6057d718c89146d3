"""The marks that a scene keeps, and what comes of judging one."""

from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...core.errors import ShadowReachError
from ...core.messages import Message
from ...scene import roles
from ...scene.checks import require
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.read.hierarchies import Hierarchy, read_hierarchies
from ..base.objects import require_editable
from ..formats.reach import EXPECTATIONS, OF_LIGHT, StoredMark
from ..formats.storage import scene_data

DELETED = Message("deleted. Clear its mark")
HIDDEN = Message("hidden. Unhide it")


@dataclass(frozen=True)
class Mark:
    object: Object | None
    expect: str
    name: str
    is_deleted: bool
    guide: Object | None  # The one map that it is for.
    lost_its_map: bool


@dataclass(frozen=True)
class MarkResult:
    object: Object | None  # None if it was deleted for good.
    expect: str
    passed: bool
    hops: int | None
    on_floor: bool  # False if there is nowhere to stand at the mark.
    problem: str | None = None  # Why it could not be judged. Such a mark does not pass.
    name: str = ""  # The object's, even if that was deleted.
    level: float | None = None  # For a light map: the light level that decides it.


def label(expect: str) -> Message:
    return Message(next(item[1] for item in EXPECTATIONS if item[0] == expect))


def set_mark(
    obj: Object, expect: str | None, scene: EvaluatedScene, guide: Object | None = None
) -> None:
    """For one map, or for all. An `expect` of None clears that mark, or with no map, every one.

    An object may have one mark for reach maps, and one for light maps.
    """
    choices = [item[0] for item in EXPECTATIONS]
    if expect is not None and (not isinstance(expect, str) or expect not in choices):
        raise ShadowReachError(
            "A mark cannot be {value}. Use {choices} or None.",
            value=repr(expect),
            choices=", ".join(choices),
        )

    def is_replaced(row: StoredMark) -> bool:
        is_alike = expect is None or (row.expect in OF_LIGHT) == (expect in OF_LIGHT)
        return is_alike and row.guide == guide

    clears_all = expect is None and guide is None
    rows = scene_data(scene.original).marks
    own = [row.object == obj and (clears_all or is_replaced(row)) for row in rows]
    remove(scene, own)
    if expect is not None:
        mark = scene_data(scene.original).marks.add()
        mark.object = obj
        mark.expect = expect
        mark.name = obj.name
        mark.guide = guide
        mark.is_for_one_map = guide is not None


def clear_deleted(scene: EvaluatedScene) -> None:
    remove(scene, [mark.is_deleted or mark.lost_its_map for mark in marks_in(scene.original)])


def remove(scene: EvaluatedScene, which: list[bool]) -> None:
    require_editable(scene)
    for index in np.flatnonzero(which)[::-1].tolist():
        scene_data(scene.original).marks.remove(index)


def scene_of(obj: Object) -> EvaluatedScene:
    """Return the scene in which to clear an object's mark.

    The object may have been deleted from it.
    """
    require(obj, Object, roles.MARKED)
    for scene in () if obj.users_scene else bpy.data.scenes:
        if any(mark.object == obj for mark in marks_in(scene)):
            return EvaluatedScene.of_scene(scene)
    return EvaluatedScene.of(obj, roles.MARKED)


def marks_in(scene: Scene) -> list[Mark]:
    """Deleting an object in the viewport leaves the pointer to it alive."""
    stored = scene_data(scene).marks
    present = set(scene.objects) if stored else set()
    return [
        Mark(
            row.object,
            row.expect,
            row.object.name if row.object else row.name,
            row.object not in present,
            row.guide,
            row.is_for_one_map and row.guide not in present,
        )
        for row in stored
    ]


def with_hierarchies(
    scene: EvaluatedScene, marks: list[Mark]
) -> list[tuple[Mark, Hierarchy | None]]:
    """Return each mark, and the geometry of its object unless that is deleted."""
    groups = [[mark.object] for mark in marks if mark.object and not mark.is_deleted]
    hierarchies = iter(read_hierarchies(scene, groups) if groups else ())
    return [(mark, None if mark.is_deleted else next(hierarchies)) for mark in marks]
