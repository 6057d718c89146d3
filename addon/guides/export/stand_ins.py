"""The plain copy of a guide that goes into the file."""

from collections.abc import Sequence
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Mesh, Object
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
from .targets.base import ColliderForm, Target

_HULL_SIDES = 64  # That makes 252 triangles, and Unity's limit for a convex collider is 255.
_MORPH_ERROR = 4e-4  # Meters.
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
            points = bulk.read(mesh.vertices, "co", np.float32, 3)
            evaluated.to_mesh_clear()
        root = character.root_of(guide)
        above = np.array(scene.world_matrix(root), float) if root else np.eye(4)
        return cls(np.array(evaluated.matrix_world, float), above, points)


class StandIn:
    """A box is a unit cube with its size in its scale. A curve becomes a mesh."""

    def __init__(
        self, guide: Object, scene: EvaluatedScene, target: Target, per_action: bool
    ) -> None:
        self.guide = guide
        self._target = target
        self._meter = scene.meter
        self.kind = kinds.require_kind(guide, kinds.ALL, writing=False)
        self.collider = self.kind.collider(guide, scene)
        self.has_clips = per_action and bool(self.kind.casters(guide, scene))
        self._is_keyed = data_of(guide).baked and not per_action
        self._is_box = bool(self.collider and self.collider.is_box)
        self.is_moving_box = self._is_box and (self._is_keyed or self.has_clips)
        form = target.collider_form(self.is_moving_box) if self.collider else ColliderForm.PLAIN
        self.is_named = form is ColliderForm.NAMED
        self.is_bare = form is ColliderForm.BARE
        self.clips: list[tuple[str, Array, Array]] = []  # Name, matrices, and those of the root.
        self.obj = self._copy(guide.evaluated_get(scene.depsgraph))

    def _copy(self, evaluated: Object) -> Object:
        if self.is_bare or (evaluated.type == "EMPTY" and not self.is_named):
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
        turn = self._target.node_turn()
        placements, scales = self._in_file(matrices @ turn, roots if is_relative else None)
        self._target.turn_back(self.obj)
        # Engines take no collider that is scaled unevenly, so a still one's size is in its mesh.
        size = scales[0] if self.is_named else np.ones(3)
        if not self._is_box and not self.is_named and not root:
            size = size / self._meter
        if isinstance(self.obj.data, Mesh):
            self.obj.data.transform(Matrix.Diagonal((*size.tolist(), 1.0)))
        for name, own, above in self.clips:
            self._key(np.arange(len(own)), *self._in_file(own @ turn, above))
            keyframes.push_down(self.obj, name)
        self.obj.matrix_basis = Matrix((placements[0] * np.append(scales[0] / size, 1)).tolist())
        if self._is_keyed:
            self._key(frames, placements, scales / size)
            tubes = [
                pose.points @ turn[:3, :3] / self._meter
                for pose in poses
                if pose.points is not None
            ]
            self._morph(frames, tubes)

    def take_name(self, aliases: names.Aliases) -> None:
        if self.is_named and self.collider:
            self._target.name_collider(self.obj, self.guide.name, self.collider)
        else:
            aliases.give(self.obj, self.guide.name)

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
        if any(len(tube) != len(mesh.vertices) for tube in tubes):
            raise ShadowReachError(
                '"{name}" is too short to have a shape on some frames. Bake it over other frames.',
                name=self.guide.name,
            )
        base, targets, weights = _few_shapes(np.array(tubes).reshape(len(tubes), -1))
        mesh.vertices.foreach_set("co", base)
        self.obj.shape_key_add(name="Basis")
        for number, (shape, own) in enumerate(zip(targets, weights, strict=True), 1):
            target = self.obj.shape_key_add(name=f"Shape {number}", from_mix=False)
            target.data.foreach_set("co", shape)
            target.value = own[0]
            keyframes.write(target, "value", frames, own[:, None], np.zeros(len(frames), bool))


def _few_shapes(shapes: Array) -> tuple[Array, Array, Array]:
    """Return a base, K targets, and (K, N) weights from 0 to 1, that blend to N shapes in meters.

    A target for each frame would need a weight for each pair of frames. Here each adds what the
    worst frame still lacks, so their number hardly grows with the frames.
    """
    mean = shapes.mean(axis=0, dtype=float)
    left = shapes - mean
    ways = np.empty((0, len(mean)))
    while np.abs(left).max() > _MORPH_ERROR:
        worst = left[np.abs(left).max(axis=1).argmax()]
        ways = np.vstack([ways, worst / np.linalg.norm(worst)])
        left -= np.outer(left @ ways[-1], ways[-1])
    amounts = (shapes - mean) @ ways.T
    least = amounts.min(axis=0)
    spans = np.ptp(amounts, axis=0)
    base = mean + least @ ways
    targets = base + spans[:, None] * ways
    return base.astype(np.float32), targets.astype(np.float32), ((amounts - least) / spans).T
