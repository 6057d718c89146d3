"""The lamps of a scene, real or instanced: where their light goes, and how strong it is."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Light, Object
from mathutils import Matrix

from ...core.errors import ShadowReachError
from ...core.geometry.arrays import Array
from ...core.geometry.constants import UP
from ...core.light.emitters import Emitter
from ...core.messages import Message
from ...core.shadow.lamp import Lamp, cone_planes
from .. import roles
from ..evaluated_scene import EvaluatedScene, axis
from ..materials.looks import engine_target, uses_nodes
from ..participation import Participation


def is_lamp(obj: Object) -> bool:
    """Return whether it is a light that can cast a hard shadow."""
    return isinstance(obj.data, Light) and obj.data.type in {"SUN", "POINT", "SPOT"}


def is_sun(obj: Object) -> bool:
    return isinstance(obj.data, Light) and obj.data.type == "SUN"


def has_lamp(obj: Object) -> bool:
    """Return whether it is a lamp, or instances a collection that has one."""
    prefab = obj.instance_collection if obj.instance_type == "COLLECTION" else None
    return is_lamp(obj) or (prefab is not None and any(map(has_lamp, prefab.all_objects)))


@dataclass(frozen=True)
class SceneLamp:
    """One lamp in the world. For one that is no instance, `owner` is the `light` itself."""

    owner: Object
    light: Object
    copy: int = 0  # Which of the owner's instances of that light it is.

    def read(self, scene: EvaluatedScene) -> Lamp:
        matrix = self.matrix(scene)
        light = self._data(scene)
        distance = self.custom_distance(scene)
        width = 2 * light.shadow_soft_size / scene.meter
        if light.type == "POINT":
            return Lamp(-UP, matrix[:3, 3], None, width, distance)
        direction = -axis(matrix, 2, self.owner, roles.LAMP)
        if light.type == "SUN":
            return Lamp(direction, softness=light.angle)
        for across in (0, 1):
            axis(matrix, across, self.owner, roles.LAMP)  # Refuses a cone that is flattened.
        return Lamp(direction, matrix[:3, 3], cone_planes(matrix, light.spot_size), width, distance)

    def matrix(self, scene: EvaluatedScene) -> Array:
        """Return its matrix to meters."""
        matrix = scene.matrix(self.owner, roles.LAMP)
        if self.owner != self.light:
            placed = (own for lamp, own in instanced_lamps(scene) if lamp == self)
            if (own := next(placed, None)) is None:
                raise not_a_lamp(self.owner)
            return own
        if not is_lamp(self.light):
            raise not_a_lamp(self.owner)
        return matrix

    def rgb(self, scene: EvaluatedScene, matrix: Array | None = None) -> Array:
        """Return a Sun's strength, or another lamp's watts, times its color and its nodes."""
        light = self._data(scene)
        rgb: Array = np.array(light.color) * light.energy * 2 ** getattr(light, "exposure", 0)
        if getattr(light, "use_temperature", False):
            rgb *= light.temperature_color
        if not getattr(light, "normalize", True):
            in_units = np.eye(4) if matrix is None else np.diag([scene.meter] * 3 + [1]) @ matrix
            rgb *= light.area(matrix_world=Matrix(in_units.tolist()))
        if engine_target(scene.original) == "CYCLES" and uses_nodes(light):
            output = light.node_tree.get_output_node("CYCLES")
            for link in output.inputs["Surface"].links if output else ():
                for socket in map(link.from_node.inputs.get, ("Strength", "Color")):
                    if socket and not socket.is_linked:
                        rgb *= np.resize(socket.default_value, 3)
        return rgb

    def power(self, scene: EvaluatedScene) -> float:
        return float(self.rgb(scene).mean())

    def emitter(self, scene: EvaluatedScene, matrix: Array) -> Emitter:
        """Return its light. Renders ignore the unit scale, so watts are as far as a unit."""
        light = self._data(scene)
        rgb = self.rgb(scene, matrix).clip(0)
        rows = matrix[:3].copy()
        rows[:, :3] *= scene.meter
        for index in {"POINT": (), "SUN": (2,)}.get(light.type, (0, 1, 2)):
            axis(matrix, index, self.owner, roles.LAMP)  # Refuses one that is flattened.
        more: dict[str, Any] = {}
        if light.type != "SUN":
            rgb /= scene.meter**2
        if engine_target(scene.original) != "CYCLES":  # That ignores it.
            more["range"] = self.custom_distance(scene)
        if light.type == "POINT":
            rows[:, :3] = np.eye(3)
        if getattr(light, "use_soft_falloff", False):
            more["radius"] = light.shadow_soft_size / scene.meter
        if light.type == "SPOT":
            more |= {"angle": light.spot_size, "blend": light.spot_blend}
        if light.type == "AREA":
            depth = light.size if light.shape in {"SQUARE", "DISK"} else light.size_y
            rows[:, :2] *= np.array([light.size, depth]) / scene.meter
            more |= {"angle": light.spread, "is_round": light.shape in {"DISK", "ELLIPSE"}}
        placement = tuple(rows.ravel().tolist())
        return Emitter(light.type, placement, tuple(rgb.tolist()), light.use_shadow, **more)

    def custom_distance(self, scene: EvaluatedScene) -> float:
        """Return it in meters. It is infinite for a lamp that has none."""
        light = self._data(scene)
        is_set = light.type != "SUN" and light.use_custom_distance
        return max(light.cutoff_distance / scene.meter, 1e-3) if is_set else math.inf

    def why_no_shadow(self, scene: EvaluatedScene, rule: Participation) -> Message | None:
        """Return why a render shows no shadow of this lamp's, if it does not."""
        name = self.owner.name
        if not rule.is_rendered(self.owner) or self.light.hide_render:
            return Message(
                'The lamp "{name}" is off in renders, which show no such shadow.', name=name
            )
        if not self._data(scene).use_shadow:
            return Message('The lamp "{name}" has Shadow off, so renders show none.', name=name)
        if self.power(scene) <= 0:
            return Message(
                'The lamp "{name}" gives no light, so renders show no shadow.', name=name
            )
        return None

    def _data(self, scene: EvaluatedScene) -> Any:
        """Each type of light has properties of its own, which the stubs do not know of."""
        return self.light.evaluated_get(scene.depsgraph).data


def real_lamps(scene: EvaluatedScene) -> list[SceneLamp]:
    """Return those of the view layer, shown or not."""
    lights = (obj for obj in scene.layer.objects if obj and obj.type == "LIGHT")
    return [SceneLamp(obj, obj) for obj in lights if is_lamp(obj)]


def instanced_lamps(
    scene: EvaluatedScene, is_wanted: Callable[[Object], bool] = is_lamp
) -> Iterator[tuple[SceneLamp, Array]]:
    """Yield each with its matrix to meters. This visits every instance in the scene."""
    copies: dict[tuple[Object, Object], int] = {}
    found = []
    instance: Any
    for instance in scene.depsgraph.object_instances if len(bpy.data.lights) else ():
        if instance.is_instance and is_wanted(instance.object):
            pair = instance.parent.original, instance.object.original
            copies[pair] = copies.get(pair, -1) + 1
            matrix = np.array(instance.matrix_world, float)
            matrix[:3] /= scene.meter
            found.append((SceneLamp(*pair, copies[pair]), matrix))
    yield from found


def not_a_lamp(obj: Object) -> ShadowReachError:
    return ShadowReachError(
        '"{name}" is not a Sun, point or spot lamp. Choose one of those.', name=obj.name
    )
