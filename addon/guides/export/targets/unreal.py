"""Unreal: colliders and sockets by the prefixes of names, all on one mesh, in centimeters."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from bpy.types import Mesh, Object
from mathutils import Matrix

from ....core.messages import Message
from ....files import fbx
from ...base.kind import Collider
from . import convex, upright
from .base import ColliderForm, Draft, EngineTarget, LevelMesh, mesh_of, no_moving_collider

_MESH_NAME = "SM_Teleport"
_MOST_PIECES = 1000  # Of convex collision, for one mesh.
_THICKNESS = 0.02  # Meters, of such a piece behind a single face.
_SPECK = np.array([[[0, 0, 0], [0.01, 0, 0], [0, 0.01, 0]]])  # A mesh that nobody sees.


class Unreal(EngineTarget):
    item = (
        "UNREAL",
        "Unreal",
        "UBX_<mesh>_00 for a box and UCX_<mesh>_00 for a hull, in centimeters",
        1,
    )
    presets = ("UNREAL_VR",)

    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self._holder: tuple[Object, str] | None = None
        self._counts = Counter[str]()

    @classmethod
    def best_format(cls, chosen: str) -> str:
        return "FBX"  # It reads collider names from no other.

    def collider_form(self, is_moving_box: bool) -> ColliderForm:
        """It makes colliders only of what stands still, in a file with no rig."""
        return ColliderForm.BARE if is_moving_box or self._draft.has_rig else ColliderForm.NAMED

    def name_collider(self, copy: Object, guide_name: str, collider: Collider) -> None:
        mesh_name = collider.mesh.name
        if collider.mesh not in self._draft.casters:
            mesh_name = self._holding_mesh(mesh_name)[1]
        self._name_next(copy, "UBX" if collider.is_box else "UCX", mesh_name)

    def add_meshes(self, meshes: Sequence[LevelMesh]) -> list[Message]:
        if not meshes:
            return []
        shapes = [self._placed(mesh) for mesh in meshes]
        holder, name = self._holding_mesh()
        holder.data = mesh_of(np.concatenate(shapes))
        if self._draft.has_rig:
            return [
                Message(
                    'Unreal makes no colliders in a file with a rig, so "{name}" has none. '
                    "Export the character by itself.",
                    name=name,
                )
            ]
        pieces = [piece for shape in shapes for piece in convex.pieces(shape, _THICKNESS)]
        if len(pieces) > _MOST_PIECES:
            return [
                Message(
                    '"{name}" would need {count:,} convex colliders, so it has none. '
                    "In Unreal, choose Use Complex Collision As Simple.",
                    name=name,
                    count=len(pieces),
                )
            ]
        for piece in pieces:
            self._name_next(self._add_node(mesh_of(piece)), "UCX", name)
        return []

    def add_anchor(self, name: str, matrix: Matrix) -> None:
        """Unreal takes a socket's turn as the file has it, where Y is up."""
        socket = self._add_node(None, matrix @ Matrix(upright.TURN.tolist()))
        socket.parent, mesh_name = self._holding_mesh()
        self._name_next(socket, "SOCKET", mesh_name)

    def add_keep_out(self, name: str, volume: Mesh) -> None:
        """An import makes no triggers."""

    def warnings(self, bare: Mapping[Object, bool], has_guides_among_level: bool) -> list[Message]:
        warnings = [no_moving_collider()] if any(bare.values()) else []
        if not all(bare.values()):
            warnings.append(
                Message(
                    "Unreal makes no colliders in a file with a rig, so each is a bare node. "
                    "Attach a box to it there, or export without Include Casters (with_casters)."
                )
            )
        if has_guides_among_level:
            warnings.append(
                Message(
                    "Unreal's Combine Meshes would join arcs and maps to the blockers. "
                    "Select only the blockers, anchors and teleport areas to leave those out."
                )
            )
        return warnings

    def finish_fbx(self, path: Path) -> None:
        fbx.rewrite(path, self._aliases.restore, in_centimeters=True)

    def _holding_mesh(self, name: str = _MESH_NAME) -> tuple[Object, str]:
        """Return the mesh that gets colliders and sockets with none of their own, and its name.

        Unreal gives collision to one mesh of a file, so only the first call's `name` counts.
        """
        if self._holder is None:
            self._holder = self._add_node(mesh_of(_SPECK)), name
            self._aliases.give(*self._holder)
        return self._holder

    def _name_next(self, node: Object, prefix: str, mesh_name: str) -> None:
        """Name the next collider or socket of a mesh. UBX_ and UCX_ are numbered apart."""
        stem = f"{prefix}_{mesh_name}"
        self._aliases.give(node, f"{stem}_{self._counts[stem]:02}")
        self._counts[stem] += 1
