"""What each guide is: its stored settings, and how it is read, computed and written."""

from . import storage
from .live import handlers as listening


def register() -> None:
    """All that the API needs. It does nothing that is done already."""
    storage.register()
    listening.register()


def unregister() -> None:
    listening.unregister()
    storage.unregister()
