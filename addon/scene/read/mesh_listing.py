"""Lists every mesh that the viewport shows: real objects and instances alike.

A scene may hold 100,000, so the loops here touch as few properties as they can, and matrices are
read in bulk: numpy takes seconds to convert that many Matrix objects.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from bpy.types import Depsgraph, Mesh, Object

from ...core.geometry.arrays import Array
from .. import bulk
from ..counters import work
from ..evaluated_scene import EvaluatedScene
from .meshes import InstanceMesh

_FEW_OBJECTS = 1000


@dataclass
class MeshListing:
    """One row for each mesh in the world. Objects are given by the original's `session_uid`."""

    owners: Array  # The object in the scene: itself, or the one that instances it.
    sources: Array  # The object that is instanced, or else the owner.
    mesh_numbers: Array  # Into `meshes`. -1 for a real object, whose mesh is read when needed.
    kinds: Array  # The same for rows that differ in nothing but their matrix.
    matrices: Array  # (N, 3, 4), to meters.
    meshes: list[InstanceMesh]
    objects: dict[int, Object]  # The owners.
    instanced: dict[int, Object]  # The sources of instances.
    real: list[int]  # The first rows are real objects, at these places in `depsgraph.objects`.
    listed: int  # The length of `depsgraph.objects`.
    visited: int  # Objects and instances of every type.

    def append(
        self, owners: Sequence[int], meshes: Sequence[InstanceMesh], matrices: Sequence[Array]
    ) -> None:
        """Add rows for objects that the depsgraph does not list."""
        numbers = len(self.meshes) + np.arange(len(meshes))
        self.owners = np.append(self.owners, owners)
        self.sources = np.append(self.sources, owners)
        self.mesh_numbers = np.append(self.mesh_numbers, numbers)
        self.kinds = np.append(self.kinds, self.kinds.max(initial=0) + 1 + numbers)
        self.matrices = np.concatenate([self.matrices, matrices])
        self.meshes += meshes


def scan(
    scene: EvaluatedScene,
    wanted: Callable[[Object], bool],
    wanted_instance: Callable[[Object, Object], bool],
) -> MeshListing:
    """Return the rows whose owner is wanted, and for instances, whose owner and source are."""
    work["scenes scanned"] += 1
    depsgraph = scene.depsgraph
    # Several short passes are a third quicker than one long one.
    evaluated: list[Any] = depsgraph.objects.values()
    count = len(evaluated)
    originals = [obj.original for obj in evaluated]
    # An emitter is listed for the sake of its particles, even when it is not shown.
    shown = [
        obj.type == "MESH" and (obj.show_instancer_for_viewport or not obj.particle_systems)
        for obj in evaluated
    ]
    real = [place for place in compress(range(count), shown) if wanted(originals[place])]
    objects = {originals[place].session_uid: originals[place] for place in real}
    uids = np.fromiter(objects, np.int64, len(objects))
    ids = np.array([uids, uids, np.full(len(uids), -1), -1 - np.arange(len(uids))])
    columns = bulk.read(depsgraph.objects, "matrix_world", np.float32, 4, 4, count=count)[real]

    meshes: list[InstanceMesh] = []
    instanced: dict[int, Object] = {}
    listed = count
    # Curves and text count as instances of a mesh. Counting is quick unless there are many
    # instances, and among few objects the loop that it would spare is quick too.
    if count < _FEW_OBJECTS or len(depsgraph.object_instances) != count:
        kinds, kind_of = _sort_instances(
            depsgraph, wanted, wanted_instance, objects, instanced, meshes
        )
        kinds = np.vstack([kinds, np.arange(kinds.shape[1])])
        count = len(kind_of)
        rows = np.flatnonzero(kind_of >= 0)
        ids = np.hstack([ids, kinds.take(kind_of[rows], axis=1)])
        placed = bulk.read(
            depsgraph.object_instances, "matrix_world", np.float32, 4, 4, count=count
        )
        columns = np.concatenate([columns, placed.take(rows, axis=0)])
    matrices = columns[:, :, :3].transpose(0, 2, 1).astype(np.float64)
    matrices /= scene.meter
    return MeshListing(
        ids[0], ids[1], ids[2], ids[3], matrices, meshes, objects, instanced, real, listed, count
    )


def local_bounds(rows: MeshListing, depsgraph: Depsgraph) -> Array:
    """Return (6, N) boxes, each in its mesh's own space. Call it before the scene changes."""
    corners = bulk.read(depsgraph.objects, "bound_box", np.float32, 8, 3, count=rows.listed)
    instanced = np.array([mesh.bounds() for mesh in rows.meshes]).reshape(-1, 6)
    parts = (
        corners[rows.real][:, [0, 6]].reshape(-1, 6),
        instanced[rows.mesh_numbers[len(rows.real) :]],
    )
    return np.ascontiguousarray(np.vstack(parts).T)


def _sort_instances(
    depsgraph: Depsgraph,
    wanted: Callable[[Object], bool],
    wanted_instance: Callable[[Object, Object], bool],
    objects: dict[int, Object],
    instanced: dict[int, Object],
    meshes: list[InstanceMesh],
) -> tuple[Array, Array]:
    """Return the kinds of instance as (owner, source, mesh number) columns, and each instance's
    kind.

    The kind is -1 for what is not wanted. Owners, sources and meshes are added to those given.
    """
    kinds: dict[tuple[int, int, int], int] = {}
    mesh_numbers: dict[Any, int] = {}
    seen: dict[Any, int] = {}

    def describe(instance: Any, key: tuple[Any, Any]) -> int:
        parent, mesh = key
        if parent is None or not isinstance(mesh, Mesh):
            return seen.setdefault(key, -1)
        obj = instance.object
        kind = seen.get((*key, obj.original))
        if kind is not None:
            return kind
        owner = parent.original
        if not wanted(owner):
            return seen.setdefault(key, -1)
        kind = -1
        source = obj.original
        if wanted_instance(owner, source):
            objects[owner.session_uid] = owner
            instanced[source.session_uid] = source
            number = mesh_numbers.setdefault(mesh, len(meshes))
            if number == len(meshes):
                meshes.append(InstanceMesh(obj))
            kind = kinds.setdefault((owner.session_uid, source.session_uid, number), len(kinds))
        # The mesh tells which object is instanced, unless several objects share it.
        seen[(*key, obj.original) if obj.data.original.users > 1 else key] = kind
        return kind

    numbers: list[int] = []
    instance: Any
    for instance in depsgraph.object_instances:
        # The path spares making a Python object for `instance.object`, the dearest step.
        key = (instance.parent, instance.path_resolve("object.data"))
        kind = seen.get(key)
        numbers.append(describe(instance, key) if kind is None else kind)
    return np.array(list(kinds), np.int64).reshape(-1, 3).T, np.array(numbers, np.intp)
