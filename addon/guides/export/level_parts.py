"""Blockers, anchors and teleport areas, in the form that each engine takes them."""

from collections.abc import Iterator, Mapping

import bmesh
import bpy
import numpy as np
from bpy.types import Mesh, Object, Scene
from mathutils import Matrix

from ...core.geometry import convex
from ...core.geometry.arrays import Array
from ...core.geometry.constants import UP
from ...core.geometry.placed_meshes import PlacedMesh
from ...core.messages import Message
from ...scene import roles
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.index.obstacles import is_volume
from ...scene.read import hidden_meshes
from ...scene.read.hierarchies import may_have_geometry, read_hierarchies
from ...scene.write import helpers
from . import names, ridges, upright
from .stand_ins import Destination

# In a file for Godot, the parents by which its import script knows what each body is.
_BLOCKERS = "Blockers"
_KEEP_OUT = "Keep Out"
_AREAS = "Teleport Areas"

_UNREAL_MESH = "SM_Teleport"
_MOST_PIECES = 1000  # Of convex collision, for one mesh in Unreal.
_THICKNESS = 0.02  # Meters, of such a piece behind a single face.
_AREA_LIFT = 0.02  # Meters. In its floor, a ray would as often meet the floor.
_SPECK = np.array([[[0, 0, 0], [0.01, 0, 0], [0, 0.01, 0]]])  # A mesh that nobody sees.


