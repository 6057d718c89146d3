"""A judge of shadows that shares no code with the extension: a plain grid of rays."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import bpy
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

_ZOOM = 100.0  # Blender's rays pass through very small triangles.


class Meshes:
    """Some objects' triangles in the world, as they are now."""

    def __init__(self, objects: Iterable[Any]) -> None:
        depsgraph = bpy.context.evaluated_depsgraph_get()
        points, faces, count = [], [], 0
        for obj in (each.evaluated_get(depsgraph) for each in objects if each.type == "MESH"):
            own = np.empty((len(obj.data.vertices), 3), np.float32)
            obj.data.vertices.foreach_get("co", own.ravel())
            triangles = np.empty((len(obj.data.loop_triangles), 3), np.int32)
            obj.data.loop_triangles.foreach_get("vertices", triangles.ravel())
            matrix = np.array(obj.matrix_world, float)
            points.append(own @ matrix[:3, :3].T + matrix[:3, 3])
            faces.append(triangles + count)
            count += len(own)
        self.points = np.vstack(points)
        self.tree = BVHTree.FromPolygons((self.points * _ZOOM).tolist(), np.vstack(faces).tolist())

    def distances(self, starts: Any, light: Any) -> Any:
        """How far each ray goes before it hits, or infinity."""
        hits = map(self.tree.ray_cast, (starts * _ZOOM).tolist(), repeat(Vector(light)))
        return np.array([hit[3] or np.inf for hit in hits]) / _ZOOM


@dataclass(frozen=True)
class Verdict:
    points: Any  # (N, 3): where the shadow lands.
    area_on_obstacle: float  # Of its surface.
    lit_share: float


def judge(
    casters: Meshes, sun: Any, level: Meshes, obstacle: Meshes, step: float, far: float = 30
) -> Verdict:
    """Cast a Sun's rays, `step` apart, at the casters and on to the level and an obstacle.

    They start `far` before the casters.
    """
    axes = np.array(sun.matrix_world.to_3x3(), float)
    light: Any = -axes[:, 2]
    seen = casters.points @ axes
    u, v = np.meshgrid(*(np.arange(seen[:, n].min(), seen[:, n].max(), step) for n in (0, 1)))
    starts = (
        np.column_stack([u.ravel(), v.ravel(), np.full(u.size, seen[:, 2].max() + far)]) @ axes.T
    )
    to_caster = casters.distances(starts, light)
    starts, to_caster = starts[to_caster < np.inf], to_caster[to_caster < np.inf]
    to_level, to_obstacle = (each.distances(starts, light) for each in (level, obstacle))
    to_first = np.minimum(to_level, to_obstacle)
    lands = (to_first > to_caster) & (to_first < np.inf)

    # A ray stands for more of a surface that it meets at a slant. A few tell how much more.
    on_obstacle = starts[lands & (to_obstacle <= to_level)]
    some = (on_obstacle[:: 1 + len(on_obstacle) // 2000] * _ZOOM).tolist()
    normals = [obstacle.tree.ray_cast(start, Vector(light))[1] for start in some]
    slants = [1 / max(abs(normal.dot(Vector(light))), 0.1) for normal in normals if normal]
    area = len(on_obstacle) * step**2 * float(np.mean(slants or [0]))
    points = starts[lands] + to_first[lands, None] * light
    return Verdict(points, area, float((to_first > to_caster).mean()))
