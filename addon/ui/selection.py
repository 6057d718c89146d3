"""What the selection means to each operator, and what to say when it is not enough."""

from collections.abc import Sequence

from bpy.types import Object

from ..core.errors import ShadowReachError
from ..core.messages import Message
from ..guides import kinds
from ..guides.audit.kind import REACH
from ..guides.base.kind import ComputedKind, Kind
from ..guides.base.session import runtime
from ..guides.formats.storage import data_of
from ..guides.light.kind import LIGHT
from ..guides.shadow.kind import SHADOW
from ..scene.animation import rigs
from ..scene.evaluated_scene import lineage
from ..scene.stub_types import FullContext
from ..scene.write.objects import is_guide

# The context member by which a panel hands its guide to its buttons.
GUIDE = "shadow_reach_guide"


def selected(context: FullContext) -> list[Object]:
    # The command line has no screen, and so no `selected_objects`.
    found = getattr(context, "selected_objects", None)
    return list(context.view_layer.objects.selected if found is None else found)


def active(context: FullContext) -> Object | None:
    obj: Object | None = getattr(context, "active_object", context.view_layer.objects.active)
    return obj


def subjects(context: FullContext, hint: Message) -> list[Object]:
    """Return the selected objects that are the user's and are not lights, the active one first."""
    first = active(context)
    chosen = [obj for obj in selected(context) if obj.type != "LIGHT" and not is_guide(obj)]
    if not chosen and first and first.mode != "OBJECT" and not is_guide(first):
        chosen = [first]
    if not chosen:
        raise ShadowReachError(hint)
    return sorted(chosen, key=lambda obj: obj != first)


def subject(context: FullContext, hint: Message) -> Object:
    chosen = subjects(context, hint)
    if len(chosen) > 1 and chosen[0] != active(context):
        raise ShadowReachError(hint)
    return chosen[0]


def roots(objects: Sequence[Object]) -> list[Object]:
    """Return those that do not descend from another of them."""
    ids = {obj.session_uid for obj in objects}
    return [obj for obj in objects if ids.isdisjoint(lineage(obj.parent))]


def one_per_character(objects: Sequence[Object]) -> list[Object]:
    """Return the objects without those that share an armature with an earlier one."""
    firsts: dict[Object, Object] = {}
    for obj in objects:
        firsts.setdefault(rigs.character_of(obj) or obj, obj)
    return list(firsts.values())


def obstacles(context: FullContext, guide: Object) -> list[Object]:
    """Return the selected objects that are no casters of a shadow guide, by name.

    A mesh's selected children are its parts, as a car's wheels are. Those of an Empty, or of what
    holds a caster, are each an obstacle of their own.
    """
    casters = [obj for obj in SHADOW.sources(guide) if obj and obj.type != "LIGHT"]
    own = {caster.session_uid for caster in casters}
    holders = {uid for caster in casters for uid in lineage(caster)}
    chosen = [
        obj
        for obj in selected(context)
        if obj.type not in {"LIGHT", "CAMERA"} and not is_guide(obj)
    ]
    wholes = own | ({obj.session_uid for obj in chosen if obj.type == "MESH"} - holders)
    apart = (
        obj
        for obj in chosen
        if obj.session_uid not in own and wholes.isdisjoint(lineage(obj.parent))
    )
    found = sorted(apart, key=lambda obj: obj.name)
    if not SHADOW.stored(guide).whole_character:
        return found
    return [obj for obj in one_per_character(found) if rigs.character_of(obj) not in casters]


def guides(context: FullContext, wanted: Sequence[Kind], hint: Message) -> list[Object]:
    """Return the guide of the panel that holds the button, or else the selected ones.

    The active one comes first, and counts even if no guide is selected.
    """
    first = active(context)
    shown = getattr(context, GUIDE, None)
    for candidates in ([shown],) if shown else (selected(context), [first]):
        found = [obj for obj in candidates if obj and _is_of(obj, wanted)]
        if found:
            return sorted(found, key=lambda obj: obj != first)
    raise ShadowReachError(hint)


