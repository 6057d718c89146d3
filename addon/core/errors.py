"""The refusals that users see."""

from typing import Any

from .messages import Message


class ShadowReachError(Exception):
    """A refusal. The message gives the cause, then the remedy.

    It is made like a Message: from a fixed template and its values.
    """

    def __init__(self, template: str = "", /, **values: object) -> None:
        self.message = template if isinstance(template, Message) else Message(template, **values)
        super().__init__(str(self.message))


class NoShadowError(ShadowReachError):
    """The input is sound, but there is no shadow now. Jobs over many frames carry on past it."""


class InShadeError(NoShadowError):
    """No light reaches the casters. To users that is a result, and not a refusal."""

    shading: frozenset[Any] = frozenset()  # The objects that are in the light's way.


class TooManyTilesError(ShadowReachError):
    """The level is too large to map whole."""


class TooDetailedError(ShadowReachError):
    """A shadow would take too much time or memory to work out."""
