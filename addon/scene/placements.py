"""Lists every mesh that the viewport shows: real objects and instances alike."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Depsgraph, Object

from ..core.arrays import Array
from .counters import work
from .meshes import AnyMesh, InstanceMesh, SceneMesh


@dataclass
class Placements:
    """One row for each mesh in the world. Objects are given by the original's `session_uid`."""

    owners: Array  # The object in the scene: itself, or the one that instances it.
    sources: Array  # The object that is instanced, or else the owner.
    mesh_numbers: Array
    matrices: Array  # (N, 3, 4)
    meshes: list[AnyMesh]
    objects: dict[int, Object]
    visited: int  # Objects of every type. `Scene.ray_cast` visits them all for each ray.


def scan(depsgraph: Depsgraph, wanted: Callable[[Object], bool]) -> Placements:
    """The rows whose owner is wanted."""
    work["scenes scanned"] += 1
    objects: dict[int, Object] = {}
    meshes: list[AnyMesh] = []
    mesh_numbers: dict[Any, int] = {}
    kinds: list[tuple[int, int, int]] = []

    def describe(instance: Any) -> int:
        obj, parent = instance.object, instance.parent
        # Curves and text come twice, and the second time as a mesh.
        if obj.type != "MESH" or not (parent or instance.show_self):
            return -1
        owner = (parent or obj).original
        if not wanted(owner):
            return -1
        objects[uid := owner.session_uid] = owner
        number = mesh_numbers.setdefault((obj.data, parent is None), len(meshes))
        if number == len(meshes):
            meshes.append(InstanceMesh(obj) if parent else SceneMesh(owner, depsgraph))
        kinds.append((uid, obj.original.session_uid, number))
        return len(kinds) - 1

    # This loop runs once for each of perhaps 100,000 instances, so it only looks them up.
    seen: dict[Any, int] = {}
    numbers: list[int] = []
    instance: Any
    for instance in depsgraph.object_instances:
        if (parent := instance.parent) is None:
            numbers.append(describe(instance))
            continue
        obj = instance.object
        key = parent, obj.original, obj.data
        if (kind := seen.get(key)) is None:
            kind = seen[key] = describe(instance)
        numbers.append(kind)

    # In bulk, because numpy takes seconds to convert that many Matrix objects.
    columns = np.empty((len(numbers), 4, 4), np.float32)
    depsgraph.object_instances.foreach_get("matrix_world", columns.ravel())
    kind_of = np.array(numbers, np.intp)
    rows = np.flatnonzero(kind_of >= 0)
    owners, sources, used = np.array(kinds, np.int64).reshape(-1, 3).T.take(kind_of[rows], axis=1)
    matrices = columns[rows, :, :3].transpose(0, 2, 1).astype(np.float64, order="C")
    return Placements(owners, sources, used, matrices, meshes, objects, len(numbers))
