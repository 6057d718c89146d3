"""The box of an object that limits a map: a cube Empty, or a mesh."""

import numpy as np
from bpy.types import Object

from ...core.errors import ShadowReachError
from ...core.floor.region import Region
from .. import roles
from ..evaluated_scene import EvaluatedScene


def region_of(obj: Object, scene: EvaluatedScene) -> Region:
    matrix = scene.matrix(obj, roles.REGION)[:3]
    if obj.type == "EMPTY":
        center = np.zeros(3)
        half = np.full(3, obj.empty_display_size)
    else:
        corners = np.array(obj.evaluated_get(scene.depsgraph).bound_box)
        center = corners.mean(axis=0)
        half = np.ptp(corners, axis=0) / 2
    origin = matrix[:, :3] @ center + matrix[:, 3]
    axes = matrix[:, :3] * half
    if not axes[:, 2].any():
        axes[2, 2] = 1e9  # A flat region, such as a plane, has no limit in height.
    if np.linalg.matrix_rank(axes / np.maximum(np.abs(axes).max(axis=0), 1e-30)) < 3:
        raise ShadowReachError(
            'The region "{name}" has no size. Use a cube Empty or a mesh, with a scale.',
            name=obj.name,
        )
    return Region.placed(np.column_stack([axes, origin]))
