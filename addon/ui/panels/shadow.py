"""The Shadow Bounds panel."""

import bpy
from bpy.types import Context, Object, UILayout, UIList

from ...core.messages import Message, joined
from ...guides.base.frames import span
from ...guides.base.notices import notice_of
from ...guides.base.session import runtime
from ...guides.formats.properties import stored_message
from ...guides.formats.shadow import BroughtObject, ContactRun, ShadowData
from ...guides.formats.storage import data_of, scene_data
from ...guides.shadow import proxy, remedies, stored_wholes
from ...guides.shadow.contacts import contact_list
from ...guides.shadow.kind import SHADOW, Answer
from ...guides.shadow.settings import ShadowSettings
from ...scene.animation import rigs
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.read import lamps
from ...scene.stub_types import FullContext, Rows
from .. import selection
from ..language import localized
from ..operators.add import SHADOW_REACH_OT_add_shadow_bounds
from ..operators.contacts import SHADOW_REACH_OT_find_contacts
from ..operators.shadow import SHADOW_REACH_OT_add_shadow_proxy
from ..overlay import is_at_rest
from . import widgets

_MOST_NAMED = 3
_REMEDIES = {
    "USE_FLOOR": "shadow_reach.use_floor_height",
    "IGNORE_SHADE": "shadow_reach.ignore_shade",
}


class SHADOW_REACH_UL_contacts(UIList):
    def draw_item(  # type: ignore[override]
        self,
        context: Context,
        layout: UILayout,
        data: ShadowData,
        item: ContactRun,
        _icon: int,
        _active: ShadowData,
        field: str,
        index: int,
    ) -> None:
        name = item.obstacle.name if item.obstacle else localized(Message("Deleted"))
        text = f"{localized(span(item.first_frame, item.last_frame))}: {name}"
        layout.context_pointer_set(selection.GUIDE, data.id_data)
        show = widgets.operator(
            layout, "shadow_reach.show_contact", text=text, translate=False, emboss=False
        )
        show.index = index
        show.other = field == "other_contact_index"


def draw_adding(layout: UILayout, context: FullContext) -> None:
    real = lamps.real_lamps(EvaluatedScene.as_drawn(context.scene, context.view_layer))
    if not any(lamps.is_sun(lamp.light) for lamp in real):
        layout.operator("shadow_reach.add_sun", icon="LIGHT_SUN")
    if _has_several_lamps() or scene_data(context.scene).sun:
        layout.prop(scene_data(context.scene), "sun")
    guide = selection.in_focus(context, SHADOW)
    widgets.add_button(layout, context, SHADOW_REACH_OT_add_shadow_bounds, guide is None)
    widgets.add_button(layout, context, SHADOW_REACH_OT_add_shadow_proxy, False)


def draw(layout: UILayout, context: FullContext, guide: Object) -> None:
    layout.use_property_split = True
    layout.use_property_decorate = False
    if not (box := widgets.guide_box(layout, context, guide, "MESH_CUBE")):
        return
    data = data_of(guide)
    group = data.shadow
    casters = [row.object for row in group.casters if row.object]
    if group.whole_character and any(_others(each, group.caster_wholes) for each in casters):
        names = _describe(casters, group, group.caster_wholes)
        widgets.paragraph(box, context, Message("Casters: {names}", names=names))
    if group.sun and _has_several_lamps():
        widgets.paragraph(box, context, Message("Lamp: {name}", name=group.sun.name))
    _draw_remedy(box, guide)
    if group.swept:
        widgets.paragraph(
            box,
            context,
            Message("Swept over frames {frames}.", frames=span(data.frame_start, data.frame_end)),
        )
    if not data.problem and (data.baked or group.remedy != "IGNORE_SHADE"):
        _draw_size(box, context, guide)
    if group.swept:
        box.operator("shadow_reach.refresh", text="Refresh", icon="FILE_REFRESH")
    else:
        widgets.live_row(box, group)
    widgets.settings(layout, group, ShadowSettings, "shadow")
    body = widgets.section(layout, "shadow", "Sources")
    if body:
        body.prop(group, "sun")
        for caster in group.casters[:20]:
            body.prop(caster, "object")
    if not group.swept:
        _draw_motion(layout, context, group)


def _has_several_lamps() -> bool:
    """Counting their users takes in prefabs' lamps, and is quick enough for each redraw."""
    return sum(light.users for light in bpy.data.lights) > 1


def _draw_remedy(layout: UILayout, guide: Object) -> None:
    """Offer the one click that is likeliest to be wanted, if there is any."""
    data = data_of(guide)
    if data.baked:
        if data.shadow.movers:
            layout.operator("shadow_reach.ignore_movers")
    elif data.shadow.remedy in _REMEDIES:
        layout.operator(_REMEDIES[data.shadow.remedy])
    elif parent := remedies.offered_parent(guide):
        text = localized(Message('Cast from All of "{name}"', name=parent.name))
        layout.operator("shadow_reach.use_parent", text=text, translate=False)


def _draw_size(layout: UILayout, context: FullContext, guide: Object) -> None:
    baked = data_of(guide).baked
    group = data_of(guide).shadow
    size = guide.scale if baked else group.size
    readings = [
        (Message("Size X"), widgets.length(context, size.x)),
        (Message("Size Y"), widgets.length(context, size.y)),
    ]
    if group.shape != "EXACT":
        label = Message("Hull Area") if group.shape == "HULL" else Message("Box Area")
        area = size.x * size.y if baked else group.area
        readings.append((label, widgets.length(context, area, 2)))
    widgets.readings(layout, readings + _shadow_readings(context, guide))


