"""Puts the interface into the user's language."""

from collections.abc import Callable

import bpy
from bpy.app.translations import pgettext_iface

from ..core.messages import CONTEXT, translated
from .zh_hans import TRANSLATIONS


def localized(text: str, look_up: Callable[[str, str], str | None] = pgettext_iface) -> str:
    """Return a Message in the language of the interface. Any other string, such as a name, stays.

    Blender has a `look_up`, and a preference, for each of labels, tooltips and reports.
    """
    return translated(text, lambda template: look_up(template, CONTEXT) or template)


def register() -> None:
    contexts = CONTEXT, "*", "Operator"  # Blender's usual ones serve tooltips and plain labels.
    chinese = {(each, text): ours for text, ours in TRANSLATIONS.items() for each in contexts}
    bpy.app.translations.register(__name__, {"zh_HANS": chinese})


def unregister() -> None:
    bpy.app.translations.unregister(__name__)
