"""The plain copy of a guide that goes into the file."""

from collections.abc import Sequence
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Mesh, Object, Scene
from mathutils import Matrix

from ...core.errors import ShadowReachError
from ...core.geometry import polygon
from ...core.geometry.arrays import Array
from ...scene import bulk
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.write import keyframes
from ...scene.write.meshes import write_prism, write_unit_cube
from .. import kinds
from ..formats.storage import data_of
from . import names
from .character import Character

_HULL_SIDES = 64  # That makes 252 triangles, and Unity's limit for a convex collider is 255.
_LEAST_SCALE = 1e-5  # Exporters and engines cannot take a rotation from a matrix with no size.


@dataclass(frozen=True)
class GuidePose:
    """A guide on one frame."""

    matrix: Array
    root: Array  # The world matrix of its character's root.
    points: Array | None  # For a curve, its tube.

    @classmethod
    def of(cls, guide: Object, scene: EvaluatedScene, character: Character) -> "GuidePose":
        evaluated = guide.evaluated_get(scene.depsgraph)
        points = None
        if guide.type == "CURVE" and (mesh := evaluated.to_mesh()) is not None:
            points = bulk.read(mesh.vertices, "co", np.float32, 3).ravel()
            evaluated.to_mesh_clear()
        root = character.root_of(guide)
        above = np.array(scene.world_matrix(root), float) if root else np.eye(4)
        return cls(np.array(evaluated.matrix_world, float), above, points)


class StandIn:
    """A box is a unit cube with its size in its scale. A curve becomes a mesh."""

    def __init__(
        self, guide: Object, scene: EvaluatedScene, scratch: Scene, engine: str, per_action: bool
    ) -> None:
        self.guide = guide
        self._engine = engine
        self._meter = scene.meter
        self.kind = kinds.require_kind(guide, kinds.ALL, writing=False)
        self.collider = self.kind.collider(guide, scene)
        self.has_clips = per_action and bool(self.kind.casters(guide, scene))
        self._is_keyed = data_of(guide).baked and not per_action
        self._is_box = bool(self.collider and self.collider.is_box)
        self.is_moving_box = self._is_box and (self._is_keyed or self.has_clips)
        # An engine names only colliders that stand still, and after the mesh's name as it is now.
        self._is_named = bool(self.collider) and engine != "NONE" and not self.is_moving_box
        self._mesh_name = self.collider.mesh.name if self.collider else ""
        self.clips: list[tuple[str, Array, Array]] = []  # Name, matrices, and those of the root.
        scene.layer.update()
        self.obj = self._copy(guide.evaluated_get(scene.depsgraph))
        scratch.collection.objects.link(self.obj)

    def _copy(self, evaluated: Object) -> Object:
        is_area = self.is_moving_box and self._engine == "GODOT"
        if is_area or (evaluated.type == "EMPTY" and not self._is_named):
            return bpy.data.objects.new("Stand-In", None)
        if evaluated.type == "EMPTY":
            copy = bpy.data.objects.new("Stand-In", bpy.data.meshes.new("Box"))
            write_unit_cube(copy)
            return copy
        mesh = bpy.data.meshes.new_from_object(evaluated)
        copy = bpy.data.objects.new("Stand-In", mesh)
        if self.collider and len(mesh.vertices) > 2 * _HULL_SIDES:
            points = bulk.read(mesh.vertices, "co", np.float32, 3)
            outline = polygon.enclosing(polygon.hull(points[:, :2].T), _HULL_SIDES)
            write_prism(copy, outline, 2 * float(np.abs(points[:, 2]).max()))
        return copy

    def place(self, frames: Array, poses: Sequence[GuidePose], character: Character | None) -> None:
        """Give it its motion. With a character, it goes under that one's root."""
        root = character.root_of(self.guide) if character else None
        self.obj.parent = character.copies[root] if character and root else None
        matrices = np.array([p.matrix for p in poses])
        roots = np.array([p.root for p in poses])
        is_relative = bool(root) or self.has_clips
        placements, scales = self._in_file(matrices, roots if is_relative else None)
        # Engines take no collider that is scaled unevenly, so a still one's size is in its mesh.
        size = scales[0] if self._is_named else np.ones(3)
        if not self._is_box and not self._is_named and not root:
            size = size / self._meter
        if isinstance(self.obj.data, Mesh):
            self.obj.data.transform(Matrix.Diagonal((*size.tolist(), 1.0)))
        for name, own, above in self.clips:
            self._key(np.arange(len(own)), *self._in_file(own, above))
            keyframes.push_down(self.obj, name)
        self.obj.matrix_basis = Matrix((placements[0] * np.append(scales[0] / size, 1)).tolist())
        if self._is_keyed:
            self._key(frames, placements, scales / size)
            tubes = [pose.points / self._meter for pose in poses if pose.points is not None]
            self._morph(frames, tubes)

    def take_name(self, aliases: names.Aliases) -> None:
        if not self._is_named:
            aliases.give(self.obj, self.guide.name)
        elif self._engine == "UNREAL":
            self.obj.name = names.for_unreal("UBX" if self._is_box else "UCX", self._mesh_name)
        else:
            self.obj.name = names.for_godot(self.guide.name, "convcolonly")

    def _in_file(self, matrices: Array, roots: Array | None) -> tuple[Array, Array]:
        """World matrices as the node's own placements and scales."""
        if roots is not None:
            matrices = np.linalg.pinv(roots) @ matrices
        if self.obj.parent is None:  # A character's holder does this for all that is under it.
            matrices = np.diag([1 / self._meter] * 3 + [1]) @ matrices
        placements, scales = keyframes.split_scale(matrices)
        axes = placements[:, :3, :3]
        if roots is not None and not np.allclose(axes.swapaxes(1, 2) @ axes, np.eye(3), atol=1e-3):
            raise ShadowReachError(
                'The root of the casters of "{name}" is scaled unevenly, so no guide can go under '
                "it. Apply its scale.",
                name=self.guide.name,
            )
        scales[np.abs(scales) < _LEAST_SCALE] = _LEAST_SCALE
        return placements, np.abs(scales) if self._is_box else scales

    def _key(self, frames: Array, placements: Array, scales: Array) -> None:
        # Clips share the object's rotation mode, so none may choose its own.
        blend = np.zeros(len(frames), bool)
        keyframes.write_poses(self.obj, frames, placements, scales, blend, euler=not self.clips)

    def _morph(self, frames: Array, tubes: list[Array]) -> None:
        """Neither format has animated curves, but both have morph targets."""
        if not tubes or not isinstance(mesh := self.obj.data, Mesh):
            return
        if any(len(tube) != 3 * len(mesh.vertices) for tube in tubes):
            raise ShadowReachError(
                '"{name}" is too short to have a shape on some frames. Bake it over other frames.',
                name=self.guide.name,
            )
        self.obj.shape_key_add(name="Basis")
        for frame, tube in zip(frames.tolist(), tubes, strict=True):
            target = self.obj.shape_key_add(name=f"Frame {frame}", from_mix=False)
            target.data.foreach_set("co", tube)
            target.value = 0
            near = frames[np.abs(frames - frame) <= 1]
            keyframes.write(
                target, "value", near, (near == frame)[:, None], np.zeros(len(near), bool)
            )
