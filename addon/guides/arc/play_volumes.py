"""Tells a mesh that is drawn around a play area from one that is its floor."""

import numpy as np
from bpy.types import Mesh, Object
from mathutils import Vector

from ...core.geometry import topology
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.read.meshes import SceneMesh
from ..formats.storage import scene_data

_MOST_FACES = 20_000  # Nobody draws a volume with more, and a live arc must not read a terrain.
_KNEE = 0.5  # Meters.


def play_volumes(scene: EvaluatedScene, player: Object) -> list[Object]:
    """Return the closed meshes marked as play area that are not drawn solid, or that hold the
    player.
    """
    marked = {row.object for row in scene_data(scene.original).marks if row.expect == "PLAY_AREA"}
    return [obj for obj in marked if obj and _is_volume(obj, scene, player)]


def _is_volume(obj: Object, scene: EvaluatedScene, player: Object) -> bool:
    if not isinstance(obj.data, Mesh) or not 0 < len(obj.data.polygons) <= _MOST_FACES:
        return False
    if not obj.hide_render and obj.display_type not in {"WIRE", "BOUNDS"}:
        knee = scene.world_matrix(player).translation + Vector((0, 0, _KNEE * scene.meter))
        local = scene.world_matrix(obj).inverted_safe() @ knee
        corners = np.array(obj.bound_box)
        if not ((corners.min(axis=0) < local[:]) & (corners.max(axis=0) > local[:])).all():
            return False
        if not obj.visible_get(view_layer=scene.layer):
            return False
        # A level that is one closed mesh holds the player too, but in the air over its faces.
        found, point, normal, _ = obj.closest_point_on_mesh(local, depsgraph=scene.depsgraph)
        if not found or (point - local).dot(normal) <= 0:
            return False
    mesh = SceneMesh(obj, scene.depsgraph)
    return not len(topology.open_edges(topology.welded(mesh.points)[mesh.triangles])[0])
