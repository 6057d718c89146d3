"""Works out the keys of a shadow's box."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.errors import NoShadowError, ShadowReachError
from ...core.geometry.arrays import Array
from ...core.jobs import Job
from ...core.shadow.fitting import Box
from ...core.shadow.projection import Ground
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.write.meshes import write_unit_cube
from ...scene.write.objects import parent_matrix, remove
from ..base.frames import sample
from ..base.keying import Baked, TransformKeys
from ..base.plans import Plan
from ..formats.storage import data_of
from .advice import Advice
from .compute import Fit, ShadowSetup
from .guide import refuse_swept

KEYABLE = frozenset({"BOX", "EMPTY"})


def bake(guide: Object, scene: EvaluatedScene, frames: range) -> Job[Plan[Baked]]:
    _require_keyable(guide)

    def on_frame() -> tuple[Box | None, Matrix]:
        return _box(ShadowSetup.from_guide(guide, scene), scene), parent_matrix(guide, scene).copy()

    found, parents = zip(*(yield from sample(scene, frames, on_frame)), strict=True)
    dark = np.array([box is None for box in found])
    boxes = _continuous(found)
    placements = np.array([b.placement for b in boxes])
    sizes = np.array([b.size for b in boxes])
    keys = TransformKeys(guide, placements, sizes, parents)

    def apply() -> Baked:
        # A collapsed frame is a cut: the box must not shrink toward it, nor grow out of it.
        kept = keys.write(frames, holds=dark | np.append(dark[1:], False))
        if guide.type == "MESH":
            write_unit_cube(guide)
        return Baked(np.array(frames)[dark].tolist(), kept)

    return Plan(apply)


def replay(
    guide: Object,
    scene: EvaluatedScene,
    played: EvaluatedScene,
    copies: Mapping[Object, Object],
    frames: range,
) -> Job[Array]:
    """A clip can be played anywhere, so the lamp stays as it is now and the ground is a plane."""
    _require_keyable(guide)
    setup = ShadowSetup.from_guide(guide, scene)
    casting = Fit(setup, scene).parts
    settings = replace(setup.settings, land_on="PLANE", ignore=None)
    if setup.settings.land_on == "SCENE":
        floor = Advice(Fit(replace(setup, settings=settings), scene)).floor_height
        if floor is not None:
            settings = replace(settings, ground=None, ground_height=floor)
    with ExitStack() as cleanup:

        def held_still(obj: Object, data: Any) -> Object:
            still = bpy.data.objects.new(obj.name, data)
            cleanup.callback(remove, still)
            still.matrix_basis = scene.world_matrix(obj)
            played.original.collection.objects.link(still)
            return still

        ground = settings.ground and held_still(settings.ground, None)
        casters = list(dict.fromkeys(copies[p.owner] for p in casting if p.owner in copies))
        # Named one by one, with the rest ignored, so that the same parts cast as in the scene.
        rest = bpy.data.collections.new("Rest")
        cleanup.callback(bpy.data.collections.remove, rest)
        for copy in set(copies.values()).difference(casters):
            rest.objects.link(copy)
        settings = replace(settings, ground=ground, ignore=rest)
        moved = ShadowSetup(casters, held_still(setup.sun, setup.sun.data), settings)
        boxes = _continuous((yield from sample(played, frames, lambda: _box(moved, played))))
    return np.array([box.placement * np.append(box.size, 1) for box in boxes])


def _require_keyable(guide: Object) -> None:
    refuse_swept(guide)
    if data_of(guide).shadow.shape not in KEYABLE:
        raise ShadowReachError(
            "A Hull or an Exact shape changes its vertices from frame to frame, so it cannot be "
            "keyed. Set the shape to Box or Empty (BOX, EMPTY)."
        )


def _box(setup: ShadowSetup, scene: EvaluatedScene) -> Box | None:
    try:
        return Fit(setup, scene).box
    except NoShadowError:
        return None


def _continuous(found: Sequence[Box | None]) -> list[Box]:
    """Return each box turned to follow the one before. With no shadow, it collapses where it is."""
    previous = next((box for box in found if box), Box(Ground(np.zeros(3), np.eye(3)), np.zeros(3)))
    boxes = []
    for box in found:
        previous = box.nearest_turn(previous) if box else Box(previous.frame, np.zeros(3))
        boxes.append(previous)
    return boxes