class LevelParts:
    """Puts them in the scratch scene, in world space and in meters."""

    def __init__(
        self,
        scene: EvaluatedScene,
        scratch: Scene,
        destination: Destination,
        aliases: names.Aliases,
    ) -> None:
        self._scene = scene
        self._scratch = scratch
        self._destination = destination
        self._aliases = aliases
        self._groups: dict[str, Object] = {}
        self._unreal_mesh: Object | None = None
        self._unreal_name = ""

    def add(self, parts: Mapping[Object, str]) -> list[Message]:
        """Add objects by their roles. Return warnings."""
        engine = self._destination.engine
        shapes = dict(_shapes(parts, self._scene))
        for obj in shapes if engine != "NONE" else ():
            if parts[obj] == helpers.TELEPORT_AREA:
                shapes[obj] = shapes[obj] + _AREA_LIFT * UP
        warnings = self._for_unreal(list(shapes.values())) if engine == "UNREAL" and shapes else []
        for obj, corners in shapes.items() if engine != "UNREAL" else ():
            is_blocker = parts[obj] == helpers.BLOCKERS
            if engine == "GODOT":
                self._for_godot(obj.name, corners, is_blocker)
            else:
                self._aliases.give(self._link(_mesh(corners, is_blocker)), obj.name)
        for obj, role in parts.items():
            if role == helpers.ANCHOR:
                self._anchor(obj)
            elif role == helpers.BLOCKERS and engine != "UNREAL" and is_volume(obj):
                self._keep_out(obj)
        return warnings

    def spare_mesh(self, name: str = _UNREAL_MESH) -> str:
        """Return the name of a mesh in the file, for Unreal's colliders and sockets to have.

        Unreal gives collision to one mesh of a file, so only the first call's `name` counts.
        """
        if self._unreal_mesh is None:
            self._unreal_mesh = self._link(_mesh(_SPECK))
            self._unreal_name = name
            self._aliases.give(self._unreal_mesh, name)
        return self._unreal_name

    def _for_godot(self, name: str, corners: Array, is_blocker: bool) -> None:
        if is_blocker:
            solid = np.concatenate([corners, ridges.over(corners)])
            self._aliases.give(self._link(_mesh(solid, True), _BLOCKERS), f"{name}-colonly")
        else:
            self._aliases.give(self._link(_mesh(corners), _AREAS), f"{name}-colonly")
            self._aliases.give(self._link(_mesh(corners), _AREAS), f"{name} Navigation-navmesh")

    def _for_unreal(self, shapes: list[Array]) -> list[Message]:
        """They become one mesh, because Unreal gives collision to the first of a file alone."""
        name = self.spare_mesh()
        assert self._unreal_mesh is not None
        self._unreal_mesh.data = _mesh(np.concatenate(shapes))
        if self._destination.static_meshes is None:
            return [
                Message(
                    'Unreal makes no colliders in a file with a rig, so "{name}" has none. '
                    "Export the character by itself.",
                    name=name,
                )
            ]
        pieces = [piece for each in shapes for piece in convex.pieces(each, _THICKNESS)]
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
            self._aliases.give_for_unreal(self._link(_mesh(piece)), "UCX", name)
        return []

    def _anchor(self, obj: Object) -> None:
        location, rotation, _ = Matrix(self._scene.matrix(obj, roles.ANCHOR).tolist()).decompose()
        matrix = Matrix.LocRotScale(location[:], rotation, None)
        anchor = self._link(None, matrix=matrix)
        if self._destination.engine == "UNREAL":
            self._aliases.give_for_unreal(anchor, "SOCKET", self.spare_mesh())
            anchor.parent = self._unreal_mesh
        else:
            self._aliases.give(anchor, obj.name)

    def _keep_out(self, obj: Object) -> None:
        """An Empty that is a blocker becomes a convex mesh, to be made a trigger."""
        built = bmesh.new()
        size = obj.empty_display_size
        matrix = Matrix.Scale(1 / self._scene.meter, 4) @ self._scene.world_matrix(obj)
        if obj.empty_display_type == "SPHERE":
            bmesh.ops.create_icosphere(built, subdivisions=2, radius=size, matrix=matrix)
        else:
            bmesh.ops.create_cube(built, size=2 * size, matrix=matrix)
        bmesh.ops.recalc_face_normals(built, faces=built.faces[:])
        mesh = bpy.data.meshes.new("Keep Out")
        built.to_mesh(mesh)
        built.free()
        if self._destination.engine == "GODOT":
            self._aliases.give(self._link(mesh, _KEEP_OUT), f"{obj.name}-convcolonly")
        else:
            self._aliases.give(self._link(mesh), obj.name)

    def _link(self, mesh: Mesh | None, group: str = "", matrix: Matrix | None = None) -> Object:
        made = bpy.data.objects.new("Stand-In", mesh)
        self._scratch.collection.objects.link(made)
        made.matrix_basis = matrix or Matrix.Identity(4)
        if self._destination.is_turned:
            upright.stand_up(made)
        if group and group not in self._groups:
            self._groups[group] = self._link(None)
            self._aliases.give(self._groups[group], group)
        made.parent = self._groups.get(group)
        return made


def _shapes(parts: Mapping[Object, str], scene: EvaluatedScene) -> Iterator[tuple[Object, Array]]:
    """Yield each one's own (N, corner, axis) triangles, whether it is shown or not."""
    objects = [o for o, role in parts.items() if role != helpers.ANCHOR and may_have_geometry(o)]
    hierarchies = read_hierarchies(scene, [[obj] for obj in objects]) if objects else []
    for obj, hierarchy in zip(objects, hierarchies, strict=True):
        hierarchy.refuse_broken()
        placed = [part.placed for part in hierarchy.parts if part.owner == obj]
        if not placed:
            mesh, matrix = hidden_meshes.read(obj, scene)
            placed = [PlacedMesh(mesh, matrix[None])] * bool(len(mesh.points))
        corners = np.concatenate([np.empty((0, 3, 3)), *(c for p in placed for c in p.corners())])
        if scene.world_matrix(obj).is_negative:
            corners = corners[:, ::-1]
        if len(corners):
            yield obj, corners


def _mesh(corners: Array, two_sided: bool = False) -> Mesh:
    """An engine's mesh collider has one side, and a blocker stops arcs from both."""
    points, faces = helpers.indexed(corners)
    if two_sided:
        faces = np.vstack([faces, faces[:, ::-1] + len(points)])
        points = np.vstack([points] * 2)
    return helpers.mesh_of(points, faces)