def _is_of(obj: Object, wanted: Sequence[Kind]) -> bool:
    """A guide of a newer format counts too, so that the user is told why it cannot be used."""
    return is_guide(obj) and data_of(obj).kind in {kind.name for kind in wanted}


def in_focus(context: FullContext, kind: ComputedKind) -> Object | None:
    """Return the guide that a panel shows: a selected one, or one made from a selected object."""
    first = active(context)
    for obj in filter(None, (first, *selected(context)[:20])):
        own_kind = kinds.kind_among(obj, kinds.ALL)
        shown = own_kind.shown_as(obj) if own_kind else obj
        if shown and _is_of(shown, [kind]):
            return shown
    session = runtime().known_session(context.scene)
    known = (
        [guide for guide in session.guides if kinds.kind_among(guide, [kind])] if session else []
    )
    known.sort(key=lambda guide: not kind.is_offshoot(guide))
    for obj in filter(None, (first, *selected(context)[:20]) if known else ()):
        ancestry = set(lineage(obj))
        for guide in reversed(known):  # The newest first, and offshoots last.
            if any(source and source.session_uid in ancestry for source in kind.sources(guide)):
                return guide
    return known[-1] if known and kind.stays_in_view else None


def shadow_guide(context: FullContext) -> Object:
    """Return the guide that the panel shows. A wire box among scenery is hard to click."""
    guide: Object | None = getattr(context, GUIDE, None) or in_focus(context, SHADOW)
    if guide is None or not _is_of(guide, [SHADOW]):
        raise ShadowReachError("Select a Shadow Bounds guide.")
    return guide


def reach_map(context: FullContext) -> Object:
    guide: Object | None = getattr(context, GUIDE, None) or in_focus(context, REACH)
    if guide is None:
        raise ShadowReachError("Add or select a Reach Map.")
    kinds.require_kind(guide, [REACH])
    return guide


def light_map(context: FullContext) -> Object:
    guide: Object | None = getattr(context, GUIDE, None) or in_focus(context, LIGHT)
    if guide is None:
        raise ShadowReachError("Add or select a Light Map.")
    kinds.require_kind(guide, [LIGHT])
    return guide


def any_map(context: FullContext) -> Object:
    shown = (guide for _, guide in by_interest(context) if _is_of(guide, [REACH, LIGHT]))
    guide: Object | None = getattr(context, GUIDE, None) or next(shown, None)
    if guide is None:
        raise ShadowReachError("Add or select a Reach Map or a Light Map.")
    kinds.require_kind(guide, [REACH, LIGHT])
    return guide


def by_interest(context: FullContext) -> list[tuple[ComputedKind, Object]]:
    """Return the guide of each kind that is in focus.

    The active one is first, then those made from the selection, and then maps that stay in view.
    """
    first = active(context)
    own_kind = kinds.kind_among(first, kinds.ALL) if first else None
    shown = own_kind.shown_as(first) if own_kind and first else first
    chosen = {uid for obj in selected(context)[:20] for uid in lineage(obj)}

    def rank(pair: tuple[ComputedKind, Object]) -> tuple[bool, bool, int]:
        kind, guide = pair
        sources = kind.sources(guide) if kinds.kind_among(guide, [kind]) else ()
        is_related = not kind.stays_in_view or any(s and s.session_uid in chosen for s in sources)
        return guide != shown, not is_related, -guide.session_uid

    found = ((kind, in_focus(context, kind)) for kind in kinds.COMPUTED)
    return sorted(((kind, guide) for kind, guide in found if guide), key=rank)


def select_only(
    context: FullContext, objects: Sequence[Object], active: Object | None = None
) -> None:
    """Select these objects, and make the last active unless another is given.

    Outside Object Mode the selection is left alone.
    """
    layer = context.view_layer
    shown = [obj for obj in objects if obj.visible_get(view_layer=layer)]
    if context.mode != "OBJECT" or not shown:
        return
    for obj in list(layer.objects.selected):
        obj.select_set(False, view_layer=layer)
    for obj in shown:
        obj.select_set(True, view_layer=layer)
    layer.objects.active = active if active and active.visible_get(view_layer=layer) else shown[-1]
