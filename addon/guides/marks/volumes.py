"""Tells a marked mesh that is drawn around a place from one that is its floor."""

import numpy as np
from bpy.types import Mesh, Object
from mathutils import Vector

from ...core.geometry import topology
from ...scene import engine_names
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.read.meshes import SceneMesh
from ..formats.storage import scene_data

_MOST_FACES = 20_000  # Nobody draws a volume with more, and a live arc must not read a terrain.
_KNEE = 0.5  # Meters.


def marked_volumes(scene: EvaluatedScene, player: Object | None) -> list[Object]:
    """Return the marked meshes that only stand for the space inside them, and so stop no arc."""
    marks = ((row.object, row.expect) for row in scene_data(scene.original).marks)
    volumes = (obj for obj, expect in marks if obj and _is_volume(obj, expect, scene, player))
    return list(dict.fromkeys(volumes))


def _is_volume(obj: Object, expect: str, scene: EvaluatedScene, player: Object | None) -> bool:
    if not isinstance(obj.data, Mesh) or not 0 < len(obj.data.polygons) <= _MOST_FACES:
        return False
    is_wire = obj.display_type in {"WIRE", "BOUNDS"}
    if expect == "PLAY_AREA":
        is_meant = is_wire or obj.hide_render or (player is not None and _holds(obj, player, scene))
    else:  # The top of an invisible wall may be marked too, so one sign is not enough.
        is_meant = is_wire and obj.hide_render and not engine_names.is_collider(obj)
    return is_meant and _is_closed(obj, scene)


def _holds(obj: Object, player: Object, scene: EvaluatedScene) -> bool:
    knee = scene.world_matrix(player).translation + Vector((0, 0, _KNEE * scene.meter))
    local = scene.world_matrix(obj).inverted_safe() @ knee
    corners = np.array(obj.bound_box)
    if not ((corners.min(axis=0) < local[:]) & (corners.max(axis=0) > local[:])).all():
        return False
    if not obj.visible_get(view_layer=scene.layer):
        return False
    # A level that is one closed mesh holds the player too, but in the air over its faces.
    found, point, normal, _ = obj.closest_point_on_mesh(local, depsgraph=scene.depsgraph)
    return bool(found and (point - local).dot(normal) > 0)


def _is_closed(obj: Object, scene: EvaluatedScene) -> bool:
    mesh = SceneMesh(obj, scene.depsgraph)
    return not len(topology.open_edges(topology.welded(mesh.points)[mesh.triangles])[0])
