"""The one-click remedies that a shadow's warnings offer."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy.types import Object

from ...core.errors import InShadeError, NoShadowError, ShadowReachError
from ...scene.animation import rigs
from ...scene.evaluated_scene import EvaluatedScene, lineage
from ...scene.read.hierarchies import may_have_geometry
from ...scene.read.wholes import with_brought
from ..base import ignoring
from ..formats.storage import data_of
from . import stored_wholes
from .advice import Advice
from .compute import Fit, ShadowSetup

_WHOLE_TO_PART = 10  # How many times larger than one of its parts a character may be.


def use_floor_height(guide: Object, scene: EvaluatedScene) -> None:
    height = Advice(Fit(ShadowSetup.from_guide(guide, scene), scene)).floor_height
    if height is None:
        raise ShadowReachError("The floor under the casters is the ground plane already.")
    stored = data_of(guide).shadow
    stored.ground = None
    stored.ground_height = height * scene.meter


def ignore_shade(guide: Object, scene: EvaluatedScene) -> list[Object]:
    """Let light through what shades the casters, layer by layer until some gets to them."""
    ignored: list[Object] = []
    while shading := set(_shading(guide, scene)).difference(ignored):
        for obj in shading:
            ignoring.ignore(data_of(guide).shadow, obj)
        ignored += shading
    if not ignored:
        raise ShadowReachError("The casters are not in shade, so there is nothing to ignore.")
    return ignored


@contextmanager
def ignoring_movers(guide: Object) -> Iterator[list[Object]]:
    """Let light through the moving objects that shaped a baked guide's keys, and yield them.

    That is taken back if the block, which bakes again, is canceled or refused.
    """
    stored = data_of(guide).shadow
    movers = [row.object for row in stored.movers if row.object]
    if not movers:
        raise ShadowReachError("No moving object shaped the keys, so there is nothing to ignore.")
    before = stored.ignore
    ignored = ignoring.new_collection(stored)
    try:
        for obj in movers:
            ignored.objects.link(obj)
        yield movers
    except BaseException:
        stored.ignore = before
        bpy.data.collections.remove(ignored)
        raise


def offered_parent(guide: Object) -> Object | None:
    """Return a plain parent of the first caster that may be the rest of it, if there is one.

    It is the highest that is not far larger than the caster, or else the nearest.
    """
    stored = data_of(guide).shadow
    casters = [row.object for row in stored.casters if row.object]
    if stored.whole_character:
        casters = with_brought(casters, stored_wholes.load(stored.caster_wholes))
    if not casters or casters[0].parent is None or rigs.character_of(casters[0]):
        return None
    first = casters[0]
    reach = _WHOLE_TO_PART * first.dimensions.length
    offered = None
    known = set(casters).union(*(caster.children_recursive for caster in casters))
    parent = first.parent
    while parent is not None:
        more = [obj for obj in (parent, *parent.children_recursive) if obj not in known]
        more = list(filter(may_have_geometry, more))
        gaps = (obj.matrix_world.translation - first.matrix_world.translation for obj in more)
        is_large = any(gap.length > reach for gap in gaps) or any(
            obj.dimensions.length > reach for obj in more
        )
        if is_large:
            return offered or parent
        offered = parent if more else offered
        known.update(more)
        parent = parent.parent
    return offered


def use_parent(guide: Object) -> None:
    """Make the offered parent a caster, in place of those that descend from it."""
    parent = offered_parent(guide)
    if parent is None:
        raise ShadowReachError("The casters have no parent with other parts.")
    stored = data_of(guide).shadow
    others = [row.object for row in stored.casters if parent.session_uid not in lineage(row.object)]
    stored.casters.clear()
    for caster in filter(None, (parent, *others)):
        stored.casters.add().object = caster


def _shading(guide: Object, scene: EvaluatedScene) -> frozenset[Object]:
    scene.layer.update()
    try:
        Fit(ShadowSetup.from_guide(guide, scene), scene)
    except InShadeError as error:
        return error.shading
    except NoShadowError:
        pass
    return frozenset()
