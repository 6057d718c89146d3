"""Which lamp to use, and where its light goes."""

import math
from typing import Any

from bpy.types import Light, Object

from ...core.errors import ShadowReachError
from ...core.geometry.constants import UP
from ...core.messages import quoted
from ...core.shadow.lamp import Lamp, cone_planes
from ...scene import roles
from ...scene.evaluated_scene import EvaluatedScene, axis
from ...scene.participation import Participation
from ..formats.shadow import is_lamp
from ..formats.storage import scene_data


def is_sun(obj: Object) -> bool:
    return isinstance(obj.data, Light) and obj.data.type == "SUN"


def visible_lamps(scene: EvaluatedScene) -> list[Object]:
    rule = Participation(scene)
    lights = (obj for obj in scene.layer.objects if obj and obj.type == "LIGHT")
    return [obj for obj in lights if is_lamp(obj) and rule.is_shown(obj)]


def choose(scene: EvaluatedScene) -> Object:
    """Return the lamp to use when none is named.

    It is the one selected lamp, or else the active Sun, a selected one, the lamp picked in the
    panel, or the only visible Sun. With no visible Sun, the same goes for point and spot lamps.
    """
    layer = scene.layer
    lamps = visible_lamps(scene)
    selected = [lamp for lamp in lamps if lamp.select_get(view_layer=layer)]
    if len(selected) == 1:
        return selected[0]
    visible = list(filter(is_sun, lamps)) or lamps
    active = layer.objects.active
    if active is not None and active in visible:
        return active
    selected = [lamp for lamp in selected if lamp in visible]
    picked = scene_data(scene.original).sun
    if picked and (picked in selected or (not selected and scene.original in picked.users_scene)):
        return picked
    candidates = selected or visible
    if len(candidates) == 1:
        return candidates[0]
    if not candidates:
        raise ShadowReachError(
            "There is no visible Sun, point or spot lamp. Add a Sun, or unhide one."
        )
    names = quoted(lamp.name for lamp in candidates)
    if is_sun(candidates[0]):
        raise ShadowReachError(
            "There are several Suns: {names}. Select or pick the one to use.", names=names
        )
    raise ShadowReachError(
        "There is no Sun, and there are several lamps: {names}. Select or pick one.", names=names
    )


def read(scene: EvaluatedScene, obj: Object) -> Lamp:
    matrix = scene.matrix(obj, roles.LAMP)
    if not is_lamp(obj):
        raise ShadowReachError(
            '"{name}" is not a Sun, point or spot lamp. Choose one of those.', name=obj.name
        )
    # Each type of light has properties of its own, which the stubs do not know of here.
    light: Any = obj.evaluated_get(scene.depsgraph).data
    distance = light.cutoff_distance / scene.meter if light.use_custom_distance else math.inf
    width = 2 * light.shadow_soft_size / scene.meter
    if light.type == "POINT":
        return Lamp(-UP, matrix[:3, 3], None, width, distance)
    direction = -axis(matrix, 2, obj, roles.LAMP)
    if light.type == "SUN":
        return Lamp(direction, softness=light.angle)
    for across in (0, 1):
        axis(matrix, across, obj, roles.LAMP)  # Refuses a cone that is flattened.
    cone = cone_planes(matrix, light.spot_size)
    return Lamp(direction, matrix[:3, 3], cone, width, distance)
