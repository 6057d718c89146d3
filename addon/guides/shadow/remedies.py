"""The one-click remedies that a shadow's warnings offer."""

import bpy
from bpy.types import Collection, Object

from ...core.errors import InShadeError, NoShadowError, ShadowReachError
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.write.objects import is_editable
from ..formats.storage import data_of
from ..live.state import runtime
from .advice import Advice
from .compute import Fit, ShadowSetup

_OURS = "shadow_reach_ignore"  # Marks a collection that we made, and so may add to.


def use_floor_height(guide: Object, scene: EvaluatedScene) -> None:
    height = Advice(Fit(ShadowSetup.from_guide(guide, scene), scene)).floor_height
    if height is None:
        raise ShadowReachError("The floor under the casters is the ground plane already.")
    stored = data_of(guide).shadow
    stored.ground = None
    stored.ground_height = height


def ignore_shade(guide: Object, scene: EvaluatedScene) -> list[Object]:
    """Let light through what shades the casters, layer by layer until some gets to them."""
    ignored: list[Object] = []
    while shading := set(_shading(guide, scene)).difference(ignored):
        for obj in shading:
            _own_ignore_collection(guide).objects.link(obj)
        ignored += shading
    if not ignored:
        raise ShadowReachError("The casters are not in shade, so there is nothing to ignore.")
    guide.update_tag(refresh={"OBJECT"})
    return ignored


def _shading(guide: Object, scene: EvaluatedScene) -> list[Object]:
    scene.layer.update()
    try:
        Fit(ShadowSetup.from_guide(guide, scene), scene)
    except InShadeError as error:
        rows = runtime().index(scene).rows
        return [rows.objects[int(rows.owners[row])] for row in error.owners]
    except NoShadowError:
        pass
    return []


def _own_ignore_collection(guide: Object) -> Collection:
    """It is in no scene, so it hides nothing. The user's own goes inside it, and is not changed."""
    stored = data_of(guide).shadow
    current: Collection | None = stored.ignore
    if current is not None and current.get(_OURS) and is_editable(current):
        return current
    made = stored.ignore = bpy.data.collections.new("Ignored by Shadows")
    made[_OURS] = True
    if current is not None:
        made.children.link(current)
    return made
