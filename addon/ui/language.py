"""Puts messages into the user's language."""

from bpy.app.translations import pgettext_rpt

from ..core.messages import translated


def localized(text: str) -> str:
    """A Message in the language of the interface. Any other string, such as a name, stays."""
    return translated(text, lambda template: pgettext_rpt(template) or template)
