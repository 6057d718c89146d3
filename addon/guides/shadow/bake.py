"""Works out the keys of a shadow's box."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.errors import NoShadowError, ShadowReachError
from ...core.jobs import Job, Plan
from ...core.shadow.fitting import Box
from ...core.shadow.projection import Ground
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.write.objects import parent_matrix, write_unit_cube
from ..frames import sample
from ..keying import Baked, TransformKeys
from ..storage import data_of
from .compute import Fit, Setup
from .guide import refuse_swept

KEYABLE = frozenset({"BOX", "EMPTY"})


def bake(guide: Object, scene: EvaluatedScene, frames: range) -> Job[Plan[Baked]]:
    refuse_swept(guide)
    if data_of(guide).shadow.shape not in KEYABLE:
        raise ShadowReachError(
            "A Hull or an Exact shape changes its vertices from frame to frame, so it cannot be "
            "keyed. Set the shape to Box or Empty (BOX, EMPTY)."
        )

    def on_frame() -> tuple[Box | None, Matrix]:
        try:
            box = Fit(Setup.from_guide(guide, scene), scene).box
        except NoShadowError:
            box = None
        return box, parent_matrix(guide, scene).copy()

    found, parents = zip(*(yield from sample(scene, frames, on_frame)), strict=True)
    dark, boxes = np.array([box is None for box in found]), _continuous(found)
    placements, sizes = np.array([b.placement for b in boxes]), np.array([b.size for b in boxes])
    keys = TransformKeys(guide, placements, sizes, parents)

    def commit() -> Baked:
        # A collapsed frame is a cut: the box must not shrink toward it, nor grow out of it.
        kept = keys.write(frames, holds=dark | np.append(dark[1:], False))
        if guide.type == "MESH":
            write_unit_cube(guide)
        return Baked(np.array(frames)[dark].tolist(), kept)

    return Plan(commit)


def _continuous(found: Sequence[Box | None]) -> list[Box]:
    """Each box turned to follow the one before. With no shadow, it collapses where it is."""
    previous = next((box for box in found if box), Box(Ground(np.zeros(3), np.eye(3)), np.zeros(3)))
    boxes = []
    for box in found:
        previous = box.nearest_turn(previous) if box else Box(previous.frame, np.zeros(3))
        boxes.append(previous)
    return boxes
