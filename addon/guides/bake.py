"""Turns a guide's motion into plain keyframes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ..core.errors import NoShadowError, ShadowReachError
from ..core.geometry.arrays import Array
from ..core.jobs import READY, Job
from ..core.shadow.fitting import Box
from ..core.shadow.projection import Ground
from ..scene.evaluated_scene import EvaluatedScene
from ..scene.write import curves, keyframes
from ..scene.write.objects import color_targets, parent_matrix, write_prism
from .arc import compute as arc
from .arc import guide as teleport
from .frames import describe, frame_range, sample
from .objects import checked, report
from .shadow import compute as shadow
from .shadow import guide as bounds
from .storage import data_of, group_of


@dataclass(frozen=True)
class Baked:
    frames: range
    without_shadow: list[int]
    warning: str


def bake(guide: Object, frame_start: int | None, frame_end: int | None) -> Job[Baked]:
    data = checked(guide, "SHADOW", "ARC")
    scene = EvaluatedScene.of(guide, "guide")
    frames = frame_range(scene.original, frame_start, frame_end)
    key = _bake_box if data.kind == "SHADOW" else _bake_arc
    dark, kept = yield from key(guide, scene, frames)
    notes = []
    if dark:
        notes.append(f"No shadow on frames {describe(dark)}.")
    if kept:
        notes.append(f"Your own keys were kept on frames {describe(sorted(kept))}.")
    data.baked, data.frame_start, data.frame_end = True, frames[0], frames[-1]
    report(guide, warning=" ".join(notes))
    # Show the keys now, not at the next frame change.
    scene.original.frame_set(scene.original.frame_current, subframe=scene.original.frame_subframe)
    return Baked(frames, dark, data.warning)


def _bake_box(
    guide: Object, scene: EvaluatedScene, frames: range
) -> Job[tuple[list[int], set[int]]]:
    bounds.refuse_swept(guide)
    if data_of(guide).shadow.shape == "HULL":
        raise ShadowReachError(
            "A Hull changes its vertices from frame to frame, so it cannot be keyed. "
            "Set the shape to Box or Empty (BOX, EMPTY)."
        )

    def measure() -> tuple[Box | None, Matrix]:
        try:
            box = shadow.measure(shadow.Setup.stored(guide, scene), scene).box
        except NoShadowError:
            box = None
        return box, parent_matrix(guide, scene).copy()

    found, parents = zip(*(yield from sample(scene, frames, measure)), strict=True)
    dark = np.array([box is None for box in found])
    boxes = _continuous(found)
    # A collapsed frame is a cut: the box must not shrink toward it, nor grow out of it.
    holds = dark | np.append(dark[1:], False)
    placements, sizes = np.array([b.placement for b in boxes]), np.array([b.size for b in boxes])
    yield READY
    kept = _key_transform(guide, frames, placements, sizes, parents, holds)
    if guide.type == "MESH":
        write_prism(guide, bounds.UNIT_SQUARE, 1.0)
    return np.array(frames)[dark].tolist(), kept


def _continuous(found: Sequence[Box | None]) -> list[Box]:
    """Each box turned to follow the one before. With no shadow, it collapses where it is."""
    previous = next((box for box in found if box), Box(Ground(np.zeros(3), np.eye(3)), np.zeros(3)))
    boxes = []
    for box in found:
        previous = box.nearest_turn(previous) if box else Box(previous.frame, np.zeros(3))
        boxes.append(previous)
    return boxes


def _bake_arc(
    guide: Object, scene: EvaluatedScene, frames: range
) -> Job[tuple[list[int], set[int]]]:
    def measure() -> tuple[list[Array], Sequence[float], Matrix]:
        traced = arc.trace(arc.Setup.stored(guide, scene), scene)
        return teleport.splines(traced), teleport.color(traced), parent_matrix(guide, scene).copy()

    shapes, colors, parents = zip(*(yield from sample(scene, frames, measure)), strict=True)
    count, numbers = len(frames), np.array(frames)
    blend, hold = np.zeros(count, bool), np.ones(count, bool)
    placements = np.tile(np.eye(4), (count, 1, 1))
    yield READY
    kept = _key_transform(guide, frames, placements, np.ones((count, 3)), parents, blend)
    curves.write_splines(guide, shapes[0], data_of(guide).arc.resolution)
    material = curves.own_material(guide)
    for number, spline in enumerate(curves.curve_of(guide).splines):
        points = np.array([shape[number] for shape in shapes])
        for index, point in enumerate(spline.bezier_points):
            for column, field in enumerate(curves.FIELDS):
                kept |= keyframes.write(point, field, numbers, points[:, index, column], blend)
    for target, field in [(guide, "color"), *color_targets(material)]:
        kept |= keyframes.write(target, field, numbers, np.array(colors), hold)
    return [], kept


def _key_transform(
    guide: Object,
    frames: range,
    placements: Array,
    sizes: Array,
    parents: Sequence[Matrix],
    holds: Array,
) -> set[int]:
    """Replace our keys with world placements and sizes. A bake's first write happens here."""
    inverse = parents[0].inverted_safe()
    to_local = np.array([(parent @ inverse).inverted_safe() for parent in parents], float)
    poses, scales = keyframes.split_scale(to_local @ placements)
    axes = poses[:, :3, :3]
    if not np.allclose(axes.swapaxes(1, 2) @ axes, np.eye(3), atol=1e-4):
        raise ShadowReachError(
            f'The parent of "{guide.name}" stretches unevenly over these frames, which keys '
            "cannot undo. Clear the guide's parent."
        )
    keyframes.remove_generated(guide)
    group_of(guide).live = False
    guide.matrix_parent_inverse = inverse
    return keyframes.write_poses(guide, np.array(frames), poses, scales * sizes, holds)
