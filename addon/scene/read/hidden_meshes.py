"""Reads meshes that count although they are hidden: colliders, blockers and allowed floors."""

from bpy.types import Mesh, Object

from ...core.errors import ShadowReachError
from ...core.geometry.arrays import Array
from ...core.messages import Message
from ..evaluated_scene import EvaluatedScene
from .meshes import InstanceMesh


def read(obj: Object, scene: EvaluatedScene) -> tuple[InstanceMesh, Array]:
    """Return the object's mesh and its (3, 4) matrix.

    Refuses one that Blender has not worked out.
    """
    if not isinstance(obj.data, Mesh) or obj.instance_type != "NONE":
        raise _refusal(obj, Message("Unhide it, or convert it to a mesh."))
    if not scene.is_disabled(obj):
        evaluated = obj.evaluated_get(scene.depsgraph)
        return InstanceMesh(evaluated), scene.to_meters(obj)[:3]
    if obj.data.shape_keys or any(modifier.show_viewport for modifier in obj.modifiers):
        raise _refusal(
            obj, Message("Enable it in viewports, and hide it with the eye icon instead.")
        )
    return InstanceMesh(obj), scene.to_meters(obj)[:3]


def _refusal(obj: Object, remedy: Message) -> ShadowReachError:
    return ShadowReachError(
        '"{name}" has to count while it is hidden, but Blender does not work out its geometry '
        "then. {remedy}",
        name=obj.name,
        remedy=remedy,
    )
