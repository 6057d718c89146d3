"""Ctrl+C and SIGTERM end a command at once, and leave nothing half-written."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..core import interrupts

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def _handled_by(handler: signal.Handlers | Callable[[int, object], object]) -> Iterator[None]:
    before = {number: signal.signal(number, handler) for number in _SIGNALS}
    try:
        yield
    finally:
        for number, earlier in before.items():
            if earlier is not None:  # Python cannot put back a handler of Blender's.
                signal.signal(number, earlier)


@contextmanager
def fatal() -> Iterator[None]:
    """While nothing is on disk. The system's own handling also stops a long call into Blender."""
    with _handled_by(signal.SIG_DFL):
        yield


@contextmanager
def postponed() -> Iterator[None]:
    """While a file is being written: the signal takes effect when the block is over."""
    with _handled_by(_die), interrupts.postponed():
        yield


def _die(number: int, _frame: object) -> None:
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
