"""What a guide's casters and obstacles brought with them.

It is found once and stored, so that a car does not take in the next one when they touch.
"""

from collections import defaultdict

from bpy.types import Object

from ...core.messages import Message, quoted
from ...scene.read.wholes import Brought
from ...scene.stub_types import Rows
from ..formats.shadow import BroughtObject


def load(rows: Rows[BroughtObject]) -> dict[Object, list[Object]]:
    """Return what each part brought. A guide of format 3 or older has no part at all."""
    brought = defaultdict[Object, list[Object]](list)
    for row in rows:
        if row.part:
            brought[row.part] += [row.object] if row.object else []
    return dict(brought)


def store(rows: Rows[BroughtObject], brought: Brought) -> None:
    if load(rows) == brought:
        return
    rows.clear()
    for part, objects in brought.items():
        listed: list[Object | None] = [*objects]
        for obj in listed or [None]:
            row = rows.add()
            row.part = part
            row.object = obj


def describe(part: Object, others: list[Object]) -> Message:
    """Name what a part stands for."""
    if not others:
        return Message('"{name}"', name=part.name)
    return Message(
        '"{name}" with all of {others}', name=part.name, others=quoted((o.name for o in others), 3)
    )
