"""What the selection means to each operator, and what to say when it is not enough."""

from collections.abc import Iterable, Sequence
from typing import Any

from bpy.types import Context, Object

from ..core.errors import ShadowReachError
from ..guides.live import updates as live
from ..guides.storage import FORMAT, data_of
from ..scene.evaluated_scene import lineage
from ..scene.write.objects import is_guide

# The context member by which a panel hands its guide to its buttons.
GUIDE = "shadow_reach_guide"


def selected(context: Any) -> list[Object]:
    # The command line has no screen, and so no `selected_objects`.
    found = getattr(context, "selected_objects", None)
    return list(context.view_layer.objects.selected if found is None else found)


def active(context: Any) -> Object | None:
    obj: Object | None = getattr(context, "active_object", context.view_layer.objects.active)
    return obj


def subjects(context: Context, hint: str) -> list[Object]:
    """The selected objects that are the user's and are not lights, the active one first."""
    first = active(context)
    chosen = [obj for obj in selected(context) if obj.type != "LIGHT" and not is_guide(obj)]
    if not chosen and first and first.mode != "OBJECT" and not is_guide(first):
        chosen = [first]
    if not chosen:
        raise ShadowReachError(hint)
    return sorted(chosen, key=lambda obj: obj != first)


def subject(context: Context, hint: str) -> Object:
    chosen = subjects(context, hint)
    if len(chosen) > 1 and chosen[0] != active(context):
        raise ShadowReachError(hint)
    return chosen[0]


def roots(objects: Sequence[Object]) -> list[Object]:
    """Those that do not descend from another of them."""
    ids = {obj.session_uid for obj in objects}
    return [obj for obj in objects if ids.isdisjoint(lineage(obj.parent))]


def guides(context: Context, kinds: Iterable[str], hint: str) -> list[Object]:
    """The guide of the panel that holds the button, or else the selected ones, active first."""
    first, shown = active(context), getattr(context, GUIDE, None)
    candidates: Sequence[Object | None] = [shown] if shown else selected(context) or [first]
    found = [obj for obj in candidates if obj and is_guide(obj) and data_of(obj).kind in kinds]
    if not found:
        raise ShadowReachError(hint)
    return sorted(found, key=lambda obj: obj != first)


def in_focus(context: Context, kind: str) -> Object | None:
    """The guide that a panel shows: a selected one, or one made from the active object."""
    first, session = active(context), live.state.session
    for obj in (first, *selected(context)[:20]):
        if obj and is_guide(obj) and data_of(obj).kind == "ROUTE":
            obj = obj.parent
        if obj and is_guide(obj) and data_of(obj).kind == kind:
            return obj
    if session is None or session.scene.original != context.scene:
        return None
    known = [g for g in session.guides if data_of(g).kind == kind and data_of(g).format <= FORMAT]
    family = set(lineage(first))
    known.sort(key=lambda guide: not data_of(guide).shadow.swept)
    # The newest first, but swept bounds last: they are an offshoot of the guide being worked on.
    for guide in reversed(known):
        if any(source and source.session_uid in family for source in _sources(guide)):
            return guide
    # A map stays in view while its level is edited and marked.
    return known[-1] if known and kind == "REACH" else None


def _sources(guide: Object) -> list[Object | None]:
    data = data_of(guide)
    if data.kind == "SHADOW":
        return [data.shadow.sun, *(caster.object for caster in data.shadow.casters)]
    return [data.arc.controller if data.kind == "ARC" else data.reach.start]


def select_only(context: Any, objects: Sequence[Object]) -> None:
    """The last becomes active. Outside Object Mode the selection is left alone."""
    layer = context.view_layer
    shown = [obj for obj in objects if obj.visible_get(view_layer=layer)]
    if context.mode != "OBJECT" or not shown:
        return
    for obj in list(layer.objects.selected):
        obj.select_set(False, view_layer=layer)
    for obj in shown:
        obj.select_set(True, view_layer=layer)
    layer.objects.active = shown[-1]
