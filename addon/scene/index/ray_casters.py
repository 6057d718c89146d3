"""Two ray casters with one interface: Blender's own, and one over our index."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from mathutils import Matrix, Vector
from mathutils.bvhtree import BVHTree

from ...core.arc.tracer import RayCaster
from ...core.geometry.arrays import Array
from ..counters import work
from ..evaluated_scene import EvaluatedScene
from .level_index import LevelIndex
from .mesh_trees import ray_tree

# `Scene.ray_cast` visits every object for every ray. Up to here that beats building trees.
_FEW_OBJECTS = 50


def choose(level: LevelIndex, rows: Array) -> RayCaster:
    """The quicker caster, for rays that can meet only these rows."""
    if level.rows.visited <= _FEW_OBJECTS and _blender_sees(level, rows):
        return scene_rays(level.scene)
    return IndexRays(level, rows)


def _blender_sees(level: LevelIndex, rows: Array) -> bool:
    """Whether these rows are plain meshes, which `Scene.ray_cast` is sure to hit.

    It misses flattened objects, faces hidden in Edit Mode, and on 4.2 the meshes of curves. After
    a switch of scene, 4.2 also misses an object that keys have switched off in the other one.
    """
    if level.scene.depsgraph.mode != "VIEWPORT" or level.scene.in_edit_mode():
        return False
    if any(level.rows.objects[uid].hide_viewport for uid in level.rows.owners[rows].tolist()):
        return False
    instanced = level.rows.mesh_numbers[rows] >= 0
    return not (instanced | _is_flat(level.rows.matrices[rows])).any()


def _is_flat(matrices: Array) -> Array:
    linear = matrices[..., :3]
    longest = np.abs(linear).max(axis=(-2, -1))
    flat: Array = np.abs(np.linalg.det(linear)) <= 1e-9 * longest**3
    return flat


def scene_rays(scene: EvaluatedScene) -> RayCaster:
    def cast(origin: Sequence[float], direction: Sequence[float], length: float) -> float | None:
        work["scene rays"] += 1
        hit, location, *_ = scene.original.ray_cast(
            scene.depsgraph, origin, direction, distance=length
        )
        return (location - Vector(origin)).length if hit else None

    return cast


class IndexRays:
    """Tests the rows' boxes first, then the tree of each mesh that is left."""

    def __init__(self, level: LevelIndex, rows: Array) -> None:
        self._level = level
        self._rows = rows
        # With the high corners negated, one comparison tests all six sides.
        self._boxes = np.vstack([level.low[:, rows], -level.high[:, rows]]).T
        self._targets: dict[int, tuple[Matrix, BVHTree]] = {}

    def __call__(
        self, origin: Sequence[float], direction: Sequence[float], length: float
    ) -> float | None:
        work["index rays"] += 1
        start = Vector(origin)
        end = start + Vector(direction) * length
        span = (*map(max, start[:], end[:]), *map(max, (-start)[:], (-end)[:]))
        nearest = None
        for row in self._rows[(self._boxes <= span).all(axis=1)].tolist():
            to_local, tree = self._targets.get(row) or self._target(row)
            local_start = to_local @ start
            step = to_local @ end - local_start
            distance = tree.ray_cast(local_start, step, step.length)[3]
            if distance is not None and step.length:
                distance *= length / step.length
                nearest = distance if nearest is None else min(nearest, distance)
        return nearest

    def _target(self, row: int) -> tuple[Matrix, BVHTree]:
        matrix, tree = self._level.rows.matrices[row], self._level.tree(row)
        if (inverse := _inverse(matrix.tobytes())) is None:
            points = tree.points @ matrix[:, :3].T + matrix[:, 3]
            target = Matrix.Identity(4), ray_tree(points, tree.triangles)
        else:
            target = inverse, tree.ray_tree
        self._targets[row] = target
        return target


@lru_cache(maxsize=1024)
def _inverse(content: bytes) -> Matrix | None:
    """Of a (3, 4) matrix, or None if it is flat. A drag meets the same few at every step."""
    matrix = np.frombuffer(content).reshape(3, 4)
    if _is_flat(matrix):
        return None
    return Matrix(np.linalg.inv(np.vstack([matrix, (0, 0, 0, 1)])).tolist())
