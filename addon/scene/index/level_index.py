"""An index of all the geometry in a scene, kept in step with edits."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

import bpy
import numpy as np
from bpy.types import Material, Object

from ...core import interrupts
from ...core.errors import ShadowReachError
from ...core.geometry import boxes
from ...core.geometry.arrays import Array
from .. import render_differences
from ..depsgraph_changes import Changes
from ..evaluated_scene import EvaluatedScene
from ..materials.reader import MaterialReader
from ..materials.skins import Skin
from ..participation import Participation, rides_on_guide
from ..read import hidden_meshes
from ..read.hierarchies import is_plain, may_have_geometry
from ..read.mesh_listing import local_bounds, scan
from ..read.meshes import AnyMesh, InstanceMesh, SceneMesh, bounds_of, box_if_broken, materials_of
from ..write.helpers import role_of
from . import outline_shells
from .mesh_trees import MeshTree, MeshTrees
from .ray_trees import RayTrees, are_worth_joining

_PATCH_LIMIT = 200  # With more objects changed than this, a new scan is quicker.
_MOST_SIBLINGS = 100
_MIX = np.random.default_rng(1).integers(1 << 62, size=15) * 2 + 1


class LevelIndex:
    """Where every mesh is, as one row with a world box. Triangles are read only when needed."""

    def __init__(self, scene: EvaluatedScene, material_reader: MaterialReader) -> None:
        self.scene = scene
        self._material_reader = material_reader
        self._skins: dict[int, Skin] = {}  # By row, as of a revision of the reader.
        self._passed_slots: dict[int, list[bool]] = {}
        self._revision = material_reader.revision
        self.meter = scene.meter
        self.trees = MeshTrees()
        self.ray_trees = RayTrees()
        self._own_meshes: dict[int, SceneMesh] = {}
        self._shared_meshes: dict[int, SceneMesh] = {}
        self._also: dict[int, Object] = {}  # Objects that are wanted even while they are hidden.
        self._finite: set[int] = set()  # The real objects that are known to have no NaN.
        self._reshapes = Counter[int]()  # How often each object's mesh has changed.
        self._scan({})

    def _scan(self, known: dict[int, InstanceMesh]) -> None:
        self._siblings: dict[int, Array] = {}  # By their parent's id.
        self.rule = rule = Participation(self.scene)
        self.rows = rows = scan(self.scene, rule.takes_part, rule.instance_takes_part)
        self.shown = len(rows.owners)  # The rows after these are of hidden objects.
        self._add_hidden()
        # Copies that are the same as before take over the old ones' trees.
        rows.meshes = [known.setdefault(mesh.identity, mesh) for mesh in rows.meshes]
        self._local = local_bounds(rows, self.scene.depsgraph)
        for obj in self.scene.in_edit_mode():
            for row in np.flatnonzero(rows.owners[: len(rows.real)] == obj.session_uid):
                self._local[:, row] = bounds_of(obj.evaluated_get(self.scene.depsgraph))
        owners = rows.owners[: len(rows.real)].tolist()
        self._finite.intersection_update(owners)
        self._mend_boxes([row for row, uid in enumerate(owners) if uid not in self._finite])
        self.low, self.high = _world_boxes(rows.matrices, self._local)
        self._forget(
            "bounds", "broken", "missing", "fingerprint", "_simple_rows", "spreading_in_render"
        )
        self._forget_skins()

    def _mend_boxes(self, real_rows: list[int]) -> None:
        """Blender's box around a mesh with a NaN can leave out any part of it, so find those."""
        boxes_by_address: dict[int, Array | None] = {}
        for row in real_rows:
            uid = int(self.rows.owners[row])
            evaluated = self.rows.objects[uid].evaluated_get(self.scene.depsgraph)
            address = hash(evaluated.data)
            if address not in boxes_by_address:
                boxes_by_address[address] = box_if_broken(evaluated)
            box = boxes_by_address[address]
            if box is None:
                self._finite.add(uid)
            else:
                self._local[:, row] = box

    def _add_hidden(self) -> None:
        rows = self.rows
        found = []
        present = {obj.session_uid for obj in bpy.data.objects} if self._also else set()
        self._also = {uid: obj for uid, obj in self._also.items() if uid in present}
        self.unreadable: dict[int, ShadowReachError] = {}
        self._unheard: dict[int, int] = {}  # Blender reports no edits to a disabled object.
        for uid, obj in self._also.items():
            is_passed_over = uid in self.rule.cutters or role_of(obj)
            is_shown = self.rule.is_shown(obj) and obj.users_scene
            if uid in rows.objects or (is_shown and not is_passed_over):
                continue
            if uid in rows.instanced and obj.name not in self.scene.layer.objects:
                continue  # It is a prefab, which is in the level only where it is instanced.
            try:
                mesh, matrix = hidden_meshes.read(obj, self.scene)
            except ShadowReachError as error:
                self.unreadable[uid] = error
                continue
            if self.scene.is_disabled(obj):
                self._unheard[uid] = hash((mesh.identity, matrix.tobytes()))
            found.append((uid, mesh, matrix))
            rows.objects[uid] = obj
        if found:
            rows.append(*zip(*found, strict=True))

    def include(self, objects: Iterable[Object]) -> None:
        """From now on, have rows for these objects even while they are hidden."""
        wanted = {obj.session_uid: obj for obj in objects if may_have_geometry(obj)}
        is_new = not wanted.keys() <= self._also.keys() or not self.unreadable.keys().isdisjoint(
            wanted
        )
        self._also |= wanted
        try:
            for uid in wanted.keys() & self._unheard.keys():
                mesh, matrix = hidden_meshes.read(wanted[uid], self.scene)
                is_new |= self._unheard[uid] != hash((mesh.identity, matrix.tobytes()))
        except ShadowReachError:
            is_new = True
        if is_new:
            self._rescan(set())
        for uid in wanted.keys() & self.unreadable.keys():
            raise ShadowReachError(self.unreadable[uid].message)

    def materials(self, row: int) -> list[int]:
        """Return the id of the material in each of a row's slots."""
        mesh = self.mesh(row)
        if isinstance(mesh, InstanceMesh):
            return mesh.materials
        return materials_of(
            self.rows.objects[int(self.rows.owners[row])].evaluated_get(self.scene.depsgraph)
        )

    def skin(self, row: int) -> Skin:
        if self._revision != self._material_reader.revision:
            self._forget_skins()
        if row not in self._skins:
            self._skins[row] = self._material_reader.skin(self.materials(row))
        return self._skins[row]

    def passed_slots(self, row: int) -> list[bool]:
        """Return whether arcs and bodies pass each of a row's materials: fog, or a toon outline."""
        looks = self.skin(row).looks
        if row not in self._passed_slots:
            self._passed_slots[row] = [
                look.is_fog or outline_shells.is_outline(self, row, slot)
                for slot, look in enumerate(looks)
            ]
        return self._passed_slots[row]

    def _forget_skins(self) -> None:
        self._skins.clear()
        self._passed_slots.clear()
        self._revision = self._material_reader.revision

    @cached_property
    def spreading_in_render(self) -> set[Object]:
        """The objects that a render may have more of, anywhere."""
        return set(filter(render_differences.may_be_anywhere, self.rows.objects.values()))

    def face_materials(self, row: int, numbers: Array) -> Array:
        """Return the id of the material of some of a row's triangles, or 0."""
        by_slot = np.array(self.materials(row) or [0])
        ids: Array = by_slot.take(self.mesh(row).slots[numbers], mode="clip")
        return ids

    def have_materials(self, rows: Array, numbers: Array, materials: Sequence[Material]) -> Array:
        """Return whether each triangle, given by its row and number, has one of these materials."""
        ids = [material.session_uid for material in materials]
        found = np.zeros(len(rows), bool)
        for row in np.unique(rows).tolist():
            own = rows == row
            found[own] = np.isin(self.face_materials(row, numbers[own]), ids)
        return found

    def _forget(self, *names: str) -> None:
        for name in names:
            vars(self).pop(name, None)

    @cached_property
    def bounds(self) -> tuple[Array, Array] | None:
        if np.isnan(self.low[0]).all():
            return None
        return np.fmin.reduce(self.low, axis=1), np.fmax.reduce(self.high, axis=1)

    @cached_property
    def broken(self) -> Array:
        """The rows that could be anywhere, because their matrix or their box is not finite."""
        void = np.flatnonzero(np.isnan(self.low[0]))
        numbers = np.hstack([self.rows.matrices[void].reshape(-1, 12), self._local[:, void].T])
        broken: Array = void[~np.isfinite(numbers).all(axis=1)]
        return broken

    @cached_property
    def missing(self) -> ShadowReachError | None:
        return self.rule.missing_geometry()

    @cached_property
    def fingerprint(self) -> Array:
        """A number for each row, which stays the same across saving for as long as the row does."""
        content = np.empty(len(self.rows.owners), np.int64)
        for row in range(len(content)):
            mesh = self.mesh(row)
            content[row] = mesh.digest
            mesh.unload()
        # Blender's own numbers, which files have stored the fingerprints of.
        in_units = (self.rows.matrices * self.meter).astype(np.float32).astype(float)
        places = np.nan_to_num(in_units.reshape(-1, 12)).clip(-1e12, 1e12)
        return _hash(np.column_stack([np.round(places * 1e5).astype(np.int64), content]))

    def rows_in(self, low: Array, high: Array) -> Array:
        return np.flatnonzero(boxes.overlap(self.low, self.high, low, high))

    def with_broken_vertices(self, rows: Array) -> Array:
        """Return those of the rows whose mesh is not finite.

        Instances' are among `broken` already.
        """
        real = rows[rows < len(self.rows.real)]
        is_finite = [uid in self._finite for uid in self.rows.owners[real].tolist()]
        broken: Array = real[~np.array(is_finite, bool)]
        return broken

    def mesh(self, row: int) -> AnyMesh:
        number = int(self.rows.mesh_numbers[row])
        if number >= 0:
            return self.rows.meshes[number]
        uid = int(self.rows.owners[row])
        mesh = self._own_meshes.get(uid)
        if mesh is None:
            obj = self.rows.objects[uid]
            depsgraph = self.scene.depsgraph
            # Linked duplicates with no modifiers share one evaluated mesh.
            address = hash(obj.evaluated_get(depsgraph).data)
            mesh = self._shared_meshes.setdefault(address, SceneMesh(obj, depsgraph))
            self._own_meshes[uid] = mesh
        return mesh

    def own_mesh(self, obj: Object) -> SceneMesh | None:
        """Return a real object's mesh with all that has been read of it, if it has a row."""
        row = self._simple_rows.get(obj.session_uid)
        mesh = None if row is None else self.mesh(row)
        return mesh if isinstance(mesh, SceneMesh) else None

    def tree(self, row: int) -> MeshTree:
        return self.trees[self.mesh(row)]

    def rigid_siblings(self, row: int) -> Array:
        """Return the rows that may share a tree for rays with this one, like a car's parts."""
        rows = self.rows
        parent = rows.objects[int(rows.owners[row])].parent
        if parent is None or row >= len(rows.real):
            return np.array([row])
        if parent.session_uid not in self._siblings:
            children = [child.session_uid for child in parent.children]
            found = np.flatnonzero(np.isin(rows.owners[: len(rows.real)], children))
            parts = {
                each: self.ray_trees.as_rigid_part(rows.objects[uid], self.mesh(each))
                for each, uid in zip(found.tolist(), rows.owners[found].tolist(), strict=True)
                if len(found) <= _MOST_SIBLINGS and uid in self._finite
            }
            rigid = {each: part for each, part in parts.items() if part and part[0].triangle_count}
            joined = list(rigid) if are_worth_joining(list(rigid.values())) else []
            self._siblings[parent.session_uid] = np.array(joined, np.intp)
        siblings = self._siblings[parent.session_uid]
        return siblings if row in siblings else np.array([row])

    def update(self, changes: Changes) -> Array:
        """Catch up with the scene. Returns (6, N) boxes where geometry came, went or changed."""
        edited = [uid for uid, obj in changes.objects.items() if self._concerns(uid, obj)]
        reshaped = changes.reshaped.intersection(edited)
        self._finite -= reshaped
        patchable = (
            not changes.scene
            and len(edited) <= _PATCH_LIMIT
            and all(uid in self._simple_rows for uid in edited)
            and all(is_plain(changes.objects[uid], self.scene) for uid in edited)
            and not any(rides_on_guide(changes.objects[uid]) for uid in edited)
            # A collection that is listed alone may have had its instance offset moved.
            and (bool(changes.objects) or not changes.collections)
        )
        if patchable:
            patches = [self._patch(uid, uid in reshaped) for uid in edited]
            altered = np.hstack(patches) if patches else np.empty((6, 0))
        else:
            altered = self._rescan(reshaped)
        self._reshapes.update(reshaped)
        if reshaped or not patchable:
            self._drop_meshes(reshaped)
        return altered

    def _concerns(self, uid: int, obj: Object) -> bool:
        return (
            uid in self.rows.objects
            or uid in self._also
            or (may_have_geometry(obj) and self.rule.takes_part(obj))
        )

    @cached_property
    def _simple_rows(self) -> dict[int, int]:
        """The rows of objects that neither have instances nor are instanced."""
        rows = self.rows
        real = len(self.rows.real)
        involved = np.union1d(rows.owners[real:], rows.sources[real:])
        simple = np.flatnonzero(~np.isin(rows.owners[:real], involved))
        return dict(zip(rows.owners[simple].tolist(), simple.tolist(), strict=True))

    def _patch(self, uid: int, reshaped: bool) -> Array:
        rows = self.rows
        row = self._simple_rows[uid]
        obj = rows.objects[uid]
        self._skins.pop(row, None)
        self._passed_slots.clear()  # An outline depends on what is beside it.
        if render_differences.may_be_anywhere(obj) or vars(self).get("spreading_in_render"):
            self._forget("spreading_in_render")
        evaluated = obj.evaluated_get(self.scene.depsgraph)
        matrix = np.array(evaluated.matrix_world, float)[:3] / self.meter
        if not reshaped and np.array_equal(matrix, rows.matrices[row]):
            return np.empty((6, 0))
        before = np.append(self.low[:, row], self.high[:, row])
        rows.matrices[row] = matrix
        if reshaped:
            self._local[:, row] = bounds_of(evaluated)
            self._mend_boxes([row])
        low, high = _world_boxes(matrix[None], self._local[:, row, None])
        self.low[:, row, None] = low
        self.high[:, row, None] = high
        self._forget("bounds", "broken", "fingerprint")
        return np.column_stack([before, np.append(low, high)])

    def _rescan(self, reshaped: set[int]) -> Array:
        old = self._signatures(set())
        old_boxes = np.vstack([self.low, self.high])
        known = {mesh.identity: mesh for mesh in self.rows.meshes}
        interrupts.finish(lambda: self._scan(known))  # Half a scan would be no index at all.
        new = self._signatures(reshaped)
        gone = ~np.isin(old, new)
        come = ~np.isin(new, old)
        return np.hstack([old_boxes[:, gone], np.vstack([self.low, self.high])[:, come]])

    def signatures(self) -> Array:
        """Return a number for each row, which changes when it is moved or its mesh is edited."""
        reshapes = [self._reshapes[uid] for uid in self.rows.owners.tolist()]
        return self._signatures(set()) + np.array(reshapes, np.int64)

    def _signatures(self, reshaped: set[int]) -> Array:
        rows = self.rows
        digests = np.array([*(mesh.identity for mesh in rows.meshes), 0], np.int64)
        content = digests[rows.mesh_numbers] + np.isin(rows.owners, list(reshaped))
        places = rows.matrices.reshape(-1, 12).astype(np.float32).view(np.int32)
        return _hash(
            np.column_stack(
                [
                    places,
                    content,
                    rows.owners,
                    rows.sources * np.where(np.arange(len(content)) < self.shown, 1, -1),
                ]
            )
        )

    def _drop_meshes(self, reshaped: set[int]) -> None:
        """Those of objects that changed or left, and those that are read through such objects."""
        current = self.rows.objects
        self._own_meshes = {
            uid: mesh
            for uid, mesh in self._own_meshes.items()
            if all(each in current and each not in reshaped for each in (uid, mesh.uid))
        }
        self._shared_meshes.clear()  # Blender reuses addresses.
        kept: set[AnyMesh] = {*self._own_meshes.values(), *self.rows.meshes}
        self.trees.keep_only(kept)
        self.ray_trees.keep_only(kept)


def _world_boxes(matrices: Array, local: Array) -> tuple[Array, Array]:
    """Return each row's box.

    Rows with no size, or with a broken transform, get NaN, which meets nothing.
    """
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
