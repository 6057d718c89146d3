"""The part of the Reach Map panel with the verdict, the findings, and what to do about them."""

from bpy.types import Object, UILayout, UIList

from ...core.errors import ShadowReachError
from ...core.messages import Message, joined, parts_of
from ...guides.audit import finding_list
from ...guides.audit.decisions import listing
from ...guides.audit.verdict import Ruling, title
from ...guides.formats.properties import stored_message
from ...guides.formats.reach import FindingRow, ReachData
from ...guides.formats.storage import data_of
from ...guides.reach.setup import ReachSetup
from ...scene.evaluated_scene import EvaluatedScene
from ...scene.stub_types import FullContext, Icon
from ..language import localized
from ..operators.remedies import chosen_row, fix_label
from ..operators.surfaces import draw_ignore
from . import widgets

_LISTED_FINDINGS = 8
_LISTED_WAYS = 3
_RULING_ICONS: dict[Ruling, Icon] = {
    Ruling.PASSED: "CHECKMARK",
    Ruling.FAILED: "CANCEL",
    Ruling.NOT_PROVEN: "ERROR",
    Ruling.NOT_JUDGED: "QUESTION",
}
_ICONS = {
    "LEAK": "ERROR",
    "FALL": "SORT_ASC",
    "TRAP": "IMPORT",
    "UNREACHED": "LOCKED",
    "JUMP": "SPHERECURVE",
}


class SHADOW_REACH_UL_findings(UIList):
    def draw_item(  # type: ignore[override]
        self,
        context: FullContext,
        layout: UILayout,
        data: ReachData,
        item: FindingRow,
        _icon: int,
        _active: ReachData,
        _field: str,
        index: int,
    ) -> None:
        name = title(item.kind, item.number or index + 1)
        name = Message("{title}, new", title=name) if item.is_new else name
        parts = name, widgets.length(context, item.area, 2), stored_message(item, "cause")
        row = layout.row()
        row.alignment = "LEFT"
        # Blender would cut the middle out of a line that is too long, and that is its area.
        text = widgets.shortened(context, localized(joined(parts, "  ")))
        look = {"text": text, "translate": False, "emboss": False, "icon": _ICONS[item.kind]}
        button = widgets.operator(row, "shadow_reach.show_finding", **look)
        button.index = -1 if index == data.chosen_finding else index  # A second click lets go.
        button.tooltip = localized(stored_message(item, "cause"))


def draw(layout: UILayout, context: FullContext, guide: Object, is_outdated: bool) -> None:
    group = data_of(guide).reach
    if not group.has_findings:
        widgets.paragraph(layout, context, Message("Refresh the map to list its findings."))
        return
    column = layout.column()
    column.active = not is_outdated
    # The one takes the other's place, so a second click on the button does nothing.
    has_play_area = any(row.expect == "PLAY_AREA" for row in group.marks)
    if has_play_area:
        text = Message(
            "{area} in the play area", area=widgets.length(context, group.area_in_play, 2)
        )
        column.label(text=localized(text), translate=False, icon="SELECT_SET")
    else:
        column.operator("shadow_reach.add_play_area", icon="SELECT_SET")
    verdict = finding_list.stored_verdict(guide)
    widgets.paragraph(column, context, verdict.text, _RULING_ICONS[verdict.ruling])
    for doubt in verdict.doubts:
        widgets.paragraph(column, context, doubt, "QUESTION")
    if group.findings:
        count = min(len(group.findings), _LISTED_FINDINGS)
        lists = group, "findings", group, "list_row"
        column.template_list(
            "SHADOW_REACH_UL_findings", "", *lists, rows=count, maxrows=count, sort_lock=True
        )
    chosen = chosen_row(guide)
    if chosen:
        _draw_chosen(column, context, group, chosen)
    elif any(row.kind in verdict.failing for row in group.findings):
        row = column.row(align=True)
        row.operator("shadow_reach.accept", icon="CHECKMARK")
        row.operator("shadow_reach.seal_leaks", icon="LOCKED")
        row.menu("SHADOW_REACH_MT_bulk", text="", icon="DOWNARROW_HLT")
    if has_play_area and group.has_outgrown_play_area:
        widgets.paragraph(column, context, Message("Players now walk past the play area."), "INFO")
        column.operator(
            "shadow_reach.add_play_area", text="Make Play Area Again", icon="SELECT_SET"
        )


def _draw_chosen(layout: UILayout, context: FullContext, group: ReachData, row: FindingRow) -> None:
    draw_cause(layout, context, row, at_cursor=False)
    buttons = layout.row(align=True)
    accept = widgets.operator(buttons, "shadow_reach.accept", text="Accept", icon="CHECKMARK")
    accept.chosen_only = True
    if row.kind != "UNREACHED":
        seal = widgets.operator(buttons, "shadow_reach.seal_leaks", text="Seal", icon="LOCKED")
        seal.chosen_only = True
    ways = parts_of(stored_message(group, "ways_in"))
    for way in ways[:_LISTED_WAYS]:
        widgets.paragraph(layout, context, way, "SPHERECURVE")
    if len(ways) > _LISTED_WAYS:
        more = Message("And {count} more", count=len(ways) - _LISTED_WAYS)
        widgets.paragraph(layout, context, more, "BLANK1")


def draw_cause(layout: UILayout, context: FullContext, row: FindingRow, *, at_cursor: bool) -> None:
    if not row.cause:
        return
    widgets.paragraph(
        layout, context, stored_message(row, "cause"), "CURSOR" if at_cursor else "INFO"
    )
    draw_ignore(layout, row.clutter)
    if row.fix_setting:
        look = {"text": localized(fix_label(context, row)), "translate": False, "icon": "MODIFIER"}
        widgets.operator(layout, "shadow_reach.apply_fix", **look).at_cursor = at_cursor


def draw_decisions(layout: UILayout, context: FullContext, guide: Object) -> None:
    """What has been accepted and sealed, each with a button to take it back."""
    scene = EvaluatedScene.as_drawn(context.scene, context.view_layer)
    try:
        rows = listing.rows(ReachSetup.from_guide(guide, scene), scene)
    except ShadowReachError:  # The panel's notice says what is wrong with the settings.
        return
    body = widgets.section(layout, "reach", "Decisions") if rows else None
    for each in rows if body else ():
        assert body is not None
        row = body.row(align=True)
        text = joined([each.text, widgets.length(context, each.area, 2)], ", ")
        row.label(text=localized(text), translate=False)
        if each.acceptance:
            button = widgets.operator(row, "shadow_reach.take_back", text="", icon="X")
            button.accepted = each.acceptance.name
        else:
            widgets.operator(row, "shadow_reach.remove_seals", text="", icon="X").row = each.seal


CLASSES = (SHADOW_REACH_UL_findings,)
