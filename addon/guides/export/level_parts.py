"""Blockers, anchors and teleport areas, in the form that each engine takes them."""

from collections.abc import Iterator, Mapping

import bpy
import numpy as np
from bpy.types import Mesh, Object, Scene
from mathutils import Matrix

from ...core.geometry import convex
from ...core.geometry.arrays import Array
from ...core.geometry.placed_meshes import PlacedMesh
from ...core.messages import Message
from ...scene import roles
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.read import hidden_meshes
from ...scene.read.hierarchies import may_have_geometry, read_hierarchies
from ...scene.write import helpers
from . import names

_MOST_PIECES = 1000  # Of convex collision, for one mesh in Unreal.
_THICKNESS = 0.02  # Meters, of such a piece behind a single face.


def add(
    parts: Mapping[Object, str],
    scene: EvaluatedScene,
    scratch: Scene,
    engine: str,
    aliases: names.Aliases,
) -> list[Message]:
    """Put them in the scratch scene, in world space and in meters. Returns warnings."""

    def link(name: str, mesh: Mesh | None) -> Object:
        made = bpy.data.objects.new(name, mesh)
        scratch.collection.objects.link(made)
        return made

    shapes = dict(_shapes(parts, scene))
    warnings = []
    mesh_name = ""
    if engine == "UNREAL" and shapes:
        # One mesh, because Unreal gives collision to the first of a file alone.
        whole = link("SM_Teleport", _mesh(np.concatenate(list(shapes.values()))))
        pieces = [piece for each in shapes.values() for piece in convex.pieces(each, _THICKNESS)]
        mesh_name = whole.name
        for number, piece in enumerate(pieces if len(pieces) <= _MOST_PIECES else ()):
            link(names.for_unreal("UCX", mesh_name, number), _mesh(piece))
        if len(pieces) > _MOST_PIECES:
            warnings.append(
                Message(
                    '"{name}" would need {count:,} convex colliders, so it has none. '
                    "In Unreal, choose Use Complex Collision As Simple.",
                    name=mesh_name,
                    count=len(pieces),
                )
            )
    for obj, corners in shapes.items() if engine != "UNREAL" else ():
        is_blocker = parts[obj] == helpers.BLOCKERS
        if engine == "GODOT":
            link(names.for_godot(obj.name, "colonly"), _mesh(corners, is_blocker))
            if not is_blocker:
                link(names.for_godot(f"{obj.name} Navigation", "navmesh"), _mesh(corners))
        else:
            aliases.give(link("Stand-In", _mesh(corners, is_blocker)), obj.name)
    for obj in (obj for obj, role in parts.items() if role == helpers.ANCHOR):
        location, rotation, _ = Matrix(scene.matrix(obj, roles.ANCHOR).tolist()).decompose()
        anchor = link("Stand-In", None)
        anchor.matrix_basis = Matrix.LocRotScale((location / scene.meter)[:], rotation, None)
        if engine == "UNREAL":
            anchor.name = names.for_unreal("SOCKET", mesh_name or obj.name)
        else:
            aliases.give(anchor, obj.name)
    return warnings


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
            yield obj, corners / scene.meter


def _mesh(corners: Array, two_sided: bool = False) -> Mesh:
    """An engine's mesh collider has one side, and a blocker stops arcs from both."""
    points, faces = helpers.indexed(corners)
    if two_sided:
        faces = np.vstack([faces, faces[:, ::-1] + len(points)])
        points = np.vstack([points] * 2)
    return helpers.mesh_of(points, faces)
