"""One press of Accept or Seal, kept as patches of floor in the space of their objects."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from bpy.types import Object

from ....core.audit.patches import Patch
from ....core.geometry.batch_tracer import BatchTracer
from ....core.geometry.boxes import sides
from ....scene.evaluated_scene import EvaluatedScene
from ....scene.index.obstacles import SceneObstacles

_DECISIONS = "shadow_reach_decisions"  # A custom property of a helper.
_SHAPES = {"floor": (-1, 3, 3), "fences": (2, 3, -1), "points": (-1, 3)}


@dataclass(frozen=True)
class Decision:
    kind: str  # Of the finding.
    number: int  # The finding's, or 0 if it is about several.
    tile_area: float  # In square meters, of each of its points.
    patches: tuple[tuple[Object | None, Patch], ...] = ()  # With no object, it is in the world.

    def with_patches(
        self, patches: Mapping[int, Patch], obstacles: SceneObstacles, scene: EvaluatedScene
    ) -> "Decision":
        """Add patches that are in the world, on these rows of the level. Row -1 is on nothing."""
        found: dict[Object | None, list[Patch]] = {obj: [patch] for obj, patch in self.patches}
        for row, patch in patches.items():
            obj = obstacles.owner(row) if row >= 0 else None
            local = patch.mapped(np.linalg.pinv(scene.to_meters(obj))) if obj else patch
            found.setdefault(obj, []).append(local)
        return replace(self, patches=tuple((obj, Patch.joined(own)) for obj, own in found.items()))

    def in_world(self, level: "Floors") -> Patch:
        """Return where it lies now: on its objects as they stand, as far as they still have it."""
        return Patch.joined([level.place(obj, patch) for obj, patch in self.patches])


class Floors:
    """The faces of the objects that decisions are on. Each object is read once."""

    def __init__(self, obstacles: SceneObstacles, scene: EvaluatedScene) -> None:
        self._obstacles = obstacles
        self._scene = scene
        self._faces: dict[Object, BatchTracer] = {}

    def place(self, obj: Object | None, patch: Patch) -> Patch:
        if obj is None:
            return patch
        if obj not in self._faces:
            rows = self._obstacles.solid(self._obstacles.rows_of([obj]))
            everywhere = sides(np.full(3, -np.inf), np.full(3, np.inf))
            self._faces[obj] = BatchTracer(self._obstacles.faces_of(rows, everywhere))
        return patch.mapped(self._scene.to_meters(obj)).on(self._faces[obj])


def read(helper: Object, scene: EvaluatedScene) -> list[Decision]:
    """Return a helper's decisions, less the patches of objects that were deleted."""
    found = []
    for stored in helper.get(_DECISIONS, ()):
        patches = tuple(
            (
                each.get("object"),
                Patch(*(np.reshape(each[key], shape) for key, shape in _SHAPES.items())),
            )
            for each in stored["patches"]
            if "object" not in each or _is_in(each["object"], scene)
        )
        found.append(Decision(stored["kind"], stored["number"], stored["tile_area"], patches))
    return [each for each in found if each.patches]


def write(helper: Object, decisions: Iterable[Decision], areas: Iterable[float]) -> None:
    """Keep decisions on a helper, each with its area in Blender units for the panel to show."""
    helper[_DECISIONS] = [
        {
            "kind": decision.kind,
            "number": decision.number,
            "tile_area": decision.tile_area,
            "area": area,
            "patches": [_stored(obj, patch) for obj, patch in decision.patches],
        }
        for decision, area in zip(decisions, areas, strict=True)
    ]


def summaries(helper: Object) -> list[tuple[str, int, float]]:
    """Return the kind, the number and the area of each, without reading their patches."""
    return [(each["kind"], each["number"], each["area"]) for each in helper.get(_DECISIONS, ())]


def _is_in(obj: Object | None, scene: EvaluatedScene) -> bool:
    return obj is not None and scene.original in obj.users_scene


def _stored(obj: Object | None, patch: Patch) -> dict[str, Any]:
    arrays: dict[str, Any] = {key: np.array(getattr(patch, key), float).ravel() for key in _SHAPES}
    return arrays | ({"object": obj} if obj else {})
