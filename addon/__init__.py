"""Registers the parts."""

from . import cli, guides, ui


def register() -> None:
    guides.register()
    ui.register()
    cli.register()


def unregister() -> None:
    cli.unregister()
    ui.unregister()
    guides.unregister()