def _shadow_readings(context: FullContext, guide: Object) -> list[tuple[Message, str]]:
    """Return the shadow's own area, and the lit share. A live box works them out only at rest."""
    group = data_of(guide).shadow
    area = widgets.length(context, group.shadow_area, 2) if group.shape == "EXACT" else ""
    lit = ""
    session = runtime().known_session(context.scene)
    answer = session and session.answers.get(guide.session_uid)
    if session and isinstance(answer, Answer) and not answer.fit.is_convex:
        if not is_at_rest(context, session):
            area, lit = area or "…", "…"
        else:
            lit = f"{answer.fit.lit_share:.0%}"
            if preview := answer.fit.preview:
                area = widgets.length(
                    context, float(preview.areas.sum()) * answer.fit.scene.meter**2, 2
                )
    readings = (Message("Shadow Area"), area), (Message("Lit"), lit)
    return [reading for reading in readings if reading[1]]


def _others(part: Object, rows: Rows[BroughtObject]) -> list[Object]:
    """Return what Whole Character takes with a part: its armature, or else what it brought."""
    rig = rigs.character_of(part)
    return [rig] if rig and rig != part else stored_wholes.load(rows).get(part, [])


def _describe(parts: list[Object], group: ShadowData, rows: Rows[BroughtObject]) -> Message:
    named = [
        stored_wholes.describe(part, _others(part, rows) if group.whole_character else [])
        for part in parts[:_MOST_NAMED]
    ]
    rest = len(parts) - len(named)
    return joined([joined(named, ", "), f"(+{rest})" if rest else ""])


def draw_proxy(layout: UILayout, context: FullContext, obj: Object, errors: proxy.Errors) -> None:
    layout.label(text=obj.name, icon="OUTLINER_OB_POINTCLOUD", translate=False)
    widgets.paragraph(
        layout, context, Message("How far the box was off, over the frames and 36 suns:")
    )
    for title, median, worst in (
        (Message("By These Points"), errors.median, errors.worst),
        (Message("By a Bounding Box"), errors.bounds_median, errors.bounds_worst),
    ):
        widgets.paragraph(layout, context, title)
        pairs = (Message("Median"), median), (Message("Worst"), worst)
        widgets.readings(layout, [(name, widgets.length(context, value)) for name, value in pairs])


def _draw_motion(layout: UILayout, context: FullContext, group: ShadowData) -> None:
    body = widgets.bake_section(layout, context, "shadow")
    if body:
        widgets.with_range(
            body.operator("shadow_reach.add_swept_bounds", icon="FULLSCREEN_ENTER"), context
        )
    body = widgets.section(layout, "shadow", "Contacts")
    if not body:
        return
    widgets.frame_range(body, context)
    body.use_property_split = False
    options = scene_data(context.scene)
    body.prop(options, "exact")
    body.prop(options, "substeps")
    body.context_pointer_set(selection.GUIDE, group.id_data)
    edit = "shadow_reach.edit_contact_materials"
    for index, entry in enumerate(group.contact_materials):
        row = body.row(align=True)
        row.prop(entry, "material", text="")
        widgets.operator(row, edit, text="", icon="X").remove = index
    body.operator(edit, text="Limit to a Material", icon="MATERIAL")
    with context.temp_override(shadow_reach_guide=group.id_data):
        find = widgets.button(body, context, SHADOW_REACH_OT_find_contacts, icon="VIEWZOOM")
    widgets.with_range(find, context)
    find.exact = options.exact
    find.substeps = options.substeps
    remembered = contact_list.obstacles_of(group.id_data, context.scene)
    if remembered:
        names = _describe(remembered, group, group.obstacle_wholes)
        widgets.paragraph(body, context, Message("Obstacles: {names}", names=names))
    _draw_contacts(body, context, group)
    if group.shade_frames:
        widgets.paragraph(body, context, stored_message(group, "shade_frames"), "LIGHT_SUN")
    if contact_list.OUTDATED in notice_of(group.id_data):
        widgets.alert(body, context, contact_list.OUTDATED)
    elif group.contact_frames >= 0:
        text = contact_list.summary(
            group.contact_frames, group.rejected_frames, group.missed_frames
        )
        if group.missed_frames:
            widgets.alert(body, context, text)
        else:
            widgets.paragraph(body, context, text, "INFO" if group.contact_frames else "CHECKMARK")


def _draw_contacts(layout: UILayout, context: FullContext, group: ShadowData) -> None:
    """List the runs. Where the two tests disagree, the shadow's come before the guide's."""
    asked, other = ("contacts", "contact_index"), ("other_contacts", "other_contact_index")
    shadow, guide = (asked, other) if group.contact_exact else (other, asked)
    titles = Message("The shadow touches on:"), Message("The guide touches on:")
    has_two = group.other_contacts or group.rejected_frames or group.missed_frames
    for (runs, index), title in zip((shadow, guide), titles, strict=True):
        if count := len(getattr(group, runs)):
            if has_two:
                widgets.paragraph(layout, context, title)
            kind = "SHADOW_REACH_UL_contacts"
            layout.template_list(kind, runs, group, runs, group, index, rows=min(count, 3))
    if group.contacts:
        layout.operator("shadow_reach.add_contact_markers", text="Add Markers", icon="MARKER_HLT")


CLASSES = (SHADOW_REACH_UL_contacts,)
