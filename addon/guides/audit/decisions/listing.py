"""A map's decisions as rows, for the panel and the report."""

from dataclasses import dataclass

from bpy.types import Object

from ....core.messages import Message
from ....scene.evaluated_scene import EvaluatedScene
from ...reach.setup import ReachSetup
from ..verdict import LABELS, title
from . import decision, ownership
from .decided import acceptances, own_seals


@dataclass(frozen=True)
class Row:
    text: Message
    area: float  # In Blender units.
    acceptance: Object | None = None
    seal: int = -1  # Its place among the rows of seals.


def rows(setup: ReachSetup, scene: EvaluatedScene) -> list[Row]:
    found = []
    for obj in acceptances(setup, scene):
        kind, number, area = next(iter(decision.summaries(obj)), _as_a_whole(obj))
        found.append(Row(Message("Accepted: {finding}", finding=_name(kind, number)), area, obj))
    meshes = own_seals(setup)
    ours = next(filter(ownership.is_as_written, meshes), None)
    seals = (
        [(_name(kind, number), area) for kind, number, area in decision.summaries(ours)]
        if ours
        else []
    )
    seals += [(obj.name, _as_a_whole(obj)[2]) for obj in meshes if obj != ours]
    for place, (name, area) in enumerate(seals):
        found.append(Row(Message("Sealed: {finding}", finding=name), area, seal=place))
    return found


def _as_a_whole(helper: Object) -> tuple[str, int, float]:
    return helper.get(ownership.ACCEPTS, ""), 0, helper.get(ownership.AREA, 0)


def _name(kind: str, number: int) -> str:
    return title(kind, number) if number else LABELS.get(kind, "")
