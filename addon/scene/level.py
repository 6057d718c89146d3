"""An index of all the geometry in a scene, kept in step with edits."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from bpy.types import Object

from ..core import boxes
from ..core.arrays import Array
from .casters import is_plain, may_have_geometry
from .changes import Changes
from .meshes import AnyMesh, InstanceMesh, SceneMesh
from .objects import is_guide
from .placements import scan
from .solids import Solid, Solids
from .view import View

_PATCH_LIMIT = 200  # With more objects changed than this, a new scan is quicker.
_MIX = np.random.default_rng(1).integers(1 << 62, size=15) * 2 + 1


class Level:
    """Where every mesh is, as one row with a world box. Triangles are read only when needed."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.solids = Solids()
        self._scan({})

    def _scan(self, known: dict[tuple[bool, int], AnyMesh]) -> None:
        self.rows = rows = scan(self.view.depsgraph, _is_scenery)
        rows.meshes = [known.setdefault(_identity(mesh), mesh) for mesh in rows.meshes]
        self.solids.keep_only(set(rows.meshes))
        local = np.array([mesh.bounds() for mesh in rows.meshes]).reshape(-1, 6)
        self._local = local.T.take(rows.mesh_numbers, axis=1)
        self.low, self.high = _world_boxes(rows.matrices, self._local)
        self._forget_summaries()
        vars(self).pop("_simple_rows", None)

    def _forget_summaries(self) -> None:
        for name in ("bounds", "fingerprint"):
            vars(self).pop(name, None)

    @cached_property
    def bounds(self) -> tuple[Array, Array] | None:
        if np.isnan(self.low[0]).all():
            return None
        return np.fmin.reduce(self.low, axis=1), np.fmax.reduce(self.high, axis=1)

    @cached_property
    def fingerprint(self) -> Array:
        """A number for each row, which stays the same across saving for as long as the row does."""
        digests = []
        for mesh in self.rows.meshes:
            digests.append(mesh.digest)
            mesh.unload()
        content = np.array(digests, np.int64)[self.rows.mesh_numbers]
        places = np.nan_to_num(self.rows.matrices.reshape(-1, 12)).clip(-1e12, 1e12)
        return _hash(np.column_stack([np.round(places * 1e5).astype(np.int64), content]))

    def rows_in(self, low: Array, high: Array) -> Array:
        return np.flatnonzero(boxes.overlap(self.low, self.high, low, high))

    def solid(self, row: int) -> Solid:
        return self.solids[self.rows.meshes[self.rows.mesh_numbers[row]]]

    def update(self, changes: Changes) -> Array:
        """Catch up with the scene. Returns (6, N) boxes where geometry came, went or changed."""
        edited = [uid for uid, obj in changes.objects.items() if self._concerns(uid, obj)]
        patchable = (
            not changes.scene
            and len(edited) <= _PATCH_LIMIT
            and all(self._can_patch(uid, changes) for uid in edited)
            # A collection that is listed alone may have had its instance offset moved.
            and (bool(changes.objects) or not changes.collections)
        )
        if not patchable:
            return self._rescan(changes.reshaped)
        moved = [self._patch(uid, uid in changes.reshaped) for uid in edited]
        return np.hstack([np.empty((6, 0)), *moved])

    def _concerns(self, uid: int, obj: Object) -> bool:
        return uid in self.rows.objects or (may_have_geometry(obj) and _is_scenery(obj))

    @cached_property
    def _simple_rows(self) -> dict[int, tuple[int, bool]]:
        """For objects that are one row and no more: the row, and whether its mesh is its alone."""
        rows = self.rows
        copied = np.array([isinstance(mesh, InstanceMesh) for mesh in rows.meshes], bool)
        instanced = copied[rows.mesh_numbers]
        involved = np.union1d(rows.owners[instanced], rows.sources[instanced])
        simple = np.flatnonzero(~np.isin(rows.owners, involved))
        alone = np.bincount(rows.mesh_numbers)[rows.mesh_numbers[simple]] == 1
        described = zip(simple.tolist(), alone.tolist(), strict=True)
        return dict(zip(rows.owners[simple].tolist(), described, strict=True))

    def _can_patch(self, uid: int, changes: Changes) -> bool:
        if uid not in self._simple_rows or not is_plain(changes.objects[uid], self.view):
            return False
        return uid not in changes.reshaped or self._simple_rows[uid][1]

    def _patch(self, uid: int, reshaped: bool) -> Array:
        rows, depsgraph = self.rows, self.view.depsgraph
        row, obj = self._simple_rows[uid][0], rows.objects[uid]
        matrix = np.array(obj.evaluated_get(depsgraph).matrix_world)[:3]
        if not reshaped and np.array_equal(matrix, rows.matrices[row]):
            return np.empty((6, 0))
        before = np.append(self.low[:, row], self.high[:, row])
        rows.matrices[row] = matrix
        if reshaped:
            self.solids.drop(rows.meshes[rows.mesh_numbers[row]])
            mesh = rows.meshes[rows.mesh_numbers[row]] = SceneMesh(obj, depsgraph)
            self._local[:, row] = mesh.bounds()
        low, high = _world_boxes(matrix[None], self._local[:, [row]])
        self.low[:, [row]], self.high[:, [row]] = low, high
        self._forget_summaries()
        return np.column_stack([before, np.append(low, high)])

    def _rescan(self, reshaped: set[int]) -> Array:
        # Holding the old meshes keeps their ids, which the signatures use, from being reused.
        old_meshes, old_boxes = self.rows.meshes, np.vstack([self.low, self.high])
        old = self._signatures()
        stale = {(False, uid) for uid in reshaped}
        self._scan({key: mesh for mesh in old_meshes if (key := _identity(mesh)) not in stale})
        new = self._signatures()
        gone, come = ~np.isin(old, new), ~np.isin(new, old)
        return np.hstack([old_boxes[:, gone], np.vstack([self.low, self.high])[:, come]])

    def _signatures(self) -> Array:
        rows = self.rows
        meshes = np.array([id(mesh) for mesh in rows.meshes], np.int64)[rows.mesh_numbers]
        places = rows.matrices.reshape(-1, 12).astype(np.float32).view(np.int32)
        return _hash(np.column_stack([places, meshes, rows.owners, rows.sources]))


