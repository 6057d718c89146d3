"""One evaluated state of a scene, and where its objects are in it.

All that is read of a scene is in meters, because each matrix that is read takes its object's own
space to meters. Lengths go back to Blender units where a guide is written or a result returned.
"""

import math
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Depsgraph, Object, Scene, ViewLayer
from mathutils import Matrix

from ..core import interrupts
from ..core.errors import ShadowReachError
from ..core.geometry.arrays import Array
from ..core.messages import Message
from . import bulk
from .checks import require


@dataclass(frozen=True)
class EvaluatedScene:
    """A scene as one of its view layers shows it, with modifiers and animation applied."""

    original: Scene
    layer: ViewLayer
    depsgraph: Depsgraph

    @classmethod
    def of(cls, obj: Object, role: Message) -> "EvaluatedScene":
        """Return the scene that holds the object, brought up to date.

        Never call this in a handler.
        """
        require(obj, Object, role)
        scene = bpy.context.scene
        if scene is None or not _is_in(obj, scene, main_layer(scene)):
            if not obj.users_scene:
                raise _deleted(obj, role)
            scene = obj.users_scene[0]
        return cls.of_scene(scene)

    @classmethod
    def of_scene(cls, scene: Scene) -> "EvaluatedScene":
        layer = main_layer(scene)
        with interrupts.postponed():
            layer.update()
        assert layer.depsgraph is not None
        return cls(scene, layer, layer.depsgraph)

    @classmethod
    def as_drawn(cls, scene: Scene, layer: ViewLayer) -> "EvaluatedScene":
        """Return the scene as it was last evaluated, for panels, which must not update anything."""
        assert layer.depsgraph is not None
        return cls(scene, layer, layer.depsgraph)

    @property
    def meter(self) -> float:
        return meter_of(self.original)

    def in_edit_mode(self) -> list[Object]:
        active = self.layer.objects.active
        if active is None or active.mode != "EDIT":
            return []
        return [obj for obj in self.layer.objects if obj.mode == "EDIT"]

    def check(self, obj: Object, role: Message) -> None:
        """Refuse anything but an object of this scene."""
        require(obj, Object, role)
        if not _is_in(obj, self.original, self.layer):
            raise _deleted(obj, role)

    def matrix(self, obj: Object, role: Message) -> Array:
        """Return the object's 4x4 matrix to meters, or refuse one that is deleted or broken."""
        self.check(obj, role)
        matrix = self.to_meters(obj)
        if not np.isfinite(matrix).all():
            raise ShadowReachError(
                'The {role} "{name}" has NaN or infinity in its transform. '
                "Reset its location, rotation and scale.",
                role=role,
                name=obj.name,
            )
        return matrix

    def to_meters(self, obj: Object) -> Array:
        """Return the 4x4 matrix from an object's own space to the world in meters."""
        matrix = np.array(self.world_matrix(obj), float)
        matrix[:3] /= self.meter
        return matrix

    def world_matrix(self, obj: Object) -> Matrix:
        """Return Blender's own matrix, which gives Blender units."""
        evaluated = obj.evaluated_get(self.depsgraph)
        if obj.visible_get(view_layer=self.layer) or not self.is_disabled(obj):
            return evaluated.matrix_world
        # Blender does not evaluate a disabled object, so its matrix may be from long ago.
        animation = obj.animation_data
        animated = animation and (animation.action or animation.drivers or animation.nla_tracks)
        if animated or obj.constraints or (obj.parent and obj.parent_type != "OBJECT"):
            raise ShadowReachError(
                '"{name}" is disabled in viewports, so Blender does not work out where it '
                "is. Enable it, and hide it with the eye icon instead.",
                name=obj.name,
            )
        if obj.parent is None:
            return obj.matrix_basis
        return self.world_matrix(obj.parent) @ obj.matrix_parent_inverse @ obj.matrix_basis

    def is_disabled(self, obj: Object) -> bool:
        """Return whether Blender leaves the object unevaluated, which merely hiding it does not."""

        def enabled_in(branch: bpy.types.LayerCollection) -> bool:
            if branch.collection.hide_viewport:
                return False
            here = not branch.exclude and branch.collection in homes
            return here or any(enabled_in(child) for child in branch.children)

        homes = obj.users_collection
        return obj.hide_viewport or not enabled_in(self.layer.layer_collection)


def main_layer(scene: Scene) -> ViewLayer:
    """Return the view layer that guides follow: the one in use, in any window,
    or else the first.
    """
    context = bpy.context
    if scene == context.scene and context.view_layer:
        return context.view_layer
    windows = context.window_manager.windows if context.window_manager else ()
    in_use = (window.view_layer for window in windows if window.scene == scene)
    return next(filter(None, in_use), scene.view_layers[0])


def meter_of(scene: Scene) -> float:
    """Return how many Blender units make a meter."""
    units = scene.unit_settings
    # Rounded, because float32 turns a scale of 0.01 into 0.0099999998.
    return 1.0 if units.system == "NONE" else 1 / float(f"{units.scale_length:.7g}")


def axis(matrix: Array, index: int, obj: Object, role: Message) -> Array:
    """Return one of an object's own axes in the world, of length 1."""
    length = math.hypot(*matrix[:3, index])
    if length < 1e-12:
        raise ShadowReachError(
            'The {role} "{name}" has a zero scale, so it has no direction. '
            "Give it a scale of 1 (Object > Clear > Scale).",
            role=role,
            name=obj.name,
        )
    unit: Array = matrix[:3, index] / length
    return unit


def lineage(obj: Object | None) -> list[int]:
    """Return the ids of the object and all its ancestors. Far quicker than asking for children."""
    ids = []
    while obj is not None:
        ids.append(obj.session_uid)
        obj = obj.parent
    return ids


def ids_of(objects: "bpy.types.bpy_prop_collection[Object]") -> Array:
    """Return the ids in one of Blender's object lists, read in bulk."""
    return bulk.read(objects, "session_uid", np.int32)


def _is_in(obj: Object, scene: Scene, layer: ViewLayer) -> bool:
    # The first test is a hash look-up, the second a search.
    return obj.visible_get(view_layer=layer) or obj.session_uid in ids_of(scene.objects)


def _deleted(obj: Object, role: Message) -> ShadowReachError:
    return ShadowReachError(
        'The {role} "{name}" was deleted or is not in this scene. '
        "Link it to the scene, or choose another one.",
        role=role,
        name=obj.name,
    )
