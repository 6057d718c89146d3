"""Which Sun to use, and where its light goes."""

from bpy.types import Object

from ...core.errors import ShadowReachError
from ...core.geometry.arrays import Array
from ...core.messages import quoted
from ...scene import roles
from ...scene.evaluated_scene import EvaluatedScene, axis
from ...scene.participation import Participation
from ..storage import scene_data
from .storage import is_sun


def visible_suns(scene: EvaluatedScene) -> list[Object]:
    lights, rule = (
        (obj for obj in scene.layer.objects if obj and obj.type == "LIGHT"),
        Participation(scene),
    )
    return [obj for obj in lights if is_sun(obj) and rule.is_shown(obj)]


def choose(scene: EvaluatedScene) -> Object:
    """The active Sun, a selected one, the one picked in the panel, or the only visible one."""
    visible, layer = visible_suns(scene), scene.layer
    if (active := layer.objects.active) is not None and active in visible:
        return active
    selected = [sun for sun in visible if sun.select_get(view_layer=layer)]
    picked = scene_data(scene.original).sun
    if picked and (picked in selected or (not selected and scene.original in picked.users_scene)):
        return picked
    if len(suns := selected or visible) == 1:
        return suns[0]
    if not suns:
        raise ShadowReachError("There is no visible Sun. Add a Sun light, or unhide one.")
    raise ShadowReachError(
        "There are several Suns: {names}. Select or pick the one to use.",
        names=quoted(sun.name for sun in suns),
    )


def light_direction(scene: EvaluatedScene, sun: Object) -> Array:
    matrix = scene.matrix(sun, roles.SUN)
    if not is_sun(sun):
        raise ShadowReachError('"{name}" is not a Sun. Choose a light of type Sun.', name=sun.name)
    return -axis(matrix, 2, sun, roles.SUN)