def _is_scenery(obj: Object) -> bool:
    """What rides on a guide counts as part of it. Blender would not report its moves to us."""
    return not is_guide(obj) and (obj.parent is None or _is_scenery(obj.parent))


def _identity(mesh: AnyMesh) -> tuple[bool, int]:
    """What a mesh is known by from one scan to the next."""
    return (True, mesh.digest) if isinstance(mesh, InstanceMesh) else (False, mesh.uid)


def _world_boxes(matrices: Array, local: Array) -> tuple[Array, Array]:
    """Rows with no size, or with a broken transform, get NaN, which meets nothing."""
    with np.errstate(invalid="ignore", over="ignore"):
        low, high = boxes.placed(matrices, local[:3], local[3:])
        void = ~np.isfinite(high - low).all(axis=0) | (low == high).all(axis=0)
    low[:, void] = high[:, void] = np.nan
    return low, high


def _hash(columns: Array) -> Array:
    mixed = columns * _MIX[: columns.shape[1]]
    mixed = (mixed ^ mixed >> 29) * _MIX[0]
    total: Array = (mixed ^ mixed >> 32).sum(axis=1)
    return total


class LevelCache:
    """Holds the index of one viewport depsgraph, but only while somebody reports its changes."""

    def __init__(self) -> None:
        self.level: Level | None = None
        self.is_watched: Callable[[], bool] = lambda: False

    def get(self, view: View) -> Level:
        if view.depsgraph.mode != "VIEWPORT" or not self.is_watched():
            return Level(view)
        if self.level is None or self.level.view != view:
            self.level = Level(view)
        return self.level


cache = LevelCache()
