"""Copies of the casters, with their rigs and proxies, for a file or for working out clips."""

from collections.abc import Sequence
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from ...core.errors import ShadowReachError
from ...core.geometry.arrays import Array
from ...scene.animation import rigs
from ...scene.evaluated_scene import EvaluatedScene, lineage
from ...scene.participation import Participation
from ...scene.read.hierarchies import descendants
from ...scene.write import helpers, keyframes
from ...scene.write.objects import is_guide, parent_matrix, remove
from .. import kinds
from . import names, proxy_pieces


class Character:
    """`copies` has one for each original. The roots are those whose parents are not copied.

    Each root's copy hangs from a holder: an Empty that stands in for the root's parent, and that
    turns the scene's units into meters. A holder that does neither is left out.
    """

    def __init__(self, casters: Sequence[Object], scene: EvaluatedScene, scratch: Scene) -> None:
        self._scene = scene
        self.scratch = scratch
        self.copies = {obj: cast(Object, obj.copy()) for obj in _members(casters, scene)}
        for copy in self.copies.values():
            scratch.collection.objects.link(copy)
        self.roots = [obj for obj in self.copies if obj.parent not in self.copies]
        self._holders = [bpy.data.objects.new(f"{root.name} Holder", None) for root in self.roots]
        for copy in self.copies.values():
            copy.hide_viewport = copy.hide_render = False
            self._point_at_copies(copy)
        for root, holder, matrix in zip(self.roots, self._holders, self.held(), strict=True):
            scratch.collection.objects.link(holder)
            copy = self.copies[root]
            holder.matrix_basis = Matrix(matrix.tolist())
            copy.parent = holder
            copy.parent_type = "OBJECT"
            copy.matrix_parent_inverse = Matrix.Identity(4)

    def root_of(self, guide: Object) -> Object | None:
        """Return the root that a guide goes under: that of its first caster."""
        kind = kinds.kind_among(guide, kinds.ALL)
        casters = kind.casters(guide, self._scene) if kind else []
        above = lineage(rigs.rig_of(casters[0]) or casters[0]) if casters else []
        return next((root for root in self.roots if root.session_uid in above), None)

    def held(self) -> Array:
        """Return the (roots, 4, 4) matrices that the originals' parents give them on this frame."""
        found = [
            parent_matrix(root, self._scene) @ root.matrix_parent_inverse
            if root.parent
            else Matrix.Identity(4)
            for root in self.roots
        ]
        return np.array(found, float).reshape(-1, 4, 4)

    def place(self, frames: Array, held: Array) -> None:
        """Give the holders their motion, from `held` on each frame."""
        in_meters = np.diag([1 / self._scene.meter] * 3 + [1]) @ held
        for holder, matrices in zip(self._holders, in_meters.swapaxes(0, 1), strict=True):
            if np.allclose(matrices, np.eye(4), atol=1e-6):
                remove(holder)
                continue
            holder.matrix_basis = Matrix(matrices[0].tolist())
            if not np.allclose(matrices, matrices[0], atol=1e-6):
                blend = np.zeros(len(frames), bool)
                keyframes.write_poses(holder, frames, *keyframes.split_scale(matrices), blend)

    def hold_still(self) -> None:
        """Take the copies' keys away, which would undo what was moved or posed without a key."""
        for copy in self.copies.values():
            blocks: list[Any] = [copy]
            if isinstance(copy.data, bpy.types.Mesh) and copy.data.shape_keys:
                mesh: Any = copy.data.copy()
                copy.data = mesh
                blocks.append(mesh.shape_keys)
            for animation in filter(None, (block.animation_data for block in blocks)):
                animation.use_tweak_mode = False
                animation.use_nla = False
                animation.action = None

    def take_names(self, aliases: names.Aliases) -> None:
        for original, copy in list(self.copies.items()):
            if helpers.role_of(copy) == helpers.PROXY:
                proxy_pieces.split(self.copies.pop(original), original.name, self.scratch, aliases)
            else:
                aliases.give(copy, original.name)

    @property
    def is_skinned(self) -> bool:
        return any(obj.type == "ARMATURE" for obj in self.copies)

    def remove(self) -> None:
        holders = {self.copies[root].parent for root in self.roots}
        for obj in (*self.copies.values(), *filter(None, holders)):
            remove(obj)

    def _point_at_copies(self, copy: Object) -> None:
        if copy.parent in self.copies:
            inverse = copy.matrix_parent_inverse.copy()
            copy.parent = self.copies[copy.parent]
            copy.matrix_parent_inverse = inverse
        bones = copy.pose.bones if copy.pose else ()
        users: list[Any] = [*copy.modifiers, *copy.constraints]
        users += [constraint for bone in bones for constraint in bone.constraints]
        users += [each for user in users for each in getattr(user, "targets", ())]
        curves = copy.animation_data.drivers if copy.animation_data else ()
        for driver in filter(None, (curve.driver for curve in curves)):
            users += [target for each in driver.variables for target in each.targets]
        for user in users:
            # A hook binds itself anew when it is given an object.
            bound = user.matrix_inverse.copy() if isinstance(user, bpy.types.HookModifier) else None
            for field in user.bl_rna.properties:
                if field.type == "POINTER" and not field.is_readonly:
                    target = getattr(user, field.identifier)
                    if isinstance(target, Object) and target in self.copies:
                        setattr(user, field.identifier, self.copies[target])
            if bound is not None:
                user.matrix_inverse = bound


def _members(casters: Sequence[Object], scene: EvaluatedScene) -> list[Object]:
    """Return the casters' shown geometry, their rigs and proxies, and all that those hang from."""
    rule = Participation(scene)
    hierarchy = descendants(scene, casters)
    hooked = [m.object for obj in hierarchy for m in obj.modifiers if m.type == "HOOK"]  # type: ignore[attr-defined]
    hierarchy += filter(None, hooked)
    hierarchy += [rig for obj in hierarchy if (rig := rigs.rig_of(obj))]
    kept = dict[Object, None]()
    within = set(hierarchy)
    for obj in hierarchy:
        is_part = (
            rule.is_shown(obj) and rule.takes_part(obj) and obj.type not in {"LIGHT", "CAMERA"}
        )
        above: Object | None = obj
        if is_part or obj.type == "ARMATURE" or helpers.role_of(obj) == helpers.PROXY:
            while above is not None and above in within and not is_guide(above):
                kept[above] = None
                above = above.parent
    for obj in kept:
        if obj.mode == "EDIT":
            raise ShadowReachError(
                '"{name}" is in Edit Mode. Return to Object Mode.', name=obj.name
            )
    return sorted(kept, key=lambda obj: obj.name)
