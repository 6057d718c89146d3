"""What a guide says of itself: why it has no answer, or what to know about its answer."""

from typing import Any

from bpy.types import Object

from ...core.messages import Message
from ..formats.properties import store_message, stored_message
from ..formats.storage import GuideData, data_of


def report(guide: Object, problem: str = "", warning: str = "") -> None:
    """Say why the guide has no answer, or what to know about its answer. Its notice stays."""
    data = data_of(guide)
    store_message(data, "problem", problem)
    _store_warning(data, notice_of(guide), warning)


def notice_of(guide: Object) -> str:
    """Return the first part of a guide's warning: why its answer may not be
    that of the scene now.
    """
    return _warning_parts(data_of(guide))[0]


def set_notice(guide: Object, notice: str) -> None:
    data = data_of(guide)
    _store_warning(data, notice, _warning_parts(data)[1])


def notes_of(guide: Object) -> str:
    """Return the rest of its warning."""
    return _warning_parts(data_of(guide))[1]


def _warning_parts(data: GuideData) -> tuple[str, str]:
    warning = stored_message(data, "warning") if data.warning else ""
    parts: dict[str, Any] = warning.values if isinstance(warning, Message) else {}
    return (parts["notice"], parts["notes"]) if "notice" in parts else ("", warning)


def _store_warning(data: GuideData, notice: str, notes: str) -> None:
    whole = Message("{notice}{gap}{notes}", notice=notice, gap=" " * bool(notes), notes=notes)
    store_message(data, "warning", whole if notice else notes)
