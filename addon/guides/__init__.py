"""What each guide is: its stored settings, and how it is read, computed and written."""

from . import live, storage


def register() -> None:
    """All that the API needs. It does nothing that is done already."""
    storage.register()
    live.register()


def unregister() -> None:
    live.unregister()
    storage.unregister()
