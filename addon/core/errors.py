"""The refusals that users see."""


class ShadowReachError(Exception):
    """A refusal. The message gives the cause, then the remedy."""


class NoShadowError(ShadowReachError):
    """The input is sound, but there is no shadow now. Jobs over many frames carry on past it."""
