"""Works out the keys of an arc's curve and color."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.geometry.arrays import Array
from ...core.jobs import Job
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.write import curves, keyframes
from ...scene.write.materials import color_targets
from ...scene.write.objects import parent_matrix
from ..base.frames import sample
from ..base.keying import Baked, TransformKeys
from ..base.plans import Plan
from ..formats.storage import data_of
from .compute import ArcSetup, trace
from .guide import color, splines


def bake(guide: Object, scene: EvaluatedScene, frames: range) -> Job[Plan[Baked]]:
    def on_frame() -> tuple[list[Array], Sequence[float], Matrix]:
        traced = trace(ArcSetup.from_guide(guide, scene), scene)
        shapes = [shape * scene.meter for shape in splines(traced)]
        return shapes, color(traced), parent_matrix(guide, scene).copy()

    shapes, colors, parents = zip(*(yield from sample(scene, frames, on_frame)), strict=True)
    shapes = tuple(shape[: min(map(len, shapes))] for shape in shapes)  # If tracing is animated.
    count = len(frames)
    numbers = np.array(frames)
    blend = np.zeros(count, bool)
    hold = np.ones(count, bool)
    keys = TransformKeys(guide, np.tile(np.eye(4), (count, 1, 1)), np.ones((count, 3)), parents)

    def apply() -> Baked:
        kept = keys.write(frames, blend)
        curves.write_splines(guide, shapes[0], data_of(guide).arc.resolution)
        curves.thicken(guide, data_of(guide).arc.radius)
        material = curves.own_material(guide)
        for number, spline in enumerate(curves.curve_of(guide).splines):
            points = np.array([shape[number] for shape in shapes])
            for index, point in enumerate(spline.bezier_points):
                for column, field in enumerate(curves.FIELDS):
                    kept |= keyframes.write(point, field, numbers, points[:, index, column], blend)
        for target, field in [(guide, "color"), *color_targets(material)]:
            kept |= keyframes.write(target, field, numbers, np.array(colors), hold)
        return Baked([], kept)

    return Plan(apply)
